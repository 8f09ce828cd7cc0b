//! The paper's three criteria of a slide's quality.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::Replicates;
use crate::model::Probes;
use crate::segment::Glad;
use crate::stats::median;

/// A slide's quality under one method. A criterion that cannot be computed is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Criteria {
    /// sigma: the median standard deviation of a clone's spots. Lower is better.
    pub sigma: f64,
    /// smt: the median step between neighbouring normal clones. Lower is better.
    pub smoothness: f64,
    /// dyn: the gap between gained (else lost) and normal clones, over smt. Higher is better.
    pub dynamics: f64,
}

impl Criteria {
    /// The paper's names, in the order of [`Criteria::values`].
    pub const NAMES: [&str; 3] = ["sigma", "smt", "dyn"];

    /// The three criteria.
    pub fn values(self) -> [f64; 3] {
        [self.sigma, self.smoothness, self.dynamics]
    }

    /// The relative performance of `other` in each criterion: positive where it is better than this one.
    pub fn bettered_by(self, other: Self) -> [f64; 3] {
        let gain = |own: f64, other: f64| if own > 0.0 { (other - own) / own } else { f64::NAN };
        [-gain(self.sigma, other.sigma), -gain(self.smoothness, other.smoothness), gain(self.dynamics, other.dynamics)]
    }
}

/// What the criteria need of a slide's spots under one method.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Merged {
    sigma: f64,
    clones: Vec<f32>,
}

/// A slide's clones under one method, with GLAD's call for each.
pub struct Called {
    merged: Merged,
    statuses: Vec<Option<i8>>,
}

impl Merged {
    pub fn new(replicates: &Replicates, log2: &[f32]) -> Self {
        Self { sigma: replicates.sigma(log2), clones: replicates.means(log2) }
    }

    pub fn called(self, probes: &Probes) -> Called {
        Called { statuses: Glad::default().label(probes, &self.clones).region_statuses(&self.clones), merged: self }
    }
}

impl Called {
    /// The criteria of two methods over the clones on whose calls they agree, so that they can be compared.
    pub fn beside(&self, other: &Self, probes: &Probes) -> [Criteria; 2] {
        let agreed = |(own, other): (&Option<i8>, &Option<i8>)| own.filter(|_| own == other);
        let consensus: Vec<Option<i8>> = self.statuses.iter().zip(&other.statuses).map(agreed).collect();
        [self, other].map(|called| criteria(&called.merged, &consensus, probes))
    }
}

fn criteria(merged: &Merged, statuses: &[Option<i8>], probes: &Probes) -> Criteria {
    let measured = || izip!(&probes.loci, &merged.clones, statuses).filter(|(_, value, _)| !value.is_nan());
    let level = |wanted: i8| median(measured().filter(|clone| *clone.2 == Some(wanted)).map(|clone| clone.1));
    let steps = measured().tuple_windows().filter_map(|((from, before, first), (to, after, second))| {
        (from.chromosome == to.chromosome && *first == Some(0) && *second == Some(0)).then_some((after - before).abs())
    });
    let smoothness = median(steps);
    let gap = if statuses.contains(&Some(1)) { level(1) - level(0) } else { level(0) - level(-1) };
    Criteria { sigma: merged.sigma, smoothness, dynamics: if smoothness > 0.0 { gap / smoothness } else { f64::NAN } }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::genome::{Chromosome, Locus};

    fn called(clones: [f32; 6], statuses: [i8; 6]) -> Called {
        Called { merged: Merged { sigma: 0.1, clones: clones.into() }, statuses: statuses.map(Some).into() }
    }

    #[test]
    fn criteria_follow_the_formulas_over_the_agreed_clones() {
        let loci = (1..=6).map(|base| Locus::new(Chromosome::X, base, base)).collect();
        let probes = Probes { loci, names: Vec::new() };
        let rough = called([0.0, 0.2, -0.2, 9.0, 0.6, 0.6], [0, 0, 0, 1, 1, 1]);
        let smooth = called([0.0, 0.1, -0.1, 0.0, 0.6, 0.6], [0, 0, 0, 0, 1, 1]);
        let [first, second] = rough.beside(&smooth, &probes);
        assert_abs_diff_eq!(first.values()[..], [0.1, 0.3, 2.0][..], epsilon = 1e-6);
        assert_abs_diff_eq!(first.bettered_by(second)[..], [0.0, 0.5, 1.0][..], epsilon = 1e-6);

        let lost = called([0.0, 0.1, -0.1, -0.3, -0.3, -0.3], [0, 0, 0, -1, -1, -1]);
        assert_abs_diff_eq!(lost.beside(&lost, &probes)[0].dynamics, 2.0, epsilon = 1e-6);
    }
}
