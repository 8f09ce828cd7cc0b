//! Slides, before and after normalization.

use std::sync::Arc;

use crate::model::Cohort;
use crate::present::{Block, Selection, Table};
use crate::spatial::Normalized;

/// The view.
pub fn blocks(_normalized: &Arc<Normalized>, _cohort: &Arc<Cohort>, _selection: &Selection) -> Vec<Block> {
    Vec::new() // PLACEHOLDER
}

/// The result files.
pub fn tables(_normalized: &Arc<Normalized>) -> Vec<Table> {
    Vec::new() // PLACEHOLDER
}
