//! The built-in genes.

use super::{Build, Locus};

/// A gene on one build.
#[derive(Clone, Copy, Debug)]
pub struct Gene {
    /// Its current symbol.
    pub symbol: &'static str,
    /// Where it lies.
    pub locus: Locus,
    /// Whether it codes for a protein.
    pub is_coding: bool,
    /// Whether it is on the built-in list of cancer genes.
    pub is_cancer_gene: bool,
}

/// The genes of a build, sorted by locus; none where the build has no gene table.
pub fn of(_build: Build) -> &'static [Gene] {
    &[] // PLACEHOLDER
}

/// The protein-coding genes that a locus touches, cancer genes first.
pub fn within(_build: Build, _locus: Locus) -> Vec<&'static Gene> {
    Vec::new() // PLACEHOLDER
}

/// The gene with this symbol, alias or id, in any letter case.
pub fn find(_build: Build, _name: &str) -> Option<&'static Gene> {
    None // PLACEHOLDER
}
