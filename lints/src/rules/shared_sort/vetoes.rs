//! Why reordering locked data may be what a function is meant to do.

use sharecheck_analyzer::facts::inputs::inputs_of;
use sharecheck_analyzer::facts::provenance::Provenances;
use sharecheck_analyzer::facts::tasks::{loop_exits, loops_around};
use sharecheck_analyzer::facts::{exposure, flags};
use sharecheck_analyzer::flow::{
    Event, EventKind, Key, Path, Root, Step, Value, ValueId, ValueKind,
};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::syntax::Literal;
use sharecheck_analyzer::types::{Head, Ty};

use crate::naming;
use crate::rule::Context;
use crate::shared::intent;
use crate::veto::{Candidate, Veto};

/// Goes on if the reordering is a hazard, and this function is the one to report it in.
pub fn judge(context: &Context<'_>, function: Func<'_>, reorder: Effect) -> Option<()> {
    let candidate = judge_function(context, function, reorder)?;
    let callees = || function.descend(reorder).skip(1);
    // A callee that only means to read gets the finding itself.
    if callees().any(|(callee, inner)| judge_function(context, callee, inner).is_some()) {
        return None;
    }
    candidate.unless(&MOVES_TO_FRONT, || {
        function.descend(reorder).last().is_some_and(|(it, inner)| moves_to_front(it, inner))
    })?;
    candidate.unless(&TAKES_TURNS, || takes_turns(function, reorder))?;
    candidate.unless(&CALLEE_ALSO_CHANGES, || {
        callees().any(|(callee, inner)| also_changes(context, callee, inner))
    })?;
    candidate.unless(&SORTED_FOR_OWN_SEARCH, || {
        callees().any(|(callee, inner)| sorts_for_own_search(callee, inner))
    })?;
    candidate.unless(&CALLEE_BEHIND_FLAG, || {
        callees().any(|(callee, inner)| flags::is_behind_flag(callee, inner.event))
    })
}

/// Goes on if this function, taken by itself, reorders locked data that it only means to read.
fn judge_function<'c>(
    context: &'c Context<'_>,
    function: Func<'_>,
    reorder: Effect,
) -> Option<Candidate<'c>> {
    let lock = reorder.path.lock()?;
    let candidate = context.candidate(function.call_span(reorder.event));
    candidate.unless(&RUNS_ELSEWHERE, || runs_apart(function, reorder))?;
    let mut provenances = Provenances::default();
    candidate.unless(&MADE_HERE, || provenances.is_made(function, lock))?;
    candidate.unless(&IN_OWN_VALUE, || provenances.is_in_own_value(function, lock))?;
    candidate
        .unless(&NAMED_FOR_REORDERING, || intent::is_named_for(function, naming::REORDERING))?;
    candidate.unless(&NAMED_FOR_RANKING, || is_named_for_ranking(function))?;
    candidate.unless(&NAMED_FOR_CHANGE, || is_named_for_change(function))?;
    candidate.unless(&NOT_SHOWN, || !is_reading(context, function, reorder))?;
    candidate.unless(&ALSO_CHANGES, || also_changes(context, function, reorder))?;
    candidate.unless(&BEHIND_FLAG, || flags::is_behind_flag(function, reorder.event))?;
    Some(candidate)
}

pub static RUNS_ELSEWHERE: Veto = Veto {
    name: "runs_elsewhere",
    reason: "the data is reordered by a task or a stored closure that gives nothing of it back",
    example: "use std::sync::Mutex;

pub fn samples(samples: &'static Mutex<Vec<u32>>) -> Vec<u32> {
    std::thread::spawn(|| samples.lock().unwrap().sort());
    samples.lock().unwrap().clone()
}
",
};

/// A task that yields what it has read, as `spawn_blocking` does for a getter, is part of the call.
fn runs_apart(function: Func<'_>, reorder: Effect) -> bool {
    let thread = function.thread(reorder.event);
    let yields_data = |(_, event): (_, &Event)| match event.kind {
        EventKind::Spawn { task, handle, .. } if task == thread => {
            function.depends_on(handle, |it| function.path(it).original().starts_with(reorder.path))
        }
        _ => false,
    };
    !function.is_own_work(reorder.event) && !function.live_events().any(yields_data)
}

