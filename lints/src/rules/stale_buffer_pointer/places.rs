//! Where the pointers that a field or a collection keeps are read.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::facts::value_graph::Consumers;
use sharecheck_analyzer::flow::{EventId, EventKind, Exit, Path, Root, ValueId, ValueKind};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::{Effect, Func};

use super::buffer::renews;
use super::paths::{self, PathsFrom};
use crate::shared::memo::Memo;

/// The places of one function that keep pointers.
pub struct Places<'a> {
    function: Func<'a>,
    consumers: Consumers,
    values_by_root: FxHashMap<Root, Vec<ValueId>>,
    returns: Vec<EventId>,
    reads: Memo<Path, Rc<Reads<'a>>>,
}

impl<'a> Places<'a> {
    pub fn new(function: Func<'a>) -> Self {
        let mut values_by_root: FxHashMap<Root, Vec<ValueId>> = FxHashMap::default();
        for (index, value) in function.values.iter().enumerate() {
            values_by_root.entry(value.path.root).or_default().push(ValueId::new(index));
        }
        let events = function.live_events().map(|(event, _)| event);
        let returns = events.filter(|&event| is_return(function, event)).collect();
        let consumers = Consumers::new(&function);
        Self { function, consumers, values_by_root, returns, reads: Memo::new() }
    }

    pub fn reads_of(&self, place: Path) -> Rc<Reads<'a>> {
        self.reads.get(place, || {
            let (function, events) = (self.function, self.find_reads(place));
            Rc::new(Reads { function, place, events, before: OnceCell::new() })
        })
    }

    fn find_reads(&self, place: Path) -> Vec<EventId> {
        let function = self.function;
        let related = self.values_by_root.get(&place.root).map_or(&[][..], Vec::as_slice);
        spend(related.len());
        let parts = related.iter().copied().filter(|&value| overlap(function.path(value), place));
        let holders = self.consumers.spread(parts, |value| holds_its_operands(function, value));
        let mut reads = self.consumers.events_of(holders);
        reads.retain(|&event| may_follow_pointers(function, event));
        // The caller can read whatever it can name.
        if place.is_outer() {
            reads.extend(&self.returns);
            reads.sort_unstable();
        }
        reads
    }
}

fn overlap(a: Path, b: Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

fn holds_its_operands(function: Func<'_>, value: ValueId) -> bool {
    let kind = function.values[value].kind;
    matches!(kind, ValueKind::Either(_) | ValueKind::Aggregate(_) | ValueKind::Wrap(_))
}

/// Whether an event follows the pointers in its operands, or lets other code do so.
fn may_follow_pointers(function: Func<'_>, event: EventId) -> bool {
    match function.events[event].kind {
        EventKind::Deref(_) => true,
        EventKind::Call { .. } => function.modelled(event).is_none(),
        _ => is_return(function, event),
    }
}

fn is_return(function: Func<'_>, event: EventId) -> bool {
    matches!(function.events[event].kind, EventKind::Exit { kind: Exit::Return, .. })
}

/// The reads of one place.
pub struct Reads<'a> {
    function: Func<'a>,
    place: Path,
    /// In evaluation order.
    events: Vec<EventId>,
    /// The events whose state of the place some read may still see.
    before: OnceCell<FxHashSet<EventId>>,
}

impl Reads<'_> {
    pub fn last(&self) -> Option<EventId> {
        self.events.last().copied()
    }

    /// A quick test of what `first_after` may find.
    pub fn may_follow(&self, event: EventId) -> bool {
        self.before.get_or_init(|| self.events_before()).contains(&event)
    }

    /// The first read that sees what the place held at this event.
    pub fn first_after(&self, event: EventId) -> Option<EventId> {
        let mut paths = PathsFrom::new(self.function, vec![event], |at| self.is_reset_at(at));
        self.events.iter().copied().find(|&read| read != event && paths.lead_to(read))
    }

    fn events_before(&self) -> FxHashSet<EventId> {
        let made = match self.place.root {
            Root::Fresh(root) => {
                paths::earliest_reachable(self.function, self.function.values[root].at)
            }
            _ => EventId::new(0),
        };
        let blocks = |event| event < made || self.is_reset_at(event);
        paths::events_before(self.function, self.events.iter().copied(), blocks)
    }

    /// Whether an event leaves none of the earlier pointers in the place.
    fn is_reset_at(&self, event: EventId) -> bool {
        let overwrites = |effect: &Effect| {
            effect.path == self.place
                && effect.kind.changes(Actions::DRAINS | Actions::WRITES | Actions::STORES)
        };
        renews(self.function, event, self.place)
            || self.function.effects_at(event).iter().any(overwrites)
    }
}
