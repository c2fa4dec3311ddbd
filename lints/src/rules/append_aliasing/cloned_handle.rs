//! A function that only means to read grows or shrinks a collection through a clone of its handle.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::facts::exposure::{self, Exposure};
use sharecheck_analyzer::facts::inputs::inputs_of;
use sharecheck_analyzer::facts::provenance::{Provenance, Provenances};
use sharecheck_analyzer::flow::{Path, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, LockKind, names};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::types::Ty;

use super::cache_or_queue::{self, Lookups};
use super::resize::Resize;
use super::vetoes;
use crate::edit::captures::Captures;
use crate::edit::copy::work_on_copy;
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::veto::Veto;
use crate::{naming, wording};

pub fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let (mut judge, mut reported) = (Judge::new(context, function), FxHashSet::default());
    for effect in function.locked_changes_by(Actions::GROWS | Actions::SHRINKS) {
        if let Some(resize) = Resize::of(function, effect, &mut judge.provenances)
            && !reported.contains(&effect.path)
            && judge.judge(resize).is_some()
        {
            let is_reached = context.facts.concurrency.can_have(function, effect);
            reported.extend(is_reached.then_some(effect.path));
            findings.push(report(context, function, resize).pedantic(!is_reached));
        }
    }
}

/// Judges the resizes of one function, and keeps what it learns about that function.
struct Judge<'a> {
    context: &'a Context<'a>,
    function: Func<'a>,
    captures: Captures<'a>,
    lookups: Lookups,
    provenances: Provenances,
    returned_contents: OnceCell<Vec<Exposure>>,
}

impl<'a> Judge<'a> {
    fn new(context: &'a Context<'a>, function: Func<'a>) -> Self {
        let (captures, lookups) = (Captures::new(function), Lookups::default());
        let provenances = Provenances::default();
        Self {
            context,
            function,
            captures,
            lookups,
            provenances,
            returned_contents: OnceCell::new(),
        }
    }

    fn judge(&mut self, resize: Resize) -> Option<()> {
        let (function, effect) = (self.function, resize.effect);
        let candidate = self.context.candidate(function.call_span(effect.event));
        candidate.unless(&RUNS_ELSEWHERE, || !function.is_own_work(effect.event))?;
        vetoes::judge_purpose(candidate, function, resize.lock, &mut self.provenances)?;
        candidate.unless(&STOCKS_OWN_OBJECT, || self.owns_holder_of(resize.lock))?;
        candidate.unless(&CONCURRENT_MAP, || {
            is_concurrent_map(function, resize) && !self.lookups.is_copied_whole(function, effect)
        })?;
        candidate.unless(&REGISTERED_STRUCT, || {
            effect.path != resize.lock.push(Step::Data) && resize.lock.collection().is_some()
        })?;
        candidate.unless(&GIVEN_TO_WORK_ON, || self.is_given_to_work_on(resize))?;
        candidate.unless(&CALLEE_AT_WORK, || is_callee_at_work(function, effect))?;
        candidate.unless(&CONTENTS_NOT_SHOWN, || !self.shows_contents(effect.path))?;
        candidate.unless(&SENT_AWAY, || self.captures.is_sent_away(resize.handle))?;
        candidate.unless(&LEAVES_A_SENDER, || leaves_a_sender(function, effect.path))?;
        candidate.unless(&UNDONE, || is_undone(function, effect))?;
        cache_or_queue::judge(candidate, function, effect, &mut self.lookups)
    }

    /// Whether the lock is in a struct that the function has by value.
    fn owns_holder_of(&mut self, lock: Path) -> bool {
        let function = self.function;
        let is_owned = |provenance| match provenance {
            Provenance::Made(_) => true,
            Provenance::Outer(Path { root: Root::Param(index), .. }) => {
                function.params().get(index as usize).is_some_and(|ty| ty.payload().adt().is_some())
            }
            Provenance::Outer(_) => false,
            Provenance::Unknown(holder) => function.ty(holder).payload().adt().is_some(),
        };
        if self.provenances.is_in_own_value(function, lock) {
            return true;
        }
        let provenances = self.provenances.of(function, lock);
        !provenances.iter().all(|it| matches!(it, Provenance::Made(_)))
            && provenances.into_iter().all(is_owned)
    }

