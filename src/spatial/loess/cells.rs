//! The k-d tree that divides the plane into cells, and the interpolation within a cell.

use std::ops::Range;

/// A place in the plane.
pub type Point = [f64; 2];

/// A measurement at a place.
#[derive(Clone, Copy)]
pub struct Observation {
    pub at: Point,
    pub value: f64,
}

/// The local fit at a corner of a cell.
#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub at: Point,
    pub value: f64,
    pub slope: [f64; 2],
}

/// A leaf of the tree.
pub struct Cell {
    /// The least and the greatest coordinates.
    pub bounds: [Point; 2],
    /// Its observations, in the order that building the tree left them.
    pub observations: Range<usize>,
    /// For each axis, the vertices on the two sides that run along it, in order. Smaller neighbours add to the corners.
    sides: [[Vec<usize>; 2]; 2],
}

enum Node {
    Leaf(usize),
    Split { axis: usize, at: f64, halves: Box<[Node; 2]> },
}

/// Cells that tile the box around the observations.
pub struct Tiling {
    pub cells: Vec<Cell>,
    pub vertices: Vec<Vertex>,
    bounds: [Point; 2],
    root: Node,
}

impl Tiling {
    /// Halves the plane at medians until no cell holds more than `capacity` observations, which it reorders by cell.
    pub fn new(observations: &mut [Observation], capacity: usize) -> Self {
        let [least, most] = extent(observations);
        let margin = |axis: usize| 0.005 * (most[axis] - least[axis]).max(1e-6);
        let bounds = [[0, 1].map(|axis| least[axis] - margin(axis)), [0, 1].map(|axis| most[axis] + margin(axis))];
        let mut cells = Vec::new();
        let root = divide(observations, 0, bounds, capacity.max(1), &mut cells);

        let corners =
            |cell: &Cell| [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[x, y]| [cell.bounds[x][0], cell.bounds[y][1]]);
        let mut places: Vec<Point> = cells.iter().flat_map(corners).collect();
        let order = |along: usize, left: &Point, right: &Point| {
            left[1 - along].total_cmp(&right[1 - along]).then(left[along].total_cmp(&right[along]))
        };
        places.sort_by(|left, right| order(0, left, right));
        places.dedup();
        for along in 0..2 {
            let mut by_line: Vec<usize> = (0..places.len()).collect();
            by_line.sort_by(|&left, &right| order(along, &places[left], &places[right]));
            for (cell, side) in (0..cells.len()).flat_map(|cell| [(cell, 0), (cell, 1)]) {
                let Cell { bounds, sides, .. } = &mut cells[cell];
                let [first, last] = [0, 1].map(|end| {
                    let mut corner = bounds[side];
                    corner[along] = bounds[end][along];
                    by_line.partition_point(|&vertex| order(along, &places[vertex], &corner).is_lt())
                });
                sides[along][side] = by_line[first..=last].to_vec();
            }
        }
        let vertices = places.into_iter().map(|at| Vertex { at, ..Vertex::default() }).collect();
        Self { cells, vertices, bounds, root }
    }

    /// The surface at any place. Beyond the tiling it stays level.
    pub fn at(&self, point: Point) -> f64 {
        let point = [0, 1].map(|axis| point[axis].clamp(self.bounds[0][axis], self.bounds[1][axis]));
        let mut node = &self.root;
        loop {
            match node {
                Node::Split { axis, at, halves } => node = &halves[usize::from(point[*axis] > *at)],
                Node::Leaf(cell) => return self.within(&self.cells[*cell], point),
            }
        }
    }

