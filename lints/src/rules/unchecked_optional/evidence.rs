//! The reasons to think that a field can be `None`, from the strongest to the weakest.

use sharecheck_analyzer::facts::flags;
use sharecheck_analyzer::flow::Root;
use sharecheck_analyzer::models::{Actions, Class, DataOrigin, names};
use sharecheck_analyzer::program::{Effect, Func, WrittenCall};
use sharecheck_analyzer::syntax::Visibility;

use super::callers::Trust;
use super::objections::{self, Objection};
use super::place::Place;
use super::proof::Prover;
use super::provenance::{self, Cause, Goal, Origin};
use super::sender::{self, Sender};
use super::stores::stored_nones;
use super::unwrap::Unwrap;
use super::{doubt, input, server, stand_ins, syntax};
use crate::finding::Label;
use crate::veto::{Candidate, Veto};
use crate::{naming, wording};

pub struct Evidence {
    /// Ends the sentence "it is unwrapped unchecked, but …".
    pub reason: &'static str,
    pub label: Option<Label>,
    pub strength: Strength,
    pub basis: Basis,
    /// What would take the force out of this kind of evidence.
    objections: &'static [Objection],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Pedantic,
    /// The program may have reason to count on the field, if it also demands it somewhere.
    Presumed,
    Full,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// The field can be `None` in some value.
    Hint,
    /// Whoever sends the value decides.
    OutsideData,
    /// A way is known by which a `None` gets here.
    Traced(Goal),
    /// The function itself leaves a `None`.
    SecondCall,
}

impl Basis {
    pub fn trust(self) -> Trust {
        match self {
            Self::Hint => Trust::AnyMaker,
            Self::OutsideData => Trust::WhatIsInView,
            Self::Traced(_) | Self::SecondCall => Trust::NoMaker,
        }
    }
}

impl Evidence {
    fn new(reason: &'static str, label: Option<Label>, objections: &'static [Objection]) -> Self {
        Self { reason, label, strength: Strength::Full, basis: Basis::Hint, objections }
    }

    fn based_on(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }

    fn pedantic_if(self, is_pedantic: bool) -> Self {
        if is_pedantic { Self { strength: Strength::Pedantic, ..self } } else { self }
    }

    fn presumed_if(self, is_presumed: bool) -> Self {
        let most = if is_presumed { Strength::Presumed } else { Strength::Full };
        Self { strength: self.strength.min(most), ..self }
    }

    pub fn is_full(&self) -> bool {
        self.strength == Strength::Full
    }

    /// The way by which input really comes says more than its type.
    fn knows_more_than(&self, other: &Self) -> bool {
        self.basis == Basis::Traced(Goal::Input) && other.basis == Basis::OutsideData
    }
}

pub static NO_EVIDENCE_OF_NONE: Veto = Veto {
    name: "no_evidence_of_none",
    reason: "nothing in view shows that the field can be `None`",
    example: "pub struct Job {
    pub owner: Option<u32>,
}

pub fn owner(job: &Job) -> u32 {
    job.owner.unwrap()
}
",
};

pub fn find<'a>(
    candidate: Candidate<'_>,
    unwrap: Unwrap<'a>,
    prover: &mut Prover<'a>,
) -> Option<Evidence> {
    let evidence = candidate.require(&NO_EVIDENCE_OF_NONE, || strongest(unwrap, prover))?;
    for objection in evidence.objections {
        candidate.unless(objection.veto, || (objection.applies)(unwrap))?;
    }
    if server::is_always_sent(unwrap.survey, unwrap.place()) {
        // Its authors may know better.
        if let Some(doubt) = doubted(unwrap).filter(Evidence::is_full) {
            return Some(doubt);
        }
        let reason = "only an object that a server has sent is sure to have it";
        return Some(Evidence { reason, ..evidence }.pedantic_if(true));
    }
    Some(evidence)
}

type Finder = for<'a> fn(Unwrap<'a>, &mut Prover<'a>) -> Option<Evidence>;

/// The first evidence for a default finding that meets no objection, or else for a pedantic one.
/// Failing that, the first of all, whose objection then explains why there is no finding.
fn strongest<'a>(unwrap: Unwrap<'a>, prover: &mut Prover<'a>) -> Option<Evidence> {
    let kinds: [Finder; _] = [
        |unwrap, _| outside_data(unwrap),
        traced_input,
        |unwrap, _| given_input(unwrap),
        stored_without,
        |unwrap, _| spec(unwrap),
        |unwrap, _| doubted(unwrap),
        |unwrap, _| taken_when_stopping(unwrap),
        |unwrap, _| left_unset(unwrap),
    ];
    let (mut pedantic, mut overruled) = (None::<Evidence>, None);
    for evidence in kinds.into_iter().filter_map(|find| find(unwrap, prover)) {
        if evidence.objections.iter().any(|objection| (objection.applies)(unwrap)) {
            overruled.get_or_insert(evidence);
        } else if !evidence.is_full() {
            pedantic.get_or_insert(evidence);
        } else if !pedantic.as_ref().is_some_and(|it| it.knows_more_than(&evidence)) {
            return Some(evidence);
        }
    }
    pedantic.or(overruled)
}

