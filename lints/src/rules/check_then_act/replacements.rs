//! An entry that is filled after it was found empty, though another thread may have filled it.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::facts::concurrency::{Company, Concurrency, LockUse};
use sharecheck_analyzer::facts::locked_access::{LockedAccess, StaleUse};
use sharecheck_analyzer::facts::locked_reads::all_inputs;
use sharecheck_analyzer::facts::setters::Setter;
use sharecheck_analyzer::flow::{EventId, EventKind, Key, Path, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, Mode, names};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::types::{Head, Ty};

use super::earlier_tests::{Assumption, EarlierTests, Presence};
use super::hazard::{Consequence, Hazard, is_under_guard_of};
use super::rivals;
use crate::rule::Context;
use crate::veto::Veto;

pub struct Replacements<'a, 't> {
    context: &'a Context<'a>,
    function: Func<'a>,
    tests: &'t EarlierTests<'a>,
    /// What the function makes raw pointers to.
    pointer_targets: OnceCell<FxHashSet<Path>>,
    /// The values that some condition depends on.
    tested_values: OnceCell<FxHashSet<ValueId>>,
}

impl<'a, 't> Replacements<'a, 't> {
    pub fn new(context: &'a Context<'a>, function: Func<'a>, tests: &'t EarlierTests<'a>) -> Self {
        let (pointer_targets, tested_values) = Default::default();
        Self { context, function, tests, pointer_targets, tested_values }
    }

    pub fn at(&self, event: EventId) -> Option<Hazard> {
        let function = self.function;
        let Fill { access, key, value, previous } = fill_at(function, event)?;
        let assumption = Assumption { access, key, presence: Presence::Absent };
        let learnt = self.tests.establishing(assumption)?;

        let candidate = self.context.candidate(function.event_span(event));
        candidate.unless(&VALUE_WITHOUT_IDENTITY, || {
            !has_shared_state(function, value) && !self.takes_address_in(access.data)
        })?;
        candidate.unless(&PREVIOUS_ENTRY_HEEDED, || {
            previous
                .or_else(|| taken_out_before(function, access))
                .is_some_and(|it| self.is_tested(it))
        })?;
        candidate.unless(&KEY_OF_ITS_OWN, || {
            key.is_some_and(|it| is_own_key(&self.context.facts.concurrency, function, it))
        })?;
        candidate.unless(&CLAIMED_FIRST, || is_claimed(function, learnt, access))?;
        let stale = StaleUse { learnt, access };
        let hazard = Hazard { stale, consequence: Consequence::ReplacedEntry };
        let concurrency = &self.context.facts.concurrency;
        candidate.unless(&NOTHING_ELSE_FILLS_IT, || {
            let access = stale.span(function);
            let fills = |user: &LockUse| rivals::can_cause(function.program, user, hazard);
            // Where nobody writes at all, other vetoes say why.
            !concurrency.may_run_together(access, access)
                && concurrency.company(access, |user| user.mode == Mode::Write) != Company::Nobody
                && concurrency.company(access, fills) == Company::Nobody
        })?;
        Some(hazard)
    }

    fn takes_address_in(&self, data: Path) -> bool {
        let targets = self.pointer_targets.get_or_init(|| {
            self.function.unbindings().map(|pointer| self.function.path(pointer)).collect()
        });
        targets.iter().any(|target| target.starts_with(data))
    }

    fn is_tested(&self, value: ValueId) -> bool {
        self.tested_values.get_or_init(|| tested_values(self.function)).contains(&value)
    }
}

/// An assignment to an option, or an insert into a map.
struct Fill {
    access: LockedAccess,
    key: Option<ValueId>,
    value: ValueId,
    /// The entry that an insert gives back.
    previous: Option<ValueId>,
}

fn fill_at(function: Func<'_>, event: EventId) -> Option<Fill> {
    let fill = |target, key, value, previous| {
        let access = LockedAccess::through_guard(function, event, target, function.path(target))?;
        Some(Fill { access, key, value, previous })
    };
    if let EventKind::Assign { target, value, compound: false } = function.events[event].kind
        && function.ty(target).class() == Class::Option
    {
        return fill(target, None, value, None);
    }
    let Some(insert) = function.modelled(event) else { return insert_by_setter(function, event) };
    match *insert.args {
        [target, key, value] if insert.actions.contains(Actions::REPLACES) => {
            fill(target, Some(key), value, Some(insert.result))
        }
        [target, value]
            if insert.name == names::REPLACE && insert.actions.contains(Actions::FILLS) =>
        {
            fill(target, None, value, Some(insert.result))
        }
        _ => None,
    }
}

/// One that gives something back, or looks at the map or the old entry, may well mind that entry.
fn insert_by_setter(function: Func<'_>, call: EventId) -> Option<Fill> {
    function.called_function(call).filter(|it| it.output().payload() == Ty::UNIT)?;
    let Setter { function: setter, access, key, value } = Setter::at(function, call)?;
    let Key::Param(index) = key? else { return None };
    let key = *function.arguments(call).get(index as usize)?;
    let tested = tested_values(setter);
    let minds_it = setter.calls_that(Actions::INSPECTS).next().is_some()
        || setter.calls_that(Actions::REPLACES).any(|insert| tested.contains(&insert.result));
    (!minds_it).then_some(Fill { access, key: Some(key), value, previous: None })
}

