use std::ops::Range;

use super::Line;
use super::numbers::whole_number;
use crate::base::Problem;

/// One row of cells.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub(super) line: Line,
    pub(super) cells: Vec<Range<usize>>,
}

impl Record {
    /// The number of the line where it starts.
    pub fn line(&self) -> u64 {
        self.line.number
    }

    /// The number of cells, empty ones included.
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell without surrounding spaces; empty if the row is shorter.
    pub fn cell(&self, column: usize) -> &str {
        let cell = self
            .raw(column)
            .trim_matches(|character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}'));
        // Spreadsheets, and our own tables, guard text that looks like a formula in these two ways.
        let after_apostrophe = cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@']));
        after_apostrophe.or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"')).unwrap_or(cell)
    }

    /// Every cell.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// Whether it starts with `#`, and not as `#12` or a spreadsheet's `#N/A` does.
    pub fn is_comment(&self) -> bool {
        is_comment(self.raw(0))
    }

    /// A refusal that names this line. `fault` continues the sentence: "has no start".
    pub fn refusal(&self, fault: impl std::fmt::Display) -> Problem {
        Problem::refusal(format!("Line {} {fault}", self.line()))
    }

    /// A cell of up to eight digits, quickly; `None` for anything else, and at the very start of the line.
    #[inline]
    pub(super) fn count(&self, column: usize) -> Option<u32> {
        let cell = self.cells.get(column)?;
        whole_number(*self.line.text.as_bytes().get(..cell.end)?.last_chunk()?, cell.end - cell.start)
    }

    #[inline]
    pub(super) fn raw(&self, column: usize) -> &str {
        self.cells.get(column).and_then(|range| self.line.text.get(range.clone())).unwrap_or_default()
    }
}

pub(super) fn is_comment(text: &str) -> bool {
    text.trim_start().strip_prefix('#').is_some_and(|rest| {
        let is_name = rest.starts_with(|first: char| first.is_ascii_digit());
        const ERRORS: [&str; 9] = ["N/A", "NAME?", "REF!", "VALUE!", "DIV/0!", "NUM!", "NULL!", "SPILL!", "CALC!"];
        !is_name && !ERRORS.iter().any(|error| rest.starts_with(error))
    })
}
