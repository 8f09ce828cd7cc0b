//! Spatial normalization of array-CGH slides (MANOR; Neuvial et al. 2006).

use std::sync::Arc;

use crate::base::Note;
use crate::base::parameters::Group;
use crate::base::{Pool, Result, Settings};
use crate::genome::{Arm, Build};
use crate::model::{DnaSample, Failure};

/// One array's raw spots.
#[derive(Clone, Debug)]
pub struct Slide {
    /// The sample's name.
    pub name: String,
}

/// All slides, normalised.
pub struct Normalized {
    /// Each slide's clone ratios.
    pub samples: Vec<DnaSample>,
    /// The slides that could not be normalised.
    pub failures: Vec<Failure>,
    /// What was decided.
    pub notes: Vec<Note>,
}

/// Screens, normalises and merges the spots of every slide.
pub async fn normalize(
    _slides: &[Arc<Slide>],
    _build: Build,
    _arms: &[Arm],
    _settings: &Settings,
    _pool: &Pool,
) -> Result<Normalized> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// The parameters that [`normalize`] reads.
pub fn parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
