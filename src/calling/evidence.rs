//! A level with what it rests on.

use std::iter::Sum;
use std::ops::Add;

/// Sums over segments or parts of them, from which their common level follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    /// The number of probes.
    pub probes: f64,
    /// The number of bases.
    pub bases: f64,
    weighted_levels: f64,
    variances: f64,
}

impl Evidence {
    /// The mean of some probes, each of which has this variance about it.
    pub fn new(level: f64, probes: f64, probe_variance: f64, bases: f64) -> Self {
        Self { probes, bases, weighted_levels: level * probes, variances: probe_variance * probes }
    }

    /// The mean over the probes.
    pub fn level(self) -> f64 {
        self.weighted_levels / self.probes
    }

    /// The variance that the level would have if the probes were independent.
    pub fn sampling_variance(self) -> f64 {
        self.variances / (self.probes * self.probes)
    }

    /// A share of the same evidence.
    pub fn part(self, share: f64) -> Self {
        let Self { probes, bases, weighted_levels, variances } = self;
        Self {
            probes: probes * share,
            bases: bases * share,
            weighted_levels: weighted_levels * share,
            variances: variances * share,
        }
    }
}

impl Add for Evidence {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            probes: self.probes + other.probes,
            bases: self.bases + other.bases,
            weighted_levels: self.weighted_levels + other.weighted_levels,
            variances: self.variances + other.variances,
        }
    }
}

impl Sum for Evidence {
    fn sum<Parts: Iterator<Item = Self>>(parts: Parts) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
