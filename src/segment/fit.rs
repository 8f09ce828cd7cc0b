//! What a segmenter is given, and what it returns.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::Probes;

/// Neighbouring probes of one chromosome that share a level. The first and the last have a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// Their indices.
    pub probes: Range<usize>,
    /// The level, on the scale of the values that were segmented.
    pub level: f32,
}

impl Run {
    pub(super) fn new(probes: Range<usize>, level: f64) -> Self {
        Self { probes, level: level as f32 }
    }
}

/// One sample's segmentation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// The runs, in order. Every probe with a value lies in exactly one.
    pub runs: Vec<Run>,
    /// The probes that were left out of their run's level, in order.
    pub outliers: Vec<u32>,
}

impl Fit {
    /// The level at each of `count` probes; NaN outside the runs.
    pub fn levels(&self, count: usize) -> Vec<f32> {
        let mut levels = vec![f32::NAN; count];
        self.runs.iter().for_each(|run| levels[run.probes.clone()].fill(run.level));
        levels
    }

    /// A copy of the values in which the outliers are missing.
    pub fn without_outliers(&self, values: &[f32]) -> Vec<f32> {
        let mut kept = values.to_vec();
        self.outliers.iter().for_each(|&probe| kept[probe as usize] = f32::NAN);
        kept
    }

    /// Adds the fit of a later stretch that starts at `offset`.
    pub(super) fn append(&mut self, other: Self, offset: usize) {
        let shifted = |run: Run| Run { probes: run.probes.start + offset..run.probes.end + offset, ..run };
        self.runs.extend(other.runs.into_iter().map(shifted));
        self.outliers.extend(other.outliers.iter().map(|&probe| probe + offset as u32));
    }
}

impl FromIterator<Run> for Fit {
    fn from_iter<Runs: IntoIterator<Item = Run>>(runs: Runs) -> Self {
        Self { runs: runs.into_iter().collect(), outliers: Vec::new() }
    }
}

/// The stretches of probe indices that lie on one chromosome: all that a segmenter needs to know of positions.
#[derive(Serialize, Deserialize)]
pub(super) struct Chromosomes(Vec<Range<usize>>);

impl Chromosomes {
    pub fn of(probes: &Probes) -> Self {
        Self(probes.chromosomes().map(|(_, range)| range).collect())
    }
}

/// A sample's values with the missing ones taken out, so that no segmenter has to know about them.
pub(super) struct Measured {
    pub values: Vec<f64>,
    /// The stretches of `values` that lie on one chromosome; none is empty.
    pub chromosomes: Vec<Range<usize>>,
    /// The probe behind each value.
    probes: Vec<u32>,
}

impl Measured {
    pub fn new(layout: &Chromosomes, values: &[f32]) -> Self {
        let (mut kept, mut chromosomes) = (Vec::with_capacity(values.len()), Vec::new());
        for range in layout.0.iter().cloned() {
            let start = kept.len();
            kept.extend(range.filter(|&probe| values[probe].is_finite()).map(|probe| probe as u32));
            chromosomes.extend((kept.len() > start).then_some(start..kept.len()));
        }
        let values = kept.iter().map(|&probe| f64::from(values[probe as usize])).collect();
        Self { values, chromosomes, probes: kept }
    }

    /// Segments each chromosome by itself.
    pub fn each_chromosome(&self, mut segment: impl FnMut(&[f64]) -> Fit) -> Fit {
        let mut fit = Fit::default();
        self.chromosomes.iter().for_each(|range| fit.append(segment(&self.values[range.clone()]), range.start));
        fit
    }

    /// Turns indices of measured values into indices of probes.
    pub fn on_probes(&self, mut fit: Fit) -> Fit {
        for run in &mut fit.runs {
            run.probes = self.probes[run.probes.start] as usize..self.probes[run.probes.end - 1] as usize + 1;
        }
        fit.outliers.iter_mut().for_each(|index| *index = self.probes[*index as usize]);
        fit
    }
}
