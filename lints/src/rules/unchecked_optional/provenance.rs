//! Follows an option back through calls, fields and collections, to where it can be `None`.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::{Span, spend};
use sharecheck_analyzer::flow::{EventId, EventKind, Path, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::DataOrigin;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::Ty;

use super::additions::Addition;
use super::callers::{self, Trust};
use super::place::Place;
use super::proof::Prover;
use super::sender::Sender;
use super::trace::{self, Lead};
use super::{input, sender, server, source, stores};
use crate::naming;
use crate::shared::intent;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Someone outside the program decides.
    Input,
    /// The program puts a `None` into a collection.
    StoredNone,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Outside(DataOrigin),
    Parsed { is_reply: bool },
    Lookup,
    Missing,
}

#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub cause: Cause,
    pub function: Func<'a>,
    pub span: Span,
    pub route: Route<'a>,
}

/// What lies between an origin and the unwrap.
#[derive(Clone, Copy, Default)]
pub struct Route<'a> {
    /// Who puts the value into a collection.
    pub storer: Option<Func<'a>>,
    /// The option is copied into a field of another type.
    pub is_copied: bool,
    /// The collection is locked, or its public methods can be called in any order.
    pub is_shared: bool,
    /// The call whose result the search has gone into, as an index of `Search::calls`.
    call: Option<usize>,
}

/// What a callee has from its arguments, it has from this call of it.
#[derive(Clone, Copy)]
struct Call<'a> {
    caller: Func<'a>,
    event: EventId,
    outer: Option<usize>,
}

#[derive(Clone, Copy)]
struct Trail<'a> {
    lead: Lead<'a>,
    function: Func<'a>,
    /// Where the function hands the value on.
    event: EventId,
    route: Route<'a>,
}

/// The nearest origin from which some way to the place has no check.
pub fn find<'a>(
    prover: &mut Prover<'a>,
    place: Place<'a>,
    event: EventId,
    goal: Goal,
) -> Option<Origin<'a>> {
    // Most searches find nothing, and proofs cost more than the search.
    Search::new(prover, goal, Checks::Ignored).run(place, event)?;
    Search::new(prover, goal, Checks::Heeded).run(place, event)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Checks {
    Ignored,
    Heeded,
}

struct Search<'p, 'a> {
    prover: &'p mut Prover<'a>,
    goal: Goal,
    checks: Checks,
    pending: VecDeque<Trail<'a>>,
    calls: Vec<Call<'a>>,
}

impl<'p, 'a> Search<'p, 'a> {
    fn new(prover: &'p mut Prover<'a>, goal: Goal, checks: Checks) -> Self {
        Self { prover, goal, checks, pending: VecDeque::new(), calls: Vec::new() }
    }

    fn run(mut self, start: Place<'a>, event: EventId) -> Option<Origin<'a>> {
        if let Some(origin) = self.input_at(start, Ty::UNKNOWN, Route::default()) {
            return Some(origin);
        }
        self.go_back(start, event, Route::default());
        let mut seen = FxHashSet::from_iter([(start.outline(), false, None)]);
        while let Some(Trail { lead, function, event, route }) = self.pending.pop_front() {
            spend(1);
            let ends_at = |cause, value| {
                Some(Origin { cause, function, span: function.value_span(value), route })
            };
            match (lead, self.goal) {
                (Lead::Missing(none), Goal::StoredNone)
                    if route.storer.is_some() && !comes_later(function, none, event) =>
                {
                    return ends_at(Cause::Missing, none);
                }
                (Lead::Lookup(lookup), Goal::Input) => return ends_at(Cause::Lookup, lookup),
                // A field that is only copied into this one has setters of its own.
                (Lead::Place(place, _), Goal::StoredNone)
                    if place
                        .path
                        .last_field()
                        .is_some_and(|it| Some(it) != start.path.last_field())
                        && place.may_be_optional_field() => {}
                (Lead::Place(place, ty), _) => {
                    let call =
                        route.call.map(|it| self.calls[it].caller.site(self.calls[it].event));
                    let key = (place.outline(), route.storer.is_some(), call);
                    if seen.contains(&key) || self.is_checked(place, event) {
                        continue;
                    }
                    seen.insert(key);
                    if let Some(origin) = self.input_at(place, ty, route) {
                        return Some(origin);
                    }
                    self.go_back(place, event, route);
                }
                _ => {}
            }
        }
        None
    }

    fn is_checked(&mut self, place: Place<'a>, event: EventId) -> bool {
        self.checks == Checks::Heeded
            && self.prover.may_be_checked(place, event)
            && !self.prover.is_only_overridden(place, event)
    }

    fn input_at(&mut self, place: Place<'a>, ty: Ty, route: Route<'a>) -> Option<Origin<'a>> {
        if self.goal != Goal::Input || !place.may_be_optional_field() {
            return None;
        }
        let cause = match input::origin_at(place, ty) {
            Some(origin) if self.is_unchecked_outside_data(place, origin) => Cause::Outside(origin),
            None if input::is_parsed_here(place) => {
                Cause::Parsed { is_reply: input::is_reply(place) }
            }
            _ => return None,
        };
        Some(Origin { cause, function: place.function, span: place.entry_span()?, route })
    }

