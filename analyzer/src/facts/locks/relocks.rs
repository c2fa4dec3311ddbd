//! The nestings that take a guard's own lock again, and the worst one under each guard.

use rustc_hash::{FxHashMap, FxHashSet};

use super::back_pointers::leads_back;
use super::doubts;
use super::every_item::comes_to_held_element;
use super::nestings::{Conflict, Nesting, conflict};
use crate::facts::concurrency::{Access, Concurrency};
use crate::flow::{EventId, EventKind, GuardId, Key, Path, Root, Step};
use crate::models::{LockKind, names};
use crate::program::{Effect, Func, Site, Slot};

#[derive(Clone, Copy, Debug)]
pub struct Relock {
    /// `None` when the two modes go together.
    pub conflict: Option<Conflict>,
    /// For `Conflict::WaitingWriter`, a place that can write meanwhile.
    pub writer: Option<Site>,
    has_unseen_writer: bool,
    /// Conditions in callees probably rule it out, or an unknown macro may.
    pub is_doubtful: bool,
    /// Set only if it can hang or panic.
    pub redundancy: Option<Redundancy>,
}

/// Why a relock adds nothing to another one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redundancy {
    /// The same guard has a worse one, or an earlier one that is as bad.
    Outranked,
    /// The guard itself comes from a relock.
    UnderRelock,
}

impl Relock {
    /// It is a read under a read, and no writer can queue between them.
    pub fn lacks_writer(&self) -> bool {
        self.conflict == Some(Conflict::WaitingWriter)
            && self.writer.is_none()
            && !self.has_unseen_writer
    }
}

/// One entry for each nesting.
pub(super) fn find(
    function: Func<'_>,
    nestings: &[Nesting],
    concurrency: &Concurrency,
) -> Vec<Option<Relock>> {
    let mut relocks = vec![None; nestings.len()];
    let mut same_locks = FxHashMap::default();
    for (nesting, relock) in nestings.iter().zip(&mut relocks) {
        let (outer, inner) = (nesting.outer(function).lock, nesting.inner.path);
        let compare = || is_same_lock(function, outer, inner);
        // What takes itself off a list when it is dropped does so from the list that it is on.
        let unregisters = || {
            let dropped = function.drop_by_last_owner(nesting.inner.event);
            dropped.is_some_and(|it| function.path(it).original().lock() == Some(outer))
                && outer.in_any_instance().is_some_and(|it| Some(it) == inner.in_any_instance())
        };
        if !*same_locks.entry((outer, inner)).or_insert_with(compare)
            && !unregisters()
            && !is_singleton(function, nesting)
            && !comes_to_held_element(function, nesting)
        {
            continue;
        }
        let conflict = conflict_with_own_guard(function, nesting);
        let writer = match conflict {
            Some(Conflict::WaitingWriter) => {
                concurrency.waiting_writer(Access::new(function, nesting.inner.event, outer))
            }
            _ => None,
        };
        let is_doubtful = doubts::is_doubtful(concurrency, function, nesting);
        let has_unseen_writer = nesting.outer(function).is_of_channel;
        *relock =
            Some(Relock { conflict, writer, has_unseen_writer, is_doubtful, redundancy: None });
    }
    mark_redundant(function, nestings, &mut relocks);
    relocks
}

fn conflict_with_own_guard(function: Func<'_>, nesting: &Nesting) -> Option<Conflict> {
    let outer = nesting.outer(function);
    match (conflict(nesting.kind, outer.mode, nesting.mode)?, outer.key, nesting.key) {
        (Conflict::Always, Some(held), Some(wanted)) if held != wanted || held == Key::Any => {
            Some(Conflict::SameShard)
        }
        (conflict, ..) => Some(conflict),
    }
}

fn is_hazard(nesting: &Nesting, relock: &Relock) -> bool {
    !nesting.is_tried
        && !nesting.is_released_by_callee()
        && nesting.kind != LockKind::Reentrant
        && relock.conflict.is_some()
        && !relock.lacks_writer()
}

