//! The paper's equation 3, for one lambda: each prefix takes the last segment that minimises the cost of the prefix
//! before it, plus the height of the step, plus lambda times the segment's sum of squares.
//!
//! Costs leave out the sum of the squared scores, which is the same for all segmentations of a prefix. Two exact
//! shortcuts skip most of the quadratic work: see [`unsplit_prefix`] and [`Floor`].

use std::ops::Range;

use wide::f64x2;

use crate::segment::sums::trace_back;

/// Starts are tried, or ruled out, this many at a time.
const BLOCK: usize = 16;
/// A start must win by more than rounding error, or level data would be cut at random.
const TIE: f64 = 1e-9;

/// What a block of starts cost at least when it was last tried. This often rules out the whole block later.
///
/// Let b scores join a segment of a, with means d apart, and s = b / (a + b). The sum of squares grows by the new
/// scores' own and by a s d^2, and the step shrinks by at most s d. Whatever d is, lambda a s d^2 - s d is above
/// -b / (4 lambda a^2).
#[derive(Clone, Copy)]
struct Floor {
    cost: f64,
    end: usize,
    /// 1 / (4 lambda a^2) for the block's shortest segment.
    slip_per_score: f64,
}

/// The working memory for the stretches of one chromosome.
pub(super) struct Programme {
    /// The running sums of the chromosome, padded to a whole block.
    sums: Vec<f64>,
    /// 1 / length, from the longest to the shortest, so that it runs alongside the starts; then padding.
    per_length: Vec<f64>,
    /// For each prefix of a stretch: its cost, and the mean and the start of its last segment.
    costs: Vec<f64>,
    levels: Vec<f64>,
    starts: Vec<usize>,
    floors: Vec<Floor>,
}

/// The length up to which every prefix is best left whole.
///
/// Splitting such a prefix pays only where its running sum strays more than 1 / lambda from a straight line. Each
/// running sum passed narrows the slopes that the line may have.
fn unsplit_prefix(sums: &[f64], lambda: f64) -> usize {
    let (reach, mut least, mut most) = (1.0 / lambda, f64::NEG_INFINITY, f64::INFINITY);
    let stays_whole = |&(length, sum): &(usize, &f64)| {
        let (sum, per_length) = (sum - sums[0], 1.0 / length as f64);
        let fits = (least..=most).contains(&(sum * per_length));
        (least, most) = (least.max((sum - reach) * per_length), most.min((sum + reach) * per_length));
        fits
    };
    sums.iter().enumerate().skip(1).take_while(stays_whole).count()
}

fn pairs(values: &[f64], first: usize) -> [f64x2; BLOCK / 2] {
    let block = &values[first..first + BLOCK];
    std::array::from_fn(|pair| f64x2::from([block[2 * pair], block[2 * pair + 1]]))
}

fn lesser(pair: f64x2) -> f64 {
    let [one, other] = pair.to_array();
    if one < other { one } else { other }
}

impl Programme {
    pub fn new(sums: &[f64]) -> Self {
        let per_length = (1..sums.len()).rev().map(|length| 1.0 / length as f64).chain([0.0; BLOCK]).collect();
        let (costs, levels, starts, floors) = Default::default();
        Self { sums: [sums, &[0.0; BLOCK]].concat(), per_length, costs, levels, starts, floors }
    }

