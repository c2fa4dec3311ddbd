//! The names from outside crates, std included, that the code must recognize by spelling alone.
//! What a type or function does belongs in a `.table` file.

use crate::base::words::Words;

/// Names that match exactly.
#[derive(Clone, Copy)]
pub struct Names(&'static [&'static str]);

impl Names {
    pub fn contains(self, name: &str) -> bool {
        self.0.contains(&name)
    }

    /// Whether `name` starts with one of these.
    pub fn has_prefix_of(self, name: &str) -> bool {
        self.0.iter().any(|prefix| name.starts_with(prefix))
    }

    /// `name` without the first of these that it starts with.
    pub fn strip_prefix_of(self, name: &str) -> Option<&str> {
        self.0.iter().find_map(|prefix| name.strip_prefix(prefix))
    }

    pub fn all(self) -> &'static [&'static str] {
        self.0
    }
}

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

/// Whether a macro only stands for a constant or for tokens, so that nothing in it goes unseen.
pub fn hides_no_code(name: &str) -> bool {
    let places = Names(&["column", "file", "line", "module_path"]);
    let constants = Names(&["cfg", "concat", "env", "include_bytes", "include_str", "option_env"]);
    takes_no_code(name) || places.contains(name) || constants.contains(name)
}

/// Whether a macro's arguments are never code of the program that calls it.
pub fn takes_no_code(name: &str) -> bool {
    QUOTING_MACROS.contains(name) || name == "stringify"
}

pub const SERDE_ATTRIBUTE: &str = "serde";
// Suppression comments.

/// The words that mark test code in an attribute.
pub const TEST_MARKS: Names = Names(&["test", "bench", "rstest"]);

// Test support, and accepted hazards.

/// The `cfg`s that only a test run sets.
pub const TEST_SETTINGS: Names = Names(&["test", "doctest", "fuzzing", "loom", "kani"]);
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

// Name resolution and types.

pub const PRELUDE: Names = Names(&[
    "Option",
    "Result",
    "Vec",
    "String",
    "Box",
    "drop",
    "Clone",
    "Default",
    "ToOwned",
    "Iterator",
    "IntoIterator",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "Future",
]);
pub const NUMBER_TYPES: Names = Names(&[
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32",
    "f64", "char",
]);
pub const CLOSURE_TRAITS: Names =
    Names(&["Fn", "FnMut", "FnOnce", "AsyncFn", "AsyncFnMut", "AsyncFnOnce"]);
pub const FUTURE_TRAITS: Names = Names(&["Future", "IntoFuture"]);
pub const LENDING_TRAITS: Names = Names(&["AsRef", "AsMut", "Borrow", "BorrowMut"]);
pub const DEREF_TRAITS: Names = Names(&["Deref", "DerefMut"]);
/// How the name of an iterator trait ends, in std, rayon and others.
pub const ITERATOR_TRAITS: Words = Words("iterator");
/// Buffers whose type argument is an array of their elements.
pub const ARRAY_BUFFERS: Names = Names(&["SmallVec"]);
/// lock_api's locks, whose last type argument is their data.
pub const RAW_LOCK_WRAPPERS: Names = Names(&["Mutex", "RwLock", "ReentrantMutex"]);
/// Crates whose locks stand in for the real ones under a `cfg`.
pub const MODEL_CHECKERS: Names = Names(&["loom", "shuttle"]);
/// The crate that a type from a generated protobuf module is taken to belong to.
pub const GENERATED_PROTOBUF_CRATE: &str = "prost_types";
/// What marks a struct as generated by rust-protobuf, and by prost.
pub const PROTOBUF_FIELDS: Names = Names(&["special_fields", "cached_size"]);
pub const PROTOBUF_ATTRIBUTES: Names = Names(&["prost"]);

// Flow.

