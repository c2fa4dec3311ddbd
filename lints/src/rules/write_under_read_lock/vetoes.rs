//! The reasons why a write under a read guard meets no other thread.

use sharecheck_analyzer::facts::concurrency::is_held_exclusively;
use sharecheck_analyzer::flow::{EventId, GuardId, Step};
use sharecheck_analyzer::models::{Class, LockKind, Mode, names};
use sharecheck_analyzer::program::{Effect, EffectKind, Func};

use crate::veto::{Candidate, Veto};

/// Goes on if nothing about the write itself makes it safe.
pub fn is_unguarded(candidate: Candidate<'_>, function: Func<'_>, write: Effect) -> Option<()> {
    candidate.unless(&WRITE_GUARD_HELD, || holds(function, write.event, Mode::Write))?;
    candidate.unless(&UPGRADABLE_GUARD_HELD, || holds(function, write.event, Mode::Upgradable))?;
    candidate.unless(&CALLEE_HOLDS_WRITE_GUARD, || write.exclusive)?;
    candidate.unless(&PRIVATE_COPY, || write.path.is_copy())?;
    candidate.unless(&FAR_DOWN_THE_CALLS, || is_far_down_the_calls(function, write))?;
    candidate.unless(&OWN_PROTOCOL, || has_own_protocol(function, write))
}

pub static WRITE_GUARD_HELD: Veto = Veto {
    name: "write_guard_held",
    reason: "a write guard is held as well",
    example: "use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, RwLock};

pub fn bump(hits: &RwLock<AtomicU64>, turn: &Mutex<()>) {
    let hits = hits.read().unwrap();
    let _turn = turn.lock().unwrap();
    hits.store(hits.load(Relaxed) + 1, Relaxed);
}
",
};

pub static UPGRADABLE_GUARD_HELD: Veto = Veto {
    name: "upgradable_guard_held",
    reason: "an upgradable guard is held, which only one thread can have",
    example: "use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub fn bump(hits: &parking_lot::RwLock<AtomicU64>) {
    let hits = hits.upgradable_read();
    hits.store(hits.load(Relaxed) + 1, Relaxed);
}
",
};

fn holds(function: Func<'_>, event: EventId, mode: Mode) -> bool {
    function.held(event).iter().any(|held| function.guards[held.guard].mode == mode)
}

pub static CALLEE_HOLDS_WRITE_GUARD: Veto = Veto {
    name: "callee_holds_write_guard",
    reason: "the function that makes the write holds a write guard of its own",
    example: "use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, RwLock};

pub fn visit(hits: &RwLock<AtomicU64>, turn: &Mutex<()>) {
    let hits = hits.read().unwrap();
    bump(&hits, turn);
}

fn bump(hits: &AtomicU64, turn: &Mutex<()>) {
    let _turn = turn.lock().unwrap();
    hits.store(hits.load(Relaxed) + 1, Relaxed);
}
",
};

pub static PRIVATE_COPY: Veto = Veto {
    name: "private_copy",
    reason: "what is written is a private copy of the data",
    example: "use std::sync::RwLock;

pub fn masked(bytes: &RwLock<Vec<u8>>) -> Vec<u8> {
    let bytes = bytes.read().unwrap();
    let mut copy = bytes.clone();
    unsafe { *copy.as_mut_ptr() = 0 };
    copy
}
",
};

pub static FAR_DOWN_THE_CALLS: Veto = Veto {
    name: "far_down_the_calls",
    reason: "a counter, or what lies behind a shared pointer, is its own type's business when it \
        is written three calls down or more",
    example: "use std::sync::RwLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub fn serve(hits: &RwLock<AtomicU64>) {
    let hits = hits.read().unwrap();
    visit(&hits);
}

fn visit(hits: &AtomicU64) {
    record(hits);
}

fn record(hits: &AtomicU64) {
    bump(hits);
}

fn bump(hits: &AtomicU64) {
    hits.store(hits.load(Relaxed) + 1, Relaxed);
}
",
};

