//! The event or loop that waits for a task, by its own handle or by a list that has that.

use crate::facts::tasks::{LoopExit, loop_exits, loops_around};
use crate::flow::{
    Event, EventId, EventKind, Exit, LoopForm, ModelledCall, Path, RegionId, Root, Test, ValueId,
    ValueKind,
};
use crate::models::{Actions, Class, names};
use crate::program::{Func, WrittenCall};
use crate::types::{Head, Ty};

#[derive(Clone, Copy)]
pub(super) enum Join {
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

impl Join {
    pub fn is_past_at(self, function: Func<'_>, event: EventId) -> bool {
        let (start, is_past) = match self {
            Self::At(join) => (join, true),
            Self::Among(join) => (join, !function.is_polled_with_others(event)),
            Self::InRound { spawn, join } => {
                return !function.reaches(spawn, event, |it| it == join);
            }
            Self::IfStarted { spawn, join } => {
                let ends = |it| it == join || finds_no_task(function, spawn, it);
                return !function.reaches(spawn, event, ends);
            }
            Self::ByLoop(it) => (function.regions[it].first, !function.is_in(event, it)),
        };
        // A closure or an `async` block around the join may be left before it is over.
        is_past && function.dominates(start, event) && function.is_in(event, function.frame(start))
    }
}

/// Of a spawn, or of the call that stands for one because it hands the handle back.
pub(super) fn handle_of(function: Func<'_>, spawn: EventId) -> Option<ValueId> {
    match function.events[spawn].kind {
        EventKind::Spawn { handle, .. } | EventKind::Call { result: handle, .. } => Some(handle),
        _ => None,
    }
}

pub(super) fn join_of(function: Func<'_>, spawn: EventId) -> Option<Join> {
    let handle = handle_of(function, spawn)?;
    if function.ty(handle).payload().class() != Class::Buffer
        && let Some(join) = own_join(function, spawn, handle)
    {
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
    later.find_map(|(event, details)| {
        let by_helper = || joins_all_it_is_given(function, event, group).then_some(Join::At(event));
        join_of_all(function, group, event, details).or_else(by_helper)
    })
}

/// Whether a type is a task's handle, or a tuple or struct with just one.
pub(super) fn holds_one_handle(function: Func<'_>, ty: Ty) -> bool {
    let (ty, is_handle) = (ty.payload(), |it: Ty| it.class() == Class::TaskHandle);
    let parts: Vec<Ty> = match (ty.head(), ty.adt()) {
        (Head::Tuple, _) => ty.args().to_vec(),
        (_, Some(adt)) => function.types.of_fields(adt).collect(),
        _ => vec![ty],
    };
    let with_handles: Vec<_> =
        parts.into_iter().filter(|&it| function.types.has_part(it, is_handle)).collect();
    matches!(with_handles[..], [only] if is_handle(only.payload()))
}

/// Whether an event calls a helper that is given the list, and has joined all of it when it ends.
fn joins_all_it_is_given(function: Func<'_>, call: EventId, group: Root) -> bool {
    let given =
        function.arguments(call).iter().position(|&it| function.path(it) == Path::new(group));
    let (Some(index), Some(helper)) = (given, function.called_function(call)) else { return false };
    let list = Root::Param(index as u32);
    let mut joins =
        helper.events_in(RegionId::BODY).filter_map(|(at, it)| join_of_all(helper, list, at, it));
    function.is_plain_call(call)
        && keeps_every_task(helper, |it| helper.path(it).root == list, list)
        && joins.any(|join| is_past_at_every_exit(helper, join))
}

fn is_past_at_every_exit(function: Func<'_>, join: Join) -> bool {
    let mut exits = function.live_events().filter(|&(at, _)| function.leaves_body(at));
    exits.all(|(exit, _)| join.is_past_at(function, exit))
}

/// The argument whose one handle a helper joins on every path, as `worker.stop()` does.
fn joined_by_helper(function: Func<'_>, call: EventId) -> Option<ValueId> {
    let helper = function.called_function(call)?;
    if !function.is_plain_call(call) {
        return None;
    }
    helper.events_in(RegionId::BODY).find_map(|(join, _)| {
        let Root::Param(index) = helper.path(joined_at(helper, join)?).root else { return None };
        let is_whole =
            holds_one_handle(helper, helper.params().get(index as usize)?.without_refs())
                && !helper.is_polled_with_others(join)
                && is_past_at_every_exit(helper, Join::At(join));
        is_whole.then_some(*function.arguments(call).get(index as usize)?)
    })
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
    let (join, _) = own.find(|&(event, _)| {
        let is_given = || function.arguments(event).iter().copied().any(is_handle);
        joined_at(function, event).is_some_and(is_handle)
            || is_given() && joined_by_helper(function, event).is_some_and(is_handle)
    })?;
    let replaces_it = |(event, details): (EventId, &Event)| {
        (spawn..join).contains(&event)
            && matches!(details.kind, EventKind::Assign { target, .. }
                if function.path(target).root == function.path(handle).root
                    && function.ty(target).payload().class() == Class::TaskHandle)
    };
    if function.live_events().any(replaces_it) {
        return None;
    }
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
pub(super) fn group_of(function: Func<'_>, spawn: EventId, handle: ValueId) -> Option<Root> {
    let own = function.path(handle).root;
    let is_own = |value: ValueId| function.path(value).root == own;
    let nearest_test = |event| {
        let is_branch = |&(test, ..): &(EventId, ValueId, Test)| !function.is_question_mark(test);
        function.conditions(event).find(is_branch).map(|(test, ..)| test)
    };
    let adds_it = |call: &ModelledCall<'_>| {
        call.args[1..].iter().flat_map(|&it| function.contents(it)).any(is_own)
            && nearest_test(call.event) == nearest_test(spawn)
            && loops_around(function, call.event).eq(loops_around(function, spawn))
    };
    let collects_it =
        |call: &WrittenCall<'_>| call.name == names::COLLECT && call.receiver.is_some_and(is_own);
    let pushed = function.calls_that(Actions::GROWS).find(adds_it).map(|call| call.target);
    let collected =
        || function.written_calls().find(collects_it).map(|it| function.value_of(it.expr));
    let lists_it = |&list: &ValueId| {
        matches!(function.values[list].kind, ValueKind::Aggregate(_))
            && function.ty(list).class().is_collection()
            && function.operands(list).into_iter().any(is_own)
            && loops_around(function, spawn).next().is_none()
    };
    let listed = || (handle.index()..function.values.len()).map(ValueId::new).find(lists_it);
    let group = function.path(pushed.or_else(collected).or_else(listed).unwrap_or(handle));
    let is_local = matches!(group.root, Root::Fresh(_)) && group.steps.is_empty();
    (is_local && keeps_every_task(function, is_own, group.root)).then_some(group.root)
}

fn keeps_every_task(function: Func<'_>, is_task: impl Fn(ValueId) -> bool, group: Root) -> bool {
    function.written_calls().all(|call| {
        let mut used = call.receiver.into_iter().chain(call.given());
        let is_helper = |(event, it): (EventId, &Event)| {
            it.expr == call.expr && joins_all_it_is_given(function, event, group)
        };
        // What is joined after a refill is not what was drained.
        let is_refilled = || {
            let drained_at = function.values[function.value_of(call.expr)].at;
            let mut additions = function.calls_that(Actions::GROWS);
            let is_walked_at_once = function
                .regions
                .iter()
                .any(|region| function.header_of(region.expr) == Some(call.expr));
            !is_walked_at_once
                && additions
                    .any(|it| it.event > drained_at && function.path(it.target).root == group)
        };
        names::KEEPING_EVERY_TASK.contains(&call.name)
            || call.drains_all() && !is_refilled()
            || !used.any(|it| is_task(it) || function.path(it).root == group)
            || matches!(group, Root::Fresh(_)) && function.live_events().any(is_helper)
    })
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
    (takes_each && joins_in_each_round(function, region, event)).then_some(Join::ByLoop(region))
}

fn joins_in_each_round(function: Func<'_>, pass: RegionId, join: EventId) -> bool {
    let head = function.regions[pass].first;
    function.predecessors(head).filter(|&end| end > head).all(|end| function.dominates(join, end))
}

pub(super) fn pops_of(function: Func<'_>, group: Root) -> impl Iterator<Item = EventId> {
    let calls = function.flow.calls_that(Actions::SHRINKS).filter(|call| call.name == names::POP);
    calls.filter(move |call| function.path(call.target).root == group).map(|call| call.event)
}

/// An adaptor is lazy, so whatever takes its items decides how far it gets.
fn goes_through_all(function: Func<'_>, region: RegionId) -> bool {
    let adaptor = function.regions[region].expr;
    let can_fail = |call: WrittenCall<'_>| {
        let item = call.receiver.map(|it| function.ty(it).element().class());
        matches!(item, Some(Class::Result | Class::Option))
    };
    let exhausts_it = |call: WrittenCall<'_>| {
        // Collecting or adding up into a `Result` or an `Option` stops at the first failure.
        let result = function.ty(function.value_of(call.expr));
        (names::TAKING_EVERY_ITEM.contains(&call.name)
            || call.name == names::SUM && !can_fail(call)
            || call.name == names::COLLECT && result.class() == Class::Buffer)
            && (call.expr == adaptor || call.receiver == Some(function.value_of(adaptor)))
    };
    let cuts_it_short = |call: WrittenCall<'_>| {
        names::TAKING_SOME_ITEMS.contains(&call.name)
            && call.receiver == Some(function.value_of(adaptor))
    };
    match function.loop_form(region) {
        Some(LoopForm::Each) => {
            function.written_calls().any(exhausts_it)
                && !function.written_calls().any(cuts_it_short)
        }
        form => form == Some(LoopForm::For),
    }
}

fn is_item(function: Func<'_>, element: ValueId) -> bool {
    let path = function.path(element).original();
    let item = if path.steps.is_empty() { None } else { function.item_at(path.prefix(1)) };
    item.is_some_and(|it| path.steps.len() == 1 || holds_one_handle(function, function.ty(it)))
}
