//! Products of long vectors, and ridge regression on them.
//!
//! The products are written out because library kernels sum in an order that depends on the processor. A vector's
//! result never depends on which others are passed with it.

use std::array::from_fn;

use itertools::izip;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};
use wide::f32x4;

use crate::base::{Packed, Pool};
use crate::stats::{mean, solve_positive_definite};

/// The genes handled at a time, so that this stretch of every vector stays in the cache.
const TILE: usize = 512;

/// The stretch of a group of vectors that starts at `first`, in fours. Past the last vector, that one is repeated.
#[inline(always)]
fn group<'a, const COUNT: usize>(vectors: &[&'a [f32]], first: usize, start: usize) -> [&'a [[f32; 4]]; COUNT] {
    from_fn(|offset| {
        let vector = vectors[(first + offset).min(vectors.len() - 1)];
        vector[start..vector.len().min(start + TILE)].as_chunks().0
    })
}

fn slices(vectors: &[impl AsRef<[f32]>]) -> Vec<&[f32]> {
    vectors.iter().map(AsRef::as_ref).collect()
}

#[inline(always)]
fn block_of_products([top, bottom]: [&[[f32; 4]]; 2], [a, b, c, d]: [&[[f32; 4]]; 4]) -> [[f32x4; 4]; 2] {
    let [mut upper, mut lower] = [[f32x4::ZERO; 4]; 2];
    let count = top.len();
    let (bottom, a, b, c, d) = (&bottom[..count], &a[..count], &b[..count], &c[..count], &d[..count]);
    for at in 0..count {
        let (x, y) = (f32x4::from_array(top[at]), f32x4::from_array(bottom[at]));
        let (a, b, c, d) =
            (f32x4::from_array(a[at]), f32x4::from_array(b[at]), f32x4::from_array(c[at]), f32x4::from_array(d[at]));
        upper = [upper[0] + x * a, upper[1] + x * b, upper[2] + x * c, upper[3] + x * d];
        lower = [lower[0] + y * a, lower[1] + y * b, lower[2] + y * c, lower[3] + y * d];
    }
    [upper, lower]
}

/// The dot product of each left vector with at least the right ones before `wanted(row)`.
fn some_products(left: &[&[f32]], right: &[&[f32]], wanted: impl Fn(usize) -> usize) -> Array2<f64> {
    let length = left.first().map_or(0, |vector| vector.len());
    let mut sums = Array2::from_shape_fn((left.len(), right.len()), |(row, column)| {
        (length - length % 4..length).map(|at| f64::from(left[row][at] * right[column][at])).sum()
    });
    for start in (0..length).step_by(TILE) {
        for row in (0..left.len()).step_by(2) {
            for column in (0..wanted(row + 1).min(right.len())).step_by(4) {
                let block = block_of_products(group(left, row, start), group(right, column, start));
                for (row, lanes) in (row..left.len()).zip(block) {
                    for (column, lanes) in (column..right.len()).zip(lanes) {
                        let [a, b, c, d] = lanes.to_array();
                        sums[[row, column]] += f64::from((a + b) + (c + d));
                    }
                }
            }
        }
    }
    sums
}

/// The dot products of vectors with each other, under a weight for each gene.
pub fn gram(vectors: &[impl AsRef<[f32]>], weights: &[f32]) -> Array2<f64> {
    let vectors = slices(vectors);
    let weighted: Vec<Vec<f32>> =
        vectors.iter().map(|row| izip!(*row, weights).map(|(x, w)| x * w).collect()).collect();
    let lower = some_products(&slices(&weighted), &vectors, |row| row + 1);
    Array2::from_shape_fn(lower.dim(), |(row, column)| lower[[row.max(column), row.min(column)]])
}

/// Adds to each target the basis vectors, weighted by that target's row of `coefficients`.
pub fn add_combinations(targets: &mut [Vec<f32>], coefficients: ArrayView2<f64>, basis: &[impl AsRef<[f32]>]) {
    let (basis, length) = (slices(basis), targets.first().map_or(0, Vec::len));
    let coefficients = coefficients.mapv(|coefficient| coefficient as f32);
    for start in (0..length).step_by(TILE) {
        for (target, coefficients) in izip!(&mut *targets, coefficients.rows()) {
            let (tile, rest) = target[start..length.min(start + TILE)].as_chunks_mut::<4>();
            let count = tile.len();
            for first in (0..basis.len()).step_by(8) {
                let k: [f32x4; 8] = from_fn(|at| f32x4::splat(coefficients.get(first + at).copied().unwrap_or(0.0)));
                let vectors = group::<8>(&basis, first, start).map(|vector| &vector[..count]);
                for at in 0..count {
                    let term = |index: usize| k[index] * f32x4::from_array(vectors[index][at]);
                    let sum = ((term(0) + term(1)) + (term(2) + term(3))) + ((term(4) + term(5)) + (term(6) + term(7)));
                    tile[at] = (f32x4::from_array(tile[at]) + sum).to_array();
                }
            }
            for (value, at) in rest.iter_mut().zip(start + 4 * count..) {
                *value += izip!(coefficients, &basis).map(|(k, vector)| k * vector[at]).sum::<f32>();
            }
        }
    }
}

