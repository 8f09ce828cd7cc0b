//! Segmenters behind one interface.

use std::sync::Arc;

use crate::base::parameters::Group;
use crate::base::{Pool, Result, Settings};
use crate::genome::Genome;
use crate::model::{DnaSample, Estimates, Method};

/// Segments the samples that are ratios; those that are segments or calls already pass through.
pub async fn estimate_dna(
    _samples: &[DnaSample],
    _genome: Arc<Genome>,
    _method: Method,
    _settings: &Settings,
    _pool: &Pool,
) -> Result<Estimates> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// The parameters of one segmenter; none for a method that is not one.
pub fn parameters(_method: Method) -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
