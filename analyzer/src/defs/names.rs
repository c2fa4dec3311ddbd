//! Resolves paths through modules, imports, globs and dependencies.

use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::preference::PreferenceId;
use super::res::{Binding, Namespace, Res};
use super::{Defs, ModuleId, TraitId, alternatives, globs};
use crate::base::{Edition, Symbol, with_room_on_stack};
use crate::models::{ItemPath, names};
use crate::syntax::macros::CRATE_PREFIX;
use crate::syntax::{NamePath, Visibility};

type Query = (ModuleId, Symbol, Namespace);

/// By query, and whether it sees private items; without them, only absence is kept. It holds only
/// whole answers, so that no result depends on which thread asked first.
pub(super) type Cache = DashMap<(Query, bool), Option<Res>, FxBuildHasher>;

/// The queries that one lookup has led to. An open one reads as `None`, which ends cycles.
#[derive(Default)]
struct Search {
    asked: FxHashMap<(Query, bool), Option<Res>>,
}

struct Resolver<'d, 'w> {
    defs: &'d Defs<'w>,
    /// Present while a name is followed through imports.
    search: Option<Search>,
    /// How many lookups had to follow imports. Only their answers depend on what is open.
    followed: usize,
}

impl Defs<'_> {
    pub fn resolve(&self, module: ModuleId, path: &NamePath, namespace: Namespace) -> Option<Res> {
        self.resolve_segments(module, path.global, &path.segments, namespace)
    }

    pub fn resolve_segments(
        &self,
        module: ModuleId,
        global: bool,
        segments: &[Symbol],
        namespace: Namespace,
    ) -> Option<Res> {
        Resolver { defs: self, search: None, followed: 0 }.walk(module, global, segments, namespace)
    }

    /// The trait that a path names, if it is one of the project's.
    pub fn own_trait(&self, module: ModuleId, path: &NamePath) -> Option<TraitId> {
        match self.resolve(module, path, Namespace::Type)? {
            Res::Trait(id) => Some(id),
            _ => None,
        }
    }

    pub(super) fn outside(&self, path: ItemPath) -> Res {
        self.models.family(path).map_or(Res::Outside(path), Res::Family)
    }
}

impl Resolver<'_, '_> {
    fn walk(
        &mut self,
        module: ModuleId,
        global: bool,
        segments: &[Symbol],
        last: Namespace,
    ) -> Option<Res> {
        let namespace =
            |index: usize| if index + 1 == segments.len() { last } else { Namespace::Type };
        let mut res = self.first_segment(module, global, *segments.first()?, namespace(0))?;
        for (index, &name) in segments.iter().enumerate().skip(1) {
            res = self.member(res, name, namespace(index))?;
        }
        Some(res)
    }

    fn first_segment(
        &mut self,
        module: ModuleId,
        global: bool,
        name: Symbol,
        namespace: Namespace,
    ) -> Option<Res> {
        let root = self.defs.roots[self.defs.modules[module].krate.index()];
        match name.as_str() {
            "crate" => return Some(Res::Module(root)),
            "self" => return Some(Res::Module(self.named_module(module))),
            "super" => return self.parent_module(module),
            "Self" => return None,
            name if let Some(number) = name.strip_prefix(CRATE_PREFIX) => {
                return Some(Res::Module(*self.defs.roots.get(number.parse::<usize>().ok()?)?));
            }
            _ => {}
        }
        let mut scope = if global { None } else { Some(module) };
        while let Some(current) = scope {
            if let Some(res) = self.lookup((current, name, namespace)) {
                return Some(res);
            }
            // Only the items inside a body also see the names around them.
            let block = Some(&self.defs.modules[current]).filter(|it| it.name.is_none());
            if block.is_some() && self.imports_from_out_of_view(current, name, namespace) {
                return None;
            }
            scope = block.and_then(|block| block.parent);
        }
        let is_lower = name.starts_with(char::is_lowercase);
        let from_root = self.defs.edition(module) == Edition::E2015
            || is_lower
                && self.defs.modules[root].names.get(&name).is_some_and(|bindings| {
                    bindings.iter().any(|(_, binding, _)| matches!(binding, Binding::Crate(_)))
                });
        if from_root && let Some(res) = self.lookup((root, name, namespace)) {
            return Some(res);
        }
        if names::PRELUDE.contains(&name) {
            return Some(self.defs.outside(ItemPath::root(Symbol::from("std")).child(name)));
        }
        match namespace {
            Namespace::Type if is_lower => {
                self.module_through_glob(module, name).or(Some(self.dependency(module, name)))
            }
            Namespace::Type => self.data_through_glob(module, name),
            Namespace::Value | Namespace::Macro => None,
        }
    }

