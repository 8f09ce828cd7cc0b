//! The steps after calling. `side` picks the cohort: 0 is the main one, and 1 is DNA beside expression.

use super::Analysis;
use super::cache::Keyed;
use crate::base::{Pool, Problem, Result, Settings};
use crate::clinical::{self, Associations};
use crate::paired::{self, Comparison};
use crate::patterns::{self, Patterns};
use crate::recurrence::{self, Gistic, Regions};

impl Analysis {
    pub(super) async fn regions(&self, side: usize, pool: &Pool) -> Result<Keyed<Regions>> {
        let (cohort, groups) = (&self.cohorts[side], recurrence::region_parameters());
        let find = async |settings: &Settings| {
            pool.begin("Finding minimal regions");
            recurrence::regions(cohort, &self.inputs.recurrence, settings)
        };
        self.cache.step(&format!("regions {side}"), cohort.key, (&self.job.settings, &groups), find).await
    }

    pub(super) async fn gistic(&self, side: usize, pool: &Pool) -> Result<Keyed<Gistic>> {
        let (cohort, groups) = (&self.cohorts[side], recurrence::gistic_parameters());
        let find = async |settings: &Settings| {
            pool.begin("Running GISTIC");
            recurrence::gistic(cohort, &self.inputs.recurrence, settings)
        };
        self.cache.step(&format!("gistic {side}"), cohort.key, (&self.job.settings, &groups), find).await
    }

    pub(super) async fn patterns(&self, side: usize, pool: &Pool) -> Result<Keyed<Patterns>> {
        let (cohort, groups) = (&self.cohorts[side], patterns::parameters());
        let extract = async |settings: &Settings| {
            pool.begin("Extracting patterns");
            patterns::extract(cohort, settings, pool).await
        };
        self.cache.step(&format!("patterns {side}"), cohort.key, (&self.job.settings, &groups), extract).await
    }

    /// Tests whichever of the patterns, peaks and regions apply to this cohort, and always its arms.
    pub(super) async fn associations(&self, side: usize, pool: &Pool) -> Result<Keyed<Associations>> {
        let (cohort, groups) = (&self.cohorts[side], clinical::parameters());
        let patterns = self.patterns(side, pool).await.ok();
        let (gistic, regions) = (self.gistic(side, pool).await.ok(), self.regions(side, pool).await.ok());
        let keys = [
            patterns.as_ref().map(|each| each.key),
            gistic.as_ref().map(|each| each.key),
            regions.as_ref().map(|each| each.key),
        ];
        let test = async |settings: &Settings| {
            pool.begin("Testing associations");
            let peaks = gistic.iter().flat_map(|gistic| gistic.features());
            let features: Vec<_> = peaks.chain(regions.iter().flat_map(|regions| regions.features())).collect();
            clinical::associate(cohort, patterns.as_deref(), &features, settings, pool).await
        };
        self.cache.step(&format!("associations {side}"), (cohort.key, keys), (&self.job.settings, &groups), test).await
    }

    pub(super) async fn comparison(&self, pool: &Pool) -> Result<Keyed<Comparison>> {
        let (Some(expression), [rna, dna]) = (&self.expression, &self.cohorts[..]) else {
            return Err(Problem::refusal("Add both expression and DNA to compare them."));
        };
        let compare = async |settings: &Settings| {
            pool.begin("Comparing RNA with DNA");
            paired::compare(expression, rna, dna, settings, pool).await
        };
        self.cache.step("comparison", (rna.key, dna.key), (&self.job.settings, &paired::parameters()), compare).await
    }
}
