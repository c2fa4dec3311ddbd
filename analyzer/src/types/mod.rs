//! The types of items, and the lookup of fields and methods. It reads no flow.

mod abilities;
mod calls;
mod display;
mod failure;
mod holds;
mod impls;
mod lookup;
mod lower;
mod method_index;
mod projections;
mod surface;
mod ty;

use rayon::prelude::*;
use smallvec::SmallVec;

pub use calls::{MAX_DEREFS, Method};
pub use failure::{Failure, OptionKind};
pub use impls::{CloneKind, Formatting};
pub use lookup::CallSite;
pub use lower::TypeScope;
pub use ty::{Head, Substitution, Ty};

use crate::base::{Problem, Span, Symbol, watch_limits};
use crate::defs::{AdtId, Defs, FieldId, FnId, Impl, ImplId, Owner, Static, StaticId};
use crate::models::{DataOrigin, ItemPath};
use crate::syntax::{NamePath, StaticKind, TypeRef};

pub struct Signature {
    pub params: Vec<Ty>,
    /// For an `async fn`, what awaiting it gives.
    pub output: Ty,
}

/// Each list has an entry for each id of its kind.
pub struct Types<'w> {
    pub defs: Defs<'w>,
    pub text_literal: Ty,
    fields: Vec<Ty>,
    statics: Vec<Ty>,
    impl_targets: Vec<Ty>,
    /// By impl, as a tuple.
    trait_arguments: Vec<Ty>,
    projections: projections::Projections,
    signatures: Vec<Signature>,
    methods: method_index::MethodIndex,
    std_impls: Vec<impls::StdImpls>,
    contents: Vec<holds::Holds>,
}

impl<'w> Types<'w> {
    pub fn new(defs: Defs<'w>, problems: &mut Vec<Problem>) -> Self {
        let mut types = Types {
            text_literal: Ty::model(defs.known.text, &[]).reference(false),
            signatures: Vec::new(),
            fields: Vec::new(),
            statics: Vec::new(),
            impl_targets: Vec::new(),
            trait_arguments: Vec::new(),
            projections: projections::Projections::default(),
            methods: method_index::MethodIndex::default(),
            std_impls: Vec::new(),
            contents: Vec::new(),
            defs,
        };
        // Each step reads only what the steps before it have filled in.
        let defs = &types.defs;
        (types.impl_targets, types.trait_arguments) =
            defs.impls.par_iter().map(|item| types.lower_impl(item)).unzip();
        types.projections = projections::index(&types);
        types.fields = lower_each(defs, defs.fields.len(), problems, |index| {
            (types.lower_field(FieldId::new(index)), defs.field_span(FieldId::new(index)))
        });
        types.statics = lower_each(defs, defs.statics.len(), problems, |index| {
            let item = &defs.statics[StaticId::new(index)];
            (types.lower_static(item), Span::new(item.file, item.syntax.name_range))
        });
        types.signatures = lower_each(defs, defs.functions.len(), problems, |index| {
            let (id, item) = (FnId::new(index), &defs.functions[FnId::new(index)]);
            (types.lower_signature(id), Span::new(item.file, item.syntax.name_range))
        });
        types.methods = method_index::MethodIndex::new(&types);
        let adts = (0..types.defs.adts.len()).into_par_iter().map(AdtId::new);
        types.std_impls = adts.map(|adt| impls::StdImpls::new(&types, adt)).collect();
        holds::settle(&mut types);
        types
    }

    fn lower_field(&self, id: FieldId) -> Ty {
        let (field, adt) = (&self.defs.fields[id], self.defs.owner_of(id));
        let scope = TypeScope::new(adt.module, Some(&adt.syntax.generics));
        self.lower(&TypeScope { self_ty: self.own_type(field.adt), ..scope }, &field.syntax.ty)
    }

    fn lower_static(&self, item: &Static<'w>) -> Ty {
        let ty = self.lower(&TypeScope::new(item.module, None), &item.syntax.ty);
        match item.syntax.kind {
            StaticKind::ThreadLocal => Ty::model(self.defs.known.thread_local, &[ty]),
            _ => ty,
        }
    }

    fn lower_signature(&self, id: FnId) -> Signature {
        let (syntax, scope) = (self.defs.functions[id].syntax, TypeScope::of_function(self, id));
        Signature {
            params: syntax.params.iter().map(|ty| self.lower(&scope, ty)).collect(),
            output: self.lower(&scope, &syntax.output),
        }
    }

