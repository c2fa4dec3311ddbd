//! Suggests taking the pointer after the growth, by repeating its `let` there.

use sharecheck_analyzer::base::Range;
use sharecheck_analyzer::facts::pointers::{PointerUse, UseKind};
use sharecheck_analyzer::flow::{Binding, EventId};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind, LocalId};

use super::buffer::BufferPointer;
use crate::edit::{self, places};
use crate::finding::{Applicability, Suggestion};

/// Unsafe, since a growth can also shift what the pointer was meant to point at.
pub fn take_after_growth(
    pointer: &BufferPointer<'_>,
    uses: &[PointerUse],
    stale: EventId,
) -> Option<Suggestion> {
    let (function, body) = (pointer.function, pointer.function.body);
    let taken = function.values[pointer.value].expr;
    let binding = function.bindings.iter().find(|it| body.contains(it.initializer, taken))?;
    let root = repeatable_root(function, binding.initializer)?;
    let declaration = function.source_text(binding.statement);
    if body.locals[binding.local].mutable
        || declaration.contains(['\n', '/'])
        || !places::is_statement_boundary(function, binding.statement.start)
        || has_other_pointers(pointer)
        || uses.iter().any(|usage| usage.kind == UseKind::Replace)
    {
        return None;
    }

    let (target, block) = statement_after_growth(pointer, binding, function.events[stale].expr)?;
    let rest_of_block = target.to(body.range(block));
    let (earlier, later): (Vec<_>, Vec<_>) = mentions(function, binding.local)
        .partition(|&mention| body.range(mention).start < target.start);
    let last_use = uses.iter().map(|it| body.range(function.events[it.event].expr).end).max()?;
    let in_use = Range { start: target.start, end: last_use };
    let is_mended = later.iter().any(|&mention| target.contains(body.range(mention)))
        && later.iter().all(|&mention| rest_of_block.contains(body.range(mention)))
        && earlier.iter().all(|&mention| is_assigned_through(function, mention))
        && !grows_within(pointer, in_use);
    if !is_mended || !can_borrow_again(pointer, binding, root, target, block) {
        return None;
    }

    let mut edits = vec![edit::insert_before(function, target, declaration)];
    if earlier.is_empty() {
        edits.push(edit::replace(function, with_following_space(function, binding.statement), ""));
    }
    Some(Suggestion::new(edits, Applicability::Unsafe))
}

/// The variable that an expression takes a pointer from, if it does nothing else, and would give
/// the same offset at any time.
fn repeatable_root(function: Func<'_>, expr: ExprId) -> Option<LocalId> {
    let is_literal = |expr: ExprId| matches!(function.body.kind(expr), ExprKind::Literal(_));
    let inner = match function.body.kind(expr) {
        ExprKind::Local(local) => return Some(*local),
        ExprKind::Field { base, .. } => *base,
        ExprKind::Index { base, index } if is_literal(*index) => *base,
        ExprKind::Borrow { operand, .. } | ExprKind::Cast { operand, .. } => *operand,
        ExprKind::Block(block) if block.statements.is_empty() => block.tail?,
        ExprKind::Method(call)
            if names::POINTER_STEPS.contains(&call.name)
                && call.args.iter().all(|&arg| is_literal(arg)) =>
        {
            call.receiver
        }
        _ => return None,
    };
    repeatable_root(function, inner)
}

/// One finding stands for all pointers into a buffer, so the next would take its place.
fn has_other_pointers(pointer: &BufferPointer<'_>) -> bool {
    let function = pointer.function;
    function.unbindings().any(|other| {
        other != pointer.value && function.path(other).collection() == Some(pointer.buffer)
    })
}

fn grows_within(pointer: &BufferPointer<'_>, range: Range) -> bool {
    let function = pointer.function;
    let calls = pointer.growths.iter().map(|growth| function.events[growth.event].expr);
    calls.map(|call| function.body.range(call).end).any(|end| range.start < end && end <= range.end)
}

