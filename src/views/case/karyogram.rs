use std::sync::Arc;

use crate::genome::{Genome, Locus, Span};
use crate::model::{Call, Sample};
use crate::plot::{Axis, Figure, Ink, Mark, Panel, Viewport, darkness};
use crate::present::{Hint, Link, Plot};
use crate::views::cohort::Scene;

const ROWS: usize = 2;
const TALLEST: f64 = 210.0;
/// Half a chromosome's width, in units of the distance between two of them.
const HALF_WIDTH: f64 = 0.11;
/// Between a chromosome and its events, in the same units.
const GAP: f64 = 0.04;

fn columns(genome: &Genome) -> usize {
    genome.spans.len().div_ceil(ROWS).max(1)
}

/// The chromosomes upright, each with its losses on the left and its gains on the right.
pub fn plot(scene: &Arc<Scene>, index: usize) -> Plot {
    let (drawn, pointed) = (scene.clone(), scene.clone());
    let caption = "Losses lie to the left of each chromosome and gains to the right. \
        A wide bar is an amplification or a deep deletion.";
    let figure = move |viewport: &Viewport| figure(&drawn, &drawn.cohort.samples[index], viewport);
    Plot::new("karyogram", "Karyogram", caption, super::events(scene, index), figure).hinted(move |pointer| {
        let genome = pointed.cohort.genome();
        let whole = genome.spans.get(pointer.panel * columns(genome) + pointer.x.round() as usize)?.locus;
        let locus =
            Some(Locus::new(whole.chromosome, pointer.y as u32, pointer.y as u32)).filter(|at| whole.holds(*at))?;
        let lines = vec![genome.place_name(locus), pointed.state_at(&pointed.cohort.samples[index], locus)];
        Some(Hint { lines, link: Some(Link::default().zoomed(genome, whole)) })
    })
}

fn figure(scene: &Scene, sample: &Sample, viewport: &Viewport) -> Figure {
    let genome = scene.cohort.genome();
    let longest = |spans: &[Span]| spans.iter().map(|span| f64::from(span.locus.end)).fold(1.0, f64::max);
    let mut figure = Figure::new(viewport);
    for (row, spans) in genome.spans.chunks(columns(genome)).enumerate() {
        let places = || (0..).map(f64::from).zip(spans);
        let names = places().map(|(x, span)| (x, span.locus.chromosome.to_string()));
        let x = Axis::hidden(-0.5, columns(genome) as f64 - 0.5).labelled(names);
        let marks = places().flat_map(|(x, span)| chromosome(scene, sample, span.locus, x));
        let mut panel = Panel { is_outlined: false, ..Panel::new(x, Axis::hidden(longest(spans), 0.0)).with(marks) };
        if row == 0 {
            let calls = [Call::Gain, Call::Loss, Call::Uncertain].map(|call| (Ink::of_call(call), call.name()));
            panel = panel.titled(format!("{} · {}", sample.name(), genome.build)).keyed(calls);
        }
        figure = figure.row(TALLEST * longest(spans) / longest(&genome.spans), [panel]);
    }
    figure
}

fn chromosome(scene: &Scene, sample: &Sample, whole: Locus, x: f64) -> Vec<Mark> {
    let bar = |locus: Locus, from: f64, to: f64, ink| {
        Mark::boxes([[x + from, locus.start.into(), x + to, locus.end.into()]], ink)
    };
    let bands = scene.cohort.genome().bands_in(whole);
    let mut marks: Vec<Mark> =
        bands.is_empty().then(|| bar(whole, -HALF_WIDTH, HALF_WIDTH, Ink::Shade(0.2))).into_iter().collect();
    for band in bands {
        let half = if matches!(band.stain, "acen" | "stalk") { HALF_WIDTH / 2.5 } else { HALF_WIDTH };
        marks.push(bar(band.locus, -half, half, Ink::Shade(darkness(band).max(0.1))));
    }
    for event in sample.events_in(whole).iter().filter(|event| event.call != Call::Neutral) {
        let (side, width) = (f64::from(event.log2.signum()), if event.is_extreme { 0.24 } else { 0.1 });
        let inner = HALF_WIDTH + GAP;
        marks.push(bar(event.locus, side * inner, side * (inner + width), Ink::of_call(event.call)));
    }
    marks
}
