//! Result files, dropped in again.

use std::collections::BTreeSet;
use std::sync::Arc;

use karyolens::base::Settings;
use karyolens::formats;
use karyolens::pipeline::Demo;

use crate::support::{Record, analyze, file};

#[test]
fn written_segments_read_back_on_the_same_places() {
    let steps = [("steps", "segments"), ("genome", "hg38")];
    let first = analyze(Demo::Kidney.files(), &steps).unwrap();
    let second = analyze(vec![file("segments.seg", &first.files["segments.seg"])], &steps).unwrap();
    let places = |rows: Vec<Record>| -> Vec<[String; 5]> {
        rows.iter()
            .map(|row| ["ID", "chrom", "loc.start", "loc.end", "num.mark"].map(|name| row.text(name).into()))
            .collect()
    };
    let written = places(first.table("segments.seg"));
    assert!(written.len() > 17 * 22);
    assert_eq!(places(second.table("segments.seg")), written);
}

#[test]
fn written_regions_read_back_as_a_track() {
    let outcome = analyze(Demo::Kidney.files(), &[("steps", "segments,regions")]).unwrap();
    let settings = Settings::default();
    let read = |name: &str| Arc::new(formats::read(&*file(name, &outcome.files[name]), &settings).unwrap());
    let inputs = formats::assemble(&[read("segments.seg"), read("mar_regions.bed")], &settings).unwrap();
    let track = inputs.tracks[0].features.iter();
    let found: BTreeSet<String> = track.map(|(at, _)| format!("{} {} {}", at.chromosome, at.start, at.end)).collect();
    let regions = outcome.table("regions.tsv").into_iter().filter(|row| row.text("method") == "mar");
    let written: BTreeSet<String> =
        regions.map(|row| ["chrom", "start", "end"].map(|name| row.text(name)).join(" ")).collect();
    assert!(!written.is_empty());
    assert_eq!(found, written);
}
