//! How likely a summed score is if every sample's events lay anywhere in the genome.

use std::ops::Range;

use itertools::Itertools;

use super::Scored;

/// Chances below this are dropped, which keeps the distribution short and clear of subnormal numbers.
const NEGLIGIBLE: f64 = 1e-280;

/// The share of the markers at which one sample has each score, zero included.
fn histogram(events: &[Scored], markers: usize) -> Vec<(f64, f64)> {
    let changes =
        events.iter().flat_map(|event| [(event.markers.start, event.score), (event.markers.end, -event.score)]);
    let (mut shares, mut reached, mut score) = (Vec::new(), 0, 0);
    for (marker, change) in changes.sorted_unstable().chain([(markers, 0)]) {
        if marker > reached {
            shares.push((score as f64, (marker - reached) as f64 / markers as f64));
        }
        (reached, score) = (marker, score + change);
    }
    shares
}

/// The distribution of a sum, in bins. What lies beyond the last bin of interest is kept as one chance.
struct Sum {
    chances: Vec<f64>,
    /// The bins whose chance is not negligible.
    live: Range<usize>,
    beyond: f64,
    spare: Vec<f64>,
}

impl Sum {
    /// Adds an independent term, given as (bin, chance) in order.
    fn add(&mut self, term: &[(usize, f64)]) {
        let (Range { start, end }, count) = (self.live.clone(), self.chances.len());
        let reach = (end + term.last().map_or(0, |last| last.0)).min(count);
        self.spare[start..reach].fill(0.0);
        for &(shift, chance) in term {
            let (within, over) =
                self.chances[start..end].split_at(count.saturating_sub(start + shift).min(end - start));
            let targets = &mut self.spare[(start + shift).min(count)..];
            targets.iter_mut().zip(within).for_each(|(target, source)| *target += chance * source);
            self.beyond += chance * over.iter().sum::<f64>();
        }
        std::mem::swap(&mut self.chances, &mut self.spare);
        let matters = |bin: &usize| self.chances[*bin] > NEGLIGIBLE;
        let first = (start..reach).find(matters).unwrap_or(start);
        self.live = first..(first..reach).rfind(matters).map_or(first, |last| last + 1);
    }

    /// The chance of each bin or any higher one.
    fn tails(&self) -> Vec<f64> {
        let (mut tails, mut tail) = (vec![0.0; self.chances.len()], self.beyond);
        for bin in (0..tails.len()).rev() {
            tail += if self.live.contains(&bin) { self.chances[bin] } else { 0.0 };
            tails[bin] = tail.clamp(NEGLIGIBLE, 1.0);
        }
        tails
    }
}

/// Each score is shared between the two bins around it, which keeps the mean exact.
fn binned(histogram: &[(f64, f64)], width: f64) -> Vec<(usize, f64)> {
    let shared = histogram.iter().flat_map(|&(score, share)| {
        let place = score / width;
        [(place as usize, share * (1.0 - place.fract())), (place as usize + 1, share * place.fract())]
    });
    let add = |left: (usize, f64), right: (usize, f64)| {
        if left.0 == right.0 { Ok((left.0, left.1 + right.1)) } else { Err((left, right)) }
    };
    shared.filter(|entry| entry.1 > 0.0).sorted_by_key(|entry| entry.0).coalesce(add).collect()
}

/// The q-value of every summed score.
pub(super) struct Significance {
    width: f64,
    q_values: Vec<f64>,
}

impl Significance {
    /// From each sample's events, and their sum at every marker.
    pub fn new(samples: &[Vec<Scored>], sums: &[i64]) -> Self {
        let (width, p_values) = p_values(samples, sums);
        let mut counts = vec![0usize; p_values.len()];
        sums.iter().for_each(|&sum| counts[(sum as f64 / width) as usize] += 1);
        // Benjamini and Hochberg's rule over the markers, taken a bin at a time.
        let (mut rank, mut least) = (sums.len(), 1.0f64);
        let q_value = |(p_value, count): (f64, usize)| {
            least = least.min(p_value * sums.len() as f64 / rank as f64);
            rank -= count;
            least
        };
        Self { width, q_values: p_values.into_iter().zip(counts).map(q_value).collect() }
    }

