//! Weighs the conditions in callees that stand between a call and an effect.

use super::disarmed::is_disarmed;
use super::nestings::Nesting;
use crate::facts::cache::PerFunction;
use crate::flow::{
    EventId, EventKind, ParamVariant, RegionKind, Root, Test, ValueId, ValueKind, Variant,
};
use crate::program::{Effect, Func, Program};
use crate::types::Ty;

type Weight = u8;

/// The test comes out both ways in time.
const NO_DOUBT: Weight = 0;
/// The test may be a flag against re-entry. One such callee is no reason to doubt the effect.
const SOME_DOUBT: Weight = 1;
/// Enough to doubt the effect.
const FULL_DOUBT: Weight = 2;

pub(super) struct Doubts {
    /// By event: the heaviest of the conditions under which it happens.
    weights: PerFunction<Weight>,
}

impl Doubts {
    pub fn new(program: &Program<'_>) -> Self {
        Self { weights: PerFunction::new(program) }
    }

    pub fn is_doubtful(&self, function: Func<'_>, nesting: &Nesting) -> bool {
        let effect = nesting.inner;
        let mut total = NO_DOUBT;
        let mut given = None;
        let steps = function.descend(effect);
        for ((caller, call), (callee, effect)) in steps.zip(function.descend(effect).skip(1)) {
            given = effect.only_for.filter(|&wanted| is_passed(caller, call.event, given, wanted));
            total += match given {
                Some(given) if !is_one_of_several_guards(function, nesting) => {
                    weigh_for_variant(callee, effect.event, given)
                }
                _ => self.weights.get(callee, || weigh_events(callee))[effect.event.index()],
            };
            if total >= FULL_DOUBT || is_disarmed(caller, call.event, callee, effect.event) {
                return true;
            }
        }
        is_left_to_macro(function, nesting) || has_initialized(function, effect)
    }

    /// Whether the conditions of these events, each in another callee, add up to a doubt.
    pub fn are_too_many<'a>(&self, events: impl Iterator<Item = (Func<'a>, EventId)>) -> bool {
        let weigh = |(function, event): (Func<'_>, EventId)| {
            self.weights.get(function, || weigh_events(function))[event.index()]
        };
        events.map(weigh).fold(NO_DOUBT, Weight::saturating_add) >= FULL_DOUBT
    }
}

/// Whether the effect is of a static's initializer, which the function has already had run.
fn has_initialized(function: Func<'_>, effect: Effect) -> bool {
    let initializer = |effect| {
        let mut callees = function.descend(effect).skip(1).map(|(callee, _)| callee.id);
        callees.find(|&callee| function.defs.functions[callee].initializes.is_some())
    };
    let Some(wanted) = initializer(effect) else { return false };
    let mut earlier =
        function.dominators(effect.event).flat_map(|event| function.effects_at(event));
    earlier.any(|effect| initializer(effect) == Some(wanted))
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

/// A callee that picks its lock by an argument seems to return a guard of each, so knowing the
/// inner lock does not tell that this guard is there.
fn is_one_of_several_guards(function: Func<'_>, nesting: &Nesting) -> bool {
    let outer = nesting.outer(function);
    let mut guards = function.held(nesting.inner.event).iter().map(|it| &function.guards[it.guard]);
    guards.any(|other| other.event == outer.event && other.lock != outer.lock)
}

/// Whether a call passes the wanted variant: one that its caller builds, or was itself `given`.
fn is_passed(
    caller: Func<'_>,
    call: EventId,
    given: Option<ParamVariant>,
    wanted: ParamVariant,
) -> bool {
    let Some(&arg) = caller.passed(call).get(wanted.param as usize) else { return false };
    match caller.variant(arg) {
        Variant::Known(variant) => variant == wanted.variant,
        Variant::OfParam(param) => given == Some(ParamVariant { param, ..wanted }),
        Variant::Unknown => false,
    }
}

/// The heaviest condition of an event, when the variant of one parameter is known.
fn weigh_for_variant(function: Func<'_>, event: EventId, given: ParamVariant) -> Weight {
    let conditions = function.conditions(event);
    let weights =
        conditions.map(|(at, value, test)| match function.variant_test(at) {
            Some((tested, matches)) if tested.param == given.param => {
                if (tested == given) == matches { NO_DOUBT } else { FULL_DOUBT }
            }
            _ => weigh(function, at, value, test),
        });
    weights.max().unwrap_or(NO_DOUBT)
}

fn weigh_events(function: Func<'_>) -> Vec<Weight> {
    let mut weights = vec![NO_DOUBT; function.events.len()];
    for (event, _) in function.live_events() {
        let Some(dominator) = function.dominators(event).next() else { continue };
        let own = match function.events[dominator].kind {
            EventKind::Assume { value, test } => weigh(function, dominator, value, test),
            _ => NO_DOUBT,
        };
        weights[event.index()] = own.max(weights[dominator.index()]);
    }
    weights
}

fn weigh(function: Func<'_>, event: EventId, value: ValueId, test: Test) -> Weight {
    if function.is_question_mark(event) || is_about_counter(function, value) {
        return NO_DOUBT;
    }
    match test {
        // Which variant an argument is, its caller may know where this analysis does not.
        Test::Matches if is_chosen_by_caller(function, value) => FULL_DOUBT,
        // The caller's type decides it once and for all.
        _ if function.is_constant_of_type_parameter(value) => FULL_DOUBT,
        Test::Present | Test::Absent => NO_DOUBT,
        _ => SOME_DOUBT,
    }
}

/// As the test that ends a recursion is.
fn is_about_counter(function: Func<'_>, value: ValueId) -> bool {
    let is_counter =
        |value| function.ty(value) == Ty::NUMBER && function.path(value).steps.is_empty();
    match function.values[value].kind {
        ValueKind::Binary(_, left, right) if is_counter(left) && is_counter(right) => true,
        _ => is_counter(value),
    }
}

/// Whether the value is part of an argument other than a borrowed `self`.
fn is_chosen_by_caller(function: Func<'_>, value: ValueId) -> bool {
    let root = function.path(value).root;
    let Root::Param(index) = root else { return false };
    !function.is_self(root) || !function.params()[index as usize].is_ref()
}