fn outside_data(unwrap: Unwrap<'_>) -> Option<Evidence> {
    let origin = input::origin_at(unwrap.place(), unwrap.ty)?;
    if unwrap.declared_field().is_some_and(|it| input::is_computed(unwrap.function, it)) {
        return None;
    }
    let is_pedantic = match origin {
        DataOrigin::Protobuf => match sender::of(unwrap.survey, unwrap.place()) {
            Sender::Program | Sender::Server | Sender::Unknown => true,
            // An `expect` states a rule of the protocol, which only a client is free to break.
            Sender::Decoded => unwrap.call.name != names::BARE_UNWRAP,
            Sender::Client => false,
        },
        _ => {
            is_in_status(unwrap) && stand_ins::is_in_phase(unwrap)
                || server::is_selected_by_label(unwrap.place())
                || server::is_applied_by_program(unwrap.survey, unwrap.place())
                || server::is_fetched_by_fixed_name(unwrap.place())
                || server::is_in_lone_reference(unwrap.survey, unwrap.place())
                || objections::is_filled_by_program(unwrap)
        }
    };
    let evidence = Evidence::new(reason_for(origin), entry_label(unwrap), &[]);
    Some(evidence.based_on(Basis::OutsideData).pedantic_if(is_pedantic))
}

/// A controller writes it, and sets the fields that belong to a phase together with the phase.
fn is_in_status(unwrap: Unwrap<'_>) -> bool {
    let mut names = unwrap.path.steps.iter().filter_map(|step| step.name(unwrap.function.defs));
    names.any(|name| name == names::OBJECT_STATUS_FIELD)
}

fn reason_for(origin: DataOrigin) -> &'static str {
    match origin {
        DataOrigin::Kubernetes => "a Kubernetes object may lack it",
        DataOrigin::Oci => "an OCI document may lack it",
        DataOrigin::Protobuf => "a protobuf message may lack it",
        DataOrigin::Declared => "data from outside may lack it",
    }
}

const DESERIALIZED: &str = "the deserialized input may lack it";

pub fn trace<'a>(unwrap: Unwrap<'a>, prover: &mut Prover<'a>, goal: Goal) -> Option<Origin<'a>> {
    let place = Place { function: unwrap.function, path: unwrap.typed_path };
    provenance::find(prover, place, unwrap.call.event, goal)
}

fn traced_input<'a>(unwrap: Unwrap<'a>, prover: &mut Prover<'a>) -> Option<Evidence> {
    let field = unwrap.declared_field()?;
    if input::origin_at(unwrap.place(), unwrap.ty).is_some()
        || input::is_computed(unwrap.function, field)
    {
        return None;
    }
    let Origin { cause, function, span, route } = trace(unwrap, prover, Goal::Input)?;
    let (reason, message, objections) = match (cause, route.is_copied) {
        (Cause::Outside(origin), false) => (reason_for(origin), COMES_IN, &[][..]),
        (Cause::Outside(origin), true) => {
            (reason_for(origin), COMES_IN, objections::TO_NONE_AT_FIRST)
        }
        (Cause::Parsed { .. }, false) => {
            (DESERIALIZED, COMES_IN, objections::TO_DESERIALIZED_INPUT)
        }
        (Cause::Parsed { .. }, true) => (DESERIALIZED, COMES_IN, objections::TO_COPIED_INPUT),
        (Cause::Lookup | Cause::Missing, _) => {
            let reason = "it is filled from a lookup that can fail";
            (reason, "`None` when the key is not there", objections::TO_COPIED_INPUT)
        }
    };
    let message = match function.id == unwrap.function.id {
        true => message.to_owned(),
        false => format!("{message}, in `{}`", function.name()),
    };
    // The type that copies an option may have told by it what else to hold.
    let is_parsed = matches!(cause, Cause::Parsed { .. });
    let is_pedantic = route.is_copied && stand_ins::is_under_test_of_sibling(unwrap)
        || !is_parsed && route.is_copied && stand_ins::is_under_variant_of_sibling(unwrap)
        || is_parsed && stand_ins::is_in_branch_of_tag(unwrap)
        || is_parsed && tells_absent_from_null(unwrap)
        || matches!(cause, Cause::Parsed { is_reply: true })
            && objections::has_several_roles(unwrap)
        || matches!(cause, Cause::Outside(_)) && objections::is_filled_by_program(unwrap);
    // A type that keeps it may have it validated by another of its methods, and a static by anyone.
    let is_kept = unwrap.is_on_self() || matches!(unwrap.path.root, Root::Static(_));
    let is_from_afar = function.id != unwrap.function.id;
    let is_presumed = is_parsed
        && (is_from_afar && (is_kept || objections::is_also_built(unwrap))
            || stand_ins::is_in_phase(unwrap));
    let evidence = Evidence::new(reason, Some(Label::new(span, message)), objections);
    let evidence = evidence.based_on(Basis::Traced(Goal::Input)).pedantic_if(is_pedantic);
    Some(evidence.presumed_if(is_presumed))
}

