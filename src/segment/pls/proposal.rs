//! The cuts that least squares proposes on one chromosome, and those that stand out from the noise.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use itertools::Itertools;

use super::noise::Noise;
use crate::segment::envelope::Envelope;
use crate::segment::sums::{mean_of, running_sums, trace_back};

/// In standard errors, for one probe; it falls with the square root of the length.
const SHORTNESS_HANDICAP: f64 = 1.2;

pub(super) struct Proposal {
    /// The index of the chromosome's first value in the sample.
    offset: usize,
    sums: Vec<f64>,
    /// The chromosome's ends are the first and the last.
    cuts: BTreeSet<usize>,
    /// The noise of this chromosome.
    pub sigma: f64,
}

/// The segments with the least sum of squares plus `price` for each.
fn optimal_partition(sums: &[f64], price: f64) -> Vec<Range<usize>> {
    let (mut envelope, mut cost) = (Envelope::new(sums), 0.0);
    let advance = |start| {
        let last_start;
        (cost, last_start) = envelope.advance(start, cost + price);
        last_start as u32
    };
    let last_starts: Vec<u32> = (0..sums.len() - 1).map(advance).collect();
    trace_back(last_starts.len(), |end| last_starts[end - 1] as usize)
}

/// A cut between the two that are next to it.
fn around(cuts: &BTreeSet<usize>, cut: usize) -> Option<[usize; 3]> {
    Some([*cuts.range(..cut).next_back()?, *cuts.get(&cut)?, *cuts.range(cut + 1..).next()?])
}

impl Proposal {
    /// `price` is that of one step, in variances.
    pub fn new(offset: usize, values: &[f64], sigma: f64, price: f64) -> Self {
        let sums = running_sums(values.iter().copied());
        let cuts = optimal_partition(&sums, price * sigma * sigma).iter().map(|piece| piece.end).chain([0]).collect();
        Self { offset, sums, cuts, sigma }
    }

    /// The segments, as indices in the sample, left by dropping the weakest cut until all reach `least_statistic`.
    pub fn pruned(&self, noise: &Noise, least_statistic: f64) -> impl Iterator<Item = Range<usize>> {
        let if_weak = |place: [usize; 3]| {
            let statistic = self.statistic(noise, place);
            // The bits of a number that is not negative sort as it does.
            (statistic < least_statistic).then_some(Reverse((statistic.to_bits(), place)))
        };
        let mut cuts = self.cuts.clone();
        let mut weak: BinaryHeap<_> = cuts.iter().filter_map(|&cut| if_weak(around(&cuts, cut)?)).collect();
        while let Some(Reverse((_, place @ [start, cut, end]))) = weak.pop() {
            if around(&cuts, cut) == Some(place) {
                cuts.remove(&cut);
                weak.extend([start, end].into_iter().filter_map(|cut| if_weak(around(&cuts, cut)?)));
            }
        }
        let cuts = self.recentred(cuts.into_iter().collect());
        cuts.into_iter().map(|cut| self.offset + cut).tuple_windows().map(|(start, end)| start..end)
    }

    /// The step at `cut` over its standard error, less a handicap for a short segment, which chance makes more often.
    fn statistic(&self, noise: &Noise, [start, cut, end]: [usize; 3]) -> f64 {
        let step = mean_of(&self.sums, &(start..cut)) - mean_of(&self.sums, &(cut..end));
        let own_excess = self.sigma * self.sigma - noise.sigma * noise.sigma;
        let variance = |count: usize| noise.variance_of_mean(count) + own_excess / count as f64;
        let handicap = SHORTNESS_HANDICAP / ((cut - start).min(end - cut) as f64).sqrt();
        (step.abs() / (variance(cut - start) + variance(end - cut)).sqrt() - handicap).max(0.0)
    }

    /// Moves each cut to the best place between its neighbours, which merging may have changed.
    fn recentred(&self, mut cuts: Vec<usize>) -> Vec<usize> {
        for index in 1..cuts.len() - 1 {
            let [start, cut, end] = [cuts[index - 1], cuts[index], cuts[index + 1]];
            let (left, right) = (mean_of(&self.sums, &(start..cut)), mean_of(&self.sums, &(cut..end)));
            let gain =
                |place: usize| (place, (self.sums[place] - left.midpoint(right) * place as f64) * (left - right));
            let best = (start + 1..end).map(gain).max_by(|one, other| one.1.total_cmp(&other.1));
            cuts[index] = best.map_or(cut, |(place, _)| place);
        }
        cuts
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::segment::tests::{scatter, stepped_values};

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]
        #[test]
        fn pruning_finds_the_optimum(values in stepped_values(), price in 0.1..12.0f64) {
            let mut least = vec![0.0];
            for end in 1..=values.len() {
                let costs = (0..end).map(|start| least[start] + price + scatter(&values[start..end]));
                least.push(costs.fold(f64::INFINITY, f64::min));
            }
            let pieces = optimal_partition(&running_sums(values.iter().copied()), price);
            let cost: f64 = pieces.into_iter().map(|piece| price + scatter(&values[piece])).sum();
            prop_assert!((cost - least[values.len()]).abs() < 1e-8);
        }
    }
}
