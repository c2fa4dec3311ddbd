//! An `ArcSwap` that is loaded, changed in a copy and stored, with nothing to keep others out.

use sharecheck_analyzer::facts::concurrency::Access;
use sharecheck_analyzer::flow::{EventId, Initializer, Path, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::BinaryOp;
use sharecheck_analyzer::types::Head;

use super::UNDER_READ_GUARD;
use crate::finding::{Cause, Finding, Mark};
use crate::rule::Context;
use crate::shared::stale_uses::{interleaving, lost_updates};
use crate::wording::{describe, label};

pub fn lost_update_at(
    context: &Context<'_>,
    function: Func<'_>,
    event: EventId,
) -> Option<Finding> {
    let store = function.modelled(event)?;
    let (Head::Model(family), &[swap, stored]) = (function.ty(store.target).head(), store.args)
    else {
        return None;
    };
    if !store.actions.contains(Actions::STORES) || !function.defs.models.is_swap(family) {
        return None;
    }
    let (place, stored) = (function.path(swap), before_conversion(function, stored));
    let (load, is_rebuilt) = load_behind(function, stored, place)?;
    if function.thread(load) != function.thread(event) {
        return None;
    }
    let candidate = context.candidate(function.event_span(event));
    candidate.unless(&lost_updates::RESTORED_UNCHANGED, || {
        (!is_rebuilt || only_carries_over(function, stored, place)) && !is_edited(function, stored)
    })?;
    let access = Access { since: load, ..Access::new(function, event, place) };
    interleaving::others_can_write(candidate, &context.facts.concurrency, access)?;
    candidate.unless(&UNDER_READ_GUARD, || {
        function.held(event).iter().any(|held| function.holds(load, held.guard))
    })?;

    let message =
        format!("`{}` is loaded, changed and stored in two steps", describe(function, place));
    let primary = label(function, event, "overwrites whatever another thread stored in between");
    let finding = context.finding(function, message, primary);
    Some(
        finding
            .pedantic(is_within_one_loop(context, function, event, place))
            .caused_by(cause(function, place))
            .label(function.event_span(load), "loaded here, which keeps no writer out")
            .help("make the change in `rcu`, which tries again, or hold a mutex during both steps"),
    )
}

/// `copy.into()` only puts the copy into an `Arc`.
fn before_conversion(function: Func<'_>, stored: ValueId) -> ValueId {
    match (function.method_behind(stored), function.receiver_behind(stored)) {
        (Some(names::INTO), Some(copy)) => copy,
        _ => stored,
    }
}

/// One mutex for the writers of a type mends all of its fields.
fn cause(function: Func<'_>, place: Path) -> Option<Cause> {
    let Some(field) = place.last_field() else {
        return Cause::of_lock("the same two steps on the same value", function, place);
    };
    let owner = function.defs.fields[field].adt;
    Some(Cause::new("the same two steps on a field of the same type", [Mark::Owner(owner)]))
}

/// Whether every store comes from one serving loop, which would have to run twice.
fn is_within_one_loop(
    context: &Context<'_>,
    function: Func<'_>,
    event: EventId,
    place: Path,
) -> bool {
    let concurrency = &context.facts.concurrency;
    let own = concurrency.serving_loop(function, event);
    own.is_some()
        && stores_to(function, place).all(|(it, at)| concurrency.serving_loop(it, at) == own)
}

fn stores_to(function: Func<'_>, place: Path) -> impl Iterator<Item = (Func<'_>, EventId)> {
    function.program.uses(place).filter(|(user, event)| {
        user.modelled(*event)
            .is_some_and(|it| it.actions.intersects(Actions::STORES | Actions::UPDATES))
    })
}

/// The load of `place` that a value is a version of, and whether it was made anew on the way.
fn load_behind(function: Func<'_>, stored: ValueId, place: Path) -> Option<(EventId, bool)> {
    let mut is_rebuilt = false;
    let is_version = |value: ValueId| {
        let rebuilds = match function.values[value].kind {
            ValueKind::Aggregate(_) | ValueKind::Binary(BinaryOp::Arithmetic, ..) => true,
            ValueKind::Wrap(_) => function.ty(value).class().is_collection(),
            // `old.with_port(port)`.
            ValueKind::Call(call) => {
                let first = function.callee(call).and_then(|(_, args)| args.first());
                if first.is_none_or(|&it| function.ty(it).pointee() != function.ty(value)) {
                    return false;
                }
                true
            }
            ValueKind::Part(_) | ValueKind::Clone(_) | ValueKind::Moved(_) => false,
            ValueKind::Either(_) => false,
            _ => return false,
        };
        is_rebuilt |= rebuilds;
        true
    };
    let load_of = |value| load(function, value).filter(|&(_, loaded)| loaded == place);
    let input = function.find_input(stored, |input| load_of(input).is_some(), is_version)?;
    Some((load_of(input)?.0, is_rebuilt))
}

/// Where a value is loaded, directly or by a getter, and from what.
fn load(function: Func<'_>, value: ValueId) -> Option<(EventId, Path)> {
    if let Some(load) = function.producer(value, Actions::LOADS) {
        return Some((load.event, function.path(load.target)));
    }
    let ValueKind::Call(call) = function.values[value].kind else { return None };
    let getter = function.called_function(call)?;
    let mut sources = getter.returns().flat_map(|(_, result)| getter.sources(result));
    let load = sources.find_map(|source| getter.producer(source, Actions::LOADS))?;
    Some((call, function.rebase(getter.path(load.target), function.arguments(call))))
}

/// Whether the only store that there is builds a new value, and takes fields of the old one along
/// as they are. A second run of it would take along the same.
fn only_carries_over(function: Func<'_>, stored: ValueId, place: Path) -> bool {
    let is_loaded = |value| load(function, value).is_some_and(|(_, loaded)| loaded == place);
    let is_literal = |&it: &ValueId| function.initializers_of(it).next().is_some();
    let Some(built) = function.contents(stored).into_iter().find(is_literal) else { return false };
    let is_edited_copy = |given: &Initializer| {
        let is_old_one = |value| {
            function.path(value).original().last_field() == Some(given.field)
                && function.depends_on(value, is_loaded)
        };
        match is_old_one(given.value) {
            true => is_edited(function, given.value),
            false => function.depends_on(given.value, is_old_one),
        }
    };
    stores_to(function, place).count() == 1 && !function.initializers_of(built).any(is_edited_copy)
}

fn is_edited(function: Func<'_>, stored: ValueId) -> bool {
    let copy = function.path(stored).original();
    function.effects().any(|effect| {
        effect.kind.changes(Actions::CHANGES) && effect.path.original().starts_with(copy)
    })
}
