//! What one use of a guard does with the data, and how long it keeps the guard borrowed.

use sharecheck_analyzer::base::Range;
use sharecheck_analyzer::models::{Actions, Class, Mode, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{BinaryOp, ExprId, ExprKind, MethodCall, Pat, PatId};
use sharecheck_analyzer::types::{Head, Method, Ty};

use super::ownership::{is_owned, is_view_of_plain_data};
use super::{call_on, method_of, parent, type_of};
use crate::edit;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Unknown,
    Write,
}

/// A use that goes through the guard to its data, and so neither moves nor names the guard itself.
#[derive(Clone, Copy)]
pub struct Use {
    /// The expression whose value is the guard.
    pub guard: ExprId,
    /// That, with the fields, indexes and `*` that follow.
    pub place: ExprId,
    pub access: Access,
    /// The expression with which the borrow ends, if that is known.
    pub end: Option<ExprId>,
    /// No temporary with a destructor holds the borrow.
    pub is_tidy: bool,
    /// A `let` may keep the borrow, and with it a temporary guard.
    pub may_be_kept: bool,
}

impl Use {
    pub fn of(function: Func<'_>, guard: ExprId) -> Option<Self> {
        let place = place_from(function, guard)?;
        let copied = Self {
            guard,
            place,
            access: Access::Read,
            end: Some(place),
            is_tidy: true,
            may_be_kept: false,
        };
        let mut found = in_context(function, copied)?;
        if !matches!(type_of(function, guard).class(), Class::Guard(_, Mode::Write)) {
            found.access = Access::Read;
        }
        Some(found)
    }
}

fn place_from(function: Func<'_>, guard: ExprId) -> Option<ExprId> {
    let mut place = guard;
    loop {
        place = match parent(function, place)? {
            _ if type_of(function, place).is_ptr() => return None,
            (outer, ExprKind::Field { .. } | ExprKind::Deref(_)) => outer,
            (outer, ExprKind::Index { base, .. }) if *base == place => outer,
            _ => return Some(place),
        };
    }
}

/// Corrects the guess that the place is only copied out of.
fn in_context(function: Func<'_>, copied: Use) -> Option<Use> {
    let (place, is_guard) = (copied.place, copied.place == copied.guard);
    let unknown = Use { access: Access::Unknown, end: None, may_be_kept: true, ..copied };
    let (outer, kind) = parent(function, place)?;
    let found = match kind {
        ExprKind::Method(call) if call.receiver == place => {
            if is_guard && is_method_of_guard(function, call) {
                return None;
            }
            if call.name == names::INTO && !is_guard {
                return Some(copied);
            }
            follow(function, Use { access: access_by(function, call), ..copied }, place)
        }
        ExprKind::Borrow { mutable, raw: false, .. } => {
            if is_guard && !is_taken_as_data(function, outer) {
                return None;
            }
            let access = if *mutable { Access::Write } else { Access::Read };
            let is_operand = matches!(
                parent(function, outer)?.1,
                ExprKind::Call { .. } | ExprKind::Method(_) | ExprKind::For { .. }
            );
            follow(function, Use { access, may_be_kept: !is_operand, ..copied }, place)
        }
        ExprKind::Macro(_) if is_formatted(function, place) => Use { end: Some(outer), ..copied },
        _ if is_guard => return None,
        ExprKind::Macro(call) if names::COMPARING_MACROS.contains(&call.name) => {
            Use { end: Some(outer), ..copied }
        }
        ExprKind::Macro(_) | ExprKind::Borrow { .. } => return None,
        ExprKind::Assign { target, .. } if *target == place => {
            Use { access: Access::Write, end: Some(outer), ..copied }
        }
        ExprKind::Binary { op: BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Order(_), .. } => {
            Use { end: Some(outer), ..copied }
        }
        ExprKind::Call { callee, .. } if *callee == place => unknown,
        _ if type_of(function, place).head() == (Head::Ref { mutable: true }) => unknown,
        ExprKind::Match { arms, .. } if arms.iter().any(|arm| arm.guard.is_some()) => unknown,
        ExprKind::Match { .. } | ExprKind::Let { .. } | ExprKind::Matches { .. }
            if binds_by_reference(function, function.body.range(outer)) =>
        {
            unknown
        }
        ExprKind::Block(_)
            if binds_by_reference(function, edit::statement_of(function, place)?.0) =>
        {
            unknown
        }
        _ => copied,
    };
    Some(found)
}

