//! Where a task is known to be over.

use crate::facts::tasks::{LoopExit, loop_exits, loops_around};
use crate::flow::{
    Event, EventId, EventKind, Exit, GuardId, LoopForm, ModelledCall, Region, RegionId, RegionKind,
    Root, Test, ValueId, ValueKind,
};
use crate::models::{Actions, Class, names};
use crate::program::{Func, WrittenCall};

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

#[derive(Clone, Copy)]
enum Join {
    At(EventId),
    /// In a `join!`, whose other futures run meanwhile.
    Among(EventId),
    /// In the round of a loop that has started the task.
    InRound {
        spawn: EventId,
        join: EventId,
    },
    /// Of the option that the handle is put in, wherever that holds one.
    IfStarted {
        spawn: EventId,
        join: EventId,
    },
    /// Each of its rounds joins one task, and only the last leaves it.
    ByLoop(RegionId),
}

impl<'a> Ending<'a> {
    pub fn of(function: Func<'a>, spawn: EventId) -> Option<Self> {
        let (scope, join) = (scope_of(function, spawn), join_of(function, spawn));
        (scope.is_some() || join.is_some()).then_some(Self { function, scope, join })
    }

    pub fn is_over_at(&self, event: EventId) -> bool {
        let function = self.function;
        self.scope.is_some_and(|scope| !(scope.first..scope.end).contains(&event))
            || self.join.is_some_and(|join| {
                let (start, is_past) = match join {
                    Join::At(join) => (join, true),
                    Join::Among(join) => (join, !function.is_polled_with_others(event)),
                    Join::InRound { spawn, join } => {
                        return !function.reaches(spawn, event, |it| it == join);
                    }
                    Join::IfStarted { spawn, join } => {
                        let ends = |it| it == join || finds_no_task(function, spawn, it);
                        return !function.reaches(spawn, event, ends);
                    }
                    Join::ByLoop(it) => (function.regions[it].first, !function.is_in(event, it)),
                };
                // A closure or an `async` block around the join may be left before it is over.
                is_past
                    && function.dominates(start, event)
                    && function.is_in(event, function.frame(start))
            })
    }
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
            function.events_in(round).any(|(at, _)| at > spawn && ending.is_over_at(at))
        })
        && !function.live_events().any(is_exposed)
}

/// What has become of a task when the function that starts it is left, from the shortest life up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(super) enum Fate {
    Over,
    /// It is awaited, so it is over unless the caller gives up on the function.
    Awaited,
    /// Its handle is the function's result.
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
            function.ty(result).payload().class() == Class::TaskHandle
                && function.path(result) == function.path(handle)
        };
        let is_over = |ending: Ending<'_>| exits.iter().all(|&(at, _)| ending.is_over_at(at));
        if exits.is_empty() {
            return Self::RunsOn;
        }
        if Ending::of(function, spawn).is_some_and(is_over) {
            return if function.syntax.is_async { Self::Awaited } else { Self::Over };
        }
        let is_handed_back = exits.iter().all(|&(_, result)| is_handle(result))
            && loops_around(function, spawn).next().is_none();
        if is_handed_back { Self::HandedBack } else { Self::RunsOn }
    }
}

/// As at the `?` after a builder's `spawn`.
fn has_failed_to_start(function: Func<'_>, handle: ValueId, event: EventId) -> bool {
    function.ty(handle).class() == Class::Result
        && (function.conditions(event))
            .any(|(_, value, test)| function.outcome(value, test) == Some((handle, false)))
}

/// Of a spawn, or of the call that stands for one because it hands the handle back.
fn handle_of(function: Func<'_>, spawn: EventId) -> Option<ValueId> {
    match function.events[spawn].kind {
        EventKind::Spawn { handle, .. } | EventKind::Call { result: handle, .. } => Some(handle),
        _ => None,
    }
}

