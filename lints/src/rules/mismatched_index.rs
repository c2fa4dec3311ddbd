use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity, Suggestion};
use sharecheck_analyzer::flow::{EventId, EventKind, Path, Step, ValueId};
use sharecheck_analyzer::models::Class;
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
    limits: "It is quiet when this function, a constructor or a validator compares the two \
        lengths, and when some function grows both or sizes both from one value.",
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
    let indexed = function.path(base);
    let second = field_of(indexed)?;
    let over = function.ranges_over(event, index)?;
    let ranged = function
        .sources(over)
        .map(|value| function.path(value))
        .find(|path| field_of(*path).is_some())?;
    let types = [field_of(ranged)?, second].map(|id| function.program.fields[id].ty);
    if ranged == indexed
        || ranged.parent() != indexed.parent()
        || types[0] != types[1]
        || !matches!(types[0].pointee().class(), Class::Buffer | Class::Slice)
        || types[0].class() == Class::Slice
    {
        return None;
    }
    let loops =
        function.local_regions(event).filter(|(region, _)| function.loop_form(*region).is_some());
    let body = match function.kind(loops.last()?.1.expr) {
        ExprKind::For { body, .. } | ExprKind::While { body, .. } => *body,
        ExprKind::Method(call) => *call.args.last()?,
        _ => return None,
    };
    let header = function.values[over].expr;
    let uses_first = function.exprs_in(body).any(|(expr, _)| {
        function.path(function.value_of(expr)).original().starts_with(ranged)
            && !function.contains(header, expr)
    });
    if uses_first || function.have_tied_lengths(ranged, indexed) {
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
