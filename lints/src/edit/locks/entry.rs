//! Inserts through `entry`, so that an entry that appeared since a check is kept.

use sharecheck_analyzer::base::Range;
use sharecheck_analyzer::facts::locked_access::StaleUse;
use sharecheck_analyzer::models::{Class, LockKind, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind, LocalId, MethodCall, StatementKind};
use sharecheck_analyzer::types::{Head, Ty};

use super::acquisition::{Acquisition, guard_at, is_fixed_place};
use super::conduct::{self, Conduct};
use super::statements::Run;
use super::{events_within, has_comment, locals_in, mentions, parent, type_of, uses};
use crate::edit;
use crate::finding::{Applicability, Suggestion};

/// `map.insert(key, value);` as a statement of its own.
struct Insert<'a> {
    expr: ExprId,
    call: &'a MethodCall,
    key: ExprId,
    value: ExprId,
}

pub fn insert_through_entry(function: Func<'_>, stale: StaleUse) -> Option<Suggestion> {
    let expr = function.events[function.modelled(stale.access.event)?.event].expr;
    let call = function.body.method(expr)?;
    let &[key, value] = &call.args[..] else { return None };
    let map = type_of(function, call.receiver).pointee();
    if !map.class().is_map() || !uses::is_thrown_away(function, expr) {
        return None;
    }
    let insert = Insert { expr, call, key, value };
    if has_comment(function.source_text(insert.method_range(function))) {
        return None;
    }
    instead_of_test(function, stale, &insert).or_else(|| keeping_the_winner(function, map, &insert))
}

impl Insert<'_> {
    fn method_range(&self, function: Func<'_>) -> Range {
        self.call.name_range.to(function.body.range(self.expr))
    }
}

/// Replaces `if !map.contains_key(&key) { map.insert(key, value); }` as a whole.
fn instead_of_test(function: Func<'_>, stale: StaleUse, insert: &Insert<'_>) -> Option<Suggestion> {
    let body = function.body;
    let (block_id, ExprKind::Block(block)) = parent(function, insert.expr)? else {
        return None;
    };
    let (test, &ExprKind::If { condition, otherwise: None, .. }) = parent(function, block_id)?
    else {
        return None;
    };
    let ExprKind::Not(lookup) = *body.kind(condition) else { return None };
    let lookup = body.method(lookup).filter(|it| names::PRESENCE_TESTS.contains(&it.name))?;
    let run = Run::between(function, test, test)?;
    let own = Run::between(function, insert.expr, insert.expr)?;
    let is_whole_statement = run.tail == Some(test)
        || matches!(run.statements[..], [&StatementKind::Expr(only)] if only == test);
    let around =
        [Range { end: own.range.start, ..run.range }, Range { start: own.range.end, ..run.range }];
    let is_used_in_insert = |local| locals_in(function, insert.expr).contains(local);
    if !is_whole_statement
        || block.statements.len() != 1
        || block.tail.is_some()
        || around.iter().any(|&range| has_comment(function.source_text(range)))
        || !locals_in(function, condition).iter().all(is_used_in_insert)
        || !is_same_map(function, stale, lookup, insert.call)
        || !is_plain_key(function, insert.key)
        || !can_run_in_entry(function, stale, insert.value)
    {
        return None;
    }
    let start = Range { end: insert.call.name_range.start, ..body.range(insert.expr) };
    let [key, value] = [insert.key, insert.value].map(|expr| function.text(expr));
    let fill = match body.kind(insert.value) {
        ExprKind::Local(_) => format!("or_insert({value})"),
        _ => format!("or_insert_with(|| {value})"),
    };
    let text = format!("{}entry({key}).{fill};", function.source_text(start));
    Some(Suggestion::new(vec![edit::replace(function, run.range, text)], Applicability::Unsafe))
}

fn is_same_map(
    function: Func<'_>,
    stale: StaleUse,
    lookup: &MethodCall,
    insert: &MethodCall,
) -> bool {
    if stale.access.kind == LockKind::Sharded {
        return function.text(lookup.receiver) == function.text(insert.receiver);
    }
    let first = guard_at(function, stale.learnt).and_then(|it| Acquisition::of(function, it));
    let last = stale.access.guard.and_then(|it| Acquisition::of(function, it));
    first.zip(last).is_some_and(|(first, last)| first.is_spelled_like(function, last))
}

