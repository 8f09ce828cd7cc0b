//! The one caller that serves every method: baseline, sex, gains and losses, and quality.

use std::sync::Arc;

use crate::base::parameters::Group;
use crate::base::{Pool, Result, Settings};
use crate::model::{Cohort, Estimates, SampleSheet};

/// Calls every sample.
pub async fn call(
    _estimates: &Arc<Estimates>,
    _sheet: &Arc<SampleSheet>,
    _settings: &Settings,
    _pool: &Pool,
) -> Result<Cohort> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// The parameters that [`call`] reads.
pub fn parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
