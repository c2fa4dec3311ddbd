//! Guards that a callee gets as `&mut Option<Guard>`, or in such a field, and may end.

use smallvec::SmallVec;

use super::imports::ProjectCall;
use super::state::Scope;
use super::{Builder, Guards};
use crate::flow::{Condition, GuardId, Life, Trust, ValueId};
use crate::models::Class;
use crate::types::{Head, Ty};

/// The scope of a function's parameters.
const PARAM_DEPTH: u32 = 1;

/// A guard that is lent in an argument, and why it was alive before.
pub(super) struct Lent {
    guard: GuardId,
    param: u32,
    life: Life,
}

pub(super) fn lends_guard(ty: Ty) -> bool {
    ty.head() == Head::Ref { mutable: true }
        && ty.arg(0).class() == Class::Option
        && ty.arg(0).arg(0).class().is_guard()
}

impl Builder<'_, '_> {
    /// For the event of a call, they count as moved into the callee.
    pub(super) fn lend_guards(&mut self, args: &[ValueId], params: &[Ty]) -> SmallVec<[Lent; 1]> {
        let mut lent = SmallVec::new();
        for (param, (&arg, _)) in
            (0..).zip(args.iter().zip(params)).filter(|it| lends_guard(*it.1.1))
        {
            let guards = self.guards_behind(arg);
            for holding in self.state.held.iter_mut().filter(|it| guards.contains(&it.guard)) {
                let life = std::mem::replace(&mut holding.scope.life, Life::Passed(param));
                lent.push(Lent { guard: holding.guard, param, life });
            }
        }
        lent
    }

    /// Each goes back to its owner, on the paths on which the callee has left it alive.
    pub(super) fn take_back_guards(&mut self, call: ProjectCall<'_>, lent: &[Lent]) {
        for &Lent { guard, param, life } in lent {
            let mut kept = call.interface.iter().flat_map(|interface| &interface.lent_guards);
            let kept_if = match kept.find(|(index, _)| *index == param) {
                Some(&(_, kept_if)) => kept_if,
                None => Some(Condition::ALWAYS),
            };
            let reader = self.flow.reader(Trust::Private);
            let kept_if = kept_if.and_then(|condition| reader.at_call(call.event, condition));
            self.state.held.retain_mut(|holding| {
                if (holding.guard, holding.scope.life) != (guard, Life::Passed(param)) {
                    return true;
                }
                holding.scope.life = life;
                let only_if = kept_if.and_then(|it| holding.only_if.and(it.without_unknown()));
                only_if.map(|only_if| holding.only_if = only_if).is_some()
            });
        }
    }

    /// What a struct owns, when it is lent as `&mut`.
    pub(super) fn guards_in_lent_struct(&self, arg: ValueId, param: Ty) -> Guards {
        let is_lent = param.head() == Head::Ref { mutable: true } && param.arg(0).adt().is_some();
        if !is_lent || self.owners.is_empty() {
            return Guards::new();
        }
        self.guards_behind(arg)
    }

    /// Those of the value that a reference is to.
    fn guards_behind(&self, reference: ValueId) -> Guards {
        let owner = self.flow.sources(reference).find(|&view| self.owners.owns_any(view));
        owner.map_or_else(Guards::new, |owner| self.owners.guards_of(owner))
    }

    /// As `pause.resume()` does with `self.guard = None`. Of several guards, none is known to end.
    pub(super) fn end_emptied_guards(&mut self, call: ProjectCall<'_>, params: &[Ty]) {
        for &index in call.interface.iter().flat_map(|interface| &interface.emptied) {
            if let Some((&arg, &param)) = call.args.iter().zip(params).nth(index as usize)
                && let [guard] = self.guards_in_lent_struct(arg, param)[..]
            {
                self.state.held.retain(|holding| holding.guard != guard);
            }
        }
    }

    /// After `*lent = Some(guard)`, the caller has a guard again.
    pub(super) fn refill_lent_guard(&mut self, place: ValueId, value: ValueId) {
        let is_lent = self.flow.source(place).is_some_and(|of| lends_guard(self.ty(of)));
        if is_lent && self.owners.owns_any(value) {
            for guard in self.owners.guards_of(place) {
                self.keep_alive(guard, Scope { depth: PARAM_DEPTH, life: Life::Extended }, false);
            }
        }
    }
}
