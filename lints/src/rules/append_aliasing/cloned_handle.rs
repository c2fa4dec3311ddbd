//! A function that only means to read grows or shrinks a collection through a clone of its handle.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::facts::exposure::{self, Exposure};
use sharecheck_analyzer::facts::inputs::inputs_of;
use sharecheck_analyzer::flow::{Path, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, LockKind};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::types::Ty;

use super::cache_or_queue::{self, Lookups};
use super::vetoes;
use crate::edit::captures::Captures;
use crate::edit::copy::work_on_copy;
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::shared::intent;
use crate::veto::{Candidate, Veto};
use crate::wording;

/// A handle that is passed further down than this is not mistaken for a copy: the callees are
/// given it to work on.
const CALLS_TO_COLLECTION: usize = 2;
/// A locked struct is edited on the spot or by its own method. Further down, it is at work.
const CALLS_TO_STRUCT: usize = 1;

pub fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let (mut judge, mut reported) = (Judge::new(context, function), FxHashSet::default());
    let changes = function.changes_by(Actions::GROWS | Actions::SHRINKS);
    for resize in changes.filter_map(|effect| Resize::of(function, effect)) {
        if !reported.contains(&resize.effect.path) && judge.judge(resize).is_some() {
            reported.insert(resize.effect.path);
            findings.push(report(context, function, resize));
        }
    }
}

/// Locked data grows or shrinks through a handle that looks like a copy.
#[derive(Clone, Copy)]
struct Resize {
    effect: Effect,
    lock: Path,
    /// The argument that leads to the data.
    target: ValueId,
    /// The clone, or the result of a getter, that the target came from.
    handle: ValueId,
}

impl Resize {
    fn of(function: Func<'_>, effect: Effect) -> Option<Self> {
        let lock = effect.path.lock()?;
        let mut args = function.arguments(effect.event).iter().copied();
        let target = args.find(|&arg| leads_to(function, arg, effect.path))?;
        let handle = function.sources(target).find(|&it| looks_like_copy(function, it, lock))?;
        Some(Self { effect, lock, target, handle })
    }
}

/// A plain map leads only to itself: whoever is given one means to change its entries.
fn leads_to(function: Func<'_>, arg: ValueId, data: Path) -> bool {
    match function.ty(arg).core().class() {
        Class::Map => data == function.path(arg),
        _ => data.starts_with(function.path(arg)),
    }
}

/// Whether a value is a cloned or lent pointer straight to the lock, with no struct around it.
fn looks_like_copy(function: Func<'_>, value: ValueId, lock: Path) -> bool {
    let ty = function.ty(value);
    let is_bare_handle = ty.payload().class() == Class::Shared && ty.core().class().is_lock();
    if !is_bare_handle || function.path(value) != lock {
        return false;
    }
    match function.values[value].kind {
        ValueKind::Clone(_) => true,
        ValueKind::Call(_) => intent::is_from_foreign_getter(function, value),
        _ => false,
    }
}

/// Judges the resizes of one function, and keeps what it learns about that function.
struct Judge<'a> {
    context: &'a Context<'a>,
    function: Func<'a>,
    captures: Captures<'a>,
    lookups: Lookups,
    returned_contents: OnceCell<Vec<Exposure>>,
}

impl<'a> Judge<'a> {
    fn new(context: &'a Context<'a>, function: Func<'a>) -> Self {
        let (captures, lookups) = (Captures::new(function), Lookups::default());
        Self { context, function, captures, lookups, returned_contents: OnceCell::new() }
    }

    fn judge(&mut self, resize: Resize) -> Option<()> {
        let (function, effect) = (self.function, resize.effect);
        let candidate = self.context.candidate(function.call_span(effect.event));
        candidate.unless(&RUNS_ELSEWHERE, || !function.runs_inline(effect.event))?;
        vetoes::judge_purpose(candidate, function, resize.lock)?;
        candidate.unless(&CONCURRENT_MAP, || is_concurrent_map(function, resize))?;
        if effect.path != resize.lock.push(Step::Data) {
            judge_locked_struct(candidate, function, resize)?;
        }
        candidate.unless(&HANDLE_PASSED_ON, || is_deeper(function, effect, CALLS_TO_COLLECTION))?;
        candidate.unless(&CONTENTS_NOT_SHOWN, || !self.shows_contents(effect.path))?;
        candidate.unless(&SENT_AWAY, || self.captures.is_sent_away(resize.handle))?;
        cache_or_queue::judge(candidate, function, effect, &mut self.lookups)
    }

    /// Whether the function shows the data itself, and not just how much of it there is.
    fn shows_contents(&self, data: Path) -> bool {
        let shown = match self.function.output().payload() {
            output if output == Ty::NUMBER || output == Ty::BOOL => {
                self.returned_contents.get_or_init(|| returned_contents(self.function))
            }
            _ => self.context.facts.shown_by(self.function),
        };
        exposure::reveals(shown, data)
    }
}

/// What the results give away other than through lengths and tests.
fn returned_contents(function: Func<'_>) -> Vec<Exposure> {
    let is_contents = |value: ValueId| {
        !matches!(function.values[value].kind, ValueKind::Length(_))
            && function.ty(value) != Ty::BOOL
    };
    let results = function.returns().map(|(_, result)| result).collect();
    exposure::exposures_of(function, &inputs_of(&function, results, is_contents))
}

