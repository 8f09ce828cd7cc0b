//! One reader for each kind of content.

pub mod arms;
mod choice;
pub mod features;
pub mod gct;
pub mod geo;
pub mod grid;
pub mod gtf;
pub mod long;
mod orientation;
mod scale;
mod segments;
mod sharing;
mod values;
pub mod wide;

pub use arms::Arms;
pub use features::Features;
pub use grid::Grid;
pub use sharing::profiles;
pub use wide::{Matrix, Quantities};
