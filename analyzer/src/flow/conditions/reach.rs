//! The condition under which control gets to each event.

use super::answers::{Answers, Question};
use super::condition::{Claim, Condition};
use super::reader::{Reader, Trust};
use crate::base::spend;
use crate::flow::{EventId, EventKind, Flow};

/// Between two events that lie further apart, only the tests that every path passes are read.
const LONGEST_BRANCH: usize = 256;

/// Goes through a body once, and only as far as it is asked.
pub struct Reach<'f> {
    reader: Reader<'f>,
    start: EventId,
    keeps: fn(&Claim) -> bool,
    /// By event from `start` on.
    known: Vec<Way>,
}

#[derive(Clone, Copy, Default)]
struct Way {
    condition: Option<Condition>,
    /// Every path passes a test that the condition leaves out.
    has_other_tests: bool,
}

impl<'f> Reach<'f> {
    /// In terms of the function's arguments.
    pub fn from_entry(reader: Reader<'f>) -> Self {
        Self::new(reader, EventId::ENTRY, Claim::is_about_argument)
    }

    fn new(reader: Reader<'f>, start: EventId, keeps: fn(&Claim) -> bool) -> Self {
        Self { reader, start, keeps, known: Vec::new() }
    }

    /// What the way from an event to one that it dominates tests.
    pub(in crate::flow) fn between(flow: &Flow, start: EventId, end: EventId) -> Option<Condition> {
        let is_known = |claim: &Claim| *claim != Claim::UNKNOWN;
        let read = |reader: Reader<'_>| match end.index() - start.index() {
            ..=LONGEST_BRANCH => Reach::new(reader, start, is_known).way_to(end).condition,
            _ => Some(reader.tests_between(start, end)?.without_unknown()),
        };
        // Shared data may change between two tests that disagree.
        read(flow.reader(Trust::Shared)).or_else(|| read(flow.reader(Trust::Private)))
    }

    /// `None` if no arguments lead there.
    pub fn condition_at(&mut self, event: EventId) -> Option<Condition> {
        let Way { condition, has_other_tests } = self.way_to(event);
        let condition = condition?.and(self.has_items_around(event)?)?;
        if has_other_tests { condition.and(Condition::UNKNOWN) } else { Some(condition) }
    }

    /// That each list is not empty whose `for` loop an event lies in.
    fn has_items_around(&self, event: EventId) -> Option<Condition> {
        let flow = self.reader.flow;
        let mut all = Condition::ALWAYS;
        for (id, region) in flow.local_regions(event) {
            if let Ok(index) = flow.notes.walked_lists.binary_search_by_key(&id, |it| it.0) {
                let list = flow.notes.walked_lists[index].1;
                let has_items = self.reader.value(list, Answers::emptiness(false), region.first)?;
                all = all.and(has_items.retain(self.keeps))?;
            }
        }
        Some(all)
    }

    fn way_to(&mut self, event: EventId) -> Way {
        for index in self.start.index() + self.known.len()..=event.index() {
            spend(1);
            let way = self.next_way(EventId::new(index));
            self.known.push(way);
        }
        self.known_way(Some(event))
    }

    /// The back edge of a loop adds nothing, since claims are about what does not change.
    fn known_way(&self, event: Option<EventId>) -> Way {
        let index = event.and_then(|event| event.index().checked_sub(self.start.index()));
        index.and_then(|index| self.known.get(index)).copied().unwrap_or_default()
    }

    /// The tests under a `cfg` say nothing about the code after it.
    fn way_from(&self, before: Option<EventId>, event: EventId) -> Way {
        let flow = self.reader.flow;
        match before.and_then(|before| flow.optional_region(before, event)) {
            Some(region) if region.first > self.start => {
                // Its first events may be those of a trial run, which nothing leads to.
                let events = (region.first.index()..region.end.index()).map(EventId::new);
                self.known_way(
                    events.flat_map(|it| flow.predecessors(it)).find(|it| *it < region.first),
                )
            }
            _ => self.known_way(before),
        }
    }

    fn next_way(&self, id: EventId) -> Way {
        if id == self.start {
            return Way { condition: Some(Condition::ALWAYS), has_other_tests: false };
        }
        let event = &self.reader.flow.events[id];
        let [first, second] = event.predecessors.map(|before| self.way_from(before, id));
        if second.condition.is_some() {
            return Way {
                condition: Condition::or(first.condition, second.condition),
                has_other_tests: self.known_way(event.dominator).has_other_tests,
            };
        }
        let (EventKind::Assume { .. }, Some(before)) = (event.kind, first.condition) else {
            return first;
        };
        let Some(test) = self.reader.test(id) else { return Way::default() };
        // Whether a lookup or an earlier step has succeeded comes out both ways in time.
        let is_other = |it: &Claim| !(self.keeps)(it) && it.answers.question != Question::Presence;
        Way {
            condition: before.and(test.retain(self.keeps)),
            has_other_tests: first.has_other_tests || test.claims().any(is_other),
        }
    }
}
