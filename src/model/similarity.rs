//! An order of samples in which neighbours have similar arms.

use itertools::{Itertools, izip};
use wide::f32x4;

use super::Sample;

/// The tree compares all pairs, so a larger cohort is clustered in parts.
const LARGEST_TREE: usize = 3000;

/// The leaves of Ward's tree on the autosomal arm ratios, as indices.
pub fn clustered(samples: &[Sample]) -> Vec<usize> {
    let parts = samples.chunks(LARGEST_TREE).map(|part| leaves(&part.iter().map(arm_ratios).collect_vec()));
    parts
        .enumerate()
        .flat_map(|(part, leaves)| leaves.into_iter().map(move |leaf| part * LARGEST_TREE + leaf))
        .collect()
}

fn arm_ratios(sample: &Sample) -> Vec<f32x4> {
    let arms = sample.calls.arms.iter().filter(|arm| arm.locus.chromosome.is_autosome());
    let ratios = arms.map(|arm| if arm.log2.is_finite() { arm.log2.clamp(-1.0, 1.0) } else { 0.0 });
    ratios.chain([0.0; 3]).tuples().map(|(a, b, c, d)| f32x4::from([a, b, c, d])).collect()
}

fn distance(left: &[f32x4], right: &[f32x4]) -> f32 {
    let [a, b, c, d] = izip!(left, right).fold(f32x4::ZERO, |sum, (&x, &y)| sum + (x - y) * (x - y)).to_array();
    ((a + b) + (c + d)).sqrt()
}

fn leaves(vectors: &[Vec<f32x4>]) -> Vec<usize> {
    let mut distances = Vec::with_capacity(vectors.len() * vectors.len() / 2);
    for (index, left) in vectors.iter().enumerate() {
        distances.extend(vectors[index + 1..].iter().map(|right| distance(left, right)));
    }
    let mut clusters = (0..vectors.len()).map(|index| vec![index]).collect_vec();
    for step in kodama::linkage(&mut distances, vectors.len(), kodama::Method::Ward).steps() {
        let joined = [step.cluster1, step.cluster2].map(|cluster| std::mem::take(&mut clusters[cluster]));
        clusters.push(joined.concat());
    }
    clusters.pop().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_interleaved_kinds_are_drawn_apart() {
        let vectors = [0.0, 1.0, 0.1, 0.9, -0.1, 1.1].map(|level| vec![f32x4::splat(level)]);
        assert_eq!(leaves(&vectors).iter().map(|leaf| leaf % 2).dedup().count(), 2);
    }
}
