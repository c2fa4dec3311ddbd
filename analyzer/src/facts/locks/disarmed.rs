//! Tests in a callee that its caller has just decided, by storing a constant in what they test.

use crate::base::Symbol;
use crate::flow::{EventId, EventKind, Path, Test, ValueId, ValueKind, Variant};
use crate::models::Actions;
use crate::program::Func;
use crate::syntax::{BinaryOp, Literal};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Constant {
    Bool(bool),
    Int(u32),
    Static(Path),
    Variant(Variant),
    Named(Symbol),
}

/// Whether the caller has made sure that this call does not get to an event of its callee.
pub(super) fn is_disarmed(caller: Func<'_>, call: EventId, callee: Func<'_>, at: EventId) -> bool {
    let stored_in = |tested: ValueId| {
        let place = caller.rebase(callee.path(tested), caller.passed(call));
        let latest = caller.dominators(call).find_map(|event| match caller.events[event].kind {
            EventKind::Assign { target, value, compound } if caller.path(target) == place => {
                Some(if compound { None } else { constant(caller, value) })
            }
            _ => None,
        });
        if place.is_definite() { latest? } else { None }
    };
    callee.conditions(at).any(|(_, value, test)| {
        if let Some((option, true)) = callee.outcome(value, test) {
            let place = caller.rebase(callee.path(option).original(), caller.passed(call));
            return is_emptied(caller, call, place);
        }
        matches!(test, Test::True | Test::False)
            && truth(callee, value, &stored_in) == Some(test == Test::False)
    })
}

/// Whether the latest change of an option before a call is a `take`, or a store of `None`.
fn is_emptied(caller: Func<'_>, call: EventId, option: Path) -> bool {
    let latest = caller.dominators(call).find_map(|event| match caller.events[event].kind {
        EventKind::Assign { target, value, .. } if caller.path(target) == option => {
            Some(caller.values[value].kind == ValueKind::Failure)
        }
        _ => {
            let change = caller.modelled(event).filter(|it| caller.path(it.target) == option)?;
            let is_taken = change.actions.contains(Actions::DRAINS);
            change.actions.intersects(Actions::CHANGES).then_some(is_taken)
        }
    });
    option.is_definite() && latest == Some(true)
}

fn truth(
    function: Func<'_>,
    value: ValueId,
    stored_in: &impl Fn(ValueId) -> Option<Constant>,
) -> Option<bool> {
    match function.values[value].kind {
        ValueKind::Not(inner) => truth(function, inner, stored_in).map(|truth| !truth),
        ValueKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), left, right) => {
            // Two names may stand for one value, so only equal constants decide.
            let are_equal = constant(function, right)? == stored_in(left)?;
            if are_equal { Some(op == BinaryOp::Eq) } else { None }
        }
        _ if function.path(value).is_outer() => match stored_in(value)? {
            Constant::Bool(truth) => Some(truth),
            _ => None,
        },
        _ => None,
    }
}

fn constant(function: Func<'_>, value: ValueId) -> Option<Constant> {
    match function.values[value].kind {
        ValueKind::Literal(Literal::Bool(truth)) => Some(Constant::Bool(truth)),
        ValueKind::Literal(Literal::Int(number)) => Some(Constant::Int(number)),
        ValueKind::Static => Some(Constant::Static(function.path(value))),
        ValueKind::Aggregate(_) if function.operands(value).is_empty() => {
            Some(Constant::Variant(function.variant(value)))
        }
        _ => function.constant_name(value).map(Constant::Named),
    }
}
