//! Where a task is known to be over.

use crate::facts::tasks::loops_around;
use crate::flow::{EventId, EventKind, ModelledCall, Region, RegionKind};
use crate::models::{Actions, names};
use crate::program::Func;

/// The closure of the scope that waits for the task. Of nested scopes, any may be the one.
pub(super) fn scope_of(function: Func<'_>, spawn: EventId) -> Option<&Region> {
    let EventKind::Spawn { managed: true, .. } = function.events[spawn].kind else { return None };
    let is_scope = |region: &&Region| {
        let call = function.predecessors(region.first).find_map(|it| function.modelled(it));
        region.kind == RegionKind::Closure
            && call.is_some_and(|it| {
                it.actions.contains(Actions::WAITS) && names::SCOPES.contains(&it.name)
            })
    };
    function.flow.local_regions(spawn).map(|(_, region)| region).filter(is_scope).last()
}

/// The events that come only after the task has ended, or before it has begun.
pub(super) struct Ending<'a> {
    function: Func<'a>,
    scope: Option<&'a Region>,
    join: Option<EventId>,
}

impl<'a> Ending<'a> {
    pub fn of(function: Func<'a>, spawn: EventId) -> Option<Self> {
        let (scope, join) = (scope_of(function, spawn), join_of(function, spawn));
        (scope.is_some() || join.is_some()).then_some(Self { function, scope, join })
    }

    pub fn is_over_at(&self, event: EventId) -> bool {
        self.scope.is_some_and(|scope| !(scope.first..scope.end).contains(&event))
            || self.join.is_some_and(|join| self.function.dominates(join, event))
    }
}

/// A join in a loop ends only the task of one round.
fn join_of(function: Func<'_>, spawn: EventId) -> Option<EventId> {
    let EventKind::Spawn { handle, .. } = function.events[spawn].kind else { return None };
    if loops_around(function, spawn).next().is_some() {
        return None;
    }
    let is_join = |call: &ModelledCall<'_>| {
        call.name == names::JOIN
            && function.sources(call.target).any(|it| it == handle)
            && function.thread(call.event) == function.thread(spawn)
    };
    function.calls_that(Actions::JOINS).find(is_join).map(|call| call.event)
}
