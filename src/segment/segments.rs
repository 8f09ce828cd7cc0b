//! From runs of probes to segments on the genome.

use super::sums::Moments;
use super::{Chromosomes, Measured, Run};
use crate::model::{Probes, Segment};

/// How far a curve may move within one step, in log2 units.
const STEP_HEIGHT: f64 = 0.04;

/// Each run with a value, and the segment that it makes.
fn measure<'a>(probes: &Probes, runs: &'a [Run], log2_values: &[f32]) -> Vec<(&'a Run, Segment)> {
    let known = |run: &Run| log2_values[run.probes.clone()].iter().filter(|value| value.is_finite());
    let with_moments = runs.iter().map(|run| (run, Moments::of(known(run).map(|&value| value.into()))));
    let measured: Vec<_> = with_moments.filter(|(_, moments)| moments.count > 0.0).collect();
    let freedom: f64 = measured.iter().map(|(_, moments)| moments.count - 1.0).sum();
    let pooled_variance = measured.iter().map(|(_, moments)| moments.scatter()).sum::<f64>() / freedom;
    let segment = |(run, moments): (&'a Run, Moments)| {
        let error = (moments.steadied_variance(pooled_variance) / moments.count).sqrt() as f32;
        let locus = probes.span(run.probes.clone());
        (run, Segment { locus, probes: moments.count as u32, log2: moments.mean() as f32, error })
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
    let measured = Measured::new(&Chromosomes::of(probes), curve);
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
