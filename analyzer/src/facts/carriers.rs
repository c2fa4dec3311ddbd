//! The values that a raw pointer, or a reference made from one, goes into.

use rustc_hash::FxHashSet;

use super::value_graph::Consumers;
use crate::base::spend;
use crate::flow::{Callee, EventId, EventKind, Path, Root, ValueId, ValueKind};
use crate::models::{Actions, Class, names};
use crate::program::{Effect, Func};
use crate::types::{Head, Ty};

/// The pointer, and the values that are reached through it.
pub fn views(function: Func<'_>, consumers: &Consumers, pointer: ValueId) -> FxHashSet<ValueId> {
    let mut views = consumers.spread([pointer], |value| function.source(value).is_some());
    views.retain(|&value| function.values[value].unbound);
    views
}

/// The pointer, the pointers and references that are made from it, and the values that hold one.
pub fn carriers(function: Func<'_>, consumers: &Consumers, pointer: ValueId) -> FxHashSet<ValueId> {
    let enters = |value| {
        passes_on(function, value, pointer) || takes_out(function, consumers, value, pointer)
    };
    let mut carriers = consumers.spread([pointer], enters);
    spend(function.carried.len());
    for &(start, end) in &function.carried {
        let is_advanced = || {
            function.sources(end).any(|it| it == start)
                && function.operands(start).iter().any(|before| carriers.contains(before))
        };
        if carriers.contains(&end) || is_advanced() {
            carriers.extend(consumers.spread([start], enters));
        }
    }
    carriers.retain(|&value| value == pointer || !is_plain_data(function, value));
    carriers
}

/// Whether a value is the raw pointer again, read from an option or from a field that held it.
fn takes_out(function: Func<'_>, consumers: &Consumers, value: ValueId, pointer: ValueId) -> bool {
    let (Some(holder), path) = (function.source(value), function.path(value)) else { return false };
    if !function.ty(value).core().is_ptr() {
        return false;
    }
    let is_assigned = |field: &ValueId| {
        let assigns = |event: EventId| match function.events[event].kind {
            EventKind::Assign { target, .. } => target == *field,
            _ => false,
        };
        function.path(*field) == path && consumers.events_of([*field]).into_iter().any(assigns)
    };
    let pointers_beside = function.ty(holder).args().iter().filter(|part| part.is_ptr()).count();
    let is_of_choice =
        matches!(function.values[function.first_source(holder)].kind, ValueKind::Either(_));
    path == function.path(holder)
        || is_collected(function, function.path(holder))
            && path.parent() == Some(function.path(holder))
        || is_of_choice && function.ty(holder).head() == Head::Tuple && pointers_beside == 1
        || path == function.path(pointer) && !consumers.values_of(holder).iter().any(is_assigned)
}

/// Whether a list has only what `collect` or a literal of one element has put there.
fn is_collected(function: Func<'_>, list: Path) -> bool {
    let Path { root: Root::Fresh(made), steps: [] } = list else { return false };
    let is_change = |it: Effect| it.path.starts_with(list);
    function.ty(made).class().is_collection()
        && matches!(function.values[made].kind, ValueKind::Wrap(_) | ValueKind::Aggregate(_))
        && function.operands(made).len() == 1
        && !function.changes_by(Actions::CHANGES).any(is_change)
}

/// Whether a value is a part of something, and itself points at nothing.
fn is_plain_data(function: Func<'_>, value: ValueId) -> bool {
    matches!(function.values[value].kind, ValueKind::Part(_))
        && !function.types.has_links(function.ty(value))
}

/// Whether a value still holds the pointer if one of its operands does.
fn passes_on(function: Func<'_>, value: ValueId, pointer: ValueId) -> bool {
    let ty = function.ty(value);
    match function.values[value].kind {
        ValueKind::Aggregate(_) | ValueKind::Either(_) => {
            function.operands(value).into_iter().any(|it| may_hold(function, it, pointer))
        }
        // A call has passed it on already, whatever its type.
        ValueKind::Wrap(inner) if matches!(function.values[inner].kind, ValueKind::Call(_)) => true,
        ValueKind::Wrap(_) => function.types.has_links(ty),
        ValueKind::Part(_) if is_whole_aggregate(function, function.path(value)) => true,
        ValueKind::Part(_) | ValueKind::Moved(_) | ValueKind::Clone(_) => {
            function.values[value].unbound
        }
        ValueKind::Call(event) => match function.events[event].kind {
            // Under a guard, a closure is given the data for the time of the call.
            EventKind::Invoke { .. } if function.values[pointer].guard.is_none() => {
                matches!(ty.head(), Head::Param(_)) || function.types.has_links(ty)
            }
            EventKind::Call { callee: Callee::Function(_), .. } => is_borrowing_type(function, ty),
            EventKind::Call { callee: Callee::Unknown(name, _), .. } => {
                let is_from_pointer = |&first: &ValueId| {
                    let made = function.first_source(first);
                    function.values[first].unbound
                        || matches!(function.values[made].kind, ValueKind::Call(_))
                            && passes_on(function, made, pointer)
                };
                names::BORROWING_CALLS.contains(&name)
                    && function.arguments(event).first().is_some_and(is_from_pointer)
            }
            _ => false,
        },
        _ => false,
    }
}

/// A number that was read through the pointer does not, nor one that comes from elsewhere.
fn may_hold(function: Func<'_>, value: ValueId, pointer: ValueId) -> bool {
    match function.values[value].kind {
        ValueKind::Part(_) => value == pointer || !is_plain_data(function, value),
        ValueKind::Literal(_) | ValueKind::Failure | ValueKind::Length(_) => false,
        _ => !matches!(function.ty(value).head(), Head::Number | Head::Bool),
    }
}

fn is_whole_aggregate(function: Func<'_>, path: Path) -> bool {
    let Path { root: Root::Fresh(whole), steps: [] } = path else { return false };
    matches!(function.values[whole].kind, ValueKind::Aggregate(_))
}

fn is_borrowing_type(function: Func<'_>, ty: Ty) -> bool {
    ty.payload().is_ref()
        || ty.class() == Class::Iterator
        || ty.adt().is_some_and(|adt| function.types.of_fields(adt).any(Ty::is_ptr))
}
