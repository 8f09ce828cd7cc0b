//! A sample's calls as runs of gained and lost markers, with missing values and outliers treated as the paper does.

use itertools::Itertools;

use super::markers::Markers;
use super::steps::{Step, by_chromosome, overlaid, plateaus};
use crate::model::{Assay, Sample};

/// The sample's gains (value 1) and losses (-1), in order. An outlier counts if its log2 ratio is this far from zero.
pub(super) fn altered_runs(markers: &Markers, assay: Assay, sample: &Sample, least_outlier: f64) -> Vec<Step> {
    let mut statuses = match (assay, &sample.estimate.profile, &markers.profile_indices) {
        // Probes may share a position, so the user's own calls are taken by row.
        (Assay::Statuses, Some(profile), Some(indices)) => {
            let values = indices.iter().map(|&index| profile.values[index]);
            let values = values.map(|value| Some(value).filter(|value| !value.is_nan())).collect_vec();
            let step = |run: std::ops::Range<usize>| Some(Step::new(run.clone(), values[run.start]?.into()));
            plateaus(&markers.chromosomes, &values).filter_map(step).collect()
        }
        // A call may join two segments across the unaltered stretch between them.
        _ if markers.lists_only_changes => {
            let sign = |locus| sample.events_in(locus).first().map_or(0.0, |event| event.call.sign().into());
            markers.steps(sample.calls.segments.iter().map(|segment| (segment.locus, sign(segment.locus))))
        }
        _ => markers.called_steps(sample, |event| event.call.sign().into()),
    };
    // In expression, one extreme gene is regulation and not copy number.
    if assay == Assay::Dna {
        statuses = overlaid(&statuses, &strong_outliers(markers, sample, least_outlier));
    }
    let mut runs = Vec::new();
    for (chromosome, steps) in by_chromosome(&markers.chromosomes, &statuses) {
        let mut own: Vec<Step> = Vec::new();
        for &step in steps {
            match own.last_mut() {
                Some(last) if markers.is_missing(sample, last.end..step.start) && last.value == step.value => {
                    last.end = step.end;
                    continue;
                }
                // Stand-ins were never measured, so only a real probe can take its left neighbour's status.
                Some(last) if markers.are_measured && markers.is_missing(sample, last.end..step.start) => {
                    last.end = step.start;
                }
                _ => (),
            }
            own.push(step);
        }
        let reaches = |gap| markers.are_measured && markers.is_missing(sample, gap);
        if let Some(first) = own.first_mut().filter(|first| reaches(chromosome.start..first.start)) {
            first.start = chromosome.start;
        }
        if let Some(last) = own.last_mut().filter(|last| reaches(last.end..chromosome.end)) {
            last.end = chromosome.end;
        }
        runs.extend(own.into_iter().filter(|step| step.value != 0.0));
    }
    runs
}

/// The other outliers keep their segment's status, as unmeasured probes do. X and Y are skipped: their level is sex.
fn strong_outliers(markers: &Markers, sample: &Sample, least: f64) -> Vec<Step> {
    let Some(profile) = &sample.estimate.profile else { return Vec::new() };
    let outliers = sample.estimate.outliers.iter().map(|&probe| {
        let mut point = profile.probes.loci[probe as usize];
        (point.start, point.end) = (point.middle(), point.middle());
        (point, profile.values[probe as usize] - sample.calls.baseline)
    });
    let strong = outliers.filter(|(locus, log2)| locus.chromosome.is_autosome() && f64::from(log2.abs()) >= least);
    markers.steps(strong.map(|(locus, log2)| (locus, log2.signum())))
}
