//! The conditions of a function that depend on locked data, each taken apart at most once.

use std::cell::OnceCell;

use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::facts::locked_access::LockedAccess;
use sharecheck_analyzer::facts::locked_reads::{
    LockedRead, LockedValue, has_read_before, reads_of,
};
use sharecheck_analyzer::flow::{EventId, EventKind, ModelledCall, Test, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class};
use sharecheck_analyzer::program::Func;

pub struct Condition<'a> {
    pub value: ValueId,
    pub test: Test,
    pub reads: Vec<LockedRead>,
    /// The calls such as `contains_key` or `len` that the value comes from.
    pub lookups: Vec<ModelledCall<'a>>,
}

struct Entry<'a> {
    event: EventId,
    value: ValueId,
    test: Test,
    condition: OnceCell<Condition<'a>>,
}

pub struct LockedConditions<'a> {
    function: Func<'a>,
    locked_values: &'a [LockedValue],
    entries: Vec<Entry<'a>>,
    /// By event: the position of the nearest entry that holds there.
    nearest: Vec<Option<usize>>,
}

impl<'a> LockedConditions<'a> {
    pub fn new(function: Func<'a>, locked_values: &'a [LockedValue]) -> Self {
        let mut entries = Vec::new();
        let mut nearest = vec![None; function.events.len()];
        // By event: the same, once the event has happened.
        let mut nearest_after = nearest.clone();
        for (event, details) in function.live_events() {
            let dominator = past_poison(function, event).or(function.dominators(event).next());
            nearest[event.index()] = dominator.and_then(|before| nearest_after[before.index()]);
            nearest_after[event.index()] = nearest[event.index()];
            if let EventKind::Assume { value, test } = details.kind
                && has_read_before(locked_values, value, event)
            {
                nearest_after[event.index()] = Some(entries.len());
                entries.push(Entry { event, value, test, condition: OnceCell::new() });
            }
        }
        Self { function, locked_values, entries, nearest }
    }

    /// Those that hold at an access and depend on an earlier acquisition, nearest first.
    pub fn before(&self, access: LockedAccess) -> impl Iterator<Item = &Condition<'a>> {
        let nearest = |event: EventId| Some(&self.entries[self.nearest[event.index()]?]);
        std::iter::successors(nearest(access.event), move |entry| nearest(entry.event))
            .inspect(|_| spend(1))
            .filter(move |entry| {
                has_read_before(self.locked_values, entry.value, access.acquisition)
            })
            .map(|entry| entry.condition.get_or_init(|| self.take_apart(entry)))
    }

    fn take_apart(&self, entry: &Entry<'a>) -> Condition<'a> {
        let (function, &Entry { event, mut value, mut test, .. }) = (self.function, entry);
        while let (ValueKind::Not(inner), Test::True | Test::False) =
            (function.values[value].kind, test)
        {
            (value, test) = (inner, if test == Test::True { Test::False } else { Test::True });
        }
        let is_locked = |input| has_read_before(self.locked_values, input, event);
        let lookups = (inputs(function, value, is_locked).into_iter())
            .filter_map(|input| function.flow.producer(input, Actions::INSPECTS));
        let reads = reads_behind(function, self.locked_values, value, event);
        Condition { value, test, reads, lookups: lookups.collect() }
    }
}

/// Where two ways meet of which one has only found a lock poisoned: the end of the other.
fn past_poison(function: Func<'_>, join: EventId) -> Option<EventId> {
    let mut ways = function.predecessors(join).filter(|&it| it < join);
    let (first, second) = (ways.next()?, ways.next()?);
    let fork = function.dominators(join).next()?;
    let is_poisoned = |end: EventId| {
        let own = std::iter::once(end).chain(function.dominators(end));
        own.take_while(|&it| it > fork).last().is_some_and(|start| {
            let EventKind::Assume { value, test: Test::Absent } = function.events[start].kind
            else {
                return false;
            };
            let ty = function.ty(value);
            ty.class() == Class::Result
                && ty.arg(0).class().is_guard()
                && function.values[value].guard.is_some_and(|it| !function.guards[it].tried)
        })
    };
    [(first, second), (second, first)].into_iter().find(|it| is_poisoned(it.0)).map(|it| it.1)
}

/// The reads that a value was computed from, as far as their locks were taken before an event.
/// What a call outside the tables makes of its arguments is a new value.
pub fn reads_behind(
    function: Func<'_>,
    locked_values: &[LockedValue],
    value: ValueId,
    before: EventId,
) -> Vec<LockedRead> {
    let leads_to_read = |input: ValueId| match function.values[input].kind {
        ValueKind::Call(call) if function.modelled(call).is_none() => false,
        _ => has_read_before(locked_values, input, before),
    };
    let inputs = inputs(function, value, leads_to_read).into_iter();
    inputs.flat_map(|input| reads_of(locked_values, input)).copied().collect()
}

/// A value and what it was computed from, looking only into those that `enters` accepts.
fn inputs(function: Func<'_>, value: ValueId, enters: impl Fn(ValueId) -> bool) -> Vec<ValueId> {
    let mut inputs = Vec::new();
    let collect = |input| {
        inputs.push(input);
        false
    };
    function.find_input(value, collect, enters);
    inputs
}
