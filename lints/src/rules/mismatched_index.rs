use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity, Suggestion};
use sharecheck_analyzer::flow::{EventId, EventKind, Path, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class};
use sharecheck_analyzer::program::FieldId;
use sharecheck_analyzer::syntax::ExprKind;

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "mismatched_index",
    severity: Severity::Warning,
    summary: "an index that ranges over one collection is used only on its sibling",
    finds: "An index that ranges over one field and is used only on another field of the same value \
        and element type, while the first one's elements go unused and nothing ties the two lengths \
        together.",
    why: "It is nearly always a slip between two similar names. It reads the wrong data, and panics \
        when the second collection is the shorter one.",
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
    limits: "It is quiet when any function compares the two lengths, grows both, or sizes both from \
        one value.",
};

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    findings.extend(function.live_events().find_map(|(event, details)| match details.kind {
        EventKind::Index { base, index } => mismatch(function, event, base, index),
        _ => None,
    }));
}

fn field_of(path: Path) -> Option<FieldId> {
    match path.steps.last()? {
        Step::Field { id, .. } => Some(*id),
        _ => None,
    }
}

fn mismatch(function: Func<'_>, event: EventId, base: ValueId, index: ValueId) -> Option<Finding> {
    let ValueKind::Position(over) = function.values[function.origin(index)].kind else {
        return None;
    };
    let ranged = function
        .sources(over)
        .map(|value| function.path(value))
        .find(|path| field_of(*path).is_some())?;
    let indexed = function.path(base);
    let (first, second) = (field_of(ranged)?, field_of(indexed)?);
    let types = [first, second].map(|id| function.program.fields[id].ty);
    let are_siblings = first != second
        && ranged.parent() == indexed.parent()
        && types[0] == types[1]
        && types[0].class() == Class::Buffer;
    let (_, looping) =
        function.local_regions(event).find(|(region, _)| function.loop_form(*region).is_some())?;
    let body = match function.kind(looping.expr) {
        ExprKind::For { body, .. } => *body,
        ExprKind::Method(call) => *call.args.last()?,
        _ => return None,
    };
    let outermost = function
        .exprs_around(body)
        .filter_map(
            |(_, kind)| if let ExprKind::For { body, .. } = kind { Some(*body) } else { None },
        )
        .last()
        .unwrap_or(body);
    let uses_first = function.exprs_in(outermost).any(|(expr, _)| {
        let path = function.path(function.value_of(expr)).original();
        path.starts_with(ranged) && (path != ranged || function.contains(body, expr))
    });
    if !are_siblings || uses_first || are_tied(function, ranged, indexed) {
        return None;
    }
    let (meant, used) = (function.describe(ranged), function.describe(indexed));
    let ExprKind::Index { base: written, .. } = *function.kind(function.events[event].expr) else {
        return None;
    };
    let finding = RULE
        .finding(
            function,
            format!("this index ranges over `{meant}`, but is used only on `{used}`"),
            function.event_span(event),
            "may be out of range",
        )
        .label(
            function.value_span(over),
            "the index comes from this collection, whose elements go unused",
        )
        .help("iterate over the collection that was meant, or `zip` the two")
        .suggest(Some(Suggestion::new(
            vec![function.replace(function.range(written), meant)],
            false,
        )));
    Some(finding)
}

/// Whether anything in the program keeps the two lengths equal, or checks them.
fn are_tied(function: Func<'_>, ranged: Path, indexed: Path) -> bool {
    let sizes = |other: Func<'_>, path: Path, actions| {
        other.calls_that(actions).any(|call| other.path(call.target).class() == path.class())
    };
    let compares = |other: Func<'_>| {
        let is_length = |value, path: Path| {
            other.depends_on(value, |input| matches!(other.values[input].kind, ValueKind::Length(of) if other.path(of).class() == path.class()))
        };
        let together = |values: &[ValueId]| {
            values.iter().any(|&v| is_length(v, ranged))
                && values.iter().any(|&v| is_length(v, indexed))
        };
        other.values.iter().any(|value| matches!(value.kind, ValueKind::Binary(op, a, b) if op != sharecheck_analyzer::syntax::BinaryOp::Arithmetic && together(&[a, b])))
            || other.calls_that(Actions::INSPECTS).any(|call| together(call.args))
    };
    let kept_in_step = function.analysis.uses(indexed).any(|(other, _)| {
        let grows = |path| sizes(other, path, Actions::GROWS);
        grows(ranged) && grows(indexed) || compares(other)
    });
    kept_in_step
        || sizes(function, indexed, Actions::INSPECTS | Actions::GROWS)
        || function.built_in_step(ranged, indexed)
}
