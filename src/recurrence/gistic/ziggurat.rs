//! Ziggurat deconstruction: a chromosome's profile as the likeliest sum of gains and losses.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use ndarray::Array2;

use crate::recurrence::steps::Step;

const AMPLITUDE_STEP: f64 = 0.08;
/// Amplitude bins on each side of zero; larger events share the last.
const AMPLITUDE_BINS: usize = 50;
const LENGTH_STEP: f64 = 0.04;
const LENGTH_BINS: usize = 51;
/// Trying every level on each side of every breakpoint would take the cube of a chromosome's segments.
const MOST_LEVELS: usize = 10;
const MOST_CUTS: usize = 12;
/// What a second background level costs, for each unit of the log of the number of steps.
const SECOND_LEVEL_PENALTY: f64 = 3.0;

/// One gain or loss.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Event {
    pub markers: Range<usize>,
    /// In copies; negative for a loss.
    pub amplitude: f64,
    /// The level that it starts from.
    pub base: f64,
    /// The shares of the arms that it covers, summed: 2 for a whole chromosome.
    pub arms: f64,
}

impl Event {
    fn new(markers: Range<usize>, amplitude: f64, base: f64, arms: &[Range<usize>]) -> Self {
        let share = |arm: &Range<usize>| {
            arm.end.min(markers.end).saturating_sub(arm.start.max(markers.start)) as f64 / arm.len() as f64
        };
        Self { arms: arms.iter().map(share).sum(), markers, amplitude, base }
    }

    /// How far it takes the level beyond normal. A loss that only undoes a gain is no loss of the target.
    pub fn beyond_normal(&self) -> f64 {
        (self.amplitude.abs() + (self.amplitude.signum() * self.base).min(0.0)).max(0.0)
    }

    fn bin(&self) -> [usize; 2] {
        let most = AMPLITUDE_BINS as f64;
        let amplitude = (self.amplitude / AMPLITUDE_STEP).floor().clamp(-most, most) + most;
        [amplitude as usize, ((self.arms / LENGTH_STEP + 1e-9) as usize).min(LENGTH_BINS - 1)]
    }
}

/// The background level as one event, then the layers that stand above and below it.
fn layers(steps: &[Step], level: f64, arms: &[Range<usize>], emit: &mut impl FnMut(Event)) {
    let (Some(first), Some(last)) = (steps.first(), steps.last()) else { return };
    if level != 0.0 {
        emit(Event::new(first.start..last.end, level, 0.0, arms));
    }
    let mut open: Vec<(usize, f64)> = Vec::new();
    for sign in [1.0, -1.0] {
        let heights = steps.iter().map(|step| (step.start, (sign * (step.value - level)).max(0.0)));
        for (marker, height) in heights.chain([(last.end, 0.0)]) {
            let mut start = marker;
            while let Some((from, top)) = open.pop_if(|layer| layer.1 > height) {
                let floor = open.last().map_or(height, |below| below.1.max(height));
                emit(Event::new(from..marker, sign * (top - floor), level + sign * floor, arms));
                start = from;
            }
            if height > open.last().map_or(0.0, |below| below.1) {
                open.push((start, height));
            }
        }
    }
}

/// How often events of each amplitude and length occur in the cohort, as logarithms.
pub(super) struct EventFrequencies(Array2<f64>);

