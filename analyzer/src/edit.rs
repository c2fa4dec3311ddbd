//! Builds edits out of the user's own source.

use crate::Func;
use crate::finding::{Applicability, Edit, Suggestion};
use crate::flow::{ValueId, ValueKind};
use crate::models::Class;
use crate::program::CloneKind;
use crate::source::Range;
use crate::syntax::{ExprId, ExprKind, Pat, StatementKind};
use crate::ty::{Head, Ty};

impl Suggestion {
    /// Machine-applicable if `safe`, and otherwise only shown.
    pub fn new(mut edits: Vec<Edit>, safe: bool) -> Self {
        edits.sort_by_key(|edit| edit.span);
        let applicability =
            if safe { Applicability::MachineApplicable } else { Applicability::MaybeIncorrect };
        Self { edits, applicability }
    }

    /// Leaves a decision to the user.
    pub fn sketch(edits: Vec<Edit>) -> Self {
        Self { applicability: Applicability::HasPlaceholders, ..Self::new(edits, false) }
    }
}

impl Func<'_> {
    pub fn replace(self, range: Range, text: impl Into<String>) -> Edit {
        Edit { span: self.at(range), text: text.into() }
    }

    /// The text of an expression, fit to have a method called on it.
    pub fn as_receiver(self, expr: ExprId) -> String {
        match self.kind(expr) {
            ExprKind::Local(_)
            | ExprKind::Path(_)
            | ExprKind::Literal(_)
            | ExprKind::Field { .. }
            | ExprKind::Index { .. }
            | ExprKind::Call { .. }
            | ExprKind::Method(_)
            | ExprKind::Try(_)
            | ExprKind::Await(_) => self.text(expr).to_owned(),
            _ => format!("({})", self.text(expr)),
        }
    }

    /// `base`, or a variation of it that hides no name in this body.
    pub fn unused_name(self, base: &str) -> String {
        let text = self.text(self.body.root);
        let is_taken = |name: &String| {
            text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
                || self.body.locals.iter().any(|local| local.name == *name)
        };
        let mut names =
            std::iter::once(base.to_owned()).chain((2..).map(|number| format!("{base}_{number}")));
        names.find(|name| !is_taken(name)).unwrap_or_default()
    }

    /// The statement or tail that is exactly this expression, or that binds it, and its block.
    pub fn statement_of(self, expr: ExprId) -> Option<(Range, ExprId)> {
        let (block, ExprKind::Block(parent)) = self.exprs_around(expr).next()? else { return None };
        let statement = parent.statements.iter().find(|statement| match statement.kind {
            StatementKind::Expr(inner) | StatementKind::Let { value: Some(inner), .. } => {
                inner == expr
            }
            StatementKind::Let { .. } => false,
        });
        let range = statement
            .map(|statement| statement.range)
            .or((parent.tail == Some(expr)).then(|| self.range(expr)))?;
        Some((range, block))
    }

    /// The innermost statement or tail that an expression is part of.
    pub fn statement_around(self, expr: ExprId) -> Option<Range> {
        let mut enclosing =
            std::iter::once(expr).chain(self.exprs_around(expr).map(|(outer, _)| outer));
        enclosing.find_map(|outer| self.statement_of(outer)).map(|(statement, _)| statement)
    }

    /// Puts a statement on a line of its own before another.
    pub fn insert_before(self, statement: Range, text: &str) -> Edit {
        let before = self.source_text(Range { start: 0, end: statement.start });
        let (earlier, line) = before.rsplit_once('\n').unwrap_or(("", before));
        let newline = if earlier.ends_with('\r') { "\r\n" } else { "\n" };
        let gap = if line.trim().is_empty() { format!("{newline}{line}") } else { " ".to_owned() };
        self.replace(statement.at_start(), format!("{text}{gap}"))
    }

    /// Binds the header of a `match`, `if let` or `for` in a statement before it, which ends the
    /// temporaries in it. Safe when the value borrows nothing.
    pub fn hoist_header(self, construct: ExprId) -> Option<Suggestion> {
        let (header, name) = match *self.kind(construct) {
            ExprKind::Match { scrutinee, .. } => (scrutinee, "value"),
            ExprKind::For { iterable, .. } => (iterable, "items"),
            ExprKind::If { condition, .. }
                if let ExprKind::Let { value, .. } = self.kind(condition) =>
            {
                (*value, "value")
            }
            _ => return None,
        };
        let (statement, _) = self.statement_of(construct)?;
        let (value, name) = (self.value_of(header), self.unused_name(name));
        let ty = self.ty(value);
        let lends = ty.payload().is_ref() || ty.payload().class().is_guard();
        let (suffix, safe) = match (self.is_self_contained(header, value), ty.class()) {
            (true, _) => ("", true),
            (false, Class::Option) if ty.arg(0).is_ref() => (".cloned()", false),
            (false, Class::Option) if lends => (".map(|found| found.clone())", false),
            (false, Class::Iterator) if ty.arg(0).is_ref() => {
                (".cloned().collect::<Vec<_>>()", false)
            }
            _ => return None,
        };
        let text =
            if suffix.is_empty() { self.text(header).to_owned() } else { self.as_receiver(header) };
        let text = match self.kind(header) {
            ExprKind::Block(block)
                if let (Some(tail), [], false) =
                    (block.tail, &*block.statements, block.is_unsafe) =>
            {
                let bare = text.trim_start_matches('{').trim_end_matches('}').trim();
                if bare == self.text(tail) { bare.to_owned() } else { text }
            }
            _ => text,
        };
        let binding = self.insert_before(statement, &format!("let {name} = {text}{suffix};"));
        Some(Suggestion::new(vec![binding, self.replace(self.range(header), name)], safe))
    }

    fn is_self_contained(self, expr: ExprId, value: ValueId) -> bool {
        let is_place = matches!(
            self.kind(expr),
            ExprKind::Deref(_) | ExprKind::Field { .. } | ExprKind::Index { .. }
        );
        let is_range = matches!(self.values[value].kind, ValueKind::Range { .. });
        let may_borrow = |ty: Ty| match ty.head() {
            Head::Adt(adt) => !self.program.adts[adt].syntax.generics.lifetimes.is_empty(),
            Head::Model(family) => matches!(
                family.class,
                Class::Guard(..) | Class::Iterator | Class::Future | Class::Other
            ),
            Head::Bool | Head::Number | Head::Tuple => false,
            _ => true,
        };
        // A pattern that binds by `ref mut` would need the new variable to be `mut`.
        let binds_by_ref =
            self.body.pats.iter().any(|pat| matches!(pat, Pat::Bind { by_ref: true, .. }));
        let is_copy = matches!(self.ty(value).head(), Head::Bool | Head::Number);
        !binds_by_ref
            && (is_range || (!is_place || is_copy) && !self.ty(value).mentions(&may_borrow))
    }

    /// Whether the type is known to implement `Clone`.
    pub fn is_clone(self, ty: Ty) -> bool {
        let args_are = || ty.args().iter().all(|arg| self.is_clone(*arg));
        match ty.head() {
            Head::Bool | Head::Number | Head::Ref { mutable: false } => true,
            Head::Tuple => args_are(),
            Head::Adt(adt) => self.program.clone_kind(adt) != CloneKind::NotClone && args_are(),
            Head::Model(family) => match family.class {
                Class::Shared => true,
                _ if family == self.program.known.string => true,
                Class::Option | Class::Buffer | Class::Set | Class::Map => {
                    !ty.args().is_empty() && args_are()
                }
                _ => false,
            },
            _ => false,
        }
    }
}
