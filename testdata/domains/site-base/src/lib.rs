pub mod error;
mod locks;
pub mod runtime;
pub mod stock;

pub use error::{Error, Result};
pub use locks::{Latch, Ptr, RwExt};
