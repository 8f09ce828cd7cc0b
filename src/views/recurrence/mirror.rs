//! Plots along the genome with gains above the axis and losses below.

use itertools::Itertools;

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

/// The known copy-number targets nearest the top of a region that is narrow enough to point at them, else its band.
pub(super) fn name(genome: &Genome, region: Locus, top: Locus) -> String {
    const MOST_GENES: usize = 40;
    let within = genes::within(genome.build, region);
    let targets = within.iter().filter(|gene| gene.is_copy_number_target && within.len() <= MOST_GENES);
    let nearest = targets.sorted_by_key(|gene| gene.locus.middle().abs_diff(top.middle())).take(2);
    let symbols = nearest.map(|gene| gene.symbol).join("/");
    [symbols, genome.band_name(top)].into_iter().find(|name| !name.is_empty()).unwrap_or_else(|| band_name(genome, top))
}

/// The height of the highest bar on one side over a stretch of the axis.
fn skyline(panel: &Panel, side: f64, (from, to): (f64, f64)) -> f64 {
    let bars = panel.marks.iter().flat_map(|mark| match mark {
        Mark::Boxes { corners, ink, .. } if *ink != Ink::Missing => corners.as_slice(),
        _ => &[],
    });
    bars.filter(|bar| bar[0] < to && from < bar[2]).fold(0.0, |highest, bar| (side * bar[3]).max(highest))
}

/// Labels for the tips of bars, the most important first. One moves out a little to find room, or is left out.
pub(super) fn with_labels<T>(
    panel: Panel,
    axis: &GenomeAxis,
    tips: impl Iterator<Item = (Locus, f64, T)>,
    text: impl Fn(T) -> String,
) -> Panel {
    const MOST: usize = 60;
    // A line of text and one character, in the units of a panel of the usual size.
    let (limit, (from, to)) = (panel.y.range.1, axis.window);
    let (line, character) = (0.1 * limit, 0.0075 * (to - from));
    let (mut marks, mut placed) = (Vec::new(), Vec::<[f64; 3]>::new());
    let tips = tips.map(|(locus, tip, item)| (axis.genome.position(locus), tip, item));
    for (x, tip, item) in tips.filter(|tip| (from..to).contains(&tip.0)).take(MOST) {
        let (text, side) = (text(item), tip.signum());
        let half = character * (text.len() + 1) as f64 / 2.0;
        let middle = x.max(from + half).min(to - half);
        let floor = skyline(&panel, side, (middle - half, middle + half));
        let is_free = |height: &f64| {
            let is_apart = |other: &[f64; 3]| {
                (other[0] - middle).abs() > other[2] + half || (other[1] - side * height).abs() >= 0.95 * line
            };
            *height < (limit - line / 2.0).min(tip.abs() + 4.5 * line) && placed.iter().all(is_apart)
        };
        let Some(height) = [0.7, 1.7].map(|lines| floor + lines * line).into_iter().find(is_free) else { continue };
        let through = vec![(x, tip), (x, side * (height - line / 2.0))];
        marks.insert(0, Mark::Line { through, width: 1.0, ink: Ink::Text, is_dashed: true });
        marks.push(Mark::label((middle, side * height), text, Ink::Text));
        placed.push([middle, side * height, half]);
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
