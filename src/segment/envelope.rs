//! Functional pruning for least-squares segmentation (Rigaill 2015; Maidstone et al. 2017).
//!
//! Each possible start of the last segment has a cost that is a parabola in that segment's level. A start whose
//! parabola is nowhere the lowest can never win again, so only the lower envelope is kept: about log n pieces on
//! noisy data. The result is exact.

/// Data as smooth as a ramp keep every start alive. Past this many pieces some are dropped, to stay linear.
const MOST_PIECES: usize = 256;

/// A stretch of levels on which one start is the cheapest. It begins where the piece before it ends.
#[derive(Clone, Copy)]
struct Piece {
    upper_level: f64,
    start: usize,
    /// The cost of what precedes the start.
    cost_before: f64,
    /// The sum of the values that precede the start.
    sum_before: f64,
}

/// The cheapest way to reach the current end, for every level of the last segment.
///
/// Costs leave out the sum of the squared values, which is the same for all segmentations of a prefix.
pub(super) struct Envelope<'a> {
    sums: &'a [f64],
    pieces: Vec<Piece>,
    next_pieces: Vec<Piece>,
}

impl<'a> Envelope<'a> {
    /// An envelope with no starts yet, over the values behind these running sums.
    pub fn new(sums: &'a [f64]) -> Self {
        Self { sums, pieces: Vec::new(), next_pieces: Vec::new() }
    }

    /// Lets a segment start at `start` after paying `cost`, and returns the least cost of the prefix that ends with
    /// that value, and where its last segment starts. Starts are given one after another.
    pub fn advance(&mut self, start: usize, cost: f64) -> (f64, usize) {
        self.admit(start, cost);
        let mut best = (f64::INFINITY, start);
        for piece in &self.pieces {
            let least = self.least_cost(piece, start + 1);
            if least < best.0 {
                best = (least, piece.start);
            }
        }
        if self.pieces.len() > MOST_PIECES {
            self.thin_out(best.1);
        }
        best
    }

    fn least_cost(&self, piece: &Piece, end: usize) -> f64 {
        let sum = self.sums[end] - piece.sum_before;
        piece.cost_before - sum * sum / (end - piece.start) as f64
    }

    /// Gives the newcomer, whose cost is still flat, every level at which the others cost more.
    fn admit(&mut self, start: usize, cost: f64) {
        let newcomer = |upper_level| Piece { upper_level, start, cost_before: cost, sum_before: self.sums[start] };
        let kept = &mut self.next_pieces;
        kept.clear();
        let (mut lower_level, mut covered_to) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        for piece in &self.pieces {
            let per_value = 1.0 / (start - piece.start) as f64;
            let mean = (self.sums[start] - piece.sum_before) * per_value;
            let reach = (mean * mean + (cost - piece.cost_before) * per_value).max(0.0).sqrt();
            let (from, to) = (mean - reach, mean + reach);
            let from = if from > lower_level { from } else { lower_level };
            let to = if to < piece.upper_level { to } else { piece.upper_level };
            if from < to {
                if from > covered_to {
                    kept.push(newcomer(from));
                }
                kept.push(Piece { upper_level: to, ..*piece });
                covered_to = to;
            }
            lower_level = piece.upper_level;
        }
        kept.push(newcomer(f64::INFINITY));
        std::mem::swap(&mut self.pieces, &mut self.next_pieces);
    }

    /// Hands every other piece to its neighbour, but never one of the best start.
    fn thin_out(&mut self, best_start: usize) {
        let (last, mut index) = (self.pieces.len(), 0);
        self.pieces.retain(|piece| {
            index += 1;
            index % 2 == 0 || index == last || piece.start == best_start
        });
    }
}