fn is_concurrent_map(function: Func<'_>, resize: Resize) -> bool {
    let ty = function.ty(resize.target);
    let is_guarded = function.path(resize.target) == resize.effect.path && !ty.class().is_lock();
    ty.core().class() == Class::Lock(LockKind::Sharded) && !is_guarded
}

fn judge_locked_struct(candidate: Candidate<'_>, function: Func<'_>, resize: Resize) -> Option<()> {
    candidate.unless(&REGISTERED_STRUCT, || resize.lock.collection().is_some())?;
    candidate
        .unless(&STRUCT_GIVEN_TO_HELPER, || is_deeper(function, resize.effect, CALLS_TO_STRUCT))
}

fn is_deeper(function: Func<'_>, effect: Effect, calls: usize) -> bool {
    function.descend(effect).nth(calls + 1).is_some()
}

fn report(context: &Context<'_>, function: Func<'_>, resize: Resize) -> Finding {
    let effect = resize.effect;
    let message = format!(
        "`{}` {} `{}` itself, through a handle that looks like a copy",
        function.name(),
        if effect.kind.changes(Actions::GROWS) { "grows" } else { "shrinks" },
        wording::describe(function, effect.path)
    );
    let primary = Label::new(function.call_span(effect.event), "this changes the original");
    let help = format!(
        "change a clone of the contents; if the change is meant to last, say so in the name of \
         `{}`",
        function.name()
    );
    context
        .finding(function, message, primary)
        .label(function.value_span(resize.handle), "this copies the handle, not the collection")
        .labels(wording::trace(function, effect, "changed here").into_iter().skip(1))
        .help(help)
        .suggest(work_on_copy(function, effect, resize.target))
}

pub static RUNS_ELSEWHERE: Veto = Veto {
    name: "runs_elsewhere",
    reason: "the change is made by a task or a stored closure, not by the call itself",
    example: "use std::sync::{Arc, Mutex};

pub fn ports(ports: &'static Arc<Mutex<Vec<u32>>>) -> Vec<u32> {
    std::thread::spawn(|| {
        std::thread::park();
        Arc::clone(ports).lock().unwrap().push(80);
    });
    ports.lock().unwrap().clone()
}
",
};

pub static CONCURRENT_MAP: Veto = Veto {
    name: "concurrent_map",
    reason: "a concurrent map is made to be filled from anywhere",
    example: "use dashmap::DashMap;
use std::sync::Arc;

pub fn with_http(ports: &Arc<DashMap<u32, u32>>) -> Arc<DashMap<u32, u32>> {
    let ports = Arc::clone(ports);
    ports.retain(|port, _| *port == 80);
    ports
}
",
};

pub static REGISTERED_STRUCT: Veto = Veto {
    name: "registered_struct",
    reason: "the locked struct comes out of a registry, where it is kept to be changed",
    example: "use std::sync::{Arc, Mutex};

pub struct Host(Vec<u32>);

pub fn ports(hosts: &[Arc<Mutex<Host>>]) -> Vec<u32> {
    let host = Arc::clone(&hosts[0]);
    let mut host = host.lock().unwrap();
    host.0.push(80);
    host.0.clone()
}
",
};

pub static STRUCT_GIVEN_TO_HELPER: Veto = Veto {
    name: "struct_given_to_helper",
    reason: "the locked struct goes to a helper, which changes it on purpose",
    example: "use std::sync::{Arc, Mutex};

pub struct Host(Vec<u32>);

fn open(host: &mut Host) {
    host.0.push(80);
}

fn serve(host: Arc<Mutex<Host>>) {
    open(&mut host.lock().unwrap());
}

pub fn ports(host: &Arc<Mutex<Host>>) -> Vec<u32> {
    serve(Arc::clone(host));
    host.lock().unwrap().0.clone()
}
",
};

pub static HANDLE_PASSED_ON: Veto = Veto {
    name: "handle_passed_on",
    reason: "the change is three or more calls down, in code that is given the handle to work on",
    example: "use std::sync::{Arc, Mutex};

fn open(ports: &Mutex<Vec<u32>>) {
    ports.lock().unwrap().push(80);
}

fn listen(ports: &Mutex<Vec<u32>>) {
    open(ports);
}

fn serve(ports: Arc<Mutex<Vec<u32>>>) {
    listen(&ports);
}

pub fn ports(ports: &Arc<Mutex<Vec<u32>>>) -> Vec<u32> {
    serve(Arc::clone(ports));
    ports.lock().unwrap().clone()
}
",
};

pub static CONTENTS_NOT_SHOWN: Veto = Veto {
    name: "contents_not_shown",
    reason: "the function neither returns nor prints what is in the collection",
    example: "use std::sync::{Arc, Mutex};

pub fn http(ports: &Arc<Mutex<Vec<u32>>>) {
    Arc::clone(ports).lock().unwrap().push(80);
}
",
};

pub static SENT_AWAY: Veto = Veto {
    name: "sent_away",
    reason: "the handle is cloned for a task or a stored closure",
    example: "use std::sync::{Arc, Mutex};

pub fn ports(ports: &Arc<Mutex<Vec<u32>>>) -> Vec<u32> {
    let handle = Arc::clone(ports);
    handle.lock().unwrap().push(80);
    std::thread::spawn(move || handle.lock().unwrap().len());
    ports.lock().unwrap().clone()
}
",
};
