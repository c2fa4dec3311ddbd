//! Whether an earlier pass over a collection may have checked a field of each element.

use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{
    Event, EventId, EventKind, Exit, LoopForm, ModelledCall, Path, Region, Step, Test, Value,
};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::Effect;

use super::Prover;
use crate::rules::unchecked_optional::calls::Outcome;
use crate::rules::unchecked_optional::place::Place;
use crate::rules::unchecked_optional::survey::OptionTest;
use crate::rules::unchecked_optional::syntax;

impl<'a> Prover<'a> {
    pub fn is_checked_for_all(&mut self, place: Place<'a>, event: EventId) -> bool {
        let Place { function, path } = place;
        if !is_in_element(path) {
            return false;
        }
        let survey = self.survey(function);
        // That any element has the field, or that not all lack it, says nothing of the rest.
        (survey.tests_of_field(path).iter())
            .filter(|test| test.tested != path && is_in_element(test.tested))
            .filter(|test| function.values[test.value].at <= event)
            .filter(|test| match survey.negates(test.value) {
                true => !syntax::is_lacked_by_all(function, test.option),
                false => !syntax::is_inside_any(function, test.value),
            })
            .any(|test| may_decide(place, *test, event))
            || self.is_each_validated(place, event)
            || self.is_each_assigned(place, event)
    }

    /// As by `for job in &mut jobs { job.owner = Some(user); }`.
    fn is_each_assigned(&mut self, Place { function, path }: Place<'a>, event: EventId) -> bool {
        function.live_events().any(|(write, details)| {
            let (target, value) = match (details.kind, function.modelled(write)) {
                (EventKind::Assign { target, value, .. }, _) => (target, Some(value)),
                (_, Some(call)) if call.actions.contains(Actions::FILLS) => (call.target, None),
                _ => return false,
            };
            let written = function.path(target).original();
            let Some(pass) = loops_around(function, write).next() else { return false };
            let Region { first, end, expr, .. } = function.regions[pass];
            let cuts_short = |(_, it): (_, &Event)| {
                matches!(it.kind, EventKind::Exit { kind: Exit::Break(_), .. })
            };
            let may_undo = |it: Effect| {
                (end..event).contains(&it.event)
                    && path.with_any_keys().starts_with(it.path.with_any_keys())
            };
            let reads_unfilled = |it: &Value| {
                (end..=event).contains(&it.at) && it.path.with_any_keys() == path.with_any_keys()
            };
            written.with_any_keys() == path.with_any_keys()
                && !(function.path(target) != written && function.values.iter().any(reads_unfilled))
                && Place { function, path: written }.is_in_item()
                && function.loop_form(pass) == Some(LoopForm::For)
                && syntax::goes_over_every_item(function, expr)
                && end <= event
                && function.dominates(first, event)
                && function.conditions(write).all(|(condition, ..)| condition < first)
                && !function.events_in(pass).any(cuts_short)
                && !function
                    .changes_by(Actions::GROWS | Actions::WRITES | Actions::DRAINS)
                    .any(may_undo)
                && value.is_none_or(|value| self.assigns_some(function, write, value, &[]))
        })
    }

    /// As by `for backend in &self.backends { backend.validate()?; }`.
    fn is_each_validated(&mut self, Place { function, path }: Place<'a>, event: EventId) -> bool {
        let survey = self.survey(function);
        survey.validations_of_elements().iter().any(|&(call, element)| {
            spend(1);
            let is_skipped = |(condition, _, test)| {
                test != Test::Present
                    && syntax::is_in_branch_of(function, condition, call)
                    && !function.dominates(condition, event)
            };
            let adds_more = |it: Effect| {
                (call..event).contains(&it.event)
                    && Some(it.path.original()) == element.collection()
            };
            if !path.with_any_keys().starts_with(element.with_any_keys())
                || !function.regions_around(call).any(|(_, pass)| pass.end <= event)
                || function.conditions(call).any(is_skipped)
                || function.changes_by(Actions::GROWS).any(adds_more)
            {
                return false;
            }
            let path = element.join(&path.steps[element.steps.len()..]);
            self.callee_proves(Place { function, path }, call, Outcome::Succeeded)
        })
    }
}

fn is_in_element(path: Path) -> bool {
    path.steps.iter().any(|step| matches!(step, Step::Element(_)))
}

/// A pass that only counts or prints, and one over another collection, decide nothing.
fn may_decide(Place { function, path }: Place<'_>, test: OptionTest, event: EventId) -> bool {
    if test.tested.with_any_keys() != path.with_any_keys() {
        // One may have been made of the other.
        return !path.is_outer() || !test.tested.is_outer();
    }
    let tested_at = function.values[test.value].at;
    let around = function.regions_around(tested_at).map(|(_, region)| region);
    let Some(pass) = around.filter(|region| region.end <= event).last() else { return true };
    // A filter's own verdict comes right after its closure, and is about what passes it.
    if function
        .conditions(event)
        .any(|(condition, ..)| condition >= pass.end && !function.is_filter(condition))
    {
        return true;
    }
    let changes_collection = |effect: &Effect| {
        effect.kind.changes(Actions::CHANGES)
            && path.with_any_keys().starts_with(effect.path.original().with_any_keys())
    };
    let is_assertion =
        |call: ModelledCall<'_>| call.actions.contains(Actions::FORMATS | Actions::INSPECTS);
    // A call such as `retain` is recorded before its closure runs.
    let between = pass.first.index().saturating_sub(1)..event.index();
    spend(between.len());
    let decides = |&at: &EventId| match function.events[at].kind {
        EventKind::Exit { kind, .. } => !matches!(kind, Exit::Break(_)),
        _ => {
            function.modelled(at).is_some_and(is_assertion)
                || function.effects_at(at).iter().any(changes_collection)
        }
    };
    // What becomes of the elements that have the field says nothing of the others.
    let is_for_those_with_it = |at: EventId| {
        let mut outcomes = function.conditions(at).filter_map(|(it, ..)| function.outcome_at(it));
        outcomes.any(|(it, is_there)| is_there && function.path(it).original() == test.tested)
    };
    between.map(EventId::new).filter(decides).any(|at| !is_for_those_with_it(at))
}
