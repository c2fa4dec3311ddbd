//! Where a task is known to be over.

use super::joins::{self, Join, handle_of, join_of};
use crate::facts::tasks::loops_around;
use crate::flow::{
    Event, EventId, EventKind, Exit, GuardId, Region, RegionId, RegionKind, ValueId,
};
use crate::models::{Actions, Class, names};
use crate::program::Func;

/// The closure of the scope that waits for the task. Of nested scopes, any may be the one.
fn scope_of(function: Func<'_>, spawn: EventId) -> Option<&Region> {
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
    join: Option<Join>,
}

impl<'a> Ending<'a> {
    pub fn of(function: Func<'a>, spawn: EventId) -> Option<Self> {
        let (scope, join) = (scope_of(function, spawn), join_of(function, spawn));
        (scope.is_some() || join.is_some()).then_some(Self { function, scope, join })
    }

    pub fn is_over_at(&self, event: EventId) -> bool {
        let function = self.function;
        self.scope.is_some_and(|scope| !(scope.first..scope.end).contains(&event))
            || self.join.is_some_and(|join| join.is_past_at(function, event))
    }
}

/// Whether the task of an event has ended by the time of a later one in the same function.
pub fn is_over_at(function: Func<'_>, event: EventId, later: EventId) -> bool {
    let spawn = function.spawn_of(function.thread(event)).filter(|&spawn| spawn < later);
    spawn.and_then(|it| Ending::of(function, it)).is_some_and(|it| it.is_over_at(later))
}

/// Whether the function that starts the task of an event keeps a guard until that task is over.
pub fn is_held_throughout(function: Func<'_>, guard: GuardId, event: EventId) -> bool {
    let Some(spawn) = function.spawn_of(function.thread(event)) else { return false };
    let Some(ending) = Ending::of(function, spawn) else { return false };
    let is_exposed = |(at, details): (EventId, &Event)| {
        // The task still runs during the join that ends it.
        let waits = function.modelled(at).is_some_and(|it| it.actions.contains(Actions::JOINS))
            || matches!(details.kind, EventKind::Await { .. });
        let waits = waits && !function.predecessors(at).all(|it| ending.is_over_at(it));
        at > spawn
            && details.kind != EventKind::Join
            && function.thread(at) == function.thread(spawn)
            && (function.leaves_body(at) || !function.holds(at, guard))
            && (waits || !ending.is_over_at(at))
            && function.precedes(spawn, at)
    };
    // The guard of one round of a loop ends with it, before any join that follows the loop.
    function.holds(spawn, guard)
        && loops_around(function, function.guards[guard].event).next().is_none_or(|round| {
            let head = function.regions[round].first;
            function.predecessors(head).all(|end| end < head || ending.is_over_at(end))
        })
        && !function.live_events().any(is_exposed)
}

/// What has become of a task when the function that starts it is left, from the shortest life up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(super) enum Fate {
    Over,
    /// It is awaited, so it is over unless the caller gives up on the function.
    Awaited,
    /// Its handle is in the function's result.
    HandedBack,
    RunsOn,
}

impl Fate {
    pub fn of(function: Func<'_>, spawn: EventId) -> Self {
        if scope_of(function, spawn).is_some() {
            return Self::Over;
        }
        let (Some(handle), true) = (handle_of(function, spawn), function.runs_inline(spawn)) else {
            return Self::RunsOn;
        };
        let exits = function.events_in(RegionId::BODY).filter_map(|(at, it)| match it.kind {
            EventKind::Exit { kind: Exit::Return | Exit::Try, value } => Some((at, value)),
            _ => None,
        });
        let exits: Vec<_> = exits
            .filter(|&(at, _)| function.frame(at) == RegionId::BODY)
            .filter(|&(at, _)| function.reaches(spawn, at, |_| false))
            .filter(|&(at, _)| !has_failed_to_start(function, handle, at))
            .collect();
        let is_handle = |result: ValueId| {
            joins::holds_one_handle(function, function.ty(result))
                && function
                    .contents(result)
                    .iter()
                    .any(|&it| function.path(it) == function.path(handle))
        };
        let is_list = |result: ValueId| {
            function.ty(result).payload().class() == Class::Buffer
                && joins::group_of(function, spawn, handle) == Some(function.path(result).root)
                && joins::pops_of(function, function.path(result).root).next().is_none()
        };
        let is_over = |ending: Ending<'_>| exits.iter().all(|&(at, _)| ending.is_over_at(at));
        if exits.is_empty() {
            return Self::RunsOn;
        }
        if Ending::of(function, spawn).is_some_and(is_over) {
            return if function.syntax.is_async { Self::Awaited } else { Self::Over };
        }
        let is_handed_back = exits.iter().all(|&(_, result)| is_handle(result))
            && loops_around(function, spawn).next().is_none()
            || exits.iter().all(|&(_, result)| is_list(result));
        if is_handed_back { Self::HandedBack } else { Self::RunsOn }
    }
}

/// As at the `?` after a builder's `spawn`.
fn has_failed_to_start(function: Func<'_>, handle: ValueId, event: EventId) -> bool {
    function.ty(handle).class() == Class::Result
        && (function.conditions(event))
            .any(|(_, value, test)| function.outcome(value, test) == Some((handle, false)))
}
