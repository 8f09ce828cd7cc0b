//! Reads the tables that `scripts/builtin_data` writes.

use std::io::Read;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::GeneId;

/// Decompresses a built-in file. Its names are borrowed for as long as the program runs, so the bytes are never freed.
pub fn unpack<Table: Deserialize<'static>>(gzipped: &[u8]) -> Table {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(gzipped).read_to_end(&mut bytes).expect("a built-in table is gzipped");
    postcard::from_bytes(bytes.leak()).expect("a built-in table has the layout of its type")
}

/// Zigzag-coded integers, stored as the lowest byte of each, then the second byte of each, and so on.
#[derive(Clone, Copy, Deserialize)]
pub struct Integers(&'static [u8]);

impl Integers {
    /// The integers as they are.
    pub fn values(self) -> impl Iterator<Item = i32> {
        let count = self.0.len() / 4;
        (0..count).map(move |index| {
            let zigzag = u32::from_le_bytes([0, 1, 2, 3].map(|plane| self.0[plane * count + index]));
            (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32)
        })
    }

    /// The running sums of integers that were stored as steps.
    pub fn sums(self) -> impl Iterator<Item = i32> {
        self.values().scan(0, |sum, step| {
            *sum += step;
            Some(*sum)
        })
    }

    fn genes(self) -> impl Iterator<Item = GeneId> {
        self.sums().map(|index| GeneId(index as u32))
    }
}

/// Accession numbers, and the gene of each.
#[derive(Clone, Copy, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Numbered(Integers, Integers);

impl Numbered {
    /// Each number with its gene.
    pub fn pairs(self) -> impl Iterator<Item = (u32, GeneId)> {
        self.0.sums().map(|number| number as u32).zip(self.1.genes())
    }
}

/// The genes of a file of names, by name.
pub fn named(gzipped: &[u8]) -> FxHashMap<&'static str, GeneId> {
    let (names, genes): (&str, Integers) = unpack(gzipped);
    names.lines().zip(genes.genes()).collect()
}
