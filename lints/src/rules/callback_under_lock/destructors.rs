//! A removed value that owns a closure, and the handles which that closure may have captured.

use sharecheck_analyzer::facts::concurrency::Access;
use sharecheck_analyzer::facts::waits::Need;
use sharecheck_analyzer::flow::{EventId, EventKind, Implied, Path, Root, Step, ValueId};
use sharecheck_analyzer::models::Class;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::{Head, Ty};

use super::Callback;
use crate::rule::Context;

/// A `Drop` that takes the lock from further away is not that of a handle of it.
const CALLS_IN_DESTRUCTOR: usize = 3;

/// The `Drop` of a public handle that takes the lock, if the value came out of the locked data.
pub fn locking_handle<'a>(context: &Context<'a>, callback: Callback<'a>) -> Option<Need<'a>> {
    let access = Access::new(callback.function, callback.event, callback.lock.guard.lock);
    // A single slot mostly holds the library's own closure, or is still being set up.
    let collection = callback.code.subject.collection()?;
    if !drops_locked_data(callback)
        || context.facts.program.keeps_only_own_closures(collection)
        || context.facts.concurrency.alone(access).is_some()
    {
        return None;
    }
    let destructors = context.facts.supplied.public_destructors(context.facts.program);
    let mut needs = destructors.filter_map(|it| callback.lock.needed_by(it));
    needs.find(|&need| is_of_handle(need) && !is_for_other_type(callback, need))
}

/// Whether the two locks are one field of a generic struct, but plainly for different types.
fn is_for_other_type(callback: Callback<'_>, need: Need<'_>) -> bool {
    let owner = |lock: Path| {
        let fields: Vec<_> = lock.fields().collect();
        let [.., holder, _] = fields[..] else { return None };
        Some(callback.function.types.of_field(holder).core())
    };
    let is_known = |ty: Ty| !matches!(ty.head(), Head::Unknown | Head::Param(_));
    owner(callback.lock.guard.lock).zip(owner(need.effect.path)).is_some_and(|(ours, theirs)| {
        let mut arguments = ours.args().iter().zip(theirs.args());
        ours.adt() == theirs.adt()
            && arguments.any(|(&a, &b)| is_known(a) && is_known(b) && a.head() != b.head())
    })
}

/// As against the owner, which has made the lock, and lives as long as anything is in it.
fn is_of_handle(Need { function, effect }: Need<'_>) -> bool {
    let is_given = |step: &Step| {
        let Step::Field { id, shared: true } = *step else { return false };
        let mut stored = function.program.stored_values(id);
        function.types.self_adt(function.id) != Some(function.defs.fields[id].adt)
            || !stored.all(|(maker, _, value)| maker.is_made_here(maker.path(value)))
    };
    let is_pointer = |step: &&Step| matches!(step, Step::Field { shared: true, .. });
    let calls = || function.descend(effect).filter(|(_, it)| it.next.is_some());
    calls().count() <= CALLS_IN_DESTRUCTOR
        && calls().all(|(caller, call)| caller.is_plain_call(call.event))
        && (effect.path.root != Root::Param(0)
            || effect.path.steps.iter().find(is_pointer).is_some_and(is_given))
}

fn drops_locked_data(Callback { function, event, held, code, lock }: Callback<'_>) -> bool {
    let is_in_data = code.subject.starts_with(lock.guard.lock.push(Step::Data));
    let Some(value) = dropped_at(function, event) else { return is_in_data };
    let is_from_guard = |it: ValueId| function.values[it].guard == Some(held.guard);
    // Nearly any function has some `?` between a removal and its planned release.
    let is_on_error = function.predecessors(event).any(|before| function.is_question_mark(before));
    (is_in_data || function.depends_on(value, is_from_guard))
        && !is_on_error
        && !is_outlived(function, event, value)
}

/// A pointer of the same type that is lent, or taken out earlier and dropped later, is taken to be
/// another owner.
fn is_outlived(function: Func<'_>, event: EventId, value: ValueId) -> bool {
    let outlives_it =
        |other: ValueId| other < value && function.ty(other).payload() == function.ty(value);
    let mut later = function.live_events().filter(|(other, _)| *other > event);
    let is_lent_too = |param: &Ty| param.without_refs() == function.ty(value);
    function.ty(value).class() == Class::Shared
        && (function.params().iter().any(is_lent_too)
            || later.any(|(other, _)| dropped_at(function, other).is_some_and(outlives_it)))
}

fn dropped_at(function: Func<'_>, event: EventId) -> Option<ValueId> {
    match function.events[event].kind {
        EventKind::Implied { kind: Implied::Drop, value } => Some(value),
        _ => None,
    }
}
