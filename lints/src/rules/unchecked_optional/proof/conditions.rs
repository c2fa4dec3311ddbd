//! What the outcome of a condition says about an option.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::flow::{
    Condition, Event, EventId, EventKind, Path, Test, Trust, ValueId, ValueKind,
};
use sharecheck_analyzer::models::{Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::BinaryOp;
use sharecheck_analyzer::types::{Head, Ty};

use super::{Proof, Prover};
use crate::rules::unchecked_optional::calls::{self, Outcome};
use crate::rules::unchecked_optional::place::Place;
use crate::rules::unchecked_optional::{adaptors, input};

impl<'a> Prover<'a> {
    pub(super) fn assumption_proves(
        &mut self,
        place: Place<'a>,
        event: EventId,
        value: ValueId,
        test: Test,
    ) -> Proof {
        if self.premise.is_some_and(|premise| premise.rules_out(place, event))
            || finds_other_variant(place, event)
            || self.variant_is_witness(place, event, value, test)
        {
            return Proof::Sure;
        }
        // Where `Some(Kind::Disk)` has not matched, nothing speaks for `Some`.
        if test == Test::Examined
            && (self.survey(place.function).asks_only_for_some(event, value)
                || place.is(value) && may_fail_by_other_option(place, event))
        {
            return Proof::None;
        }
        self.implies(place, value, test)
    }

    /// Whether the option is `Some` once a condition has passed this test.
    pub(super) fn implies(&mut self, place: Place<'a>, condition: ValueId, test: Test) -> Proof {
        let (function, survey) = (place.function, self.survey(place.function));
        let (mut visited, mut proof) = (FxHashSet::default(), Proof::None);
        let mut pending = vec![(condition, test)];
        while let Some((value, test)) = pending.pop() {
            spend(1);
            let part = (place.id(), value, test as u8);
            if self.inconclusive.contains(&part) || !visited.insert(part) {
                continue;
            }
            pending.extend(survey.adaptors().implied_by(value, test));
            pending.extend(adaptors::same_option(function, value).map(|same| (same, test)));
            match (function.values[value].kind, test) {
                (ValueKind::Not(inner), Test::True) => pending.push((inner, Test::False)),
                (ValueKind::Not(inner), Test::False) => pending.push((inner, Test::True)),
                (ValueKind::Present { of, .. }, Test::True) => pending.push((of, Test::Present)),
                (ValueKind::Present { of, exact: true }, Test::False)
                    if self.is_witness(place, of, Test::Absent) =>
                {
                    return Proof::Sure;
                }
                (ValueKind::Binary(BinaryOp::And, a, b), Test::True)
                | (ValueKind::Binary(BinaryOp::Or, a, b), Test::False) => {
                    pending.extend([(a, test), (b, test)])
                }
                _ => proof = proof.max(self.part_implies(place, value, test)),
            }
            if proof == Proof::Sure {
                return proof;
            }
        }
        if proof == Proof::None {
            self.inconclusive.extend(visited);
        }
        proof
    }

    fn part_implies(&mut self, place: Place<'a>, value: ValueId, test: Test) -> Proof {
        let function = place.function;
        let is_none = |side: ValueId| function.values[side].kind == ValueKind::Failure;
        let lies_inside = function.path(value).original().starts_with(place.path);
        match function.values[value].kind {
            ValueKind::Present { .. } => Proof::None,
            // Whether `map` gives anything is up to its receiver, and not to its closure.
            ValueKind::Wrap(_) if function.method_behind(value) == Some(names::MAP) => Proof::None,
            // With another condition, either half may be settled by a later test.
            ValueKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                let is_open = test == Test::True && is_met_by_other_option(place, value);
                Proof::possible_if(!is_open && self.mentions(place, value))
            }
            ValueKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, b)
                if is_none(a) || is_none(b) =>
            {
                let differs_from_none = (op == BinaryOp::Ne) == (test == Test::True);
                Proof::sure_if(differs_from_none && self.mentions(place, value))
            }
            _ if is_about_default_getter(place, value) => {
                Proof::possible_if(finds_something(function, value, test))
            }
            _ if self.passes_without(place, value, test) => Proof::None,
            _ if test == Test::Present && is_result_around(place, value) => Proof::None,
            _ if test == Test::Present && lies_inside => Proof::Sure,
            _ if self.is_witness(place, value, test) => Proof::Sure,
            _ if self.is_without_complaint(place, value, test) => Proof::Sure,
            _ if lies_inside => Proof::Possible,
            _ if self.mentions(place, value) && !self.is_no_plain_test(place, value, test) => {
                Proof::Possible
            }
            _ => self.predicate_implies(place, value, test),
        }
    }

    /// For the success of a call that depends on the option: whether its body can say more, or it
    /// only gets a text or a number that has been made with a fallback, or another option.
    fn is_no_plain_test(&mut self, place: Place<'a>, value: ValueId, test: Test) -> bool {
        let function = place.function;
        let source = input::awaited_call(function, function.first_source(value));
        let (ValueKind::Call(call), Test::Present) = (function.values[source].kind, test) else {
            return false;
        };
        let arguments = function.arguments(call);
        if function.called_function(call).is_some() {
            return arguments.iter().filter(|&&it| place.is_within(it)).count() == 1
                && arguments.iter().any(|&it| place.is(it));
        }
        let known = &function.defs.known;
        let is_plain = |given: ValueId| {
            let head = function.ty(given).without_refs().head();
            [Head::Number, Head::Model(known.text), Head::Model(known.string)].contains(&head)
                || head == Head::Model(known.option) && !place.is(given)
        };
        arguments.iter().all(|&given| is_plain(given) || !self.mentions(place, given))
    }

    /// For a condition that is given the option's owner, and not the option.
    fn predicate_implies(&mut self, place: Place<'a>, value: ValueId, test: Test) -> Proof {
        let function = place.function;
        let ValueKind::Call(call) = function.values[function.first_source(value)].kind else {
            return Proof::possible_if(calls::is_presence_getter(place, value));
        };
        if test == Test::Present
            && let Some(result) = calls::adapted_result(function, call)
        {
            return self.predicate_implies(place, result, test);
        }
        let Some(callee) = function.called_function(call) else {
            let is_getter = test == Test::Present && calls::is_getter_of_trait(place, call);
            return Proof::possible_if(
                is_getter || calls::unseen_call_may_check(place, call, test),
            );
        };
        let is_wrapped = callee.output() != Ty::BOOL && callee.output().payload() == Ty::BOOL;
        let outcome = match test {
            Test::True | Test::False
                if is_wrapped
                    && function.ty(value) == Ty::BOOL
                    && function.method_behind(value).is_none() =>
            {
                Outcome::Answered(test == Test::True)
            }
            Test::True | Test::Present => Outcome::Succeeded,
            _ => Outcome::Failed,
        };
        Proof::possible_if(self.callee_proves(place, call, outcome))
    }
}

