//! Tables that are kept as text: sample sheets, and lists whose meaning shows only beside the other files.

use std::sync::Arc;

use crate::base::Result;
use crate::formats::columns::{CLINICAL, is_among, is_header_word};
use crate::formats::document::{Content, Part};
use crate::formats::parameters::Hints;
use crate::formats::table::{Reading, Record, Table, is_missing};
use crate::formats::{Kind, layout, limits};

/// A table of text. Missing cells are empty, and numbers have a decimal point.
#[derive(Clone)]
pub struct Grid {
    pub columns: Vec<String>,
    /// Each has one cell for every column.
    pub rows: Vec<Vec<String>>,
    /// Its role, if that is certain.
    pub role: Option<Kind>,
    /// Whether what was taken for the header may be a first row of data.
    pub may_lack_header: bool,
    /// The column of sample names, if that is certain.
    pub sample_column: Option<usize>,
}

impl Grid {
    /// A sample sheet whose first column names the samples.
    pub fn sheet(columns: Vec<String>, rows: Vec<Vec<String>>) -> Self {
        Self { columns, rows, role: Some(Kind::Samples), may_lack_header: false, sample_column: None }
    }

    /// Its role by its shape alone.
    pub fn likely_role(&self) -> Kind {
        let names_variants =
            self.may_lack_header && self.columns.get(1).is_some_and(|cell| cell.starts_with("Variation_"));
        match self.columns.len() {
            1 => Kind::SampleList,
            _ if names_variants => Kind::Germline,
            _ => Kind::Samples,
        }
    }

    /// Whether its header has names that only a sample sheet has.
    pub fn is_about_samples(&self) -> bool {
        self.columns.iter().any(|name| is_among(name, CLINICAL) || is_among(name, &["sample", "sampleid"]))
    }

    /// The cells of one column, with its heading if that may be data.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let heading = Some(&self.columns).filter(|_| self.may_lack_header);
        heading.into_iter().chain(&self.rows).filter_map(move |row| row.get(column)).map(String::as_str)
    }
}

/// Reads a whole table as text.
pub fn read(table: &mut Table, hints: &Hints) -> Result<Part> {
    let sample_column = layout::given(table, hints.sample_column.as_ref())?;
    let (width, mut rows, mut record) = (table.header.len(), Vec::new(), Record::default());
    while table.read(&mut record)? {
        limits::TEXT_CELLS.check((rows.len() as u64 + 1) * width as u64)?;
        rows.push((0..width).map(|column| cell(table, &record, column)).collect::<Result<Vec<String>>>()?);
    }
    let is_header_sure = hints.header_line.is_some() || table.header.iter().any(|name| is_header_word(name));
    let may_lack_header = table.has_header && !is_header_sure;
    let grid = Grid { columns: table.header.clone(), rows, role: hints.kind, may_lack_header, sample_column };
    Ok(Part::new(&table.file, Content::Grid(Arc::new(grid))))
}

fn cell(table: &Table, record: &Record, column: usize) -> Result<String> {
    let text = record.cell(column);
    if is_missing(text) {
        return Ok(String::new());
    } else if !table.is_numeric(column) || !Reading::of(text).is_number() {
        return Ok(text.into());
    }
    let number = table.number(record, column)?;
    Ok(if text.parse() == Ok(number) && !text.ends_with(".0") { text.into() } else { number.to_string() })
}
