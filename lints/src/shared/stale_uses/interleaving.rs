//! The reasons why no one else can get in between two acquisitions.

use std::collections::BTreeSet;

use sharecheck_analyzer::facts::access::{is_held_exclusively, is_private_lock};
use sharecheck_analyzer::facts::locked_access::StaleUse;
use sharecheck_analyzer::flow::{EventId, EventKind, Path};
use sharecheck_analyzer::models::{LockKind, Mode};
use sharecheck_analyzer::program::{Func, Slot};

use crate::shared::callers::{Call, every_chain_is_covered};
use crate::veto::{Candidate, Veto};

pub(super) fn others_can_interleave(
    candidate: Candidate<'_>,
    function: Func<'_>,
    stale: StaleUse,
) -> Option<()> {
    let access = stale.access;
    candidate.unless(&EXCLUSIVE_OUTER_LOCK, || has_exclusive_outer_lock(function, stale))?;
    candidate.unless(&EXCLUSIVE_ACCESS, || is_held_exclusively(function, access.lock))?;
    candidate.unless(&PRIVATE_LOCK, || is_private_lock(function, access.lock))?;
    candidate.unless(&NO_COMPETING_WRITERS, || has_no_competing_writers(access.kind))?;
    candidate.unless(&UPGRADED_GUARD, || {
        access.guard.is_some_and(|guard| function.guards[guard].upgrades)
    })?;
    candidate.unless(&CELL_WITHOUT_AWAIT, || {
        access.kind == LockKind::Cell && !awaits_between(function, stale.learnt, access.acquisition)
    })?;
    candidate.unless(&CALLED_UNDER_LOCK, || {
        function.runs_inline(access.event) && is_called_under_lock(function)
    })
}

/// The same for a place that is loaded and stored without a lock of its own.
pub fn others_can_store(
    candidate: Candidate<'_>,
    function: Func<'_>,
    place: Path,
    load: EventId,
    store: EventId,
) -> Option<()> {
    candidate.unless(&EXCLUSIVE_OUTER_LOCK, || {
        let mut guards = function.held(store).iter().map(|held| held.guard);
        guards.any(|id| function.guards[id].mode != Mode::Read && function.holds(load, id))
    })?;
    candidate.unless(&EXCLUSIVE_ACCESS, || is_held_exclusively(function, place))?;
    candidate.unless(&PRIVATE_LOCK, || is_private_lock(function, place))?;
    candidate.unless(&CALLED_UNDER_LOCK, || {
        function.runs_inline(store) && is_called_under_lock(function)
    })
}

pub static EXCLUSIVE_OUTER_LOCK: Veto = Veto {
    name: "exclusive_outer_lock",
    reason: "another lock is held exclusively during both steps",
    example: "use std::sync::{Mutex, RwLock};

pub fn bump(turn: &Mutex<()>, count: &Mutex<u64>) {
    let _turn = turn.lock().unwrap();
    let before = *count.lock().unwrap();
    *count.lock().unwrap() = before + 1;
}

pub fn bump_as_reader(gate: &RwLock<()>, turn: &Mutex<()>, count: &Mutex<u64>) {
    let _reading = gate.read().unwrap();
    let _turn = turn.lock().unwrap();
    let before = *count.lock().unwrap();
    *count.lock().unwrap() = before + 1;
}
",
};

fn has_exclusive_outer_lock(function: Func<'_>, stale: StaleUse) -> bool {
    stale.outer_guards(function).any(|guard| function.guards[guard].mode != Mode::Read)
}

pub static EXCLUSIVE_ACCESS: Veto = Veto {
    name: "exclusive_access",
    reason: "the lock is reached through `&mut` or an owned `self`, so no one else can take it",
    example: "use std::sync::{Mutex, RwLock};

pub fn bump(count: &mut Mutex<u64>) {
    let before = *count.lock().unwrap();
    *count.lock().unwrap() = before + 1;
}

pub fn bump_as_reader(gate: &RwLock<()>, count: &mut Mutex<u64>) {
    let _reading = gate.read().unwrap();
    let before = *count.lock().unwrap();
    *count.lock().unwrap() = before + 1;
}
",
};

pub static PRIVATE_LOCK: Veto = Veto {
    name: "private_lock",
    reason: "the function made the lock, and shares it with no other thread or task",
    example: "use std::sync::{Mutex, RwLock};

pub fn bump() {
    let count = Mutex::new(0_u64);
    let before = *count.lock().unwrap();
    *count.lock().unwrap() = before + 1;
}

pub fn bump_as_reader(gate: &RwLock<()>) {
    let _reading = gate.read().unwrap();
    let count = Mutex::new(0_u64);
    let before = *count.lock().unwrap();
    *count.lock().unwrap() = before + 1;
}
",
};

