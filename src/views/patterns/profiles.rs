//! Patterns drawn along the genome and chromosome by chromosome.

use std::sync::Arc;

use itertools::Itertools;

use super::{LEADING, PATTERN, Picked, heading};
use crate::genome::Locus;
use crate::model::Probes;
use crate::patterns::{Pattern, Patterns};
use crate::plot::{Axis, Figure, GenomeAxis, Ink, Mark, Panel, Viewport};
use crate::present::{Cell, Hint, Link, Plot, Pointer, Table};
use crate::row;

/// A probe's value is drawn at most this far towards its neighbours, so that centromeres stay empty.
const REACH: u32 = 2_000_000;
const CHROMOSOME_WIDTH: f64 = 180.0;

/// The mean, in each column, of the probes that stand for it; NaN where none does.
fn column_means(axis: &GenomeAxis, probes: &Probes, values: &[f32]) -> Vec<f64> {
    let mut columns = vec![(0.0, 0.0); axis.columns];
    for (index, (probe, &value)) in probes.loci.iter().zip(values).enumerate() {
        let border = |other: usize| {
            let neighbour = probes.loci.get(other).filter(|other| other.chromosome == probe.chromosome);
            let (least, most) = (probe.middle().saturating_sub(REACH), probe.middle().saturating_add(REACH));
            neighbour.map_or(probe.middle(), |other| other.middle().midpoint(probe.middle()).clamp(least, most))
        };
        let territory = Locus::new(probe.chromosome, border(index.wrapping_sub(1)), border(index + 1));
        columns[axis.columns_of(territory)]
            .iter_mut()
            .for_each(|(sum, count)| (*sum, *count) = (*sum + f64::from(value), *count + 1.0));
    }
    columns.into_iter().map(|(sum, count)| sum / count).collect()
}

/// A profile as red bars above zero and blue ones below.
pub(super) fn bars(axis: &GenomeAxis, probes: &Probes, values: &[f32]) -> [Mark; 3] {
    let means = column_means(axis, probes, values);
    let side = |sign: i8| {
        let heights = means.iter().map(|&mean| if mean * f64::from(sign) > 0.0 { mean } else { 0.0 });
        axis.bars(heights, Ink::of_sign(sign))
    };
    [axis.level(0.0, Ink::Shade(0.35)), side(1), side(-1)]
}

/// A range about zero that holds all but the most extreme few values.
pub(super) fn symmetric(title: &str, values: &[f32]) -> Axis {
    let tick = (100.0 * crate::stats::quantile(values.iter().map(|value| value.abs()), 0.995)).ceil().max(1.0) / 100.0;
    Axis::new(title, -1.25 * tick, 1.25 * tick).labelled([
        (-tick, format!("−{tick}")),
        (0.0, "0".into()),
        (tick, tick.to_string()),
    ])
}

/// The axis of one chromosome, for a panel of this share of the width.
pub(super) fn chromosome_axis<'a>(
    patterns: &'a Patterns,
    whole: Locus,
    viewport: &Viewport,
    share: f64,
) -> GenomeAxis<'a> {
    let (genome, columns) = (patterns.cohort.genome(), (share * viewport.width * viewport.pixel_ratio) as usize);
    GenomeAxis { genome, window: genome.extent(whole), columns: columns.max(1) }
}

/// The whole chromosomes on which a pattern is defined.
pub(super) fn chromosomes(picked: &Picked) -> impl Iterator<Item = Locus> {
    let genome = picked.patterns.cohort.genome();
    picked.probes.chromosomes().filter_map(|(chromosome, _)| Some(genome.span(chromosome)?.locus))
}

fn shown(patterns: &Patterns) -> impl Iterator<Item = &Pattern> {
    patterns.main.iter().take(LEADING).chain(patterns.plain.first())
}

