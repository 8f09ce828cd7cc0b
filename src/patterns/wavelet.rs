//! The translation-invariant (undecimated) Haar transform. It takes time and memory of order n log n.

use std::f32::consts::FRAC_1_SQRT_2;

use super::matrix::dot;

/// The Haar coefficients of a signal at every shift.
///
/// Each level has the orthonormal factor 1/√2, so noise is equally strong at all levels while a change that spans many
/// probes grows with the level.
///
/// ```
/// use karyolens::patterns::Haar;
/// let values = [0.0, 0.0, 1.0, 1.0, 1.0];
/// let restored = Haar::mirrored(&values).inverse();
/// assert!(values.iter().zip(restored).all(|(value, restored)| (value - restored).abs() < 1e-6));
/// ```
#[derive(Clone, Debug)]
pub struct Haar {
    /// From the finest level up. `details[j][t]` sets the 2^j values that end at `t` against the 2^j before them.
    pub details: Vec<Vec<f32>>,
    /// The sums over the coarsest level's windows, where whole-chromosome changes live.
    pub scaling: Vec<f32>,
    length: usize,
}

/// `combine(now[t], earlier[t - lag])` around a circle.
pub(super) fn lagged(now: &[f32], earlier: &[f32], lag: usize, combine: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let lag = lag % now.len().max(1);
    let (unwrapped, wrapped) = earlier.split_at(now.len() - lag);
    let mut combined = Vec::with_capacity(now.len());
    for (now, earlier) in [(&now[..lag], wrapped), (&now[lag..], unwrapped)] {
        combined.extend(now.iter().zip(earlier).map(|(&now, &earlier)| combine(now, earlier)));
    }
    combined
}

/// The number of levels for a chromosome: enough for the coarsest window to hold all its probes.
pub(super) fn levels_for(probes: usize) -> usize {
    probes.next_power_of_two().ilog2() as usize
}

impl Haar {
    /// The transform of a signal whose ends are joined.
    fn periodic(values: &[f32], levels: usize) -> Self {
        let (mut scaling, mut details) = (values.to_vec(), Vec::with_capacity(levels));
        for level in 0..levels {
            details.push(lagged(&scaling, &scaling, 1 << level, |now, earlier| (now - earlier) * FRAC_1_SQRT_2));
            scaling = lagged(&scaling, &scaling, 1 << level, |now, earlier| (now + earlier) * FRAC_1_SQRT_2);
        }
        Self { details, scaling, length: values.len() }
    }

    /// The transform of a chromosome followed by its mirror image, which draws no edge at either end.
    pub fn mirrored(values: &[f32]) -> Self {
        let mut doubled = values.repeat(2);
        doubled[values.len()..].reverse();
        Self { length: values.len(), ..Self::periodic(&doubled, levels_for(values.len())) }
    }

    /// Zeroes the finest level, which holds what single genes do.
    pub fn without_finest(mut self) -> Self {
        self.details.iter_mut().take(1).for_each(|finest| finest.fill(0.0));
        self
    }

    /// The signal; after coefficients were changed, the average of its reconstructions at every shift.
    pub fn inverse(&self) -> Vec<f32> {
        self.synthesise(0.5 * FRAC_1_SQRT_2)
    }

    /// The transposed transform. Its dot product with a signal is the dot product of their coefficients.
    pub(super) fn adjoint(&self) -> Vec<f32> {
        self.synthesise(FRAC_1_SQRT_2)
    }

    fn synthesise(&self, gain: f32) -> Vec<f32> {
        let mut values = self.scaling.clone();
        for (level, detail) in self.details.iter().enumerate().rev() {
            let sums = lagged(&values, detail, 0, |scaling, detail| scaling + detail);
            let differences = lagged(&values, detail, 0, |scaling, detail| scaling - detail);
            let lead = values.len() - (1 << level) % values.len().max(1);
            values = lagged(&sums, &differences, lead, |sum, difference| (sum + difference) * gain);
        }
        values.truncate(self.length);
        values
    }