    fn is_unchecked_outside_data(&mut self, place: Place<'a>, origin: DataOrigin) -> bool {
        let survey = self.prover.survey(place.function);
        if server::is_set_by_server(&survey, place.path)
            || server::is_always_sent(&survey, place)
            || origin == DataOrigin::Protobuf && sender::of(&survey, place) < Sender::Decoded
        {
            return false;
        }
        self.checks == Checks::Ignored
            || !callers::is_answered_for(self.prover, place, Trust::WhatIsInView)
    }

    fn go_back(&mut self, place: Place<'a>, event: EventId, route: Route<'a>) {
        let Place { function, path } = place;
        if let Some(leads) = trace::step_back(&self.prover.survey(function), place) {
            let is_element = matches!(path.steps, [Step::Element(_), ..]);
            let storer = route.storer.or(is_element.then_some(function));
            return self.queue(leads, function, event, Route { storer, ..route });
        }
        let makers = source::makers_of(place);
        for &maker in &makers {
            let Root::Fresh(made) = path.root else { continue };
            let ValueKind::Call(event) = function.values[made].kind else { continue };
            let inside = Route { call: Some(self.calls.len()), ..route };
            self.calls.push(Call { caller: function, event, outer: route.call });
            for (exit, result) in maker.flow.returns() {
                let returned = Place::inside(maker, result, path.steps);
                if self.checks == Checks::Ignored || !self.prover.comes_with_check(returned, result)
                {
                    self.follow(maker, exit, result, path.steps, inside);
                }
            }
        }
        if let (Root::Static(id), Goal::Input, None) = (path.root, self.goal, path.lock()) {
            for (maker, event, value) in stores::values_of_static(function, id) {
                self.follow(maker, event, value, path.steps, Route { call: None, ..route });
            }
        }
        match self.holder_in(place) {
            Some(holder) if makers.is_empty() => self.follow_stores(place, holder, route),
            Some(_) => {}
            None => self.follow_callers(place, route),
        }
    }

    /// The position of the field that, in any instance, is taken to hold the same.
    fn holder_in(&self, Place { function, path }: Place<'a>) -> Option<usize> {
        match self.goal {
            Goal::Input => path.steps.iter().rposition(|step| {
                step.field_id().is_some_and(|field| !input::is_of_input_type(function.defs, field))
            }),
            Goal::StoredNone => {
                let collection = path.collection()?;
                let field = collection.steps.iter().rposition(|step| step.field_id().is_some());
                field.or(matches!(path.root, Root::Static(_)).then_some(0))
            }
        }
    }

    fn follow_callers(&mut self, Place { function, path }: Place<'a>, route: Route<'a>) {
        let Root::Param(index) = path.root else { return };
        if let Some(Call { caller, event, outer }) = route.call.map(|it| self.calls[it]) {
            let Some(&argument) = caller.arguments(event).get(index as usize) else { return };
            return self.follow(
                caller,
                event,
                argument,
                path.steps,
                Route { call: outer, ..route },
            );
        }
        for (caller, call) in function.possible_callers() {
            // The receiver of a call through the trait may be of any type that implements it.
            if let Some(&argument) = caller.arguments(call).get(index as usize)
                && (!function.is_self(path.root)
                    || caller.callee(call).is_some_and(|(id, _)| id == function.id))
            {
                self.follow(caller, call, argument, path.steps, route);
            }
        }
    }

