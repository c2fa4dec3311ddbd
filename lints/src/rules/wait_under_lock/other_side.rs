//! Finds who would end a wait, and where they take the waiter's lock.

use sharecheck_analyzer::facts::concurrency::{Access, is_over_at};
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::facts::waits::{Origin, WaitKind, serving_loop};
use sharecheck_analyzer::flow::{
    Event, EventId, EventKind, Path, RegionId, Root, Test, Value, ValueId, ValueKind,
};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::{Func, Site, WrittenCall};
use sharecheck_analyzer::syntax::Literal;
use sharecheck_analyzer::types::CloneKind;
use std::sync::Arc;

use super::{OtherSide, Waiter, farewell, pools};
use crate::rule::Context;

pub fn find<'a>(context: &Context<'a>, waiter: Waiter<'a>) -> Option<OtherSide<'a>> {
    match waiter.wait.what.kind {
        WaitKind::Join => joined_task(context, waiter),
        WaitKind::Scope => scoped_task(waiter),
        WaitKind::Receive => every_sender(context, waiter),
        WaitKind::Send => consumer(context, waiter),
        WaitKind::Notification | WaitKind::Barrier => every_notifier(context, waiter),
        WaitKind::Pool => pools::other_job(context, waiter),
        WaitKind::Sleep => None,
    }
}

/// What is waited on: as the holder of the guard passed it down, or else where the wait is.
pub fn subject(waiter: Waiter<'_>) -> Option<(Func<'_>, Path)> {
    if waiter.wait.subject.root != Root::Unknown {
        return Some((waiter.function, waiter.wait.subject));
    }
    let function = waiter.function.program.function(waiter.wait.site().function)?;
    Some((function, function.path(waiter.wait.what.subject)))
}

pub fn channels(context: &Context<'_>, waiter: Waiter<'_>) -> Option<Arc<[Origin]>> {
    let (function, end) = subject(waiter)?;
    Some(context.facts.waits.channels_behind(function, end))
}

/// Whether the channel of a send is meant never to be full.
pub fn has_room(context: &Context<'_>, waiter: Waiter<'_>) -> bool {
    waiter.wait.what.kind == WaitKind::Send
        && channels(context, waiter).is_some_and(|all| {
            all.iter()
                .all(|&it| has_room_for_a_list(context, it) || has_room_for_each_send(context, it))
                || is_the_only_send(context, waiter, &all)
                || all.iter().all(|&it| is_first_send(context, waiter, it))
        })
}

/// As the request to stop is, which a method sends that uses up its value.
fn is_the_only_send(context: &Context<'_>, waiter: Waiter<'_>, channels: &[Origin]) -> bool {
    let (program, site) = (context.facts.program, waiter.wait.site());
    let Some(sender) = program.function(site.function) else { return false };
    let end = sender.path(waiter.wait.what.subject);
    let is_cloned = |(maker, _, value): (Func<'_>, _, ValueId)| {
        maker.sources(value).any(|it| matches!(maker.values[it].kind, ValueKind::Clone(_)))
    };
    let uses_up_owner = sender.is_self(end.root)
        && !end.fields().flat_map(|field| program.stored_values(field)).any(is_cloned)
        && sender.params()[0]
            .adt()
            .is_some_and(|it| sender.types.clone_kind(it) == CloneKind::NotClone);
    let has_one_send = |&channel: &Origin| {
        let is_zero = |(maker, it): (Func<'_>, ValueId)| {
            maker.values[it].kind == ValueKind::Literal(Literal::Int(0))
        };
        context.facts.waits.ends_of(program, channel).is_some_and(|ends| ends.sends.len() == 1)
            && !capacity(context, channel).is_some_and(is_zero)
    };
    uses_up_owner
        && loops_around(sender, site.event).next().is_none()
        && channels.iter().all(has_one_send)
}

/// The channel has just been made, with room, and nothing has had its sender since.
fn is_first_send(context: &Context<'_>, waiter: Waiter<'_>, channel: Origin) -> bool {
    let (Some((maker, size)), send) = (capacity(context, channel), waiter.wait.site()) else {
        return false;
    };
    if send.function != maker.id {
        return false;
    }
    let (made, end) = (maker.values[size].at, maker.path(waiter.wait.what.subject));
    let Event { region, expr, .. } = maker.events[send.event];
    let is_earlier_clone = |it: &Value| {
        it.path.original() == end && matches!(it.kind, ValueKind::Clone(_)) && it.at < send.event
    };
    let has_sender = |(event, details): (EventId, &Event)| {
        (made..send.event).contains(&event)
            && !maker.contains(expr, details.expr)
            && maker.arguments(event).iter().any(|&it| maker.path(it) == end)
    };
    matches!(maker.values[size].kind, ValueKind::Literal(Literal::Int(1..)))
        && maker.events[made].region == region
        && !end.is_outer()
        && !end.is_copy()
        && !maker.values.iter().any(is_earlier_clone)
        && !maker.live_events().any(has_sender)
}

