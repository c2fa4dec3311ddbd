//! The five incidents of `testdata/src/incidents`, corrected. No rule may fire here.

pub mod cached_labels;
pub mod delta_queue;
pub mod image_cache;
pub mod restarted_agent;
pub mod volume_spec;
