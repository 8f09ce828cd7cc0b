//! Brings one sample to log2 units. No other sample has a say, so a result does not depend on the batch.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Scale;
use super::place::PlacedGene;
use crate::base::Packed;
use crate::stats::{mean, median, quantile};

/// A few genes, such as albumin or haemoglobin, can hold most of a library. So the highest are left out of the total,
const COUNTED_SHARE: f64 = 0.98;
/// and the others are scaled to the part of a million that they usually hold.
const COUNTED_TOTAL: f64 = 650_000.0;

/// What is done to every sample of a matrix.
#[derive(Serialize, Deserialize)]
pub struct Normaliser {
    scale: Scale,
    /// What had been added to each value before its logarithm was taken.
    offset: f32,
    /// How many of the rows that [`Normaliser::sample`] is given belong to each gene.
    rows_per_gene: Vec<u32>,
}

impl Normaliser {
    /// For these genes on this scale.
    pub fn new(genes: &[PlacedGene], scale: Scale, offset: f32) -> Self {
        Self { scale, offset, rows_per_gene: genes.iter().map(|gene| gene.rows.len() as u32).collect() }
    }

    /// One value for each gene, from the genes' rows in turn: log2(per million + 1), or a log2 ratio with a median of
    /// zero. All are NaN if the sample holds nothing, or the same value throughout.
    pub fn sample(&self, Packed(mut rows): Packed) -> Packed {
        rows.iter_mut().filter(|value| value.is_infinite()).for_each(|value| {
            // The logarithm of zero is a real measurement.
            *value = if *value < 0.0 && !self.scale.is_centred() { -100.0 } else { f32::NAN };
        });
        if rows.iter().filter(|value| !value.is_nan()).all_equal() {
            rows.fill(f32::NAN);
        }
        Packed(if self.scale.is_centred() { self.ratios(rows) } else { self.levels(rows) })
    }

    fn merged(&self, mut rows: &[f32], merge: impl Fn(&[f32]) -> f32) -> Vec<f32> {
        let gene = |&count: &u32| match rows.split_off(..count as usize).unwrap_or_default() {
            [only] => *only,
            several => merge(several),
        };
        self.rows_per_gene.iter().map(gene).collect()
    }

    fn ratios(&self, mut rows: Vec<f32>) -> Vec<f32> {
        for value in &mut rows {
            *value = match self.scale.log2_factor() {
                Some(factor) => *value * factor,
                None if *value > 0.0 => libm::log2f(*value),
                None => f32::NAN,
            };
        }
        let mut genes = self.merged(&rows, |several| mean(several) as f32);
        let centre = median(&genes) as f32;
        genes.iter_mut().for_each(|value| *value = (*value - centre).clamp(-30.0, 30.0));
        genes
    }

    fn levels(&self, mut rows: Vec<f32>) -> Vec<f32> {
        if let Some(factor) = self.scale.log2_factor() {
            rows.iter_mut().for_each(|value| *value = libm::exp2f(*value * factor) - self.offset);
        }
        rows.iter_mut().for_each(|value| *value = value.clamp(0.0, 1e20));
        let mut genes = self.merged(&rows, |several| several.iter().sum());
        let ceiling = quantile(&genes, COUNTED_SHARE) as f32;
        let total: f64 = genes.iter().filter(|&&value| value <= ceiling).map(|&value| f64::from(value)).sum();
        let factor = if total > 1e-10 { (COUNTED_TOTAL / total) as f32 } else { f32::NAN };
        genes.iter_mut().for_each(|value| *value = libm::log2f(*value * factor + 1.0));
        genes
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;

    fn normalised(scale: Scale, offset: f32, rows: impl IntoIterator<Item = f32>) -> Vec<f32> {
        let rows: Vec<f32> = rows.into_iter().collect();
        Normaliser { scale, offset, rows_per_gene: vec![1; rows.len()] }.sample(Packed(rows)).0
    }

    #[test]
    fn rows_of_one_gene_are_added_unless_they_are_ratios() {
        let merged = |scale, rows: &[f32]| {
            Normaliser { scale, offset: 0.0, rows_per_gene: vec![1, 2, 1] }.sample(Packed(rows.into())).0
        };
        let levels = merged(Scale::Counts, &[30.0, 10.0, 20.0, 90.0]);
        assert_eq!(levels[0], levels[1]);
        assert_eq!(merged(Scale::Log2Ratio, &[1.0, 1.0, 3.0, 5.0]), [-1.0, 0.0, 3.0]);
    }

    #[test]
    fn an_empty_library_is_missing_rather_than_flat() {
        assert!(normalised(Scale::Counts, 0.0, [0.0; 9]).iter().all(|value| value.is_nan()));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]
        #[test]
        fn depth_and_logarithms_make_no_difference(counts in prop::collection::vec(0..5000u16, 100), depth in 0.1..50f32) {
            let counts = || counts.iter().map(|&count| f32::from(count));
            let expected = normalised(Scale::Counts, 0.0, counts());
            for same in [
                normalised(Scale::Tpm, 0.0, counts().map(|count| count * depth)),
                normalised(Scale::Log2, 1.0, counts().map(|count| libm::log2f(count + 1.0))),
                normalised(Scale::Log10, 0.0, counts().map(libm::log10f)),
            ] {
                assert_abs_diff_eq!(same[..], expected[..], epsilon = 1e-3);
            }
        }
    }
}
