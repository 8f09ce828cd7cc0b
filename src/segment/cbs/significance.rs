//! Whether an arc, or one of its ends, is more than chance.

use std::f64::consts::TAU;

use rand::Rng;

use super::SHORTEST_ARC;
use crate::segment::sums::Moments;
use crate::stats::{Random, normal_cdf};

const MOST_PERMUTATIONS: u32 = 10_000;
/// Longer stretches take the chance of a long arc from a formula, and permute only for the short arcs.
const LONGEST_FULLY_PERMUTED: usize = 200;
const LONGEST_SHORT_ARC: usize = 25;
/// With this many probes on both sides, a t statistic past the limits below needs no permutations.
const AMPLE_PROBES: usize = 10;
const CERTAIN_ARC: f64 = 7.0;
const CERTAIN_STEP: f64 = 5.0;
/// A permutation that ties with the data, up to rounding, counts against it.
const TIE: f64 = 0.99999;

pub(super) struct Tester {
    pub alpha: f64,
    pub random: Random,
}

/// The t statistic of a split of `all` that explains this sum of squares.
fn t_statistic(all: Moments, explained: f64) -> f64 {
    (explained * (all.count - 2.0) / (all.scatter() - explained).max(1e-9)).sqrt()
}

impl Tester {
    /// Tests the strongest arc of values with mean zero.
    pub fn arc_is_real(&mut self, centred: &[f64], length: usize, explained: f64) -> bool {
        let count = centred.len();
        let t = t_statistic(Moments::of(centred.iter().copied()), explained);
        if t <= 1.0 || (t >= CERTAIN_ARC && length.min(count - length) >= AMPLE_PROBES) {
            return t > 1.0;
        }
        let (longest, allowance) = match count {
            ..=LONGEST_FULLY_PERMUTED => (count / 2, self.alpha),
            _ => (LONGEST_SHORT_ARC, self.alpha - long_arc_chance(t, count)),
        };
        let limit = |length: usize| (TIE * explained * length as f64 * (count - length) as f64 / count as f64).sqrt();
        let limits: Vec<f32> = (SHORTEST_ARC..=longest).map(|length| limit(length) as f32).collect();
        let mut circle: Vec<f32> = centred.iter().map(|&value| value as f32).collect();
        is_rarer_than(allowance, || {
            circle.truncate(count);
            shuffle_front(&mut circle, count, &mut self.random);
            circle.extend_from_within(..longest);
            has_arc_beyond(&circle, &limits)
        })
    }

    /// Tests whether the values before `cut` differ in mean from those after it.
    pub fn step_is_real(&mut self, values: &[f64], cut: usize) -> bool {
        let smaller = if 2 * cut <= values.len() { &values[..cut] } else { &values[cut..] };
        let all = Moments::of(values.iter().copied());
        let excess = |part: &[f64]| (part.iter().sum::<f64>() - part.len() as f64 * all.mean()).abs();
        let (observed, size) = (excess(smaller), smaller.len());
        let t = t_statistic(all, observed * observed * all.count / (size as f64 * (all.count - size as f64)));
        if size < SHORTEST_ARC || (t > CERTAIN_STEP && size >= AMPLE_PROBES) {
            return size >= SHORTEST_ARC;
        }
        if size > LONGEST_FULLY_PERMUTED {
            return 2.0 * normal_cdf(-t) <= self.alpha;
        }
        let mut shuffled = values.to_vec();
        is_rarer_than(self.alpha, || {
            shuffle_front(&mut shuffled, size, &mut self.random);
            excess(&shuffled[..size]) >= TIE * observed
        })
    }
}

/// Fills the first `count` places with a random draw. The library's shuffle takes twice as long, and this is most of
/// what CBS costs.
fn shuffle_front<T>(values: &mut [T], count: usize, random: &mut Random) {
    for place in 0..count {
        let offset = (u64::from(random.next_u32()) * (values.len() - place) as u64) >> 32;
        values.swap(place, place + offset as usize);
    }
}