pub const SOME: &str = "Some";
pub const NONE: &str = "None";
pub const OK: &str = "Ok";
pub const ERR: &str = "Err";
pub const CLONE: &str = "clone";
pub const DEFAULT: &str = "default";
pub const COPY_TRAIT: &str = "Copy";
pub const DEFAULT_TRAIT: &str = "Default";
pub const ITER: &str = "iter";
pub const CONSUME_AN_ITERATOR: Names = Names(&[
    "extend",
    "from_iter",
    "par_extend",
    "splice",
    "join",
    "join_all",
    "try_join_all",
    "select_all",
    "collect_seq",
    "collect_map",
    "entries",
    "args",
    "envs",
]);
pub const BORROW: &str = "borrow";
pub const ONCE: &str = "once";
pub const FIRST: &str = "first";
pub const LAST: &str = "last";
pub const REV: &str = "rev";
pub const ENUMERATE: &str = "enumerate";
pub const CHAIN: &str = "chain";
pub const YIELD_THE_SAME: Names = Names(&["iter", "into_iter", "copied", "cloned", "as_slice"]);
pub const YIELD_THE_VALUES: Names = Names(&["values", "into_values"]);
pub const LOOK_UP_AN_ELEMENT: Names = Names(&["get"]);
pub const ADD_AT_THE_END: Names = Names(&["push", "push_back"]);
pub const LEAVE_THE_ELEMENTS: Names = Names(&[
    "get",
    "first",
    "last",
    "len",
    "is_empty",
    "contains_key",
    "keys",
    "values",
    "into_values",
    "iter",
    "into_iter",
    "as_slice",
    "clone",
    "reserve",
]);
pub const CONVERT_A_KEY: Names = Names(&["to_string", "to_owned", "into"]);
pub const COMPARE_ADDRESSES: Names = Names(&["eq", "ptr_eq", "addr_eq", "as_ptr"]);
pub const INTO_ITER: &str = "into_iter";
pub const TO_STRING: &str = "to_string";
pub const FMT: &str = "fmt";
pub const DISPLAY_TRAIT: &str = "Display";
pub const DEBUG_TRAIT: &str = "Debug";
/// The methods of `debug_struct` and its like that print their last argument.
pub const DEBUG_BUILDERS: Names = Names(&["field", "entry", "entries", "key", "value"]);
/// Each method that converts, with the one that it calls on the other type.
pub const CONVERSIONS: [(&str, &str); 2] = [("into", FROM), ("try_into", "try_from")];
pub const MAKE_AN_ERROR: Names = Names(&["ok_or", "ok_or_else", "map_err"]);
pub const FROM: &str = "from";
pub const DEREF_MUT_TRAIT: &str = "DerefMut";
/// Derives that make a struct dereference to a field, and the attributes that pick the field.
pub const DEREF_DERIVES: Names = Names(&["Deref", "Shrinkwrap"]);
pub const DEREF_ATTRIBUTES: Names = Names(&["deref", "target", "shrinkwrap"]);
pub const INTO_INNER: &str = "into_inner";
pub const TAKE: &str = "take";
/// What a call of a closure goes by, as in `Fn::call`.
pub const CALL_OPERATOR: &str = "call";
pub const UNWRAPS: Names = Names(&["unwrap", "expect"]);
/// Methods whose receiver wraps the type that is wanted of their result.
pub const KEEP_THE_PAYLOAD: Names =
    Names(&["unwrap", "expect", "context", "map_err", "with_context"]);
pub const TRANSPARENT_CONSTRUCTORS: Names = Names(&["AssertUnwindSafe"]);
pub const MAP_ENTRY_VARIANTS: Names = Names(&["Occupied", "Vacant"]);
/// Associated functions that return their own type, and those that make it out of nothing shared.
pub const CONSTRUCTORS: Names = Names(&["new", "default", "from"]);
pub const PLAIN_CONSTRUCTORS: Names = Names(&["new", "default"]);
/// Methods that mean the same on every type.
pub const UNIVERSAL_METHODS: Names = Names(&["clone", "to_owned", "to_string"]);
pub const EXTEND: &str = "extend";
pub const ADD_ONE_ELEMENT: Names = Names(&["push", "push_back", "push_front", "insert"]);
/// Prefixes: of a method that gives a view of its receiver, and of one that does not wait.
pub const VIEWS: Names = Names(&["as_"]);
pub const ATTEMPTS: Names = Names(&["try_"]);

/// Whether a method of std's is named for running its closure, as `or_insert_with` is.
pub fn runs_its_closure(method: &str) -> bool {
    method.ends_with("_with") || method.ends_with("_else")
}

