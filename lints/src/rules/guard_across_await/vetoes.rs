//! Why a guard that is alive at an `.await` is not reported.

use rustc_hash::FxHashMap;
use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::facts::access::is_private_lock;
use sharecheck_analyzer::flow::{EventId, GuardId, Path};
use sharecheck_analyzer::models::LockKind;
use sharecheck_analyzer::program::Func;

use crate::rule::Context;
use crate::veto::Veto;

/// Judges the guards of one function.
pub struct Judge<'a> {
    context: &'a Context<'a>,
    function: Func<'a>,
    private_locks: FxHashMap<Path, bool>,
}

impl<'a> Judge<'a> {
    pub fn new(context: &'a Context<'a>, function: Func<'a>) -> Self {
        Self { context, function, private_locks: FxHashMap::default() }
    }

    /// `callee` is the function that the event awaits.
    pub fn judge(&mut self, event: EventId, callee: Option<FnId>, guard: GuardId) -> Option<()> {
        let (context, function) = (self.context, self.function);
        let guard = &function.guards[guard];
        let candidate = context.candidate(function.event_span(event));
        candidate.unless(&ASYNC_LOCK, || guard.kind == LockKind::Async || guard.is_awaited)?;
        candidate.unless(&HAND_WRITTEN_LOCK, || guard.kind == LockKind::Custom)?;
        let block = function.frame(event);
        candidate.unless(&HELD_AROUND_THE_BLOCK, || !function.is_in(guard.event, block))?;
        candidate.unless(&PRIVATE_LOCK, || self.is_private(guard.lock))?;
        let never_suspends = |id| context.facts.suspension.never_suspends(function.program, id);
        candidate.unless(&NEVER_SUSPENDS, || callee.is_some_and(never_suspends))
    }

    fn is_private(&mut self, lock: Path) -> bool {
        *self.private_locks.entry(lock).or_insert_with(|| is_private_lock(self.function, lock))
    }
}

pub static ASYNC_LOCK: Veto = Veto {
    name: "async_lock",
    reason: "an async lock is made to be held across an `.await`",
    example: "use tokio::sync::Mutex;

pub async fn bump(count: &Mutex<u32>) {
    let mut count = count.lock().await;
    tokio::task::yield_now().await;
    *count += 1;
}
",
};

pub static HAND_WRITTEN_LOCK: Veto = Veto {
    name: "hand_written_lock",
    reason: "the project defines this lock, and the settings do not say how it waits",
    example: "use std::cell::{Cell, UnsafeCell};

pub struct Lock<T>(Cell<bool>, UnsafeCell<T>);
pub struct Guard<'a, T>(&'a Lock<T>);

impl<T> Lock<T> {
    pub fn lock(&self) -> Guard<'_, T> {
        assert!(!self.0.replace(true));
        Guard(self)
    }
}

impl<T> std::ops::Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        unsafe { &*self.0.1.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        self.0.0.set(false);
    }
}

pub async fn read(count: &Lock<u32>) -> u32 {
    let count = count.lock();
    tokio::task::yield_now().await;
    *count
}
",
};

pub static HELD_AROUND_THE_BLOCK: Veto = Veto {
    name: "held_around_the_block",
    reason: "the guard belongs to the code that runs this `async` block, not to the block",
    example: "use std::sync::Mutex;

pub fn bump(runtime: &tokio::runtime::Runtime, count: &Mutex<u32>) {
    let mut count = count.lock().unwrap();
    runtime.block_on(async { tokio::task::yield_now().await });
    *count += 1;
}
",
};

pub static PRIVATE_LOCK: Veto = Veto {
    name: "private_lock",
    reason: "the function makes this lock and gives it to no other task",
    example: "use std::cell::RefCell;

pub async fn count() -> u32 {
    let count = RefCell::new(0);
    let value = count.borrow();
    tokio::task::yield_now().await;
    *value
}
",
};

pub static NEVER_SUSPENDS: Veto = Veto {
    name: "never_suspends",
    reason: "the awaited function never waits for anything, so the task is not suspended",
    example: "use std::cell::RefCell;

async fn score(hits: &[u32]) -> u32 {
    hits.iter().sum()
}

pub async fn current(hits: &RefCell<Vec<u32>>) -> u32 {
    score(&hits.borrow()).await
}
",
};
