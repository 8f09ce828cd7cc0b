//! A level with what it rests on.

use std::iter::Sum;
use std::ops::Add;

/// Sums over the probes of segments or parts of them, from which their common level follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    /// The number of probes.
    pub probes: f64,
    /// The number of bases.
    pub bases: f64,
    levels: f64,
    own_variances: f64,
    shared_variances: f64,
}

impl Evidence {
    /// Probes at one level. Each errs by itself with one variance, and with its whole arm with another.
    pub fn new(level: f64, probes: f64, bases: f64, (own, shared): (f64, f64)) -> Self {
        Self { probes, bases, levels: level * probes, own_variances: own * probes, shared_variances: shared * probes }
    }

    /// The mean over the probes.
    pub fn level(self) -> f64 {
        self.levels / self.probes
    }

    /// The variance of the level that more probes would average away.
    pub fn sampling_variance(self) -> f64 {
        self.own_variances / (self.probes * self.probes)
    }

    /// The variance that they would not.
    pub fn shared_variance(self) -> f64 {
        self.shared_variances / self.probes
    }

    /// A share of the same evidence.
    pub fn part(self, share: f64) -> Self {
        self.combined(self, |sum, _| sum * share)
    }

    fn combined(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            probes: combine(self.probes, other.probes),
            bases: combine(self.bases, other.bases),
            levels: combine(self.levels, other.levels),
            own_variances: combine(self.own_variances, other.own_variances),
            shared_variances: combine(self.shared_variances, other.shared_variances),
        }
    }
}

impl Add for Evidence {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combined(other, f64::add)
    }
}

impl Sum for Evidence {
    fn sum<Parts: Iterator<Item = Self>>(parts: Parts) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
