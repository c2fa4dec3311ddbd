//! Whether an option that is stored in a field, or handed to a constructor, may be `None`.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::flow::{EventId, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Class, names};
use sharecheck_analyzer::program::Func;

use super::{Claim, Prover};
use crate::rules::unchecked_optional::place::Place;
use crate::rules::unchecked_optional::trace::{self, Lead};

/// An option, and the event at which it is handed on.
type Earlier<'a> = (Func<'a>, ValueId, EventId);

impl<'a> Prover<'a> {
    /// Follows the option into callers and callees, until each way ends at a `Some` or a check.
    pub fn may_be_none(&mut self, start: Lead<'a>, event: EventId) -> bool {
        let (mut pending, mut seen) = (vec![(start, event)], FxHashSet::default());
        while let Some((lead, event)) = pending.pop() {
            spend(1);
            let Lead::Place(place, _) = lead else { return true };
            if !seen.insert(place.id()) || self.may_be_checked(place, event) {
                continue;
            }
            let Some(earlier) = earlier_options(place, event) else { return true };
            for (function, value, event) in earlier {
                let leads = trace::leads(&self.survey(function), value, &[]);
                pending.extend(leads.into_iter().map(|lead| (lead, event)));
            }
        }
        false
    }

    /// `inside` leads from the value to the option. What a call has made is taken to have it.
    pub(super) fn assigns_some(
        &mut self,
        function: Func<'a>,
        event: EventId,
        value: ValueId,
        inside: &'static [Step],
    ) -> bool {
        let is_made_by_call = |lead: &Lead<'_>| {
            !inside.is_empty() && matches!(lead, Lead::Place(it, _) if !it.is_in_parameter())
        };
        function.values[value].kind != ValueKind::Failure
            && self.prove(Claim::AssignsSome(function.id, event, inside), |prover| {
                let leads = trace::leads(&prover.survey(function), value, inside);
                leads.into_iter().all(|it| is_made_by_call(&it) || !prover.may_be_none(it, event))
            })
    }
}

/// The options that this one is `Some` with, if all of them are.
fn earlier_options(
    Place { function, path }: Place<'_>,
    event: EventId,
) -> Option<Vec<Earlier<'_>>> {
    let value = match (path.root, path.steps) {
        (Root::Param(index), []) => return arguments_for(function, index),
        (Root::Fresh(value), []) => value,
        _ => return None,
    };
    let here = |&value: &ValueId| (function, value, event);
    match function.values[value].kind {
        // `a.or(b)` is `None` only if `b` is.
        ValueKind::Either(choices) if function.method_behind(value).is_some() => {
            Some(vec![here(function.list(choices).last()?)])
        }
        ValueKind::Either(choices) => Some(function.list(choices).iter().map(here).collect()),
        ValueKind::Call(call) if function.called_name(call) == Some(names::INTO) => {
            Some(Vec::new())
        }
        ValueKind::Call(call) => {
            let callee = function.called_function(call)?;
            let results = callee.returns().map(|(exit, result)| (callee, result, exit));
            (callee.output().class() == Class::Option).then(|| results.collect())
        }
        _ => None,
    }
}

fn arguments_for(function: Func<'_>, index: u32) -> Option<Vec<Earlier<'_>>> {
    let mut calls = function.possible_callers().peekable();
    if calls.peek().is_none() && function.is_public() {
        return None;
    }
    calls.map(|(it, call)| Some((it, *it.arguments(call).get(index as usize)?, call))).collect()
}
