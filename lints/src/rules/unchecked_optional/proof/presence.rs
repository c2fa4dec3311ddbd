//! Whether an option that is stored in a field, or handed to a constructor, is seen to be `None` on
//! some way there.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::flow::{EventId, EventKind, Path, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::Class;
use sharecheck_analyzer::program::{Effect, Func};

use super::{Claim, Prover};
use crate::rules::unchecked_optional::place::Place;
use crate::rules::unchecked_optional::stores::is_override;
use crate::rules::unchecked_optional::trace::{self, Lead};
use crate::rules::unchecked_optional::{calls, input};

/// Where a function hands an option on.
#[derive(Clone, Copy)]
struct Handover<'a> {
    function: Func<'a>,
    event: EventId,
    /// The call whose result the search has gone into.
    call: Option<(Func<'a>, EventId)>,
}

impl<'a> Prover<'a> {
    /// Follows the option into callers and callees. What cannot be followed is taken to be `Some`.
    pub fn may_be_none(&mut self, function: Func<'a>, start: Lead<'a>, event: EventId) -> bool {
        let mut pending = vec![(start, Handover { function, event, call: None })];
        let mut seen = FxHashSet::default();
        while let Some((lead, at)) = pending.pop() {
            spend(1);
            let place = match lead {
                Lead::Place(place, _) => place,
                Lead::Attempt(option) if is_found_present(at, option) => continue,
                Lead::Missing(_) | Lead::Lookup(_) | Lead::Attempt(_) => return true,
            };
            if !seen.insert((place.id(), at.event)) || self.may_be_checked(place, at.event) {
                continue;
            }
            if is_left_to_others(place, at) || input::is_parsed_here(place) {
                return true;
            }
            if !place.path.steps.is_empty() {
                let parts = trace::step_back(&self.survey(at.function), place);
                pending.extend(parts.into_iter().flatten().map(|lead| (lead, at)));
            }
            for (option, at) in earlier_options(place, at) {
                let leads = trace::leads(&self.survey(at.function), option, &[]);
                pending.extend(leads.into_iter().map(|lead| (lead, at)));
            }
        }
        false
    }

    /// `inside` leads from the value to the option. A key may have been tested before its lookup.
    pub(super) fn assigns_some(
        &mut self,
        function: Func<'a>,
        event: EventId,
        value: ValueId,
        inside: &'static [Step],
    ) -> bool {
        function.values[value].kind != ValueKind::Failure
            && self.prove(Claim::AssignsSome(function.id, event, inside), |prover| {
                let leads = trace::leads(&prover.survey(function), value, inside);
                let mut leads = leads.into_iter().filter(|it| !matches!(it, Lead::Lookup(_)));
                !leads.any(|lead| prover.may_be_none(function, lead, event))
            })
    }

    /// Whether a callee's write can leave the option set. It stands for all that body's
    /// assignments to the place.
    pub(super) fn may_set(&mut self, place: Place<'a>, write: Effect) -> bool {
        let Some((writer, own)) = place.function.descend(write).last() else { return true };
        let inside = &place.path.steps[write.path.steps.len()..];
        writer.live_events().any(|(event, details)| match details.kind {
            EventKind::Assign { target, value, .. } if writer.path(target) == own.path => {
                // What other calls give a setter says nothing of this one.
                let is_given =
                    matches!(writer.path(value), Path { root: Root::Param(_), steps: [] });
                !is_override(writer, event)
                    && (is_given || self.assigns_some(writer, event, value, inside))
            }
            _ => event == own.event && !is_override(writer, event),
        })
    }
}

fn is_found_present(Handover { function, event, .. }: Handover<'_>, option: ValueId) -> bool {
    let mut outcomes = function.conditions(event).filter_map(|(at, ..)| function.outcome_at(at));
    outcomes
        .any(|(tested, is_present)| is_present && function.sources(tested).any(|it| it == option))
}

/// Whether it is a field of an argument that has no default, or an argument from out of view.
fn is_left_to_others(place @ Place { function, path }: Place<'_>, at: Handover<'_>) -> bool {
    let is_open = |field| {
        (!function.is_self(path.root) || input::is_of_input_type(function.defs, field))
            && !input::is_computed(function, field)
            && !input::has_default_as_flag(function.defs, field)
    };
    place.is_in_parameter()
        && match path.steps.last() {
            Some(step) => place.may_be_optional_field() && step.field_id().is_none_or(is_open),
            None => {
                at.call.is_none()
                    && function.is_public()
                    && function.possible_callers().next().is_none()
            }
        }
}

/// For an option that is no field: those whose `None` it would pass on.
fn earlier_options<'a>(
    Place { function, path }: Place<'a>,
    at: Handover<'a>,
) -> Vec<(ValueId, Handover<'a>)> {
    let value = match (path.root, path.steps) {
        (Root::Param(index), []) => {
            let calls =
                at.call.map_or_else(|| function.possible_callers().collect(), |it| vec![it]);
            let given = |(function, event): (Func<'a>, EventId)| {
                let argument = *function.arguments(event).get(index as usize)?;
                Some((argument, Handover { function, event, call: None }))
            };
            return calls.into_iter().filter_map(given).collect();
        }
        (Root::Fresh(value), []) => value,
        _ => return Vec::new(),
    };
    match function.values[value].kind {
        // `a.or(b)` is `None` only if `b` is.
        ValueKind::Either(choices) if function.method_behind(value).is_some() => {
            Vec::from_iter(function.list(choices).last().map(|&it| (it, at)))
        }
        ValueKind::Either(choices) => function.list(choices).iter().map(|&it| (it, at)).collect(),
        ValueKind::Derived(_) if let Some(all) = function.values_of_earlier_rounds(value) => {
            all.into_iter().map(|it| (it, at)).collect()
        }
        ValueKind::Call(call) if let Some(callee) = function.called_function(call) => {
            let inside = |event| Handover { function: callee, event, call: Some((function, call)) };
            returned_options(callee).map(|(exit, option)| (option, inside(exit))).collect()
        }
        _ => Vec::new(),
    }
}

/// Those that a function returns, bare or in `Ok`.
fn returned_options(function: Func<'_>) -> impl Iterator<Item = (EventId, ValueId)> {
    let output = function.output();
    calls::results(function).filter_map(move |(exit, value)| match function.values[value].kind {
        _ if output.class() == Class::Option => Some((exit, value)),
        ValueKind::Wrap(option) if output.arg(0).class() == Class::Option => Some((exit, option)),
        _ => None,
    })
}
