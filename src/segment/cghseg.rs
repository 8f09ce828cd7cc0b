//! CGHseg (Picard et al. 2005, BMC Bioinformatics 6:27): the best least-squares segmentation for each number of
//! segments, and Lavielle's rule to choose among them.

use std::ops::Range;

use super::envelope::Envelope;
use super::sums::{Moments, mean_of, running_sums, trace_back};
use super::{Fit, Run};
use crate::base::parameters::Parameter;

crate::parameters! {
    /// CGHseg
    Cghseg {
        /// The most segments tried on one chromosome. Keep it well above the number that you expect.
        most_segments: u32 = 20 => Parameter::new("cghseg-segments", "Most segments").range(3.0, 200.0);
        /// How sharply the likelihood must level off at the chosen number of segments. Higher gives fewer.
        bend: f64 = 0.5 => Parameter::new("cghseg-bend", "Least bend").range(0.01, 20.0).advanced();
    }
}

/// The segmentations with the least sum of squares, for one segment, two, and so on up to `most`.
pub fn best_segmentations(values: &[f64], most: usize) -> Vec<Vec<Range<usize>>> {
    let (count, sums) = (values.len(), running_sums(values.iter().copied()));
    let mut costs: Vec<f64> = (0..=count).map(|end| -sums[end] * sums[end] / end.max(1) as f64).collect();
    let mut last_starts = vec![vec![0u32; count + 1]];
    for earlier_segments in 1..most.min(count) {
        let (mut envelope, mut next_costs, mut starts) = (Envelope::new(&sums), costs.clone(), vec![0; count + 1]);
        for start in earlier_segments..count {
            let (cost, last_start) = envelope.advance(start, costs[start]);
            (next_costs[start + 1], starts[start + 1]) = (cost, last_start as u32);
        }
        costs = next_costs;
        last_starts.push(starts);
    }
    let solution = |segments: usize| {
        let mut rows = last_starts[..segments].iter().rev();
        trace_back(count, |end| rows.next().map_or(0, |starts| starts[end] as usize))
    };
    (1..=most.min(count)).map(solution).collect()
}

impl Cghseg {
    /// Segments one chromosome.
    pub(super) fn segment(&self, values: &[f64]) -> Fit {
        // As segments shrink to single probes the likelihood grows without bound.
        let most = (self.most_segments as usize).min(values.len().div_ceil(2));
        let mut candidates = best_segmentations(values, most);
        let scatter = |piece: &Range<usize>| Moments::of(values[piece.clone()].iter().copied()).scatter();
        let misfit = |pieces: &Vec<Range<usize>>| libm::log(pieces.iter().map(scatter).sum::<f64>() + 1e-9);
        let chosen = self.last_bend(&candidates.iter().map(misfit).collect::<Vec<_>>());
        let sums = running_sums(values.iter().copied());
        candidates
            .swap_remove(chosen)
            .into_iter()
            .map(|piece| Run::new(piece.clone(), mean_of(&sums, &piece)))
            .collect()
    }

    /// The last index at which the curve, rescaled to fall by one per segment on average, bends enough.
    fn last_bend(&self, misfits: &[f64]) -> usize {
        let mean_fall = (misfits[0] - misfits[misfits.len() - 1]) / (misfits.len() - 1) as f64;
        let bends = |three: &[f64]| three[0] - 2.0 * three[1] + three[2] > self.bend * mean_fall.max(1e-4);
        misfits.windows(3).rposition(bends).map_or(0, |index| index + 1)
    }
}
