//! Tells what a text file is by its content, and hands it to its reader.

use super::columns::{self, is_among};
use super::coordinates::PlaceColumns;
use super::document::{Content, Part};
use super::layout::{self, Layout, are_counts};
use super::parameters::Hints;
use super::readers::{arms, features, gct, geo, grid, gtf, long, wide};
use super::table::{Line, Lines, Rows, Table};
use super::{Kind, Source, builds, foreign, spots};
use crate::base::Result;

/// Reads a text file whose first characters are `head`.
pub fn read_text(source: &dyn Source, head: &str, hints: &Hints) -> Result<Vec<Part>> {
    let file = source.name();
    let read_spots = || Ok(vec![Part::new(file, Content::Spots(Box::new(spots::read(source, hints)?)))]);
    let may_be_spots = hints.data_kind.is_none_or(|kind| kind == Kind::Spots);
    if hints.kind.map_or_else(|| may_be_spots && spots::claims(head), |kind| kind == Kind::Spots) {
        return read_spots();
    }
    let mut lines = Lines::open(source)?;
    if geo::claims(head) {
        return geo::read(file, lines, hints);
    } else if gct::claims(head) {
        return gct::read(file, lines, hints);
    } else if gtf::claims(head) {
        return gtf::read(file, lines);
    } else if foreign::is_sam_header(head) && !skip_to_gatk_table(&mut lines)? {
        return Ok(vec![Part::new(file, Content::Unusable(foreign::explain_sam()))]);
    }
    let settings = skip_settings(&mut lines, head)?;
    let mut table = Table::new(file, Rows::new(lines)?, hints)?;
    table.preamble.extend(settings);
    if table.column(columns::CHROMOSOME).is_some() {
        table.skip_units();
    }
    let layout = Layout::of(&table, hints)?;
    let role = hints.kind.or_else(|| role_of(&table, &layout));
    if role.is_none() && hints.data_kind == Some(Kind::Spots) {
        return read_spots();
    }
    read_table(&mut table, &layout, role.filter(|kind| !kind.is_data()), hints)
}

/// Takes off a SAM header. True if one of GATK's tables follows, rather than reads.
fn skip_to_gatk_table(lines: &mut Lines) -> Result<bool> {
    while lines.peek(0)?.is_some_and(|next| foreign::is_sam_header(&next.text)) {
        lines.read(&mut Line::default())?;
    }
    Ok(lines.peek(0)?.is_some_and(|next| next.text.starts_with("CONTIG\t")))
}

/// Takes off the block of settings above Illumina's tables, and BED's track lines.
fn skip_settings(lines: &mut Lines, head: &str) -> Result<Vec<String>> {
    const MOST_SETTINGS: usize = 1000;
    let mut is_in_block = head.starts_with("[Header]") && head.contains("[Data]");
    let (mut skipped, mut line) = (Vec::new(), Default::default());
    let is_setting =
        |text: &str| ["track name", "track type", "track db", "browser "].iter().any(|start| text.starts_with(start));
    while skipped.len() < MOST_SETTINGS && lines.peek(0)?.is_some_and(|next| is_in_block || is_setting(&next.text)) {
        lines.read(&mut line)?;
        is_in_block &= !line.text.starts_with("[Data]");
        skipped.push(line.text.clone());
    }
    Ok(skipped)
}

/// The role of a table that holds no measurements. It is a first guess, which the other files may overturn.
fn role_of(table: &Table, layout: &Layout) -> Option<Kind> {
    if layout.is_value_given {
        return None;
    }
    let has_numbers = layout.values.iter().any(|&column| table.is_numeric(column));
    let has_values = has_numbers || !layout.values.is_empty() && !table.is_short;
    let Some(place) = layout.place else {
        return if is_about_samples(table, layout) {
            Some(Kind::Samples)
        } else if has_values {
            None
        } else if features::gene_columns(table, layout).is_empty() {
            Some(Kind::Samples)
        } else {
            Some(Kind::Annotation)
        };
    };
    if arms::claims(table, layout) {
        Some(Kind::Arms)
    } else if has_flanks(table, place) {
        Some(Kind::Germline)
    } else if has_values && !has_only_attributes(table, layout, place) || layout.sample.is_some() && table.has_header {
        None
    } else if place.end.is_none() && place.start != place.chromosome {
        Some(Kind::Markers)
    } else if layout.ids.is_empty() || layout::is_bed(table, layout) {
        Some(Kind::Track)
    } else {
        Some(Kind::Positions)
    }
}