/// The field that a getter of Kubernetes, OCI or protobuf data stands for.
pub fn field_of_getter(getter: &str) -> &str {
    match getter.strip_prefix("get_").or(getter.strip_suffix("_mut")).unwrap_or(getter) {
        "meta" => "metadata",
        field => field,
    }
}

/// The plain ways to take a lock or to borrow a cell.
pub const ACQUISITIONS: Names = Names(&["lock", "read", "write", "borrow", "borrow_mut"]);

/// Whether `--stats` takes a method without arguments for an acquisition, whatever its receiver.
pub fn is_acquisition(method: &str) -> bool {
    let verbs = Names(&["lock", "read", "write", "borrow", "acquire"]);
    let forms =
        Names(&["try", "blocking", "mut", "owned", "arc", "async", "upgradable", "recursive"]);
    method.split('_').any(|word| verbs.contains(word))
        && method.split('_').all(|word| verbs.contains(word) || forms.contains(word))
}

/// How the constructors of Kubernetes, OCI and protobuf data start.
pub const DATA_LOADERS: Words = Words("load decode parse");
/// How the types of those crates end that are not data.
pub const NOT_DATA_TYPES: Words = Words("builder client api server");
/// How the elements of a list or map in their data are reached.
pub const ELEMENT_LOOKUPS: Names = Names(&["get", "get_mut"]);
pub const END_ELEMENTS: Names = Names(&["first", "first_mut", "last", "last_mut"]);
pub const ALL_ELEMENTS: Names = Names(&["values", "values_mut", "into_values"]);
/// How the methods of their data start that compute something, rather than return a field.
pub const NOT_GETTERS: Words = Words(
    "build try to into parse write encode decode serialize validate save next lock read send recv \
     first last pop min max keys values collect connect run",
);

/// Checks that print their operands, and macros of any crate that are named like them.
pub const ASSERTION_MARK: &str = "assert";

// Locks and their order.

// Fixes that move guards.

pub const READ_LOCK: &str = "read";
pub const WRITE_LOCK: &str = "write";
pub const DROP: &str = "drop";
/// What takes a guard out of the result of a lock that can be poisoned.
pub const GUARD_UNWRAPS: Names = Names(&["unwrap", "expect", "unwrap_or_else"]);
pub const POISON_RECOVERY: &str = "into_inner";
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

/// The methods of a collection that are true when something is there, and when nothing is.
pub const PRESENCE_TESTS: Names = Names(&["contains_key", "contains"]);
pub const ABSENCE_TESTS: Names = Names(&["is_empty"]);

// Tasks and workers.

/// The macros by which code rejects its input, rather than state what cannot happen.
pub const REJECTING_MACROS: Names = Names(&["panic", "assert"]);

// Optional fields.

/// The form that gives no reason why the option is `Some`, unlike `expect`.
pub const BARE_UNWRAP: &str = "unwrap";
/// How the methods start that give another view of the same value.
pub const VIEW_PREFIXES: Names = Names(&["as_"]);
/// Other methods whose result is missing whenever their receiver is.
pub const KEEPS_ABSENCE: Names =
    Names(&["and_then", "cloned", "copied", "into_option", "ok_or", "ok_or_else", "context"]);
/// Methods that run their last closure only on a payload.
pub const PAYLOAD_READERS: Names =
    Names(&[MAP, AND_THEN, FILTER, IS_SOME_AND, IS_NONE_OR, "inspect", "map_or", "map_or_else"]);
