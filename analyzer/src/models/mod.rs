//! What outside types and functions do, as a table of data.

pub mod names;
mod parse;
mod row;
mod user;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use row::{Actions, Class, DataOrigin, Family, LockKind, Mode, Operator, Row, Term};
pub use user::{BUILTIN_LOCKS, LockForm, LockMethod, Locking, UserModels};

use crate::base::Symbol;

const TABLES: [&str; 6] = [
    include_str!("core.table"),
    include_str!("collections.table"),
    include_str!("locks.table"),
    include_str!("tasks.table"),
    include_str!("libraries.table"),
    include_str!("services.table"),
];

/// An item's crate, its name, and the segment between them that comes last. Re-exports make the
/// rest of a path unreliable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemPath {
    pub krate: Symbol,
    pub parent: Option<Symbol>,
    pub name: Option<Symbol>,
}

impl ItemPath {
    pub fn root(krate: Symbol) -> Self {
        Self { krate, parent: None, name: None }
    }

    pub fn child(self, name: Symbol) -> Self {
        if self.name.is_none() && names::REEXPORTED_CRATES.contains(&name) {
            return Self::root(name);
        }
        Self { krate: self.krate, parent: self.name, name: Some(name) }
    }

    fn parse(text: &str) -> Self {
        let mut segments = text.trim_start_matches("::").split("::");
        let krate = segments.next().unwrap_or_default().replace('-', "_");
        segments.map(Symbol::from).fold(Self::root(Symbol::from(&krate)), Self::child)
    }

    fn in_any_module(self) -> Option<Self> {
        let in_type = self.parent.is_some_and(|parent| parent.starts_with(char::is_uppercase));
        (!in_type).then_some(Self { parent: None, ..self })
    }
}

/// The families that the analysis itself builds values of, or asks for.
#[derive(Clone, Copy)]
pub struct Known {
    pub any: Family,
    pub macros: Family,
    pub number: Family,
    pub boolean: Family,
    pub pointer: Family,
    pub non_null: Family,
    pub runtime: Family,
    pub option: Family,
    pub result: Family,
    pub future: Family,
    pub stream: Family,
    pub iterator: Family,
    pub slice: Family,
    pub text: Family,
    pub string: Family,
    pub vec: Family,
    pub weak: Family,
    pub cell: Family,
    pub lazy: Family,
    pub as_ref: Family,
    pub thread_local: Family,
}

#[derive(Default)]
pub struct Models {
    names: FxHashMap<Symbol, Family>,
    /// By family, as are the constructors.
    methods: Vec<FxHashMap<Symbol, Arc<Row>>>,
    constructors: Vec<FxHashMap<Symbol, Arc<Row>>>,
    types: FxHashMap<ItemPath, Family>,
    functions: FxHashMap<ItemPath, Arc<Row>>,
    crate_aliases: FxHashMap<Symbol, Symbol>,
    origins: FxHashMap<ItemPath, DataOrigin>,
    generators: FxHashSet<Symbol>,
    described_crates: FxHashSet<Symbol>,
    /// The paths that came from `UserModels`, which may name the project's own items.
    declared: FxHashSet<ItemPath>,
    /// By the names of their owner and their own, which is all that an outside type keeps.
    declared_methods: FxHashMap<(Symbol, Symbol), Arc<Row>>,
    described_locks: FxHashSet<Family>,
    releases: FxHashSet<Symbol>,
}

impl Models {
    pub fn new(user: &UserModels) -> Self {
        let mut models = Self::default();
        TABLES.iter().for_each(|table| models.read(table));
        models.described_crates = models.types.keys().map(|path| path.krate).collect();
        models.add_user_rows(user);
        models
    }

