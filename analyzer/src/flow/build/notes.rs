//! Notes what it takes to read a body's tests: its changes, and the values that may mislead.

use super::Builder;
use super::row_call::RowCall;
use crate::flow::conditions::{Change, Constant};
use crate::flow::{Callee, EventId, EventKind, RegionKind, ValueId, ValueKind};
use crate::models::{Actions, Class, names};
use crate::syntax::{ExprId, ExprKind};
use crate::types::{Head, Ty};

fn is_mutable_reference(ty: Ty) -> bool {
    ty.head() == Head::Ref { mutable: true }
}

fn has_outcome(ty: Ty) -> bool {
    matches!(ty.class(), Class::Option | Class::Result)
}

impl Builder<'_, '_> {
    pub(super) fn note_changes(&mut self, event: EventId) {
        let (callee, args) = match self.flow.events[event].kind {
            EventKind::Assign { target, .. } => return self.note_change(event, target),
            EventKind::Call { callee, args, .. } => (Some(callee), args),
            EventKind::Invoke { args, .. } => (None, args),
            _ => return,
        };
        let changing = Actions::CHANGES | Actions::FILLS | Actions::STORES | Actions::UPDATES;
        for index in 0..self.flow.list(args).len() {
            let arg = self.flow.list(args)[index];
            let is_lent = is_mutable_reference(self.ty(arg));
            let may_change = match callee {
                Some(Callee::Function(id)) => {
                    let param = self.types.signature(id).params.get(index);
                    param.is_some_and(|&ty| is_mutable_reference(ty) || !ty.is_ref() && is_lent)
                }
                Some(Callee::Modelled(_, actions)) => {
                    actions.intersects(changing) && (index == 0 || is_lent)
                }
                // A method or a macro may borrow what it is given without an `&mut`.
                Some(Callee::Unknown(..)) => is_lent || index == 0 && self.is_mutable_place(arg),
                Some(Callee::Macro(_)) => is_lent || self.is_mutable_place(arg),
                None => is_lent,
            };
            if may_change || self.lends_inside(arg) {
                self.note_change(event, arg);
            }
        }
    }

    /// `Some(&mut place)` has the path of the place.
    fn lends_inside(&self, arg: ValueId) -> bool {
        let ty = self.ty(arg);
        !ty.is_ref() && ty.args().first().is_some_and(|&inner| is_mutable_reference(inner))
    }

    fn is_mutable_place(&self, place: ValueId) -> bool {
        for value in self.flow.sources(place) {
            match self.ty(value).head() {
                Head::Ref { mutable } => return mutable,
                _ if self.flow.notes.changeable.contains(&value) => return true,
                _ => {}
            }
        }
        false
    }

    fn note_change(&mut self, event: EventId, target: ValueId) {
        self.flow.notes.changes.push(Change { event, target, root: self.path(target).root });
    }

    /// Once `&mut` places are parts of another value, what is stored through them is not seen.
    pub(super) fn note_lent_places(&mut self, parts: &[ValueId]) {
        for &part in parts {
            if is_mutable_reference(self.ty(part)) && self.state.tail.is_some() {
                let event = self.emit(EventKind::Join);
                self.note_change(event, part);
            }
        }
    }

    /// A local that a closure, a `cfg` or an unknown macro assigns has either value afterwards.
    pub(super) fn note_assigned_local(&mut self, old: ValueId, new: ValueId) {
        let regions = &self.flow.regions;
        let mut around = std::iter::successors(Some(self.region), |&id| regions[id].parent);
        let is_uncertain = around.any(|id| {
            let kind = regions[id].kind;
            matches!(kind, RegionKind::Closure | RegionKind::Cfg(_) | RegionKind::MacroArguments)
        });
        if is_uncertain {
            self.flow.notes.unreadable.extend([old, new]);
        }
    }

    /// For the `for` loop that has just begun.
    pub(super) fn note_walked_list(&mut self, iterable: ExprId, source: ValueId) {
        let list = match self.body.method(iterable) {
            Some(call) if call.name == names::ITER => self.flow.value_of(call.receiver),
            _ => source,
        };
        if matches!(self.flow.values[list].kind, ValueKind::Param(_))
            && self.ty(list).without_refs().class().is_collection()
        {
            self.flow.notes.walked_lists.push((self.region, list));
        }
    }

    /// A row may give an older value as its result. That has the payload of `a.filter(…)` or of
    /// `a.and_then(…)`, but does not say whether there is one.
    pub(super) fn note_row_result(&mut self, call: &RowCall<'_>, result: ValueId) {
        if call.name == names::IS_EMPTY && call.row.locks.is_none() {
            self.flow.notes.emptiness.push((result, call.arg(0)));
        }
        if names::UNWRAP_OR_A_VALUE.contains(&call.name)
            && self.ty(call.arg(0)).class() == Class::Option
            && result > call.arg(0)
        {
            self.flow.notes.fallbacks.push((result, call.arg(0)));
        }
        if !has_outcome(self.ty(result)) {
            return;
        }
        let (receiver, outcomes) = (call.arg(0), &self.flow.notes.outcomes);
        if !names::KEEP_THE_OUTCOME.contains(&call.name) {
            let is_older = result == call.ran || call.args.contains(&result);
            if is_older && !call.row.actions.contains(Actions::CALLS) {
                self.flow.notes.unreadable.insert(result);
            }
        } else if has_outcome(self.ty(receiver))
            && result > receiver
            && outcomes.last().is_none_or(|&(last, _)| last < result)
        {
            self.flow.notes.outcomes.push((result, receiver));
        }
    }

    /// Works out a set of flags such as `A | B` or `1 << 3`, and notes a test such as `flags & A`.
    pub(super) fn note_bits(&mut self, result: ValueId, sides: [(ExprId, ValueId); 2]) {
        // A local may be another number in a later round.
        let numbers = sides.map(|(expr, value)| match self.flow.constant(value) {
            _ if matches!(self.body.kind(expr), ExprKind::Local(_)) => None,
            Some((Constant::Number(number), written)) if written == value => Some(number),
            _ => None,
        });
        let (notes, [(_, left), (_, right)]) = (&mut self.flow.notes, sides);
        match (self.body.operator_method(self.expr), numbers) {
            (Some(names::BIT_OR), [Some(a), Some(b)]) => {
                notes.built.push((result, Constant::Number(a | b)))
            }
            (Some(names::SHIFT_LEFT), [Some(1), Some(by)])
                if let Some(bit) = 1u32.checked_shl(by) =>
            {
                notes.built.push((result, Constant::Number(bit)))
            }
            // The highest mask stands for all larger ones, whose low bits are not known.
            (Some(names::BIT_AND), [Some(u32::MAX), _] | [_, Some(u32::MAX)]) => {}
            (Some(names::BIT_AND), [_, Some(mask)]) => notes.masked.push((result, left, mask)),
            (Some(names::BIT_AND), [Some(mask), _]) => notes.masked.push((result, right, mask)),
            _ => {}
        }
    }

    /// A piece of a text has the path of the whole, but need not equal it.
    pub(super) fn note_piece(&mut self, piece: ValueId) {
        let ty = self.ty(piece);
        if ty.is_unknown() || self.types.is_text(ty) {
            self.flow.notes.unreadable.insert(piece);
        }
    }

    /// What a closure gets in its first round, as from `fold`, it need not get in the next.
    pub(super) fn note_first_round(&mut self, args: &[ValueId]) {
        for &arg in args {
            if let Some((_, written)) = self.flow.constant(arg) {
                self.flow.notes.unreadable.insert(written);
            }
        }
    }
}
