//! A pointer that is kept in a field or a collection while its buffer grows.

use sharecheck_analyzer::flow::{EventId, EventKind, Path};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::{Effect, Func};

use super::buffer::{BufferPointer, renews};
use super::growth::Growth;
use super::paths::PathsFrom;
use super::places::Places;
use super::vetoes::{self, Capacities};
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::veto::Veto;
use crate::wording;

pub fn check(
    context: &Context<'_>,
    capacities: &Capacities,
    places: &Places<'_>,
    pointer: &BufferPointer<'_>,
    store: EventId,
    place: Path,
) -> Option<Finding> {
    let span = pointer.function.value_span(pointer.value);
    let candidate = context.candidate(span);
    vetoes::judge_target(candidate, pointer)?;
    capacities.judge(candidate, pointer)?;
    let uncovered = growth_then_read(places, &capacities.without_covered(pointer), store, place);
    let (growth, read) = candidate.require(&NOT_USED_AFTER_GROWTH, || {
        uncovered.or_else(|| growth_then_read(places, pointer, store, place))
    })?;
    candidate.unless(&vetoes::ROOM_RESERVED, || uncovered.is_none())?;
    let finding = pointer.report_stale(context, Label::new(span, "this pointer is kept"), growth);
    let name = wording::describe(pointer.function, pointer.buffer);
    let help = format!("keep an index, and make the pointer once `{name}` has stopped growing");
    let used = pointer.function.result_span(read);
    Some(finding.label(used, "the kept pointers are used here").help(help))
}

pub static NOT_USED_AFTER_GROWTH: Veto = Veto {
    name: "not_used_after_growth",
    reason: "the place that keeps the pointer is not used after a later growth of the buffer",
    example: "pub fn append(bytes: &mut Vec<u8>, starts: &mut Vec<*const u8>) {
    starts.push(bytes.as_ptr());
    bytes.push(0);
    starts.clear();
}
",
};

/// A growth after the store, and a read of the place after that.
fn growth_then_read(
    places: &Places<'_>,
    pointer: &BufferPointer<'_>,
    store: EventId,
    place: Path,
) -> Option<(Growth, EventId)> {
    let function = pointer.function;
    let reads = places.reads_of(place);
    let renews_either =
        |event| [pointer.buffer, place].iter().any(|&it| renews(function, event, it));
    let mut from_store = PathsFrom::new(function, vec![store], renews_either);
    (pointer.growths_between(store, reads.last()?).iter())
        .filter(|growth| reads.may_follow(growth.event) && from_store.lead_to(growth.event))
        .filter(|&&growth| !is_taken_again_in_callee(function, growth, place))
        .find_map(|&growth| Some((growth, reads.first_after(growth.event)?)))
}

/// Whether the call that grows the buffer stores another pointer afterwards.
fn is_taken_again_in_callee(function: Func<'_>, growth: Growth, place: Path) -> bool {
    let in_callee = |effect| function.descend(effect).nth(1);
    let Some((_, grown)) = growth.effect.and_then(in_callee) else { return false };
    let is_new = |(callee, own): (Func<'_>, Effect)| {
        let is_advanced = matches!(callee.events[own.event].kind, EventKind::Assign { value, .. }
            if callee.depends_on(value, |it| callee.path(it).original() == own.path));
        own.event > grown.event
            && callee.conditions(own.event).all(|(test, ..)| test < grown.event)
            && !is_advanced
    };
    function.effects_at(growth.event).into_iter().any(|effect| {
        effect.path == place
            && effect.kind.changes(Actions::WRITES)
            && in_callee(effect).is_some_and(is_new)
    })
}
