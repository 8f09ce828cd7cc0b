//! Penalised least squares, the default for DNA.
//!
//! 1. Probes far from the median of their neighbours are pulled in, so that they cannot draw breakpoints.
//! 2. The exact optimum of squared error plus a low price for each step proposes segments.
//! 3. Neighbours are merged until every step stands out from this sample's own noise at that scale, waves included.
//! 4. Each probe far from its segment is judged: an outlier, or part of a change of one to three probes.

mod noise;
mod spikes;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use itertools::Itertools;

use super::envelope::Envelope;
use super::sums::{Moments, mean_of, running_sums, trace_back};
use super::{Fit, Measured};
use crate::base::parameters::Parameter;
use crate::stats::median;
use noise::{Noise, probe_noise};
use spikes::Piece;

/// Probes are pulled to within this many SDs of the median of their window.
const TAME: f64 = 2.5;
/// The window reaches this many probes to each side, so longer changes pass untouched.
const HALF_WINDOW: usize = 3;

crate::parameters! {
    /// Penalised least squares
    Pls {
        /// How far a step must exceed the largest that the sample's noise would give. Higher gives fewer segments.
        margin: f64 = 1.0 => Parameter::new("pls-margin", "Strictness").unit("SD").range(0.0, 20.0);
        /// The least gain that one probe alone can show; a loss needs 1.5 times as much. Lesser spikes are outliers.
        least_lone_gain: f64 = 1.0 =>
            Parameter::new("pls-lone-probe", "One-probe change").unit("log2").range(0.1, 100.0).advanced();
    }
}

impl Pls {
    pub(super) fn segment(&self, measured: &Measured) -> Fit {
        let (values, probes) = (&measured.values, measured.values.len());
        let sample_sigma = probe_noise(values);
        let with_noise = |range: &Range<usize>| (range.clone(), chromosome_noise(&values[range.clone()], sample_sigma));
        let chromosomes = measured.chromosomes.iter().map(with_noise).collect_vec();
        let mut tamed = values.clone();
        for (range, sigma) in &chromosomes {
            tame(&values[range.clone()], TAME * sigma, &mut tamed[range.clone()]);
        }
        let (noise, mut pieces) = (Noise::of(&tamed, sample_sigma), Vec::new());
        for (range, sigma) in chromosomes {
            let sums = running_sums(tamed[range.clone()].iter().copied());
            let proposed = optimal_partition(&sums, (2.0 + 0.6 * libm::log(probes as f64)) * sigma * sigma);
            let judge = Judge { sums: &sums, noise: &noise, sigma, probes, margin: self.margin };
            let cuts = judge.recentred(judge.surviving_cuts(&proposed));
            for (start, end) in cuts.into_iter().map(|cut| range.start + cut).tuple_windows() {
                let moments = Moments::of(tamed[start..end].iter().copied());
                let level = if end - start > 2 * HALF_WINDOW { moments.mean() } else { median(&values[start..end]) };
                let sigma = moments.steadied_variance(sigma * sigma).sqrt().max(sigma);
                pieces.push(Piece { probes: start..end, level, sigma });
            }
        }
        spikes::resolve(values, &pieces, sample_sigma, self.least_lone_gain)
    }
}

/// The sample's noise, unless a chromosome is clearly noisier, as an absent Y is.
fn chromosome_noise(values: &[f64], sample_sigma: f64) -> f64 {
    let own = probe_noise(values);
    if values.len() >= 20 && own > 1.5 * sample_sigma { own } else { sample_sigma }
}

/// Pulls each value to within `reach` of the median of its window.
fn tame(values: &[f64], reach: f64, tamed: &mut [f64]) {
    for (probe, (&value, tamed)) in values.iter().zip(tamed).enumerate() {
        let window = &values[probe.saturating_sub(HALF_WINDOW)..values.len().min(probe + HALF_WINDOW + 1)];
        let distant: usize = window.iter().map(|other| usize::from((other - value).abs() > reach)).sum();
        if 2 * distant >= window.len() {
            let centre = median(window);
            *tamed = value.max(centre - reach).min(centre + reach);
        }
    }
}

/// The segments with the least sum of squares plus `penalty` for each.
fn optimal_partition(sums: &[f64], penalty: f64) -> Vec<Range<usize>> {
    let (mut envelope, mut cost) = (Envelope::new(sums), 0.0);
    let advance = |start| {
        let last_start;
        (cost, last_start) = envelope.advance(start, cost + penalty);
        last_start as u32
    };
    let last_starts: Vec<u32> = (0..sums.len() - 1).map(advance).collect();
    trace_back(last_starts.len(), |end| last_starts[end - 1] as usize)
}

/// Weighs the steps of one chromosome.
struct Judge<'a> {
    sums: &'a [f64],
    noise: &'a Noise,
    /// The noise of this chromosome.
    sigma: f64,
    /// The number of probes in the sample.
    probes: usize,
    margin: f64,
}

impl Judge<'_> {
    /// The step at `cut` over the least that counts. Short segments have more places to arise by chance.
    fn strength(&self, [start, cut, end]: [usize; 3]) -> f64 {
        let step = mean_of(self.sums, &(start..cut)) - mean_of(self.sums, &(cut..end));
        let own_excess = self.sigma * self.sigma - self.noise.sigma * self.noise.sigma;
        let variance = |count: usize| self.noise.variance_of_mean(count) + own_excess / count as f64;
        let places = self.probes as f64 / (cut - start).min(end - cut) as f64;
        let by_chance = (2.0 * (1.0 + libm::log(places))).sqrt();
        step.abs() / (variance(cut - start) + variance(end - cut)).sqrt() / (by_chance + self.margin)
    }

    /// Drops the weakest cut until all count. The chromosome's ends are the first and the last cut.
    fn surviving_cuts(&self, proposed: &[Range<usize>]) -> Vec<usize> {
        let mut cuts: BTreeSet<usize> = proposed.iter().map(|piece| piece.end).chain([0]).collect();
        let around = |cuts: &BTreeSet<usize>, cut| {
            Some([*cuts.range(..cut).next_back()?, *cuts.get(&cut)?, *cuts.range(cut + 1..).next()?])
        };
        let if_weak = |place: [usize; 3]| {
            let strength = self.strength(place);
            // The bits of a number that is not negative sort as it does.
            (strength < 1.0).then_some(Reverse((strength.to_bits(), place)))
        };
        let mut weak: BinaryHeap<_> = cuts.iter().filter_map(|&cut| if_weak(around(&cuts, cut)?)).collect();
        while let Some(Reverse((_, place @ [start, cut, end]))) = weak.pop() {
            if around(&cuts, cut) == Some(place) {
                cuts.remove(&cut);
                weak.extend([start, end].into_iter().filter_map(|cut| if_weak(around(&cuts, cut)?)));
            }
        }
        cuts.into_iter().collect()
    }

    /// Moves each cut to the best place between its neighbours, which merging may have changed.
    fn recentred(&self, mut cuts: Vec<usize>) -> Vec<usize> {
        for index in 1..cuts.len() - 1 {
            let [start, cut, end] = [cuts[index - 1], cuts[index], cuts[index + 1]];
            let (left, right) = (mean_of(self.sums, &(start..cut)), mean_of(self.sums, &(cut..end)));
            let gain = |place: usize| (self.sums[place] - left.midpoint(right) * place as f64) * (left - right);
            cuts[index] = (start + 1..end).max_by(|&one, &other| gain(one).total_cmp(&gain(other))).unwrap_or(cut);
        }
        cuts
    }
}
