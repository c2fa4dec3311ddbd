//! What a value of a type can hold: locks, guards, handles and other aliases.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{CloneKind, Head, Ty, Types};
use crate::defs::{AdtId, FieldId, FnId};
use crate::models::{Class, LockKind, Mode, names};

/// A generic struct with more fields than this is more than a wrapper.
const WRAPPER_FIELDS: usize = 3;
/// A closure below more structs than this mostly has other owners too.
const CLOSURE_OWNERS: usize = 3;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Holds: u16 {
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
        /// Dropping it runs a `Drop` of the project's.
        const DESTRUCTOR = 1 << 7;
        /// A closure, however far down.
        const CLOSURE = 1 << 8;
    }
}

/// Works out what each struct and enum holds, from what its fields do.
pub(super) fn settle(types: &mut Types<'_>) {
    let count = types.defs.adts.len();
    types.contents = vec![Holds::empty(); count];
    loop {
        let of_fields = |adt| {
            let mut holds = types.of_fields(adt).map(|ty| types.holds(ty)).collect::<Holds>();
            // Which variant is dropped is not followed.
            if types.drop_function(adt).is_some() || types.defs.adts[adt].syntax.is_enum {
                holds.set(Holds::DESTRUCTOR, types.drop_function(adt).is_some());
            }
            holds
        };
        let next: Vec<_> = (0..count).into_par_iter().map(AdtId::new).map(of_fields).collect();
        if next == types.contents {
            return;
        }
        types.contents = next;
    }
}

