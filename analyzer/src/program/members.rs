//! Finds the fields and methods of a type.

use smallvec::SmallVec;

use super::names::Binding;
use super::{AdtId, FieldId, FnId, ImplId, Owner, Program, Res, TraitId};
use crate::Symbol;
use crate::ty::{Head, Substitution, Ty};

/// With more definitions than this, a name is left unresolved.
const MAX_TWINS: usize = 8;
/// How many impls of one type a lookup tries.
const MAX_CANDIDATES: usize = 256;

/// Blanket impls are filed under one key.
fn key(ty: Ty) -> Head {
    match ty.head() {
        Head::Param(_) => Head::Never,
        Head::Ref { .. } => key(ty.arg(0)),
        head => head,
    }
}

impl Program<'_> {
    pub(super) fn index_members(&mut self) {
        for (index, item) in self.impls.iter().enumerate() {
            if let Some(id) = item.of_trait {
                self.traits[id].impls.push(ImplId::new(index));
            }
            let head = key(item.self_ty);
            if head == Head::Unknown {
                continue;
            }
            for &id in &item.functions {
                self.methods.entry((head, self.functions[id].syntax.name)).or_default().push(id);
            }
            if item.syntax.trait_path.is_some() {
                self.trait_impls.entry(head).or_default().push(ImplId::new(index));
            }
        }
        self.link_method_twins();
    }

    /// Links the functions and modules that one module defines several times.
    pub(super) fn link_item_twins(&mut self) {
        let all = self.modules.iter().flat_map(|module| module.names.values());
        let (mut functions, mut modules) = (Vec::new(), Vec::new());
        for bindings in all.filter(|bindings| (2..=MAX_TWINS).contains(&bindings.len())) {
            for (index, (_, a)) in bindings.iter().enumerate() {
                for (_, b) in bindings[..index].iter().chain(&bindings[index + 1..]) {
                    match (*a, *b) {
                        (
                            Binding::Item(Res::Function(a), _),
                            Binding::Item(Res::Function(b), _),
                        ) => functions.push((a, b)),
                        (Binding::Item(Res::Module(a), _), Binding::Item(Res::Module(b), _)) => {
                            modules.push((a, b))
                        }
                        _ => {}
                    }
                }
            }
        }
        functions.into_iter().for_each(|(id, twin)| self.functions[id].twins.push(twin));
        modules.into_iter().for_each(|(id, twin)| self.modules[id].twins.push(twin));
    }

    fn link_method_twins(&mut self) {
        let mut groups: Vec<Vec<FnId>> = Vec::new();
        for methods in
            self.methods.values().filter(|methods| (2..=MAX_TWINS).contains(&methods.len()))
        {
            for &id in methods {
                let same = |other: &FnId| self.impl_identity(*other) == self.impl_identity(id);
                groups.push(methods.iter().copied().filter(same).collect());
            }
        }
        for group in groups {
            for &id in group.iter().take(MAX_TWINS) {
                let others = group.iter().copied().filter(|other| *other != id);
                self.functions[id].twins = others.take(MAX_TWINS).collect();
            }
        }
    }

    fn impl_identity(&self, function: FnId) -> (Ty, Option<Symbol>) {
        (self.self_type(function), self.trait_name(function))
    }

    fn self_type(&self, function: FnId) -> Ty {
        match self.functions[function].owner {
            Owner::Impl(id) => self.impls[id].self_ty,
            _ => Ty::UNKNOWN,
        }
    }

    pub fn field(&self, adt: AdtId, variant: usize, name: Symbol) -> Option<FieldId> {
        self.fields_by_name.get(&(adt, variant, name)).copied()
    }

    /// The type of a field in a value of type `owner`.
    pub fn field_type(&self, owner: Ty, field: FieldId) -> Ty {
        let field = &self.fields[field];
        let params = &self.adts[field.adt].syntax.generics.params;
        if params.is_empty() {
            return field.ty;
        }
        let given: Substitution =
            params.iter().map(|p| p.name).zip(owner.args().iter().copied()).collect();
        field.ty.substitute(&given)
    }

    /// The project's own function that `ty.name()` or `Ty::name()` calls, without dereferencing.
    pub fn method(&self, ty: Ty, name: Symbol) -> Option<FnId> {
        match ty.head() {
            Head::Unknown | Head::Never | Head::Ref { .. } => None,
            Head::Param(_) => ty.args().iter().find_map(|bound| self.method(*bound, name)),
            Head::Dyn(id) => self.declared_method(ty, name).or_else(|| self.dispatch(id, name)),
            head => self.declared_method(ty, name).or_else(|| {
                let impls = self
                    .trait_impls
                    .get(&head)?
                    .iter()
                    .take(MAX_CANDIDATES)
                    .map(|&id| &self.impls[id]);
                let mut traits =
                    impls.filter(|item| item.self_ty.admits(ty)).filter_map(|item| item.of_trait);
                traits.find_map(|id| self.trait_function(id, name))
            }),
        }
    }

    fn declared_method(&self, ty: Ty, name: Symbol) -> Option<FnId> {
        let all = self.methods.get(&(ty.head(), name)).filter(|all| all.len() <= MAX_CANDIDATES)?;
        let fits = |id: &FnId| self.self_type(*id).without_refs().admits(ty);
        let fitting: SmallVec<[FnId; 2]> =
            all.iter().copied().filter(fits).take(MAX_TWINS).collect();
        let inherent = |id: &FnId| self.trait_name(*id).is_none();
        let first = fitting.iter().copied().find(inherent).or(fitting.first().copied())?;
        let twins = &self.functions[first].twins;
        let rival =
            |id: &FnId| *id != first && !twins.contains(id) && inherent(id) == inherent(&first);
        (!fitting.iter().any(rival)).then_some(first)
    }

    /// A method that the project implements for every type.
    pub fn blanket_method(&self, name: Symbol) -> Option<FnId> {
        match self.methods.get(&(Head::Never, name))?[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    fn trait_function(&self, id: TraitId, name: Symbol) -> Option<FnId> {
        self.function_named(&self.traits[id].functions, name)
    }

    fn function_named(&self, functions: &[FnId], name: Symbol) -> Option<FnId> {
        functions.iter().copied().find(|&id| self.functions[id].syntax.name == name)
    }

    /// The trait's own declaration, or the method of its only implementation.
    fn dispatch(&self, id: TraitId, name: Symbol) -> Option<FnId> {
        let mut family = vec![id];
        let mut next = 0;
        while let Some(&current) = family.get(next).filter(|_| next < 16) {
            if let Some(declared) = self.trait_function(current, name) {
                return match self.traits[current].impls[..] {
                    [only] if self.impls[only].self_ty.adt().is_some() => {
                        self.function_named(&self.impls[only].functions, name).or(Some(declared))
                    }
                    _ => Some(declared),
                };
            }
            family.extend(&self.traits[current].supertraits);
            next += 1;
        }
        None
    }

    /// Whether a call of this function runs its body, rather than that of some override.
    pub fn has_certain_body(&self, id: FnId) -> bool {
        let function = &self.functions[id];
        function.syntax.body.is_some()
            && match function.owner {
                Owner::Trait(owner) => self.traits[owner].impls.iter().take(64).all(|&item| {
                    let is_adt = self.impls[item].self_ty.adt().is_some();
                    !is_adt
                        || self
                            .function_named(&self.impls[item].functions, function.syntax.name)
                            .is_none()
                }),
                _ => true,
            }
    }

    /// The impl of an outside trait, such as `Deref`, for one of the project's types.
    pub fn outside_impl(&self, adt: AdtId, name: &str) -> Option<ImplId> {
        self.trait_impls.get(&Head::Adt(adt))?.iter().copied().find(|&id| {
            let item = &self.impls[id];
            let named = item.syntax.trait_path.as_ref().and_then(|path| path.segments.last());
            item.of_trait.is_none()
                && !item.self_ty.is_ref()
                && named.is_some_and(|last| last == name)
        })
    }
}
