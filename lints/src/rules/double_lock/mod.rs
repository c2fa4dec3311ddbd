//! A lock that is taken again under its own guard.

mod fix;
mod reentry;
mod vetoes;
mod windows;

use sharecheck_analyzer::base::FixSteps;
use sharecheck_analyzer::facts::locks::{Conflict, Nesting};
use sharecheck_analyzer::models::{LockKind, names};
use sharecheck_analyzer::program::Func;

use self::vetoes::Hazard;
use crate::finding::{Finding, Severity};
use crate::rule::{Check, Context, Rule};
use crate::shared::guards;
use crate::wording::{self, Terms};

pub static RULE: Rule = Rule {
    name: "double_lock",
    severity: Severity::Error,
    summary: "a lock is taken while a guard of the same lock is alive",
    finds: "A lock or `RefCell` that is taken while a conflicting guard of it is alive: a named \
        one, a temporary, one from a getter, one that a `with_` helper holds around a closure, or \
        one several calls up. The second acquisition may lie in a `Display`, a `Drop`, an \
        operator, a trait's method or a stored closure. A once cell or a lazy static counts as \
        held while its initializer runs. A read under a read, and two keys of one `DashMap`, are \
        warnings. A way that the arguments or an earlier test rule out does not count. With \
        `--pedantic`: a second acquisition that no caller's arguments lead to; \
        one behind a test that a caller has probably decided, by \
        setting a flag, building a value or passing a constant in a way that cannot be followed; \
        one behind a thread-local that its function sets, as in a lock made re-entrant by hand; \
        one after a callee or `mem::replace` has given the field another handle; \
        one that only fills a cell which the first call has filled; one under an enum that a call \
        has given one of several guards, or none; \
        two reads of a lock that only the thread of `main` writes, if no other thread in view \
        leads to them, and no handler either unless `main` writes just once; \
        and two reads within one statement that runs once: on the way from `main`, or \
        in a constructor or an `init` function that no loop calls.",
    why: "The thread waits for itself for ever, or the `RefCell` panics. Two reads hang as soon as \
        a writer queues between them, and two keys whenever they share a shard. The guard is often \
        a temporary in the header of a `match` or `if let`, which lives through the whole body.",
    bad: "use std::sync::Mutex;

pub fn halve(jobs: &Mutex<Vec<u32>>) {
    if let Some(job) = jobs.lock().unwrap().pop() {
        jobs.lock().unwrap().push(job / 2);
    }
}
",
    good: "use std::sync::Mutex;

pub fn halve(jobs: &Mutex<Vec<u32>>) {
    let job = jobs.lock().unwrap().pop();
    if let Some(job) = job {
        jobs.lock().unwrap().push(job / 2);
    }
}
",
    limits: "It follows a trait object or a stored closure only to the code that is seen to get \
        there. It takes an `Arc` to be the last clone only where it was upgraded from a locked \
        collection. `--fix` uses the \
        guard that is held in place of the second one, or binds the owned value in a `RefCell`'s \
        header first. Ending any other guard sooner needs `--unsafe-fixes`.",
    vetoes: &[
        &vetoes::ANOTHER_LOCK,
        &vetoes::TRY_FORM,
        &vetoes::REENTRANT_LOCK,
        &vetoes::COMPATIBLE_MODES,
        &vetoes::NO_WRITER,
        &vetoes::RELEASED_BY_CALLEE,
        &vetoes::OTHER_ACQUISITION_REPORTED,
        &vetoes::GUARD_ALREADY_REPORTED,
        &vetoes::MUTATION_DURING_ITERATION,
    ],
    check: Check::Function(check),
};

