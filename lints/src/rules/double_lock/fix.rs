//! Uses the guard that is held, or else ends it before the second acquisition.

use sharecheck_analyzer::facts::locks::Nesting;
use sharecheck_analyzer::flow::{EventKind, GuardId, Implied, Life, RegionId};
use sharecheck_analyzer::models::{Actions, LockKind, Mode};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind, LocalId};

use crate::edit::locks::early_end::{self, Need};
use crate::edit::locks::{copy_out, headers, one_guard, reuse};
use crate::finding::Suggestion;
use crate::shared::guards::advice::{self, Advice, Relocker};
use crate::shared::guards::syntax::{construct_name, local_name};
use crate::wording::Terms;

pub fn advice(function: Func<'_>, nesting: &Nesting) -> Advice {
    let relocker = Relocker::of(function, nesting);
    if let Some(advice) = relocker.as_ref().and_then(|it| of_unwritten_call(function, nesting, it))
    {
        return advice;
    }
    let Terms { verb, take, .. } = Terms::of(nesting.kind);
    let help = match (nesting.held.life, relocker) {
        (Life::Temporary(owner), relocker) => {
            return under_temporary(function, nesting, owner, relocker);
        }
        (Life::Named(local), relocker) => return under_named(function, nesting, local, relocker),
        (Life::Helper, Some(callee)) => format!(
            "{}: use the data that the closure is given, or call `{}` after the closure",
            callee.cause(),
            callee.called
        ),
        (Life::Helper, None) => {
            format!("use the data that the closure is given, or {take} after the closure")
        }
        (Life::Passed(_), Some(callee)) => format!(
            "{}, though it is given the guard: use that guard there, or drop it there first",
            callee.cause()
        ),
        (Life::Extended, Some(callee)) => format!(
            "{}: copy the value instead of borrowing it in the `let`, or pass the data to a form \
             of `{}` that does not {verb}",
            callee.cause(),
            callee.called
        ),
        (Life::Extended | Life::Passed(_), None) => {
            "give the first guard a name, and use it in both places".to_owned()
        }
    };
    (help, None)
}

/// A call that the source does not spell out cannot be given the guard.
fn of_unwritten_call(function: Func<'_>, nesting: &Nesting, callee: &Relocker) -> Option<Advice> {
    let event = nesting.inner.event;
    let remedy = match function.events[event].kind {
        EventKind::Implied { kind: Implied::Drop, .. } => {
            let remedy = "keep the value in a local that outlives the guard";
            return Some((format!("{}: {remedy}", callee.cause()), None));
        }
        EventKind::Implied { kind: Implied::Format(_), .. } => {
            "print the data through the guard, or print outside it"
        }
        EventKind::Implied { .. } => "use the static once before taking the lock",
        _ if nesting.inner.next?.region == RegionId::BODY => return None,
        _ => "clone the closures out, and call them once the guard has ended",
    };
    let suggestion = match nesting.held.life {
        Life::Named(local) => early_end::drop_before(function, nesting.held.guard, local, event),
        _ => None,
    };
    Some((format!("{}: {remedy}", callee.cause()), suggestion))
}

