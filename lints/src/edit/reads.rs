//! Tells the uses of a place that are known to only read it.

use sharecheck_analyzer::base::Range;
use sharecheck_analyzer::flow::ValueId;
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind, LocalId, MacroCall, MethodCall, Pat};
use sharecheck_analyzer::types::{CallSite, Head, Method, Ty};

use super::replace;
use crate::finding::Edit;

pub fn spelling(function: Func<'_>, value: ValueId) -> &str {
    function.text(function.values[value].expr)
}

pub fn parent_of(function: Func<'_>, expr: ExprId) -> Option<(ExprId, &ExprKind)> {
    function.body.exprs_around(expr).next()
}

pub fn type_of(function: Func<'_>, expr: ExprId) -> Ty {
    function.ty(function.value_of(expr))
}

pub fn uses_of(function: Func<'_>, local: LocalId) -> impl Iterator<Item = ExprId> {
    function.body.all_exprs().filter_map(move |(expr, kind)| match kind {
        ExprKind::Local(used) if *used == local => Some(expr),
        _ => None,
    })
}

/// For `rows` in `rows[0].name.len()`, this is `rows[0].name`.
pub fn whole_place(function: Func<'_>, mut expr: ExprId) -> ExprId {
    while let Some((outer, kind)) = parent_of(function, expr)
        && base_of(kind) == Some(expr)
    {
        expr = outer;
    }
    expr
}

/// For `rows[0].name`, this is `rows`.
pub fn root_of_place(function: Func<'_>, mut expr: ExprId) -> ExprId {
    while let Some(base) = base_of(function.body.kind(expr)) {
        expr = base;
    }
    expr
}

fn base_of(kind: &ExprKind) -> Option<ExprId> {
    match *kind {
        ExprKind::Field { base, .. } | ExprKind::Index { base, .. } | ExprKind::Deref(base) => {
            Some(base)
        }
        _ => None,
    }
}

/// For `a.b.c`, this is `a`, where that is a local or a path.
pub fn root_of_fields(function: Func<'_>, mut expr: ExprId) -> Option<ExprId> {
    loop {
        match *function.body.kind(expr) {
            ExprKind::Field { base, .. } => expr = base,
            ExprKind::Local(_) | ExprKind::Path(_) => return Some(expr),
            _ => return None,
        }
    }
}

/// Whether this use of a guard only reads its data, and would read a copy of the data alike.
pub fn only_reads(function: Func<'_>, guard: ExprId) -> bool {
    let place = whole_place(function, guard);
    let Some((outer, kind)) = parent_of(function, place) else { return false };
    let is_part = place != guard;
    match kind {
        ExprKind::Method(call) if call.receiver == place => is_reading_method(function, call),
        ExprKind::Borrow { mutable: false, raw: false, .. } => {
            is_part || is_lent_as_collection(function, outer)
        }
        ExprKind::Macro(call) => is_formatted(function, call, place),
        ExprKind::Assign { target, .. } => is_part && *target != place,
        ExprKind::Block(_) | ExprKind::Let { .. } | ExprKind::Match { .. } => {
            let binds_by_ref = |pat: &Pat| matches!(pat, Pat::Bind { by_ref: true, .. });
            is_part && !function.body.pats.iter().any(binds_by_ref)
        }
        ExprKind::Call { callee, .. } => is_part && *callee != place,
        ExprKind::Method(_)
        | ExprKind::Index { .. }
        | ExprKind::Binary { .. }
        | ExprKind::Cast { .. }
        | ExprKind::Not(_)
        | ExprKind::Negate(_)
        | ExprKind::If { .. }
        | ExprKind::Range { .. }
        | ExprKind::Struct(_)
        | ExprKind::Tuple(_)
        | ExprKind::Return(_) => is_part,
        _ => false,
    }
}

fn is_reading_method(function: Func<'_>, call: &MethodCall) -> bool {
    match function.types.lookup(type_of(function, call.receiver), call.name, CallSite::default()).1
    {
        Some(Method::Function(id)) => {
            let receiver = function.types.signature(id).params.first();
            receiver.is_some_and(|ty| ty.head() == Head::Ref { mutable: false })
        }
        Some(Method::Blanket(_)) => false,
        Some(Method::Row(_)) if names::READ_ONLY_METHODS.contains(&call.name) => true,
        Some(Method::Row(_)) | None => names::PURE_CALLS.contains(&call.name),
    }
}

fn is_formatted(function: Func<'_>, call: &MacroCall, argument: ExprId) -> bool {
    let defs = function.defs;
    let Some(row) = defs.models.method(defs.known.macros, call.name) else { return false };
    let is_output = row.actions.contains(Actions::GROWS) && call.args.first() == Some(&argument);
    call.parsed && row.actions.contains(Actions::FORMATS) && !is_output
}

/// Whether a borrow is an argument that a function of the project takes as a collection or slice.
pub fn is_lent_as_collection(function: Func<'_>, borrow: ExprId) -> bool {
    parameter_type(function, borrow)
        .is_some_and(|ty| ty.is_ref() && ty.arg(0).class().is_collection())
}

/// The type that a function of the project declares for this argument.
pub fn parameter_type(function: Func<'_>, argument: ExprId) -> Option<Ty> {
    let (call, kind) = parent_of(function, argument)?;
    let index = match kind {
        ExprKind::Call { args, .. } => args.iter().position(|&arg| arg == argument)?,
        ExprKind::Method(method) => 1 + method.args.iter().position(|&arg| arg == argument)?,
        _ => return None,
    };
    let mut events = function.live_events().filter(|(_, event)| event.expr == call);
    let (callee, _) = events.find_map(|(event, _)| function.callee(event))?;
    function.types.signature(callee).params.get(index).copied()
}

/// For `items.lock()` in `items.lock().unwrap().len()`, this is `items.lock().unwrap()`.
pub fn unwrapped(function: Func<'_>, mut expr: ExprId) -> ExprId {
    while let Some((outer, kind)) = parent_of(function, expr) {
        match kind {
            ExprKind::Await(_) => {}
            ExprKind::Method(call)
                if call.receiver == expr && names::UNWRAPS.contains(&call.name) => {}
            _ => break,
        }
        expr = outer;
    }
    expr
}

/// Takes the `mut` from before a local's name.
pub fn remove_mut(function: Func<'_>, local: LocalId) -> Option<Edit> {
    let end = function.body.locals[local].range.start;
    let before = function.source_text(Range { start: 0, end }).trim_end().strip_suffix("mut")?;
    Some(replace(function, Range { start: before.len() as u32, end }, ""))
}
