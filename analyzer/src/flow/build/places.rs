//! Fields, elements, payloads and targets of values, with their types and paths.

use super::Builder;
use super::lent_guards::lends_guard;
use crate::base::Symbol;
use crate::defs::FieldId;
use crate::flow::{Callee, EventKind, Key, Path, Root, Step, ValueId, ValueKind};
use crate::models::{Class, names};
use crate::types::{CloneKind, Head, MAX_DEREFS, Substitution, Ty};

impl Builder<'_, '_> {
    pub(super) fn borrow_from(&mut self, value: ValueId, source: ValueId) {
        let source = self.flow.values[source];
        let value = &mut self.flow.values[value];
        (value.guard, value.unbound) = (source.guard, source.unbound);
    }

    /// Another view of the same memory, or of memory inside it.
    pub(super) fn part(&mut self, of: ValueId, ty: Ty, path: Path) -> ValueId {
        let value = self.value(ty, path, ValueKind::Part(of));
        self.borrow_from(value, of);
        value
    }

    pub(super) fn view(&mut self, of: ValueId, ty: Ty) -> ValueId {
        self.part(of, ty, self.path(of))
    }

    /// A field or element. A pointer stored there does not point into its owner.
    fn stored(&mut self, owner: ValueId, ty: Ty, step: Step) -> ValueId {
        let mut path = self.flow.project(self.path(owner), step);
        if ty.payload().class() == Class::Shared {
            path = path.original();
        }
        let value = self.part(owner, ty, path);
        if ty.is_ptr() || ty.is_ref() {
            let value = &mut self.flow.values[value];
            (value.guard, value.unbound) = (None, false);
        }
        self.forget_if_taken_apart(owner, value);
        let mut guards = self.owners.guards_of(owner);
        if !guards.is_empty() && self.types.has_guard(ty) {
            if let Some(&own) =
                guards.iter().find(|&&id| Some(self.flow.guards[id].lock) == path.lock())
            {
                guards = [own][..].into();
                self.flow.values[value].guard = Some(own);
            }
            self.owners.give(value, &guards);
        }
        value
    }

    pub(super) fn reference(&mut self, to: ValueId, mutable: bool) -> ValueId {
        self.view(to, self.ty(to).reference(mutable))
    }

    pub(super) fn pointer(&mut self, to: ValueId, mutable: bool) -> ValueId {
        let ty = self.ty(to);
        // A slice starts at its first element, while an array is itself a field or an element.
        let place =
            self.flow.sources(to).take_while(|&source| self.path(source) == self.path(to)).last();
        let is_view =
            self.path(to).steps.is_empty() || place.is_none_or(|place| self.ty(place) != ty);
        let start = if ty.class() == Class::Slice && is_view { self.element(to, None) } else { to };
        // Gives the taking of the pointer a place in the graph.
        self.emit(EventKind::Join);
        let pointer = self.view(start, Ty::new(Head::Ptr { mutable }, &[ty]));
        self.flow.values[pointer].unbound = true;
        pointer
    }

    /// Applies a cast, an annotation or the type of a parameter or field.
    pub(super) fn coerce(&mut self, value: ValueId, wanted: Ty) -> ValueId {
        self.expect_closure(value, wanted);
        match (self.ty(value).head(), wanted.head()) {
            (Head::Ref { .. }, Head::Ptr { mutable }) => {
                let target = self.target(value);
                self.pointer(target, mutable)
            }
            _ => value,
        }
    }

    /// A reference to a box or a buffer, where one to its contents is wanted.
    pub(super) fn through_derefs(&mut self, value: ValueId, wanted: Ty) -> ValueId {
        let (Head::Ref { mutable }, true) = (wanted.head(), self.ty(value).is_ref()) else {
            return value;
        };
        let owner = self.target(value);
        if wanted.arg(0).is_unknown() || self.ty(owner).head() == wanted.arg(0).head() {
            return value;
        }
        match self.ty(owner).class() {
            Class::Boxed | Class::Shared if let Some(contents) = self.deref(owner) => {
                self.reference(contents, mutable)
            }
            // A slice starts at its first element.
            Class::Buffer => {
                let start = self.element(owner, None);
                self.view(start, wanted)
            }
            _ => value,
        }
    }