fn under_named(
    function: Func<'_>,
    nesting: &Nesting,
    local: LocalId,
    relocker: Option<Relocker>,
) -> Advice {
    let (name, guard, event) =
        (local_name(function, local), nesting.held.guard, nesting.inner.event);
    let Terms { noun, verb, take, taking, .. } = Terms::of(nesting.kind);
    if let Some(suggestion) = reuse::reuse(function, guard, local) {
        return (format!("use `{name}`, which already holds the {noun}"), Some(suggestion));
    }
    let need = early_end::need_at(function, local, event);
    let needs_write = nesting.mode == Mode::Write && nesting.outer(function).mode != Mode::Write;
    let remedy = match relocker {
        Some(callee) if need == Need::ToExclude => format!(
            "{}: call a form of `{}` that expects the {noun} to be held",
            callee.cause(),
            callee.called
        ),
        Some(callee) if needs_write => format!(
            "{}, to write: take `{name}` to write, and pass `&mut {name}` to a form of `{}` that \
             does not {verb}",
            callee.cause(),
            callee.called
        ),
        Some(callee) => format!(
            "{}: pass `&{}{name}` to a form of `{}` that does not {verb}",
            callee.cause(),
            if changes_data(function, nesting) { "mut " } else { "" },
            callee.called
        ),
        None if nesting.kind == LockKind::Sharded => {
            format!(
                "end `{name}` before using the map again, or do both steps in one call such as \
                 `entry`, `alter` or `remove_if`"
            )
        }
        None if is_own_earlier_round(function, nesting) => {
            format!("{take} once, before the loop")
        }
        None if needs_write => format!("take `{name}` to write, and use it here too"),
        None => format!("use `{name}` here, instead of {taking} again"),
    };
    match early_end::drop_before(function, guard, local, event) {
        Some(suggestion) => {
            let help = format!("{remedy}; or drop `{name}` first, as nothing later uses it");
            (help, Some(suggestion))
        }
        None => (remedy, None),
    }
}

fn changes_data(function: Func<'_>, nesting: &Nesting) -> bool {
    function.effects_at(nesting.inner.event).iter().any(|effect| {
        effect.kind.changes(Actions::CHANGES) && effect.path.lock() == Some(nesting.inner.path)
    })
}

fn is_own_earlier_round(function: Func<'_>, nesting: &Nesting) -> bool {
    function.events[nesting.inner.event].kind == EventKind::Acquire(nesting.held.guard)
}

fn under_temporary(
    function: Func<'_>,
    nesting: &Nesting,
    owner: ExprId,
    relocker: Option<Relocker>,
) -> Advice {
    let (guard, construct) = (nesting.held.guard, construct_name(function, owner));
    let mode = if nesting.mode == nesting.outer(function).mode { "" } else { " to write," };
    let Terms { verb, take, .. } = Terms::of(nesting.kind);
    let share = format!("{take} once,{mode} and use that guard throughout the {construct}");
    let bind = "bind the value in a statement of its own, so that the guard ends there".to_owned();
    let options = [
        (share.clone(), share_guard(function, nesting, owner)),
        (bind, copy_out::end_temporary(function, guard, owner)),
    ];
    // Nobody else can get in between two borrows of a cell, so the shorter ones are better.
    let found = match nesting.kind {
        LockKind::Cell => advice::best(options.into_iter().rev()),
        _ => advice::best(options),
    };
    if let Some(found) = found {
        return found;
    }
    let help = match relocker {
        Some(callee) if headers::header_of(function, owner).is_none() => format!(
            "{}: copy what you need out of the guard in an earlier statement",
            callee.cause()
        ),
        Some(callee) => format!(
            "{}: call it after the {construct}, or name the guard and pass its data to a form of \
             `{}` that does not {verb}",
            callee.cause(),
            callee.called
        ),
        None if nesting.kind == LockKind::Sharded => format!(
            "use the map again only after the {construct}, or do both steps in one call such as \
             `entry`, `alter` or `remove_if`"
        ),
        None if matches!(function.body.kind(owner), ExprKind::While { .. }) => {
            "use `loop`, with one guard for each round or the value bound in a `let`".into()
        }
        None => format!("{share}, or copy out what you need in an earlier statement"),
    };
    (help, None)
}

fn share_guard(function: Func<'_>, nesting: &Nesting, owner: ExprId) -> Option<Suggestion> {
    if !advice::is_second_guard_here(function, nesting) {
        return None;
    }
    let is_inside = |guard: &GuardId| {
        let guard = &function.guards[*guard];
        guard.lock == nesting.inner.path && function.contains(owner, guard.expr)
    };
    let last = (0..function.guards.len()).map(GuardId::new).rfind(is_inside)?;
    one_guard::merge(function, nesting.held.guard, last)
}
