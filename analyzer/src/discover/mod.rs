//! Finds crates and their files, and parses them.

mod workspace;

pub use workspace::*;
