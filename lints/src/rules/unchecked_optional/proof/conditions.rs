//! What the outcome of a condition says about an option.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::flow::{EventId, Test, ValueId, ValueKind};
use sharecheck_analyzer::syntax::BinaryOp;

use super::{Proof, Prover};
use crate::rules::unchecked_optional::adaptors;
use crate::rules::unchecked_optional::calls::{self, Outcome};
use crate::rules::unchecked_optional::place::Place;

impl<'a> Prover<'a> {
    pub(super) fn assumption_proves(
        &mut self,
        place: Place<'a>,
        event: EventId,
        value: ValueId,
        test: Test,
    ) -> Proof {
        if self.premise.is_some_and(|premise| premise.rules_out(place, event))
            || self.variant_is_witness(place, event, value, test)
        {
            return Proof::Sure;
        }
        // Where `Some(Kind::Disk)` has not matched, nothing speaks for `Some`.
        if test == Test::Examined && self.survey(place.function).asks_only_for_some(event, value) {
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
            // With another condition, either half may be settled by a later test.
            ValueKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                Proof::possible_if(self.mentions(place, value))
            }
            ValueKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, b)
                if is_none(a) || is_none(b) =>
            {
                let differs_from_none = (op == BinaryOp::Ne) == (test == Test::True);
                Proof::sure_if(differs_from_none && self.mentions(place, value))
            }
            _ if test == Test::Absent && self.is_none_with(place, value) => Proof::None,
            _ if test == Test::Present && lies_inside => Proof::Sure,
            _ if self.is_witness(place, value, test) => Proof::Sure,
            _ if lies_inside || self.mentions(place, value) => Proof::Possible,
            _ => self.predicate_implies(place, value, test),
        }
    }

    /// Whether a value is `None` whenever the option is.
    fn is_none_with(&mut self, place: Place<'a>, value: ValueId) -> bool {
        let behind = self.survey(place.function).adaptors().options_behind(place.function, value);
        place.is(value) || behind.iter().any(|behind| place.is(behind.option))
    }

    /// For a condition that is given the option's owner, and not the option.
    fn predicate_implies(&mut self, place: Place<'a>, value: ValueId, test: Test) -> Proof {
        let function = place.function;
        let ValueKind::Call(call) = function.values[function.first_source(value)].kind else {
            return Proof::possible_if(calls::is_presence_getter(place, value));
        };
        if function.called_function(call).is_none() {
            return Proof::possible_if(calls::unseen_call_may_check(place, call, test));
        }
        let outcome = match test {
            Test::True | Test::Present => Outcome::Succeeded,
            _ => Outcome::Failed,
        };
        Proof::possible_if(self.callee_proves(place, call, outcome))
    }
}
