//! Wide limits: how far from a summit its target may lie, given how much the score varies by chance.

use std::ops::Range;

use itertools::Itertools;
use rand::RngExt;

use super::Scored;
use crate::recurrence::steps::pile_up;
use crate::stats;

const SHUFFLES: u64 = 8;
const WINDOWS_PER_SHUFFLE: usize = 100;

/// For windows of growing width, a quantile of the range of the summed score once events are shuffled.
pub(super) struct ChanceRanges(Vec<(usize, i64)>);

impl ChanceRanges {
    pub fn new(events: &[Scored], markers: usize, widest: usize, confidence: f64) -> Self {
        let widths =
            std::iter::successors(Some(1), |&width| (width < widest).then(|| widest.min(width + 1 + width / 8)));
        let mut ranges = widths.map(|width| (width, Vec::new())).collect_vec();
        for shuffle in 0..SHUFFLES {
            let mut random = stats::random_for(2011, shuffle);
            let mut start_of = |length: usize| random.random_range(0..=(markers - length) as u64) as usize;
            let moved = events.iter().map(|event| {
                let start = start_of(event.markers.len());
                (start..start + event.markers.len(), event.score)
            });
            let sums = pile_up(0..markers, moved);
            for _ in 0..WINDOWS_PER_SHUFFLE {
                let window = &sums[start_of(widest)..];
                let (mut least, mut most, mut reached) = (i64::MAX, i64::MIN, 0);
                for (width, found) in &mut ranges {
                    window[reached..*width].iter().for_each(|&sum| (least, most) = (least.min(sum), most.max(sum)));
                    found.push((most - least) as f64);
                    reached = *width;
                }
            }
        }
        Self(ranges.into_iter().map(|(width, found)| (width, stats::quantile(found, confidence) as i64)).collect())
    }

    /// Shrinks `limits` to where the score first falls further below the summit than chance allows at that width, until
    /// they shrink no more. `sums` holds the score at each marker of `limits`.
    pub fn narrowed(&self, mut limits: Range<usize>, summit: &Range<usize>, sums: &[i64]) -> Range<usize> {
        let offset = limits.start;
        loop {
            let allowed = self.0.iter().find_or_last(|range| range.0 >= limits.len()).map_or(0, |range| range.1);
            let narrower =
                around(summit, &limits, |marker| sums[marker - offset] >= sums[summit.start - offset] - allowed);
            if narrower == limits {
                return limits;
            }
            limits = narrower;
        }
    }
}

/// The core with the unbroken stretch on each side that passes a test, within limits.
pub(super) fn around(core: &Range<usize>, limits: &Range<usize>, passes: impl Fn(usize) -> bool) -> Range<usize> {
    let start = (limits.start..core.start).rfind(|&marker| !passes(marker)).map_or(limits.start, |marker| marker + 1);
    start..(core.end..limits.end).find(|&marker| !passes(marker)).unwrap_or(limits.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_shrink_until_the_fall_is_more_than_chance() {
        let ranges = ChanceRanges(vec![(1, 0), (4, 2), (6, 3), (9, 5)]);
        // Within 5 of the top lie 6 markers, within 3 lie 4, and those are all within 2.
        assert_eq!(ranges.narrowed(10..19, &(14..15), &[0, 5, 6, 8, 10, 9, 8, 1, 9]), 13..17);
    }
}
