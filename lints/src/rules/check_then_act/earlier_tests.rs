//! The tests of locked data that decide whether a later access happens.

use std::cell::OnceCell;

use sharecheck_analyzer::facts::locked_access::{LockedAccess, entry_key};
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{EventId, ModelledCall, Test, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{BinaryOp, ExprId, Literal};

use super::conditions::{Condition, LockedConditions};
use crate::edit::syntax;
use crate::rule::Context;
use crate::veto::Veto;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Present,
    Absent,
}

/// What an access takes for granted.
#[derive(Clone, Copy)]
pub struct Assumption {
    pub access: LockedAccess,
    /// The key or index of the entry, unless it is about the data as a whole.
    pub key: Option<ValueId>,
    pub presence: Presence,
}

pub struct EarlierTests<'a> {
    context: &'a Context<'a>,
    function: Func<'a>,
    conditions: OnceCell<LockedConditions<'a>>,
    assertions: OnceCell<Vec<ExprId>>,
}

impl<'a> EarlierTests<'a> {
    pub fn new(context: &'a Context<'a>, function: Func<'a>) -> Self {
        Self { context, function, conditions: OnceCell::new(), assertions: OnceCell::new() }
    }

    /// The earlier acquisition under which a test established what the access takes for granted.
    pub fn establishing(&self, assumption: Assumption) -> Option<EventId> {
        let closest = self.closest_match(assumption)?;
        let candidate = self.context.candidate(self.function.event_span(assumption.access.event));
        candidate.unless(&OTHER_KEY_TESTED, || closest.fit == Fit::OtherKey)?;
        candidate.unless(&OPPOSITE_OUTCOME, || closest.fit == Fit::OppositeOutcome)?;
        Some(closest.learnt)
    }

    fn is_asserted(&self, event: EventId) -> bool {
        let function = self.function;
        let assertions = self.assertions.get_or_init(|| syntax::assertions(function));
        assertions.iter().any(|&it| function.contains(it, function.events[event].expr))
    }

    /// Of the earlier tests of the same data, the nearest of those that fit best.
    fn closest_match(&self, assumption: Assumption) -> Option<Match> {
        let (function, access) = (self.function, assumption.access);
        let conditions = (self.conditions).get_or_init(|| {
            LockedConditions::new(function, self.context.facts.locked_values(function))
        });
        let mut closest: Option<Match> = None;
        for condition in conditions.before(access) {
            let stale_read = condition.reads.iter().find(|read| read.is_stale_at(function, access));
            let Some(read) = stale_read else { continue };
            let found =
                Match { learnt: read.acquisition, fit: fit(function, condition, assumption) };
            if found.fit == Fit::Exact {
                // An assertion states what is taken to hold at any time.
                if self.is_asserted(found.learnt) {
                    continue;
                }
                let finds_entry = |other: &Condition<'_>| {
                    other.test == Test::Present
                        && other.reads.iter().any(|it| it.acquisition == found.learnt)
                };
                if assumption.presence == Presence::Absent
                    && looks_inside_entry(function, condition, access)
                    && conditions.before(access).any(finds_entry)
                    && !has_taken_out(function, access)
                {
                    return Some(Match { fit: Fit::OppositeOutcome, ..found });
                }
                return Some(found);
            }
            if closest.is_none_or(|closest| found.fit > closest.fit) {
                closest = Some(found);
            }
        }
        closest
    }
}

#[derive(Clone, Copy)]
struct Match {
    learnt: EventId,
    fit: Fit,
}

/// How well a test bears out an assumption, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    OtherKey,
    OppositeOutcome,
    Exact,
}

