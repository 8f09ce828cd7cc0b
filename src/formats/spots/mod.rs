//! Spot-level files from array scanners.
