//! Whether the events of a body show, or might show, that an option is `Some`.

mod absence;
mod conditions;
mod elements;
mod presence;
mod witnesses;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sharecheck_analyzer::base::limits::CHECK_DEPTH;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::flow::{
    Callee, EventId, EventKind, Exit, Path, RegionId, Step, Test, ValueId, ValueKind,
};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::Func;

use super::calls::{self, Outcome};
use super::claims::{Claims, EarlierProofs};
use super::dependence::Dependence;
use super::place::{Place, PlaceId};
use super::premise::Premise;
use super::stores::is_override;
use super::survey::Survey;

/// Serves all the unwraps of one function, and works out nothing twice.
#[derive(Default)]
pub struct Prover<'a> {
    premise: Option<Premise>,
    surveys: FxHashMap<FnId, Rc<Survey<'a>>>,
    dependences: FxHashMap<PlaceId, Dependence>,
    /// The events that no path reaches without a check of the place.
    checked: FxHashSet<(PlaceId, EventId)>,
    /// The conditions that say nothing of the place, each with the number of its `Test`.
    inconclusive: FxHashSet<(PlaceId, ValueId, u8)>,
    /// How many events have been searched for any check of a place, and whether the last is one.
    scanned: FxHashMap<PlaceId, (usize, bool)>,
    claims: Claims<Claim>,
    answers: FxHashMap<Question, bool>,
    has_given_up: bool,
}

/// What one event says for the option being `Some`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Proof {
    None,
    /// A condition that is about the option in some way. One of its outcomes may be a check.
    Possible,
    Sure,
}

impl Proof {
    fn sure_if(holds: bool) -> Self {
        if holds { Self::Sure } else { Self::None }
    }

    fn possible_if(holds: bool) -> Self {
        if holds { Self::Possible } else { Self::None }
    }
}

/// That a place has been checked whenever something is the case.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    /// Its function ends in this way.
    Ending(PlaceId, Outcome),
    /// A value passes the `Test` with this number.
    Witness(PlaceId, ValueId, u8),
    /// This test of a variant is passed.
    VariantWitness(PlaceId, EventId),
    /// The steps lead from what the event assigns to the option.
    AssignsSome(FnId, EventId, &'static [Step]),
}

