//! A task that waits for itself: it joins its own handle, or fills the channel that it empties.

use sharecheck_analyzer::facts::reached::Reached;
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::facts::waits::{Ends, Origin, Wait, WaitKind, serving_loop};
use sharecheck_analyzer::flow::{EventId, EventKind, Path, RegionId, Root};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::{Func, Site};
use sharecheck_analyzer::types::Ty;

use crate::finding::Finding;
use crate::rule::Context;
use crate::veto::Veto;
use crate::wording;

pub fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    for (event, _) in function.live_events() {
        if let Some(wait) = own_wait(context, function, event) {
            findings.extend(report(context, function, event, &wait));
        }
    }
}

/// For a spawn, where its task joins itself. For a receive, where its loop sends to itself.
pub fn own_wait(
    context: &Context<'_>,
    function: Func<'_>,
    event: EventId,
) -> Option<Reached<Wait>> {
    if let EventKind::Spawn { task, .. } = function.events[event].kind {
        return own_join(context, function, event, task);
    }
    let receive = function.modelled(event).filter(|it| it.actions.contains(Actions::RECEIVES))?;
    own_send(context, function, event, function.path(receive.target))
}

fn report(
    context: &Context<'_>,
    function: Func<'_>,
    start: EventId,
    wait: &Reached<Wait>,
) -> Option<Finding> {
    let name = wording::describe(function, wait.subject.lock().unwrap_or(wait.subject));
    let (message, at_start, at_wait, help) = match wait.what.kind {
        WaitKind::Join => (
            format!("the task whose handle is in `{name}` can come to wait for itself"),
            "the task starts here, and its handle is kept",
            "joins its own handle here",
            "let the task return instead, and join it from outside",
        ),
        _ => (
            format!("the only consumer of a bounded channel sends to it through `{name}`"),
            "nothing else takes messages out",
            "hangs here once the channel is full",
            "keep the follow-up work in a local queue, or use `try_send`",
        ),
    };
    let mut way = wording::trace_way(function.program, &wait.way, at_wait);
    let finding =
        context.finding(function.program.function(wait.site().function)?, message, way.pop()?);
    way.insert(0, wording::label(function, start, at_start));
    Some(finding.story(way, []).help(help))
}

fn waits_in<'a>(
    context: &'a Context<'_>,
    function: Func<'a>,
    region: RegionId,
    kind: WaitKind,
) -> impl Iterator<Item = Reached<Wait>> {
    let events = function.flow.events_in(region);
    let all = events.flat_map(move |(event, _)| context.facts.waits.at(function, event));
    all.filter(move |it| {
        it.what.kind == kind && !it.what.is_timed && it.subject.root != Root::Unknown
    })
}

fn own_join(
    context: &Context<'_>,
    function: Func<'_>,
    spawn: EventId,
    task: RegionId,
) -> Option<Reached<Wait>> {
    let wait = waits_in(context, function, task, WaitKind::Join).find(|wait| {
        // A handle that was taken out before the spawn is that of an earlier task.
        let takes_it_out = |(joiner, event): (Func<'_>, EventId)| {
            let lock = joiner.path(wait.what.subject).original().lock();
            joiner.guards.iter().any(|guard| {
                Some(guard.lock) == lock && joiner.thread(guard.event) == joiner.thread(event)
            })
        };
        function.program.visit(&wait.way).last().is_some_and(takes_it_out)
            && wait.subject.original().collection().is_none()
            && context.facts.waits.tasks_behind(function, wait.subject)[..]
                == [Origin::Spawn(function.site(spawn))]
    })?;
    let candidate = context.candidate(function.event_span(wait.way[0].event));
    candidate.unless(&ASKS_WHO_IT_IS, || {
        let mut calls = function.program.visit(&wait.way).flat_map(|(it, _)| it.written_calls());
        calls.any(|call| names::OWN_IDENTITY.contains(&call.name))
    })?;
    Some(wait)
}

pub static ASKS_WHO_IT_IS: Veto = Veto {
    name: "asks_who_it_is",
    reason: "the code that joins the handle first asks which thread or task it is on",
    example: "use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

pub struct Worker(Mutex<Option<JoinHandle<()>>>);

fn stop(worker: &Worker) {
    let handle = worker.0.lock().unwrap().take();
    if let Some(handle) = handle.filter(|it| it.thread().id() != thread::current().id()) {
        handle.join().unwrap();
    }
}

pub fn start(worker: &Arc<Worker>) {
    let own = Arc::clone(worker);
    *worker.0.lock().unwrap() = Some(thread::spawn(move || stop(&own)));
}
",
};

fn own_send(
    context: &Context<'_>,
    function: Func<'_>,
    receive: EventId,
    inbox: Path,
) -> Option<Reached<Wait>> {
    let (waits, round) = (&context.facts.waits, serving_loop(function, receive)?);
    // Another root may be another instance, with an inbox of its own.
    let is_own = |wait: &Reached<Wait>| {
        wait.subject.root == inbox.root
            && wait.subject.original().collection().is_none()
            && waits.channels_behind(function, wait.subject)
                == waits.channels_behind(function, inbox)
    };
    let mut sends = waits_in(context, function, round, WaitKind::Send);
    let wait = sends.find(|it| is_own(it) && !follows_end(function, receive, it.way[0].event))?;
    let [channel @ Origin::Channel { is_bounded: true, .. }] =
        waits.channels_behind(function, inbox)[..]
    else {
        return None;
    };
    let Ends { sends, receives } = waits.ends_of(function.program, channel)?;
    let is_on_this_task = |site: &Site| {
        site.function == function.id && function.thread(site.event) == function.thread(receive)
    };
    if receives.first() != Some(&function.site(receive)) || !receives.iter().all(is_on_this_task) {
        return None;
    }
    let candidate = context.candidate(function.event_span(wait.way[0].event));
    candidate.unless(&GIVES_BACK_A_PERMIT, || {
        function.program.visit(sends).any(|(sender, send)| stocks_permits(sender, send, channel))
    })?;
    Some(wait)
}

/// Whether an event comes only after a receive has given `None`, so that no sender is left.
fn follows_end(function: Func<'_>, receive: EventId, event: EventId) -> bool {
    let Some(call) = function.modelled(receive) else { return false };
    let mut outcomes = function.conditions(event).filter_map(|(at, ..)| function.outcome_at(at));
    outcomes.any(|(message, is_there)| {
        !is_there
            && function.ty(message).class() == Class::Option
            && function.ty(message).arg(0) == function.ty(call.target).core().arg(0)
            && function.path(message) == function.path(call.result)
    })
}

/// Whether the function that makes a channel fills it with `()`, round by round.
fn stocks_permits(sender: Func<'_>, send: EventId, channel: Origin) -> bool {
    matches!(channel, Origin::Channel { function, .. } if function == sender.id)
        && sender.runs_inline(send)
        && loops_around(sender, send).next().is_some()
        && sender.arguments(send).last().is_some_and(|&message| sender.ty(message) == Ty::UNIT)
}

pub static GIVES_BACK_A_PERMIT: Veto = Veto {
    name: "gives_back_a_permit",
    reason: "the channel is stocked with permits, so there is room for one that has been taken out",
    example: "pub fn work(limit: usize) {
    let (give, take) = std::sync::mpsc::sync_channel(limit);
    for _ in 0..limit {
        give.send(()).unwrap();
    }
    std::thread::spawn(move || loop {
        take.recv().unwrap();
        give.send(()).unwrap();
    });
}
",
};
