//! The level that each gene would have without a change in copy number.

use itertools::izip;
use serde::{Deserialize, Serialize};

use super::Expression;
use super::moderation::Variance;
use crate::genome::Chromosome;

/// The count, sum and sum of squares of each gene over some samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moments(Vec<(f64, f64, f64)>);

impl Moments {
    /// Over the marked samples. One without a Y chromosome says nothing about the level of its genes.
    pub fn over(expression: &Expression, is_member: impl Fn(usize) -> bool) -> Self {
        let mut genes = vec![(0.0, 0.0, 0.0); expression.probes.loci.len()];
        for sample in (0..expression.samples.len()).filter(|&sample| is_member(sample)) {
            let values = &expression.values[sample][..genes_present(expression, sample)];
            for ((count, sum, squares), &value) in izip!(&mut genes, values).filter(|(_, value)| !value.is_nan()) {
                *count += 1.0;
                *sum += f64::from(value);
                *squares += f64::from(value) * f64::from(value);
            }
        }
        Self(genes)
    }

    /// Each gene's mean; NaN where no sample has a value.
    pub fn means(&self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|(count, sum, _)| (sum / count) as f32)
    }

    /// One gene's variance within several sets of samples, pooled.
    pub fn pooled(sets: &[Self], gene: usize) -> Variance {
        let measured = sets.iter().map(|set| set.0[gene]).filter(|(count, ..)| *count > 0.0);
        let within = measured.map(|(count, sum, squares)| ((squares - sum * sum / count).max(0.0), count - 1.0));
        let (squares, freedom) = within.fold((0.0, 0.0), |total, set| (total.0 + set.0, total.1 + set.1));
        Variance { value: squares / freedom, freedom: freedom as u32 }
    }
}

/// How many of the genes, from the first on, lie on chromosomes that the sample has.
pub fn genes_present(expression: &Expression, sample: usize) -> usize {
    let lacks_y = expression.sex_signs[sample].has_y == Some(false);
    expression.probes.loci.partition_point(|locus| !(lacks_y && locus.chromosome == Chromosome::Y))
}

/// Each gene's expected level, as a weighted mean from which any one sample can be taken out again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Background {
    sums: Vec<f32>,
    /// In samples' worth.
    weights: Vec<f32>,
}

impl Background {
    /// The plain mean of some samples.
    pub fn mean_of(moments: &Moments) -> Self {
        let (sums, weights) = moments.0.iter().map(|&(count, sum, _)| (sum as f32, count as f32)).unzip();
        Self { sums, weights }
    }

    /// Levels that rest on none of the samples.
    pub fn fixed(levels: Vec<f32>) -> Self {
        Self { weights: vec![1.0; levels.len()], sums: levels }
    }

    /// Equation 2.2 of Chen and Hung (2013): (mu + N k s) / (1 + N k), in which k is the ratio of the prior's variance
    /// to that of the normals. So the prior counts for 1 / k samples. A gene without a prior keeps the plain mean.
    pub fn with_prior(mut self, prior: &[(f32, f32)], normal_variances: &[f64]) -> Self {
        for (sum, weight, &(mean, spread), &variance) in
            izip!(&mut self.sums, &mut self.weights, prior, normal_variances)
        {
            let worth = variance as f32 / (spread * spread);
            if (worth * mean).is_finite() {
                *sum += worth * mean;
                *weight += worth;
            }
        }
        self
    }

    /// Each gene's level; NaN where nothing tells it.
    pub fn levels(&self) -> Vec<f32> {
        self.levels_without(&[])
    }

    /// The levels had a member, whose values these are, been left out. Genes beyond the values are left as they are.
    pub fn levels_without(&self, member: &[f32]) -> Vec<f32> {
        let own = member.iter().copied().chain(std::iter::repeat(f32::NAN));
        let level = |(sum, weight, own): (&f32, &f32, f32)| match own.is_nan() {
            true => sum / weight,
            false if *weight > 1.001 => (sum - own) / (weight - 1.0),
            false => f32::NAN,
        };
        izip!(&self.sums, &self.weights, own).map(level).collect()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    /// One gene, at 4, 5 and 9 in three normals.
    fn normals() -> Moments {
        Moments(vec![(3.0, 18.0, 122.0)])
    }

    #[test]
    fn the_prior_enters_as_in_equation_2_2() {
        // mu = 2, SD 4 in other tissues and 2 in the normals, so k = 4.
        let background = Background::mean_of(&normals()).with_prior(&[(2.0, 4.0)], &[4.0]);
        assert_abs_diff_eq!(background.levels()[0], (2.0 + 3.0 * 4.0 * 6.0) / (1.0 + 3.0 * 4.0));
        assert_abs_diff_eq!(background.levels_without(&[9.0])[0], (2.0 + 2.0 * 4.0 * 4.5) / (1.0 + 2.0 * 4.0));
        assert_eq!(Background::mean_of(&normals()).with_prior(&[(f32::NAN, 1.0)], &[4.0]).levels(), [6.0]);
    }

    #[test]
    fn variances_are_pooled_within_classes() {
        // summary(lm(c(4, 5, 9, 20, 22) ~ factor(c(1, 1, 1, 2, 2))))$sigma^2
        let pooled =
            Moments::pooled(&[normals(), Moments(vec![(2.0, 42.0, 884.0)]), Moments(vec![(0.0, 0.0, 0.0)])], 0);
        assert_abs_diff_eq!(pooled.value, 5.333333, epsilon = 1e-6);
        assert_eq!(pooled.freedom, 3);
    }
}
