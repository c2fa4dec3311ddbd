//! Walks over a function's values that answer for many values at once, so that a long body costs
//! no walk for each of its statements.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::base::spend;
use crate::flow::{EventId, EventKind, Flow, ValueId};

/// These values, and all that they were computed from.
pub fn inputs_of(flow: &Flow, values: impl IntoIterator<Item = ValueId>) -> FxHashSet<ValueId> {
    closure(values, |value, pending| pending.extend(flow.operands(value)))
}

/// For each value, the values and the events that take it as an operand.
pub struct Consumers {
    values: Vec<SmallVec<[ValueId; 4]>>,
    events: Vec<SmallVec<[EventId; 4]>>,
}

impl Consumers {
    pub fn new(flow: &Flow) -> Self {
        spend(flow.values.len());
        let mut values = vec![SmallVec::new(); flow.values.len()];
        for value in (0..flow.values.len()).map(ValueId::new) {
            for operand in flow.operands(value) {
                values[operand.index()].push(value);
            }
        }
        let mut events = vec![SmallVec::new(); flow.values.len()];
        for (event, _) in flow.live_events() {
            for operand in operands_of(flow, event) {
                events[operand.index()].push(event);
            }
        }
        Self { values, events }
    }

    /// The values that are made directly of this one.
    pub fn values_of(&self, value: ValueId) -> &[ValueId] {
        spend(self.values[value.index()].len());
        &self.values[value.index()]
    }

    /// These values, and all that is made of them by way of values that `enters` accepts.
    pub fn spread(
        &self,
        values: impl IntoIterator<Item = ValueId>,
        enters: impl Fn(ValueId) -> bool,
    ) -> FxHashSet<ValueId> {
        closure(values, |value, pending| {
            pending.extend(self.values[value.index()].iter().filter(|&&made| enters(made)));
        })
    }

    /// The events that call with, assign, index, dereference or leave with one of these values, in
    /// evaluation order.
    pub fn events_of(&self, values: impl IntoIterator<Item = ValueId>) -> Vec<EventId> {
        let lists = values.into_iter().map(|value| &self.events[value.index()]);
        let mut events: Vec<EventId> = lists.flatten().copied().collect();
        spend(events.len());
        events.sort_unstable();
        events.dedup();
        events
    }
}

fn operands_of(flow: &Flow, event: EventId) -> SmallVec<[ValueId; 4]> {
    match flow.events[event].kind {
        EventKind::Assign { target, value, .. } => [target, value][..].into(),
        EventKind::Deref(value)
        | EventKind::Index { base: value, .. }
        | EventKind::Exit { value, .. } => [value][..].into(),
        _ => flow.arguments(event).into(),
    }
}

fn closure(
    values: impl IntoIterator<Item = ValueId>,
    add_neighbours: impl Fn(ValueId, &mut Vec<ValueId>),
) -> FxHashSet<ValueId> {
    let (mut seen, mut pending) = (FxHashSet::default(), Vec::from_iter(values));
    while let Some(value) = pending.pop() {
        spend(1);
        if seen.insert(value) {
            add_neighbours(value, &mut pending);
        }
    }
    seen
}
