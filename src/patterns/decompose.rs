//! The leading singular vectors of the samples in wavelet space (equations 1 to 3).
//!
//! With X the centred samples and W the transform, the samples' Gram matrix is X W'W X'. Block Lanczos iteration needs
//! only its products with a few dozen vectors, so time is linear in samples and in probes, and neither the
//! coefficients nor the Gram matrix are ever held.

use ndarray::Array2;

use super::Haar;
use super::matrix::{BLOCK, Matrix, dot};
use crate::stats::{self, Random};

/// The jack-knife works within the basis, so it has at least this many vectors; smaller cohorts are solved exactly.
pub(super) const LEAST_BASIS: usize = 48;
const MOST_BASIS: usize = 240;
/// Iteration stops when each wanted vector's residual is below this share of its eigenvalue.
const TOLERANCE: f64 = 1e-3;
/// Single-precision products cannot resolve eigenvalues below this share of the largest.
const ROUNDING: f64 = 1e-5;

/// Where the samples are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    /// Among Haar coefficients, where broad changes weigh most.
    Wavelet,
    /// Probe by probe, as in a plain SVD.
    Plain,
}

impl Space {
    fn weigh(self, matrix: &Matrix, values: &[f32]) -> Vec<f32> {
        match self {
            Self::Wavelet => transforms(matrix, values).flat_map(|haar| haar.adjoint()).collect(),
            Self::Plain => values.to_vec(),
        }
    }

    fn energy(self, matrix: &Matrix, values: &[f32]) -> f64 {
        match self {
            Self::Wavelet => transforms(matrix, values).map(|haar| haar.energy()).sum(),
            Self::Plain => dot(values, values),
        }
    }
}

fn transforms(matrix: &Matrix, values: &[f32]) -> impl Iterator<Item = Haar> {
    matrix.probes.chromosomes().map(|(_, range)| Haar::mirrored(&values[range]).without_finest())
}

/// One direction in which the samples vary.
#[derive(Clone, Debug)]
pub struct Component {
    /// Its share of the variance.
    pub share: f64,
    /// How much of it each sample carries, with mean 0 and standard deviation 1.
    pub loadings: Vec<f64>,
    /// The change at each probe, in log2 units, for a loading of 1.
    pub profile: Vec<f32>,
}

/// The leading components of a matrix.
#[derive(Clone, Debug, Default)]
pub struct Decomposition {
    /// From the largest share down; fewer than were asked for if the samples vary in fewer ways.
    pub components: Vec<Component>,
    /// The samples' coordinates along the components, and along further directions after them.
    pub(super) scores: Vec<Vec<f64>>,
}

/// Finds up to `count` components.
pub fn decompose(matrix: &Matrix, space: Space, count: usize) -> Decomposition {
    let mut centred = vec![0.0; matrix.mean.len()];
    let energy = |sample| {
        matrix.centre(sample, &mut centred);
        space.energy(matrix, &centred)
    };
    let total: f64 = (0..matrix.samples()).map(energy).sum();
    let gram_times = |block: &[Vec<f64>]| {
        let weighed: Vec<_> = matrix.combine(block).iter().map(|profile| space.weigh(matrix, profile)).collect();
        matrix.project(&weighed)
    };
    let (values, mut vectors) = leading_eigenvectors(matrix.samples(), count, gram_times);
    let kept = &vectors[..count.min(vectors.len())];
    let profiles: Vec<_> = kept.chunks(BLOCK).flat_map(|block| matrix.combine(block)).collect();
    let (weighed_mean, spread) = (space.weigh(matrix, &matrix.mean), (matrix.samples() as f64 - 1.0).sqrt());
    let component = |((profile, vector), value): ((Vec<f32>, &mut Vec<f64>), &f64)| {
        // The sign points from the neutral genome towards the samples that lie farthest from it.
        let offset = dot(&weighed_mean, &profile) / value;
        let sign = vector.iter().map(|entry| (entry + offset).powi(3)).sum::<f64>().signum();
        vector.iter_mut().for_each(|entry| *entry *= sign);
        let profile = profile.iter().map(|level| level * (sign / spread) as f32).collect();
        Component { share: value / total, loadings: scaled(vector, spread), profile }
    };
    let components = profiles.into_iter().zip(&mut vectors).zip(&values).map(component).collect();
    let scores = vectors.iter().zip(&values).map(|(vector, value)| scaled(vector, value.sqrt())).collect();
    Decomposition { components, scores }
}

