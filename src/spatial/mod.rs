//! Spatial normalization of array-CGH slides (MANOR; Neuvial et al. 2006).

pub mod bias;
pub mod loess;
pub mod nem;
mod slide;

use std::sync::Arc;

pub use slide::{Channel, Dye, Grid, Replicates, Slide};

use crate::base::Note;
use crate::base::parameters::Group;
use crate::base::{Pool, Result, Settings};
use crate::genome::{Arm, Build};
use crate::model::{DnaSample, Failure};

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

fn difference(values: &[f32], subtracted: &[f32]) -> Vec<f32> {
    values.iter().zip(subtracted).map(|(value, subtracted)| value - subtracted).collect()
}