pub static MADE_HERE: Veto = Veto {
    name: "made_here",
    reason: "the function made this lock itself, or had it made",
    example: "use std::sync::Mutex;

pub fn lowest() -> u32 {
    let samples = Mutex::new(vec![2, 1]);
    let mut samples = samples.lock().unwrap();
    samples.sort();
    samples[0]
}
",
};

pub static IN_OWN_VALUE: Veto = Veto {
    name: "in_own_value",
    reason: "the lock is in a value that a call gave, and is not known to be shared",
    example: "pub struct Samples(std::rc::Rc<std::cell::RefCell<Vec<u32>>>);

fn convert(raw: impl Into<Samples>) -> Samples {
    raw.into()
}

pub fn lowest(raw: impl Into<Samples>) -> u32 {
    let samples = convert(raw);
    let mut samples = samples.0.borrow_mut();
    samples.sort();
    samples[0]
}
",
};

pub static NAMED_FOR_REORDERING: Veto = Veto {
    name: "named_for_reordering",
    reason: "the function's name says that it reorders",
    example: "pub fn arrange(samples: &std::sync::Mutex<Vec<u32>>) -> u32 {
    let mut samples = samples.lock().unwrap();
    samples.sort();
    samples[0]
}
",
};

pub static NAMED_FOR_RANKING: Veto = Veto {
    name: "named_for_ranking",
    reason: "the function is named for ranking and returns nothing, so ranking is its job",
    example: r#"pub fn rank(scores: &std::sync::Mutex<Vec<u32>>) {
    let mut scores = scores.lock().unwrap();
    scores.sort();
    println!("{scores:?}");
}
"#,
};

fn is_named_for_ranking(function: Func<'_>) -> bool {
    naming::RANKING.occur_in(function.name()) && function.output() == Ty::UNIT
}

pub static NAMED_FOR_CHANGE: Veto = Veto {
    name: "named_for_change",
    reason: "the function's name says that it changes something",
    example: "pub fn refresh(samples: &std::sync::Mutex<Vec<u32>>) -> u32 {
    let mut samples = samples.lock().unwrap();
    samples.sort();
    samples[0]
}
",
};

/// In `open_orders`, a word that may describe the result counts only if something else changes too.
fn is_named_for_change(function: Func<'_>) -> bool {
    let mut verbs = intent::verbs(function.name());
    let is_one_word = !function.name().contains('_');
    verbs.retain(|verb| naming::CHANGING.include(verb));
    if verbs.is_empty() {
        return false;
    }
    let is_other_change = |effect: &Effect| {
        effect.kind.changes(Actions::CHANGES - Actions::REORDERS)
            && (effect.path.lock().is_some() || function.is_self(effect.path.root))
    };
    is_one_word
        || !verbs.iter().all(|verb| naming::CHANGING_OR_DESCRIBING.include(verb))
        || function.program.summary(function.id).iter().any(is_other_change)
}

pub static NOT_SHOWN: Veto = Veto {
    name: "not_shown",
    reason: "the function shows nothing of the data, and did not get it from a getter",
    example: "pub fn prepare(samples: &std::sync::Mutex<Vec<u32>>) {
    samples.lock().unwrap().sort();
}
",
};

fn is_reading(context: &Context<'_>, function: Func<'_>, reorder: Effect) -> bool {
    let is_lent = |&arg: &ValueId| {
        function.path(arg).lock().is_some() && intent::is_from_foreign_getter(function, arg)
    };
    function.arguments(reorder.event).iter().any(is_lent)
        || exposure::reveals(context.facts.shown_by(function), reorder.path)
        || decides_result(function, reorder)
        || is_passed_on(function, reorder)
}

/// Whether the data goes into a channel afterwards, or into any call of a function that is named
/// for showing it.
fn is_passed_on(function: Func<'_>, reorder: Effect) -> bool {
    let is_for_showing = naming::SHOWING.start(function.name());
    let mut passed = Vec::new();
    for (event, _) in function.live_events().filter(|(event, _)| *event > reorder.event) {
        let is_sink = match function.modelled(event) {
            Some(call) if call.actions.contains(Actions::SENDS) || call.name == names::SEND => true,
            Some(call) => is_for_showing && call.actions.contains(Actions::FORMATS),
            None => is_for_showing,
        };
        if is_sink {
            passed.extend(function.arguments(event));
        }
    }
    let is_contents = |value: ValueId| !matches!(function.values[value].kind, ValueKind::Length(_));
    let inputs = inputs_of(&function, passed, is_contents);
    inputs.into_iter().any(|input| function.path(input).original().starts_with(reorder.path))
}