fn fit(function: Func<'_>, condition: &Condition<'_>, assumption: Assumption) -> Fit {
    let data = assumption.access.data;
    let lookup = condition.lookups.iter().copied().find(|call| function.path(call.target) == data);
    if let (Some(lookup), Some(key)) = (lookup, assumption.key)
        && !covers_key(function, lookup, key)
    {
        return Fit::OtherKey;
    }
    let needs_free_key = assumption.key.is_some() && assumption.presence == Presence::Absent;
    // What a `filter` asks of each entry says nothing once its loop is over.
    let mut rounds = loops_around(function, function.values[condition.value].at);
    if needs_free_key
        && lookup.is_none()
        && (is_limit_on_count(function, condition.value)
            || rounds.any(|round| !function.is_in(assumption.access.event, round)))
    {
        return Fit::OtherKey;
    }
    // A list that was drawn from the data stands for it.
    let tested = || condition.lookups.iter().copied().find(|call| call.result == condition.value);
    match outcome(function, condition, lookup.or_else(tested)) {
        Some(presence) if presence != assumption.presence => Fit::OppositeOutcome,
        _ => Fit::Exact,
    }
}

/// As `count < LIMIT`, where `count > 0` may be a search for the key.
fn is_limit_on_count(function: Func<'_>, condition: ValueId) -> bool {
    let ValueKind::Binary(BinaryOp::Order(_), left, right) = function.values[condition].kind else {
        return false;
    };
    let is_count = |it| {
        let method = function.method_behind(function.first_source(it));
        method.is_some_and(|name| names::COUNTING_METHODS.contains(name))
    };
    let is_small =
        |it: ValueId| matches!(function.values[it].kind, ValueKind::Literal(Literal::Int(0 | 1)));
    [left, right].into_iter().any(is_count) && ![left, right].into_iter().any(is_small)
}

/// An entry that the function has found by removing it is missing from then on.
fn has_taken_out(function: Func<'_>, access: LockedAccess) -> bool {
    let mut removals = function.changes_by(Actions::SHRINKS);
    removals.any(|it| it.path == access.data && it.event < access.event)
}

/// Such a test says nothing about the entry's being there.
fn looks_inside_entry(function: Func<'_>, condition: &Condition<'_>, access: LockedAccess) -> bool {
    match &condition.lookups[..] {
        [] => outcome(function, condition, None).is_none(),
        lookups => lookups.iter().all(|call| function.path(call.target) != access.data),
    }
}

pub static OTHER_KEY_TESTED: Veto = Veto {
    name: "other_key_tested",
    reason: "the earlier test is not about this key",
    example: "use std::collections::HashMap;
use std::sync::Mutex;

pub fn port(ports: &Mutex<HashMap<u8, u16>>) -> u16 {
    if ports.lock().unwrap().contains_key(&1) {
        return ports.lock().unwrap()[&2];
    }
    0
}
",
};

fn covers_key(function: Func<'_>, lookup: ModelledCall<'_>, key: ValueId) -> bool {
    match lookup.args.get(1) {
        Some(&tested) => entry_key(function, tested) == entry_key(function, key),
        // The length of a buffer tells which indexes there are. That of a map tells no key.
        None => function.ty(lookup.target).class() == Class::Buffer,
    }
}

pub static OPPOSITE_OUTCOME: Veto = Veto {
    name: "opposite_outcome",
    reason: "the earlier test found the opposite of what this step needs",
    example: "use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::mpsc::Sender;

pub fn renew(peers: &Mutex<HashMap<u8, Sender<u8>>>, id: u8, peer: Sender<u8>) {
    if peers.lock().unwrap().contains_key(&id) {
        peers.lock().unwrap().insert(id, peer);
    }
}
",
};

/// What a test found, if that can be told.
fn outcome(
    function: Func<'_>,
    condition: &Condition<'_>,
    lookup: Option<ModelledCall<'_>>,
) -> Option<Presence> {
    let is_present = match lookup {
        Some(call) if names::PRESENCE_TESTS.contains(&call.name) => condition.test == Test::True,
        Some(call) if names::ABSENCE_TESTS.contains(&call.name) => condition.test == Test::False,
        _ => function.outcome(condition.value, condition.test)?.1,
    };
    Some(if is_present { Presence::Present } else { Presence::Absent })
}
