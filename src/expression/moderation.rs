//! Empirical Bayes moderation of gene variances (Smyth 2004, Stat Appl Genet Mol Biol 3:3).

use std::collections::BTreeMap;

use crate::stats::{mean, median, variance};

/// One gene's sample variance.
#[derive(Clone, Copy, Debug)]
pub struct Variance {
    /// Its value; ignored without degrees of freedom.
    pub value: f64,
    /// Its degrees of freedom.
    pub freedom: u32,
}

/// Each variance drawn towards what all genes have in common; `None` if fewer than two genes have one.
pub fn moderated(variances: &[Variance]) -> Option<Vec<f64>> {
    let (prior, prior_freedom) = prior(variances)?;
    let posterior = |gene: &Variance| match f64::from(gene.freedom) {
        freedom if freedom == 0.0 || prior_freedom.is_infinite() => prior,
        freedom => (prior_freedom * prior + freedom * gene.value) / (prior_freedom + freedom),
    };
    Some(variances.iter().map(posterior).collect())
}

/// The prior variance and its degrees of freedom, from the mean and variance of the log variances (section 6.2).
fn prior(variances: &[Variance]) -> Option<(f64, f64)> {
    let measured: Vec<&Variance> = variances.iter().filter(|gene| gene.freedom > 0).collect();
    if measured.len() < 2 {
        return None;
    }
    // A variance of zero has no logarithm; this floor is the one that limma uses.
    let floor = 1e-5 * Some(median(measured.iter().map(|gene| gene.value))).filter(|&usual| usual > 0.0).unwrap_or(1.0);
    let mut by_freedom = BTreeMap::new();
    let unbiased = |gene: &&Variance| {
        let half = f64::from(gene.freedom) / 2.0;
        let (bias, noise) = *by_freedom.entry(gene.freedom).or_insert_with(|| (log_bias(half), trigamma(half)));
        (libm::log(gene.value.max(floor)) - bias, noise)
    };
    let (logs, noises): (Vec<f64>, Vec<f64>) = measured.iter().map(unbiased).unzip();
    let excess = variance(&logs) - mean(noises);
    if excess <= 0.0 {
        return Some((mean(measured.iter().map(|gene| gene.value.max(floor))), f64::INFINITY));
    }
    let half = inverse_trigamma(excess);
    Some((libm::exp(mean(logs) + log_bias(half)), 2.0 * half))
}

/// From here up, the asymptotic series below are exact to 1e-12.
const SERIES_START: f64 = 20.0;

/// digamma(x) - ln(x). The libraries' digamma rests on the platform's logarithm, which differs in WebAssembly.
fn log_bias(x: f64) -> f64 {
    if x < SERIES_START {
        return log_bias(x + 1.0) + libm::log1p(1.0 / x) - 1.0 / x;
    }
    let square = 1.0 / (x * x);
    -0.5 / x - square * (1.0 / 12.0 - square * (1.0 / 120.0 - square / 252.0))
}

fn trigamma(x: f64) -> f64 {
    let square = 1.0 / (x * x);
    if x < SERIES_START {
        return trigamma(x + 1.0) + square;
    }
    1.0 / x + square / 2.0 + square / x * (1.0 / 6.0 - square * (1.0 / 30.0 - square / 42.0))
}

/// By bisection, since trigamma only falls.
fn inverse_trigamma(target: f64) -> f64 {
    let (mut low, mut high) = (1e-6f64, 1e12f64);
    for _ in 0..60 {
        let middle = (low * high).sqrt();
        *(if trigamma(middle) > target { &mut low } else { &mut high }) = middle;
    }
    low
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use proptest::prelude::*;

    use super::*;

    fn squeezed(values: &[f64], freedoms: &[u32]) -> Vec<f64> {
        let genes = values.iter().zip(freedoms.iter().cycle()).map(|(&value, &freedom)| Variance { value, freedom });
        moderated(&genes.collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn variances_match_limma() {
        // limma 3.54: squeezeVar(c(0.02, 0.5, 1.3, 0.07, 4.2, 0, 0.31, 0.9), c(4, 4, 3, 4, 2, 4, 1, 0))$var.post
        let found = squeezed(&[0.02, 0.5, 1.3, 0.07, 4.2, 0.0, 0.31, 0.9], &[4, 4, 3, 4, 2, 4, 1, 0]);
        let expected = [
            0.0183850435,
            0.450905489,
            1.13448779,
            0.0634392566,
            3.44455948,
            0.000363358284,
            0.216533764,
            0.00367341227,
        ];
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-8);
        // limma 3.54: squeezeVar(c(0.2, 0.5, 1.3, 0.7, 2.2, 0.31), c(90))$var.post
        let found = squeezed(&[0.2, 0.5, 1.3, 0.7, 2.2, 0.31], &[90]);
        let expected = [0.209822105, 0.498678276, 1.2689614, 0.691249057, 2.13552991, 0.315736034];
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-8);
        // limma 3.54: squeezeVar(c(0.9, 1, 1.2, 1.1), c(3))$var.post
        let found = squeezed(&[0.9, 1.0, 1.2, 1.1], &[3]);
        let expected = [1.05, 1.05, 1.05, 1.05];
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-8);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]
        #[test]
        fn moderation_keeps_the_order_and_narrows_the_range(
            mut values in prop::collection::vec(0.01..9.0f64, 2..40),
            freedom in 1..200u32,
        ) {
            values.sort_by(f64::total_cmp);
            let (result, last) = (squeezed(&values, &[freedom]), values.len() - 1);
            prop_assert!(result.is_sorted());
            prop_assert!(result[last] / result[0] <= values[last] / values[0] + 1e-9);
        }
    }
}