/// Whether a trial succeeds with at most this chance. It stops as soon as the count of successes is far from expected.
fn is_rarer_than(chance: f64, mut trial: impl FnMut() -> bool) -> bool {
    /// Log likelihood ratios at which to stop. A false alarm is the cheaper error to rule out.
    const SURELY_RARER: f64 = 4.0;
    const SURELY_COMMONER: f64 = 6.0;
    if chance <= 0.0 {
        return false;
    }
    let mut successes = 0.0;
    for trials in 1..=MOST_PERMUTATIONS {
        successes += f64::from(trial());
        let expected = chance * f64::from(trials);
        let evidence = successes * libm::log(successes.max(1.0) / expected) + expected - successes;
        if evidence > if successes < expected { SURELY_RARER } else { SURELY_COMMONER } {
            return successes < expected;
        }
    }
    successes <= chance * f64::from(MOST_PERMUTATIONS)
}

/// Whether some window's sum reaches, in size, the limit for its length; `limits` starts at the shortest arc.
///
/// The limits are concave in the length, so they lie above their chord. Two cumulative sums find the few places where
/// a window passes the chord, and only there is each length tried.
fn has_arc_beyond(values: &[f32], limits: &[f32]) -> bool {
    let slope = (limits[limits.len() - 1] - limits[0]) / (limits.len() - 1).max(1) as f32;
    let alarm = 0.999 * (limits[0] - slope * SHORTEST_ARC as f32);
    let at_least_zero = |sum: f32| if sum > 0.0 { sum } else { 0.0 };
    let (mut above, mut below) = (0.0, 0.0);
    values.iter().enumerate().any(|(end, value)| {
        (above, below) = (at_least_zero(above + (value - slope)), at_least_zero(below - (value + slope)));
        (above >= alarm || below >= alarm) && {
            let sums = values[..=end].iter().rev().scan(0.0, |sum, value| {
                *sum += value;
                Some(*sum)
            });
            sums.skip(SHORTEST_ARC - 1).zip(limits).any(|(sum, limit): (f32, _)| sum.abs() >= *limit)
        }
    })
}

/// Siegmund's approximation to the chance that some long arc of normal noise reaches the statistic `t`.
fn long_arc_chance(t: f64, count: usize) -> f64 {
    const CELLS: u32 = 100;
    let density = |x: f64| libm::exp(-x * x / 2.0) / TAU.sqrt();
    let overshoot =
        |x: f64| (normal_cdf(x / 2.0) - 0.5) / (x / 2.0 * (x / 2.0 * normal_cdf(x / 2.0) + density(x / 2.0)));
    // The antiderivative of 1 / (share (1 - share))^2.
    let weight_below = |share: f64| 1.0 / (1.0 - share) - 1.0 / share + 2.0 * libm::log(share / (1.0 - share));
    let least_share = (LONGEST_SHORT_ARC + 1) as f64 / count as f64;
    let width = (0.5 - least_share) / f64::from(CELLS);
    let cell = |index: u32| {
        let from = least_share + width * f64::from(index);
        let middle = from + width / 2.0;
        let correction = overshoot(t / (count as f64 * middle * (1.0 - middle)).sqrt());
        correction * correction * (weight_below(from + width) - weight_below(from))
    };
    t * t * t * density(t) / 2.0 * (0..CELLS).map(cell).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn the_chord_hides_no_window(values in prop::collection::vec(-1.0..1.0f32, 30..80), height in 1.0..1.6f32) {
            let limits: Vec<f32> = (2..=25).map(|length| height * (length as f32).sqrt()).collect();
            let reaches = |(limit, length): (&f32, usize)| {
                values.windows(length).any(|window| window.iter().rev().sum::<f32>().abs() >= *limit)
            };
            prop_assert_eq!(has_arc_beyond(&values, &limits), limits.iter().zip(2..).any(reaches));
        }
    }
}
