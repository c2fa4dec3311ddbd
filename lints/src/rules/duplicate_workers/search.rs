//! Follows a spawn up through its callers, to a place that runs it again.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::facts::flags::is_start_behind_flag;
use sharecheck_analyzer::facts::handles::Destination;
use sharecheck_analyzer::flow::{Condition, EventId, RegionId, RegionKind, Root};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;

use super::reach::Reach;
use super::retries::{Loops, ONE_FOR_EACH_ITEM};
use super::start::Start;
use super::stopping::Holder;
use super::{reconnects, retries, stopping, syntax};
use crate::finding::Label;
use crate::rule::Context;
use crate::veto::{Candidate, Veto};
use crate::wording;

/// What runs a spawn again.
pub struct Repetition {
    pub cause: Cause,
    /// The cause, and then the calls that lead from there to the spawn.
    pub evidence: Vec<Label>,
    /// Only callers out of view could run it again, or the worker may end with its attempt.
    pub is_pedantic: bool,
}

#[derive(Clone, Copy)]
pub enum Cause {
    /// The next round of this loop.
    Retry(RegionId),
    /// Another call of a connecting method.
    Call,
}

impl Cause {
    fn attempt(self) -> Option<RegionId> {
        match self {
            Cause::Retry(region) => Some(region),
            Cause::Call => None,
        }
    }
}

/// A start that the search has come to.
struct Visit<'a> {
    start: Start<'a>,
    /// The index of the visit in the function that this one calls.
    callee: Option<usize>,
}

/// What callers can tell of a start. Starts that look the same need only be followed once.
#[derive(PartialEq, Eq, Hash)]
struct CallersView {
    function: FnId,
    returns_handle: bool,
    /// Not whole paths, which recursion can make ever longer.
    controls: Vec<(Root, Holder)>,
    only_if: Option<Condition>,
    may_fail: bool,
}

impl CallersView {
    fn of(start: &Start<'_>) -> Self {
        Self {
            function: start.function.id,
            returns_handle: start.destination == Destination::Returned,
            controls: start.controls.iter().map(|&path| (path.root, Holder::of(path))).collect(),
            only_if: start.needed_of_callers(),
            may_fail: start.may_fail_afterwards(),
        }
    }
}

pub static NOT_REPEATED: Veto = Veto {
    name: "not_repeated",
    reason: "no retry loop or connecting method in view leads to this spawn",
    example: "use std::thread;

pub fn start_pool(size: usize) {
    for _ in 0..size {
        thread::spawn(|| loop {
            thread::park();
        });
    }
}
",
};

/// The nearest repetition that leaves the earlier worker running.
pub fn find_repetition(
    context: &Context<'_>,
    candidate: Candidate<'_>,
    reach: &Reach<'_>,
    loops: &mut Loops,
    spawn: Start<'_>,
) -> Option<Repetition> {
    candidate.require(&NOT_REPEATED, || {
        reach.may_run_again(loops, spawn.function, spawn.event).then_some(())
    })?;
    let mut visits = vec![Visit { start: spawn, callee: None }];
    let mut followed = FxHashSet::default();
    let mut pedantic = None;
    for index in 0.. {
        let Some(start) = visits.get(index).map(|visit| visit.start.clone()) else { break };
        if let Some(cause) = cause_at(candidate, loops, &start) {
            if adds_a_worker(candidate, &start, cause.attempt()).is_none() {
                continue;
            }
            if let Cause::Retry(retry) = cause
                && visits[index].callee.is_some()
                && retries::follows_start(candidate, &start, retry).is_none()
            {
                continue;
            }
            let can_happen =
                |it| context.facts.concurrency.can_happen(start.function, &[start.event], it);
            let is_pedantic = !start.only_if.is_some_and(can_happen)
                || may_end_with_attempt(&visits, index, cause)
                || matches!(cause, Cause::Call) && !reconnects::is_seen_to_run_again(&start);
            let repetition =
                Repetition { cause, evidence: evidence(&visits, index, cause), is_pedantic };
            if !is_pedantic {
                return Some(repetition);
            }
            // Its one caller may yet be a retry.
            pedantic.get_or_insert(repetition);
        }
        let view = CallersView::of(&start);
        if followed.contains(&view)
            || adds_a_worker_in_each_call(candidate, loops, &start).is_none()
        {
            continue;
        }
        let may_fail = view.may_fail;
        followed.insert(view);
        for (caller, call) in start.function.callers() {
            spend(1);
            if reach.may_run_again(loops, caller, call) {
                let start = start.in_caller(context, caller, call, may_fail);
                visits.push(Visit { start, callee: Some(index) });
            }
        }
    }
    pedantic
}

