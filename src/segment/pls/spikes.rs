//! Probes far from their segment: most are bad measurements, a few are very short amplifications or deletions.

use std::ops::Range;

use itertools::Itertools;

use crate::segment::{Fit, Run};
use crate::stats::median;

/// A probe more SDs than this from its segment is an outlier or a very short change.
const OUTLYING: f64 = 3.5;
/// A failed probe reads low. So a loss needs two probes, and must be this much further out than a gain.
const LOSS_FACTOR: f64 = 1.5;
/// A genome holds at most about this many one-probe amplifications. More are the tail of the noise.
const MOST_LONE_GAINS: usize = 12;
/// The number of spikes in a sample that may pass by chance.
const CHANCE_SPIKES: f64 = 0.02;

/// A segment before its spikes are judged.
pub(super) struct Piece {
    pub probes: Range<usize>,
    pub level: f64,
    /// The SD of its probes.
    pub sigma: f64,
}

/// Neighbouring probes that all lie far from their segment, on one side.
struct Spike {
    probes: Range<usize>,
    piece: usize,
    is_gain: bool,
    /// The distance from the segment of the nearest of them, in its SDs.
    size: f64,
}

/// The sizes of the lone spikes on one side, largest first.
struct Tail(Vec<f64>);

impl Tail {
    /// The share of `count` probes that reach this size alone.
    fn chance(&self, size: f64, count: usize) -> f64 {
        (self.0.partition_point(|&other| other >= size) + 1) as f64 / count as f64
    }

    /// The size of the spike with so many larger ones, or zero.
    fn at(&self, rank: usize) -> f64 {
        self.0.get(rank).copied().unwrap_or(0.0)
    }

    /// The size that a lone spike must pass: where the tail would end if it went on falling as it does. A `glaring`
    /// spike is spared that if it stands clear of the bulk on its own side and of all but one on the `other`.
    fn end(&self, other: &Self, glaring: f64) -> f64 {
        if self.0.len() <= MOST_LONE_GAINS {
            return 0.0;
        }
        let base = (self.0.len() - 1).min(2 * MOST_LONE_GAINS);
        let halving = self.at(base / 2) - self.at(base);
        let extrapolated = self.at(base) + halving * libm::log2(base as f64 / CHANCE_SPIKES);
        let (clear_of_other, clear_of_bulk) = (1.25 * other.at(1), 2.0 * self.at(MOST_LONE_GAINS));
        extrapolated.min(glaring.max(clear_of_other).max(clear_of_bulk))
    }
}

fn find(values: &[f64], pieces: &[Piece]) -> Vec<Spike> {
    let mut spikes: Vec<Spike> = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let is_far = |&probe: &usize| (values[probe] - piece.level).abs() > OUTLYING * piece.sigma;
        for probe in piece.probes.clone().filter(is_far) {
            let (is_gain, size) = (values[probe] > piece.level, (values[probe] - piece.level).abs() / piece.sigma);
            match spikes.last_mut() {
                Some(last) if (last.probes.end, last.piece, last.is_gain) == (probe, index, is_gain) => {
                    (last.probes.end, last.size) = (probe + 1, last.size.min(size));
                }
                _ => spikes.push(Spike { probes: probe..probe + 1, piece: index, is_gain, size }),
            }
        }
    }
    spikes
}

/// Gives the believable spikes runs of their own, and makes outliers of the others.
///
/// A spike's log2 ratios must add up to `least_gain`, measured both from its segment and from the sample's median: a
/// probe that fails to follow its segment away from normal is no evidence of anything.
pub(super) fn resolve(values: &[f64], pieces: &[Piece], sigma: f64, least_gain: f64) -> Fit {
    let (spikes, count) = (find(values, pieces), values.len());
    let tails = [false, true].map(|is_gain| {
        let lone = spikes.iter().filter(|spike| spike.is_gain == is_gain && spike.probes.len() == 1);
        Tail(lone.map(|spike| spike.size).sorted_by(|left, right| right.total_cmp(left)).collect())
    });
    let normal_end = (2.0 * libm::log(count as f64 / CHANCE_SPIKES)).sqrt();
    let centre = median(values.iter().step_by(count / 10_000 + 1));
    let is_real = |spike: &&Spike| {
        let (level, tail) = (pieces[spike.piece].level, &tails[usize::from(spike.is_gain)]);
        let least = if spike.is_gain { least_gain } else { LOSS_FACTOR * least_gain };
        let beyond = |value: &f64| if spike.is_gain { value - level.max(centre) } else { level.min(centre) - value };
        let is_beyond_noise = match spike.probes.len() {
            1 => spike.is_gain && spike.size > normal_end.max(tail.end(&tails[0], 2.0 * least / sigma)),
            length => count as f64 * libm::pow(tail.chance(spike.size, count), length as f64) < CHANCE_SPIKES,
        };
        is_beyond_noise && values[spike.probes.clone()].iter().map(beyond).sum::<f64>() >= least
    };
    let (real, outlying): (Vec<&Spike>, Vec<&Spike>) = spikes.iter().partition(is_real);
    let spike_ends = real.iter().flat_map(|spike| [spike.probes.start, spike.probes.end]);
    let cuts = pieces.iter().map(|piece| piece.probes.start).merge(spike_ends).chain([count]).dedup();
    cut_at(values, cuts, &outlying.iter().flat_map(|spike| spike.probes.clone()).collect_vec())
}

fn cut_at(values: &[f64], cuts: impl Iterator<Item = usize>, mut outliers: &[usize]) -> Fit {
    let mut fit = Fit::default();
    for (start, end) in cuts.tuple_windows() {
        let inside;
        (inside, outliers) = outliers.split_at(outliers.partition_point(|&probe| probe < end));
        // A run needs a level, so its outliers count if it has nothing else.
        let inside = if inside.len() < end - start { inside } else { &[] };
        let sum = values[start..end].iter().sum::<f64>() - inside.iter().map(|&probe| values[probe]).sum::<f64>();
        fit.runs.push(Run::new(start..end, sum / (end - start - inside.len()) as f64));
        fit.outliers.extend(inside.iter().map(|&probe| probe as u32));
    }
    fit
}
