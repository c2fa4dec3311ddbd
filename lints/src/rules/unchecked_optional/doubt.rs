//! Signs in the function itself that its author expects a `None`.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::flow::{Callee, EventId, EventKind, Path, Root, Test, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::Func;

use super::adaptors;
use super::survey::OptionTest;
use super::unwrap::Unwrap;
use crate::edit::reads::spelling;
use crate::edit::syntax::is_in_assertion;
use crate::naming;

/// A test of the unwrapped option, or one of another value that seems to be meant for it.
pub fn telling_test(unwrap: Unwrap<'_>) -> Option<OptionTest> {
    let function = unwrap.function;
    let known = LazyCell::new(|| KnownPresent::at(unwrap));
    unwrap.survey.tests_of_field(unwrap.path).iter().copied().find(|&test| {
        let is_telling = test.tested == unwrap.path
            || (seems_misdirected(unwrap, test) && known.has_passed(function, test));
        is_telling
            && is_of_the_field_itself(unwrap, test)
            && !is_in_assertion(function, function.values[test.value].expr)
            && !is_waited_for(function, test)
            && !is_only_a_message(unwrap, test)
    })
}

/// As `ok_or("no input").unwrap()` is, which is an `expect` in other words.
fn is_only_a_message(Unwrap { function, call, .. }: Unwrap<'_>, test: OptionTest) -> bool {
    let before =
        function.written_call(function.events[call.event].expr).and_then(|it| it.called_on());
    call.target == test.value && before.is_some_and(|it| names::MAKE_AN_ERROR.contains(&it.name))
}

/// Whether the branch for `None` has an unknown macro that sounds as if it left the function.
pub fn may_leave_by_macro(Unwrap { function, call, .. }: Unwrap<'_>, test: OptionTest) -> bool {
    let finds_none = |(at, ..): (EventId, ValueId, Test)| {
        function
            .outcome_at(at)
            .is_some_and(|(option, is_present)| !is_present && option == test.option)
    };
    function.live_events().take_while(|(at, _)| *at < call.event).any(|(at, event)| {
        matches!(event.kind, EventKind::Call { callee: Callee::Macro(name), .. }
            if naming::GIVING_UP.occur_in(&name))
            && function.conditions(at).next().is_some_and(finds_none)
    })
}

/// The closure of `wait_while` says what no longer holds after it.
fn is_waited_for(function: Func<'_>, test: OptionTest) -> bool {
    let tested = function.values[test.value].expr;
    let mut waits = function.calls_that(Actions::WAITS);
    waits.any(|wait| function.contains(function.events[wait.event].expr, tested))
}

/// A test past the unwrap never sees a `None`, and one in another branch is of another case.
pub fn comes_first(Unwrap { function, call, .. }: Unwrap<'_>, test: OptionTest) -> bool {
    let tested_at = function.values[test.value].at;
    let is_on_other_thread = function.thread(tested_at) != function.thread(call.event);
    is_on_other_thread || tested_at < call.event && function.precedes(tested_at, call.event)
}

/// What `map` or `find` gives has the path of its payload, and is another option.
fn is_of_the_field_itself(unwrap: Unwrap<'_>, test: OptionTest) -> bool {
    let function = unwrap.function;
    // A callee that gives its argument back in a `Result` does the same.
    if function.ty(test.option).class() == Class::Result {
        return false;
    }
    let behind = unwrap.survey.adaptors().options_behind(function, test.option);
    behind.iter().any(|it| {
        function.path(it.option).original() == test.tested
            && !adaptors::is_wrapped_anew(function, it.option)
    })
}

/// The other value is easy to mix up with this one, or is checked and then not used.
fn seems_misdirected(unwrap: Unwrap<'_>, test: OptionTest) -> bool {
    let function = unwrap.function;
    let spelt = |value| spelling(function, value).split_whitespace().collect::<String>();
    // Two clones of one value have two paths.
    let is_same_clone = function.method_behind(function.first_source(test.option)).is_some()
        && spelt(test.option) == spelt(unwrap.call.target);
    if is_same_clone || function.is_question_mark(function.values[test.value].at) {
        return false;
    }
    are_in_peer_parameters(test.tested, unwrap.path)
        || !unwrap.survey.opens(test.tested) && !are_from_one_getter(unwrap, test.tested)
}

/// As `app.theme().edge` and `types[id].parent` are each time, whatever the callee's body.
fn are_from_one_getter(Unwrap { function, path, .. }: Unwrap<'_>, tested: Path) -> bool {
    let getter = |path: Path| {
        let Root::Fresh(root) = path.root else { return None };
        let ValueKind::Call(call) = function.values[root].kind else { return None };
        let arguments: Vec<_> =
            function.arguments(call).iter().map(|&it| function.path(it)).collect();
        function.ty(root).is_ref().then(|| (function.called_name(call), arguments, path.steps))
    };
    getter(path).is_some_and(|own| Some(own) == getter(tested))
}

fn are_in_peer_parameters(first: Path, second: Path) -> bool {
    matches!((first.root, second.root), (Root::Param(a), Root::Param(b)) if a != b)
        && first.steps == second.steps
}

/// The options that the conditions around an unwrap show to be `Some`.
#[derive(Default)]
struct KnownPresent {
    by_any_test: FxHashSet<ValueId>,
    by_pattern: FxHashSet<ValueId>,
}

impl KnownPresent {
    fn at(unwrap: Unwrap<'_>) -> Self {
        let opened = unwrap.survey.adaptors().opened_at(unwrap.function, unwrap.call.event);
        let mut known = Self { by_any_test: opened.into_iter().collect(), ..Self::default() };
        for (_, value, test) in unwrap.function.conditions(unwrap.call.event) {
            if let Some((option, true)) = unwrap.function.outcome(value, test) {
                known.by_any_test.insert(option);
            }
            if test == Test::Present {
                known.by_pattern.insert(value);
            }
        }
        known
    }

    fn has_passed(&self, function: Func<'_>, test: OptionTest) -> bool {
        self.by_pattern.contains(&test.value)
            || function.operands(test.value).iter().any(|option| self.by_any_test.contains(option))
    }
}
