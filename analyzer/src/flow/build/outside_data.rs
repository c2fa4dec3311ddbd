//! The fields, variants and getters of data whose declaration is not in view.

use super::Builder;
use super::row_call::RowCall;
use crate::base::Symbol;
use crate::flow::{Callee, ValueId};
use crate::models::{Actions, Class, DataOrigin, names};
use crate::types::{Head, Ty};

impl Builder<'_, '_> {
    /// What the tables give for a field, or for the payload of a variant.
    pub(super) fn described_part(&mut self, whole: ValueId, name: Symbol) -> Option<ValueId> {
        let Head::Model(family) = self.ty(whole).without_refs().head() else { return None };
        let row = self.defs.models.method(family, Symbol::from(&format!(".{name}")))?;
        let whole = self.without_refs(whole);
        Some(self.term(row.result.as_ref()?, &RowCall::new(row, name, &[whole])))
    }

    /// A getter of Kubernetes, OCI or protobuf data stands for a field or an element.
    pub(super) fn call_getter(
        &mut self,
        data: ValueId,
        name: Symbol,
        args: &[ValueId],
    ) -> Option<ValueId> {
        let (ty, known) = (self.ty(data), self.defs.known);
        let origin = self.types.data_origin(ty)?;
        let field = Symbol::from(names::field_of_getter(&name));
        let is_object = origin == DataOrigin::Kubernetes
            && !matches!(ty.head(), Head::Foreign { name: None, .. });
        if is_object && args.is_empty() && names::METADATA_LISTS.contains(&name) {
            let metadata = self.field(data, Symbol::from(names::OBJECT_METADATA_FIELD));
            return Some(self.named_field(metadata, name));
        }
        // `labels_mut` makes the map if there is none.
        if is_object && args.is_empty() && name != field && names::METADATA_LISTS.contains(&field) {
            let metadata = self.field(data, Symbol::from(names::OBJECT_METADATA_FIELD));
            let list = self.named_field(metadata, field);
            self.emit_call(
                Callee::Modelled(name, Actions::WRITES | Actions::FILLS),
                &[list],
                Ty::UNIT,
            );
            return Some(list);
        }
        let Head::Foreign { name: type_name, .. } = ty.head() else {
            return match origin {
                DataOrigin::Protobuf if args.is_empty() => self.text_or_default(data, name),
                _ => (is_object && field == names::OBJECT_METADATA_FIELD)
                    .then(|| self.field(data, field)),
            };
        };
        let around_element = match (type_name, args) {
            (None, [_]) if names::ELEMENT_LOOKUPS.contains(&name) => Some(known.option),
            (None, []) if names::END_ELEMENTS.contains(&name) => Some(known.option),
            (None, []) if names::ALL_ELEMENTS.contains(&name) => Some(known.iterator),
            _ => None,
        };
        if let Some(family) = around_element {
            let element = self.element(data, args.first().copied());
            return Some(self.wrap(Ty::model(family, &[self.ty(element)]), element));
        }
        if !args.is_empty()
            || type_name.is_some_and(|name| names::NOT_DATA_TYPES.end(&name))
            || names::NOT_GETTERS.start(&name)
        {
            return None;
        }
        Some(if name == names::TAKE { data } else { self.named_field(data, field) })
    }

    /// prost gives an optional string a getter of its name.
    fn text_or_default(&mut self, message: ValueId, name: Symbol) -> Option<ValueId> {
        let declared = self.types.of_field(self.defs.field(self.ty(message).adt()?, 0, name)?);
        (declared.class() == Class::Option && self.types.is_text(declared.arg(0))).then(|| {
            let option = self.field(message, name);
            let text = self.item(option);
            self.reference(text, false)
        })
    }
}
