//! What the patterns and struct literals of a body say.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::Symbol;
use sharecheck_analyzer::flow::{ValueId, ValueKind};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprKind, Pat};

/// The variants and structs that some pattern names.
pub fn matched_names(function: Func<'_>) -> FxHashSet<Symbol> {
    let name = |pat: &Pat| match pat {
        Pat::Variant { path, .. } => path.segments.last().copied(),
        _ => None,
    };
    function.body.pats.iter().filter_map(name).collect()
}

/// The clone in `S { field, ..clone }`.
pub fn update_base(function: Func<'_>, literal: ValueId) -> Option<ValueId> {
    let ValueKind::Aggregate(parts) = function.values[literal].kind else { return None };
    let ExprKind::Struct(written) = function.body.kind(function.values[literal].expr) else {
        return None;
    };
    written.rest.and(function.list(parts).last().copied())
}