    /// The same value, under a type that was written down.
    pub(super) fn annotate(&mut self, value: ValueId, written: Ty) -> ValueId {
        let mut value = self.coerce(value, written);
        // `let block: &Block = &boxed;` goes through the pointer.
        if let Head::Ref { mutable } = written.head()
            && self.ty(value).is_ref()
            && let pointer = self.ty(value).arg(0)
            && matches!(pointer.class(), Class::Boxed | Class::Shared)
            && pointer.arg(0) == written.arg(0)
            && let pointer = self.target(value)
            && let Some(target) = self.deref(pointer)
        {
            value = self.reference(target, mutable);
        }
        let ty = written.or(self.ty(value));
        if ty == self.ty(value) || value == ValueId::NONE {
            return value;
        }
        let annotated = self.view(value, ty);
        self.owners.inherit(annotated, &[value]);
        annotated
    }

    /// One step of automatic dereferencing.
    pub(super) fn deref(&mut self, value: ValueId) -> Option<ValueId> {
        let ty = self.ty(value);
        let target = self.types.deref(ty)?;
        if let Some(field) = ty.adt().and_then(|adt| self.types.derived_deref(adt)) {
            return Some(self.declared_field(value, field));
        }
        let Some((function, _)) = ty.adt().and_then(|adt| self.types.deref_impl(adt)) else {
            let view = self.view(value, target);
            // A generic value is still itself when it acts as its bound, and a box can be emptied.
            // So can an option that is lent with its guard.
            if matches!(ty.head(), Head::Param(_)) || ty.class() == Class::Boxed || lends_guard(ty)
            {
                self.owners.inherit(view, &[value]);
            }
            return Some(view);
        };
        // A hand-written guard already has the path of the data.
        let is_data =
            self.path(value).steps.last() == Some(&Step::Data) && self.types.has_guard(ty);
        let flow = self.interface(function);
        if !is_data && flow.as_ref().is_some_and(|flow| flow.may_lock()) {
            self.emit_call(Callee::Function(function), &[value], Ty::UNKNOWN);
        }
        let path = match flow.and_then(|flow| flow.interface.result) {
            Some(inner) if !is_data => self.flow.rebase(inner, &[value]),
            _ => self.path(value),
        };
        Some(self.part(value, target, path))
    }

    /// `*value`.
    pub(super) fn target(&mut self, value: ValueId) -> ValueId {
        let ty = self.ty(value);
        if ty.is_ptr() {
            self.emit(EventKind::Deref(value));
            // What a stored pointer points at is not the field that stores it.
            let from_here = self.flow.values[value].unbound;
            let path =
                if from_here { self.path(value) } else { self.path(value).push(Step::Pointee) };
            return self.part(value, ty.arg(0), path);
        }
        self.deref(value).unwrap_or_else(|| match ty.class() {
            Class::Cell => self.view(value, ty.arg(0)),
            Class::Buffer => self.slice(value),
            _ => value,
        })
    }

    pub(super) fn without_refs(&mut self, value: ValueId) -> ValueId {
        let ty = self.ty(value);
        if !ty.is_ref() {
            return value;
        }
        let view = self.view(value, ty.without_refs());
        if lends_guard(ty) {
            self.owners.inherit(view, &[value]);
        }
        view
    }

    pub(super) fn fully_deref(&mut self, mut value: ValueId) -> ValueId {
        for _ in 0..MAX_DEREFS {
            let Some(next) = self.deref(value) else { break };
            value = next;
        }
        value
    }

    pub(super) fn slice(&mut self, of: ValueId) -> ValueId {
        let known = self.defs.known;
        let ty = self.ty(of);
        let ty = match ty.head() {
            _ if self.types.is_text(ty) => Ty::model(known.text, &[]),
            _ if ty.class().is_collection() => Ty::model(known.slice, &[ty.arg(0)]),
            _ => Ty::model(known.slice, &[ty]),
        };
        self.view(of, ty)
    }

