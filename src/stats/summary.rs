use std::borrow::Borrow;

use itertools::Itertools;

/// A number that summaries accept: `f32` or `f64`, by value or by reference.
pub trait Number {
    fn widen(self) -> f64;
}

macro_rules! numbers {
    ($($type:ty as $plain:ty),*) => {$(
        impl Number for $type {
            #[inline]
            fn widen(self) -> f64 {
                f64::from(*Borrow::<$plain>::borrow(&self))
            }
        }
    )*};
}
numbers!(f32 as f32, &f32 as f32, f64 as f64, &f64 as f64);

fn known(values: impl IntoIterator<Item = impl Number>) -> impl Iterator<Item = f64> {
    values.into_iter().map(Number::widen).filter(|value| !value.is_nan())
}

/// The arithmetic mean.
pub fn mean(values: impl IntoIterator<Item = impl Number>) -> f64 {
    let (sum, count) = known(values).fold((0.0, 0u32), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count)
}

/// The sample variance, over n - 1.
pub fn variance(values: impl IntoIterator<Item = impl Number> + Clone) -> f64 {
    let centre = mean(values.clone());
    let add = |(sum, count), value: f64| (sum + (value - centre) * (value - centre), count + 1.0);
    let (squares, count) = known(values).fold((0.0, 0.0), add);
    if count > 1.0 { squares / (count - 1.0) } else { f64::NAN }
}

/// The quantile that R gives by default (type 7), in linear time.
pub fn quantile(values: impl IntoIterator<Item = impl Number>, share: f64) -> f64 {
    quantile_of_keys(&mut keys(values), share)
}

/// The known values as integers that sort alike, and are compared twice as quickly.
fn keys(values: impl IntoIterator<Item = impl Number>) -> Vec<i64> {
    let mut keys: Vec<i64> = values.into_iter().map(|value| key_of(value.widen())).collect();
    keys.retain(|&key| !value_of(key).is_nan());
    keys
}

/// Reverses the order of the negative numbers' bits; twice gives them back.
fn flipped(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

fn key_of(value: f64) -> i64 {
    flipped(value.to_bits().cast_signed())
}

fn value_of(key: i64) -> f64 {
    f64::from_bits(flipped(key).cast_unsigned())
}

#[inline(never)]
fn quantile_of_keys(keys: &mut [i64], share: f64) -> f64 {
    if keys.is_empty() {
        return f64::NAN;
    }
    let rank = share.clamp(0.0, 1.0) * (keys.len() - 1) as f64;
    let (_, &mut below, above) = keys.select_nth_unstable(rank as usize);
    match above.iter().copied().filter(|_| rank.fract() > 0.0).min() {
        Some(next) => value_of(below) + rank.fract() * (value_of(next) - value_of(below)),
        None => value_of(below),
    }
}

/// The median.
pub fn median(values: impl IntoIterator<Item = impl Number>) -> f64 {
    quantile(values, 0.5)
}

/// The median absolute deviation, scaled to estimate a normal standard deviation.
pub fn mad(values: impl IntoIterator<Item = impl Number>) -> f64 {
    let mut keys = keys(values);
    let centre = quantile_of_keys(&mut keys, 0.5);
    keys.iter_mut().for_each(|key| *key = key_of((value_of(*key) - centre).abs()));
    1.4826 * quantile_of_keys(&mut keys, 0.5)
}

/// The standard deviation of the noise on a stepped signal, from successive differences, which few steps disturb.
pub fn successive_noise(values: impl IntoIterator<Item = impl Number>) -> f64 {
    mad(known(values).tuple_windows().map(|(left, right)| right - left)) / std::f64::consts::SQRT_2
}

/// The least value at or below which lies half of the weight, from `(value, weight)` pairs.
pub fn weighted_median(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let mut pairs: Vec<_> = pairs.into_iter().filter(|(value, weight)| !value.is_nan() && *weight > 0.0).collect();
    pairs.sort_by(|left, right| left.0.total_cmp(&right.0));
    let mut remaining = pairs.iter().map(|pair| pair.1).sum::<f64>() / 2.0;
    let reaches_half = |pair: &(f64, f64)| {
        remaining -= pair.1;
        remaining <= 0.0
    };
    pairs.into_iter().find(reaches_half).map_or(f64::NAN, |pair| pair.0)
}

/// Pearson's correlation over the complete pairs.
pub fn correlation(left: impl IntoIterator<Item = impl Number>, right: impl IntoIterator<Item = impl Number>) -> f64 {
    let pairs = left.into_iter().zip(right).map(|(x, y)| (x.widen(), y.widen()));
    let (left, right): (Vec<f64>, Vec<f64>) = pairs.filter(|(x, y)| !x.is_nan() && !y.is_nan()).unzip();
    let (left_mean, right_mean) = (mean(&left), mean(&right));
    let deviations = left.iter().zip(&right).map(|(x, y)| (x - left_mean, y - right_mean));
    let (xy, xx, yy) = deviations.fold((0.0, 0.0, 0.0), |(xy, xx, yy), (x, y)| (xy + x * y, xx + x * x, yy + y * y));
    xy / f64::sqrt(xx * yy)
}

/// Ranks from 1, with ties given their mean rank.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&index| !values[index].is_nan()).collect();
    order.sort_unstable_by(|&left, &right| values[left].total_cmp(&values[right]));
    let (mut ranks, mut below) = (vec![f64::NAN; values.len()], 0);
    for tied in order.chunk_by(|&left, &right| values[left] == values[right]) {
        tied.iter().for_each(|&index| ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn summaries_match_r() {
        // x <- c(3, NA, 1, 4, 1, 5, 9), each function with na.rm = TRUE
        let x = [3.0, f64::NAN, 1.0, 4.0, 1.0, 5.0, 9.0];
        assert_abs_diff_eq!(mean(x), 3.833333, epsilon = 1e-6);
        assert_abs_diff_eq!(variance(x), 8.966667, epsilon = 1e-6);
        assert_abs_diff_eq!(quantile(x, 0.9), 7.0, epsilon = 1e-9);
        assert_abs_diff_eq!(mad(x), 2.9652, epsilon = 1e-9);
        assert_eq!(ranks(&x)[2..], [1.5, 4.0, 1.5, 5.0, 6.0]);
        assert!(median([f64::NAN]).is_nan());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]
        #[test]
        fn whole_weights_act_as_repeats(pairs in prop::collection::vec((-9.0..9.0f64, 1..4usize), 1..20)) {
            let mut repeated: Vec<f64> = pairs.iter().flat_map(|&(value, times)| vec![value; times]).collect();
            repeated.sort_by(f64::total_cmp);
            let weighted = weighted_median(pairs.iter().map(|&(value, times)| (value, times as f64)));
            prop_assert_eq!(weighted, repeated[(repeated.len() - 1) / 2]);
        }

        #[test]
        fn a_falling_line_correlates_at_minus_one(x in prop::collection::vec(-9.0..9.0f64, 3..20)) {
            prop_assert!((correlation(&x, x.iter().map(|x| 2.0 - 3.0 * x)) + 1.0).abs() < 1e-9);
        }
    }
}
