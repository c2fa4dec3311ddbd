//! Input that is presumed to have a field, and the signs that it is meant to do without.

use sharecheck_analyzer::models::{DataOrigin, names};

use super::evidence::{Evidence, Strength, stored_nones};
use super::input;
use super::unwrap::Unwrap;
use crate::finding::Label;
use crate::rule::Context;

/// A program that cannot start without some part of its settings or cluster may well say so thus.
pub fn strength(context: &Context<'_>, unwrap: Unwrap<'_>, evidence: &Evidence) -> Strength {
    let (concurrency, function, event) =
        (&context.facts.concurrency, unwrap.function, unwrap.call.event);
    let is_at_start = match input::origin_at(unwrap.place(), unwrap.ty) {
        _ if !evidence.is_full() => return evidence.strength,
        Some(DataOrigin::Kubernetes | DataOrigin::Oci) => {
            concurrency.is_only_reached_once(function, event)
        }
        _ if evidence.is_of_deserialized_input() => {
            concurrency.is_only_reached_once(function, event)
                || concurrency.type_being_built(function, event).is_some()
        }
        _ => false,
    };
    if is_at_start { Strength::Presumed } else { Strength::Full }
}

/// Where the program itself says that the field may be missing.
pub fn omission(context: &Context<'_>, unwrap: Unwrap<'_>) -> Option<Label> {
    let (function, field) = (unwrap.function, unwrap.declared_field()?);
    if let Some((other, option)) = context.facts.absences.tolerated(function.program, field) {
        let message = format!("`{}` does without it", other.name());
        return Some(Label::new(other.value_span(option), message));
    }
    if let Some((maker, none)) = stored_nones(function, field).find(|(it, _)| it.is_reported()) {
        let message = format!("`{}` leaves it out", maker.name());
        return Some(Label::new(maker.value_span(none), message));
    }
    let attributes = &function.defs.fields[field].syntax.attributes;
    (attributes.iter().any(|it| names::SERDE_OMITTED.contains(it)))
        .then(|| Label::new(function.defs.field_span(field), "declared as one to leave out"))
}
