//! Profiles from RNA and from DNA, side by side and overlaid.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{ASSAYS, matches, place_hint};
use crate::model::{Cohort, Sample, SampleSheet};
use crate::paired::Comparison;
use crate::plot::{Axis, Figure, GenomeAxis, Ink, Mark, Panel, Viewport};
use crate::present::{Hint, Link, Picker, Plot, Pointer, Selection, Table};
use crate::row;
use crate::views::cohort::{Arrangement, colour_bar, mean_row, ratio_raster};

/// The log2 ratio with the deepest colour.
const COLOUR_LIMIT: f32 = 1.0;

/// A name, with the RNA samples and the DNA samples that it covers.
type Class<'a> = (&'a str, [Vec<&'a Sample>; 2]);

fn cohorts(comparison: &Comparison) -> [&Cohort; 2] {
    [&comparison.rna, &comparison.dna]
}

/// The sheet's groups, and the columns that have few enough values to make classes.
pub(super) fn class_menu(comparison: &Comparison, selection: &Selection) -> Picker {
    let sheet = &comparison.rna.sheet;
    let columns = sheet.columns.iter().filter(|column| sheet.makes_classes(column));
    let columns =
        columns.filter(|column| !column.eq_ignore_ascii_case("group")).map(|column| (&column[..], &column[..]));
    Picker::menu(selection, "paired-classes", "Classes", [("", "Group")].into_iter().chain(columns))
}

/// The values of a column or, with none named, the groups that have cases in both cohorts; else all cases as one.
fn classes<'a>(comparison: &'a Comparison, column: &str) -> Vec<Class<'a>> {
    let mut classes = BTreeMap::<&str, [Vec<&Sample>; 2]>::new();
    for (side, cohort) in cohorts(comparison).into_iter().enumerate() {
        for (case, sheet) in cohort.cases().map(|case| (case, &cohort.sheet)) {
            let class = if column.is_empty() {
                Some(&sheet.info(case.name()).group[..])
            } else {
                sheet.cell(case.name(), column)
            };
            classes.entry(class.unwrap_or("")).or_default()[side].push(case);
        }
    }
    classes.retain(|name, sides| !name.is_empty() && sides.iter().all(|samples| !samples.is_empty()));
    match classes.len() {
        1..=SampleSheet::MOST_CLASSES => classes.into_iter().collect(),
        _ => vec![("All cases", cohorts(comparison).map(|cohort| cohort.cases().collect()))],
    }
}

fn means(axis: &GenomeAxis, sides: &[Vec<&Sample>; 2]) -> [Vec<f64>; 2] {
    sides.each_ref().map(|samples| mean_row(axis, samples.iter().copied()))
}

fn means_table(
    file: &str,
    comparison: &Arc<Comparison>,
    classes: impl Fn(&Comparison) -> Vec<Class> + 'static,
) -> Table {
    let comparison = comparison.clone();
    Table::new(file, "RNA and DNA profiles", ["class", "chrom", "position", "rna_log2", "dna_log2"], move |emit| {
        let axis = GenomeAxis::new(comparison.rna.genome(), &Viewport::PRINT);
        for (name, sides) in classes(&comparison) {
            let [rna, dna] = means(&axis, &sides);
            for (column, locus) in
                (0..axis.columns).filter_map(|column| Some((column, axis.genome.locate(axis.middle_of(column))?)))
            {
                emit(row![name, locus.chromosome, locus.start, rna[column], dna[column]]);
            }
        }
    })
}

/// The means of RNA and of DNA as two lines.
fn overlaid(axis: &GenomeAxis, sides: &[Vec<&Sample>; 2]) -> Panel {
    let means = means(axis, sides);
    // One amplification would flatten everything else.
    let ends = means.iter().flat_map(|means| [0.003, 0.997].map(|share| 1.2 * crate::stats::quantile(means, share)));
    let y = Axis::around("log2 ratio", ends.chain([-0.3, 0.3]));
    let lines = means.iter().zip(ASSAYS).rev().map(|(means, (ink, _))| {
        let through =
            means.iter().enumerate().map(|(column, mean)| (axis.middle_of(column), mean.clamp(y.range.0, y.range.1)));
        Mark::Line { through: through.collect(), width: 1.5, ink, is_dashed: false }
    });
    axis.panel(y.clone()).with([axis.level(0.0, Ink::Grid)]).with(lines).keyed(ASSAYS)
}

pub(super) fn average_table(comparison: &Arc<Comparison>, column: String) -> Table {
    means_table("rna_dna_averages.tsv", comparison, move |comparison| classes(comparison, &column))
}