/// What many callers or constructors would ask again. The steps lead to the option.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    ReturnedSet(FnId, &'static [Step]),
    CheckedBeforeReturn(FnId, &'static [Step]),
    AlwaysGivenSet(&'static [Step]),
    GetsUnsetElement(&'static [Step]),
}

impl<'a> Prover<'a> {
    /// Whether something can be proved if only the paths count that agree with one of the
    /// conditions at an event.
    pub fn holds_under_a_condition(
        &mut self,
        place: Place<'a>,
        event: EventId,
        mut holds: impl FnMut(&mut Self) -> bool,
    ) -> bool {
        if self.premise.is_some() {
            return false;
        }
        Premise::all_at(place, event).into_iter().any(|premise| {
            if !premise.is_about_the_same_value() && !self.may_be_checked(place, event) {
                return false;
            }
            let surveys = std::mem::take(&mut self.surveys);
            let mut prover = Self { premise: Some(premise), surveys, ..Self::default() };
            // What holds of all the program's values does not depend on one function's branch.
            if !premise.is_about_the_same_value() {
                prover.answers.clone_from(&self.answers);
            }
            let answer = holds(&mut prover);
            self.surveys = prover.surveys;
            answer
        })
    }

    pub fn has_local_premise(&self) -> bool {
        self.premise.is_some_and(|premise| !premise.is_about_the_same_value())
    }

    pub fn survey(&mut self, function: Func<'a>) -> Rc<Survey<'a>> {
        Rc::clone(self.surveys.entry(function.id).or_insert_with(|| Rc::new(Survey::new(function))))
    }

    pub fn remember(&mut self, question: Question, decide: impl FnOnce(&mut Self) -> bool) -> bool {
        if let Some(&answer) = self.answers.get(&question) {
            return self.qualify(answer);
        }
        let answer = decide(self);
        self.answers.insert(question, answer);
        answer
    }

    /// Once a search has given up, any proof on record may rest on it.
    fn qualify(&self, is_proved: bool) -> bool {
        if is_proved && self.has_given_up {
            CHECK_DEPTH.mark_reached();
        }
        is_proved
    }

    pub fn is_checked(&mut self, place: Place<'a>, event: EventId) -> bool {
        self.is_checked_on_every_path(place, event) || self.is_checked_for_all(place, event)
    }

    /// Whether all that speaks for `Some` are overrides from a second source, on some paths.
    pub fn is_only_overridden(&mut self, place: Place<'a>, event: EventId) -> bool {
        let function = place.function;
        let is_passed_by = |at| is_override(function, at) && !function.dominates(at, event);
        let earlier = (0..event.index()).map(EventId::new).inspect(|_| spend(1));
        let proofs: Vec<_> = earlier.filter(|&at| self.proves(place, at) != Proof::None).collect();
        !proofs.is_empty() && proofs.into_iter().all(is_passed_by)
    }

    /// For a value that is one of several: whether any path to an event checks it.
    pub fn may_be_checked(&mut self, place: Place<'a>, event: EventId) -> bool {
        let (mut next, mut is_found) = self.scanned.get(&place.id()).copied().unwrap_or((0, false));
        while !is_found && next < event.index() {
            spend(1);
            let id = EventId::new(next);
            // A path that a premise rules out says nothing about the others.
            is_found = !self.premise.is_some_and(|premise| premise.rules_out(place, id))
                && !conditions::finds_other_variant(place, id)
                && self.proves(place, id) != Proof::None;
            next += 1;
        }
        self.scanned.insert(place.id(), (next, is_found));
        if is_found && next <= event.index() {
            return self.qualify(true);
        }
        self.is_checked_in_closure(place, event) || self.is_checked_for_all(place, event)
    }

    /// As `config.validate().map(|_| config)` does, which is `Ok` only if the check has passed.
    pub fn comes_with_check(&mut self, place: Place<'a>, result: ValueId) -> bool {
        let survey = self.survey(place.function);
        let implied = survey.adaptors().implied_by(result, Test::Present);
        implied.iter().any(|&(value, test)| self.implies(place, value, test) != Proof::None)
    }

    pub fn is_checked_on_every_path(&mut self, place: Place<'a>, event: EventId) -> bool {
        let is_checked =
            self.is_checked_in_closure(place, event) || self.every_path_has_check(place, event);
        self.qualify(is_checked)
    }

    fn is_checked_in_closure(&mut self, place: Place<'a>, event: EventId) -> bool {
        let opened = self.survey(place.function).adaptors().opened_at(place.function, event);
        opened.into_iter().any(|option| {
            // What a validator's success says is never more than possible.
            let is_verdict = matches!(place.function.values[option].kind, ValueKind::Call(_));
            let needed = if is_verdict { Proof::Possible } else { Proof::Sure };
            self.implies(place, option, Test::Present) >= needed
        })
    }

    fn is_checked_after(&mut self, place: Place<'a>, event: EventId) -> bool {
        self.proves(place, event) != Proof::None || self.is_checked_on_every_path(place, event)
    }

    fn every_path_has_check(&mut self, place: Place<'a>, end: EventId) -> bool {
        let Some(walked) = self.walk_back_to_checks(place, end, &FxHashSet::default()) else {
            return false;
        };
        self.checked.extend(walked.into_iter().map(|event| (place.id(), event)));
        true
    }

    /// The events between the checks and `end`, if each path has one or passes an `exempt` event.
    fn walk_back_to_checks(
        &mut self,
        place: Place<'a>,
        end: EventId,
        exempt: &FxHashSet<EventId>,
    ) -> Option<Vec<EventId>> {
        let function = place.function;
        let (mut seen, mut forks) = (FxHashSet::default(), FxHashMap::default());
        // With each event, whether the way on from it has found the option to be `None`.
        let (mut pending, mut walked) = (vec![(end, false)], Vec::new());
        while let Some((event, is_none)) = pending.pop() {
            if event == EventId::ENTRY {
                return None;
            }
            walked.push(event);
            for before in function.predecessors(event).filter(|&it| seen.insert((it, is_none))) {
                spend(4);
                let is_known = !is_none && self.checked.contains(&(place.id(), before));
                if is_known || exempt.contains(&before) {
                    continue;
                }
                let proof = match self.proves(place, before) {
                    Proof::Possible if conditions::is_failed_by_other(function, before, end) => {
                        Proof::None
                    }
                    _ if conditions::is_filter_of_other_items(place, before, end) => Proof::None,
                    proof => proof,
                };
                if proof == Proof::None || is_none && proof == Proof::Possible {
                    pending.push((before, is_none || finds_none(place, before)));
                } else if let EventKind::Assume { value, .. } = function.events[before].kind
                    && let fork = (function.predecessors(before).next(), value)
                    && let Some(other) = forks.insert(fork, proof)
                    && other.min(proof) == Proof::Possible
                {
                    // Both outcomes lead on to the end, so the condition is no check.
                    pending.push((before, is_none));
                }
            }
        }
        Some(walked)
    }

    fn proves(&mut self, place: Place<'a>, event: EventId) -> Proof {
        let function = place.function;
        match function.events[event].kind {
            EventKind::Assume { value, test } => self.assumption_proves(place, event, value, test),
            EventKind::Assign { target, value, .. } if place.is_within(target) => {
                let inside = &place.path.steps[function.path(target).original().steps.len()..];
                Proof::sure_if(self.assigns_some(function, event, value, inside))
            }
            EventKind::Call { callee, .. } => {
                Proof::sure_if(self.call_proves(place, event, callee))
            }
            _ => Proof::None,
        }
    }

    fn call_proves(&mut self, place: Place<'a>, call: EventId, callee: Callee) -> bool {
        let args = place.function.flow.arguments(call);
        match callee {
            Callee::Modelled(_, actions) if actions.contains(Actions::UNWRAPS) => {
                self.implies(place, args[0], Test::Present) != Proof::None
            }
            Callee::Modelled(_, actions) if actions.contains(Actions::FILLS) => place.is(args[0]),
            // An assertion.
            Callee::Modelled(_, actions) => {
                actions.contains(Actions::FORMATS | Actions::INSPECTS)
                    && args.iter().any(|&arg| self.mentions(place, arg))
            }
            Callee::Macro(_) => {
                let is_text = |arg| place.function.producer(arg, Actions::FORMATS).is_some();
                (args.iter())
                    .any(|&arg| place.is_within(arg) || !is_text(arg) && self.mentions(place, arg))
            }
            Callee::Unknown(name, _) => calls::unknown_call_may_set(place, &name, args),
            Callee::Function(_) => {
                calls::writes_by_callee(place, call).iter().any(|&it| self.may_set(place, it))
                    || self.callee_proves(place, call, Outcome::Returned)
            }
        }
    }

    fn mentions(&mut self, place: Place<'a>, value: ValueId) -> bool {
        let dependence = self.dependences.entry(place.id()).or_default();
        dependence.holds(&place.function, value, |input| place.is(input))
    }

    /// Whether a callee has checked the option whenever it ends with this outcome.
    fn callee_proves(&mut self, place: Place<'a>, call: EventId, outcome: Outcome) -> bool {
        let Some(path) = calls::path_in_callee(place, call) else { return false };
        let Some(callee) = place.function.called_function(call) else { return false };
        let inner = Place { function: callee, path };
        self.prove(Claim::Ending(inner.id(), outcome), |prover| {
            !calls::sets_only_a_copy(inner) && prover.returns_prove(inner, outcome)
        })
    }

    fn prove(&mut self, claim: Claim, decide: impl FnOnce(&mut Self) -> bool) -> bool {
        if let Some(verdict) = self.claims.verdict(claim) {
            return verdict;
        }
        if !CHECK_DEPTH.has_room(self.claims.depth()) {
            self.has_given_up = true;
            return true;
        }
        self.claims.begin(claim);
        let holds = decide(self);
        if self.claims.finish(claim, holds) == EarlierProofs::Withdrawn {
            self.checked.clear();
            self.scanned.clear();
        }
        holds
    }

    pub fn returns_prove(&mut self, place: Place<'a>, outcome: Outcome) -> bool {
        let function = place.function;
        // One that never returns is at work beside what follows it, as in a `join!`.
        if function.returns().next().is_none()
            || !function.values.iter().any(|value| may_lead_to(value.path, place.path))
        {
            return false;
        }
        let test = outcome.test_of(function.output());
        for (exit, returned) in function.returns() {
            let results = function.alternatives(returned);
            for &result in &results {
                let end = if results.len() == 1 { exit } else { function.values[result].at };
                let is_proved = outcome.excludes(function, result)
                    || test.is_some_and(|test| self.implies(place, result, test) != Proof::None)
                    || (outcome.test_of_payload(function, result))
                        .is_some_and(|(it, test)| self.implies(place, it, test) != Proof::None)
                    || self.is_checked_after(place, end)
                    || (test.is_some() || calls::is_thinned_out(place))
                        && self.is_checked_for_all(place, end);
                if !is_proved {
                    return false;
                }
            }
        }
        // A `?` ends it too, with a failure.
        let mut early_exits = function.live_events().filter(|&(event, details)| {
            matches!(details.kind, EventKind::Exit { kind: Exit::Try, .. })
                && function.frame(event) == RegionId::BODY
        });
        !matches!(outcome, Outcome::Returned | Outcome::Failed)
            || early_exits.all(|(exit, _)| self.is_checked_on_every_path(place, exit))
    }
}

fn finds_none(place: Place<'_>, event: EventId) -> bool {
    matches!(place.function.events[event].kind,
        EventKind::Assume { value, test: Test::Absent } if place.is(value))
}

fn may_lead_to(start: Path, path: Path) -> bool {
    start.root == path.root && start.steps.len() <= path.steps.len()
}
