//! What a type holds, and what its clones share.

use rayon::prelude::*;

use super::{AdtId, FieldId, FnId, Program};
use crate::models::{Class, LockKind, Mode};
use crate::syntax::{ExprId, ExprKind};
use crate::ty::{Head, Ty};

/// How far the search for a part goes into nested structs.
const DEPTH: usize = 4;

/// What a struct or enum implements and holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    deref: Option<(FnId, Ty)>,
    deref_mut: bool,
    drop: Option<FnId>,
    clone: CloneKind,
    holds: Holds,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CloneKind {
    #[default]
    NotClone,
    /// Derived, or written by hand to the same effect: every handle is shared.
    FieldByField,
    /// Written by hand, and may copy what its handles point at.
    Custom(FnId),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Holds: u8 {
        /// Refers to something else, so that a value of it can be an alias.
        const LINK = 1;
        const GUARD = 1 << 1;
        /// Can be changed through a shared reference.
        const LOCK = 1 << 2;
        const ATOMIC = 1 << 3;
        const CELL = 1 << 4;
        /// A shared pointer to a lock.
        const HANDLE = 1 << 5;
        /// A channel end or a task.
        const CHANNEL = 1 << 6;
    }
}

impl Program<'_> {
    pub(super) fn find_traits(&mut self) {
        let found: Vec<Traits> =
            (0..self.adts.len()).into_par_iter().map(|i| self.traits_of(AdtId::new(i))).collect();
        self.adts.iter_mut().zip(found).for_each(|(adt, traits)| adt.traits = traits);
        for _ in 0..DEPTH {
            let held = |fields: &[FieldId]| {
                fields.iter().map(|&id| self.holds(self.fields[id].ty)).collect()
            };
            let found: Vec<Holds> = self.adts.par_iter().map(|adt| held(&adt.fields)).collect();
            self.adts.iter_mut().zip(found).for_each(|(adt, holds)| adt.traits.holds = holds);
        }
    }

    fn traits_of(&self, adt: AdtId) -> Traits {
        let method = |name| self.impls[self.outside_impl(adt, name)?].functions.first().copied();
        let target =
            self.outside_impl(adt, "Deref").and_then(|id| self.associated_type(id, "Target"));
        let clone = match method("Clone") {
            Some(id) if self.clones_each_field(adt, id) => CloneKind::FieldByField,
            Some(id) => CloneKind::Custom(id),
            None if self.adts[adt].derives("Clone") => CloneKind::FieldByField,
            None => CloneKind::NotClone,
        };
        Traits {
            deref: method("Deref").zip(target),
            deref_mut: method("DerefMut").is_some(),
            drop: method("Drop"),
            clone,
            holds: Holds::empty(),
        }
    }

    /// Whether the only calls in a hand-written `clone` are clones and the type's own constructors.
    fn clones_each_field(&self, adt: AdtId, clone: FnId) -> bool {
        let Some(body) = &self.functions[clone].syntax.body else { return false };
        // How a field of one of the project's types is copied says nothing about the other fields.
        let is_own_type = |expr: ExprId| {
            matches!(body.exprs[expr].kind, ExprKind::Field { name, .. }
 if self.field(adt, 0, name).is_some_and(|id| self.fields[id].ty.adt().is_some()))
        };
        let calls = body
            .exprs
            .iter()
            .filter(|expr| matches!(&expr.kind, ExprKind::Method(call) if call.name != "clone"));
        let has_pointer =
            self.adts[adt].fields.iter().any(|&id| self.fields[id].ty.class() == Class::Shared);
        (has_pointer || calls.count() == 0)
            && body.exprs.iter().all(|expr| match &expr.kind {
                ExprKind::Method(call) => {
                    call.name == "clone" || call.args.is_empty() && is_own_type(call.receiver)
                }
                ExprKind::Call { callee, .. } => match &body.exprs[*callee].kind {
                    ExprKind::Path(path) => path.segments.last().is_some_and(|last| {
                        last == "clone" || last.starts_with(char::is_uppercase)
                    }),
                    _ => false,
                },
                ExprKind::Macro(_) | ExprKind::Deref(_) => false,
                _ => true,
            })
    }

    fn holds(&self, ty: Ty) -> Holds {
        let inner = || ty.args().iter().map(|arg| self.holds(*arg)).collect::<Holds>();
        match (ty.head(), ty.class()) {
            (Head::Ref { .. } | Head::Ptr { .. }, _) => Holds::LINK,
            (Head::Adt(id), _) => self.adts[id].traits.holds | inner(),
            (Head::Param(_) | Head::Callable | Head::Foreign { .. }, _) => Holds::empty(),
            (_, Class::Guard(..)) => Holds::LINK | Holds::GUARD,
            (_, Class::Lock(_)) => Holds::LOCK | (inner() & Holds::CHANNEL),
            (_, Class::Atomic) => Holds::ATOMIC,
            (_, Class::Cell) => Holds::CELL,
            (_, Class::Sender | Class::Receiver | Class::TaskHandle) => {
                Holds::LINK | Holds::CHANNEL
            }
            (_, Class::Shared) => {
                let mut holds = inner();
                holds.set(Holds::HANDLE, holds.intersects(Holds::LOCK | Holds::HANDLE));
                Holds::LINK | (holds & (Holds::CHANNEL | Holds::HANDLE))
            }
            (_, Class::Iterator) => Holds::LINK | inner(),
            _ => inner(),
        }
    }

    /// Whether a value of this type can be, or contain, an alias of something else.
    pub fn has_links(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::LINK)
    }

    pub fn has_guard(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::GUARD)
            || ty.payload().adt().is_some_and(|id| self.acts_as_guard(id))
    }

    /// Whether it contains a shared pointer to a lock.
    pub fn has_handle(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::HANDLE)
    }

    pub fn has_lock(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::LOCK)
    }

    pub fn has_channel(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::CHANNEL)
    }

    /// Whether it is a shared pointer to something that can change.
    pub fn is_handle(&self, ty: Ty) -> bool {
        let ty = ty.payload();
        ty.class() == Class::Shared && self.holds(ty.arg(0)).intersects(Holds::LOCK | Holds::ATOMIC)
    }

    /// Whether a copy of it still refers to the same thing.
    pub fn is_pointer(&self, ty: Ty) -> bool {
        let ty = ty.payload();
        ty.is_ref()
            || ty.is_ptr()
            || matches!(
                ty.class(),
                Class::Shared
                    | Class::Guard(..)
                    | Class::Sender
                    | Class::Receiver
                    | Class::TaskHandle
                    | Class::Iterator
            )
    }

    pub fn clone_kind(&self, adt: AdtId) -> CloneKind {
        self.adts[adt].traits.clone
    }

    pub fn drop_function(&self, adt: AdtId) -> Option<FnId> {
        self.adts[adt].traits.drop
    }

    /// The `deref` function and its target, in terms of the impl's parameters.
    pub fn deref_impl(&self, adt: AdtId) -> Option<(FnId, Ty)> {
        self.adts[adt].traits.deref
    }

    fn acts_as_guard(&self, adt: AdtId) -> bool {
        let traits = &self.adts[adt].traits;
        traits.deref.is_some() && traits.drop.is_some() && traits.holds.contains(Holds::LINK)
    }

    /// A hand-written lock keeps its data in a cell, and lends it through a value that borrows the
    /// lock, dereferences to the data and releases it on drop.
    pub fn custom_acquisition(&self, function: FnId) -> Option<(LockKind, Mode)> {
        let syntax = self.functions[function].syntax;
        let signature = self.signature(function);
        let guard = signature.output.payload().adt().filter(|&id| self.acts_as_guard(id))?;
        let lock =
            self.self_adt(function).filter(|_| syntax.has_self && syntax.params.len() == 1)?;
        let (lock_holds, guard_traits) = (self.adts[lock].traits.holds, &self.adts[guard].traits);
        let owns_data = |&id: &FieldId| {
            let ty = self.fields[id].ty;
            let ty = ty.adt().map_or(ty, |inner| {
                let mut types = self.adts[inner].fields.iter().map(|&id| self.fields[id].ty);
                types.find(|ty| ty.class() == Class::Cell).unwrap_or(ty)
            });
            ty.class() == Class::Cell && !matches!(ty.arg(0).head(), Head::Bool | Head::Number)
        };
        let is_lock = lock != guard
            && lock_holds.contains(Holds::CELL)
            && self.adts[lock].fields.iter().any(owns_data)
            && !guard_traits.holds.contains(Holds::GUARD)
            && !self.acts_as_guard(lock);
        let kind = if syntax.is_async { LockKind::Async } else { LockKind::Custom };
        is_lock
            .then_some((kind, if guard_traits.deref_mut { Mode::Write } else { Mode::Recursive }))
    }
}
