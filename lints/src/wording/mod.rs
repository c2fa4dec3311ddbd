//! Puts parts of the model into the user's own words.

mod actors;
mod chains;
mod names;
mod terms;
mod types;

pub use self::actors::closure_around;
pub use self::chains::{abridge, call_step, label, trace, trace_way};
pub use self::names::{
    describe, describe_at, describe_lock, describe_taken, is_position, spell_out,
};
pub use self::terms::Terms;
pub use self::types::written_type;
