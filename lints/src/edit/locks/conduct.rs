//! How much it matters whether a piece of code runs with a lock held.

use sharecheck_analyzer::base::Range;
use sharecheck_analyzer::flow::{Callee, EventId, EventKind, Exit, Guard, GuardId, LoopForm};
use sharecheck_analyzer::flow::{ModelledCall, Path, RegionId, ValueId};
use sharecheck_analyzer::models::{Actions, Class, LockKind};
use sharecheck_analyzer::program::{EffectKind, Func};
use sharecheck_analyzer::syntax::{BinaryOp, ExprId, ExprKind};
use sharecheck_analyzer::types::{Head, Ty};

use super::ownership::is_view_of_plain_data;
use super::type_of;

/// From least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conduct {
    /// Computes with plain data.
    Inert,
    /// May print, panic, drop a value or borrow a `RefCell`, and calls nothing that is out of view.
    Visible,
    Unknown,
    /// Takes a lock, waits, or runs the caller's code.
    Waits,
}

const WAITING: Actions = Actions::SENDS
    .union(Actions::RECEIVES)
    .union(Actions::ACCEPTS)
    .union(Actions::JOINS)
    .union(Actions::SLEEPS)
    .union(Actions::LISTENS)
    .union(Actions::WAITS);

pub fn of_events(function: Func<'_>, events: impl IntoIterator<Item = EventId>) -> Conduct {
    let through_callee = |event| match function.called_function(event) {
        Some(callee) if function.types.has_certain_body(callee.id) => {
            let own = callee.events_in(RegionId::BODY).map(|(event, _)| event);
            let worst = own.map(|event| of_event(callee, event)).max().unwrap_or(Conduct::Inert);
            if spins(callee, RegionId::BODY) { worst.max(Conduct::Unknown) } else { worst }
        }
        _ => of_event(function, event),
    };
    events.into_iter().map(through_callee).max().unwrap_or(Conduct::Inert)
}

fn spins(function: Func<'_>, region: RegionId) -> bool {
    function.events_in(region).any(|(_, event)| {
        matches!(function.loop_form(event.region), Some(LoopForm::Loop | LoopForm::While))
    })
}

/// A call of the project's own function counts as unknown, or as worse if its summary says so.
fn of_event(function: Func<'_>, event: EventId) -> Conduct {
    let acquisitions = function.effects_at(event).into_iter().map(|effect| match effect.kind {
        EffectKind::Acquire { kind: LockKind::Cell, tried: false, .. } => Conduct::Visible,
        EffectKind::Acquire { .. } => Conduct::Waits,
        _ => Conduct::Inert,
    });
    let own = match function.events[event].kind {
        EventKind::Join | EventKind::Assume { .. } | EventKind::Acquire(_) => Conduct::Inert,
        EventKind::Exit { kind: Exit::Panic, .. } | EventKind::Index { .. } => Conduct::Visible,
        EventKind::Exit { .. } => Conduct::Inert,
        EventKind::Assign { target: value, .. } | EventKind::Build { value, .. } => {
            of_handling(function, value)
        }
        EventKind::Call { .. } if let Some(call) = function.modelled(event) => {
            of_modelled_call(function, call)
        }
        EventKind::Call { callee: Callee::Function(_), .. } => Conduct::Unknown,
        EventKind::Call { .. } | EventKind::Implied { .. } | EventKind::Deref(_) => {
            Conduct::Unknown
        }
        EventKind::Spawn { managed: false, .. } => Conduct::Unknown,
        EventKind::Spawn { .. } | EventKind::Await { .. } | EventKind::Invoke { .. } => {
            Conduct::Waits
        }
    };
    acquisitions.fold(own, Conduct::max)
}

fn of_modelled_call(function: Func<'_>, call: ModelledCall<'_>) -> Conduct {
    if call.actions.intersects(WAITING) {
        return Conduct::Waits;
    }
    let may_show = Actions::FORMATS | Actions::UNWRAPS | Actions::INDEXES | Actions::EXITS;
    let own = if call.actions.intersects(may_show) { Conduct::Visible } else { Conduct::Inert };
    call.args.iter().map(|&arg| of_handling(function, arg)).fold(own, Conduct::max)
}

fn of_handling(function: Func<'_>, value: ValueId) -> Conduct {
    let ty = function.ty(value);
    let is_out_of_view = |part: Ty| match part.head() {
        Head::Adt(adt) => function.types.drop_function(adt).is_some(),
        head => {
            matches!(head, Head::Unknown | Head::Foreign { .. } | Head::Param(_) | Head::Dyn(_))
        }
    };
    if is_view_of_plain_data(function, ty) {
        Conduct::Inert
    } else if ty.mentions(&is_out_of_view) {
        Conduct::Unknown
    } else {
        Conduct::Visible
    }
}