    /// Such a `use` still hides a function of that name around its block.
    fn imports_from_out_of_view(
        &mut self,
        block: ModuleId,
        name: Symbol,
        namespace: Namespace,
    ) -> bool {
        let mut bindings = self.defs.modules[block].names.get(&name).into_iter().flatten();
        namespace == Namespace::Value
            && bindings.any(|(_, binding, _)| matches!(binding, Binding::Import(_)))
            && self.lookup((block, name, Namespace::Type)).is_none()
            && self.lookup((block, name, Namespace::Macro)).is_none()
    }

    fn named_module(&self, mut module: ModuleId) -> ModuleId {
        while let (None, Some(parent)) =
            (self.defs.modules[module].name, self.defs.modules[module].parent)
        {
            module = parent;
        }
        module
    }

    fn parent_module(&self, module: ModuleId) -> Option<Res> {
        let parent = self.defs.modules[self.named_module(module)].parent?;
        Some(Res::Module(self.named_module(parent)))
    }

    fn dependency(&self, module: ModuleId, name: Symbol) -> Res {
        let krate = self.defs.modules[module].krate;
        if name == "self" {
            return Res::Module(self.defs.roots[krate.index()]);
        }
        let dependencies = &self.defs.workspace.crates[krate].dependencies;
        let declared = dependencies.iter().find(|dependency| dependency.name == name);
        let package = match declared {
            Some(it) if it.local.is_some() || !self.defs.models.describes_crate(name) => it.package,
            Some(it) if self.defs.models.describes_crate(it.package) => it.package,
            // `tokio = { package = "madsim-tokio" }` stands in for the crate whose name it takes.
            _ => name,
        };
        match declared.and_then(|dependency| dependency.local) {
            // The table knows more about a vendored lock than its source would reveal.
            Some(local) if !self.defs.models.describes_crate(package) => {
                Res::Module(self.defs.roots[local.index()])
            }
            _ => Res::Outside(ItemPath::root(self.defs.models.crate_name(package))),
        }
    }

    fn generated_item(name: Symbol) -> Res {
        Res::Outside(ItemPath::root(Symbol::from(names::GENERATED_PROTOBUF_CRATE)).child(name))
    }

    /// As `mpsc` is after `use std::sync::*`.
    fn module_through_glob(&mut self, module: ModuleId, name: Symbol) -> Option<Res> {
        if !names::MODULES_OF_SYNC.contains(&name) {
            return None;
        }
        let mut globs = self.defs.modules[self.named_module(module)].globs.iter();
        globs.find_map(|(_, path, _)| match path.segments[..] {
            [krate, last] if last == names::SYNC_MODULE && krate != name => {
                let Res::Outside(path) = self.dependency(module, krate) else { return None };
                Some(Res::Outside(path.child(last).child(name)))
            }
            _ => None,
        })
    }

    /// As `collections` is in a crate that stands in for std with `pub use std::*`.
    fn module_of_std_through_glob(&self, module: ModuleId, name: Symbol) -> Option<Res> {
        if !names::MODULES_OF_STD.contains(&name) {
            return None;
        }
        let std = ItemPath::root(Symbol::from("std"));
        let mut globs = self.defs.modules[module].globs.iter();
        let is_std = |krate| self.dependency(module, krate) == Res::Outside(std);
        let has_glob = globs.any(|(_, path, _)| matches!(path.segments[..], [it] if is_std(it)));
        has_glob.then(|| Res::Outside(std.child(name)))
    }

