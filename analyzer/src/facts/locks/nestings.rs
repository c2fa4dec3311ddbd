//! Pairs each acquisition with the guards around it, and says which modes exclude each other.

use rustc_hash::FxHashSet;

use crate::base::spend;
use crate::flow::{Guard, Held, Key, Reach, Trust};
use crate::models::{LockKind, Mode};
use crate::program::{Effect, EffectKind, Func};

/// A lock is taken, here or in a callee, at an event where a guard is held.
#[derive(Clone, Copy, Debug)]
pub struct Nesting {
    pub held: Held,
    /// The acquisition, which the other fields describe.
    pub inner: Effect,
    pub kind: LockKind,
    pub mode: Mode,
    pub key: Option<Key>,
    /// By a `try_` form, which cannot wait, or under a timeout.
    pub is_tried: bool,
}

impl Nesting {
    pub fn outer<'a>(&self, function: Func<'a>) -> &'a Guard {
        &function.flow.guards[self.held.guard]
    }

    /// Whether the guard was moved into the callee, which ends it before it takes the lock.
    pub fn is_released_by_callee(&self) -> bool {
        !self.inner.happens_under(self.held)
    }
}

/// When an acquisition has to wait for a guard, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conflict {
    Always,
    /// Two keys of a sharded map may share a shard.
    SameShard,
    /// Two reads hang once a writer waits between them.
    WaitingWriter,
}

/// Whether `wanted` has to wait for a guard in mode `held`. A re-entrant lock is taken to be held
/// by another thread.
pub fn conflict(kind: LockKind, held: Mode, wanted: Mode) -> Option<Conflict> {
    match (kind, held, wanted) {
        (LockKind::Reentrant, ..)
        | (_, Mode::Write, _)
        | (_, _, Mode::Write)
        | (LockKind::Spinning, Mode::Upgradable, _)
        | (_, Mode::Upgradable, Mode::Upgradable) => Some(Conflict::Always),
        (_, Mode::Upgradable, _) | (_, _, Mode::Recursive) => None,
        (LockKind::Blocking | LockKind::Async, ..) => Some(Conflict::WaitingWriter),
        _ => None,
    }
}

pub(super) fn find(function: Func<'_>) -> Vec<Nesting> {
    let mut nestings = Vec::new();
    let mut reach = Reach::from_entry(function.reader(Trust::Private));
    for (event, _) in function.live_events() {
        let guards = function.held(event);
        if guards.is_empty() {
            continue;
        }
        let mut effects = function.effects_at(event);
        effects.retain(|effect| matches!(effect.kind, EffectKind::Acquire { .. }));
        if effects.is_empty() {
            continue;
        }
        let Some(reached_if) = reach.condition_at(event) else { continue };
        // Of several ways to another lock, the first that can run stands for all. Those to the lock
        // that is held are all kept, since a doubt about one says nothing of the next.
        effects.sort_by_key(|effect| !effect.is_on_usual_path());
        let (has_several, mut seen) = (effects.len() > 1, FxHashSet::default());
        for inner in effects {
            let EffectKind::Acquire { kind, mode, key, tried } = inner.kind else { continue };
            let Some(taken_if) = inner.only_if.and(reached_if) else { continue };
            spend(guards.len());
            let timeout = function.timeout_around(event);
            for &held in guards {
                if held.only_if.narrowed_by(taken_if).is_none()
                    || has_several
                        && function.flow.guards[held.guard].lock != inner.path
                        && !seen.insert((held.guard, held.life, inner.identity()))
                {
                    continue;
                }
                // Only an async lock lets the timer run, and only an outer guard outlives it.
                let taken_at = function.flow.guards[held.guard].event;
                let is_tried =
                    tried || kind == LockKind::Async && timeout.is_some_and(|it| taken_at < it);
                nestings.push(Nesting { held, inner, kind, mode, key, is_tried });
            }
        }
    }
    nestings
}
