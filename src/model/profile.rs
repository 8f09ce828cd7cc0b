use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::genome::{Chromosome, Locus};

/// The places where something was measured: genes, clones or probes, ordered by chromosome and middle.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Probes {
    /// Where each lies.
    pub loci: Vec<Locus>,
    /// A symbol or id for each, or no names at all.
    pub names: Vec<String>,
}

impl Probes {
    /// The indices that put loci into the order that [`Probes`] requires; ties keep their order.
    pub fn order(loci: &[Locus]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..loci.len()).collect();
        order.sort_by_key(|&index| (loci[index].chromosome, loci[index].middle()));
        order
    }

    /// Each chromosome with the indices of its probes.
    pub fn chromosomes(&self) -> impl Iterator<Item = (Chromosome, Range<usize>)> + '_ {
        let mut start = 0;
        std::iter::from_fn(move || {
            let chromosome = self.loci.get(start)?.chromosome;
            let range = start..self.loci.partition_point(|locus| locus.chromosome <= chromosome);
            start = range.end;
            Some((chromosome, range))
        })
    }

    /// The indices of the probes whose middle lies within a locus.
    pub fn within(&self, locus: Locus) -> Range<usize> {
        let key = |probe: &Locus| (probe.chromosome, probe.middle());
        self.loci.partition_point(|probe| key(probe) < (locus.chromosome, locus.start))
            ..self.loci.partition_point(|probe| key(probe) <= (locus.chromosome, locus.end))
    }

    /// The locus of a non-empty run of probes on one chromosome. It holds their middles, and never overlaps the locus
    /// of a neighbouring run unless two probes share a middle.
    pub fn span(&self, run: Range<usize>) -> Locus {
        let (first, last) = (self.loci[run.start], self.loci[run.end - 1]);
        let neighbour = |index: usize| self.loci.get(index).filter(|probe| probe.chromosome == first.chromosome);
        let start = match neighbour(run.start.wrapping_sub(1)) {
            Some(before) => first.start.max(border(*before, first).saturating_add(1)).min(first.middle()),
            None => first.start,
        };
        let end = neighbour(run.end).map_or(last.end, |after| last.end.min(border(last, *after)));
        Locus::new(first.chromosome, start, end)
    }
}

/// The last base that belongs to the left one of two neighbouring probes, which may overlap.
fn border(left: Locus, right: Locus) -> u32 {
    left.end.midpoint(right.start).min(right.middle().saturating_sub(1)).max(left.middle())
}

/// One sample's log2 ratios along the genome.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Where they were measured; samples from one platform share this.
    pub probes: Arc<Probes>,
    /// One for each probe; NaN where missing.
    pub values: Vec<f32>,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn spans_hold_exactly_their_own_probes(
            genes in prop::collection::btree_map(50..300u32, 0..40u32, 2..12),
            cut in 1..11usize,
        ) {
            let loci: Vec<_> = genes.iter().map(|(at, half)| Locus::new(Chromosome::X, at - half, at + half)).collect();
            let (cut, count) = (cut.min(loci.len() - 1), loci.len());
            let probes = Probes { loci, names: Vec::new() };
            let (left, right) = (probes.span(0..cut), probes.span(cut..count));
            prop_assert!(left.end < right.start);
            prop_assert_eq!((probes.within(left), probes.within(right)), (0..cut, cut..count));
        }
    }
}
