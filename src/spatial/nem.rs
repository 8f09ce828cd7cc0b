//! Neighbourhood EM (Ambroise et al. 1997): a Gaussian mixture in which each spot leans towards its four neighbours.
//!
//! The E step updates spots in place, column by column. A spot then depends only on the diagonal before it, already
//! updated, and on the one after it, not yet updated. So going diagonal by diagonal gives the same result, and lets
//! four spots be updated at once. The trend is standardised first and sums are kept about the zones' means, so single
//! precision loses nothing on a signal far from zero.

use itertools::izip;
use wide::f32x4;

use super::Grid;
use crate::stats::{mean, variance};

/// The greatest number of zones.
pub const MOST_ZONES: usize = 16;
const MOST_ITERATIONS: usize = 2000;
const SETTLED: f32 = 0.01;
/// A trend is too smooth to need more spots than this, and beta was calibrated on slides of about this size.
const MOST_SPOTS: usize = 20_000;
const LANES: usize = 4;

/// Divides a slide into at most `count` zones of similar trend, numbered from 0 for the lowest.
/// `beta` weighs agreement with the neighbours against the spot's own value.
pub fn zones(grid: Grid, trend: &[f32], count: usize, beta: f64) -> Vec<u8> {
    let stride = (grid.spots() as f64 / MOST_SPOTS as f64).sqrt().ceil() as usize;
    if stride <= 1 {
        return every_spot(grid, trend, count.clamp(1, MOST_ZONES), beta as f32);
    }
    let coarse = Grid { columns: grid.columns.div_ceil(stride), rows: grid.rows.div_ceil(stride) };
    let middle = |step: usize, length: usize| (step * stride + stride / 2).min(length - 1);
    let sample = |(column, row)| trend[grid.index(middle(column, grid.columns), middle(row, grid.rows))];
    let zones = zones(coarse, &coarse.places().map(sample).collect::<Vec<_>>(), count, beta);
    grid.places().map(|(column, row)| zones[coarse.index(column / stride, row / stride)]).collect()
}

fn every_spot(grid: Grid, trend: &[f32], count: usize, beta: f32) -> Vec<u8> {
    let (centre, spread) = (mean(trend), variance(trend).sqrt());
    if spread.is_nan() || spread < 1e-6 || trend.len() < count {
        return vec![0; trend.len()];
    }
    let standard = |value: &f32| if value.is_nan() { 0.0 } else { ((f64::from(*value) - centre) / spread) as f32 };
    let mut mixture = Mixture::from_quantiles(grid, &trend.iter().map(standard).collect::<Vec<_>>(), count);
    for _ in 0..MOST_ITERATIONS {
        if mixture.iterate(beta) < SETTLED {
            break;
        }
    }
    let likeliest = |(column, row)| {
        let slot = mixture.layout.slot(column, row);
        let membership = |zone: usize| mixture.memberships[zone][slot];
        (0..count).max_by(|&left, &right| membership(left).total_cmp(&membership(right))).unwrap_or(0) as u8
    };
    grid.places().map(likeliest).collect()
}

/// The spots stored diagonal by diagonal, with enough empty slots around each that neighbours need no bounds.
struct Layout {
    grid: Grid,
    /// For each diagonal, and an empty one before and after them all, the slot that column 0 would have.
    origins: Vec<usize>,
    slots: usize,
}

impl Layout {
    fn new(grid: Grid) -> Self {
        let mut layout = Self { grid, origins: vec![1], slots: 2 * LANES };
        for diagonal in 0..grid.columns + grid.rows {
            let columns = layout.columns(diagonal);
            layout.origins.push(layout.slots - columns.start);
            layout.slots += columns.len() + LANES + 1;
        }
        layout
    }

    fn columns(&self, diagonal: usize) -> std::ops::Range<usize> {
        (diagonal + 1).saturating_sub(self.grid.rows)..(diagonal + 1).min(self.grid.columns)
    }

    fn slot(&self, column: usize, row: usize) -> usize {
        self.origins[column + row + 1] + column
    }
}

struct Mixture {
    layout: Layout,
    values: Vec<f32>,
    /// 1 in the slots of spots, 0 between the diagonals.
    presence: Vec<f32>,
    /// For each zone, every slot's share in it.
    memberships: Vec<Vec<f32>>,
    means: Vec<f64>,
    variance: f64,
}

/// So many groups of four slots, from the first on.
#[inline(always)]
fn fours(slots: &[f32], first: usize, groups: usize) -> &[[f32; LANES]] {
    &slots[first..].as_chunks().0[..groups]
}

