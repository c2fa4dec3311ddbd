//! Whether one body has some data to itself: because it made it, or has it by value or as `&mut`.

use rustc_hash::FxHashSet;

use super::Access;
use crate::base::{Symbol, spend};
use crate::defs::FieldId;
use crate::flow::{Held, Path, Root, Step, ValueId, ValueKind};
use crate::models::{Class, Mode, names};
use crate::program::{Func, Site};
use crate::types::{CloneKind, Head, Ty};

/// Whether the path starts at a `&mut` or owned parameter. A handle on it may have other holders.
pub fn is_held_exclusively(function: Func<'_>, path: Path) -> bool {
    let Root::Param(index) = path.root else { return false };
    let Some(&param) = function.params().get(index as usize) else { return false };
    let param = if param.class() == Class::Transparent { param.arg(0) } else { param };
    let is_owned_self = function.is_self(path.root) && param.adt().is_some();
    is_owned_self || param.head() == Head::Ref { mutable: true }
}

/// Whether the data lies in such a parameter itself. `&mut Arc<Pair>` leaves the pair shared.
pub fn is_owned_outright(function: Func<'_>, path: Path) -> bool {
    owning_parameter(function, path).is_some_and(|(_, is_exclusive)| is_exclusive)
        && lies_in_place(function, path.steps)
}

/// The type at which a path from a parameter starts, and whether the body has that value to itself.
pub(super) fn owning_parameter(function: Func<'_>, path: Path) -> Option<(Ty, bool)> {
    let Root::Param(index) = path.root else { return None };
    let param = *function.params().get(index as usize)?;
    let is_around_value = matches!(param.class(), Class::Transparent | Class::Boxed);
    let param = if is_around_value { param.arg(0) } else { param };
    let own = if param.head() == (Head::Ref { mutable: true }) { param.arg(0) } else { param };
    let is_owner = |ty: Ty| match path.fields().next() {
        Some(field) => ty.adt() == Some(function.defs.fields[field].adt),
        None => ty.class().is_lock(),
    };
    [(own, true), (param.pointee(), false)].into_iter().find(|&(ty, _)| is_owner(ty))
}

/// Whether the data lies in that of another lock, whose write guard lasts throughout the access.
pub(super) fn is_under_own_outer_lock(Access { function, event, data, since }: Access<'_>) -> bool {
    let Some(outer) = data.lock() else { return false };
    let keeps_others_out = |held: &Held| {
        let guard = &function.guards[held.guard];
        guard.lock == outer && guard.mode == Mode::Write && function.holds(since, held.guard)
    };
    let inside = &data.steps[outer.steps.len() + 1..];
    !inside.is_empty()
        && lies_in_place(function, inside)
        && function.held(event).iter().any(keeps_others_out)
}

/// Whether no pointer that others may have too lies on the way.
fn lies_in_place(function: Func<'_>, steps: &[Step]) -> bool {
    let follow = |ty: Ty, step: &Step| match *step {
        Step::Field { id, shared: false } => Some(function.types.of_field(id)),
        Step::Element(_) => Some(ty.core().element()).filter(|element| {
            let is_known = element.adt().is_some() || element.class().is_lock();
            is_known && !function.types.is_pointer(*element)
        }),
        Step::Data if ty.class().is_lock() && !function.types.is_pointer(ty.arg(0)) => {
            Some(ty.arg(0))
        }
        _ => None,
    };
    steps.iter().try_fold(Ty::UNKNOWN, follow).is_some()
}

/// Whether a place needs `&mut` of the type that an access is in a method or constructor of. A type
/// that is not `Clone` is taken to have one value for each lock.
pub(super) fn have_one_receiver(Access { function, event, .. }: Access<'_>, place: Site) -> bool {
    let Some(other) = function.program.function(place.function) else { return false };
    let Some(owner) = function.types.self_adt(other.id) else { return false };
    let is_of_owner = function.syntax.has_self
        && function.types.self_adt(function.id) == Some(owner)
        || function.constructed_type() == Some(owner);
    is_of_owner
        && other.syntax.has_self
        && other.params()[0].head() == (Head::Ref { mutable: true })
        && function.types.clone_kind(owner) == CloneKind::NotClone
        && function.runs_inline(event)
        && other.runs_inline(place.event)
}

/// Whether each run of the body makes the data anew, by itself or through constructors.
pub(super) fn is_made_in(function: Func<'_>, path: Path) -> bool {
    makers_of(function, path).is_some()
}

/// The bodies that the data passes between its making and this path, each with its path there.
pub(super) fn makers_of(function: Func<'_>, path: Path) -> Option<Vec<(Func<'_>, Path)>> {
    let (mut pending, mut makers) = (vec![(function, path)], Vec::new());
    let mut seen = FxHashSet::default();
    while let Some((function, path)) = pending.pop() {
        spend(1);
        let Root::Fresh(root) = path.root else { return None };
        if path.is_copy() || path.steps.len() > super::FOLLOWED_STEPS {
            return None;
        }
        if !seen.insert((function.id, path)) {
            continue;
        }
        makers.push((function, path));
        let is_inline =
            |step: &Step| matches!(step, Step::Field { shared: false, .. } | Step::Data);
        match (function.values[root].kind, path.steps) {
            (ValueKind::Call(_), _) if is_element_held_by_value(function, path, root) => {}
            (ValueKind::Call(call), _) if function.is_plain_call(call) => {
                let callee = function.called_function(call)?;
                pending.extend(callee.paths_in_results(path.steps).map(|part| (callee, part)));
            }
            _ if !function.is_made_here(path) => return None,
            _ if path.steps.iter().all(is_inline) => {}
            (ValueKind::Call(call), _)
                if function.called_name(call) == Some(names::DEFAULT)
                    && !path.fields().any(|field| has_own_default(function, field)) => {}
            (ValueKind::Aggregate(_), [Step::Field { id, .. }, rest @ ..]) => {
                let given = function.path(function.initializer(root, *id)?);
                pending.push((function, given.join(rest)));
            }
            _ => return None,
        }
    }
    Some(makers)
}

/// As each inner map of a `DashMap<_, DashMap<_, _>>` is, which no other value can have.
fn is_element_held_by_value(function: Func<'_>, path: Path, root: ValueId) -> bool {
    let whole = function.ty(root);
    let may_share = |ty: Ty| ty.is_ref() || ty.is_unknown() || ty.class() == Class::Shared;
    path.collection().is_some()
        && path.fields().next().is_none()
        && (whole.class().is_lock() || whole.class().is_collection())
        && !whole.mentions(&may_share)
}

/// A derived `Default` makes every handle anew. One written by hand may hand out an old one.
fn has_own_default(function: Func<'_>, field: FieldId) -> bool {
    let owner = function.types.of_field(field).core();
    owner.adt().is_some()
        && function.types.operator(Symbol::from(names::DEFAULT), &[owner]).is_some()
}
