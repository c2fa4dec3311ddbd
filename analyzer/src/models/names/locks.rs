//! Locks, tasks, and the fixes that move guards.

use super::Names;

// Fixes that move guards.

pub const READ_LOCK: &str = "read";
pub const WRITE_LOCK: &str = "write";
pub const DROP: &str = "drop";
/// What takes a guard out of the result of a lock that can be poisoned.
pub const GUARD_UNWRAPS: Names = Names(&["unwrap", "expect", "unwrap_or_else"]);
/// How the methods start that mean one thing on a guard, and another on its data.
pub const GUARD_CONVERSIONS: Names = Names(&["deref", "into_"]);
/// The method that borrows the value of a `DashMap` reference.
pub const SHARD_VALUE: &str = "value";
pub const PAYLOAD_COPIES: Names = Names(&["cloned", "copied"]);
pub const MUTABLE_SUFFIX: &str = "_mut";
pub const SHARED_ITERATORS: Names = Names(&["iter", "keys", "values"]);
/// Methods of the tables that need no `mut` on any type that has them.
pub const INSPECTING_METHODS: Names = Names(&[
    "len",
    "is_empty",
    "contains",
    "contains_key",
    "get",
    "first",
    "front",
    "back",
    "iter",
    "keys",
    "values",
    "clone",
    "to_vec",
    "to_owned",
    "to_string",
    "is_some",
    "is_none",
    "as_ref",
    "as_str",
    "min",
    "max",
    "saturating_add",
    "saturating_sub",
    "wrapping_add",
    "checked_add",
    "checked_sub",
]);
/// Macros that only borrow their arguments, and keep no borrow.
pub const FORMATTING_MACROS: Names = Names(&[
    "format", "print", "println", "eprint", "eprintln", "write", "writeln", "panic", "trace",
    "debug", "info", "warn", "error",
]);
/// Of those, the ones whose first argument is written to.
pub const WRITING_MACROS: Names = Names(&["write", "writeln"]);
pub const COMPARING_MACROS: Names = Names(&["assert_eq", "assert_ne"]);
/// The family of the atomics that counting does not overflow.
pub const WIDE_ATOMIC: &str = "WideAtomic";
pub const ATOMIC_ADD: &str = "fetch_add";
pub const ATOMIC_SUBTRACT: &str = "fetch_sub";
/// Given `true`, these give what the flag was before.
pub const SETS_A_FLAG: Names = Names(&["swap", "fetch_or"]);
pub const EXCHANGES: Names = Names(&["compare_exchange", "compare_exchange_weak"]);

/// The method of an atomic that applies an operator.
pub fn atomic_update(operator: &str) -> Option<&'static str> {
    match operator {
        "+" => Some(ATOMIC_ADD),
        "-" => Some(ATOMIC_SUBTRACT),
        "|" => Some("fetch_or"),
        "&" => Some("fetch_and"),
        "^" => Some("fetch_xor"),
        _ => None,
    }
}

/// The ordering of one operation that stands for a load and a store.
pub fn combined_ordering(load: &str, store: &str) -> Option<&'static str> {
    match (load, store) {
        ("SeqCst", _) | (_, "SeqCst") => Some("SeqCst"),
        ("Acquire", "Release") => Some("AcqRel"),
        ("Acquire", "Relaxed") => Some("Acquire"),
        ("Relaxed", "Release") => Some("Release"),
        _ => None,
    }
}

// Checks and later acts.

pub const KEYS: &str = "keys";
/// Methods that give an iterator over all of a collection, and those that pick one of its items.
pub const WALK_ALL: Names = Names(&["iter", "iter_mut", KEYS, "values", "values_mut"]);
pub const PICK_AN_ITEM: Names =
    Names(&["next", "next_back", "last", "max", "min", "max_by_key", "min_by_key"]);
/// The methods of a collection that are true when something is there, and when nothing is.
pub const PRESENCE_TESTS: Names = Names(&["contains_key", "contains"]);
pub const ABSENCE_TESTS: Names = Names(&["is_empty"]);

// Tasks and workers.

/// The macros by which code rejects its input, rather than state what cannot happen.
pub const REJECTING_MACROS: Names = Names(&["panic", "assert"]);

// Threads.

pub const MAIN: &str = "main";
/// Of the calls on a handle, the one that only returns once its thread has ended.
pub const JOIN: &str = "join";
/// How the methods start that make a parallel iterator, and the calls that run closures at once.
pub const PARALLEL_PREFIXES: Names = Names(&["par_", "into_par_"]);
pub const PARALLEL_CALLS: Names = Names(&["join", "join_context", "broadcast"]);
/// Gives its closure a handle of the value that the closure has yet to make.
pub const NEW_CYCLIC: &str = "new_cyclic";
/// Words before a function's name that let another language or a framework call it.
pub const ENTRY_MARKS: Names = Names(&[
    "command",
    "ctor",
    "delete",
    "endpoint",
    "export_name",
    "extern",
    "get",
    "handler",
    "napi",
    "no_mangle",
    "oai",
    "patch",
    "post",
    "put",
    "pyfunction",
    "route",
    "tool",
    "wasm_bindgen",
]);
pub const FETCH_ADD: &str = "fetch_add";
pub const LAZY_PROBE: &str = "get";
pub const UPGRADE: &str = "upgrade";
pub const COMPARE_AND_SWAP: Names = Names(&["compare_exchange", "compare_exchange_weak"]);
pub const COUNTING_METHODS: Names = Names(&["len", "count"]);
/// The crates with locks and tasks that other crates export whole, as in `rocket::tokio`.
pub const REEXPORTED_CRATES: Names =
    Names(&["arc_swap", "dashmap", "once_cell", "parking_lot", "rayon", "tokio"]);
/// The `Some` of what a `DashMap`'s `try_get` gives.
pub const TRY_PRESENT: &str = "Present";
pub const PHANTOM_DATA: &str = "PhantomData";
pub const DEREFERENCING_TRAITS: Names = Names(&["Deref", "DerefMut"]);
/// How the methods start that release a lock whose guard was forgotten.
pub const UNLOCKING_BY_FORCE: Names = Names(&["force_unlock", "force_read_", "force_write_"]);
