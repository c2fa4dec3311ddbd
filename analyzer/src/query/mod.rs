//! Questions that several rules ask of the model.

mod absence;
mod buffers;
mod clones;
pub mod identity;
pub mod intent;
mod lengths;
pub mod locks;
mod optionals;
pub mod order;
pub mod pointers;
pub mod staleness;
pub mod tasks;
pub mod workers;