fn join_of(function: Func<'_>, spawn: EventId) -> Option<Join> {
    let handle = handle_of(function, spawn)?;
    if let Some(join) = own_join(function, spawn, handle) {
        return Some(join);
    }
    let group = group_of(function, spawn, handle)?;
    let rounds = loops_around(function, spawn).last();
    // A join in the loop of the spawn ends only the task of one round.
    let mut later = function.events_in(function.thread(spawn)).filter(|(event, _)| {
        *event > spawn
            && !function.is_polled_with_others(*event)
            && rounds.is_none_or(|it| !function.is_in(*event, it))
    });
    later.find_map(|(event, details)| join_of_all(function, group, event, details))
}

fn own_join(function: Func<'_>, spawn: EventId, handle: ValueId) -> Option<Join> {
    // A builder gives the handle in a `Result`.
    let is_handle = |joined: ValueId| {
        function.sources(joined).any(|it| {
            it == handle
                || function.values[handle].kind == ValueKind::Wrap(it)
                || is_handle_or_none(function, it, handle)
        })
    };
    let mut own = function.events_in(function.thread(spawn)).filter(|&(event, _)| event > spawn);
    let (join, _) = own.find(|(event, _)| joined_at(function, *event).is_some_and(is_handle))?;
    let round = loops_around(function, spawn).next();
    if function.is_polled_with_others(join) {
        return (function.is_joined_to_the_end(join) && round.is_none())
            .then_some(Join::Among(join));
    }
    match round {
        None if function.dominates(spawn, join) => Some(Join::At(join)),
        None => (function.frame(join) == function.frame(spawn))
            .then_some(Join::IfStarted { spawn, join }),
        Some(round) => (function.is_in(join, round)
            && function.frame(join) == function.frame(spawn))
        .then_some(Join::InRound { spawn, join }),
    }
}

/// As `if is_wanted { Some(spawn(…)) } else { None }` is.
fn is_handle_or_none(function: Func<'_>, value: ValueId, handle: ValueId) -> bool {
    let started = function.values[handle].at;
    let is_one_of_them = |&it: &ValueId| match function.values[it].kind {
        ValueKind::Wrap(payload) => payload == handle,
        ValueKind::Failure => !function.dominates(started, function.values[it].at),
        _ => false,
    };
    // As `take_if` and `filter` would.
    let may_lose_it = |call: WrittenCall<'_>| {
        call.receiver == Some(value) && !names::KEEPING_EVERY_TASK.contains(&call.name)
    };
    let choices = function.alternatives(value);
    choices.len() > 1
        && function.path(value) == function.path(handle)
        && choices.iter().all(is_one_of_them)
        && !function.written_calls().any(may_lose_it)
}

fn finds_no_task(function: Func<'_>, spawn: EventId, event: EventId) -> bool {
    let tested = function.outcome_at(event).zip(handle_of(function, spawn));
    tested.is_some_and(|((option, is_present), handle)| {
        !is_present && is_handle_or_none(function, option, handle)
    })
}

/// The handle whose task has ended after an event.
fn joined_at(function: Func<'_>, event: EventId) -> Option<ValueId> {
    match function.events[event].kind {
        EventKind::Await { future, .. } => {
            (function.ty(future).pointee().class() == Class::TaskHandle).then_some(future)
        }
        _ => (function.modelled(event))
            .filter(|call| call.name == names::JOIN && call.actions.contains(Actions::JOINS))
            .map(|call| call.target),
    }
}

/// The local task set or list that gets the handle, if nothing takes a handle out unjoined.
fn group_of(function: Func<'_>, spawn: EventId, handle: ValueId) -> Option<Root> {
    let own = function.path(handle).root;
    let is_own = |value: ValueId| function.path(value).root == own;
    let nearest_test = |event| {
        let is_branch = |&(test, ..): &(EventId, ValueId, Test)| !function.is_question_mark(test);
        function.conditions(event).find(is_branch).map(|(test, ..)| test)
    };
    let adds_it = |call: &ModelledCall<'_>| {
        call.args[1..].iter().any(|&it| is_own(it))
            && nearest_test(call.event) == nearest_test(spawn)
            && loops_around(function, call.event).eq(loops_around(function, spawn))
    };
    let collects_it =
        |call: &WrittenCall<'_>| call.name == names::COLLECT && call.receiver.is_some_and(is_own);
    let pushed = function.calls_that(Actions::GROWS).find(adds_it).map(|call| call.target);
    let collected =
        || function.written_calls().find(collects_it).map(|it| function.value_of(it.expr));
    let group = function.path(pushed.or_else(collected).unwrap_or(handle));
    let keeps_all = |call: WrittenCall<'_>| {
        let mut used = call.receiver.into_iter().chain(call.given());
        names::KEEPING_EVERY_TASK.contains(&call.name)
            || !used.any(|it| is_own(it) || function.path(it).root == group.root)
    };
    let is_local = matches!(group.root, Root::Fresh(_)) && group.steps.is_empty();
    (is_local && function.written_calls().all(keeps_all)).then_some(group.root)
}

