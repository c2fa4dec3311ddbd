//! The fields through which the clones of a type share something that can change.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::defs::{Defs, FieldId};
use sharecheck_analyzer::models::Class;
use sharecheck_analyzer::types::{CloneKind, Head, Ty, Types};

use super::documentation;
use crate::naming;

/// Which handles a search counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handles {
    /// Shared pointers to locks and to atomics.
    All,
    /// Those that no field's name or documentation marks as shared on purpose.
    Accidental,
    /// Of those, the ones that lead to a lock.
    AccidentalLocks,
}

pub fn is_shared_on_purpose(defs: &Defs<'_>, field: FieldId) -> bool {
    let docs = documentation::of_field(defs, field);
    let says = |wanted| documentation::affirms_any(docs, wanted);
    naming::FIELD_SHARED_ON_PURPOSE.occur_in(&defs.fields[field].syntax.name)
        || says(naming::SHARING) && says(naming::CLONES)
        || documentation::opens_with(docs, naming::ONE_FOR_ALL)
}

/// The fields that lead to a handle, of the outermost structs and enums in a type.
pub fn shared_fields(types: &Types<'_>, ty: Ty, handles: Handles) -> Vec<FieldId> {
    let mut fields = Vec::new();
    for &arg in inline_args(ty) {
        fields.extend(shared_fields(types, arg, handles));
    }
    let mut dead_ends = FxHashSet::default();
    for field in cloned_fields(types, ty, handles) {
        if leads_to_handle(types, types.of_field_in(ty, field), handles, &mut dead_ends) {
            fields.push(field);
        }
    }
    fields
}

/// Skips the types in `dead_ends`, and adds those that it finds to be such.
fn leads_to_handle(
    types: &Types<'_>,
    start: Ty,
    handles: Handles,
    dead_ends: &mut FxHashSet<Ty>,
) -> bool {
    if is_handle_or_list_of_them(types, start, handles) {
        return true;
    }
    let (mut seen, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(owner) = pending.pop() {
        spend(1);
        if !types.has_links(owner) || dead_ends.contains(&owner) || !seen.insert(owner) {
            continue;
        }
        pending.extend(inline_args(owner));
        for field in cloned_fields(types, owner, handles) {
            let ty = types.of_field_in(owner, field);
            if is_handle_or_list_of_them(types, ty, handles) {
                return true;
            }
            pending.push(ty);
        }
    }
    dead_ends.extend(seen);
    false
}

/// Whether every value of this type holds a handle. An option, a `Weak`, a list or an enum may not.
pub fn always_holds_handle(types: &Types<'_>, start: Ty, handles: Handles) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(ty) = pending.pop() {
        spend(1);
        let is_strong =
            ty.class() == Class::Shared && ty.head() != Head::Model(types.defs.known.weak);
        if is_strong && is_handle_or_list_of_them(types, ty, handles) {
            return true;
        }
        if is_struct(types, ty) && seen.insert(ty) {
            let fields = cloned_fields(types, ty, handles);
            pending.extend(fields.map(|field| types.of_field_in(ty, field)));
        }
    }
    false
}

pub fn is_struct(types: &Types<'_>, ty: Ty) -> bool {
    ty.adt().is_some_and(|adt| !types.defs.adts[adt].syntax.is_enum)
}

/// The fields that a clone of this type clones one by one, and that the search may follow.
fn cloned_fields(types: &Types<'_>, ty: Ty, handles: Handles) -> impl Iterator<Item = FieldId> {
    let fields = match ty.adt() {
        Some(adt) if types.clone_kind(adt) == CloneKind::FieldByField => {
            &types.defs.adts[adt].fields[..]
        }
        _ => &[],
    };
    let is_followed = move |field: &FieldId| {
        handles == Handles::All || !is_shared_on_purpose(&types.defs, *field)
    };
    fields.iter().copied().filter(is_followed)
}

/// What an option, collection, box or tuple holds, and clones with itself.
fn inline_args(ty: Ty) -> &'static [Ty] {
    let class = ty.class();
    let is_container =
        class.wraps() || class.is_collection() || class == Class::Boxed || ty.head() == Head::Tuple;
    if is_container { ty.args() } else { &[] }
}

fn is_handle_or_list_of_them(types: &Types<'_>, ty: Ty, handles: Handles) -> bool {
    let counts = |ty: Ty| {
        types.is_handle(ty) && (handles != Handles::AccidentalLocks || types.has_handle(ty))
    };
    counts(ty) || ty.class().is_collection() && counts(ty.element())
}
