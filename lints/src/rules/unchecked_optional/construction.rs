//! Fields that are only ever given values in which the option is set.

use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::defs::{Defs, FieldId};
use sharecheck_analyzer::flow::{EventId, EventKind, Path, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::Visibility;

use super::additions::Addition;
use super::place::Place;
use super::proof::{Prover, Question};
use super::trace::{self, Lead};
use super::unwrap::Unwrap;
use super::{source, stores};
use crate::veto::{Candidate, Veto};

pub static VALIDATED_ON_CONSTRUCTION: Veto = Veto {
    name: "validated_on_construction",
    reason: "every constructor of the value around it checks or sets the field",
    example: "pub struct Disk {
    pub spec: Option<u32>,
}

pub struct Mounted {
    disk: Disk,
}

pub fn mount(disk: Disk) -> Option<Mounted> {
    disk.spec?;
    Some(Mounted { disk })
}

pub fn size(mounted: &Mounted) -> u32 {
    mounted.disk.spec.unwrap()
}
",
};

pub fn rule_out_validation<'a>(
    candidate: Candidate<'_>,
    unwrap: Unwrap<'a>,
    prover: &mut Prover<'a>,
) -> Option<()> {
    candidate.unless(&VALIDATED_ON_CONSTRUCTION, || is_validated(prover, unwrap.place()))
}

/// Whether some field on the path is only ever given values in which the rest was checked.
pub fn is_validated<'a>(prover: &mut Prover<'a>, place: Place<'a>) -> bool {
    (0..place.path.steps.len()).any(|start| {
        let steps = &place.path.steps[start..];
        prover.remember(Question::AlwaysGivenSet(steps), |prover| {
            is_always_given_set(prover, place.function, steps)
        })
    })
}

/// `steps` lead from the owner of a field, through that field, to the option.
fn is_always_given_set<'a>(
    prover: &mut Prover<'a>,
    function: Func<'a>,
    steps: &'static [Step],
) -> bool {
    let [Step::Field { id: field, .. }, rest @ ..] = steps else { return false };
    if may_be_filled_out_of_view(function.defs, *field, rest) {
        return false;
    }
    let mut stores = function.program.stored_values(*field).peekable();
    if stores.peek().is_none()
        || gets_unset_element(prover, function, steps)
        || gets_unset_data(prover, function, steps)
    {
        return false;
    }
    stores.all(|(maker, event, value)| {
        spend(1);
        is_set_when_stored(prover, maker, event, value, steps)
            || (maker.values[value].kind != ValueKind::Failure
                && is_checked_before_return(prover, maker, steps))
    })
}

/// Whether the option lies in a collection of a value that is kept, to which an element without
/// it is added somewhere.
pub fn gets_unset_later<'a>(prover: &mut Prover<'a>, place: Place<'a>) -> bool {
    let steps = place.path.steps;
    let is_collection = |pair: &[Step]| matches!(pair, [Step::Field { .. }, Step::Element(_)]);
    steps.windows(2).position(is_collection).is_some_and(|start| {
        prover.remember(Question::GetsUnsetElement(&steps[start..]), |prover| {
            gets_unset_element(prover, place.function, &steps[start..])
        })
    })
}

/// For a field that holds a collection: whether an element that is added later may lack the option.
fn gets_unset_element<'a>(
    prover: &mut Prover<'a>,
    function: Func<'a>,
    steps: &'static [Step],
) -> bool {
    let Some(depth) = steps.iter().position(|step| matches!(step, Step::Element(_))) else {
        return false;
    };
    let collection = Path { root: Root::Unknown, steps: &steps[..depth] };
    function.program.uses(collection).any(|(storer, event)| {
        let survey = prover.survey(storer);
        let Some(addition) = Addition::at(storer, survey.adaptors(), event) else { return false };
        addition.collection.in_any_instance() == collection.in_any_instance()
            && (trace::added(&survey, addition, steps[depth], &steps[depth + 1..]).into_iter())
                .any(|lead| !matches!(lead, Lead::Place(it, _) if is_given_set(prover, it, event)))
    })
}

/// For a field that leads to a lock: whether a value that is put behind it may lack the option.
fn gets_unset_data<'a>(
    prover: &mut Prover<'a>,
    function: Func<'a>,
    steps: &'static [Step],
) -> bool {
    let Some(depth) = steps.iter().position(|step| *step == Step::Data) else { return false };
    let (data, inside) =
        (Path { root: Root::Unknown, steps: &steps[..=depth] }, &steps[depth + 1..]);
    if inside.is_empty() {
        return false;
    }
    function.program.uses(data).any(|(storer, event)| {
        let EventKind::Assign { target, value, .. } = storer.events[event].kind else {
            return false;
        };
        storer.path(target).in_any_instance() == data.in_any_instance()
            && storer.values[value].kind != ValueKind::Failure
            && !is_set(prover, Place::inside(storer, value, inside), event)
    })
}

fn is_set<'a>(prover: &mut Prover<'a>, place: Place<'a>, event: EventId) -> bool {
    prover.is_checked(place, event)
        || source::unchecked_origins(prover, place, event).is_some_and(|origins| {
            origins.into_iter().all(|origin| source::starts_out_set(prover, origin))
        })
}

/// The same, or at each call of a private function that has it as an argument.
fn is_given_set<'a>(prover: &mut Prover<'a>, place: Place<'a>, event: EventId) -> bool {
    let mut calls = place.function.possible_callers().peekable();
    is_set(prover, place, event)
        || place.is_in_parameter()
            && !place.function.is_public()
            && calls.peek().is_some()
            && calls.all(|(caller, call)| is_set(prover, place.in_caller(caller, call), call))
}

fn may_be_filled_out_of_view(defs: &Defs<'_>, field: FieldId, rest: &[Step]) -> bool {
    let owner = defs.owner_of(field);
    let is_public_option =
        rest.is_empty() && defs.fields[field].syntax.visibility == Visibility::Public;
    is_public_option
        || owner.data_origin.is_some()
        || owner.derives(names::DESERIALIZE_DERIVE)
        || owner.derives(names::DEFAULT_TRAIT)
        || owner.syntax.derives.iter().any(|it| names::CLAP_DERIVES.contains(&it.name()))
}

fn is_set_when_stored<'a>(
    prover: &mut Prover<'a>,
    maker: Func<'a>,
    store: EventId,
    value: ValueId,
    steps: &[Step],
) -> bool {
    let (field, rest) = (steps[0].field_id(), &steps[1..]);
    let is_the_option = rest.is_empty();
    let given = Place::inside(maker, value, rest);
    match maker.values[value].kind {
        // A `None` further out leaves nothing to reach the option through.
        ValueKind::Failure => !is_the_option,
        _ if is_the_option && stores::is_some(&(maker, value)) => true,
        // A copy from another instance is as good as that instance.
        _ if is_the_option && given.path.last_field() == field => true,
        _ if is_the_option => prover.is_checked(given, store),
        _ => is_set(prover, given, store),
    }
}

/// A constructor may build the value first, and check it afterwards.
fn is_checked_before_return<'a>(
    prover: &mut Prover<'a>,
    maker: Func<'a>,
    steps: &'static [Step],
) -> bool {
    prover.remember(Question::CheckedBeforeReturn(maker.id, steps), |prover| {
        maker.returns().all(|(exit, result)| {
            let place = Place { function: maker, path: maker.path(result).join(steps) };
            maker.values[result].kind == ValueKind::Failure || prover.is_checked(place, exit)
        })
    })
}
