use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Label, Severity};
use sharecheck_analyzer::flow::{EventKind, Path, ValueKind};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::summary::Effect;

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "shared_sort",
    severity: Severity::Warning,
    summary: "a function that only means to read reorders shared data in place",
    finds: "Locked data that is sorted, reversed, deduplicated, rotated or shuffled, directly or by \
        a helper, in a function that returns or prints what it read and gives no other sign of \
        changing it. Also a caller that reorders what another type's getter returned.",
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
        reordering it, or sorts behind a flag. `--fix` sorts a copy when the guard has a name and \
        the elements are known to be `Clone`.",
};

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    let mut reported: Vec<Path> = Vec::new();
    for effect in function.effects().filter(|effect| effect.kind.changes(Actions::REORDERS)) {
        // A callee that is a read path itself gets the finding.
        let mut levels = function.descend(effect);
        if !reported.contains(&effect.path)
            && is_hazard(function, &effect)
            && !levels
                .by_ref()
                .skip(1)
                .any(|(callee, inner)| is_hazard(callee, &inner) || is_deliberate(callee, &inner))
        {
            reported.push(effect.path);
            findings.push(report(function, effect));
        }
    }
}

fn is_deliberate(function: Func<'_>, effect: &Effect) -> bool {
    function.other_change(effect, Actions::REORDERS).is_some()
        || function.is_behind_flag(effect.event)
}

fn is_hazard(function: Func<'_>, effect: &Effect) -> bool {
    let Some(lock) = effect.path.lock().filter(|_| function.runs_inline(effect.event)) else {
        return false;
    };
    if function.is_made_here(lock)
        || function.is_named_for_reordering()
        || is_deliberate(function, effect)
    {
        return false;
    }
    let through_getter = function
        .arguments(effect.event)
        .iter()
        .any(|&arg| function.path(arg).lock().is_some() && function.foreign_getter(arg).is_some());
    !function.is_named_for_change()
        && (through_getter || function.shows(&|value| function.exposes(value, effect.path)))
}

fn report(function: Func<'_>, effect: Effect) -> Finding {
    let done_by =
        function.descend(effect).last().and_then(|(inner, effect)| inner.called_name(effect.event));
    let verb = if done_by.is_some_and(|name| name.contains("sort")) { "sorts" } else { "reorders" };
    let message = format!(
        "`{}` {verb} `{}` in place, for every user of the lock",
        function.name(),
        function.describe(effect.path)
    );
    let target = function
        .arguments(effect.event)
        .iter()
        .copied()
        .find(|&arg| effect.path.starts_with(function.path(arg)));
    let guard = target.and_then(|target| function.values[target].guard);
    let alias = target.and_then(|target| {
        function
            .sources(target)
            .find(|&value| matches!(function.values[value].kind, ValueKind::Clone(_)))
    });
    let label = |span, message: &str| Label { span, message: message.to_owned() };
    RULE.finding(function, message, function.call_span(effect.event), "reordered here")
        .labels(guard.map(|guard| {
            label(function.guard_span(guard), "this guard points at the shared collection")
        }))
        .labels(alias.map(|clone| {
            label(function.value_span(clone), "this clones the handle, not the collection")
        }))
        .labels(function.trace(effect, "reordered here").into_iter().skip(1))
        .labels(relying_on_order(function, effect.path))
        .help("sort a copy, or sort where the data is written")
        .suggest(guard.and_then(|guard| function.work_on_copy(guard)))
}

fn relying_on_order(function: Func<'_>, data: Path) -> Option<Label> {
    let (other, event) = function.analysis.uses(data).find(|&(other, event)| {
        let target = match other.events[event].kind {
            EventKind::Index { base, .. } => Some(base),
            _ => other
                .modelled(event)
                .filter(|call| call.actions.contains(Actions::ORDERED))
                .map(|call| call.target),
        };
        let sorts_first = || other.effects().any(|effect| effect.kind.changes(Actions::REORDERS));
        target.is_some_and(|target| {
            other.path(target).class() == data.class() && !other.path(target).is_copy()
        }) && !sorts_first()
    })?;
    Some(Label {
        span: other.call_span(event),
        message: format!("`{}` relies on the order", other.name()),
    })
}
