//! Recurrent regions.

use std::sync::Arc;

use crate::present::{Block, Selection, Table};
use crate::recurrence::{Gistic, Regions};

/// The view of the minimal regions.
pub fn region_blocks(_regions: &Arc<Regions>, _selection: &Selection) -> Vec<Block> {
    Vec::new() // PLACEHOLDER
}

/// Their result files.
pub fn region_tables(_regions: &Arc<Regions>) -> Vec<Table> {
    Vec::new() // PLACEHOLDER
}

/// The view of GISTIC's results.
pub fn gistic_blocks(_gistic: &Arc<Gistic>, _selection: &Selection) -> Vec<Block> {
    Vec::new() // PLACEHOLDER
}

/// Its result files.
pub fn gistic_tables(_gistic: &Arc<Gistic>) -> Vec<Table> {
    Vec::new() // PLACEHOLDER
}
