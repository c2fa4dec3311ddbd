//! Evaluates the terms of the model table.

use smallvec::SmallVec;

use super::row_call::RowCall;
use super::{Builder, Values};
use crate::base::Symbol;
use crate::flow::{Key, Path, Root, Step, ValueId, ValueKind};
use crate::models::{Actions, Class, Operator, Term, names};
use crate::types::{Head, Ty};

impl<'b> Builder<'b, '_> {
    pub(super) fn unknown_result(&mut self, ty: Ty, call: &RowCall<'b>) -> ValueId {
        match call.event {
            Some(event) => self.fresh(ty, ValueKind::Call(event)),
            None if call.ran == ValueId::NONE => self.derived(ty, &call.args),
            None => self.derived(ty, &[&call.args[..], &[call.ran]].concat()),
        }
    }

    pub(super) fn term(&mut self, term: &Term, call: &RowCall<'b>) -> ValueId {
        let known_or_unknown = |this: &mut Self, value| match value {
            ValueId::NONE => this.unknown_result(Ty::UNKNOWN, call),
            value => value,
        };
        match term {
            Term::Arg(index) => known_or_unknown(self, call.arg(*index)),
            Term::Ran => known_or_unknown(self, call.ran),
            Term::Guard => known_or_unknown(self, call.guard),
            Term::Unknown => self.unknown_result(Ty::UNKNOWN, call),
            Term::Outside(origin) => self.unknown_result(
                Ty::new(Head::Foreign { name: None, origin: Some(*origin) }, &[]),
                call,
            ),
            Term::Bool => self.unknown_result(Ty::BOOL, call),
            Term::Number => self.unknown_result(Ty::NUMBER, call),
            Term::Hint => self.unknown_result(call.hint.payload(), call),
            Term::Managed => self.managed(call),
            Term::Entry
                if matches!(self.flow.values[call.arg(1)].kind, ValueKind::Range { .. }) =>
            {
                let piece = self.slice(call.arg(0));
                self.note_piece(piece);
                piece
            }
            Term::Entry => self.element(call.arg(0), Some(call.arg(1))),
            Term::Apply(operator, operand) => {
                let operand = self.term(operand, call);
                self.operate(*operator, operand, call)
            }
            Term::Tuple(parts) if parts.is_empty() => ValueId::NONE,
            Term::Tuple(parts) => {
                let parts = self.terms(parts, call);
                self.tuple(&parts)
            }
            Term::Either(parts) => {
                // As in `unwrap_or_else(|| panic!())`.
                let never_returns = call.ran == ValueId::NONE
                    && call.args.last().is_some_and(|&arg| self.is_runnable(arg));
                let parts =
                    parts.iter().filter(|part| !(never_returns && matches!(part, Term::Ran)));
                let parts: Values = parts.map(|part| self.term(part, call)).collect();
                self.either(&parts)
            }
            Term::Own(parts) => self.built(call.own, parts, call),
            Term::Wrap(name, parts) => {
                self.built(Ty::model(self.defs.models.named(*name), &[]), parts, call)
            }
            Term::Channel(sender, receiver) => {
                let channel = self.derived(Ty::UNKNOWN, &[]);
                let item = if matches!(call.hint.head(), Head::Tuple) {
                    call.hint.arg(0).arg(0)
                } else {
                    call.hint
                };
                let ends = [sender, receiver].map(|end| {
                    self.view(channel, Ty::model(self.defs.models.named(*end), &[item]))
                });
                self.tuple(&ends)
            }
        }
    }

    fn managed(&mut self, call: &RowCall<'b>) -> ValueId {
        // Without a turbofish, the hint is the extractor that is wanted.
        let ty = match call.hint.head() {
            Head::Model(family) if self.defs.models.is_extractor(family) => call.hint.arg(0),
            _ => call.hint,
        };
        // Only a type that is named in full tells two values apart.
        let is_vague = |part: Ty| part.is_unknown() || part.head() == Head::Number;
        if ty.mentions(&is_vague) {
            return self.unknown_result(ty, call);
        }
        let name = Symbol::from(&format!("{}::<{}>()", call.name, self.types.display(ty)));
        self.part(call.arg(0), ty, self.path(call.arg(0)).push(Step::Named(name)))
    }

    fn terms(&mut self, terms: &[Term], call: &RowCall<'b>) -> Values {
        terms.iter().map(|term| self.term(term, call)).collect()
    }

    fn built(&mut self, base: Ty, parts: &[Term], call: &RowCall<'b>) -> ValueId {
        let values = self.terms(parts, call);
        let types: SmallVec<[Ty; 2]> = values.iter().map(|&value| self.ty(value)).collect();
        let mut ty = Ty::new(base.head(), &types);
        if !call.is_method {
            ty = ty.or(base);
        }
        let class = ty.class();
        let Some(&inner) = values.first() else { return self.unknown_result(ty, call) };
        if class.is_lock()
            || class.is_collection()
            || matches!(class, Class::Cell | Class::TaskHandle)
        {
            return self.fresh(ty, ValueKind::Wrap(inner));
        }
        // The iterator over a sharded map owns the guard; its items only borrow it.
        let lends = class == Class::Iterator && inner == call.guard;
        let item = if lends { self.view(inner, self.ty(inner)) } else { inner };
        let value = self.wrap(ty, item);
        if lends {
            self.owners.inherit(value, &[inner]);
        }
        value
    }

    fn operate(&mut self, operator: Operator, value: ValueId, call: &RowCall<'b>) -> ValueId {
        let ty = self.ty(value);
        match operator {
            Operator::Ref | Operator::RefMut => self.reference(value, operator == Operator::RefMut),
            Operator::Ptr | Operator::PtrMut => {
                let target = if ty.class() == Class::Cell { self.target(value) } else { value };
                self.pointer(target, operator == Operator::PtrMut)
            }
            Operator::Item if call.row.actions.contains(Actions::EACH) && value == call.arg(0) => {
                self.shared_item(value)
            }
            Operator::Item
                if ty.class() == Class::Iterator && call.row.actions.contains(Actions::BORROWS) =>
            {
                self.one_of_items(value, call.name)
            }
            Operator::Item => self.item(value),
            Operator::Element => self.listed_end(call).unwrap_or_else(|| self.element(value, None)),
            Operator::Key => self.map_key(value),
            Operator::Data if ty.class() == Class::Cell => self.target(value),
            Operator::Data => self.part(value, ty.arg(0), self.path(value).push(Step::Data)),
            Operator::Target => self.target(value),
            Operator::Slice => {
                let piece = self.slice(value);
                if !names::KEEP_THE_TEXT.contains(&call.name) {
                    self.note_piece(piece);
                }
                piece
            }
            Operator::Clone => self.clone_of(value),
            Operator::Moved => self.moved(value),
            Operator::Fresh => match call.event {
                Some(event) => self.fresh(ty, ValueKind::Call(event)),
                None => self.derived(ty, &[value]),
            },
            Operator::Length => self.fresh(Ty::NUMBER, ValueKind::Length(value)),
            Operator::Position => self.fresh(Ty::NUMBER, ValueKind::Position(value)),
            Operator::Present => {
                self.fresh(Ty::BOOL, ValueKind::Present { of: value, exact: call.args.len() == 1 })
            }
            Operator::Absent => {
                let present = self.fresh(Ty::BOOL, ValueKind::Present { of: value, exact: true });
                self.fresh(Ty::BOOL, ValueKind::Not(present))
            }
            Operator::Unbound if self.types.has_guard(ty) => value,
            Operator::Unbound => {
                let unbound = self.view(value, ty);
                self.flow.values[unbound].unbound = self.types.has_links(ty) || ty.is_unknown();
                unbound
            }
            Operator::Awaited => self.complete(value),
            Operator::Collected => self.collected(value, call.hint),
        }
    }

    /// What `next` takes from an iterator that goes on. Its lock is not that of any other item.
    fn one_of_items(&mut self, iterator: ValueId, method: Symbol) -> ValueId {
        let source = self.flow.sources(iterator).take_while(|&it| self.is_iterator(it)).last();
        let peeked = source.and_then(|it| self.peeked.remove(&it));
        let peeked = if names::PASSING_THE_NEXT_ITEM.contains(&method) { None } else { peeked };
        let item = peeked.unwrap_or_else(|| self.new_item(iterator));
        if let (names::PEEK, Some(source)) = (method.as_str(), source) {
            self.peeked.insert(source, item);
        }
        item
    }

    fn new_item(&mut self, iterator: ValueId) -> ValueId {
        let item = self.item(iterator);
        let (ty, path) = (self.ty(item), self.path(item));
        let Some(&Step::Element(Key::Value(any))) = path.steps.last() else { return item };
        let target = ty.without_refs();
        if !self.types.has_lock(target) && !self.types.has_handle(target) || ty.class().is_guard() {
            return item;
        }
        let (any, own) = (Key::Value(any), Key::Value(self.next_value()));
        self.part(item, ty, path.with_keys(|key| if key == any { own } else { key }))
    }

    /// The item of an iterator, the same one for its closure and for what comes after it.
    fn shared_item(&mut self, iterator: ValueId) -> ValueId {
        let item = self.next_item(iterator);
        let ty = self.ty(iterator);
        if ty.class() == Class::Iterator
            || matches!(ty.head(), Head::Unknown | Head::Foreign { .. })
        {
            self.items.insert(iterator, item);
        }
        item
    }

    fn collected(&mut self, iterator: ValueId, hint: Ty) -> ValueId {
        let item = self.item(iterator);
        if matches!(hint.class(), Class::Result | Class::Option)
            && hint.arg(0).class() == Class::Buffer
            && !self.types.has_guard(self.ty(item))
        {
            let payload = self.item(item);
            let ty = hint.arg(0).or(Ty::new(hint.arg(0).head(), &[self.ty(payload)]));
            let list = self.fresh(ty, ValueKind::Wrap(payload));
            // Any item may fail, so this is no more than a view of the list.
            return self.view(list, Ty::new(hint.head(), &[ty]));
        }
        let ty = match hint.class() {
            Class::Buffer | Class::Set => hint.or(Ty::new(hint.head(), &[self.ty(item)])),
            _ => hint,
        };
        let value =
            self.value(ty, Path::new(Root::Fresh(self.next_value())), ValueKind::Wrap(item));
        if self.types.has_guard(self.ty(item)) {
            self.keep_collected(item);
            self.owners.inherit(value, &[iterator, item]);
        }
        value
    }
}
