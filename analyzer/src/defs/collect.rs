//! Builds the module tree and gives every item an id.

use super::link::{link_cfg_alternatives, link_traits};
use super::numbering::{Numbering, VACANT};
use super::res::{Binding, Namespace};
use super::{
    Adt, AdtId, Alias, AliasId, Defs, Field, FieldId, FnId, Function, Impl, ImplId, ItemMacroCall,
    Macro, MacroId, Module, ModuleId, Owner, PreferenceId, Res, Static, StaticId, Trait, TraitId,
};
use crate::base::{FileId, Range, Symbol};
use crate::models::{DataOrigin, names};
use crate::project::{CrateId, MountId};
use crate::syntax::{self, Conditions, Item, ItemKind, ModuleDeclaration, Visibility};

/// Where a list of items sits.
#[derive(Clone, Copy)]
struct Place {
    module: ModuleId,
    mount: MountId,
    file: FileId,
    preference: PreferenceId,
}

struct Collector<'d, 'w> {
    defs: &'d mut Defs<'w>,
    /// Lists of items that are still to be added.
    pending: Vec<(Place, &'w [Item])>,
    /// `None` leaves no ids vacant.
    earlier: Option<&'d Numbering>,
    numbering: Numbering,
}

pub(super) fn collect(defs: &mut Defs<'_>, earlier: Option<&Numbering>) -> Numbering {
    let (pending, numbering) = Default::default();
    let numbering = Collector { defs, pending, earlier, numbering }.add_crates();
    defs.sort_bindings();
    link_cfg_alternatives(defs);
    link_traits(defs);
    numbering
}

impl<'w> Collector<'_, 'w> {
    fn add_crates(mut self) -> Numbering {
        for (index, krate) in self.defs.workspace.crates.iter().enumerate() {
            let preference = PreferenceId::UNCONDITIONAL;
            let root = self.add_module(CrateId::new(index), None, None, preference);
            self.defs.roots.push(root);
            self.mount(root, krate.root, preference);
            while let Some((place, items)) = self.pending.pop() {
                for item in items {
                    let place = self.under(place, &item.conditions);
                    self.add_item(place, item);
                }
                if let Some(earlier) = self.earlier {
                    let end = self.numbering.end_list(earlier);
                    self.leave_vacant(place, end);
                }
            }
        }
        self.numbering
    }

    /// Up to this id.
    fn leave_vacant(&mut self, Place { module, file, preference, .. }: Place, end: usize) {
        self.defs.functions.resize_with(end, || Function {
            syntax: &VACANT,
            module,
            file,
            owner: Owner::Module,
            initializes: None,
            cfg_group: None,
            preference,
        });
    }

    fn under(&mut self, place: Place, conditions: &'w Conditions) -> Place {
        let krate = &self.defs.workspace.crates[self.defs.modules[place.module].krate];
        Place { preference: self.defs.add_preference(krate, place.preference, conditions), ..place }
    }

