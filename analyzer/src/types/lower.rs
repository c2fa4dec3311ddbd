//! Turns types as written into `Ty`.

use smallvec::SmallVec;

use super::{Head, Substitution, Ty, Types};
use crate::base::{Symbol, limits};
use crate::defs::{AliasId, FnId, ImplId, ModuleId, Namespace, Owner, Res};
use crate::models::{Class, DataOrigin, LockKind, names};
use crate::syntax::{Generics, NamePath, TypeRef};

/// What the names in a type can refer to.
#[derive(Clone, Copy)]
pub struct TypeScope<'w> {
    pub module: ModuleId,
    pub(super) generics: [Option<&'w Generics>; 2],
    pub self_ty: Ty,
    pub(super) of_impl: Option<ImplId>,
    /// Inside a bound, where parameters are not expanded again.
    pub(super) in_bound: bool,
}

impl<'w> TypeScope<'w> {
    pub(super) fn new(module: ModuleId, generics: Option<&'w Generics>) -> Self {
        Self {
            module,
            generics: [generics, None],
            self_ty: Ty::UNKNOWN,
            of_impl: None,
            in_bound: false,
        }
    }

    pub(super) fn of_impl(types: &Types<'w>, id: ImplId) -> Self {
        let item = &types.defs.impls[id];
        let scope = Self::new(item.module, Some(&item.syntax.generics));
        Self { self_ty: types.of_impl(id), of_impl: Some(id), ..scope }
    }

    pub fn of_function(types: &Types<'w>, id: FnId) -> Self {
        let function = &types.defs.functions[id];
        let mut scope = match function.owner {
            Owner::Module => Self::new(function.module, None),
            Owner::Impl(id) => Self::of_impl(types, id),
            Owner::Trait(id) => Self {
                self_ty: Ty::new(Head::Param(Symbol::from("Self")), &[Ty::new(Head::Dyn(id), &[])]),
                ..Self::new(function.module, Some(&types.defs.traits[id].syntax.generics))
            },
        };
        scope.module = function.module;
        scope.generics[1] = Some(&function.syntax.generics);
        scope
    }

    fn has_param(&self, name: Symbol) -> bool {
        self.generics.iter().flatten().any(|g| g.params.iter().any(|param| param.name == name))
    }
}

/// The lowering of one written type.
pub(super) struct Lowering<'t, 'w> {
    pub types: &'t Types<'w>,
    /// Counting them ends cycles of aliases.
    parts: usize,
    /// The associated types whose definitions are being lowered.
    open: SmallVec<[(Ty, Symbol); 2]>,
}

impl<'t, 'w> Lowering<'t, 'w> {
    pub fn new(types: &'t Types<'w>) -> Self {
        Self { types, parts: 0, open: SmallVec::new() }
    }

    fn has_room(&mut self) -> bool {
        self.parts += 1;
        limits::TYPE_SIZE.has_room(self.parts)
    }

    pub fn lower(&mut self, scope: &TypeScope<'w>, ty: &TypeRef) -> Ty {
        if !self.has_room() {
            return Ty::UNKNOWN;
        }
        match ty {
            TypeRef::Path(path) => self.lower_path(scope, path, path.segments.len()),
            TypeRef::Ref { mutable, to, .. } => self.lower(scope, to).reference(*mutable),
            TypeRef::Ptr { mutable, to } => {
                Ty::new(Head::Ptr { mutable: *mutable }, &[self.lower(scope, to)])
            }
            TypeRef::Slice(of) => Ty::model(self.types.defs.known.slice, &[self.lower(scope, of)]),
            TypeRef::Tuple(parts) => Ty::new(Head::Tuple, &self.lower_all(scope, parts)),
            TypeRef::Bounds(paths) => {
                paths.iter().find_map(|path| self.lower_bound(scope, path)).unwrap_or(Ty::UNKNOWN)
            }
            TypeRef::Never => Ty::NEVER,
            TypeRef::Flag(flag) => Ty::new(Head::Flag(*flag), &[]),
            TypeRef::Unknown => Ty::UNKNOWN,
        }
    }

