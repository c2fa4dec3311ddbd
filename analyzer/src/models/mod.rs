//! What outside types and functions do.

/// A project's own rows for the model table. Each entry is a path such as `my_crate::sync::Lock`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UserModels {
    /// A lock type, and the built-in lock that it behaves like, such as `parking_lot::Mutex`.
    pub locks: Vec<(String, String)>,
    /// Pointer types whose clones share their target, like `Arc`.
    pub handles: Vec<String>,
    /// Functions that run their last argument on another thread or task.
    pub spawns: Vec<String>,
    /// Types, modules or crates whose optional fields come from outside the program.
    pub specs: Vec<String>,
}

/// The built-in locks that a project's own lock can be declared to behave like.
pub fn builtin_locks() -> Vec<&'static str> {
    vec!["std::sync::Mutex", "parking_lot::Mutex", "parking_lot::RwLock", "tokio::sync::Mutex"]
}
