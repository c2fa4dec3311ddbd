//! Results of the project's functions that are tied to an argument without being an alias of it.

use super::Builder;
use crate::defs::{AdtId, FnId};
use crate::flow::{GuardId, Path, Root, Step, ValueId};
use crate::types::{Head, Ty};

impl Builder<'_, '_> {
    /// `recover(lock.lock())` gives the guard that it got, so it leads to the same data.
    pub(super) fn alias_passed_guard(
        &mut self,
        result: ValueId,
        moved: &[ValueId],
        passed_on: &[GuardId],
    ) {
        let (&[guard], ty) = (passed_on, self.ty(result).payload()) else { return };
        let is_given = |&&arg: &&ValueId| self.ty(arg).payload() == ty && ty.class().is_guard();
        let Some(&given) = moved.iter().find(is_given) else { return };
        if matches!(self.path(result).root, Root::Fresh(_)) {
            let path = self.path(given);
            let value = &mut self.flow.values[result];
            (value.path, value.guard) = (path, Some(guard));
        }
    }

    /// `Span::of(&bytes)` takes a pointer into `bytes`, unless a lifetime ties its result to them.
    pub(super) fn note_pointer_inside(
        &mut self,
        result: ValueId,
        args: &[ValueId],
        (ty, target): (Ty, Path),
    ) {
        let Root::Param(index) = target.root else { return };
        let Some(&lent) = args.get(index as usize) else { return };
        // What dereferences to the target is a smart pointer, with rules of its own.
        let is_tied = |adt: AdtId| {
            !self.defs.adts[adt].syntax.generics.lifetimes.is_empty()
                || self.types.deref_impl(adt).is_some()
        };
        if self.flow.values[lent].unbound || self.ty(result).payload().adt().is_some_and(is_tied) {
            return;
        }
        let pointer = self.part(lent, ty, self.flow.rebase(target, args));
        self.flow.values[pointer].unbound = true;
        self.flow.carried.push((result, pointer));
    }

    /// A hand-written cell lends its data as a lock does, but counts no borrows.
    pub(super) fn alias_lent_data(&mut self, callee: FnId, args: &[ValueId], result: ValueId) {
        if let [cell] = *args
            && self.types.lends_cell(callee)
        {
            self.flow.values[result].path = self.path(cell).push(Step::Data);
        }
    }

    /// `fn with<R>(&self, work: impl FnOnce(&T) -> R) -> R` has no `R` but that of its closure.
    /// Only handles and pointers are followed, also in a tuple: other values are no aliases.
    pub(super) fn returns_closure_result(&self, callee: FnId, yielded: ValueId) -> bool {
        let (signature, ty) = (self.types.signature(callee), self.ty(yielded).payload());
        let output = signature.output.payload();
        let mut givers = signature.params.iter().filter(|it| it.mentions(&|part| part == output));
        let is_alias = |ty: &Ty| ty.is_ptr() || self.types.is_handle(*ty);
        matches!(output.head(), Head::Param(_))
            && (is_alias(&ty)
                || self.flow.values[yielded].unbound
                || ty.head() == Head::Tuple && ty.args().iter().any(is_alias))
            && givers
                .next()
                .is_some_and(|giver| giver.pointee().through_bound().args().last() == Some(&output))
            && givers.next().is_none()
    }
}
