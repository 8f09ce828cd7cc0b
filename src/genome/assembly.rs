use std::collections::BTreeMap;
use std::sync::OnceLock;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Chromosome, Locus};
use crate::base::words::bases;

crate::choices! {
    /// The assembly that coordinates refer to.
    Build {
        /// Human, hg38 (GRCh38)
        Hg38 = "hg38",
        /// Human, hg19 (GRCh37)
        Hg19 = "hg19",
        /// Human, hg18 (NCBI36)
        Hg18 = "hg18",
        /// Mouse, mm10 (GRCm38)
        Mm10 = "mm10",
        /// Other: keep coordinates, name no genes or bands
        Other = "other",
    }
}

/// A cytoband.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    /// Where it lies.
    pub locus: Locus,
    /// Its name without the chromosome: `p36.33`.
    pub name: &'static str,
    /// Its Giemsa stain: `gneg`, `gpos50`, `acen` and so on.
    pub stain: &'static str,
}

impl Build {
    /// The cytobands in genome order; none for [`Build::Other`].
    pub fn bands(self) -> &'static [Band] {
        static BANDS: [OnceLock<Vec<Band>>; Build::ALL.len()] = [const { OnceLock::new() }; Build::ALL.len()];
        let band = |line: &'static str| {
            let (_, chromosome, start, end, name, stain) = line.split('\t').collect_tuple()?;
            let locus = Locus::new(Chromosome::parse(chromosome)?, start.parse().ok()?, end.parse().ok()?);
            Some(Band { locus, name, stain })
        };
        BANDS[self as usize].get_or_init(|| {
            let lines = include_str!("../../assets/bands.tsv").lines();
            lines.filter(|line| line.starts_with(self.name())).filter_map(band).collect()
        })
    }
}

/// A chromosome arm or, where the centromere is unknown or at one end, a whole chromosome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    /// `1p`, `1q`, or just `1`.
    pub name: String,
    /// Where it lies.
    pub locus: Locus,
}

/// A whole chromosome and its place on the genome-wide axis.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Span {
    /// From the first base to the last.
    pub locus: Locus,
    /// The number of bases in the chromosomes before it.
    pub offset: u64,
}

/// The chromosomes of one analysis, laid end to end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Genome {
    /// The assembly.
    pub build: Build,
    /// The chromosomes, in order.
    pub spans: Vec<Span>,
    /// The arms, in order. The short arms of acrocentric chromosomes, which carry no unique sequence, are left out.
    pub arms: Vec<Arm>,
}

impl Genome {
    /// The genome of a build, extended to hold every locus in `data`. Arms given by the user replace the build's own.
    pub fn new(build: Build, data: impl IntoIterator<Item = Locus>, given_arms: &[Arm]) -> Self {
        let known = build.bands().iter().map(|band| band.locus).chain(given_arms.iter().map(|arm| arm.locus));
        let mut lengths = BTreeMap::<Chromosome, u32>::new();
        for (chromosome, loci) in &known.chain(data).chunk_by(|locus| locus.chromosome) {
            let length = lengths.entry(chromosome).or_insert(1);
            *length = loci.fold(*length, |length, locus| length.max(locus.end));
        }
        let mut offset = 0;
        let place = |(chromosome, length)| {
            let span = Span { locus: Locus::new(chromosome, 1, length), offset };
            offset += u64::from(length);
            span
        };
        let spans: Vec<Span> = lengths.into_iter().map(place).collect();
        let arms_of = |span: &Span| {
            let given = given_arms.iter().filter(|arm| arm.locus.chromosome == span.locus.chromosome);
            let given: Vec<Arm> = given.cloned().sorted_by_key(|arm| arm.locus).collect();
            if given.is_empty() { banded_arms(build, span.locus) } else { given }
        };
        Self { build, arms: spans.iter().flat_map(arms_of).collect(), spans }
    }

    /// The genome of a build as it is.
    pub fn of(build: Build) -> Self {
        Self::new(build, [], &[])
    }

    /// The length of the genome-wide axis.
    pub fn length(&self) -> u64 {
        self.spans.last().map_or(1, |span| span.offset + span.locus.length())
    }

    /// One chromosome's span.
    pub fn span(&self, chromosome: Chromosome) -> Option<Span> {
        // Figures ask for every segment, and a chromosome's number nearly always tells its place.
        let guess = if let Chromosome::Numbered(number) = chromosome { usize::from(number).wrapping_sub(1) } else { 0 };
        let search =
            || self.spans.get(self.spans.binary_search_by_key(&chromosome, |span| span.locus.chromosome).ok()?);
        self.spans.get(guess).filter(|span| span.locus.chromosome == chromosome).or_else(search).copied()
    }

