use super::protocol::{RowInfo, RowPage, RowQuery};
use crate::present::{Cell, Row, Table};

/// The first rows of a table, searched and sorted.
pub(super) fn page(table: &Table, query: &RowQuery) -> RowPage {
    let (wanted, mut rows, mut matching) = (query.search.trim().to_lowercase(), Vec::new(), 0);
    table.for_each_row(|row| {
        if wanted.is_empty() || row.cells.iter().any(|cell| cell.to_string().to_lowercase().contains(&wanted)) {
            matching += 1;
            rows.extend((query.sort_column.is_some() || matching <= query.most).then_some(row));
        }
    });
    if let Some(column) = query.sort_column {
        // Missing values go last in either direction.
        rows.sort_by(|left, right| {
            match [left, right].map(|row| row.cells.get(column).filter(|cell| !cell.is_missing())) {
                [Some(left), Some(right)] if query.is_descending => right.compare(left),
                [Some(left), Some(right)] => left.compare(right),
                [left, right] => left.is_none().cmp(&right.is_none()),
            }
        });
    }
    let cell = |cell: &Cell| (cell.to_string(), !matches!(cell, Cell::Text(_)));
    let info = |row: Row| RowInfo { cells: row.cells.iter().map(cell).collect(), link: row.link, edit: row.edit };
    RowPage { rows: rows.into_iter().take(query.most).map(info).collect(), matching }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::row;

    #[test]
    fn rows_are_searched_then_sorted_then_cut() {
        let table = Table::new("t.tsv", "T", ["name", "value"], |emit| {
            [("Ab", 2.0), ("ac", f64::NAN), ("x", 99.0), ("ad", 10.0)]
                .into_iter()
                .for_each(|(name, value)| emit(row![name, value]));
        });
        let page = page(&table, &RowQuery { search: "A".into(), sort_column: Some(1), is_descending: true, most: 2 });
        assert_eq!(page.matching, 3);
        assert_eq!(page.rows.iter().map(|row| row.cells[0].0.as_str()).collect::<Vec<_>>(), ["ad", "Ab"]);
    }
}