fn scaled(vector: &[f64], factor: f64) -> Vec<f64> {
    vector.iter().map(|entry| entry * factor).collect()
}

pub(super) fn inner(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(x, y)| x * y).sum()
}

fn add_scaled(sum: &mut [f64], vector: &[f64], factor: f64) {
    sum.iter_mut().zip(vector).for_each(|(sum, entry)| *sum += factor * entry);
}

pub(super) fn weighted_sum<'a>(vectors: &[Vec<f64>], weights: impl IntoIterator<Item = &'a f64>) -> Vec<f64> {
    let mut sum = vec![0.0; vectors.first().map_or(0, Vec::len)];
    vectors.iter().zip(weights).for_each(|(vector, &weight)| add_scaled(&mut sum, vector, weight));
    sum
}

/// The part of `vector` with mean zero that is new to the basis, at unit length; a random one if nothing is new.
fn new_direction(mut vector: Vec<f64>, basis: &[Vec<f64>], random: &mut Random) -> Vec<f64> {
    loop {
        let length_before = inner(&vector, &vector).sqrt();
        // The second sweep removes what rounding left of the first.
        for _ in 0..2 {
            let centre = stats::mean(&vector);
            vector.iter_mut().for_each(|entry| *entry -= centre);
            for known in basis {
                let along = inner(&vector, known);
                add_scaled(&mut vector, known, -along);
            }
        }
        let length = inner(&vector, &vector).sqrt();
        if length > 1e-9 * length_before {
            return scaled(&vector, length.recip());
        }
        vector.fill_with(|| stats::standard_normal(random));
    }
}