    /// The sum of the squared coefficients, counting a mirror image only once.
    pub(super) fn energy(&self) -> f64 {
        let total: f64 = self.details.iter().chain([&self.scaling]).map(|level| dot(level, level)).sum();
        total * self.length as f64 / self.scaling.len().max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;

    #[test]
    #[allow(clippy::approx_constant, reason = "R's output, as printed")]
    fn coefficients_match_waveslim() {
        // modwt(x, "haar", 4, boundary = "reflection"), level j times 2^(j/2), since waveslim halves at each level
        #[rustfmt::skip]
        let expected: [[f64; 22]; 5] = [
            [0., -1.41421, 2.12132, -2.12132, 2.82843, 2.82843, -4.94975, 2.82843, -0.70711, -1.41421, 1.41421,
             0., -1.41421, 1.41421, 0.70711, -2.82843, 4.94975, -2.82843, -2.82843, 2.12132, -2.12132, 1.41421],
            [0.5, 0., -0.5, 0.5, 0.5, 4.5, 2.5, -3., 0., 0., -1.5, 1., 0., -1., 1.5, 0., 0., 3., -2.5, -4.5, -0.5, -0.5],
            [-2.12132, -3.88909, 0., 0., 0., 3.88909, 2.12132, 4.59619, 3.88909, -1.06066, 0.70711,
             -1.41421, -2.12132, 0.70711, 0., -0.70711, 2.12132, 1.41421, -0.70711, 1.06066, -3.88909, -4.59619],
            [-2.5, -1.75, -4., -5.5, -3.5, -2., -1.25, 0., 1.25, 2., 3.5,
             5.5, 4., 1.75, 2.5, 0.75, 1.25, 1.25, 0., -1.25, -1.25, -0.75],
            [16.5, 15.25, 15., 14.5, 14.5, 15.5, 15.25, 15.5, 15.25, 15.5, 14.5,
             14.5, 15., 15.25, 16.5, 16.25, 17.75, 18.75, 18., 18.75, 17.75, 16.25],
        ];
        let haar = Haar::mirrored(&[3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0, 5.0, 3.0, 5.0]);
        let found: Vec<f64> = [haar.details.concat(), haar.scaling].concat().into_iter().map(f64::from).collect();
        assert_abs_diff_eq!(found[..], expected.as_flattened(), epsilon = 2e-5);
    }

    #[test]
    fn a_whole_chromosome_change_draws_no_edge() {
        assert!(Haar::mirrored(&[0.7; 37]).details.concat().iter().all(|&detail| detail == 0.0));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]
        #[test]
        fn the_transform_inverts(values in prop::collection::vec(-4.0..4.0f32, 0..300)) {
            assert_abs_diff_eq!(Haar::mirrored(&values).inverse()[..], values[..], epsilon = 1e-5);
            assert_abs_diff_eq!(Haar::periodic(&values, 5).inverse()[..], values[..], epsilon = 1e-5);
        }

        #[test]
        fn shifting_the_signal_shifts_every_level(values in prop::collection::vec(-4.0..4.0f32, 40..99), by in 0..40usize) {
            let shifted = |values: &[f32]| [&values[by..], &values[..by]].concat();
            let (plain, moved) = (Haar::periodic(&values, 5), Haar::periodic(&shifted(&values), 5));
            prop_assert_eq!(shifted(&plain.scaling), moved.scaling);
            for (plain, moved) in plain.details.iter().zip(&moved.details) {
                prop_assert_eq!(&shifted(plain), moved);
            }
        }

        #[test]
        fn the_adjoint_gives_the_coefficients_dot_product(pairs in prop::collection::vec((-1.0..1.0f32, -1.0..1.0f32), 1..60)) {
            let (left, right): (Vec<f32>, Vec<f32>) = pairs.into_iter().unzip();
            let dot = |left: &[f32], right: &[f32]| left.iter().zip(right).map(|(x, y)| f64::from(x * y)).sum::<f64>();
            let flat = |haar: &Haar| [haar.details.concat(), haar.scaling.clone()].concat();
            let [first, second] = [&left, &right].map(|values| Haar::mirrored(values).without_finest());
            assert_abs_diff_eq!(dot(&first.adjoint(), &right), dot(&flat(&first), &flat(&second)) / 2.0, epsilon = 1e-3);
            assert_abs_diff_eq!(dot(&first.adjoint(), &left), first.energy(), epsilon = 1e-3);
        }
    }
}
