//! The one reader of delimited text, in layers: [`Lines`] of text, [`Rows`] of cells, and a [`Table`] with a header.

mod header;
mod lines;
mod numbers;
mod record;
mod rows;

use std::collections::VecDeque;

use header::{ColumnKinds, Top};
use itertools::Itertools;
pub use lines::{Line, Lines, decoded};
pub use numbers::{Numbers, Reading, is_missing};
pub use record::Record;
pub use rows::Rows;

use super::columns::{is_header_word, key};
use super::limits;
use super::parameters::{DecimalMark, Hints};
use crate::base::words::{counted, listed};
use crate::base::{Note, Problem, Result};

/// A table's layout is judged from its first rows: this many, or fewer if they are long.
const PREVIEW_ROWS: usize = 200;
const PREVIEW_BYTES: usize = 200_000;
const FEWEST_PREVIEWED: usize = 12;

/// A table whose header has been found, read one row at a time.
pub struct Table<'a> {
    /// The name of its file.
    pub file: String,
    /// The comments and titles above it, with their cells joined by tabs.
    pub preamble: Vec<String>,
    /// A name for each column; all are empty if it has no header.
    pub header: Vec<String>,
    /// Whether a row named the columns.
    pub has_header: bool,
    /// The first rows that have not been read yet.
    pub preview: VecDeque<Record>,
    /// Whether the preview held every row.
    pub is_short: bool,
    rows: Rows<'a>,
    kinds: ColumnKinds,
    numbers: Numbers,
    /// Empty columns to the left of the table.
    margin: usize,
    full_rows: u64,
    short_lines: Vec<u64>,
    remarks: Vec<u64>,
    last_marker: Option<&'static str>,
    may_be_cut_short: bool,
    cut_line: Option<u64>,
}

impl<'a> Table<'a> {
    /// Finds the table in the rows that are left.
    pub fn new(file: &str, mut rows: Rows<'a>, hints: &Hints) -> Result<Self> {
        let (mut records, is_short) = read_preview(&mut rows, hints.header_line.unwrap_or(0).into())?;
        let fullest = records.iter().map(Record::filled).max().unwrap_or(0);
        let plain = records.iter().filter(|record| !record.is_comment() && 3 * record.filled() > 2 * fullest);
        let margin = plain.filter_map(|record| record.cells().position(|cell| !cell.is_empty())).min().unwrap_or(0);
        for record in records.iter_mut().filter(|record| record.cells().take(margin).all(str::is_empty)) {
            record.cells.drain(..margin);
        }
        let top = match hints.header_line {
            None => header::find(&records),
            Some(0) => Top { header: None, body: 0 },
            Some(line) => {
                let header = records.iter().position(|record| record.line() == u64::from(line));
                let missing = || Problem::refusal(format!("Line {line}, given as the header, is empty or absent."));
                Top { header, body: header.ok_or_else(missing)? + 1 }
            }
        };
        let preview: VecDeque<Record> =
            records.drain(top.body..).filter(|record| !record.is_comment() && !is_padding(record)).collect();
        let named = top.header.and_then(|_| records.pop());
        let kinds = ColumnKinds::of(preview.iter());
        let readings = preview.iter().flat_map(|record| record.cells().enumerate());
        let readings = readings.filter(|(column, _)| kinds.is_numeric(*column));
        let proven = || Numbers::proven_by(readings.map(|(at, cell)| (at, Reading::of(cell))), rows.delimiter());
        Ok(Self {
            file: file.into(),
            preamble: records.iter().map(|record| record.cells().join("\t").trim_end().into()).collect(),
            header: column_names(named.as_ref(), &preview),
            has_header: named.is_some(),
            numbers: hints.decimal_mark.map_or_else(proven, Numbers::with),
            preview,
            is_short,
            rows,
            kinds,
            margin,
            full_rows: 0,
            short_lines: Vec::new(),
            remarks: Vec::new(),
            last_marker: None,
            may_be_cut_short: false,
            cut_line: None,
        })
    }

    /// Makes the table end at a line that starts with `marker`; a file without that line is incomplete.
    pub fn ending_at(mut self, marker: &'static str) -> Self {
        self.last_marker = Some(marker);
        self
    }

    /// Accepts a file that stops inside a row, with a warning: for tables whose rows each stand alone.
    pub fn allow_cut_short(&mut self) {
        self.may_be_cut_short = true;
    }

    /// Skips a first row that has only words, such as units, where the others have numbers.
    pub fn skip_units(&mut self) {
        if self.has_header && self.preview.len() > 1 && self.kinds.has_only_words_for_numbers(&self.preview[0]) {
            self.preview.pop_front();
        }
    }