    pub(super) fn field(&mut self, mut base: ValueId, name: Symbol) -> ValueId {
        for _ in 0..MAX_DEREFS {
            let ty = self.ty(base).without_refs();
            let declared = ty.adt().and_then(|adt| self.defs.field(adt, 0, name));
            if let Some(field) = declared {
                return self.declared_field(base, field);
            }
            if let Head::Model(family) = ty.head()
                && name.starts_with(char::is_numeric)
                && self.defs.models.method(family, name).is_some()
            {
                return self.view(base, ty.arg(0));
            }
            if ty.class() == Class::Slice
                && let Some(part) = self.described_part(base, name)
            {
                return self.stored(base, self.ty(part), Step::Named(name));
            }
            if ty.head() == Head::Tuple {
                break;
            }
            let Some(next) = self.deref(base) else { break };
            base = next;
        }
        self.named_field(base, name)
    }

    pub(super) fn declared_field(&mut self, base: ValueId, field: FieldId) -> ValueId {
        if let Some(iterator) = self.iterator_in_field(base, field) {
            return iterator;
        }
        let ty = self.types.of_field_in(self.ty(base).without_refs(), field);
        self.stored(base, ty, Step::field(self.types, field))
    }

    pub(super) fn named_field(&mut self, base: ValueId, name: Symbol) -> ValueId {
        let ty = self.ty(base).without_refs();
        let (Head::Tuple, Ok(index)) = (ty.head(), name.parse::<usize>()) else {
            return self.stored(base, ty.opaque_part(), Step::Named(name));
        };
        let mut views =
            self.flow.sources(base).take_while(|&value| self.path(value) == self.path(base));
        let built = views.find_map(|value| match self.flow.values[value].kind {
            ValueKind::Aggregate(parts) => self.flow.list(parts).get(index).copied(),
            _ => None,
        });
        drop(views);
        match built {
            Some(part) if self.ty(part).or(ty.arg(index)) == self.ty(part) => part,
            Some(part) => self.annotate(part, ty.arg(index)),
            None => self.stored(base, ty.arg(index), Step::Named(name)),
        }
    }

    pub(super) fn key(&mut self, value: ValueId) -> Key {
        let made = self.flow.values[self.flow.first_source(value)];
        if let ValueKind::Derived(inputs) = made.kind
            && let [original] = *self.flow.list(inputs)
            && !self.flow.sources(value).any(|it| self.flow.notes.changeable.contains(&it))
            && self.body.method(made.expr).is_some_and(|it| names::CONVERT_A_KEY.contains(&it.name))
        {
            return self.key(original);
        }
        let path = self.path(value).original();
        if !path.steps.is_empty() && path.is_definite() || matches!(path.root, Root::Static(_)) {
            self.flow.keys.entry(path).or_insert(value);
        }
        self.flow.key(value)
    }

    /// The element for a key, or else one that equals no other.
    pub(super) fn element(&mut self, of: ValueId, key: Option<ValueId>) -> ValueId {
        let key = key.map_or(Key::Value(self.next_value()), |key| self.key(key));
        let ty = self.ty(of).without_refs();
        let is_collection = ty.class().is_collection() || ty.class().is_map();
        let ty = if is_collection { ty.element() } else { ty.opaque_part() };
        self.stored(of, ty, Step::Element(key))
    }

    pub(super) fn map_key(&mut self, of: ValueId) -> ValueId {
        self.stored(
            of,
            self.ty(of).without_refs().arg(0),
            Step::Element(Key::Value(self.next_value())),
        )
    }

