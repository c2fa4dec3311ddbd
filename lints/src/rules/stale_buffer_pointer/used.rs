//! A pointer that is taken before its buffer grows, and used afterwards.

use std::cell::OnceCell;

use sharecheck_analyzer::facts::pointers::{PointerUse, UseKind};
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{EventId, Region, ValueKind};
use sharecheck_analyzer::models::{Actions, Class};

use super::buffer::{BufferPointer, renews};
use super::fix;
use super::growth::Growth;
use super::paths::{self, PathsFrom};
use super::vetoes::{self, Capacities};
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::veto::Veto;
use crate::wording;

/// Checks the uses of one pointer, in evaluation order and up to the first finding.
pub struct Uses<'a> {
    pointer: &'a BufferPointer<'a>,
    all: &'a [PointerUse],
    /// Whatever the capacity.
    first_after_growth: OnceCell<Option<StaleUse>>,
    first_stale: OnceCell<Option<StaleUse>>,
}

impl<'a> Uses<'a> {
    pub fn new(pointer: &'a BufferPointer<'a>, all: &'a [PointerUse]) -> Self {
        Self { pointer, all, first_after_growth: OnceCell::new(), first_stale: OnceCell::new() }
    }

    pub fn check(
        &self,
        context: &Context<'_>,
        capacities: &Capacities,
        used: EventId,
    ) -> Option<Finding> {
        let pointer = self.pointer;
        let span = pointer.function.result_span(used);
        let candidate = context.candidate(span);
        vetoes::judge_target(candidate, pointer)?;
        capacities.judge(candidate, pointer)?;
        let after_growth = candidate.require(&NO_GROWTH_BEFORE_USE, || {
            let first = self.first_after_growth.get_or_init(|| first_stale_use(pointer, self.all));
            first.filter(|first| first.event <= used)
        })?;
        let mut stale = None;
        candidate.unless(&vetoes::ROOM_RESERVED, || {
            let search = || first_stale_use(&capacities.without_covered(pointer), self.all);
            stale = self.first_stale.get_or_init(search).filter(|first| first.event == used);
            stale.is_none()
        })?;
        let stale = stale.unwrap_or(after_growth);
        let finding = pointer.report_stale(context, Label::new(span, "used here"), stale.growth);
        let name = wording::describe(pointer.function, pointer.buffer);
        let help = format!("take the pointer after `{name}` has grown, or keep an index instead");
        Some(finding.help(help).suggest(fix::take_after_growth(pointer, self.all, used)))
    }
}

pub static NO_GROWTH_BEFORE_USE: Veto = Veto {
    name: "no_growth_before_use",
    reason: "the buffer does not grow between the taking of the pointer and this use",
    example: "pub fn frame(out: &mut Vec<u8>) {
    out.push(0);
    let header = out.as_mut_ptr();
    unsafe { *header = 1 };
}
",
};

#[derive(Clone, Copy)]
struct StaleUse {
    event: EventId,
    growth: Growth,
}

/// The first use that a growth comes before, with the pointer not taken again in between.
fn first_stale_use(pointer: &BufferPointer<'_>, all: &[PointerUse]) -> Option<StaleUse> {
    let function = pointer.function;
    let events = |is_replacement: bool| {
        let wanted = all.iter().filter(|usage| (usage.kind == UseKind::Replace) == is_replacement);
        wanted.map(|usage| usage.event).collect::<Vec<_>>()
    };
    let (uses, replacements) = (events(false), events(true));
    let stand_ins = made_in_its_place(pointer);
    let retakes = |event| {
        retakes(pointer, event)
            || replacements.binary_search(&event).is_ok()
            || stand_ins.contains(&event)
    };
    let growths = growths_while_in_use(pointer, &uses, retakes);
    let own_growth = |event| {
        let growth = pointer.growths_between(event, event).iter().find(|it| it.event == event)?;
        reads_own_slice(pointer, event).then_some(StaleUse { event, growth: *growth })
    };
    if let Some(stale) = uses.iter().copied().find_map(own_growth) {
        return Some(stale);
    }
    let starts = growths.iter().map(|growth| growth.event).collect();
    let mut from_growths = PathsFrom::new(function, starts, retakes);
    uses.into_iter().filter(|&event| from_growths.lead_to(event)).find_map(|event| {
        let comes_before = |growth| growth != event && function.reaches(growth, event, retakes);
        let growth = *growths.iter().find(|growth| comes_before(growth.event))?;
        Some(StaleUse { event, growth })
    })
}

/// Where another branch makes the value that stands for the pointer, such as a null pointer.
fn made_in_its_place(pointer: &BufferPointer<'_>) -> Vec<EventId> {
    let (function, own) = (pointer.function, pointer.value);
    let Some(round) = loops_around(function, pointer.taken).next() else { return Vec::new() };
    let Region { first, end, .. } = function.regions[round];
    let later = function.values[own.index()..].iter().take_while(|it| it.at < end);
    let choices = later.filter_map(|it| match it.kind {
        ValueKind::Either(choices) => Some(function.list(choices)),
        _ => None,
    });
    let others = choices.filter(|it| it.contains(&own)).flatten().map(|&it| function.values[it].at);
    let is_apart = |&at: &EventId| {
        !function.dominates(pointer.taken, at) && !function.dominates(at, pointer.taken)
    };
    others.filter(|&at| at > first).filter(is_apart).collect()
}

/// As `extend_from_slice` does when it is given a part of the buffer: it makes room first.
fn reads_own_slice(pointer: &BufferPointer<'_>, growth: EventId) -> bool {
    let function = pointer.function;
    let Some(&[_, added]) = function.modelled(growth).map(|call| call.args) else { return false };
    function.ty(added).is_ref()
        && function.ty(added).arg(0).class() == Class::Slice
        && function.sources(added).any(|it| it == pointer.value)
}

/// The growths that come after the taking of the pointer, and before some use of it.
fn growths_while_in_use(
    pointer: &BufferPointer<'_>,
    uses: &[EventId],
    retakes: impl Fn(EventId) -> bool + Copy,
) -> Vec<Growth> {
    let function = pointer.function;
    let Some(&last_use) = uses.last() else { return Vec::new() };
    let growths = pointer.growths_between(pointer.taken, last_use);
    if growths.is_empty() {
        return Vec::new();
    }
    let earliest = paths::earliest_reachable(function, pointer.taken);
    let ends = uses.iter().copied();
    let before_use = paths::events_before(function, ends, |at| at < earliest || retakes(at));
    let mut from_taking = PathsFrom::new(function, vec![pointer.taken], retakes);
    (growths.iter().copied())
        .filter(|growth| before_use.contains(&growth.event) && !retakes(growth.event))
        .filter(|growth| from_taking.lead_to(growth.event))
        .collect()
}

/// Whether the pointer is a new one after this event, or its buffer is.
fn retakes(pointer: &BufferPointer<'_>, event: EventId) -> bool {
    let function = pointer.function;
    // After `mem::take`, the old buffer lives on elsewhere.
    let moves_it_out = function.modelled(event).is_some_and(|call| {
        call.actions.contains(Actions::DRAINS)
            && !function.is_method_call(event)
            && function.path(call.target) == pointer.buffer
            && function.bindings.iter().any(|it| it.value == call.result)
            && !function
                .assignments_to(pointer.buffer)
                .any(|(_, it)| function.sources(it).any(|it| it == call.result))
    });
    event == pointer.taken || moves_it_out || renews(function, event, pointer.buffer)
}
