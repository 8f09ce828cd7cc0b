//! The report's prose: what was done, and what it cannot show.

use crate::base::Note;
use crate::model::{Assay, Cohort, Method};

/// What every reader must know before trusting a result.
pub fn limits(cohort: &Cohort) -> Vec<Note> {
    let inferred = "Copy number was inferred from RNA, not measured in DNA. Regulation can mimic it, and small events \
                    are often missed. Confirm any finding with a DNA assay.";
    let unseen = "Balanced rearrangements, copy-neutral loss of heterozygosity and a doubling of the whole genome cannot \
                  be seen, and changes in a small share of the cells may be missed.";
    let mut notes = vec![Note::warning("Research use only", "Karyolens is not a diagnostic device.")];
    notes.extend((cohort.estimates.assay == Assay::Expression).then(|| Note::warning("Inferred from RNA", inferred)));
    notes.push(Note::new("Limits", unseen));
    notes
}

fn description(method: Method) -> &'static str {
    match method {
        Method::Dosage => {
            "the dosage method, which removes co-expression and technical trends and fits copy-number levels under \
             heavy-tailed noise. Its built-in atlas of normal tissues derives from the Human Protein Atlas, version 23"
        }
        Method::Tv => "total-variation segmentation (Nilsson et al. 2008, Genome Biology 9:R13)",
        Method::Expressogram => "Expressogram smoothing (Chen and Hung 2013, Engineering 5:496)",
        Method::Chromowave => "wavelet de-noising (CHROMOWAVE; Turkheimer et al. 2006)",
        Method::Pls => "penalised least-squares segmentation",
        Method::Cbs => "circular binary segmentation (Olshen et al. 2004)",
        Method::Cghseg => "CGHseg (Picard et al. 2005)",
        Method::Glad => "GLAD (Hupé et al. 2004, Bioinformatics 20:3413)",
    }
}

/// A methods paragraph with citations. `steps` names the later steps that ran, as `--steps` does, and `slides`.
pub fn methods(cohort: &Cohort, steps: &[&str]) -> String {
    let source = match cohort.estimates.assay {
        Assay::Expression => "inferred from gene expression",
        _ => "estimated from DNA log2 ratios",
    };
    let calling = "Gains and losses were called against each sample's own baseline, and left uncertain where the data \
                   could not tell.";
    let estimation = match (cohort.estimates.method, cohort.estimates.assay) {
        (Some(method), _) => format!("Copy number was {source} by {}. {calling}", description(method)),
        (None, Assay::Statuses) => "Gains and losses were taken from the input files.".into(),
        (None, _) => format!("Segments were taken from the input files. {calling}"),
    };
    let others = [
        ("slides", " Raw spots were first normalised as in MANOR (Neuvial et al. 2006, BMC Bioinformatics 7:264)."),
        ("regions", " Minimal regions were found by MAR and CMAR (Rouveirol et al. 2006, Bioinformatics 22:849)."),
        (
            "gistic",
            " Recurrent peaks were found by our implementation of GISTIC 2 (Mermel et al. 2011, Genome Biology 12:R41).",
        ),
        ("patterns", " Chromosomal patterns were extracted by CHROMOWAVE (Turkheimer et al. 2006)."),
        ("associations", " Associations were corrected for multiple testing over all that was scanned."),
    ];
    format!(
        "Data were analysed with Karyolens {} on genome build \"{}\". {estimation}{}",
        env!("CARGO_PKG_VERSION"),
        cohort.genome().build,
        others.iter().filter(|(step, _)| steps.contains(step)).map(|(_, sentence)| *sentence).collect::<String>(),
    )
}
