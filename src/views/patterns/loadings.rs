//! The cases' loadings, and what leaving out each case does to a pattern.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::Picked;
use crate::patterns::Patterns;
use crate::plot::{Axis, Figure, Ink, Mark, Panel, Viewport};
use crate::present::{Cell, Hint, Link, Plot, Pointer, Row, Table};
use crate::views::cohort::SampleTrack;

/// A table with a row for each case.
fn by_case(
    file: &str,
    title: &str,
    patterns: &Arc<Patterns>,
    count: usize,
    value: fn(&Patterns, usize, usize) -> f64,
) -> Table {
    let columns = ["sample"].into_iter().chain(patterns.all().take(count).map(|pattern| pattern.name.as_str()));
    let kept = patterns.clone();
    Table::new(file, title, columns, move |emit| {
        for (case, sample) in kept.cohort.cases().enumerate() {
            let values = (0..count).map(|pattern| Cell::Decimal(value(&kept, pattern, case), 6));
            emit(
                Row::new([sample.name().into()].into_iter().chain(values).collect())
                    .linked(Link::sample(sample.name())),
            );
        }
    })
}

pub(super) fn table(patterns: &Arc<Patterns>) -> Table {
    by_case("loadings.tsv", "Loadings", patterns, patterns.all().count(), |patterns, pattern, case| {
        patterns.all().nth(pattern).map_or(f64::NAN, |pattern| pattern.component.loadings[case])
    })
}

pub(super) fn jackknife_table(patterns: &Arc<Patterns>) -> Option<Table> {
    let table =
        by_case("pattern_jackknife.tsv", "Similarity without each case", patterns, patterns.main.len(), similarity);
    patterns.jackknife.is_some().then_some(table)
}

fn similarity(patterns: &Patterns, pattern: usize, case: usize) -> f64 {
    patterns.jackknife.as_ref().map_or(f64::NAN, |jackknife| jackknife.similarity(pattern, case))
}

/// Names the case whose point is under the pointer, and opens it.
fn case_hint(picked: &Picked, pointer: Pointer, points: &[(f64, f64)]) -> Option<Hint> {
    let case = pointer.nearest(points.iter().copied())?;
    let name = picked.patterns.cohort.cases().nth(case)?.name();
    let loading = format!("{}: {:+.2}", picked.name, picked.component.loadings[case]);
    Some(Hint { lines: vec![name.into(), loading], link: Some(Link::sample(name)) })
}

/// The loadings in order, as in the paper's figure 4B, and against those of another pattern.
pub(super) fn plot(picked: &Picked, other: &Picked, colours: Option<SampleTrack>) -> Plot {
    let (cohort, loadings) = (&picked.patterns.cohort, &picked.component.loadings);
    let inks = colours.as_ref().map_or(vec![Ink::Series(0); loadings.len()], |track| {
        let strip = track.raster(cohort, cohort.cases());
        strip.cells.iter().map(|&cell| strip.palette.get(usize::from(cell)).copied().unwrap_or(Ink::Missing)).collect()
    });
    let ranked = crate::stats::ranks(loadings).into_iter().zip(loadings.iter().copied()).collect_vec();
    let crossed = other.component.loadings.iter().copied().zip(loadings.iter().copied()).collect_vec();
    let mut clouds = vec![("cases in order".to_owned(), ranked)];
    clouds.extend((other.index != picked.index).then(|| (other.name.clone(), crossed)));
    let (clouds, name, pointed) = (Rc::new(clouds), picked.name.clone(), picked.clone());
    let drawn = clouds.clone();
    let figure = move |viewport: &Viewport| {
        let panel = |(title, points): &(String, Vec<(f64, f64)>)| {
            let (x, y) = (points.iter().map(|point| point.0), points.iter().map(|point| point.1));
            let dots = points.iter().zip(&inks).map(|(&point, &ink)| Mark::points([point], ink));
            Panel::new(Axis::around(title, x), Axis::around(&name, y)).with(dots)
        };
        let key = colours.iter().map(|track| Panel::key(&track.label, track.legend()));
        Figure::new(viewport).row(260.0, drawn.iter().map(panel)).keys(key.collect())
    };
    let caption = "Each dot is a case. Loadings have a mean of 0 and a standard deviation of 1.";
    Plot::new("loadings", "Loadings", caption, table(&picked.patterns), figure)
        .hinted(move |pointer| case_hint(&pointed, pointer, &clouds.get(pointer.panel)?.1))
}

pub(super) fn jackknife_plot(picked: &Picked) -> Option<Plot> {
    let numbers = jackknife_table(&picked.patterns).filter(|_| picked.index < picked.patterns.main.len())?;
    let point = |(case, &loading): (usize, &f64)| (loading, similarity(&picked.patterns, picked.index, case));
    let points: Rc<[_]> = picked.component.loadings.iter().enumerate().map(point).collect();
    let (drawn, pointed) = (points.clone(), picked.clone());
    let figure = move |viewport: &Viewport| {
        let x = Axis::around("loading of the case left out", drawn.iter().map(|point| point.0));
        let y = Axis::around("similarity", drawn.iter().map(|point| point.1).chain([0.9, 1.0]));
        Figure::new(viewport).row(160.0, [Panel::new(x, y).with([Mark::points(drawn.iter().copied(), Ink::Series(0))])])
    };
    let caption = "The cosine between the pattern and its repeat without one case. Near 1, that case does not matter.";
    let plot = Plot::new("pattern_jackknife", format!("Jack-knife of {}", picked.name), caption, numbers, figure);
    Some(plot.hinted(move |pointer| case_hint(&pointed, pointer, &points)))
}
