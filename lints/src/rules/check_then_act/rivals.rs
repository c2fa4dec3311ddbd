//! Which other users of a lock can spoil what was learnt under it.

use sharecheck_analyzer::facts::concurrency::{Company, Concurrency, LockUse};
use sharecheck_analyzer::models::{Actions, Mode};
use sharecheck_analyzer::program::{Effect, Func, Program};

use super::hazard::{Consequence, Hazard};

/// A writer is only ruled out by changes that are in view, and are all of another kind.
pub fn can_cause(program: &Program<'_>, user: &LockUse, hazard: Hazard) -> bool {
    let Some(function) = program.function(user.site.function) else { return true };
    let harmful = match hazard.consequence {
        Consequence::Panic { .. } => Actions::SHRINKS | Actions::DRAINS | Actions::WRITES,
        Consequence::ReplacedEntry | Consequence::PassedLimit => Actions::GROWS | Actions::WRITES,
        Consequence::LostUpdate => Actions::CHANGES,
    };
    let on_its_thread = function.events_in(function.thread(user.site.event));
    let mut changes = (on_its_thread.flat_map(|(event, _)| function.effects_at(event)))
        .filter(|it| it.kind.changes(Actions::CHANGES) && it.path.starts_with(user.lock))
        .peekable();
    let data = hazard.stale.access.data;
    let depth = data.steps.len() - data.lock().map_or(0, |lock| lock.steps.len());
    // A change inside an entry neither makes nor removes one.
    let is_inside = |effect: &Effect| {
        !matches!(hazard.consequence, Consequence::LostUpdate)
            && effect.path.steps.len() - user.lock.steps.len() > depth
    };
    user.mode == Mode::Write
        && (changes.peek().is_none()
            || changes.any(|it| it.kind.changes(harmful) && !is_inside(&it)))
}

/// Whether the race needs one serving loop to run twice on the same data.
pub fn is_within_one_loop(concurrency: &Concurrency, function: Func<'_>, hazard: Hazard) -> bool {
    let (program, access) = (function.program, hazard.stale.span(function));
    let Some(own) = concurrency.serving_loop(function, access.event) else { return false };
    let is_rival = |user: &LockUse| {
        can_cause(program, user, hazard)
            && (program.function(user.site.function))
                .is_some_and(|it| concurrency.serving_loop(it, user.site.event) != Some(own))
    };
    !matches!(concurrency.company(access, is_rival), Company::Seen(_))
}