/// The outermost statement around a use in which the buffer does not grow, and its block.
fn statement_after_growth(
    pointer: &BufferPointer<'_>,
    binding: &Binding,
    used: ExprId,
) -> Option<(Range, ExprId)> {
    let function = pointer.function;
    let around = function.body.exprs_around(used).map(|(outer, _)| outer);
    let (statement, block) = (std::iter::once(used).chain(around))
        .filter_map(|expr| edit::statement_of(function, expr))
        .take_while(|(it, _)| binding.statement.end <= it.start && !grows_within(pointer, *it))
        .last()?;
    places::is_statement_boundary(function, statement.start).then_some((statement, block))
}

fn mentions(function: Func<'_>, local: LocalId) -> impl Iterator<Item = ExprId> {
    let all = function.body.all_exprs();
    all.filter(move |(_, kind)| matches!(kind, ExprKind::Local(it) if *it == local))
        .map(|(expr, _)| expr)
}

/// `*pointer = …`, which makes no other pointer.
fn is_assigned_through(function: Func<'_>, mention: ExprId) -> bool {
    let mut around = function.body.exprs_around(mention).map(|(_, kind)| kind);
    matches!(
        (around.next(), around.next()),
        (Some(ExprKind::Deref(_)), Some(ExprKind::Assign { .. }))
    )
}

/// Whether the `let` means the same, and compiles, before the statement `target` of `block`.
fn can_borrow_again(
    pointer: &BufferPointer<'_>,
    binding: &Binding,
    root: LocalId,
    target: Range,
    block: ExprId,
) -> bool {
    let (function, body) = (pointer.function, pointer.function.body);
    let has_own_unsafe = function.source_text(binding.statement).contains("unsafe");
    let mut between = Range { start: binding.statement.end, end: target.start };
    let around = std::iter::once((block, body.kind(block))).chain(body.exprs_around(block));
    for (outer, kind) in around.take_while(|(it, _)| !body.contains(*it, binding.initializer)) {
        match kind {
            ExprKind::Block(block) if !(block.is_unsafe && has_own_unsafe) => {}
            ExprKind::If { .. } | ExprKind::Match { .. } => {}
            // A later round comes between, too.
            ExprKind::For { .. } | ExprKind::While { .. } | ExprKind::Loop { .. } => {
                between.end = body.range(outer).end;
            }
            _ => return false,
        }
    }
    let hides_a_name = body.locals.iter().any(|local| {
        between.contains(local.range)
            && [root, binding.local].iter().any(|&it| body.locals[it].name == local.name)
    });
    !hides_a_name
        && body.all_exprs().all(|(expr, kind)| match kind {
            ExprKind::Local(local) if between.contains(body.range(expr)) => {
                let leads_to_buffer =
                    pointer.buffer.starts_with(function.path(function.value_of(expr)));
                if *local == root { leaves_no_borrow(pointer, expr) } else { !leads_to_buffer }
            }
            _ => true,
        })
}

/// Whether this mention of the buffer's variable measures something, or is a statement that grows
/// the buffer.
fn leaves_no_borrow(pointer: &BufferPointer<'_>, mention: ExprId) -> bool {
    let (function, body) = (pointer.function, pointer.function.body);
    let mut around = body.exprs_around(mention);
    let user = around.find(|(_, kind)| !matches!(kind, ExprKind::Field { .. }));
    let Some((expr, ExprKind::Method(call))) = user else { return false };
    let is_growth = pointer.growths.iter().any(|it| function.events[it.event].expr == expr);
    let is_statement = edit::statement_of(function, expr)
        .is_some_and(|(statement, _)| statement.start == body.range(expr).start);
    body.contains(call.receiver, mention)
        && (names::MEASURING_METHODS.contains(&call.name) || is_growth && is_statement)
}

/// A statement and the space after it, so that what follows takes its place.
fn with_following_space(function: Func<'_>, statement: Range) -> Range {
    let rest = function.source_text(statement.at_end().to(function.body.range(function.body.root)));
    Range { end: statement.end + (rest.len() - rest.trim_start().len()) as u32, ..statement }
}
