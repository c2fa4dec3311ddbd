//! The signs that a collection is shared on purpose.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::defs::{AdtId, FieldId};
use sharecheck_analyzer::facts::provenance::{Provenance, Provenances};
use sharecheck_analyzer::flow::{EventId, EventKind, Path, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::Visibility;

use super::evidence::{self, OutsideChange};
use super::getter::Getter;
use super::opening::Access;
use crate::naming;
use crate::rule::Context;
use crate::shared::{documentation, intent};
use crate::veto::{Candidate, Veto};

pub fn judge(
    context: &Context<'_>,
    candidate: Candidate<'_>,
    getter: Getter<'_>,
    change: Option<&OutsideChange>,
) -> Option<()> {
    // Whoever else has the data, a caller that is promised a copy does not expect to get it too.
    if promises_copy(getter.function) {
        return Some(());
    }
    candidate.unless(&DOCUMENTED_AS_SHARED, || is_documented_as_shared(getter))?;
    candidate.unless(&OFFERED_TO_TESTS, || is_offered_to_tests(getter.function))?;
    candidate.unless(&GIVEN_FROM_OUTSIDE, || is_given_from_outside(getter))?;
    candidate.unless(&MADE_BY_A_BUILDER, || is_made_by_builder(getter))?;
    candidate.unless(&END_OF_QUEUE, || is_end_of_queue(getter))?;
    candidate.unless(&ONLY_STORED, || {
        change.is_some_and(|change| !change.is_by_reader) && is_only_stored(getter)
    })?;
    candidate.unless(&KEPT_AS_LIVE_VIEW, || {
        !change.is_some_and(|change| change.is_by_reader) && is_kept_by_caller(context, getter)
    })
}

fn promises_copy(function: Func<'_>) -> bool {
    let docs = documentation::of_function(function);
    naming::PROMISING_A_COPY.occur_in(function.name())
        || documentation::affirms_any(documentation::summary(docs), naming::PROMISING_A_COPY)
}

/// Such a map is made to be used from anywhere, so it takes some sign that this one is not.
pub fn is_concurrent_map(getter: Getter<'_>, change: Option<&OutsideChange>) -> bool {
    getter.collection.class().is_lock()
        && !change.is_some_and(|change| change.is_by_reader)
        && !promises_copy(getter.function)
}

pub static DOCUMENTED_AS_SHARED: Veto = Veto {
    name: "documented_as_shared",
    reason: "the data is called shared in the function's or field's documentation, or its name",
    example: "use std::sync::{Arc, Mutex};

pub struct Cache(Arc<Mutex<Vec<u8>>>);

impl Cache {
    /// Shared with the sweeper.
    pub fn images(&self) -> Arc<Mutex<Vec<u8>>> {
        self.0.clone()
    }
}
",
};

fn is_documented_as_shared(getter: Getter<'_>) -> bool {
    let (function, defs) = (getter.function, getter.function.defs);
    let says_so = |field: FieldId| {
        naming::SHARING.occur_in(&defs.fields[field].syntax.name)
            || documentation::calls_it_shared(documentation::of_field(defs, field))
    };
    let wrapper_docs = getter.wrapper.map_or("", |adt| &defs.adts[adt].syntax.docs);
    documentation::calls_it_shared(documentation::of_function(function))
        || documentation::calls_it_shared(wrapper_docs)
        || getter.holder.last_field().is_some_and(says_so)
}

pub static OFFERED_TO_TESTS: Veto = Veto {
    name: "offered_to_tests",
    reason: "the documentation says that the getter is for tests, and nothing else calls it",
    example: "use std::sync::{Arc, Mutex};

pub struct Cache(Arc<Mutex<Vec<u8>>>);

impl Cache {
    /// Lets integration tests put images in.
    pub fn images(&self) -> Arc<Mutex<Vec<u8>>> {
        self.0.clone()
    }
}
",
};

fn is_offered_to_tests(function: Func<'_>) -> bool {
    let docs = documentation::summary(documentation::of_function(function));
    documentation::affirms_any(docs, naming::TESTS_AS_USERS) && function.callers().next().is_none()
}

pub static MADE_BY_A_BUILDER: Veto = Veto {
    name: "made_by_a_builder",
    reason: "a builder keeps the collection only to put it into what it builds",
    example: "use std::sync::{Arc, Mutex};

pub struct CacheBuilder(Arc<Mutex<Vec<u8>>>);

pub struct Cache {
    pub images: Arc<Mutex<Vec<u8>>>,
}

impl CacheBuilder {
    pub fn build(&self) -> Cache {
        Cache { images: self.0.clone() }
    }
}
",
};

fn is_made_by_builder(Getter { function, wrapper, .. }: Getter<'_>) -> bool {
    let name = |adt: AdtId| function.defs.adts[adt].syntax.name;
    function.types.self_adt(function.id).zip(wrapper).is_some_and(|(owner, built)| {
        naming::BUILDER.end(&name(owner))
            && (function.name().contains(names::BUILD)
                || naming::BUILDER.include(&name(owner).to_lowercase())
                || name(owner).starts_with(&*name(built)))
    })
}

pub static GIVEN_FROM_OUTSIDE: Veto = Veto {
    name: "given_from_outside",
    reason: "the type was given this handle, so others have it anyway",
    example: "use std::sync::{Arc, Mutex};

pub struct Cache(Arc<Mutex<Vec<u8>>>);

impl Cache {
    pub fn new(images: Arc<Mutex<Vec<u8>>>) -> Self {
        Self(images)
    }

    pub fn images(&self) -> Arc<Mutex<Vec<u8>>> {
        self.0.clone()
    }
}
",
};

fn is_given_from_outside(getter: Getter<'_>) -> bool {
    let Some(field) = getter.holder.last_field() else { return false };
    let (program, types) = (getter.function.program, getter.function.types);
    if !types.has_links(types.of_field(field)) || types.has_lock(types.of_field(field)) {
        return false;
    }
    // As by `Option::replace`.
    let filled = program.uses(getter.holder).filter_map(|(user, event)| {
        let call = user.modelled(event).filter(|it| it.actions.contains(Actions::FILLS))?;
        (user.path(call.target).last_field() == Some(field)).then_some((
            user,
            event,
            *call.args.get(1)?,
        ))
    });
    let stored = program.stored_values(field).chain(filled);
    let mut pending: Vec<_> = stored.map(|(maker, _, value)| (maker, maker.path(value))).collect();
    let (mut provenances, mut seen) = (Provenances::default(), FxHashSet::default());
    while let Some((maker, path)) = pending.pop() {
        if !seen.insert((maker.id, path)) {
            continue;
        }
        for provenance in provenances.of(maker, path) {
            let Provenance::Outer(source) = provenance else { continue };
            // A clone of the owner passes on what it has.
            if source.fields().any(|other| other == field) {
                continue;
            }
            let is_argument = matches!(source.root, Root::Param(_)) && source.steps.is_empty();
            if !is_argument || maker.is_public() || maker.callers().next().is_none() {
                return true;
            }
            for (caller, call) in maker.callers() {
                pending.push((caller, caller.rebase(source, caller.arguments(call))));
            }
        }
    }
    false
}

pub static END_OF_QUEUE: Veto = Veto {
    name: "end_of_queue",
    reason: "the collection is a queue, and its owner works only one of its ends",
    example: "use std::collections::VecDeque;
use std::sync::Mutex;

pub struct Printer(Mutex<VecDeque<u8>>);

impl Printer {
    pub fn jobs(&self) -> &Mutex<VecDeque<u8>> {
        &self.0
    }

    pub fn next_job(&self) -> Option<u8> {
        self.0.lock().unwrap().pop_front()
    }
}
",
};

/// Who works one end of a queue.
#[derive(Clone, Copy, Default)]
struct End {
    owner: bool,
    others: bool,
}

fn is_end_of_queue(getter: Getter<'_>) -> bool {
    let (mut back, mut front) = (End::default(), End::default());
    let data = getter.lock.push(Step::Data).in_any_instance();
    for (user, event) in getter.function.program.uses(getter.lock) {
        let Some(call) = user.modelled(event) else { continue };
        let target = user.path(call.target);
        if !call.actions.intersects(Actions::CHANGES)
            || target.is_copy()
            || target.in_any_instance() != data
        {
            continue;
        }
        let is_owner = intent::have_same_owner(getter.function, user);
        let end = match call.name {
            name if names::ENQUEUE.contains(&name) => &mut back,
            name if names::DEQUEUE.contains(&name) => &mut front,
            _ if is_owner && call.actions.contains(Actions::DRAINS) => continue,
            _ => return false,
        };
        *(if is_owner { &mut end.owner } else { &mut end.others }) = true;
    }
    // What the owner only takes from can be filled through the getter alone.
    front.owner && !back.owner || front.others && !front.owner
}

pub static ONLY_STORED: Veto = Veto {
    name: "only_stored",
    reason: "the owner does nothing with the collection, and its callers fill it on purpose",
    example: "use std::sync::{Mutex, MutexGuard};

pub struct Session(Mutex<Vec<u8>>);

impl Session {
    pub fn tokens(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap()
    }
}

pub fn add_token(session: &Session, token: u8) {
    session.tokens().push(token);
}
",
};

fn is_only_stored(Getter { function, lock, .. }: Getter<'_>) -> bool {
    let users = function.program.uses(lock).chain(function.callers());
    users
        .filter(|(user, _)| user.id != function.id)
        .all(|(it, _)| !intent::have_same_owner(function, it))
}

pub static KEPT_AS_LIVE_VIEW: Veto = Veto {
    name: "kept_as_live_view",
    reason: "a caller keeps the handle in a field to see later changes",
    example: "use std::sync::{Arc, Mutex};

pub struct Cache(Arc<Mutex<Vec<u8>>>);
pub struct Gauge(Arc<Mutex<Vec<u8>>>);

impl Cache {
    pub fn images(&self) -> Arc<Mutex<Vec<u8>>> {
        self.0.clone()
    }
}

pub fn gauge(cache: &Cache) -> Gauge {
    Gauge(cache.images())
}
",
};

fn is_kept_by_caller(context: &Context<'_>, getter: Getter<'_>) -> bool {
    let (function, types) = (getter.function, getter.function.types);
    if getter.access != Access::Handle || !getter.is_plain {
        return false;
    }
    function.callers().any(|(caller, call)| {
        let is_result = |value: ValueId| {
            caller.values[caller.first_source(value)].kind == ValueKind::Call(call)
                && caller.path(value).lock() == caller.path(caller.first_source(value)).lock()
        };
        !intent::have_same_owner(function, caller)
            && fields_given(caller, call, is_result).into_iter().any(|field| {
                types.has_handle(types.of_field(field))
                    && function.defs.fields[field].syntax.visibility != Visibility::Public
                    && !is_changed_by_reader(context, function, field)
            })
    })
}

/// The fields that are given such a value: in a literal, by an assignment or by a constructor.
fn fields_given(
    function: Func<'_>,
    since: EventId,
    is_wanted: impl Fn(ValueId) -> bool,
) -> Vec<FieldId> {
    let literals = function.initializers.iter().filter(|it| is_wanted(it.value));
    let mut fields: Vec<FieldId> = literals.map(|it| it.field).collect();
    for (event, details) in function.live_events().filter(|(event, _)| *event > since) {
        if let EventKind::Assign { target, value, .. } = details.kind
            && is_wanted(value)
        {
            fields.extend(function.path(target).last_field());
        }
        let Some(callee) = function.called_function(event) else { continue };
        if let Some(index) = function.arguments(event).iter().position(|&arg| is_wanted(arg)) {
            let param = Path::new(Root::Param(index as u32));
            let kept = callee.initializers.iter().filter(|it| callee.path(it.value) == param);
            fields.extend(kept.map(|it| it.field));
        }
    }
    fields
}

fn is_changed_by_reader(context: &Context<'_>, function: Func<'_>, field: FieldId) -> bool {
    let handle = Path::UNKNOWN.push(Step::field(function.types, field));
    function.program.uses(handle).any(|(user, event)| {
        user.effects_at(event).into_iter().any(|effect| {
            effect.kind.changes(Actions::CHANGES)
                && effect.path.lock().is_some_and(|lock| lock.last_field() == Some(field))
                && evidence::is_reader(context, user, effect)
        })
    })
}
