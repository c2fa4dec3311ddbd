//! What tests say about success and failure, and the loops that retry.

use super::{
    EventId, EventKind, Exit, Flow, LoopForm, RegionId, RegionKind, Test, ValueId, ValueKind,
};
use crate::models::Class;

impl Flow {
    /// The innermost loop around an event that runs again after a failure: the closure of a retry
    /// helper, a loop around `catch_unwind`, or a loop that success ends.
    pub fn retry_loop(&self, event: EventId) -> Option<RegionId> {
        let mut caught = false;
        self.local_regions(event).find_map(|(id, region)| {
            caught |= region.kind == RegionKind::Catch;
            let RegionKind::Loop { form, .. } = region.kind else { return None };
            let retries = form == LoopForm::Retry
                || form != LoopForm::Each && (caught || self.ends_on_success(id));
            if retries { Some(id) } else { None }
        })
    }

    fn ends_on_success(&self, region: RegionId) -> bool {
        self.events_in(region).any(|(id, event)| {
            let leaves = match event.kind {
                EventKind::Exit { kind: Exit::Break(target), .. } => target == region,
                EventKind::Exit { kind: Exit::Return, .. } => {
                    self.frame(id) == self.frame(self.regions[region].first)
                }
                _ => false,
            };
            let mut tests =
                self.conditions(id).take_while(|(at, ..)| *at >= self.regions[region].first);
            // What fails at a `?` leaves the loop too, and is not tried again.
            let gives_up = |test: EventId| {
                self.events_in(region).any(|(_, it)| {
                    matches!(it.kind, EventKind::Exit { kind: Exit::Try, .. })
                        && it.expr == self.events[test].expr
                })
            };
            leaves
                && tests.find(|&(at, ..)| !gives_up(at)).is_some_and(|(_, value, test)| {
                    self.outcome(value, test)
                        .is_some_and(|(of, success)| success && self.is_attempt(of, region))
                })
        })
    }

    /// Whether the value is the `Result` of a call made in this loop.
    pub fn is_attempt(&self, value: ValueId, region: RegionId) -> bool {
        let origin = self.values[self.first_source(value)];
        let fallible = matches!(self.ty(value).without_refs().class(), Class::Result)
            || self.ty(value).is_unknown();
        fallible && origin.at >= self.regions[region].first
    }

    /// The option or result that a test is about, and whether it is then `Some` or `Ok`.
    pub fn outcome(&self, mut value: ValueId, mut test: Test) -> Option<(ValueId, bool)> {
        use Test::{Absent, False, Present, True};
        loop {
            (value, test) = match (self.values[value].kind, test) {
                (_, Present) => return Some((value, true)),
                (_, Absent) => return Some((value, false)),
                (ValueKind::Not(of), True) => (of, False),
                (ValueKind::Not(of), False) => (of, True),
                (ValueKind::Present { of, .. }, True) => (of, Present),
                (ValueKind::Present { of, exact: true }, False) => (of, Absent),
                _ => return None,
            };
        }
    }

    /// An option or result, and then those that succeed exactly if it does: for
    /// `map.get(key).cloned()`, the result of `get`.
    pub fn with_same_outcome(&self, value: ValueId) -> impl Iterator<Item = ValueId> {
        let outcomes = &self.notes.outcomes;
        std::iter::successors(Some(value), move |later| {
            Some(outcomes[outcomes.binary_search_by_key(later, |it| it.0).ok()?].1)
        })
    }

    /// The `outcome` of the test that an event is, if it is one.
    pub fn outcome_at(&self, event: EventId) -> Option<(ValueId, bool)> {
        let EventKind::Assume { value, test } = self.events[event].kind else { return None };
        self.outcome(value, test)
    }
}