pub const MAP: &str = "map";
pub const AND_THEN: &str = "and_then";
pub const IS_SOME_AND: &str = "is_some_and";
pub const IS_NONE_OR: &str = "is_none_or";
pub const PIN_SETTER: &str = "set";
pub const FILTER: &str = "filter";
pub const FLATTEN: &str = "flatten";
pub const ZIP: &str = "zip";
pub const SOME_IF_TRUE: Names = Names(&["then", "then_some"]);
/// Methods that give `None` for a key that is not there.
pub const LOOKUPS: Names = Names(&["get", "remove"]);
/// How the methods start that fill the vacant entry of a map, and the one that takes no value.
pub const ENTRY_FILLERS: Names = Names(&["or_insert"]);
pub const ENTRY_DEFAULT: &str = "or_default";
pub const FROM_TRAIT: &str = "From";
/// What the libraries call their ways to deserialize, beside those in the tables.
pub const DESERIALIZERS: Names = Names(&[
    "json",
    "into_json",
    "deserialize",
    "try_deserialize",
    "from_str",
    "from_slice",
    "from_reader",
    "from_value",
]);
pub const SERIALIZE_DERIVE: &str = "Serialize";
/// Methods that give a std `Option` by value, whatever kind of option they are called on.
pub const OPTION_SHARED_VIEW: &str = "as_ref";
pub const OPTION_MUTABLE_VIEWS: Names = Names(&["as_mut", "as_deref_mut"]);
pub const OPTION_TARGET_VIEW: &str = "as_deref";
/// Methods that give the same kind of option by value, and those that give a std `Option`.
pub const OPTION_COPIES: Names = Names(&["clone", "to_owned"]);
pub const OPTION_EXTRACTIONS: Names = Names(&["take", "cloned", "copied", "into_option"]);
pub const STD_OPTION: &str = "Option";
/// Methods that give a `bool`, for which `false` is a sensible answer about missing data.
pub const POSITIVE_TESTS: Names =
    Names(&["is_some", "contains", "contains_key", "starts_with", "ends_with"]);
/// Methods that need no `mut` on any well-known type, beside `READ_ONLY_METHODS`.
pub const SHARED_METHODS: Names = Names(&[
    "clone",
    "to_owned",
    "to_string",
    "as_ref",
    "as_deref",
    "as_str",
    "is_some",
    "is_none",
    "contains_key",
    "starts_with",
    "ends_with",
    "keys",
    "values",
]);
pub const FORMAT_MACRO: &str = "format";
/// Macros that evaluate each of their arguments once, in order, and show none of their text.
pub const EAGER_MACROS: Names = Names(&["format", "vec", "print", "println", "eprint", "eprintln"]);
/// The lists and maps of Kubernetes objects, which a server leaves out when they are empty.
pub const KUBERNETES_COLLECTIONS: Names = Names(&[
    "labels",
    "annotations",
    "finalizers",
    "owner_references",
    "conditions",
    "container_statuses",
    "init_container_statuses",
    "init_containers",
    "env",
    "ports",
    "taints",
    "tolerations",
    "volumes",
    "volume_mounts",
]);
/// The crates whose messages have std options, and those whose messages have their own.
pub const PROST_CRATES: Names = Names(&["prost", "prost_types", "tonic", "k8s_cri"]);
pub const RUST_PROTOBUF_CRATES: Names =
    Names(&["protobuf", "ttrpc", "containerd_shim", "containerd_shim_protos"]);
/// How the methods start that provide for a `None`.
pub const FALLBACK_PREFIXES: Names = Names(&["unwrap_or", "map_or", "ok_or"]);
/// The adaptor that one element is enough to satisfy.
pub const ANY_ELEMENT: &str = "any";
pub const DESERIALIZE_DERIVE: &str = "Deserialize";
pub const DEFAULT_DERIVE: &str = "Default";
/// The attributes under which the program, and not the input, may fill a field.
pub const SERDE_COMPUTED: Names = Names(&[
    "serde(default=)",
    "serde(skip)",
    "serde(skip_serializing)",
    "serde(skip_deserializing)",
]);
/// The optional fields of rust-protobuf, and how the accessors that it generates start.
pub const PROTOBUF_OPTIONS: Names = Names(&["MessageField", "SingularPtrField"]);
pub const PROTOBUF_INTO_OPTION: &str = ".into_option()";
pub const PROTOBUF_GETTER_PREFIXES: Names = Names(&["get_"]);
pub const PROTOBUF_SETTER_PREFIXES: Names = Names(&["set_", "mut_"]);
pub const PROTOBUF_PRESENCE_PREFIXES: Names = Names(&["has_"]);
/// kube's derive, its attribute, and where the type that it generates has its metadata from.
pub const CUSTOM_RESOURCE_DERIVE: &str = "CustomResource";
pub const CUSTOM_RESOURCE_ATTRIBUTE: &str = "kube";
pub const CUSTOM_RESOURCE_METADATA: Names = Names(&["kube", "core", OBJECT_METADATA_TYPE]);
/// What a Kubernetes server sets on every object, and where.
pub const OBJECT_IDENTITY_FIELDS: Words = Words("name namespace uid generation");
/// What it sets too, but not on a list.
pub const OBJECT_HISTORY_FIELDS: Names = Names(&["resource_version", "creation_timestamp"]);
pub const LIST_TYPE_SUFFIX: &str = "List";
pub const OBJECT_STATUS_FIELD: &str = "status";
pub const OBJECT_IDENTITY_GETTERS: Names = Names(&["namespace", "uid"]);
pub const OBJECT_METADATA_FIELD: &str = "metadata";
pub const OBJECT_METADATA_TYPE: &str = "ObjectMeta";