    fn read(&mut self, table: &str) {
        let mut current = None;
        for line in table.replace("\r\n", "\n").replace("\\\n", " ").lines().map(str::trim) {
            let words: Vec<&str> = line.split_whitespace().collect();
            match words[..] {
                [] | ["#", ..] => {}
                ["crate", name, ref others @ ..] => {
                    self.crate_aliases.extend(
                        others.iter().map(|&other| (Symbol::from(other), Symbol::from(name))),
                    );
                }
                ["origin", origin, ref paths @ ..] => {
                    let origin = parse::origin(origin);
                    self.origins.extend(paths.iter().map(|path| (ItemPath::parse(path), origin)));
                }
                ["generators", ref crates @ ..] => {
                    self.generators.extend(crates.iter().copied().map(Symbol::from));
                }
                ["functions"] => current = None,
                ["type", name, ref rest @ ..] => current = Some(self.add_family(name, rest)),
                ["like", parent] => {
                    let (Some(family), parent) = (current, self.named(parent.into())) else {
                        panic!("model table: `like` outside a type");
                    };
                    for rows in [&mut self.methods, &mut self.constructors] {
                        let inherited = rows[parent.index as usize].clone();
                        rows[family.index as usize].extend(inherited);
                    }
                }
                _ => self.add_row(current, line),
            }
        }
    }

    fn add_family(&mut self, name: &str, words: &[&str]) -> Family {
        let (paths, class): (Vec<&str>, Vec<&str>) = words.iter().partition(|w| w.contains("::"));
        let family = self.new_family(name, parse::class(&class));
        self.types.extend(paths.iter().map(|path| (ItemPath::parse(path), family)));
        family
    }

    fn new_family(&mut self, name: &str, class: Class) -> Family {
        let family = Family { index: self.methods.len() as u16, class };
        self.methods.push(FxHashMap::default());
        self.constructors.push(FxHashMap::default());
        self.names.insert(name.into(), family);
        family
    }

    fn add_row(&mut self, family: Option<Family>, line: &str) {
        let (names, row) = parse::row(line);
        let row = Arc::new(row);
        for name in names {
            let row = Arc::clone(&row);
            match (family.map(|family| family.index as usize), name.strip_prefix("::")) {
                (Some(index), Some(name)) => self.constructors[index].insert(name.into(), row),
                (Some(index), None) => self.methods[index].insert(name.into(), row),
                (None, _) => self.functions.insert(ItemPath::parse(name), row),
            };
        }
    }

    pub fn known(&self) -> Known {
        let named = |name: &str| self.named(name.into());
        Known {
            any: named("Any"),
            macros: named("Macros"),
            number: named("Number"),
            boolean: named("Bool"),
            pointer: named("Pointer"),
            non_null: named("NonNull"),
            runtime: named("Runtime"),
            option: named("Option"),
            result: named("Result"),
            future: named("Future"),
            stream: named("Stream"),
            iterator: named("Iter"),
            slice: named("Slice"),
            text: named("Str"),
            string: named("String"),
            vec: named("Vec"),
            weak: named("Weak"),
            cell: named("Cell"),
            lazy: named("Lazy"),
            as_ref: named("AsRef"),
            thread_local: named("ThreadLocal"),
        }
    }

    /// The family that the table itself calls `name`.
    pub fn named(&self, name: Symbol) -> Family {
        *self.names.get(&name).unwrap_or_else(|| panic!("model table: unknown type `{name}`"))
    }

    /// What the table calls a family.
    pub fn name_of(&self, family: Family) -> Symbol {
        let named = self.names.iter().find(|(_, other)| **other == family);
        named.map(|(name, _)| *name).unwrap_or_default()
    }

    /// Whether this is a lock whose acquisitions return a `Result`.
    pub fn can_poison(&self, family: Family) -> bool {
        ["StdMutex", "StdRwLock"].iter().any(|name| self.named(Symbol::from(name)) == family)
    }

    pub fn is_pool(&self, family: Family) -> bool {
        self.named(Symbol::from("ThreadPool")) == family
    }

    pub fn is_condvar(&self, family: Family) -> bool {
        ["Condvar", "PlainCondvar"].iter().any(|name| self.named(Symbol::from(name)) == family)
    }

    /// Whether awaiting a value of this type receives from a one-shot channel.
    pub fn is_signal(&self, family: Family) -> bool {
        self.named(Symbol::from("Signal")) == family
    }

    /// Whether a framework gives every handler that asks for this type the same value.
    pub fn is_extractor(&self, family: Family) -> bool {
        ["State", "AxumState", "ActixData"]
            .iter()
            .any(|name| self.named(Symbol::from(name)) == family)
    }