/// Whether an operator in this code may be a function that somebody wrote. It has no event.
pub fn may_call_an_operator(function: Func<'_>, range: Range) -> bool {
    let has_own_operators = |operand: ExprId| {
        let is_constant =
            matches!(function.body.kind(operand), ExprKind::Literal(_) | ExprKind::Path(_));
        type_of(function, operand).mentions(&|part: Ty| match part.head() {
            Head::Unknown => !is_constant,
            Head::Adt(_) | Head::Foreign { .. } | Head::Param(_) | Head::Dyn(_) => true,
            _ => false,
        })
    };
    let mut exprs = function.body.all_exprs();
    exprs.any(|(expr, kind)| {
        range.contains(function.body.range(expr))
            && match *kind {
                ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. } => false,
                ExprKind::Binary { left, right, .. }
                | ExprKind::Assign { target: left, value: right, compound: true } => {
                    has_own_operators(left) || has_own_operators(right)
                }
                ExprKind::Negate(operand) | ExprKind::Not(operand) => has_own_operators(operand),
                _ => false,
            }
    })
}

pub fn acquires(function: Func<'_>, event: EventId, wanted: impl Fn(Path) -> bool) -> bool {
    let mut effects = function.effects_at(event).into_iter();
    effects.any(|effect| matches!(effect.kind, EffectKind::Acquire { .. }) && wanted(effect.path))
}

/// Whether the code from `start` on that runs under a guard can do without it: it takes no other
/// lock that the guard may stand for, and nothing in it can act on data that has changed meanwhile.
pub fn can_do_without(function: Func<'_>, guard: GuardId, start: u32) -> bool {
    let lock = function.guards[guard].lock;
    let is_released = |event: &EventId| {
        function.holds(*event, guard)
            && function.body.range(function.events[*event].expr).start >= start
    };
    let mut released = function.live_events().map(|(event, _)| event).filter(is_released);
    released.all(|event| {
        !acquires(function, event, |other| !other.starts_with(lock))
            && !may_rely_on(function, guard, event)
            && !adds_on_condition(function, guard, event)
    })
}

/// Whether an event would be the second half of a check-then-act, were the guard gone by then.
fn may_rely_on(function: Func<'_>, guard: GuardId, event: EventId) -> bool {
    let lock = function.guards[guard].lock;
    let is_relocked = |value: ValueId| {
        function.sources(value).any(|source| {
            let other = function.values[source].guard.filter(|&other| other != guard);
            other.is_some_and(|other| function.guards[other].lock == lock)
        })
    };
    let is_learnt =
        |value: ValueId| function.depends_on(value, |it| function.values[it].guard == Some(guard));
    if let Some(call) = function.modelled(event) {
        let is_positional =
            call.actions.contains(Actions::INDEXES) && !function.inserts_at_front(call);
        let is_unwrap = call.actions.contains(Actions::UNWRAPS)
            && function.ty(call.target).class() == Class::Option;
        let stored = call.args.last().copied().unwrap_or(ValueId::NONE);
        let is_as_found =
            function.sources(stored).any(|it| function.values[it].guard == Some(guard));
        let may_overwrite = call.actions.contains(Actions::REPLACES)
            && !is_as_found
            && (is_learnt(stored) || !function.types.is_plain_data(function.ty(stored)));
        let changes_copy =
            call.actions.intersects(Actions::CHANGES) && is_edit_of(function, call, lock);
        let relies = is_positional || is_unwrap || may_overwrite;
        return relies && is_relocked(call.target) || changes_copy;
    }
    match function.events[event].kind {
        EventKind::Assign { target: value, .. } | EventKind::Index { base: value, .. } => {
            is_relocked(value)
        }
        EventKind::Call { args, result, .. } if acquires(function, event, |it| it == lock) => {
            let changes = |actions| {
                let mut effects = function.effects_at(event).into_iter();
                effects.any(|it| it.kind.changes(actions) && it.path.starts_with(lock))
            };
            changes(Actions::WRITES)
                || changes(Actions::GROWS) && function.list(args).iter().any(|&it| is_learnt(it))
                || function.ty(result).class() == Class::Option
        }
        EventKind::Call { args, .. } => function
            .list(args)
            .iter()
            .any(|&arg| function.ty(arg).pointee().adt().is_some() && is_relocked(arg)),
        _ => false,
    }
}

/// Whether an event adds something new because of what the guard showed, such as that a key is free
/// or that there is room. Two threads could both see that.
fn adds_on_condition(function: Func<'_>, guard: GuardId, event: EventId) -> bool {
    let Guard { lock, kind, .. } = function.guards[guard];
    let is_learnt =
        |value: ValueId| function.depends_on(value, |it| function.values[it].guard == Some(guard));
    let checks_again =
        function.modelled(event).is_some_and(|call| call.actions.contains(Actions::INSPECTS));
    let mut effects = function.effects_at(event).into_iter();
    kind != LockKind::Cell
        && !checks_again
        && effects.any(|it| it.kind.changes(Actions::GROWS) && it.path.starts_with(lock))
        && !function.arguments(event).last().is_some_and(|&added| is_learnt(added))
        && function.conditions(event).any(|(_, tested, _)| is_learnt(tested))
}

/// Whether a call changes a copy of the locked data, which may then be written back.
fn is_edit_of(function: Func<'_>, call: ModelledCall<'_>, lock: Path) -> bool {
    let path = function.path(call.target);
    path.is_copy() && path.original().starts_with(lock)
}
