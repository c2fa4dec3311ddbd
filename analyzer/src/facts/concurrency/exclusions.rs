//! The locks and exclusive owners that keep two accesses from running at once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::{self, Callers};
use super::climb::Climb;
use super::closures::{Closures, Runs};
use super::escapes::Escapes;
use super::{Access, claimed_flags, ownership};
use crate::base::spend;
use crate::defs::AdtId;
use crate::facts::tasks::loops_around;
use crate::flow::{EventId, EventKind, Held, Life, Path, RegionKind, Root, Step};
use crate::models::{Actions, Mode};
use crate::program::{Func, Slot};
use crate::types::CloneKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Exclusion {
    pub by: Excluder,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Excluder {
    Lock(Slot),
    /// A lock that is no field or static, such as one from a table of locks, or a `Once`.
    UnnamedLock,
    /// An atomic flag that was tested and set in one step.
    Flag(Slot),
    /// The one value that the data belongs to: `&mut` of it is a write, and `&` a read.
    Owner(AdtId),
    /// The one task that polls all the handlers of a server, or the one thread that has the lock.
    Turn,
}

impl Excluder {
    pub fn lock(function: Func<'_>, lock: Path) -> Option<Self> {
        if lock.root == Root::Unknown {
            return None;
        }
        Some(Self::Lock(Slot::of(function, lock)?.canonical(function.program)))
    }
}

/// Both already have their guards, so no waiting writer can come between two reads.
pub fn exclude_each_other(ours: &[Exclusion], theirs: &[Exclusion]) -> bool {
    let conflict = |our: &Exclusion, their: &Exclusion| match (our.mode, their.mode) {
        _ if our.by != their.by || our.by == Excluder::UnnamedLock => false,
        (Mode::Write, _) | (_, Mode::Write) | (Mode::Upgradable, Mode::Upgradable) => true,
        _ => false,
    };
    ours.iter().any(|our| theirs.iter().any(|their| conflict(our, their)))
}

/// What it takes to tell which guards keep others out.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'c> {
    pub callers: &'c Callers,
    pub closures: &'c Closures,
    pub escapes: &'c Escapes,
}

impl Surroundings<'_> {
    /// Whether other parts of the same body can run meanwhile, under the same outer guards.
    fn has_siblings(self, function: Func<'_>, event: EventId) -> bool {
        function.is_polled_with_others(event)
            || self.closures.runs(function, event) == Runs::AtAnyTime
    }

    /// Each run of the body has its own.
    fn is_private(self, function: Func<'_>, lock: Path) -> bool {
        matches!(lock, Path { root: Root::Fresh(_), steps: [] })
            && function.is_made_here(lock)
            && self.escapes.of(function, lock).is_empty()
    }
}

/// `inner` is the access in the callee, if this one is a call.
fn is_surely_held(access: Access<'_>, held: &Held, inner: Option<Access<'_>>) -> bool {
    let (function, guard) = (access.function, access.function.guards[held.guard]);
    let is_still_in = |Access { function, event, .. }: Access<'_>, index| {
        function.held(event).iter().any(|it| function.guards[it.guard].param == Some(index))
    };
    let is_verdict = |event: EventId| {
        matches!(function.events[event].kind, EventKind::Assume { .. })
            || function.modelled(event).is_some_and(|it| it.actions.contains(Actions::UNWRAPS))
    };
    let mut since_taken = function.flow.dominators(access.event).take_while(|&it| it > guard.event);
    held.only_if.is_always()
        && function.holds(access.since, held.guard)
        && (!guard.tried || since_taken.any(is_verdict))
        && match (held.life, inner) {
            (Life::Passed(index), Some(inner)) => is_still_in(inner, index),
            _ => true,
        }
}

