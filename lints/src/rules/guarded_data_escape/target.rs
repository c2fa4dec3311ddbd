//! The targets that stay valid without a guard.

use sharecheck_analyzer::facts::concurrency::{self, Concurrency};
use sharecheck_analyzer::facts::{pointers, removers};
use sharecheck_analyzer::flow::{EventId, Path, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::Visibility;
use sharecheck_analyzer::types::{Head, Ty};

use crate::shared::memo::Memo;
use crate::veto::{Candidate, Veto};

/// Judges what the pointers of one function point at.
pub struct Targets<'a> {
    function: Func<'a>,
    concurrency: &'a Concurrency,
    only_grows: Memo<Path, bool>,
    may_move: Memo<Path, bool>,
}

impl<'a> Targets<'a> {
    pub fn new(concurrency: &'a Concurrency, function: Func<'a>) -> Self {
        Self { function, concurrency, only_grows: Memo::new(), may_move: Memo::new() }
    }

    pub fn judge(&self, candidate: Candidate<'_>, pointer: ValueId, lock: Path) -> Option<()> {
        let (function, target) = (self.function, self.function.path(pointer));
        let is_kept = |path| self.only_grows.get(path, || only_grows(function, path));
        candidate.unless(&BEHIND_STORED_POINTER, || {
            target.steps.contains(&Step::Pointee) || is_behind_reference(function, pointer, lock)
        })?;
        candidate.unless(&KEPT_BY_A_CLONE, || is_kept_by_clone(function, pointer, lock))?;
        candidate.unless(&EXCLUSIVE_ACCESS, || concurrency::is_held_exclusively(function, lock))?;
        candidate.unless(&PRIVATE_LOCK, || self.concurrency.is_never_shared(function, lock))?;
        candidate.unless(&STABLE_ALLOCATION, || {
            owner_of_allocation(function, pointer, lock).is_some_and(is_kept)
                && is_kept(target)
                && !self.may_move.get(target, || may_move(function, target, lock))
        })?;
        candidate
            .unless(&NEVER_ASSIGNED, || is_address_of_constant_field(function, target, lock))?;
        candidate
            .unless(&STABLE_BOXED_ENTRY, || lends_boxed_entry(function, pointer) && is_kept(target))
    }
}

pub static BEHIND_STORED_POINTER: Veto = Veto {
    name: "behind_stored_pointer",
    reason: "the lock holds only a raw pointer or a reference to the target",
    example: "pub fn start(memory: &std::sync::Mutex<*mut Vec<u8>>) -> *const u8 {
    let memory = memory.lock().unwrap();
    unsafe { (**memory).as_ptr() }
}
",
};

fn is_behind_reference(function: Func<'_>, pointer: ValueId, lock: Path) -> bool {
    let is_shared = |ty: Ty| ty.head() == Head::Ref { mutable: false };
    let guards_one = |it: ValueId| {
        let ty = function.ty(it);
        ty.class().is_guard()
            && is_shared(ty.arg(0).payload())
            && function.path(it) == lock.push(Step::Data)
    };
    let inside = function.path(pointer).steps.iter().skip(lock.steps.len());
    let mut fields = inside.filter_map(|step| step.field_id());
    // One to the reference itself does point into the lock, and one that can write is to a cell.
    !function.ty(pointer).arg(0).payload().is_ref()
        && function.ty(pointer).head() != Head::Ptr { mutable: true }
        && (function.sources(pointer).any(guards_one)
            || fields.any(|it| is_shared(function.types.of_field(it))))
}

pub static KEPT_BY_A_CLONE: Veto = Veto {
    name: "kept_by_a_clone",
    reason: "the target is behind an `Arc` that was cloned out of the lock, and the clone is kept",
    example: "use std::sync::{Arc, Mutex};

pub fn start(page: &Mutex<Arc<Vec<u8>>>) -> (Arc<Vec<u8>>, *const u8) {
    let page = page.lock().unwrap().clone();
    let start = page.as_ptr();
    (page, start)
}
",
};

fn is_kept_by_clone(function: Func<'_>, pointer: ValueId, lock: Path) -> bool {
    let is_clone = |&it: &ValueId| {
        matches!(function.values[it].kind, ValueKind::Clone(_))
            && function.ty(it).class() == Class::Shared
            && function.path(it).lock() == Some(lock)
    };
    function.sources(pointer).find(is_clone).is_some_and(|clone| {
        function.returns().all(|(_, result)| {
            let parts = function.contents(result);
            parts.contains(&clone)
                || !function.depends_on(result, |it| it == pointer)
                || function.ty(result) == Ty::NUMBER
        })
    })
}

pub static EXCLUSIVE_ACCESS: Veto = Veto {
    name: "exclusive_access",
    reason: "the lock is reached through `&mut` or an owned `self`, so no one else can take it",
    example: "pub fn start(bytes: &mut std::sync::Mutex<Vec<u8>>) -> *const u8 {
    bytes.lock().unwrap().as_ptr()
}
",
};

pub static PRIVATE_LOCK: Veto = Veto {
    name: "private_lock",
    reason: "the function made the lock itself, and shares it with no one",
    example: "pub fn first() -> u8 {
    let bytes = std::sync::Mutex::new(vec![1u8]);
    let start = bytes.lock().unwrap().as_ptr();
    unsafe { *start }
}
",
};