    /// The ends of a locus on the genome-wide axis; NaN for a chromosome that is not in this genome.
    pub fn extent(&self, locus: Locus) -> (f64, f64) {
        let offset = self.span(locus.chromosome).map_or(f64::NAN, |span| span.offset as f64);
        (offset + f64::from(locus.start) - 1.0, offset + f64::from(locus.end))
    }

    /// The middle of a locus on the genome-wide axis.
    pub fn position(&self, locus: Locus) -> f64 {
        let (start, end) = self.extent(locus);
        start.midpoint(end)
    }

    /// The base at a point of the genome-wide axis.
    pub fn locate(&self, position: f64) -> Option<Locus> {
        let span = self.spans[..self.spans.partition_point(|span| span.offset as f64 <= position)].last()?;
        let base = ((position - span.offset as f64) as u32).saturating_add(1).min(span.locus.end);
        Some(Locus::new(span.locus.chromosome, base, base))
    }

    /// The index in [`Genome::arms`] of the arm that holds the middle of a locus.
    pub fn arm_of(&self, locus: Locus) -> Option<usize> {
        let before = |arm: &Arm| (arm.locus.chromosome, arm.locus.end) < (locus.chromosome, locus.middle());
        Some(self.arms.partition_point(before))
            .filter(|&index| self.arms.get(index).is_some_and(|arm| arm.locus.holds(locus)))
    }

    /// The bands that a locus touches.
    pub fn bands_in(&self, locus: Locus) -> &'static [Band] {
        let bands = self.build.bands();
        let first =
            bands.partition_point(|band| (band.locus.chromosome, band.locus.end) < (locus.chromosome, locus.start));
        let last =
            bands.partition_point(|band| (band.locus.chromosome, band.locus.start) <= (locus.chromosome, locus.end));
        &bands[first..last.max(first)]
    }

    /// One base for a tooltip: `7p11.2 · 55.1 Mb`.
    pub fn place_name(&self, locus: Locus) -> String {
        let band = Some(self.band_name(locus)).filter(|band| !band.is_empty());
        format!("{} · {}", band.unwrap_or(format!("chr{}", locus.chromosome)), bases(locus.start.into()))
    }

    /// A locus in cytogenetic terms, `7p11.2` or `9p24.3-p21.1`; empty where the build has no bands.
    pub fn band_name(&self, locus: Locus) -> String {
        match self.bands_in(locus) {
            [] => String::new(),
            [only] => format!("{}{}", locus.chromosome, only.name),
            [first, .., last] => format!("{}{}-{}", locus.chromosome, first.name, last.name),
        }
    }
}

fn banded_arms(build: Build, whole: Locus) -> Vec<Arm> {
    let bands = build.bands().iter().filter(|band| band.locus.chromosome == whole.chromosome);
    let short_arm: Vec<&Band> = bands.filter(|band| band.name.starts_with('p')).collect();
    let arm = |letter, start, end| Arm {
        name: format!("{}{letter}", whole.chromosome),
        locus: Locus::new(whole.chromosome, start, end),
    };
    let Some(centromere) = short_arm.last().map(|band| band.locus.end).filter(|_| build != Build::Mm10) else {
        return vec![arm("", 1, whole.end)];
    };
    let is_acrocentric = short_arm.iter().any(|band| band.stain == "stalk");
    let short = (!is_acrocentric).then(|| arm("p", 1, centromere));
    short.into_iter().chain([arm("q", centromere + 1, whole.end)]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn human_builds_have_the_published_lengths_and_arms() {
        for (build, first_length) in
            [(Build::Hg18, 247_249_719), (Build::Hg19, 249_250_621), (Build::Hg38, 248_956_422)]
        {
            let genome = Genome::of(build);
            assert_eq!(genome.spans[0].locus.end, first_length);
            assert_eq!(genome.arms.iter().filter(|arm| arm.locus.chromosome.is_autosome()).count(), 39);
        }
        let egfr = Locus::new(Chromosome::Numbered(7), 55_086_714, 55_324_313);
        let genome = Genome::of(Build::Hg19);
        assert_eq!(genome.band_name(egfr), "7p11.2");
        assert_eq!(genome.arms[genome.arm_of(egfr).unwrap()].name, "7p");
    }

    #[test]
    fn an_unknown_build_takes_its_shape_from_the_data() {
        let genome = Genome::new(Build::Other, [Locus::new(Chromosome::Numbered(38), 5, 900)], &[]);
        assert_eq!((genome.length(), genome.arms[0].name.as_str()), (900, "38"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]
        #[test]
        fn the_axis_maps_back(number in 1..=22u8, base in 1..46_000_000u32) {
            let (genome, locus) = (Genome::of(Build::Hg38), Locus::new(Chromosome::Numbered(number), base, base));
            prop_assert_eq!(genome.locate(genome.position(locus)), Some(locus));
        }
    }
}