    /// The definition of `base::name`. If that has `base::name` in it, another trait or other
    /// arguments are meant, as in `type Error = <Self as TryFrom<i32>>::Error`.
    pub fn lower_definition(
        &mut self,
        scope: &TypeScope<'w>,
        projection: (Ty, Symbol),
        definition: &TypeRef,
    ) -> Option<Ty> {
        if self.open.contains(&projection) {
            return None;
        }
        self.open.push(projection);
        let ty = self.lower(scope, definition);
        self.open.pop();
        Some(ty)
    }

    fn lower_all(&mut self, scope: &TypeScope<'w>, types: &[TypeRef]) -> SmallVec<[Ty; 4]> {
        types.iter().map(|ty| self.lower(scope, ty)).collect()
    }

    /// What a value with each of these bounds can act as.
    pub fn lower_bounds(&mut self, scope: &TypeScope<'w>, bounds: &TypeRef) -> Vec<Ty> {
        let TypeRef::Bounds(paths) = bounds else { return Vec::new() };
        paths.iter().filter_map(|path| self.lower_bound(scope, path)).collect()
    }

    /// What a value with this bound can act as.
    fn lower_bound(&mut self, scope: &TypeScope<'w>, path: &NamePath) -> Option<Ty> {
        if !self.has_room() {
            return None;
        }
        if let Some(id) = self.types.defs.own_trait(scope.module, path) {
            return Some(Ty::new(Head::Dyn(id), &[]));
        }
        let Some(args) = path.args.as_deref() else {
            let is_future = names::FUTURE_TRAITS.contains(path.segments.last()?);
            return is_future.then(|| Ty::model(self.types.defs.known.future, &[Ty::UNKNOWN]));
        };
        let mut types = self.lower_all(scope, &args.types);
        let bound = args.bindings.first().map(|(_, ty)| self.lower(scope, ty));
        match path.segments.last()?.as_str() {
            name if names::CLOSURE_TRAITS.contains(name) => {
                types.push(bound.unwrap_or(Ty::UNIT));
                Some(Ty::new(Head::Callable, &types))
            }
            name if names::FUTURE_TRAITS.contains(name) => {
                Some(Ty::model(self.types.defs.known.future, &[bound?]))
            }
            names::STREAM_TRAIT => Some(Ty::model(self.types.defs.known.stream, &[bound?])),
            name if names::DEREF_TRAITS.contains(name) => {
                Some(Ty::model(self.types.defs.known.lazy, &[bound?]))
            }
            name if names::LENDING_TRAITS.contains(name) => {
                Some(Ty::model(self.types.defs.known.as_ref, &types))
            }
            name if names::ITERATOR_TRAITS.end(name) => {
                Some(Ty::model(self.types.defs.known.iterator, &[bound?]))
            }
            _ => None,
        }
    }

    pub fn lower_param(&mut self, scope: &TypeScope<'w>, name: Symbol) -> Ty {
        let inner = TypeScope { in_bound: true, ..*scope };
        let bounds = scope.generics.iter().flatten().flat_map(|generics| &generics.bounds);
        let acts_as: SmallVec<[Ty; 2]> = bounds
            .filter(|(bounded, _)| *bounded == name && !scope.in_bound)
            .filter_map(|(_, path)| self.lower_bound(&inner, path))
            .collect();
        Ty::new(Head::Param(name), &acts_as)
    }

    fn lower_alias(&mut self, id: AliasId, args: &[Ty]) -> Ty {
        let alias = &self.types.defs.aliases[id];
        let scope = TypeScope::new(alias.module, Some(alias.generics));
        let mut given = Substitution::new();
        for (index, param) in alias.generics.params.iter().enumerate() {
            let ty = match (args.get(index), &param.default) {
                (Some(arg), _) => *arg,
                (None, Some(default)) => self.lower(&scope, default),
                (None, None) => Ty::UNKNOWN,
            };
            given.push((param.name, ty));
        }
        let ty = self.lower(&scope, alias.ty);
        self.substitute(ty, &given)
    }