    fn follow_stores(&mut self, place: Place<'a>, holder: usize, route: Route<'a>) {
        let Place { function, path } = place;
        let route = Route { is_shared: is_shared(place), call: None, ..route };
        // In a compiler, say, such a search would go through every pass.
        if self.goal == Goal::StoredNone && !route.is_shared {
            return;
        }
        let rest = &path.steps[holder + 1..];
        // A plain collection that another type builds whole mostly goes to readers of its own.
        let owner = path.steps[holder].field_id().map(|it| function.defs.fields[it].adt);
        let is_plain = self.goal == Goal::StoredNone && !is_locked(place);
        let is_near = |maker: Func<'_>| {
            let own_type = maker.types.self_adt(maker.id);
            !is_plain
                || owner == own_type
                || own_type.is_some_and(|it| naming::BUILDER.end(&maker.defs.adts[it].syntax.name))
                || intent::have_same_owner(function, maker)
        };
        if let Some(field) = path.steps[holder].field_id() {
            let route = Route { is_copied: route.is_copied || rest.is_empty(), ..route };
            for (maker, event, value) in function.program.stored_values(field) {
                // An option that is assigned later is a state of its owner.
                if (!rest.is_empty() || matches!(maker.events[event].kind, EventKind::Build { .. }))
                    && is_near(maker)
                {
                    self.follow(maker, event, value, rest, route);
                }
            }
        }
        let Some(collection) = path.collection() else { return };
        let (Some(slot), [element, inside @ ..]) =
            (collection.in_any_instance(), &path.steps[collection.steps.len()..])
        else {
            return;
        };
        for (storer, event) in function.program.uses(collection) {
            let survey = self.prover.survey(storer);
            if let Some(addition) = Addition::at(storer, survey.adaptors(), event)
                && addition.collection.in_any_instance() == Some(slot)
            {
                let leads = trace::added(&survey, addition, *element, inside);
                self.queue(leads, storer, event, Route { storer: Some(storer), ..route });
            }
        }
    }

    fn follow(
        &mut self,
        function: Func<'a>,
        event: EventId,
        value: ValueId,
        steps: &[Step],
        route: Route<'a>,
    ) {
        // In a tree the top level stands for those below it, whose paths have no end.
        if !Path::with_steps(Root::Unknown, steps).passes_one_type_twice(function.defs)
            && can_have(function, function.ty(value), steps)
        {
            let leads = trace::leads(&self.prover.survey(function), value, steps);
            self.queue(leads, function, event, route);
        }
    }

    fn queue(
        &mut self,
        leads: Vec<Lead<'a>>,
        function: Func<'a>,
        event: EventId,
        route: Route<'a>,
    ) {
        self.pending.extend(leads.into_iter().map(|lead| Trail { lead, function, event, route }));
    }
}

/// Whether a value is only put into its struct after an event, with no loop to lead back there.
fn comes_later(function: Func<'_>, value: ValueId, event: EventId) -> bool {
    let built = function.initializers.iter().find(|it| it.value == value).map(|it| it.event);
    built.is_some_and(|built| {
        built > event
            && function.frame(event) == function.frame(built)
            && !function.reaches(built, event, |_| false)
    })
}

/// Whether the collection can be read at any time, whatever has been put there.
fn is_shared(place @ Place { function, path }: Place<'_>) -> bool {
    is_locked(place) || path.is_outer() && function.is_public() && function.has_users_out_of_view()
}

fn is_locked(place: Place<'_>) -> bool {
    place.path.collection().is_some_and(|collection| collection.lock().is_some())
}

/// Most callers of a generic function give it values of other types.
fn can_have(function: Func<'_>, mut ty: Ty, steps: &[Step]) -> bool {
    for step in steps {
        let owner = ty.core();
        ty = match *step {
            Step::Field { id, .. } if owner.adt() == Some(function.defs.fields[id].adt) => {
                function.types.of_field_in(owner, id)
            }
            Step::Field { .. } => return owner.adt().is_none_or(|it| function.types.has_deref(it)),
            Step::Element(_) if owner.class().is_collection() => owner.element(),
            _ => break,
        };
    }
    true
}
