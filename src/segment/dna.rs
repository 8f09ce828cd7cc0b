//! The step from DNA measurements to segments.

use std::sync::Arc;

use super::{Segmenter, summarise};
use crate::base::{Pool, Result, Settings};
use crate::genome::Genome;
use crate::model::{Assay, DnaData, DnaSample, Estimate, Estimates, Method};
use crate::stats::successive_noise;

/// Segments the samples that are ratios; those that are segments or calls already pass through.
pub async fn estimate_dna(
    samples: &[DnaSample],
    genome: Arc<Genome>,
    method: Method,
    settings: &Settings,
    _pool: &Pool,
) -> Result<Estimates> {
    // PLACEHOLDER: serial, and statuses are treated as ratios
    let segmenter = Segmenter::read(method, settings)?;
    let mut estimates = Estimates::new(genome, Assay::Dna, Some(method));
    for sample in samples {
        let mut estimate = Estimate { name: sample.name.clone(), ..Estimate::default() };
        match &sample.data {
            DnaData::Segments(segments) => estimate.segments = segments.clone(),
            DnaData::Ratios(profile) | DnaData::Statuses(profile) => {
                let fit = segmenter.fit(&profile.probes, &profile.values);
                estimate.segments = summarise(&profile.probes, &fit.runs, &profile.values);
                estimate.noise = Some(successive_noise(&profile.values) as f32);
                estimate.profile = Some(profile.clone());
            }
        }
        estimates.samples.push(Arc::new(estimate));
    }
    Ok(estimates)
}
