//! The ways in which the second step looks at the data again before it acts.

use sharecheck_analyzer::facts::accessors::Accessor;
use sharecheck_analyzer::facts::locked_access::LockedAccess;
use sharecheck_analyzer::flow::{EventId, EventKind, Test, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::syntax::BinaryOp;

use crate::veto::{Candidate, Veto};

pub(super) fn is_not_checked_again(
    candidate: Candidate<'_>,
    function: Func<'_>,
    access: LockedAccess,
) -> Option<()> {
    candidate.unless(&CHECKED_AGAIN, || is_checked_again(function, access))?;
    candidate.unless(&ASSERTED_AGAIN, || is_asserted_again(function, access))?;
    candidate.unless(&CHECKED_BY_ACCESSOR, || is_checked_by_accessor(function, access))
}

pub static CHECKED_AGAIN: Veto = Veto {
    name: "checked_again",
    reason: "the data is tested again under the second acquisition",
    example: "use std::sync::{Mutex, RwLock};

pub fn bump(count: &Mutex<u64>) {
    let before = *count.lock().unwrap();
    let mut now = count.lock().unwrap();
    if *now == before {
        *now = before + 1;
    }
}

pub fn bump_as_reader(gate: &RwLock<()>, count: &Mutex<u64>) {
    let _reading = gate.read().unwrap();
    let before = *count.lock().unwrap();
    let mut now = count.lock().unwrap();
    if *now == before {
        *now = before + 1;
    }
}
",
};

fn is_checked_again(function: Func<'_>, access: LockedAccess) -> bool {
    let tests_data = |event: EventId| match function.events[event].kind {
        EventKind::Assume { value, .. } if only_finds_target(function, access, value) => false,
        EventKind::Assume { value, .. } => {
            !is_guard(function, value) && looks_at_current_data(function, access, value)
        }
        _ => false,
    };
    // No single outcome of nested or chained tests leads here, but one of them turns away.
    let turns_away = |event: EventId| {
        let leads_here = |from| function.precedes(from, access.event);
        function.predecessors(event).any(leads_here) && !leads_here(event)
    };
    access.events_since_locking().any(|event| {
        tests_data(event) && (function.dominates(event, access.event) || turns_away(event))
    })
}

/// As `get_mut` does before an assignment to the entry. That it is there says nothing of its value.
fn only_finds_target(function: Func<'_>, access: LockedAccess, tested: ValueId) -> bool {
    let holds_target = |&it: &ValueId| access.data.starts_with(function.path(it));
    let looks_at_target = |input: ValueId| match function.values[input].kind {
        ValueKind::Call(call) if input > tested => {
            function.arguments(call).iter().any(holds_target)
        }
        _ => function.path(input).original().starts_with(access.data),
    };
    let may_be_version = |value: ValueId| {
        let path = function.path(value).original();
        path.last_field().is_none_or(|field| {
            let changes_it = |effect: &Effect| {
                effect.kind.changes(Actions::CHANGES) && effect.path.fields().any(|it| it == field)
            };
            function.program.uses(path).any(|(user, at)| user.effects_at(at).iter().any(changes_it))
        })
    };
    let compares_with_earlier = |verdict: ValueId| {
        let is_locked = |it: ValueId| function.path(it).original().lock() == access.data.lock();
        matches!(function.values[verdict].kind, ValueKind::Binary(BinaryOp::Eq, left, right)
            if is_locked(left) && is_locked(right) && [left, right].into_iter().any(may_be_version))
    };
    let is_about_target = |verdict| {
        function.depends_on(verdict, |it| looks_at_target(it) || compares_with_earlier(it))
    };
    matches!(function.events[access.event].kind, EventKind::Assign { target, .. }
        if function.ty(target).class() != Class::Option)
        && access.data.starts_with(function.path(tested))
        && function.ty(tested).class() == Class::Option
        && function.producer(tested, Actions::INSPECTS).is_some()
        && !function.written_calls().any(|it| {
            it.name == names::FILTER
                && it.receiver == Some(tested)
                && it.given().any(is_about_target)
        })
}

pub static ASSERTED_AGAIN: Veto = Veto {
    name: "asserted_again",
    reason: "an assertion looks at the data under the second acquisition",
    example: "use std::sync::{Mutex, RwLock};

pub fn bump(count: &Mutex<u64>) {
    let before = *count.lock().unwrap();
    let mut now = count.lock().unwrap();
    assert_eq!(*now, before);
    *now = before + 1;
}

pub fn bump_as_reader(gate: &RwLock<()>, count: &Mutex<u64>) {
    let _reading = gate.read().unwrap();
    let before = *count.lock().unwrap();
    let mut now = count.lock().unwrap();
    assert_eq!(*now, before);
    *now = before + 1;
}
",
};

fn is_asserted_again(function: Func<'_>, access: LockedAccess) -> bool {
    access
        .events_since_locking()
        .filter_map(|event| function.modelled(event))
        .filter(|call| call.actions.contains(Actions::FORMATS | Actions::INSPECTS))
        .flat_map(|assertion| assertion.args)
        .any(|&arg| looks_at_current_data(function, access, arg))
}

/// A test of the guard itself only tells that the lock was taken.
fn looks_at_current_data(function: Func<'_>, access: LockedAccess, value: ValueId) -> bool {
    access.current_input(function, value, |input| !is_guard(function, input)).is_some()
}

fn is_guard(function: Func<'_>, value: ValueId) -> bool {
    function.ty(value).payload().class().is_guard()
}

pub static CHECKED_BY_ACCESSOR: Veto = Veto {
    name: "checked_by_accessor",
    reason: "the function that takes the lock the second time makes a test of its own",
    example: "use std::sync::{Mutex, RwLock};

pub fn bump(count: &Mutex<u64>) {
    let before = *count.lock().unwrap();
    raise(count, before + 1);
}

pub fn bump_as_reader(gate: &RwLock<()>, count: &Mutex<u64>) {
    let _reading = gate.read().unwrap();
    let before = *count.lock().unwrap();
    raise(count, before + 1);
}

fn raise(count: &Mutex<u64>, wanted: u64) {
    let mut now = count.lock().unwrap();
    if *now < wanted {
        *now = wanted;
    }
}
",
};

fn is_checked_by_accessor(function: Func<'_>, access: LockedAccess) -> bool {
    if access.guard.is_some() {
        return false;
    }
    let Some(accessor) = Accessor::behind(function, access.acquisition) else { return false };
    makes_test(accessor.function)
        || accessor.forwarders().iter().any(|&(forwarder, _)| makes_test(forwarder))
}

fn makes_test(function: Func<'_>) -> bool {
    function.live_events().any(|(_, event)| {
        matches!(event.kind, EventKind::Assume { test: Test::True | Test::False, .. })
    })
}
