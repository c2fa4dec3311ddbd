//! Where the value around an option comes from, and whether it starts out with the option set.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::facts::absences::refused_options;
use sharecheck_analyzer::flow::{EventId, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::types::Ty;

use super::place::Place;
use super::proof::{Prover, Question};
use super::trace::{self, Lead};
use super::{calls, input, stores};

#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// The model has lost track of it.
    Untracked,
    /// Out of view, such as the parameter of a closure that runs elsewhere.
    OutOfView,
    /// One of several values, or a payload that was wrapped anew.
    Choice,
    /// Built in this body, with no `None` written for the option.
    Built,
    ReturnedBy(Func<'a>),
    /// A parameter, a static or anything else that says nothing about the option.
    Other,
}

pub fn source_of(place: Place<'_>) -> Source<'_> {
    let function = place.function;
    let root = match place.path.root {
        Root::Fresh(root) => root,
        Root::Unknown => return Source::Untracked,
        Root::Param(_) | Root::Static(_) => return Source::Other,
    };
    if matches!(place.path.steps, [Step::Element(_), ..])
        && function.is_made_here(place.path.prefix(0))
        && trace::is_lent(function, place.path.prefix(0))
    {
        return Source::Other;
    }
    match function.values[root].kind {
        ValueKind::Aggregate(_) if !is_built_with_none(place, root) => Source::Built,
        ValueKind::Derived(inputs) if function.list(inputs).is_empty() => Source::OutOfView,
        ValueKind::Wrap(_) | ValueKind::Either(_) => Source::Choice,
        ValueKind::Call(call) => source_of_result(place, call),
        _ => Source::Other,
    }
}

fn source_of_result(Place { function, path }: Place<'_>, call: EventId) -> Source<'_> {
    if let Some(callee) = function.called_function(call) {
        // A callee that returns nothing has given it to a closure.
        let is_result = callee.output().payload() != Ty::UNIT;
        return if is_result { Source::ReturnedBy(callee) } else { Source::Other };
    }
    // A function that takes nothing builds what it returns.
    let takes_nothing = function.callee(call).is_some_and(|(_, args)| args.is_empty());
    if takes_nothing
        || is_from_builder(function, call)
        || function.is_made_here(path)
        || input::reads_included_file(function, call)
        || is_from_json_literal(function, call)
    {
        Source::Built
    } else {
        Source::Other
    }
}

/// As in `from_value(json!({ … }))`.
fn is_from_json_literal(function: Func<'_>, call: EventId) -> bool {
    let given = function.modelled(call).filter(|it| it.actions.contains(Actions::PARSES));
    let literal = given.and_then(|it| function.producer(it.target, Actions::FORMATS));
    literal.is_some_and(|it| it.name == names::JSON_MACRO)
}

/// As in `ProcessBuilder::default().build()?.capabilities()`.
fn is_from_builder(function: Func<'_>, call: EventId) -> bool {
    let receiver_call = |&call: &EventId| {
        let &[receiver] = function.arguments(call) else { return None };
        let Root::Fresh(root) = function.path(receiver).root else { return None };
        match function.values[root].kind {
            ValueKind::Call(earlier) if earlier < call => Some(earlier),
            _ => None,
        }
    };
    let mut calls = std::iter::successors(Some(call), receiver_call);
    calls.any(|call| function.called_name(call) == Some(names::BUILD))
}

/// The project's functions whose result the value around a place may be.
pub fn makers_of(Place { function, path }: Place<'_>) -> Vec<Func<'_>> {
    let Root::Fresh(root) = path.root else { return Vec::new() };
    let ValueKind::Call(call) = function.values[root].kind else { return Vec::new() };
    if let Some(callee) = function.called_function(call) {
        return vec![callee];
    }
    // `into` is told by the type that it is given, and the one that it turns out to have made.
    let (Some(names::INTO), &[given], Some(&Step::Field { id, .. })) =
        (function.called_name(call), function.arguments(call), path.steps.first())
    else {
        return Vec::new();
    };
    let converts = |maker: &Func<'_>| {
        maker.defs.trait_name(maker.id).is_some_and(|name| name == names::FROM_TRAIT)
            && maker.output().adt() == Some(function.defs.fields[id].adt)
            && maker.params() == [function.ty(given)]
    };
    let fields = &function.defs.owner_of(id).fields;
    let builders = fields.iter().flat_map(|&field| function.program.stored_values(field));
    builders.map(|(maker, ..)| maker).find(converts).into_iter().collect()
}

/// The places, unchecked before an event, from which this body has put the option at a place. That
/// is the place itself if the body got it as it is, and `None` if the body may leave it unset.
pub fn unchecked_origins<'a>(
    prover: &mut Prover<'a>,
    place: Place<'a>,
    event: EventId,
) -> Option<Vec<Place<'a>>> {
    origins_unless(prover, place, event, |it| !it.is_in_parameter())
}

/// The same for all the calls of this body at once, of which one may give it a `None`.
pub fn unchecked_origins_in_any_call<'a>(
    prover: &mut Prover<'a>,
    place: Place<'a>,
    event: EventId,
) -> Option<Vec<Place<'a>>> {
    origins_unless(prover, place, event, |_| true)
}

