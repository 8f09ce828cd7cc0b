//! RNA beside DNA.

use std::sync::Arc;

use crate::paired::Comparison;
use crate::present::{Block, Selection, Table};
use crate::recurrence::Gistic;

/// The view.
pub fn blocks(
    _comparison: &Arc<Comparison>,
    _rna_gistic: Option<&Arc<Gistic>>,
    _dna_gistic: Option<&Arc<Gistic>>,
    _selection: &Selection,
) -> Vec<Block> {
    Vec::new() // PLACEHOLDER
}

/// The result files.
pub fn tables(_comparison: &Arc<Comparison>) -> Vec<Table> {
    Vec::new() // PLACEHOLDER
}
