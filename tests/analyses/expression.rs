//! Expression matrices from file to calls, on the kidney demo.

use std::io::read_to_string;

use itertools::Itertools;
use karyolens::pipeline::Demo;
use karyolens::stats::mean;

use crate::support::{Files, Outcome, analyze, file};

const SHEET: &str = include_str!("../../assets/demo/kidney_samples.tsv");

fn matrix() -> String {
    read_to_string(flate2::read::GzDecoder::new(&include_bytes!("../../assets/demo/kidney.tsv.gz")[..])).unwrap()
}

/// The demo's matrix with each row of log2 values rewritten, and its sheet.
fn rewritten(row: impl Fn(Vec<f64>) -> Vec<f64>) -> Files {
    let text = matrix();
    let rows = text.lines().skip(1).map(|line| {
        let (id, values) = line.split_once('\t').unwrap();
        let values = row(values.split('\t').map(|value| value.parse().unwrap()).collect());
        format!("{id}\t{}", values.iter().map(|value| format!("{value:.4}")).join("\t"))
    });
    vec![file("kidney.tsv", text.lines().take(1).map(String::from).chain(rows).join("\n")), file("samples.tsv", SHEET)]
}

fn run(files: Files, settings: &[(&str, &str)]) -> Outcome {
    analyze(files, &[&[("steps", "segments")], settings].concat()).unwrap()
}

/// The log2 ratios of 3p in the samples whose names start with a letter: C for cancers, N for normals.
fn levels_of_3p(outcome: &Outcome, letter: char) -> Vec<f64> {
    let arms = outcome.table("arms.tsv");
    let on_3p = arms.iter().filter(|arm| arm.text("arm") == "3p" && arm.text("sample").starts_with(letter));
    on_3p.map(|arm| arm.number("log2")).collect()
}

fn says(outcome: &Outcome, words: &str) -> bool {
    outcome.notes.iter().any(|note| note.text.contains(words))
}

#[test]
fn the_papers_methods_find_the_loss_of_3p_against_every_outside_reference() {
    for settings in [
        &[("method", "tv")][..],
        &[("method", "tv"), ("reference", "atlas")],
        &[("method", "tv"), ("reference", "out-of-class")],
        &[("method", "expressogram"), ("reference", "Normal")],
        &[("method", "expressogram"), ("prior", "atlas")],
    ] {
        let outcome = run(Demo::Kidney.files(), settings);
        assert!(mean(levels_of_3p(&outcome, 'C')) < -0.15, "{settings:?}");
        let events = outcome.table("events.tsv");
        let in_normals = events.iter().filter(|event| event.text("sample").starts_with('N')).count();
        assert!(in_normals == 0 || settings[1].1 == "out-of-class", "{settings:?}");
    }
}

#[test]
fn the_cohorts_mean_hides_the_shared_loss_and_says_so() {
    let outcome = run(Demo::Kidney.files(), &[("method", "tv"), ("reference", "cohort")]);
    assert!(mean(levels_of_3p(&outcome, 'C')).abs() < 0.08 && says(&outcome, "is hidden"));
}

#[test]
fn a_group_can_serve_as_the_prior() {
    let sheet = SHEET.replace("N3\tnormal", "N3\tother").replace("N4\tnormal", "N4\tother");
    let files = vec![file("kidney.tsv", matrix()), file("samples.tsv", sheet)];
    let outcome = run(files, &[("method", "expressogram"), ("prior", "other")]);
    assert!(mean(levels_of_3p(&outcome, 'C')) < -0.15 && says(&outcome, "the group \"other\""));
    assert_eq!(outcome.analysis.main_cohort().cases().count(), 9);
}

#[test]
fn nothing_is_logged_twice_or_not_at_all() {
    let expected = levels_of_3p(&run(Demo::Kidney.files(), &[("method", "expressogram")]), 'C');
    let rescalings: [fn(f64) -> f64; 2] = [libm::exp2, |value| value * std::f64::consts::LOG10_2];
    for rescale in rescalings {
        let outcome = run(rewritten(|row| row.into_iter().map(rescale).collect()), &[("method", "expressogram")]);
        approx::assert_abs_diff_eq!(levels_of_3p(&outcome, 'C')[..], expected[..], epsilon = 0.02);
    }
}

#[test]
fn centred_values_are_compared_with_the_normals_and_never_with_the_atlas() {
    let centred = rewritten(|row| row.iter().map(|value| value - mean(&row)).collect());
    let outcome = run(centred.clone(), &[]);
    assert!(says(&outcome, "Log2 ratios") && mean(levels_of_3p(&outcome, 'C')) < -0.15);
    assert!(analyze(centred, &[("reference", "atlas")]).err().unwrap().message.contains("already centred"));
}

#[test]
fn an_empty_sample_fails_alone() {
    let outcome = run(rewritten(|row| [&[0.0], &row[1..]].concat()), &[("method", "tv")]);
    let cohort = outcome.analysis.main_cohort();
    assert_eq!((cohort.samples.len(), cohort.estimates.failures[0].name.as_str()), (16, "C001"));
}

#[test]
fn the_patient_whom_the_series_lists_as_a_woman_despite_a_y_is_flagged() {
    let outcome = run(Demo::Kidney.files(), &[]);
    let samples = outcome.analysis.main_cohort().samples.iter();
    let flagged = samples.filter(|sample| sample.calls.quality.warnings.iter().any(|text| text.contains("Y is seen")));
    assert_eq!(flagged.map(|sample| sample.name()).collect_vec(), ["C035", "N035"]);
}

#[test]
fn an_unknown_group_is_refused_with_the_known_ones() {
    let message = analyze(Demo::Kidney.files(), &[("reference", "healthy")]).err().unwrap().message;
    assert!(message.contains("\"healthy\"") && message.contains("normal, tumour"), "{message}");
}
