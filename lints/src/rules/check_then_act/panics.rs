//! An unwrap or an index that panics if the data has shrunk since it was looked at.

use sharecheck_analyzer::facts::accessors::Accessor;
use sharecheck_analyzer::facts::concurrency::Concurrency;
use sharecheck_analyzer::facts::locked_access::{LockedAccess, StaleUse, entry_key};
use sharecheck_analyzer::facts::removers::{Needed, remover_of};
use sharecheck_analyzer::flow::{EventId, EventKind, ModelledCall, Path, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::Func;

use super::conditions::reads_behind;
use super::earlier_tests::{Assumption, EarlierTests, Presence};
use super::hazard::{Consequence, Hazard};
use crate::rule::Context;
use crate::veto::Veto;

pub struct Panics<'a, 't> {
    context: &'a Context<'a>,
    function: Func<'a>,
    tests: &'t EarlierTests<'a>,
}

impl<'a, 't> Panics<'a, 't> {
    pub fn new(context: &'a Context<'a>, function: Func<'a>, tests: &'t EarlierTests<'a>) -> Self {
        Self { context, function, tests }
    }

    pub fn at(&self, event: EventId) -> Option<Hazard> {
        let (stale, needed) = self.stale_use_at(event)?;
        let (function, data) = (self.function, stale.access.data);
        let candidate = self.context.candidate(function.event_span(event));
        let (concurrency, mut remover) = (&self.context.facts.concurrency, None);
        candidate.unless(&NOTHING_REMOVES_IT, || {
            let found = remover_of(concurrency, stale.span(function), data, needed);
            remover = found.map(|(remover, event)| remover.site(event));
            remover.is_none() && !is_lent_by_unknown_callers(concurrency, function, data)
        })?;
        Some(Hazard { stale, consequence: Consequence::Panic { remover } })
    }

    fn stale_use_at(&self, event: EventId) -> Option<(StaleUse, Needed)> {
        if let EventKind::Index { base, index } = self.function.events[event].kind {
            return Some((self.stale_index(event, base, index)?, Needed::Contents));
        }
        let call = self.function.modelled(event)?;
        if call.actions.contains(Actions::UNWRAPS) {
            let (assumption, needed) = assumption_of_unwrap(self.function, call)?;
            let learnt =
                self.tests.establishing(assumption).or_else(|| self.listing_of_key(assumption))?;
            let candidate = self.context.candidate(self.function.event_span(event));
            candidate.unless(&FILLED_UNDER_THIS_GUARD, || is_filled(self.function, assumption))?;
            return Some((StaleUse { learnt, access: assumption.access }, needed));
        }
        if call.actions.contains(Actions::INDEXES) && !self.function.inserts_at_front(call) {
            return Some((
                self.stale_index(event, call.target, *call.args.get(1)?)?,
                Needed::Contents,
            ));
        }
        None
    }

    /// The earlier acquisition under which the key was drawn from the map itself.
    fn listing_of_key(&self, Assumption { access, key, .. }: Assumption) -> Option<EventId> {
        let (function, key) = (self.function, key?);
        let locked_values = self.context.facts.locked_values(function);
        let is_listing = |it: ValueId| {
            function.method_behind(it) == Some(names::KEYS)
                && function.receiver_behind(it).is_some_and(|map| function.path(map) == access.data)
        };
        let reads = reads_behind(function, locked_values, key, access.acquisition);
        let read = reads.iter().find(|read| read.is_stale_at(function, access))?;
        let mut lookups = function.calls_that(Actions::INSPECTS | Actions::GROWS);
        let lookup = function.arguments(access.event).first().map(|&it| function.values[it].expr);
        let looks_again = lookups.any(|call| {
            (access.acquisition..access.event).contains(&call.event)
                && function.path(call.target) == access.data
                && call.args.len() > 1
                && lookup.is_none_or(|it| !function.contains(it, function.events[call.event].expr))
        });
        (function.sources(key).any(is_listing) && !looks_again).then_some(read.acquisition)
    }

    /// An index that was computed from the data, or tested against it, under an earlier guard.
    fn stale_index(&self, event: EventId, base: ValueId, index: ValueId) -> Option<StaleUse> {
        let function = self.function;
        let access = LockedAccess::through_guard(function, event, base, function.path(base))?;
        let locked_values = self.context.facts.locked_values(function);
        let reads = reads_behind(function, locked_values, index, access.acquisition);
        let assumption = Assumption { access, key: Some(index), presence: Presence::Present };
        let learnt = match reads.iter().find(|read| read.is_stale_at(function, access)) {
            Some(read) => read.acquisition,
            None => self.tests.establishing(assumption)?,
        };
        let candidate = self.context.candidate(function.event_span(event));
        candidate.unless(&INDEX_FROM_CURRENT_DATA, || access.is_current(function, index))?;
        candidate.unless(&FIXED_LENGTH, || is_array(function, access.data))?;
        Some(StaleUse { learnt, access })
    }
}

/// What must be in locked data for the unwrap of an option to succeed.
fn assumption_of_unwrap(
    function: Func<'_>,
    unwrap: ModelledCall<'_>,
) -> Option<(Assumption, Needed)> {
    let (event, option) = (unwrap.event, unwrap.target);
    if function.ty(option).class() != Class::Option {
        return None;
    }
    let first = function.with_same_outcome(option).last()?;
    let is_clone = |it: &ValueId| matches!(function.values[*it].kind, ValueKind::Clone(_));
    if let ValueKind::Call(getter) =
        function.values[function.sources(first).find(|it| !is_clone(it))?].kind
        && let Some(accessor) = Accessor::behind(function, getter)
        && accessor.gives_result()
        && let Some(access) = LockedAccess::through_accessor(&accessor)
    {
        let (access, key) = (LockedAccess { event, ..access }, function.arguments(getter).get(1));
        return Some((
            Assumption { access, key: key.copied(), presence: Presence::Present },
            Needed::Contents,
        ));
    }
    let lookup = function
        .sources(first)
        .find_map(|value| function.producer(value, Actions::INSPECTS | Actions::SHRINKS));
    let (target, key) = match lookup {
        Some(lookup) => (lookup.target, lookup.args.get(1).copied()),
        // The option of a `try_lock` is not part of the data.
        None if function.ty(option).payload().class().is_guard() => return None,
        None => (walked_list(function, first).unwrap_or(option), None),
    };
    let data = function.path(target).original();
    let access = LockedAccess::through_guard(function, event, target, data)?;
    let holds_collection = function.ty(option).payload().pointee().class().is_collection();
    let needed =
        if target == option && holds_collection { Needed::Payload } else { Needed::Contents };
    Some((Assumption { access, key, presence: Presence::Present }, needed))
}

/// The collection in `list.iter().max()` and the like, which is `None` only if that is empty.
fn walked_list(function: Func<'_>, option: ValueId) -> Option<ValueId> {
    function.method_behind(option).filter(|it| names::PICK_AN_ITEM.contains(it))?;
    let iterator = function.receiver_behind(option)?;
    function.method_behind(iterator).filter(|it| names::WALK_ALL.contains(it))?;
    function.receiver_behind(iterator)
}

pub static FILLED_UNDER_THIS_GUARD: Veto = Veto {
    name: "filled_under_this_guard",
    reason: "what is unwrapped has been put in under the same guard",
    example: "pub fn repeat(lines: &std::sync::Mutex<Vec<u8>>) -> u8 {
    if lines.lock().unwrap().is_empty() {
        return 0;
    }
    let mut lines = lines.lock().unwrap();
    lines.push(1);
    *lines.last().unwrap()
}

pub fn clear(lines: &std::sync::Mutex<Vec<u8>>) {
    lines.lock().unwrap().clear();
}
",
};

