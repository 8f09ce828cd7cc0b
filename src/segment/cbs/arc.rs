//! The arc whose mean differs most from the rest, found exactly by branch and bound over blocks of running sums.

use std::ops::Range;

use super::SHORTEST_ARC;

/// Blocks of this many running sums are searched pair by pair.
const LEAF: usize = 8;

/// The arc that explains the largest sum of squares, and that sum, given the running sums of values with mean zero.
pub(super) fn strongest(sums: &[f64]) -> Option<(Range<usize>, f64)> {
    let count = sums.len() - 1;
    if count < 2 * SHORTEST_ARC {
        return None;
    }
    let widen = |(least, most): (f64, f64), (low, high): (f64, f64)| (least.min(low), most.max(high));
    let empty = (f64::INFINITY, f64::NEG_INFINITY);
    let leaves = sums.chunks(LEAF).map(|block| block.iter().map(|&sum| (sum, sum)).fold(empty, widen)).collect();
    let coarser = |level: &Vec<(f64, f64)>| {
        (level.len() > 1).then(|| level.chunks(2).map(|pair| pair.iter().copied().fold(empty, widen)).collect())
    };
    let extremes: Vec<_> = std::iter::successors(Some(leaves), coarser).collect();
    let mut search = Search { sums, extremes: &extremes, count, best: (0..0, 0.0) };
    search.visit(extremes.len() - 1, 0, 0);
    Some(search.best).filter(|(arc, _)| !arc.is_empty())
}

struct Search<'a> {
    sums: &'a [f64],
    /// The least and the greatest sum in each block; blocks double in size from level to level.
    extremes: &'a [Vec<(f64, f64)>],
    count: usize,
    best: (Range<usize>, f64),
}

impl Search<'_> {
    /// An arc explains its squared sum over this.
    fn spread(&self, length: usize) -> f64 {
        length as f64 * (self.count - length) as f64 / self.count as f64
    }

    /// The most that any arc from the first block to the second can explain.
    fn bound(&self, level: usize, first: usize, second: usize) -> f64 {
        let (size, blocks) = (LEAF << level, &self.extremes[level]);
        let (Some(from), Some(to), true) = (blocks.get(first), blocks.get(second), first <= second) else { return 0.0 };
        let allowed = |length: usize| length.clamp(SHORTEST_ARC, self.count - SHORTEST_ARC);
        let shortest = allowed(((second - first) * size + 1).saturating_sub(size));
        let longest = allowed((second - first + 1) * size - 1);
        let rise = (to.1 - from.0).max(from.1 - to.0);
        rise * rise / self.spread(shortest).min(self.spread(longest))
    }

    fn visit(&mut self, level: usize, first: usize, second: usize) {
        let Some(finer) = level.checked_sub(1) else { return self.try_each(first * LEAF, second * LEAF) };
        let halves = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(left, right)| (2 * first + left, 2 * second + right));
        let mut pairs = halves.map(|(first, second)| (self.bound(finer, first, second), first, second));
        pairs.sort_unstable_by(|left, right| right.0.total_cmp(&left.0));
        for (bound, first, second) in pairs {
            if bound > self.best.1 {
                self.visit(finer, first, second);
            }
        }
    }

    fn try_each(&mut self, first_start: usize, first_end: usize) {
        for start in first_start..(first_start + LEAF).min(self.count) {
            let last_end = (first_end + LEAF - 1).min(self.count).min(start + self.count - SHORTEST_ARC);
            for end in first_end.max(start + SHORTEST_ARC)..=last_end {
                let rise = self.sums[end] - self.sums[start];
                let explained = rise * rise / self.spread(end - start);
                if explained > self.best.1 {
                    self.best = (start..end, explained);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;
    use crate::segment::sums::running_sums;
    use crate::stats::mean;

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]
        #[test]
        fn no_arc_explains_more(values in prop::collection::vec(-1.0..1.0f64, 4..150)) {
            let (count, centre) = (values.len(), mean(&values));
            let explained = |(start, end): (usize, usize)| {
                let inside = mean(&values[start..end]) - centre;
                let outside = mean(values[..start].iter().chain(&values[end..])) - centre;
                (end - start) as f64 * inside * inside + (count - (end - start)) as f64 * outside * outside
            };
            let arcs = (0..=count).cartesian_product(0..=count);
            let most = arcs.filter(|(start, end)| start + 2 <= *end && end - start + 2 <= count).map(explained).fold(0.0, f64::max);
            let (arc, found) = strongest(&running_sums(values.iter().map(|value| value - centre))).unwrap();
            prop_assert!((found - most).abs() < 1e-9 && (explained((arc.start, arc.end)) - most).abs() < 1e-9);
        }
    }
}
