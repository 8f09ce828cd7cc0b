//! Plots along the genome with gains above the axis and losses below.

use crate::genome::{Genome, Locus, genes};
use crate::plot::{Axis, Figure, GenomeAxis, Ink, Mark, Panel, Viewport};
use crate::present::{Hint, Pointer};
use crate::recurrence::band_name;

/// The height of the panel in CSS pixels.
const HEIGHT: f64 = 300.0;

/// A figure of one panel over the ideogram.
pub(super) fn figure(genome: &Genome, viewport: &Viewport, panel: impl Fn(&GenomeAxis) -> Panel) -> Figure {
    let axis = GenomeAxis::new(genome, viewport);
    Figure::new(viewport).row(HEIGHT, [panel(&axis)]).row(14.0, [axis.ideogram()])
}

/// An empty panel for bars up to this height, with room for labels and the same ticks on both sides.
pub(super) fn panel(axis: &GenomeAxis, title: &str, highest: f64, ticks: impl Iterator<Item = (f64, String)>) -> Panel {
    let ticks = ticks.flat_map(|(height, text)| [(height, text.clone()), (-height, text)]);

    axis.panel(Axis::new(title, -1.25 * highest, 1.25 * highest).labelled(ticks))
        .with([axis.level(0.0, Ink::Shade(0.35))])
        .keyed([(Ink::Gain, "Gain"), (Ink::Loss, "Loss")])
}

/// A bar in each column as high as the highest stretch there, so that no narrow peak is lost.
pub(super) fn bars(axis: &GenomeAxis, sign: i8, ink: Ink, heights: impl Iterator<Item = (Locus, f64)>) -> Mark {
    let mut highest = vec![0.0f64; axis.columns];
    for (locus, height) in heights {
        axis.columns_of(locus).for_each(|column| highest[column] = highest[column].max(height));
    }
    axis.bars(highest.into_iter().map(|height| f64::from(sign) * height), ink)
}

/// A dashed line across the plot.
pub(super) fn guide(axis: &GenomeAxis, height: f64) -> Mark {
    Mark::guide((axis.window.0, height), (axis.window.1, height), Ink::Muted)
}

/// The cancer gene nearest the top of a region that is narrow enough to point at one, else the band of that top.
pub(super) fn name(genome: &Genome, region: Locus, top: Locus) -> String {
    const MOST_GENES: usize = 25;
    let within = genes::within(genome.build, region);
    let known = within.iter().filter(|gene| gene.is_cancer_gene && within.len() <= MOST_GENES);
    let nearest = known.min_by_key(|gene| (!gene.is_copy_number_target, gene.locus.middle().abs_diff(top.middle())));
    nearest.map_or_else(|| band_name(genome, top), |gene| gene.symbol.into())
}

/// Labels beyond the tips of bars, the most important first. One that finds its place taken moves out, on a stalk.
pub(super) fn with_labels<T>(
    panel: Panel,
    axis: &GenomeAxis,
    tips: impl Iterator<Item = (Locus, f64, T)>,
    text: impl Fn(T) -> String,
) -> Panel {
    const MOST: usize = 60;
    // A line of text and one character, as shares of a panel of the usual size.
    let (line, character) = (0.055 * (panel.y.range.1 - panel.y.range.0), 0.007 * (axis.window.1 - axis.window.0));
    let (mut marks, mut placed) = (Vec::new(), Vec::<[f64; 3]>::new());
    let tips = tips.map(|(locus, tip, item)| (axis.genome.position(locus), tip, item));
    for (x, tip, item) in tips.filter(|tip| (axis.window.0..axis.window.1).contains(&tip.0)).take(MOST) {
        let text = text(item);
        let half = character * (text.len() + 1) as f64 / 2.0;
        let is_free = |y: &f64| {
            placed.iter().all(|other| (other[0] - x).abs() > other[2] + half || (other[1] - y).abs() >= 0.9 * line)
        };
        let places = [0.7, 1.7, 2.7].map(|lines| tip + (lines * line).copysign(tip));
        let Some(y) = places
            .into_iter()
            .filter(|y| (panel.y.range.0..panel.y.range.1).contains(&(y + line.copysign(tip) / 2.0)))
            .find(is_free)
        else {
            continue;
        };
        let through = vec![(x, tip), (x, y - (line / 2.0).copysign(tip))];
        marks.insert(0, Mark::Line { through, width: 1.0, ink: Ink::Shade(0.3), is_dashed: false });
        marks.push(Mark::label((x, y), text, Ink::Text));
        placed.push([x, y, half]);
    }
    panel.with(marks)
}

/// What the ideogram says under the pointer, if it is there.
pub(super) fn place(genome: &Genome, pointer: Pointer) -> Option<Hint> {
    genome.locate(pointer.x).filter(|_| pointer.panel == 1).map(|locus| Hint::of_ideogram(genome, locus))
}

/// The nearest of the items that lie within a few pixels of the pointer, on its side of the axis.
pub(super) fn under<T>(genome: &Genome, pointer: Pointer, items: impl Iterator<Item = (i8, Locus, T)>) -> Option<T> {
    let distance = |locus: Locus| {
        let (start, end) = genome.extent(locus);
        (start - pointer.x).max(pointer.x - end).max(0.0) / pointer.x_per_pixel.abs()
    };
    let on_side = items.filter(|item| pointer.panel == 0 && (item.0 > 0) == (pointer.y > 0.0));
    let near = on_side.map(|(_, locus, item)| (distance(locus), item)).filter(|item| item.0 <= 5.0);
    near.min_by(|left, right| left.0.total_cmp(&right.0)).map(|item| item.1)
}
