//! A type that owns a guard, and lends the data for longer than it lives itself.

use sharecheck_analyzer::base::Symbol;
use sharecheck_analyzer::defs::FieldId;
use sharecheck_analyzer::flow::{EventId, Root, ValueId, ValueKind};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::TypeRef;
use sharecheck_analyzer::types::Head;

use super::{fix, vetoes};
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::veto::Veto;

pub static BORROWS_SELF: Veto = Veto {
    name: "borrows_self",
    reason: "the result has the lifetime of `&self`, which owns the guard",
    example: "pub struct Reader<'a>(std::sync::MutexGuard<'a, String>);

impl Reader<'_> {
    pub fn text<'s>(&'s self) -> &'s str {
        unsafe { &*(self.0.as_str() as *const str) }
    }
}
",
};

pub fn check(context: &Context<'_>, function: Func<'_>) -> Option<Finding> {
    if !function.syntax.has_self {
        return None;
    }
    let TypeRef::Ref { lifetime: self_lifetime, .. } = function.syntax.params.first()? else {
        return None;
    };
    let lifetime = function.syntax.output.reference_lifetime()?;
    let (exit, guard) = return_of_guarded_data(function)?;

    let candidate = context.candidate(function.result_span(exit));
    vetoes::judge_signature(candidate, function)?;
    candidate.unless(&BORROWS_SELF, || {
        // Callers go by the signature of the trait, whatever the impl writes.
        let of_trait = function.defs.trait_name(function.id);
        *self_lifetime == Some(lifetime)
            || of_trait.is_some_and(|name| names::TRAITS_THAT_LEND.contains(&name))
    })?;
    report(context, function, exit, guard, lifetime)
}

/// A return of data that a field of `self` guards, and that field.
fn return_of_guarded_data(function: Func<'_>) -> Option<(EventId, FieldId)> {
    let types = function.types;
    let fields = &function.defs.adts[types.self_adt(function.id)?].fields;
    let guards: Vec<FieldId> =
        fields.iter().copied().filter(|&field| types.has_guard(types.of_field(field))).collect();
    if guards.is_empty() {
        return None;
    }
    function.returns().find_map(|(exit, value)| {
        let guard = guards.iter().find(|&&guard| is_guarded_by(function, value, guard))?;
        Some((exit, *guard))
    })
}

/// Whether a value comes out of the guard unbound, or out of a pointer that is kept beside it.
fn is_guarded_by(function: Func<'_>, value: ValueId, guard: FieldId) -> bool {
    let non_null = Head::Model(function.defs.known.non_null);
    let is_kept_pointer = |input: ValueId| {
        function.ty(input).head() == non_null && function.is_self(function.path(input).root)
    };
    let is_borrow = |input: ValueId| !matches!(function.values[input].kind, ValueKind::Call(_));
    if function.find_input(value, is_kept_pointer, is_borrow).is_some() {
        return true;
    }
    let path = function.path(value);
    let (Root::Param(0), Some(field)) = (path.root, path.fields().next()) else { return false };
    if field == guard {
        return function.values[value].unbound;
    }
    let (stored, target) = (function.types.of_field(field), function.ty(value).payload().arg(0));
    let guards_target =
        !target.is_unknown() && function.types.of_field(guard).mentions(&|ty| ty == target);
    stored.is_ptr() || stored.is_ref() && guards_target
}

fn report(
    context: &Context<'_>,
    function: Func<'_>,
    exit: EventId,
    guard: FieldId,
    lifetime: Symbol,
) -> Option<Finding> {
    let output = function.syntax.output_range?;
    let message = format!(
        "`{}` returns guarded data for `'{lifetime}`, which outlives the guard in `self`",
        function.name()
    );
    let primary = Label::new(function.result_span(exit), "still usable after `self` is dropped");
    let finding = context
        .finding(function, message, primary)
        .label(function.at(output), "this lifetime is not that of `&self`")
        .label(function.defs.field_span(guard), "the lock is released with this field")
        .help(fix::advise_on_lifetime(function, output, lifetime));
    Some(finding)
}
