//! Resolves paths through modules, imports, globs and dependencies.

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{AdtId, AliasId, FnId, ModuleId, Program, StaticId, TraitId};
use crate::Symbol;
use crate::models::{Class, Family, ItemPath};
use crate::source::Edition;
use crate::syntax::{NamePath, TypeRef, Visibility};
use crate::words::is_one_of;

/// How many imports one lookup follows in a row.
const MAX_DEPTH: usize = 4096;

const PRELUDE: &str = "Option Result Vec String Box drop Clone Default ToOwned Iterator \
    IntoIterator DoubleEndedIterator ExactSizeIterator Future";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    Value,
}

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Res {
    Module(ModuleId),
    Adt(AdtId),
    Variant(AdtId, usize),
    Trait(TraitId),
    Alias(AliasId),
    Function(FnId),
    Static(StaticId),
    Family(Family),
    Outside(ItemPath),
    /// Has definitions under several `cfg`s that share nothing.
    Ambiguous,
}

#[derive(Clone, Copy)]
pub(super) enum Binding<'w> {
    Item(Res, Namespace),
    Import(&'w NamePath),
    Crate(Symbol),
}

type Query = (ModuleId, Symbol, Namespace);

/// By query, and whether it sees private items; without them, only absence is kept. It holds only
/// whole answers, so that no result depends on which thread asked first.
pub(super) type Cache = DashMap<(Query, bool), Option<Res>, FxBuildHasher>;

/// One lookup. A query that is still open reads as `None`, which ends cycles.
#[derive(Default)]
struct Search {
    asked: FxHashMap<(Query, bool), Option<Res>>,
    depth: usize,
    was_cut: bool,
}