fn mark_redundant(function: Func<'_>, nestings: &[Nesting], relocks: &mut [Option<Relock>]) {
    let mut hazards: Vec<(&Nesting, &mut Relock)> = (nestings.iter().zip(relocks))
        .filter_map(|(nesting, relock)| Some((nesting, relock.as_mut()?)))
        .filter(|(nesting, relock)| is_hazard(nesting, relock))
        .collect();
    hazards.sort_by_cached_key(|(nesting, relock)| {
        (relock.is_doubtful, is_for_poison(function, nesting), relock.conflict)
    });

    let mut relocked_guards: FxHashSet<GuardId> = FxHashSet::default();
    let mut worst_events: FxHashSet<EventId> = FxHashSet::default();
    for (nesting, relock) in &mut hazards {
        if relocked_guards.insert(nesting.held.guard) {
            worst_events.insert(nesting.inner.event);
        } else {
            relock.redundancy = Some(Redundancy::Outranked);
        }
    }
    for (nesting, relock) in hazards {
        // In a loop, an acquisition can meet its own guard from the round before.
        let taken_at = nesting.outer(function).event;
        if taken_at != nesting.inner.event && worst_events.contains(&taken_at) {
            relock.redundancy.get_or_insert(Redundancy::UnderRelock);
        }
    }
}

/// Whether it is in a closure of the very call that takes the guard, as in `lock().map_err(…)`.
/// That runs only after some other thread has panicked.
fn is_for_poison(function: Func<'_>, nesting: &Nesting) -> bool {
    function.written_calls().any(|call| {
        names::SEEING_THE_ERROR.contains(&call.name)
            && call.name != names::MAP
            && call.receiver.is_some_and(|it| function.values[it].guard == Some(nesting.held.guard))
            && function.contains(call.expr, function.events[nesting.inner.event].expr)
    })
}

/// Whether two paths of one body are certainly the same lock.
fn is_same_lock(function: Func<'_>, first: Path, second: Path) -> bool {
    if first == second {
        return first.is_definite();
    }
    if leads_back(function, first, second) {
        return true;
    }
    if first.root != second.root || !first.is_outer() {
        return false;
    }
    // One constructor may have put the same handle into two fields of one value.
    let common_end = (first.steps.iter().rev().zip(second.steps.iter().rev()))
        .take_while(|(a, b)| a == b && !matches!(a, Step::Field { shared: true, .. }))
        .count();
    let [first, second] = [first, second].map(|path| path.prefix(path.steps.len() - common_end));
    if !is_handle_field(first) || first.last_field() == second.last_field() {
        return false;
    }
    let (program, slot) = (function.program, |path| Slot::of(function, path));
    let (Some(held), Some(wanted)) = (slot(first), slot(second)) else { return false };
    if is_handle_field(second) {
        // A field that is assigned gives one handle now, and another later.
        let is_assigned = |slot: Slot| {
            let mut stores =
                slot.path().last_field().into_iter().flat_map(|it| program.stored_values(it));
            stores.any(|(it, at, _)| matches!(it.events[at].kind, EventKind::Assign { .. }))
        };
        let mut between = held.sources(program).chain(wanted.sources(program));
        return held.canonical(program) == wanted.canonical(program)
            && !between.any(|slot| slot != held && slot != wanted && is_assigned(slot));
    }
    // A field stands for any instance, so an element must have its handle from a local.
    let locals =
        |slot: Slot| slot.sources(program).take_while(|source| matches!(source, Slot::Local(..)));
    matches!(second.steps.last(), Some(Step::Field { shared: true, .. }))
        && !second.is_copy()
        && locals(held).any(|local| locals(wanted).any(|other| other == local))
}

/// Any test on the way may be there to tell the static from other values of its type.
fn is_singleton(function: Func<'_>, nesting: &Nesting) -> bool {
    let (outer, inner) = (nesting.outer(function).lock, nesting.inner.path);
    let is_untested = |(step, effect): (Func<'_>, Effect)| {
        step.conditions(effect.event).all(|(test, ..)| step.is_question_mark(test))
    };
    (is_always_given_as(function, outer, inner) || is_always_given_as(function, inner, outer))
        && function.descend(nesting.inner).all(is_untested)
}

/// Whether a lock behind a parameter is one in a static, because every call in view passes that.
fn is_always_given_as(function: Func<'_>, given: Path, fixed: Path) -> bool {
    let (Root::Param(_), Root::Static(_)) = (given.root, fixed.root) else { return false };
    let Some(owner) = fixed.steps.strip_suffix(given.steps) else { return false };
    let owner = Slot::AnyInstance(fixed.prefix(owner.len()));
    let mut sources = Slot::Local(function.id, Path::new(given.root)).sources(function.program);
    fixed.is_definite() && sources.any(|source| source == owner)
}

fn is_handle_field(path: Path) -> bool {
    matches!(path.steps.last(), Some(Step::Field { shared: true, .. }))
        && path.steps.iter().all(|step| matches!(step, Step::Field { .. }))
}
