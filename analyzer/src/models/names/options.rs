//! Optional fields, and the errors that their fixes return.

use super::Names;
use crate::base::Symbol;
use crate::base::words::Words;

// Optional fields.

/// The form that gives no reason why the option is `Some`, unlike `expect`.
pub const BARE_UNWRAP: &str = "unwrap";
/// The views of an option. Another, such as `as_object`, makes an option of a value that is none.
pub const OPTION_VIEWS: Names =
    Names(&["as_ref", "as_mut", "as_deref", "as_deref_mut", "as_pin_ref", "as_pin_mut"]);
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
pub const TAKE_IF: &str = "take_if";
pub const FLATTEN: &str = "flatten";
pub const ZIP: &str = "zip";
pub const SOME_IF_TRUE: Names = Names(&["then", "then_some"]);
/// Methods that give `None` for a key that is not there.
pub const LOOKUPS: Names = Names(&["get", "remove"]);
/// How the methods start that fill the vacant entry of a map, and the one that takes no value.
pub const ENTRY_FILLERS: Names = Names(&["or_insert"]);
pub const ENTRY_DEFAULT: &str = "or_default";
pub const TRANSPOSE: &str = "transpose";
pub const OK_METHOD: &str = "ok";
pub const STARTS_WITH: &str = "starts_with";
pub const FROM_TRAIT: &str = "From";
pub const REPLACE: &str = "replace";
pub const DESERIALIZE: &str = "deserialize";
/// What the libraries call their ways to deserialize, beside those in the tables.
pub const DESERIALIZERS: Names = Names(&[
    "json",
    "into_json",
    DESERIALIZE,
    "try_deserialize",
    "from_str",
    "from_slice",
    "from_reader",
    "from_value",
]);
/// Of those, the ones that read the reply of an HTTP server.
pub const REPLY_READERS: Names = Names(&["json", "into_json"]);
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
pub const DEFAULTING_PREFIXES: Names = Names(&["unwrap_or", "map_or"]);
/// The attributes that say that a field may be left out.
pub const SERDE_OMITTED: Names = Names(&["serde(default)", "serde(skip_serializing_if=)"]);
/// The adaptor that one element is enough to satisfy.
pub const ANY_ELEMENT: &str = "any";
pub const EVERY_ELEMENT: &str = "all";
pub const RETAIN: &str = "retain";
pub const DESERIALIZE_DERIVE: &str = "Deserialize";
/// The attributes under which the program, and not the input, may fill a field.
pub const SERDE_COMPUTED: Names =
    Names(&["serde(default=)", "serde(skip)", "serde(skip_deserializing)"]);
pub const CLAP_DERIVES: Names = Names(&["Parser", "Args", "Subcommand"]);
pub const CLAP_DEFAULTS: Names =
    Names(&["arg(default_value=)", "clap(default_value=)", "structopt(default_value=)"]);
/// How the keys start by which one flag demands another.
pub const CLAP_DEMANDS: Names = Names(&["arg(requires", "clap(requires", "structopt(requires"]);
pub const FILLING_ONLY_NONE: &str = "get_or_insert";
/// For an option whose type is not in view.
pub const FILLING_AN_OPTION: Names =
    Names(&["replace", "insert", "get_or_insert", "get_or_insert_with", "get_or_insert_default"]);
