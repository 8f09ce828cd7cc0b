//! The built-in genes. Each table is decoded when it is first needed.

mod catalogue;
mod packed;

use std::sync::OnceLock;

pub use catalogue::{Catalogue, GeneId, IdType, Kind, Species};
use rustc_hash::FxHashSet;

use super::{Build, Locus};

/// A gene on one build.
#[derive(Clone, Copy, Debug)]
pub struct Gene {
    /// Its current symbol.
    pub symbol: &'static str,
    /// Where it lies.
    pub locus: Locus,
    /// Whether it codes for a protein.
    pub is_coding: bool,
    /// Whether it is on the built-in list of cancer genes.
    pub is_cancer_gene: bool,
    /// Whether it is one of the cancer genes known for being amplified or deleted, rather than mutated.
    pub is_copy_number_target: bool,
}

/// No gene is longer, so a search for the genes at a locus need not look further back.
const LONGEST_GENE: u32 = 5_400_000;

/// The genes of a build that have a symbol, sorted by locus; none where the build has no gene table.
pub fn of(build: Build) -> &'static [Gene] {
    static GENES: [OnceLock<Vec<Gene>>; Build::ALL.len()] = [const { OnceLock::new() }; Build::ALL.len()];
    let Some(species) = Species::of(build) else { return &[] };
    GENES[build as usize].get_or_init(|| {
        let catalogue = species.catalogue();
        let (cancer_genes, targets) = (cancer_genes(""), cancer_genes("copy-number"));
        let gene = |id| {
            let symbol = Some(catalogue.symbol(id)).filter(|symbol| !symbol.is_empty())?;
            let is_coding = catalogue.kind(id) == Kind::Coding;
            let is_cancer_gene = species == Species::Human && cancer_genes.contains(symbol);
            let is_copy_number_target = is_cancer_gene && targets.contains(symbol);
            Some(Gene { symbol, locus: catalogue.locus(id, build)?, is_coding, is_cancer_gene, is_copy_number_target })
        };
        let mut genes: Vec<Gene> = catalogue.ids().filter_map(gene).collect();
        genes.sort_by_key(|gene| gene.locus);
        genes
    })
}

fn cancer_genes(evidence: &str) -> FxHashSet<&'static str> {
    let lines = include_str!("../../../assets/genes/cancer.tsv").lines();
    lines.filter(|line| line.ends_with(evidence)).filter_map(|line| line.split('\t').next()).collect()
}

/// The protein-coding genes that a locus touches: copy-number targets, other cancer genes, and then the rest.
pub fn within(build: Build, locus: Locus) -> Vec<&'static Gene> {
    let genes = of(build);
    let starting_by =
        |base| genes.partition_point(|gene| (gene.locus.chromosome, gene.locus.start) <= (locus.chromosome, base));
    let near = &genes[starting_by(locus.start.saturating_sub(LONGEST_GENE))..starting_by(locus.end)];
    let mut touched: Vec<_> = near.iter().filter(|gene| gene.is_coding && gene.locus.overlap(locus) > 0).collect();
    touched.sort_by_key(|gene| (!gene.is_copy_number_target, !gene.is_cancer_gene));
    touched
}

/// The gene with this symbol, alias or id, in any letter case.
pub fn find(build: Build, name: &str) -> Option<&'static Gene> {
    let catalogue = Species::of(build)?.catalogue();
    let (id, _) = catalogue.identify(name)?;
    let (genes, locus) = (of(build), catalogue.locus(id, build)?);
    let from_here = genes[genes.partition_point(|gene| gene.locus < locus)..].iter();
    from_here.take_while(|gene| gene.locus == locus).find(|gene| gene.symbol == catalogue.symbol(id))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::genome::{Chromosome, Genome};

    #[test]
    fn genes_lie_where_ensembl_puts_them() {
        let place = |build, name| find(build, name).map(|gene| (gene.symbol, gene.locus.to_string()));
        assert_eq!(place(Build::Hg19, "egfr"), Some(("EGFR", "chr7:55,086,714-55,324,313".into())));
        assert_eq!(place(Build::Hg38, "TP53"), Some(("TP53", "chr17:7,661,779-7,687,550".into())));
        assert_eq!(place(Build::Mm10, "GNAI3"), Some(("Gnai3", "chr3:108,107,280-108,146,146".into())));
        assert_eq!(place(Build::Hg18, "TP53"), None);
    }

    #[test]
    fn every_gene_lies_within_its_chromosome() {
        for build in [Build::Hg19, Build::Hg38, Build::Mm10] {
            let genome = Genome::of(build);
            assert!(of(build).iter().filter(|gene| gene.is_coding).count() > 19_000);
            for gene in of(build) {
                assert!(gene.locus.end <= genome.span(gene.locus.chromosome).unwrap().locus.end, "{gene:?}");
                assert!(gene.locus.length() < LONGEST_GENE.into(), "{gene:?}");
            }
        }
    }

    #[test]
    fn the_target_of_an_amplicon_is_named_first() {
        let amplicon = Locus::new(Chromosome::Numbered(12), 68_500_000, 70_000_000);
        assert_eq!(within(Build::Hg19, amplicon)[0].symbol, "MDM2");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]
        #[test]
        fn a_search_finds_what_a_scan_does(number in 1..=22u8, start in 1..60_000_000u32, length in 0..3_000_000u32) {
            let locus = Locus::new(Chromosome::Numbered(number), start, start + length);
            let scanned = of(Build::Hg38).iter().filter(|gene| gene.is_coding && gene.locus.overlap(locus) > 0);
            prop_assert_eq!(within(Build::Hg38, locus).len(), scanned.count());
        }
    }
}
