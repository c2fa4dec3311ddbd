//! Which paths can run: what the tests on the way to an event claim, and what decides the claims.
//!
//! A claim is about a value that never changes: a parameter as it arrived, or a place as one change
//! left it. So claims from any two points of a body can be compared, and a caller can put those
//! about parameters in terms of its arguments.

mod answers;
mod changes;
mod condition;
mod constants;
mod decisions;
mod reach;
mod reader;

use rustc_hash::FxHashSet;

pub use answers::{Answers, Question};
pub(super) use changes::Change;
pub use condition::{Claim, Condition};
pub(super) use constants::Constant;
pub use constants::Variant;
pub(crate) use decisions::Decisions;
pub use reach::Reach;
pub(crate) use reader::PREDICATE_DEPTH;
pub use reader::{Reader, Trust};

use super::{EventId, RegionId, ValueId};

/// What the evaluation of a body notes for this. Each list is in the order of its first column.
#[derive(Debug, Default)]
pub(super) struct Notes {
    /// Variants, `Some`, `Ok` and the workspace's constants, where they are written.
    pub built: Vec<(ValueId, Constant)>,
    /// At the `Assume` of a pattern, one of the entries for that event holds.
    pub patterns: Vec<(EventId, ValueId, Answers)>,
    /// The results of `matches!`, each of which is true exactly if all its entries hold.
    pub matches: Vec<(ValueId, ValueId, Answers)>,
    /// Each `Assume` that is about the items of a filter, and so no branch.
    pub filters: Vec<EventId>,
    /// The options and results that succeed exactly if another does, as `other.as_ref()`.
    pub outcomes: Vec<(ValueId, ValueId)>,
    /// The results of `number & MASK`, each with that number and mask.
    pub masked: Vec<(ValueId, ValueId, u32)>,
    /// The results of `is_empty`, each with what it is asked of.
    pub emptiness: Vec<(ValueId, ValueId)>,
    /// The results of `unwrap_or` and `unwrap_or_default`, each with its option.
    pub fallbacks: Vec<(ValueId, ValueId)>,
    /// In order, the `for` loops over a whole list that the function is given, each with that.
    pub walked_lists: Vec<(RegionId, ValueId)>,
    pub changes: Vec<Change>,
    /// The values of `mut` locals.
    pub changeable: FxHashSet<ValueId>,
    /// Values that stand for others too, as one does that a `cfg` or a closure may replace.
    pub unreadable: FxHashSet<ValueId>,
}
