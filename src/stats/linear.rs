use nalgebra::{DMatrix, SymmetricEigen};
use ndarray::{Array2, ArrayView2};

fn dense(matrix: ArrayView2<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[[row, column]])
}

/// Solves `matrix * x = right` for each column of `right`; `None` if the matrix is not positive definite.
pub fn solve_positive_definite(matrix: ArrayView2<f64>, right: ArrayView2<f64>) -> Option<Array2<f64>> {
    let solution = dense(matrix).cholesky()?.solve(&dense(right));
    Some(Array2::from_shape_fn(right.dim(), |index| solution[index]))
}

/// Eigenvalues from the largest down, and the eigenvectors as columns. Cubic time: for up to a few hundred rows.
/// `None` if the matrix is empty or not finite.
pub fn symmetric_eigen(matrix: ArrayView2<f64>) -> Option<(Vec<f64>, Array2<f64>)> {
    if matrix.is_empty() || !matrix.iter().all(|value| value.is_finite()) {
        return None;
    }
    let eigen = SymmetricEigen::try_new(dense(matrix), f64::EPSILON, 100 * matrix.nrows())?;
    let mut order: Vec<usize> = (0..matrix.nrows()).collect();
    order.sort_by(|&left, &right| eigen.eigenvalues[right].total_cmp(&eigen.eigenvalues[left]));
    let vectors = Array2::from_shape_fn(matrix.dim(), |(row, column)| eigen.eigenvectors[(row, order[column])]);
    Some((order.iter().map(|&index| eigen.eigenvalues[index]).collect(), vectors))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::array;

    use super::*;

    #[test]
    fn a_two_by_two_matrix_gives_the_textbook_answers() {
        let matrix = array![[2.0, 1.0], [1.0, 2.0]];
        let (values, vectors) = symmetric_eigen(matrix.view()).unwrap();
        assert_abs_diff_eq!(values[..], [3.0, 1.0][..], epsilon = 1e-12);
        assert_abs_diff_eq!(vectors[[0, 0]], vectors[[1, 0]], epsilon = 1e-12);
        let solution = solve_positive_definite(matrix.view(), array![[4.0], [5.0]].view()).unwrap();
        assert_abs_diff_eq!(solution.as_slice().unwrap(), &[1.0, 2.0][..], epsilon = 1e-12);
    }
}
