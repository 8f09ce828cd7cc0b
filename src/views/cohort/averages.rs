//! The profile averaged over each class, as in figure 5 of the TV paper.

use std::sync::Arc;

use itertools::Itertools;

use super::{Arrangement, Scene, ratio_row};
use crate::model::{Cohort, Sample};
use crate::plot::{Axis, Figure, GenomeAxis, Ink, Mark, Viewport};
use crate::present::{Hint, Plot, Table};
use crate::row;

/// The mean log2 ratio in each column, over the samples that are good enough to call.
pub fn mean_row<'a>(axis: &GenomeAxis, samples: impl Iterator<Item = &'a Sample>) -> Vec<f64> {
    let [mut row, mut sums, mut counts] = [(); 3].map(|()| vec![0.0f32; axis.columns]);
    for sample in samples.filter(|sample| !sample.calls.quality.is_too_poor) {
        ratio_row(axis, sample, &mut row);
        for ((sum, count), value) in sums.iter_mut().zip(&mut counts).zip(&row) {
            *sum += if value.is_nan() { 0.0 } else { *value };
            *count += if value.is_nan() { 0.0 } else { 1.0 };
        }
    }
    // A mean over the few samples whose segments span a gap would jump.
    let most = counts.iter().copied().fold(0.0, f32::max);
    sums.iter()
        .zip(counts)
        .map(|(sum, count)| if count > most / 4.0 { f64::from(sum / count) } else { f64::NAN })
        .collect()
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
