//! GLAD (Hupé et al. 2004, Bioinformatics 20:3413): adaptive smoothing proposes regions, a penalised likelihood keeps
//! some of them, and clustering labels each as lost, normal or gained.

mod criterion;
mod smoothing;

use std::ops::Range;

use itertools::Itertools;

use super::sums::Moments;
use super::{Chromosomes, Fit, LEAST_NOISE, Measured, Run};
use crate::base::parameters::Parameter;
use crate::model::Probes;
use crate::stats::{mad, median, quantile};
use criterion::Criterion;

/// Smoothed values are rounded to this before they are compared.
const ROUNDING: f32 = 0.05;
/// The normal quantile beyond which a probe is an outlier of its region: a two-sided 0.001.
const OUTLYING: f64 = 3.29;
const FEWEST_FOR_OUTLIERS: usize = 5;

crate::parameters! {
    /// GLAD
    Glad {
        /// The price of a breakpoint. Higher gives fewer regions.
        breakpoint_penalty: f64 = 8.0 => Parameter::new("glad-lambda", "Breakpoint penalty").range(0.0, 1000.0);
    }
}

/// The cost is quadratic, so longer chromosomes are averaged into this many bins at most.
pub(super) const MOST_PROBES: usize = 2000;
/// Labels only score a slide, for which fewer bins will do.
const MOST_LABELLED: usize = 400;
/// The price of one more level within a chromosome, and within the genome.
const CHROMOSOME_LEVEL_PENALTY: f64 = 8.0;
const GENOME_LEVEL_PENALTY: f64 = 40.0;

/// GLAD's regions with its own calls.
#[derive(Debug)]
pub struct Labelled {
    /// The regions and the outliers.
    pub fit: Fit,
    /// For each run: -1 for loss, 0 for normal, 1 for gain.
    pub labels: Vec<i8>,
}

impl Labelled {
    /// Each probe's label, which is its region's, also for an outlier; `None` where the value is missing.
    pub fn region_statuses(&self, values: &[f32]) -> Vec<Option<i8>> {
        let mut statuses = vec![None; values.len()];
        for (run, &label) in self.fit.runs.iter().zip(&self.labels) {
            run.probes
                .clone()
                .filter(|&probe| values[probe].is_finite())
                .for_each(|probe| statuses[probe] = Some(label));
        }
        statuses
    }
}

/// GLAD's estimate of the noise SD, from the quartiles of successive differences.
fn noise(values: &[f64]) -> f64 {
    /// The interquartile range of the difference of two standard normal variables.
    const NORMAL_RANGE: f64 = 1.908;
    let differences = || values.windows(2).map(|pair| pair[1] - pair[0]);
    ((quantile(differences(), 0.75) - quantile(differences(), 0.25)) / NORMAL_RANGE).max(LEAST_NOISE)
}

/// The values of a stretch that are not outliers, which are NaN here.
fn inliers(kept: &[f64], stretch: &Range<usize>) -> Moments {
    Moments::of(kept[stretch.clone()].iter().copied().filter(|value| !value.is_nan()))
}

fn stretches(starts: impl IntoIterator<Item = usize>, count: usize) -> Vec<Range<usize>> {
    starts.into_iter().chain([count]).tuple_windows().map(|(start, end)| start..end).collect()
}

/// Gives each probe that differs from equal neighbours their step, and says which probes those were.
fn level_lone_probes(steps: &mut [i32]) -> Vec<bool> {
    let mut is_lone = vec![false; steps.len()];
    if steps.len() <= 2 {
        return is_lone;
    }
    for probe in 0..steps.len() {
        let before = steps[if probe == 0 { 1 } else { probe - 1 }];
        if steps[probe] != before && steps.get(probe + 1).is_none_or(|&after| after == before) {
            (steps[probe], is_lone[probe]) = (before, true);
        }
    }
    is_lone
}