fn is_method_of_guard(function: Func<'_>, call: &MethodCall) -> bool {
    let Head::Model(family) = type_of(function, call.receiver).head() else { return true };
    names::GUARD_CONVERSIONS.has_prefix_of(&call.name)
        || function.defs.models.method(family, call.name).is_some()
}

fn access_by(function: Func<'_>, call: &MethodCall) -> Access {
    match method_of(function, call) {
        Some(Method::Function(id)) => match function.types.signature(id).params.first() {
            Some(this) if this.head() == (Head::Ref { mutable: true }) => Access::Write,
            _ => Access::Read,
        },
        Some(Method::Row(row)) if row.locks.is_some() => Access::Read,
        Some(Method::Row(row)) => {
            let class = type_of(function, call.receiver).pointee().class();
            let is_container = class.is_collection() || class == Class::Option;
            let changes = row.actions.intersects(Actions::CHANGES | Actions::RESERVES)
                || call.name.ends_with(names::MUTABLE_SUFFIX);
            match (changes, is_container) {
                (true, true) => Access::Write,
                (false, _) if names::INSPECTING_METHODS.contains(&call.name) => Access::Read,
                _ => Access::Unknown,
            }
        }
        _ if names::UNIVERSAL_METHODS.contains(&call.name) => Access::Read,
        _ => Access::Unknown,
    }
}

/// Whether `&guard` is an argument that is coerced to a reference to the data.
fn is_taken_as_data(function: Func<'_>, borrow: ExprId) -> bool {
    let Some((call, ExprKind::Call { .. } | ExprKind::Method(_))) = parent(function, borrow) else {
        return false;
    };
    let calls = function.live_events().filter(|(_, event)| event.expr == call);
    let Some((callee, args)) = calls.filter_map(|(event, _)| function.callee(event)).last() else {
        return false;
    };
    let is_data = |ty: Ty| {
        matches!(ty.head(), Head::Bool | Head::Number | Head::Tuple | Head::Adt(_))
            || ty.class().is_collection()
            || matches!(ty.class(), Class::Option | Class::Shared)
    };
    let mut pairs = args.iter().zip(&function.types.signature(callee).params);
    pairs.any(|(&arg, param)| {
        arg == function.value_of(borrow) && param.is_ref() && is_data(param.arg(0))
    })
}

/// Whether a macro only prints this argument, and is done with it afterwards.
pub fn is_formatted(function: Func<'_>, expr: ExprId) -> bool {
    let Some((_, ExprKind::Macro(call))) = parent(function, expr) else { return false };
    let is_output = names::WRITING_MACROS.contains(&call.name) && call.args.first() == Some(&expr);
    call.parsed && names::FORMATTING_MACROS.contains(&call.name) && !is_output
}

pub fn binds_by_reference(function: Func<'_>, range: Range) -> bool {
    function.body.pats.iter().any(|pat| match *pat {
        Pat::Bind { local, by_ref, .. } => {
            by_ref && range.contains(function.body.locals[local].range)
        }
        _ => false,
    })
}