// Errors. A path starts with the name of its crate.

/// A crate whose error type takes any message.
#[derive(Debug, PartialEq, Eq)]
pub struct ReportCrate {
    pub name: &'static str,
    /// Those of its types that are the error.
    pub errors: &'static [&'static str],
    /// The macro that makes an error.
    pub constructor: &'static [&'static str],
    /// Each trait that turns an option into a result, with its method.
    pub extensions: &'static [(&'static str, &'static str)],
}

const EYRE_EXTENSIONS: &[(&str, &str)] =
    &[("OptionExt", "ok_or_eyre"), ("ContextCompat", "context")];
pub const REPORT_CRATES: &[ReportCrate] = &[
    ReportCrate {
        name: "anyhow",
        errors: &["Error"],
        constructor: &["anyhow", "anyhow"],
        extensions: &[("Context", "context")],
    },
    ReportCrate {
        name: "eyre",
        errors: &["Report", "Error", "ErrReport"],
        constructor: &["eyre", "eyre"],
        extensions: EYRE_EXTENSIONS,
    },
    ReportCrate {
        name: "color_eyre",
        errors: &["Report", "Error"],
        constructor: &["color_eyre", "eyre", "eyre"],
        extensions: EYRE_EXTENSIONS,
    },
];
/// The traits of any crate that give options a `context` method.
pub const OPTION_EXTENSIONS: Names = Names(&["Context", "ContextCompat", "OptionExt"]);
/// The macros that return a report from the function.
pub const BAILING_MACROS: Names = Names(&["bail", "ensure"]);
pub const STD_CRATE: &str = "std";
pub const IO_MODULE: &str = "io";
/// The crates whose `io::Error` is that of std.
pub const IO_CRATES: Names = Names(&["std", "tokio", "futures", "async_std"]);
pub const RESULT_TYPE: &str = "Result";
pub const ERROR_TYPE: &str = "Error";
pub const BOX_TYPE: &str = "Box";
pub const STRING_TYPE: &str = "String";
pub const STR_TYPE: &str = "str";
pub const THREAD_MARKERS: Names = Names(&["Send", "Sync"]);
pub const IO_ERROR: &[&str] = &["std", "io", "Error"];
pub const IO_ERROR_KIND: &[&str] = &["std", "io", "ErrorKind"];
pub const IO_INVALID_DATA: &str = "InvalidData";
pub const GRPC_CRATE: &str = "tonic";
pub const GRPC_STATUS: &str = "Status";
pub const GRPC_INVALID_ARGUMENT: &str = "invalid_argument";

// Sharing and collections.

pub const CLONE_TRAIT: &str = "Clone";
pub const VEC_MACRO: &str = "vec";
/// Macros whose output is a function's product, as a log's is not.
pub const PRINTING_MACROS: Names = Names(&["print", "println", "write", "writeln"]);
/// Also of a channel that carries one value.
pub const SEND: &str = "send";
/// The two ends of a queue.
pub const ENQUEUE: Names = Names(&["push_back"]);
pub const DEQUEUE: Names = Names(&["pop_front", "drain"]);
/// What the name of each sorting method contains.
pub const SORT_MARK: &str = "sort";
/// Methods that give a plain value for a collection's size.
pub const MEASURING_METHODS: Names = Names(&["len", "is_empty"]);
/// Methods that there is no point in calling on a collection that is known to be empty.
pub const SURVEYING_METHODS: Names =
    Names(&["len", "is_empty", "iter", "into_iter", "first", "last"]);
