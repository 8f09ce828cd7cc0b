//! The paper's equation 3, for one lambda.

use std::ops::Range;

use crate::segment::sums::{mean_of, trace_back};

/// The segments of the values behind these running sums.
pub(super) fn partition(sums: &[f64], lambda: f64) -> Vec<Range<usize>> {
    let count = sums.len() - 1;
    if lambda == 0.0 {
        return trace_back(count, |_| 0);
    }
    let (mut costs, mut levels, mut starts) = (vec![0.0; count + 1], vec![0.0; count + 1], vec![0; count + 1]);
    for end in 1..=count {
        let mut best = (f64::INFINITY, 0);
        for start in 0..end {
            let sum = sums[end] - sums[start];
            let mean = sum / (end - start) as f64;
            let step = if start == 0 { 0.0 } else { (levels[start] - mean).abs() };
            let cost = costs[start] + step - lambda * sum * mean;
            if cost < best.0 {
                best = (cost, start);
            }
        }
        (costs[end], starts[end], levels[end]) = (best.0, best.1, mean_of(sums, &(best.1..end)));
    }
    trace_back(count, |end| starts[end])
}
