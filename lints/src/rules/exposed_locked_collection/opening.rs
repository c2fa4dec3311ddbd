//! The ways in which a value of some type lets its holder at a locked collection.

use sharecheck_analyzer::base::{Symbol, spend};
use sharecheck_analyzer::defs::{AdtId, FnId};
use sharecheck_analyzer::flow::{Key, Step};
use sharecheck_analyzer::models::{Class, LockKind, Mode};
use sharecheck_analyzer::syntax::Visibility;
use sharecheck_analyzer::types::{Head, Ty, Types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// A shared pointer or a reference to the lock.
    Handle,
    Guard(Mode),
}

#[derive(Clone)]
pub struct Opening {
    /// From the value to the handle or guard.
    pub steps: Vec<Step>,
    pub access: Access,
    pub collection: Ty,
    /// The outermost struct or enum on the way.
    pub wrapper: Option<AdtId>,
}

/// Those of the value itself, and of its elements and the fields that a caller can get at.
pub fn openings(types: &Types<'_>, ty: Ty) -> Vec<Opening> {
    openings_within(types, ty, &mut Vec::new())
}

/// Each struct or enum is entered once.
fn openings_within(types: &Types<'_>, ty: Ty, entered: &mut Vec<AdtId>) -> Vec<Opening> {
    let ty = ty.payload();
    if !types.has_links(ty) {
        return Vec::new();
    }
    spend(1);
    if let Some((access, collection)) = access_given_by(ty) {
        // A string grows like a collection, but is used as one value.
        if collection.head() == Head::Model(types.defs.known.string) {
            return Vec::new();
        }
        return vec![Opening { steps: Vec::new(), access, collection, wrapper: None }];
    }
    let mut found = Vec::new();
    if ty.head() == Head::Tuple {
        for (position, &part) in ty.args().iter().enumerate() {
            let inner = openings_within(types, part, entered);
            found.extend(
                inner
                    .into_iter()
                    .map(|it| it.behind(Step::Named(Symbol::from(&position.to_string())))),
            );
        }
    } else if ty.class() == Class::Boxed {
        found = openings_within(types, ty.arg(0), entered);
    } else if ty.class().is_collection() {
        let inner = openings_within(types, ty.element(), entered);
        found.extend(inner.into_iter().map(|it| it.behind(Step::Element(Key::Any))));
    } else if let Some(adt) = ty.without_refs().adt().filter(|adt| !entered.contains(adt)) {
        entered.push(adt);
        found = openings_of_fields(types, ty.without_refs(), adt, entered);
    }
    found
}

fn openings_of_fields(
    types: &Types<'_>,
    ty: Ty,
    adt: AdtId,
    entered: &mut Vec<AdtId>,
) -> Vec<Opening> {
    let (definition, target) = (&types.defs.adts[adt], types.deref(ty).map(Ty::pointee));
    let mut found = Vec::new();
    for &field in &definition.fields {
        let is_public = definition.syntax.is_enum
            || types.defs.fields[field].syntax.visibility == Visibility::Public
            || is_own_lock(types, adt);
        if !is_public && target.is_none() {
            continue;
        }
        let field_ty = types.of_field_in(ty, field);
        if !is_public && target != Some(field_ty.pointee()) {
            continue;
        }
        for mut opening in openings_within(types, field_ty, entered) {
            if !is_public && !types.has_deref_mut(adt) && opening.access != Access::Handle {
                opening.access = Access::Guard(Mode::Read);
            }
            found.push(Opening { wrapper: Some(adt), ..opening.behind(Step::field(types, field)) });
        }
    }
    found
}

/// A generic wrapper whose method gives a write guard is a lock like any other.
fn is_own_lock(types: &Types<'_>, adt: AdtId) -> bool {
    let gives_guard = |&method: &FnId| {
        types.self_adt(method) == Some(adt)
            && types.defs.functions[method].syntax.visibility == Visibility::Public
            && matches!(
                types.signature(method).output.payload().class(),
                Class::Guard(_, Mode::Write)
            )
    };
    let [field] = types.defs.adts[adt].fields[..] else { return false };
    types.is_wrapper_field(field)
        && types.is_handle(types.of_field(field))
        && types.defs.impls.iter().flat_map(|it| &it.functions).any(gives_guard)
}

impl Opening {
    fn behind(mut self, step: Step) -> Self {
        self.steps.insert(0, step);
        self
    }
}

/// How a value of this type reaches a locked collection, and the type of that collection.
fn access_given_by(ty: Ty) -> Option<(Access, Ty)> {
    let is_shared_pointer = ty.pointee() != ty && ty.head() != Head::Ref { mutable: true };
    let (access, data) = match (ty.class(), ty.pointee().class()) {
        // The guard of a concurrent map gives one entry, not the map.
        (Class::Guard(LockKind::Sharded, _), _) => (Access::Guard(Mode::Read), ty.arg(0)),
        (Class::Guard(_, mode), _) => (Access::Guard(mode), ty.arg(0)),
        (_, Class::Lock(LockKind::Sharded)) if is_shared_pointer => {
            return Some((Access::Handle, ty.pointee()));
        }
        (_, Class::Lock(_)) if is_shared_pointer => (Access::Handle, ty.pointee().arg(0)),
        _ => return None,
    };
    if data.class().is_collection() { Some((access, data)) } else { None }
}