    /// In `serve(ports.clone())` the clone is no copy to look at, but what `serve` asks for.
    fn is_given_to_work_on(&self, resize: Resize) -> bool {
        let function = self.function;
        let Some((callee, inner)) = function.descend(resize.effect).nth(1) else { return false };
        let is_for_new_value = callee
            .constructed_type()
            .is_some_and(|it| function.ty(resize.handle).adt() != Some(it))
            && resize.target == resize.handle;
        is_for_new_value
            || function.path(resize.target) == resize.lock
                && !callee.interface.result.is_some_and(|result| inner.path.starts_with(result))
                && !function.bindings.iter().any(|binding| binding.value == resize.handle)
                && (callee.output().payload() == Ty::BOOL
                    || !exposure::reveals(self.context.facts.shown_by(callee), inner.path))
    }

    /// As `pending_count` is, for which the size is all that there is to show.
    fn is_named_for_size(&self) -> bool {
        naming::SIZE.end(self.function.name())
    }

    /// Whether the function shows the data itself, and not just how much of it there is.
    fn shows_contents(&self, data: Path) -> bool {
        let types = self.function.types;
        let shown = match self.function.output().payload() {
            // A guard keeps the handle to undo the change.
            output if output.adt().is_some_and(|it| types.drop_function(it).is_some()) => &[][..],
            output if (output == Ty::NUMBER || output == Ty::BOOL) && !self.is_named_for_size() => {
                self.returned_contents.get_or_init(|| returned_contents(self.function))
            }
            _ => self.context.facts.shown_by(self.function),
        };
        exposure::reveals(shown, data)
    }
}

/// What the results give away other than through lengths.
fn returned_contents(function: Func<'_>) -> Vec<Exposure> {
    let is_contents = |value: ValueId| {
        !matches!(function.values[value].kind, ValueKind::Length(_))
            && !function
                .method_behind(value)
                .is_some_and(|it| names::MEASURING_METHODS.contains(it))
    };
    let results = function.given_to_callers().collect();
    exposure::exposures_of(function, &inputs_of(&function, results, is_contents))
}

fn is_concurrent_map(function: Func<'_>, resize: Resize) -> bool {
    let ty = function.ty(resize.target);
    let is_guarded = function.path(resize.target) == resize.effect.path && !ty.class().is_lock();
    ty.core().class() == Class::Lock(LockKind::Sharded) && !is_guarded
}

fn leaves_a_sender(function: Func<'_>, collection: Path) -> bool {
    let is_sender = |&added: &ValueId| function.ty(added).class() == Class::Sender;
    (function.calls_that(Actions::GROWS))
        .any(|call| function.path(call.target) == collection && call.args.iter().any(is_sender))
}

/// Whether it is one of a `push` and the `pop` that takes it back, with the lock held between.
fn is_undone(function: Func<'_>, effect: Effect) -> bool {
    let calls = function.calls_that(Actions::GROWS | Actions::SHRINKS);
    let calls: Vec<_> = calls.filter(|call| function.path(call.target) == effect.path).collect();
    let [push, pop] = calls[..] else { return false };
    let is_left_between = |(exit, _)| {
        function.leaves_body(exit) && function.reaches(push.event, exit, |it| it == pop.event)
    };
    let guard = function.values[push.target].guard;
    (push.name.as_str(), pop.name.as_str()) == (names::PUSH, names::POP)
        && [push.event, pop.event].contains(&effect.event)
        && function.events[push.event].region == function.events[pop.event].region
        && function.dominates(push.event, pop.event)
        && guard.is_some_and(|guard| function.holds(pop.event, guard))
        && !function.live_events().any(is_left_between)
}

