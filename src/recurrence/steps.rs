//! Values along the markers, held as steps.

use std::ops::Range;

/// Consecutive markers of one chromosome with the same value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Step {
    pub start: usize,
    pub end: usize,
    pub value: f64,
}

impl Step {
    pub fn new(markers: Range<usize>, value: f64) -> Self {
        Self { start: markers.start, end: markers.end, value }
    }

    pub fn length(&self) -> usize {
        self.end - self.start
    }
}

/// Each chromosome's markers and steps, from steps in genome order.
pub(super) fn by_chromosome<'a>(
    chromosomes: &'a [Range<usize>],
    mut steps: &'a [Step],
) -> impl Iterator<Item = (Range<usize>, &'a [Step])> {
    chromosomes.iter().map(move |markers| {
        let own;
        (own, steps) = steps.split_at(steps.partition_point(|step| step.start < markers.end));
        (markers.clone(), own)
    })
}

/// The sum of the amounts over each of these markers. Whole numbers add exactly, so equal sums are equal.
pub(super) fn pile_up(markers: Range<usize>, amounts: impl IntoIterator<Item = (Range<usize>, i64)>) -> Vec<i64> {
    let mut sums = vec![0; markers.len() + 1];
    for (range, amount) in amounts {
        sums[range.start - markers.start] += amount;
        sums[range.end - markers.start] -= amount;
    }
    sums.pop();
    let mut sum = 0;
    for change in &mut sums {
        sum += *change;
        *change = sum;
    }
    sums
}

/// The stretches of equal value, cut at the ends of chromosomes.
pub(super) fn plateaus<'a, T: PartialEq>(
    chromosomes: &'a [Range<usize>],
    values: &'a [T],
) -> impl Iterator<Item = Range<usize>> {
    chromosomes.iter().flat_map(move |markers| {
        values[markers.clone()].chunk_by(|left, right| left == right).scan(markers.start, |start, equal| {
            *start += equal.len();
            Some(*start - equal.len()..*start)
        })
    })
}

/// The upper steps, and what they leave uncovered of the lower ones.
pub(super) fn overlaid(lower: &[Step], mut upper: &[Step]) -> Vec<Step> {
    let mut steps = upper.to_vec();
    for step in lower {
        upper = &upper[upper.partition_point(|cover| cover.end <= step.start)..];
        let mut start = step.start;
        for cover in upper.iter().take_while(|cover| cover.start < step.end) {
            steps.push(Step { start, end: cover.start, ..*step });
            start = cover.end;
        }
        steps.push(Step { start, ..*step });
    }
    steps.retain(|step| step.start < step.end);
    steps.sort_by_key(|step| step.start);
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn upper_steps_cut_through_lower_ones() {
        let step = |start, end, value| Step { start, end, value };
        assert_eq!(
            overlaid(&[step(0, 5, 0.0), step(6, 9, 0.0)], &[step(1, 2, 1.0), step(4, 7, -1.0)]),
            [step(0, 1, 0.0), step(1, 2, 1.0), step(2, 4, 0.0), step(4, 7, -1.0), step(7, 9, 0.0)]
        );
    }
}