pub static NO_COMPETING_WRITERS: Veto = Veto {
    name: "no_competing_writers",
    reason: "an `AtomicRefCell` or a reentrant mutex is not how writers take turns",
    example: "use std::cell::UnsafeCell;
use std::sync::RwLock;

use parking_lot::ReentrantMutex;

pub fn bump(count: &ReentrantMutex<UnsafeCell<u64>>) {
    let before = unsafe { *count.lock().get() };
    unsafe { *count.lock().get() = before + 1 };
}

pub fn bump_as_reader(gate: &RwLock<()>, count: &ReentrantMutex<UnsafeCell<u64>>) {
    let _reading = gate.read().unwrap();
    let before = unsafe { *count.lock().get() };
    unsafe { *count.lock().get() = before + 1 };
}
",
};

fn has_no_competing_writers(kind: LockKind) -> bool {
    matches!(kind, LockKind::AtomicCell | LockKind::Reentrant)
}

pub static UPGRADED_GUARD: Veto = Veto {
    name: "upgraded_guard",
    reason: "the second guard is an upgrade of the first, which lets no writer in between",
    example: "use parking_lot::{RwLock, RwLockUpgradableReadGuard};

pub fn bump(count: &RwLock<u64>) {
    let guard = count.upgradable_read();
    let before = *guard;
    *RwLockUpgradableReadGuard::upgrade(guard) = before + 1;
}

pub fn bump_as_reader(gate: &RwLock<()>, count: &RwLock<u64>) {
    let _reading = gate.read();
    let guard = count.upgradable_read();
    let before = *guard;
    *RwLockUpgradableReadGuard::upgrade(guard) = before + 1;
}
",
};

pub static CELL_WITHOUT_AWAIT: Veto = Veto {
    name: "cell_without_await",
    reason: "a `RefCell` stays on one thread, and no `.await` lets another task in between",
    example: "use std::cell::RefCell;
use std::sync::RwLock;

pub fn bump(count: &RefCell<u64>) {
    let before = *count.borrow();
    *count.borrow_mut() = before + 1;
}

pub fn bump_as_reader(gate: &RwLock<()>, count: &RefCell<u64>) {
    let _reading = gate.read().unwrap();
    let before = *count.borrow();
    *count.borrow_mut() = before + 1;
}
",
};

fn awaits_between(function: Func<'_>, first: EventId, last: EventId) -> bool {
    let is_await_between = |event: EventId| {
        matches!(function.events[event].kind, EventKind::Await { .. })
            && function.precedes(first, event)
            && function.precedes(event, last)
    };
    function.find_before(last, is_await_between, |event| event < first || event > last).is_some()
}

pub static CALLED_UNDER_LOCK: Veto = Veto {
    name: "called_under_lock",
    reason: "the function is private, and every chain of calls to it holds the same lock to write",
    example: "use std::sync::{Mutex, RwLock};

fn bump(count: &Mutex<u64>) {
    let before = *count.lock().unwrap();
    *count.lock().unwrap() = before + 1;
}

fn bump_as_reader(gate: &RwLock<()>, count: &Mutex<u64>) {
    let _reading = gate.read().unwrap();
    let before = *count.lock().unwrap();
    *count.lock().unwrap() = before + 1;
}

pub fn bump_twice(turn: &Mutex<()>, gate: &RwLock<()>, count: &Mutex<u64>) {
    let _turn = turn.lock().unwrap();
    bump(count);
    bump_as_reader(gate, count);
}
",
};

fn is_called_under_lock(function: Func<'_>) -> bool {
    // A lock that all chains hold is also on the chain at which this first search fails.
    let mut gates = BTreeSet::new();
    let note_gate = |gate| {
        gates.insert(gate);
        false
    };
    is_always_called_under(function, note_gate)
        || gates.into_iter().any(|gate| is_always_called_under(function, |held| held == gate))
}

/// A lock that is no field or static, such as one from a table of locks, may be any gate.
fn is_always_called_under(function: Func<'_>, mut is_gate: impl FnMut(Slot) -> bool) -> bool {
    every_chain_is_covered(function, |caller, call| {
        let guards = caller.held(call).iter().map(|held| &caller.guards[held.guard]);
        for guard in guards.filter(|guard| guard.mode == Mode::Write) {
            match Slot::of(caller, guard.lock) {
                Some(lock @ Slot::AnyInstance(_)) if !is_gate(lock.canonical(caller.program)) => {}
                _ => return Call::Covered,
            }
        }
        if caller.runs_inline(call) { Call::AsItsCaller } else { Call::Uncovered }
    })
}
