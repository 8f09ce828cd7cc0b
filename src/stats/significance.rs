use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor, Normal, StudentsT};

/// The chance that a standard normal variable is below `z`.
pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / std::f64::consts::SQRT_2)
}

/// The inverse of [`normal_cdf`].
pub fn normal_quantile(share: f64) -> f64 {
    if (0.0..=1.0).contains(&share) { Normal::standard().inverse_cdf(share) } else { f64::NAN }
}

fn tail<E>(distribution: Result<impl ContinuousCDF<f64, f64>, E>, statistic: f64) -> f64 {
    distribution.ok().filter(|_| !statistic.is_nan()).map_or(f64::NAN, |distribution| distribution.sf(statistic))
}

/// The two-sided p-value of a t statistic.
pub fn student_two_sided(t: f64, freedom: f64) -> f64 {
    2.0 * tail(StudentsT::new(0.0, 1.0, freedom), t.abs())
}

/// The p-value of a chi-squared statistic.
pub fn chi_squared_tail(statistic: f64, freedom: f64) -> f64 {
    tail(ChiSquared::new(freedom), statistic)
}

/// The p-value of an F statistic.
pub fn fisher_f_tail(statistic: f64, between: f64, within: f64) -> f64 {
    tail(FisherSnedecor::new(between, within), statistic)
}

/// Benjamini-Hochberg q-values. A missing p-value stays missing and is not counted.
pub fn benjamini_hochberg(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).filter(|&index| !p_values[index].is_nan()).collect();
    order.sort_by(|&left, &right| p_values[left].total_cmp(&p_values[right]));
    let (mut q_values, mut least) = (vec![f64::NAN; p_values.len()], 1.0f64);
    for (rank, &index) in order.iter().enumerate().rev() {
        least = least.min(p_values[index] * order.len() as f64 / (rank + 1) as f64);
        q_values[index] = least;
    }
    q_values
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn tails_match_printed_tables() {
        assert_abs_diff_eq!(normal_cdf(1.959964), 0.975, epsilon = 1e-6);
        assert_abs_diff_eq!(normal_quantile(0.975), 1.959964, epsilon = 1e-6);
        assert_abs_diff_eq!(student_two_sided(-2.228, 10.0), 0.05, epsilon = 1e-4);
        assert_abs_diff_eq!(chi_squared_tail(5.991, 2.0), 0.05, epsilon = 1e-4);
        assert_abs_diff_eq!(fisher_f_tail(4.103, 2.0, 10.0), 0.05, epsilon = 1e-4);
        assert!(student_two_sided(f64::NAN, 3.0).is_nan() && chi_squared_tail(1.0, 0.0).is_nan());
    }

    #[test]
    fn q_values_match_r() {
        // p.adjust(c(0.04, 0.01, 0.03, 0.5), "BH")
        let q_values = benjamini_hochberg(&[0.04, 0.01, 0.03, 0.5]);
        assert_abs_diff_eq!(q_values[..], [0.0533333, 0.04, 0.0533333, 0.5][..], epsilon = 1e-6);
    }
}
