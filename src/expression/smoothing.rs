//! The Gaussian Nadaraya-Watson average along a chromosome (equation 2.3 of Chen and Hung 2013).

use itertools::izip;

use crate::genome::Locus;
use crate::model::Probes;

/// Genes are shared out between the points of a grid this much finer than the kernel, which takes linear time and
/// changes the average by about a thousandth of the genes' spread.
const POINTS_PER_BANDWIDTH: f64 = 10.0;
/// The kernel is cut off at four standard deviations.
const REACH: usize = 40;

/// At each gene with a value, the average of those on its chromosome, weighted by a Gaussian of their distance.
/// `bandwidth` is its standard deviation in bases.
pub fn smooth(probes: &Probes, values: &[f32], bandwidth: f64) -> Vec<f32> {
    let kernel = std::array::from_fn(|point| {
        let distance = (point as f64 - REACH as f64) / POINTS_PER_BANDWIDTH;
        libm::exp(-0.5 * distance * distance)
    });
    let step = bandwidth / POINTS_PER_BANDWIDTH;
    probes
        .chromosomes()
        .flat_map(|(_, genes)| along(&probes.loci[genes.clone()], &values[genes], step, &kernel))
        .collect()
}

fn along(loci: &[Locus], values: &[f32], step: f64, kernel: &[f64; 2 * REACH + 1]) -> Vec<f32> {
    let on_grid = |locus: &Locus| {
        let position = f64::from(locus.middle() - loci[0].middle()) / step;
        (position as usize, position.fract())
    };
    let places: Vec<(usize, f64)> = loci.iter().map(on_grid).collect();
    let points = places.last().map_or(0, |(point, _)| point + 2);
    // Each point holds a weighted sum and its weight.
    let mut grid = vec![[0.0; 2]; points + 2 * REACH];
    for (&(point, beyond), &value) in izip!(&places, values).filter(|(_, value)| !value.is_nan()) {
        for (point, share) in [(point, 1.0 - beyond), (point + 1, beyond)] {
            grid[REACH + point][0] += share * f64::from(value);
            grid[REACH + point][1] += share;
        }
    }
    let average = |window: &[[f64; 2]]| {
        let add = |[sum, total]: [f64; 2], (point, weight): (&[f64; 2], &f64)| {
            [sum + weight * point[0], total + weight * point[1]]
        };
        let [sum, total] = izip!(window, kernel).fold([0.0; 2], add);
        sum / total
    };
    let averages: Vec<f64> = grid.windows(kernel.len()).map(average).collect();
    let at_gene = |(&(point, beyond), value): (&(usize, f64), &f32)| match value.is_nan() {
        true => f32::NAN,
        false => ((1.0 - beyond) * averages[point] + beyond * averages[point + 1]) as f32,
    };
    izip!(&places, values).map(at_gene).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::genome::Chromosome;

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]
        #[test]
        fn the_grid_gives_the_exact_average(
            genes in prop::collection::btree_map((1..3u8, 1..90_000_000u32), prop::option::weighted(0.9, -1.0..1.0f32), 1..150),
            bandwidth in 1e6..2e7,
        ) {
            let loci: Vec<_> = genes.keys().map(|&(number, at)| Locus::new(Chromosome::Numbered(number), at, at)).collect();
            let values: Vec<f32> = genes.values().map(|value| value.unwrap_or(f32::NAN)).collect();
            let smoothed = smooth(&Probes { loci: loci.clone(), names: Vec::new() }, &values, bandwidth);
            for (here, found, own) in izip!(&loci, smoothed, &values) {
                let (mut sum, mut total) = (0.0, 0.0);
                for (there, &value) in izip!(&loci, &values) {
                    if there.chromosome == here.chromosome && !value.is_nan() {
                        let distance = f64::from(there.start.abs_diff(here.start)) / bandwidth;
                        sum += libm::exp(-0.5 * distance * distance) * f64::from(value);
                        total += libm::exp(-0.5 * distance * distance);
                    }
                }
                prop_assert_eq!(found.is_nan(), own.is_nan());
                prop_assert!(own.is_nan() || (f64::from(found) - sum / total).abs() < 0.005);
            }
        }
    }
}
