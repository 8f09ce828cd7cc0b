//! The arithmetic that segmenters share: running sums, moments and tracing a solution back.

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

/// What the mean and the variance of a set of values need; sets add up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    pub count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let one = |value| Self { count: 1.0, sum: value, squares: value * value };
        values.into_iter().map(one).fold(Self::default(), Self::plus)
    }

    pub fn plus(self, other: Self) -> Self {
        Self { count: self.count + other.count, sum: self.sum + other.sum, squares: self.squares + other.squares }
    }

    pub fn mean(self) -> f64 {
        self.sum / self.count
    }

    /// The sum of squares about the mean.
    pub fn scatter(self) -> f64 {
        (self.squares - self.sum * self.mean()).max(0.0)
    }

    /// The variance, drawn towards that of the whole sample where the values are few.
    pub fn steadied_variance(self, sample_variance: f64) -> f64 {
        const BORROWED_VALUES: f64 = 10.0;
        (self.scatter() + BORROWED_VALUES * sample_variance) / (self.count - 1.0 + BORROWED_VALUES)
    }
}
