//! Values that are read under one acquisition of a lock, and stored again under a later one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::locked_access::{LockedAccess, StaleUse, entry_key};
use super::locked_reads::{LockedValue, has_read_before, reads_of};
use super::setters::Setter;
use crate::flow::{EventId, EventKind, Path, Root, Step, ValueId, ValueKind};
use crate::models::{Actions, names};
use crate::program::Func;
use crate::syntax::BinaryOp;
use crate::types::{Head, Ty};

#[derive(Clone, Copy)]
pub struct WriteBack {
    pub stale: StaleUse,
    /// What is stored.
    pub value: ValueId,
    /// The value was changed since it was read: by operators, in place, or by making it anew.
    pub is_changed: bool,
    /// The function has emptied the place, or removed something from it, before it stores.
    pub follows_removal: bool,
}

/// An assignment, an insert or a call of a setter.
#[derive(Clone, Copy)]
struct Store {
    access: LockedAccess,
    /// The data of the access, or the one entry of it that is overwritten.
    place: Path,
    value: ValueId,
}

/// Where a stored value comes from.
struct EarlierRead {
    acquisition: EventId,
    passes_operator: bool,
}

/// Ordered by event. Most functions store nothing under a lock, and never ask for `locked_values`.
pub(super) fn find<'f>(
    function: Func<'_>,
    locked_values: impl Fn() -> &'f [LockedValue],
) -> Vec<WriteBack> {
    let stores_of_reads: Vec<(Store, EarlierRead)> = (function.live_events())
        .filter_map(|(event, _)| store_at(function, event))
        .filter_map(|store| Some((store, earlier_read(function, locked_values(), store)?)))
        .collect();
    if stores_of_reads.is_empty() {
        return Vec::new();
    }
    let (edited, first_removals) = (edited_paths(function), first_removals(function));
    let mut write_backs = Vec::new();
    for (Store { access, place, value }, read) in stores_of_reads {
        // What is stored may be a clone of the copy that was edited.
        let place_of = |it: ValueId| function.path(it).original();
        let mut copies = function.sources(value).take_while(|&it| place_of(it) == place_of(value));
        let is_edited_copy = copies.any(|it| {
            let copy = function.path(it);
            copy.lock().is_none() && edited.contains(&copy)
        });
        let mut removals = owners(place).filter_map(|owner| first_removals.get(&owner));
        write_backs.push(WriteBack {
            stale: StaleUse { learnt: read.acquisition, access },
            value,
            is_changed: read.passes_operator || is_edited_copy,
            follows_removal: removals.any(|&removal| removal < access.event),
        });
    }
    write_backs
}

fn store_at(function: Func<'_>, event: EventId) -> Option<Store> {
    if let EventKind::Assign { target, value, compound: false } = function.events[event].kind {
        let access = LockedAccess::through_guard(function, event, target, function.path(target))?;
        return Some(Store { access, place: access.data, value });
    }
    if function.callee(event).is_some() {
        return store_by_setter(function, event);
    }
    let insert = function.modelled(event)?;
    let &[map, key, value] = insert.args else { return None };
    if !insert.actions.contains(Actions::REPLACES) {
        return None;
    }
    let access = LockedAccess::through_guard(function, event, map, function.path(map))?;
    Some(Store { access, place: access.data.push(Step::Element(entry_key(function, key))), value })
}

/// A call of an accessor that stores its last argument, when that is computed or copied here.
fn store_by_setter(function: Func<'_>, call: EventId) -> Option<Store> {
    let args = function.arguments(call);
    let &value = args.last()?;
    let is_computed = matches!(
        function.values[function.first_source(value)].kind,
        ValueKind::Binary(..) | ValueKind::Not(_) | ValueKind::Derived(_) | ValueKind::Call(_)
    );
    if !is_computed && !function.path(value).is_copy() {
        return None;
    }
    let Setter { access, key, value, .. } = Setter::at(function, call)?;
    let entry = key.map(|key| Step::Element(function.rebase_key(key, args)));
    Some(Store { access, place: entry.map_or(access.data, |it| access.data.push(it)), value })
}

/// The read of the same place that a stored value was made from.
fn earlier_read(
    function: Func<'_>,
    locked_values: &[LockedValue],
    store: Store,
) -> Option<EarlierRead> {
    let overwrite = LockedAccess { data: store.place, ..store.access };
    let stale_read = |input: ValueId| {
        reads_of(locked_values, input).iter().find(|read| read.is_stale_at(function, overwrite))
    };
    let mut passes_operator = false;
    let input = function.find_input(
        store.value,
        |input| {
            passes_operator |= is_operator(function, input) || is_rebuilt(function, input);
            stale_read(input).is_some()
        },
        |input| {
            has_read_before(locked_values, input, overwrite.acquisition)
                && carries_operand(function, input)
        },
    )?;
    Some(EarlierRead { acquisition: stale_read(input)?.acquisition, passes_operator })
}

/// Arithmetic, a negation, or a method of a number.
fn is_operator(function: Func<'_>, value: ValueId) -> bool {
    match function.values[value].kind {
        ValueKind::Binary(operator, ..) => operator == BinaryOp::Arithmetic,
        ValueKind::Not(_) => true,
        ValueKind::Derived(_) => {
            function.ty(value) == Ty::NUMBER && function.method_behind(value).is_some()
        }
        _ => false,
    }
}

/// A copy of a struct with some fields replaced, or a collection of what a filter has picked.
fn is_rebuilt(function: Func<'_>, value: ValueId) -> bool {
    let collected = function.written_call(function.values[value].expr);
    let mut chain = std::iter::successors(collected, |call| call.called_on());
    function.update_base(value).is_some_and(|base| function.path(base).is_copy())
        || collected.is_some_and(|call| call.name == names::COLLECT)
            && chain.any(|call| call.name.starts_with(names::FILTER))
}

/// Whether a value is still its operand, changed or not, rather than something new.
fn carries_operand(function: Func<'_>, value: ValueId) -> bool {
    match function.values[value].kind {
        ValueKind::Binary(..) | ValueKind::Derived(_) => is_operator(function, value),
        ValueKind::Aggregate(_) => is_rebuilt(function, value),
        ValueKind::Call(_) | ValueKind::Length(_) => false,
        _ => true,
    }
}

/// Everything that the function changes or lets a caller's closure change, or a part of it.
fn edited_paths(function: Func<'_>) -> FxHashSet<Path> {
    let changes = function.effects().filter(|effect| {
        effect.kind.changes(Actions::CHANGES) && effect.path.root != Root::Unknown
    });
    let callbacks =
        function.live_events().filter(|(_, it)| matches!(it.kind, EventKind::Invoke { .. }));
    let lent = (callbacks.flat_map(|(call, _)| function.flow.arguments(call)))
        .filter(|&&it| function.ty(it).head() == Head::Ref { mutable: true })
        .map(|&it| function.path(it));
    changes.map(|effect| effect.path).chain(lent).flat_map(owners).collect()
}

/// For each path that the function itself removes something from, where it first does.
fn first_removals(function: Func<'_>) -> FxHashMap<Path, EventId> {
    let mut removals = FxHashMap::default();
    for call in function.calls_that(Actions::DRAINS | Actions::SHRINKS) {
        removals.entry(function.path(call.target)).or_insert(call.event);
    }
    removals
}

/// A path, and all that it is a part of.
fn owners(path: Path) -> impl Iterator<Item = Path> {
    (0..=path.steps.len()).map(move |length| path.prefix(length))
}