    /// The payload of a wrapper, or what iterating yields.
    pub(super) fn item(&mut self, of: ValueId) -> ValueId {
        if let Some(&seen) = self.items.get(&of) {
            return seen;
        }
        let ty = self.ty(of);
        if let Head::Ref { mutable } = ty.head() {
            let target = self.fully_deref(of);
            if self.ty(target).class() == Class::Map {
                let (key, element) = (self.map_key(target), self.element(target, None));
                let pair = [self.reference(key, false), self.reference(element, mutable)];
                return self.tuple(&pair);
            }
            let item = self.item(target);
            let yields = matches!(self.ty(target).class(), Class::Iterator | Class::Receiver);
            return if yields { item } else { self.reference(item, mutable) };
        }
        let ty = ty.through_bound();
        match (self.flow.values[of].kind, ty.class()) {
            (
                ValueKind::Wrap(inner),
                Class::Option | Class::Result | Class::Future | Class::Iterator,
            ) => {
                // What `find` or `min_by_key` gives was only lent to its closure until now.
                if ty.class() == Class::Option
                    && self.ty(inner).class().is_guard()
                    && !self.owners.owns_any(inner)
                {
                    self.owners.inherit(inner, &[of]);
                }
                inner
            }
            (ValueKind::Range { end }, _) => match self.flow.values[end].kind {
                ValueKind::Length(collection) => {
                    self.fresh(Ty::NUMBER, ValueKind::Position(collection))
                }
                _ => self.derived(Ty::NUMBER, &[end]),
            },
            (_, Class::Guard(..)) => of,
            (_, Class::Map) => {
                let pair = [self.map_key(of), self.element(of, None)];
                self.tuple(&pair)
            }
            (_, class) if class.is_collection() => self.element(of, None),
            (_, Class::Iterator) => {
                let item = self.stored(of, ty.arg(0), Step::Element(Key::Value(self.next_value())));
                self.owners.disown(item);
                item
            }
            (_, Class::Receiver) => self.derived(ty.arg(0), &[of]),
            _ => {
                let inner =
                    if matches!(ty.head(), Head::Model(_)) { ty.arg(0) } else { ty.opaque_part() };
                let item = self.view(of, inner);
                self.owners.inherit(item, &[of]);
                item
            }
        }
    }

    pub(super) fn wrap(&mut self, ty: Ty, inner: ValueId) -> ValueId {
        let value = self.value(ty, self.path(inner), ValueKind::Wrap(inner));
        self.borrow_from(value, inner);
        self.owners.inherit(value, &[inner]);
        value
    }

    pub(super) fn aggregate(&mut self, ty: Ty, parts: &[ValueId]) -> ValueId {
        self.note_lent_places(parts);
        let operands = self.list(parts);
        let value = self.fresh(ty, ValueKind::Aggregate(operands));
        self.owners.inherit(value, parts);
        self.consume(value);
        value
    }

    pub(super) fn tuple(&mut self, parts: &[ValueId]) -> ValueId {
        let types: smallvec::SmallVec<[Ty; 4]> = parts.iter().map(|&part| self.ty(part)).collect();
        let tuple = self.aggregate(Ty::new(Head::Tuple, &types), parts);
        for (position, &part) in parts.iter().enumerate() {
            if self.path(part).is_outer() {
                self.store_alias(tuple, Step::Named(Symbol::from(&position.to_string())), part);
            }
        }
        tuple
    }

    /// Remembers that a field of `owner` is another name for `value`.
    pub(super) fn store_alias(&mut self, owner: ValueId, step: Step, value: ValueId) {
        if self.types.has_links(self.ty(value))
            && self.flow.values[value].kind != ValueKind::Failure
        {
            self.flow.add_alias(self.path(owner), step, self.path(value));
        }
    }

    /// The value once it has left its place: private, unless it is a pointer.
    pub(super) fn moved(&mut self, value: ValueId) -> ValueId {
        let copy = self.copy(value, ValueKind::Moved(value));
        self.owners.inherit(copy, &[value]);
        copy
    }

    fn copy(&mut self, of: ValueId, kind: ValueKind) -> ValueId {
        let ty = self.ty(of);
        if !self.types.is_pointer(ty) {
            return self.value(ty, self.path(of).push(Step::Copy(self.next_value())), kind);
        }
        let copy = self.value(ty, self.path(of), kind);
        if !matches!(ty.payload().class(), Class::Shared | Class::Sender | Class::Receiver) {
            self.borrow_from(copy, of);
        }
        copy
    }

    pub(super) fn clone_of(&mut self, value: ValueId) -> ValueId {
        let ty = self.ty(value);
        if ty.payload().class() == Class::Shared {
            // It is no longer the last owner.
            self.forget_contents(value);
        }
        match ty.adt().map(|adt| self.types.clone_kind(adt)) {
            Some(CloneKind::Custom(function)) => {
                self.call_function(function, &[value], Substitution::new())
            }
            // Only the reference to it can have been cloned.
            Some(CloneKind::NotClone) => self.reference(value, false),
            _ if ty.class().is_lock() => self.reference(value, false),
            _ => self.copy(value, ValueKind::Clone(value)),
        }
    }
}