    /// A type that nothing else explains, in a module that imports outside data by glob.
    fn data_through_glob(&mut self, module: ModuleId, name: Symbol) -> Option<Res> {
        let module = self.named_module(module);
        let mut found = None;
        // Only a type's name gets here, and no such name is asked for in turn.
        let is_type = |name: &Symbol| !name.starts_with(char::is_lowercase);
        if !is_type(&name) {
            return None;
        }
        let globs = self.defs.modules[module].globs.iter();
        for (_, path, _) in globs.filter(|(_, path, _)| !path.segments.iter().any(is_type)) {
            match self.walk(module, path.global, &path.segments, Namespace::Type)? {
                Res::Module(target) if self.defs.modules[target].generated => {
                    found = Some(Self::generated_item(name));
                }
                Res::Module(target) if target != module && self.defs.is_within(module, target) => {
                    found = found.or_else(|| self.data_through_glob(target, name));
                }
                Res::Outside(path) if names::has_no_data(path.krate, path.name) => {}
                Res::Outside(path) => {
                    self.defs.models.data_origin(path)?;
                    found = Some(Res::Outside(path.child(name)));
                }
                _ => {}
            }
        }
        found
    }

    fn member(&mut self, of: Res, name: Symbol, namespace: Namespace) -> Option<Res> {
        let defs = self.defs;
        match of {
            Res::Module(module) if name == "super" => self.parent_module(module),
            Res::Module(module) => {
                let group = defs.modules[module].cfg_group.as_deref();
                group
                    .unwrap_or(&[module])
                    .iter()
                    .filter_map(|&module| self.lookup((module, name, namespace)))
                    .reduce(|a, b| alternatives::common(defs, a, b))
                    .or_else(|| {
                        self.defs.modules[module].generated.then(|| Self::generated_item(name))
                    })
                    .or_else(|| self.data_through_glob(module, name))
                    .or_else(|| self.module_of_std_through_glob(module, name))
            }
            Res::Adt(id) => self.defs.variant(id, name).map(|index| Res::Variant(id, index)),
            Res::Outside(path) => Some(self.defs.outside(path.child(name))),
            _ => None,
        }
    }

    fn lookup(&mut self, query: Query) -> Option<Res> {
        let module = &self.defs.modules[query.0];
        match module.names.get(&query.1).map(|bindings| &bindings[..]) {
            Some([(_, Binding::Item(res, namespace), _)]) if *namespace == query.2 => {
                return Some(*res);
            }
            None if module.globs.is_empty() => return None,
            _ => {}
        }
        self.followed += 1;
        if self.search.is_some() {
            return self.search(query, true);
        }
        if let Some(known) = self.defs.resolved.get(&(query, true)) {
            return *known;
        }
        self.search = Some(Search::default());
        let res = self.search(query, true);
        self.defs.resolved.insert((query, true), res);
        if let Some(search) = self.search.take() {
            self.remember_absence(query, &search);
        }
        res
    }

    /// A name that is nowhere to be found is missing from each module on the way too.
    fn remember_absence(&self, (_, name, namespace): Query, search: &Search) {
        let same_name =
            search.asked.iter().filter(|((asked, _), _)| (asked.1, asked.2) == (name, namespace));
        if same_name.clone().all(|(_, res)| res.is_none()) {
            for (key, _) in same_name.filter(|(key, _)| self.keeps_absence(**key)) {
                self.defs.resolved.insert(*key, None);
            }
        }
    }

    fn keeps_absence(&self, ((module, ..), sees_private): (Query, bool)) -> bool {
        !sees_private || self.defs.modules[module].globs.len() >= globs::MANY
    }

    fn search(&mut self, query: Query, private: bool) -> Option<Res> {
        let key = (query, private);
        if let Some(known) = self.search.as_ref()?.asked.get(&key) {
            return *known;
        }
        if self.keeps_absence(key) && self.defs.resolved.get(&key).is_some_and(|it| it.is_none()) {
            return None;
        }
        self.search.as_mut()?.asked.insert(key, None);
        let follow = || self.bound(query, private).or_else(|| self.globbed(query, private));
        let res = with_room_on_stack(follow);
        self.search.as_mut()?.asked.insert(key, res);
        res
    }