/// Of an `Option<Option<T>>` the inner option is the one that a sender leaves empty. The outer one
/// only says that the key was there, which it is unless the sender skips it.
fn tells_absent_from_null(unwrap: Unwrap<'_>) -> bool {
    let Some(field) = unwrap.declared_field() else { return false };
    let declared = unwrap.function.types.of_field(field);
    declared.arg(0).class() == Class::Option && unwrap.ty.without_refs() == declared
}

fn given_input(unwrap: Unwrap<'_>) -> Option<Evidence> {
    let field = unwrap.declared_field()?;
    if !input::is_decided_by_input(unwrap.function, field)
        || input::origin_at(unwrap.place(), unwrap.ty).is_some()
        || !input::is_given_as_input(unwrap.place())
        || input::has_default_as_flag(unwrap.function.defs, field)
    {
        return None;
    }
    let evidence = Evidence::new(DESERIALIZED, entry_label(unwrap), objections::TO_GIVEN_INPUT);
    let evidence =
        evidence.based_on(Basis::OutsideData).pedantic_if(tells_absent_from_null(unwrap));
    // Nothing of the program's has run on the body of a request.
    if input::is_in_request(unwrap.place()) && !stand_ins::is_in_phase(unwrap) {
        return Some(evidence);
    }
    // No way from a parser is in view, so the value may as well be one that the program has built.
    let evidence = Evidence { reason: "its type can be deserialized without it", ..evidence };
    let is_pedantic = input::is_input_only_with_feature(unwrap.function.defs, field)
        || objections::is_conversion_of_own_values(unwrap);
    // A tag or a flag beside the field is the sender's too, and nothing makes the two agree.
    let is_presumed = objections::is_also_built_with_it(unwrap)
        || objections::is_set_and_written_out(unwrap)
        || stand_ins::is_in_branch_of_sibling(unwrap)
        || stand_ins::is_in_phase(unwrap);
    Some(evidence.pedantic_if(is_pedantic).presumed_if(is_presumed))
}

fn stored_without<'a>(unwrap: Unwrap<'a>, prover: &mut Prover<'a>) -> Option<Evidence> {
    unwrap.declared_field()?;
    let Origin { function, span, route, .. } = trace(unwrap, prover, Goal::StoredNone)?;
    let label = Label::new(span, format!("`{}` stores a value with `None` here", function.name()));
    let objections = match route.storer {
        Some(storer) if meets_every_element(unwrap) && !is_set_after(unwrap, storer) => &[],
        _ => objections::TO_NONE_AT_FIRST,
    };
    let evidence = Evidence::new("a value without it is stored", Some(label), objections);
    // A method that is called on the element has its callers' tests of that element behind it.
    let is_on_element = unwrap.is_on_self() && unwrap.path.collection().is_none();
    // Whatever has picked the element for this function may have picked one that has it.
    let is_local = route.storer.is_some_and(|it| it.id == unwrap.function.id);
    let is_picked = !unwrap.path.is_outer() && !is_local;
    let is_pedantic = !(route.is_shared || is_local)
        || stand_ins::is_under_variant_of_sibling(unwrap)
        || stand_ins::is_in_branch_of_other_option(unwrap)
        || unwrap.path.lock().is_none() && !is_local && stand_ins::is_in_other_branch(unwrap)
        || is_on_element
        || is_picked;
    Some(evidence.based_on(Basis::Traced(Goal::StoredNone)).pedantic_if(is_pedantic))
}

/// A pass over a whole collection that is kept also meets the elements that wait for their setter.
fn meets_every_element(unwrap: Unwrap<'_>) -> bool {
    unwrap.place().is_in_item()
        && unwrap.path.is_outer()
        && !stand_ins::is_under_test_of_sibling(unwrap)
}

/// Whether the function that stores the value, or each one that calls it, also sets the field.
fn is_set_after(unwrap: Unwrap<'_>, storer: Func<'_>) -> bool {
    let field = unwrap.typed_path.in_any_instance();
    let sets = |function: Func<'_>| {
        function.effects().any(|effect| {
            effect.kind.changes(Actions::WRITES) && effect.path.in_any_instance() == field
        })
    };
    let mut callers = storer.callers().peekable();
    sets(storer)
        || sets(unwrap.function)
        || callers.peek().is_some() && callers.all(|(caller, _)| sets(caller))
}

