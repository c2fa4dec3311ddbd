//! What the rule reads from the way a loop is written.

use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::flow::{EventId, Path, Region, ValueId, ValueKind};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind, Literal};

pub use crate::edit::reads::spelling;

/// What stands before the brackets, if the event is written with them.
pub fn indexed_expr(function: Func<'_>, event: EventId) -> Option<ExprId> {
    match function.body.kind(function.events[event].expr) {
        ExprKind::Index { base, .. } => Some(*base),
        _ => None,
    }
}

/// What the outermost loop around an event repeats, if that is a `for`, a `while` or an adaptor.
pub fn outermost_loop_body(function: Func<'_>, event: EventId) -> Option<ExprId> {
    let loops = function.local_regions(event).filter(|(id, _)| function.loop_form(*id).is_some());
    let (_, outermost) = loops.last()?;
    match function.body.kind(outermost.expr) {
        ExprKind::For { body, .. } => Some(*body),
        ExprKind::While { .. } => Some(outermost.expr),
        ExprKind::Method(call) => call.args.last().copied(),
        _ => None,
    }
}

/// Whether `scope` names the collection or a part of it, anywhere but in `except`.
pub fn mentions(function: Func<'_>, scope: ExprId, collection: Path, except: ExprId) -> bool {
    function.body.exprs_in(scope).any(|(expr, _)| {
        spend(1);
        function.path(function.value_of(expr)).original().starts_with(collection.original())
            && !function.contains(except, expr)
    })
}

/// Whether a closure ahead of the loop around an event, as of a `filter`, reads the elements.
pub fn filters_by_elements(function: Func<'_>, event: EventId, collection: Path) -> bool {
    let items = |(_, region): (_, &Region)| match function.body.kind(region.expr) {
        ExprKind::For { iterable, .. } => Some(*iterable),
        ExprKind::Method(call) => Some(call.receiver),
        _ => None,
    };
    let chains = function.local_regions(event).filter_map(items);
    let closures = chains.flat_map(|chain| function.body.exprs_in(chain));
    let mut bodies = closures.filter_map(|(expr, _)| match function.body.kind(expr) {
        ExprKind::Closure(closure) => Some(closure.body),
        _ => None,
    });
    bodies.any(|body| mentions(function, body, collection, function.events[event].expr))
}

/// Whether a loop is not one over `windows(2)`, `skip(1)` or `1..len`.
pub fn has_round_for_each(function: Func<'_>, pass: ExprId) -> bool {
    let Some(header) = function.header_of(pass) else { return false };
    let is_number = |expr, number| {
        function.values[function.value_of(expr)].kind == ValueKind::Literal(Literal::Int(number))
    };
    function.body.exprs_in(header).all(|(expr, _)| match function.body.kind(expr) {
        ExprKind::Range { start, .. } if function.text(expr).contains("..=") => {
            start.is_none_or(|it| is_number(it, 0) || is_number(it, 1))
        }
        ExprKind::Range { start, .. } => {
            start.is_none_or(|it| is_number(it, 0)) && !function.text(expr).contains('-')
        }
        ExprKind::Method(call) => !names::LEAVING_ITEMS_OUT.contains(&call.name),
        _ => true,
    })
}

/// Whether two values are the results of one closure, which has been called twice.
pub fn are_from_one_closure(function: Func<'_>, first: ValueId, second: ValueId) -> bool {
    let expr = function.values[first].expr;
    expr == function.values[second].expr
        && function.body.exprs_around(expr).any(|(_, it)| matches!(it, ExprKind::Closure(_)))
}
