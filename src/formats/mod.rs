//! Readers: from the bytes of the user's files to the inputs of an analysis.
//!
//! [`read`] unpacks one file (`container`), tells what it is (`recognise`) and parses it (`readers`), all through one
//! [`table`] reader. [`assemble`] then merges the files and matches samples to sheets (`merge`).

mod builds;
mod bytes;
mod columns;
mod container;
mod coordinates;
mod document;
mod foreign;
mod layout;
mod limits;
mod merge;
mod names;
mod parameters;
mod readers;
mod recognise;
mod source;
mod spots;
mod table;
#[cfg(test)]
mod tests;
mod workbook;

use std::sync::Arc;

pub use document::Document;
pub use merge::assemble;
pub use parameters::Kind;
use parameters::{FileOptions, SampleOptions};
pub use source::{MemorySource, Source};

use crate::base::parameters::Group;
use crate::base::{Note, Problem, Result, Settings};
use crate::genome::{Arm, Build};
use crate::model::{DnaSample, ExpressionMatrix, RecurrenceInputs, RowAnnotation, SampleSheet, Track};
use crate::spatial::Slide;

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
pub fn read(source: &dyn Source, settings: &Settings) -> Result<Document> {
    let options = FileOptions::read(settings)?;
    let parts = container::Unpacker::new(source, &options).read(source, 0)?;
    match &parts[..] {
        [] => Err(Problem::refusal("It holds no files or tables.").in_file(source.name())),
        [document::Part { content: document::Content::Unusable(explanation), file, .. }] => {
            Err(Problem::refusal(explanation).in_file(file))
        }
        _ => Ok(Document { parts }),
    }
}

/// The parameters that [`read`] reads.
pub fn reading_parameters() -> Vec<Group> {
    vec![FileOptions::group()]
}

/// The parameters that [`assemble`] reads.
pub fn assembly_parameters() -> Vec<Group> {
    [vec![SampleOptions::group()], spots::parameters()].concat()
}