    pub fn q_value(&self, sum: i64) -> f64 {
        self.q_values[((sum as f64 / self.width) as usize).min(self.q_values.len() - 1)]
    }
}

/// A bin width, and the p-value of each bin up to the highest sum: the convolution of the samples' histograms.
fn p_values(samples: &[Vec<Scored>], sums: &[i64]) -> (f64, Vec<f64>) {
    let histograms = samples.iter().map(|events| histogram(events, sums.len())).collect_vec();
    let variance = |histogram: &Vec<(f64, f64)>| {
        let mean: f64 = histogram.iter().map(|(score, share)| score * share).sum();
        histogram.iter().map(|(score, share)| (score - mean) * (score - mean) * share).sum::<f64>()
    };
    let highest_term = histograms.iter().flatten().fold(0.0, |highest, entry| entry.0.max(highest));
    // Bins follow the spread of the sum, so that their number does not grow with the cohort.
    let width = (histograms.iter().map(variance).sum::<f64>().sqrt() / 100.0).max(highest_term / 1000.0).max(1.0);
    let count = (sums.iter().copied().max().unwrap_or(0) as f64 / width) as usize + 1;
    let mut sum = Sum { chances: vec![0.0; count], live: 0..1, beyond: 0.0, spare: vec![0.0; count] };
    sum.chances[0] = 1.0;
    histograms.iter().for_each(|histogram| sum.add(&binned(histogram, width)));
    // Binning spreads an exact sum over its neighbours; starting one bin lower keeps it inside its own tail.
    let tails = sum.tails();
    (width, (0..count).map(|bin| tails[bin.saturating_sub(1)]).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::recurrence::steps::pile_up;

    fn sums<'a>(events: impl IntoIterator<Item = &'a Scored>, markers: usize) -> Vec<i64> {
        pile_up(0..markers, events.into_iter().map(Scored::amount))
    }

    #[test]
    fn equal_events_give_the_binomial_tail() {
        // pbinom(29, 200, 0.01, lower.tail = FALSE)
        const EXACT: f64 = 7.85459e-26;
        let event = |sample: usize| {
            let start = if sample < 30 { 0 } else { 1 + sample % 99 };
            vec![Scored { markers: start..start + 1, score: 1_000_000 }]
        };
        let samples = (0..200).map(event).collect_vec();
        let q_value = Significance::new(&samples, &sums(samples.iter().flatten(), 100)).q_value(30_000_000);
        assert!((0.5..=1.01).contains(&(q_value / (EXACT * 100.0))), "{q_value}");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]
        #[test]
        fn p_values_agree_with_counting_every_arrangement(
            samples in prop::collection::vec(prop::collection::vec((0..8usize, 1..5usize, 1000..9000i64), 1..4), 3),
        ) {
            let scored = |&(start, length, score): &(usize, usize, i64)| Scored { markers: start..start + length, score };
            let samples = samples.iter().map(|events| events.iter().map(scored).collect_vec()).collect_vec();
            let observed = sums(samples.iter().flatten(), 12);
            let arrangements = samples.iter().map(|events| sums(events, 12)).multi_cartesian_product();
            let totals = arrangements.map(|terms| terms.iter().sum::<i64>() as f64).collect_vec();
            let exact = |least: f64| totals.iter().filter(|&&total| total >= least).count() as f64 / totals.len() as f64;
            let (width, p_values) = p_values(&samples, &observed);
            for sum in observed.into_iter().map(|sum| sum as f64) {
                let p_value = p_values[(sum / width) as usize];
                prop_assert!(exact(sum + 2.0 * width) - 1e-9 <= p_value && p_value <= exact(sum - 5.0 * width) + 1e-9);
            }
        }
    }
}
