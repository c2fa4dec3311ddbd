//! The source of an `append` is measured or iterated afterwards, when it is always empty.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use sharecheck_analyzer::flow::{EventId, GuardId, Path, ValueId};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::{Effect, Func};

use super::fix;
use super::source_state::{Source, State};
use super::syntax::{self, Reading};
use crate::edit::syntax::is_in_assertion;
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::veto::Veto;

/// Reports each `append` at most once, and none of those that are `reported` already.
pub fn check(
    context: &Context<'_>,
    function: Func<'_>,
    drains: &[Effect],
    reported: FxHashSet<EventId>,
    findings: &mut Vec<Finding>,
) {
    let mut sources = FxHashMap::default();
    for &append in drains {
        let mut args = function.arguments(append.event).iter();
        let Some(&list) = args.rfind(|&&arg| function.path(arg) == append.path) else { continue };
        let (path, guard) = identity(function, list);
        if path.is_definite() && always_empties(function, append) {
            let source =
                sources.entry((path, guard)).or_insert_with(|| Source::new(function, path));
            source.add_append(append.event);
        }
    }
    // The first reading after each `append` is reported, and the fix has to serve them all.
    let mut in_vain = BTreeMap::<EventId, Vec<Reading<'_>>>::new();
    for reading in syntax::readings(function) {
        let collection = identity(function, function.value_of(reading.collection));
        if let Some(source) = sources.get_mut(&collection)
            && let Some(append) = judge(context, function, reading, source, &reported)
        {
            in_vain.entry(append).or_default().push(reading);
        }
    }
    for (append, readings) in in_vain {
        findings.push(report(context, function, &readings, append));
    }
}

/// Whether each helper on the way passes the `append` on every path, and puts nothing back.
fn always_empties(function: Func<'_>, append: Effect) -> bool {
    function.descend(append).skip(1).all(|(callee, inner)| {
        let refills = |other: &Effect| {
            other.event != inner.event
                && inner.path.starts_with(other.path)
                && other.kind.changes(Actions::CHANGES)
        };
        callee.comes_before_every_return(inner.event)
            && !callee.effects().any(|other| refills(&other))
    })
}

/// Locked data stays empty only while the same guard is held.
fn identity(function: Func<'_>, collection: ValueId) -> (Path, Option<GuardId>) {
    (function.path(collection), function.values[collection].guard)
}

/// Gives the `append` that leaves nothing for this reading.
fn judge(
    context: &Context<'_>,
    function: Func<'_>,
    reading: Reading<'_>,
    source: &mut Source<'_>,
    reported: &FxHashSet<EventId>,
) -> Option<EventId> {
    let latest = source.last_append_until(reading.event)?;
    let state = source.state_at(reading.event);
    let append = match state {
        State::EmptiedBy(append) if reported.contains(&append) => return None,
        State::EmptiedBy(append) => append,
        State::Refilled | State::NotAlwaysEmptied => latest,
    };
    let candidate = context.candidate(function.span(reading.expr));
    candidate.unless(&REFILLED, || state == State::Refilled)?;
    candidate.unless(&NOT_ALWAYS_EMPTIED, || state == State::NotAlwaysEmptied)?;
    candidate
        .unless(&READ_ELSEWHERE, || function.thread(reading.event) != function.thread(append))?;
    candidate.unless(&ASSERTED, || is_in_assertion(function, reading.expr))?;
    Some(append)
}

pub static REFILLED: Veto = Veto {
    name: "refilled",
    reason: "on some path, the last change to the source is not the `append`",
    example: "pub fn rotate(done: &mut Vec<u32>, batch: &mut Vec<u32>) -> usize {
    done.append(batch);
    batch.push(1);
    batch.len()
}
",
};

pub static NOT_ALWAYS_EMPTIED: Veto = Veto {
    name: "not_always_emptied",
    reason: "some path gets here without passing the `append`",
    example: "pub fn pending(done: &mut Vec<u32>, batch: &mut Vec<u32>, is_full: bool) -> usize {
    if is_full {
        done.append(batch);
    }
    batch.len()
}
",
};

pub static READ_ELSEWHERE: Veto = Veto {
    name: "read_elsewhere",
    reason: "the source is read by a task or a stored closure, at some other time",
    example: "pub fn finish(done: &mut Vec<u32>, mut batch: Vec<u32>) {
    done.append(&mut batch);
    std::thread::spawn(move || batch.len());
}
",
};

pub static ASSERTED: Veto = Veto {
    name: "asserted",
    reason: "the source is only looked at in an assertion",
    example: "pub fn finish(done: &mut Vec<u32>, batch: &mut Vec<u32>) {
    done.append(batch);
    assert!(batch.is_empty());
}
",
};

fn report(
    context: &Context<'_>,
    function: Func<'_>,
    readings: &[Reading<'_>],
    append: EventId,
) -> Finding {
    let reading = readings[0];
    let name = reading.collection_text;
    // What one branch measures is of no use after another.
    let is_only_one = readings.iter().all(|it| function.dominates(append, it.event));
    let is_movable = is_only_one && function.modelled(append).is_some();
    let message = format!("`{name}` is always empty here, since `append` moved its elements out");
    context
        .finding(
            function,
            message,
            Label::new(function.span(reading.expr), "nothing is left in it"),
        )
        .label(function.call_span(append), "emptied here")
        .help(format!("look at `{name}` before the `append`"))
        .suggest(is_movable.then(|| fix::measure_before(function, readings, append)).flatten())
}
