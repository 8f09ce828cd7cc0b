//! Chromosomal patterns.

use std::sync::Arc;

use crate::patterns::Patterns;
use crate::present::{Block, Selection, Table};

/// The view.
pub fn blocks(_patterns: &Arc<Patterns>, _selection: &Selection) -> Vec<Block> {
    Vec::new() // PLACEHOLDER
}

/// The result files.
pub fn tables(_patterns: &Arc<Patterns>) -> Vec<Table> {
    Vec::new() // PLACEHOLDER
}
