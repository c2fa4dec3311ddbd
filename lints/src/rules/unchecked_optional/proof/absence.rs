//! What a condition comes to when the option is `None`. That outcome of it proves nothing.

use sharecheck_analyzer::flow::{Test, ValueId, ValueKind};
use sharecheck_analyzer::models::{Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{BinaryOp, Literal};

use super::Prover;
use crate::rules::unchecked_optional::place::Place;
use crate::rules::unchecked_optional::stores;

impl<'a> Prover<'a> {
    /// Whether a `None` gives the value this outcome too.
    pub(super) fn passes_without(&mut self, place: Place<'a>, value: ValueId, test: Test) -> bool {
        match test {
            Test::Absent => self.is_none_with(place, value),
            Test::Present => is_written_as_present(place.function, value),
            Test::True | Test::False => {
                self.verdict_without(place, value) == Some(test == Test::True)
            }
            Test::Examined | Test::Matches => false,
        }
    }

    fn verdict_without(&mut self, place: Place<'a>, verdict: ValueId) -> Option<bool> {
        let function = place.function;
        if let ValueKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, b) =
            function.values[verdict].kind
        {
            let differ = [(a, b), (b, a)].into_iter().any(|(own, other)| {
                is_written_as_present(function, other) && self.is_none_with(place, own)
            });
            return differ.then_some(op == BinaryOp::Ne);
        }
        let outcome = match function.method_behind(verdict)? {
            names::IS_NONE_OR => true,
            names::IS_SOME_AND => false,
            method if names::WITH_A_FALLBACK.contains(method) => {
                let fallback =
                    function.written_call(function.values[verdict].expr)?.given().next()?;
                let ValueKind::Literal(Literal::Bool(truth)) = function.values[fallback].kind
                else {
                    return None;
                };
                truth
            }
            _ => return None,
        };
        self.is_none_with(place, function.receiver_behind(verdict)?).then_some(outcome)
    }

    /// Whether a value is `None` whenever the option is.
    fn is_none_with(&mut self, place: Place<'a>, value: ValueId) -> bool {
        let behind = self.survey(place.function).adaptors().options_behind(place.function, value);
        place.is(value) || behind.iter().any(|behind| place.is(behind.option))
    }
}

/// `Some(…)` or `Ok(…)`, as against what a method gives.
fn is_written_as_present(function: Func<'_>, value: ValueId) -> bool {
    matches!(function.ty(value).class(), Class::Option | Class::Result)
        && stores::is_some(&(function, value))
}
