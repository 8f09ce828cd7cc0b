//! Interactive lessons on simulated data. Each runs the product's own code again for every move of a slider.

mod chromowave;
mod controls;
mod dosage;
mod expressogram;
mod manor;
mod mar;
mod roc;
mod tissue;
mod tracks;
mod tv;

use controls::Controls;

use crate::base::{Note, Pool};
use crate::plot::Ink;
use crate::present::{Block, Picker, Selection};

/// The key of the lesson being shown. Every key that a lesson reads starts with it, so the page can share just those.
pub const LESSON: &str = "lesson";

/// Every lesson as `(name, title)`.
pub const LESSONS: &[(&str, &str)] = &[
    ("tv", "Finding a faint region: TV segmentation"),
    ("roc", "Comparing segmenters: ROC curves and breakpoint maps"),
    ("expressogram", "Smoothing against a background: Expressogram"),
    ("dosage", "Telling copy number from co-expression: dosage"),
    ("chromowave", "Patterns across a cohort: CHROMOWAVE"),
    ("mar", "Where alterations overlap: MAR and CMAR"),
    ("manor", "Stains on a slide: MANOR"),
];

/// The colour of the truth in every figure.
const TRUTH: Ink = Ink::Series(0);

/// The picked lesson, else the first, recomputed for its sliders.
pub async fn blocks(selection: &Selection, pool: &Pool) -> Vec<Block> {
    let menu = Picker::menu(selection, LESSON, "Lesson", LESSONS.iter().copied());
    let (name, title) = LESSONS.iter().copied().find(|(name, _)| *name == menu.value).unwrap_or(LESSONS[0]);
    let controls = Controls::new(selection, name);
    let lesson = match name {
        "roc" => roc::lesson(controls, pool).await,
        "expressogram" => expressogram::lesson(controls).await,
        "dosage" => dosage::lesson(controls).await,
        "chromowave" => Ok(chromowave::lesson(controls)),
        "mar" => Ok(mar::lesson(controls)),
        "manor" => Ok(manor::lesson(controls)),
        _ => tv::lesson(controls),
    };
    let body = lesson.unwrap_or_else(|problem| vec![Block::Notes(vec![Note::warning("Lesson", problem.message)])]);
    [vec![Block::Pickers(vec![menu]), Block::Heading(title.into())], body].concat()
}

fn text(paragraph: &str) -> Block {
    Block::Text(paragraph.into())
}

/// Things to do with the sliders, each under a few words that name it.
fn exercises<const COUNT: usize>(items: [(&str, &str); COUNT]) -> Vec<Block> {
    let notes = items.into_iter().map(|(topic, task)| Note::new(topic, task)).collect();
    vec![Block::Heading("Try this".into()), Block::Notes(notes)]
}
