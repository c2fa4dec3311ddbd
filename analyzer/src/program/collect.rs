//! Builds the module tree and gives every item an id.

use std::sync::OnceLock;

use super::names::{Binding, Namespace};
use super::{
    Adt, AdtId, Alias, AliasId, Field, FieldId, FnId, Function, Impl, ImplId, Module, ModuleId,
    Owner, Program, Res, Static, StaticId, Trait, TraitId,
};
use crate::Symbol;
use crate::discover::{CrateId, MountId};
use crate::models::{ItemPath, Origin};
use crate::source::FileId;
use crate::syntax::{self, Item, ItemKind, Visibility};
use crate::ty::Ty;

/// Where a list of items sits.
#[derive(Clone, Copy)]
struct Place {
    module: ModuleId,
    mount: MountId,
    file: FileId,
}

type Pending<'w> = Vec<(Place, &'w [Item])>;

impl<'w> Program<'w> {
    pub(super) fn collect(&mut self) {
        let mut pending = Pending::new();
        for (index, krate) in self.workspace.crates.iter().enumerate() {
            let root = self.add_module(CrateId::new(index), None, None);
            self.roots.push(root);
            self.mount(root, krate.root, &mut pending);
            while let Some((place, items)) = pending.pop() {
                for item in items {
                    self.add_item(place, item, &mut pending);
                }
            }
        }
    }

    fn mount(&self, module: ModuleId, mount: MountId, pending: &mut Pending<'w>) {
        let file = self.workspace.mounts[mount].file;
        pending.push((Place { module, mount, file }, &self.workspace.parsed[file.index()].items));
    }

    fn add_module(
        &mut self,
        krate: CrateId,
        parent: Option<ModuleId>,
        name: Option<Symbol>,
    ) -> ModuleId {
        let (names, globs) = Default::default();
        self.modules.push(Module {
            krate,
            parent,
            name,
            names,
            globs,
            twins: Vec::new(),
            generated: false,
        });
        ModuleId::new(self.modules.len() - 1)
    }

    fn add_child(&mut self, parent: ModuleId, name: Symbol, visibility: Visibility) -> ModuleId {
        let child = self.add_module(self.modules[parent].krate, Some(parent), Some(name));
        self.bind(parent, name, visibility, Binding::Item(Res::Module(child), Namespace::Type));
        child
    }

    fn bind(
        &mut self,
        module: ModuleId,
        name: Symbol,
        visibility: Visibility,
        binding: Binding<'w>,
    ) {
        self.declared_names.insert(name);
        self.modules[module].names.entry(name).or_default().push((visibility, binding));
    }

    /// Binds an item, or the row that the settings give in its place.
    fn define(
        &mut self,
        module: ModuleId,
        name: Symbol,
        item: &Item,
        res: Res,
        namespace: Namespace,
    ) {
        let path = self.item_path(module, name);
        let res = if self.models.is_declared(path) { self.outside(path) } else { res };
        self.bind(module, name, item.visibility, Binding::Item(res, namespace));
    }

    fn item_path(&self, module: ModuleId, name: Symbol) -> ItemPath {
        let module = &self.modules[module];
        let krate = self.workspace.crates[module.krate].name;
        ItemPath { krate, parent: module.name, name: Some(name) }
    }

    /// The path under which the settings would name this method.
    pub fn method_path(&self, function: FnId) -> Option<ItemPath> {
        let adt = &self.adts[self.self_adt(function)?];
        Some(
            self.item_path(adt.module, adt.syntax.name).child(self.functions[function].syntax.name),
        )
    }

    fn mark_generated(&mut self, module: ModuleId) {
        let generators = &self.workspace.crates[self.modules[module].krate].build_dependencies;
        if generators.iter().any(|package| self.models.generates_protobuf(*package)) {
            self.modules[module].generated = true;
        }
    }

    fn linked(&self, place: Place, link: u32) -> Vec<MountId> {
        let children = &self.workspace.mounts[place.mount].children;
        children.iter().filter(|(index, _)| *index == link).map(|(_, mount)| *mount).collect()
    }