const GENERAL_HELP: &str = "use the guard that is held, or end it first";

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let mut hazards = Vec::new();
    for (nesting, relock) in context.facts.locks.relocks(function) {
        let candidate = context.candidate(function.event_span(nesting.inner.event));
        if let Some(hazard) = vetoes::judge(candidate, function, nesting, relock) {
            hazards.push(hazard);
        }
    }
    // Where one acquisition meets several guards, the oldest is cited.
    hazards.sort_by_key(|hazard| hazard.nesting.held.guard);
    let steps = FixSteps::default();
    findings.extend(hazards.into_iter().map(|hazard| report(context, function, &steps, hazard)));
    let reentries = context.facts.locks.reentries(function);
    findings.extend(reentries.iter().map(|it| reentry::report(context, function, it)));
}

fn report(
    context: &Context<'_>,
    function: Func<'_>,
    steps: &FixSteps,
    hazard: Hazard<'_>,
) -> Finding {
    let severity =
        if hazard.conflict == Conflict::Always { Severity::Error } else { Severity::Warning };
    let (hazard, worse) = match usual_relock(context, function, &hazard) {
        Some(usual) => (usual, function.descend(hazard.nesting.inner).last()),
        None => (hazard, None),
    };
    let Hazard { nesting, relock, conflict } = hazard;
    let message = message(function, nesting, conflict);
    let last = format!("{} again here", Terms::of(nesting.kind).participle);
    let mut finding = guards::story::relock_finding(context, function, nesting, message, &last);
    if let Some(site) = relock.writer
        && let Some(writer) = function.program.function(site.function)
    {
        let message = format!("`{}` takes it to write", writer.name());
        finding = finding.label(writer.event_span(site.event), message);
    }
    if let Some((callee, effect)) = worse {
        let message = "on some paths it is also taken here, which deadlocks at once";
        finding = finding.label(callee.event_span(effect.event), message);
    }
    if guards::syntax::is_temporary_of_if_let(function, nesting.held) {
        finding = finding.known_to_clippy_as(names::RELOCK_IN_IF_LET);
    }
    let (help, suggestion) =
        guards::advice::or_in_general(steps, GENERAL_HELP, || fix::advice(function, nesting));
    let is_pedantic = relock.is_doubtful
        || conflict == Conflict::WaitingWriter
            && (windows::is_one_short_chance(context, function, nesting)
                || windows::is_only_written_by_main(context, function, nesting));
    finding.severity(severity).pedantic(is_pedantic).help(help).suggest(suggestion)
}

/// A lesser relock that the same call makes on its usual path, if the worst lies behind tests that
/// may never pass.
fn usual_relock<'a>(
    context: &'a Context<'_>,
    function: Func<'_>,
    worst: &Hazard<'_>,
) -> Option<Hazard<'a>> {
    let Nesting { held, inner, .. } = *worst.nesting;
    if inner.is_on_usual_path() || worst.conflict != Conflict::Always {
        return None;
    }
    context.facts.locks.relocks(function).find_map(|(nesting, relock)| {
        let is_usual = (nesting.held.guard, nesting.inner.event) == (held.guard, inner.event)
            && nesting.inner.is_on_usual_path();
        let mut relock = relock.filter(|relock| is_usual && !relock.is_doubtful)?;
        relock.redundancy = None;
        let candidate = context.candidate(function.event_span(inner.event));
        vetoes::judge(candidate, function, nesting, Some(relock))
    })
}

fn message(function: Func<'_>, nesting: &Nesting, conflict: Conflict) -> String {
    let what_happens = match (conflict, nesting.kind) {
        (Conflict::WaitingWriter, _) => {
            "is read again under a read guard, which hangs once a writer waits"
        }
        (Conflict::SameShard, _) => {
            "is locked again by key, which hangs if the two keys are equal or share a shard"
        }
        (Conflict::Always, LockKind::Cell | LockKind::AtomicCell) => {
            "is borrowed again while it is still borrowed, which panics"
        }
        (Conflict::Always, _) => "is locked again while its guard is alive, which deadlocks",
    };
    format!("`{}` {what_happens}", wording::describe_lock(function, nesting.held.guard))
}
