//! Chromosomal patterns in wavelet space (CHROMOWAVE; Turkheimer et al. 2006).

use std::sync::Arc;

use crate::base::parameters::Group;
use crate::base::{Pool, Result, Settings};
use crate::model::{Cohort, Estimates};

/// The patterns of a cohort.
pub struct Patterns;

/// Extracts the patterns. A refusal says why they do not apply.
pub async fn extract(_cohort: &Arc<Cohort>, _settings: &Settings, _pool: &Pool) -> Result<Patterns> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// One case against controls: de-noises each sample's profile, and fills in its curve and segments.
pub async fn denoise_cases(_profiles: Estimates, _settings: &Settings, _pool: &Pool) -> Result<Estimates> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// The parameters that [`extract`] reads.
pub fn parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}

/// The parameters that [`denoise_cases`] reads.
pub fn denoising_parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
