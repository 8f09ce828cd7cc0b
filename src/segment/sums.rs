//! Running sums, which give any stretch's mean at once.

use std::ops::Range;

/// The sum of each prefix, the empty one included.
pub(super) fn running_sums(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut sum = 0.0;
    let add = |value| {
        sum += value;
        sum
    };
    std::iter::once(0.0).chain(values.into_iter().map(add)).collect()
}

/// The mean of a stretch, from [`running_sums`].
pub(super) fn mean_of(sums: &[f64], stretch: &Range<usize>) -> f64 {
    (sums[stretch.end] - sums[stretch.start]) / stretch.len() as f64
}

/// The stretches of a dynamic programme's solution, given where the last stretch of each prefix starts.
pub(super) fn trace_back(count: usize, mut last_start: impl FnMut(usize) -> usize) -> Vec<Range<usize>> {
    let (mut stretches, mut end) = (Vec::new(), count);
    while end > 0 {
        let start = last_start(end);
        stretches.push(start..end);
        end = start;
    }
    stretches.reverse();
    stretches
}
