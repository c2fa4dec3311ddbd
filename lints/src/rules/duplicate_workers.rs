use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Label, Severity};
use sharecheck_analyzer::flow::{EventId, EventKind, Path, RegionId, RegionKind, ValueId};
use sharecheck_analyzer::query::tasks::{Fate, Spawn};
use sharecheck_analyzer::ty::Ty;
use sharecheck_analyzer::words::has_word;

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "duplicate_workers",
    severity: Severity::Warning,
    summary: "each retry or reconnect starts one more copy of a background loop",
    finds: "A retry, reconnect or `catch_unwind` loop, or a retry helper, that reaches at any depth \
        a spawn of a long-running loop which does not end with the attempt. Also a `connect` or \
        `reconnect` method that detaches such a loop each time it runs, without testing \
        whether it is connected.",
    why: "Dropping or overwriting a `JoinHandle` stops nothing. After a few failures several \
        workers poll, write and send at once, over state that was built for one.",
    bad: "use std::{io, thread, time::Duration};

fn serve() -> io::Result<()> {
    Ok(())
}

pub fn stay_connected() {
    loop {
        thread::spawn(|| loop {
            thread::sleep(Duration::from_secs(5));
        });
        if serve().is_ok() {
            return;
        }
    }
}
",
    good: "use std::{io, thread, time::Duration};

fn serve() -> io::Result<()> {
    Ok(())
}

pub fn stay_connected() {
    thread::spawn(|| loop {
        thread::sleep(Duration::from_secs(5));
    });
    while serve().is_err() {}
}
",
    limits: "A loop with a way out is taken to end with its attempt, unless that way is a shutdown. \
        It is quiet when the handle goes where it cannot be followed.",
};

/// How many call sites above one spawn are looked at.
const MAX_SITES: usize = 64;

/// A place from which the spawn is reached.
struct Level<'a> {
    function: Func<'a>,
    event: EventId,
    handle: Option<ValueId>,
    /// Where the handle is kept, and the signals that would end the worker.
    stoppers: Vec<Path>,
    calls: Vec<Label>,
}

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    for spawn in function.spawns().chain(function.spawns_into_outer_set()) {
        findings.extend(duplicated(function, spawn));
    }
}

fn duplicated(function: Func<'_>, spawn: Spawn) -> Option<Finding> {
    let (worker, stoppers) = function
        .task_loops(spawn.task)
        .into_iter()
        .find_map(|worker| worker.outlives_attempt().map(|signals| (worker, signals)))?;
    let mut pending = std::collections::VecDeque::from([Level {
        function,
        event: spawn.event,
        handle: Some(spawn.handle),
        stoppers,
        calls: Vec::new(),
    }]);
    let mut seen = Vec::new();
    while let Some(mut level) = pending.pop_front().filter(|_| seen.len() < MAX_SITES) {
        let Level { function: here, event, .. } = level;
        if seen.contains(&(here.id, event)) {
            continue;
        }
        seen.push((here.id, event));
        let fate = level.handle.map_or(Fate::Dropped, |handle| here.fate(handle));
        let scope = here.attempt_loop(event);
        match fate {
            Fate::Stopped
                if level.handle.is_some_and(|handle| here.skips_stop(event, handle, scope)) => {}
            Fate::Stopped | Fate::Unknown => continue,
            Fate::Stored(path) if here.is_stopped_on_drop(path) => continue,
            Fate::Stored(path) => level.stoppers.push(path),
            Fate::Dropped | Fate::Returned => {}
        }
        let is_once = here.local_regions(event).any(|(_, region)| region.kind == RegionKind::Once)
            || here.is_behind_flag(event);
        if is_once
            || level
                .stoppers
                .iter()
                .any(|&path| here.stops_in(scope.unwrap_or(here.thread(event)), path))
        {
            continue;
        }
        if let Some(cause) = repetition(here, event, scope, fate) {
            let message = format!(
                "each {} starts another copy of this loop, and nothing stops the old one",
                cause.0
            );
            let finding = RULE
                .finding(function, message, function.event_span(spawn.event), "spawned again each time")
                .label(worker.function.span(worker.function.regions[worker.region].expr), "this loop outlives the attempt")
                .labels(level.calls.into_iter().chain([cause.1]))
                .help("start it once, outside the retry, or keep its handle and stop it before the next attempt");
            return Some(finding);
        }
        let in_other_loop = here.local_regions(event).any(|(region, _)| {
            here.loop_form(region).is_some() && here.serves_before(region, event)
        });
        if in_other_loop || !here.runs_inline(event) {
            continue;
        }
        for (caller, call) in here.analysis.callers(here.id).take(MAX_SITES) {
            let EventKind::Call { result, .. } = caller.events[call].kind else { continue };
            let mut calls = level.calls.clone();
            calls.push(caller.label(call, format!("calls `{}`", here.name())));
            let stoppers = level
                .stoppers
                .iter()
                .map(|&path| caller.rebase(path, caller.arguments(call)))
                .collect();
            pending.push_back(Level {
                function: caller,
                event: call,
                handle: (fate == Fate::Returned).then_some(result),
                stoppers,
                calls,
            });
        }
    }
    None
}

/// What makes this place run again, and where that shows.
fn repetition(
    function: Func<'_>,
    event: EventId,
    attempt: Option<RegionId>,
    fate: Fate,
) -> Option<(&'static str, Label)> {
    if let Some(region) = attempt {
        return Some((
            "retry",
            Label {
                span: function.span(function.regions[region].expr),
                message: "this runs again after a failure".to_owned(),
            },
        ));
    }
    let by_reference =
        function.syntax.has_self && function.program.signature(function.id).params[0].is_ref();
    let reconnects =
        has_word(function.name(), "connect reconnect") && !has_word(function.name(), "on handle");
    let is_repeatable = function.is_public() || function.analysis.callers(function.id).count() > 1;
    let checks_state = || {
        function.is_behind_atomic(event)
            || function.conditions(event).any(|(_, value, _)| {
                function.depends_on(value, |input| {
                    function.method(function.values[input].expr).is_some_and(|call| {
                        has_word(&call.name, "connected running active started")
                    })
                })
            })
    };
    (by_reference
        && reconnects
        && is_repeatable
        && fate != Fate::Returned
        && function.runs_inline(event)
        && function.output().payload() == Ty::UNIT
        && !checks_state())
    .then(|| {
        (
            "call",
            Label {
                span: function.at(function.syntax.name_range),
                message: "this can run again on the same value".to_owned(),
            },
        )
    })
}