    /// Whether this holds a whole value that a store replaces.
    pub fn is_swap(&self, family: Family) -> bool {
        ["ArcSwap", "ArcSwapOption"].iter().any(|name| self.named(Symbol::from(name)) == family)
    }

    /// Whether this type holds what a web framework has deserialized.
    pub fn is_request_body(&self, family: Family) -> bool {
        self.named(Symbol::from("RequestBody")) == family
    }

    /// Whether this type holds a message of gRPC.
    pub fn carries_message(&self, family: Family) -> bool {
        ["Request", "Streaming"].iter().any(|name| self.named(Symbol::from(name)) == family)
    }

    /// The name under which the table lists a package.
    pub fn crate_name(&self, package: Symbol) -> Symbol {
        self.crate_aliases.get(&package).copied().unwrap_or(package)
    }

    pub fn describes_crate(&self, package: Symbol) -> bool {
        self.described_crates.contains(&self.crate_name(package))
    }

    pub fn generates_protobuf(&self, package: Symbol) -> bool {
        self.generators.contains(&package)
    }

    /// Whether the settings describe this item, in place of its source.
    pub fn is_declared(&self, path: ItemPath) -> bool {
        !self.declared.is_empty()
            && (self.declared.contains(&path)
                || path.in_any_module().is_some_and(|path| self.declared.contains(&path)))
    }

    pub fn family(&self, path: ItemPath) -> Option<Family> {
        self.types.get(&path).or_else(|| self.types.get(&path.in_any_module()?)).copied()
    }

    pub fn function(&self, path: ItemPath) -> Option<&Row> {
        let row = self.functions.get(&path).or_else(|| self.functions.get(&path.in_any_module()?));
        row.map(|row| &**row)
    }

    pub fn method(&self, family: Family, name: Symbol) -> Option<&Row> {
        self.methods[family.index as usize].get(&name).map(|row| &**row)
    }

    pub fn constructor(&self, family: Family, name: Symbol) -> Option<&Row> {
        self.constructors[family.index as usize].get(&name).map(|row| &**row)
    }

    pub fn data_origin(&self, path: ItemPath) -> Option<DataOrigin> {
        [None, path.name, path.parent]
            .into_iter()
            .find_map(|name| self.origins.get(&ItemPath { krate: path.krate, parent: None, name }))
            .copied()
    }

    /// The guard that a lock of this kind yields.
    pub fn guard(&self, kind: LockKind, mode: Mode) -> Family {
        let mode = if mode == Mode::Write { Mode::Write } else { Mode::Read };
        let guards = self.names.values().filter(|family| family.class == Class::Guard(kind, mode));
        *guards.min_by_key(|family| family.index).expect("model table: a guard for each lock kind")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(models: &Models, term: &Term) -> usize {
        let all = |terms: &[Term]| terms.iter().map(|term| check(models, term)).sum::<usize>();
        let missing = |name| usize::from(!models.names.contains_key(name));
        match term {
            Term::Wrap(name, terms) => missing(name) + all(terms),
            Term::Channel(sender, receiver) => missing(sender) + missing(receiver),
            Term::Own(terms) | Term::Tuple(terms) | Term::Either(terms) => all(terms),
            Term::Apply(_, term) => check(models, term),
            _ => 0,
        }
    }

    #[test]
    fn every_term_names_a_described_type() {
        let models = Models::new(&UserModels::default());
        let tables = models.methods.iter().chain(&models.constructors);
        for row in tables.flat_map(|rows| rows.values()).chain(models.functions.values()) {
            for term in row.passes.iter().chain(&row.result) {
                assert_eq!(check(&models, term), 0, "{term:?}");
            }
        }
    }

    #[test]
    fn every_lock_offered_in_settings_is_described() {
        let models = Models::new(&UserModels::default());
        for (lock, _) in BUILTIN_LOCKS {
            let family = models.family(ItemPath::parse(lock));
            assert!(family.is_some_and(|family| family.class.is_lock()), "{lock}");
        }
    }
}
