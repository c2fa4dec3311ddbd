//! Finds what an index ranges over.

use rustc_hash::{FxHashMap, FxHashSet};
use sharecheck_analyzer::flow::{EventId, EventKind, Test, ValueId, ValueKind};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::BinaryOp;

/// The bounds of the indexes in one function.
pub struct Bounds<'a> {
    function: Func<'a>,
    /// The values that some loop compares with a length.
    counters: FxHashSet<ValueId>,
    /// The bound of a counter after an event: at first only after the tests, and then after each
    /// event that a search has passed.
    known: FxHashMap<(ValueId, EventId), Option<ValueId>>,
}

impl<'a> Bounds<'a> {
    pub fn new(function: Func<'a>) -> Self {
        let (mut counters, mut known) = (FxHashSet::default(), FxHashMap::default());
        for (event, details) in function.live_events() {
            if let EventKind::Assume { value, test: Test::True } = details.kind
                && let ValueKind::Binary(BinaryOp::Order(_), counter, limit) =
                    function.values[value].kind
                && let ValueKind::Length(bound) = function.values[limit].kind
                && function.loop_form(details.region).is_some()
            {
                counters.insert(counter);
                known.insert((counter, event), Some(bound));
            }
        }
        Self { function, counters, known }
    }

    /// The collection or iterator whose length bounds an index at this event.
    pub fn of(&mut self, index: ValueId, event: EventId) -> Option<ValueId> {
        let index = self.function.first_source(index);
        match self.function.values[index].kind {
            ValueKind::Position(bound) => Some(bound),
            _ if self.counters.contains(&index) => self.of_counter(index, event),
            _ => None,
        }
    }

    fn of_counter(&mut self, counter: ValueId, event: EventId) -> Option<ValueId> {
        let (mut passed, mut bound) = (Vec::new(), None);
        for earlier in self.function.dominators(event) {
            if let Some(&known) = self.known.get(&(counter, earlier)) {
                bound = known;
                break;
            }
            passed.push(earlier);
        }
        self.known.extend(passed.into_iter().map(|earlier| ((counter, earlier), bound)));
        bound
    }
}