    fn add_item(&mut self, place: Place, item: &'w Item, pending: &mut Pending<'w>) {
        let Place { module, file, .. } = place;
        let visibility = item.visibility;
        match &item.kind {
            ItemKind::Function(syntax) => {
                let id = self.add_function(place, syntax, Owner::Module, pending);
                self.define(module, syntax.name, item, Res::Function(id), Namespace::Value);
            }
            ItemKind::Adt(syntax) => {
                let id = self.add_adt(place, syntax, visibility);
                self.define(module, syntax.name, item, Res::Adt(id), Namespace::Type);
                if !syntax.is_enum {
                    self.define(module, syntax.name, item, Res::Adt(id), Namespace::Value);
                }
            }
            ItemKind::Impl(syntax) => {
                let owner = Owner::Impl(ImplId::new(self.impls.len()));
                let functions = self.add_functions(place, &syntax.functions, owner, pending);
                self.impls.push(Impl {
                    syntax,
                    module,
                    functions,
                    self_ty: Ty::UNKNOWN,
                    of_trait: None,
                });
            }
            ItemKind::Trait(syntax) => {
                let id = TraitId::new(self.traits.len());
                let functions =
                    self.add_functions(place, &syntax.functions, Owner::Trait(id), pending);
                let (impls, supertraits) = Default::default();
                self.traits.push(Trait { syntax, module, functions, impls, supertraits });
                self.define(module, syntax.name, item, Res::Trait(id), Namespace::Type);
            }
            ItemKind::Alias { name, generics, ty } => {
                let id = AliasId::new(self.aliases.len());
                self.aliases.push(Alias { generics, ty, module });
                self.define(module, *name, item, Res::Alias(id), Namespace::Type);
            }
            ItemKind::Static(syntax) => {
                let id = StaticId::new(self.statics.len());
                self.statics.push(Static { syntax, module, file, visibility, ty: Ty::UNKNOWN });
                self.define(module, syntax.name, item, Res::Static(id), Namespace::Value);
            }
            ItemKind::Use { path, name: Some(name) } => {
                self.bind(module, *name, visibility, Binding::Import(path));
            }
            ItemKind::Use { path, name: None } => {
                self.modules[module].globs.push((visibility, path))
            }
            ItemKind::ExternCrate { krate, name } => {
                self.bind(module, *name, visibility, Binding::Crate(*krate));
            }
            ItemKind::InlineModule { name, items } => {
                let module = self.add_child(module, *name, visibility);
                pending.push((Place { module, ..place }, items));
            }
            ItemKind::FileModule { name, link } => {
                let mounts = self.linked(place, *link);
                if mounts.is_empty() {
                    let absent = self.add_child(module, *name, visibility);
                    self.mark_generated(absent);
                }
                for mount in mounts {
                    let child = self.add_child(module, *name, visibility);
                    self.mount(child, mount, pending);
                }
            }
            ItemKind::Include { link } => {
                let mounts = self.linked(place, *link);
                if mounts.is_empty() {
                    self.mark_generated(module);
                }
                mounts.into_iter().for_each(|mount| self.mount(module, mount, pending));
            }
            ItemKind::Generated => self.mark_generated(module),
            ItemKind::MacroRules { .. } => {}
        }
    }

    fn add_adt(&mut self, place: Place, syntax: &'w syntax::Adt, visibility: Visibility) -> AdtId {
        let adt = AdtId::new(self.adts.len());
        let mut fields = Vec::new();
        for (variant, declared) in syntax.variants.iter().enumerate() {
            if syntax.is_enum {
                self.variants_by_name.entry((adt, declared.name)).or_insert(variant);
            }
            for field in &declared.fields {
                let id = FieldId::new(self.fields.len());
                self.fields.push(Field { syntax: field, adt, variant, ty: Ty::UNKNOWN });
                self.fields_by_name.entry((adt, variant, field.name)).or_insert(id);
                fields.push(id);
            }
        }
        let Place { module, file, .. } = place;
        let declared = self.models.origin(self.item_path(module, syntax.name));
        let has_tags = syntax.variants.iter().flat_map(|variant| &variant.fields).any(|field| {
            field.name == "special_fields"
                || field.name == "cached_size"
                || field.attributes.iter().any(|name| name == "prost")
        });
        let origin = declared.or(has_tags.then_some(Origin::Protobuf));
        let traits = Default::default();
        self.adts.push(Adt { syntax, module, file, visibility, fields, origin, traits });
        adt
    }

    fn add_functions(
        &mut self,
        place: Place,
        functions: &'w [syntax::Function],
        owner: Owner,
        pending: &mut Pending<'w>,
    ) -> Vec<FnId> {
        functions.iter().map(|syntax| self.add_function(place, syntax, owner, pending)).collect()
    }

    fn add_function(
        &mut self,
        place: Place,
        syntax: &'w syntax::Function,
        owner: Owner,
        pending: &mut Pending<'w>,
    ) -> FnId {
        let Place { mut module, file, .. } = place;
        if let Some(body) = syntax.body.as_ref().filter(|body| !body.items.is_empty()) {
            module = self.add_module(self.modules[module].krate, Some(module), None);
            pending.push((Place { module, ..place }, &body.items));
        }
        let signature = OnceLock::new();
        self.functions.push(Function { syntax, module, file, owner, twins: Vec::new(), signature });
        FnId::new(self.functions.len() - 1)
    }
}
