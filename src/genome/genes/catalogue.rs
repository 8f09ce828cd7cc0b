use std::sync::{LazyLock, OnceLock};

use itertools::izip;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::packed::{Integers, Numbered, named, unpack};
use crate::genome::{Build, Chromosome, Locus};

macro_rules! asset {
    ($name:literal) => {
        include_bytes!(concat!("../../../assets/genes/", $name, ".bin.gz"))
    };
}

/// A species whose genes are built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Species {
    Human,
    Mouse,
}

impl Species {
    /// The species of a build that has a gene table.
    pub fn of(build: Build) -> Option<Self> {
        [Self::Human, Self::Mouse].into_iter().find(|species| species.builds().contains(&build))
    }

    /// The builds on which its genes are placed, the newest first.
    pub fn builds(self) -> &'static [Build] {
        match self {
            Self::Human => &[Build::Hg38, Build::Hg19],
            Self::Mouse => &[Build::Mm10],
        }
    }

    /// Its genes.
    pub fn catalogue(self) -> &'static Catalogue {
        static CATALOGUES: [OnceLock<Catalogue>; 2] = [const { OnceLock::new() }; 2];
        CATALOGUES[self as usize].get_or_init(|| Catalogue::decode(self))
    }

    fn choose<T>(self, human: T, mouse: T) -> T {
        if self == Self::Human { human } else { mouse }
    }

    /// The chromosomes count from 1 in genome order; 0 marks a gene that a build lacks.
    fn chromosome(self, rank: i32) -> Option<Chromosome> {
        match rank - self.choose(22, 19) {
            1 => Some(Chromosome::X),
            2 => Some(Chromosome::Y),
            _ => (rank > 0).then_some(Chromosome::Numbered(rank as u8)),
        }
    }
}

/// A gene's place in its species' [`Catalogue`]. It changes when the tables do, so files must not store it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GeneId(pub(super) u32);

/// What a gene makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Coding,
    /// A segment of an immunoglobulin or T-cell receptor.
    ImmuneReceptor,
    LongNoncoding,
    Pseudogene,
    SmallRna,
}

/// How a name was recognised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum IdType {
    Symbol,
    Ensembl,
    Entrez,
    Transcript,
    Probe,
    /// A previous symbol or an alias.
    Synonym,
}

type ByNumber = FxHashMap<u32, GeneId>;

/// The genes of one species, with every name that they go by.
pub struct Catalogue {
    species: Species,
    symbols: Vec<&'static str>,
    kinds: Vec<Kind>,
    ensembl: Vec<u32>,
    retired_ensembl: Numbered,
    /// For each of the species' builds, each gene's locus.
    loci: Vec<Vec<Option<Locus>>>,
    by_symbol: OnceLock<FxHashMap<&'static str, GeneId>>,
    by_ensembl: OnceLock<ByNumber>,
    by_entrez: OnceLock<ByNumber>,
    /// Ensembl transcripts, then RefSeq's NM and NR series.
    by_transcript: OnceLock<[ByNumber; 3]>,
}

static HUMAN_SYNONYMS: LazyLock<FxHashMap<&str, GeneId>> = LazyLock::new(|| named(asset!("human_synonyms")));
static HUMAN_PROBES: LazyLock<FxHashMap<&str, GeneId>> = LazyLock::new(|| named(asset!("human_probes")));

impl Catalogue {
    fn decode(species: Species) -> Self {
        use Kind::*;
        let (symbols, kinds, ensembl, retired_ensembl, builds): (&str, Integers, Integers, _, Vec<[Integers; 3]>) =
            unpack(species.choose::<&[u8]>(asset!("human"), asset!("mouse")));
        let kind = |code: i32| [Coding, ImmuneReceptor, LongNoncoding, Pseudogene, SmallRna][code as usize];
        let kinds: Vec<Kind> = kinds.values().map(kind).collect();
        let mut loci: Vec<Vec<Option<Locus>>> = Vec::new();
        for [chromosomes, starts, lengths] in builds {
            // A build is stored as its difference from the one before.
            let mut differences = izip!(starts.sums(), lengths.values());
            let locus = |(index, rank): (usize, i32)| {
                let (chromosome, (shift, growth)) = (species.chromosome(rank)?, differences.next()?);
                let (start, end) = loci.last().and_then(|loci| loci[index]).map_or((0, 0), |at| (at.start, at.end));
                Some(Locus::new(chromosome, start.wrapping_add_signed(shift), end.wrapping_add_signed(shift + growth)))
            };
            loci.push(chromosomes.values().enumerate().map(locus).collect());
        }
        let (by_symbol, by_ensembl, by_entrez, by_transcript) = Default::default();
        let (symbols, ensembl) = (symbols.lines().collect(), ensembl.sums().map(|number| number as u32).collect());
        Self {
            species,
            symbols,
            kinds,
            ensembl,
            retired_ensembl,
            loci,
            by_symbol,
            by_ensembl,
            by_entrez,
            by_transcript,
        }
    }

    /// Every gene.
    pub fn ids(&self) -> impl Iterator<Item = GeneId> + use<> {
        (0..self.kinds.len() as u32).map(GeneId)
    }

