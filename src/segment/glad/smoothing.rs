//! Adaptive weights smoothing: each probe averages ever more distant neighbours, but only those that agree with it.

use wide::f32x4;

use super::noise;
use crate::stats::mean;

const GROWTH: f64 = 1.25;
/// The last window, in chromosome lengths.
const WIDEST: f64 = 10.0;
/// How many variances two estimates may differ by before they ignore each other.
const TOLERANCE: f64 = 216.6;
const LANES: usize = 4;

/// The smoothed value at each probe of one chromosome, which is averaged into so many bins at most.
pub(super) fn smooth(values: &[f64], most_bins: usize) -> Vec<f32> {
    let bin = values.len().div_ceil(most_bins);
    let binned: Vec<f64> = values.chunks(bin).map(mean).collect();
    adapt(&binned).into_iter().flat_map(|level| std::iter::repeat_n(level, bin)).take(values.len()).collect()
}

/// exp(-5x) for x in 0..1, to four digits: a short series for a sixteenth of the exponent, squared four times.
fn decay(x: f32x4) -> f32x4 {
    let y = x * (-5.0 / 16.0);
    let root = ((((y * (1.0 / 120.0) + 1.0 / 24.0) * y + 1.0 / 6.0) * y + 0.5) * y + 1.0) * y + 1.0;
    (0..4).fold(root, |power, _| power * power)
}

fn lanes(values: &[f32]) -> impl Iterator<Item = f32x4> {
    values.as_chunks::<LANES>().0.iter().map(|&four| f32x4::from(four))
}

fn adapt(values: &[f64]) -> Vec<f32> {
    let (count, sigma) = (values.len(), noise(values));
    let strictness = (1.0 / (TOLERANCE * sigma * sigma)) as f32;
    // The padding is infinitely far from every level, so it gets no weight.
    let padded = |fill| values.iter().map(|&value| value as f32).chain([fill; LANES]).collect::<Vec<f32>>();
    let (observed, mut levels, mut supports) = (padded(0.0), padded(f32::INFINITY), vec![1.0f32; count + LANES]);
    let windows = std::iter::successors(Some(GROWTH), |window| Some(window * GROWTH));
    for window in windows.take_while(|&window| window <= WIDEST * count as f64) {
        let reach = (window as usize).min(count - 1);
        let nearness = |place: usize| {
            let distance = place.abs_diff(reach) as f64 / window;
            if distance < 1.0 { libm::exp(-5.0 * distance * distance) as f32 } else { 0.0 }
        };
        let kernel: Vec<f32> = (0..=2 * reach + LANES).map(nearness).collect();
        let (mut next_levels, mut next_supports) = (levels.clone(), supports.clone());
        for probe in 0..count {
            let (first, level, support) = (probe.saturating_sub(reach), levels[probe], supports[probe]);
            let near = first..first + ((probe + reach + 1).min(count) - first).next_multiple_of(LANES);
            let others = lanes(&levels[near.clone()]).zip(lanes(&supports[near.clone()]));
            let data = lanes(&observed[near]).zip(lanes(&kernel[first + reach - probe..]));
            let (mut weights, mut weighted) = (f32x4::ZERO, f32x4::ZERO);
            for ((other_level, other_support), (value, nearness)) in others.zip(data) {
                let gap = other_level - level;
                let disagreement = gap * gap * (other_support + support) * strictness;
                let weight = disagreement.simd_lt(f32x4::ONE) & (decay(disagreement) * nearness);
                (weights, weighted) = (weights + weight, weighted + weight * value);
            }
            let [weights, weighted] = [weights, weighted].map(|sums| sums.to_array().iter().sum::<f32>());
            next_levels[probe] = (support * level + weighted) / (support + weights);
            next_supports[probe] = (support + weights) / 2.0;
        }
        (levels, supports) = (next_levels, next_supports);
    }
    levels.truncate(count);
    levels
}
