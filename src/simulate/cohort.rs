//! A simulated cohort with RNA, DNA and survival.

/// The demo, as the `(name, content)` of files that a user could drop.
pub fn demo_files() -> Vec<(String, Vec<u8>)> {
    Vec::new() // PLACEHOLDER
}
