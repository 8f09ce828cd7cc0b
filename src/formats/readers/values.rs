//! Numbers that arrive row by row and are kept column by column, in little more memory than they need.

use crate::base::Result;
use crate::formats::limits;

/// Writing this many rows at once fills whole cache lines of each column.
const BLOCK_ROWS: usize = 64;

pub struct Values {
    columns: Vec<Vec<f32>>,
    block: Vec<f32>,
    rows: u64,
}

impl Values {
    pub fn new(width: usize) -> Self {
        Self { columns: vec![Vec::new(); width], block: Vec::new(), rows: 0 }
    }

    /// Adds a row of one value for each column. What is too large for 32 bits becomes missing.
    #[inline(never)]
    pub fn push_row(&mut self, row: impl Iterator<Item = Result<f64>>) -> Result<()> {
        self.rows += 1;
        limits::ROWS.check(self.rows)?;
        limits::VALUES.check(self.rows * self.columns.len() as u64)?;
        for value in row {
            self.block.push(narrowed(value?));
        }
        if self.block.len() == BLOCK_ROWS * self.columns.len() { self.flush() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<Vec<Vec<f32>>> {
        self.flush()?;
        self.columns.iter_mut().for_each(Vec::shrink_to_fit);
        Ok(self.columns)
    }

    fn flush(&mut self) -> Result<()> {
        let width = self.columns.len();
        for (index, column) in self.columns.iter_mut().enumerate() {
            limits::reserve(column, BLOCK_ROWS)?;
            column.extend(self.block.chunks_exact(width).map(|row| row[index]));
        }
        self.block.clear();
        Ok(())
    }
}

/// A value in 32 bits; missing if it does not fit.
#[inline]
pub fn narrowed(value: f64) -> f32 {
    Some(value as f32).filter(|value| value.is_finite()).unwrap_or(f32::NAN)
}

/// At most about 20,000 values, spread over all columns, none of them missing.
pub fn glimpse(columns: &[Vec<f32>]) -> Vec<f32> {
    let chosen = columns.iter().step_by(columns.len().div_ceil(20).max(1));
    let each = 20_000 / chosen.len().max(1);
    let spread =
        |column: &'_ Vec<f32>| column.iter().copied().step_by(column.len().div_ceil(each).max(1)).collect::<Vec<_>>();
    chosen.flat_map(spread).filter(|value| !value.is_nan()).collect()
}
