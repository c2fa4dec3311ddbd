//! What the answer of a small function says about its arguments, such as `mode.is_fast()`.

use std::sync::Arc;

use super::{COMPUTED_VALUES, Reader, Subject};
use crate::flow::conditions::{Answers, Claim, Condition};
use crate::flow::{Callee, EventId, EventKind, Exit, Flow, ValueId, ValueKind};
use crate::types::{Head, Types};

/// In events. The answer of a longer function seldom follows from its arguments.
const LONGEST_PREDICATE: usize = 32;
/// How many predicates are read inside one another.
pub(crate) const PREDICATE_DEPTH: u32 = 2;

/// The finished flows of all functions.
#[derive(Clone, Copy)]
pub(super) struct Predicates<'f> {
    types: &'f Types<'f>,
    flows: &'f [Arc<Flow>],
    depth_left: u32,
}

impl Flow {
    /// Whether the tests of its callers may read it.
    pub(crate) fn may_be_predicate(&self) -> bool {
        (1..=LONGEST_PREDICATE).contains(&self.events.len())
    }
}

impl<'f> Reader<'f> {
    /// Lets it read the functions that tests call.
    pub fn among(self, types: &'f Types<'f>, flows: &'f [Arc<Flow>]) -> Self {
        Self { predicates: Some(Predicates { types, flows, depth_left: PREDICATE_DEPTH }), ..self }
    }

    pub(super) fn types(&self) -> Option<&'f Types<'f>> {
        Some(self.predicates?.types)
    }

    /// What it takes for the result of a call to be this. Of any other value it says nothing.
    pub(super) fn read_predicate(&self, verdict: ValueId, truth: bool) -> Option<Condition> {
        let Some((call, callee)) = self.predicate_behind(verdict) else {
            return Some(Condition::ALWAYS);
        };
        let cases = callee.flow.returns().map(|(exit, result)| {
            let returned = callee.value(result, Answers::truth(truth), exit)?;
            returned.and(callee.tests_between(EventId::ENTRY, exit)?)
        });
        self.in_terms_of_caller(call, &callee, cases.fold(None, Condition::or)?)
    }

    /// What it takes for a call to fail. One that never does may be a stub, and says nothing.
    pub(super) fn read_failure(&self, result: ValueId) -> Option<Condition> {
        let Some((call, callee)) = self.predicate_behind(result) else {
            return Some(Condition::ALWAYS);
        };
        let cases = callee.flow.live_events().map(|(exit, details)| {
            let EventKind::Exit { kind: Exit::Return | Exit::Try, value } = details.kind else {
                return None;
            };
            let failed = callee.value(value, Answers::presence(false), exit)?;
            failed.and(callee.tests_between(EventId::ENTRY, exit)?)
        });
        match cases.fold(None, Condition::or) {
            Some(needed) => self.in_terms_of_caller(call, &callee, needed),
            None => Some(Condition::ALWAYS),
        }
    }

    /// What it takes for a call's result, or a field of it, to have one of these answers.
    pub(super) fn read_returned(&self, subject: &Subject, answers: Answers) -> Option<Condition> {
        let Some((call, callee)) = self.predicate_behind(subject.value) else {
            return Some(Condition::ALWAYS);
        };
        let cases = callee.flow.returns().map(|(at, value)| {
            callee.computed_values_left.set(COMPUTED_VALUES);
            let built =
                callee.read(Subject { value, steps: subject.steps.clone(), at }, answers)?;
            built.and(callee.tests_between(EventId::ENTRY, at)?)
        });
        self.in_terms_of_caller(call, &callee, cases.fold(None, Condition::or)?)
    }

    fn in_terms_of_caller(
        &self,
        call: EventId,
        callee: &Self,
        needed: Condition,
    ) -> Option<Condition> {
        let is_seen = |claim: &Claim| claim.place.is_outer() && claim.since == EventId::ENTRY;
        // An argument may be the result of another predicate, and so on.
        let caller = Reader { predicates: callee.predicates, ..self.clone() };
        Some(caller.at_call(call, needed.retain(is_seen))?.without_unknown())
    }

    fn predicate_behind(&self, verdict: ValueId) -> Option<(EventId, Reader<'f>)> {
        let Predicates { types, flows, depth_left } = self.predicates?;
        let ValueKind::Call(call) = self.flow.values[verdict].kind else { return None };
        let EventKind::Call { callee: Callee::Function(id), result, .. } =
            self.flow.events[call].kind
        else {
            return None;
        };
        let flow = &*flows[id.index()];
        // The one impl in view may be a stand-in for those that users write.
        let is_open = |&it: &ValueId| {
            matches!(self.flow.ty(it).pointee().head(), Head::Dyn(_) | Head::Param(_))
        };
        let is_read = result == verdict
            && !self.flow.arguments(call).first().is_some_and(is_open)
            && flow.may_be_predicate()
            && types.is_only_definition(id);
        let predicates = Some(Predicates { types, flows, depth_left: depth_left.checked_sub(1)? });
        is_read.then(|| (call, Reader { flow, predicates, ..self.clone() }))
    }
}
