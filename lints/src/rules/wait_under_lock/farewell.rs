//! A task that says in the locked data that it has finished, and is joined only after that.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::facts::concurrency::Start;
use sharecheck_analyzer::facts::removers::overwriters_of;
use sharecheck_analyzer::flow::{EventId, EventKind, Test, ValueId, ValueKind, Variant};
use sharecheck_analyzer::program::{Func, Site};
use sharecheck_analyzer::syntax::Literal;

use super::Waiter;

/// Whether the wait is under a test of the locked data, which only the task makes pass, once it has
/// taken the lock for the last time.
pub fn is_seen(waiter: Waiter<'_>, spawn: Site) -> bool {
    let (function, concurrency) = (waiter.function, waiter.lock.concurrency);
    function.conditions(waiter.event).any(|(condition, tested, test)| {
        let data = function.path(tested).original();
        if data.lock() != Some(waiter.lock.guard.lock) {
            return false;
        }
        let passes = |writer: Func<'_>, value: ValueId| match (writer.values[value].kind, test) {
            (ValueKind::Literal(Literal::Bool(true)), Test::True)
            | (ValueKind::Literal(Literal::Bool(false)), Test::False) => true,
            (kind, Test::Present) => kind != ValueKind::Failure,
            (_, Test::Matches) => function
                .tested_variant(condition)
                .is_some_and(|it| writer.variant(value) == Variant::Known(it)),
            _ => false,
        };
        let assigned = overwriters_of(function, data).filter_map(|(writer, event)| {
            let EventKind::Assign { value, .. } = writer.events[event].kind else { return None };
            Some((writer, event, value))
        });
        let field = data.steps.last().and_then(|step| step.field_id());
        let stored = field.into_iter().flat_map(|it| function.program.stored_values(it));
        let passing = assigned.chain(stored).filter(|&(writer, _, value)| passes(writer, value));
        let all: Vec<_> = passing.map(|(writer, event, _)| (writer, event)).collect();
        concurrency.starts(all.clone()).into_iter().eq([Start::Spawn(spawn)])
            && !is_lock_needed_after(waiter, all)
    })
}

/// In the bodies of the events, or in their callers on the same thread.
fn is_lock_needed_after<'a>(waiter: Waiter<'a>, mut pending: Vec<(Func<'a>, EventId)>) -> bool {
    let mut seen = FxHashSet::default();
    while let Some((function, event)) = pending.pop() {
        let needs_it = |later| {
            waiter.lock.needed_at(function, later).is_some()
                && function.reaches(event, later, |_| false)
        };
        if function.events_in(function.thread(event)).any(|(later, _)| needs_it(later)) {
            return true;
        }
        if function.runs_inline(event) && seen.insert(function.id) {
            pending.extend(function.callers());
        }
    }
    false
}
