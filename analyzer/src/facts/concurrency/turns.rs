//! Handlers that a framework polls on one task. One gives way to another only at an `.await`.

use super::phases::Phases;
use super::{Access, Excluder, Exclusion};
use crate::facts::cache::{Cached, PerKey};
use crate::flow::{EventKind, Held};
use crate::models::{Mode, names};
use crate::program::Site;

#[derive(Default)]
pub(super) struct Turns {
    has_handlers: Cached<bool>,
    is_in_handler: PerKey<Site, bool>,
}

impl Turns {
    /// Being that task works as a lock does, for as long as it is not suspended.
    pub fn held_during(&self, access: Access<'_>, phases: Phases<'_>) -> Option<Exclusion> {
        let Access { function, event, .. } = access;
        let has_handlers = || {
            let mut traits = function.defs.impls.iter().filter_map(|it| it.trait_name());
            traits.any(|name| name == names::HANDLERS_OF_ONE_TASK)
        };
        let is_in_handler = || phases.is_in_handler_of_one_task(function, event);
        (*self.has_handlers.get(has_handlers)
            && self.is_in_handler.get(function.site(event), is_in_handler)
            && !may_be_suspended(access))
        .then_some(Exclusion { by: Excluder::Turn, mode: Mode::Write })
    }
}

/// Between its steps, or under any guard that it has by then.
pub(super) fn may_be_suspended(Access { function, event, since, .. }: Access<'_>) -> bool {
    let is_between = |at| {
        function.reaches(since, at, |_| false) && function.reaches(at, event, |it| it == since)
    };
    function.live_events().any(|(at, details)| {
        let is_held = |held: &Held| function.holds(at, held.guard);
        matches!(details.kind, EventKind::Await { .. })
            && (at == event
                || function.held(event).iter().any(is_held)
                || since != event && is_between(at))
    })
}
