//! A blocking guard that is alive while its task is suspended.

mod fix;
mod vetoes;
mod waits;
mod writers;

use sharecheck_analyzer::base::FixSteps;
use sharecheck_analyzer::facts::concurrency::Access;
use sharecheck_analyzer::flow::{Condition, EventId, EventKind, Held};
use sharecheck_analyzer::models::{LockKind, Mode, names};
use sharecheck_analyzer::program::Func;

use self::vetoes::Judge;
use self::writers::Writer;
use crate::finding::{Cause, Finding, Severity};
use crate::rule::{Check, Context, Rule};
use crate::shared::guards::{self, reported::ReportedGuards};
use crate::wording::{self, Terms};

pub static RULE: Rule = Rule {
    name: "guard_across_await",
    severity: Severity::Warning,
    summary: "a blocking guard is alive across an `.await`",
    finds: "A guard of a std, parking_lot or spin lock, a `RefCell` borrow, or a `DashMap` \
        reference, entry or iterator that is alive at an `.await`. With `--pedantic`: also where \
        all that is awaited, outside loops, is an async lock whose holders never wait while \
        they have it; a lock in a future that is only ever given to `block_on`; a reentrant \
        mutex, which lets the other tasks of its thread in; an `AtomicRefCell`, which is chosen \
        where no two users are meant to meet; and a read guard of a lock that only `init`, \
        `setup` or the like writes.",
    why: "The task is suspended with the lock held. Another task that wants it blocks its whole \
        thread, possibly the one that the first task needs; with a `RefCell` it panics. `DashMap` \
        guards are `Send`, so the compiler does not object to them.",
    bad: "use std::cell::RefCell;

async fn send(_text: &str) {
    std::future::pending().await
}

pub async fn greet(name: &RefCell<String>) {
    send(&name.borrow()).await;
}
",
    good: "use std::cell::RefCell;

async fn send(_text: &str) {
    std::future::pending().await
}

pub async fn greet(name: &RefCell<String>) {
    let name = name.borrow().clone();
    send(&name).await;
}
",
    limits: "Async locks are made for this, and are left alone, as are hand-written locks that the \
        settings do not describe, calls that visibly never suspend, and locks that \
        [nobody else can want](../threads.md). \
        `--unsafe-fixes` ends the guard in a block, or takes a copy before the `.await`. No such \
        fix is safe, since it lets other tasks in during the wait.",
    vetoes: &[
        &vetoes::ASYNC_LOCK,
        &vetoes::HAND_WRITTEN_LOCK,
        &vetoes::HELD_AROUND_THE_BLOCK,
        &vetoes::NEVER_SUSPENDS,
        &vetoes::NOBODY_ELSE_WAITS,
    ],
    check: Check::Function(check),
};

const GENERAL_HELP: &str = "copy the value out inside a block that ends before the `.await`";

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let steps = FixSteps::default();
    let (judge, concurrency) = (Judge::new(context, function), &context.facts.concurrency);
    let mut reported = ReportedGuards::default();
    for (event, details) in function.live_events() {
        let EventKind::Await { .. } = details.kind else { continue };
        let mut new = Vec::new();
        for &held in function.held(event) {
            if !reported.is_done(held.guard)
                && function.can_be_held(held, event, Condition::ALWAYS)
                && judge.judge(event, held.guard).is_some()
                && let is_pedantic = !concurrency.can_happen(function, &[event], held.only_if)
                && reported.add(held.guard, is_pedantic)
            {
                new.push((held, is_pedantic));
            }
        }
        // An `.await` is reported for the oldest of its worst new guards.
        let all = new.into_iter().map(|(held, is_pedantic)| {
            report(context, function, &steps, event, held).pedantic(is_pedantic)
        });
        findings.extend(all.min_by_key(|finding| finding.pedantic));
    }
}

fn report(
    context: &Context<'_>,
    function: Func<'_>,
    steps: &FixSteps,
    event: EventId,
    held: Held,
) -> Finding {
    let guard = &function.guards[held.guard];
    let name = match guards::syntax::received_guard_name(function, held.guard) {
        Some(name) => name.to_owned(),
        None => wording::describe_lock(function, held.guard),
    };
    let (state, consequence, lints) = match guard.kind {
        LockKind::Cell | LockKind::AtomicCell => {
            ("borrowed", "borrows it can panic", names::AWAIT_HOLDING_CELL)
        }
        _ => ("locked", "wants it blocks its thread", names::AWAIT_HOLDING_LOCK),
    };
    let message =
        format!("`{name}` stays {state} across an `.await`, so another task that {consequence}");
    let noun = Terms::of(guard.kind).noun;
    let cause = format!("the same {noun} kept across an `.await`");
    let (help, suggestion) =
        guards::advice::or_in_general(steps, GENERAL_HELP, || fix::advice(function, event, held));
    let long_wait = waits::first_long(&context.facts.concurrency, function, held.guard);
    let later = long_wait.filter(|&wait| wait != event);
    // Its thread resumes it whoever waits, as with a guard around a blocking call.
    let is_blocked_on = !matches!(guard.kind, LockKind::Cell | LockKind::AtomicCell)
        && context.facts.concurrency.has_thread_to_itself(function, event);
    let access = Access::new(function, event, guard.lock);
    let writer =
        (guard.mode == Mode::Read).then(|| writers::find(&context.facts.concurrency, access));
    let witness = match writer {
        Some(Writer::Seen(site)) => function.program.function(site.function).map(|writer| {
            wording::label(writer, site.event, format!("`{}` takes it to write", writer.name()))
        }),
        _ => None,
    };
    context
        .finding(function, message, wording::label(function, event, "the task is suspended here"))
        .labels(guards::story::labels(function, held))
        .labels(later.map(|wait| wording::label(function, wait, "and here, where it can last")))
        .labels(witness)
        .pedantic(
            long_wait.is_none()
                || is_blocked_on
                || matches!(guard.kind, LockKind::Reentrant | LockKind::AtomicCell)
                || matches!(writer, Some(Writer::OnlySettingUp)),
        )
        .caused_by(Cause::of_lock(&cause, function, guard.lock))
        .known_to_clippy_as(lints)
        .help(help)
        .suggest(suggestion)
}
