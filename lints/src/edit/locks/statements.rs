//! Runs of statements, and edits that put a variable around one.

use sharecheck_analyzer::base::{Range, Symbol};
use sharecheck_analyzer::defs::{Namespace, Res};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{BinaryOp, ExprId, ExprKind, NamePath, StatementKind};

use super::{around_since, is_place, parent};
use crate::edit;
use crate::finding::Edit;

const INDENT: &str = "    ";

/// Neighbouring statements of one block, of which the last may be its tail.
#[derive(Clone)]
pub struct Run<'a> {
    pub block: ExprId,
    pub range: Range,
    /// Without the tail.
    pub statements: Vec<&'a StatementKind>,
    pub tail: Option<ExprId>,
    /// Nothing follows in the block.
    pub is_last: bool,
    /// Only comments stand between its statements: no attribute and no item.
    pub is_unbroken: bool,
}

impl<'a> Run<'a> {
    /// The shortest run that has both expressions, if a statement can be put before it.
    pub fn between(function: Func<'a>, first: ExprId, last: ExprId) -> Option<Self> {
        let body = function.body;
        let (id, block) = body.exprs_around(first).find_map(|(outer, kind)| match kind {
            ExprKind::Block(block) if body.contains(outer, last) => Some((outer, block)),
            _ => None,
        })?;
        let statements = block.statements.iter().map(|statement| statement.range);
        let ranges: Vec<_> = statements.chain(block.tail.map(|tail| body.range(tail))).collect();
        let position = |expr| ranges.iter().position(|range| range.contains(body.range(expr)));
        let (from, to) = (position(first)?, position(last)?);
        let gap_before = |index: usize| {
            let start = if index == 0 { body.range(id).start } else { ranges[index - 1].end };
            without_comments(function.source_text(Range { start, end: ranges[index].start }))
        };
        // An attribute or a parenthesis would end up on the new statement.
        let gap = gap_before(from);
        let is_bare = gap.ends_with(['{', ';', '}']) || gap.is_empty() && from > 0;
        if from > to || !is_bare {
            return None;
        }
        let own = block.statements.iter().take(to + 1).skip(from);
        Some(Self {
            block: id,
            range: ranges[from].to(ranges[to]),
            statements: own.map(|statement| &statement.kind).collect(),
            tail: if to == block.statements.len() { block.tail } else { None },
            is_last: to + 1 == ranges.len(),
            is_unbroken: (from + 1..=to).all(|index| gap_before(index).is_empty()),
        })
    }

    pub fn declares_locals(&self) -> bool {
        self.statements.iter().any(|kind| matches!(kind, StatementKind::Let { .. }))
    }

    /// Whether a local that is declared before it ends right after it anyway.
    pub fn ends_its_block(&self) -> bool {
        self.is_last
            && (self.tail.is_some()
                || matches!(self.statements.last(), Some(StatementKind::Expr(_))))
    }

    /// The value of the `let` that it ends with, if a block around that would change nothing.
    pub fn last_initializer(&self, function: Func<'_>) -> Option<ExprId> {
        let (None, &&StatementKind::Let { value: Some(value), otherwise: None, pat }) =
            (self.tail, self.statements.last()?)
        else {
            return None;
        };
        let is_value = match function.body.kind(value) {
            ExprKind::Cfg { .. } | ExprKind::Borrow { .. } => false,
            _ => !is_place(function, value) || super::uses::is_plain_name(function, pat),
        };
        // At the start of a statement, `match … {}.len()` or `{ … } + 1` would be cut in two.
        let text = function.text(value);
        let is_cut = function.body.exprs_in(value).any(|(inner, kind)| {
            inner != value
                && text.starts_with(function.text(inner))
                && matches!(kind, ExprKind::Block(_) | ExprKind::If { .. } | ExprKind::Match { .. })
        });
        if is_value && !is_cut { Some(value) } else { None }
    }

    /// Whether a task may be suspended later in the block. The compiler then counts a variable as
    /// part of the future even after `drop`, which can keep the future from being `Send`.
    pub fn may_await_afterwards(&self, function: Func<'_>) -> bool {
        let body = function.body;
        let is_async = function.syntax.is_async
            || body.exprs_around(self.block).any(|(_, kind)| matches!(kind, ExprKind::Async(_)));
        let may_await = |(expr, kind): (ExprId, &ExprKind)| {
            body.range(expr).start >= self.range.end
                && matches!(kind, ExprKind::Await(_) | ExprKind::Select(_) | ExprKind::Macro(_))
        };
        is_async && body.exprs_in(self.block).any(may_await)
    }
}

fn without_comments(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        rest = if rest.starts_with("//") {
            rest.split_once('\n').map_or("", |(_, after)| after)
        } else if rest.starts_with("/*") {
            rest.split_once("*/").map_or("", |(_, after)| after)
        } else {
            code.push(first);
            &rest[first.len_utf8()..]
        };
    }
    code.trim().to_owned()
}

