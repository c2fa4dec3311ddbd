//! Questions about how code is written, which the model cannot answer.

use sharecheck_analyzer::base::Range;
use sharecheck_analyzer::flow::{EventId, EventKind, ModelledCall, ValueId};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind};

/// Whether the text at a place is known to be code, and not tokens that a macro may print, repeat
/// or put into a closure.
pub fn is_plain_code(function: Func<'_>, place: Range) -> bool {
    let (defs, body) = (function.defs, function.body);
    let is_in_unknown_macro = |(expr, kind): (ExprId, &ExprKind)| {
        let ExprKind::Macro(call) = kind else { return false };
        let is_known = call.parsed && defs.models.method(defs.known.macros, call.name).is_some();
        let whole = body.range(expr);
        !is_known && whole.start < place.start && place.end < whole.end
    };
    // What a macro made has the range of its call, so an edit at its edge may be meant for inside.
    let touches = |call: &Range| call.start <= place.end && place.start <= call.end;
    let is_expanded = body.expansions.as_ref().is_some_and(|it| it.calls.iter().any(touches));
    !is_expanded
        && !function.syntax.is_in_unknown_macro
        && !body.all_exprs().any(is_in_unknown_macro)
}

pub fn is_in_assertion(function: Func<'_>, expr: ExprId) -> bool {
    function.body.exprs_around(expr).any(|(_, kind)| is_assertion(kind))
}

pub fn assertions(function: Func<'_>) -> Vec<ExprId> {
    function.body.all_exprs().filter(|(_, kind)| is_assertion(kind)).map(|(it, _)| it).collect()
}

fn is_assertion(kind: &ExprKind) -> bool {
    matches!(kind, ExprKind::Macro(call) if call.name.contains(names::ASSERTION_MARK))
}

/// Whether nothing looks at the result of a call.
pub fn is_discarded(function: Func<'_>, call: ModelledCall<'_>) -> bool {
    let (body, expr) = (function.body, function.events[call.event].expr);
    let is_postfix = |kind: &ExprKind| {
        matches!(kind, ExprKind::Method(_) | ExprKind::Await(_) | ExprKind::Try(_))
    };
    let has_handler = (body.exprs_around(expr).take_while(|(_, kind)| is_postfix(kind)))
        .filter_map(|(outer, _)| body.method(outer))
        .any(|outer| body.contains(outer.receiver, expr) && !outer.args.is_empty());
    let is_closure_result =
        matches!(body.exprs_around(expr).next(), Some((_, ExprKind::Closure(_))));
    if has_handler || is_closure_result {
        return false;
    }
    let is_result =
        |value: ValueId| function.depends_on(value, |input| function.is_from(input, call));
    let mut later = function.live_events().filter(|(event, _)| *event > call.event);
    !later.any(|(event, details)| match details.kind {
        EventKind::Assume { value, .. }
        | EventKind::Exit { value, .. }
        | EventKind::Assign { value, .. } => is_result(value),
        _ => function.arguments(event).iter().any(|&arg| is_result(arg)),
    })
}

pub fn returns_impl_deref_mut(function: Func<'_>) -> bool {
    let output = function.syntax.output_range.map_or("", |range| function.source_text(range));
    output.contains(names::DEREF_MUT_TRAIT)
}

/// Whether an event is written in a branch of a condition, and does not merely come after an exit.
pub fn is_in_branch_of(function: Func<'_>, condition: EventId, event: EventId) -> bool {
    let (body, tested) = (function.body, function.events[condition].expr);
    let mut around = std::iter::once((tested, body.kind(tested))).chain(body.exprs_around(tested));
    let branching = around.find(|(_, kind)| {
        matches!(
            kind,
            ExprKind::If { .. }
                | ExprKind::Match { .. }
                | ExprKind::While { .. }
                | ExprKind::Block(_)
        )
    });
    branching.is_some_and(|(expr, kind)| {
        !matches!(kind, ExprKind::Block(_)) && body.contains(expr, function.events[event].expr)
    })
}
