//! A step that works on locked data, and the earlier acquisition that it relies on.

use super::accessors::Accessor;
use super::concurrency::Access;
use crate::base::spend;
use crate::flow::{EventId, GuardId, Key, Path, ValueId, ValueKind};
use crate::models::{LockKind, names};
use crate::program::Func;

/// Something that is done to data while its lock is held.
#[derive(Clone, Copy)]
pub struct LockedAccess {
    pub event: EventId,
    pub data: Path,
    pub lock: Path,
    pub kind: LockKind,
    /// Where the lock is taken, or the call of the accessor that takes it.
    pub acquisition: EventId,
    /// `None` when an accessor takes the lock.
    pub guard: Option<GuardId>,
}

impl LockedAccess {
    /// An event that works on `target`, when that comes from a guard of the lock around `data`.
    pub fn through_guard(
        function: Func<'_>,
        event: EventId,
        target: ValueId,
        data: Path,
    ) -> Option<Self> {
        let lock = data.lock()?;
        let id = function.sources(target).find_map(|value| function.values[value].guard)?;
        let guard = &function.guards[id];
        if guard.lock != lock || !lock.is_definite() {
            return None;
        }
        let (kind, acquisition) = (guard.kind, guard.event);
        Some(Self { event, data, lock, kind, acquisition, guard: Some(id) })
    }

    /// A call of an accessor: a function that takes one lock, and releases it before it returns.
    pub fn through_accessor(accessor: &Accessor<'_>) -> Option<Self> {
        let (function, (_, call)) = (accessor.function, accessor.calls[0]);
        let [guard] = &function.guards[..] else { return None };
        let lock = accessor.rebase(guard.lock);
        if !lock.is_definite() || function.types.has_guard(function.output()) {
            return None;
        }
        let touched = (function.live_events())
            .filter_map(|(event, _)| function.targets_of(event).first())
            .map(|&target| function.path(target))
            .find(|path| path.lock() == Some(guard.lock))?;
        let data = accessor.rebase(touched);
        Some(Self { event: call, data, lock, kind: guard.kind, acquisition: call, guard: None })
    }

    /// All that is written between the acquisition and the access, also in branches, in order.
    pub fn events_since_locking(self) -> impl Iterator<Item = EventId> {
        let between = self.acquisition.index()..self.event.index();
        spend(between.len());
        between.map(EventId::new)
    }

    /// What surely happens between the acquisition and the access, latest first.
    pub fn since_acquisition(self, function: Func<'_>) -> impl Iterator<Item = EventId> {
        function.flow.dominators(self.event).take_while(move |&it| it > self.acquisition)
    }

    /// Whether a value depends on what the data is now, under this access's own guard.
    pub fn is_current(self, function: Func<'_>, value: ValueId) -> bool {
        self.current_input(function, value, |_| true).is_some()
    }

    /// The first input of a value that comes from this access's own guard, and that is `wanted`.
    pub fn current_input(
        self,
        function: Func<'_>,
        value: ValueId,
        wanted: impl Fn(ValueId) -> bool,
    ) -> Option<ValueId> {
        let guard = self.guard?;
        function.find_input(
            value,
            |input| function.values[input].guard == Some(guard) && wanted(input),
            |input| function.values[input].at >= self.acquisition,
        )
    }
}

/// An access that relies on what was learnt under an earlier acquisition of its lock.
#[derive(Clone, Copy)]
pub struct StaleUse {
    /// The earlier acquisition, or the call that makes it.
    pub learnt: EventId,
    pub access: LockedAccess,
}

impl StaleUse {
    /// Both steps, as one access to the lock.
    pub fn span(self, function: Func<'_>) -> Access<'_> {
        Access { since: self.learnt, ..Access::new(function, self.access.event, self.access.lock) }
    }

    /// The other guards that are held during both steps, oldest first.
    pub fn outer_guards(self, function: Func<'_>) -> impl Iterator<Item = GuardId> {
        let held = function.flow.held(self.access.event).iter().map(|held| held.guard);
        held.filter(move |&guard| {
            Some(guard) != self.access.guard && function.holds(self.learnt, guard)
        })
    }
}

/// The entry that a value selects. A key is the same after `to_string` and the like.
pub fn entry_key(function: Func<'_>, key: ValueId) -> Key {
    match function.values[function.first_source(key)].kind {
        ValueKind::Call(call)
            if let &[only] = function.arguments(call)
                && function
                    .called_name(call)
                    .is_some_and(|it| names::CONVERT_A_KEY.contains(it)) =>
        {
            function.key(only)
        }
        ValueKind::Derived(inputs) if let [only] = *function.list(inputs) => function.key(only),
        _ => function.key(key),
    }
}
