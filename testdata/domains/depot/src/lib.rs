pub mod buffers;
pub mod copies;
pub mod escape;
pub mod indexes;
pub mod kit;