    /// The column with the earliest of these names, which are spelt as [`key`] spells them.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        let keys: Vec<String> = self.header.iter().map(|name| key(name)).collect();
        names.iter().find_map(|name| keys.iter().position(|key| key == name))
    }

    /// A column's name for a message.
    pub fn label(&self, column: usize) -> String {
        match self.header.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column \"{}\"", excerpt(name)),
            None => format!("column {}", self.margin + column + 1),
        }
    }

    /// Whether most of a column's first values are numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.kinds.is_numeric(column)
    }

    /// Whether most of a column's first values are text. A column without values is neither text nor numeric.
    pub fn is_text(&self, column: usize) -> bool {
        self.kinds.is_text(column)
    }

    /// The first cells of a column that hold a value.
    pub fn first_cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let rows = self.preview.iter().filter(|record| !self.is_remark(record));
        rows.map(move |record| record.cell(column)).filter(|cell| !is_missing(cell))
    }

    /// The first numbers of a column.
    pub fn first_numbers(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.first_cells(column).filter_map(|cell| match Reading::of(cell) {
            reading @ Reading::Ambiguous(value, _) => Some(self.numbers.value(reading).unwrap_or(value)),
            reading => self.numbers.value(reading).filter(|value| !value.is_nan()),
        })
    }

    /// Refills `record` with the next row of data; false after the last. Comments, remarks, totals and repeats of the
    /// header are skipped.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        let mut skipped = 0;
        while self.read_any(record)? {
            if self.last_marker.is_some_and(|marker| record.cell(0).starts_with(marker)) {
                self.last_marker = None;
                return Ok(false);
            }
            if !record.is_comment()
                && !is_padding(record)
                && !self.repeats_header(record)
                && self.has_right_width(record)?
            {
                return Ok(true);
            }
            skipped += 1;
            limits::EMPTY_LINES.check(skipped)?;
        }
        match self.last_marker {
            Some(_) => Err(Problem::refusal("The file stops in the middle of its table. Download it again.")),
            None => Ok(false),
        }
    }

    /// A cell as a number; NaN if it is missing.
    #[inline(always)]
    pub fn number(&self, record: &Record, column: usize) -> Result<f64> {
        match record.count(column).map(f64::from).or_else(|| self.numbers.plain(record.raw(column))) {
            Some(value) => Ok(value),
            None => self.unusual_number(record, column),
        }
    }

    /// What was skipped or made good while reading.
    pub fn notes(&self) -> Vec<Note> {
        let lines = |lines: &[u64]| format!("{} ({})", counted(lines.len(), "line"), listed(lines, 5));
        let mut notes = Vec::new();
        if !self.remarks.is_empty() {
            notes.push(Note::new(
                "Rows",
                format!("{}: skipped {} with one cell only.", self.file, lines(&self.remarks)),
            ));
        }
        if let Some(line) = self.cut_line {
            let text = format!(
                "{} stops in the middle of line {line}, as an interrupted download does. The lines before it are used, \
                 so its last sample is incomplete and later ones are absent. Download or copy it again.",
                self.file
            );
            notes.push(Note::warning("Truncated file", text));
        }
        if !self.short_lines.is_empty() {
            let text = format!("{}: took the last cells as missing in {}.", self.file, lines(&self.short_lines));
            notes.push(Note::warning("Rows", text));
        }
        notes
    }

    #[cold]
    fn unusual_number(&self, record: &Record, column: usize) -> Result<f64> {
        let reading = Reading::of(record.cell(column));
        self.numbers.value(reading).ok_or_else(|| {
            let found = format!("has \"{}\" in {}", excerpt(record.cell(column)), self.label(column));
            if reading == Reading::Text {
                return record.refusal(format!("{found}, where a number belongs. Correct it, or write NA."));
            }
            let question = record.refusal(format!("{found}. Which is this file's decimal mark?")).message;
            let answer = |mark: &DecimalMark| (format!("{}={mark}", self.file), mark.label());
            Problem::question(question, "decimal-mark", DecimalMark::ALL.iter().map(answer))
        })
    }

    fn read_any(&mut self, record: &mut Record) -> Result<bool> {
        if let Some(next) = self.preview.pop_front() {
            *record = next;
            return Ok(true);
        }
        let is_found = self.rows.read(record)?;
        if self.margin > 0 && record.width() > self.margin && record.cells().take(self.margin).all(str::is_empty) {
            record.cells.drain(..self.margin);
        }
        Ok(is_found)
    }

    fn repeats_header(&self, record: &Record) -> bool {
        self.has_header && self.header.iter().enumerate().rev().all(|(column, name)| record.cell(column) == name)
    }

    fn is_remark(&self, record: &Record) -> bool {
        let is_alone = self.header.len() > 1 && record.cells().skip(1).all(str::is_empty);
        is_alone && (record.cell(0).contains(' ') || record.width() == 1 && !record.line.is_unfinished)
    }

    /// False for a remark; a refusal for a row whose cells cannot be told apart.
    fn has_right_width(&mut self, record: &Record) -> Result<bool> {
        let width = self.header.len();
        if record.width() > width && record.cells().skip(width).any(|cell| !cell.is_empty()) {
            return Err(record.refusal(format!(
                "has {}, but the table has {}. Look there for a stray or unquoted separator.",
                counted(record.width(), "cell"),
                counted(width, "column")
            )));
        }
        if self.is_remark(record) {
            self.remarks.push(record.line());
            return Ok(false);
        }
        if record.width() >= width {
            self.full_rows += 1;
            return Ok(true);
        }
        let shortfall = format!("has {} of {width}", counted(record.width(), "cell"));
        if record.line.is_unfinished && self.short_lines.is_empty() && self.full_rows > 0 {
            if self.may_be_cut_short {
                self.cut_line = Some(record.line());
                return Ok(false);
            }
            let advice = "The file stops there, as an interrupted download does. Download or copy it again.";
            return Err(record.refusal(format!("{shortfall}. {advice}")));
        }
        if self.rows.delimiter() == b' ' {
            let advice = "With spaces between cells, the missing one cannot be told. Write NA in its place.";
            return Err(record.refusal(format!("{shortfall}. {advice}")));
        }
        limits::ROWS.check(self.short_lines.len() as u64)?;
        self.short_lines.push(record.line());
        Ok(true)
    }
}

