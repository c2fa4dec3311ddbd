//! Turns what a project's settings describe into rows.

use std::sync::Arc;

use super::{Actions, Class, DataOrigin, Family, ItemPath, LockKind, Mode, Models, Row, parse};
use crate::base::Symbol;

/// A project's own rows for the model table. Each entry is a path such as `my_crate::sync::Lock`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UserModels {
    /// A lock type, and the built-in lock that it behaves like, such as `parking_lot::Mutex`.
    pub locks: Vec<(String, String)>,
    pub lock_methods: Vec<LockMethod>,
    /// Pointer types whose clones share their target, like `Arc`.
    pub handles: Vec<String>,
    /// Functions and methods that run their last argument on another thread or task.
    pub spawns: Vec<String>,
    /// Types, modules or crates whose optional fields come from outside the program.
    pub specs: Vec<String>,
}

/// One method of a lock that has its own names for them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockMethod {
    pub lock: String,
    /// The built-in lock that waits in the same way.
    pub like: String,
    pub name: String,
    pub form: LockForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockForm {
    /// Waits, and returns a guard.
    Guard(Mode),
    /// Returns a guard unless it would have to wait.
    Try(Mode),
    /// Holds the lock while its closure runs.
    With(Mode),
    /// A method of the guard that ends it.
    Release,
}

impl LockForm {
    pub const NAMES: [(&str, Self); 7] = [
        ("write", Self::Guard(Mode::Write)),
        ("read", Self::Guard(Mode::Read)),
        ("try-write", Self::Try(Mode::Write)),
        ("try-read", Self::Try(Mode::Read)),
        ("with-write", Self::With(Mode::Write)),
        ("with-read", Self::With(Mode::Read)),
        ("release", Self::Release),
    ];

    pub fn mode(self) -> Option<Mode> {
        match self {
            Self::Guard(mode) | Self::Try(mode) | Self::With(mode) => Some(mode),
            Self::Release => None,
        }
    }
}

/// How a built-in lock can be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locking {
    Exclusive,
    ReadOrWrite,
    ByKey,
}

/// The built-in locks that a project's own lock can be declared to behave like.
pub const BUILTIN_LOCKS: [(&str, Locking); 11] = [
    ("std::sync::Mutex", Locking::Exclusive),
    ("std::sync::RwLock", Locking::ReadOrWrite),
    ("std::cell::RefCell", Locking::ReadOrWrite),
    ("parking_lot::Mutex", Locking::Exclusive),
    ("parking_lot::RwLock", Locking::ReadOrWrite),
    ("parking_lot::ReentrantMutex", Locking::Exclusive),
    ("tokio::sync::Mutex", Locking::Exclusive),
    ("tokio::sync::RwLock", Locking::ReadOrWrite),
    ("spin::Mutex", Locking::Exclusive),
    ("spin::RwLock", Locking::ReadOrWrite),
    ("dashmap::DashMap", Locking::ByKey),
];

impl Models {
    pub(super) fn add_user_rows(&mut self, user: &UserModels) {
        let handles = user.handles.iter().map(|path| (path, "std::sync::Arc"));
        for (path, like) in user.locks.iter().map(|(path, like)| (path, &**like)).chain(handles) {
            if let Some(family) = self.family(ItemPath::parse(like)) {
                for path in self.declare(path) {
                    self.types.insert(path, family);
                }
            }
        }
        user.lock_methods.iter().for_each(|method| self.add_lock_method(method));
        let spawn = Arc::new(parse::row("-> Task(ran) ! spawns").1);
        for path in &user.spawns {
            self.declare_function(path, &spawn);
        }
        for path in &user.specs {
            let path = ItemPath::parse(path);
            self.origins.insert(ItemPath { parent: None, ..path }, DataOrigin::Declared);
        }
    }

    /// The path as written, and as it reads from wherever the item is defined.
    fn declare(&mut self, path: &str) -> Vec<ItemPath> {
        let path = ItemPath::parse(path);
        let paths: Vec<_> = std::iter::once(path).chain(path.in_any_module()).collect();
        self.declared.extend(&paths);
        paths
    }

    fn declare_function(&mut self, path: &str, row: &Arc<Row>) {
        for path in self.declare(path) {
            self.functions.insert(path, Arc::clone(row));
            if let (Some(owner), Some(name)) = (path.parent, path.name) {
                self.declared_methods.insert((owner, name), Arc::clone(row));
            }
        }
    }

    /// The type itself is not declared, so one whose source is in view keeps it.
    fn add_lock_method(&mut self, method: &LockMethod) {
        let Some(like) = self.family(ItemPath::parse(&method.like)) else { return };
        let Class::Lock(kind) = like.class else { return };
        let name = Symbol::from(&method.name);
        let Some(mode) = method.form.mode() else {
            self.releases.insert(name);
            return;
        };
        let text = match method.form {
            LockForm::With(_) => "|&mut target(guard)| -> ran ! calls",
            LockForm::Try(_) => "-> Option(guard) ! tries",
            _ if self.can_poison(like) => "-> Result(guard)",
            _ => "-> guard",
        };
        let mut row = parse::row(text).1;
        row.described = Some(kind);
        row.locks = Some(if kind == LockKind::Reentrant { Mode::Recursive } else { mode });
        if kind == LockKind::Async && !row.actions.contains(Actions::TRIES) {
            row.actions |= Actions::ASYNC;
        }
        let (row, family) = (Arc::new(row), self.family_of_described(&method.lock, kind));
        self.declare_function(&format!("{}::{name}", method.lock), &row);
        self.methods[family.index as usize].insert(name, row);
    }

    fn family_of_described(&mut self, path: &str, kind: LockKind) -> Family {
        if let Some(&family) = self.names.get(&Symbol::from(path)) {
            return family;
        }
        let family = self.new_family(path, Class::Lock(kind));
        let path = ItemPath::parse(path);
        self.types.extend(std::iter::once(path).chain(path.in_any_module()).map(|it| (it, family)));
        self.described_locks.insert(family);
        family
    }

    /// Whether the settings give this lock methods of its own.
    pub fn is_described_lock(&self, family: Family) -> bool {
        self.described_locks.contains(&family)
    }

    pub fn has_described_locks(&self) -> bool {
        !self.described_locks.is_empty()
    }

    /// Whether the settings say that a guard's method of this name ends it.
    pub fn releases_described_guard(&self, method: Symbol) -> bool {
        self.releases.contains(&method)
    }

    /// What the settings say of a method whose definition is not in view.
    pub fn declared_method(&self, owner: Symbol, name: Symbol) -> Option<&Row> {
        self.declared_methods.get(&(owner, name)).map(|row| &**row)
    }
}
