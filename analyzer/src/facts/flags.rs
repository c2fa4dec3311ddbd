//! Code that runs only when a flag allows it.

use std::cell::LazyCell;

use super::tasks::loops_around;
use crate::flow::{
    Event, EventId, EventKind, Exit, Implied, LoopForm, Path, Root, Test, ValueId, ValueKind,
};
use crate::models::{Actions, Class, names};
use crate::program::{EffectKind, Func};
use crate::syntax::{BinaryOp, Literal};
use crate::types::Ty;

/// Whether an event happens only under a flag or other state that this function also sets.
pub fn is_behind_flag(function: Func<'_>, event: EventId) -> bool {
    is_start_behind_flag(function, event, false)
}

/// The same for a call that starts something. Unless it `may_fail_later`, its failure has started
/// nothing, and needs no flag.
pub fn is_start_behind_flag(function: Func<'_>, event: EventId, may_fail_later: bool) -> bool {
    let state = LazyCell::new(|| State::set_along(function, event, may_fail_later));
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
                || is_test_for_first(function, input, &state.counters, |it| {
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
    /// These count up, and are a budget for many times unless they are compared with 0 or 1.
    counters: Vec<Path>,
}

impl State {
    fn set_along(function: Func<'_>, event: EventId, may_fail_later: bool) -> Self {
        let mut state = Self::default();
        for (change, path) in changes_of_state(function).into_iter().chain(filled_cells(function)) {
            if !is_set_along(function, change, event, may_fail_later) {
                continue;
            }
            match function.counts_up(change) {
                Some(_) if tops_up(function, change) => state.flags.push(path),
                Some(true) => state.counters.push(path),
                Some(false) => {}
                None if is_reset_before_loop(function, change, event) => {}
                None => state.flags.push(path),
            }
        }
        state
    }
}

/// As `while self.workers < self.size { self.workers += 1; … }` does, with no other way out.
fn tops_up(function: Func<'_>, step: EventId) -> bool {
    let leaves =
        |(_, it): (EventId, &Event)| matches!(it.kind, EventKind::Exit { kind: Exit::Return, .. });
    loops_around(function, step).next().is_some_and(|round| {
        function.loop_form(round) == Some(LoopForm::While)
            && !function
                .events_in(round)
                .any(|it| function.thread(it.0) == function.thread(step) && leaves(it))
            && function.conditions(step).filter(|it| function.is_in(it.0, round)).count() == 1
            && function.retry_loop(step).is_none()
    })
}

fn is_reset_before_loop(function: Func<'_>, change: EventId, event: EventId) -> bool {
    matches!(function.events[change].kind, EventKind::Assign { target, .. }
        if function.ty(target) == Ty::NUMBER)
        && loops_around(function, event).any(|it| change < function.regions[it].first)
}

fn is_test_for_first(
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
    matches!(function.values[right].kind, ValueKind::Literal(Literal::Int(0 | 1)))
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
            || is_test_for_first(callee, input, &state.counters, place_of)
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

/// Whether a change is made each time that an event happens.
fn is_set_along(function: Func<'_>, change: EventId, event: EventId, may_fail_later: bool) -> bool {
    let is_result = |it: ValueId| function.values[it].expr == function.events[event].expr;
    let finds_failure = |at: EventId| {
        let failed = match function.events[at].kind {
            EventKind::Exit { kind: Exit::Try, value } => Some(value),
            _ => function.outcome_at(at).filter(|&(_, is_success)| !is_success).map(|it| it.0),
        };
        !may_fail_later && failed.is_some_and(|result| function.depends_on(result, is_result))
    };
    let is_skipped = |(exit, _): (EventId, _)| {
        function.leaves_body(exit)
            && !finds_failure(exit)
            && function.reaches(event, exit, |it| it == change || finds_failure(it))
    };
    change == event || function.dominates(change, event) || !function.live_events().any(is_skipped)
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
