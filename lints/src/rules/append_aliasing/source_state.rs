//! Whether the source of an `append` is still empty at a later event.

use rustc_hash::FxHashMap;
use sharecheck_analyzer::flow::{EventId, Path};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::Head;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// Every path comes from this `append` or an earlier one, and changes nothing on the way.
    EmptiedBy(EventId),
    /// Some path comes from another change.
    Refilled,
    /// Some path passes no `append`.
    NotAlwaysEmptied,
}

/// A collection that a function passes to `append`.
pub struct Source<'a> {
    function: Func<'a>,
    path: Path,
    /// In evaluation order.
    appends: Vec<EventId>,
    /// Each search stops at what the earlier ones found out.
    known: FxHashMap<EventId, State>,
}

impl<'a> Source<'a> {
    pub fn new(function: Func<'a>, path: Path) -> Self {
        Self { function, path, appends: Vec::new(), known: FxHashMap::default() }
    }

    pub fn add_append(&mut self, append: EventId) {
        self.appends.push(append);
        self.known.insert(append, State::EmptiedBy(append));
    }

    pub fn last_append_until(&self, event: EventId) -> Option<EventId> {
        self.appends[..self.appends.partition_point(|&append| append <= event)].last().copied()
    }

    pub fn state_at(&mut self, event: EventId) -> State {
        let state = self.state_set_by(event).unwrap_or_else(|| self.search_before(event));
        self.known.insert(event, state);
        state
    }

    fn search_before(&mut self, end: EventId) -> State {
        let mut last_append = None;
        let spoils = |event| match self.state_set_by(event) {
            Some(State::EmptiedBy(append)) => {
                last_append = last_append.max(Some(append));
                false
            }
            other => other.is_some(),
        };
        let sets_state = |event| self.state_set_by(event).is_some();
        let Some(spoiler) = self.function.find_before(end, spoils, sets_state) else {
            return last_append.map_or(State::NotAlwaysEmptied, State::EmptiedBy);
        };
        let Some(state @ (State::Refilled | State::NotAlwaysEmptied)) = self.state_set_by(spoiler)
        else {
            return State::NotAlwaysEmptied;
        };
        // The path from the spoiler runs through each of these.
        for passed in self.function.dominators(end).take_while(|&event| event > spoiler) {
            self.known.insert(passed, state);
        }
        state
    }

    /// The state after an event, where that does not need a look at the events before it.
    fn state_set_by(&self, event: EventId) -> Option<State> {
        match self.known.get(&event) {
            Some(&state) => Some(state),
            None if event == EventId::ENTRY => Some(State::NotAlwaysEmptied),
            None if self.may_refill(event) => Some(State::Refilled),
            None => None,
        }
    }

    fn may_refill(&self, event: EventId) -> bool {
        let function = self.function;
        if function.modelled(event).is_some_and(|call| !call.actions.intersects(Actions::CHANGES)) {
            return false;
        }
        function.targets_of(event).iter().any(|&target| {
            let is_only_lent = function.ty(target).head() == Head::Ref { mutable: false }
                && function.path(target) == self.path;
            self.path.starts_with(function.path(target)) && !is_only_lent
        })
    }
}
