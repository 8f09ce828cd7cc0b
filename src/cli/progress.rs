use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::base::Pool;

const STEPS: u64 = 1000;

/// A pool that shows a bar on a terminal, and otherwise prints one line for each stage.
pub fn pool() -> Pool {
    let style = ProgressStyle::with_template("{msg:28} {wide_bar}").expect("the template is valid");
    let bar = ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
    let current = Mutex::new("");
    Pool::new(Box::new(move |stage, done| {
        if current.lock().is_ok_and(|mut current| std::mem::replace(&mut *current, stage) != stage) {
            if bar.is_hidden() { eprintln!("{stage}…") } else { bar.set_message(stage) }
        }
        bar.set_position((done * STEPS as f64) as u64);
    }))
}
