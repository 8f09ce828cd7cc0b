//! GEO's files: series matrices, and SOFT files of series, data sets and platforms.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::wide::{self, Shape};
use super::{Grid, features};
use crate::base::words::listed;
use crate::base::{Note, Problem, Result};
use crate::formats::document::{Content, Part};
use crate::formats::layout::Layout;
use crate::formats::parameters::{ColumnHint, DecimalMark, Hints};
use crate::formats::table::{Line, Lines, Rows, Table, is_missing};
use crate::formats::{Kind, MemorySource, builds, limits};

const NO_VALUES: &str = "This GEO series has no values in it, as is usual for sequencing. Bring its supplementary file \
                         of counts from GEO's page as well; this file then serves as the sample sheet.";

/// Whether a file starts as GEO's do.
pub fn claims(head: &str) -> bool {
    let start = head.trim_start().trim_start_matches('"');
    let starts = ["!Series_", "!Sample_", "^DATABASE", "^DATASET", "^SERIES", "^PLATFORM", "^SAMPLE", "^Annotation"];
    starts.iter().any(|known| start.starts_with(known))
}

/// Reads the values, the samples' characteristics and any platform table.
pub fn read(file: &str, mut lines: Lines, hints: &Hints) -> Result<Vec<Part>> {
    let is_soft = lines.peek(0)?.is_some_and(|first| first.text.starts_with('^'));
    if is_soft { read_soft(file, lines, hints) } else { read_series_matrix(file, lines, hints) }
}

/// What a file says about its samples.
#[derive(Default)]
struct Facts {
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
    platform: Option<String>,
    is_dna: bool,
}

impl Facts {
    /// Takes one attribute of the sample in a row.
    fn add(&mut self, row: usize, attribute: &str, value: &str) -> Result<()> {
        match attribute {
            "geo_accession" => return self.set(row, "sample", value),
            "title" => return self.set(row, "title", value),
            "source_name_ch1" => return self.set(row, "source", value),
            "characteristics_ch1" => {
                let (name, value) = value.split_once(": ").unwrap_or(("characteristics", value));
                return self.set(row, name.trim(), value.trim());
            }
            "platform_id" => self.platform = Some(value.into()),
            "type" => self.is_dna = value == "genomic",
            _ => (),
        }
        Ok(())
    }

    fn set(&mut self, row: usize, name: &str, value: &str) -> Result<()> {
        const MOST_COLUMNS: usize = 1000;
        let found = self.columns.iter().position(|column| column.eq_ignore_ascii_case(name));
        if is_missing(value) || found.is_none() && self.columns.len() == MOST_COLUMNS {
            return Ok(());
        }
        let column = found.unwrap_or(self.columns.len());
        self.columns.extend(found.is_none().then(|| name.into()));
        limits::SAMPLES.check(row as u64)?;
        self.rows.resize(self.rows.len().max(row + 1), Vec::new());
        limits::TEXT_CELLS.check((self.rows.len() * self.columns.len()) as u64)?;
        self.rows[row].resize(self.columns.len(), String::new());
        let cell = &mut self.rows[row][column];
        cell.extend([if cell.is_empty() { "" } else { "; " }, value]);
        Ok(())
    }

    fn into_part(mut self, file: &str) -> Option<Part> {
        self.rows.iter_mut().for_each(|row| row.resize(self.columns.len(), String::new()));
        (!self.rows.is_empty()).then(|| Part::new(file, Content::Grid(Arc::new(Grid::sheet(self.columns, self.rows)))))
    }

    fn read_matrix(&self, table: &mut Table, sample: Option<&str>, hints: &Hints) -> Result<Vec<Part>> {
        let data_kind = hints.data_kind.or(Some(if self.is_dna { Kind::CopyNumber } else { Kind::Expression }));
        let value_column = sample.map(|_| ColumnHint { name: None, value: "VALUE".into() });
        let hints = Hints { data_kind, value_column, ..hints.clone() };
        let shape = Shape { platform: self.platform.clone(), sample: sample.map(String::from), ..Shape::default() };
        let layout = Layout::of(table, &hints)?;
        let mut parts = wide::read(table, &layout, &shape, &hints)?;
        parts[0].notes.extend(table.notes());
        if self.is_dna && hints.dna_scale.is_none() {
            let text = "GEO's DNA values are taken as log2 of tumour over reference. Check that against the series' \
                        description: some are log10, or the other way round.";
            parts[0].notes.push(Note::warning("Scale", text).changed_by("dna-scale"));
        }
        Ok(parts)
    }
}

fn read_series_matrix(file: &str, mut lines: Lines, hints: &Hints) -> Result<Vec<Part>> {
    let (mut facts, mut line) = (Facts::default(), Line::default());
    while lines.read(&mut line)? && !line.text.contains("!series_matrix_table_begin") {
        let mut cells = line.text.split('\t').map(|cell| cell.trim().trim_matches('"'));
        if let Some(attribute) = cells.next().and_then(|first| first.strip_prefix("!Sample_")) {
            cells.enumerate().try_for_each(|(row, value)| facts.add(row, attribute, value))?;
        }
    }
    let has_tabs = lines.peek(0)?.is_some_and(|header| header.text.contains('\t'));
    let header_line = lines.peek(0)?.and_then(|header| header.number.try_into().ok());
    let mut parts = match lines.peek(1)? {
        None => return Err(Problem::refusal("The file stops before its table of values. Download it again.")),
        Some(next) if next.text.starts_with('!') => vec![Part::new(file, Content::Unusable(NO_VALUES.into()))],
        Some(_) if !has_tabs => {
            return Err(Problem::refusal("This series matrix has lost its tabs. Bring the file as GEO serves it."));
        }
        Some(_) if hints.kind == Some(Kind::Samples) => Vec::new(),
        Some(_) => {
            let table = Table::new(file, Rows::delimited(lines, b'\t'), &Hints { header_line, ..hints.clone() })?;
            facts.read_matrix(&mut table.ending_at("!series_matrix_table_end"), None, hints)?
        }
    };
    parts.extend(facts.into_part(file));
    Ok(parts)
}

