//! Tells a copy-number event from genes that are regulated together, in profiles from expression.

use itertools::Itertools;

use super::ziggurat::Event;
use crate::genome::Locus;
use crate::model::Sample;
use crate::recurrence::markers::Markers;
use crate::stats;

/// Clusters of co-regulated genes are shorter than this.
const MOST_GENES: usize = 30;
/// How far an event must lie outside the usual variation of its genes, in standard deviations.
const LEAST_DEVIATIONS: f64 = 4.0;
/// That variation is measured in at most this many tumours, and is unknown in too few.
const MOST_WITNESSES: usize = 100;
const FEWEST_WITNESSES: usize = 10;

/// Whether an event stands clear both of its sample's noise and of how its genes vary between tumours.
pub(super) fn is_credible(markers: &Markers, cases: &[&Sample], sample: &Sample, event: &Event) -> bool {
    let locus = markers.probes.span(event.markers.clone());
    let agreeing =
        sample.events_in(locus).iter().filter(|verdict| f64::from(verdict.call.sign()) * event.amplitude > 0.0);
    let is_called = 2 * agreeing.map(|verdict| verdict.locus.overlap(locus)).sum::<u64>() > locus.length();
    is_called && (event.markers.len() > MOST_GENES || !is_usual(cases, sample, locus, event))
}

/// A cluster varies in every tumour, and its calls are only the tails of that variation.
fn is_usual(cases: &[&Sample], sample: &Sample, locus: Locus, event: &Event) -> bool {
    let witnesses = cases.iter().step_by(cases.len().div_ceil(MOST_WITNESSES));
    let residuals = witnesses.map(|witness| mean_ratio(witness, locus) - called_ratio(witness, locus)).collect_vec();
    let excess = mean_ratio(sample, locus) - libm::log2(1.0 + event.base / 2.0);
    let least = LEAST_DEVIATIONS * stats::mad(&residuals);
    residuals.len() >= FEWEST_WITNESSES && event.amplitude.signum() * excess < least
}

/// The mean log2 ratio of the genes at a locus, before any smoothing.
fn mean_ratio(sample: &Sample, locus: Locus) -> f64 {
    let values = sample.estimate.profile.iter().flat_map(|profile| &profile.values[profile.probes.within(locus)]);
    stats::mean(values) - f64::from(sample.calls.baseline)
}

/// The mean log2 ratio there of the sample's confident calls.
fn called_ratio(sample: &Sample, locus: Locus) -> f64 {
    let confident = sample.events_in(locus).iter().filter(|verdict| verdict.call.sign() != 0);
    confident.map(|verdict| f64::from(verdict.log2) * verdict.locus.overlap(locus) as f64).sum::<f64>()
        / locus.length() as f64
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::genome::Chromosome;
    use crate::model::{Calls, Estimate, Probes, Profile};

    /// Whether a ratio of 1.5 over five genes is usual where the other tumours' ratios there have this spread.
    fn is_usual_at(spread: f64) -> bool {
        let loci = (1..=5).map(|base| Locus::new(Chromosome::Numbered(1), base, base)).collect();
        let probes = Arc::new(Probes { loci, names: Vec::new() });
        let sample = |ratio: f64| {
            let profile = Some(Profile { probes: probes.clone(), values: vec![ratio as f32; 5] });
            Sample { estimate: Arc::new(Estimate { profile, ..Estimate::default() }), calls: Calls::default() }
        };
        let others = (1..40).map(|rank| sample(spread * stats::normal_quantile(f64::from(rank) / 40.0))).collect_vec();
        let event = Event { markers: 0..5, amplitude: 3.6, base: 0.0, arms: 0.01 };
        is_usual(&others.iter().collect_vec(), &sample(1.5), probes.span(0..5), &event)
    }

    #[test]
    fn the_same_ratio_is_an_event_among_steady_genes_and_noise_among_variable_ones() {
        assert_eq!([0.2, 0.8].map(is_usual_at), [false, true]);
    }
}
