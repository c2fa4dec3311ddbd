//! A pointer into a buffer, and the events that can move that buffer.

use std::cell::LazyCell;
use std::rc::Rc;

use sharecheck_analyzer::facts::pointers::{self, is_buffer_of_arrays};
use sharecheck_analyzer::flow::{EventId, Path, Root, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::types::Ty;

use super::growth::{Growth, growths_by_buffer};
use super::paths;
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::wording;

/// A pointer into a buffer that the function grows.
#[derive(Clone)]
pub struct BufferPointer<'a> {
    pub function: Func<'a>,
    pub value: ValueId,
    pub taken: EventId,
    pub buffer: Path,
    /// In evaluation order.
    pub growths: Rc<[Growth]>,
}

impl<'a> BufferPointer<'a> {
    pub fn all_in(context: &Context<'_>, function: Func<'a>) -> Vec<Self> {
        let growths = LazyCell::new(|| growths_by_buffer(&context.facts.concurrency, function));
        let mut pointers = Vec::new();
        for value in pointers::all_in(function) {
            if let Some(buffer) = buffer_around(function, value)
                && (is_taken_from(function, value, buffer)
                    || is_given_by_callee(function, value, buffer))
                && let Some(growths) = growths.get(&buffer).cloned()
            {
                let taken = function.values[value].at;
                pointers.push(Self { function, value, taken, buffer, growths });
            }
        }
        pointers
    }

    /// The growths that may lie between two events, to judge by their order and their loops alone.
    pub fn growths_between(&self, start: EventId, end: EventId) -> &[Growth] {
        let earliest = |event| paths::earliest_reachable(self.function, event);
        let first = self.growths.partition_point(|growth| growth.event < earliest(start));
        let later = &self.growths[first..];
        &later[..later.partition_point(|growth| earliest(growth.event) <= end)]
    }

    pub fn report_stale(&self, context: &Context<'_>, primary: Label, growth: Growth) -> Finding {
        let name = wording::describe(self.function, self.buffer);
        let message = format!("a pointer into `{name}` is used after `{name}` may have moved");
        let taken = Label::new(self.function.value_span(self.value), "the pointer is taken here");
        let moved = growth.labels(self.function, "this can move the buffer");
        context.finding(self.function, message, primary).story([taken].into_iter().chain(moved), [])
    }
}

fn buffer_around(function: Func<'_>, pointer: ValueId) -> Option<Path> {
    let innermost = function.path(pointer).collection()?;
    let outer = innermost.collection().filter(|&it| is_buffer_of_arrays(function, pointer, it));
    Some(outer.unwrap_or(innermost))
}

fn is_taken_from(function: Func<'_>, pointer: ValueId, buffer: Path) -> bool {
    function.sources(pointer).any(|source| {
        function.path(source) == buffer && function.ty(source).pointee().class() == Class::Buffer
    })
}

/// Whether a callee returned a pointer to an element that lies in a field's buffer itself. One that
/// also grows the buffer has a finding of its own.
fn is_given_by_callee(function: Func<'_>, pointer: ValueId, buffer: Path) -> bool {
    let Some(field) = buffer.steps.last().and_then(|step| step.field_id()) else { return false };
    let ValueKind::Call(call) = function.values[function.first_source(pointer)].kind else {
        return false;
    };
    let ty = function.types.of_field(field);
    let is_inline = ty.element() == Ty::NUMBER || ty.element().adt().is_some();
    let grows = |effect: &Effect| effect.path == buffer && effect.kind.changes(Actions::GROWS);
    ty.class() == Class::Buffer
        && is_inline
        && function.path(pointer).parent() == Some(buffer)
        // Bytes may be seen as any type, but a pointer out of a struct may lead elsewhere.
        && (ty.element() == Ty::NUMBER || function.ty(pointer).arg(0) == ty.element())
        && !function.effects_at(call).iter().any(grows)
}

/// Whether an event starts a round of a loop that makes the value at `path` anew.
pub fn renews(function: Func<'_>, event: EventId, path: Path) -> bool {
    let Root::Fresh(root) = path.root else { return false };
    let region = function.events[event].region;
    function.loop_form(region).is_some()
        && function.regions[region].first == event
        && function.is_in(function.values[root].at, region)
}