fn read_soft(file: &str, mut lines: Lines, hints: &Hints) -> Result<Vec<Part>> {
    let (mut facts, mut line) = (Facts::default(), Line::default());
    let (mut entity, mut subset) = (String::new(), (String::new(), Vec::new()));
    let mut rows = FxHashMap::<String, usize>::default();
    let mut row_of = |facts: &mut Facts, sample: &str| -> Result<usize> {
        let next = rows.len();
        let row = *rows.entry(sample.into()).or_insert(next);
        if row == next { facts.set(row, "sample", sample).map(|()| row) } else { Ok(row) }
    };
    let mut found = Vec::<(Option<String>, Vec<Part>)>::new();
    while lines.read(&mut line)? {
        let (name, value) =
            line.text.split_once('=').map_or((line.text.trim(), ""), |(name, value)| (name.trim(), value.trim()));
        match name {
            _ if name.starts_with('^') => entity = value.into(),
            "!dataset_platform" | "!Annotation_platform" => facts.platform = Some(value.into()),
            "!subset_description" => subset.0 = value.into(),
            "!subset_sample_id" => subset.1 = value.split(',').map(|id| row_of(&mut facts, id.trim())).try_collect()?,
            "!subset_type" => subset.1.iter().try_for_each(|&row| facts.set(row, value, &subset.0))?,
            "!Sample_geo_accession" => (),
            "!platform_table_begin" | "!dataset_table_begin" | "!sample_table_begin" => {
                let (is_platform, is_sample) = (name.contains("platform"), name.contains("sample"));
                let place = if is_sample { format!("{file}/{entity}") } else { file.into() };
                let source = MemorySource::new(&place, embedded_table(&mut lines)?);
                let fixed = Hints { header_line: Some(1), decimal_mark: Some(DecimalMark::Point), ..Hints::default() };
                let mut table = Table::new(&place, Rows::delimited(Lines::open(&source)?, b'\t'), &fixed)?;
                let parts = if table.preview.is_empty() {
                    Ok(Vec::new())
                } else if is_platform {
                    read_platform(&mut table, hints)
                } else {
                    facts.read_matrix(&mut table, is_sample.then_some(&entity), hints)
                };
                let platform =
                    if is_platform && !entity.is_empty() { Some(entity.clone()) } else { facts.platform.clone() };
                found
                    .push((platform, parts.map_err(|problem| problem.in_file(&format!("{file}, table of {entity}")))?));
            }
            _ => {
                if let Some(attribute) = name.strip_prefix("!Sample_") {
                    let row = row_of(&mut facts, &entity)?;
                    facts.add(row, attribute, value)?;
                }
            }
        }
    }
    let mut parts = of_main_platform(found, file);
    if !facts.rows.is_empty() && !parts.iter().any(|part| part.kind().is_data()) || parts.is_empty() {
        parts.push(Part::new(file, Content::Unusable(NO_VALUES.into())));
    }
    parts.extend(facts.into_part(file));
    Ok(parts)
}

/// The lines up to the end of a table. SOFT has no quoting, so quotation marks are dropped.
fn embedded_table(lines: &mut Lines) -> Result<String> {
    let (mut text, mut line) = (String::new(), Line::default());
    while lines.read(&mut line)? {
        if line.text.starts_with('!') && line.text.trim_end().ends_with("_table_end") {
            return Ok(text);
        }
        text.extend(line.text.split('"').chain(["\n"]));
        limits::HELD_BYTES.check(text.len() as u64)?;
    }
    Err(Problem::refusal("The file stops in the middle of a table. Download it again."))
}

fn read_platform(table: &mut Table, hints: &Hints) -> Result<Vec<Part>> {
    let layout = Layout::of(table, hints)?;
    let has_genes = !features::gene_columns(table, &layout).is_empty();
    if layout.place.is_none() && !has_genes {
        let text =
            "This platform's table names neither genes nor positions. Bring a table of its ids and gene symbols.";
        return Ok(vec![Part::new(&table.file, Content::Unusable(text.into()))]);
    } else if layout.place.is_none() {
        return Ok(vec![features::read_annotation(table, &layout)?]);
    }
    let mut part = features::read(table, &Layout { sample: None, ..layout }, Kind::Positions, hints)?;
    part.build = builds::named_in(&table.header);
    if let Content::Features(features) = &mut part.content {
        (features.role, features.is_for_dna_only) = (Some(Kind::Positions), has_genes);
    }
    Ok(vec![part])
}

/// A series may span platforms, whose values cannot be compared. Keeps the one with the most samples.
fn of_main_platform(found: Vec<(Option<String>, Vec<Part>)>, file: &str) -> Vec<Part> {
    let platforms: Vec<Option<String>> = found.iter().map(|(platform, _)| platform.clone()).unique().collect();
    let counts = found.iter().map(|(platform, _)| platform).counts();
    let main = platforms.iter().rev().max_by_key(|platform| counts[platform]).cloned().flatten();
    let mut parts: Vec<Part> =
        found.into_iter().filter(|(platform, _)| *platform == main).flat_map(|(_, parts)| parts).collect();
    if let (Some(first), Some(main), 2..) = (parts.first_mut(), main, platforms.len()) {
        let all = listed(platforms.iter().flatten(), 5);
        let text =
            format!("{file} spans the platforms {all}. Only {main} is read; for another, bring its series matrix.");
        first.notes.push(Note::warning("Platform", text));
    }
    parts
}
