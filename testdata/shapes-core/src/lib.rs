//! The far halves of the cases in `shapes`: locks, helpers and types from another crate and edition.

pub mod catalog;
pub mod model;
pub mod sync;
pub mod tasks;
pub mod util;

pub mod prelude {
    pub use crate::sync::{FastMutex, Guarded, LockExt, Shared, SpinLock};
}
