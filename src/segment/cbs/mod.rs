//! Circular binary segmentation (Olshen et al. 2004; Venkatraman and Olshen 2007), with DNAcopy's defaults.
//!
//! A stretch is closed into a circle, and cut at the arc whose mean differs most from the rest, if chance would rarely
//! give such an arc. The pieces are then treated alike.

mod arc;
mod significance;

use std::ops::Range;

use super::sums::running_sums;
use super::{Fit, Run};
use crate::base::parameters::Parameter;
use crate::stats::{mean, random_for};
use significance::Tester;

/// The fewest probes in an arc.
const SHORTEST_ARC: usize = 2;

crate::parameters! {
    /// Circular binary segmentation
    Cbs {
        /// The significance level at which a stretch is cut. Lower gives fewer segments.
        alpha: f64 = 0.01 => Parameter::new("cbs-alpha", "Significance level").range(0.0001, 0.2);
        /// The seed of the permutations. Another seed can change borderline breakpoints.
        seed: u32 = 1 => Parameter::new("cbs-seed", "Seed").advanced();
    }
}

impl Cbs {
    /// Segments one chromosome.
    pub(super) fn segment(&self, values: &[f64]) -> Fit {
        let (mut runs, mut pending) = (Vec::new(), Vec::from_iter(std::iter::once(0..values.len())));
        while let Some(stretch) = pending.pop() {
            let level = mean(&values[stretch.clone()]);
            let centred: Vec<f64> = values[stretch.clone()].iter().map(|value| value - level).collect();
            let cuts = self.cuts(&centred, &stretch);
            if cuts.is_empty() {
                runs.push(Run::new(stretch, level));
                continue;
            }
            let mut end = stretch.end;
            for start in cuts.iter().rev().map(|cut| stretch.start + cut).chain([stretch.start]) {
                pending.push(start..end);
                end = start;
            }
        }
        runs.into_iter().collect()
    }

    /// No, one or two places at which to cut values that have mean zero.
    fn cuts(&self, centred: &[f64], stretch: &Range<usize>) -> Vec<usize> {
        let Some((arc, explained)) = arc::strongest(&running_sums(centred.iter().copied())) else { return Vec::new() };
        let stream = ((stretch.start as u64) << 32) + stretch.end as u64;
        let mut tester = Tester { alpha: self.alpha, random: random_for(self.seed.into(), stream) };
        if !tester.arc_is_real(centred, arc.len(), explained) {
            return Vec::new();
        }
        match (arc.start == 0, arc.end == centred.len()) {
            (true, _) => vec![arc.end],
            (_, true) => vec![arc.start],
            _ => {
                let left = tester.step_is_real(&centred[..arc.end], arc.start).then_some(arc.start);
                let right = tester.step_is_real(&centred[arc.start..], arc.len()).then_some(arc.end);
                left.into_iter().chain(right).collect()
            }
        }
    }
}
