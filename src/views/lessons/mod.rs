//! Interactive lessons on simulated data.

use crate::base::Pool;
use crate::present::{Block, Selection};

/// The key of the lesson being shown. Every key that a lesson reads starts with it, so the page can share just those.
pub const LESSON: &str = "lesson";

/// Every lesson as `(name, title)`.
pub const LESSONS: &[(&str, &str)] = &[]; // PLACEHOLDER

/// The picked lesson, else the first, recomputed for its sliders.
pub async fn blocks(_selection: &Selection, _pool: &Pool) -> Vec<Block> {
    Vec::new() // PLACEHOLDER
}
