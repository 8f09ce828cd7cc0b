//! All samples at once: frequencies, the heat map, and the tables of segments and calls.

mod scene;
mod tables;

pub use scene::Scene;
pub use tables::tables;
