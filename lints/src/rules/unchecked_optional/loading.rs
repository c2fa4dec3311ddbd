//! What the code that parses some data does about a missing field, before it hands the data on.

use sharecheck_analyzer::facts::absences::Absences;
use sharecheck_analyzer::flow::{EventId, EventKind, Path, Root, ValueId, ValueKind};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::{Effect, Func};

use super::calls::Outcome;
use super::place::{Next, Place};
use super::proof::Prover;
use super::unwrap::Unwrap;
use super::{input, source, stores, syntax};
use crate::veto::Veto;

pub static FILLED_ON_LOADING: Veto = Veto {
    name: "filled_on_loading",
    reason: "the function that parses this data also gives the field a value if it has none",
    example: "#[derive(serde::Deserialize)]
pub struct Config {
    port: Option<u16>,
}

pub fn load<'de, D: serde::Deserializer<'de>>(file: D) -> Result<Config, D::Error> {
    let mut config: Config = serde::Deserialize::deserialize(file)?;
    if config.port.is_none() {
        config.port = Some(80);
    }
    Ok(config)
}

pub fn port(config: &Config) -> u16 {
    config.port.unwrap()
}
",
};

pub fn fills(unwrap: Unwrap<'_>) -> bool {
    let Some(field) = unwrap.declared_field() else { return false };
    let loads_and_fills = |function: Func<'_>| {
        function.changes_by(Actions::WRITES | Actions::FILLS).any(
            |Effect { path, event, .. }| {
                let place = Place { function, path: path.original() };
                path.last_field() == Some(field)
                    && matches!(path.root, Root::Fresh(whole) if is_loaded(place, whole))
                    && (!path.is_copy() || is_returned(function, path))
                    && fills_whenever_missing(place, event)
            },
        )
    };
    unwrap.function.program.uses(unwrap.typed_path).any(|(filler, event)| {
        filled_place(filler, event).is_some_and(|place| {
            place.path.last_field() == Some(field)
                && (loads_and_fills(filler) || filler.callers().any(|(it, _)| loads_and_fills(it)))
                && fills_whenever_missing(place, event)
        })
    })
}

/// As against a value that a literal or a constructor makes out of pieces of some input.
fn is_parsed(function: Func<'_>, value: ValueId) -> bool {
    let whole = function.ty(value).core();
    let is_passed_on = |it: ValueId| {
        let own = function.ty(it).core();
        !matches!(function.values[it].kind, ValueKind::Aggregate(_))
            && (own == whole || own.is_unknown() || whole.is_unknown())
    };
    let is_whole = |it| input::is_deserialized(function, it) && is_passed_on(it);
    function.find_input(value, is_whole, is_passed_on).is_some()
}

/// The option that an event gives a value. One that takes over a setting from a second source
/// leaves it empty if that lacks it too.
fn filled_place(filler: Func<'_>, event: EventId) -> Option<Place<'_>> {
    let EventKind::Assign { target, value, .. } = filler.events[event].kind else {
        let call = filler.modelled(event).filter(|call| call.actions.contains(Actions::FILLS))?;
        return Some(Place::inside(filler, call.target, &[]));
    };
    let given = Place::inside(filler, value, &[]);
    let is_set = stores::is_some(&(filler, value))
        || !given.may_be_optional_field()
        || source::starts_out_set(&mut Prover::default(), given);
    is_set.then(|| Place::inside(filler, target, &[]))
}

/// Whether the event depends on nothing but the field, or the other branches fill it too.
fn fills_whenever_missing(place: Place<'_>, event: EventId) -> bool {
    let filler = place.function;
    let needs_more = |(condition, tested, _)| {
        syntax::is_in_branch_of(filler, condition, event)
            && !filler.depends_on(tested, |it| place.is(it))
            && !place.is_within(tested)
    };
    let mut successes =
        filler.returns().filter(|&(_, it)| filler.values[it].kind != ValueKind::Failure);
    let mut prover = Prover::default();
    !filler.conditions(event).any(needs_more)
        || successes.all(|(exit, _)| prover.is_checked(place, exit))
}

/// Whether a function that always fails without the field is given what has just been parsed.
pub fn validates(absences: &Absences, unwrap: Unwrap<'_>) -> bool {
    let Some(field) = unwrap.declared_field() else { return false };
    let mut prover = Prover::default();
    absences.refusals(unwrap.function.program, field).any(|(validator, option)| {
        let place = Place::inside(validator, option, &[]);
        place.is_in_parameter()
            && prover.returns_prove(place, Outcome::Succeeded)
            && place.search_callers(|given| match given.path.root {
                Root::Param(_) => Next::Callers,
                Root::Fresh(whole)
                    if is_loaded(given, whole) && ends_checked(&mut prover, given) =>
                {
                    Next::Stop
                }
                _ => Next::Skip,
            })
    })
}

/// As against logging the validator's error, and going on.
fn ends_checked<'a>(prover: &mut Prover<'a>, place: Place<'a>) -> bool {
    place.function.returns().any(|(exit, _)| prover.is_checked(place, exit))
}

fn is_loaded(place: Place<'_>, whole: ValueId) -> bool {
    let parses = |maker: Func<'_>| maker.returns().any(|(_, result)| is_parsed(maker, result));
    is_parsed(place.function, whole) || source::makers_of(place).into_iter().any(parses)
}

/// As against a copy that is only filled in order to be shown.
fn is_returned(function: Func<'_>, filled: Path) -> bool {
    let holds_it =
        |it: ValueId| function.path(it).is_copy() && filled.starts_with(function.path(it));
    function.returns().any(|(_, result)| function.depends_on(result, holds_it))
}