fn is_filled(function: Func<'_>, Assumption { access, key, .. }: Assumption) -> bool {
    let is_data = |target| function.path(target) == access.data;
    let fills = |&event: &EventId| match function.events[event].kind {
        EventKind::Assign { target, value, .. } => {
            is_data(target)
                && function.ty(target).class() == Class::Option
                && matches!(function.values[value].kind, ValueKind::Wrap(_))
        }
        _ => function.modelled(event).is_some_and(|call| {
            let is_for_key = |key| {
                call.actions.contains(Actions::REPLACES)
                    && call
                        .args
                        .get(1)
                        .is_some_and(|&it| entry_key(function, it) == entry_key(function, key))
            };
            let adds = names::ADD_ONE_ELEMENT.contains(&call.name) && key.is_none_or(is_for_key);
            is_data(call.target) && (adds || call.actions.contains(Actions::FILLS))
        }),
    };
    // Also in a branch, since that as a rule fills what it has found empty.
    access.events_since_locking().filter(fills).any(|event| function.precedes(event, access.event))
}

pub static INDEX_FROM_CURRENT_DATA: Veto = Veto {
    name: "index_from_current_data",
    reason: "the index is also computed from the data under the second acquisition",
    example: "use std::sync::Mutex;

pub fn pick(ports: &Mutex<Vec<u16>>) -> u16 {
    let seed = ports.lock().unwrap().len();
    let ports = ports.lock().unwrap();
    ports[seed % ports.len()]
}
",
};

pub static FIXED_LENGTH: Veto = Veto {
    name: "fixed_length",
    reason: "the data is an array, whose length no writer can change",
    example: "use std::sync::Mutex;

pub struct Slots(Mutex<[u16; 4]>);

pub fn pick(slots: &Slots) -> u16 {
    let last = slots.0.lock().unwrap().len() - 1;
    let slots = slots.0.lock().unwrap();
    slots[last]
}

pub fn clear(slots: &Slots) {
    *slots.0.lock().unwrap() = [0; 4];
}
",
};

/// A slice that a field holds in place, and not behind a pointer, can only be an array.
fn is_array(function: Func<'_>, data: Path) -> bool {
    let Some(field) = data.last_field() else { return false };
    let declared = function.types.of_field(field);
    let held = match data.steps.last() {
        Some(Step::Data) => declared.core().arg(0),
        Some(Step::Field { .. }) => declared,
        _ => return false,
    };
    held.class() == Class::Slice
}

pub static NOTHING_REMOVES_IT: Veto = Veto {
    name: "nothing_removes_it",
    reason: "nothing in the project can remove or overwrite what was checked, in between",
    example: "use std::sync::Mutex;

static PORTS: Mutex<Vec<u16>> = Mutex::new(Vec::new());

pub fn first() -> u16 {
    if PORTS.lock().unwrap().is_empty() {
        return 0;
    }
    PORTS.lock().unwrap()[0]
}

pub fn open(port: u16) {
    PORTS.lock().unwrap().push(port);
}
",
};

/// Whoever lends a bare lock to a public function can do anything with it meanwhile.
fn is_lent_by_unknown_callers(concurrency: &Concurrency, function: Func<'_>, data: Path) -> bool {
    let is_bare = data.in_any_instance().is_none()
        && !data.steps.iter().any(|it| matches!(it, Step::Named(_)));
    is_bare && data.is_outer() && function.is_public() && concurrency.has_unseen_callers(function)
}
