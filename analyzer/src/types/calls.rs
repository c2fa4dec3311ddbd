//! What a method call or a constructor's path refers to, judged by types alone.

use super::{CallSite, CloneKind, Head, Substitution, Ty, TypeScope, Types};
use crate::base::Symbol;
use crate::defs::{AdtId, FnId, Namespace, Res};
use crate::models::{Actions, Class, Row, names};
use crate::syntax::NamePath;

/// How many dereferences a field or method lookup tries: as many as the compiler does.
pub const MAX_DEREFS: usize = 128;

#[derive(Clone, Copy)]
pub enum Method<'t> {
    Row(&'t Row),
    Function(FnId),
    /// Implemented for every type that meets its bounds.
    Blanket(FnId),
}

impl<'w> Types<'w> {
    /// What `receiver.name()` calls, and how many dereferences were tried on the way.
    pub fn lookup(
        &self,
        mut receiver: Ty,
        name: Symbol,
        site: CallSite<'_>,
    ) -> (usize, Option<Method<'_>>) {
        let (mut derefs, mut blanket) = (0, None);
        while derefs < MAX_DEREFS {
            if site.of_trait.is_none()
                && let Some(row) = modelled_method(self, receiver, name)
            {
                return (derefs, Some(Method::Row(row)));
            }
            let clone = match receiver.adt() {
                Some(adt) if name == names::CLONE => self.clone_kind(adt),
                _ => CloneKind::NotClone,
            };
            if clone != CloneKind::FieldByField
                && let Some(id) = self.method(receiver, name, site)
            {
                return (derefs, Some(Method::Function(id)));
            }
            blanket =
                blanket.or_else(|| Some((derefs, self.blanket_method(receiver, name, site)?)));
            match self.deref(receiver) {
                Some(target) if clone == CloneKind::NotClone => receiver = target,
                _ => break,
            }
            derefs += 1;
        }
        blanket.map_or((derefs, None), |(derefs, id)| (derefs, Some(Method::Blanket(id))))
    }

    /// One step of automatic dereferencing.
    pub fn deref(&self, ty: Ty) -> Option<Ty> {
        match ty.head() {
            Head::Ref { .. } => Some(ty.arg(0)),
            Head::Model(family) if family.class.derefs() => Some(ty.arg(0)),
            Head::Param(_) if matches!(ty.arg(0).head(), Head::Model(_)) => Some(ty.arg(0)),
            Head::Adt(adt) if let Some(field) = self.derived_deref(adt) => {
                Some(self.of_field_in(ty, field))
            }
            Head::Adt(adt) => {
                let (function, target) = self.deref_impl(adt)?;
                let mut known = Substitution::new();
                self.signature(function).params.first()?.bind(ty, &mut known);
                Some(self.substitute(target, &known))
            }
            _ => None,
        }
    }

    /// What a well-known method name means where the receiver's own methods are not known. Only a
    /// closure that borrows counts: a `move` closure is as likely to be for a future or a stream.
    pub fn conventional_method(&self, ty: Ty, name: Symbol, takes_closure: bool) -> Option<&Row> {
        let known = self.defs.known;
        let row = |family| self.defs.models.method(family, name);
        match ty.head() {
            // A part of outside data may be an option, and is no iterator.
            Head::Foreign { name: None, origin: Some(_) }
                if takes_closure && let Some(row) = row(known.option) =>
            {
                Some(row)
            }
            Head::Unknown | Head::Foreign { .. } | Head::Param(_) if takes_closure => {
                let adaptor = row(known.iterator).filter(|row| row.actions.contains(Actions::EACH));
                row(known.any).or(adaptor).or(row(known.option))
            }
            Head::Unknown | Head::Foreign { .. } | Head::Param(_) => row(known.any),
            _ if ty.class() == Class::Iterator || ty.class().wraps() => {
                row(known.any).or(row(known.option))
            }
            _ if names::UNIVERSAL_METHODS.contains(&name) => row(known.any),
            _ => None,
        }
    }

    /// What `Owner::name()` is taken to return when it is not in view.
    pub fn conventional_result(&self, owner: Ty, name: Symbol, wanted: Ty) -> Ty {
        let is_of_trait =
            owner.is_unknown() || self.name_of(owner).is_some_and(|it| it == names::DEFAULT_TRAIT);
        if name == names::DEFAULT && is_of_trait {
            wanted
        } else if names::CONSTRUCTORS.contains(&name) {
            owner
        } else if name == names::DESERIALIZE && owner.adt().is_some()
            || self.data_origin(owner).is_some()
                && (names::DATA_LOADERS.start(&name) || names::DATA_READERS.contains(&name))
        {
            Ty::model(self.defs.known.result, &[owner])
        } else {
            Ty::UNKNOWN
        }
    }

    /// The project's struct or variant that a path names.
    pub fn variant_of(&self, scope: &TypeScope<'w>, path: &NamePath) -> Option<(AdtId, usize)> {
        let length = path.segments.len();
        match self.defs.resolve(scope.module, path, Namespace::Type) {
            Some(Res::Variant(adt, variant)) => Some((adt, variant)),
            Some(Res::Adt(adt)) => Some((adt, 0)),
            Some(Res::Outside(_) | Res::Family(_)) => None,
            Some(Res::Alias(_)) => Some((self.lower_prefix(scope, path, length).adt()?, 0)),
            _ if length == 1 && path.name() == "Self" => Some((scope.self_ty.adt()?, 0)),
            _ if length == 1 => None,
            _ => {
                let adt = self.lower_prefix(scope, path, length - 1).adt()?;
                Some((adt, self.defs.variant(adt, path.name())?))
            }
        }
    }
}

fn modelled_method<'t>(types: &'t Types<'_>, receiver: Ty, name: Symbol) -> Option<&'t Row> {
    let family = match receiver.head() {
        Head::Model(family) => family,
        Head::Ptr { .. } => types.defs.known.pointer,
        Head::Number => types.defs.known.number,
        Head::Bool => types.defs.known.boolean,
        _ => return None,
    };
    types.defs.models.method(family, name)
}
