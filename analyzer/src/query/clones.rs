//! Clones that look like copies, but share a part with their original.

use crate::Func;
use crate::budget::spend;
use crate::finding::Label;
use crate::flow::{EventKind, RegionId, Step, ValueId, ValueKind};
use crate::models::Class;
use crate::program::{AdtId, CloneKind, FieldId, Program};
use crate::source::Span;
use crate::syntax::Pat;
use crate::ty::{Head, Ty};
use crate::words::{ends_with_word, has_word};

const DEPTH: usize = 4;

/// Fields that are shared on purpose.
const COMMON_GROUND: &str = "cache caches cached counter counters count metrics stats statistics \
    shared global pool registry interner logger accumulator";

impl Program<'_> {
    /// The field through which clones of this type share something that can change.
    pub fn shared_field(&self, ty: Ty, with_atomics: bool) -> Option<FieldId> {
        self.find_shared(ty, with_atomics, DEPTH)
    }

    /// The field by which every value of this struct holds a handle, and shares it with its clones.
    pub fn certain_handle(&self, ty: Ty) -> Option<FieldId> {
        let of_struct = |ty: Ty| {
            self.shared_field(ty, true)
                .filter(|_| ty.adt().is_some_and(|adt| !self.adts[adt].syntax.is_enum))
        };
        let is_pointer = |field: FieldId| self.fields[field].ty.class() == Class::Shared;
        of_struct(ty).filter(|&field| {
            is_pointer(field) || of_struct(self.fields[field].ty).is_some_and(is_pointer)
        })
    }

    /// Like `shared_field`, among the variants that `is_possible` accepts.
    pub fn shared_in_variants(
        &self,
        ty: Ty,
        is_possible: impl Fn(usize) -> bool,
    ) -> Option<FieldId> {
        let adt = ty.adt()?;
        let mut fields = self.adts[adt]
            .fields
            .iter()
            .copied()
            .filter(|&id| is_possible(self.fields[id].variant));
        fields.find(|&id| self.is_shared_through(ty, id, true, DEPTH))
    }

    fn is_shared_through(
        &self,
        owner: Ty,
        field: FieldId,
        with_atomics: bool,
        depth: usize,
    ) -> bool {
        let ty = self.field_type(owner, field);
        let direct = |ty: Ty| self.is_handle(ty) && (with_atomics || self.has_handle(ty));
        !self.is_shared_on_purpose(field)
            && (direct(ty)
                || ty.class().is_collection() && direct(ty.element())
                || self.find_shared(ty, with_atomics, depth).is_some())
    }

    /// The type's own `clone`, when it is written by hand.
    pub fn written_clone(&self, adt: AdtId) -> Option<Label> {
        let function =
            &self.functions[*self.impls[self.outside_impl(adt, "Clone")?].functions.first()?];
        let span = Span { file: function.file, range: function.syntax.name_range };
        Some(Label { span, message: "this copies the handle".to_owned() })
    }

    /// `name`, or `Variant.0` for a field without one.
    pub fn field_name(&self, field: FieldId) -> String {
        let field = &self.fields[field];
        let (name, variant) =
            (field.syntax.name, self.adts[field.adt].syntax.variants[field.variant].name);
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            format!("{variant}.{name}")
        } else {
            name.to_string()
        }
    }

    fn find_shared(&self, ty: Ty, with_atomics: bool, depth: usize) -> Option<FieldId> {
        spend(4);
        let depth = depth.checked_sub(1).filter(|_| self.has_links(ty))?;
        let Head::Adt(adt) = ty.head() else {
            let holds_inline = ty.class().wraps()
                || ty.class().is_collection()
                || ty.class() == Class::Boxed
                || ty.head() == Head::Tuple;
            return ty
                .args()
                .iter()
                .filter(|_| holds_inline)
                .find_map(|arg| self.find_shared(*arg, with_atomics, depth));
        };
        let fields = self.adts[adt]
            .fields
            .iter()
            .filter(|_| self.clone_kind(adt) == CloneKind::FieldByField);
        fields.copied().find(|&id| self.is_shared_through(ty, id, with_atomics, depth))
    }

    /// Whether it is a pointer straight to a lock, with no struct of the project around it.
    pub fn is_bare_handle(&self, ty: Ty) -> bool {
        ty.payload().class() == Class::Shared && ty.core().class().is_lock()
    }

    pub fn is_shared_on_purpose(&self, field: FieldId) -> bool {
        has_word(&self.fields[field].syntax.name, COMMON_GROUND)
    }

    /// Whether the type has plain data beside a handle, and does not say that its clones share.
    pub fn looks_like_a_value(&self, adt: AdtId) -> bool {
        let syntax = self.adts[adt].syntax;
        let is_plain = |&id: &FieldId| {
            let ty = self.fields[id].ty;
            let is_wrapper = ty.adt().is_some_and(|inner| {
                self.adts[inner].fields.iter().all(|&id| self.is_pointer(self.field_type(ty, id)))
                    && self.has_links(ty)
            });
            !self.is_pointer(ty)
                && !is_wrapper
                && !matches!(ty.head(), Head::Foreign { .. } | Head::Unknown)
        };
        let has_plain_variant =
            syntax.is_enum && syntax.variants.iter().any(|variant| variant.fields.is_empty());
        let says_so =
            has_word(&syntax.docs, "share shares shared sharing handle shallow cheap cheaply")
                || has_word(&syntax.name, "shared handle")
                || ends_with_word(&syntax.name, "ref ptr");
        !says_so && (has_plain_variant || self.adts[adt].fields.iter().any(is_plain))
    }
}

impl Func<'_> {
    /// The clones, made in this body, of types that look like values.
    pub fn value_clones(self) -> impl Iterator<Item = (ValueId, AdtId)> {
        self.flow.values.iter().enumerate().filter_map(move |(index, value)| {
            let adt =
                value.ty.payload().adt().filter(|_| matches!(value.kind, ValueKind::Clone(_)))?;
            let is_shallow = self.program.has_links(value.ty)
                && self.program.clone_kind(adt) == CloneKind::FieldByField;
            (is_shallow && self.program.looks_like_a_value(adt))
                .then_some((ValueId::new(index), adt))
        })
    }

    /// Whether some pattern in this body names the variant.
    pub fn matches_variant(self, adt: AdtId, variant: usize) -> bool {
        let syntax = self.program.adts[adt].syntax;
        let names_it = |pat: &Pat| matches!(pat, Pat::Variant { path, .. } if path.segments.last() == Some(&syntax.variants[variant].name));
        syntax.is_enum && self.body.pats.iter().any(names_it)
    }

    /// Whether a field of this clone is given a new value.
    pub fn replaces_field(self, clone: ValueId, field: FieldId) -> bool {
        self.live_events().any(|(_, event)| matches!(event.kind, EventKind::Assign { target, .. }
            if self.sources(target).any(|source| source == clone)
                && self.path(target).steps.iter().any(|step| matches!(step, Step::Field { id, .. } if *id == field))
                && self.path(target).lock().is_none()))
    }

    /// Whether a closure or task that runs elsewhere uses this value.
    pub fn is_sent_away(self, value: ValueId) -> bool {
        let apart = self.regions.iter().filter(|region| {
            region.thread != RegionId::BODY && region.thread != self.thread(self.values[value].at)
        });
        apart
            .take(64)
            .any(|region| self.exprs_in(region.expr).any(|(expr, _)| self.value_of(expr) == value))
    }
}
