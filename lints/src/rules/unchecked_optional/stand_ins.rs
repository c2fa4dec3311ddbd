//! Conditions that prove nothing, but may stand in for a check by a rule that only the authors
//! know. They make weak evidence pedantic.

use sharecheck_analyzer::defs::FieldId;
use sharecheck_analyzer::flow::{EventId, Path, RegionKind, Root, Test, ValueId, ValueKind};
use sharecheck_analyzer::models::{Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{BinaryOp, Literal};
use sharecheck_analyzer::types::Ty;

use super::dependence::Dependence;
use super::survey::OptionTest;
use super::syntax;
use super::unwrap::Unwrap;

/// Whether the unwrap is in a branch that the test of the same option is not in.
pub fn is_under_other_condition(unwrap: Unwrap<'_>, test: OptionTest) -> bool {
    let function = unwrap.function;
    let tested_at = function.values[test.value].at;
    other_conditions(unwrap).any(|(condition, _, test)| {
        test != Test::Present
            && syntax::is_in_branch_of(function, condition, unwrap.call.event)
            && !function.dominates(condition, tested_at)
    })
}

/// Whether it is in one arm of an `if` or a `match` that is not about being there.
pub fn is_in_other_branch(unwrap: Unwrap<'_>) -> bool {
    other_conditions(unwrap).any(|(condition, _, test)| {
        test != Test::Present
            && syntax::is_in_branch_of(unwrap.function, condition, unwrap.call.event)
    })
}

pub fn is_under_test_of_sibling(unwrap: Unwrap<'_>) -> bool {
    is_under_test(unwrap, |test| test != Test::Present, |path| is_sibling(unwrap, path))
}

/// As against coming after an exit, which mostly refuses a bad value, unless the field is a flag.
pub fn is_in_branch_of_sibling(unwrap: Unwrap<'_>) -> bool {
    let function = unwrap.function;
    let is_of_sibling = |it| is_sibling(unwrap, function.path(it).original());
    let mut on_sibling = Dependence::default();
    other_conditions(unwrap).any(|(condition, value, test)| {
        let is_flag = function.ty(value) == Ty::BOOL && is_of_sibling(value);
        test != Test::Present
            && (is_flag || syntax::is_in_branch_of(function, condition, unwrap.call.event))
            && on_sibling.holds(&function, value, is_of_sibling)
    })
}

/// As in `if reply.kind == "error" { … }`, which is a `match` on that field in another form.
pub fn is_in_branch_of_tag(unwrap: Unwrap<'_>) -> bool {
    let function = unwrap.function;
    let is_tag = |&it: &ValueId| {
        function.values[it].kind == ValueKind::Literal(Literal::Str)
            || function
                .ty(it)
                .pointee()
                .adt()
                .is_some_and(|adt| function.defs.adts[adt].syntax.is_enum)
    };
    let is_of_sibling = |it| is_sibling(unwrap, function.path(it).original());
    other_conditions(unwrap).any(|(condition, value, test)| {
        let is_comparison =
            matches!(function.values[value].kind, ValueKind::Binary(BinaryOp::Eq, ..))
                || function.method_behind(value) == Some(names::STARTS_WITH);
        test == Test::True
            && is_comparison
            && syntax::is_in_branch_of(function, condition, unwrap.call.event)
            && function.operands(value).iter().any(is_tag)
            && function.depends_on(value, is_of_sibling)
    })
}

/// Whether another field has been found to be a certain variant, `Some` included.
pub fn is_under_variant_of_sibling(unwrap: Unwrap<'_>) -> bool {
    let is_variant = |test| matches!(test, Test::Matches | Test::Present);
    is_under_test(unwrap, is_variant, |path| is_sibling(unwrap, path))
}

/// Whether it is in the `Some` branch of an option that a call has made from the same element.
/// That call may have looked at the field.
pub fn is_in_branch_of_other_option(unwrap: Unwrap<'_>) -> bool {
    let function = unwrap.function;
    other_conditions(unwrap).any(|(condition, value, test)| {
        let root = function.path(value).root;
        test == Test::Present
            && function.ty(value).pointee().class() == Class::Option
            && root != unwrap.path.root
            && matches!(root, Root::Fresh(made) if is_made_from_element(unwrap, made))
            && syntax::is_in_branch_of(function, condition, unwrap.call.event)
    })
}

fn is_made_from_element(unwrap: Unwrap<'_>, value: ValueId) -> bool {
    let (function, collection) = (unwrap.function, unwrap.path.collection());
    let is_owner = |&argument: &ValueId| {
        let given = function.path(argument).original();
        unwrap.path.starts_with(given) && !collection.is_some_and(|it| it.starts_with(given))
    };
    function.depends_on(value, |source| {
        matches!(function.values[source].kind, ValueKind::Call(call)
            if function.called_function(call).is_some()
                && function.arguments(call).iter().any(is_owner))
    })
}

/// As in `row_if(|| it.is_some(), || it.unwrap())`, where the callee may run one after the other.
/// So may an unknown macro.
pub fn is_tested_in_other_argument(unwrap: Unwrap<'_>) -> bool {
    let function = unwrap.function;
    let tests = unwrap.survey.tests_of_field(unwrap.path).iter();
    tests.filter(|test| test.tested == unwrap.path).any(|test| {
        let expr = function.values[test.value].expr;
        syntax::is_beside_closure_of(function, expr, unwrap.call.event)
            || function.regions_around(unwrap.call.event).any(|(_, region)| {
                region.kind == RegionKind::MacroArguments && function.contains(region.expr, expr)
            })
    })
}

/// Whether another flag of the command line is known to be there, which demands some other one.
pub fn is_demanded_by_other_flag(unwrap: Unwrap<'_>) -> bool {
    let demands = |field: FieldId| {
        let attributes = &unwrap.function.defs.fields[field].syntax.attributes;
        attributes.iter().any(|it| names::CLAP_DEMANDS.has_prefix_of(it))
    };
    is_under_test(
        unwrap,
        |_| true,
        |path| is_sibling(unwrap, path) && path.last_field().is_some_and(demands),
    )
}

/// As `is_under_variant_of_sibling`, for an enum's variant only, here or at every call. Callers may
/// also go by a flag beside the field.
pub fn is_in_phase(unwrap: Unwrap<'_>) -> bool {
    let is_in_phase_at = |(caller, call): (Func<'_>, EventId)| {
        let owner = caller.rebase(unwrap.path, caller.arguments(call)).original().parent();
        caller.conditions(call).any(|(_, value, test)| {
            let is_of_sibling = |it| caller.path(it).original().parent() == owner;
            let is_flag = |it| caller.ty(it) == Ty::BOOL && is_of_sibling(it);
            match test {
                Test::Matches => caller.depends_on(value, is_of_sibling),
                Test::True | Test::False => caller.depends_on(value, is_flag),
                _ => false,
            }
        })
    };
    let mut calls = unwrap.function.possible_callers().peekable();
    is_under_test(unwrap, |test| test == Test::Matches, |path| is_sibling(unwrap, path))
        || unwrap.place().is_in_parameter() && calls.peek().is_some() && calls.all(is_in_phase_at)
}

/// Whether a flag or a state in `self` decides if the unwrap is reached.
pub fn is_under_test_of_own_state(unwrap: Unwrap<'_>) -> bool {
    is_under_test(unwrap, |test| test != Test::Present, |path| path.root == unwrap.path.root)
}

/// Whether a type unwraps its own field in an arm that one of its methods has chosen.
pub fn is_under_verdict_on_self(unwrap: Unwrap<'_>) -> bool {
    unwrap.is_on_self()
        && other_conditions(unwrap)
            .any(|(_, value, test)| test == Test::Matches && is_made_from_element(unwrap, value))
}

fn is_sibling(unwrap: Unwrap<'_>, path: Path) -> bool {
    path.parent() == unwrap.path.parent()
}

fn is_under_test(
    unwrap: Unwrap<'_>,
    counts: fn(Test) -> bool,
    is_subject: impl Fn(Path) -> bool,
) -> bool {
    let function = unwrap.function;
    let mut on_subject = Dependence::default();
    other_conditions(unwrap).any(|(_, value, test)| {
        counts(test)
            && on_subject.holds(&function, value, |it| is_subject(function.path(it).original()))
    })
}

/// What holds at the unwrap, and is not about its field.
fn other_conditions(unwrap: Unwrap<'_>) -> impl Iterator<Item = (EventId, ValueId, Test)> {
    let (flow, field) = (unwrap.function.flow, unwrap.path.steps.last());
    let is_field = move |input| flow.path(input).original().steps.last() == field;
    let mut on_field = Dependence::default();
    let conditions = flow.conditions(unwrap.call.event);
    conditions.filter(move |&(_, value, _)| !on_field.holds(flow, value, is_field))
}