pub(super) fn held_at(
    access: Access<'_>,
    inner: Option<Access<'_>>,
    around: Surroundings<'_>,
) -> Vec<Exclusion> {
    let Access { function, event, .. } = access;
    let has_siblings = around.has_siblings(function, event);
    let mut all = Vec::new();
    for held in function.held(event).iter().filter(|it| is_surely_held(access, it, inner)) {
        spend(1);
        let guard = function.guards[held.guard];
        if has_siblings && !around.has_siblings(function, guard.event)
            || around.is_private(function, guard.lock)
        {
            continue;
        }
        if !matches!(Slot::of(function, guard.lock), Some(Slot::AnyInstance(_))) {
            all.push(Exclusion { by: Excluder::UnnamedLock, mode: guard.mode });
        }
        all.extend(
            Excluder::lock(function, guard.lock).map(|by| Exclusion { by, mode: guard.mode }),
        );
    }
    if !has_siblings {
        let flags =
            claimed_flags::kept_during(access).chain(claimed_flags::started_once_by(access));
        let slots =
            flags.filter_map(|it| Some(Slot::of(function, it)?.canonical(function.program)));
        all.extend(slots.map(|it| Exclusion { by: Excluder::Flag(it), mode: Mode::Write }));
    }
    if !has_siblings && is_inside_its_once(access) {
        all.push(Exclusion { by: Excluder::UnnamedLock, mode: Mode::Write });
    }
    all.extend(owner(access).map(|owner| {
        let is_lent = has_siblings || around.escapes.may_be_lent_to_task_at(access);
        if is_lent { Exclusion { mode: Mode::Read, ..owner } } else { owner }
    }));
    all
}

/// The `Once` of one instance keeps nobody from a static.
fn is_inside_its_once(Access { function, event, data, .. }: Access<'_>) -> bool {
    let mut regions = function.local_regions(event).map(|(_, region)| region);
    regions.any(|region| {
        let is_static = |before| {
            function
                .passed(before)
                .first()
                .is_some_and(|&it| matches!(function.path(it).root, Root::Static(_)))
        };
        region.kind == RegionKind::Once
            && (matches!(data.root, Root::Param(_) | Root::Fresh(_))
                || function.predecessors(region.first).any(is_static))
    })
}

fn owner(Access { function, event, data, .. }: Access<'_>) -> Option<Exclusion> {
    let (owner, is_exclusive) = ownership::owning_parameter(function, data)?;
    let by = Excluder::Owner(owner.adt()?);
    let mode = if is_exclusive { Mode::Write } else { Mode::Read };
    (function.runs_inline(event) && has_one_owner(function, data.steps))
        .then_some(Exclusion { by, mode })
}

/// A handle that a type was given, or that its clones share, has other owners too.
pub fn has_one_owner(function: Func<'_>, steps: &[Step]) -> bool {
    let mut is_in_clone = false;
    for &step in steps {
        let Step::Field { id, shared } = step else { return false };
        is_in_clone |=
            function.types.clone_kind(function.defs.fields[id].adt) != CloneKind::NotClone;
        if shared {
            let mut stored = function.program.stored_values(id);
            let mut seen = FxHashSet::default();
            return !is_in_clone
                && stored.all(|(maker, store, value)| {
                    let handle = maker.path(value);
                    is_made_for(maker, store, handle) && seen.insert((maker.id, handle))
                });
        }
    }
    true
}

/// Whether each time the store happens, the handle is a new one.
fn is_made_for(maker: Func<'_>, store: EventId, handle: Path) -> bool {
    let Root::Fresh(root) = handle.root else { return false };
    ownership::is_made_in(maker, handle)
        && loops_around(maker, store).all(|round| maker.is_in(maker.values[root].at, round))
}

pub(super) fn held_by_every_caller(start: Access<'_>, around: Surroundings<'_>) -> Vec<Exclusion> {
    let callers = around.callers;
    // For each call, what all the ways from it to the access hold.
    let mut known = FxHashMap::<_, Vec<Exclusion>>::default();
    let mut common: Option<Vec<Exclusion>> = None;
    let (mut pending, mut climb) = (vec![(start, Vec::new())], Climb::default());
    while let Some((access, held)) = pending.pop() {
        spend(1);
        let function = access.function;
        if !function.runs_inline(access.event)
            || around.has_siblings(function, access.event)
            || callers::is_main(function)
            || callers.has_unseen(function)
        {
            common.get_or_insert_with(|| held.clone()).retain(|it| held.contains(it));
        }
        match &common {
            Some(common) if common.is_empty() => break,
            Some(common) if common.iter().all(|it| held.contains(it)) => continue,
            _ => {}
        }
        for call in callers.of(function).map(|call| climb.up(access, call)) {
            let mut held = [held.as_slice(), &held_at(call, Some(access), around)].concat();
            held.sort_unstable();
            held.dedup();
            if let Some(before) = known.get(&call.key()) {
                held.retain(|it| before.contains(it));
                if held.len() == before.len() {
                    continue;
                }
            }
            known.insert(call.key(), held.clone());
            pending.push((call, held));
        }
    }
    common.unwrap_or_default()
}
