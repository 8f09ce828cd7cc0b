//! A simulated cohort with RNA, DNA and survival, loosely modelled on gliomas.
//!
//! It holds something for each analysis to find: two patterns that predict survival, focal events, a region that is
//! silenced without being lost, and two tumours whose DNA labels are swapped.

use std::fmt::Write;

use itertools::Itertools;
use rand::RngExt;

use crate::expression::dosage::Atlas;
use crate::genome::genes::{self, Species};
use crate::genome::{Build, Chromosome, Genome, Locus};
use crate::stats::{Random, random_for, standard_normal};

/// The tumours whose DNA carries each other's name.
pub const SWAPPED: [&str; 2] = ["T07", "T08"];
/// Expression here is halved, with no change in the DNA, in every fourth tumour.
pub const SILENCED: Locus = Locus { chromosome: Chromosome::Numbered(11), start: 62_000_000, end: 69_000_000 };

const SEED: u64 = 2006;
const BUILD: Build = Build::Hg38;
const TUMOURS: usize = 72;
const NORMALS: usize = 8;
/// Genes that the atlas has below this log2(TPM + 1) are left out.
const LEAST_LEVEL: f32 = 2.0;
/// The chance that any other arm is gained or lost.
const PASSENGER_CHANCE: f64 = 0.08;
/// Standard deviations in log2 units: of this tissue about the atlas, of a typical gene between samples, and of a
/// DNA segment about its true level.
const TISSUE_SPREAD: f64 = 0.4;
const GENE_NOISE: f64 = 0.45;
const SEGMENT_NOISE: f64 = 0.015;
const BASES_PER_MARKER: u64 = 20_000;
/// Patients are followed for between these many months.
const FOLLOW_UP: std::ops::Range<f64> = 24.0..120.0;

/// A kind of tumour.
struct Subtype {
    name: &'static str,
    /// Arms with their change in copies.
    arms: &'static [(&'static str, f64)],
    /// Genes with the change in copies around them, which two thirds of the tumours have.
    focal: &'static [(&'static str, f64)],
    mean_age: f64,
    mean_months: f64,
}

impl Subtype {
    /// A line of the sample sheet, with a random age and survival.
    fn patient_row(&self, name: &str, sex: &str, random: &mut Random) -> String {
        let age = self.mean_age + 9.0 * standard_normal(random);
        let lives = 0.1 - self.mean_months * libm::log(1.0 - random.random::<f64>());
        let followed = random.random_range(FOLLOW_UP);
        let status = if lives < followed { "1:DECEASED" } else { "0:LIVING" };
        format!("{name}\ttumour\t{}\t{sex}\t{age:.0}\t{:.1}\t{status}\n", self.name, lives.min(followed))
    }
}

const SUBTYPES: [Subtype; 3] = [
    Subtype { name: "A", arms: &[("1p", -1.0), ("19q", -1.0)], focal: &[], mean_age: 45.0, mean_months: 130.0 },
    Subtype {
        name: "B",
        arms: &[("7p", 1.0), ("7q", 1.0), ("10p", -1.0), ("10q", -1.0)],
        focal: &[("EGFR", 9.0), ("CDKN2A", -2.0)],
        mean_age: 60.0,
        mean_months: 16.0,
    },
    Subtype { name: "C", arms: &[("13q", -1.0)], focal: &[("CDK4", 7.0)], mean_age: 48.0, mean_months: 55.0 },
];

/// A tumour's true copy number.
struct Tumour {
    purity: f64,
    changes: Vec<(Locus, f64)>,
}

impl Tumour {
    fn draw(subtype: &Subtype, genome: &Genome, random: &mut Random) -> Self {
        let mut changes = Vec::new();
        for arm in genome.arms.iter().filter(|arm| arm.locus.chromosome.is_autosome()) {
            let passenger = random.random_bool(PASSENGER_CHANCE).then(|| if random.random() { 1.0 } else { -1.0 });
            let driver = subtype.arms.iter().find(|(name, _)| *name == arm.name).map(|(_, change)| *change);
            changes.extend(driver.or(passenger).map(|change| (arm.locus, change)));
        }
        for (gene, change) in
            subtype.focal.iter().filter_map(|(name, change)| Some((genes::find(BUILD, name)?, *change)))
        {
            let [before, after] = [(); 2].map(|()| random.random_range(300_000..4_000_000));
            let locus = Locus::new(gene.locus.chromosome, gene.locus.start - before, gene.locus.end + after);
            changes.extend(random.random_bool(2.0 / 3.0).then_some((locus, change)));
        }
        Self { purity: random.random_range(0.65..0.95), changes }
    }

