//! The result files about slides.

use std::ops::Range;
use std::sync::Arc;

use super::slide::intensities;
use crate::present::{Cell, Link, Selection, Table};
use crate::row;
use crate::spatial::{Calibration, Criteria, Fate, Match, Normalized, Slide};

const MISSING: Cell = Cell::Decimal(f64::NAN, 0);

/// Every spot of some slides, empty ones too.
pub fn spots(normalized: &Arc<Normalized>, slides: Range<usize>) -> Table {
    let columns =
        ["array", "col", "row", "trend", "zone", "biased", "log2", "raw_log2", "status", "clone", "chrom", "position"];
    let normalized = normalized.clone();
    Table::new("spots.tsv", "Spots", columns, move |emit| {
        for each in &normalized.slides[slides.clone()] {
            let (slide, ratios, found) = (&each.slide, &each.corrected.ratios, each.corrected.segmentation.as_ref());
            for (spot, (column, row)) in slide.grid.places().enumerate() {
                let clone = slide.clone_of[spot].map(|clone| clone as usize);
                let locus = clone.map(|clone| slide.clones.loci[clone]);
                emit(row![
                    &slide.name,
                    column + 1,
                    row + 1,
                    found.map_or(f32::NAN, |found| found.landscape.trend[spot]),
                    found.map_or(MISSING, |found| (found.zoning.zones[spot] + 1).into()),
                    u8::from(found.is_some_and(|found| found.zoning.is_biased(spot))),
                    ratios.log2[spot],
                    Some(slide.log2[spot]).filter(|value| value.is_finite()).unwrap_or(f32::NAN),
                    ratios.fates[spot].name(),
                    clone.and_then(|clone| slide.clones.names.get(clone)).map_or(MISSING, Cell::from),
                    locus.map_or(MISSING, |locus| locus.chromosome.into()),
                    locus.map_or(MISSING, |locus| locus.middle().into()),
                ]);
            }
        }
    })
}

/// One slide's raw intensities.
pub fn channels(slide: Arc<Slide>) -> Table {
    let names = intensities(&slide).map(|(name, _)| name.to_lowercase().replace(' ', "_"));
    let columns: Vec<String> = ["col".into(), "row".into()].into_iter().chain(names).collect();
    Table::new("channels.tsv", "Raw channels", columns, move |emit| {
        let channels: Vec<_> = intensities(&slide).collect();
        for (spot, (column, row)) in slide.grid.places().enumerate() {
            let mut row = row![column + 1, row + 1];
            row.cells.extend(channels.iter().map(|(_, values)| Cell::Decimal(values[spot].into(), 1)));
            emit(row);
        }
    })
}

/// What was removed from each slide, and its criteria before and after.
pub fn quality(normalized: &Arc<Normalized>) -> Table {
    let criteria = Criteria::NAMES.iter().flat_map(|name| [format!("{name}_before"), format!("{name}_after")]);
    let counts =
        ["biased_spots", "spots_kept", "clones_kept", "clones", "preset", "mark", "direction"].map(String::from);
    let normalized = normalized.clone();
    Table::new("slides.tsv", "Slides", ["array".into()].into_iter().chain(criteria).chain(counts), move |emit| {
        for each in &normalized.slides {
            let (slide, [before, after]) = (&each.slide, each.criteria.map(Criteria::values));
            let mut row = row![&slide.name].linked(Link::pick(Selection::SAMPLE, &slide.name));
            row.cells.extend(itertools::interleave(before, after).map(Cell::from));
            let counts = [
                each.biased_spots(),
                each.corrected.ratios.count(Fate::Kept),
                each.clones_kept,
                slide.clones.loci.len(),
            ];
            row.cells.extend(counts.map(Cell::from));
            row.cells.extend([each.recipe.preset.name(), each.assessment.name(), &slide.direction].map(Cell::from));
            emit(row);
        }
    })
}

/// Pairs of methods, with a row for each criterion.
pub fn comparison(matches: &[Match]) -> Table {
    let columns = ["method", "rival", "criterion", "slides", "relative_performance", "upper_95", "p"];
    let matches = matches.to_vec();
    Table::new("slide_methods.tsv", "Methods in pairs", columns, move |emit| {
        for Match { method, rival, performances } in &matches {
            for (criterion, each) in Criteria::NAMES.into_iter().zip(performances) {
                emit(row![
                    method.name(),
                    rival.name(),
                    criterion,
                    each.slides,
                    each.mean,
                    each.upper_limit,
                    Cell::Probability(each.p_value)
                ]);
            }
        }
    })
}

/// The error rates of each K and beta.
pub fn calibration(calibration: &Calibration) -> Table {
    let trials = calibration.trials.clone();
    Table::new(
        "slide_calibration.tsv",
        "Error rates",
        ["K", "beta", "false_positives", "false_negatives"],
        move |emit| {
            for trial in &trials {
                emit(row![trial.zones, Cell::Decimal(trial.beta, 1), trial.false_positives, trial.false_negatives]);
            }
        },
    )
}
