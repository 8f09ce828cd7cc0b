//! Where a table starts, and whether its first row names the columns.

use itertools::Itertools;

use super::Record;
use super::numbers::Reading;
use crate::formats::columns::{CLINICAL, is_among, is_header_word};

/// The top of a table, as indices into its first rows.
#[derive(Debug, PartialEq)]
pub struct Top {
    /// The row that names the columns.
    pub header: Option<usize>,
    /// The first row of data.
    pub body: usize,
}

/// Looks past comments and titles for the header.
pub fn find(records: &[Record]) -> Top {
    // cBioPortal's block of comments ends in a row of numbers, `#1 1 1`.
    let opening =
        records.iter().take_while(|record| records[0].is_comment() && record.cell(0).starts_with('#')).count();
    let plain: Vec<usize> = (opening..records.len()).filter(|&index| !records[index].is_comment()).collect();
    let fills: Vec<usize> = plain.iter().map(|&index| records[index].filled()).sorted().collect();
    let Some(&typical) = fills.get(fills.len() * 2 / 3) else { return Top { header: None, body: records.len() } };
    let usual = fills[fills.len() / 2];
    // A header may lack its corner, and a first row of data its optional cells; a title has far fewer.
    let least = if usual <= 3 { typical.min(2) } else { (usual / 2).max(3) };
    let start = plain.iter().position(|&index| records[index].filled() >= least).unwrap_or(0);
    // A lone row has no others to be compared with: it is data if it holds a number.
    let later = &plain[(start + 1).min(plain.len() - 1)..];
    let kinds = ColumnKinds::of(later.iter().map(|&index| &records[index]));
    let is_title = |pair: &[usize]| {
        let (row, next) = (&records[pair[0]], &records[pair[1]]);
        let has_fewer_words = header_words(row) < header_words(next);
        let next_is_header = if kinds.has_numbers() { kinds.is_all_text(next) } else { has_fewer_words };
        let is_sparse = row.filled() < next.filled() && !kinds.fits(row) && header_words(row) == 0;
        // Under the names of a matrix's samples may come a row with each one's group.
        let describes_samples =
            row.cell(0).is_empty() && row.filled() + 1 == next.filled() && is_among(next.cell(0), CLINICAL);
        next_is_header
            && (has_fewer_words && (kinds.has_numbers() || header_words(row) == 0) || is_sparse)
            && !describes_samples
    };
    let start = start + plain[start..].windows(2).take_while(|pair| is_title(pair)).count();
    let first = plain[start];
    let (row, above) = (&records[first], first.checked_sub(1).map(|index| &records[index]));
    let is_short_header = records.get(first + 1).is_some_and(|next| next.width() == row.width() + 1);
    let is_data = kinds.fits(row) && !row.cell(0).is_empty() && header_words(row) == 0 && !is_short_header;
    let names_columns = |above: &Record| {
        if above.cell(0).starts_with('#') {
            above.filled() >= row.filled().max(2) && (is_data || header_words(above) > 0) && header_words(row) == 0
        } else {
            // The name of a single sample, as R writes it, unless it reads like a title.
            let is_name =
                above.width() == 1 && above.cell(0).starts_with(char::is_alphanumeric) && !above.cell(0).contains(' ');
            is_data && row.width() == 2 && above.line() + 1 == row.line() && (is_name || above.cell(0).is_empty())
        }
    };
    match above {
        Some(above) if names_columns(above) => Top { header: Some(first - 1), body: first },
        _ if is_data => Top { header: None, body: first },
        _ => Top { header: Some(first), body: first + 1 },
    }
}

fn header_words(record: &Record) -> usize {
    record.cells().take(50).filter(|cell| is_header_word(cell)).count()
}

/// For each column of some rows, how many cells are numbers and how many are text.
pub struct ColumnKinds(Vec<(usize, usize)>);

impl ColumnKinds {
    /// Counts the cells of these rows.
    pub fn of<'a>(records: impl Iterator<Item = &'a Record>) -> Self {
        let mut counts = Vec::new();
        for record in records {
            counts.resize(counts.len().max(record.width()), (0, 0));
            for (cell, (numbers, texts)) in record.cells().zip(&mut counts) {
                // An accountant's `(1.5)` or `1.5-` leaves its column numeric, so that the refusal names the cell.
                let bare = if cell.contains('.') { cell.trim_matches(['(', ')', '-']) } else { cell };
                let reading = Reading::of(bare);
                *numbers += usize::from(reading.is_number());
                *texts += usize::from(reading == Reading::Text);
            }
        }
        Self(counts)
    }

    /// Whether most of a column's values are numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.0.get(column).is_some_and(|(numbers, texts)| numbers >= texts && *numbers > 0)
    }

    /// Whether most of a column's values are text.
    pub fn is_text(&self, column: usize) -> bool {
        self.0.get(column).is_some_and(|(numbers, texts)| texts > numbers)
    }

    fn has_numbers(&self) -> bool {
        (0..self.0.len()).any(|column| self.is_numeric(column))
    }

    fn in_numeric_columns<'a>(&'a self, record: &'a Record) -> impl Iterator<Item = Reading> + 'a {
        record.cells().enumerate().filter(|(column, _)| self.is_numeric(*column)).map(|(_, cell)| Reading::of(cell))
    }

    /// Whether a row has numbers where the others do. In a row that names a chromosome, one text is allowed among
    /// several: it may be chromosome X, or a damaged number, which is then refused.
    fn fits(&self, record: &Record) -> bool {
        let count = |wanted: fn(Reading) -> bool| self.in_numeric_columns(record).filter(|&each| wanted(each)).count();
        let (numbers, texts) = (count(Reading::is_number), count(|reading| reading == Reading::Text));
        let is_chromosome = |cell: &str| {
            let name = cell.strip_prefix("chr");
            name.is_some_and(|name| name.parse::<u8>().is_ok()) || matches!(name.unwrap_or(cell), "X" | "Y" | "MT")
        };
        self.has_numbers() && texts <= usize::from(record.cells().take(3).any(is_chromosome) && numbers > 0)
    }

    /// Whether a row has text, and no number, in the columns of numbers.
    pub fn has_only_words_for_numbers(&self, record: &Record) -> bool {
        let has = |is_wanted: fn(Reading) -> bool| self.in_numeric_columns(record).any(is_wanted);
        has(|reading| reading == Reading::Text) && !has(Reading::is_number)
    }

    fn is_all_text(&self, record: &Record) -> bool {
        self.in_numeric_columns(record).all(|reading| reading == Reading::Text)
    }
}
