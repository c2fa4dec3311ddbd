//! What this rule reads from the way the code is written.

use sharecheck_analyzer::flow::{EventId, Region, RegionKind, ValueId};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::{Func, WrittenCall};
use sharecheck_analyzer::syntax::{ExprId, ExprKind};

use crate::edit::reads;
pub use crate::edit::reads::spelling;

/// Whether a panic is written as `panic!` or `assert!`, rather than `unreachable!` or the like.
pub fn is_rejection(function: Func<'_>, panic: EventId) -> bool {
    match function.body.kind(function.events[panic].expr) {
        ExprKind::Macro(call) => names::REJECTING_MACROS.contains(&call.name),
        _ => false,
    }
}

/// The call that made the local on which a method is called, if this is the first use of that.
pub fn fresh_receiver(function: Func<'_>, method: ExprId) -> Option<WrittenCall<'_>> {
    let receiver = function.body.method(method)?.receiver;
    let &ExprKind::Local(local) = function.body.kind(receiver) else { return None };
    if reads::uses_of(function, local).next() != Some(receiver) {
        return None;
    }
    let binding = function.bindings.iter().find(|it| it.local == local)?;
    let repeats_it = |region: &Region| {
        matches!(region.kind, RegionKind::Loop { .. })
            && function.contains(region.expr, method)
            && !function.contains(region.expr, binding.initializer)
    };
    if function.regions.iter().any(repeats_it) {
        return None;
    }
    function.written_call(binding.initializer)
}

/// The local that an event unwraps, by itself or as `local.as_ref()`.
pub fn unwrapped_local(function: Func<'_>, unwrap: EventId) -> Option<ValueId> {
    let mut option = function.body.method(function.events[unwrap].expr)?.receiver;
    if let Some(view) = function.body.method(option)
        && names::OPTION_VIEWS.contains(&view.name)
    {
        option = view.receiver;
    }
    matches!(function.body.kind(option), ExprKind::Local(_)).then(|| function.value_of(option))
}

/// The `bytes` of `bytes[..4].try_into()`, which fails only if they are too few.
pub fn bytes_turned_into_array(function: Func<'_>, verdict: ValueId) -> Option<ValueId> {
    let call = function.body.method(function.values[verdict].expr)?;
    let ExprKind::Index { base, index } = *function.body.kind(call.receiver) else { return None };
    (call.name == names::TRY_INTO
        && matches!(function.body.kind(index), ExprKind::Range { end: Some(_), .. }))
    .then(|| function.value_of(base))
}
