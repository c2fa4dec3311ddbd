//! Reasons to doubt an acquisition that the conditions in summaries do not rule out.

use super::nestings::Nesting;
use crate::base::{Symbol, spend};
use crate::facts::concurrency::Concurrency;
use crate::flow::{
    Answers, Callee, Claim, Condition, Event, EventId, EventKind, Guard, Path, Question, RegionId,
    RegionKind, Root, Step, Test, Trust, ValueId, ValueKind,
};
use crate::models::{Actions, Class, Mode, names};
use crate::program::{Effect, EffectKind, Func};
use crate::syntax::StaticKind;
use crate::types::{Head, Substitution, Ty};

pub(super) fn is_doubtful(
    concurrency: &Concurrency,
    function: Func<'_>,
    nesting: &Nesting,
) -> bool {
    let mut way: Vec<_> = Vec::new();
    for (step, effect) in function.descend(nesting.inner) {
        way.push((step, effect.event));
        // A stored closure gets its values from where it was made.
        if effect.next.is_some_and(|next| next.region != RegionId::BODY) {
            break;
        }
    }
    is_probably_barred(&way, nesting.held.only_if)
        || is_left_to_macro(function, nesting)
        || way.iter().any(|&(step, event)| is_behind_mark_of_thread(step, event))
        || has_initialized(concurrency, function, nesting.inner)
        || is_filled_by_getter(function, nesting, &way)
        || is_kept_in_variant(function, nesting)
        || is_renewed_between(function, nesting)
        || !(nesting.inner.only_if.and(nesting.held.only_if))
            .is_some_and(|given| concurrency.can_happen(function, &[nesting.inner.event], given))
}

/// Whether the event needs a test of a thread-local `Cell`, which the same function sets before it
/// runs a closure or returns a guard. That is how a lock is made re-entrant by hand.
fn is_behind_mark_of_thread(function: Func<'_>, event: EventId) -> bool {
    let is_mark = |input: ValueId| {
        let root = function.path(input).root;
        let Root::Static(id) = root else { return false };
        function.defs.statics[id].syntax.kind == StaticKind::ThreadLocal
            && function
                .changes_by(Actions::STORES | Actions::UPDATES)
                .any(|it| it.path.root == root)
    };
    let lends_lock = !function.interface.guards.is_empty()
        || function.live_events().any(|(_, it)| matches!(it.kind, EventKind::Invoke { .. }));
    lends_lock
        && function.conditions(event).any(|(_, value, _)| function.depends_on(value, is_mark))
}

/// Whether a callee only writes to fill what is empty, as the call that gave the guard has done.
fn is_filled_by_getter(function: Func<'_>, nesting: &Nesting, way: &[(Func<'_>, EventId)]) -> bool {
    let guard = nesting.outer(function);
    let writes = |effect: Effect| {
        effect.path == guard.lock
            && matches!(effect.kind, EffectKind::Acquire { mode: Mode::Write, .. })
    };
    let finds_it_empty = |&(callee, event): &(Func<'_>, EventId)| {
        callee.conditions(event).any(|(_, value, test)| {
            let is_of_lock = |input| {
                let lock = callee.path(input).original().lock();
                lock.is_some_and(|it| it.in_any_instance() == guard.lock.in_any_instance())
            };
            callee.outcome(value, test).is_none_or(|(_, is_present)| !is_present)
                && callee.depends_on(value, is_of_lock)
        })
    };
    guard.mode == Mode::Read
        && guard.taken_in_callee.is_some()
        && way.iter().skip(1).any(finds_it_empty)
        && function.effects_at(guard.event).into_iter().any(writes)
}

/// Whether the field gets another handle between the two times that it is read, by `mem::replace`
/// or in a callee. The two handles then only have the same path.
fn is_renewed_between(function: Func<'_>, nesting: &Nesting) -> bool {
    let Guard { event, lock, .. } = *nesting.outer(function);
    let is_handle = |step: &Step| matches!(step, Step::Field { shared: true, .. });
    let Some(last) = lock.steps.iter().rposition(is_handle) else { return false };
    let handle = lock.prefix(last + 1);
    let read_for = |event: EventId| {
        let call = function.written_call(function.events[event].expr);
        let given = call.into_iter().flat_map(|it| it.receiver.into_iter().chain(it.given()));
        let sources = given.flat_map(|it| function.sources(it));
        let reads = sources.filter(|&it| function.path(it) == handle);
        reads.map(|it| function.values[it].at).min().unwrap_or(event)
    };
    let (one, other) = (read_for(event), read_for(nesting.inner.event));
    let mut between = function
        .live_events()
        .skip_while(|it| it.0 <= one.min(other))
        .take_while(|it| it.0 <= one.max(other));
    between.any(|(at, _)| {
        if at == nesting.inner.event || !function.dominates(at, nesting.inner.event) {
            return false;
        }
        let is_swap = function.modelled(at).is_some_and(|call| {
            call.actions.contains(Actions::DRAINS)
                && call.args.iter().any(|&it| function.path(it) == handle)
        });
        let renews = |it: &Effect| {
            it.path == handle
                && it.kind.changes(Actions::WRITES | Actions::DRAINS)
                && is_for_good(function, *it)
        };
        is_swap && function.ty(function.arguments(at)[0]).without_refs().class() == Class::Shared
            || function.callee(at).is_some() && function.effects_at(at).iter().any(renews)
    })
}