/// For each row of `coefficients`, that combination of the basis vectors, on all cores.
pub async fn combinations(coefficients: &Array2<f64>, basis: &[Vec<f32>], pool: &Pool) -> Vec<Vec<f32>> {
    let length = basis.first().map_or(0, Vec::len);
    let tile = |index: usize| {
        basis.iter().map(|vector| Packed(vector[index * TILE..length.min((index + 1) * TILE)].to_vec())).collect()
    };
    let work = |coefficients: &Array2<f64>, tile: Vec<Packed>| -> Vec<Packed> {
        let basis: Vec<Vec<f32>> = tile.into_iter().map(|vector| vector.0).collect();
        let mut sums = vec![vec![0.0; basis[0].len()]; coefficients.nrows()];
        add_combinations(&mut sums, coefficients.view(), &basis);
        sums.into_iter().map(Packed).collect()
    };
    let tiles = pool.map(coefficients, length.div_ceil(TILE), tile, work).await;
    let joined = |row: usize| tiles.iter().map(|tile| &tile[row].0[..]).collect::<Vec<_>>().concat();
    (0..coefficients.nrows()).map(joined).collect()
}

/// The inverse of a positive definite matrix; should rounding have spoilt it, the inverse of its diagonal.
pub fn inverse(matrix: &Array2<f64>) -> Array2<f64> {
    solve_positive_definite(matrix.view(), Array2::eye(matrix.nrows()).view())
        .unwrap_or_else(|| Array2::from_diag(&matrix.diag().mapv(|value| 1.0 / value.max(1e-9))))
}

/// Weighted ridge regression across genes, prepared for many targets.
#[derive(Serialize, Deserialize)]
pub struct Regression {
    columns: Vec<Packed>,
    /// The weight of each gene.
    pub weights: Vec<f32>,
    inverse: Array2<f64>,
}

impl Regression {
    /// The ridge counts in genes of average weight.
    pub fn new(columns: Vec<Vec<f32>>, weights: Vec<f32>, ridge: f64) -> Self {
        let mut gram = gram(&columns, &weights);
        let penalty = ridge * mean(&weights);
        gram.diag_mut().mapv_inplace(|square| square + penalty);
        Self { inverse: inverse(&gram), columns: columns.into_iter().map(Packed).collect(), weights }
    }

    /// Fits each of `targets`, and subtracts the fit from the vector of `from` in the same place.
    pub fn subtract_fits(&self, mut targets: Vec<Vec<f32>>, from: &mut [Vec<f32>]) {
        for target in &mut targets {
            izip!(target, &self.weights).for_each(|(value, weight)| *value *= weight);
        }
        let products = some_products(&slices(&targets), &slices(&self.columns), |_| usize::MAX);
        let coefficients = Array2::from_shape_fn(products.dim(), |(target, column)| {
            -izip!(products.row(target), self.inverse.row(column)).map(|(x, y)| x * y).sum::<f64>()
        });
        add_combinations(from, coefficients.view(), &self.columns);
    }

    /// What the columns leave unexplained of one vector.
    pub fn residual(&self, target: Vec<f32>) -> Vec<f32> {
        let mut residual = [target.clone()];
        self.subtract_fits(vec![target], &mut residual);
        let [residual] = residual;
        residual
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::stats::{random_for, standard_normal};

    fn noise(seed: u64, count: usize, length: usize) -> Vec<Vec<f32>> {
        let mut random = random_for(seed, 0);
        (0..count).map(|_| (0..length).map(|_| standard_normal(&mut random) as f32).collect()).collect()
    }

    #[test]
    fn a_weighted_line_matches_r() {
        // residuals(lm(c(1, 3, 2, 6, 5) ~ I(0:4), weights = c(1, 2, 1, 2, 4)))
        let columns = vec![vec![1.0; 5], vec![0.0, 1.0, 2.0, 3.0, 4.0]];
        let regression = Regression::new(columns, vec![1.0, 2.0, 1.0, 2.0, 4.0], 0.0);
        let residual = regression.residual(vec![1.0, 3.0, 2.0, 6.0, 5.0]);
        approx::assert_abs_diff_eq!(residual[..], [-0.62745, 0.42157, -1.52941, 1.51961, -0.43137][..], epsilon = 1e-4);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(24))]
        #[test]
        fn tiled_products_match_plain_sums(count in 1..11usize, length in 1..1100usize, seed: u64) {
            let (vectors, weights) = (noise(seed, count, length), noise(!seed, 1, length).remove(0));
            let products = gram(&vectors, &weights);
            let mut combined = vec![vec![1.0; length]; count];
            add_combinations(&mut combined, products.view(), &vectors);
            for ((row, column), product) in products.indexed_iter() {
                let plain: f32 = izip!(&vectors[row], &vectors[column], &weights).map(|(x, y, w)| x * y * w).sum();
                prop_assert!((product - f64::from(plain)).abs() < 1e-2);
            }
            for (row, at) in itertools::iproduct!(0..count, 0..length) {
                let plain: f64 = izip!(products.row(row), &vectors).map(|(k, x)| k * f64::from(x[at])).sum();
                prop_assert!((f64::from(combined[row][at]) - 1.0 - plain).abs() < 1e-2);
            }
        }
    }
}
