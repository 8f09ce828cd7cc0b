//! Simulated data with known truth, for the demos, the lessons and the tests.

pub mod chromosome;
pub mod cohort;
pub mod slide;
