//! Turns types as written into `Ty`.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{AdtId, FnId, ImplId, ModuleId, Namespace, Owner, Program, Res, Signature, TraitId};
use crate::Symbol;
use crate::models::Class;
use crate::syntax::{Generics, NamePath, StaticKind, TypeRef};
use crate::ty::{Head, Substitution, Ty};
use crate::words::{ends_with_word, is_one_of};

/// How many parts one type may expand to. Ends cycles of aliases and bounds.
const FUEL: u32 = 256;

const NUMBERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 char";

/// What the names in a type can refer to.
#[derive(Clone, Copy)]
pub struct TypeScope<'w> {
    pub module: ModuleId,
    generics: [Option<&'w Generics>; 2],
    pub self_ty: Ty,
    of_impl: Option<ImplId>,
    /// Inside a bound, where parameters are not expanded again.
    in_bound: bool,
}

impl<'w> TypeScope<'w> {
    fn new(module: ModuleId, generics: Option<&'w Generics>) -> Self {
        Self {
            module,
            generics: [generics, None],
            self_ty: Ty::UNKNOWN,
            of_impl: None,
            in_bound: false,
        }
    }

    fn has_param(&self, name: Symbol) -> bool {
        self.generics.iter().flatten().any(|g| g.params.iter().any(|param| param.name == name))
    }
}

impl<'w> Program<'w> {
    pub(super) fn resolve_item_types(&mut self) {
        let fields: Vec<Ty> = (self.fields.par_iter())
            .map(|field| {
                let adt = &self.adts[field.adt];
                let scope = TypeScope::new(adt.module, Some(&adt.syntax.generics));
                self.lower(
                    &TypeScope { self_ty: self.own_type(field.adt), ..scope },
                    &field.syntax.ty,
                )
            })
            .collect();
        self.fields.iter_mut().zip(fields).for_each(|(field, ty)| field.ty = ty);

        let impls: Vec<_> = (self.impls.par_iter())
            .map(|item| {
                let scope = TypeScope::new(item.module, Some(&item.syntax.generics));
                let of_trait =
                    item.syntax.trait_path.as_ref().and_then(|p| self.own_trait(item.module, p));
                (self.lower(&scope, &item.syntax.self_ty), of_trait)
            })
            .collect();
        self.impls
            .iter_mut()
            .zip(impls)
            .for_each(|(item, found)| (item.self_ty, item.of_trait) = found);

        for index in 0..self.statics.len() {
            let item = &self.statics[index];
            let ty = self.lower(&TypeScope::new(item.module, None), &item.syntax.ty);
            self.statics[index].ty = match item.syntax.kind {
                StaticKind::ThreadLocal => Ty::model(self.known.thread_local, &[ty]),
                _ => ty,
            };
        }
        for index in 0..self.traits.len() {
            let item = &self.traits[index];
            let paths = item.syntax.supertraits.iter();
            self.traits[index].supertraits =
                paths.filter_map(|p| self.own_trait(item.module, p)).collect();
        }
    }

    fn own_trait(&self, module: ModuleId, path: &NamePath) -> Option<TraitId> {
        match self.resolve(module, path, Namespace::Type)? {
            Res::Trait(id) => Some(id),
            _ => None,
        }
    }

    /// The type with its own parameters as arguments.
    pub fn own_type(&self, adt: AdtId) -> Ty {
        let params = self.adts[adt].syntax.generics.params.iter();
        let args: SmallVec<[Ty; 4]> =
            params.map(|param| Ty::new(Head::Param(param.name), &[])).collect();
        Ty::new(Head::Adt(adt), &args)
    }

