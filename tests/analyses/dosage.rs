//! The default method for expression, on the kidney demo. Clear-cell kidney cancers nearly always lose 3p.

use karyolens::pipeline::Demo;
use karyolens::stats::median;

use crate::support::{Outcome, analyze, file};

const SEGMENTS_ONLY: (&str, &str) = ("steps", "segments");

/// The median log2 ratio of 3p in the tumours, and in the normals.
fn levels_of_3p(outcome: &Outcome, normals: &[String]) -> [f64; 2] {
    let arms = outcome.table("arms.tsv");
    [false, true].map(|is_normal| {
        let rows = arms.iter().filter(|row| normals.iter().any(|normal| normal == row.text("sample")) == is_normal);
        median(rows.filter(|row| row.text("arm") == "3p").map(|row| row.number("log2")))
    })
}

#[test]
fn every_kind_of_reference_finds_the_loss_that_the_tumours_share() {
    let with_normals = analyze(Demo::Kidney.files(), &[SEGMENTS_ONLY]).unwrap();
    let samples = &with_normals.analysis.main_cohort().estimates.samples;
    let normals: Vec<_> =
        samples.iter().filter(|sample| sample.is_reference).map(|sample| sample.name.clone()).collect();
    assert_eq!(normals.len(), 8);

    let with_atlas = analyze(Demo::Kidney.files(), &[SEGMENTS_ONLY, ("reference", "atlas")]).unwrap();
    let reference = file("kidney.karyoref", with_normals.analysis.saved_reference().unwrap());
    let with_saved = analyze([Demo::Kidney.files(), vec![reference]].concat(), &[SEGMENTS_ONLY]).unwrap();
    for outcome in [with_normals, with_atlas, with_saved] {
        let [tumours, normals] = levels_of_3p(&outcome, &normals);
        assert!(tumours < -0.25 && normals.abs() < 0.08, "{tumours} {normals}");
    }
}