/// The exponential of numbers up to zero, by arithmetic alone, so that every target agrees. It stops at e^-40.
#[inline(always)]
fn decay(exponent: f32x4) -> f32x4 {
    let small = exponent.fast_max(f32x4::splat(-40.0)) * (1.0 / 64.0);
    let root = (((small * (1.0 / 24.0) + 1.0 / 6.0) * small + 0.5) * small + 1.0) * small + 1.0;
    let square = |value: f32x4| value * value;
    square(square(square(square(square(square(root))))))
}

impl Mixture {
    /// Starts from groups of equal size.
    fn from_quantiles(grid: Grid, values: &[f32], count: usize) -> Self {
        let layout = Layout::new(grid);
        let empty = vec![0.0; layout.slots];
        let (memberships, means) = (vec![empty.clone(); count], vec![0.0; count]);
        let mut mixture = Self { layout, values: empty.clone(), presence: empty, memberships, means, variance: 1.0 };
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&left, &right| values[left].total_cmp(&values[right]));
        let mut moments = vec![[0.0; 3]; count];
        for (rank, spot) in order.into_iter().enumerate() {
            let ((column, row), zone) = (grid.place(spot), (2 * rank + 1) * count / (2 * values.len()));
            let (slot, value) = (mixture.layout.slot(column, row), f64::from(values[spot]));
            (mixture.values[slot], mixture.presence[slot], mixture.memberships[zone][slot]) = (values[spot], 1.0, 1.0);
            moments[zone] = [moments[zone][0] + 1.0, moments[zone][1] + value, moments[zone][2] + value * value];
        }
        mixture.maximise(&moments);
        mixture
    }

    /// The M step, from each zone's weighted sums of 1, of the deviations from its mean, and of their squares.
    fn maximise(&mut self, moments: &[[f64; 3]]) {
        let mut squares = 0.0;
        for (mean, [weight, sum, sum_of_squares]) in self.means.iter_mut().zip(moments) {
            *mean += sum / weight;
            squares += sum_of_squares - sum * sum / weight;
        }
        self.variance = (squares / self.layout.grid.spots() as f64).max(1e-9);
    }

    /// One E step and one M step. Returns the greatest change in a membership.
    fn iterate(&mut self, beta: f32) -> f32 {
        let (Grid { columns, rows }, count) = (self.layout.grid, self.means.len());
        let mut scratch = vec![f32x4::ZERO; (count + 2) * columns.min(rows).div_ceil(LANES)];
        let mut moments = vec![[0.0; 3]; count];
        let changes = (0..columns + rows - 1).map(|diagonal| self.update(diagonal, beta, &mut scratch, &mut moments));
        let change = changes.fold(f32x4::ZERO, f32x4::fast_max);
        self.maximise(&moments);
        change.to_array().into_iter().fold(0.0, f32::max)
    }

    /// The E step on one diagonal, zone by zone. Adds to the moments, and returns the greatest changes in a membership.
    // A browser switches to optimised code only when a function is next called, so this must stay a call.
    #[inline(never)]
    fn update(&mut self, diagonal: usize, beta: f32, scratch: &mut [f32x4], moments: &mut [[f64; 3]]) -> f32x4 {
        let (columns, origins) = (self.layout.columns(diagonal), &self.layout.origins[diagonal..]);
        let [before, here, after] = [origins[0] - 1, origins[1], origins[2]].map(|origin| origin + columns.start);
        let groups = columns.len().div_ceil(LANES);
        let (bests, scratch) = scratch.split_at_mut(groups);
        let (totals, scores) = scratch.split_at_mut(groups);
        let scores = &mut scores[..self.means.len() * groups];
        let (values, sharpness) = (fours(&self.values, here, groups), (0.5 / self.variance) as f32);

        bests.fill(f32x4::splat(f32::MIN));
        for (scores, shares, &mean) in izip!(scores.chunks_exact_mut(groups), &self.memberships, &self.means) {
            let (left, above) = (fours(shares, before, groups), fours(shares, before + 1, groups));
            let (below, right) = (fours(shares, after, groups), fours(shares, after + 1, groups));
            for group in 0..groups {
                let earlier = f32x4::from(left[group]) + f32x4::from(above[group]);
                let later = f32x4::from(below[group]) + f32x4::from(right[group]);
                let deviation = f32x4::from(values[group]) - mean as f32;
                scores[group] = beta * (earlier + later) - sharpness * deviation * deviation;
                bests[group] = bests[group].fast_max(scores[group]);
            }
        }

        totals.fill(f32x4::ZERO);
        for scores in scores.chunks_exact_mut(groups) {
            for group in 0..groups {
                scores[group] = decay(scores[group] - bests[group]);
                totals[group] += scores[group];
            }
        }
        let scales = totals;
        for (scale, &presence) in scales.iter_mut().zip(fours(&self.presence, here, groups)) {
            *scale = f32x4::from(presence) / *scale;
        }

        let mut change = f32x4::ZERO;
        for (scores, shares, &mean, moments) in
            izip!(scores.chunks_exact(groups), &mut self.memberships, &self.means, moments)
        {
            let shares = &mut shares[here..].as_chunks_mut().0[..groups];
            let [mut weight, mut sum, mut squares] = [f32x4::ZERO; 3];
            for group in 0..groups {
                let (share, deviation) = (scores[group] * scales[group], f32x4::from(values[group]) - mean as f32);
                change = change.fast_max((share - f32x4::from(shares[group])).abs());
                shares[group] = share.to_array();
                weight += share;
                sum += share * deviation;
                squares += share * deviation * deviation;
            }
            for (moment, lanes) in moments.iter_mut().zip([weight, sum, squares]) {
                *moment += lanes.to_array().into_iter().map(f64::from).sum::<f64>();
            }
        }
        change
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The E step as published: one spot at a time, column by column, in double precision.
    fn plain_sweep(grid: Grid, values: &[f32], mixture: &Mixture, beta: f64) -> Vec<Vec<f64>> {
        let shares_at = |(column, row)| {
            mixture.memberships.iter().map(|shares| shares[mixture.layout.slot(column, row)].into()).collect()
        };
        let mut shares: Vec<Vec<f64>> = grid.places().map(shares_at).collect();
        for (column, row) in itertools::iproduct!(0..grid.columns, 0..grid.rows) {
            let is_neighbour = |&(x, y): &(usize, usize)| x.abs_diff(column) + y.abs_diff(row) == 1;
            let weight = |zone: usize| {
                let support: f64 =
                    grid.places().filter(is_neighbour).map(|(x, y)| shares[grid.index(x, y)][zone]).sum();
                let deviation = f64::from(values[grid.index(column, row)]) - mixture.means[zone];
                libm::exp(beta * support - deviation * deviation / (2.0 * mixture.variance))
            };
            let weights: Vec<f64> = (0..mixture.means.len()).map(weight).collect();
            shares[grid.index(column, row)] = weights.iter().map(|each| each / weights.iter().sum::<f64>()).collect();
        }
        shares
    }

    #[test]
    fn a_slight_slope_far_from_zero_does_not_collapse_at_any_size() {
        for grid in [Grid { columns: 60, rows: 30 }, Grid { columns: 300, rows: 91 }] {
            let trend: Vec<f32> =
                grid.places().map(|(column, _)| 8.4 + 0.03 * column as f32 / grid.columns as f32).collect();
            let zones = zones(grid, &trend, 3, 1.0);
            assert_eq!([1, 3, 5].map(|sixths| zones[grid.index(grid.columns * sixths / 6, 20)]), [0, 1, 2]);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]
        #[test]
        fn sweeping_by_diagonals_equals_sweeping_by_columns(
            values in prop::collection::vec(-2.0..2.0f32, 60),
            columns in prop::sample::select(vec![1usize, 4, 5, 6, 10, 15, 60]),
            count in 2..8usize,
            beta in 0.0..2.0f32,
        ) {
            let grid = Grid { columns, rows: 60 / columns };
            let mut mixture = Mixture::from_quantiles(grid, &values, count);
            let expected = plain_sweep(grid, &values, &mixture, beta.into());
            mixture.iterate(beta);
            for (zone, shares) in mixture.memberships.iter().enumerate() {
                let found = grid.places().map(|(column, row)| f64::from(shares[mixture.layout.slot(column, row)]));
                prop_assert!(found.zip(&expected).all(|(found, expected)| (found - expected[zone]).abs() < 1e-4));
                let weighted = expected.iter().zip(&values).map(|(shares, &value)| shares[zone] * f64::from(value));
                let mean = weighted.sum::<f64>() / expected.iter().map(|shares| shares[zone]).sum::<f64>();
                prop_assert!((mixture.means[zone] - mean).abs() < 1e-4);
            }
        }
    }
}
