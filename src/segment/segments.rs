//! From runs of probes to segments on the genome.

use super::{Measured, Run};
use crate::model::{Probes, Segment};

/// How many probes' worth of the whole sample's variance steadies the variance of one segment.
const BORROWED_PROBES: f64 = 10.0;
/// How far a curve may move within one step, in log2 units.
const STEP_HEIGHT: f64 = 0.04;

/// The count, mean and sum of squares about the mean of the finite values.
fn moments(values: &[f32]) -> (f64, f64, f64) {
    let known = || values.iter().filter(|value| value.is_finite()).map(|&value| f64::from(value));
    let (count, sum) = known().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    let mean = sum / count;
    (count, mean, known().map(|value| (value - mean) * (value - mean)).sum())
}

/// Each run with a value, and the segment that it makes.
fn measure<'a>(probes: &Probes, runs: &'a [Run], log2_values: &[f32]) -> Vec<(&'a Run, Segment)> {
    let with_moments = runs.iter().map(|run| (run, moments(&log2_values[run.probes.clone()])));
    let measured: Vec<_> = with_moments.filter(|(_, (count, ..))| *count > 0.0).collect();
    let freedom: f64 = measured.iter().map(|(_, (count, ..))| count - 1.0).sum();
    let pooled_variance = measured.iter().map(|(_, (.., squares))| squares).sum::<f64>() / freedom;
    let segment = |(run, (count, mean, squares)): (&'a Run, (f64, f64, f64))| {
        let variance = (squares + BORROWED_PROBES * pooled_variance) / (count - 1.0 + BORROWED_PROBES);
        let error = (variance / count).sqrt() as f32;
        (run, Segment { locus: probes.span(run.probes.clone()), probes: count as u32, log2: mean as f32, error })
    };
    measured.into_iter().map(segment).collect()
}

/// The runs as segments, each with the mean of its log2 ratios, whatever scale was segmented.
///
/// Pass the values through [`Fit::without_outliers`](super::Fit::without_outliers) to keep outliers out of the means.
pub fn summarise(probes: &Probes, runs: &[Run], log2_values: &[f32]) -> Vec<Segment> {
    measure(probes, runs, log2_values).into_iter().map(|(_, segment)| segment).collect()
}

/// Steps that follow a smooth curve of log2 ratios closely. Each has the curve's mean, and its error from the values.
pub fn from_curve(probes: &Probes, curve: &[f32], log2_values: &[f32]) -> Vec<Segment> {
    let measured = Measured::new(probes, curve);
    let steps = measured.on_probes(measured.each_chromosome(|curve| steps_along(curve).collect()));
    let at_curve = |(run, segment): (&Run, Segment)| Segment { log2: run.level, ..segment };
    measure(probes, &steps.runs, log2_values).into_iter().map(at_curve).collect()
}

fn steps_along(curve: &[f64]) -> impl Iterator<Item = Run> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let first = *curve.get(start)?;
        let (mut least, mut most) = (first, first);
        let stays_level = |&&value: &&f64| {
            (least, most) = (least.min(value), most.max(value));
            most - least <= STEP_HEIGHT
        };
        let step = start..start + curve[start..].iter().take_while(stays_level).count();
        start = step.end;
        Some(Run::new(step.clone(), crate::stats::mean(&curve[step])))
    })
}
