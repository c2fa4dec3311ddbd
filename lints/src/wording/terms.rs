//! A lock is locked, and a `RefCell` is borrowed.

use sharecheck_analyzer::flow::{EventId, Path};
use sharecheck_analyzer::models::LockKind;
use sharecheck_analyzer::program::{EffectKind, Func};

pub struct Terms {
    pub noun: &'static str,
    /// What is done to it, as in "a form of `get` that does not lock".
    pub verb: &'static str,
    pub participle: &'static str,
    /// With the thing as its object: "take the lock", "takes this lock", "taking the lock".
    pub take: &'static str,
    pub takes: &'static str,
    pub taking: &'static str,
    /// Who else can get at it.
    pub rival: &'static str,
}

const OF_LOCK: Terms = Terms {
    noun: "lock",
    verb: "lock",
    participle: "locked",
    take: "take the lock",
    takes: "takes this lock",
    taking: "taking the lock",
    rival: "another thread",
};

const OF_CELL: Terms = Terms {
    noun: "cell",
    verb: "borrow",
    participle: "borrowed",
    take: "borrow the cell",
    takes: "borrows this cell",
    taking: "borrowing the cell",
    rival: "another task",
};

impl Terms {
    pub fn of(kind: LockKind) -> &'static Self {
        match kind {
            LockKind::Cell | LockKind::AtomicCell => &OF_CELL,
            _ => &OF_LOCK,
        }
    }

    /// Of what an event takes, itself or through its callee.
    pub fn of_acquisition(function: Func<'_>, event: EventId) -> &'static Self {
        let kind = function.effects_at(event).into_iter().find_map(|effect| match effect.kind {
            EffectKind::Acquire { kind, .. } => Some(kind),
            _ => None,
        });
        kind.map_or(&OF_LOCK, Self::of)
    }

    /// Of a lock that the function takes itself.
    pub fn of_path(function: Func<'_>, lock: Option<Path>) -> &'static Self {
        let guard = function.guards.iter().find(|guard| Some(guard.lock) == lock);
        guard.map_or(&OF_LOCK, |guard| Self::of(guard.kind))
    }
}
