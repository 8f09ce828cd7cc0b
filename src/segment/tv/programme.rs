//! The paper's equation 3, for one lambda: each prefix takes the last segment that minimises the cost of the prefix
//! before it, plus the height of the step, plus lambda times the segment's sum of squares.
//!
//! Costs leave out the sum of the squared scores, which is the same for all segmentations of a prefix. Scores and
//! costs are multiplied by lambda, which takes it out of the equation. Two exact shortcuts skip most of the quadratic
//! work: see [`unsplit_prefix`] and [`Floors`].

use std::ops::Range;

use wide::f64x2;

use crate::segment::sums::trace_back;

/// Starts are tried, or ruled out, this many at a time.
const BLOCK: usize = 16;
/// A start must win by more than rounding error, or level data would be cut at random.
const TIE: f64 = 1e-11;

/// The best segmentations of consecutive prefixes, each a possible start of a later segment.
#[derive(Clone)]
struct Block {
    sums: [f64; BLOCK],
    costs: [f64; BLOCK],
    /// The mean of each one's last segment.
    levels: [f64; BLOCK],
}

impl Block {
    /// A prefix that is not reached yet costs infinity, so it never wins.
    const EMPTY: Self = Self { sums: [0.0; BLOCK], costs: [f64::INFINITY; BLOCK], levels: [0.0; BLOCK] };

    /// Equation 3 for one start, given the running sum at the end and 1 / length.
    fn cost(&self, place: usize, end_sum: f64, per_length: f64) -> f64 {
        let sum = end_sum - self.sums[place];
        self.costs[place] - sum * (sum * per_length) + (self.levels[place] - sum * per_length).abs()
    }

    /// The least [`Self::cost`] in the block.
    fn least_cost(&self, end_sum: f64, per_length: &[f64]) -> f64 {
        let per_length = &per_length[..BLOCK];
        let cost = |place: usize| {
            let pair = |values: &[f64]| f64x2::from([values[place], values[place + 1]]);
            let sum = end_sum - pair(&self.sums);
            let mean = sum * pair(per_length);
            pair(&self.costs) - sum * mean + (pair(&self.levels) - mean).abs()
        };
        let of_four = |place: usize| cost(place).fast_min(cost(place + 2));
        let [one, other] = of_four(0).fast_min(of_four(4)).fast_min(of_four(8).fast_min(of_four(12))).to_array();
        if one < other { one } else { other }
    }
}

/// What each of two blocks cost at least when it was last tried. This often rules out the whole block later.
///
/// Let b scores join a segment of a, with means d apart, and s = b / (a + b). The sum of squares grows by the new
/// scores' own and by a s d^2, and the step shrinks by at most s d. Whatever d is, a s d^2 - s d is above -b / (4 a^2).
#[derive(Clone)]
struct Floors {
    costs: [f64; 2],
    /// The length and the running sum of the prefix at that time.
    ends: [f64; 2],
    sums: [f64; 2],
    /// 1 / (4 a^2) for the block's shortest segment.
    slips: [f64; 2],
}

impl Floors {
    const UNTRIED: Self = Self { costs: [f64::NEG_INFINITY; 2], ends: [0.0; 2], sums: [0.0; 2], slips: [0.0; 2] };

    /// A bit for each block that may beat `best` for the prefix with this length and running sum.
    fn open(&self, best: f64, end: f64, end_sum: f64) -> u32 {
        let (added, added_sum) = (end - f64x2::from(self.ends), end_sum - f64x2::from(self.sums));
        let room = f64x2::from(self.costs) - f64x2::from(self.slips) * added - best;
        (room * added).simd_lt(added_sum * added_sum).to_bitmask()
    }
}

/// The working memory for the stretches of one chromosome.
pub(super) struct Programme<'a> {
    sums: &'a [f64],
    /// 1 / length, from the longest to the shortest, so that it runs alongside the starts; then padding.
    per_length: Vec<f64>,
    /// The prefixes of length 1, 2 and so on.
    blocks: Vec<Block>,
    floors: Vec<Floors>,
    /// Where the last segment of each prefix starts.
    starts: Vec<usize>,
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
        let (low, high) = ((sum - reach) * per_length, (sum + reach) * per_length);
        (least, most) = (if low > least { low } else { least }, if high < most { high } else { most });
        fits
    };
    sums.iter().enumerate().skip(1).take_while(stays_whole).count()
}