/// A key that can be evaluated whether the entry is there or not.
fn is_plain_key(function: Func<'_>, key: ExprId) -> bool {
    match function.body.method(key) {
        Some(call) => {
            names::UNIVERSAL_METHODS.contains(&call.name) && is_fixed_place(function, call.receiver)
        }
        None => is_fixed_place(function, key),
    }
}

/// Whether the value can be made in a closure, under the lock.
fn can_run_in_entry(function: Func<'_>, stale: StaleUse, value: ExprId) -> bool {
    let events = events_within(function, function.body.range(value), stale.access.event);
    let stays_inside = |(_, kind): (ExprId, &ExprKind)| match kind {
        ExprKind::Macro(call) => names::EAGER_MACROS.contains(&call.name),
        ExprKind::Try(_) | ExprKind::Await(_) | ExprKind::Return(_) | ExprKind::Select(_) => false,
        ExprKind::Break { .. } | ExprKind::Continue { .. } => false,
        _ => true,
    };
    conduct::of_events(function, events) < Conduct::Waits
        && function.body.exprs_in(value).all(stays_inside)
}

/// Turns `map.insert(key, handle.clone());` into a new `handle` that is whatever the map holds.
fn keeping_the_winner(function: Func<'_>, map: Ty, insert: &Insert<'_>) -> Option<Suggestion> {
    let body = function.body;
    let handle = cloned_local(function, insert.value)?;
    let ExprKind::Local(local) = *body.kind(handle) else { return None };
    let run = Run::between(function, insert.expr, insert.expr)?;
    let declaration = function.bindings.iter().find(|binding| binding.local == local)?;
    let mentions = mentions(function, local);
    let ty = type_of(function, handle);
    // With `dyn`, the map's type is not that of the local.
    let is_same_type = ty.class() == Class::Shared
        && map.element().class() == Class::Shared
        && map.element().arg(0).head() == ty.arg(0).head()
        && !matches!(ty.arg(0).head(), Head::Unknown | Head::Dyn(_) | Head::Callable);
    if !is_same_type
        || body.locals[local].mutable
        || edit::statement_of(function, declaration.initializer)?.1 != run.block
        || mentions.len() < 2
        || mentions[0] != handle
    {
        return None;
    }
    let (name, key) = (function.text(handle), function.text(insert.key));
    let start = Range { end: insert.call.name_range.start, ..body.range(insert.expr) };
    let lookup = format!("{}entry({key}).or_insert({name}).clone()", function.source_text(start));
    let edit = match body.kind(run.block) {
        ExprKind::Block(block) if is_returned_next(function, &run, block.tail, &mentions) => {
            edit::replace(function, run.range.to(body.range(mentions[1])), lookup)
        }
        _ => edit::replace_expr(function, insert.expr, format!("let {name} = {lookup}")),
    };
    Some(Suggestion::new(vec![edit], Applicability::Unsafe))
}

/// The `x` of `x.clone()` or `Arc::clone(&x)`.
fn cloned_local(function: Func<'_>, value: ExprId) -> Option<ExprId> {
    let body = function.body;
    match body.kind(value) {
        ExprKind::Method(call) if call.name == names::CLONE => Some(call.receiver),
        ExprKind::Call { callee, args } => match (body.kind(*callee), body.kind(*args.first()?)) {
            (ExprKind::Path(path), ExprKind::Borrow { operand, .. })
                if path.name() == names::CLONE =>
            {
                Some(*operand)
            }
            _ => None,
        },
        _ => None,
    }
}

/// Whether the function's value is the handle, right after the insert. A guard in that place may
/// outlive the locals, so the lock must not be reached through one.
fn is_returned_next(
    function: Func<'_>,
    insert: &Run<'_>,
    tail: Option<ExprId>,
    mentions: &[ExprId],
) -> bool {
    let body = function.body;
    let gap = Range { start: insert.range.end, end: body.range(mentions[1]).start };
    let [&StatementKind::Expr(expr)] = insert.statements[..] else { return false };
    let is_param = |local: &LocalId| body.locals[*local].range.start < body.range(body.root).start;
    insert.block == body.root
        && tail == Some(mentions[1])
        && function.source_text(gap).trim().is_empty()
        && body.method(expr).is_some_and(|it| locals_in(function, it.receiver).iter().all(is_param))
}
