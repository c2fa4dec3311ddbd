//! A function that only means to read passes locked data to `append`, which empties it.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::facts::exposure;
use sharecheck_analyzer::facts::provenance::Provenances;
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{EventId, EventKind, Path, Root};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::{Effect, Func};

use super::{fix, vetoes};
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::shared::intent;
use crate::veto::{Candidate, Veto};
use crate::{naming, wording};

/// Gives the events that it reported.
pub fn check(
    context: &Context<'_>,
    function: Func<'_>,
    drains: &[Effect],
    findings: &mut Vec<Finding>,
) -> FxHashSet<EventId> {
    let (mut provenances, mut reported) = (Provenances::default(), FxHashSet::default());
    for &drain in drains {
        if judge(context, function, drain, &mut provenances).is_some()
            && reported.insert(drain.event)
        {
            findings.push(report(context, function, drain));
        }
    }
    reported
}

fn judge(
    context: &Context<'_>,
    function: Func<'_>,
    drain: Effect,
    provenances: &mut Provenances,
) -> Option<()> {
    let candidate = judge_function(context, function, drain, provenances)?;
    let callees = || function.descend(drain).skip(1);
    // A callee that only means to read gets the finding itself.
    if callees()
        .any(|(callee, inner)| judge_function(context, callee, inner, provenances).is_some())
    {
        return None;
    }
    candidate.unless(&CALLEE_MEANT_TO_TAKE, || {
        callees().any(|(callee, inner)| is_meant_to_take(callee, inner))
    })
}

fn judge_function<'c>(
    context: &'c Context<'_>,
    function: Func<'_>,
    drain: Effect,
    provenances: &mut Provenances,
) -> Option<Candidate<'c>> {
    let lock = drain.path.lock()?;
    let candidate = context.candidate(function.call_span(drain.event));
    vetoes::judge_purpose(candidate, function, lock, provenances)?;
    let destination = destination_of(function, drain);
    candidate
        .unless(&MOVED_TO_LOCKED_DATA, || destination.is_some_and(|it| it.lock().is_some()))?;
    let shown = context.facts.shown_by(function);
    candidate.unless(&RESULT_NOT_SHOWN, || {
        !destination
            .is_some_and(|it| exposure::includes(shown, it) || is_filled_for_caller(function, it))
    })?;
    candidate.unless(&NO_SIGN_OF_COPYING, || {
        !naming::READING.occur_in(function.name())
            && !exposure::includes_copy_from(shown, lock.root)
    })?;
    Some(candidate)
}

/// As in `get_all(&self, out: &mut Vec<T>)`. With nothing else to gather, it is a poll.
fn is_filled_for_caller(function: Func<'_>, list: Path) -> bool {
    let Path { root: Root::Param(index), steps: [] } = list else { return false };
    let additions = || function.changes_by(Actions::GROWS).filter(|it| it.path == list);
    function.params().get(index as usize).is_some_and(|ty| ty.is_ref())
        && naming::ASKING.start(function.name())
        && (additions().count() > 1
            || additions().any(|it| loops_around(function, it.event).next().is_some()))
}

/// The list that gets the elements. For one of a callee's own, that is the result of the call.
fn destination_of(function: Func<'_>, drain: Effect) -> Option<Path> {
    let mut calls: Vec<_> = function.descend(drain).collect();
    let (innermost, append) = calls.pop()?;
    let mut list = innermost.path(innermost.modelled(append.event)?.target);
    for (caller, call) in calls.into_iter().rev() {
        let EventKind::Call { result, .. } = caller.events[call.event].kind else { return None };
        let is_lent = list.is_outer() && !list.is_copy() && !is_owned(caller, call, list);
        list = match is_lent {
            true => caller.rebase(list, caller.arguments(call.event)),
            false => caller.path(result),
        };
    }
    Some(list)
}

/// Whether the list is a parameter that the callee takes by value.
fn is_owned(caller: Func<'_>, call: Effect, list: Path) -> bool {
    let (Root::Param(index), Some(callee)) = (list.root, caller.called_function(call.event)) else {
        return false;
    };
    callee.params().get(index as usize).is_some_and(|ty| ty.class().is_collection())
}

pub static CALLEE_MEANT_TO_TAKE: Veto = Veto {
    name: "callee_meant_to_take",
    reason: "the helper that empties the list is named for taking, or for changing locked data",
    example: "use std::sync::Mutex;

fn take(waiting: &Mutex<Vec<u32>>, batch: &mut Vec<u32>) {
    batch.append(&mut waiting.lock().unwrap());
}

pub fn get_jobs(waiting: &Mutex<Vec<u32>>) -> Vec<u32> {
    let mut batch = Vec::new();
    take(waiting, &mut batch);
    batch
}
",
};

/// `merge(all, part)` says what happens to `all`, but `sync(&self)` speaks of what it locks.
fn is_meant_to_take(callee: Func<'_>, drain: Effect) -> bool {
    let is_adding = intent::is_named_for(callee, naming::COMBINING);
    intent::is_named_for(callee, naming::TAKING)
        || drain.path.lock().is_some() && !is_adding && intent::is_named_for_change(callee)
}

pub static MOVED_TO_LOCKED_DATA: Veto = Veto {
    name: "moved_to_locked_data",
    reason: "the elements move from one locked collection to another",
    example: "use std::sync::Mutex;

pub fn all_jobs(ready: &Mutex<Vec<u32>>, waiting: &Mutex<Vec<u32>>) -> Vec<u32> {
    let mut ready = ready.lock().unwrap();
    ready.append(&mut waiting.lock().unwrap());
    ready.clone()
}
",
};

pub static RESULT_NOT_SHOWN: Veto = Veto {
    name: "result_not_shown",
    reason: "the function neither returns nor prints the list that it appends to",
    example: "pub fn get_jobs(waiting: &std::sync::Mutex<Vec<u32>>) {
    let mut batch = Vec::new();
    batch.append(&mut waiting.lock().unwrap());
}
",
};

pub static NO_SIGN_OF_COPYING: Veto = Veto {
    name: "no_sign_of_copying",
    reason: "neither the function's name nor the rest of its result suggests that a copy was meant",
    example: "pub fn batch(waiting: &std::sync::Mutex<Vec<u32>>) -> Vec<u32> {
    let mut batch = Vec::new();
    batch.append(&mut waiting.lock().unwrap());
    batch
}
",
};

fn report(context: &Context<'_>, function: Func<'_>, drain: Effect) -> Finding {
    let message = format!(
        "`{}` empties `{}`, since `append` moves every element out of it",
        function.name(),
        wording::describe(function, drain.path)
    );
    let span = function.call_span(drain.event);
    context
        .finding(function, message, Label::new(span, "the shared list is empty after this"))
        .story([], wording::trace(function, drain, "emptied here").into_iter().skip(1))
        .pedantic(!context.facts.concurrency.can_have(function, drain))
        .label(function.name_span(), "this function reads as if it made a copy")
        .help(format!(
            "copy the elements with `extend`; if `{}` is meant to take them, say so in its name",
            function.name()
        ))
        .suggest(
            function.modelled(drain.event).and_then(|it| fix::extend_with_copies(function, it)),
        )
}
