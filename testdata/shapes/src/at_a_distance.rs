//! Handles, guards and pointers that travel some way before they do harm.

pub mod appends;
pub mod buffers;
pub mod escapes;
pub mod getters;
pub mod meant;
pub mod sorts;
