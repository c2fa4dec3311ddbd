//! A witness is an option, flag or variant that is set only where another option was checked.
//!
//! After `let tray = if order.topping.is_some() { Some(7) } else { None }`, a tray means a topping.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::flow::{
    EventId, ModelledCall, Root, Step, Test, ValueId, ValueKind, Variant,
};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{BinaryOp, Literal, Order};

use super::{Claim, Proof, Prover};
use crate::rules::unchecked_optional::calls::{self, Outcome};
use crate::rules::unchecked_optional::place::Place;
use crate::rules::unchecked_optional::survey::Survey;
use crate::rules::unchecked_optional::syntax;

impl<'a> Prover<'a> {
    pub(super) fn is_witness(&mut self, place: Place<'a>, value: ValueId, test: Test) -> bool {
        let Some(choices) = self.choices_for(place, value) else { return false };
        self.prove(Claim::Witness(place.id(), value, test as u8), |prover| {
            let (passing, failing): (Vec<_>, Vec<_>) =
                choices.into_iter().partition(|&it| can_pass(place.function, it, test));
            passing.into_iter().all(|choice| {
                prover.implies(place, choice, test) == Proof::Sure
                    || prover.is_made_after_check(place, choice)
                    || prover.is_replaced_unless_checked(place, choice, &failing, value)
            })
        })
    }

    /// As in `let mut lacks_it = false; if option.is_none() { lacks_it = true }`.
    fn is_replaced_unless_checked(
        &mut self,
        place: Place<'a>,
        first: ValueId,
        others: &[ValueId],
        merged: ValueId,
    ) -> bool {
        let values = &place.function.values;
        let later = others.iter().map(|&it| values[it].at).filter(|&it| it > values[first].at);
        let (later, end): (FxHashSet<_>, _) = (later.collect(), values[merged].at);
        !later.is_empty()
            && matches!(values[merged].kind, ValueKind::Either(_))
            && !later.contains(&end)
            && self.walk_back_to_checks(place, end, &later).is_some()
    }

    /// Whether a value says that a list is empty, to which this body or a validator adds a
    /// complaint for each `None`.
    pub(super) fn is_without_complaint(
        &mut self,
        place: Place<'a>,
        value: ValueId,
        test: Test,
    ) -> bool {
        let function = place.function;
        let Some(list) = found_empty(function, value, test) else { return false };
        let made = function.values[function.first_source(list)].kind;
        self.prove(Claim::Witness(place.id(), value, test as u8), |prover| {
            let is_own_list = prover.lists_each_none(place, list, function.values[value].at);
            let ValueKind::Call(call) = made else { return is_own_list };
            let validator = function.called_function(call).zip(calls::path_in_callee(place, call));
            let is_thinned_out = || {
                let mut removals = function.changes_by(Actions::SHRINKS | Actions::DRAINS);
                removals.any(|it| it.path == function.path(list))
            };
            is_own_list
                || validator.is_some_and(|(validator, path)| {
                    let inside = Place { function: validator, path };
                    let mut results = calls::results(validator);
                    results.all(|(exit, list)| prover.lists_each_none(inside, list, exit))
                        && !is_thinned_out()
                })
        })
    }

    /// Whether a list that this body makes has had an element added on each path without a check.
    fn lists_each_none(&mut self, place: Place<'a>, list: ValueId, end: EventId) -> bool {
        let (function, list) = (place.function, place.function.path(list));
        if !function.is_made_here(list) {
            return false;
        }
        let changes = function.calls_that(Actions::GROWS | Actions::SHRINKS | Actions::DRAINS);
        let changes = changes.filter(|it| function.path(it.target) == list && it.event <= end);
        let added =
            |it: ModelledCall<'_>| names::ADD_ONE_ELEMENT.contains(&it.name).then_some(it.event);
        let additions: Option<FxHashSet<_>> = changes.map(added).collect();
        additions.is_some_and(|all| {
            !all.is_empty() && self.walk_back_to_checks(place, end, &all).is_some()
        })
    }

