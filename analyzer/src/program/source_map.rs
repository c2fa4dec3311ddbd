//! Where the parts of a flow are in the source.

use super::Func;
use crate::base::{Range, Span};
use crate::flow::{Event, EventId, EventKind, GuardId, ValueId, ValueKind};
use crate::syntax::{ExprId, ExprKind};

impl<'a> Func<'a> {
    pub fn at(self, range: Range) -> Span {
        Span::new(self.file, range)
    }

    pub fn source_text(self, range: Range) -> &'a str {
        self.defs.workspace.files[self.file].text.get(range.bytes()).unwrap_or_default()
    }

    pub fn text(self, expr: ExprId) -> &'a str {
        self.source_text(self.body.range(expr))
    }

    /// Whether one expression is written inside another, or is that one.
    pub fn contains(self, outer: ExprId, inner: ExprId) -> bool {
        self.body.contains(outer, inner)
    }

    /// Whether an event belongs to a `?`.
    pub fn is_question_mark(self, event: EventId) -> bool {
        matches!(self.body.kind(self.events[event].expr), ExprKind::Try(_))
    }

    /// The name of the method whose call gave a value.
    pub fn method_behind(self, value: ValueId) -> Option<&'static str> {
        Some(self.body.method(self.values[value].expr)?.name.as_str())
    }

    /// What the method whose call gave a value was called on.
    pub fn receiver_behind(self, value: ValueId) -> Option<ValueId> {
        Some(self.value_of(self.body.method(self.values[value].expr)?.receiver))
    }

    /// One line of an expression: of a long chain its last call, of anything else the first line.
    pub fn span(self, expr: ExprId) -> Span {
        let mut range = self.body.range(expr);
        let is_long = |range: Range| self.source_text(range).contains('\n');
        match self.body.kind(expr) {
            ExprKind::Await(_) if self.body.macro_line(expr).is_some() => {}
            ExprKind::Method(call) if is_long(Range { end: call.name_range.end, ..range }) => {
                range.start = call.name_range.start
            }
            ExprKind::Await(_) if is_long(range) => {
                range.start = range.end.saturating_sub("await".len() as u32)
            }
            _ => {}
        }
        let line = self.source_text(range).lines().next().unwrap_or_default().trim_end();
        self.part_of(expr, Range { end: range.start + line.len() as u32, ..range })
    }

    fn part_of(self, expr: ExprId, range: Range) -> Span {
        Span { in_macro: self.body.macro_line(expr), ..self.at(range) }
    }

    pub fn name_span(self) -> Span {
        self.at(self.syntax.name_range)
    }

    /// The name of a parameter, unless it is a pattern.
    pub fn param_span(self, index: u32) -> Option<Span> {
        Some(self.at(self.body.param_local(index)?.range))
    }

    pub fn event_span(self, event: EventId) -> Span {
        let Event { kind, expr, .. } = self.events[event];
        // No expression drops a parameter at the end of the body.
        if let EventKind::Implied { value, .. } = kind
            && let ValueKind::Param(index) = self.values[value].kind
            && expr == self.body.root
        {
            return self.param_span(index).unwrap_or(self.name_span());
        }
        self.span(expr)
    }

    /// The name of the method that an event calls, or else its whole expression.
    pub fn call_span(self, event: EventId) -> Span {
        let expr = self.events[event].expr;
        match self.body.method(expr) {
            Some(call) if self.body.macro_line(expr).is_none() => self.at(call.name_range),
            _ => self.event_span(event),
        }
    }

    /// What an event returns or evaluates, without the blocks and the `return` around it.
    pub fn result_span(self, event: EventId) -> Span {
        self.span(self.body.tail_of(self.events[event].expr))
    }

    pub fn value_span(self, value: ValueId) -> Span {
        self.span(self.values[value].expr)
    }

    pub fn guard_span(self, guard: GuardId) -> Span {
        let guard = &self.guards[guard];
        guard.param.and_then(|index| self.param_span(index)).unwrap_or(self.span(guard.expr))
    }
}