/// Follows a borrow outwards, through the calls that it is given to, until a value owns itself.
fn follow(function: Func<'_>, start: Use, mut borrower: ExprId) -> Use {
    let mut found = Use { end: None, ..start };
    let mut may_be_stored = false;
    while let Some((outer, kind)) = parent(function, borrower) {
        let is_value = match kind {
            ExprKind::Method(call) => {
                let mut others = call.args.iter().filter(|&&arg| arg != borrower);
                may_be_stored |= others.any(|&arg| may_keep_a_borrow(function, arg))
                    || call.receiver != borrower && !holds_plain_data(function, call.receiver);
                true
            }
            ExprKind::Call { args, .. } => {
                let mut others = args.iter().filter(|&&arg| arg != borrower);
                may_be_stored |= others.any(|&arg| may_keep_a_borrow(function, arg));
                true
            }
            ExprKind::Binary { .. } | ExprKind::Try(_) | ExprKind::Await(_) => true,
            ExprKind::Macro(_) if is_formatted(function, borrower) => true,
            ExprKind::Borrow { .. } | ExprKind::Field { .. } | ExprKind::Index { .. } => false,
            ExprKind::Deref(_) => is_copied_out(function, outer),
            _ => return found,
        };
        let is_done = is_owned(function, outer)
            || matches!(kind, ExprKind::Macro(_))
            || is_thrown_away(function, outer);
        if is_value && is_done {
            found.end = if may_be_stored { None } else { Some(outer) };
            return found;
        }
        found.is_tidy &= !is_value || has_no_destructor(function, outer);
        borrower = outer;
    }
    found
}

fn holds_plain_data(function: Func<'_>, expr: ExprId) -> bool {
    let ty = type_of(function, expr).without_refs();
    function.types.is_plain_data(ty)
}

fn may_keep_a_borrow(function: Func<'_>, arg: ExprId) -> bool {
    if let ExprKind::Closure(closure) = function.body.kind(arg) {
        let may_change = |(expr, kind): (ExprId, &ExprKind)| {
            matches!(kind, ExprKind::Local(local) if closure.captures.contains(local))
                && !holds_plain_data(function, expr)
        };
        return function.body.exprs_in(arg).any(may_change);
    }
    let ty = type_of(function, arg);
    ty.head() == (Head::Ref { mutable: true }) && !is_view_of_plain_data(function, ty)
}

/// Whether a place is read by value, as in `let first = *guard.first().unwrap();`.
fn is_copied_out(function: Func<'_>, place: ExprId) -> bool {
    let Some((statement, _)) = edit::statement_of(function, place) else {
        return matches!(parent(function, place), Some((_, ExprKind::Binary { op, .. }))
            if *op == BinaryOp::Arithmetic);
    };
    !binds_by_reference(function, statement)
}

/// Whether the expression is a whole statement, with a semicolon.
pub fn is_thrown_away(function: Func<'_>, expr: ExprId) -> bool {
    edit::statement_of(function, expr).is_some_and(|(statement, _)| {
        let own = function.body.range(expr);
        statement.start == own.start && statement.end > own.end
    })
}

fn has_no_destructor(function: Func<'_>, expr: ExprId) -> bool {
    let ty = type_of(function, expr);
    // An `.await` takes its future by value, and drops it.
    let is_awaited = matches!(parent(function, expr), Some((_, ExprKind::Await(_))));
    if is_awaited || ty.is_ref() || ty.class() == Class::Option && ty.arg(0).is_ref() {
        return true;
    }
    let Some(call) = function.body.method(expr) else { return false };
    let Some(Method::Row(row)) = method_of(function, call) else { return false };
    let is_consumed = call_on(function, expr).is_some_and(|(_, next)| next.name == names::COLLECT);
    row.locks.is_none()
        && !ty.mentions(&|part| part.class().is_guard())
        && (is_consumed || !row.actions.contains(Actions::DRAINS))
}

/// Whether a pattern is one name that takes the whole value, perhaps with a type.
pub fn is_plain_name(function: Func<'_>, pat: PatId) -> bool {
    match function.body.pats[pat] {
        Pat::Typed(inner, _) => is_plain_name(function, inner),
        Pat::Bind { by_ref, inner, .. } => !by_ref && inner.is_none(),
        _ => false,
    }
}