    /// `members`, the preferred first.
    fn ranked<T>(
        &mut self,
        place: Place,
        members: impl Iterator<Item = (T, &'w Conditions)>,
    ) -> Vec<T> {
        let with_preference = |(member, conditions)| (member, self.under(place, conditions));
        let mut members: Vec<_> = members.map(with_preference).collect();
        members.sort_by_key(|(_, place)| &self.defs.preferences[place.preference]);
        members.into_iter().map(|(member, _)| member).collect()
    }

    /// Returns the preference of the file's items.
    fn mount(
        &mut self,
        module: ModuleId,
        mount: MountId,
        preference: PreferenceId,
    ) -> PreferenceId {
        let file = self.defs.workspace.mounts[mount].file;
        let parsed = &self.defs.workspace.parsed[file.index()];
        let place = self.under(Place { module, mount, file, preference }, &parsed.conditions);
        self.pending.push((place, &parsed.items));
        place.preference
    }

    fn add_module(
        &mut self,
        krate: CrateId,
        parent: Option<ModuleId>,
        name: Option<Symbol>,
        preference: PreferenceId,
    ) -> ModuleId {
        let (names, globs) = Default::default();
        self.defs.modules.push(Module {
            krate,
            parent,
            name,
            names,
            globs,
            certain_imports: Vec::new(),
            preference,
            cfg_group: None,
            generated: false,
            declaration: ModuleDeclaration::default(),
        });
        ModuleId::new(self.defs.modules.len() - 1)
    }

    /// `mount` is the module's file, if it has one.
    fn add_child(
        &mut self,
        mut place: Place,
        name: Symbol,
        visibility: Visibility,
        declaration: ModuleDeclaration,
        mount: Option<MountId>,
    ) -> ModuleId {
        let krate = self.defs.modules[place.module].krate;
        let child = self.add_module(krate, Some(place.module), Some(name), place.preference);
        self.defs.modules[child].declaration = declaration;
        if let Some(mount) = mount {
            place.preference = self.mount(child, mount, place.preference);
            self.defs.modules[child].preference = place.preference;
        }
        self.bind(place, name, visibility, Binding::Item(Res::Module(child), Namespace::Type));
        child
    }

    fn bind(&mut self, place: Place, name: Symbol, visibility: Visibility, binding: Binding<'w>) {
        self.defs.declared_names.insert(name);
        let bindings = self.defs.modules[place.module].names.entry(name).or_default();
        bindings.push((visibility, binding, place.preference));
    }

    /// Binds an item, or the row that the settings give in its place.
    fn define(&mut self, place: Place, name: Symbol, item: &Item, res: Res, namespace: Namespace) {
        let path = self.defs.item_path(place.module, name);
        let res = if self.defs.models.is_declared(path) { self.defs.outside(path) } else { res };
        self.bind(place, name, item.visibility, Binding::Item(res, namespace));
    }

    fn mark_generated(&mut self, module: ModuleId, is_protobuf: bool) {
        let generators =
            &self.defs.workspace.crates[self.defs.modules[module].krate].build_dependencies;
        if is_protobuf
            || generators.iter().any(|package| self.defs.models.generates_protobuf(*package))
        {
            self.defs.modules[module].generated = true;
        }
    }

    /// By path, so that the order of `cfg_attr`s does not decide between them.
    fn linked(&self, place: Place, link: u32) -> Vec<MountId> {
        let workspace = self.defs.workspace;
        let children = workspace.mounts[place.mount].children.iter();
        let mut mounts: Vec<_> = children.filter(|it| it.0 == link).map(|it| it.1).collect();
        mounts.sort_by_key(|&mount| &workspace.files[workspace.mounts[mount].file].path);
        mounts
    }

    fn add_item(&mut self, place: Place, item: &'w Item) {
        let Place { module, file, preference, .. } = place;
        let visibility = item.visibility;
        match &item.kind {
            ItemKind::Function(syntax) => {
                let id = self.add_function(place, syntax, Owner::Module);
                self.define(place, syntax.name, item, Res::Function(id), Namespace::Value);
            }
            ItemKind::Adt(syntax) => {
                let id = self.add_adt(place, syntax, visibility);
                self.define(place, syntax.name, item, Res::Adt(id), Namespace::Type);
                if !syntax.is_enum {
                    self.define(place, syntax.name, item, Res::Adt(id), Namespace::Value);
                }
            }
            ItemKind::Impl(syntax) => {
                syntax
                    .macro_calls
                    .iter()
                    .for_each(|call| self.add_macro_call(place, call.name, call.range));
                let owner = Owner::Impl(ImplId::new(self.defs.impls.len()));
                let functions = self.add_functions(place, &syntax.functions, owner);
                let types = self.ranked(place, syntax.types.iter().map(|it| (it, &it.conditions)));
                let item = Impl { syntax, module, functions, of_trait: None, types, preference };
                self.defs.impls.push(item);
            }
            ItemKind::Trait(syntax) => {
                syntax
                    .macro_calls
                    .iter()
                    .for_each(|call| self.add_macro_call(place, call.name, call.range));
                let id = TraitId::new(self.defs.traits.len());
                let functions = self.add_functions(place, &syntax.functions, Owner::Trait(id));
                let (impls, supertraits, is_renamed) = Default::default();
                let visibility = item.visibility;
                let linked =
                    Trait { syntax, module, visibility, functions, impls, supertraits, is_renamed };
                self.defs.traits.push(linked);
                self.define(place, syntax.name, item, Res::Trait(id), Namespace::Type);
            }
            ItemKind::Alias { name, generics, ty } => {
                let id = AliasId::new(self.defs.aliases.len());
                self.defs.aliases.push(Alias { generics, ty, module });
                self.define(place, *name, item, Res::Alias(id), Namespace::Type);
            }
            ItemKind::Static(syntax) => {
                let id = StaticId::new(self.defs.statics.len());
                let initializer = syntax.initializer.as_deref();
                let initializer = initializer.map(|it| self.add_function(place, it, Owner::Module));
                if let Some(function) = initializer {
                    self.defs.functions[function].initializes = Some(id);
                }
                self.defs.statics.push(Static { syntax, initializer, module, file, visibility });
                self.define(place, syntax.name, item, Res::Static(id), Namespace::Value);
            }
            ItemKind::Use { path, name: Some(name) } => {
                self.bind(place, *name, visibility, Binding::Import(path));
                if item.conditions.is_empty() {
                    self.defs.modules[module].certain_imports.push((*name, path));
                }
            }
            ItemKind::Use { path, name: None } => {
                self.defs.modules[module].globs.push((visibility, path, preference))
            }
            ItemKind::ExternCrate { krate, name, macro_use } => {
                if *macro_use {
                    self.defs.macro_use_crates.entry(module).or_default().push(*name);
                }
                self.bind(place, *name, visibility, Binding::Crate(*krate));
            }
            ItemKind::InlineModule { name, items, declaration } => {
                let module = self.add_child(place, *name, visibility, *declaration, None);
                self.pending.push((Place { module, ..place }, items));
            }
            ItemKind::FileModule { name, link, declaration } => {
                let mounts = self.linked(place, *link);
                if mounts.is_empty() {
                    let absent = self.add_child(place, *name, visibility, *declaration, None);
                    self.mark_generated(absent, false);
                }
                for mount in mounts {
                    self.add_child(place, *name, visibility, *declaration, Some(mount));
                }
            }
            ItemKind::Include { link } => {
                let mounts = self.linked(place, *link);
                if mounts.is_empty() {
                    self.mark_generated(module, false);
                }
                for mount in mounts {
                    self.mount(module, mount, preference);
                }
            }
            ItemKind::Generated { is_protobuf } => self.mark_generated(module, *is_protobuf),
            ItemKind::MacroRules(syntax) => self.add_macro(place, syntax, item),
            ItemKind::MacroCall { name } => self.add_macro_call(place, *name, item.range),
        }
    }

    fn add_macro(&mut self, place: Place, syntax: &'w syntax::MacroDefinition, item: &Item) {
        let Place { module, file, .. } = place;
        let (id, krate) = (MacroId::new(self.defs.macros.len()), self.defs.modules[module].krate);
        self.defs.macros.push(Macro { syntax, module, file, offset: item.range.start });
        self.defs.macros_by_name.entry((krate, syntax.name)).or_default().push(id);
        if syntax.is_exported {
            let binding = Binding::Item(Res::Macro(id), Namespace::Macro);
            self.bind(
                Place { module: self.defs.roots[krate.index()], ..place },
                syntax.name,
                Visibility::Public,
                binding,
            );
        }
    }

    fn add_macro_call(&mut self, Place { module, file, .. }: Place, name: Symbol, range: Range) {
        self.defs.item_macro_calls.push(ItemMacroCall { name, module, file, range });
    }

    fn add_adt(&mut self, place: Place, syntax: &'w syntax::Adt, visibility: Visibility) -> AdtId {
        let adt = AdtId::new(self.defs.adts.len());
        let mut fields = Vec::new();
        for (variant, declared) in syntax.variants.iter().enumerate() {
            if syntax.is_enum {
                self.defs.variants_by_name.entry((adt, declared.name)).or_insert(variant);
            }
            let mut names = Vec::new();
            for field in &declared.fields {
                let id = FieldId::new(self.defs.fields.len());
                self.defs.fields.push(Field { syntax: field, adt, variant });
                names.push(((field.name, id), &field.conditions));
                fields.push(id);
            }
            for (name, id) in self.ranked(place, names.into_iter()) {
                self.defs.fields_by_name.entry((adt, variant, name)).or_insert(id);
            }
        }
        let Place { module, file, .. } = place;
        let declared = self.defs.models.data_origin(self.defs.item_path(module, syntax.name));
        // A crate of the workspace that is called `oci` has its own settings too.
        let declared = declared.filter(|&origin| origin != DataOrigin::Oci);
        let is_resource =
            syntax.derives.iter().any(|it| it.name() == names::CUSTOM_RESOURCE_DERIVE);
        let declared = declared.or(is_resource.then_some(DataOrigin::Kubernetes));
        let has_tags = syntax.variants.iter().flat_map(|variant| &variant.fields).any(|field| {
            names::PROTOBUF_FIELDS.contains(&field.name)
                || field.attributes.iter().any(|name| names::PROTOBUF_ATTRIBUTES.contains(name))
        });
        let data_origin = if has_tags { declared.or(Some(DataOrigin::Protobuf)) } else { declared };
        self.defs.adts.push(Adt { syntax, module, file, visibility, fields, data_origin });
        adt
    }

    fn add_functions(
        &mut self,
        place: Place,
        functions: &'w [syntax::Function],
        owner: Owner,
    ) -> Vec<FnId> {
        let mut ids: Vec<_> =
            functions.iter().map(|syntax| self.add_function(place, syntax, owner)).collect();
        ids.sort_by_key(|&id| &self.defs.preferences[self.defs.functions[id].preference]);
        ids
    }

    fn add_function(&mut self, place: Place, syntax: &'w syntax::Function, owner: Owner) -> FnId {
        let place = self.under(place, &syntax.conditions);
        let Place { mut module, file, preference, .. } = place;
        if let Some(earlier) = self.earlier {
            let id = self.numbering.add((module, owner, syntax.name), earlier);
            self.leave_vacant(place, id.index());
        }
        if !syntax.inner_items.is_empty() {
            let krate = self.defs.modules[module].krate;
            module = self.add_module(krate, Some(module), None, preference);
            self.pending.push((Place { module, ..place }, &syntax.inner_items));
        }
        let function = Function {
            syntax,
            module,
            file,
            owner,
            initializes: None,
            cfg_group: None,
            preference,
        };
        self.defs.functions.push(function);
        FnId::new(self.defs.functions.len() - 1)
    }
}