    /// The segments of a stretch of the chromosome.
    pub fn partition(&mut self, stretch: &Range<usize>, lambda: f64) -> Vec<Range<usize>> {
        let (count, sums) = (stretch.len(), &self.sums[stretch.start..]);
        let whole_to = if lambda == 0.0 { count } else { unsplit_prefix(&sums[..=count], lambda) };
        if whole_to == count {
            return vec![stretch.clone()];
        }
        let Self { costs, levels, starts, floors, .. } = self;
        // Prefixes not reached yet cost infinity, so a block may run past the end.
        costs.splice(.., std::iter::repeat_n(f64::INFINITY, count + BLOCK));
        levels.resize(count + BLOCK, 0.0);
        starts.resize(count + 1, 0);
        floors.splice(
            ..,
            std::iter::repeat_n(Floor { cost: f64::NEG_INFINITY, end: 0, slip_per_score: 0.0 }, count.div_ceil(BLOCK)),
        );

        let (mut best_start, quarter_per_lambda) = (0, 0.25 / lambda);
        for end in 1..=count {
            let per_length = &self.per_length[self.per_length.len() - BLOCK - end..];
            let mean_from = |start: usize| (sums[end] - sums[start]) * per_length[start];
            let fit_from = |start: usize| lambda * (sums[end] - sums[start]) * mean_from(start);
            let cost_from = |start: usize| match start {
                0 => -fit_from(0),
                _ => costs[start] - fit_from(start) + (levels[start] - mean_from(start)).abs(),
            };
            let mut best = cost_from(best_start);
            if -fit_from(0) < best {
                (best, best_start) = (-fit_from(0), 0);
            }
            let open_floors = if end > whole_to { (end - 1).div_ceil(BLOCK) } else { 0 };
            for (floor, first) in floors[..open_floors].iter_mut().zip((1..).step_by(BLOCK)) {
                if floor.cost - fit_from(floor.end) - floor.slip_per_score * (end - floor.end) as f64 >= best {
                    continue;
                }
                let (sums_before, per_length) = (pairs(sums, first), pairs(per_length, first));
                let (costs_before, levels_before) = (pairs(costs, first), pairs(levels, first));
                let mut least = f64x2::splat(f64::INFINITY);
                for pair in 0..BLOCK / 2 {
                    let sum = sums[end] - sums_before[pair];
                    let mean = sum * per_length[pair];
                    least =
                        least.fast_min(costs_before[pair] - lambda * sum * mean + (levels_before[pair] - mean).abs());
                }
                if first + BLOCK <= end {
                    let per_shortest = per_length[BLOCK / 2 - 1].to_array()[1];
                    *floor = Floor {
                        cost: lesser(least),
                        end,
                        slip_per_score: per_shortest * per_shortest * quarter_per_lambda,
                    };
                }
                if lesser(least) < best - TIE {
                    best = lesser(least);
                    best_start = (first..end).find(|&start| cost_from(start) <= best).unwrap_or(best_start);
                }
            }
            (costs[end], levels[end], starts[end]) = (best, mean_from(best_start), best_start);
        }
        let on_chromosome = |piece: Range<usize>| stretch.start + piece.start..stretch.start + piece.end;
        trace_back(count, |end| starts[end]).into_iter().map(on_chromosome).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::segment::sums::running_sums;
    use crate::segment::tests::{scatter, stepped_values};
    use crate::stats::mean;

    /// Equation 3 as printed.
    fn plain_partition(scores: &[f64], lambda: f64) -> Vec<Range<usize>> {
        let mut best = vec![(0.0, 0)];
        for end in 1..=scores.len() {
            let cost = |start: usize| {
                let (cost_before, start_before): (f64, usize) = best[start];
                let step =
                    if start == 0 { 0.0 } else { mean(&scores[start_before..start]) - mean(&scores[start..end]) };
                (cost_before + step.abs() + lambda * scatter(&scores[start..end]), start)
            };
            best.push((0..end).map(cost).min_by(|one, other| one.0.total_cmp(&other.0)).unwrap());
        }
        trace_back(scores.len(), |end| best[end].1)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn the_fast_programme_equals_the_plain_one(scores in stepped_values(), power in -7.0..2.0f64, skipped in 0..9usize) {
            let (lambda, mut programme) = (libm::exp2(power), Programme::new(&running_sums(scores.iter().copied())));
            // The second call finds the working memory used.
            for first in [0, skipped.min(scores.len() - 1)] {
                let fast = programme.partition(&(first..scores.len()), lambda);
                let fast: Vec<_> = fast.iter().map(|piece| piece.start - first..piece.end - first).collect();
                prop_assert_eq!(fast, plain_partition(&scores[first..], lambda));
            }
        }
    }
}