/// Whether a row is a spreadsheet's total, or has nothing but marks for missing values.
fn is_padding(record: &Record) -> bool {
    let first = record.cell(0);
    first.eq_ignore_ascii_case("total") || first.eq_ignore_ascii_case("grand total") || record.cells().all(is_missing)
}

/// The first rows, at least to the line `through`, and whether they are all.
fn read_preview(rows: &mut Rows, through: u64) -> Result<(Vec<Record>, bool)> {
    const LONGEST_PREAMBLE: usize = 10_000_000;
    let (mut records, mut plain, mut size, mut preamble) = (Vec::new(), 0, 0, 0);
    while plain < PREVIEW_ROWS && (size < PREVIEW_BYTES || plain < FEWEST_PREVIEWED) {
        let mut record = Record::default();
        if !rows.read(&mut record)? {
            return Ok((records, true));
        }
        if !record.is_comment() && record.line() > through || preamble > LONGEST_PREAMBLE {
            (plain, size) = (plain + 1, size + record.line.text.len());
        } else {
            preamble += record.line.text.len() + size_of::<Record>();
        }
        records.push(record);
    }
    Ok((records, false))
}

fn column_names(header: Option<&Record>, preview: &VecDeque<Record>) -> Vec<String> {
    let extent = |record: &Record| record.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    let Some(header) = header else {
        let widths: Vec<usize> = preview.iter().map(Record::width).sorted().collect();
        let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
        return vec![String::new(); preview.iter().map(extent).max().unwrap_or(0).min(usual)];
    };
    let mut names: Vec<String> = header.cells().take(extent(header)).map(String::from).collect();
    if let Some(first) = names.first_mut().filter(|_| header.is_comment()) {
        *first = first.trim_start_matches(['#', ' ']).into();
    }
    // R leaves out the name of the column of row names.
    let longer = preview.iter().filter(|record| record.width() > names.len());
    if 2 * longer.clone().count() > preview.len() && longer.clone().any(|record| extent(record) == names.len() + 1) {
        let is_last_unnamed = header.width() > names.len() && names.first().is_some_and(|first| is_header_word(first));
        names.insert(if is_last_unnamed { names.len() } else { 0 }, String::new());
    }
    names
}

/// The start of a cell, short enough for a message.
pub fn excerpt(cell: &str) -> String {
    const LONGEST: usize = 40;
    let shown = cell.chars().take(LONGEST).map(|character| if character.is_control() { '\u{fffd}' } else { character });
    shown.chain(cell.chars().nth(LONGEST).map(|_| '…')).collect()
}

#[cfg(test)]
mod tests;