    /// A gene's current symbol; empty if it has none of its own.
    pub fn symbol(&self, gene: GeneId) -> &'static str {
        self.symbols[gene.0 as usize]
    }

    /// What a gene makes.
    pub fn kind(&self, gene: GeneId) -> Kind {
        self.kinds[gene.0 as usize]
    }

    /// The digits of a gene's newest Ensembl id.
    pub fn ensembl_number(&self, gene: GeneId) -> u32 {
        self.ensembl[gene.0 as usize]
    }

    /// A gene's newest Ensembl id.
    pub fn ensembl_id(&self, gene: GeneId) -> String {
        format!("{}G{:011}", self.ensembl_prefix(), self.ensembl_number(gene))
    }

    /// Where a gene lies, if the build has it.
    pub fn locus(&self, gene: GeneId, build: Build) -> Option<Locus> {
        self.loci[self.species.builds().iter().position(|&known| known == build)?][gene.0 as usize]
    }

    /// The gene whose Ensembl id, current or retired, has these digits.
    pub fn by_ensembl_number(&self, number: u32) -> Option<GeneId> {
        let index = || self.ensembl.iter().copied().zip(self.ids()).chain(self.retired_ensembl.pairs()).collect();
        self.by_ensembl.get_or_init(index).get(&number).copied()
    }

    /// The gene that one symbol, synonym, gene id, transcript id or probe set stands for, in any letter case.
    /// An accession's version is ignored.
    pub fn identify(&self, name: &str) -> Option<(GeneId, IdType)> {
        let name = name.trim().to_ascii_uppercase();
        let typed = |id_type| move |gene| (gene, id_type);
        if let Some(accession) = name.strip_prefix(self.ensembl_prefix()) {
            if let Some(number) = accession.strip_prefix('G').and_then(unversioned) {
                return self.by_ensembl_number(number).map(typed(IdType::Ensembl));
            }
            if let Some(number) = accession.strip_prefix('T').and_then(unversioned) {
                return self.by_transcript(0, number).map(typed(IdType::Transcript));
            }
        }
        for (series, prefix) in [(1, "NM_"), (2, "NR_")] {
            if let Some(number) = name.strip_prefix(prefix).and_then(unversioned) {
                return self.by_transcript(series, number).map(typed(IdType::Transcript));
            }
        }
        // A column of ids with gaps in it comes out of pandas as decimals.
        let entrez = |suffix| self.by_entrez(name.strip_suffix(suffix)?.parse().ok()?).map(typed(IdType::Entrez));
        let human = |names: &LazyLock<FxHashMap<&str, GeneId>>, name: &str| {
            (self.species == Species::Human).then(|| names.get(name).copied()).flatten()
        };
        if name.ends_with("_AT") {
            // R puts an X before a name that starts with a digit.
            return human(&HUMAN_PROBES, name.trim_start_matches('X')).map(typed(IdType::Probe));
        }
        let found = entrez("").or_else(|| entrez(".0")).or_else(|| self.by_symbol(&name).map(typed(IdType::Symbol)));
        found.or_else(|| human(&HUMAN_SYNONYMS, &name).map(typed(IdType::Synonym)))
    }

    fn ensembl_prefix(&self) -> &'static str {
        self.species.choose("ENS", "ENSMUS")
    }

    fn by_symbol(&self, capitals: &str) -> Option<GeneId> {
        let index = || {
            let all: &'static str = self.symbols.join("\n").to_ascii_uppercase().leak();
            all.split('\n').zip(self.ids()).filter(|(symbol, _)| !symbol.is_empty()).collect()
        };
        self.by_symbol.get_or_init(index).get(capitals).copied()
    }

    fn by_entrez(&self, number: u32) -> Option<GeneId> {
        let file = self.species.choose::<&[u8]>(asset!("human_entrez"), asset!("mouse_entrez"));
        self.by_entrez.get_or_init(|| unpack::<Numbered>(file).pairs().collect()).get(&number).copied()
    }

    fn by_transcript(&self, series: usize, number: u32) -> Option<GeneId> {
        let file = self.species.choose::<&[u8]>(asset!("human_transcripts"), asset!("mouse_transcripts"));
        let index = || unpack::<[Numbered; 3]>(file).map(|series| series.pairs().collect());
        self.by_transcript.get_or_init(index)[series].get(&number).copied()
    }
}

/// The number of an accession such as `00000141510.17` or `001526_2`.
fn unversioned(digits: &str) -> Option<u32> {
    digits.split(['.', '_']).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identified(species: Species, name: &str) -> Option<(&'static str, IdType)> {
        let catalogue = species.catalogue();
        catalogue.identify(name).map(|(gene, id_type)| (catalogue.symbol(gene), id_type))
    }

    #[test]
    fn every_kind_of_id_finds_its_gene() {
        use IdType::*;
        for (name, id_type) in [
            ("tp53", Symbol),
            ("ENSG00000141510.17_3", Ensembl),
            ("7157", Entrez),
            ("7157.0", Entrez),
            ("ENST00000269305.9", Transcript),
            ("NM_000546.6", Transcript),
            ("201746_at", Probe),
            ("X211300_s_at", Probe),
            ("LFS1", Synonym),
        ] {
            assert_eq!(identified(Species::Human, name), Some(("TP53", id_type)), "{name}");
        }
        for name in ["Trp53", "ENSMUSG00000059552", "22059", "ENSMUST00000108658"] {
            assert_eq!(identified(Species::Mouse, name).unwrap().0, "Trp53", "{name}");
        }
    }

    #[test]
    fn renamed_genes_are_followed_and_a_current_symbol_is_never_an_alias() {
        for (old, new) in [("MLL3", "KMT2C"), ("SEPT2", "SEPTIN2"), ("HIST1H4A", "H4C1"), ("C11orf30", "EMSY")] {
            assert_eq!(identified(Species::Human, old), Some((new, IdType::Synonym)));
        }
        // MET is also an alias of SLTM and RNMT.
        assert_eq!(identified(Species::Human, "MET"), Some(("MET", IdType::Symbol)));
    }

    #[test]
    fn names_without_one_locus_find_nothing() {
        for name in ["", "Y_RNA", "AFFX-BioB-5_at", "ENSG", "ENSMUSG00000059552", "NM_", "é"] {
            assert_eq!(identified(Species::Human, name), None, "{name}");
        }
    }
}