/// Eigenvalues and eigenvectors of a centred Gram matrix, of which the first `count` have converged.
fn leading_eigenvectors(
    size: usize,
    count: usize,
    times: impl Fn(&[Vec<f64>]) -> Vec<Vec<f64>>,
) -> (Vec<f64>, Vec<Vec<f64>>) {
    let (mut random, most) = (stats::random_for(0, 0), size.saturating_sub(1).min(MOST_BASIS));
    let (mut basis, mut images, mut projected) = (Vec::new(), Vec::<Vec<f64>>::new(), Vec::<Vec<f64>>::new());
    let mut block = vec![vec![0.0; size]; BLOCK];
    loop {
        let first = basis.len();
        for vector in block.into_iter().take(most - first) {
            basis.push(new_direction(vector, &basis, &mut random));
        }
        block = times(&basis[first..]);
        for image in &block {
            images.push(image.clone());
            projected.push(basis[..images.len()].iter().map(|known| inner(known, image)).collect());
        }
        if basis.len() < most.min(LEAST_BASIS) {
            continue;
        }
        let small =
            Array2::from_shape_fn([basis.len(); 2], |(row, column)| projected[row.max(column)][row.min(column)]);
        let Some((mut values, weights)) = stats::symmetric_eigen(small.view()) else { return Default::default() };
        let floor = ROUNDING * values[0].abs();
        values.retain(|&value| value > floor);
        let vector = |index: usize| weighted_sum(&basis, weights.column(index));
        let has_converged = |(index, &value): (usize, &f64)| {
            let mut residual = weighted_sum(&images, weights.column(index));
            add_scaled(&mut residual, &vector(index), -value);
            inner(&residual, &residual).sqrt() <= TOLERANCE * value + floor
        };
        if basis.len() == most || values.iter().enumerate().take(count).all(has_converged) {
            values.truncate(LEAST_BASIS.max(count));
            let vectors = (0..values.len()).map(vector).collect();
            return (values, vectors);
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;
    use crate::genome::{Chromosome, Locus};
    use crate::model::Probes;

    /// Two chromosomes of 90 and 37 probes. Every third sample loses the first 40 probes, every fourth gains the last 37.
    pub fn simulated(samples: usize, seed: u64) -> (Probes, Vec<Vec<f32>>) {
        let loci =
            (0..127).map(|at| Locus::new(Chromosome::Numbered(1 + u8::from(at >= 90)), at + 1, at + 1)).collect();
        let mut random = stats::random_for(seed, 0);
        let mut value = |sample: usize, probe: usize| {
            let (is_lost, is_gained) =
                (sample.is_multiple_of(3) && probe < 40, sample.is_multiple_of(4) && probe >= 90);
            0.4 * f32::from(is_gained) - 0.8 * f32::from(is_lost) + 0.3 * stats::standard_normal(&mut random) as f32
        };
        let rows = (0..samples).map(|sample| (0..127).map(|probe| value(sample, probe)).collect()).collect();
        (Probes { loci, names: Vec::new() }, rows)
    }

    pub fn decomposed(probes: &Probes, rows: &[Vec<f32>], space: Space) -> Decomposition {
        let rows: Vec<_> = rows.iter().map(Vec::as_slice).collect();
        decompose(&Matrix::new(probes, &rows, |_| true), space, 3)
    }

    /// The paper's route: every coefficient of every sample, centred, then the whole Gram matrix.
    fn brute_force(rows: &[Vec<f32>], space: Space) -> (Vec<f64>, Array2<f64>) {
        let coefficients = |values: &[f32]| {
            let haar = Haar::mirrored(values);
            if space == Space::Plain { values.to_vec() } else { [haar.details[1..].concat(), haar.scaling].concat() }
        };
        let flat: Vec<_> =
            rows.iter().flat_map(|row| [coefficients(&row[..90]), coefficients(&row[90..])].concat()).collect();
        let all = Array2::from_shape_vec((rows.len(), flat.len() / rows.len()), flat).unwrap().mapv(f64::from);
        let centred = &all - &all.mean_axis(ndarray::Axis(0)).unwrap();
        stats::symmetric_eigen(centred.dot(&centred.t()).view()).unwrap()
    }

    #[test]
    fn carriers_load_positively_on_the_change_they_carry() {
        let (probes, mut rows) = simulated(30, 1);
        rows[4][7] = f32::NAN;
        let first = &decomposed(&probes, &rows, Space::Wavelet).components[0];
        assert!(first.loadings.iter().enumerate().all(|(sample, &loading)| (loading > 0.0) == (sample % 3 == 0)));
        // A loss of 0.8 in a third of the samples has a standard deviation of 0.8 x 0.479.
        assert_abs_diff_eq!(stats::mean(&first.profile[..40]), -0.383, epsilon = 0.03);
    }

    #[test]
    fn samples_that_vary_in_few_ways_give_few_components() {
        let (probes, rows) = simulated(2, 1);
        let repeated = |kinds: usize| (0..60).map(|sample| rows[sample % kinds].clone()).collect::<Vec<_>>();
        assert_eq!(decomposed(&probes, &repeated(1), Space::Wavelet).components.len(), 0);
        assert_eq!(decomposed(&probes, &repeated(2), Space::Wavelet).components.len(), 1);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(12))]
        #[test]
        fn iteration_matches_the_full_decomposition(samples in 5..120usize, seed in 0..99u64, is_plain: bool) {
            let ((probes, rows), space) = (simulated(samples, seed), if is_plain { Space::Plain } else { Space::Wavelet });
            let (values, vectors) = brute_force(&rows, space);
            let components = decomposed(&probes, &rows, space).components;
            prop_assert_eq!(components.len(), 3);
            for (index, component) in components.iter().enumerate() {
                assert_abs_diff_eq!(component.share, values[index] / values.iter().sum::<f64>(), epsilon = 1e-5);
                prop_assert!(stats::correlation(&component.loadings, vectors.column(index)).abs() > 0.9999);
            }
        }

        #[test]
        fn the_order_of_the_samples_changes_no_sign(samples in 5..40usize, seed in 0..99u64) {
            let (probes, mut rows) = simulated(samples, seed);
            let forwards = decomposed(&probes, &rows, Space::Wavelet).components;
            rows.reverse();
            for (forwards, backwards) in forwards.iter().zip(decomposed(&probes, &rows, Space::Wavelet).components) {
                assert_abs_diff_eq!(forwards.profile[..], backwards.profile[..], epsilon = 1e-3);
            }
        }
    }
}