/// Whether what is read in the new order decides which answer the function gives.
fn decides_result(function: Func<'_>, reorder: Effect) -> bool {
    if function.output().payload() == Ty::UNIT {
        return false;
    }
    let mut tests = Vec::new();
    for (exit, _) in function.returns() {
        let conditions = function.conditions(exit).take_while(|(at, ..)| *at > reorder.event);
        tests.extend(conditions.map(|(_, value, _)| value));
    }
    let is_element = |path: Path| path.starts_with(reorder.path) && path != reorder.path;
    inputs_of(&function, tests, |_| true).into_iter().any(|it| is_element(function.path(it)))
}

pub static MOVES_TO_FRONT: Veto = Veto {
    name: "moves_to_front",
    reason: "a search rotates the element that it has picked to the front, for the next search",
    example: "pub fn host(hosts: &std::sync::Mutex<Vec<String>>) -> Option<String> {
    let mut hosts = hosts.lock().unwrap();
    for (tried, host) in hosts.clone().into_iter().enumerate() {
        if std::net::TcpStream::connect(&host).is_ok() {
            hosts.rotate_left(tried);
            return Some(host);
        }
    }
    None
}
",
};

fn moves_to_front(function: Func<'_>, reorder: Effect) -> bool {
    let Some(call) = function.modelled(reorder.event) else { return false };
    let (names::ROTATE_TO_FRONT, &[data, count]) = (call.name.as_str(), call.args) else {
        return false;
    };
    let ValueKind::Position(searched) = function.values[function.first_source(count)].kind else {
        return false;
    };
    let ends_search = |round| {
        loop_exits(function, round).any(|exit| function.dominates(reorder.event, exit.event))
    };
    loops_around(function, reorder.event).next().is_some_and(ends_search)
        && function.output().core().element() != function.ty(data).core().element()
        && function.path(searched).original().starts_with(function.path(data))
}

pub static TAKES_TURNS: Veto = Veto {
    name: "takes_turns",
    reason: "it rotates by one and does not show the new order, as a round robin does",
    example: "pub fn host(hosts: &std::sync::Mutex<Vec<String>>) -> Option<String> {
    let mut hosts = hosts.lock().unwrap();
    let host = hosts.first().cloned()?;
    hosts.rotate_left(1);
    Some(host)
}
",
};

fn takes_turns(function: Func<'_>, reorder: Effect) -> bool {
    let rotation = function.descend(reorder).last().is_some_and(|(inner, effect)| {
        inner.modelled(effect.event).is_some_and(|call| {
            let count = call.args.get(1).map(|&it| inner.values[it].kind);
            names::ROTATIONS.contains(&call.name)
                && count == Some(ValueKind::Literal(Literal::Int(1)))
        })
    });
    let reads_all = |value: &Value| {
        let is_copied =
            matches!(value.kind, ValueKind::Clone(_)) && value.path.original() == reorder.path;
        let is_walked = value.ty.class() == Class::Iterator;
        value.at >= reorder.event
            && value.path.original().starts_with(reorder.path)
            && (is_copied || is_walked)
    };
    let is_one_item = |it: ValueId| {
        let path = function.path(it).original();
        path.starts_with(reorder.path) && path != reorder.path
    };
    let is_list =
        |ty: Ty| ty.class().is_collection() && ty.head() != Head::Model(function.defs.known.string);
    let output = function.output().payload();
    let is_item_type = |it: &Value| it.path == reorder.path && it.ty.pointee().element() == output;
    let reads_one_in_each_round = |it: &Value| {
        it.path.original().parent() == Some(reorder.path)
            && matches!(it.path.original().steps.last(), Some(Step::Element(Key::Value(_))))
            && loops_around(function, it.at).next().is_some()
    };
    rotation
        && (!is_list(output) || function.values.iter().any(is_item_type))
        && function.returns().any(|(_, result)| function.depends_on(result, is_one_item))
        && !function.values.iter().any(|it| reads_all(it) || reads_one_in_each_round(it))
}

pub static ALSO_CHANGES: Veto = Veto {
    name: "also_changes",
    reason: "the function changes the locked data in another way too, so it is a writer",
    example: "pub fn lowest_with(samples: &std::sync::Mutex<Vec<u32>>, sample: u32) -> u32 {
    let mut samples = samples.lock().unwrap();
    samples.push(sample);
    samples.sort();
    samples[0]
}
",
};

