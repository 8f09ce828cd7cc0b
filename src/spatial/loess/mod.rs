//! Robust local linear regression over the plane (LOESS; Cleveland and Grosse 1991).
//!
//! Planes are fitted only at the corners of a k-d tree's cells and interpolated between them, as R's `loess` does by
//! default. The number of corners depends on the span alone, so time and memory are linear in the number of points.

mod cells;

use std::ops::Range;

use cells::{Observation, Point, Tiling, Vertex};

use super::Grid;
use crate::stats::{median, variance};

/// The share of the spots that each local fit uses, in the paper.
pub const SPAN: f64 = 0.03;
/// With fewer spots than this, a local fit follows chance clusters of gained clones rather than the slide.
const FEWEST_SPOTS: f64 = 150.0;
const FEWEST_NEIGHBOURS: usize = 20;
const REWEIGHTINGS: usize = 2;
const CELLS_PER_NEIGHBOURHOOD: usize = 5;

/// The spatial trend of a signal at every spot, those where the signal is missing included.
pub fn trend(grid: Grid, signal: &[f32], span: f64) -> Vec<f32> {
    let places: Vec<Point> = grid.places().map(|(column, row)| [column as f64, row as f64]).collect();
    smooth(&places, signal, span.max(FEWEST_SPOTS / signal.iter().filter(|value| value.is_finite()).count() as f64))
}

/// The fit at every place, from the places that have a value; all NaN if none has. For a curve, keep y constant.
pub(super) fn smooth(places: &[Point], values: &[f32], span: f64) -> Vec<f32> {
    let known = places.iter().zip(values).filter(|(_, value)| value.is_finite());
    let mut observations: Vec<_> = known.map(|(&at, &value)| Observation { at, value: value.into() }).collect();
    if observations.is_empty() {
        return vec![f32::NAN; places.len()];
    }
    let units = [0, 1].map(|axis| trimmed_deviation(observations.iter().map(|each| each.at[axis]).collect()));
    let scaled = |at: Point| [at[0] / units[0], at[1] / units[1]];
    observations.iter_mut().for_each(|each| each.at = scaled(each.at));

    let neighbours = ((observations.len() as f64 * span) as usize).max(FEWEST_NEIGHBOURS).min(observations.len());
    let mut tiling = Tiling::new(&mut observations, neighbours / CELLS_PER_NEIGHBOURHOOD);
    let neighbourhoods = neighbourhoods(&tiling, &observations, neighbours);
    let mut trust = vec![1.0; observations.len()];
    for pass in 0..=REWEIGHTINGS {
        if pass > 0 {
            trust = bisquare_weights(&tiling, &observations);
        }
        for (vertex, neighbourhood) in tiling.vertices.iter_mut().zip(&neighbourhoods) {
            *vertex = fit_plane(vertex.at, neighbourhood, &observations, &trust).unwrap_or(*vertex);
        }
    }
    places.iter().map(|&at| tiling.at(scaled(at)) as f32).collect()
}

/// The standard deviation without the outer tenths, which makes the two axes comparable.
fn trimmed_deviation(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let trimmed = values.len().div_ceil(10);
    let deviation = values.get(trimmed..values.len() - trimmed).map_or(f64::NAN, |kept| variance(kept).sqrt());
    if deviation > 1e-9 { deviation } else { 1.0 }
}

/// The observations that one vertex is fitted to.
struct Neighbourhood {
    radius: f64,
    /// Runs of observations that include all within the radius.
    runs: Vec<Range<usize>>,
}

fn squared_distance(from: Point, to: Point) -> f64 {
    (from[0] - to[0]) * (from[0] - to[0]) + (from[1] - to[1]) * (from[1] - to[1])
}

/// The runs of observations whose cells come within a radius.
fn runs_within(tiling: &Tiling, centre: Point, radius: f64) -> impl Iterator<Item = Range<usize>> {
    let nearest =
        move |[least, most]: [Point; 2]| [centre[0].clamp(least[0], most[0]), centre[1].clamp(least[1], most[1])];
    let near =
        tiling.cells.iter().filter(move |cell| squared_distance(centre, nearest(cell.bounds)) <= radius * radius);
    near.map(|cell| cell.observations.clone())
}

impl Neighbourhood {
    /// The `count` observations nearest to a place, looked for within `reach` at first.
    // A browser switches to optimised code only when a function is next called, so this and `fit_plane` stay calls.
    #[inline(never)]
    fn around(centre: Point, count: usize, mut reach: f64, tiling: &Tiling, observations: &[Observation]) -> Self {
        let mut distances = Vec::with_capacity(2 * count);
        while distances.len() < count {
            distances.clear();
            for run in runs_within(tiling, centre, reach) {
                let all = observations[run].iter().map(|each| squared_distance(centre, each.at));
                distances.extend(all.filter(|&distance| distance <= reach * reach));
            }
            reach *= 1.5;
        }
        // A hair wider, so that points which all lie at one distance keep some weight.
        let radius = distances.select_nth_unstable_by(count - 1, f64::total_cmp).1.sqrt() * (1.0 + 1e-6) + 1e-9;
        Self { radius, runs: runs_within(tiling, centre, radius).collect() }
    }
}

