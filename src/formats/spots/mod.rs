//! Spot-level files from array scanners.

use std::collections::BTreeMap;

use super::Source;
use crate::base::parameters::Group;
use crate::base::{Note, Problem, Result, Settings};
use crate::genome::{Build, Locus};
use crate::spatial::Slide;

/// A slide as read, or a table that describes slides.
pub struct SpotFile;

impl SpotFile {
    /// What it was taken for, in a few words.
    pub fn summary(&self) -> String {
        String::new() // PLACEHOLDER
    }
}

/// The slides, with their clones placed and their dye direction settled.
#[derive(Default)]
pub struct Spots {
    /// The slides, in the order of the files.
    pub slides: Vec<Slide>,
    /// The build that a header states.
    pub build: Option<Build>,
    /// What was decided.
    pub notes: Vec<Note>,
}

/// Whether a file that begins with this text is one for [`read`].
pub fn claims(_head: &str) -> bool {
    false // PLACEHOLDER
}

/// Reads a slide, or a table that describes slides.
pub fn read(_source: &dyn Source) -> Result<SpotFile> {
    Err(Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// Joins the slides with the tables that describe them. `positions` places clones by name.
pub fn assemble(_files: &[&SpotFile], _positions: &BTreeMap<String, Locus>, _settings: &Settings) -> Result<Spots> {
    Ok(Spots::default()) // PLACEHOLDER
}

/// The parameters that [`assemble`] reads.
pub fn parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
