//! From an expression matrix to copy number.

pub mod dosage;

use std::sync::Arc;

use crate::base::Note;
use crate::base::parameters::Group;
use crate::base::{Pool, Result, Settings};
use crate::genome::{Arm, Build};
use crate::model::{Estimates, ExpressionMatrix, Method, RowAnnotation, SampleSheet};

/// Normalised log2 expression of the genes that were placed and are expressed.
pub struct Expression {
    /// What was detected, merged and dropped.
    pub notes: Vec<Note>,
}

/// Places the rows, detects the scale, normalises, and drops unexpressed genes.
pub async fn prepare(
    _matrix: &ExpressionMatrix,
    _annotation: &RowAnnotation,
    _build: Option<Build>,
    _arms: &[Arm],
    _settings: &Settings,
    _pool: &Pool,
) -> Result<Expression> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// Scores every sample against its reference, and segments it. For [`Method::Chromowave`] it stops at the profiles.
pub async fn estimate(
    _expression: &Arc<Expression>,
    _sheet: &SampleSheet,
    _saved_reference: Option<&[u8]>,
    _method: Method,
    _settings: &Settings,
    _pool: &Pool,
) -> Result<Estimates> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// The parameters that [`estimate`] reads under a method, its segmenter's included.
pub fn method_parameters(_method: Method) -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}

/// The parameters that [`prepare`] reads.
pub fn preparation_parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