    fn bound(&mut self, query: Query, private: bool) -> Option<Res> {
        let (defs, (module, name, namespace)) = (self.defs, query);
        let bindings = defs.modules[module].names.get(&name)?;
        // After `use ui::screen; fn screen() {}` the import can only be a module or a macro.
        let is_taken = |import: PreferenceId| {
            bindings.iter().any(|&(_, binding, item)| {
                matches!(binding, Binding::Item(_, declared) if declared == namespace)
                    && namespace != Namespace::Macro
                    && [item, import].contains(&defs.modules[module].preference)
            })
        };
        (bindings.iter())
            .filter(|(visibility, ..)| private || *visibility != Visibility::Private)
            .filter_map(|&(_, binding, preference)| match binding {
                Binding::Item(res, declared) if declared == namespace => Some(res),
                Binding::Crate(krate) if namespace == Namespace::Type => {
                    Some(self.dependency(module, krate))
                }
                Binding::Import(path) if !is_taken(preference) => {
                    self.import(module, path, namespace)
                }
                _ => None,
            })
            .reduce(|a, b| alternatives::common(defs, a, b))
    }

    fn import(&mut self, module: ModuleId, path: &NamePath, namespace: Namespace) -> Option<Res> {
        // `pub(crate) use name;` is how a macro gets a path.
        if let (Namespace::Macro, &[name]) = (namespace, &*path.segments)
            && let Some(res) = self.defs.macro_in_textual_scope(module, u32::MAX, name)
        {
            return Some(res);
        }
        let from_root = path.global || self.defs.edition(module) == Edition::E2015;
        self.walk(module, from_root, &path.segments, namespace)
    }

    /// What a module's globs import from, the preferred first.
    fn glob_sources(&mut self, module: ModuleId, private: bool) -> Vec<Res> {
        let (defs, mut sources) = (self.defs, Vec::new());
        for &(visibility, path, preference) in &defs.modules[module].globs {
            if (private || visibility != Visibility::Private)
                && let Some(source) = self.import(module, path, Namespace::Type)
            {
                // The `cfg` may be on the glob, or only inside its module.
                let mut unmet = defs.preferences[preference].unmet;
                if let Res::Module(target) = source {
                    unmet += defs.preferences[defs.modules[target].preference].unmet;
                }
                sources.push((unmet, source));
            }
        }
        sources.sort_by_key(|&(unmet, _)| unmet);
        sources.into_iter().map(|(_, source)| source).collect()
    }

    fn globbed(&mut self, query: Query, private: bool) -> Option<Res> {
        let (defs, (module, name, namespace)) = (self.defs, query);
        let declared = self.defs.declared_names.contains(&name);
        if !declared && name.starts_with(char::is_lowercase) && namespace == Namespace::Type {
            return None;
        }
        let is_wide = defs.modules[module].globs.len() >= globs::MANY;
        let kept = is_wide.then(|| defs.glob_indexes.get(&(module, private))).flatten();
        if let Some(index) = kept.map(|it| Arc::clone(&it)) {
            return self.provided(query, &index.candidates(name), &index.sources);
        }
        let followed = self.followed;
        let sources = self.glob_sources(module, private);
        if is_wide && followed == self.followed {
            let index = globs::Index::new(defs, sources.clone());
            defs.glob_indexes.insert((module, private), Arc::new(index));
        }
        self.provided(query, &sources, &sources)
    }

    /// `candidates` are those of the `sources` that may have the name themselves.
    fn provided(&mut self, query: Query, candidates: &[Res], sources: &[Res]) -> Option<Res> {
        let (defs, (module, name, namespace)) = (self.defs, query);
        let has_it = |source: &&Res| match **source {
            Res::Module(target) => defs.modules[target].names.contains_key(&name),
            Res::Outside(path) => defs.models.family(path.child(name)).is_some(),
            _ => false,
        };
        let mut provide = |source: &Res| match *source {
            Res::Module(target) => {
                self.search((target, name, namespace), self.defs.is_within(module, target))
            }
            Res::Adt(id) => self.defs.variant(id, name).map(|index| Res::Variant(id, index)),
            Res::Outside(path) if path.name.is_none_or(|module| module != "prelude") => {
                let path = path.child(name);
                match namespace {
                    Namespace::Type => self.defs.models.family(path).map(Res::Family),
                    Namespace::Macro => None,
                    Namespace::Value => self.defs.models.function(path).map(|_| Res::Outside(path)),
                }
            }
            _ => None,
        };
        // Two modules that both have the name are alternatives under `cfg`.
        let nearest = candidates
            .iter()
            .filter(has_it)
            .filter_map(&mut provide)
            .reduce(|a, b| alternatives::common(defs, a, b));
        nearest.or_else(|| sources.iter().find_map(provide))
    }
}