/// The class averages, as in figure 5 of the TV paper.
pub(super) fn averages(comparison: &Arc<Comparison>, column: String) -> Plot {
    let (drawn, numbers) = (comparison.clone(), average_table(comparison, column.clone()));
    let figure = move |viewport: &Viewport| {
        let axis = GenomeAxis::new(drawn.rna.genome(), viewport);
        let add = |figure: Figure, (name, sides): Class| {
            let title = format!("{name}: {} with RNA, {} with DNA", sides[0].len(), sides[1].len());
            figure.row(120.0, [overlaid(&axis, &sides).titled(title)])
        };
        classes(&drawn, &column).into_iter().fold(Figure::new(viewport), add).row(14.0, [axis.ideogram()])
    };
    let caption = "The mean profile of each class, from expression and from DNA. The samples need not be the same.";
    Plot::new("rna_dna_averages", "Class averages", caption, numbers, figure).hinted(place_hint(comparison))
}

fn class_of(comparison: &Comparison, pair: usize) -> Class<'_> {
    let (rna, dna) =
        (&comparison.rna.samples[comparison.pairs[pair].rna], &comparison.dna.samples[comparison.pairs[pair].dna]);
    (rna.name(), [vec![rna], vec![dna]])
}

/// One pair's two profiles.
pub(super) fn overlay(comparison: &Arc<Comparison>, pair: usize) -> Plot {
    let drawn = comparison.clone();
    let figure = move |viewport: &Viewport| {
        let axis = GenomeAxis::new(drawn.rna.genome(), viewport);
        Figure::new(viewport).row(180.0, [overlaid(&axis, &class_of(&drawn, pair).1)]).row(14.0, [axis.ideogram()])
    };
    let title = format!("{} (r = {:.2})", class_of(comparison, pair).0, comparison.pairs[pair].correlation);
    let numbers = means_table("rna_dna_profile.tsv", comparison, move |comparison| vec![class_of(comparison, pair)]);
    Plot::new("rna_dna_profile", title, "One sample's segments, from expression and from DNA.", numbers, figure)
        .hinted(place_hint(comparison))
}

/// The pairs' RNA above their DNA, row for row.
pub(super) fn heat_maps(comparison: &Arc<Comparison>, arrangement: &Arrangement) -> Plot {
    let pair_of = |&rna: &usize| comparison.pairs.binary_search_by_key(&rna, |pair| pair.rna).ok();
    let rows: Arc<[usize]> = arrangement.order.iter().filter_map(pair_of).collect();
    let pointed_rows = rows.clone();
    let (drawn, pointed) = (comparison.clone(), comparison.clone());
    let figure = move |viewport: &Viewport| {
        let (axis, count) = (GenomeAxis::new(drawn.rna.genome(), viewport), rows.len().max(1) as f64);
        let height = (14.0 * count).min(280.0);
        let [rna, dna] = [0, 1].map(|side| {
            let cohort = cohorts(&drawn)[side];
            let pairs = rows.iter().map(|&pair| &drawn.pairs[pair]);
            let samples = pairs.map(|pair| &cohort.samples[[pair.rna, pair.dna][side]]).collect_vec();
            let names = samples.iter().enumerate().map(|(row, sample)| (row as f64 + 0.5, sample.name().into()));
            let y = Axis::hidden(count, 0.0).labelled(names.filter(|_| height / count >= 12.0));
            let raster = ratio_raster(&axis, cohort, &samples, (height * viewport.pixel_ratio) as usize, COLOUR_LIMIT);
            axis.panel(y).over(raster).titled(ASSAYS[side].1)
        });
        Figure::new(viewport)
            .row(height, [rna])
            .row(height, [dna])
            .row(14.0, [axis.ideogram()])
            .keys(vec![colour_bar(COLOUR_LIMIT)])
    };
    let hint = move |pointer: Pointer| {
        let genome = pointed.rna.genome();
        let locus = genome.locate(pointer.x).filter(|_| pointer.panel <= 2)?;
        let Some(&pair) = pointed_rows.get(pointer.y as usize).filter(|_| pointer.panel < 2) else {
            return Some(Hint::of_ideogram(genome, locus));
        };
        let (name, sides) = class_of(&pointed, pair);
        let levels = ASSAYS.iter().zip(sides).map(|((_, assay), samples)| (assay, samples[0].log2_over(locus)));
        let levels = levels.filter(|(_, log2)| !log2.is_nan()).map(|(assay, log2)| format!("{assay}: {log2:+.2}"));
        let lines = [name.into(), genome.place_name(locus)].into_iter().chain(levels).collect();
        Some(Hint { lines, link: Some(Link::pick(Selection::SAMPLE, name)) })
    };
    let caption = "The samples that have both, in the same order above and below. Click a row to overlay its profiles.";
    Plot::new("rna_dna_heat_maps", "The same samples", caption, matches::table(comparison), figure).hinted(hint)
}