/// This many calls down, a counter is its own type's business and not the lock's.
const CALLS_TO_UNRELATED_COUNTER: usize = 3;

fn is_far_down_the_calls(function: Func<'_>, write: Effect) -> bool {
    let in_lock = write.path.steps.iter().rev().take_while(|step| **step != Step::Data);
    let mut fields = in_lock.filter_map(|step| step.field_id());
    let is_shared = |field| function.types.of_field(field).payload().class() == Class::Shared;
    (write.kind == EffectKind::SplitUpdate || fields.any(is_shared))
        && function.descend(write).nth(CALLS_TO_UNRELATED_COUNTER).is_some()
}

pub static OWN_PROTOCOL: Veto = Veto {
    name: "own_protocol",
    reason: "a method updates its type's own atomic, which that type claims by compare-and-swap",
    example: "use std::sync::RwLock;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

pub struct Latch(AtomicU64);

impl Latch {
    pub fn claim(&self) -> bool {
        self.0.compare_exchange(0, 1, SeqCst, SeqCst).is_ok()
    }

    fn mark_claimed(&self) {
        self.0.store(self.0.load(SeqCst) | 2, SeqCst);
    }
}

pub fn mark(latch: &RwLock<Latch>) {
    latch.read().unwrap().mark_claimed();
}
",
};

fn has_own_protocol(function: Func<'_>, write: Effect) -> bool {
    let Some((method, inner)) = function.descend(write).skip(1).last() else { return false };
    let Some(field) = inner.path.last_field() else { return false };
    let is_of_owner =
        |it: Func<'_>| it.types.self_adt(it.id) == Some(function.defs.fields[field].adt);
    let claims = |(user, event): (Func<'_>, EventId)| {
        is_of_owner(user)
            && user.called_name(event).is_some_and(|it| names::COMPARE_AND_SWAP.contains(it))
    };
    write.kind == EffectKind::SplitUpdate
        && is_of_owner(method)
        && function.program.uses(inner.path).any(claims)
}

/// Goes on if others can hold such a guard while the write happens.
pub fn admits_other_readers(
    candidate: Candidate<'_>,
    function: Func<'_>,
    guard: GuardId,
    write: Effect,
) -> Option<()> {
    let guard = &function.guards[guard];
    candidate.unless(&REENTRANT_GUARD, || guard.kind == LockKind::Reentrant)?;
    candidate.unless(&SINGLE_THREADED_UPDATE, || {
        let is_by_callee = write.next.is_some();
        guard.kind == LockKind::Cell && (write.kind == EffectKind::SplitUpdate || is_by_callee)
    })?;
    candidate.unless(&ONLY_READER, || is_held_exclusively(function, guard.lock))
}

pub static REENTRANT_GUARD: Veto = Veto {
    name: "reentrant_guard",
    reason: "the guard of a reentrant mutex keeps all other threads out",
    example: "use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub fn bump(hits: &parking_lot::ReentrantMutex<AtomicU64>) {
    let hits = hits.lock();
    hits.store(hits.load(Relaxed) + 1, Relaxed);
}
",
};

pub static SINGLE_THREADED_UPDATE: Veto = Veto {
    name: "single_threaded_update",
    reason: "a `RefCell` stays on one thread, where an atomic or a cell type needs no lock",
    example: "use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub fn bump(hits: &RefCell<AtomicU64>) {
    let hits = hits.borrow();
    hits.store(hits.load(Relaxed) + 1, Relaxed);
}
",
};

pub static ONLY_READER: Veto = Veto {
    name: "only_reader",
    reason: "the lock is reached through `&mut` or an owned `self`, so there is no other reader",
    example: "use std::cell::UnsafeCell;
use std::sync::RwLock;

pub fn bump(hits: &mut RwLock<UnsafeCell<u64>>) {
    let hits = hits.read().unwrap();
    unsafe { *hits.get() += 1 };
}
",
};