/// A capacity of `items.len()` is mostly chosen so that no send waits.
fn has_room_for_a_list(context: &Context<'_>, channel: Origin) -> bool {
    capacity(context, channel)
        .and_then(|(maker, it)| maker.written_call(maker.values[it].expr))
        .is_some_and(|call| names::COUNTING_METHODS.contains(&call.name))
}

/// Only its maker sends on it, outside all loops, and no more often than it has places.
fn has_room_for_each_send(context: &Context<'_>, channel: Origin) -> bool {
    let Some((maker, size)) = capacity(context, channel) else { return false };
    let ValueKind::Literal(Literal::Int(places)) = maker.values[size].kind else { return false };
    let is_only_end = |end: Path| {
        let is_clone =
            |it: &Value| matches!(it.kind, ValueKind::Clone(_)) && it.path.root == end.root;
        !end.is_outer() && !maker.values.iter().any(is_clone)
    };
    let is_made_once = |site: &Site| {
        site.function == maker.id
            && maker.runs_inline(site.event)
            && loops_around(maker, site.event).next().is_none()
            && maker.arguments(site.event).first().is_some_and(|&end| is_only_end(maker.path(end)))
    };
    context.facts.waits.ends_of(maker.program, channel).is_some_and(|ends| {
        ends.sends.len() <= places as usize && ends.sends.iter().all(is_made_once)
    })
}

fn capacity<'a>(context: &Context<'a>, channel: Origin) -> Option<(Func<'a>, ValueId)> {
    let Origin::Channel { function, made, .. } = channel else { return None };
    let maker = context.facts.program.function(function)?;
    Some((maker, maker.written_call(maker.values[made].expr)?.given().next()?))
}

fn task_of(function: Func<'_>, spawn: EventId) -> Option<RegionId> {
    match function.events[spawn].kind {
        EventKind::Spawn { task, .. } => Some(task),
        _ => None,
    }
}

fn joined_task<'a>(context: &Context<'a>, waiter: Waiter<'a>) -> Option<OtherSide<'a>> {
    let (holder, handle) = subject(waiter)?;
    let spawns = context.facts.waits.tasks_behind(holder, handle);
    let mut sides = spawns.iter().map(|origin| {
        let Origin::Spawn(Site { function, event }) = *origin else { return None };
        let function = holder.program.function(function)?;
        let task = task_of(function, event)?;
        // A task that was started only just now may not have got past its first steps.
        let need = match function.id == waiter.function.id {
            true => waiter.lock.needed_in(function, task),
            false => waiter.lock.needed_late_in(function, task),
        }?;
        let other = OtherSide { need, function, event };
        let is_past_lock = has_reported_back(context, waiter, other, task)
            || farewell::is_seen(waiter, function.site(event));
        (!is_past_lock).then_some(other)
    });
    // A list of handles has each of its tasks; one handle may be of whichever is harmless.
    if handle.collection().is_some() { sides.find_map(|side| side) } else { first_if_all(sides) }
}

fn first_if_all<T>(mut all: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = all.next()??;
    all.all(|it| it.is_some()).then_some(first)
}

/// Whether the task sends a message after its last acquisition, for which its spawner waits before
/// the guard is taken.
fn has_reported_back(
    context: &Context<'_>,
    waiter: Waiter<'_>,
    other: OtherSide<'_>,
    task: RegionId,
) -> bool {
    let function = other.function;
    let on_channel = |event: EventId, kinds: &[WaitKind]| {
        let wait = context.facts.waits.own_wait(function, event)?;
        kinds.contains(&wait.kind).then(|| function.path(wait.subject).original())
    };
    let is_before_guard = |event| {
        function.id != waiter.function.id || function.dominates(event, waiter.lock.guard.event)
    };
    let is_awaited = |channel: Path| {
        let mut later = function.events_in(function.thread(other.event));
        later.any(|(event, _)| {
            event > other.event
                && on_channel(event, &[WaitKind::Receive, WaitKind::Barrier]) == Some(channel)
                && is_before_guard(event)
        })
    };
    let needs =
        function.events_in(task).filter(|(it, _)| waiter.lock.needed_at(function, *it).is_some());
    let Some((last, _)) = needs.last() else { return false };
    serving_loop(function, last).is_none()
        && function.events_in(task).any(|(event, _)| {
            event > last
                && on_channel(event, &[WaitKind::Send, WaitKind::Barrier]).is_some_and(is_awaited)
        })
}