/// The derive of validator and garde, its method, and how the keys start that may demand a field.
pub const VALIDATE_DERIVE: &str = "Validate";
pub const VALIDATE: &str = "validate";
pub const DEMANDING_VALIDATIONS: Names = Names(&[
    "validate(required",
    "validate(custom",
    "validate(schema",
    "garde(required",
    "garde(custom",
]);
/// On a struct, it takes what the input lacks from the struct's `Default`.
pub const SERDE_DEFAULT: &str = "serde(default)";
/// The optional fields of rust-protobuf, and how its accessors start.
pub const PROTOBUF_OPTIONS: Names = Names(&["MessageField", "SingularPtrField"]);
pub const PROTOBUF_INTO_OPTION: &str = ".into_option()";
pub const PROTOBUF_GETTER_PREFIXES: Names = Names(&["get_", "enum_value"]);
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
/// The kinds whose `spec` and `status` a server always sends, if only as `{}` or a default.
pub const BUILT_IN_KINDS: Names = Names(&[
    "CronJob",
    "CustomResourceDefinition",
    "DaemonSet",
    "Deployment",
    "Gateway",
    "GatewayClass",
    "HorizontalPodAutoscaler",
    "Ingress",
    "Job",
    "Lease",
    "Namespace",
    "NetworkPolicy",
    "Node",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Pod",
    "PodDisruptionBudget",
    "ReplicaSet",
    "ReplicationController",
    "ResourceQuota",
    "Service",
    "StatefulSet",
]);
/// The paths in those that it always sends, since it demands them or gives them a default. An
/// empty name stands for an element.
pub const ALWAYS_SENT: &[&[&str]] = &[
    &["metadata"],
    &["spec"],
    &["status"],
    &["status", "phase"],
    &["status", "container_statuses", "", "state"],
    &["status", "init_container_statuses", "", "state"],
    &["status", "node_info"],
    &["status", "addresses"],
    &["status", "stored_versions"],
    &["status", "capacity"],
    &["status", "allocatable"],
    &["spec", "containers", "", "image"],
    &["spec", "containers", "", "resources"],
    &["spec", "template", "spec", "containers", "", "image"],
    &["spec", "template", "spec", "containers", "", "resources"],
    &["spec", "type_"],
    &["spec", "replicas"],
    &["spec", "min_replicas"],
    &["spec", "template", "spec"],
    &["spec", "template", "metadata"],
    &["spec", "job_template", "spec"],
    &["spec", "job_template", "spec", "template", "spec"],
];
pub const OBJECT_LABELS_FIELD: &str = "labels";
/// The methods by which a list or a watch asks only for objects with some label.
pub const LABEL_SELECTORS: Names = Names(&["labels", "labels_from"]);
/// A reference to an object, which is made from one.
pub const OBJECT_REFERENCE_TYPE: &str = "ObjectRef";
pub const WRITTEN_REFERENCE_TYPE: &str = "ObjectReference";
pub const GET_OBJECT: &str = "get";
/// How the messages end that a client sends, and those that it gets back.
pub const REQUEST_TYPES: Words = Words("request req");
pub const REPLY_TYPES: Words = Words("response resp reply");
pub const CONVERSION_TRAITS: Names = Names(&["From", "TryFrom", "Into", "TryInto"]);
/// The last step of a builder of outside data.
pub const BUILD: &str = "build";
pub const LIST_TYPE_SUFFIX: &str = "List";
pub const OBJECT_SPEC_FIELD: &str = "spec";
pub const OBJECT_STATUS_FIELD: &str = "status";
pub const OBJECT_IDENTITY_GETTERS: Names = Names(&["name", "namespace", "uid"]);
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
pub const TAKING_AN_END: Names = Names(&["next", "next_back", "last"]);
/// These give `None` only for a list without items.
pub const GIVING_ANY_ITEM: Names = Names(&[
    "first",
    "last",
    "front",
    "back",
    "next",
    "pop",
    "pop_front",
    "pop_back",
    "min",
    "max",
    "min_by",
    "max_by",
    "min_by_key",
    "max_by_key",
]);
pub const GIVING_EVERY_ITEM: Names = Names(&[
    "iter",
    "iter_mut",
    "into_iter",
    "keys",
    "values",
    "values_mut",
    "enumerate",
    "rev",
    "cloned",
]);
pub const KEEPING_THE_LENGTH: Names = Names(&["map", "collect", "to_vec", "copied"]);
pub const IS_EMPTY: &str = "is_empty";
pub const GIVING_ONE_PIECE_AT_LEAST: Names = Names(&["split", "rsplit", "splitn", "rsplitn"]);
pub const TRY_FOR_EACH: &str = "try_for_each";
pub const ALL: &str = "all";
pub const FROM_STR: &str = "from_str";

/// Whether a glob of this module brings only traits, macros and types without optional getters.
pub fn has_no_data(krate: Symbol, module: Option<Symbol>) -> bool {
    let crates = Names(&["tracing", "log", "anyhow", "futures", "rayon", "itertools", "serde"]);
    let of_std = Names(&["collections", "sync", "atomic", "prelude"]);
    crates.contains(&krate) || krate == "std" && module.is_some_and(|it| of_std.contains(&it))
}

/// Methods of an option that give their first argument for `None`.
pub const WITH_A_FALLBACK: Names = Names(&["map_or", "unwrap_or"]);
/// Of a request, and no getter of its message.
pub const GET_REF: &str = "get_ref";
