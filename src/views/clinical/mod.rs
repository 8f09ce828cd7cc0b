//! Associations with the sample sheet.

use std::sync::Arc;

use crate::clinical::Associations;
use crate::present::{Block, Selection, Table};

/// The view.
pub fn blocks(_associations: &Arc<Associations>, _selection: &Selection) -> Vec<Block> {
    Vec::new() // PLACEHOLDER
}

/// The result files.
pub fn tables(_associations: &Arc<Associations>) -> Vec<Table> {
    Vec::new() // PLACEHOLDER
}