/// Methods that need no `mut` on a collection, and give no position that is of use in it later.
pub const READ_ONLY_METHODS: Names = Names(&[
    "len",
    "is_empty",
    "iter",
    "contains",
    "contains_key",
    "first",
    "last",
    "front",
    "back",
    "get",
    "keys",
    "values",
    "to_vec",
    "join",
    "concat",
    "chunks",
    "windows",
    "as_slice",
    "as_str",
]);
/// Functions and methods that only compute, on whatever type they are.
pub const PURE_CALLS: Names = Names(&[
    "clone",
    "to_owned",
    "to_string",
    "cmp",
    "partial_cmp",
    "total_cmp",
    "then",
    "then_with",
    "Reverse",
    "debug_struct",
    "debug_list",
    "field",
    "entries",
    "finish",
]);
/// Methods that give the whole of a list as a slice to change.
pub const SLICE_VIEWS: Names = Names(&["make_contiguous", "as_mut_slice"]);
/// How the reorderings start that give another order on each call, which is often their point.
pub const CYCLING_PREFIXES: Names = Names(&["rotate_", "shuffle"]);
/// The methods to read a lock's data with, best first, and those that the first two stand in for.
pub const READING_ACQUISITIONS: Names = Names(&["read", "borrow", "lock"]);
pub const WRITING_ACQUISITIONS: Names = Names(&["write", "borrow_mut"]);
pub const BORROW_TRAIT: &str = "Borrow";
pub const BORROW_MODULE_GLOB: &str = "borrow::*";
/// Those that are not among the `NUMBER_TYPES`.
pub const OTHER_PRIMITIVES: Names = Names(&["bool", "str"]);
pub const VEC_TYPE: &str = "Vec";
pub const NO_STD: &str = "no_std";
pub const NEW: &str = "new";
pub const INTO: &str = "into";
pub const COLLECT: &str = "collect";
/// The crates whose lists have `resize`, but may lack `resize_with`.
pub const WITHOUT_RESIZE_WITH: Names = Names(&["thin_vec"]);
/// The constructors of std's containers that run no code of the caller's.
pub const ALLOCATING_CONSTRUCTORS: Names = Names(&["new", "with_capacity"]);
/// Methods and macros whose result borrows nothing from their operands.
pub const OWNED_RESULTS: Names = Names(&["clone", "to_owned", "to_string", "into", "len"]);
pub const BUILDING_MACROS: Names = Names(&["vec", "format"]);

// Pointers.

/// The methods that tell how much a buffer can hold before it moves.
pub const CAPACITY_METHODS: Names = Names(&["capacity"]);
/// Prefixes of outside functions and methods that add to a buffer which is their first argument.
pub const WRITE_TO_A_BUFFER: Names = Names(&["write", "put", "to_writer", "serialize_into"]);
/// Those that add to a later argument.
pub const FILL_A_BUFFER: Names =
    Names(&["copy", "encode", "encode_length_delimited", "read_until", "write_to", "write_to_vec"]);
/// Outside calls, of types that are not modelled, whose result borrows from their first argument.
pub const BORROWING_CALLS: Names = Names(&[
    "Borrowed",
    "from_ptr",
    "from_bytes_with_nul",
    "from_bytes_with_nul_unchecked",
    "from_bytes_until_nul",
]);
/// Its name in the tables.
pub const NON_NULL: &str = "NonNull";
/// Methods that give a few bytes, however large their receiver is.
pub const FIXED_SIZE_BYTES: Names = Names(&["to_be_bytes", "to_le_bytes", "to_ne_bytes"]);
/// Calls of known size, whatever they are given.
pub const SIZES_OF_TYPES: Names = Names(&["size_of", "align_of"]);
/// Methods that make a pointer out of a buffer or another pointer, and do nothing else.
pub const POINTER_STEPS: Names =
    Names(&["as_ptr", "as_mut_ptr", "add", "offset", "cast", "cast_mut", "cast_const"]);
/// The method that borrows a collection to go through it.
pub const SHARED_ITERATION: &str = "iter";