pub static CALLEE_ALSO_CHANGES: Veto = Veto {
    name: "callee_also_changes",
    reason: "the helper that reorders the data changes it in another way too",
    example: "use std::sync::Mutex;

fn prepare(samples: &'static Mutex<Vec<u32>>) {
    samples.lock().unwrap().sort();
    std::thread::spawn(|| samples.lock().unwrap().truncate(100));
}

pub fn lowest(samples: &'static Mutex<Vec<u32>>) -> u32 {
    prepare(samples);
    samples.lock().unwrap()[0]
}
",
};

fn also_changes(context: &Context<'_>, function: Func<'_>, reorder: Effect) -> bool {
    let Some(lock) = reorder.path.lock() else { return false };
    context.facts.changes_within(function, lock).any(|other| {
        !other.kind.changes(Actions::REORDERS)
            && !other.path.is_copy()
            && !is_bookkeeping(function, other, reorder.path)
            && !only_finds_list(function, other, reorder.path)
    })
}

/// As `entry(key).or_default()` does, which adds no more than an empty list.
fn only_finds_list(function: Func<'_>, change: Effect, list: Path) -> bool {
    let Some(entry) = function.modelled(change.event) else { return false };
    let mut fillers = function.written_calls().filter(|it| it.receiver == Some(entry.result));
    entry.actions.contains(Actions::GROWS | Actions::INSPECTS)
        && function.path(entry.result) == list
        && fillers.any(|filler| {
            filler.given().all(|it| {
                function.is_made_here(function.path(it)) && function.operands(it).is_empty()
            })
        })
}

/// `state.reads += 1` beside the data makes no writer of a reader. A flag may note the new order.
fn is_bookkeeping(function: Func<'_>, change: Effect, data: Path) -> bool {
    let EventKind::Assign { target, value, .. } = function.events[change.event].kind else {
        return false;
    };
    let is_input = |input: ValueId| {
        let path = function.path(input).original();
        path.starts_with(data) || matches!(path.root, Root::Param(_)) && path.root != data.root
    };
    !change.path.starts_with(data)
        && !data.starts_with(change.path)
        && function.ty(target) != Ty::BOOL
        && function.ty(target).adt().is_none()
        && !function.depends_on(value, is_input)
}

pub static BEHIND_FLAG: Veto = Veto {
    name: "behind_flag",
    reason: "the data is reordered only under a flag that the function also sets",
    example: "use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

pub fn lowest(samples: &Mutex<Vec<u32>>, dirty: &AtomicBool) -> u32 {
    let mut samples = samples.lock().unwrap();
    if dirty.swap(false, Ordering::SeqCst) {
        samples.sort();
    }
    samples[0]
}
",
};

pub static CALLEE_BEHIND_FLAG: Veto = Veto {
    name: "callee_behind_flag",
    reason: "the helper reorders the data only under a flag that it also sets",
    example: "use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

fn prepare(samples: &Mutex<Vec<u32>>, dirty: &AtomicBool) {
    if dirty.swap(false, Ordering::SeqCst) {
        samples.lock().unwrap().sort();
    }
}

pub fn lowest(samples: &Mutex<Vec<u32>>, dirty: &AtomicBool) -> u32 {
    prepare(samples, dirty);
    samples.lock().unwrap()[0]
}
",
};

pub static SORTED_FOR_OWN_SEARCH: Veto = Veto {
    name: "sorted_for_own_search",
    reason: "a `&mut self` method puts its own field in the order that its binary search needs",
    example: "use std::sync::Mutex;

pub struct Keys(Vec<u32>);

impl Keys {
    fn after(&mut self, key: u32) -> Vec<u32> {
        self.0.sort_unstable();
        self.0[self.0.binary_search(&key).unwrap_or(0)..].to_vec()
    }
}

pub fn get_keys(keys: &Mutex<Keys>) -> Vec<u32> {
    keys.lock().unwrap().after(1)
}
",
};

fn sorts_for_own_search(callee: Func<'_>, reorder: Effect) -> bool {
    callee.is_self(reorder.path.root)
        && reorder.path.lock().is_none()
        && callee.calls_that(Actions::INSPECTS).any(|call| {
            names::BINARY_SEARCHES.has_prefix_of(&call.name)
                && callee.path(call.target) == reorder.path
        })
}
