//! Edits that change how long a guard lives, and what they need to know about the code around it.

pub mod acquisition;
pub mod borrows;
pub mod conduct;
pub mod copy_out;
pub mod early_end;
pub mod entry;
pub mod headers;
pub mod one_guard;
pub mod ownership;
pub mod reuse;
pub mod snapshot;
pub mod statements;
pub mod uses;

use sharecheck_analyzer::base::Range;
use sharecheck_analyzer::flow::EventId;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind, LocalId, MethodCall};
use sharecheck_analyzer::types::{CallSite, Method};

pub use super::reads::{parent_of as parent, type_of};

/// The call that has this expression as its receiver.
pub fn call_on<'a>(function: Func<'a>, expr: ExprId) -> Option<(ExprId, &'a MethodCall)> {
    match parent(function, expr)? {
        (outer, ExprKind::Method(call)) if call.receiver == expr => Some((outer, call)),
        _ => None,
    }
}

pub fn method_of<'a>(function: Func<'a>, call: &MethodCall) -> Option<Method<'a>> {
    function
        .types
        .lookup(type_of(function, call.receiver).without_refs(), call.name, CallSite::default())
        .1
}

pub fn is_place(function: Func<'_>, expr: ExprId) -> bool {
    let kind = function.body.kind(expr);
    matches!(kind, ExprKind::Deref(_) | ExprKind::Field { .. } | ExprKind::Index { .. })
}

/// Each place that names a local, in source order.
pub fn mentions(function: Func<'_>, local: LocalId) -> Vec<ExprId> {
    let names_it = |kind: &ExprKind| matches!(kind, ExprKind::Local(it) if *it == local);
    let all = function.body.all_exprs();
    let mut found: Vec<_> = all.filter(|(_, kind)| names_it(kind)).map(|(expr, _)| expr).collect();
    found.sort_by_key(|&expr| function.body.range(expr));
    found
}

pub fn locals_in(function: Func<'_>, expr: ExprId) -> Vec<LocalId> {
    let locals = function.body.exprs_in(expr).filter_map(|(_, kind)| match kind {
        ExprKind::Local(local) => Some(*local),
        _ => None,
    });
    locals.collect()
}

/// The expressions around this one that start at `start` or later, innermost first.
pub fn around_since<'a>(
    function: Func<'a>,
    expr: ExprId,
    start: u32,
) -> impl Iterator<Item = (ExprId, &'a ExprKind)> {
    let around = function.body.exprs_around(expr);
    around.take_while(move |(outer, _)| function.body.range(*outer).start >= start)
}

pub fn is_in_closure_since(function: Func<'_>, expr: ExprId, start: u32) -> bool {
    around_since(function, expr, start)
        .any(|(_, kind)| matches!(kind, ExprKind::Closure(_) | ExprKind::Async(_)))
}

pub fn is_loop(kind: &ExprKind) -> bool {
    matches!(kind, ExprKind::Loop { .. } | ExprKind::While { .. } | ExprKind::For { .. })
}

/// Whether the name of a local may mean another one at some point before `end`.
pub fn is_shadowed_before(function: Func<'_>, local: LocalId, end: u32) -> bool {
    let own = &function.body.locals[local];
    let is_between = |range: Range| own.range.start < range.start && range.start < end;
    function.body.locals.iter().any(|other| other.name == own.name && is_between(other.range))
}

/// Whether text that an edit would remove may hold a comment.
pub fn has_comment(text: &str) -> bool {
    text.contains("//") || text.contains("/*")
}

/// The events of the code in a range that run on the same thread as `beside`.
pub fn events_within(function: Func<'_>, range: Range, beside: EventId) -> Vec<EventId> {
    let is_within = |event: &EventId| {
        range.contains(function.body.range(function.events[*event].expr))
            && function.thread(*event) == function.thread(beside)
    };
    function.live_events().map(|(event, _)| event).filter(is_within).collect()
}
