//! Puts the spots of every block on the slide's one grid.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::scan::{Block, Scan, Spot};
use crate::base::words::thousands;
use crate::base::{Problem, Result};
use crate::spatial::Grid;

/// The largest arrays have 4.2 million features.
const MOST_SPOTS: u64 = 5_000_000;

/// Where a scan's rows lie.
pub struct Arrangement<'a> {
    pub grid: Grid,
    pub block: Grid,
    /// The row at each place of the grid.
    pub spots: Vec<Option<&'a Spot>>,
}

/// `across` is the number of blocks side by side, for files that only number them.
pub fn arrange(scan: &Scan, across: Option<u32>) -> Result<Arrangement<'_>> {
    let numbered = numbered_blocks(&scan.spots, across)?;
    let block_of = |spot: &Spot| match spot.block {
        Block::Whole => [1, 1],
        Block::Numbered(number) => numbered[&number],
        Block::Placed(place) => place,
    };
    let (first_block, blocks) = extent(scan.spots.iter().map(block_of));
    let (first_spot, size) = extent(scan.spots.iter().map(|spot| spot.place));
    let [columns, rows] = [0, 1].map(|axis| blocks[axis].saturating_mul(size[axis]));
    if columns.saturating_mul(rows) > MOST_SPOTS {
        return Err(Problem::refusal(format!(
            "Its spots span {} columns and {} rows, past the limit of {} spots. Col and Row must count spots, not pixels.",
            thousands(columns),
            thousands(rows),
            thousands(MOST_SPOTS)
        )));
    }
    let grid = Grid { columns: columns as usize, rows: rows as usize };
    let block = Grid { columns: size[0] as usize, rows: size[1] as usize };
    let mut spots = vec![None; grid.spots()];
    for spot in &scan.spots {
        let along = |axis: usize| {
            (block_of(spot)[axis] - first_block[axis]) as usize * size[axis] as usize
                + (spot.place[axis] - first_spot[axis]) as usize
        };
        if let Some(earlier) = spots[grid.index(along(0), along(1))].replace(spot) {
            return Err(Problem::refusal(format!(
                "Lines {} and {} are the same spot (column {}, row {}). Remove one, or add a column Block or Array that \
                 tells them apart.",
                earlier.line, spot.line, spot.place[0], spot.place[1]
            )));
        }
    }
    Ok(Arrangement { grid, block, spots })
}

/// Along each axis, whether counting starts at 0 or 1, and how far it goes.
fn extent(places: impl Iterator<Item = [u32; 2]> + Clone) -> ([u32; 2], [u64; 2]) {
    let first = [0, 1].map(|axis| u32::from(places.clone().all(|place| place[axis] > 0)));
    (first, [0, 1].map(|axis| places.clone().map(|place| u64::from(place[axis] - first[axis]) + 1).max().unwrap_or(1)))
}

/// The column and the row of each numbered block.
fn numbered_blocks(spots: &[Spot], across: Option<u32>) -> Result<BTreeMap<u32, [u32; 2]>> {
    let mut bounds = BTreeMap::<u32, [[f32; 2]; 2]>::new();
    for spot in spots {
        let Block::Numbered(number) = spot.block else { continue };
        let [least, most] = bounds.entry(number).or_insert([spot.in_image; 2]);
        *least = [0, 1].map(|axis| least[axis].min(spot.in_image[axis]));
        *most = [0, 1].map(|axis| most[axis].max(spot.in_image[axis]));
    }
    if bounds.values().all(|[least, _]| least.iter().all(|value| value.is_finite())) {
        let [columns, rows] =
            [0, 1].map(|axis| lanes(bounds.values().map(|[least, most]| (least[axis], most[axis])).collect()));
        return Ok(bounds
            .keys()
            .zip(columns.into_iter().zip(rows))
            .map(|(&number, place)| (number, place.into()))
            .collect());
    }
    let count = bounds.len() as u32;
    let across = across.or((count == 1).then_some(1)).ok_or_else(|| {
        let fitting = (1..=count.min(12)).filter(|&across| count.is_multiple_of(across));
        Problem::question(
            format!("It numbers {count} blocks, but has no X and Y to place them by. How many lie side by side?"),
            "slide-blocks-across",
            fitting.map(|across| (across.to_string(), format!("{across} across, {} down", count / across))),
        )
    })?;
    let first = u32::from(!bounds.contains_key(&0));
    Ok(bounds.keys().map(|&number| (number, [(number - first) % across, (number - first) / across])).collect())
}

/// Numbers the lanes that blocks lie in, from each block's start and end along one axis of the image.
fn lanes(blocks: Vec<(f32, f32)>) -> Vec<u32> {
    let half_width = blocks.iter().map(|(start, end)| (end - start) / 2.0).fold(0.0, f32::max);
    let order = (0..blocks.len()).sorted_by(|&left, &right| blocks[left].0.total_cmp(&blocks[right].0));
    let mut lanes = vec![0; blocks.len()];
    for (previous, block) in order.tuple_windows() {
        lanes[block] = lanes[previous] + u32::from(blocks[block].0 - blocks[previous].0 > half_width);
    }
    lanes
}
