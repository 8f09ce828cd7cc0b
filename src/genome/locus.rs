use std::fmt;

use serde::{Deserialize, Serialize};

use super::Chromosome;
use crate::base::words::thousands;

/// A stretch of one chromosome: 1-based, both ends included. Loci sort in genome order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ts_rs::TS)]
pub struct Locus {
    /// Where it lies.
    pub chromosome: Chromosome,
    /// The first base.
    pub start: u32,
    /// The last base, never before the first.
    pub end: u32,
}

impl Locus {
    /// The stretch between two bases, given in either order.
    pub fn new(chromosome: Chromosome, start: u32, end: u32) -> Self {
        Self { chromosome, start: start.min(end), end: start.max(end) }
    }

    /// The number of bases.
    pub fn length(self) -> u64 {
        u64::from(self.end - self.start) + 1
    }

    /// The middle base.
    pub fn middle(self) -> u32 {
        self.start.midpoint(self.end)
    }

    /// The number of bases shared with another locus.
    pub fn overlap(self, other: Self) -> u64 {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        if self.chromosome == other.chromosome && start <= end { u64::from(end - start) + 1 } else { 0 }
    }

    /// Whether the middle of `other` lies within this locus.
    pub fn holds(self, other: Self) -> bool {
        self.chromosome == other.chromosome && (self.start..=self.end).contains(&other.middle())
    }
}

impl fmt::Display for Locus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "chr{}:{}-{}", self.chromosome, thousands(self.start.into()), thousands(self.end.into()))
    }
}