fn scoped_task(waiter: Waiter<'_>) -> Option<OtherSide<'_>> {
    let site = waiter.wait.site();
    let function = waiter.function.program.function(site.function)?;
    let scope = function.events[site.event].expr;
    // The scope waits only once its closure has returned.
    let drops_guard = |call: WrittenCall<'_>| {
        call.name == names::DROP
            && function.contains(scope, call.expr)
            && call.given().any(|it| function.values[it].guard == Some(waiter.held.guard))
    };
    let is_choice = |(at, it): (EventId, &Event)| {
        matches!(it.kind, EventKind::Assume { test: Test::True | Test::Matches, .. })
            && function.contains(scope, it.expr)
            && function.thread(at) == function.thread(site.event)
    };
    if function.id == waiter.function.id
        && function.written_calls().any(drops_guard)
        && !function.live_events().any(is_choice)
    {
        return None;
    }
    function.flow.live_events().find_map(|(event, details)| {
        let EventKind::Spawn { task, managed: true, .. } = details.kind else { return None };
        if !function.contains(scope, details.expr) {
            return None;
        }
        Some(OtherSide { need: waiter.lock.needed_in(function, task)?, function, event })
    })
}

/// The first of some signals, if there is any and each needs the lock.
fn each_needs_lock<'a>(
    waiter: Waiter<'a>,
    signals: impl Iterator<Item = (Func<'a>, EventId)>,
) -> Option<OtherSide<'a>> {
    first_if_all(signals.map(|(function, event)| {
        let need = waiter.lock.needed_before(function, event)?;
        // As when both are futures of one `join!`, which share the guard.
        let is_waiters_own = need.function.id == waiter.function.id
            && need.effect.event == waiter.lock.guard.event
            && waiter.function.is_polled_with_others(waiter.event);
        let other = OtherSide { need, function, event };
        (!is_waiters_own && runs_meanwhile(waiter, other)).then_some(other)
    }))
}

/// A task that has been joined, or is yet to start, waits for no lock.
fn runs_meanwhile(waiter: Waiter<'_>, other: OtherSide<'_>) -> bool {
    let (concurrency, need) = (waiter.lock.concurrency, other.need);
    let ours =
        concurrency.ancestry(Access::new(waiter.function, waiter.event, waiter.lock.guard.lock));
    let theirs =
        concurrency.ancestry(Access::new(need.function, need.effect.event, need.effect.path));
    ours.may_overlap(&theirs, waiter.function.program)
}

fn every_sender<'a>(context: &Context<'a>, waiter: Waiter<'a>) -> Option<OtherSide<'a>> {
    let (program, channels) = (context.facts.program, channels(context, waiter)?);
    first_if_all(channels.iter().map(|&channel| {
        let sends = &context.facts.waits.ends_of(program, channel)?.sends;
        let is_own_or_done = |(function, event): (Func<'_>, EventId)| {
            function.id == waiter.function.id
                && (function.thread(event) == function.thread(waiter.event)
                    || is_over_at(function, event, waiter.lock.guard.event))
        };
        if program.visit(sends).any(is_own_or_done) {
            return None;
        }
        each_needs_lock(waiter, program.visit(sends))
    }))
}

fn every_notifier<'a>(context: &Context<'a>, waiter: Waiter<'a>) -> Option<OtherSide<'a>> {
    let (function, path) = subject(waiter)?;
    let waited_on = Access::new(function, waiter.event, path);
    let mut notifiers = context.facts.waits.notifiers(&context.facts.concurrency, waited_on);
    // At a barrier the waiter counts itself only if nobody else comes.
    if notifiers.len() > 1 {
        notifiers.retain(|(function, event)| function.site(*event) != waiter.wait.site());
    }
    each_needs_lock(waiter, notifiers.into_iter())
}

fn consumer<'a>(context: &Context<'a>, waiter: Waiter<'a>) -> Option<OtherSide<'a>> {
    let (program, channels) = (context.facts.program, channels(context, waiter)?);
    first_if_all(channels.iter().map(|&channel| {
        let Origin::Channel { is_bounded: true, .. } = channel else { return None };
        let receives = &context.facts.waits.ends_of(program, channel)?.receives;
        first_if_all(program.visit(receives).map(|(function, event)| {
            let in_its_loop =
                |(function, event)| waiter.lock.needed_in(function, serving_loop(function, event)?);
            let need = match serving_loop(function, event) {
                None if function.runs_inline(event) => {
                    first_if_all(function.callers().map(in_its_loop))
                }
                _ => in_its_loop((function, event)),
            };
            Some(OtherSide { need: need?, function, event })
                .filter(|&it| runs_meanwhile(waiter, it))
        }))
    }))
}