/// Whether the callees make a change on every path, and none of them makes a second, to undo it.
fn is_for_good(function: Func<'_>, change: Effect) -> bool {
    function.descend(change).skip(1).all(|(callee, own)| {
        let mut changes = callee.changes_by(Actions::WRITES | Actions::DRAINS);
        let is_assigned_again = |(at, it): (EventId, &Event)| {
            let EventKind::Assign { target, .. } = it.kind else { return false };
            at != own.event && callee.ty(target).class() == Class::Shared
        };
        callee.conditions(own.event).all(|(test, ..)| callee.is_question_mark(test))
            && changes.all(|it| it.path != own.path || it.event == own.event)
            && !callee.live_events().any(is_assigned_again)
    })
}

/// Whether a callee gives one of several guards in an enum, which may as well hold none.
fn is_kept_in_variant(function: Func<'_>, nesting: &Nesting) -> bool {
    let Some(callee) = function.called_function(nesting.outer(function).event) else {
        return false;
    };
    let types = function.types;
    let is_enum = |ty: Ty| {
        ty.adt().is_some_and(|adt| types.defs.adts[adt].syntax.is_enum) && types.has_guard(ty)
    };
    let has_enum = |ty: Ty| {
        is_enum(ty)
            || ty.adt().is_some_and(|adt| types.of_fields(adt).any(|it| it.mentions(&is_enum)))
    };
    callee.interface.guards.len() > 1 && callee.output().mentions(&has_enum)
}

