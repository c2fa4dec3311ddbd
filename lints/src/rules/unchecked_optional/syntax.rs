//! What the rule needs to know about how the code is written.

use sharecheck_analyzer::defs::{Defs, FieldId, StaticId};
use sharecheck_analyzer::flow::{EventId, Test, ValueId};
use sharecheck_analyzer::models::{Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind, Literal, TypeRef};
use sharecheck_analyzer::types::{Ty, TypeScope};

pub use crate::edit::reads::spelling;
pub use crate::edit::syntax::is_in_branch_of;

#[derive(Clone, Copy)]
pub struct WrittenCall {
    pub name: &'static str,
    pub receiver: ValueId,
    pub last_argument: Option<ExprId>,
    pub result: ValueId,
}

/// Every method call as written, including those that the flow makes no event for.
pub fn method_calls(function: Func<'_>) -> impl Iterator<Item = WrittenCall> {
    function.body.all_exprs().filter_map(move |(expr, _)| {
        let call = function.body.method(expr)?;
        let (receiver, result) = (function.value_of(call.receiver), function.value_of(expr));
        let last_argument = call.args.last().copied();
        Some(WrittenCall { name: call.name.as_str(), receiver, last_argument, result })
    })
}

pub fn is_inside_any(function: Func<'_>, value: ValueId) -> bool {
    (function.body.exprs_around(function.values[value].expr))
        .filter_map(|(expr, _)| function.body.method(expr))
        .any(|call| call.name == names::ANY_ELEMENT)
}

/// Whether an option is the one of `all(|it| it.field.is_none())`.
pub fn is_lacked_by_all(function: Func<'_>, option: ValueId) -> bool {
    let around = function.body.exprs_around(function.values[option].expr);
    around.filter_map(|(expr, _)| function.body.method(expr)).any(|call| {
        let outcome = |&closure| function.outcome(function.result_of_argument(closure), Test::True);
        call.name == names::EVERY_ELEMENT
            && call.args.last().and_then(outcome) == Some((option, false))
    })
}

pub fn is_protobuf_option(defs: &Defs<'_>, field: FieldId) -> bool {
    let TypeRef::Path(written) = &defs.fields[field].syntax.ty else { return false };
    written.segments.last().is_some_and(|name| names::PROTOBUF_OPTIONS.contains(name))
}

/// The receiver and the name, if a value is the result of a method without arguments.
pub fn plain_method_behind(function: Func<'_>, value: ValueId) -> Option<(ValueId, &'static str)> {
    let call = function.body.method(function.values[value].expr)?;
    call.args.is_empty().then(|| (function.value_of(call.receiver), call.name.as_str()))
}

/// As `fields.remove("realm")` is.
pub fn is_lookup_of_fixed_key(function: Func<'_>, value: ValueId) -> bool {
    let Some(call) = function.body.method(function.values[value].expr) else { return false };
    let [key] = *call.args else { return false };
    names::LOOKUPS.contains(&call.name)
        && matches!(function.body.kind(key), ExprKind::Literal(Literal::Str))
}

/// As `const RATES: &str = include_str!("rates.json")` is.
pub fn is_included_file(defs: &Defs<'_>, id: StaticId) -> bool {
    let item = &defs.statics[id];
    let text = &defs.workspace.files[item.file].text;
    let written = text.get(item.syntax.value_range.bytes()).unwrap_or_default();
    names::INCLUDED_FILES.has_prefix_of(written.trim_start_matches(['=', ' ', '\n', '\r']))
}

/// The type in the turbofish of the method that gave a value.
pub fn type_asked_for(function: Func<'_>, value: ValueId) -> Option<Ty> {
    let written = function.body.method(function.values[value].expr)?.turbofish.first()?;
    Some(function.types.lower(&TypeScope::of_function(function.types, function.id), written))
}

/// As against the result of a getter. A view or a clone of the field counts.
pub fn is_written_as_field(function: Func<'_>, value: ValueId) -> bool {
    let mut same = function
        .sources(value)
        .filter(|&it| function.path(it).original() == function.path(value).original());
    same.any(|it| matches!(function.body.kind(function.values[it].expr), ExprKind::Field { .. }))
}

/// Whether an event is in a closure that a call is given after an argument with this expression.
pub fn is_beside_closure_of(function: Func<'_>, expr: ExprId, event: EventId) -> bool {
    let (body, inner) = (function.body, function.events[event].expr);
    body.exprs_around(inner).any(|(_, kind)| {
        let args = match kind {
            ExprKind::Method(call) => &call.args[..],
            ExprKind::Call { args, .. } => &args[..],
            _ => return false,
        };
        let mut later = args.iter().skip_while(|&&it| !body.contains(it, expr)).skip(1);
        later.any(|&it| matches!(body.kind(it), ExprKind::Closure(_)) && body.contains(it, inner))
    })
}

/// Whether a `for` loop or an adaptor goes over a whole collection that it names.
pub fn goes_over_every_item(function: Func<'_>, pass: ExprId) -> bool {
    function.whole_source_of(pass).is_some_and(|source| {
        matches!(function.body.kind(source), ExprKind::Local(_) | ExprKind::Field { .. })
            && function.ty(function.value_of(source)).pointee().class() != Class::Iterator
    })
}
