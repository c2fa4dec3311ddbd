//! Turns a test into claims, by following its value back to a constant or to a place.

mod places;
mod predicates;
mod results;

pub(crate) use predicates::PREDICATE_DEPTH;

use std::cell::Cell;

use smallvec::SmallVec;

use self::predicates::Predicates;
use super::answers::Answers;
use super::condition::{Claim, Condition};
use crate::flow::{EventId, EventKind, Flow, Path, Root, Step, Test, ValueId};

/// How many values that are computed from others one test is followed through. The rest are taken
/// as they are.
const COMPUTED_VALUES: u32 = 16;

/// How many of the tests before an event are compared with a condition. The rest rule out nothing.
const NEAREST_TESTS: usize = 64;

/// What is taken to stay as the body last saw it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// Only what nobody else can change, so the answers are certain.
    Private,
    /// Also the data of locks, cells, atomics and statics.
    Shared,
}

#[derive(Clone)]
pub struct Reader<'f> {
    pub(super) flow: &'f Flow,
    trust: Trust,
    predicates: Option<Predicates<'f>>,
    computed_values_left: Cell<u32>,
}

/// Something inside a value, as it is right after an event.
#[derive(Clone)]
struct Subject {
    value: ValueId,
    steps: SmallVec<[Step; 4]>,
    at: EventId,
}

impl Subject {
    fn whole(value: ValueId, at: EventId) -> Self {
        Self { value, steps: SmallVec::new(), at }
    }

    /// The claim about it that looks no further.
    fn claim(&self, answers: Answers) -> Condition {
        let place = Path::new(Root::Fresh(self.value)).join(&self.steps);
        Condition::of(Claim { place, since: EventId::ENTRY, answers })
    }
}

impl Flow {
    pub fn reader(&self, trust: Trust) -> Reader<'_> {
        Reader { flow: self, trust, predicates: None, computed_values_left: Cell::new(0) }
    }
}

impl Reader<'_> {
    /// What holds if control passes an `Assume`. `None` if it never does.
    pub fn test(&self, event: EventId) -> Option<Condition> {
        self.computed_values_left.set(COMPUTED_VALUES);
        self.read_test(event)
    }

    /// What holds if a value has one of these answers right after an event.
    pub fn value(&self, value: ValueId, answers: Answers, at: EventId) -> Option<Condition> {
        self.computed_values_left.set(COMPUTED_VALUES);
        self.read(Subject::whole(value, at), answers)
    }

    /// A callee's condition in terms of this body. `None` if the arguments rule it out.
    pub fn at_call(&self, call: EventId, condition: Condition) -> Option<Condition> {
        if !condition.has_known_claims() {
            return Some(condition);
        }
        condition.replace(|claim| self.claim_at_call(call, claim))
    }

    pub(super) fn claim_at_call(&self, call: EventId, claim: &Claim) -> Option<Condition> {
        let &Claim { place, since, answers } = claim;
        let before = self.flow.predecessors(call).next().unwrap_or(EventId::ENTRY);
        self.computed_values_left.set(COMPUTED_VALUES);
        match (place.root, since) {
            (Root::Param(index), EventId::ENTRY)
                if let Some(&value) = self.flow.passed(call).get(index as usize) =>
            {
                self.read(Subject { value, steps: place.steps.into(), at: before }, answers)
            }
            (Root::Static(_), EventId::ENTRY) => self.read_static(place, answers, before),
            _ => Some(Condition::UNKNOWN),
        }
    }

    /// What is left of a condition after the tests that every path to an event passes.
    pub fn after_tests(&self, event: EventId, condition: Condition) -> Option<Condition> {
        if !condition.has_known_claims() {
            return Some(condition);
        }
        self.tests_before(event).try_fold(condition, Condition::narrowed_by)
    }

    /// The nearest tests that every path to an event passes. One that never holds says nothing.
    pub fn tests_before(&self, event: EventId) -> impl Iterator<Item = Condition> {
        self.passed_tests(event).filter_map(|at| self.test(at))
    }

    /// The tests after `start` that every path passes, up to and including `end`.
    pub(super) fn tests_between(&self, start: EventId, end: EventId) -> Option<Condition> {
        let tests = self.assumptions(start, end);
        tests.iter().rev().try_fold(Condition::ALWAYS, |all, &at| all.and(self.test(at)?))
    }

    fn passed_tests(&self, event: EventId) -> impl Iterator<Item = EventId> {
        let tests = self.flow.conditions(event).take(NEAREST_TESTS).map(|(at, ..)| at);
        tests.filter(move |&at| self.flow.optional_region(at, event).is_none())
    }

    fn assumptions(&self, start: EventId, end: EventId) -> SmallVec<[EventId; 4]> {
        std::iter::once(end).chain(self.passed_tests(end)).take_while(|&at| at > start).collect()
    }

    fn read_test(&self, event: EventId) -> Option<Condition> {
        let flow = self.flow;
        let EventKind::Assume { value, test } = flow.events[event].kind else {
            return Some(Condition::ALWAYS);
        };
        let answers = match test {
            _ if flow.is_filter(event) => {
                return Some(Condition::ALWAYS);
            }
            Test::True | Test::False => Answers::truth(test == Test::True),
            Test::Present | Test::Absent => Answers::presence(test == Test::Present),
            Test::Matches | Test::Examined => {
                let cases = flow.pattern_tests(event).iter();
                let cases = cases.map(|&(_, of, it)| self.read(Subject::whole(of, event), it));
                return cases.reduce(Condition::or).unwrap_or(Some(Condition::UNKNOWN));
            }
        };
        self.read(Subject::whole(value, event), answers)
    }

    fn read(&self, subject: Subject, answers: Answers) -> Option<Condition> {
        match self.trace(subject, answers) {
            Traced::Made(subject) => self.read_result(subject, answers),
            Traced::Settled(condition) => condition,
        }
    }
}

/// Where the fields, references and copies behind a value lead.
enum Traced {
    /// To a value that is none of these, and that has not changed since it was made.
    Made(Subject),
    Settled(Option<Condition>),
}
