//! Whether a repeated value holds a handle that was made for it, whatever its contents came from.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::{Symbol, spend};
use sharecheck_analyzer::defs::FieldId;
use sharecheck_analyzer::facts::provenance::{Provenance, Provenances};
use sharecheck_analyzer::flow::{Step, Value, ValueId, ValueKind};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::ExprId;
use sharecheck_analyzer::types::{Head, Ty, Types};

use crate::shared::handles::{self, Handles};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freshness {
    FromOutside,
    Named,
    Fresh,
}

/// That of the freshest handle in the element, and the field that leads to it.
pub fn freshness_of(
    function: Func<'_>,
    (element, repetition): (ValueId, ExprId),
    named: &FxHashSet<ValueId>,
) -> (Freshness, Option<FieldId>) {
    if function.path(element).is_outer() {
        return (Freshness::FromOutside, None);
    }
    let judge = |provenance| match provenance {
        Provenance::Outer(_) => Freshness::FromOutside,
        Provenance::Made(maker)
            if is_kept_by_name(function, (element, repetition), maker, named) =>
        {
            Freshness::Named
        }
        Provenance::Made(_) => Freshness::Fresh,
        Provenance::Unknown(holder) => guess(function, holder, named),
    };
    let (mut provenances, mut freshest) = (Provenances::default(), None);
    for steps in ways_to_handles(function.types, function.ty(element)) {
        let freshness = provenances.inside(function, element, &steps).into_iter().map(judge).min();
        if freshness > freshest.map(|(known, _)| known) {
            freshest = freshness.map(|it| (it, steps.iter().find_map(|step| step.field_id())));
        }
    }
    freshest.unwrap_or_else(|| (guess(function, element, named), None))
}

/// The steps to each handle that no field's name marks as shared. Each type is entered once.
fn ways_to_handles(types: &Types<'_>, start: Ty) -> Vec<Vec<Step>> {
    let (mut ways, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(start, Vec::new())];
    while let Some((ty, steps)) = pending.pop() {
        spend(1 + steps.len());
        let (ty, further) = (ty.payload(), |step| [&steps[..], &[step]].concat());
        if types.is_handle(ty) {
            ways.push(steps);
        } else if ty.head() == Head::Tuple {
            for (position, &part) in ty.args().iter().enumerate().rev() {
                pending.push((part, further(Step::Named(Symbol::from(&position.to_string())))));
            }
        } else if ty.adt().is_some() && seen.insert(ty) {
            for field in handles::shared_fields(types, ty, Handles::Accidental).into_iter().rev() {
                if Some(types.defs.fields[field].adt) == ty.adt() {
                    pending
                        .push((types.of_field_in(ty, field), further(Step::field(types, field))));
                }
            }
        }
    }
    ways
}

/// Whether the new handle lives on beside the list, or is named as one value for all. A template or
/// a list that is only moved into the repetition is as fresh as its expression.
fn is_kept_by_name(
    function: Func<'_>,
    (element, repetition): (ValueId, ExprId),
    maker: ValueId,
    named: &FxHashSet<ValueId>,
) -> bool {
    let root = function.path(maker).root;
    let is_clone = |value: &Value| {
        matches!(value.kind, ValueKind::Clone(_))
            && value.path.root == root
            && value.expr != repetition
    };
    let is_named_value = |value: ValueId| {
        let ty = function.ty(value);
        function.path(value).root == root
            && named.contains(&value)
            && function.types.is_handle(ty)
            && (value != element || !ty.core().arg(0).class().is_collection())
    };
    spend(function.values.len());
    function.values.iter().any(is_clone) || function.depends_on(element, is_named_value)
}

/// For a value whose making is out of view: a handle that went into it may be the one in it. A
/// number or a copy that was read through one is not.
fn guess(function: Func<'_>, value: ValueId, named: &FxHashSet<ValueId>) -> Freshness {
    let types = function.types;
    let is_named_handle = |input: ValueId| {
        let ty = function.ty(input).without_refs();
        let is_named = named.contains(&input) || function.path(input).is_outer();
        is_named && (types.has_handle(ty) || types.is_handle(ty))
    };
    let may_hold_handle = |input: ValueId| {
        let ty = function.ty(input);
        types.has_links(ty)
            || ty.mentions(&|it| matches!(it.head(), Head::Unknown | Head::Foreign { .. }))
    };
    match function.find_input(value, is_named_handle, may_hold_handle) {
        Some(_) => Freshness::Named,
        None => Freshness::Fresh,
    }
}
