//! GLAD's penalised likelihood, and the two choices that it makes: which breakpoints stay, and how many levels exist.

use itertools::Itertools;

use crate::segment::sums::Moments;

/// Steps of more noise SDs than this cost nothing.
const FREE_STEP: f64 = 6.0;
const MOST_CLUSTERS: usize = 8;

pub(super) struct Criterion {
    sigma: f64,
    /// The cost of a step of no height.
    step_price: f64,
}

impl Criterion {
    pub fn new(sigma: f64, lambda: f64, probes: usize) -> Self {
        Self { sigma, step_price: lambda * libm::log(probes as f64) }
    }

    /// The cost of groups in this order, each a step away from the one before.
    fn cost(&self, groups: &[Moments]) -> f64 {
        let misfit = |group: &Moments| {
            let variance = group.scatter() / group.count;
            if group.count < 2.0 { 0.0 } else { group.count * libm::log(variance.max(1e-4 * self.sigma * self.sigma)) }
        };
        let smallness = |pair: &[Moments]| {
            let height = (pair[1].mean() - pair[0].mean()).abs() / (FREE_STEP * self.sigma);
            let rest = (1.0 - height * height * height).max(0.0);
            rest * rest * rest
        };
        groups.iter().map(misfit).sum::<f64>() + self.step_price * groups.windows(2).map(smallness).sum::<f64>()
    }

    /// Merges the best pair of neighbouring regions while that lowers the cost. Returns the indices of the regions
    /// that still begin one.
    pub fn merge_regions(&self, mut regions: Vec<Moments>) -> Vec<usize> {
        let change = |regions: &[Moments], left: usize| {
            let (before, after) = (&regions[left.saturating_sub(1)..left], regions.get(left + 2..left + 3));
            let around = |middle: &[Moments]| self.cost(&[before, middle, after.unwrap_or_default()].concat());
            around(&[regions[left].plus(regions[left + 1])]) - around(&regions[left..left + 2])
        };
        let mut firsts: Vec<usize> = (0..regions.len()).collect();
        let mut changes: Vec<f64> = (1..regions.len()).map(|right| change(&regions, right - 1)).collect();
        while let Some(left) =
            changes.iter().copied().position_min_by(f64::total_cmp).filter(|&left| changes[left] < 0.0)
        {
            regions[left] = regions[left].plus(regions[left + 1]);
            regions.remove(left + 1);
            firsts.remove(left + 1);
            changes.remove(left);
            for near in left.saturating_sub(2)..(left + 2).min(changes.len()) {
                changes[near] = change(&regions, near);
            }
        }
        firsts
    }

    /// Clusters groups by centroid linkage. Returns each group's cluster, and the clusters from lowest to highest.
    pub fn cluster(&self, groups: &[Moments]) -> (Vec<usize>, Vec<Moments>) {
        let order: Vec<usize> =
            (0..groups.len()).sorted_by(|&a, &b| groups[a].mean().total_cmp(&groups[b].mean())).collect();
        let mut clusters: Vec<Moments> = order.iter().map(|&group| groups[group]).collect();
        let mut firsts: Vec<usize> = (0..groups.len()).collect();
        let mut best = (f64::INFINITY, Vec::new(), Vec::new());
        loop {
            if clusters.len() <= MOST_CLUSTERS {
                let cost = self.cost(&clusters) + if clusters.len() == 1 { self.step_price } else { 0.0 };
                if cost <= best.0 {
                    best = (cost, firsts.clone(), clusters.clone());
                }
            }
            let gaps = clusters.windows(2).map(|pair| pair[1].mean() - pair[0].mean());
            let Some(left) = gaps.position_min_by(f64::total_cmp) else { break };
            clusters[left] = clusters[left].plus(clusters[left + 1]);
            clusters.remove(left + 1);
            firsts.remove(left + 1);
        }
        let mut memberships = vec![0; groups.len()];
        for (rank, &group) in order.iter().enumerate() {
            memberships[group] = best.1.partition_point(|&first| first <= rank) - 1;
        }
        (memberships, best.2)
    }
}
