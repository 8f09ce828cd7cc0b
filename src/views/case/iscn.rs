//! Calls from DNA in the style of ISCN's array nomenclature.

use itertools::Itertools;

use crate::genome::{Build, Genome};
use crate::model::{Assay, Sample, Verdict};
use crate::views::cohort::Scene;

/// An estimate this near to a whole number of copies is written as that number, else as a range.
const WHOLE_COPY_TOLERANCE: f64 = 0.3;

/// The sample's gains and losses, where they were measured in DNA on a human build.
pub fn text(scene: &Scene, sample: &Sample) -> Option<String> {
    let genome = scene.cohort.genome();
    let assembly = match genome.build {
        Build::Hg38 => "GRCh38",
        Build::Hg19 => "GRCh37",
        Build::Hg18 => "NCBI36",
        Build::Mm10 | Build::Other => return None,
    };
    let called = sample.calls.events.iter().filter(|event| event.call.sign() != 0);
    let terms = called
        .map(|event| term(genome, event, scene.copies(sample, event), scene.normal_copies(sample, event)))
        .join(", ");
    (scene.cohort.estimates.assay == Assay::Dna && !terms.is_empty()).then(|| format!("arr[{assembly}] {terms}"))
}

fn term(genome: &Genome, event: &Verdict, copies: f64, normal_copies: f64) -> String {
    let is_whole = (copies - copies.round()).abs() <= WHOLE_COPY_TOLERANCE && copies.round() != normal_copies;
    let count = if event.is_extreme && event.log2 > 0.0 {
        "amp".into()
    } else if is_whole {
        format!("x{:.0}", copies.round())
    } else {
        format!("x{:.0}~{:.0}", copies.floor(), copies.floor() + 1.0)
    };
    format!("{}({}_{}){count}", genome.band_name(event.locus).replace('-', ""), event.locus.start, event.locus.end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::{Chromosome, Locus};
    use crate::model::Call;

    #[test]
    fn a_partial_loss_is_a_range_and_never_two_copies() {
        let locus = Locus::new(Chromosome::Numbered(22), 18_900_000, 22_300_000);
        let event =
            Verdict { locus, probes: 90, log2: -1.0, error: 0.1, call: Call::Loss, confidence: 1.0, is_extreme: false };
        let written = |copies| term(&Genome::of(Build::Hg19), &event, copies, 2.0);
        assert_eq!(written(1.1), "22q11.21q11.22(18900000_22300000)x1");
        assert!(written(1.8).ends_with(")x1~2"));
    }
}
