//! What an index ranges over, and what keeps two lengths equal.

use crate::Func;
use crate::flow::{EventId, EventKind, Path, Test, ValueId, ValueKind};
use crate::models::Actions;
use crate::syntax::BinaryOp;
use crate::words::has_word;

impl Func<'_> {
    /// The collection or iterator whose length bounds an index at this event.
    pub fn ranges_over(self, event: EventId, index: ValueId) -> Option<ValueId> {
        let index = self.origin(index);
        if let ValueKind::Position(over) = self.values[index].kind {
            return Some(over);
        }
        self.conditions(event).take(8).find_map(|(at, value, test)| match self.values[value].kind {
            ValueKind::Binary(BinaryOp::Order, counter, limit)
                if counter == index && test == Test::True =>
            {
                let is_loop_test = self.loop_form(self.events[at].region).is_some();
                if let ValueKind::Length(over) = self.values[limit].kind {
                    is_loop_test.then_some(over)
                } else {
                    None
                }
            }
            _ => None,
        })
    }

    /// Whether anything keeps the lengths of two fields equal, or checks the second.
    pub fn have_tied_lengths(self, a: Path, b: Path) -> bool {
        let owner = b.last_field().map(|field| self.program.fields[field].adt);
        let kept_in_step = self.analysis.uses(b).any(|(other, _)| {
            let guards_type = has_word(other.name(), "validate check verify new")
                || other
                    .live_events()
                    .any(|(_, event)| matches!(event.kind, EventKind::Build { adt, .. } if Some(adt) == owner));
 other.grows(a) && other.grows(b)
                || guards_type && other.tests_length(a) && other.tests_length(b)
        });
        kept_in_step || self.tests_length(b) || self.grows(b) || self.built_in_step(a, b)
    }

    fn grows(self, path: Path) -> bool {
        self.calls_that(Actions::GROWS).any(|call| self.path(call.target).class() == path.class())
    }

    /// Whether the length of this field is compared with something, or bounded by it.
    fn tests_length(self, path: Path) -> bool {
        let is_length = |value: &ValueId| {
            self.depends_on(*value, |input| matches!(self.values[input].kind, ValueKind::Length(of) if self.path(of).class() == path.class()))
        };
        let compares = self.values.iter().any(|value| match value.kind {
            ValueKind::Binary(op, a, b) if op != BinaryOp::Arithmetic => {
                [a, b].iter().any(is_length)
            }
            _ => false,
        });
        compares
            || self.calls_that(Actions::FORMATS).any(|call| {
                call.actions.contains(Actions::INSPECTS) && call.args.iter().any(is_length)
            })
    }

    /// Whether some constructor sizes two fields from one another, or from one value.
    fn built_in_step(self, a: Path, b: Path) -> bool {
        let (Some(first), Some(second)) = (a.last_field(), b.last_field()) else { return false };
        let is_relevant = |maker: &Func<'_>, event: EventId| {
            maker.id == self.id || matches!(maker.events[event].kind, EventKind::Build { .. })
        };
        self.analysis
            .stored_values(second)
            .filter(|(maker, event, _)| is_relevant(maker, *event))
            .any(|(maker, event, value)| {
                let mut inputs = Vec::new();
                maker.depends_on(value, |input| {
                    let is_literal = matches!(maker.values[input].kind, ValueKind::Literal(_));
                    inputs.push(if is_literal {
                        Err(maker.text(maker.values[input].expr))
                    } else {
                        Ok(maker.path(input).original())
                    });
                    false
                });
                let is_shared = |input: ValueId| match maker.values[input].kind {
                    ValueKind::Repeat { count, .. }
                        if inputs.contains(&Err(maker.text(maker.values[count].expr))) =>
                    {
                        true
                    }
                    _ => inputs.contains(&Ok(maker.path(input).original())),
                };
                let mut siblings = maker
                    .initializers
                    .iter()
                    .filter(|given| given.event == event && given.field == first);
                let both_grow = |other: ValueId| {
                    [value, other].iter().all(|&list| {
                        maker
                            .calls_that(Actions::GROWS)
                            .any(|call| maker.path(call.target) == maker.path(list))
                    })
                };
                inputs.iter().any(|input| input.is_ok_and(|path| path.class() == a.class()))
                    || siblings.any(|given| {
                        maker.depends_on(given.value, is_shared) || both_grow(given.value)
                    })
            })
    }
}