impl Program<'_> {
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
        self.walk(module, global, segments, namespace, &mut None)
    }

    fn walk(
        &self,
        module: ModuleId,
        global: bool,
        segments: &[Symbol],
        last: Namespace,
        search: &mut Option<Search>,
    ) -> Option<Res> {
        let namespace =
            |index: usize| if index + 1 == segments.len() { last } else { Namespace::Type };
        let mut res =
            self.first_segment(module, global, *segments.first()?, namespace(0), search)?;
        for (index, &name) in segments.iter().enumerate().skip(1) {
            res = self.member(res, name, namespace(index), search)?;
        }
        Some(res)
    }

    fn first_segment(
        &self,
        module: ModuleId,
        global: bool,
        name: Symbol,
        namespace: Namespace,
        search: &mut Option<Search>,
    ) -> Option<Res> {
        let root = self.roots[self.modules[module].krate.index()];
        match name.as_str() {
            "crate" => return Some(Res::Module(root)),
            "self" => return Some(Res::Module(self.named_module(module))),
            "super" => return self.parent_module(module),
            "Self" => return None,
            _ => {}
        }
        let mut scope = (!global).then_some(module);
        while let Some(current) = scope {
            if let Some(res) = self.lookup((current, name, namespace), search) {
                return Some(res);
            }
            scope = self.modules[current].parent.filter(|_| self.modules[current].name.is_none());
        }
        let is_lower = name.starts_with(char::is_lowercase);
        let from_root = self.edition(module) == Edition::E2015
            || is_lower
                && self.modules[root].names.get(&name).is_some_and(|bindings| {
                    bindings.iter().any(|(_, binding)| matches!(binding, Binding::Crate(_)))
                });
        if from_root && let Some(res) = self.lookup((root, name, namespace), search) {
            return Some(res);
        }
        if is_one_of(&name, PRELUDE) && (is_lower == (name == "drop")) {
            return Some(self.outside(ItemPath::root(Symbol::from("std")).child(name)));
        }
        match namespace {
            Namespace::Type if is_lower => Some(self.dependency(module, name)),
            Namespace::Type => self.data_through_glob(module, name, search),
            Namespace::Value => None,
        }
    }

    fn named_module(&self, mut module: ModuleId) -> ModuleId {
        while let (None, Some(parent)) = (self.modules[module].name, self.modules[module].parent) {
            module = parent;
        }
        module
    }

    fn parent_module(&self, module: ModuleId) -> Option<Res> {
        let parent = self.modules[self.named_module(module)].parent?;
        Some(Res::Module(self.named_module(parent)))
    }

    fn dependency(&self, module: ModuleId, name: Symbol) -> Res {
        let krate = self.modules[module].krate;
        if name == "self" {
            return Res::Module(self.roots[krate.index()]);
        }
        let dependencies = &self.workspace.crates[krate].dependencies;
        let declared = dependencies.iter().find(|dependency| dependency.name == name);
        let package = declared.map_or(name, |dependency| dependency.package);
        match declared.and_then(|dependency| dependency.local) {
            // The table knows more about a vendored lock than its source would reveal.
            Some(local) if !self.models.describes_crate(package) => {
                Res::Module(self.roots[local.index()])
            }
            _ => Res::Outside(ItemPath::root(self.models.crate_name(package))),
        }
    }

    pub(super) fn outside(&self, path: ItemPath) -> Res {
        self.models.family(path).map_or(Res::Outside(path), Res::Family)
    }

    fn generated_item(name: Symbol) -> Res {
        Res::Outside(ItemPath::root(Symbol::from("prost_types")).child(name))
    }

    /// A type that nothing else explains, in a module that imports outside data by glob.
    fn data_through_glob(
        &self,
        module: ModuleId,
        name: Symbol,
        search: &mut Option<Search>,
    ) -> Option<Res> {
        let module = self.named_module(module);
        let mut found = None;
        // Only a type's name gets here, and no such name is asked for in turn.
        let is_type = |name: &Symbol| !name.starts_with(char::is_lowercase);
        let globs = self.modules[module].globs.iter().filter(|_| is_type(&name));
        for (_, path) in globs.filter(|(_, path)| !path.segments.iter().any(is_type)) {
            match self.walk(module, path.global, &path.segments, Namespace::Type, search)? {
                Res::Module(target) if self.modules[target].generated => {
                    found = Some(Self::generated_item(name));
                }
                Res::Module(target) if target != module && self.is_within(module, target) => {
                    found = found.or_else(|| self.data_through_glob(target, name, search));
                }
                Res::Outside(path) => {
                    self.models.origin(path)?;
                    found = Some(Res::Outside(path.child(name)));
                }
                _ => {}
            }
        }
        found
    }

    fn member(
        &self,
        of: Res,
        name: Symbol,
        namespace: Namespace,
        search: &mut Option<Search>,
    ) -> Option<Res> {
        match of {
            Res::Module(module) if name == "super" => self.parent_module(module),
            Res::Module(module) => {
                let definitions =
                    std::iter::once(module).chain(self.modules[module].twins.iter().copied());
                definitions
                    .filter_map(|module| self.lookup((module, name, namespace), search))
                    .reduce(|a, b| self.shared(a, b))
                    .or_else(|| self.modules[module].generated.then(|| Self::generated_item(name)))
                    .or_else(|| self.data_through_glob(module, name, search))
            }
            Res::Adt(id) => self.variant(id, name).map(|index| Res::Variant(id, index)),
            Res::Outside(path) => Some(self.outside(path.child(name))),
            _ => None,
        }
    }

    pub fn variant(&self, adt: AdtId, name: Symbol) -> Option<usize> {
        self.variants_by_name.get(&(adt, name)).copied()
    }

    fn lookup(&self, query: Query, search: &mut Option<Search>) -> Option<Res> {
        let module = &self.modules[query.0];
        match module.names.get(&query.1).map(|bindings| &bindings[..]) {
            Some([(_, Binding::Item(res, namespace))]) if *namespace == query.2 => {
                return Some(*res);
            }
            None if module.globs.is_empty() => return None,
            _ => {}
        }
        if search.is_some() {
            return self.search(query, true, search);
        }
        if let Some(known) = self.resolved.get(&(query, true)) {
            return *known;
        }
        let mut search = Some(Search::default());
        let res = self.search(query, true, &mut search);
        self.resolved.insert((query, true), res);
        if let Some(search) = search.filter(|search| !search.was_cut) {
            // A name that is nowhere to be found is missing from each module on the way too.
            let same_name = || {
                search
                    .asked
                    .iter()
                    .filter(|((asked, _), _)| (asked.1, asked.2) == (query.1, query.2))
            };
            if same_name().all(|(_, res)| res.is_none()) {
                same_name().filter(|((_, private), _)| !private).for_each(|(key, _)| {
                    self.resolved.insert(*key, None);
                });
            }
        }
        res
    }

    fn search(&self, query: Query, private: bool, search: &mut Option<Search>) -> Option<Res> {
        let state = search.as_mut()?;
        if let Some(known) = state.asked.get(&(query, private)) {
            return *known;
        }
        if !private && self.resolved.contains_key(&(query, false)) {
            return None;
        }
        if state.depth == MAX_DEPTH {
            state.was_cut = true;
            return None;
        }
        state.asked.insert((query, private), None);
        state.depth += 1;
        let res =
            self.bound(query, private, search).or_else(|| self.globbed(query, private, search));
        let state = search.as_mut()?;
        state.depth -= 1;
        state.asked.insert((query, private), res);
        res
    }

    fn bound(&self, query: Query, private: bool, search: &mut Option<Search>) -> Option<Res> {
        let (module, name, namespace) = query;
        let bindings = self.modules[module].names.get(&name)?.iter();
        bindings
            .filter(|(visibility, _)| private || *visibility != Visibility::Private)
            .filter_map(|(_, binding)| match *binding {
                Binding::Item(res, declared) => (declared == namespace).then_some(res),
                Binding::Crate(krate) => {
                    (namespace == Namespace::Type).then(|| self.dependency(module, krate))
                }
                Binding::Import(path) => self.import(module, path, namespace, search),
            })
            .reduce(|a, b| self.shared(a, b))
    }

    fn import(
        &self,
        module: ModuleId,
        path: &NamePath,
        namespace: Namespace,
        search: &mut Option<Search>,
    ) -> Option<Res> {
        let from_root = path.global || self.edition(module) == Edition::E2015;
        self.walk(module, from_root, &path.segments, namespace, search)
    }

    /// What two definitions of one name have in common.
    fn shared(&self, a: Res, b: Res) -> Res {
        match (a, b) {
            _ if a == b => a,
            // Calls and lookups go on to the twins.
            (Res::Function(x), Res::Function(y)) if self.functions[x].twins.contains(&y) => a,
            (Res::Module(x), Res::Module(y)) if self.modules[x].twins.contains(&y) => a,
            (Res::Family(x), Res::Family(y)) if x.class == y.class => {
                // Unwrapping a plain guard is tolerated; using a `Result` as a guard is not.
                let poisons = matches!(x.class, Class::Lock(_)) && self.lock_can_poison(x);
                if poisons { b } else { a }
            }
            (Res::Family(x), Res::Family(y)) if matches!((x.class, y.class), (Class::Guard(_, a), Class::Guard(_, b)) if a == b) => {
                a
            }
            // A derive macro is often imported under the name of a type or trait.
            (Res::Outside(_), Res::Outside(_)) => a,
            // Code that compiles with a lock and with a thin wrapper uses both alike.
            (Res::Family(_), _) if self.is_thin_wrapper(b) => a,
            (_, Res::Family(_)) if self.is_thin_wrapper(a) => b,
            (Res::Adt(_), Res::Adt(_)) if self.is_thin_wrapper(a) && self.is_thin_wrapper(b) => a,
            (Res::Alias(x), Res::Alias(y))
                if self.alias_target(x).is_some()
                    && self.alias_target(x) == self.alias_target(y) =>
            {
                a
            }
            _ => Res::Ambiguous,
        }
    }

    fn is_thin_wrapper(&self, res: Res) -> bool {
        match res {
            Res::Adt(id) => {
                self.adts[id].fields.len() <= 2 && !self.adts[id].syntax.generics.params.is_empty()
            }
            Res::Outside(path) => path.krate == "loom" || path.krate == "shuttle",
            _ => false,
        }
    }

    fn alias_target(&self, alias: AliasId) -> Option<Symbol> {
        match self.aliases[alias].ty {
            TypeRef::Path(path) => path.segments.last().copied(),
            _ => None,
        }
    }

    fn lock_can_poison(&self, family: Family) -> bool {
        ["StdMutex", "StdRwLock"].iter().any(|name| self.models.named(Symbol::from(name)) == family)
    }

    fn globbed(&self, query: Query, private: bool, search: &mut Option<Search>) -> Option<Res> {
        let (module, name, namespace) = query;
        let declared = self.declared_names.contains(&name);
        if !declared && name.starts_with(char::is_lowercase) && namespace == Namespace::Type {
            return None;
        }
        let globs = self.modules[module]
            .globs
            .iter()
            .filter(|(visibility, _)| private || *visibility != Visibility::Private);
        let sources: Vec<Res> = globs
            .filter_map(|(_, path)| self.import(module, path, Namespace::Type, search))
            .collect();
        let has_it = |source: &&Res| match **source {
            Res::Module(target) => self.modules[target].names.contains_key(&name),
            Res::Outside(path) => self.models.family(path.child(name)).is_some(),
            _ => false,
        };
        let mut provide = |source: &Res| match *source {
            Res::Module(target) => {
                self.search((target, name, namespace), self.is_within(module, target), search)
            }
            Res::Adt(id) => self.variant(id, name).map(|index| Res::Variant(id, index)),
            Res::Outside(path) if path.name.is_none_or(|module| module != "prelude") => {
                let path = path.child(name);
                match namespace {
                    Namespace::Type => self.models.family(path).map(Res::Family),
                    Namespace::Value => self.models.function(path).map(|_| Res::Outside(path)),
                }
            }
            _ => None,
        };
        // Two modules that both have the name are alternatives under `cfg`.
        let nearest = sources
            .iter()
            .filter(has_it)
            .take(4)
            .filter_map(&mut provide)
            .reduce(|a, b| self.shared(a, b));
        nearest.or_else(|| sources.iter().find_map(provide))
    }

    /// Whether code in `module` sees the private items of `outer`.
    pub fn is_within(&self, module: ModuleId, outer: ModuleId) -> bool {
        std::iter::successors(Some(module), |&id| self.modules[id].parent).any(|id| id == outer)
    }
}
