//! Places that stand in for markers where segments come without any.

use std::collections::BTreeMap;

use crate::base::words;
use crate::genome::{Chromosome, Locus};
use crate::model::{Cohort, Segment};

/// GISTIC 2's, in bases.
const USUAL_SPACING: u64 = 10_000;
const FEWEST_PLACES: u64 = 10_000;
const MOST_PLACES: u64 = 1_000_000;

/// What stands for markers where segments come without any.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StandIn {
    /// An even grid.
    Grid,
    /// The grid and the ends of all segments, so that no breakpoint is rounded.
    GridAndEnds,
}

/// A marker every 10 kb wherever some sample has a segment, or at another spacing in a genome of unusual size.
/// With `fills_gaps`, also between the segments. The text says what the markers are.
pub(super) fn stand_ins(cohort: &Cohort, stand_in: StandIn, fills_gaps: bool) -> (Vec<Locus>, String) {
    let length = cohort.genome().length();
    let spacing = USUAL_SPACING.clamp(length / MOST_PLACES, length / FEWEST_PLACES).max(1);
    let mut stretches = BTreeMap::<Chromosome, Vec<(u32, u32)>>::new();
    for Segment { locus, .. } in cohort.cases().flat_map(|sample| &sample.calls.segments) {
        stretches.entry(locus.chromosome).or_default().push((locus.start, locus.end));
    }
    let mut loci = Vec::new();
    for (chromosome, mut stretches) in stretches {
        stretches.sort_unstable_by_key(|&(start, _)| start);
        let mut bases = grid(&stretches, spacing, fills_gaps);
        if stand_in == StandIn::GridAndEnds {
            bases.extend(stretches.iter().flat_map(|&(start, end)| [start, end]));
            bases.sort_unstable();
            bases.dedup();
        }
        loci.extend(bases.into_iter().map(|base| Locus::new(chromosome, base, base)));
    }
    let ends = if stand_in == StandIn::GridAndEnds { " and at every segment's ends" } else { "" };
    (loci, format!("places, one every {}{ends}, since no marker file was given", words::bases(spacing as f64)))
}

/// The multiples of `spacing` within stretches that are sorted by their starts.
fn grid(stretches: &[(u32, u32)], spacing: u64, fills_gaps: bool) -> Vec<u32> {
    let (mut bases, mut reached) = (Vec::new(), 0);
    for &(start, end) in stretches {
        let from = if fills_gaps && reached > 0 { reached + 1 } else { u64::from(start).max(reached + 1) };
        let multiples = (from.next_multiple_of(spacing)..=end.into()).step_by(spacing as usize);
        bases.extend(multiples.map(|base| base as u32));
        reached = reached.max(end.into());
    }
    bases
}