    fn log2_at(&self, locus: Locus) -> f64 {
        let change: f64 =
            self.changes.iter().filter(|(changed, _)| changed.holds(locus)).map(|(_, change)| change).sum();
        libm::log2(1.0 + self.purity * change.max(-2.0) / 2.0)
    }

    fn segment_rows(&self, name: &str, genome: &Genome, random: &mut Random) -> String {
        let mut rows = String::new();
        for whole in genome.spans.iter().map(|span| span.locus).filter(|whole| whole.chromosome != Chromosome::Y) {
            let changed = self.changes.iter().filter(|(locus, _)| locus.chromosome == whole.chromosome);
            let cuts =
                changed.flat_map(|(locus, _)| [locus.start - 1, locus.end]).chain([0, whole.end]).sorted().dedup();
            for locus in cuts.tuple_windows().map(|(before, end)| Locus::new(whole.chromosome, before + 1, end)) {
                let (markers, log2) = (
                    locus.length().div_ceil(BASES_PER_MARKER),
                    self.log2_at(locus) + SEGMENT_NOISE * standard_normal(random),
                );
                rows +=
                    &format!("{name}\t{}\t{}\t{}\t{markers}\t{log2:.3}\n", locus.chromosome, locus.start, locus.end);
            }
        }
        rows
    }
}

/// A gene with its mean log2 count and its standard deviation between samples.
type Expressed = (&'static genes::Gene, f64, f64);

fn expressed_genes(random: &mut Random) -> Vec<Expressed> {
    const LOG2_READS_PER_TPM: f64 = 4.0;
    let (catalogue, atlas) = (Species::Human.catalogue(), Atlas::get());
    let expressed = |gene: &'static genes::Gene| {
        let row = atlas.row(catalogue.ensembl_number(catalogue.identify(gene.symbol)?.0))?;
        let variability = f64::from(atlas.variance(row)).sqrt().min(2.5);
        let level =
            f64::from(atlas.level(row)) + LOG2_READS_PER_TPM + TISSUE_SPREAD * variability * standard_normal(random);
        (atlas.level(row) >= LEAST_LEVEL).then_some((gene, level, GENE_NOISE * variability))
    };
    genes::of(BUILD).iter().filter(|gene| gene.is_coding).unique_by(|gene| gene.symbol).filter_map(expressed).collect()
}

/// The demo, as the `(name, content)` of files that a user could drop.
pub fn demo_files() -> Vec<(String, Vec<u8>)> {
    let (genome, genes) = (Genome::of(BUILD), expressed_genes(&mut random_for(SEED, 0)));
    let mut header = String::from("gene");
    let mut rows = genes.iter().map(|(gene, ..)| gene.symbol.to_owned()).collect_vec();
    let mut segments = format!("# genome: {BUILD}\nID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean\n");
    let mut sheet = String::from("sample\tgroup\tsubtype\tsex\tage\tos_months\tos_status\n");
    for number in 1..=TUMOURS + NORMALS {
        let random = &mut random_for(SEED, number as u64);
        let subtype = (number <= TUMOURS).then(|| &SUBTYPES[number % SUBTYPES.len()]);
        let name = if number <= TUMOURS { format!("T{number:02}") } else { format!("N{}", number - TUMOURS) };
        let is_male = random.random();
        let sex = if is_male { "male" } else { "female" };
        let tumour = subtype.map(|subtype| Tumour::draw(subtype, &genome, random));
        if let Some((subtype, tumour)) = subtype.zip(tumour.as_ref()) {
            let label =
                SWAPPED.iter().position(|swapped| *swapped == name).map_or(name.as_str(), |index| SWAPPED[1 - index]);
            segments += &tumour.segment_rows(label, &genome, random);
            sheet += &subtype.patient_row(&name, sex, random);
        } else {
            sheet += &format!("{name}\tnormal\tNA\t{sex}\tNA\tNA\tNA\n");
        }
        header += &format!("\t{name}");
        let depth = 0.3 * standard_normal(random);
        for (row, &(gene, level, noise)) in rows.iter_mut().zip(&genes) {
            let silencing = f64::from(number % 4 == 1 && SILENCED.holds(gene.locus));
            let change = tumour.as_ref().map_or(0.0, |tumour| tumour.log2_at(gene.locus) - silencing);
            let is_present = is_male || gene.locus.chromosome != Chromosome::Y;
            let count = f64::from(is_present) * libm::exp2(level + depth + change + noise * standard_normal(random));
            let _ = write!(row, "\t{}", count.round() as u64);
        }
    }
    let counts = format!("{header}\n{}\n", rows.join("\n"));
    let files = [("simulated_counts.tsv", counts), ("simulated_dna.seg", segments), ("simulated_samples.tsv", sheet)];
    files.into_iter().map(|(name, text)| (name.into(), text.into_bytes())).collect()
}
