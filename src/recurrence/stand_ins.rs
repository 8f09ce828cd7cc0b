//! Places that stand in for markers where segments come without any.

use itertools::Itertools;

use crate::base::words;
use crate::genome::Locus;
use crate::model::Cohort;

/// What stands for markers where segments come without any.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StandIn {
    /// An even grid.
    Grid,
    /// The grid and the ends of all segments, so that no breakpoint is rounded.
    GridAndEnds,
}

/// A marker every 10 kb wherever some sample has a segment, or at another spacing in a genome of unusual size.
/// With `fills_gaps`, also between the segments.
pub(super) fn stand_ins(cohort: &Cohort, stand_in: StandIn, fills_gaps: bool) -> (Vec<Locus>, String) {
    let length = cohort.genome().length();
    let spacing = 10_000.clamp(length / 1_000_000, length / 10_000).max(1);
    let segments = cohort.cases().flat_map(|sample| &sample.calls.segments).map(|segment| segment.locus);
    let (mut points, mut reached) = (Vec::new(), None);
    for Locus { chromosome, start, end } in segments.sorted_unstable() {
        let done = reached.filter(|&(own, _)| own == chromosome).map_or(0, |(_, end)| end);
        let from = if fills_gaps && done > 0 { done } else { start };
        let first = u64::from(from).max(u64::from(done) + 1).next_multiple_of(spacing);
        points.extend((first..=u64::from(end)).step_by(spacing as usize).map(|base| (chromosome, base as u32)));
        if stand_in == StandIn::GridAndEnds {
            points.extend([(chromosome, start), (chromosome, end)]);
        }
        reached = Some((chromosome, end.max(done)));
    }
    points.sort_unstable();
    let ends = if stand_in == StandIn::GridAndEnds { " and at every segment's ends" } else { "" };
    let kind = format!("places, one every {}{ends}, since no marker file was given", words::bases(spacing as f64));
    (points.into_iter().dedup().map(|(chromosome, base)| Locus::new(chromosome, base, base)).collect(), kind)
}
