//! Where the program may have reason to count on a field, and the signs that it does without.

use sharecheck_analyzer::flow::ValueId;
use sharecheck_analyzer::models::{Actions, DataOrigin, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::Ty;

use super::evidence::{Basis, Evidence, Strength};
use super::stores::own_stored_none;
use super::unwrap::Unwrap;
use super::{doubt, input, loading, objections, stand_ins};
use crate::finding::Label;
use crate::naming;
use crate::rule::Context;

pub struct Weight {
    pub is_pedantic: bool,
    /// Where the program itself says that the field may be missing.
    pub omission: Option<Label>,
}

pub fn weigh(context: &Context<'_>, unwrap: Unwrap<'_>, evidence: &Evidence) -> Weight {
    // A field that goes with a tag, or without which nothing runs, is as a rule given.
    let needs_omission = match evidence.strength {
        Strength::Presumed => {
            stand_ins::is_in_phase(unwrap) || objections::is_set_and_written_out(unwrap)
        }
        Strength::Full if is_needed_to_start(context, unwrap) => true,
        Strength::Full if is_validated_elsewhere(context, unwrap, evidence) => {
            return Weight { is_pedantic: true, omission: None };
        }
        strength => return Weight { is_pedantic: strength != Strength::Full, omission: None },
    };
    let omission = omission(context, unwrap);
    let is_pedantic = is_demanded(context, unwrap) || needs_omission && omission.is_none();
    Weight { is_pedantic, omission }
}

/// A program that cannot start without some part of its cluster or bundle may well say so thus.
fn is_needed_to_start(context: &Context<'_>, unwrap: Unwrap<'_>) -> bool {
    let origin = input::origin_at(unwrap.place(), unwrap.ty);
    matches!(origin, Some(DataOrigin::Kubernetes | DataOrigin::Oci))
        && context.facts.concurrency.is_only_reached_once(unwrap.function, unwrap.call.event)
        && doubt::telling_test(unwrap).is_none_or(|test| test.tested != unwrap.path)
}

/// Where only the type says that it is input, a parser that validates is the likely way here.
fn is_validated_elsewhere(context: &Context<'_>, unwrap: Unwrap<'_>, evidence: &Evidence) -> bool {
    evidence.basis == Basis::OutsideData
        && input::origin_at(unwrap.place(), unwrap.ty).is_none()
        && !input::is_in_request(unwrap.place())
        && loading::validates(&context.facts.absences, unwrap)
}

/// A function that fails without the field may be a validator, which has run by then.
fn is_demanded(context: &Context<'_>, unwrap: Unwrap<'_>) -> bool {
    let (absences, program) = (&context.facts.absences, unwrap.function.program);
    unwrap.declared_field().is_some_and(|field| {
        absences
            .refusals(program, field)
            .any(|(function, option)| may_be_validator(function, option))
            || absences.is_refused_jointly(program, field)
                && stand_ins::is_under_test_of_sibling(unwrap)
    })
}

/// As against one that makes something else of the field, and so only checks it for its own sake.
fn may_be_validator(function: Func<'_>, option: ValueId) -> bool {
    let (output, path) = (function.output().payload(), function.path(option).original());
    let is_owner = |ty: Ty| path.fields().any(|it| ty.adt() == Some(function.defs.fields[it].adt));
    let only_looks = || {
        let summary = function.program.summary(function.id);
        !function.syntax.is_async && !summary.iter().any(|it| it.kind.changes(Actions::CHANGES))
    };
    output == Ty::UNIT && only_looks()
        || output.mentions(&is_owner)
        || output
            .adt()
            .is_some_and(|it| function.types.of_fields(it).any(|it| it.mentions(&is_owner)))
        || naming::CHECKING.occur_in(function.name())
}

fn omission(context: &Context<'_>, unwrap: Unwrap<'_>) -> Option<Label> {
    let (function, field) = (unwrap.function, unwrap.declared_field()?);
    if let Some((other, option)) = context.facts.absences.tested(function.program, field) {
        let message = format!("`{}` does without it", other.name());
        return Some(Label::new(other.value_span(option), message));
    }
    // State that is saved starts out without it, whatever comes later.
    if objections::is_set_and_written_out(unwrap) {
        return None;
    }
    if let Some((maker, none)) = own_stored_none(function, field) {
        let message = format!("`{}` leaves it out", maker.name());
        return Some(Label::new(maker.value_span(none), message));
    }
    let attributes = &function.defs.fields[field].syntax.attributes;
    (attributes.iter().any(|it| names::SERDE_OMITTED.contains(it)))
        .then(|| Label::new(function.defs.field_span(field), "declared as one to leave out"))
}
