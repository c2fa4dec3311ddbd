use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity};
use sharecheck_analyzer::models::Actions;

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "mutation_during_iteration",
    severity: Severity::Error,
    summary: "a loop writes to the lock that its header holds",
    finds: "A `for` loop or iterator chain that holds a lock through its header while its body, or \
        something that it calls, takes that lock to write. With `--pedantic`: a write that lies \
        behind conditions in several callees.",
    why: "A temporary in the header lives until the loop ends, even in `for x in \
        cell.borrow().clone()`. The write then deadlocks, or the `RefCell` panics.",
    bad: "use std::cell::RefCell;

pub fn split(jobs: &RefCell<Vec<u32>>) {
    for job in jobs.borrow().clone() {
        jobs.borrow_mut().push(job / 2);
    }
}
",
    good: "use std::cell::RefCell;

pub fn split(jobs: &RefCell<Vec<u32>>) {
    let pending = jobs.borrow().clone();
    for job in pending {
        jobs.borrow_mut().push(job / 2);
    }
}
",
    limits: "It does not follow stored callbacks, or trait objects with several implementations. \
        `--fix` binds the header in a statement of its own when it is already a copy.",
};

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    for (nesting, _) in function.relocks() {
        let Some(region) = function.interrupted_iteration(&nesting) else { continue };
        let lock = nesting.outer.lock;
        let message = format!(
            "`{}` is locked to write while the loop over it still holds it",
            function.describe(lock)
        );
        let (story, trace) = (
            function.guard_story(nesting.held),
            function.trace(nesting.inner, "locked to write here"),
        );
        let mut effects =
            function.events_in(region).flat_map(|(event, _)| function.effects_at(event));
        let removes = effects
            .any(|effect| effect.kind.changes(Actions::SHRINKS) && effect.path.starts_with(lock));
        let mut finding = RULE
            .finding(function, message, trace[0].span, trace[0].message.clone())
            .labels(story.iter().chain(&trace[1..]).cloned())
            .help(if removes {
                "use `retain`, or collect the items before the loop"
            } else {
                "collect the items in a statement before the loop"
            })
            .pedantic(function.is_far_fetched(nesting.inner))
            .suggest(function.hoist_header(function.regions[region].expr));
        finding.threads = vec![story.into_iter().take(1).chain(trace).collect()];
        findings.push(finding);
    }
}
