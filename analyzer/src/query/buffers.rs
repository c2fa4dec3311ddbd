//! How collections are made, sized, emptied and filled again.

use crate::Func;
use crate::flow::{EventId, EventKind, ModelledCall, Path, Root, ValueId, ValueKind};
use crate::models::{Actions, Class};
use crate::syntax::{ExprId, ExprKind, Literal};
use crate::ty::Ty;
use crate::words::is_one_of;

impl Func<'_> {
    /// Whether capacity was set aside for a buffer before this event, here or where it is made.
    pub fn has_reserved(self, buffer: ValueId, before: EventId) -> bool {
        let path = self.path(buffer);
        let is_presized = |function: Func<'_>, value| {
            function.producer(function.origin(value), Actions::RESERVES).is_some()
        };
        let reserves =
            |call: ModelledCall<'_>| call.event < before && self.path(call.target) == path;
        is_presized(self, buffer)
            || self.calls_that(Actions::RESERVES).any(reserves)
            || self
                .exprs()
                .any(|(expr, _)| self.method(expr).is_some_and(|call| call.name == "capacity"))
            || path.last_field().is_some_and(|field| {
                self.analysis
                    .stored_values(field)
                    .any(|(function, _, value)| is_presized(function, value))
            })
    }

    /// Whether some decision depends on the length or capacity of this buffer.
    pub fn checks_size(self, buffer: Path) -> bool {
        let is_size = |input: ValueId| {
            self.operands(input).iter().any(|&of| self.path(of) == buffer)
                && self.ty(input) == Ty::NUMBER
        };
        self.live_events().any(|(_, event)| matches!(event.kind, EventKind::Assume { value, .. } if self.depends_on(value, is_size)))
    }

    /// Whether this event starts a round of a loop in which the value at `path` is made.
    pub fn renews(self, event: EventId, path: Path) -> bool {
        let Root::Fresh(root) = path.root else { return false };
        let region = self.events[event].region;
        self.loop_form(region).is_some()
            && self.regions[region].first == event
            && self.is_in(self.values[root].at, region)
    }

    /// An expression that measures or iterates the source of an `append` while it must be empty,
    /// and the part of it that names the source.
    pub fn reading_of_emptied(self, append: ModelledCall<'_>) -> Option<(ExprId, ExprId)> {
        let (path, guard) = (self.path(append.args[1]), self.values[append.args[1]].guard);
        let may_refill = |event: EventId| {
            let touches = |value: &ValueId| path.starts_with(self.path(*value));
            event != append.event
                && match self.modelled(event) {
                    Some(call) if !call.actions.intersects(Actions::CHANGES) => false,
                    _ => self.targets_of(event).iter().any(touches),
                }
        };
        let after = self.exprs().skip(self.events[append.event].expr.index());
        after.take(2000).find_map(|(expr, kind)| {
            let (reading, source) = match kind {
                ExprKind::Method(call)
                    if is_one_of(&call.name, "len is_empty iter into_iter first last") =>
                {
                    (expr, call.receiver)
                }
                ExprKind::For { iterable, .. } if self.method(*iterable).is_none() => {
                    (*iterable, *iterable)
                }
                _ => return None,
            };
            let value = self.value_of(source);
            if self.path(value) != path || self.values[value].guard != guard || !path.is_definite()
            {
                return None;
            }
            let at = match kind {
                ExprKind::For { .. } => {
                    self.regions.iter().find(|region| region.expr == expr)?.first
                }
                _ => self.values[self.value_of(expr)].at,
            };
            let is_asserted = self.is_in_assertion(expr);
            let is_refilled = at != append.event
                && (may_refill(at)
                    || self.find_before(at, may_refill, |event| event == append.event).is_some());
            (self.dominates(append.event, at)
                && self.thread(at) == self.thread(append.event)
                && !is_asserted
                && !is_refilled)
                .then_some((reading, source))
        })
    }

    /// What an event is given to work on: the arguments of a call, or the target of an assignment.
    pub fn targets_of(self, event: EventId) -> Vec<ValueId> {
        match self.events[event].kind {
            EventKind::Assign { target, .. } => vec![target],
            _ => self.arguments(event).to_vec(),
        }
    }

    /// Each collection of clones of one value, by the expression that makes it, and that value.
    pub fn repetitions(self) -> impl Iterator<Item = (ExprId, ValueId)> {
        let is_many = move |count: ValueId| {
            !matches!(self.values[count].kind, ValueKind::Literal(Literal::Int(0 | 1)))
        };
        let literals = self.flow.values.iter().filter_map(move |value| match value.kind {
            ValueKind::Repeat { value: element, count }
                if is_many(count) && value.ty.class() == Class::Buffer =>
            {
                Some((value.expr, element))
            }
            _ => None,
        });
        let calls = self.flow.calls_that(Actions::REPEATS).filter_map(move |call| {
            let element = if call.actions.contains(Actions::GROWS) {
                *call.args.last()?
            } else {
                call.target
            };
            Some((self.events[call.event].expr, element))
        });
        literals.chain(calls)
    }

    /// Whether a value is made right where it is used, out of no existing handle.
    pub fn is_new_handle(self, value: ValueId) -> bool {
        let is_existing = |input: ValueId| {
            let ty = self.ty(input).without_refs();
            let is_named = self.bindings.iter().any(|binding| binding.value == input)
                || self.path(input).is_outer();
            is_named && (self.program.has_handle(ty) || self.program.is_handle(ty))
        };
        self.values[value].kind != ValueKind::Failure
            && !self.path(value).is_outer()
            && !self.depends_on(value, is_existing)
    }
}
