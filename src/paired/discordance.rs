//! Regions that are altered in expression but not in DNA.

use std::cmp::Reverse;

use super::Pair;
use crate::genome::Locus;
use crate::model::{Cohort, Sample, Verdict};
use crate::patterns::grid;

/// DNA that moves this far in the same direction, in log2 units, backs an event even without a call.
const BACKING_LOG2: f64 = 0.1;
/// So does a DNA event over this share of it.
const BACKING_SHARE: f64 = 0.2;
/// DNA segments must cover this share of an event to speak against it.
const LEAST_COVERED: f64 = 0.5;
/// About one for each megabase of a human genome.
const BINS: u64 = 3000;

/// A gain or loss called from expression that the same sample's DNA does not show.
#[derive(Clone, Debug)]
pub struct Discordance {
    /// The RNA sample's index.
    pub sample: usize,
    /// The event in expression.
    pub event: Verdict,
    /// The DNA's log2 ratio over it.
    pub dna_log2: f64,
    /// The number of samples with such an event at its middle, this one included.
    pub samples_alike: usize,
}

fn is_contradicted(event: &Verdict, dna: &Sample) -> bool {
    let (locus, sign) = (event.locus, f64::from(event.call.sign()));
    let share = |loci: &mut dyn Iterator<Item = Locus>| {
        loci.map(|other| other.overlap(locus)).sum::<u64>() as f64 / locus.length() as f64
    };
    let alike = dna.events_in(locus).iter().filter(|other| f64::from(other.log2) * sign > 0.0);
    share(&mut dna.segments_in(locus).iter().map(|segment| segment.locus)) >= LEAST_COVERED
        && share(&mut alike.map(|other| other.locus)) < BACKING_SHARE
        && dna.log2_over(locus) * sign < BACKING_LOG2
}

/// All such events, the most recurrent first.
pub(super) fn find(pairs: &[&Pair], rna: &Cohort, dna: &Cohort) -> Vec<Discordance> {
    let mut found = Vec::new();
    for (sample, dna) in pairs.iter().map(|pair| (pair.rna, &dna.samples[pair.dna])) {
        let events = rna.samples[sample]
            .calls
            .events
            .iter()
            .filter(|event| event.call.sign() != 0 && is_contradicted(event, dna));
        found.extend(events.map(|&event| Discordance {
            sample,
            event,
            dna_log2: dna.log2_over(event.locus),
            samples_alike: 1,
        }));
    }
    let bins = grid::tiling(rna.genome(), BINS);
    // The samples with a loss, and those with a gain, in each bin.
    let mut counts = [(); 2].map(|()| vec![0; bins.loci.len()]);
    for Discordance { event, .. } in &found {
        counts[usize::from(event.log2 > 0.0)][bins.within(event.locus)].iter_mut().for_each(|count| *count += 1);
    }
    for Discordance { event, samples_alike, .. } in &mut found {
        let covered = &counts[usize::from(event.log2 > 0.0)][bins.within(event.locus)];
        *samples_alike = covered.get(covered.len() / 2).copied().unwrap_or(1);
    }
    found.sort_by_key(|each| (Reverse(each.samples_alike), each.event.locus));
    found
}
