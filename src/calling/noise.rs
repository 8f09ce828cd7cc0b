//! How far a level can be off in one sample.
//!
//! Neighbouring genes are regulated together and neighbouring probes share their base composition, so the error of a
//! long stretch falls far more slowly than independent noise would. That regional part is measured in each sample.

use itertools::Itertools;

use super::evidence::Evidence;
use crate::model::{Assay, Estimate, Estimates, Method, Profile, Segment};
use crate::stats::{mad, median};

/// Regional noise is measured between this many blocks of the genome, each of at least this many probes.
const BLOCKS: usize = 300;
const LEAST_BLOCK: usize = 8;
/// About this many probes of a block are looked at.
const PROBES_TRIED: usize = 100;
/// For segments that come without their probes: the spread of a probe, and the spacing where their number is not given.
const ASSUMED_PROBE_VARIANCE: f64 = 0.2 * 0.2;
const ASSUMED_SPACING: f64 = 1000.0;
/// Human chromosomes have about this many arms.
const ARMS: f64 = 40.0;
/// With this error on a typical arm, one copy gained in every cell would not be sure.
const HOPELESS_ARM_ERROR: f64 = 0.17;

/// One sample's errors, in log2 units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Noise {
    /// The variance that the probes of a block share.
    regional: f64,
    /// The number of probes in a block.
    block: f64,
    /// The variance that no number of probes averages away.
    floor: f64,
    /// The variance of a probe, where a segment does not give its own error.
    probe_variance: f64,
    /// Whether the method's errors include what a whole arm shares.
    states_shared_errors: bool,
    /// All the sample's segments.
    whole: Evidence,
}

impl Noise {
    /// Measures a sample's noise.
    pub fn of(estimate: &Estimate, estimates: &Estimates) -> Self {
        let (floor, probe_variance) = match estimates.assay {
            _ if estimates.method == Some(Method::Dosage) => (0.01, ASSUMED_PROBE_VARIANCE),
            Assay::Expression => (0.04, ASSUMED_PROBE_VARIANCE),
            Assay::Dna => (0.015, ASSUMED_PROBE_VARIANCE),
            Assay::Statuses => (1e-6, 0.0),
        };
        let profile = estimate.profile.as_ref().filter(|_| estimates.assay != Assay::Statuses);
        let block = profile.map_or(1, |profile| (profile.values.len() / BLOCKS).max(LEAST_BLOCK));
        let regional = profile.map_or(0.0, |profile| regional_variance(profile, block));
        let probe_variance =
            estimate.noise.filter(|noise| noise.is_finite()).map_or(probe_variance, |noise| f64::from(noise * noise));
        let noise = Self {
            regional,
            block: block as f64,
            floor: floor * floor,
            probe_variance,
            states_shared_errors: estimates.method == Some(Method::Dosage),
            ..Self::default()
        };
        Self { whole: estimate.segments.iter().map(|segment| noise.evidence(segment)).sum(), ..noise }
    }

    /// What a segment says.
    pub fn evidence(&self, segment: &Segment) -> Evidence {
        let bases = segment.locus.length() as f64;
        let probes = if segment.probes > 0 { f64::from(segment.probes) } else { (bases / ASSUMED_SPACING).max(100.0) };
        let stated = Some(f64::from(segment.error * segment.error)).filter(|variance| variance.is_finite());
        let variance = stated.unwrap_or(self.probe_variance / probes);
        let own =
            if self.states_shared_errors { self.probe_variance.min(variance * probes) } else { variance * probes };
        Evidence::new(segment.log2.into(), probes, bases, (own, (variance - own / probes).max(0.0)))
    }

    /// The part of a level's variance that differs between neighbouring stretches.
    pub fn local_variance(&self, evidence: Evidence) -> f64 {
        // In normal tissues the regional variance falls with the square root of the number of blocks.
        evidence.sampling_variance() + self.regional * (self.block / evidence.probes).min(1.0).sqrt()
    }

    /// The standard error of a level.
    pub fn error(&self, evidence: Evidence) -> f64 {
        (self.local_variance(evidence) + evidence.shared_variance() + self.floor).sqrt()
    }

    /// The number of probes on a typical arm.
    pub fn arm_probes(&self) -> f64 {
        self.whole.probes / ARMS
    }

    /// The standard error of a typical arm, or of all the data if they cover less.
    pub fn arm_error(&self) -> f64 {
        const ARM_BASES: f64 = 75e6;
        self.error(self.whole.part((ARM_BASES / self.whole.bases).clamp(1.0 / ARMS, 1.0)))
    }

    /// Whether nothing can be called.
    pub fn is_too_high(&self) -> bool {
        let error = self.arm_error();
        error.is_nan() || error > HOPELESS_ARM_ERROR
    }
}

/// Odd and even probes each give a block's median. What the two agree on, in the step from one block to the next, is
/// regional; the rest is independent noise. The few steps that are real breakpoints hardly move a robust spread.
fn regional_variance(profile: &Profile, block: usize) -> f64 {
    let stride = 2 * block.div_ceil(PROBES_TRIED);
    let halves = |block: &[f32]| [0, stride / 2].map(|first| median(block[first..].iter().step_by(stride)));
    let autosomes = profile.probes.chromosomes().filter(|(chromosome, _)| chromosome.is_autosome());
    let steps =
        autosomes.flat_map(|(_, probes)| profile.values[probes].chunks_exact(block).map(halves).tuple_windows());
    let sum_and_difference = |(left, right): ([f64; 2], [f64; 2])| {
        let (even, odd) = (right[0] - left[0], right[1] - left[1]);
        (even + odd, even - odd)
    };
    let (sums, differences): (Vec<f64>, Vec<f64>) = steps.map(sum_and_difference).unzip();
    if sums.len() < BLOCKS / 10 {
        return 0.0;
    }
    let (both, independent) = (mad(sums), mad(differences));
    ((both * both - independent * independent) / 8.0).max(0.0)
}
