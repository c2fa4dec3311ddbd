//! What a body spells out, where the flow has no event for it.

use rustc_hash::FxHashSet;

use super::Func;
use crate::base::Symbol;
use crate::flow::{EventId, EventKind, Region, ValueId, ValueKind};
use crate::models::names;
use crate::syntax::{ExprId, ExprKind};

/// A call of a method, or of a function by its path.
#[derive(Clone, Copy)]
pub struct WrittenCall<'a> {
    function: Func<'a>,
    pub expr: ExprId,
    pub name: Symbol,
    pub receiver: Option<ValueId>,
    args: &'a [ExprId],
}

impl WrittenCall<'_> {
    pub fn ends_with_closure(self) -> bool {
        let last = self.args.last().map(|&last| self.function.body.kind(last));
        matches!(last, Some(ExprKind::Closure(_)))
    }

    /// `drain(..)`.
    pub fn drains_all(self) -> bool {
        let is_full = |it| {
            matches!(self.function.body.kind(it), ExprKind::Range { start: None, end: None, .. })
        };
        self.name == names::DRAIN && matches!(*self.args, [range] if is_full(range))
    }

    /// The call before it in a chain.
    pub fn called_on(self) -> Option<Self> {
        self.function.written_call(self.function.body.method(self.expr)?.receiver)
    }

    /// The arguments after the receiver, with a closure's result in place of the closure.
    pub fn given(self) -> impl Iterator<Item = ValueId> {
        self.args.iter().map(move |&argument| self.function.result_of_argument(argument))
    }
}

impl<'a> Func<'a> {
    /// The value of an argument, or what it has returned if it is a closure or names a function.
    pub fn result_of_argument(self, argument: ExprId) -> ValueId {
        let of_call = || {
            self.live_events().find_map(|(_, event)| match event.kind {
                EventKind::Call { result, .. } if event.expr == argument => Some(result),
                _ => None,
            })
        };
        let value = self.value_of(argument);
        match (self.body.kind(argument), self.values[value].kind) {
            (ExprKind::Closure(closure), _) => self.value_of(closure.body),
            (ExprKind::Path(_), ValueKind::Thunk(_)) if let Some(result) = of_call() => result,
            _ => value,
        }
    }

    pub fn written_calls(self) -> impl Iterator<Item = WrittenCall<'a>> {
        self.body.all_exprs().filter_map(move |(expr, _)| self.written_call(expr))
    }

    pub fn written_call(self, expr: ExprId) -> Option<WrittenCall<'a>> {
        let (name, receiver, args) = match self.body.kind(expr) {
            ExprKind::Method(call) => {
                (call.name, Some(self.value_of(call.receiver)), &call.args[..])
            }
            ExprKind::Call { callee, args }
                if let ExprKind::Path(path) = self.body.kind(*callee) =>
            {
                (path.name(), None, &args[..])
            }
            _ => return None,
        };
        Some(WrittenCall { function: self, expr, name, receiver, args })
    }

    /// What a `for` or an adaptor goes through, unless something leaves items out on the way, as
    /// `skip`, `filter` and a range do.
    pub fn whole_source_of(self, pass: ExprId) -> Option<ExprId> {
        let mut source = self.header_of(pass)?;
        loop {
            source = match self.body.kind(source) {
                ExprKind::Method(call) if names::GIVING_EVERY_ITEM.contains(&call.name) => {
                    call.receiver
                }
                ExprKind::Borrow { operand, .. } => *operand,
                ExprKind::Index { .. } => return None,
                _ => return Some(source),
            };
        }
    }

    /// The direction of an assignment such as `n += 1` or `n = n.saturating_sub(1)`.
    pub fn counts_up(self, event: EventId) -> Option<bool> {
        let ExprKind::Assign { target, value, compound } = *self.body.kind(self.events[event].expr)
        else {
            return None;
        };
        let (counter, given) = (self.text(target), self.text(value));
        let step = match compound {
            true => self.text(self.events[event].expr).strip_prefix(counter)?,
            false => given.strip_prefix(counter)?,
        };
        match step.trim_start() {
            step if names::STEPS_UP.has_prefix_of(step) => Some(true),
            step => names::STEPS_DOWN.has_prefix_of(step).then_some(false),
        }
    }

    /// The iterable of a `for`, or the receiver of an adaptor.
    pub fn header_of(self, pass: ExprId) -> Option<ExprId> {
        match self.body.kind(pass) {
            ExprKind::For { iterable, .. } => Some(*iterable),
            ExprKind::Method(call) => Some(call.receiver),
            _ => None,
        }
    }

    /// The `base` in `S { field, ..base }`.
    pub fn update_base(self, literal: ValueId) -> Option<ValueId> {
        let ValueKind::Aggregate(parts) = self.values[literal].kind else { return None };
        let ExprKind::Struct(written) = self.body.kind(self.values[literal].expr) else {
            return None;
        };
        written.rest.and(self.list(parts).last().copied())
    }

    pub fn is_method_call(self, event: EventId) -> bool {
        self.body.method(self.events[event].expr).is_some()
    }

    /// Whether the region is that of an adaptor whose closure is `move`.
    pub fn has_move_closure(self, adaptor: &Region) -> bool {
        let last = self.body.method(adaptor.expr).and_then(|call| call.args.last());
        last.is_some_and(|&it| matches!(self.body.kind(it), ExprKind::Closure(it) if it.is_move))
    }

    /// The locals and fields that an expression names: for `a.b.c` only the whole.
    pub fn places_named_in(self, whole: ExprId) -> impl Iterator<Item = ValueId> {
        let base = |(_, kind): (ExprId, &ExprKind)| match kind {
            ExprKind::Field { base, .. } => Some(*base),
            _ => None,
        };
        let bases: FxHashSet<_> = self.body.exprs_in(whole).filter_map(base).collect();
        let places = self.body.exprs_in(whole).filter(move |(expr, kind)| {
            matches!(kind, ExprKind::Local(_) | ExprKind::Field { .. }) && !bases.contains(expr)
        });
        places.map(move |(expr, _)| self.value_of(expr))
    }
}
