//! What a pattern is made of, and whether it may be an artefact.

use itertools::Itertools;

use crate::base::words::listed;
use crate::genome::{Genome, Locus, genes};
use crate::model::Probes;
use crate::stats;

/// Why a pattern may not be a change of chromosomes that patients share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// It moves the whole genome up or down.
    Offset,
    /// It follows gene density, and so GC content.
    Trend,
    /// One case makes up most of it.
    OneCase,
}

impl Caveat {
    /// A label for tables.
    pub fn label(self) -> &'static str {
        match self {
            Self::Offset => "genome-wide offset",
            Self::Trend => "likely technical trend",
            Self::OneCase => "mostly one case",
        }
    }

    /// What it means, to follow the pattern's name in a sentence.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Offset => "moves the whole genome up or down together, as normalisation or ploidy does",
            Self::Trend => "sets gene-rich against gene-poor stretches, as GC bias and RNA quality do",
            Self::OneCase => "comes mostly from one case, so it says little about the cohort",
        }
    }
}

/// On fewer chromosomes, a uniform pattern is a gain or loss of those chromosomes.
const LEAST_CHROMOSOMES: usize = 5;
/// The share of a pattern's squared size that a constant, or one case, must make up.
const DOMINANT_SHARE: f64 = 0.6;
const TREND_CORRELATION: f64 = 0.45;
/// Gene density is counted this far to each side.
const DENSITY_REACH: u32 = 2_500_000;
/// Arms that move at least this share as far as the farthest are named.
const NAMED_SHARE: f64 = 0.5;
/// The mean of fewer probes is too noisy to name their arm by.
const LEAST_PROBES: usize = 10;

/// Describes patterns at one set of probes.
pub(super) struct Describer<'a> {
    genome: &'a Genome,
    probes: &'a Probes,
    /// Log gene density at each probe; `None` unless the probes are genome-wide.
    density: Option<Vec<f64>>,
}

impl<'a> Describer<'a> {
    pub fn new(genome: &'a Genome, probes: &'a Probes) -> Self {
        let log_density = || {
            let coding = genes::of(genome.build).iter().filter(|gene| gene.is_coding);
            let middles = coding.map(|gene| (gene.locus.chromosome, gene.locus.middle())).sorted().collect_vec();
            let around = |locus: &Locus| {
                let before = |base: u32| middles.partition_point(|&middle| middle < (locus.chromosome, base));
                let middle = locus.middle();
                before(middle.saturating_add(DENSITY_REACH)) - before(middle.saturating_sub(DENSITY_REACH))
            };
            probes.loci.iter().map(|locus| libm::log1p(around(locus) as f64)).collect()
        };
        Self { genome, probes, density: (probes.chromosomes().count() >= LEAST_CHROMOSOMES).then(log_density) }
    }

    pub fn caveat(&self, profile: &[f32], loadings: &[f64]) -> Option<Caveat> {
        let largest = loadings.iter().map(|loading| loading * loading).fold(0.0, f64::max);
        let constant_share = stats::mean(profile).powi(2) / stats::mean(profile.iter().map(|level| level * level));
        match &self.density {
            Some(_) if constant_share > DOMINANT_SHARE => Some(Caveat::Offset),
            Some(density) if stats::correlation(density, profile).abs() > TREND_CORRELATION => Some(Caveat::Trend),
            _ => (largest > DOMINANT_SHARE * (loadings.len() as f64 - 1.0)).then_some(Caveat::OneCase),
        }
    }

    /// The arms that move most: `higher 7, 20q; lower 10`.
    pub fn summary(&self, profile: &[f32]) -> String {
        let least = LEAST_PROBES.min(self.probes.loci.len() / 4).max(1);
        let arms = self.genome.arms.iter().map(|arm| (arm, &profile[self.probes.within(arm.locus)]));
        let levels = arms.filter(|(_, values)| values.len() >= least).map(|(arm, values)| (arm, stats::mean(values)));
        let levels = levels.collect_vec();
        let cut = NAMED_SHARE * levels.iter().map(|(_, level)| level.abs()).fold(0.0, f64::max);
        let side = |(word, sign): (&str, f64)| {
            let moved = levels.iter().filter(|(_, level)| level * sign > cut).map(|(arm, _)| arm).collect_vec();
            let names = moved
                .chunk_by(|left, right| left.locus.chromosome == right.locus.chromosome)
                .map(|arms| if let [only] = arms { only.name.clone() } else { arms[0].locus.chromosome.to_string() });
            (!moved.is_empty()).then(|| format!("{word} {}", listed(names, 6)))
        };
        [("higher", 1.0), ("lower", -1.0)].into_iter().filter_map(side).join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::super::grid::tiling;
    use super::*;
    use crate::genome::{Build, Chromosome};

    #[test]
    fn arm_changes_are_named_and_artefacts_labelled() {
        let genome = Genome::of(Build::Hg38);
        let probes = tiling(&genome, 1000);
        let describer = Describer::new(&genome, &probes);
        let profile = |level: &dyn Fn(Locus) -> f32| probes.loci.iter().map(|&locus| level(locus)).collect_vec();
        let real = profile(&|locus| match locus.chromosome {
            Chromosome::Numbered(1) if locus.end < 123_000_000 => -0.3,
            Chromosome::Numbered(7) => 0.3,
            _ => 0.0,
        });
        let (even, lone) = ([1.0, -1.0, 1.0, -1.0, 0.0], [1.79, -0.45, -0.45, -0.45, -0.45]);
        assert_eq!(describer.summary(&real), "higher 7; lower 1p");
        assert_eq!(describer.caveat(&real, &even), None);
        assert_eq!(describer.caveat(&real, &lone), Some(Caveat::OneCase));
        assert_eq!(describer.caveat(&real.iter().map(|level| level + 0.3).collect_vec(), &even), Some(Caveat::Offset));
        let richness = profile(&|locus| (genes::within(Build::Hg38, locus).len() as f32).sqrt() - 4.0);
        assert_eq!(describer.caveat(&richness, &even), Some(Caveat::Trend));
    }
}