/// `self.sender.take().unwrap()` in a `stop` that two paths of a shutdown may both call.
fn taken_when_stopping(unwrap: Unwrap<'_>) -> Option<Evidence> {
    let Unwrap { function, path, call, .. } = unwrap;
    if !unwrap.is_on_self()
        || path.collection().is_some()
        || call.name != names::BARE_UNWRAP
        || !naming::STOPPING.start(function.name())
        || !function.params()[0].is_ref()
        || function.syntax.visibility == Visibility::Private && !function.is_public()
        || stand_ins::is_under_test_of_own_state(unwrap)
        || flags::is_behind_flag(function, call.event)
    {
        return None;
    }
    let mut takes = function.calls_that(Actions::DRAINS);
    let take = takes.find(|take| take.result == call.target && unwrap.place().is(take.target))?;
    let is_put_back = (function.effects())
        .any(|effect| effect.kind.changes(Actions::WRITES) && path.starts_with(effect.path));
    if is_put_back {
        return None;
    }
    let label = Label::new(function.call_span(take.event), "the first call leaves `None` here");
    let evidence = Evidence::new("a second call finds it taken", Some(label), &[]);
    // Whoever drives all the impls of a trait from one place sees to it that each stops once.
    let is_pedantic =
        function.defs.trait_of(function.id).is_some() && function.possible_callers().count() == 1;
    Some(evidence.based_on(Basis::SecondCall).pedantic_if(is_pedantic))
}

fn spec(unwrap: Unwrap<'_>) -> Option<Evidence> {
    let ty = unwrap.ty;
    let payload_name = unwrap.function.types.name_of(ty.core());
    let is_spec = naming::SPEC.end(unwrap.field_name())
        || payload_name.is_some_and(|name| name.ends_with(naming::SPEC_TYPE_SUFFIX));
    // A getter may give a `Result`, which hardly any field holds.
    let is_surely_option = unwrap.declared_field().is_some()
        || ty.class() == Class::Option
        || unwrap.option.is_some_and(|option| syntax::is_written_as_field(unwrap.function, option));
    if !is_spec || !is_surely_option {
        return None;
    }
    let evidence = Evidence::new("a spec may be missing", entry_label(unwrap), objections::TO_SPEC);
    Some(evidence.pedantic_if(stand_ins::is_under_verdict_on_self(unwrap)))
}

fn doubted(unwrap: Unwrap<'_>) -> Option<Evidence> {
    let test = doubt::telling_test(unwrap)?;
    let (reason, message) = if test.tested == unwrap.path {
        ("this function treats it as optional", "it can be `None` here".to_owned())
    } else {
        let other = wording::describe(unwrap.function, test.tested);
        ("the check is on another value", format!("this checks `{other}`"))
    };
    let label = Label::new(unwrap.function.value_span(test.value), message);
    let evidence = Evidence::new(reason, Some(label), objections::TO_DOUBT);
    // A test before an assignment is there to fill it.
    let fills = |it: Effect| it.path.original() == unwrap.path && it.event < unwrap.call.event;
    let may_fill = |call: WrittenCall<'_>| {
        names::FILLING_AN_OPTION.contains(&call.name)
            && call.expr < unwrap.function.events[unwrap.call.event].expr
            && call.receiver.is_some_and(|it| unwrap.place().is(it))
    };
    let origin = input::origin_at(unwrap.place(), unwrap.ty);
    let is_of_object = matches!(origin, Some(DataOrigin::Kubernetes | DataOrigin::Oci));
    let is_pedantic = stand_ins::is_under_other_condition(unwrap, test)
        || test.tested == unwrap.path && doubt::may_leave_by_macro(unwrap, test)
        || unwrap.function.changes_by(Actions::WRITES).any(fills)
        || unwrap.ty.is_unknown() && unwrap.function.written_calls().any(may_fill)
        || test.tested == unwrap.path && !doubt::comes_first(unwrap, test) && !is_of_object;
    Some(evidence.pedantic_if(is_pedantic))
}

fn left_unset(unwrap: Unwrap<'_>) -> Option<Evidence> {
    let (maker, none) = stored_nones(unwrap.function, unwrap.declared_field()?).next()?;
    let label = Label::new(maker.value_span(none), format!("`{}` leaves it `None`", maker.name()));
    let evidence =
        Evidence::new("some path leaves it `None`", Some(label), objections::TO_ANY_HINT);
    Some(evidence.pedantic_if(true))
}

const COMES_IN: &str = "the value comes in here";

fn entry_label(unwrap: Unwrap<'_>) -> Option<Label> {
    Some(Label::new(unwrap.place().entry_span()?, COMES_IN))
}