    pub fn lower_path(&mut self, scope: &TypeScope<'w>, path: &NamePath, length: usize) -> Ty {
        let segments = &path.segments[..length];
        match *segments {
            [name] if name == "Self" => return scope.self_ty,
            [name] if scope.has_param(name) => return self.lower_param(scope, name),
            [name] if name == "bool" => return Ty::BOOL,
            [name] if name == "str" => return Ty::model(self.types.defs.known.text, &[]),
            [name] if names::NUMBER_TYPES.contains(&name) => {
                return Ty::NUMBER;
            }
            [first, name] if first == "Self" => {
                let impls = &self.types.defs.impls;
                let own = scope.of_impl.filter(|&id| impls[id].is_of(path.of_trait));
                let types = own.iter().flat_map(|&id| &impls[id].types);
                let declared = types.into_iter().find(|declared| declared.name == name);
                return match declared {
                    Some(declared) => {
                        (self.lower_definition(scope, (scope.self_ty, name), &declared.ty))
                            .unwrap_or(Ty::UNKNOWN)
                    }
                    None => self.lower_projection(scope, scope.self_ty, path.of_trait, name),
                };
            }
            [first, .., name] if first == "Self" || scope.has_param(first) => {
                let base = self.lower_path(scope, path, length - 1);
                return self.lower_projection(scope, base, path.of_trait, name);
            }
            _ => {}
        }
        let written = path.args.as_deref().filter(|args| args.segment + 1 == length);
        let args = self.lower_all(scope, written.map_or(&[], |args| &args.types));
        let is_result =
            segments.last().is_some_and(|name| name.ends_with("Result")) && !args.is_empty();
        match self.types.defs.resolve_segments(scope.module, path.global, segments, Namespace::Type)
        {
            Some(Res::Adt(id)) => Ty::new(Head::Adt(id), &args),
            Some(Res::Trait(id)) => Ty::new(Head::Dyn(id), &[]),
            Some(Res::Alias(id)) => self.lower_alias(id, &args),
            // A guard of a sharded map dereferences to the value, and `SmallVec` names an array.
            Some(Res::Family(family)) => match (family.class, &args[..]) {
                (Class::Guard(..), [_, value, ..]) => Ty::model(family, &[*value]),
                (Class::Lock(LockKind::Blocking | LockKind::Reentrant), [_, .., data])
                    if names::RAW_LOCK_WRAPPERS.contains(&segments[length - 1]) =>
                {
                    Ty::model(family, &[*data])
                }
                (Class::Buffer, [array])
                    if names::ARRAY_BUFFERS.contains(&segments[length - 1]) =>
                {
                    Ty::model(family, &[array.arg(0)])
                }
                // Whichever crate a gRPC message is from, it is protobuf data.
                (_, [message])
                    if let Head::Foreign { name, origin: None } = message.head()
                        && self.types.defs.models.carries_message(family) =>
                {
                    let origin = Some(DataOrigin::Protobuf);
                    Ty::model(family, &[Ty::new(Head::Foreign { name, origin }, message.args())])
                }
                // So it is when a glob has brought it.
                (_, [message])
                    if message.is_unknown()
                        && self.types.defs.models.carries_message(family)
                        && let Some([TypeRef::Path(written)]) = written.map(|it| &it.types[..])
                        && written.args.is_none() =>
                {
                    let (name, origin) = (Some(written.name()), Some(DataOrigin::Protobuf));
                    Ty::model(family, &[Ty::new(Head::Foreign { name, origin }, &[])])
                }
                _ => Ty::model(family, &args),
            },
            Some(Res::Outside(_)) | None if is_result => {
                Ty::model(self.types.defs.known.result, &args)
            }
            Some(Res::Outside(path)) => Ty::new(
                Head::Foreign { name: path.name, origin: self.types.defs.models.data_origin(path) },
                &args,
            ),
            None if let [.., owner, name] = *segments
                && owner.starts_with(char::is_uppercase) =>
            {
                let base = self.lower_path(scope, path, length - 1);
                self.project(base, path.of_trait, name)
            }
            _ => Ty::UNKNOWN,
        }
    }
}