    /// A Coons patch: cubics between opposite sides in each direction, less what both take from the corners.
    /// Neighbouring cells share their sides, so the surface has no seams.
    pub fn within(&self, cell: &Cell, point: Point) -> f64 {
        let whole = [0, 1].map(|axis| Cubic::new(cell.bounds[0][axis], cell.bounds[1][axis], point[axis]));
        let along_side = |along: usize, ends: [usize; 2], cubic: &Cubic| {
            let [from, to] = ends.map(|vertex| &self.vertices[vertex]);
            let value = cubic.of([from.value, to.value], [from.slope[along], to.slope[along]]);
            (value, cubic.of([from.slope[1 - along], to.slope[1 - along]], [0.0; 2]))
        };
        let corners_only =
            |along: usize, side: &[usize]| along_side(along, [side[0], side[side.len() - 1]], &whole[along]);
        let finest = |along: usize, side: &[usize]| {
            if side.len() == 2 {
                return corners_only(along, side);
            }
            let place = |vertex: usize| self.vertices[vertex].at[along];
            let piece = side[1..side.len() - 1].partition_point(|&vertex| place(vertex) < point[along]);
            let ends = [side[piece], side[piece + 1]];
            along_side(along, ends, &Cubic::new(place(ends[0]), place(ends[1]), point[along]))
        };
        let across = |along: usize, [near, far]: [(f64, f64); 2]| whole[1 - along].of([near.0, far.0], [near.1, far.1]);
        let between = |along: usize| across(along, cell.sides[along].each_ref().map(|side| finest(along, side)));
        between(0) + between(1) - across(0, cell.sides[0].each_ref().map(|side| corners_only(0, side)))
    }
}

/// The weights that a cubic Hermite curve gives its ends at one place.
struct Cubic {
    of_values: [f64; 2],
    of_slopes: [f64; 2],
}

impl Cubic {
    fn new(from: f64, to: f64, at: f64) -> Self {
        let done = (at - from) / (to - from);
        let left = 1.0 - done;
        let rise = done * done * (3.0 - 2.0 * done);
        Self { of_values: [1.0 - rise, rise], of_slopes: [(at - from) * left * left, (from - at) * done * left] }
    }

    fn of(&self, values: [f64; 2], slopes: [f64; 2]) -> f64 {
        let weighted = |weights: [f64; 2], ends: [f64; 2]| weights[0] * ends[0] + weights[1] * ends[1];
        weighted(self.of_values, values) + weighted(self.of_slopes, slopes)
    }
}

fn extent(observations: &[Observation]) -> [Point; 2] {
    observations.iter().fold([[f64::MAX; 2], [f64::MIN; 2]], |[least, most], Observation { at, .. }| {
        [[least[0].min(at[0]), least[1].min(at[1])], [most[0].max(at[0]), most[1].max(at[1])]]
    })
}

fn divide(part: &mut [Observation], first: usize, bounds: [Point; 2], capacity: usize, cells: &mut Vec<Cell>) -> Node {
    let is_inside = |&(axis, _, at): &(usize, usize, f64)| bounds[0][axis] < at && at < bounds[1][axis];
    let Some((axis, count, at)) = (part.len() > capacity).then(|| halve(part)).flatten().filter(is_inside) else {
        cells.push(Cell { bounds, observations: first..first + part.len(), sides: Default::default() });
        return Node::Leaf(cells.len() - 1);
    };
    let (lower, upper) = part.split_at_mut(count);
    let (mut lower_bounds, mut upper_bounds) = (bounds, bounds);
    (lower_bounds[1][axis], upper_bounds[0][axis]) = (at, at);
    let lower = divide(lower, first, lower_bounds, capacity, cells);
    Node::Split { axis, at, halves: Box::new([lower, divide(upper, first + count, upper_bounds, capacity, cells)]) }
}

/// Cuts across the longer side, as near the median as ties allow: the axis, the number below the cut, and its place.
fn halve(part: &mut [Observation]) -> Option<(usize, usize, f64)> {
    let [least, most] = extent(part);
    let axis = usize::from(most[1] - least[1] > most[0] - least[0]);
    let half = part.len().div_ceil(2);
    let by_place = |left: &Observation, right: &Observation| left.at[axis].total_cmp(&right.at[axis]);
    let median = part.select_nth_unstable_by(half - 1, by_place).1.at[axis];
    let below = itertools::partition(&mut part[..half], |each| each.at[axis] < median);
    let through = half + itertools::partition(&mut part[half..], |each| each.at[axis] <= median);
    let count = [through, below].into_iter().filter(|&count| 0 < count && count < part.len());
    let count = count.min_by_key(|count| count.abs_diff(half))?;
    Some((axis, count, extent(&part[..count])[1][axis].midpoint(extent(&part[count..])[0][axis])))
}
