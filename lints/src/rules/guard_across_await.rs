use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity};
use sharecheck_analyzer::flow::{EventId, EventKind, GuardId, Held, Life};
use sharecheck_analyzer::models::LockKind;

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "guard_across_await",
    severity: Severity::Warning,
    summary: "a blocking guard is alive across an `.await`",
    finds: "A guard of a std, parking_lot or spin lock, a `RefCell` borrow, or a `DashMap` \
        reference, entry or iterator that is alive at an `.await`.",
    why: "The task is suspended with the lock held. Another task that wants it blocks its whole \
        thread, possibly the one that the first task needs; with a `RefCell` it panics. `DashMap` \
        guards are `Send`, so the compiler does not object to them.",
    bad: "use std::cell::RefCell;

async fn send(_text: &str) {}

pub async fn greet(name: &RefCell<String>) {
    send(&name.borrow()).await;
}
",
    good: "use std::cell::RefCell;

async fn send(_text: &str) {}

pub async fn greet(name: &RefCell<String>) {
    let name = name.borrow().clone();
    send(&name).await;
}
",
    limits: "Async locks are made for this, and are left alone, as are hand-written locks that the \
        settings do not describe, and calls that visibly never suspend. \
        `--fix` binds a `match` or loop header first when that value \
        borrows nothing.",
};

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    let mut reported: Vec<GuardId> = Vec::new();
    for (event, _) in
        function.live_events().filter(|(_, event)| matches!(event.kind, EventKind::Await(_)))
    {
        if function.held(event).is_empty() || function.never_suspends(event) {
            continue;
        }
        let fresh = function
            .held(event)
            .iter()
            .filter(|held| !reported.contains(&held.guard) && blocks(function, event, held));
        let fresh: Vec<Held> = fresh.copied().collect();
        reported.extend(fresh.iter().map(|held| held.guard));
        findings.extend(fresh.first().map(|held| report(function, event, *held)));
    }
}

fn blocks(function: Func<'_>, event: EventId, held: &Held) -> bool {
    let guard = &function.guards[held.guard];
    // A guard from outside an `async` block is held across whatever runs that block.
    let is_inside = function.is_in(guard.event, function.frame(event));
    !matches!(guard.kind, LockKind::Async | LockKind::Custom)
        && is_inside
        && !function.is_private_lock(guard.lock)
}

fn report(function: Func<'_>, event: EventId, held: Held) -> Finding {
    let guard = &function.guards[held.guard];
    let name = match guard.param {
        Some(_) => function.source_text(function.guard_span(held.guard).range).to_owned(),
        None => function.describe(guard.lock),
    };
    let message = match guard.kind {
        LockKind::Cell | LockKind::AtomicCell => format!(
            "`{name}` stays borrowed across an `.await`, so another task that borrows it can panic"
        ),
        _ => format!(
            "`{name}` stays locked across an `.await`, so another task that wants it blocks its thread"
        ),
    };
    let suggestion = match held.life {
        Life::Temporary(owner) => function.hoist_header(owner),
        _ => None,
    };
    RULE.finding(function, message, function.event_span(event), "the task is suspended here")
        .labels(function.guard_story(held))
        .help("copy the value out inside a block that ends before the `.await`")
        .suggest(suggestion)
}