impl<'a> Programme<'a> {
    /// For the scores behind these running sums.
    pub fn new(sums: &'a [f64]) -> Self {
        let per_length = (1..sums.len()).rev().map(|length| 1.0 / length as f64).chain([0.0; BLOCK]).collect();
        Self { sums, per_length, blocks: Vec::new(), floors: Vec::new(), starts: vec![0; sums.len()] }
    }

    /// The segments of a stretch of the chromosome.
    pub fn partition(&mut self, stretch: &Range<usize>, lambda: f64) -> Vec<Range<usize>> {
        let (count, sums) = (stretch.len(), &self.sums[stretch.start..=stretch.end]);
        let whole_to = if lambda == 0.0 { count } else { unsplit_prefix(sums, lambda) };
        if whole_to == count {
            return vec![stretch.clone()];
        }
        self.blocks.clear();
        self.blocks.resize(count.div_ceil(BLOCK), Block::EMPTY);
        self.floors.clear();
        self.floors.resize(count.div_ceil(2 * BLOCK), Floors::UNTRIED);
        for end in 1..=count {
            let end_sum = lambda * (sums[end] - sums[0]);
            let (cost, start) = self.best_last_segment(end, end_sum, end <= whole_to);
            let level =
                (end_sum - lambda * (sums[start] - sums[0])) * self.per_length[self.sums.len() - 1 - end + start];
            let (block, place) = (&mut self.blocks[(end - 1) / BLOCK], (end - 1) % BLOCK);
            (block.sums[place], block.costs[place], block.levels[place], self.starts[end]) =
                (end_sum, cost, level, start);
        }
        let on_chromosome = |piece: Range<usize>| stretch.start + piece.start..stretch.start + piece.end;
        trace_back(count, |end| self.starts[end]).into_iter().map(on_chromosome).collect()
    }

    /// The least cost of a prefix, and where its last segment then starts.
    fn best_last_segment(&mut self, end: usize, end_sum: f64, is_whole: bool) -> (f64, usize) {
        let (blocks, per_length) = (&self.blocks, &self.per_length[self.sums.len() - 1 - end..]);
        let mut best = (-end_sum * end_sum * per_length[0], 0);
        if is_whole {
            return best;
        }
        let from =
            |start: usize| (blocks[(start - 1) / BLOCK].cost((start - 1) % BLOCK, end_sum, per_length[start]), start);
        // The last prefix's choice usually holds, and so rules out the most.
        if self.starts[end - 1] > 0 {
            best = Some(from(self.starts[end - 1])).filter(|kept| kept.0 <= best.0).unwrap_or(best);
        }
        let reached = (end - 1).div_ceil(BLOCK);
        for (group, floors) in self.floors[..reached.div_ceil(2)].chunks_mut(16).enumerate() {
            // Gathering the open blocks as bits is faster than a branch for each block.
            let mut open =
                floors.iter().rev().fold(0, |open, pair| (open << 2) | pair.open(best.0, end as f64, end_sum));
            while open != 0 {
                let bit = open.trailing_zeros() as usize;
                open &= open - 1;
                let (index, first) = (32 * group + bit, 1 + (32 * group + bit) * BLOCK);
                if index == reached {
                    break;
                }
                let least = blocks[index].least_cost(end_sum, &per_length[first..]);
                if first + BLOCK <= end {
                    let (pair, side, per_shortest) = (&mut floors[bit / 2], bit % 2, per_length[first + BLOCK - 1]);
                    (pair.costs[side], pair.ends[side], pair.sums[side]) = (least, end as f64, end_sum);
                    pair.slips[side] = per_shortest * per_shortest / 4.0;
                }
                if least < best.0 - TIE {
                    best = (first..end).map(from).find(|(cost, _)| *cost <= least).unwrap_or(best);
                }
            }
        }
        best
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
            let (lambda, sums) = (libm::exp2(power), running_sums(scores.iter().copied()));
            let mut programme = Programme::new(&sums);
            // The second call finds the working memory used.
            for first in [0, skipped.min(scores.len() - 1)] {
                let fast = programme.partition(&(first..scores.len()), lambda);
                let fast: Vec<_> = fast.iter().map(|piece| piece.start - first..piece.end - first).collect();
                prop_assert_eq!(fast, plain_partition(&scores[first..], lambda));
            }
        }
    }
}
