//! Result files, dropped in again.

use crate::support::{Record, analyze, demo, file};
use karyolens::pipeline::Demo;

#[test]
fn written_segments_read_back_on_the_same_places() {
    let steps = [("steps", "segments"), ("genome", "hg38")];
    let first = analyze(demo(Demo::Kidney), &steps).unwrap();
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
