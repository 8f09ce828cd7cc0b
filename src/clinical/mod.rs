//! Associations between copy number and the sample sheet: survival, correlation and groups.

use std::sync::Arc;

use crate::base::parameters::Group;
use crate::base::{Pool, Result, Settings};
use crate::genome::Locus;
use crate::model::Cohort;
use crate::patterns::Patterns;

/// The tests of a cohort against its sheet.
pub struct Associations;

/// Tests loadings, arms and `regions` (name, locus, sign). A refusal says why nothing can be tested.
pub async fn associate(
    _cohort: &Arc<Cohort>,
    _patterns: Option<&Arc<Patterns>>,
    _regions: &[(String, Locus, i8)],
    _settings: &Settings,
    _pool: &Pool,
) -> Result<Associations> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// The parameters that [`associate`] reads.
pub fn parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
