//! A slide as a picture.

use crate::plot::{Axis, Figure, Ink, Mark, Panel, Raster, Viewport};
use crate::present::Pointer;
use crate::spatial::Grid;

/// The most cells drawn along a side; a larger slide is averaged down to this.
const FINEST: usize = 240;

fn frame(title: &str, grid: Grid) -> Panel {
    Panel::new(Axis::hidden(0.0, grid.columns as f64), Axis::hidden(grid.rows as f64, 0.0)).titled(title)
}

/// A value for each spot, coloured by `paint`, which is given the number of columns and the values.
pub fn image(title: &str, grid: Grid, values: &[f32], paint: impl Fn(usize, Vec<f32>) -> Raster) -> Panel {
    let coarse = Grid { columns: grid.columns.min(FINEST), rows: grid.rows.min(FINEST) };
    let mut totals = vec![(0.0, 0.0); coarse.spots()];
    for ((column, row), value) in grid.places().zip(values).filter(|(_, value)| value.is_finite()) {
        let (sum, count) =
            &mut totals[coarse.index(column * coarse.columns / grid.columns, row * coarse.rows / grid.rows)];
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    frame(title, grid).over(paint(coarse.columns, totals.into_iter().map(|(sum, count)| sum / count).collect()))
}

/// The zones, from dark for the lowest to light for the highest of `count`.
pub fn zone_image(title: &str, grid: Grid, zones: &[u8], count: usize) -> Panel {
    let palette = (0..count).map(|zone| Ink::Sequential(zone as f32 / (count - 1).max(1) as f32)).collect();
    frame(title, grid).over(Raster { columns: grid.columns, cells: zones.to_vec(), palette })
}

/// A stepped line around the spots for which `is_inside` holds.
pub fn outline(grid: Grid, is_inside: impl Fn(usize) -> bool) -> Mark {
    let inside =
        |column: usize, row: usize| column < grid.columns && row < grid.rows && is_inside(grid.index(column, row));
    let mut through = Vec::new();
    for (column, row) in (Grid { columns: grid.columns + 1, rows: grid.rows + 1 }).places() {
        let (x, y) = (column as f64, row as f64);
        let sides =
            [(inside(column.wrapping_sub(1), row), (x, y + 1.0)), (inside(column, row.wrapping_sub(1)), (x + 1.0, y))];
        for (_, end) in sides.into_iter().filter(|(neighbour, _)| *neighbour != inside(column, row)) {
            through.extend([(x, y), end, (f64::NAN, f64::NAN)]);
        }
    }
    Mark::Line { through, width: 2.0, ink: Ink::Text, is_dashed: false }
}

/// Pictures of one slide side by side, or two by two on a narrow screen, with spots about square.
pub fn side_by_side(viewport: &Viewport, grid: Grid, panels: Vec<Panel>) -> Figure {
    let across = if viewport.width < 640.0 { 2 } else { panels.len().max(1) };
    let width = viewport.width / across as f64 - 24.0;
    let height = (width * grid.rows as f64 / grid.columns as f64).clamp(width / 3.0, 420.0f64.max(width / 3.0));
    panels.chunks(across).fold(Figure::new(viewport), |figure, row| figure.row(height, row.to_vec()))
}

/// The spot under the pointer in one of these pictures.
pub fn pointed_spot(grid: Grid, pointer: Pointer) -> usize {
    grid.index((pointer.x as usize).min(grid.columns - 1), (pointer.y as usize).min(grid.rows - 1))
}
