//! RNA beside DNA, for the same samples or for two cohorts.

use std::sync::Arc;

use crate::base::Note;
use crate::base::parameters::Group;
use crate::base::{Pool, Result, Settings};
use crate::expression::Expression;
use crate::model::Cohort;

/// The comparison of the two.
pub struct Comparison {
    /// What the user must see at once, such as swapped labels.
    pub notes: Vec<Note>,
}

/// Compares copy number inferred from expression with that measured in DNA.
pub async fn compare(
    _expression: &Arc<Expression>,
    _rna: &Arc<Cohort>,
    _dna: &Arc<Cohort>,
    _settings: &Settings,
    _pool: &Pool,
) -> Result<Comparison> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// The parameters that [`compare`] reads.
pub fn parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
