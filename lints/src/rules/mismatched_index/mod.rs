//! An index that ranges over one field, and is used only on another.

mod bounds;
mod construction;
mod evidence;
mod fix;
mod lengths;
mod syntax;
mod vetoes;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::flow::RegionKind;
use sharecheck_analyzer::program::Func;

use self::bounds::Bounds;
use self::evidence::Mismatch;
use self::vetoes::Judge;
use crate::finding::{Finding, Severity};
use crate::rule::{Check, Context, Rule};
use crate::wording;

pub static RULE: Rule = Rule {
    name: "mismatched_index",
    severity: Severity::Warning,
    summary: "an index that ranges over one collection is used only on its sibling",
    finds: "An index that ranges over one field and is used only on another field of the same \
        value and element type, while the first one's elements go unused and nothing ties the two \
        lengths together.",
    why: "It is nearly always a slip between two similar names. It reads the wrong data, and \
        panics when the second collection is the shorter one.",
    bad: "pub struct Status {
    pub init_containers: Vec<bool>,
    pub containers: Vec<bool>,
}

pub fn ready_init_containers(status: &Status) -> usize {
    (0..status.init_containers.len()).filter(|&i| status.containers[i]).count()
}
",
    good: "pub struct Status {
    pub init_containers: Vec<bool>,
    pub containers: Vec<bool>,
}

pub fn ready_init_containers(status: &Status) -> usize {
    status.init_containers.iter().filter(|ready| **ready).count()
}
",
    limits: "It is quiet when this function, a constructor or a validator compares the two \
        lengths, and when some function grows both in step or sizes both from one value. \
        `--unsafe-fixes` takes the loop's header to be right, and changes what is indexed.",
    vetoes: &[
        &vetoes::DIFFERENT_TYPES,
        &vetoes::FIXED_LENGTH,
        &vetoes::USES_BOTH,
        &lengths::LENGTH_TESTED,
        &lengths::GROWN_HERE,
        &lengths::GROWN_TOGETHER,
        &lengths::LENGTHS_VALIDATED,
        &lengths::COMPARED_WHEN_BUILT,
        &construction::MADE_FROM_SIBLING,
        &construction::MADE_FROM_ONE_VALUE,
        &construction::FILLED_TOGETHER,
    ],
    check: Check::Function(check),
};

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    if function.regions.iter().all(|region| !matches!(region.kind, RegionKind::Loop { .. })) {
        return;
    }
    let (mut bounds, judge) = (Bounds::new(function), Judge::new(function));
    let mut judged = FxHashSet::default();
    for (event, _) in function.live_events() {
        let Some(mismatch) = Mismatch::at(function, &mut bounds, event) else { continue };
        // The first use of an index on a field stands for the others in its loop.
        if !judged.insert((mismatch.loop_body, mismatch.bound, mismatch.siblings)) {
            continue;
        }
        let candidate = context.candidate(function.event_span(event));
        if judge.judge(candidate, &mismatch).is_some() {
            findings.push(report(context, function, &mismatch));
        }
    }
}

fn report(context: &Context<'_>, function: Func<'_>, mismatch: &Mismatch) -> Finding {
    let ranged = wording::describe(function, mismatch.siblings.ranged);
    let indexed = wording::describe(function, mismatch.siblings.indexed);
    let message = format!("this index ranges over `{ranged}`, but is used only on `{indexed}`");
    context
        .finding(function, message, wording::label(function, mismatch.event, "may be out of range"))
        .panics(true)
        .label(
            function.value_span(mismatch.bound),
            "the index comes from this collection, whose elements go unused",
        )
        .help(format!(
            "index `{ranged}`, or loop over `{indexed}` if that is the one that was meant"
        ))
        .suggest(fix::index_the_ranged_field(function, mismatch))
}
