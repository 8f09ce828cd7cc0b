//! The comparison of methods, and the calibration of K and beta.

use std::rc::Rc;

use super::tables;
use crate::base::Note;
use crate::base::words::probability;
use crate::plot::{Axis, Figure, Ink, Mark, Panel, Raster, Viewport};
use crate::present::{Block, Hint, Picker, Plot, Pointer, Selection};
use crate::spatial::{Calibration, Criteria, Match, Normalization, Normalized, Performance, Trial};

/// One method against each of the others.
pub fn comparison(normalized: &Normalized, selection: &Selection) -> Vec<Block> {
    let Some(matches) = &normalized.comparison else { return Vec::new() };
    let others = Normalization::ALL.iter().copied().filter(|&method| method != normalized.method);
    let offered = [normalized.method]
        .into_iter()
        .chain(others)
        .filter(|&method| matches.iter().any(|each| each.method == method));
    let picker =
        Picker::menu(selection, "slide-against", "Against", offered.map(|method| (method.name(), method.name())));
    let shown: Rc<[Match]> = matches.iter().filter(|each| each.method.name() == picker.value).cloned().collect();
    let caption = format!(
        "Each dot is a method's mean relative performance against {0}; left of the line, {0} does better. The whisker \
         ends at the one-sided 95% limit, and the dot is green if that stays left of the line. It takes two slides to test.",
        picker.value
    );
    let (numbers, pointed) = (tables::comparison(&shown), shown.clone());
    let figure = move |viewport: &Viewport| {
        Figure::new(viewport)
            .row(24.0 * shown.len() as f64, (0..Criteria::NAMES.len()).map(|criterion| forest(&shown, criterion)))
    };
    let plot =
        Plot::new("slide_methods", "Relative performance", caption, numbers.clone(), figure).hinted(move |pointer| {
            let each = pointed.get(pointer.y as usize)?;
            let Performance { slides, mean, p_value, .. } = *each.performances.get(pointer.panel)?;
            let mut lines = vec![each.rival.label().into(), format!("{:+.1}% over {slides} slides", 100.0 * mean)];
            lines.extend((!p_value.is_nan()).then(|| format!("p = {}", probability(p_value))));
            Some(Hint { lines, link: None })
        });
    vec![Block::Pickers(vec![picker]), Block::Plot(plot), Block::Table(numbers)]
}

fn forest(matches: &[Match], criterion: usize) -> Panel {
    let rows = || matches.iter().enumerate().map(|(row, each)| (row as f64 + 0.5, each.performances[criterion]));
    let ends = rows().flat_map(|(_, each)| [100.0 * each.mean, 100.0 * each.upper_limit]);
    let names = rows().zip(matches).map(|((y, _), each)| (y, each.rival.name().into()));
    let y = Axis::hidden(matches.len() as f64, 0.0).labelled(names);
    let mut panel = Panel::new(Axis::around("%", ends.chain([0.0])), y).titled(Criteria::NAMES[criterion]);
    panel.marks.push(Mark::guide((0.0, 0.0), (0.0, matches.len() as f64), Ink::Text));
    for (y, Performance { mean, upper_limit, .. }) in rows() {
        let ink = if upper_limit < 0.0 { Ink::Series(0) } else { Ink::Muted };
        panel.marks.extend([
            Mark::line([(100.0 * mean, y), (100.0 * upper_limit, y)], ink),
            Mark::points([(100.0 * mean, y)], ink),
        ]);
    }
    Panel { left_margin: Some(112.0), ..panel }
}

/// The error rates over the grid of K and beta.
pub fn calibration(normalized: &Normalized) -> Vec<Block> {
    let calibration = match &normalized.calibration {
        None => return Vec::new(),
        Some(Err(problem)) => return vec![Block::Notes(vec![Note::warning("Calibration", problem.to_string())])],
        Some(Ok(calibration)) => calibration,
    };
    let (drawn, pointed) = (calibration.clone(), calibration.trials.clone());
    let figure = move |viewport: &Viewport| {
        let panels = [
            rates(&drawn, "False positives", |trial| trial.false_positives),
            rates(&drawn, "False negatives", |trial| trial.false_negatives),
        ];
        Figure::new(viewport).row(220.0, panels)
    };
    let caption = "The share of clean slides on which bias is found, and of biased slides on which it is missed: blank \
                   for none, dark for all. The best setting is marked.";
    let hint = move |pointer: Pointer| {
        let is_pointed = |trial: &&Trial| {
            (trial.zones as f64 - pointer.y).abs() <= 0.5
                && (trial.beta - pointer.x).abs() <= Calibration::BETA_STEP / 2.0
        };
        let Trial { zones, beta, false_positives, false_negatives } = pointed.iter().find(is_pointed)?;
        let rates =
            format!("{:.0}% false positives, {:.0}% false negatives", 100.0 * false_positives, 100.0 * false_negatives);
        Some(Hint { lines: vec![format!("K = {zones}, beta = {beta:.1}"), rates], link: None })
    };
    vec![
        Block::Text(calibration.advice()),
        Block::Plot(
            Plot::new("slide_calibration", "Error rates", caption, tables::calibration(calibration), figure)
                .hinted(hint),
        ),
    ]
}

fn rates(calibration: &Calibration, title: &str, rate: fn(&Trial) -> f64) -> Panel {
    let (step, zones) = (Calibration::BETA_STEP, Calibration::ZONES);
    let x = Axis::new("beta", step / 2.0, step * (Calibration::BETAS as f64 + 0.5));
    let y = Axis::new("K", *zones.end() as f64 + 0.5, *zones.start() as f64 - 0.5);
    let shades = calibration.trials.iter().map(|trial| 0.8 * rate(trial) as f32);
    let best = Mark::points([(calibration.best.beta, calibration.best.zones as f64)], Ink::Series(0));
    Panel::new(x, y.labelled(zones.map(|count| (count as f64, count.to_string()))))
        .titled(title)
        .over(Raster::graded(Calibration::BETAS, shades, (0.0, 1.0), Ink::Shade))
        .with([best])
}
