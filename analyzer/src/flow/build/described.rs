//! Methods that the settings describe.
//!
//! A type out of view is a family of the tables, and its rows are applied like any other. One in
//! view keeps its fields and its other methods, and the signatures give the types.

use super::row_call::RowCall;
use super::{Builder, Values};
use crate::base::Symbol;
use crate::defs::{FnId, Owner};
use crate::flow::{Guard, Path, Step, ValueId};
use crate::models::{Actions, Class, Row};
use crate::types::{CloneKind, Head, Substitution, Ty};

impl<'b> Builder<'b, '_> {
    /// The row of a method of the project, named by its type or by its trait.
    pub(super) fn described_function(&self, callee: FnId) -> Option<&'b Row> {
        let (defs, function) = (self.defs, &self.defs.functions[callee]);
        let of_trait = match function.owner {
            Owner::Impl(id) => defs.impls[id].of_trait,
            Owner::Trait(id) => Some(id),
            Owner::Module => return None,
        };
        let in_trait = of_trait.map(|id| &defs.traits[id]).map(|owner| {
            defs.item_path(owner.module, owner.syntax.name).child(function.syntax.name)
        });
        let mut paths = self.types.method_path(callee).into_iter().chain(in_trait);
        defs.models.function(paths.find(|path| defs.models.is_declared(*path))?)
    }

    /// The row of a method that has no definition in view.
    pub(super) fn described_method(&self, owner: Ty, name: Symbol) -> Option<&'b Row> {
        self.defs.models.declared_method(self.types.name_of(owner)?, name)
    }

    /// Whether a function's result may be the guard of a described lock, whose type has no row.
    pub(super) fn may_be_described_guard(&self, ty: Ty) -> bool {
        self.defs.models.has_described_locks()
            && matches!(ty.payload().head(), Head::Foreign { .. } | Head::Adt(_) | Head::Dyn(_))
    }

    /// `transaction.commit()`.
    pub(super) fn release_described(&mut self, receiver: ValueId, method: Symbol) {
        if !self.defs.models.releases_described_guard(method) {
            return;
        }
        let mut guards = self.owners.guards_of(receiver);
        guards.retain(|&mut guard| self.flow.guards[guard].is_described);
        self.state.held.retain(|holding| !guards.contains(&holding.guard));
    }

    /// A signature in view says it better than the lock that the type is likened to.
    pub(super) fn waits_for_await(&self, call: &RowCall<'b>) -> bool {
        match call.callee {
            Some(callee) if call.row.described.is_some() => {
                self.defs.functions[callee].syntax.is_async
                    || self.types.signature(callee).output.class() == Class::Future
            }
            _ => call.row.actions.contains(Actions::ASYNC),
        }
    }

    /// The lock that a described method takes. A derived clone of a lock can only be a handle.
    fn described_lock(&self, receiver: ValueId) -> Path {
        let ty = self.ty(receiver).without_refs();
        let is_handle = ty.adt().is_some_and(|adt| {
            self.types.clone_kind(adt) == CloneKind::FieldByField && self.types.has_links(ty)
        });
        if is_handle { self.path(receiver).original() } else { self.path(receiver) }
    }

    /// Takes a described lock through a method in view, if the call is that.
    pub(super) fn call_described(&mut self, call: &RowCall<'b>) -> Option<ValueId> {
        let (callee, kind, mode) = (call.callee?, call.row.described?, call.row.locks?);
        let (receiver, signature) = (call.arg(0), self.types.signature(callee));
        let mut known = Substitution::new();
        for (&arg, param) in call.args.iter().zip(&signature.params) {
            param.bind(self.ty(arg), &mut known);
        }
        let output = match signature.output.class() {
            Class::Future => signature.output.arg(0),
            _ => signature.output,
        };
        let lock = self.described_lock(receiver);
        let guard = Guard {
            tried: call.row.actions.contains(Actions::TRIES),
            is_described: true,
            ..Guard::new(lock, kind, mode, self.expr)
        };
        let guard = self.acquire(guard, false);
        let data = self.part(receiver, output.substitute(&known), lock.push(Step::Data));
        self.flow.values[data].guard = Some(guard);
        self.owners.give(data, &[guard]);
        if !call.row.runs_closure {
            return Some(data);
        }

        let mut args = call.args.iter().zip(&signature.params);
        let ran = args.rfind(|&(&arg, _)| self.is_runnable(arg)).map(|(&closure, param)| {
            let callable = param.pointee().through_bound();
            let first_input = callable.args().split_last().and_then(|(_, inputs)| inputs.first());
            let given: Values =
                first_input.iter().map(|ty| self.view(data, ty.substitute(&known))).collect();
            self.run_under_lock(call, closure, &given)
        });
        self.release(data);
        Some(match ran {
            Some(ran) if matches!(output.head(), Head::Param(_)) => ran,
            _ => self.derived(output.substitute(&known), ran.as_slice()),
        })
    }

    /// An `async` method also awaits what its closure returns.
    pub(super) fn run_under_lock(
        &mut self,
        call: &RowCall<'b>,
        closure: ValueId,
        args: &[ValueId],
    ) -> ValueId {
        if self.waits_for_await(call) {
            self.run_to_end(closure, args)
        } else {
            self.run(closure, args)
        }
    }
}