/// The leading patterns, one above the other.
pub(super) fn overview(patterns: &Arc<Patterns>) -> Plot {
    let (drawn, pointed) = (patterns.clone(), patterns.clone());
    let figure = move |viewport: &Viewport| {
        let axis = GenomeAxis::new(drawn.cohort.genome(), viewport);
        let add = |figure: Figure, pattern: &Pattern| {
            let panel = axis.panel(symmetric("log2 ratio", &pattern.denoised)).titled(heading(pattern));
            figure.row(90.0, [panel.with(bars(&axis, &pattern.probes, &pattern.denoised))])
        };
        shown(&drawn).fold(Figure::new(viewport), add).row(14.0, [axis.ideogram()])
    };
    let hint = move |pointer: Pointer| {
        let hint = Hint::of_ideogram(pointed.cohort.genome(), pointed.cohort.genome().locate(pointer.x)?);
        let picking = shown(&pointed).nth(pointer.panel).map(|pattern| Link::pick(PATTERN, &pattern.name));
        Some(Hint { link: picking.or(hint.link), ..hint })
    };
    let caption = "De-noised patterns: how a case with a loading of 1 differs from the cohort's mean. Red is higher and \
        blue is lower; a negative loading reverses them. These are not calls.";
    Plot::new("patterns", "Leading patterns", caption, table(patterns), figure).hinted(hint)
}

/// One pattern with a panel for each chromosome, as in the paper's figure 1.
pub(super) fn by_chromosome(picked: &Picked) -> Plot {
    let drawn = picked.clone();
    let figure = move |viewport: &Viewport| {
        let (y, wholes) = (symmetric("", &drawn.denoised), chromosomes(&drawn).collect_vec());
        let across = ((viewport.width / CHROMOSOME_WIDTH) as usize).clamp(1, wholes.len().max(1));
        let panel = |&whole: &Locus| {
            let axis = chromosome_axis(&drawn.patterns, whole, viewport, 1.0 / across as f64);
            let long_arms = axis.genome.arms.iter().filter(|arm| whole.holds(arm.locus) && arm.locus.start > 1);
            let centromeres = long_arms.map(|arm| axis.genome.extent(arm.locus).0);
            let panel = Panel::new(Axis::hidden(axis.window.0, axis.window.1), y.clone());
            let panel =
                panel.with(bars(&axis, &drawn.probes, &drawn.denoised)).titled(format!("chr{}", whole.chromosome));
            panel.with(centromeres.map(|x| Mark::guide((x, y.range.0), (x, y.range.1), Ink::Muted)))
        };
        let blank = || Panel { is_outlined: false, ..Panel::new(Axis::hidden(0.0, 1.0), Axis::hidden(0.0, 1.0)) };
        let add =
            |figure: Figure, row: &[Locus]| figure.row(64.0, row.iter().map(panel).pad_using(across, |_| blank()));
        wholes.chunks(across).fold(Figure::new(viewport), add)
    };
    let genome = picked.patterns.cohort.estimates.genome.clone();
    let caption =
        "The de-noised log2 ratio for a loading of 1, along each chromosome. The dashed line is the centromere.";
    Plot::new(
        "pattern_by_chromosome",
        heading(picked),
        caption,
        values_table("pattern.tsv", vec![picked.clone()]),
        figure,
    )
    .hinted(move |pointer| Some(Hint::of_ideogram(&genome, genome.locate(pointer.x)?)))
}

/// The main patterns at every probe.
pub(super) fn table(patterns: &Arc<Patterns>) -> Table {
    let main = (0..patterns.main.len()).map(|index| Picked { patterns: patterns.clone(), index });
    values_table("pattern_profiles.tsv", main.collect())
}

/// Patterns that share their probes.
fn values_table(file: &str, patterns: Vec<Picked>) -> Table {
    let columns = ["chrom", "start", "end", "name"].map(String::from).into_iter();
    let columns = columns.chain(patterns.iter().map(|pattern| pattern.name.clone())).collect_vec();
    Table::new(file, "De-noised patterns", columns, move |emit| {
        let (probes, profiles) = (&patterns[0].probes, patterns.iter().map(|pattern| &pattern.denoised).collect_vec());
        for (index, locus) in probes.loci.iter().enumerate() {
            let mut row =
                row![locus.chromosome, locus.start, locus.end, probes.names.get(index).map_or("", String::as_str)];
            row.cells.extend(profiles.iter().map(|profile| Cell::from(profile[index])));
            emit(row);
        }
    })
}