    fn impl_scope(&self, id: ImplId) -> TypeScope<'w> {
        let item = &self.impls[id];
        let scope = TypeScope::new(item.module, Some(&item.syntax.generics));
        TypeScope { self_ty: item.self_ty, of_impl: Some(id), ..scope }
    }

    pub fn scope(&self, id: FnId) -> TypeScope<'w> {
        let function = &self.functions[id];
        let mut scope = match function.owner {
            Owner::Module => TypeScope::new(function.module, None),
            Owner::Impl(id) => self.impl_scope(id),
            Owner::Trait(id) => TypeScope {
                self_ty: Ty::new(Head::Param(Symbol::from("Self")), &[Ty::new(Head::Dyn(id), &[])]),
                ..TypeScope::new(function.module, Some(&self.traits[id].syntax.generics))
            },
        };
        scope.module = function.module;
        scope.generics[1] = Some(&function.syntax.generics);
        scope
    }

    pub fn signature(&self, id: FnId) -> &Signature {
        let function = &self.functions[id];
        function.signature.get_or_init(|| {
            let scope = self.scope(id);
            Signature {
                params: function.syntax.params.iter().map(|ty| self.lower(&scope, ty)).collect(),
                output: self.lower(&scope, &function.syntax.output),
            }
        })
    }

    pub fn associated_type(&self, id: ImplId, name: &str) -> Option<Ty> {
        let (_, ty) = self.impls[id].syntax.types.iter().find(|(declared, _)| declared == name)?;
        Some(self.lower(&self.impl_scope(id), ty))
    }

    pub fn lower(&self, scope: &TypeScope<'w>, ty: &TypeRef) -> Ty {
        self.lower_with(scope, ty, &mut { FUEL })
    }

    /// The type that the first `length` segments of a path name.
    pub fn lower_prefix(&self, scope: &TypeScope<'w>, path: &NamePath, length: usize) -> Ty {
        self.lower_path(scope, path, length, &mut { FUEL })
    }

    fn lower_with(&self, scope: &TypeScope<'w>, ty: &TypeRef, fuel: &mut u32) -> Ty {
        let Some(left) = fuel.checked_sub(1) else { return Ty::UNKNOWN };
        *fuel = left;
        match ty {
            TypeRef::Path(path) => self.lower_path(scope, path, path.segments.len(), fuel),
            TypeRef::Ref { mutable, to, .. } => {
                self.lower_with(scope, to, fuel).reference(*mutable)
            }
            TypeRef::Ptr { mutable, to } => {
                Ty::new(Head::Ptr { mutable: *mutable }, &[self.lower_with(scope, to, fuel)])
            }
            TypeRef::Slice(of) => Ty::model(self.known.slice, &[self.lower_with(scope, of, fuel)]),
            TypeRef::Tuple(parts) => Ty::new(Head::Tuple, &self.lower_all(scope, parts, fuel)),
            TypeRef::Bounds(paths) => paths
                .iter()
                .find_map(|path| self.lower_bound(scope, path, fuel))
                .unwrap_or(Ty::UNKNOWN),
            TypeRef::Never => Ty::NEVER,
            TypeRef::Unknown => Ty::UNKNOWN,
        }
    }

    fn lower_all(
        &self,
        scope: &TypeScope<'w>,
        types: &[TypeRef],
        fuel: &mut u32,
    ) -> SmallVec<[Ty; 4]> {
        types.iter().map(|ty| self.lower_with(scope, ty, fuel)).collect()
    }

    /// What a value with this bound can act as.
    fn lower_bound(&self, scope: &TypeScope<'w>, path: &NamePath, fuel: &mut u32) -> Option<Ty> {
        *fuel = fuel.checked_sub(1)?;
        if let Some(id) = self.own_trait(scope.module, path) {
            return Some(Ty::new(Head::Dyn(id), &[]));
        }
        let args = path.args.as_deref()?;
        let mut types = self.lower_all(scope, &args.types, fuel);
        let bound = args.bindings.first().map(|(_, ty)| self.lower_with(scope, ty, fuel));
        match path.segments.last()?.as_str() {
            "Fn" | "FnMut" | "FnOnce" | "AsyncFn" | "AsyncFnMut" | "AsyncFnOnce" => {
                types.push(bound.unwrap_or(Ty::UNIT));
                Some(Ty::new(Head::Callable, &types))
            }
            "Future" | "IntoFuture" => Some(Ty::model(self.known.future, &[bound?])),
            "Deref" | "DerefMut" => Some(Ty::model(self.known.lazy, &[bound?])),
            name if ends_with_word(name, "iterator") => {
                Some(Ty::model(self.known.iterator, &[bound?]))
            }
            _ => None,
        }
    }

    fn lower_param(&self, scope: &TypeScope<'w>, name: Symbol, fuel: &mut u32) -> Ty {
        let inner = TypeScope { in_bound: true, ..*scope };
        let bounds = scope.generics.iter().flatten().flat_map(|generics| &generics.bounds);
        let acts_as: SmallVec<[Ty; 2]> = bounds
            .filter(|(bounded, _)| *bounded == name && !scope.in_bound)
            .filter_map(|(_, path)| self.lower_bound(&inner, path, fuel))
            .collect();
        Ty::new(Head::Param(name), &acts_as)
    }

    fn lower_path(
        &self,
        scope: &TypeScope<'w>,
        path: &NamePath,
        length: usize,
        fuel: &mut u32,
    ) -> Ty {
        let segments = &path.segments[..length];
        match *segments {
            [name] if name == "Self" => return scope.self_ty,
            [name] if scope.has_param(name) => return self.lower_param(scope, name, fuel),
            [name] if name == "bool" => return Ty::BOOL,
            [name] if name == "str" => return Ty::model(self.known.text, &[]),
            [name] if name.starts_with(['u', 'i', 'f', 'c']) && is_one_of(&name, NUMBERS) => {
                return Ty::NUMBER;
            }
            [first, name] if first == "Self" => {
                let types = scope.of_impl.iter().flat_map(|&id| &self.impls[id].syntax.types);
                let declared = types.into_iter().find(|(declared, _)| *declared == name);
                return declared.map_or(Ty::UNKNOWN, |(_, ty)| self.lower_with(scope, ty, fuel));
            }
            [first, ..] if scope.has_param(first) => return Ty::UNKNOWN,
            _ => {}
        }
        let written = path.args.as_deref().filter(|args| args.segment + 1 == length);
        let args = self.lower_all(scope, written.map_or(&[], |args| &args.types), fuel);
        let is_result =
            segments.last().is_some_and(|name| name.ends_with("Result")) && !args.is_empty();
        match self.resolve_segments(scope.module, path.global, segments, Namespace::Type) {
            Some(Res::Adt(id)) => Ty::new(Head::Adt(id), &args),
            Some(Res::Trait(id)) => Ty::new(Head::Dyn(id), &[]),
            Some(Res::Alias(id)) => {
                let alias = &self.aliases[id];
                let inner = TypeScope::new(alias.module, Some(alias.generics));
                let params = alias.generics.params.iter().enumerate();
                let given: Substitution = params
                    .map(|(index, param)| match (args.get(index), &param.default) {
                        (None, Some(default)) => {
                            (param.name, self.lower_with(&inner, default, fuel))
                        }
                        (given, _) => (param.name, given.copied().unwrap_or(Ty::UNKNOWN)),
                    })
                    .collect();
                self.lower_with(&inner, alias.ty, fuel).substitute(&given)
            }
            // A guard of a sharded map dereferences to the value, and `SmallVec` names an array.
            Some(Res::Family(family)) => match (family.class, &args[..]) {
                (Class::Guard(..), [_, value, ..]) => Ty::model(family, &[*value]),
                (Class::Buffer, [array]) if segments[length - 1] == "SmallVec" => {
                    Ty::model(family, &[array.arg(0)])
                }
                _ => Ty::model(family, &args),
            },
            Some(Res::Outside(_)) | None if is_result => Ty::model(self.known.result, &args),
            Some(Res::Outside(path)) => {
                Ty::new(Head::Foreign { name: path.name, origin: self.models.origin(path) }, &args)
            }
            _ => Ty::UNKNOWN,
        }
    }
}
