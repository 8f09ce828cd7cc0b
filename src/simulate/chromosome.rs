//! The TV paper's simulation model.

use crate::base::parameters::Group;
use crate::base::{Result, Settings};
use crate::present::Table;

/// The simulated data and its truth, as `karyolens simulate` writes them.
pub fn tables(_settings: &Settings) -> Result<Vec<Table>> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// The parameters that [`tables`] reads.
pub fn parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