/// As `pod.labels().is_empty()` is, whose getter gives an empty value for `None`.
fn is_about_default_getter(place: Place<'_>, condition: ValueId) -> bool {
    let function = place.function;
    let mut fields = place.path.steps.iter().rev().map(|it| it.name(function.defs));
    let Some(field) = fields.next().flatten() else { return false };
    let is_metadata_list = names::METADATA_LISTS.contains(&field)
        && fields.next().flatten().is_some_and(|it| it == names::OBJECT_METADATA_FIELD);
    let is_getter = |it: ValueId| {
        place.is(it)
            && function.method_behind(it) == Some(field.as_str())
            && (is_metadata_list || function.types.is_text(function.ty(it)))
    };
    function.depends_on(condition, is_getter)
}

/// Whether an empty value cannot pass the test.
fn finds_something(function: Func<'_>, verdict: ValueId, test: Test) -> bool {
    match (function.method_behind(verdict), function.values[verdict].kind) {
        (Some(names::IS_EMPTY | names::ALL), _) | (_, ValueKind::Binary(BinaryOp::Ne, ..)) => {
            test == Test::False
        }
        (_, ValueKind::Binary(BinaryOp::Eq, left, _)) if function.measured_by(left).is_some() => {
            test == Test::False
        }
        _ => matches!(test, Test::True | Test::Present | Test::Matches),
    }
}

/// A result that holds the option is `Ok` for a `None` too.
fn is_result_around(place: Place<'_>, value: ValueId) -> bool {
    let (function, ty) = (place.function, place.function.ty(value));
    let is_transposed = |it| function.method_behind(it) == Some(names::TRANSPOSE);
    let is_local = !place.may_be_optional_field() && place.is(value);
    ty.class() == Class::Result
        && (is_local && ty.arg(0).class() == Class::Option
            || function.sources(value).any(is_transposed))
}