    pub(super) fn variant_is_witness(
        &mut self,
        place: Place<'a>,
        event: EventId,
        value: ValueId,
        test: Test,
    ) -> bool {
        let function = place.function;
        let Some(variant) = function.tested_variant(event) else { return false };
        // `match next_step(&job)` gives `Step::Resize` only after it has looked at the option.
        if test == Test::Matches
            && let ValueKind::Call(call) = function.values[function.first_source(value)].kind
        {
            return self.callee_proves(place, call, Outcome::Variant(variant));
        }
        let Some(choices) = self.choices_for(place, value) else { return false };
        let can_pass = |&choice: &ValueId| match function.variant(choice) {
            Variant::Known(known) => (known == variant) == (test == Test::Matches),
            _ => true,
        };
        self.prove(Claim::VariantWitness(place.id(), event), |prover| {
            choices.into_iter().filter(can_pass).all(|it| prover.is_made_after_check(place, it))
        })
    }

    /// A body that never names the option has no witness of it, which spares most searches.
    fn choices_for(&mut self, place: Place<'a>, value: ValueId) -> Option<Vec<ValueId>> {
        let survey = self.survey(place.function);
        survey.type_at(place.path)?;
        choices_of(&survey, value)
    }

    fn is_made_after_check(&mut self, place: Place<'a>, value: ValueId) -> bool {
        self.is_checked_after(place, place.function.values[value].at)
    }
}

/// The list that is empty if a value passes this test, as by `is_empty()` or `len() > 0`.
fn found_empty(function: Func<'_>, value: ValueId, test: Test) -> Option<ValueId> {
    let ValueKind::Binary(op, length, zero) = function.values[value].kind else {
        let (list, name) = syntax::plain_method_behind(function, value)?;
        return (test == Test::True && names::ABSENCE_TESTS.contains(name)).then_some(list);
    };
    let ValueKind::Length(list) = function.values[length].kind else { return None };
    let is_zero = matches!(
        (op, test),
        (BinaryOp::Eq, Test::True) | (BinaryOp::Ne | BinaryOp::Order(Order::Greater), Test::False)
    );
    (is_zero && function.values[zero].kind == ValueKind::Literal(Literal::Int(0))).then_some(list)
}

/// The values among which this body chose one, also as a part of a tuple or struct.
fn choices_of(survey: &Survey<'_>, value: ValueId) -> Option<Vec<ValueId>> {
    let function = survey.function;
    if let ValueKind::Either(_) = function.values[value].kind {
        let in_any_round = |it| function.values_of_earlier_rounds(it).unwrap_or_else(|| vec![it]);
        return Some(function.alternatives(value).into_iter().flat_map(in_any_round).collect());
    }
    if let Some(all) = function.values_of_earlier_rounds(value) {
        return Some(all);
    }
    let path = function.path(value).original();
    let (Root::Fresh(whole), &[step]) = (path.root, path.steps) else { return None };
    let ValueKind::Either(_) = function.values[whole].kind else { return None };
    function.alternatives(whole).into_iter().map(|choice| part_of(survey, choice, step)).collect()
}

fn part_of(survey: &Survey<'_>, whole: ValueId, step: Step) -> Option<ValueId> {
    let ValueKind::Aggregate(parts) = survey.function.values[whole].kind else { return None };
    match step {
        Step::Named(name) => survey.function.list(parts).get(name.parse::<usize>().ok()?).copied(),
        Step::Field { id, .. } => {
            Some(survey.initializers_of(whole).iter().find(|given| given.field == id)?.value)
        }
        _ => None,
    }
}

fn can_pass(function: Func<'_>, value: ValueId, test: Test) -> bool {
    match (function.values[value].kind, test) {
        (ValueKind::Failure, Test::Present)
        | (ValueKind::Literal(Literal::Bool(false)), Test::True)
        | (ValueKind::Literal(Literal::Bool(true)), Test::False) => false,
        // `Some(…)`, as against what a method gives.
        (ValueKind::Wrap(_), Test::Absent) => function.method_behind(value).is_some(),
        _ => true,
    }
}