/// `is_followed` picks among the options that are no fields.
fn origins_unless<'a>(
    prover: &mut Prover<'a>,
    place: Place<'a>,
    event: EventId,
    is_followed: fn(Place<'_>) -> bool,
) -> Option<Vec<Place<'a>>> {
    let survey = prover.survey(place.function);
    let Some(leads) = trace::origins(&survey, place, |it| !prover.may_be_checked(it, event)) else {
        return Some(vec![place]);
    };
    let mut origins = Vec::new();
    for lead in leads {
        match lead {
            Lead::Place(origin, _) if origin.may_be_optional_field() => origins.push(origin),
            Lead::Place(origin, _) if !is_followed(origin) => {}
            _ if !prover.may_be_none(place.function, lead, event) => {}
            // A `None` that is written there stays on each path that does not set the field.
            Lead::Missing(_) if !prover.is_checked(place, event) => return None,
            _ if prover.may_be_checked(place, event) => {}
            _ => return None,
        }
    }
    Some(origins)
}

fn is_built_with_none(Place { function, path }: Place<'_>, built: ValueId) -> bool {
    let [Step::Field { id: field, .. }] = *path.steps else { return false };
    let given = function.initializer(built, field);
    given.is_some_and(|given| function.values[given].kind == ValueKind::Failure)
}

/// Whether the value was built with the option set, here or by a callee, as far as that is in view.
pub fn starts_out_set<'a>(prover: &mut Prover<'a>, place: Place<'a>) -> bool {
    let steps = place.path.steps;
    match source_of(place) {
        Source::Choice | Source::Built => true,
        Source::OutOfView | Source::Untracked | Source::Other => false,
        Source::ReturnedBy(callee) => {
            let decide = |prover: &mut Prover<'a>| always_returns_set(prover, callee, steps);
            prover.remember(Question::ReturnedSet(callee.id, steps), decide)
                && !is_passed_unset(prover, place, callee)
        }
    }
}

/// Whether the call that made the value gave it this option as an argument, and that may be `None`.
fn is_passed_unset<'a>(prover: &mut Prover<'a>, place: Place<'a>, callee: Func<'a>) -> bool {
    let (function, Root::Fresh(made)) = (place.function, place.path.root) else { return false };
    let ValueKind::Call(call) = function.values[made].kind else { return false };
    let (outside, inside) = (prover.survey(function), prover.survey(callee));
    let mut given = Vec::new();
    for (exit, result) in calls::results(callee) {
        let returned = Place::inside(callee, result, place.path.steps);
        let leads = trace::origins(&inside, returned, |it| !prover.may_be_checked(it, exit));
        for lead in leads.into_iter().flatten() {
            if let Lead::Place(origin, _) = lead
                && let (Root::Param(index), []) = (origin.path.root, origin.path.steps)
                && let Some(&argument) = function.arguments(call).get(index as usize)
            {
                given.extend(trace::leads(&outside, argument, &[]));
            }
        }
    }
    given.into_iter().any(|lead| prover.may_be_none(function, lead, call))
}

/// Whether every result of a function, and of those that it has its results from, has the option at
/// `steps` set or checked.
fn always_returns_set<'a>(
    prover: &mut Prover<'a>,
    function: Func<'a>,
    steps: &'static [Step],
) -> bool {
    let mut visited = FxHashSet::default();
    let mut pending = vec![(function, steps)];
    while let Some((function, steps)) = pending.pop() {
        for (exit, value) in calls::results(function) {
            let place = Place::inside(function, value, steps);
            if holds_nothing(function, value)
                || prover.comes_with_check(place, value)
                || may_be_seen_to(prover, place, exit, value)
                || !visited.insert(place.outline())
            {
                continue;
            }
            let Some(origins) = unchecked_origins(prover, place, exit) else { return false };
            for origin in origins {
                match source_of(origin) {
                    Source::Choice | Source::Built => {}
                    Source::ReturnedBy(callee) if is_passed_unset(prover, origin, callee) => {
                        return false;
                    }
                    Source::ReturnedBy(callee) => pending.push((callee, origin.path.steps)),
                    Source::OutOfView | Source::Untracked | Source::Other => return false,
                }
            }
        }
    }
    true
}

/// A test that goes on either way, say with a warning, leaves the option as it was.
fn may_be_seen_to<'a>(
    prover: &mut Prover<'a>,
    place: Place<'a>,
    exit: EventId,
    result: ValueId,
) -> bool {
    let function = place.function;
    let made_at = function.values[result].at;
    let tests_it = |event| function.outcome_at(event).is_some_and(|(option, _)| place.is(option));
    let is_only_looked_at = || {
        let is_set = |effect: Effect| {
            place.path.starts_with(effect.path.original())
                && !stores::is_override(function, effect.event)
        };
        !tests_it(made_at)
            && !function.conditions(made_at).any(|(condition, ..)| tests_it(condition))
            && !refused_options(function).any(|option| place.is(option))
            && !function.changes_by(Actions::WRITES | Actions::FILLS).any(is_set)
    };
    prover.may_be_checked(place, exit) && (prover.is_checked(place, exit) || !is_only_looked_at())
}

/// `None`, `Err(…)` or `Ok(None)`.
fn holds_nothing(function: Func<'_>, value: ValueId) -> bool {
    match function.values[value].kind {
        ValueKind::Wrap(inner) => function.values[inner].kind == ValueKind::Failure,
        kind => kind == ValueKind::Failure,
    }
}
