//! Goes on without the value, where its absence has a natural meaning.

use sharecheck_analyzer::flow::EventKind;
use sharecheck_analyzer::models::{Actions, Class, DataOrigin, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{BinaryOp, ExprId, ExprKind};
use sharecheck_analyzer::types::Head;

use super::Advice;
use super::operand::Payload;
use super::site::Site;
use crate::finding::Applicability;
use crate::rules::unchecked_optional::input;
use crate::{edit, naming};

/// Takes a missing list or map as an empty one.
pub fn take_as_empty(site: &Site<'_>) -> Option<Advice> {
    let call = site.call_with_plain_message()?;
    if site.function.syntax.is_const
        || naming::IDENTIFYING.end(&site.field)
        || !call.operand.is_std_by_value()
        || !holds_collection(site)
        || needs_an_element(site)
    {
        return None;
    }
    let text = match call.operand.payload {
        Payload::Owned | Payload::SharedTarget => ".unwrap_or_default()",
        Payload::Shared | Payload::Mutable if is_iterated(site) => ".into_iter().flatten()",
        _ => return None,
    };
    let help = format!("take a missing `{}` as empty", site.field);
    Some(Advice::new(help, Some(site.rewrite(call, text.to_owned())), Applicability::Unsafe))
}

pub fn is_iterated(site: &Site<'_>) -> bool {
    let around = site.around.first().map(|(_, kind)| kind);
    matches!(around, Some(ExprKind::For { iterable, .. }) if *iterable == site.expr)
}

fn holds_collection(site: &Site<'_>) -> bool {
    let (function, unwrap) = (site.function, site.unwrap);
    let Some(field) = unwrap.declared_field() else {
        return input::outside_origin(function, unwrap.call.target) == Some(DataOrigin::Kubernetes)
            && names::KUBERNETES_COLLECTIONS.contains(&site.field);
    };
    let ty = function.types.of_field(field).arg(0);
    // A further argument is a hasher or an allocator, which may have no default.
    match ty.class() {
        _ if ty.head() == Head::Model(function.defs.known.string) => false,
        Class::Buffer | Class::Set => ty.args().len() == 1,
        Class::Map => ty.args().len() == 2,
        _ => false,
    }
}

/// Whether an empty collection would only move the panic, as in `hosts.unwrap()[0]`.
fn needs_an_element(site: &Site<'_>) -> bool {
    for (_, kind) in &site.around {
        match kind {
            ExprKind::Index { .. } => return true,
            ExprKind::Method(call) if names::UNWRAPS.contains(&call.name) => return true,
            ExprKind::Method(_) => {}
            _ => break,
        }
    }
    // The same by way of a local: `let labels = …unwrap(); labels.get("app").unwrap()`.
    let (function, own) = (site.function, site.unwrap.call);
    let is_in_payload = |value| function.path(value).original().starts_with(site.unwrap.path);
    function.live_events().filter(|(event, _)| *event > own.event).any(|(event, details)| {
        matches!(details.kind, EventKind::Index { base, .. } if is_in_payload(base))
            || function.modelled(event).is_some_and(|call| {
                call.actions.contains(Actions::UNWRAPS)
                    && function.path(call.target).original() != site.unwrap.path
                    && is_in_payload(call.target)
            })
    })
}

/// Turns `spec.as_ref().unwrap().kind == "disk"` into a test that missing data fails.
pub fn fail_the_test(site: &Site<'_>) -> Option<Advice> {
    let (function, call) = (site.function, site.call_with_plain_message()?);
    if function.syntax.is_const
        || !matches!(call.operand.payload, Payload::Shared | Payload::SharedTarget)
        || !call.operand.is_std_by_value()
    {
        return None;
    }
    let test = function.body.range(test_around(site)?);
    // A parenthesis would close inside the closure.
    if test.start != function.body.range(site.expr).start {
        return None;
    }
    let name = site.payload_name();
    let mut edits = site.rewrite(call, format!(".is_some_and(|{name}| {name}"));
    edits.push(edit::replace(function, test.at_end(), ")"));
    let help = format!("let the test fail when `{}` is missing", site.field);
    Some(Advice::new(help, Some(edits), Applicability::Unsafe))
}

/// The test that reads a part of the payload, and mentions nothing else but constants.
fn test_around(site: &Site<'_>) -> Option<ExprId> {
    let is_constant = |expr: &ExprId| is_constant(site.function, *expr);
    let mut inner = site.expr;
    for &(outer, kind) in &site.around {
        match kind {
            ExprKind::Field { .. } => {}
            ExprKind::Method(call)
                if call.receiver == inner && call.args.iter().all(is_constant) =>
            {
                if names::POSITIVE_TESTS.contains(&call.name) {
                    return Some(outer);
                }
                if !names::SHARED_METHODS.contains(&call.name) {
                    return None;
                }
            }
            ExprKind::Binary { op: BinaryOp::Eq, left, right } => {
                return (*left == inner && is_constant(right)).then_some(outer);
            }
            _ => return None,
        }
        inner = outer;
    }
    None
}

fn is_constant(function: Func<'_>, expr: ExprId) -> bool {
    match function.body.kind(expr) {
        ExprKind::Literal(_) | ExprKind::Path(_) => true,
        ExprKind::Call { callee, args } => {
            function.text(*callee) == names::SOME
                && args.iter().all(|&arg| is_constant(function, arg))
        }
        _ => false,
    }
}
