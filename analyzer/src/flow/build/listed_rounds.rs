//! A loop or a closure over listed handles is evaluated once for each of them.

use super::listed::Items;
use super::row_call::RowCall;
use super::{Builder, Values};
use crate::base::{Symbol, limits, spend};
use crate::flow::{LoopForm, ValueId, ValueKind};
use crate::models::{Class, names};
use crate::syntax::{BinaryOp, ExprId, ExprKind};
use crate::types::Ty;

impl<'b> Builder<'b, '_> {
    /// The items of an expression that has been evaluated, as far as they are listed.
    fn listed_items(&mut self, expr: ExprId) -> Option<Items> {
        let value = self.flow.value_of(expr);
        let all_of = |parts: &[ValueId]| Some(Items { known: parts.into(), has_others: false });
        match (self.body.kind(expr), self.flow.values[value].kind) {
            (ExprKind::Array(_) | ExprKind::Macro(_), ValueKind::Aggregate(parts))
                if self.ty(value).class().is_collection() =>
            {
                all_of(self.flow.list(parts))
            }
            (ExprKind::Borrow { operand, .. }, _) => self.listed_items(*operand),
            (&ExprKind::Local(local), _) if self.ty(value).class() == Class::Iterator => {
                spend(self.flow.bindings.len());
                let binding = self.flow.bindings.iter().rfind(|it| it.local == local)?;
                if self.body.locals[local].mutable {
                    None
                } else {
                    self.listed_items(binding.initializer)
                }
            }
            (ExprKind::Local(local), _) if self.ty(value).without_refs().class() != Class::Map => {
                self.items_of_local(*local)
            }
            (ExprKind::Call { callee, args }, _)
                if matches!(self.ty(value).class(), Class::Iterator | Class::Option) =>
            {
                let (ExprKind::Path(path), &[only]) = (self.body.kind(*callee), &args[..]) else {
                    return None;
                };
                if matches!(path.name().as_str(), names::ONCE | names::SOME) {
                    all_of(&[self.flow.value_of(only)])
                } else {
                    None
                }
            }
            (ExprKind::Method(call), _) => match (call.name.as_str(), &call.args[..]) {
                (names::CHAIN, &[second]) => {
                    let parts = [call.receiver, second].map(|part| self.listed_items(part));
                    let has_others =
                        parts.iter().any(|it| it.as_ref().is_none_or(|it| it.has_others));
                    let known = parts.into_iter().flatten().flat_map(|it| it.known).collect();
                    Some(Items { known, has_others })
                }
                (names::REV, []) => {
                    let mut items = self.listed_items(call.receiver)?;
                    items.known.reverse();
                    Some(items)
                }
                (name, []) if names::YIELD_THE_VALUES.contains(name) => {
                    let ExprKind::Local(map) = *self.body.kind(call.receiver) else { return None };
                    self.items_of_local(map)
                }
                (name, []) if names::YIELD_THE_SAME.contains(name) => {
                    self.listed_items(call.receiver)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The handles that `body` is run for, one by one, each in the shape of the item `any`.
    fn handles_given_to(&mut self, source: ExprId, body: ExprId, any: ValueId) -> Items {
        let none = Items { known: Values::new(), has_others: true };
        let numbered = self.body.method(source).filter(|call| call.name == names::ENUMERATE);
        let Some(mut items) = self.listed_items(numbered.map_or(source, |call| call.receiver))
        else {
            return none;
        };
        let repeated = self.evaluations.saturating_sub(self.body.exprs.len());
        if items.known.is_empty()
            || !items.known.iter().all(|&item| self.leads_to_lock(self.ty(item)))
            || self.may_pass_over_an_item(body, self.ty(any))
            || !limits::CLOSURE_RERUNS.has_room(repeated)
        {
            return none;
        }
        for item in &mut items.known {
            if numbered.is_none() {
                *item = self.as_item(*item, any);
                continue;
            }
            let [index, rest] = ["0", "1"].map(|at| self.named_field(any, Symbol::from(at)));
            let pair = [index, self.as_item(*item, rest)];
            *item = self.tuple(&pair);
        }
        items
    }

    /// A test of an item's name, id or address may be there to leave out the one that is locked.
    fn may_pass_over_an_item(&self, body: ExprId, item: Ty) -> bool {
        let is_only_a_lock = item.pointee().class().is_lock();
        self.body.exprs_in(body).any(|(_, kind)| match kind {
            ExprKind::If { .. } | ExprKind::Match { .. } => !is_only_a_lock,
            ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. } => !is_only_a_lock,
            ExprKind::Path(path) => names::COMPARE_ADDRESSES.contains(&path.name()),
            _ => false,
        })
    }

    /// What the rounds of a `for` loop bind: each listed handle, then any other item.
    pub(super) fn items_of_loop(&mut self, source: ExprId, body: ExprId, any: ValueId) -> Values {
        let Items { known: mut items, has_others } = self.handles_given_to(source, body, any);
        if has_others {
            items.push(any);
        }
        items
    }

    /// Runs the closure of `[&a, &b].iter().for_each(…)` and its like for each listed handle.
    pub(super) fn run_for_listed(
        &mut self,
        call: &RowCall<'b>,
        closure: ValueId,
        given: &[ValueId],
    ) {
        let (Some(method), Some(&any)) = (self.body.method(self.expr), given.last()) else {
            return;
        };
        let Some(&body) = method.args.last() else { return };
        if !matches!(self.ty(call.arg(0)).class(), Class::Iterator | Class::Slice)
            || !matches!(self.body.kind(body), ExprKind::Closure(_))
        {
            return;
        }
        for item in self.handles_given_to(method.receiver, body, any).known {
            let mut args: Values = given.into();
            args[given.len() - 1] = item;
            match self.is_postponed(call) {
                true => self.run_postponed(call.arg(0), closure, &args),
                false => self.run_repeatedly(LoopForm::Each, closure, &args, Some(call.arg(0))),
            };
        }
    }

    /// A listed value, behind as many references as the iterator's items are.
    fn as_item(&mut self, listed: ValueId, any: ValueId) -> ValueId {
        let ty = if self.ty(any).pointee().is_unknown() { self.ty(listed) } else { self.ty(any) };
        self.view(listed, ty)
    }
}
