//! Locked data that is reordered in place by a function that only means to read it.

mod evidence;
mod vetoes;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::Func;

use crate::finding::{Finding, Severity};
use crate::rule::{Check, Context, Rule};

pub static RULE: Rule = Rule {
    name: "shared_sort",
    severity: Severity::Warning,
    summary: "a function that only means to read reorders shared data in place",
    finds: "Locked data that is sorted, reversed, deduplicated, rotated or shuffled, directly or \
        by a helper, in a function that returns, prints or hands over what it read and gives no \
        other sign of changing it. Also a caller that reorders what another type's getter \
        returned.",
    why: "Every other user of the lock sees the new order. Code that relies on the oldest entry \
        being first, or on an index, then works on the wrong element.",
    bad: "use std::sync::Mutex;

pub fn median(samples: &Mutex<Vec<u32>>) -> Option<u32> {
    let mut samples = samples.lock().unwrap();
    samples.sort_unstable();
    samples.get(samples.len() / 2).copied()
}
",
    good: "use std::sync::Mutex;

pub fn median(samples: &Mutex<Vec<u32>>) -> Option<u32> {
    let mut samples = samples.lock().unwrap().clone();
    samples.sort_unstable();
    samples.get(samples.len() / 2).copied()
}
",
    limits: "It is quiet when the function also changes the data, is named for changing or \
        reordering it, or sorts behind a flag. That the function only means to read is a guess, \
        so its fix is unsafe. It sorts a copy where the elements are `Clone` without a destructor, \
        and the function only reads them and does nothing else under the lock. A rotation or a \
        shuffle gets no fix, since it may be a round robin.",
    vetoes: &[
        &vetoes::RUNS_ELSEWHERE,
        &vetoes::MADE_HERE,
        &vetoes::IN_OWN_VALUE,
        &vetoes::NAMED_FOR_REORDERING,
        &vetoes::NAMED_FOR_RANKING,
        &vetoes::NAMED_FOR_CHANGE,
        &vetoes::NOT_SHOWN,
        &vetoes::ALSO_CHANGES,
        &vetoes::BEHIND_FLAG,
        &vetoes::MOVES_TO_FRONT,
        &vetoes::TAKES_TURNS,
        &vetoes::CALLEE_ALSO_CHANGES,
        &vetoes::SORTED_FOR_OWN_SEARCH,
        &vetoes::CALLEE_BEHIND_FLAG,
    ],
    check: Check::Function(check),
};

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let mut reported = FxHashSet::default();
    for reorder in function.locked_changes_by(Actions::REORDERS) {
        if !reported.contains(&reorder.path) && vetoes::judge(context, function, reorder).is_some()
        {
            let is_reached = context.facts.concurrency.can_have(function, reorder);
            reported.extend(is_reached.then_some(reorder.path));
            findings.push(evidence::report(context, function, reorder).pedantic(!is_reached));
        }
    }
}
