//! Regions that recur across a cohort: MAR and CMAR (Rouveirol et al. 2006), and GISTIC (Mermel et al. 2011).

use std::sync::Arc;

use crate::base::parameters::Group;
use crate::base::{Pool, Result, Settings};
use crate::model::{Cohort, RecurrenceInputs};

/// The minimal regions of a cohort.
pub struct Regions;

/// The GISTIC analysis of a cohort.
pub struct Gistic;

/// Finds the minimal and the constrained minimal regions. A refusal says why they do not apply.
pub async fn regions(
    _cohort: &Arc<Cohort>,
    _inputs: &RecurrenceInputs,
    _settings: &Settings,
    _pool: &Pool,
) -> Result<Regions> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

/// Runs GISTIC. A refusal says why it does not apply.
pub async fn gistic(
    _cohort: &Arc<Cohort>,
    _inputs: &RecurrenceInputs,
    _settings: &Settings,
    _pool: &Pool,
) -> Result<Gistic> {
    Err(crate::base::Problem::refusal("Not built yet.")) // PLACEHOLDER
}

impl Regions {
    /// The constrained regions as (name, locus, sign), for testing against the clinic.
    pub fn features(&self) -> Vec<(String, crate::genome::Locus, i8)> {
        Vec::new() // PLACEHOLDER
    }
}

impl Gistic {
    /// The peaks as (name, locus, sign), for testing against the clinic.
    pub fn features(&self) -> Vec<(String, crate::genome::Locus, i8)> {
        Vec::new() // PLACEHOLDER
    }
}

/// The parameters that [`regions`] reads.
pub fn region_parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}

/// The parameters that [`gistic`] reads.
pub fn gistic_parameters() -> Vec<Group> {
    Vec::new() // PLACEHOLDER
}
