//! Code that runs only when a flag allows it.

use std::cell::LazyCell;

use super::tasks::loops_around;
use crate::flow::{Event, EventId, EventKind, Implied, Path, Root, Test, ValueId, ValueKind};
use crate::models::{Actions, Class, names};
use crate::program::{EffectKind, Func};
use crate::syntax::{BinaryOp, Literal};
use crate::types::Ty;

/// Whether an event happens only under a flag or other state that this function also sets.
pub fn is_behind_flag(function: Func<'_>, event: EventId) -> bool {
    let state = LazyCell::new(|| State::set_along(function, event));
    let is_flag = |input: ValueId| match function.values[input].kind {
        // A local that a loop assigns.
        ValueKind::Derived(before) if let [initial] = *function.list(before) => {
            let starts_as_flag = matches!(
                function.values[initial].kind,
                ValueKind::Literal(Literal::Bool(_)) | ValueKind::Failure
            );
            starts_as_flag && function.ty(initial) == function.ty(input)
        }
        _ => {
            let path = function.path(input).original();
            state.flags.contains(&path)
                || function.producer(input, Actions::UPDATES).is_some()
                || is_first_to_set(function, input)
                || is_verdict_on(function, input, &state)
                || is_test_for_zero(function, input, &state.counters, |it| {
                    function.path(it).original()
                })
        }
    };
    let passes_on_flags = |input: ValueId| match function.values[input].kind {
        ValueKind::Call(call) => {
            function.modelled(call).is_some() || function.ty(input) == Ty::BOOL
        }
        _ => true,
    };
    let mut conditions = function.conditions(event);
    conditions.any(|(_, value, _)| function.find_input(value, is_flag, passes_on_flags).is_some())
}

/// What a function changes each time that an event happens.
#[derive(Default)]
struct State {
    flags: Vec<Path>,
    /// These are a budget for many times, unless they are compared with zero.
    counters: Vec<Path>,
}

impl State {
    fn set_along(function: Func<'_>, event: EventId) -> Self {
        let mut state = Self::default();
        for (change, path) in changes_of_state(function).into_iter().chain(filled_cells(function)) {
            if is_set_along(function, change, event) {
                let is_step = is_step(function, change, path);
                if is_step { &mut state.counters } else { &mut state.flags }.push(path);
            }
        }
        state
    }
}

fn is_step(function: Func<'_>, change: EventId, path: Path) -> bool {
    let EventKind::Assign { target, value, compound } = function.events[change].kind else {
        return false;
    };
    compound
        || function.ty(target) == Ty::NUMBER
            && function.depends_on(value, |it| function.path(it).original() == path)
}

fn is_test_for_zero(
    function: Func<'_>,
    value: ValueId,
    counters: &[Path],
    place_of: impl Fn(ValueId) -> Path,
) -> bool {
    let ValueKind::Binary(BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Order(_), left, right) =
        function.values[value].kind
    else {
        return false;
    };
    function.values[right].kind == ValueKind::Literal(Literal::Int(0))
        && counters.contains(&place_of(left))
}

/// Whether a value is what a getter or a validator, which changes nothing, makes of some state.
fn is_verdict_on(function: Func<'_>, value: ValueId, state: &State) -> bool {
    let ValueKind::Call(call) = function.values[value].kind else { return false };
    let Some(callee) = function.called_function(call) else { return false };
    let place_of = |input| match callee.path(input).original() {
        path if path.is_outer() => function.rebase(path, function.arguments(call)),
        _ => Path::UNKNOWN,
    };
    let is_state = |input| {
        state.flags.contains(&place_of(input))
            || is_test_for_zero(callee, input, &state.counters, place_of)
    };
    let reads_it = |(exit, result): (EventId, ValueId)| {
        let results = callee.alternatives(result).into_iter();
        let made = results.map(|it| callee.values[it].at).chain([exit]);
        let tests = made.flat_map(|at| {
            callee
                .flow
                .conditions(at)
                .map(|(_, it, _)| it)
                .chain(callee.outcome_at(at).map(|it| it.0))
        });
        tests.chain([result]).any(|it| callee.depends_on(it, is_state))
    };
    [Ty::BOOL, Ty::UNIT].contains(&callee.output().payload())
        && callee.changes_by(Actions::CHANGES).next().is_none()
        && callee.returns().any(reads_it)
}

/// As the result of `STARTED.set(())` tells.
fn is_first_to_set(function: Func<'_>, value: ValueId) -> bool {
    let at = function.events[function.values[value].at];
    matches!(at.kind, EventKind::Implied { kind: Implied::Initialize, .. })
        && at.expr == function.values[value].expr
        && function.ty(value).class() == Class::Result
}

/// Where the function changes a field or a static, other than by reordering it.
fn changes_of_state(function: Func<'_>) -> Vec<(EventId, Path)> {
    let changes = function.effects().filter(|effect| {
        matches!(effect.kind, EffectKind::Change { .. }) && !effect.kind.changes(Actions::REORDERS)
    });
    changes.map(|effect| (effect.event, effect.path)).filter(|&(_, path)| is_state(path)).collect()
}

fn is_state(path: Path) -> bool {
    !path.steps.is_empty() || matches!(path.root, Root::Static(_))
}

fn filled_cells(function: Func<'_>) -> impl Iterator<Item = (EventId, Path)> {
    function.flow.live_events().filter_map(move |(at, event)| match event.kind {
        EventKind::Implied { kind: Implied::Initialize, value }
            if function.written_call(event.expr).is_some_and(|it| it.name == names::SET) =>
        {
            Some((at, function.path(value))).filter(|&(_, path)| is_state(path))
        }
        _ => None,
    })
}

/// Whether a change is made each time that an event happens, and does not fail.
fn is_set_along(function: Func<'_>, change: EventId, event: EventId) -> bool {
    let finds_failure = |at: EventId| {
        function.outcome_at(at).is_some_and(|(result, is_success)| {
            let made = function.values[function.first_source(result)].expr;
            !is_success && function.contains(made, function.events[event].expr)
        })
    };
    let is_skipped = |(exit, details): (EventId, &Event)| {
        function.leaves_body(exit)
            && !function.contains(details.expr, function.events[event].expr)
            && function.reaches(event, exit, |it| it == change || finds_failure(it))
    };
    let is_before_the_loop =
        change < event && loops_around(function, event).any(|it| !function.is_in(change, it));
    change == event
        || !is_before_the_loop
            && (function.dominates(change, event) || !function.live_events().any(is_skipped))
}

/// Whether an event comes after a test of an atomic, made here or by a predicate.
pub fn is_behind_atomic(function: Func<'_>, event: EventId) -> bool {
    let is_predicate = |callee: Func<'_>| {
        let is_load = |input| callee.producer(input, Actions::LOADS).is_some();
        callee.returns().any(|(exit, result)| {
            let tests = callee.conditions(exit).map(|(_, value, _)| value);
            std::iter::once(result).chain(tests).any(|value| callee.depends_on(value, is_load))
        })
    };
    let is_atomic = |input: ValueId| match function.values[input].kind {
        ValueKind::Call(call) if function.callee(call).is_some() => {
            function.called_function(call).is_some_and(is_predicate)
        }
        _ => function.producer(input, Actions::LOADS).is_some(),
    };
    let mut earlier = function.live_events().take_while(|(at, _)| *at < event);
    earlier.any(|(_, details)| match details.kind {
        EventKind::Assume { value, test: Test::True | Test::Matches } => {
            function.depends_on(value, is_atomic)
        }
        _ => false,
    })
}