/// A copy of the values in which the outliers are NaN: the lone probes, and those far from their region's median.
fn without_outliers(values: &[f64], is_lone: &[bool], regions: &[Range<usize>]) -> Vec<f64> {
    let mut kept = values.to_vec();
    for region in regions {
        let (centre, reach) =
            (median(&values[region.clone()]), OUTLYING * mad(&values[region.clone()]).max(LEAST_NOISE));
        let is_far = |probe: usize| region.len() >= FEWEST_FOR_OUTLIERS && (values[probe] - centre).abs() > reach;
        region.clone().filter(|&probe| is_lone[probe] || is_far(probe)).for_each(|probe| kept[probe] = f64::NAN);
        if inliers(&kept, region).count == 0.0 {
            kept[region.clone()].copy_from_slice(&values[region.clone()]);
        }
    }
    kept
}

impl Glad {
    /// Segments one chromosome.
    pub(super) fn segment(&self, values: &[f64]) -> Fit {
        self.segment_in_bins(values, MOST_PROBES)
    }

    fn segment_in_bins(&self, values: &[f64], most_bins: usize) -> Fit {
        let count = values.len();
        let mut steps =
            smoothing::smooth(values, most_bins).iter().map(|level| (level / ROUNDING).round() as i32).collect_vec();
        let is_lone = level_lone_probes(&mut steps);
        let proposed = stretches((0..count).filter(|&probe| probe == 0 || steps[probe] != steps[probe - 1]), count);
        let kept = without_outliers(values, &is_lone, &proposed);
        let criterion = Criterion::new(noise(values), self.breakpoint_penalty, count);
        let firsts = criterion.merge_regions(proposed.iter().map(|region| inliers(&kept, region)).collect());
        let regions = stretches(firsts.iter().map(|&first| proposed[first].start), count);
        let kept = without_outliers(values, &is_lone, &regions);
        Fit {
            runs: regions.iter().map(|region| Run::new(region.clone(), inliers(&kept, region).mean())).collect(),
            outliers: kept.iter().positions(|value| value.is_nan()).map(|probe| probe as u32).collect(),
        }
    }

    /// Segments one sample of log2 ratios and labels its regions. The level whose median is nearest zero is normal.
    pub fn label(&self, probes: &Probes, values: &[f32]) -> Labelled {
        let measured = Measured::new(&Chromosomes::of(probes), values);
        let fit = measured.each_chromosome(|values| self.segment_in_bins(values, MOST_LABELLED));
        let mut kept = measured.values.clone();
        fit.outliers.iter().for_each(|&probe| kept[probe as usize] = f64::NAN);

        let (mut level_of_run, mut levels) = (Vec::new(), Vec::new());
        for chromosome in &measured.chromosomes {
            let runs = fit.runs[level_of_run.len()..].iter().take_while(|run| run.probes.end <= chromosome.end);
            let sigma = noise(&measured.values[chromosome.clone()]);
            let (memberships, clusters) = Criterion::new(sigma, CHROMOSOME_LEVEL_PENALTY, chromosome.len())
                .cluster(&runs.map(|run| inliers(&kept, &run.probes)).collect::<Vec<_>>());
            level_of_run.extend(memberships.iter().map(|cluster| levels.len() + cluster));
            levels.extend(clusters);
        }
        let (cluster_of_level, clusters) =
            Criterion::new(noise(&measured.values), GENOME_LEVEL_PENALTY, kept.len()).cluster(&levels);
        let cluster_of_run = || level_of_run.iter().map(|&level| cluster_of_level[level]);
        let distance_from_zero = |cluster: usize| {
            let runs = fit.runs.iter().zip(cluster_of_run()).filter(|(_, other)| *other == cluster);
            median(runs.flat_map(|(run, _)| &kept[run.probes.clone()])).abs()
        };
        let normal = (0..clusters.len()).map(distance_from_zero).position_min_by(f64::total_cmp).unwrap_or(0);
        let labels = cluster_of_run().map(|cluster| cluster.cmp(&normal) as i8).collect();
        Labelled { fit: measured.on_probes(fit), labels }
    }
}