pub static NOTHING_ELSE_FILLS_IT: Veto = Veto {
    name: "nothing_else_fills_it",
    reason: "whatever can write in between only takes entries out",
    example: "use std::collections::HashMap;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};

pub fn serve(id: u8, peer: Sender<u8>) {
    let peers = Arc::new(Mutex::new(HashMap::<u8, Sender<u8>>::new()));
    let expiring = Arc::clone(&peers);
    std::thread::spawn(move || expiring.lock().unwrap().remove(&0));
    if !peers.lock().unwrap().contains_key(&id) {
        peers.lock().unwrap().insert(id, peer);
    }
}
",
};

pub static KEY_OF_ITS_OWN: Veto = Veto {
    name: "key_of_its_own",
    reason: "the key comes from `fetch_add`, here or in every caller, so no other thread has it",
    example: "use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;

pub fn join(next: &AtomicU64, peers: &Mutex<HashMap<u64, Sender<u8>>>, peer: Sender<u8>) {
    let id = next.fetch_add(1, Ordering::Relaxed);
    if !peers.lock().unwrap().contains_key(&id) {
        peers.lock().unwrap().insert(id, peer);
    }
}
",
};

fn is_own_key(concurrency: &Concurrency, function: Func<'_>, key: ValueId) -> bool {
    let is_drawn = |function: Func<'_>, key| {
        let call = function.producer(function.first_source(key), Actions::UPDATES);
        call.is_some_and(|it| it.name == names::FETCH_ADD)
    };
    let ValueKind::Param(index) = function.values[function.first_source(key)].kind else {
        return is_drawn(function, key);
    };
    !concurrency.has_unseen_callers(function)
        && concurrency.calls_of(function).all(|(caller, call)| {
            caller.arguments(call).get(index as usize).is_some_and(|&it| is_drawn(caller, it))
        })
}

pub static CLAIMED_FIRST: Veto = Veto {
    name: "claimed_first",
    reason: "the function fills the place under the first guard, and later replaces its own entry",
    example: "use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::mpsc::Sender;

pub fn join(peers: &Mutex<HashMap<u8, Option<Sender<u8>>>>, id: u8, peer: Sender<u8>) {
    let mut known = peers.lock().unwrap();
    if !known.contains_key(&id) {
        known.insert(id, None);
        drop(known);
        peers.lock().unwrap().insert(id, Some(peer));
    }
}
",
};

fn is_claimed(function: Func<'_>, learnt: EventId, access: LockedAccess) -> bool {
    function.dominators(access.event).take_while(|&event| event > learnt).any(|event| {
        let fills = |effect: &Effect| {
            effect.kind.changes(Actions::GROWS) && effect.path.starts_with(access.data)
        };
        is_under_guard_of(function, event, learnt) && function.effects_at(event).iter().any(fills)
    })
}

pub static VALUE_WITHOUT_IDENTITY: Veto = Veto {
    name: "value_without_identity",
    reason: "the value is no handle, channel, task or lent address, so either of two will do",
    example: "use std::collections::HashMap;
use std::sync::Mutex;

pub fn remember(squares: &Mutex<HashMap<u64, u64>>, number: u64) {
    if !squares.lock().unwrap().contains_key(&number) {
        squares.lock().unwrap().insert(number, number * number);
    }
}
",
};

/// Whether the value, or one of its own fields, is state that others may already use. A lock deeper
/// inside is more likely a cache of its own than its identity.
fn has_shared_state(function: Func<'_>, value: ValueId) -> bool {
    let types = function.types;
    let ty = function.ty(value).or(function.ty(function.first_source(value)));
    let has_links = types.has_links(ty);
    let is_state = |part: Ty| match part.core().class() {
        Class::Lock(_) | Class::Atomic | Class::Sender | Class::Receiver | Class::TaskHandle => {
            has_links
        }
        _ => part.core().head() == Head::Tuple && types.has_channel(part),
    };
    is_state(ty) || ty.core().adt().is_some_and(|adt| types.of_fields(adt).any(is_state))
}

pub static PREVIOUS_ENTRY_HEEDED: Veto = Veto {
    name: "previous_entry_heeded",
    reason: "the function tests the entry that the insert gives back, or that it takes out first",
    example: "use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::mpsc::Sender;

pub fn join(peers: &Mutex<HashMap<u8, Sender<u8>>>, id: u8, peer: Sender<u8>) {
    if !peers.lock().unwrap().contains_key(&id) {
        if let Some(previous) = peers.lock().unwrap().insert(id, peer) {
            let _ = previous.send(0);
        }
    }
}
",
};

/// What `take` has given under the guard of the access itself.
fn taken_out_before(function: Func<'_>, access: LockedAccess) -> Option<ValueId> {
    access.since_acquisition(function).find_map(|event| {
        let call = function.modelled(event).filter(|it| it.actions.contains(Actions::DRAINS))?;
        (function.path(call.target) == access.data).then_some(call.result)
    })
}

fn tested_values(function: Func<'_>) -> FxHashSet<ValueId> {
    let conditions = function.live_events().filter_map(|(_, event)| match event.kind {
        EventKind::Assume { value, .. } => Some(value),
        _ => None,
    });
    all_inputs(function, conditions)
}
