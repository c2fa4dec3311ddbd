//! Bounds the work of one check on one function, so that no input can make a run hang.

use std::cell::Cell;

/// Steps of a search. The largest hand-written functions need a small part of this.
const STEPS: u64 = 20_000_000;

thread_local! {
    static LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// Unwinds out of a check that has used up its steps. Half an answer could be a wrong one.
pub(crate) struct Exhausted;

/// Puts back the outer budget, also when unwinding.
struct Restore(u64);

impl Drop for Restore {
    fn drop(&mut self) {
        LEFT.set(self.0);
    }
}

pub(crate) fn limited<T>(work: impl FnOnce() -> T) -> T {
    let _outer = Restore(LEFT.replace(STEPS));
    work()
}

/// For work that all functions share, and that must not depend on which one asks first.
pub(crate) fn unlimited<T>(work: impl FnOnce() -> T) -> T {
    let _outer = Restore(LEFT.replace(u64::MAX));
    work()
}

pub(crate) fn spend(steps: usize) {
    match LEFT.get().checked_sub(steps as u64) {
        Some(left) => LEFT.set(left),
        None => std::panic::resume_unwind(Box::new(Exhausted)),
    }
}
