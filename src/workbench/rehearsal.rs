//! Work for its own sake, while the user looks for their files.
//!
//! Browsers first run WebAssembly through a quick compiler, and optimise a function only once it has been busy. After a
//! rehearsal the user's own job starts with fast code, and with the built-in tables decoded.

use std::hint::black_box;
use std::rc::Rc;

use crate::base::{Pool, Result};
use crate::pipeline::{Analysis, Demo, InputFile, Job};
use crate::plot::Viewport;
use crate::present::{Block, Selection};

/// Analyses a demo and lays out its views, and keeps nothing.
pub async fn rehearse(demo: Demo, pool: &Pool) -> Result<()> {
    let files = InputFile::numbered(demo.files());
    let analysis = Analysis::run(Job { files, ..Job::default() }, Rc::default(), pool).await?;
    for screen in analysis.screens() {
        for block in analysis.view(screen, &Selection::default(), pool).await.unwrap_or_default() {
            if let Block::Plot(plot) = block {
                black_box((plot.figure)(&Viewport::PRINT));
            }
        }
    }
    Ok(())
}
