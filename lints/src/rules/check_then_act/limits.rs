//! A collection that grows under one acquisition, after its size was held to a limit under another.

use sharecheck_analyzer::facts::locked_access::{LockedAccess, StaleUse};
use sharecheck_analyzer::flow::{EventId, EventKind, Exit, ModelledCall, Path, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::BinaryOp;

use super::hazard::{Consequence, Hazard};

/// A comparison with the size of locked data, for which the function can refuse its caller.
#[derive(Clone, Copy)]
struct Limit {
    data: Path,
    acquisition: EventId,
}

pub struct Limits<'a> {
    function: Func<'a>,
    all: Vec<Limit>,
}

impl<'a> Limits<'a> {
    pub fn new(function: Func<'a>) -> Self {
        let mut all = Vec::new();
        if function.guards.len() > 1 {
            let refusals = function.live_events().filter_map(|(event, details)| {
                let EventKind::Exit { kind: Exit::Return, value } = details.kind else {
                    return None;
                };
                (function.values[value].kind == ValueKind::Failure).then_some(event)
            });
            all.extend(refusals.filter_map(|refusal| limit_behind(function, refusal)));
        }
        Self { function, all }
    }

    pub fn at(&self, event: EventId) -> Option<Hazard> {
        if self.all.is_empty() {
            return None;
        }
        let function = self.function;
        let target = growing(function, event)?;
        let access = LockedAccess::through_guard(function, event, target, function.path(target))?;
        let mut own = self.all.iter().filter(|limit| limit.data == access.data);
        if own.clone().any(|limit| limit.acquisition == access.acquisition) {
            return None;
        }
        let limit = own.find(|limit| function.precedes(limit.acquisition, access.acquisition))?;
        let stale = StaleUse { learnt: limit.acquisition, access };
        Some(Hazard { stale, consequence: Consequence::PassedLimit })
    }
}

fn limit_behind(function: Func<'_>, refusal: EventId) -> Option<Limit> {
    let (_, test, _) = function.conditions(refusal).next()?;
    let is_order =
        |it: ValueId| matches!(function.values[it].kind, ValueKind::Binary(BinaryOp::Order(_), ..));
    let comparison = function.find_input(test, is_order, |_| true)?;
    let size = function.operands(comparison).into_iter().find_map(|it| counted(function, it))?;
    let guard = function.sources(size).find_map(|it| function.values[it].guard)?;
    let acquisition = function.guards[guard].event;
    Some(Limit { data: function.path(size), acquisition })
}

/// The locked collection whose length a value is, or whose elements it counts.
fn counted(function: Func<'_>, size: ValueId) -> Option<ValueId> {
    let size = function.first_source(size);
    let is_count = matches!(function.values[size].kind, ValueKind::Length(_))
        || function.method_behind(size).is_some_and(|it| names::COUNTING_METHODS.contains(it));
    let is_locked = |it: &ValueId| {
        function.ty(*it).core().class().is_collection() && function.path(*it).lock().is_some()
    };
    let first = function.receiver_behind(size).filter(|it| is_count && *it != ValueId::NONE);
    std::iter::successors(first, |&it| function.receiver_behind(it)).find(is_locked)
}

/// The collection that an event adds to, also by putting a longer one in its place.
fn growing(function: Func<'_>, event: EventId) -> Option<ValueId> {
    let EventKind::Assign { target, value, .. } = function.events[event].kind else {
        return function
            .modelled(event)
            .filter(|it| it.actions.contains(Actions::GROWS))
            .map(|it| it.target);
    };
    let is_extended = |call: ModelledCall<'_>| {
        call.event < event
            && function.depends_on(value, |it| function.path(it) == function.path(call.target))
    };
    function.calls_that(Actions::GROWS).any(is_extended).then_some(target)
}
