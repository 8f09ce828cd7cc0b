//! Which clone each spot holds, and where that lies in the genome.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::grid::Arrangement;
use super::scan::{Block, Scan, Spot};
use crate::base::{Problem, Result};
use crate::genome::Locus;
use crate::model::Probes;

/// A table that gives the clone at each spot.
pub struct CloneTable<'a> {
    spots: BTreeMap<(Block, [u32; 2]), &'a Spot>,
}

impl<'a> CloneTable<'a> {
    pub fn new(scan: &'a Scan) -> Self {
        Self { spots: scan.spots.iter().map(|spot| ((spot.block, spot.place), spot)).collect() }
    }

    /// The row for the spot at a column and a row of the whole slide. A table without blocks counts in those.
    fn row(&self, spot: &Spot, (column, row): (usize, usize)) -> Option<&'a Spot> {
        let on_slide = (Block::Whole, [column as u32 + 1, row as u32 + 1]);
        self.spots.get(&(spot.block, spot.place)).or_else(|| self.spots.get(&on_slide)).copied()
    }

    /// Whether it describes this slide: nearly all its rows are spots there, and they do not name other clones.
    fn fits(&self, arrangement: &Arrangement) -> bool {
        let pairs = placed(arrangement).filter_map(|(spot, place)| Some((spot, self.row(spot, place)?))).collect_vec();
        let is_named = |spot: &Spot| !spot.names[0].is_empty();
        let named = pairs.iter().filter(|(spot, row)| is_named(spot) && is_named(row)).collect_vec();
        let agrees =
            |(spot, row): &&&(&Spot, &Spot)| spot.names.iter().any(|name| !name.is_empty() && row.names.contains(name));
        10 * pairs.len() >= 9 * self.spots.len() && 2 * named.iter().filter(agrees).count() >= named.len()
    }
}

fn placed<'a>(arrangement: &'a Arrangement) -> impl Iterator<Item = (&'a Spot, (usize, usize))> {
    arrangement.spots.iter().zip(arrangement.grid.places()).filter_map(|(spot, place)| Some(((*spot)?, place)))
}

/// The clones in genome order, and each spot's index among them. Spots with one name and one place are replicates.
/// The user's tables take precedence over the slide's own positions, which may be of an older build.
pub fn identify(
    arrangement: &Arrangement,
    tables: &[CloneTable],
    positions: &BTreeMap<String, Locus>,
) -> Result<(Probes, Vec<Option<u32>>)> {
    let fitting = tables.iter().filter(|table| table.fits(arrangement)).collect_vec();
    let rows = |spot, place| fitting.iter().filter_map(move |table| table.row(spot, place));
    let by_spot = |spot, place| rows(spot, place).find_map(|row| row.locus);
    let by_name = |spot, place| {
        rows(spot, place).chain([spot]).flat_map(|row| &row.names).find_map(|name| positions.get(&**name).copied())
    };
    let own = |spot: &Spot, _| spot.locus;
    // One source places all of a slide's clones, so that two builds are never mixed.
    let sources: [&dyn Fn(_, _) -> Option<Locus>; 3] = [&by_spot, &by_name, &own];
    let counts = sources.map(|source| placed(arrangement).filter_map(|(spot, place)| source(spot, place)).count());
    let most = counts.into_iter().max().unwrap_or(0);
    let Some((source, _)) = sources.into_iter().zip(counts).find(|&(_, count)| 2 * count > most) else {
        let lack = match tables.len() > fitting.len() {
            true => {
                "The table of clones does not fit it: its blocks, rows, columns or names are those of another array."
            }
            false => "None of its spots has a place in the genome.",
        };
        return Err(Problem::refusal(format!(
            "{lack} Add a table with the columns Chromosome and Position, and either Clone or Block, Row and Column."
        )));
    };
    let mut spots = Vec::new();
    for (spot, place) in placed(arrangement) {
        let Some(locus) = source(spot, place) else { continue };
        let mut names = [spot].into_iter().chain(rows(spot, place)).flat_map(|row| &row.names);
        let name = names.find(|name| !name.is_empty()).map_or("", |name| name);
        spots.push(((locus.chromosome, locus.middle(), locus, name), arrangement.grid.index(place.0, place.1)));
    }
    spots.sort_unstable();
    let (mut clones, mut clone_of) = (Probes::default(), vec![None; arrangement.spots.len()]);
    for replicates in spots.chunk_by(|left, right| left.0 == right.0) {
        replicates.iter().for_each(|&(_, spot)| clone_of[spot] = Some(clones.loci.len() as u32));
        let (_, _, locus, name) = replicates[0].0;
        clones.loci.push(locus);
        clones.names.push(name.into());
    }
    if clones.names.iter().all(String::is_empty) {
        clones.names.clear();
    }
    Ok((clones, clone_of))
}
