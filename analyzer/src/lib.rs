//! From paths to a model of the program. Internal to `cargo-sharecheck`, with no stable API.

mod analysis;
mod budget;
pub mod discover;
mod edit;
pub mod finding;
mod fixes;
pub mod flow;
mod func;
mod id;
mod index;
mod intern;
pub mod models;
pub mod program;
pub mod query;
pub mod source;
pub mod summary;
pub mod syntax;
pub mod ty;
pub mod words;

pub use analysis::{Analysis, Stats};
pub use func::Func;
pub use index::Site;

/// An interned name. Copying, comparing and hashing cost as much as for a pointer.
pub type Symbol = ustr::Ustr;

/// The stack that each thread of the rayon pool needs for the deepest input within the limits.
/// Unoptimized, syn takes up to 30 KiB for each level. Only pages that are used take memory.
pub const STACK_SIZE: usize = if cfg!(debug_assertions) { 192 << 20 } else { 64 << 20 };
