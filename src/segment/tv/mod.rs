//! Segmentation by total variation (Nilsson et al. 2008, Genome Biology 9:R13).
//!
//! A step costs its height rather than a fixed price, so a broad, faint region is cheap. Each chromosome is segmented
//! with a rising series of lambdas, and a segment that passes the relevance threshold is never split again.

mod programme;

use super::sums::{mean_of, running_sums};
use super::{Fit, Run};
use crate::base::parameters::Parameter;
use programme::Programme;

/// The stiffest model after lambda = 0; by equation 7 it resolves regions whose scores sum to 320.
const LEAST_LAMBDA: f64 = 2.0 / 320.0;
/// The paper's relevance threshold for its leukaemia data.
const USUAL_THRESHOLD: f64 = 0.25;

crate::parameters! {
    /// TV segmentation
    Tv {
        /// A segment further than this from zero is relevant and stays whole; the rest is baseline. About half the
        /// height of the changes sought. Automatic is 0.25 for expression, and a log2 ratio of 0.2 for DNA.
        threshold: Option<f64> = None => Parameter::new("tv-threshold", "Relevance threshold").unit("SD").range(0.0, 20.0);
        /// The most flexible model tried. It resolves regions whose scores sum to more than 2 / lambda, so 0.4 finds
        /// five genes raised by one SD. Lower it to see only broad regions.
        lambda: f64 = 0.4 => Parameter::new("tv-lambda", "Largest lambda").range(0.001, 10.0);
    }
}

impl Tv {
    /// Zero, then doubling up to the largest lambda.
    pub fn lambdas(&self) -> Vec<f64> {
        let halved = |lambda: &f64| Some(lambda / 2.0).filter(|&half| half >= LEAST_LAMBDA);
        let mut lambdas: Vec<f64> = std::iter::successors(Some(self.lambda), halved).chain([0.0]).collect();
        lambdas.reverse();
        lambdas
    }

    /// Segments one chromosome's scores. What never becomes relevant has level zero.
    pub(super) fn segment(&self, scores: &[f64]) -> Fit {
        self.segment_by(&self.lambdas(), scores)
    }

    /// The same, with these lambdas in rising order.
    pub(super) fn segment_by(&self, lambdas: &[f64], scores: &[f64]) -> Fit {
        let threshold = self.threshold.unwrap_or(USUAL_THRESHOLD);
        let sums = running_sums(scores.iter().copied());
        let mut programme = Programme::new(&sums);
        let (mut runs, mut unmarked) = (Vec::new(), Vec::from_iter(std::iter::once(0..scores.len())));
        for &lambda in lambdas {
            for stretch in std::mem::take(&mut unmarked) {
                let mut baseline_start = stretch.start;
                for piece in programme.partition(&stretch, lambda) {
                    let level = mean_of(&sums, &piece);
                    if level.abs() > threshold {
                        unmarked.extend((baseline_start < piece.start).then_some(baseline_start..piece.start));
                        baseline_start = piece.end;
                        runs.push(Run::new(piece, level));
                    }
                }
                unmarked.extend((baseline_start < stretch.end).then_some(baseline_start..stretch.end));
            }
        }
        runs.extend(unmarked.into_iter().map(|stretch| Run::new(stretch, 0.0)));
        runs.sort_unstable_by_key(|run| run.probes.start);
        runs.into_iter().collect()
    }
}