impl EventFrequencies {
    /// Counts the layers above and below zero, from each chromosome's steps and arms.
    pub fn learn<'a>(chromosomes: impl Iterator<Item = (&'a [Step], &'a [Range<usize>])>) -> Self {
        let mut counts = Array2::<f64>::zeros([2 * AMPLITUDE_BINS + 1, LENGTH_BINS]);
        for (steps, arms) in chromosomes {
            layers(steps, 0.0, arms, &mut |event| counts[event.bin()] += 1.0);
        }
        let total = counts.iter().sum::<f64>().max(1.0);
        // What was never seen gets a hundredth of an even share.
        let unseen = 0.01 / counts.len() as f64;
        Self(counts.mapv(|count| libm::log(count / total + unseen)))
    }

    /// The background level that makes these steps likeliest, with the log-likelihood.
    fn best_level(&self, steps: &[Step], arms: &[Range<usize>]) -> (f64, f64) {
        let longest = steps.iter().k_smallest_by_key(MOST_LEVELS, |step| (Reverse(step.length()), step.start));
        let fit = |level: f64| {
            let mut likelihood = 0.0;
            layers(steps, level, arms, &mut |event| likelihood += self.0[event.bin()]);
            (level, likelihood)
        };
        longest.map(|step| step.value).chain([0.0]).map(fit).reduce(likelier).unwrap_or_default()
    }

    /// The events of one chromosome, on one background level or on two.
    pub fn deconstruct(&self, steps: &[Step], arms: &[Range<usize>], emit: &mut impl FnMut(Event)) {
        // A step between long segments is the likeliest border of two backgrounds.
        let promise = |cut: &usize| {
            let (left, right) = (steps[cut - 1], steps[*cut]);
            let is_at_centromere = arms.iter().any(|arm| (left.start + 1..right.end).contains(&arm.start));
            let size = (left.value - right.value).abs() * left.length().min(right.length()) as f64;
            (is_at_centromere, size.to_bits(), *cut)
        };
        let penalty = SECOND_LEVEL_PENALTY * libm::log(steps.len() as f64);
        let split = |cut: usize| {
            let [(left, left_likelihood), (right, right_likelihood)] =
                [&steps[..cut], &steps[cut..]].map(|part| self.best_level(part, arms));
            ((cut, left, right), left_likelihood + right_likelihood - penalty)
        };
        let (level, likelihood) = self.best_level(steps, arms);
        let unsplit = ((0, 0.0, level), likelihood);
        let splits = (1..steps.len()).k_largest_by_key(MOST_CUTS, promise).map(split);
        let ((cut, left, right), _) = splits.fold(unsplit, likelier);
        layers(&steps[..cut], left, arms, emit);
        layers(&steps[cut..], right, arms, emit);
    }
}

fn likelier<T>(first: (T, f64), second: (T, f64)) -> (T, f64) {
    if second.1 > first.1 { second } else { first }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::profile::tests::steps_of;
    use super::*;

    fn events(cohort: &[Vec<Step>], arms: &[Range<usize>]) -> Vec<Event> {
        let mut events = Vec::new();
        let frequencies = EventFrequencies::learn(cohort.iter().map(|steps| (&steps[..], arms)));
        frequencies.deconstruct(&cohort[0], arms, &mut |event| events.push(event));
        events
    }

    #[test]
    fn a_hole_in_a_gained_chromosome_is_one_broad_gain_and_one_focal_loss() {
        let mut cohort = vec![steps_of(&[(30, 1.0), (4, 0.0), (66, 1.0)])];
        cohort.extend([steps_of(&[(100, 1.0)]), steps_of(&[(60, 0.0), (4, -1.0), (36, 0.0)])]);
        let found = events(&cohort, &[0..50, 50..100]).into_iter().map(|event| (event.markers, event.amplitude));
        assert_eq!(found.collect_vec(), [(0..100, 1.0), (30..34, -1.0)]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]
        #[test]
        fn the_events_add_up_to_the_profile(pieces in prop::collection::vec((2..20usize, -4..8i32), 1..25)) {
            let steps = steps_of(&pieces.iter().map(|&(length, level)| (length, f64::from(level) / 3.0)).collect_vec());
            let end = steps[steps.len() - 1].end;
            let events = events(std::slice::from_ref(&steps), &[0..end / 2, end / 2..end]);
            for step in steps {
                let over = events.iter().filter(|event| event.markers.contains(&step.start));
                prop_assert!((over.map(|event| event.amplitude).sum::<f64>() - step.value).abs() < 1e-9);
            }
        }
    }
}