impl Types<'_> {
    fn holds(&self, ty: Ty) -> Holds {
        let inner = || ty.args().iter().map(|arg| self.holds(*arg)).collect::<Holds>();
        match (ty.head(), ty.class()) {
            (Head::Ref { .. } | Head::Ptr { .. }, _) => Holds::LINK,
            (Head::Model(family), _) if family == self.defs.known.non_null => Holds::LINK,
            (Head::Adt(id), _) => self.contents[id.index()] | inner(),
            (Head::Callable | Head::Dyn(_), _) if self.is_closure(ty) => Holds::CLOSURE,
            (Head::Param(_) | Head::Foreign { .. }, _) => Holds::empty(),
            (_, Class::Guard(..)) => Holds::LINK | Holds::GUARD,
            (_, Class::Lock(_)) => Holds::LOCK | (inner() & (Holds::CHANNEL | Holds::DESTRUCTOR)),
            (_, Class::Atomic) => Holds::ATOMIC,
            (_, Class::Cell) => Holds::CELL,
            (_, Class::Sender | Class::Receiver | Class::TaskHandle) => {
                Holds::LINK | Holds::CHANNEL
            }
            (_, Class::Shared) => {
                let mut holds = inner();
                holds.set(Holds::HANDLE, holds.intersects(Holds::LOCK | Holds::HANDLE));
                Holds::LINK | (holds & (Holds::CHANNEL | Holds::HANDLE | Holds::CLOSURE))
            }
            (_, Class::Iterator) => Holds::LINK | (inner() - Holds::DESTRUCTOR),
            (Head::Model(_), Class::Transparent | Class::Future | Class::Other) => {
                inner() - Holds::DESTRUCTOR
            }
            _ => inner(),
        }
    }

    /// Whether a value of this type can be, or contain, an alias of something else.
    pub fn has_links(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::LINK)
    }

    pub fn has_guard(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::GUARD) || self.acts_as_guard(ty.payload())
    }

    /// Whether it contains a shared pointer to a lock.
    pub fn has_handle(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::HANDLE)
    }

    pub fn has_lock(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::LOCK)
    }

    /// Whether a type is another, or has one at any depth.
    pub fn can_hold(&self, outer: AdtId, wanted: AdtId) -> bool {
        self.has_part(Ty::new(Head::Adt(outer), &[]), |it| it.adt() == Some(wanted))
    }

    /// Whether a type, or an argument or a field of it at any depth, is one that is wanted.
    pub fn has_part(&self, outer: Ty, is_wanted: impl Fn(Ty) -> bool) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![outer]);
        while let Some(ty) = pending.pop() {
            if is_wanted(ty) {
                return true;
            }
            pending.extend(ty.args());
            if let Some(adt) = ty.adt().filter(|&it| seen.insert(it)) {
                pending.extend(self.of_fields(adt));
            }
        }
        false
    }

    pub fn has_destructor(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::DESTRUCTOR)
    }

    /// Leaves out those in options and collections, which may be empty.
    pub fn always_has_destructor(&self, ty: Ty) -> bool {
        let (mut pending, mut seen) = (vec![ty], Vec::new());
        while let Some(ty) = pending.pop() {
            match ty.head() {
                _ if !self.has_destructor(ty) => {}
                Head::Adt(adt) if self.drop_function(adt).is_some() => return true,
                Head::Adt(adt) if !seen.contains(&adt) => {
                    seen.push(adt);
                    let fields = self.defs.adts[adt].fields.iter();
                    pending.extend(fields.map(|&field| self.of_field_in(ty, field)));
                }
                Head::Tuple => pending.extend(ty.args()),
                _ if ty.class() == Class::Boxed => pending.push(ty.arg(0)),
                _ => {}
            }
        }
        false
    }

    /// Whether dropping it can drop a boxed closure, and with that whatever the closure captured.
    pub fn owns_closure(&self, ty: Ty) -> bool {
        self.holds(ty).contains(Holds::CLOSURE) && self.owns_closure_within(ty, CLOSURE_OWNERS)
    }

    /// Also an object of a trait that every closure implements.
    fn is_closure(&self, ty: Ty) -> bool {
        let is_for_closures = |&id: &_| self.of_impl(id).through_bound().head() == Head::Callable;
        match ty.head() {
            Head::Dyn(id) => self.defs.traits[id].impls.iter().any(is_for_closures),
            head => head == Head::Callable,
        }
    }

    fn owns_closure_within(&self, ty: Ty, owners: usize) -> bool {
        let owns = |inner| self.owns_closure_within(inner, owners);
        match (ty.head(), ty.class()) {
            (Head::Adt(adt), _) if owners > 0 => (self.defs.adts[adt].fields.iter())
                .any(|&field| self.owns_closure_within(self.of_field_in(ty, field), owners - 1)),
            (_, Class::Boxed | Class::Shared) if self.is_closure(ty.arg(0)) => true,
            (Head::Tuple, _) | (_, Class::Boxed | Class::Shared | Class::Option) => {
                ty.args().iter().copied().any(owns)
            }
            (_, class) => (class.is_collection() || class.is_map()) && owns(ty.element()),
        }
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

    /// The field of a generic wrapper is as many places as there are fields of the wrapper's type.
    pub fn is_wrapper_field(&self, field: FieldId) -> bool {
        let (ty, owner) = (self.of_field(field), self.defs.fields[field].adt);
        let is_param = |ty: Ty| matches!(ty.head(), Head::Param(_));
        let mentions_lock = |ty: Ty| ty.mentions(&|part| part.class().is_lock());
        if !ty.mentions(&is_param) {
            return false;
        }
        let brings_no_lock = !mentions_lock(ty)
            && !self.has_lock(ty.core())
            && !self.has_channel(ty)
            && self.of_fields(owner).count() <= WRAPPER_FIELDS;
        let locks = self.of_fields(owner).filter(|ty| mentions_lock(*ty)).count();
        let is_marker = |ty: &Ty| self.name_of(*ty).is_some_and(|it| it == names::PHANTOM_DATA);
        let is_only_field = self.of_fields(owner).filter(|ty| !is_marker(ty)).count() == 1;
        brings_no_lock || locks == 1 && (is_only_field || is_param(ty.core().arg(0)))
    }

    fn acts_as_guard(&self, ty: Ty) -> bool {
        let Some(adt) = ty.adt() else { return false };
        let impls = &self.std_impls[adt.index()];
        // As in `Guard<T, &Lock<T>>`, where the link may also be an `Arc`.
        let leads_to_lock = |&arg: &Ty| {
            self.is_pointer(arg)
                && arg.pointee().adt().is_some_and(|it| self.keeps_data_in_cell(it))
        };
        impls.deref.is_some()
            && impls.drop.is_some()
            && (self.contents[adt.index()].contains(Holds::LINK)
                || ty.args().iter().any(leads_to_lock))
    }

    /// A hand-written lock keeps its data in a cell, and lends it through a value that borrows the
    /// lock, dereferences to the data and releases it on drop.
    pub fn custom_acquisition(&self, function: FnId) -> Option<(LockKind, Mode)> {
        let syntax = self.defs.functions[function].syntax;
        if !syntax.has_self || syntax.params.len() != 1 {
            return None;
        }
        let output = self.signature(function).output.payload();
        let (guard, lock) = (output.adt()?, self.self_adt(function)?);
        let is_guard =
            self.acts_as_guard(output) && !self.contents[guard.index()].contains(Holds::GUARD);
        if !is_guard || self.acts_as_guard(self.own_type(lock)) || !self.keeps_data_in_cell(lock) {
            return None;
        }
        let is_link = |ty: Ty| ty.adt() == Some(lock) || ty.class() == Class::Shared;
        // A hand-written `Arc` has `Deref` and `Drop` too, but no link to a lock.
        if self.clone_kind(guard) != CloneKind::NotClone
            && self.defs.adts[guard].syntax.generics.lifetimes.is_empty()
            && !self.of_fields(guard).any(|field| field.mentions(&is_link))
        {
            return None;
        }
        let kind = if syntax.is_async { LockKind::Async } else { LockKind::Custom };
        let can_write = self.std_impls[guard.index()].deref_mut;
        Some((kind, if can_write { Mode::Write } else { Mode::Recursive }))
    }

    /// Whether a method lends the data in its receiver's cell through a value that dereferences to
    /// it, and has nothing to release.
    pub fn lends_cell(&self, function: FnId) -> bool {
        let (syntax, signature) = (self.defs.functions[function].syntax, self.signature(function));
        let Some(loan) = signature.output.adt() else { return false };
        let impls = &self.std_impls[loan.index()];
        if !syntax.has_self || impls.deref.is_none() || impls.drop.is_some() {
            return false;
        }
        let is_lent = |field: Ty| {
            field.class() == Class::Cell && Some(field.arg(0)) == self.deref(signature.output)
        };
        self.self_adt(function).is_some_and(|cell| self.of_fields(cell).any(is_lent))
            && self.of_fields(loan).count() == 1
            && !self.has_guard(signature.output)
    }

    /// Whether a hand-written lock keeps its state in a plain cell, which no second thread can use.
    pub fn is_lock_of_one_thread(&self, lock: Ty) -> bool {
        let is_flag = |ty: Ty| ty.class() == Class::Cell && ty.arg(0) == Ty::BOOL;
        lock.adt().is_some_and(|adt| {
            self.of_fields(adt).any(is_flag)
                && !self.of_fields(adt).any(|it| it.class() == Class::Atomic)
                && self.outside_impl(adt, names::SYNC_TRAIT).is_none()
        })
    }

    /// A cell of a flag or a number is the lock's own state, not its data.
    fn keeps_data_in_cell(&self, adt: AdtId) -> bool {
        let is_cell = |ty: &Ty| ty.class() == Class::Cell;
        let cell_in = |ty: Ty| match ty.adt() {
            Some(inner) => self.of_fields(inner).find(is_cell),
            None => Some(ty).filter(is_cell),
        };
        let mut cells = self.of_fields(adt).filter_map(cell_in);
        self.contents[adt.index()].contains(Holds::CELL)
            && cells.any(|cell| !matches!(cell.arg(0).head(), Head::Bool | Head::Number))
    }
}
