//! Readers: from the bytes of the user's files to the inputs of an analysis.

pub mod bytes;
pub mod columns;
pub mod coordinates;
pub mod limits;
pub mod names;
pub mod parameters;
mod source;
pub mod spots;
pub mod table;

use std::sync::Arc;

pub use source::{MemorySource, Source};

use crate::base::parameters::Group;
use crate::base::{Note, Result, Settings};
use crate::genome::{Arm, Build};
use crate::model::{DnaSample, ExpressionMatrix, RecurrenceInputs, RowAnnotation, SampleSheet, Track};
use crate::spatial::Slide;

/// What one file or archive holds.
pub struct Document;

impl Document {
    /// What it was taken for, in a few words: "Expression matrix, 19,582 rows, 159 samples".
    pub fn summary(&self) -> String {
        String::new() // PLACEHOLDER
    }
}

/// All files, merged and matched.
#[derive(Default)]
pub struct Inputs {
    /// The expression of all samples.
    pub expression: Option<Arc<ExpressionMatrix>>,
    /// What the user's tables say about its row ids.
    pub annotation: RowAnnotation,
    /// DNA samples given as ratios, segments or calls.
    pub dna: Vec<DnaSample>,
    /// DNA samples given as raw spots.
    pub slides: Vec<Arc<Slide>>,
    /// A row for every sample, with groups decided.
    pub sheet: Arc<SampleSheet>,
    /// The build that was stated or that the coordinates fit; `None` if neither was given.
    pub build: Option<Build>,
    /// The arms from a dropped table.
    pub arms: Vec<Arm>,
    /// Markers and germline variants.
    pub recurrence: RecurrenceInputs,
    /// Dropped BED files that are not gene positions.
    pub tracks: Vec<Track>,
    /// The bytes of a saved reference.
    pub saved_reference: Option<Vec<u8>>,
    /// Everything detected, repaired or left out.
    pub notes: Vec<Note>,
}

/// Recognises a file by its content, and reads it.
pub fn read(_source: &dyn Source, _settings: &Settings) -> Result<Document> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// Merges the files that were read, in the order they were given.
pub fn assemble(_documents: &[Arc<Document>], _settings: &Settings) -> Result<Inputs> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// The parameters that [`read`] reads.
pub fn reading_parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}

/// The parameters that [`assemble`] reads.
pub fn assembly_parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