/// Whether an expression is evaluated exactly once whenever the code from `start` on is.
pub fn is_always_evaluated(function: Func<'_>, expr: ExprId, start: u32) -> bool {
    let has = |part: ExprId| function.contains(part, expr);
    around_since(function, expr, start).all(|(_, kind)| match kind {
        ExprKind::If { condition, .. } => has(*condition),
        ExprKind::Match { scrutinee, .. } | ExprKind::Matches { scrutinee, .. } => has(*scrutinee),
        ExprKind::For { iterable, .. } => has(*iterable),
        ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, left, .. } => has(*left),
        ExprKind::Block(block) => {
            block.statements.is_empty() && !block.is_unsafe && block.label.is_none()
        }
        ExprKind::Macro(call) => {
            names::EAGER_MACROS.contains(&call.name) || names::WRITING_MACROS.contains(&call.name)
        }
        ExprKind::Loop { .. }
        | ExprKind::While { .. }
        | ExprKind::Closure(_)
        | ExprKind::Async(_)
        | ExprKind::Select(_)
        | ExprKind::Cfg { .. } => false,
        _ => true,
    })
}

/// Whether the expression is all of a `match` arm or a closure, where a block can take its place.
pub fn is_bare_body(function: Func<'_>, expr: ExprId) -> bool {
    match parent(function, expr) {
        Some((_, ExprKind::Match { arms, .. })) => arms.iter().any(|arm| arm.body == expr),
        Some((_, ExprKind::Closure(_))) => true,
        _ => false,
    }
}

/// Whether `drop` is the one of the prelude.
pub fn has_standard_drop(function: Func<'_>) -> bool {
    let path = NamePath {
        global: false,
        segments: [Symbol::from(names::DROP)].into(),
        args: None,
        of_trait: None,
    };
    let module = function.defs.functions[function.id].module;
    let found = function.defs.resolve(module, &path, Namespace::Value);
    matches!(found, Some(Res::Outside(item)) if function.defs.models.function(item).is_some())
        && function.body.locals.iter().all(|local| local.name != names::DROP)
}

/// The line break that the file uses, and the indentation of the line that has this position.
fn line_start(function: Func<'_>, position: u32) -> (&'static str, String) {
    let before = function.source_text(Range { start: 0, end: position });
    let (earlier, line) = before.rsplit_once('\n').unwrap_or(("", before));
    let newline = if earlier.ends_with('\r') { "\r\n" } else { "\n" };
    (newline, line.chars().take_while(|c| c.is_whitespace()).collect())
}

/// Puts a statement after a run, behind any comment that ends its last line.
pub fn insert_after(function: Func<'_>, run: &Run<'_>, text: &str) -> Edit {
    let block_end = function.body.range(run.block).end;
    let rest = function.source_text(Range { start: run.range.end, end: block_end });
    let line = rest.lines().next().unwrap_or_default();
    if !line.trim().is_empty() && !line.trim_start().starts_with("//") {
        return edit::replace(function, run.range.at_end(), format!(" {text}"));
    }
    let (newline, indent) = line_start(function, run.range.start);
    let end = run.range.end + line.len() as u32;
    edit::replace(function, Range { start: end, end }, format!("{newline}{indent}{text}"))
}

/// The text of a range after edits that lie inside it.
pub fn edited_text(function: Func<'_>, range: Range, edits: &[Edit]) -> String {
    let mut edits: Vec<_> = edits.iter().collect();
    edits.sort_by_key(|edit| edit.span);
    let (mut text, mut start) = (String::new(), range.start);
    for edit in edits {
        text += function.source_text(Range { start, end: edit.span.range.start });
        text += &edit.text;
        start = edit.span.range.end;
    }
    text + function.source_text(Range { start, end: range.end })
}

/// A block of these parts, each on a new line, for a place on the line of `position`.
pub fn block_of(function: Func<'_>, position: u32, parts: &[&str]) -> String {
    let (newline, indent) = line_start(function, position);
    let step = if indent.starts_with('\t') { "\t" } else { INDENT };
    let mut text = "{".to_owned();
    for part in parts {
        text += &format!("{newline}{indent}{step}{}", indented(part, step));
    }
    text + newline + &indent + "}"
}

/// Code with every line but the first moved right, unless a string may span lines.
fn indented(code: &str, step: &str) -> String {
    let may_open_a_string = |line: &str| {
        line.matches('"').count() % 2 == 1 || line.contains("\\\"") || line.contains("#\"")
    };
    if code.lines().any(may_open_a_string) {
        return code.to_owned();
    }
    let mut text = String::new();
    for line in code.split_inclusive('\n') {
        if !text.is_empty() && !line.trim().is_empty() {
            text += step;
        }
        text += line;
    }
    text
}