fn join_of_all(function: Func<'_>, group: Root, event: EventId, details: &Event) -> Option<Join> {
    let is_of_group = |value: ValueId| function.path(value).root == group;
    let is_call = |future: ValueId, name: &str| {
        let call = function.producer(future, Actions::JOINS);
        call.is_some_and(|call| call.name == name && is_of_group(call.target))
    };
    let awaits = |event: EventId, name| match function.events[event].kind {
        EventKind::Await { future, .. } => is_call(future, name),
        _ => false,
    };
    // A future of a known type is the same value as its result.
    let is_from =
        |value: ValueId, name| is_call(value, name) || awaits(function.values[value].at, name);
    let has_joined_all = match details.kind {
        // As against a failure inside the `Some`.
        EventKind::Assume { value, test: Test::Absent } if function.source(value).is_none() => {
            is_from(value, names::JOIN_NEXT)
        }
        EventKind::Assume { value, test: Test::Present } => is_from(value, names::TRY_JOIN_ALL),
        _ => awaits(event, names::JOIN_ALL),
    };
    if has_joined_all && pops_of(function, group).next().is_none() {
        return Some(Join::At(event));
    }
    let handle = joined_at(function, event).filter(|&it| is_of_group(it))?;
    let region = loops_around(function, event).next()?;
    let head = function.regions[region].first;
    let mut repeats = function.predecessors(head).filter(|&end| end > head);
    let breaks: Vec<_> =
        loop_exits(function, region).filter(|it| matches!(it.kind, Exit::Break(_))).collect();
    let finds_it_empty = |exit: LoopExit| {
        function.conditions(exit.event).next().is_some_and(|(_, popped, test)| {
            test == Test::Absent && function.path(popped) == function.path(handle)
        })
    };
    let takes_each = match pops_of(function, group).collect::<Vec<_>>()[..] {
        [] => goes_through_all(function, region) && is_item(function, handle) && breaks.is_empty(),
        [pop] => {
            function.is_in(pop, region)
                && function.loop_form(region) != Some(LoopForm::For)
                && matches!(breaks[..], [only] if finds_it_empty(only))
        }
        _ => false,
    };
    let joins_each = takes_each && repeats.all(|end| function.dominates(event, end));
    joins_each.then_some(Join::ByLoop(region))
}

fn pops_of(function: Func<'_>, group: Root) -> impl Iterator<Item = EventId> {
    let calls = function.flow.calls_that(Actions::SHRINKS).filter(|call| call.name == names::POP);
    calls.filter(move |call| function.path(call.target).root == group).map(|call| call.event)
}

/// An adaptor is lazy, so whatever takes its items decides how far it gets.
fn goes_through_all(function: Func<'_>, region: RegionId) -> bool {
    let adaptor = function.regions[region].expr;
    let exhausts_it = |call: WrittenCall<'_>| {
        // Collecting into a `Result` or an `Option` stops at the first failure.
        let result = function.ty(function.value_of(call.expr));
        (call.name == names::FOR_EACH
            || call.name == names::COLLECT && result.class() == Class::Buffer)
            && (call.expr == adaptor || call.receiver == Some(function.value_of(adaptor)))
    };
    match function.loop_form(region) {
        Some(LoopForm::Each) => function.written_calls().any(exhausts_it),
        form => form == Some(LoopForm::For),
    }
}

fn is_item(function: Func<'_>, element: ValueId) -> bool {
    let path = function.path(element);
    path.steps.len() == 1 && function.item_at(path).is_some()
}
