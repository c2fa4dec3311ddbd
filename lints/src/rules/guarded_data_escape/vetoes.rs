//! The uses of a pointer into locked data that its guard protects, or that the author vouches for.

use sharecheck_analyzer::facts::concurrency::is_held_throughout;
use sharecheck_analyzer::facts::flags;
use sharecheck_analyzer::facts::pointers::{PointerUse, UseKind};
use sharecheck_analyzer::flow::{EventId, GuardId, Path, ValueId};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;

use crate::veto::{Candidate, Veto};

pub fn judge_use(
    candidate: Candidate<'_>,
    function: Func<'_>,
    usage: PointerUse,
    lock: Path,
) -> Option<()> {
    let PointerUse { pointer, event, kind } = usage;
    let guard = function.values[pointer].guard;
    match kind {
        UseKind::Replace => None,
        UseKind::Access => {
            candidate.unless(&STILL_LOCKED, || is_locked_at(function, event, lock))?;
            let guard = candidate.require(&NO_GUARD_TO_OUTLIVE, || guard)?;
            candidate.unless(&JOINED_UNDER_GUARD, || is_held_throughout(function, guard, event))?;
            candidate.unless(&GUARD_MOVED_ALONG, || has_moved_along(function, guard, pointer))
        }
        UseKind::Store(place) => {
            candidate.unless(&STORED_IN_LOCAL, || !place.is_outer())?;
            candidate.unless(&STORED_UNDER_SAME_LOCK, || place.starts_with(lock))?;
            candidate.unless(&NO_GUARD_TO_OUTLIVE, || guard.is_none())?;
            candidate.unless(&GUARD_RETURNED, || returns_guard_of(function, lock))
        }
        UseKind::Return => {
            candidate.unless(&GUARD_RETURNED, || returns_guard_of(function, lock))?;
            if guard.is_none() {
                judge_unguarded_return(candidate, function, pointer)?;
            }
            Some(())
        }
    }
}

pub static STILL_LOCKED: Veto = Veto {
    name: "still_locked",
    reason: "a guard of the lock is alive where the pointer is used",
    example: "pub fn first(bytes: &std::sync::Mutex<Vec<u8>>) -> u8 {
    let bytes = bytes.lock().unwrap();
    let start = bytes.as_ptr();
    unsafe { *start }
}
",
};

fn is_locked_at(function: Func<'_>, event: EventId, lock: Path) -> bool {
    function.held(event).iter().any(|held| function.guards[held.guard].lock == lock)
}

pub static NO_GUARD_TO_OUTLIVE: Veto = Veto {
    name: "no_guard_to_outlive",
    reason: "the pointer bypasses the lock on purpose, and is not returned here",
    example: "pub fn peek(count: &std::cell::RefCell<u32>) -> u32 {
    unsafe { *count.as_ptr() }
}
",
};

pub static JOINED_UNDER_GUARD: Veto = Veto {
    name: "joined_under_guard",
    reason: "the thread that uses the pointer has ended before the guard does",
    example: "pub fn first(page: &std::sync::Mutex<Vec<u8>>) -> u8 {
    let page = page.lock().unwrap();
    let byte: &'static u8 = unsafe { &*page.as_ptr() };
    std::thread::spawn(move || *byte).join().unwrap()
}
",
};

pub static GUARD_MOVED_ALONG: Veto = Veto {
    name: "guard_moved_along",
    reason: "the closure that takes the pointer has captured the guard",
    example: "pub fn reader(bytes: &std::cell::RefCell<Vec<u8>>) -> Box<dyn Fn() -> u8 + '_> {
    let bytes = bytes.borrow();
    Box::new(move || unsafe { *bytes.as_ptr() })
}
",
};

fn has_moved_along(function: Func<'_>, guard: GuardId, pointer: ValueId) -> bool {
    function.thread(function.guards[guard].event) != function.thread(function.values[pointer].at)
}

pub static STORED_IN_LOCAL: Veto = Veto {
    name: "stored_in_local",
    reason: "the pointer is stored in a local, whose later uses are judged instead",
    example: "pub fn count(bytes: &std::sync::Mutex<Vec<u8>>) -> usize {
    let bytes = bytes.lock().unwrap();
    let mut starts = Vec::new();
    starts.push(bytes.as_ptr());
    starts.len()
}
",
};

