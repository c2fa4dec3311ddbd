//! How the program takes it when an optional field is `None`.

use std::cell::LazyCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::Cached;
use crate::base::spend;
use crate::defs::{FieldId, FnId};
use crate::flow::{Callee, EventId, EventKind, Exit, ValueId, ValueKind};
use crate::models::{Actions, Class, names};
use crate::program::{Func, Program};
use crate::types::Ty;

#[derive(Default)]
pub struct Absences(Cached<Reactions>);

#[derive(Default)]
struct Reactions {
    tested: FxHashMap<FieldId, (FnId, ValueId)>,
    refused: FxHashMap<FieldId, Vec<(FnId, ValueId)>>,
    refused_jointly: FxHashSet<FieldId>,
}

struct Refusal {
    option: ValueId,
    /// Only together with the lack of another option, so that each alone may be missing.
    is_joint: bool,
}

/// One condition has no more parts than this, while a row of early exits can have thousands.
const TESTS_IN_A_ROW: usize = 16;

impl Absences {
    /// The functions that fail for the lack of the field, each with the option that it tests.
    pub fn refusals<'a>(
        &self,
        program: &'a Program<'a>,
        field: FieldId,
    ) -> impl Iterator<Item = (Func<'a>, ValueId)> {
        let all = self.0.get(|| find_reactions(program)).refused.get(&field).into_iter().flatten();
        all.filter_map(|&(function, option)| Some((program.function(function)?, option)))
    }

    /// Whether some function fails if both this field and another option are missing.
    pub fn is_refused_jointly(&self, program: &Program<'_>, field: FieldId) -> bool {
        self.0.get(|| find_reactions(program)).refused_jointly.contains(&field)
    }

    /// Where a function first tests the field, or falls back from it, and goes on without it.
    pub fn tested<'a>(
        &self,
        program: &'a Program<'a>,
        field: FieldId,
    ) -> Option<(Func<'a>, ValueId)> {
        let &(function, option) = self.0.get(|| find_reactions(program)).tested.get(&field)?;
        Some((program.function(function)?, option))
    }
}

fn find_reactions(program: &Program<'_>) -> Reactions {
    let mut reactions = Reactions::default();
    for function in program.functions_in_order() {
        let field = |option| function.path(option).original().steps.last()?.field_id();
        let mut refused = FxHashSet::default();
        for Refusal { option, is_joint } in refusals_in(function) {
            match field(option) {
                Some(field) if is_joint => reactions.refused_jointly.extend([field]),
                Some(field) if refused.insert(field) => {
                    reactions.refused.entry(field).or_default().push((function.id, option));
                }
                _ => {}
            }
        }
        // A test before an assignment is there to fill it.
        let filled = LazyCell::new(|| {
            let writes = function.changes_by(Actions::WRITES | Actions::FILLS);
            writes.map(|it| it.path.original()).collect::<FxHashSet<_>>()
        });
        for option in tested_options(function) {
            if function.ty(option).without_refs().class() == Class::Option
                && let Some(field) = field(option).filter(|it| !refused.contains(it))
                && !reactions.tested.contains_key(&field)
                && !filled.contains(&function.path(option).original())
            {
                reactions.tested.insert(field, (function.id, option));
            }
        }
    }
    reactions
}

fn tested_options(function: Func<'_>) -> impl Iterator<Item = ValueId> {
    // A predicate leaves it to its callers what follows from its tests.
    let events = (function.output() != Ty::BOOL).then(|| function.flow.live_events());
    let events = events.into_iter().flatten();
    let tested = events.filter_map(move |(event, _)| Some(function.outcome_at(event)?.0));
    // That a list of them has run out says nothing of the field.
    let tested = tested.filter(move |&it| {
        !function.method_behind(it).is_some_and(|name| names::GIVING_ANY_ITEM.contains(name))
    });
    let fallbacks = function.written_calls();
    let fallbacks = fallbacks.filter(|call| names::DEFAULTING_PREFIXES.has_prefix_of(&call.name));
    tested.chain(fallbacks.filter_map(|call| call.receiver))
}

/// The options whose `None` is tested for right before an error, a panic or the program's end.
pub fn refused_options(function: Func<'_>) -> impl Iterator<Item = ValueId> {
    refusals_in(function).filter(|it| !it.is_joint).map(|it| it.option)
}

fn refusals_in(function: Func<'_>) -> impl Iterator<Item = Refusal> {
    let gives_option = function.output().class() == Class::Option;
    function.flow.live_events().flat_map(move |(event, details)| match details.kind {
        EventKind::Exit { kind: Exit::Panic, .. } => missing_right_before(function, event),
        EventKind::Call { callee: Callee::Modelled(_, actions), .. }
            if actions.contains(Actions::EXITS) =>
        {
            missing_right_before(function, event)
        }
        _ if gives_option => Vec::new(),
        EventKind::Exit { value, .. } if function.values[value].kind == ValueKind::Failure => {
            missing_right_before(function, event)
        }
        EventKind::Exit { kind: Exit::Try, value } => {
            vec![Refusal { option: value, is_joint: false }]
        }
        _ => Vec::new(),
    })
}

/// The options whose `None` leads to an event, by the last tests or those in one row with them.
fn missing_right_before(function: Func<'_>, event: EventId) -> Vec<Refusal> {
    let is_test = |it: EventId| matches!(function.events[it].kind, EventKind::Assume { .. });
    let mut way = function.dominators(event).inspect(|_| spend(1));
    let last = way.find(|&it| is_test(it) || function.predecessors(it).all(is_test));
    let missing_at = |at| function.outcome_at(at).filter(|&(_, is_present)| !is_present);
    let mut pending = VecDeque::from_iter(last.map(|at| (at, false)));
    let (mut seen, mut refusals) = (FxHashSet::default(), Vec::new());
    while let Some((at, is_before_missing)) = pending.pop_front() {
        let is_joint =
            is_before_missing || function.predecessors(at).all(|it| missing_at(it).is_some());
        refusals.extend(missing_at(at).map(|(option, _)| Refusal { option, is_joint }));
        for before in function.predecessors(at).filter(|&it| is_test(it)) {
            if seen.len() < TESTS_IN_A_ROW && seen.insert(before) {
                pending.push_back((before, missing_at(at).is_some()));
            }
        }
    }
    refusals
}
