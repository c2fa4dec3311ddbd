//! Words the findings.

use sharecheck_analyzer::facts::locked_access::StaleUse;
use sharecheck_analyzer::flow::GuardId;
use sharecheck_analyzer::models::LockKind;
use sharecheck_analyzer::program::{Effect, EffectKind, Func};

use super::protection::Protection;
use crate::finding::{Finding, Label, Severity};
use crate::rule::Context;
use crate::wording::{describe_at, label, trace};

fn shared_guard(function: Func<'_>, guard: GuardId) -> Label {
    let message = match function.guards[guard].kind {
        LockKind::Cell => "other shared borrows can be alive beside this one",
        _ => "other threads can hold this read guard too",
    };
    Label::new(function.guard_span(guard), message)
}

pub fn unsynchronised_write(
    context: &Context<'_>,
    function: Func<'_>,
    guard: GuardId,
    write: Effect,
    protection: Protection,
) -> Finding {
    let name = describe_at(function, write.path, write.event);
    let (message, severity) = match write.kind {
        EffectKind::SplitUpdate => (updated_in_two_steps(&name), Severity::Warning),
        _ => (format!("`{name}` is written while only a read guard is held"), Severity::Error),
    };
    let mut steps = trace(function, write, "written here");
    context
        .finding(function, message, steps.remove(0))
        .story([shared_guard(function, guard)], steps)
        .labels(writer_label(function, protection))
        .severity(severity)
}

fn writer_label(function: Func<'_>, protection: Protection) -> Option<Label> {
    let Protection::ByConvention(site) = protection else { return None };
    let writer = function.program.function(site.function)?;
    Some(label(writer, site.event, format!("`{}` changes it under the write lock", writer.name())))
}

pub fn lost_update(
    context: &Context<'_>,
    function: Func<'_>,
    guard: GuardId,
    stale: StaleUse,
) -> Finding {
    let StaleUse { learnt, access } = stale;
    let primary = label(function, access.event, "overwrites what another reader wrote in between");
    context
        .finding(
            function,
            updated_in_two_steps(&describe_at(function, access.data, access.event)),
            primary,
        )
        .label(function.event_span(learnt), "read under this inner lock, which is then released")
        .labels([shared_guard(function, guard)])
}

fn updated_in_two_steps(name: &str) -> String {
    format!("`{name}` is updated in two steps under a read guard")
}
