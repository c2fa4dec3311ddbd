//! Input that is presumed to have a field, and the signs that it is meant to do without.

use sharecheck_analyzer::flow::ValueKind;
use sharecheck_analyzer::models::{DataOrigin, names};

use super::evidence::Evidence;
use super::input;
use super::unwrap::Unwrap;
use crate::finding::Label;
use crate::rule::Context;

/// A program that cannot start without some part of its settings or cluster may well say so thus.
pub fn is_presumed_given(context: &Context<'_>, unwrap: Unwrap<'_>, evidence: &Evidence) -> bool {
    let (concurrency, function, event) =
        (&context.facts.concurrency, unwrap.function, unwrap.call.event);
    match input::origin_at(unwrap.place(), unwrap.ty) {
        _ if evidence.is_pedantic => evidence.is_presumed_given,
        Some(DataOrigin::Kubernetes | DataOrigin::Oci) => {
            concurrency.is_only_reached_once(function, event)
        }
        _ if evidence.is_of_deserialized_input() => {
            concurrency.is_only_reached_once(function, event)
                || concurrency.type_being_built(function, event).is_some()
        }
        _ => false,
    }
}

/// Where the program itself says that the field may be missing.
pub fn omission(context: &Context<'_>, unwrap: Unwrap<'_>) -> Option<Label> {
    let (function, field) = (unwrap.function, unwrap.declared_field()?);
    if let Some((other, option)) = context.facts.absences.tolerated(function.program, field) {
        let message = format!("`{}` does without it", other.name());
        return Some(Label::new(other.value_span(option), message));
    }
    let mut stored = function.program.stored_values(field);
    if let Some((maker, _, none)) = stored.find(|(maker, _, value)| {
        maker.values[*value].kind == ValueKind::Failure && maker.is_reported()
    }) {
        return Some(Label::new(
            maker.value_span(none),
            format!("`{}` leaves it out", maker.name()),
        ));
    }
    let attributes = &function.defs.fields[field].syntax.attributes;
    (attributes.iter().any(|it| names::SERDE_OMITTED.contains(it)))
        .then(|| Label::new(function.defs.field_span(field), "declared as one to leave out"))
}
