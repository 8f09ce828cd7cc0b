//! Chromosome arms, from a table of arms or of cytobands.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::features::no_places;
use crate::base::{Problem, Result};
use crate::formats::columns::is_row_id;
use crate::formats::document::{Content, Part};
use crate::formats::layout::Layout;
use crate::formats::limits;
use crate::formats::parameters::Hints;
use crate::formats::table::{Record, Table};
use crate::genome::{Arm, Locus};

/// The arms of a genome that is not built in.
pub struct Arms {
    pub arms: Vec<Arm>,
    /// The number of genes on each arm, by its name, where the table gives it.
    pub genes: BTreeMap<String, u32>,
}

/// The letter of an arm or band, and what follows it: `1p`, `chr1q`, `p36.33`.
fn letter(cell: &str) -> Option<(char, &str)> {
    let rest =
        cell.trim_start_matches("chr").trim_start_matches(|first: char| first.is_ascii_digit() || "XY".contains(first));
    ['p', 'q'].into_iter().find_map(|letter| Some((letter, rest.strip_prefix(letter)?)))
}

fn name_column(table: &Table) -> Option<usize> {
    (0..table.header.len().min(8))
        .find(|&at| table.is_text(at) && table.first_cells(at).all(|cell| letter(cell).is_some()))
}

/// Whether a table's rows are whole arms, or cytobands with their stains.
pub fn claims(table: &Table, layout: &Layout) -> bool {
    let Some(column) = name_column(table).filter(|_| layout.sample.is_none()) else { return false };
    let are_arms = table.first_cells(column).all(|cell| letter(cell).is_some_and(|(_, band)| band.is_empty()));
    let names_rows = |other: usize| table.is_text(other) && (!table.has_header || is_row_id(&table.header[other]));
    let has_no_other_ids = layout.ids.iter().all(|&other| other == column || !names_rows(other));
    let is_one_each = table
        .preview
        .iter()
        .map(|row| (layout.place.map(|place| row.cell(place.chromosome)), row.cell(column)))
        .all_unique();
    let has_stains = table.first_cells(column + 1).any(|cell| cell == "gneg");
    has_stains
        || are_arms
            && has_no_other_ids
            && is_one_each
            && table.is_short
            && (table.has_header || table.preview.len() >= 20)
}

/// Reads the arms, joining the bands of each.
pub fn read(table: &mut Table, layout: &Layout, hints: &Hints) -> Result<Part> {
    let place = layout.place.filter(|place| place.end.is_some()).ok_or_else(|| no_places(table))?;
    let column = name_column(table).ok_or_else(|| Problem::refusal("It has no column of arms such as 1p and 1q."))?;
    let counts = table.column(&["genes", "ngenes", "genecount"]).filter(|&column| table.is_numeric(column));
    let (mut places, mut rows, mut record) = (layout.places(table, hints), Vec::new(), Record::default());
    while table.read(&mut record)? {
        places.read(table, &record, place)?;
        limits::reserve(&mut rows, 1)?;
        let genes = counts.map_or(Ok(f64::NAN), |column| table.number(&record, column))?;
        rows.push((letter(record.cell(column)).map(|(letter, _)| letter), genes));
    }
    let placed = places.finish_with_some(&table.file)?;
    let (mut extents, mut genes) = (BTreeMap::<String, Locus>::new(), BTreeMap::new());
    for (locus, (letter, count)) in placed.loci.into_iter().zip(rows) {
        let (Some(locus), Some(letter)) = (locus, letter) else { continue };
        let name = format!("{}{letter}", locus.chromosome);
        genes.extend((count >= 0.0).then(|| (name.clone(), count as u32)));
        let extent = extents.entry(name).or_insert(locus);
        (extent.start, extent.end) = (extent.start.min(locus.start), extent.end.max(locus.end));
    }
    let mut arms: Vec<Arm> = extents.into_iter().map(|(name, locus)| Arm { name, locus }).collect();
    arms.sort_by_key(|arm| arm.locus);
    for index in 1..arms.len() {
        match arms[index - 1].locus.overlap(arms[index].locus) {
            0 => (),
            1 if arms[index].locus.length() > 1 => arms[index].locus.start += 1,
            _ => {
                return Err(Problem::refusal(format!(
                    "Arms {} and {} overlap.",
                    arms[index - 1].name,
                    arms[index].name
                )));
            }
        }
    }
    Ok(Part::new(&table.file, Content::Arms(Arms { arms, genes })).noting(placed.notes))
}