pub static STABLE_ALLOCATION: Veto = Veto {
    name: "stable_allocation",
    reason: "the target has an allocation of its own, which no user of the lock frees or moves",
    example: "pub struct Interner(std::sync::Mutex<Vec<Box<str>>>);

impl Interner {
    pub fn get(&self, index: usize) -> &str {
        let text: *const str = &*self.0.lock().unwrap()[index];
        unsafe { &*text }
    }
}
",
};

/// The locked data that keeps the target alive, if the target has an allocation of its own.
fn owner_of_allocation(function: Func<'_>, pointer: ValueId, lock: Path) -> Option<Path> {
    let target = function.path(pointer);
    let (container, owner) = match outermost_collection(target, lock) {
        Some(collection) => (collection, collection),
        None => (target.parent()?, target),
    };
    if pointers::has_own_allocation(function, pointer, container) { Some(owner) } else { None }
}

/// The first collection on the way from the lock to the target.
fn outermost_collection(target: Path, lock: Path) -> Option<Path> {
    let mut lengths = lock.steps.len()..target.steps.len();
    let length = lengths.find(|&length| matches!(target.steps[length], Step::Element(_)))?;
    Some(target.prefix(length))
}

/// Whether a user of the lock replaces an entry on the way to the target without looking for it
/// first, or grows the very buffer that the target is in.
fn may_move(function: Func<'_>, target: Path, lock: Path) -> bool {
    let outermost = outermost_collection(target, lock).and_then(Path::in_any_instance);
    let buffer = target.collection().and_then(Path::in_any_instance);
    let program = function.program;
    program.uses(lock).chain(program.uses(target)).any(|(user, event)| {
        let Some(call) = user.modelled(event) else { return false };
        let changed = user.path(call.target);
        let (place, is_shared) = (changed.in_any_instance(), changed.lock().is_some());
        if place.is_none() || !is_shared || concurrency::is_held_exclusively(user, changed) {
            return false;
        }
        let looks_first = || {
            let mut lookups = user.calls_that(Actions::INSPECTS).filter(|it| it.args.len() > 1);
            lookups.any(|it| it.event < event && user.path(it.target) == changed)
        };
        match place == outermost {
            true => call.actions.contains(Actions::REPLACES) && !looks_first(),
            false => {
                (place == buffer || place == target.in_any_instance())
                    && call.actions.contains(Actions::GROWS)
            }
        }
    })
}

pub static NEVER_ASSIGNED: Veto = Veto {
    name: "never_assigned",
    reason: "the result is the address of a private field that only its constructor writes",
    example: "pub struct Session {
    token: u64,
}

pub fn token(session: &std::cell::RefCell<Session>) -> *const u64 {
    &session.borrow().token
}
",
};

fn is_address_of_constant_field(function: Func<'_>, target: Path, lock: Path) -> bool {
    let inside = &target.steps[lock.steps.len() + 1..];
    let Some(field) = inside.last().and_then(|step| step.field_id()) else { return false };
    let is_written = |(user, event): (Func<'_>, EventId)| {
        user.effects_at(event).iter().any(|effect| {
            let is_whole = effect.path.in_any_instance().is_some()
                && effect.path.in_any_instance() == lock.push(Step::Data).in_any_instance();
            effect.kind.changes(Actions::CHANGES)
                && (is_whole || effect.path.fields().any(|other| other == field))
                && !user.is_made_here(effect.path)
        })
    };
    function.output().payload().is_ptr()
        && inside.iter().all(|step| step.field_id().is_some())
        && function.defs.fields[field].syntax.visibility != Visibility::Public
        && !function.program.uses(target).chain(function.program.uses(lock)).any(is_written)
}

pub static STABLE_BOXED_ENTRY: Veto = Veto {
    name: "stable_boxed_entry",
    reason: "the result lies in a boxed entry, which no user of the lock removes",
    example: "pub struct Sizes(std::cell::RefCell<Vec<Box<u64>>>);

impl Sizes {
    pub fn get(&self, index: usize) -> Option<&u64> {
        unsafe { &*self.0.as_ptr() }.get(index).map(|size| &**size)
    }
}
",
};

/// The pointer is to a whole collection of boxes, and what is returned is inside one of them.
fn lends_boxed_entry(function: Func<'_>, pointer: ValueId) -> bool {
    let (collection, output) = (function.ty(pointer).arg(0), function.output().payload());
    let entry = collection.element();
    function.values[pointer].guard.is_none()
        && collection.class().is_collection()
        && matches!(entry.class(), Class::Boxed | Class::Shared)
        && output.is_ref()
        && output.arg(0) == entry.arg(0)
}

/// Whether it takes exclusive access or an `unsafe fn` to remove or overwrite what is at this path.
fn only_grows(function: Func<'_>, path: Path) -> bool {
    removers::overwriters_of(function, path).all(|(remover, event)| {
        let effects = remover.effects_at(event);
        remover.syntax.is_unsafe
            || remover
                .modelled(event)
                .is_some_and(|it| it.name.starts_with(names::FILLING_ONLY_NONE))
            || effects.iter().all(|effect| concurrency::is_held_exclusively(remover, effect.path))
    })
}