/// Whether a table is laid out as GISTIC's germline variants: an id, a place, and the start and end of its flanks.
fn has_flanks(table: &Table, place: PlaceColumns) -> bool {
    const FLANK_END: usize = 5;
    if table.has_header {
        return table.header.iter().any(|name| columns::key(name).contains("flank"));
    }
    let ends_in_positions = are_counts(table, FLANK_END) && largest(table, FLANK_END) > layout::USUAL_LEAST_POSITION;
    table.header.len() == FLANK_END + 1 && place.chromosome == 1 && ends_in_positions
}

/// Whether the numbers beside the places are scores or counts of exons, rather than measurements.
fn has_only_attributes(table: &Table, layout: &Layout, place: PlaceColumns) -> bool {
    const MOST_USUAL_COPIES: f64 = 8.0;
    if layout.sample.is_some() {
        false
    } else if table.has_header {
        let is_known =
            [columns::COPIES, columns::QUANTITY, &["length"]].iter().any(|names| table.column(names).is_some());
        let is_score = |&column: &usize| are_counts(table, column) && largest(table, column) > MOST_USUAL_COPIES;
        !is_known && layout.values.len() <= 2 && layout.values.iter().all(is_score)
    } else {
        let is_named = table.is_text(layout::BED_NAME);
        place.chromosome == 0 && (is_named || layout.values.iter().all(|&column| are_counts(table, column)))
    }
}

fn largest(table: &Table, column: usize) -> f64 {
    table.first_numbers(column).fold(0.0, f64::max)
}

/// Whether a table without places has a row for each sample and no more than facts about it.
fn is_about_samples(table: &Table, layout: &Layout) -> bool {
    let first_name = layout.ids.first().map_or("", |&column| &table.header[column]);
    let names_genes = columns::is_row_id(first_name) && !is_among(first_name, &["id", "name"]);
    let has_clinical_names = [columns::CLINICAL, columns::PATIENT].iter().any(|names| table.column(names).is_some());
    let is_other_text = |&&column: &&usize| {
        let name = &table.header[column];
        !columns::is_row_id(name) && !is_among(name, columns::ANNOTATION) && !is_among(name, columns::CHROMOSOME)
    };
    let other_texts = layout.ids.iter().skip(1).filter(is_other_text).count();
    let is_mostly_numbers = layout.values.len() > 50 && layout.values.len() > 10 * other_texts;
    let names_samples = is_among(first_name, columns::SAMPLE);
    let is_mixed = other_texts > 0 && (names_samples || table.is_short && 3 * other_texts >= layout.values.len());
    !names_genes && !is_mostly_numbers && (has_clinical_names || is_mixed) && table.column(columns::QUANTITY).is_none()
}

/// Reads a table in a role; `None` stands for measurements.
fn read_table(table: &mut Table, layout: &Layout, role: Option<Kind>, hints: &Hints) -> Result<Vec<Part>> {
    let is_list = matches!(role, Some(Kind::Samples | Kind::SampleList)) && table.has_header;
    let is_sample_and_group = table.header.len() == 2 && !table.header.iter().any(|cell| columns::is_header_word(cell));
    if table.preview.is_empty() && !(is_list && (hints.kind.is_some() || is_sample_and_group)) {
        let explanation = format!("It has no rows of data: it holds only {}.", layout::first_columns(table));
        let explanation = if table.header.is_empty() { "It holds only comments.".into() } else { explanation };
        return Ok(vec![Part::new(&table.file, Content::Unusable(explanation))]);
    }
    let mut parts = match role {
        None if long::claims(table, layout, hints) => vec![long::read(table, layout, hints)?],
        None => wide::read(table, layout, &wide::Shape::default(), hints)?,
        Some(Kind::Arms) => vec![arms::read(table, layout, hints)?],
        Some(Kind::Annotation) => vec![features::read_annotation(table, layout)?],
        Some(Kind::Samples | Kind::SampleList) => vec![grid::read(table, hints)?],
        Some(Kind::Germline) if layout.place.is_none() => vec![grid::read(table, hints)?],
        Some(role) => vec![features::read(table, layout, role, hints)?],
    };
    if let Some(first) = parts.first_mut() {
        first.notes.extend(table.notes());
        let name =
            |(column, name): (usize, &String)| if name.is_empty() { (column + 1).to_string() } else { name.clone() };
        first.columns = table.header.iter().enumerate().map(name).collect();
    }
    let coordinates = layout.place.into_iter().flat_map(|place| [place.chromosome, place.start]);
    let headings = table.preamble.iter().chain(coordinates.map(|column| &table.header[column]));
    let build = builds::named_in(headings).filter(|_| layout.place.is_some());
    parts.iter_mut().for_each(|part| part.build = build);
    Ok(parts)
}