fn neighbourhoods(tiling: &Tiling, observations: &[Observation], count: usize) -> Vec<Neighbourhood> {
    let mut found = Vec::<Neighbourhood>::new();
    for vertex in &tiling.vertices {
        let reach = found.last().map_or(0.1, |previous| 1.1 * previous.radius);
        found.push(Neighbourhood::around(vertex.at, count, reach, tiling, observations));
    }
    found
}

/// The weighted least-squares plane; `None` if no neighbour has any weight.
#[inline(never)]
fn fit_plane(at: Point, neighbourhood: &Neighbourhood, observations: &[Observation], trust: &[f64]) -> Option<Vertex> {
    let per_radius = 1.0 / neighbourhood.radius;
    let mut sums = [0.0; 9];
    for run in &neighbourhood.runs {
        for (each, trust) in observations[run.clone()].iter().zip(&trust[run.clone()]) {
            let (x, y, z) = ((each.at[0] - at[0]) * per_radius, (each.at[1] - at[1]) * per_radius, each.value);
            let squared = x * x + y * y;
            if squared < 1.0 {
                let closeness = 1.0 - squared * squared.sqrt();
                let weight = trust * closeness * closeness * closeness;
                let terms = [1.0, x, y, z, x * x, x * y, y * y, x * z, y * z];
                sums = std::array::from_fn(|term| sums[term] + weight * terms[term]);
            }
        }
    }
    let [_, x, y, z, xx, xy, yy, xz, yz] = sums.map(|sum| sum / sums[0]);
    // The ridge levels the plane in any direction along which the neighbours do not spread.
    const RIDGE: f64 = 1e-7;
    let (xx, xy, yy, xz, yz) = (xx - x * x + RIDGE, xy - x * y, yy - y * y + RIDGE, xz - x * z, yz - y * z);
    let slope = [xz * yy - yz * xy, yz * xx - xz * xy].map(|part| part / (xx * yy - xy * xy));
    let value = z - slope[0] * x - slope[1] * y;
    value.is_finite().then(|| Vertex { at, value, slope: slope.map(|slope| slope * per_radius) })
}

/// Weights that fall to zero at six times the median residual.
fn bisquare_weights(tiling: &Tiling, observations: &[Observation]) -> Vec<f64> {
    let mut residuals = Vec::with_capacity(observations.len());
    for cell in &tiling.cells {
        let members = &observations[cell.observations.clone()];
        residuals.extend(members.iter().map(|each| (each.value - tiling.within(cell, each.at)).abs()));
    }
    let limit = (6.0 * median(&residuals)).max(1e-9);
    let weight = |residual: f64| (1.0 - (residual / limit) * (residual / limit)).max(0.0);
    residuals.into_iter().map(|residual| weight(residual) * weight(residual)).collect()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_trend_matches_r_despite_outliers_and_gaps() {
        // d <- expand.grid(x = 1:40, y = 1:50); i <- 0:1999
        // d$z <- sin(d$x / 6) * cos(d$y / 9) / 2 + (i * 7919) %% 101 / 500 + 3 * (i %% 97 == 0); d$z[i %% 13 == 5] <- NA
        // predict(loess(z ~ x + y, d, span = 0.1, degree = 1, family = "symmetric", iterations = 3), d)
        let grid = Grid { columns: 40, rows: 50 };
        let value = |(spot, (column, row)): (usize, (usize, usize))| {
            let wave = libm::sinf((column + 1) as f32 / 6.0) * libm::cosf((row + 1) as f32 / 9.0) / 2.0;
            let disturbance = (spot * 7919 % 101) as f32 / 500.0 + if spot % 97 == 0 { 3.0 } else { 0.0 };
            if spot % 13 == 5 { f32::NAN } else { wave + disturbance }
        };
        let trend = trend(grid, &grid.places().enumerate().map(value).collect::<Vec<_>>(), 0.1);
        let expected = [0.3172, 0.4747, 0.1548, 0.0392, 0.2447, 0.1418, 0.0969];
        assert_abs_diff_eq!(
            [0, 5, 97, 613, 1020, 1555, 1999].map(|spot| trend[spot])[..],
            expected[..],
            epsilon = 0.005
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(48))]
        #[test]
        fn a_plane_is_its_own_trend(columns in 1..40usize, rows in 1..40usize, slopes in [-0.1..0.1f32, -0.1..0.1f32]) {
            let grid = Grid { columns, rows };
            let plane: Vec<f32> = grid.places().map(|(x, y)| 8.0 + slopes[0] * x as f32 + slopes[1] * y as f32).collect();
            prop_assert!(trend(grid, &plane, SPAN).iter().zip(&plane).all(|(fit, truth)| (fit - truth).abs() < 1e-3));
        }

        #[test]
        fn any_value_gives_a_trend_everywhere(
            values in prop::collection::vec(prop::option::weighted(0.2, -3.0..3.0f32), 240),
            columns in prop::sample::select(vec![1usize, 2, 15, 240]),
        ) {
            let signal: Vec<f32> = values.iter().map(|value| value.unwrap_or(f32::NAN)).collect();
            let grid = Grid { columns, rows: 240 / columns };
            prop_assert!(trend(grid, &signal, SPAN).iter().all(|fit| fit.is_finite()));
        }
    }
}
