//! Penalised least squares, the default for DNA.
//!
//! 1. Probes far from the median of their neighbours are pulled in, so that they cannot draw breakpoints.
//! 2. The exact optimum of squared error plus a low price for each step proposes segments.
//! 3. Neighbours are merged until every step stands out from this sample's own noise at that scale, waves included.
//! 4. Each probe far from its segment is judged: an outlier, or part of a change of one to three probes.

mod noise;
mod proposal;
mod spikes;

use std::ops::Range;

use itertools::Itertools;

use super::sums::Moments;
use super::{Fit, Measured};
use crate::base::parameters::Parameter;
use crate::stats::median;
use noise::{Noise, probe_noise};
use proposal::Proposal;
use spikes::Piece;

/// The price of a proposed step, in variances. It is low, so that what is proposed includes all that could stay.
const LEAST_PRICE: f64 = 2.0;
const PRICE_PER_LOG_COUNT: f64 = 0.6;
/// Probes are pulled to within this many SDs of the median of their window.
const TAME: f64 = 2.5;
/// The window reaches this many probes to each side, so longer changes pass untouched.
const HALF_WINDOW: usize = 3;
/// The noise is estimated twice, up to the scale with this many blocks. Coarser scales cannot tell waves from real
/// steps until the first round has taken the clear steps out.
const FEWEST_BLOCKS: [usize; 2] = [400, 200];

crate::parameters! {
    /// Penalised least squares
    Pls {
        /// The least step kept, as a multiple of the largest that the sample's noise would give by chance. Higher
        /// gives fewer segments.
        strictness: f64 = 1.0 => Parameter::new("pls-strictness", "Strictness").range(0.5, 20.0);
        /// The least gain that one probe alone can show. Lesser spikes, and lone low probes, are outliers.
        least_lone_gain: f64 = 1.0 =>
            Parameter::new("pls-lone-probe", "One-probe gain").unit("log2").range(0.1, 100.0).advanced();
    }
}

impl Pls {
    pub(super) fn segment(&self, measured: &Measured) -> Fit {
        let (values, log_count) = (&measured.values, libm::log(measured.values.len() as f64));
        let (sample_sigma, mut tamed) = (probe_noise(values), values.clone());
        let propose = |range: &Range<usize>| {
            let (own, tamed) = (&values[range.clone()], &mut tamed[range.clone()]);
            let sigma = chromosome_noise(own, sample_sigma);
            tame(own, TAME * sigma, tamed);
            Proposal::new(range.start, tamed, sigma, PRICE_PER_LOG_COUNT * log_count + LEAST_PRICE)
        };
        let proposals = measured.chromosomes.iter().map(propose).collect_vec();

        let least_statistic = self.strictness * (2.0 * (1.0 + log_count)).sqrt();
        let (mut residuals, mut pieces) = (tamed.clone(), Vec::new());
        for fewest_blocks in FEWEST_BLOCKS {
            let noise = Noise::of(&residuals, sample_sigma, fewest_blocks);
            pieces.clear();
            for proposal in &proposals {
                for probes in proposal.pruned(&noise, least_statistic) {
                    let moments = Moments::of(tamed[probes.clone()].iter().copied());
                    let is_short = probes.len() <= 2 * HALF_WINDOW;
                    let level = if is_short { median(&values[probes.clone()]) } else { moments.mean() };
                    probes.clone().for_each(|probe| residuals[probe] = tamed[probe] - level);
                    let sigma = moments.steadied_variance(proposal.sigma * proposal.sigma).sqrt().max(proposal.sigma);
                    pieces.push(Piece { probes, level, sigma });
                }
            }
        }
        spikes::resolve(values, &pieces, sample_sigma, self.least_lone_gain)
    }
}

/// The sample's noise, unless a chromosome is clearly noisier, as an absent Y is.
fn chromosome_noise(values: &[f64], sample_sigma: f64) -> f64 {
    const FEWEST_PROBES: usize = 20;
    const CLEARLY_NOISIER: f64 = 1.5;
    let own = probe_noise(values);
    if values.len() >= FEWEST_PROBES && own > CLEARLY_NOISIER * sample_sigma { own } else { sample_sigma }
}

/// Pulls each value to within `reach` of the median of its window, which slides inwards at the ends.
fn tame(values: &[f64], reach: f64, tamed: &mut [f64]) {
    for (probe, (&value, tamed)) in values.iter().zip(tamed).enumerate() {
        let end = (probe.max(HALF_WINDOW) + HALF_WINDOW + 1).min(values.len());
        let window = &values[end.saturating_sub(2 * HALF_WINDOW + 1)..end];
        let distant: usize = window.iter().map(|other| usize::from((other - value).abs() > reach)).sum();
        if 2 * distant >= window.len() {
            let centre = median(window);
            *tamed = value.max(centre - reach).min(centre + reach);
        }
    }
}