    /// The type that it is for, and the arguments of its trait.
    fn lower_impl(&self, item: &Impl<'w>) -> (Ty, Ty) {
        let scope = TypeScope::new(item.module, Some(&item.syntax.generics));
        let written = item.syntax.trait_path.iter().flat_map(|path| path.last_type_args());
        let arguments: Vec<Ty> = written.map(|ty| self.lower(&scope, ty)).collect();
        (self.lower(&scope, &item.syntax.self_ty), Ty::new(Head::Tuple, &arguments))
    }

    pub fn lower(&self, scope: &TypeScope<'w>, ty: &TypeRef) -> Ty {
        lower::Lowering::new(self).lower(scope, ty)
    }

    /// The type that the first `length` segments of a path name.
    pub fn lower_prefix(&self, scope: &TypeScope<'w>, path: &NamePath, length: usize) -> Ty {
        lower::Lowering::new(self).lower_path(scope, path, length)
    }

    /// `str` or `String`.
    pub fn is_text(&self, ty: Ty) -> bool {
        let known = self.defs.known;
        matches!(ty.head(), Head::Model(family) if family == known.string || family == known.text)
    }

    /// As declared, in terms of its owner's parameters.
    pub fn of_field(&self, field: FieldId) -> Ty {
        self.fields[field.index()]
    }

    /// The type of a field in a value of type `owner`.
    pub fn of_field_in(&self, owner: Ty, field: FieldId) -> Ty {
        let params = &self.defs.owner_of(field).syntax.generics.params;
        if params.is_empty() {
            return self.of_field(field);
        }
        let names = params.iter().map(|param| param.name);
        self.substitute(self.of_field(field), &names.zip(owner.args().iter().copied()).collect())
    }

    /// The declared type of each field, of every variant.
    pub fn of_fields(&self, adt: AdtId) -> impl Iterator<Item = Ty> {
        self.defs.adts[adt].fields.iter().map(|&field| self.of_field(field))
    }

    pub fn of_static(&self, id: StaticId) -> Ty {
        self.statics[id.index()]
    }

    /// The `Self` of an impl.
    pub fn of_impl(&self, id: ImplId) -> Ty {
        self.impl_targets[id.index()]
    }

    /// The type with its own parameters as arguments.
    pub fn own_type(&self, adt: AdtId) -> Ty {
        let params = self.defs.adts[adt].syntax.generics.params.iter();
        let args: SmallVec<[Ty; 4]> =
            params.map(|param| Ty::new(Head::Param(param.name), &[])).collect();
        Ty::new(Head::Adt(adt), &args)
    }

    pub fn signature(&self, id: FnId) -> &Signature {
        &self.signatures[id.index()]
    }

    /// The type whose `impl` holds the function.
    pub fn self_adt(&self, function: FnId) -> Option<AdtId> {
        match self.defs.functions[function].owner {
            Owner::Impl(id) => self.of_impl(id).pointee().adt(),
            _ => None,
        }
    }

    /// The path under which the settings would name this method.
    pub fn method_path(&self, function: FnId) -> Option<ItemPath> {
        let adt = &self.defs.adts[self.self_adt(function)?];
        let name = self.defs.functions[function].syntax.name;
        Some(self.defs.item_path(adt.module, adt.syntax.name).child(name))
    }

    /// Where the data of this type comes from, when the program does not control it.
    pub fn data_origin(&self, ty: Ty) -> Option<DataOrigin> {
        match ty.head() {
            Head::Foreign { origin, .. } => origin,
            Head::Adt(id) => self.defs.adts[id].data_origin,
            _ => None,
        }
    }

    pub fn name_of(&self, ty: Ty) -> Option<Symbol> {
        match ty.head() {
            Head::Foreign { name, .. } => name,
            Head::Adt(id) => Some(self.defs.adts[id].syntax.name),
            _ => None,
        }
    }
}

/// Lowers each item of one kind, and warns at the place of any that reaches a limit.
fn lower_each<T: Send>(
    defs: &Defs<'_>,
    count: usize,
    problems: &mut Vec<Problem>,
    lower: impl Fn(usize) -> (T, Span) + Sync,
) -> Vec<T> {
    let watched = |index| {
        let ((lowered, span), limit) = watch_limits(|| lower(index));
        (lowered, limit.map(|limit| (span, limit)))
    };
    let (all, reached): (Vec<_>, Vec<_>) = (0..count).into_par_iter().map(watched).unzip();
    for (span, limit) in reached.into_iter().flatten() {
        let file = &defs.workspace.files[span.file];
        let problem = Problem::from_limit(&file.path, limit);
        problems.push(problem.at(file.text.as_bytes(), span.range.start as usize));
    }
    all
}
