//! The names and places in the source that a guard's story mentions.

use sharecheck_analyzer::base::{Range, Span};
use sharecheck_analyzer::flow::{GuardId, Held, Life};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind, LocalId};

pub fn local_name(function: Func<'_>, local: LocalId) -> &'static str {
    function.body.locals[local].name.as_str()
}

/// The name of a guard that arrived as a parameter, whose lock is not known.
pub fn received_guard_name(function: Func<'_>, guard: GuardId) -> Option<&str> {
    function.guards[guard].param?;
    Some(function.source_text(function.guard_span(guard).range))
}

/// What to call the expression that a temporary lives through.
pub fn construct_name(function: Func<'_>, expr: ExprId) -> &'static str {
    match function.body.kind(expr) {
        ExprKind::Match { .. } => "`match`",
        ExprKind::If { .. } => "`if let`",
        ExprKind::While { .. } => "`while let` body",
        ExprKind::For { .. } => "`for` loop",
        ExprKind::Macro(_) => "macro call",
        _ => "statement",
    }
}

pub fn is_temporary_of_if_let(function: Func<'_>, held: Held) -> bool {
    let Life::Temporary(owner) = held.life else { return false };
    matches!(function.body.kind(owner), ExprKind::If { .. })
}

pub fn last_character(function: Func<'_>, expr: ExprId) -> Span {
    let end = function.body.range(expr).end;
    let length = function.text(expr).chars().next_back().map_or(0, char::len_utf8);
    function.at(Range { start: end - length as u32, end })
}
