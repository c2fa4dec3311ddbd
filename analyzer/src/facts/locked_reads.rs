//! The values that were read from locked data, and those that were computed from them.

use rustc_hash::FxHashSet;

use super::accessors::Accessor;
use super::locked_access::LockedAccess;
use crate::base::spend;
use crate::flow::{EventId, EventKind, Guard, GuardId, Path, ValueId, ValueKind};
use crate::models::Actions;
use crate::program::{Effect, EffectKind, Func};
use crate::types::Ty;

#[derive(Clone, Copy)]
pub struct LockedRead {
    pub data: Path,
    pub lock: Path,
    /// Where the lock is taken, or the call of the getter that takes it.
    pub acquisition: EventId,
    /// `None` when a getter takes the lock.
    pub guard: Option<GuardId>,
}

impl LockedRead {
    /// Whether it read the data of an access, and gave up the lock before that access took it.
    pub fn is_stale_at(self, function: Func<'_>, access: LockedAccess) -> bool {
        self.data == access.data
            && self.lock == access.lock
            && self.acquisition < access.acquisition
            && function.thread(self.acquisition) == function.thread(access.event)
            && self.guard.is_none_or(|guard| !function.holds(access.acquisition, guard))
    }
}

/// A value that depends on locked data.
pub struct LockedValue {
    value: ValueId,
    /// Empty when it is only computed from other such values.
    reads: Vec<LockedRead>,
    /// The first acquisition under which it or any of its inputs was read.
    oldest_acquisition: EventId,
}

fn locked_value(locked_values: &[LockedValue], value: ValueId) -> Option<&LockedValue> {
    let position = locked_values.binary_search_by_key(&value, |locked| locked.value).ok()?;
    Some(&locked_values[position])
}

/// What a value is itself a read of.
pub fn reads_of(locked_values: &[LockedValue], value: ValueId) -> &[LockedRead] {
    locked_value(locked_values, value).map_or(&[], |locked| &locked.reads)
}

/// Whether a value or one of its inputs was read under a lock that was taken before an event. If
/// not, a search for stale reads can pass over it.
pub fn has_read_before(locked_values: &[LockedValue], value: ValueId, event: EventId) -> bool {
    locked_value(locked_values, value).is_some_and(|locked| locked.oldest_acquisition < event)
}

/// Ordered by value.
pub(super) fn find(function: Func<'_>) -> Vec<LockedValue> {
    spend(function.values.len());
    let mut found = Vec::new();
    for value in (0..function.values.len()).map(ValueId::new) {
        let mut reads = Vec::new();
        if let Some(guard) = function.values[value].guard {
            let (lock, acquisition) = (function.guards[guard].lock, function.guards[guard].event);
            let data = function.path(value).original();
            reads.push(LockedRead { data, lock, acquisition, guard: Some(guard) });
        }
        if let ValueKind::Call(call) = function.values[value].kind {
            reads.extend(reads_by_getter(function, call));
            reads.extend(reads_under_guard(function, call));
        }
        if reads.is_empty() && function.path(value).is_copy() {
            reads.extend(read_in_copy(function, &found, value));
        }
        // A value is made after its operands, so one pass is enough.
        let inherited = (function.operands(value).into_iter())
            .filter_map(|operand| Some(locked_value(&found, operand)?.oldest_acquisition));
        let acquisitions = reads.iter().map(|read| read.acquisition).chain(inherited);
        if let Some(oldest_acquisition) = acquisitions.min() {
            found.push(LockedValue { value, reads, oldest_acquisition });
        }
    }
    found
}

/// A copy of locked data, or a field of one, was read when the whole was.
fn read_in_copy(function: Func<'_>, found: &[LockedValue], value: ValueId) -> Option<LockedRead> {
    let (source, data) = (function.source(value)?, function.path(value).original());
    let whole = reads_of(found, source).iter().find(|it| data.starts_with(it.data))?;
    let (place, now) = (function.path(value), function.values[value].at);
    let replaces = |event: EventId| {
        matches!(function.events[event].kind, EventKind::Assign { target, value, compound: false }
            if function.path(target) == place
                && !function.depends_on(value, |input| function.path(input) == place))
    };
    let is_still_there = || {
        now <= whole.acquisition
            || !replaces(now)
                && function
                    .reaches(whole.acquisition, now, |it| it < whole.acquisition || replaces(it))
    };
    (data.lock() == Some(whole.lock) && is_still_there()).then_some(LockedRead { data, ..*whole })
}

/// What a method of the locked data itself has looked at for its answer, if it changes nothing.
fn reads_under_guard(function: Func<'_>, call: EventId) -> Vec<LockedRead> {
    let guard = function.arguments(call).first().and_then(|&it| function.values[it].guard);
    let (Some(id), Some(method)) = (guard, function.called_function(call)) else {
        return Vec::new();
    };
    let changes = |effect: &Effect| effect.kind.changes(Actions::CHANGES);
    if function.program.summary(method.id).iter().any(changes) {
        return Vec::new();
    }
    let Guard { lock, event: acquisition, .. } = function.guards[id];
    let mut all = Vec::from_iter(data_behind_call(function, call, method));
    all.retain(|data| data.lock() == Some(lock));
    all.into_iter().map(|data| LockedRead { data, lock, acquisition, guard }).collect()
}

/// The locked data that the result of a call comes from, if the call changes nothing.
fn reads_by_getter(function: Func<'_>, call: EventId) -> Vec<LockedRead> {
    let Some(getter) = function.called_function(call) else { return Vec::new() };
    let acquires = |effect: &Effect| matches!(effect.kind, EffectKind::Acquire { .. });
    if getter.output() == Ty::UNIT
        || !function.program.summary(getter.id).iter().any(acquires)
        || function.types.has_guard(getter.output())
    {
        return Vec::new();
    }
    let effects = function.effects_at(call);
    if effects.iter().any(|effect| effect.kind.changes(Actions::CHANGES)) {
        return Vec::new();
    }
    let mut reads = Vec::new();
    for data in data_behind_call(function, call, getter) {
        if let Some(lock) = data.lock()
            && effects.iter().any(|effect| acquires(effect) && effect.path == lock)
        {
            reads.push(LockedRead { data, lock, acquisition: call, guard: None });
        }
    }
    reads
}

/// What the result of a getter depends on, in terms of its caller.
fn data_behind_call(caller: Func<'_>, call: EventId, getter: Func<'_>) -> FxHashSet<Path> {
    let rebase = |path| caller.rebase(path, caller.arguments(call));
    let mut data: FxHashSet<Path> = paths_behind_result(getter).into_iter().map(rebase).collect();
    // A forwarder does not see what a computed result, such as a length, was made from.
    if let Some(accessor) = Accessor::behind(caller, call)
        && accessor.function.id != getter.id
        && accessor.gives_result()
    {
        let paths = paths_behind_result(accessor.function);
        data.extend(paths.into_iter().map(|path| accessor.rebase(path)));
    }
    data
}

/// The parts of parameters and statics that a function's result depends on.
fn paths_behind_result(function: Func<'_>) -> FxHashSet<Path> {
    let inputs = all_inputs(function, function.returns().map(|(_, result)| result));
    let paths = inputs.into_iter().map(|input| function.path(input).original());
    paths.filter(|path| path.is_outer()).collect()
}

/// Some values, and all that they were computed from.
pub fn all_inputs(function: Func<'_>, values: impl Iterator<Item = ValueId>) -> FxHashSet<ValueId> {
    let mut inputs = FxHashSet::default();
    for value in values {
        function.find_input(value, |_| false, |input| inputs.insert(input));
    }
    inputs
}
