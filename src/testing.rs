//! Support for this crate's tests.

use proptest::test_runner::{Config, RngSeed};

/// A property-test configuration that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