/// Whether a test in a callee fails as far as can be told, on a chain of calls whose first is made
/// under `given`. Summaries leave these tests out, as the answer is not certain: another thread or
/// call may reset a flag in a cell, and the value of a named constant is not known.
pub(crate) fn is_probably_barred(way: &[(Func<'_>, EventId)], given: Condition) -> bool {
    if is_left_to_types(way) || needs_opposite_cfgs(way) {
        return true;
    }
    let mut open_tests: Vec<Condition> = Vec::new();
    for (depth, &(function, event)) in way.iter().enumerate().rev() {
        let reader = function.reader(Trust::Shared);
        let mut own_tests: Vec<Condition> = reader.tests_before(event).collect();
        if depth == 0 {
            own_tests.push(given);
        }
        for test in &mut open_tests {
            let passed_up = reader.at_call(event, *test);
            let narrowed = |test| own_tests.iter().copied().try_fold(test, Condition::narrowed_by);
            match passed_up.and_then(narrowed) {
                Some(rest) if !rest.claims().any(|it| is_settled_unseen(function, it)) => {
                    *test = rest
                }
                _ => return true,
            }
        }
        let tests = std::mem::take(&mut open_tests).into_iter().chain(own_tests);
        for test in tests.filter_map(|test| test.replace(|it| Some(as_on_entry(function, it)))) {
            spend(open_tests.len());
            if !test.is_always() && !open_tests.contains(&test) {
                open_tests.push(test);
            }
        }
    }
    false
}

/// Whether one step lies under a `cfg`, and another under its `not`.
fn needs_opposite_cfgs(way: &[(Func<'_>, EventId)]) -> bool {
    let regions = way.iter().flat_map(|(function, event)| function.flow.regions_around(*event));
    let predicates: Vec<Symbol> = regions
        .filter_map(|(_, region)| match region.kind {
            RegionKind::Cfg(predicate) => Some(predicate),
            _ => None,
        })
        .collect();
    let mut negated = predicates.iter().filter_map(|it| it.strip_prefix("not(")?.strip_suffix(')'));
    negated.any(|inner| predicates.iter().any(|it| it.as_str() == inner))
}

/// What callers may decide of a claim, if calls that get all of a value leave its fields alone.
fn as_on_entry(function: Func<'_>, claim: &Claim) -> Condition {
    let root = match claim.place.root {
        Root::Fresh(value) if let ValueKind::Param(index) = function.values[value].kind => {
            Root::Param(index)
        }
        root => root,
    };
    let place = Path { root, ..claim.place };
    // Any callee may add to a locked list, or take from it.
    let is_of_locked_list = claim.answers.question == Question::Emptiness && place.lock().is_some();
    if !place.is_outer()
        || is_of_locked_list
        || function.follows_own_change(claim)
        || is_about_constant(function, claim)
    {
        return Condition::ALWAYS;
    }
    Condition::of(Claim { place, since: EventId::ENTRY, ..*claim })
}

/// Whether the caller has decided what its callee tests, in a way that cannot be followed: it has
/// just changed that, has had it built, or passes a constant of which only the name is known.
fn is_settled_unseen(caller: Func<'_>, claim: &Claim) -> bool {
    let is_settled_by_change = match claim.answers.question {
        // A constant list is hardly ever empty, and a change may as well fill one as empty it.
        Question::Emptiness => return false,
        // A method of an outside type may change anything in it, so it settles nothing.
        Question::Equals(_) | Question::Has(_) => false,
        // A count goes through all of its values, unlike a depth that is compared with 0 or 1.
        Question::Number => [claim.answers, claim.answers.opposite()]
            .iter()
            .any(|it| it.is_within(Answers::numbers(|number| number <= 1))),
        _ => true,
    };
    is_settled_by_change && caller.follows_own_change(claim)
        || is_mode_of_new_value(caller, claim)
        || is_about_constant(caller, claim)
}

/// Whether it is about the variant in a field of what one of the project's functions has returned,
/// as about the `durability` of a transaction that has just begun.
fn is_mode_of_new_value(function: Func<'_>, claim: &Claim) -> bool {
    let (Root::Fresh(value), Question::Variant { .. } | Question::Equals(_)) =
        (claim.place.root, claim.answers.question)
    else {
        return false;
    };
    let ValueKind::Call(call) = function.values[function.first_source(value)].kind else {
        return false;
    };
    // One that is given none of the project's values, and calls outside code, loads its settings.
    let is_loader = |maker: Func<'_>| {
        let is_outside = |kind| matches!(kind, EventKind::Call { callee: Callee::Unknown(..), .. });
        maker.params().iter().all(|it| it.core().adt().is_none())
            && (maker.live_events().any(|(_, it)| is_outside(it.kind))
                || maker.calls_that(Actions::PARSES).next().is_some())
    };
    function.callee(call).is_some()
        && !function.called_function(call).is_some_and(is_loader)
        && claim.place.last_field().is_some()
        && function.path(value).lock().is_none()
        && !function.path(value).is_outer()
}

fn is_about_constant(function: Func<'_>, claim: &Claim) -> bool {
    match claim.place.root {
        Root::Static(id) => function.defs.statics[id].syntax.kind == StaticKind::Const,
        Root::Fresh(value) => function.constant_name(value).is_some(),
        Root::Param(_) | Root::Unknown => false,
    }
}

/// Whether a callee tests `K::IS_COUNTED` or `COUNTED`, and the types that the calls on the way
/// choose are not seen to pass that test.
fn is_left_to_types(way: &[(Func<'_>, EventId)]) -> bool {
    let mut outer = Substitution::new();
    way.array_windows().any(|&[(caller, call), (callee, event)]| {
        let mut known = caller.named_types(call);
        caller.bind_arguments(call, callee.params(), &mut known);
        known.iter_mut().for_each(|(_, ty)| *ty = ty.substitute(&outer));
        outer = known;
        callee.conditions(event).any(|(_, value, test)| {
            let constant = callee.generic_constant(value, &outer).map(Ty::head);
            constant.is_some_and(|it| {
                !matches!(
                    (it, test),
                    (Head::Flag(true), Test::True) | (Head::Flag(false), Test::False)
                )
            })
        })
    })
}

/// Whether the effect is of a static's initializer that has probably run before: in the function,
/// or by a `force` at start-up.
fn has_initialized(concurrency: &Concurrency, function: Func<'_>, effect: Effect) -> bool {
    let initialized = |effect| {
        let mut callees = function.descend(effect).skip(1);
        callees.find_map(|(callee, _)| function.defs.functions[callee.id].initializes)
    };
    let Some(wanted) = initialized(effect) else { return false };
    let forces_it = |(user, event): (Func<'_>, EventId)| {
        let mention = user.events[event].expr;
        user.id != function.id
            && user
                .written_calls()
                .any(|it| it.name == names::FORCE && user.contains(it.expr, mention))
            && (concurrency.is_only_reached_once(user, event) || user.is_marked_as_entry())
    };
    let mut earlier =
        function.dominators(effect.event).flat_map(|event| function.effects_at(event));
    earlier.any(|effect| initialized(effect) == Some(wanted))
        || function.program.uses(Path::new(Root::Static(wanted))).any(forces_it)
}

/// Whether an unknown macro stands between the guard and the acquisition.
fn is_left_to_macro(function: Func<'_>, nesting: &Nesting) -> bool {
    let macro_around = |function: Func<'_>, event| {
        let mut regions = function.regions_around(event);
        regions
            .find(|(_, region)| region.kind == RegionKind::MacroArguments)
            .map(|(_, it)| it.first)
    };
    let taken_at = nesting.outer(function).event;
    let mut callees = function.descend(nesting.inner).skip(1);
    macro_around(function, nesting.inner.event).is_some_and(|start| taken_at < start)
        || callees.any(|(callee, effect)| macro_around(callee, effect.event).is_some())
}