pub static STORED_UNDER_SAME_LOCK: Veto = Veto {
    name: "stored_under_same_lock",
    reason: "the pointer is stored behind the lock that it points into",
    example: "pub struct Reader {
    bytes: Vec<u8>,
    cursor: *const u8,
}

pub fn rewind(reader: &std::sync::Mutex<Reader>) {
    let mut reader = reader.lock().unwrap();
    reader.cursor = reader.bytes.as_ptr();
}
",
};

pub static GUARD_RETURNED: Veto = Veto {
    name: "guard_returned",
    reason: "the function returns the guard as well",
    example: "use std::sync::{Mutex, MutexGuard};

pub fn pin(bytes: &Mutex<Vec<u8>>) -> (MutexGuard<'_, Vec<u8>>, *const u8) {
    let bytes = bytes.lock().unwrap();
    let start = bytes.as_ptr();
    (bytes, start)
}
",
};

fn returns_guard_of(function: Func<'_>, lock: Path) -> bool {
    function.interface.guards.iter().any(|guard| guard.lock == lock)
}

pub static RETURNS_RAW_POINTER: Veto = Veto {
    name: "returns_raw_pointer",
    reason: "no guard is taken and the result is a raw pointer, so locking is the caller's duty",
    example: "pub fn address(count: &std::cell::RefCell<u32>) -> *mut u32 {
    count.as_ptr()
}
",
};

pub static BEHIND_ATOMIC_FLAG: Veto = Veto {
    name: "behind_atomic_flag",
    reason: "an atomic flag is tested first, which may say that the writing is over",
    example: "use std::sync::atomic::{AtomicBool, Ordering};

pub struct Draft {
    sealed: AtomicBool,
    text: std::cell::RefCell<String>,
}

impl Draft {
    pub fn text(&self) -> &String {
        if self.sealed.load(Ordering::Acquire) {
            return unsafe { &*self.text.as_ptr() };
        }
        panic!()
    }
}
",
};

pub static IS_A_GUARD_ITSELF: Veto = Veto {
    name: "is_a_guard_itself",
    reason: "the type unlocks when it is dropped, so it has the lock while it is borrowed",
    example: "pub struct Held(std::sync::Arc<parking_lot::Mutex<u32>>);

impl std::ops::Deref for Held {
    type Target = u32;

    fn deref(&self) -> &u32 {
        unsafe { &*self.0.data_ptr() }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        unsafe { self.0.force_unlock() }
    }
}
",
};

fn unlocks_when_dropped(function: Func<'_>) -> bool {
    let owner = function.types.self_adt(function.id);
    let destructor =
        owner.and_then(|it| function.program.function(function.types.drop_function(it)?));
    function
        .defs
        .trait_name(function.id)
        .is_some_and(|it| names::DEREFERENCING_TRAITS.contains(&it))
        && destructor.is_some_and(|it| {
            it.written_calls().any(|call| names::UNLOCKING_BY_FORCE.has_prefix_of(&call.name))
        })
}

fn judge_unguarded_return(
    candidate: Candidate<'_>,
    function: Func<'_>,
    pointer: ValueId,
) -> Option<()> {
    let taken = function.values[pointer].at;
    candidate.unless(&RETURNS_RAW_POINTER, || function.output().payload().is_ptr())?;
    candidate.unless(&IS_A_GUARD_ITSELF, || unlocks_when_dropped(function))?;
    candidate.unless(&BEHIND_ATOMIC_FLAG, || flags::is_behind_atomic(function, taken))
}

pub static UNSAFE_FUNCTION: Veto = Veto {
    name: "unsafe_function",
    reason: "the function is `unsafe`, so its callers answer for the pointer",
    example: "pub unsafe fn start(bytes: &std::sync::Mutex<Vec<u8>>) -> *const u8 {
    bytes.lock().unwrap().as_ptr()
}
",
};

pub fn judge_signature(candidate: Candidate<'_>, function: Func<'_>) -> Option<()> {
    candidate.unless(&UNSAFE_FUNCTION, || function.syntax.is_unsafe)
}
