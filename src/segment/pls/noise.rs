//! How far the mean of some neighbouring probes strays by chance, waves included.

use crate::segment::LEAST_NOISE;
use crate::stats::quantile;

/// More pairs than this hardly improve a quantile.
const AMPLE_PAIRS: usize = 50_000;
/// Quantiles of the size of a standard normal variable, as the share and the size.
const MEDIAN: (f64, f64) = (0.5, 0.6745);
const UPPER_QUARTILE: (f64, f64) = (0.75, 1.1503);

/// The SD behind the differences between neighbours, from a quantile of their sizes and its normal value.
fn spread_between_neighbours(values: &[f64], (share, normal_size): (f64, f64)) -> f64 {
    let sizes = values.windows(2).step_by(values.len() / AMPLE_PAIRS + 1).map(|pair| (pair[1] - pair[0]).abs());
    quantile(sizes, share) / (normal_size * std::f64::consts::SQRT_2)
}

/// The SD of one probe. The upper quartile, unlike the median, survives coarse rounding and repeated values.
pub(super) fn probe_noise(values: &[f64]) -> f64 {
    spread_between_neighbours(values, UPPER_QUARTILE).max(LEAST_NOISE)
}

/// The variance of a mean, by the number of probes in it.
///
/// On real arrays it falls more slowly than 1 / n, since neighbours share GC content and replication timing. It is
/// built as a sum over scales of the variance between neighbouring blocks, which a few real steps hardly disturb.
pub(super) struct Noise {
    /// For 1, 2, 4, ... probes.
    variances: Vec<f64>,
    /// The SD of one probe about its neighbours.
    pub sigma: f64,
}

impl Noise {
    /// From a whole sample's values, with the outliers pulled in, over the scales that have enough blocks.
    pub fn of(tamed: &[f64], sigma: f64, fewest_blocks: usize) -> Self {
        let halve = |values: &[f64]| values.chunks_exact(2).map(|pair| pair[0].midpoint(pair[1])).collect::<Vec<_>>();
        let mut white = sigma * sigma / 2.0;
        let (mut details, mut blocks) = (vec![white], halve(tamed));
        while blocks.len() >= fewest_blocks {
            let spread = spread_between_neighbours(&blocks, MEDIAN);
            white /= 2.0;
            details.push(white.max(spread * spread / 2.0));
            blocks = halve(&blocks);
        }
        // Past the coarsest scale the noise is taken to be white, so the remaining scales add up to the last one.
        let mut variance = details[details.len() - 1];
        for detail in details.iter_mut().rev() {
            variance += *detail;
            *detail = variance;
        }
        Self { variances: details, sigma }
    }

    pub fn variance_of_mean(&self, count: usize) -> f64 {
        let octave = (count.ilog2() as usize).min(self.variances.len() - 1);
        let (here, share) = (self.variances[octave], (1u64 << octave) as f64 / count as f64);
        match self.variances.get(octave + 1) {
            Some(next) => next + (here - next) * (2.0 * share - 1.0),
            None => here * share,
        }
    }
}
