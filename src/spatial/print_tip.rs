//! The methods from expression arrays that the paper compares with its own. Each returns the effect to subtract.

use itertools::{Itertools, iproduct};

use super::{Channel, Grid, Slide, loess};
use crate::stats::median;

const INTENSITY_SPAN: f64 = 0.4;
/// The moving median takes 11 rows by 11 columns.
const MEDIAN_REACH: usize = 5;

/// The spots of each block, row by row.
fn blocks(slide: &Slide) -> impl Iterator<Item = Vec<usize>> {
    let Slide { grid, block, .. } = *slide;
    let corners = iproduct!((0..grid.rows).step_by(block.rows), (0..grid.columns).step_by(block.columns));
    corners.map(move |(top, left)| block.places().map(|(column, row)| grid.index(left + column, top + row)).collect())
}

/// Within each block, the median of a spot's row plus that of its column, less that of the block.
pub fn block_effect(slide: &Slide, log2: &[f32]) -> Vec<f32> {
    let (mut effect, width) = (vec![f32::NAN; log2.len()], slide.block.columns);
    for spots in blocks(slide) {
        let values: Vec<f32> = spots.iter().map(|&spot| log2[spot]).collect();
        let rows = values.chunks(width).map(median).collect_vec();
        let columns = (0..width).map(|column| median(values[column..].iter().step_by(width))).collect_vec();
        let overall = median(&values);
        for (spot, (column, row)) in spots.into_iter().zip(slide.block.places()) {
            effect[spot] = (rows[row] + columns[column] - overall) as f32;
        }
    }
    effect
}

/// Within each block, the LOESS curve of the ratio against the mean log intensity (Yang et al. 2002).
pub fn intensity_effect(slide: &Slide, reference: &Channel, log2: &[f32]) -> Vec<f32> {
    let mut effect = vec![f32::NAN; log2.len()];
    // The raw ratio gives the test's intensity, which not every file holds.
    let intensity = |spot: usize| f64::from(libm::log2f(reference.net(spot)) + slide.log2[spot] / 2.0);
    for mut spots in blocks(slide) {
        spots.retain(|&spot| intensity(spot).is_finite());
        let (places, values): (Vec<_>, Vec<_>) = spots.iter().map(|&spot| ([intensity(spot), 0.0], log2[spot])).unzip();
        spots.iter().zip(loess::smooth(&places, &values, INTENSITY_SPAN)).for_each(|(&spot, fit)| effect[spot] = fit);
    }
    effect
}

/// The median of the square around each spot that has a value (Khojasteh et al. 2005).
pub fn moving_median(grid: Grid, log2: &[f32]) -> Vec<f32> {
    let around =
        |centre: usize, length: usize| centre.saturating_sub(MEDIAN_REACH)..length.min(centre + MEDIAN_REACH + 1);
    let window = |column, row| {
        around(row, grid.rows).flat_map(move |row| &log2[grid.index(0, row)..][around(column, grid.columns)])
    };
    let at =
        |((column, row), value): (_, &f32)| if value.is_nan() { f32::NAN } else { median(window(column, row)) as f32 };
    grid.places().zip(log2).map(at).collect()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    const GRID: Grid = Grid { columns: 20, rows: 10 };

    fn two_blocks(log2: Vec<f32>) -> Slide {
        Slide { grid: GRID, block: Grid { columns: 10, rows: 10 }, log2, ..Slide::default() }
    }

    #[test]
    fn effects_of_rows_and_columns_are_found_within_each_block() {
        let effect = |(column, row): (usize, usize)| (column % 7) as f32 + (row * (1 + column / 10)) as f32 / 8.0;
        let slide = two_blocks(GRID.places().map(effect).collect());
        let left: Vec<f32> =
            block_effect(&slide, &slide.log2).iter().zip(&slide.log2).map(|(fit, value)| value - fit).collect();
        for block in blocks(&slide) {
            assert!(block.iter().all(|&spot| (left[spot] - left[block[0]]).abs() < 1e-5));
        }
    }

    #[test]
    fn each_block_gets_its_own_curve_against_intensity() {
        let intensity = |spot: usize| 8.0 + (spot * 37 % 101) as f32 / 20.0;
        let ratio = |spot: usize| if spot % 20 < 10 { 0.2 } else { -0.1 } * (intensity(spot) - 10.0);
        let slide = two_blocks((0..200).map(ratio).collect());
        let foreground = (0..200).map(|spot| libm::exp2f(intensity(spot) - ratio(spot) / 2.0)).collect();
        let reference = Channel { foreground, background: vec![0.0; 200] };
        assert_abs_diff_eq!(intensity_effect(&slide, &reference, &slide.log2)[..], slide.log2[..], epsilon = 1e-3);
    }

    #[test]
    fn the_moving_median_reaches_five_spots_each_way() {
        let medians = moving_median(GRID, &GRID.places().map(|(column, _)| column as f32).collect::<Vec<_>>());
        assert_eq!([medians[0], medians[9], medians[199]], [2.5, 9.0, 16.5]);
    }
}
