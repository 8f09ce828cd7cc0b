//! The sheets of an .xlsx workbook as tab-separated text, so that the one table reader serves them too.

use std::fmt::Write;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::bytes::damaged;
use super::limits::{self, Limit};
use crate::base::{Problem, Result};

/// The name and text of each visible sheet that holds anything. Line numbers are row numbers.
pub fn sheets_as_text(stored: &[u8], limit: Limit) -> Result<Vec<(String, String)>> {
    let mut workbook = Xlsx::new(Cursor::new(stored)).map_err(damaged)?;
    let shown = workbook.sheets_metadata().iter();
    let shown = shown.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let mut sheets = Vec::new();
    for name in shown.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
        let (mut text, mut at, mut widest) = (String::new(), (0, 0), 0);
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            if matches!(cell.get_value(), DataRef::Empty) {
                continue;
            } else if (row, column) < at {
                return Err(damaged("its cells are out of order"));
            }
            limits::COLUMNS.check(column.into())?;
            limits::ROWS.check(row.into())?;
            if row > at.0 {
                pad(&mut text, '\t', widest - at.1);
                pad(&mut text, '\n', row - at.0);
                at.1 = 0;
            }
            pad(&mut text, '\t', column - at.1);
            (at, widest) = ((row, column), widest.max(column));
            write_cell(&mut text, cell.get_value()).map_err(damaged)?;
            limit.check(text.len() as u64).and(limits::HELD_BYTES.check(text.len() as u64))?;
        }
        if !text.trim().is_empty() {
            pad(&mut text, '\t', widest - at.1);
            sheets.push((name, text + "\n"));
        }
    }
    if sheets.is_empty() {
        Err(Problem::refusal("The workbook has no visible sheet with content."))
    } else {
        Ok(sheets)
    }
}

fn pad(text: &mut String, mark: char, count: u32) {
    text.extend(std::iter::repeat_n(mark, count as usize));
}

fn write_cell(text: &mut String, value: &DataRef) -> std::fmt::Result {
    let mut write_text = |cell: &str| {
        if cell.contains(['\t', '\n', '\r', '"']) {
            write!(text, "\"{}\"", cell.replace('"', "\"\"").replace(['\n', '\r'], " "))
        } else {
            text.write_str(cell)
        }
    };
    match value {
        DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => write_text(cell),
        DataRef::SharedString(cell) => write_text(cell),
        DataRef::Int(number) => write!(text, "{number}"),
        DataRef::Float(number) => write!(text, "{number}"),
        DataRef::Bool(truth) => text.write_str(if *truth { "TRUE" } else { "FALSE" }),
        DataRef::DateTime(date) if (1.0..3e6).contains(&date.as_f64()) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            write!(text, "{year}-{month:02}-{day:02}")
        }
        DataRef::DateTime(time) => write!(text, "{}", time.as_f64()),
        DataRef::Error(_) | DataRef::Empty => text.write_str("NA"),
    }
}
