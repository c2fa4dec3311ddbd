//! Macros, attributes, comments and `cfg`s.

use super::Names;
use crate::base::words::Words;

// Syntax.

pub const CFG_IF: &str = "cfg_if";
pub const CFG_SELECT: &str = "cfg_select";
/// What is set in a release build for 64-bit x86 Linux, apart from features.
pub const DEFAULT_CFG: Names = Names(&[
    "true",
    "unix",
    "panic=unwind",
    "target_arch=x86_64",
    "target_endian=little",
    "target_env=gnu",
    "target_family=unix",
    "target_feature=fxsr",
    "target_feature=sse",
    "target_feature=sse2",
    "target_has_atomic=8",
    "target_has_atomic=16",
    "target_has_atomic=32",
    "target_has_atomic=64",
    "target_has_atomic=ptr",
    "target_os=linux",
    "target_pointer_width=64",
    "target_vendor=unknown",
]);
pub const SELECT_MACROS: Names = Names(&["select", "select_biased"]);
pub const JSON_MACRO: &str = "json";
pub const QUOTING_MACROS: Names = Names(&["quote", "quote_spanned", "parse_quote"]);
pub const LAZY_TYPES: Names = Names(&["Lazy", "LazyLock"]);
pub const STATIC_MACROS: Names = Names(&["lazy_static", "thread_local"]);
/// Of C and C++ files, which binding generators take through `include!`.
pub const HEADER_EXTENSIONS: Names = Names(&["h", "hh", "hpp", "hxx", "cuh", "c", "cc", "cpp"]);
pub const GENERATED_INCLUDES: Names = Names(&["include_proto"]);
/// Those of any edition that a field can be named after, with `r#`.
pub const KEYWORDS: Words = Words(
    "abstract as async await become box break const continue do dyn else enum extern false final \
     fn for gen if impl in let loop macro match mod move mut override priv pub ref return static \
     struct trait true try type typeof unsafe unsized use virtual where while yield",
);
/// Crates whose macros are taken from the tables, also when their source is in the workspace.
pub const CRATES_OF_MODELLED_MACROS: Names = Names(&[
    "std",
    "core",
    "alloc",
    "anyhow",
    "eyre",
    "futures",
    "futures_util",
    "futures_core",
    "log",
    "serde_json",
    "slog",
    "tokio",
    "tracing",
]);

/// Whether the lowering knows a macro's syntax, whoever defines it. By convention, one named
/// `cfg_…` puts its items under a `cfg`.
pub fn is_built_in_macro(name: &str) -> bool {
    SELECT_MACROS.contains(name)
        || STATIC_MACROS.contains(name)
        || GENERATED_INCLUDES.contains(name)
        || name == "include"
        || name.starts_with("cfg_")
}

pub const INCLUDED_FILES: Names = Names(&["include_bytes", "include_str"]);

/// Whether a macro only stands for a constant or for tokens, so that nothing in it goes unseen.
pub fn hides_no_code(name: &str) -> bool {
    let places = Names(&["column", "file", "line", "module_path"]);
    let constants = Names(&["cfg", "concat", "env", "option_env"]);
    takes_no_code(name) || [places, constants, INCLUDED_FILES].iter().any(|it| it.contains(name))
}

/// Whether a macro's arguments are never code of the program that calls it.
pub fn takes_no_code(name: &str) -> bool {
    QUOTING_MACROS.contains(name) || name == "stringify"
}

pub const KEYED_ATTRIBUTES: Names =
    Names(&["serde", "arg", "clap", "structopt", "validate", "garde"]);
// Suppression comments.

/// The words that mark test code in an attribute.
pub const TEST_MARKS: Names = Names(&["test", "bench", "rstest"]);

// Test support, and accepted hazards.

/// The `cfg`s that only a test run sets.
pub const TEST_SETTINGS: Names =
    Names(&["test", "doctest", "testing", "with_testing", "fuzzing", "loom", "kani"]);
pub const CLIPPY: &str = "clippy";
/// A `cfg` and an older feature.
pub const SET_BY_CLIPPY: Names = Names(&["clippy", "cargo-clippy"]);
/// Clippy's lints for a guard across an `.await`. The second of each is for configured types.
pub const AWAIT_HOLDING_LOCK: &[&str] = &["await_holding_lock", "await_holding_invalid_type"];
pub const AWAIT_HOLDING_CELL: &[&str] =
    &["await_holding_refcell_ref", "await_holding_invalid_type"];
pub const RELOCK_IN_IF_LET: &[&str] = &["if_let_mutex"];
pub const REPEATED_HANDLE: &[&str] = &["rc_clone_in_vec_init"];

/// Clippy's lints for the panic of the method with this name.
pub fn lints_for_unwrapping(method: &str) -> &'static [&'static str] {
    if method == "expect" { &["expect_used"] } else { &["unwrap_used"] }
}
pub const DEAD_CODE: &str = "dead_code";