fn is_callee_at_work(function: Func<'_>, effect: Effect) -> bool {
    let Some((callee, inner)) = function.descend(effect).nth(1) else { return false };
    // A method of the locked struct decides for itself what becomes of its lists.
    let is_method_of_data = callee.is_self(inner.path.root)
        && inner.path.lock().is_none()
        && callee.output() != Ty::UNIT;
    is_method_of_data
        || function.program.summary(callee.id).iter().any(|other| {
            other.kind.changes(Actions::CHANGES)
                && other.path != inner.path
                && (other.path.lock().is_some() || other.path.root == inner.path.root)
        })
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
    let cloned_at = function.value_span(resize.handle);
    let fix = if resize.is_direct { work_on_copy(function, effect, resize.target) } else { None };
    context
        .finding(function, message, primary)
        .story(
            [Label::new(cloned_at, "this copies the handle, not the collection")],
            wording::trace(function, effect, "changed here").into_iter().skip(1),
        )
        .help(help)
        .suggest(fix)
        .pedantic(is_bookkeeping_of_callee(effect))
}

/// A callee that is given a whole locked struct keeps that struct's lists, and sees no copy in it.
fn is_bookkeeping_of_callee(effect: Effect) -> bool {
    effect.next.is_some() && effect.path.is_in_locked_struct()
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
    reason: "a concurrent map is made to be filled from anywhere, and no copy of it is taken",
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

pub static STOCKS_OWN_OBJECT: Veto = Veto {
    name: "stocks_own_object",
    reason: "the function owns the struct that holds the handle, and fills it",
    example: "use std::sync::{Arc, Mutex};

pub struct Host(Arc<Mutex<Vec<u32>>>);

pub fn with_http(host: Host) -> Host {
    let ports = Arc::clone(&host.0);
    ports.lock().unwrap().push(80);
    println!(\"{:?}\", ports.lock().unwrap());
    host
}
",
};

pub static GIVEN_TO_WORK_ON: Veto = Veto {
    name: "given_to_work_on",
    reason: "the handle is cloned for a constructor, or for a callee that shows nothing of it",
    example: "use std::sync::{Arc, Mutex};

fn serve(ports: Arc<Mutex<Vec<u32>>>) {
    ports.lock().unwrap().push(80);
}

pub fn ports(ports: &Arc<Mutex<Vec<u32>>>) -> Vec<u32> {
    serve(Arc::clone(ports));
    ports.lock().unwrap().clone()
}
",
};

pub static CALLEE_AT_WORK: Veto = Veto {
    name: "callee_at_work",
    reason: "the callee that makes the change changes other state too, so it is no step of a query",
    example: "use std::sync::{Arc, Mutex};

pub struct Host(Vec<u32>, bool);

fn listen(host: &mut Host) {
    host.0.push(80);
    host.1 = true;
}

pub fn ports(host: &Arc<Mutex<Host>>) -> Vec<u32> {
    let host = Arc::clone(host);
    listen(&mut host.lock().unwrap());
    host.lock().unwrap().0.clone()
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

pub static LEAVES_A_SENDER: Veto = Veto {
    name: "leaves_a_sender",
    reason: "the function adds the end of a channel, which is left there for others to find",
    example: "use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};

pub fn peers(peers: &Arc<Mutex<Vec<Sender<u32>>>>, own: Sender<u32>) -> Vec<Sender<u32>> {
    Arc::clone(peers).lock().unwrap().push(own);
    peers.lock().unwrap().clone()
}
",
};

pub static UNDONE: Veto = Veto {
    name: "undone",
    reason: "what is pushed is popped again under the same guard, so nobody else sees it",
    example: "use std::sync::{Arc, Mutex};

pub fn line(labels: &Arc<Mutex<Vec<String>>>, last: String) -> String {
    let labels = labels.clone();
    let mut labels = labels.lock().unwrap();
    labels.push(last);
    let line = labels.concat();
    labels.pop();
    line
}
",
};