fn may_end_with_attempt(visits: &[Visit<'_>], last: usize, cause: Cause) -> bool {
    let is_async = syntax::spawns_future(visits[0].start.function, visits[0].start.event);
    let mut callees = std::iter::successors(visits[last].callee, |&index| visits[index].callee);
    stopping::makes_its_means(&visits[last].start, cause.attempt(), is_async)
        || callees.any(|index| stopping::makes_its_means(&visits[index].start, None, is_async))
}

fn cause_at(candidate: Candidate<'_>, loops: &mut Loops, start: &Start<'_>) -> Option<Cause> {
    if let Some(region) = loops.attempt_around(candidate, start.function, start.event) {
        return Some(Cause::Retry(region));
    }
    reconnects::runs_on_each_call(candidate, start.function, start.event)?;
    Some(Cause::Call)
}

pub static STARTED_ELSEWHERE: Veto = Veto {
    name: "started_elsewhere",
    reason: "another task or a stored closure starts the task, rather than the attempt itself",
    example: "use std::{net::TcpStream, thread};

fn prepare() {
    thread::spawn(|| {
        thread::spawn(|| loop {
            thread::park();
        });
    });
}

pub fn dial(peer: &str) {
    while TcpStream::connect(peer).is_err() {
        prepare();
    }
}
",
};

/// Goes on if each call of the function leaves one more copy of the worker running.
fn adds_a_worker_in_each_call(
    candidate: Candidate<'_>,
    loops: &mut Loops,
    start: &Start<'_>,
) -> Option<()> {
    let Start { function, event, .. } = *start;
    candidate.unless(&STARTED_ELSEWHERE, || !function.runs_inline(event))?;
    candidate
        .unless(&ONE_FOR_EACH_ITEM, || loops.runs_for_each_item(function, event, RegionId::BODY))?;
    adds_a_worker(candidate, start, None)
}

pub static RULED_OUT_BY_ARGUMENTS: Veto = Veto {
    name: "ruled_out_by_arguments",
    reason: "with the arguments that the retry passes, the callee does not get to the spawn",
    example: "use std::{net::TcpStream, thread};

fn prepare(is_first: bool) {
    if is_first {
        thread::spawn(|| loop {
            thread::park();
        });
    }
}

pub fn dial(peer: &str) {
    while TcpStream::connect(peer).is_err() {
        prepare(false);
    }
}
",
};

pub static STARTED_ONCE: Veto = Veto {
    name: "started_once",
    reason: "a `Once`, a lazy cell, the like of `or_insert_with` or one numbered attempt starts \
        the task",
    example: "use std::{net::TcpStream, sync::Once, thread};

pub fn dial(peer: &str, started: &Once) {
    while TcpStream::connect(peer).is_err() {
        started.call_once(|| {
            thread::spawn(|| loop {
                thread::park();
            });
        });
    }
}
",
};

pub static BEHIND_FLAG: Veto = Veto {
    name: "behind_flag",
    reason: "the task is started only under a flag that the same function sets",
    example: "use std::{net::TcpStream, thread};

pub fn dial(peer: &str) {
    let mut started = false;
    while TcpStream::connect(peer).is_err() {
        if !started {
            started = true;
            thread::spawn(|| loop {
                thread::park();
            });
        }
    }
}
",
};

/// Goes on if there is one more worker each time that this place runs.
fn adds_a_worker(
    candidate: Candidate<'_>,
    start: &Start<'_>,
    attempt: Option<RegionId>,
) -> Option<()> {
    let Start { function, event, .. } = *start;
    candidate.require(&RULED_OUT_BY_ARGUMENTS, || start.only_if)?;
    candidate.unless(&STARTED_ONCE, || {
        function.local_regions(event).any(|(_, region)| region.kind == RegionKind::Once)
            || fills_what_is_missing(function, event)
            || attempt.is_some() && retries::is_in_one_round_only(function, event)
    })?;
    stopping::is_left_running(candidate, start, attempt)?;
    candidate.unless(&BEHIND_FLAG, || {
        is_start_behind_flag(function, event, start.may_fail_later)
            || attempt.is_some_and(|it| retries::is_behind_local_state(function, event, it))
    })
}

/// The map or option has to outlast the attempt, or it is empty again each time.
fn fills_what_is_missing(function: Func<'_>, event: EventId) -> bool {
    function.written_calls().any(|call| {
        names::FILLING_IF_MISSING.contains(&call.name)
            && function.contains(call.expr, function.events[event].expr)
            && call.receiver.is_some_and(|it| function.path(it).is_outer())
    })
}

fn evidence(visits: &[Visit<'_>], last: usize, cause: Cause) -> Vec<Label> {
    let mut labels = Vec::new();
    let mut visit = &visits[last];
    let (start, function) = (&visit.start, visit.start.function);
    while let Some(callee) = visit.callee {
        let message = format!("calls `{}`", visits[callee].start.function.name());
        labels.push(wording::label(visit.start.function, visit.start.event, message));
        visit = &visits[callee];
    }
    let repeated = match cause {
        Cause::Retry(region) => {
            let span = function.span(function.regions[region].expr);
            let message = match retries::is_for_failures(function, start.event, region) {
                true => "this runs again after a failure",
                false => "this goes round again",
            };
            Label::new(span, message)
        }
        Cause::Call => Label::new(function.name_span(), "this can run again on the same value"),
    };
    labels.insert(0, repeated);
    wording::abridge(labels)
}
