//! Handles, collections and pointers.

use super::Names;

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
pub const SURVEYING_METHODS: Names = Names(&[
    "len",
    "is_empty",
    "iter",
    "iter_mut",
    "into_iter",
    "first",
    "last",
    "chunks",
    "contains",
    "keys",
    "values",
    "join",
]);
/// Methods that go through the collection that they are given.
pub const COPYING_FROM: Names = Names(&["extend", "extend_from_slice"]);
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
    "to_str",
    "to_bytes",
    "to_string_lossy",
    "from_utf8_lossy",
    "Borrowed",
    "from_ptr",
    "from_bytes_with_nul",
    "from_bytes_with_nul_unchecked",
    "from_bytes_until_nul",
]);
/// Its name in the tables.
/// Methods that give a few bytes, however large their receiver is.
pub const FIXED_SIZE_BYTES: Names = Names(&["to_be_bytes", "to_le_bytes", "to_ne_bytes"]);
/// Calls of known size, whatever they are given.
pub const SIZES_OF_TYPES: Names = Names(&["size_of", "align_of"]);
/// Methods that make a pointer out of a buffer or another pointer, and do nothing else.
pub const POINTER_STEPS: Names =
    Names(&["as_ptr", "as_mut_ptr", "add", "offset", "cast", "cast_mut", "cast_const"]);
pub const BINARY_SEARCHES: Names = Names(&["binary_search", "partition_point"]);

/// Their methods tie the result to `&self`.
pub const TRAITS_THAT_LEND: Names =
    Names(&["Deref", "DerefMut", "AsRef", "AsMut", "Borrow", "BorrowMut", "Index", "IndexMut"]);

pub const UNZIP: &str = "unzip";
pub const ROTATE_TO_FRONT: &str = "rotate_left";
pub const ROTATIONS: Names = Names(&[ROTATE_TO_FRONT, "rotate_right"]);
