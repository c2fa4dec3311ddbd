use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity};
use sharecheck_analyzer::flow::Life;
use sharecheck_analyzer::models::LockKind;
use sharecheck_analyzer::query::locks::{Conflict, Nesting};

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "double_lock",
    severity: Severity::Error,
    summary: "a lock is taken while a guard of the same lock is alive",
    finds: "A lock or `RefCell` that is taken while a conflicting guard of it is alive: a named \
        one, a temporary, one from a getter, one that a `with_` helper holds around a closure, or \
        one several calls up. A read under a read, and two keys of one `DashMap`, are warnings. \
        With `--pedantic`: a second acquisition that lies behind conditions in several callees.",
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
    limits: "It does not follow stored callbacks, or trait objects with several implementations. \
        `--fix` binds the header in a statement of its own when that value borrows nothing.",
};

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    for (nesting, conflict) in function.relocks() {
        if function.interrupted_iteration(&nesting).is_none() {
            findings.push(report(function, &nesting, conflict));
        }
    }
}

fn report(function: Func<'_>, nesting: &Nesting, conflict: Conflict) -> Finding {
    let name = function.describe(nesting.outer.lock);
    let message = match (conflict, nesting.kind) {
        (Conflict::WaitingWriter, _) => {
            format!("`{name}` is read again under a read guard, which hangs once a writer waits")
        }
        (Conflict::SameShard, _) => {
            format!("`{name}` is locked for a second key, which hangs when the keys share a shard")
        }
        (_, LockKind::Cell | LockKind::AtomicCell) => {
            format!("`{name}` is borrowed again while it is still borrowed, which panics")
        }
        _ => format!("`{name}` is locked again while its guard is alive, which deadlocks"),
    };
    let (story, trace) =
        (function.guard_story(nesting.held), function.trace(nesting.inner, "locked again here"));
    let writer =
        function.writer_of(nesting.outer.lock).filter(|_| conflict == Conflict::WaitingWriter);
    let (help, suggestion) = match nesting.held.life {
        Life::Temporary(owner) => (
            "bind the value in a statement of its own, so that the guard ends there".to_owned(),
            function.hoist_header(owner),
        ),
        Life::Named(local) => {
            let guard = function.body.locals[local].name;
            (
                format!("use `{guard}` or pass it down, or end its scope first"),
                function.drop_before(guard, nesting.inner.event),
            )
        }
        Life::Helper => {
            ("use the data that the closure is given, or make the call after it".to_owned(), None)
        }
        Life::Extended | Life::Passed(_) => {
            ("end the guard's scope first, or pass the data down".to_owned(), None)
        }
    };
    let mut finding = RULE
        .finding(function, message, trace[0].span, trace[0].message.clone())
        .labels(story.iter().chain(&trace[1..]).cloned().chain(writer))
        .severity(if conflict == Conflict::Always { Severity::Error } else { Severity::Warning })
        .pedantic(function.is_far_fetched(nesting.inner))
        .help(help)
        .suggest(suggestion);
    finding.threads = vec![story.into_iter().take(1).chain(trace).collect()];
    finding
}
