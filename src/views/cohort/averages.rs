//! The profile averaged over each class, as in figure 5 of the TV paper.

use std::sync::Arc;

use itertools::{Itertools, izip};

use super::{Arrangement, Scene};
use crate::model::{Cohort, Sample};
use crate::plot::{Axis, Figure, GenomeAxis, Ink, Mark, Viewport};
use crate::present::{Hint, Plot, Table};
use crate::row;

/// The mean log2 ratio in each column, over its bases and the samples that are good enough to call.
pub fn mean_row<'a>(axis: &GenomeAxis, samples: impl Iterator<Item = &'a Sample>) -> Vec<f64> {
    let (mut sums, mut weights) = (vec![0.0; axis.columns], vec![0.0; axis.columns]);
    let segments = samples.filter(|sample| !sample.calls.quality.is_too_poor).flat_map(|sample| axis.segments(sample));
    for segment in segments {
        let (start, end) = axis.reach_of(segment.locus);
        for column in axis.columns_of(segment.locus) {
            let (left, right) = (column as f64, (column + 1) as f64);
            let covered = end.clamp(left, right) - start.clamp(left, right);
            sums[column] += covered * f64::from(segment.log2);
            weights[column] += covered;
        }
    }
    // A mean over the few samples whose segments span a gap would jump.
    let most = weights.iter().copied().fold(0.0, f64::max);
    izip!(sums, weights).map(|(sum, weight)| if weight > most / 4.0 { sum / weight } else { f64::NAN }).collect()
}

fn means(axis: &GenomeAxis, cohort: &Cohort, arrangement: &Arrangement) -> Vec<Vec<f64>> {
    let classes = arrangement.classes.iter().map(|(_, places)| &arrangement.order[places.clone()]);
    classes.map(|members| mean_row(axis, members.iter().map(|&index| &cohort.samples[index]))).collect()
}

fn numbers(cohort: Arc<Cohort>, arrangement: Arc<Arrangement>) -> Table {
    let columns = ["chrom", "position"].into_iter().chain(arrangement.classes.iter().map(|(name, _)| name.as_str()));
    Table::new("class_averages.tsv", "Average profiles", columns.map(String::from).collect_vec(), move |emit| {
        let axis = GenomeAxis::new(cohort.genome(), &Viewport::PRINT);
        let means = means(&axis, &cohort, &arrangement);
        for (column, locus) in
            (0..axis.columns).filter_map(|column| Some((column, axis.genome.locate(axis.middle_of(column))?)))
        {
            let mut row = row![locus.chromosome, locus.start];
            row.cells.extend(means.iter().map(|class| class[column].into()));
            emit(row);
        }
    })
}

/// One line for each class.
pub fn plot(scene: &Arc<Scene>, arrangement: &Arc<Arrangement>) -> Plot {
    let (cohort, arrangement, genome) =
        (scene.cohort.clone(), arrangement.clone(), scene.cohort.estimates.genome.clone());
    let numbers = numbers(cohort.clone(), arrangement.clone());
    let figure = move |viewport: &Viewport| {
        let axis = GenomeAxis::new(cohort.genome(), viewport);
        let means = means(&axis, &cohort, &arrangement);
        let y = Axis::around("mean log2 ratio", means.iter().flatten().copied().chain([-0.3, 0.3]));
        // Colours follow the names' order, as the tracks beside the heat map do.
        let ink = |name: &String| Ink::series(arrangement.classes.iter().filter(|(other, _)| other < name).count());
        let lines = means.iter().zip(&arrangement.classes).map(|(means, (name, _))| {
            let through = means.iter().enumerate().map(|(column, &mean)| (axis.middle_of(column), mean)).collect();
            Mark::Line { through, width: 1.5, ink: ink(name), is_dashed: false }
        });
        let legend = arrangement.classes.iter().map(|(name, places)| (ink(name), format!("{name} ({})", places.len())));
        Figure::new(viewport).row(150.0, [axis.panel(y).with(lines.rev()).keyed(legend)]).row(14.0, [axis.ideogram()])
    };
    let caption = "The mean of the samples' segments in each class. It brings out what a class shares.";
    Plot::new("class_averages", "Average profiles", caption, numbers, figure)
        .hinted(move |pointer| Some(Hint::of_ideogram(&genome, genome.locate(pointer.x)?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::{Build, Chromosome, Genome, Locus};
    use crate::model::{Calls, Segment};

    #[test]
    fn a_tiny_deletion_counts_by_its_length() {
        let segment = |start, end, log2| Segment {
            locus: Locus::new(Chromosome::Numbered(1), start, end),
            probes: 9,
            log2,
            error: 0.1,
        };
        let segments = vec![segment(1, 100, 0.5), segment(101, 110, -4.5), segment(111, 2000, 0.5)];
        let sample = Sample { estimate: Arc::default(), calls: Calls { segments, ..Calls::default() } };
        let axis = GenomeAxis { genome: &Genome::of(Build::Hg38), window: (0.0, 2000.0), columns: 2 };
        approx::assert_abs_diff_eq!(mean_row(&axis, [&sample].into_iter())[..], [0.45, 0.5][..], epsilon = 1e-9);
    }
}