/// Where an enum on the way to the option is another variant, there is no option to be `None`.
pub(super) fn finds_other_variant(Place { function, path }: Place<'_>, event: EventId) -> bool {
    let EventKind::Assume { value, test } = function.events[event].kind else { return false };
    let Some(variant) = function.tested_variant(event) else { return false };
    let tested = function.path(value).original();
    let next = path.steps.get(tested.steps.len()).and_then(|step| step.field_id());
    path.starts_with(tested)
        && next.is_some_and(|id| {
            let field = &function.defs.fields[id];
            function.ty(value).pointee().adt() == Some(field.adt)
                && (field.variant as u32 == variant) != (test == Test::Matches)
        })
}

/// Whether a pattern over several values has failed for a reason that a later test shows, and so
/// says nothing of the other values.
pub(super) fn is_failed_by_other(function: Func<'_>, event: EventId, end: EventId) -> bool {
    let reader = function.reader(Trust::Private);
    let is_open = |it: &Condition| it.cases().len() > 1 && it.without_unknown() == *it;
    let tests = failed_pattern(function, event).filter_map(|(at, _)| reader.test(at));
    tests.filter(is_open).any(|failed| {
        reader.tests_before(end).any(|known| known != failed && known.implies(failed))
    })
}

/// A pattern that fails has an event for each value, and one of them says what is known then.
fn failed_pattern(function: Func<'_>, event: EventId) -> impl Iterator<Item = (EventId, ValueId)> {
    let examined = move |at: EventId| match function.events[at].kind {
        EventKind::Assume { value, test: Test::Examined } => Some((at, value)),
        _ => None,
    };
    let before = (0..=event.index()).rev().map(EventId::new).map_while(examined);
    before.chain((event.index()..function.events.len()).map(EventId::new).map_while(examined))
}

/// Whether a pattern such as `(None, None)` has failed, and nothing else looks at the other field.
fn may_fail_by_other_option(place: Place<'_>, event: EventId) -> bool {
    let function = place.function;
    let own: Vec<_> = failed_pattern(function, event).collect();
    let last = own.last().map_or(event, |&(at, _)| at);
    own.iter().any(|&(_, value)| {
        let other = function.path(value).original();
        let is_other = |it: ValueId| function.path(it).original() == other;
        let tests_it = |(at, it): (EventId, &Event)| {
            own.iter().all(|&(examined, _)| examined != at)
                && matches!(it.kind, EventKind::Assume { value, .. } if is_other(value))
                && (at > last || function.dominates(at, event))
        };
        other != place.path
            && other.parent() == place.path.parent()
            && !function.live_events().any(tests_it)
            && !function.values.iter().any(|it| it.at >= last && it.path.original() == other)
    })
}

/// Whether an event is a `filter` that asks about an option outside its items, while `end` is
/// reached even if no item passes.
pub(super) fn is_filter_of_other_items(place: Place<'_>, event: EventId, end: EventId) -> bool {
    let function = place.function;
    function.is_filter(event)
        && place.is_in_parameter()
        && place.path.collection().is_none()
        && function.regions_around(end).all(|(_, region)| region.first <= event)
        && function.conditions(end).all(|(condition, ..)| condition <= event)
}

/// Whether two places lie in one value, and neither inside the other.
fn is_in_other_part(first: Path, second: Path) -> bool {
    first.root == second.root && !first.starts_with(second) && !second.starts_with(first)
}

/// Whether a condition is `a.is_some() || b.is_some() || …`, and nothing else looks at `b`.
fn is_met_by_other_option(place: Place<'_>, condition: ValueId) -> bool {
    let function = place.function;
    let halves = |it: ValueId| match function.values[it].kind {
        ValueKind::Binary(BinaryOp::Or, left, right) => Some([left, right]),
        _ => None,
    };
    std::iter::successors(halves(condition), |&[left, _]| halves(left)).flatten().any(|side| {
        let ValueKind::Present { of, .. } = function.values[side].kind else { return false };
        let other = function.path(of).original();
        let mut later = function.values[condition.index()..].iter();
        other != place.path
            && (other.parent() == place.path.parent() || is_in_other_part(other, place.path))
            && !later.any(|value| value.path.original() == other)
    })
}
