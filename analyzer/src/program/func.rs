//! One function of the program: its flow, and what it does through its callees.

use std::ops::Deref;

use super::effect::{Effect, Effects};
use super::event_effects::{effects_at, may_have_effects, wanted_effects_at};
use super::{Program, Site};
use crate::base::{FileId, spend};
use crate::defs::{AdtId, Defs, FnId};
use crate::flow::{
    self, Callee, Condition, EventId, EventKind, Flow, Held, Path, Reader, Replay, Root, Step,
    Trust, ValueId, ValueKind,
};
use crate::models::Actions;
use crate::syntax::{self, Body, ExprKind, Visibility};
use crate::types::{Head, Substitution, Ty, TypeScope, Types};

#[derive(Clone, Copy)]
pub struct Func<'a> {
    pub program: &'a Program<'a>,
    pub types: &'a Types<'a>,
    pub defs: &'a Defs<'a>,
    pub id: FnId,
    pub flow: &'a Flow,
    pub syntax: &'a syntax::Function,
    pub body: &'a Body,
    pub file: FileId,
}

impl Deref for Func<'_> {
    type Target = Flow;

    fn deref(&self) -> &Flow {
        self.flow
    }
}

impl<'a> Func<'a> {
    pub fn name(self) -> &'static str {
        self.syntax.name.as_str()
    }

    /// For a value such as `K::IS_READ_ONLY` or a const parameter: what the `known` types make it.
    pub fn generic_constant(self, value: ValueId, known: &Substitution) -> Option<Ty> {
        let ExprKind::Path(path) = self.body.kind(self.values[value].expr) else { return None };
        let scope = TypeScope::of_function(self.types, self.id);
        let param = self.types.lower_prefix(&scope, path, 1);
        let project = |base, &name| self.types.project(base, name);
        let constant = path.segments[1..].iter().fold(param.substitute(known), project);
        matches!((param.head(), constant.head()), (Head::Param(_), _) | (_, Head::Flag(_)))
            .then_some(constant)
    }

    /// The types of the parameters, `self` included.
    pub fn params(self) -> &'a [Ty] {
        &self.types.signature(self.id).params
    }

    pub fn output(self) -> Ty {
        self.types.signature(self.id).output
    }

    /// Its own type, if it takes no `self` and returns one, also in a `Result` or an `Arc`.
    pub fn constructed_type(self) -> Option<AdtId> {
        let own = self.types.self_adt(self.id)?;
        (!self.syntax.has_self && self.output().core().adt() == Some(own)).then_some(own)
    }

    pub fn is_reported(self) -> bool {
        self.defs.workspace.files[self.file].reported
    }

    /// Whether code out of view may call it.
    pub fn is_public(self) -> bool {
        self.syntax.visibility == Visibility::Public || self.defs.trait_name(self.id).is_some()
    }

    pub fn is_self(self, root: Root) -> bool {
        self.syntax.has_self && root == Root::Param(0)
    }

    pub fn site(self, event: EventId) -> Site {
        Site { function: self.id, event }
    }

    pub fn callers(self) -> impl Iterator<Item = (Func<'a>, EventId)> {
        self.program.callers(self.id)
    }

    /// Also the calls of the trait's method that it implements, which may run it.
    pub fn possible_callers(self) -> impl Iterator<Item = (Func<'a>, EventId)> {
        let declared = self.defs.declaration_of(self.id).filter(|&id| id != self.id);
        self.callers().chain(declared.into_iter().flat_map(move |id| self.program.callers(id)))
    }

    /// The path to some data by way of a struct literal, if one of its fields was given it.
    pub fn through_literal(self, literal: Path, data: Path) -> Option<Path> {
        let (Root::Fresh(built), []) = (literal.root, literal.steps) else { return None };
        let ValueKind::Aggregate(_) = self.values[built].kind else { return None };
        let (field, given) = (self.initializers_of(built))
            .map(|it| (it.field, self.path(it.value).original()))
            .find(|&(_, given)| data.starts_with(given))?;
        Some(literal.push(Step::field(self.types, field)).join(&data.steps[given.steps.len()..]))
    }

    /// Whether it is in a crate that other crates can call.
    pub fn is_in_library(self) -> bool {
        self.defs.is_in_library(self.defs.functions[self.id].module)
    }

    /// Whether it is in a library for others. One that cannot be published is there for the
    /// programs and crates of its own workspace, if any use it.
    pub fn has_users_out_of_view(self) -> bool {
        let workspace = self.defs.workspace;
        let is_closed = workspace.crates[self.defs.crate_of(self.id)].package.is_some_and(|id| {
            let purpose = &workspace.packages[id].purpose;
            (purpose.is_unpublished || !purpose.has_description)
                && (purpose.is_program || !purpose.dependants.is_empty())
        });
        self.is_in_library() && !is_closed
    }

    /// The project's function that an event calls, if it has a body.
    pub fn called_function(self, event: EventId) -> Option<Func<'a>> {
        self.program.function(self.callee(event)?.0)
    }

    /// As `sources`, and on through the calls that give a part of an argument, or a guard of one.
    pub fn sources_through_getters(self, value: ValueId) -> impl Iterator<Item = ValueId> {
        let lender = move |value: ValueId| {
            let ValueKind::Call(call) = self.values[value].kind else { return None };
            let Root::Param(index) = self.called_function(call)?.interface.result?.root else {
                return None;
            };
            self.arguments(call).get(index as usize).copied().filter(|&it| it < value)
        };
        std::iter::successors(Some(value), move |&it| self.source(it).or_else(|| lender(it)))
            .inspect(|_| spend(1))
    }

    /// Whether an event calls a function whose body is the one that runs.
    pub fn is_plain_call(self, event: EventId) -> bool {
        self.callee(event).is_some_and(|(id, _)| self.types.has_certain_body(id))
    }

    /// The name of the function or method that an event calls.
    pub fn called_name(self, event: EventId) -> Option<&'static str> {
        let EventKind::Call { callee, .. } = self.events[event].kind else { return None };
        match callee {
            Callee::Function(id) => Some(self.defs.functions[id].syntax.name.as_str()),
            Callee::Modelled(name, _) | Callee::Unknown(name, _) => Some(name.as_str()),
            Callee::Macro(_) => None,
        }
    }

    /// Evaluates the body again, for what its flow does not keep.
    pub fn replay(self) -> Replay {
        flow::replay(self.types, &self.program.flows, self.id)
    }

    /// Reads the body's tests, and the predicates that they call.
    pub fn reader(self, trust: Trust) -> Reader<'a> {
        self.program.code().reader(self.id, trust)
    }

    /// Whether a path that keeps the guard gets to the event while a condition holds.
    pub fn can_be_held(self, held: Held, event: EventId, given: Condition) -> bool {
        let both = held.only_if.narrowed_by(given);
        both.and_then(|it| self.reader(Trust::Private).after_tests(event, it)).is_some()
    }

    pub fn effects_at(self, event: EventId) -> Effects {
        effects_at(self.program.code(), self.site(event), &|id| self.program.summary(id))
    }

    /// The effects of every event, on any thread.
    pub fn effects(self) -> impl Iterator<Item = Effect> {
        self.flow.live_events().flat_map(move |(event, _)| self.effects_at(event))
    }

    /// The effects that change data in one of these ways. Far cheaper than sifting `effects`.
    pub fn changes_by(self, actions: Actions) -> impl Iterator<Item = Effect> {
        self.wanted_changes(actions, |_| true).into_iter()
    }

    /// Those of them that are on locked data. A function without a guard passes no such data on.
    pub fn locked_changes_by(self, actions: Actions) -> impl Iterator<Item = Effect> {
        let has_guards = !self.flow.guards.is_empty();
        let is_locked = |effect: &Effect| effect.path.lock().is_some();
        self.wanted_changes(actions, |it| has_guards || is_locked(it)).into_iter().filter(is_locked)
    }

    fn wanted_changes(self, actions: Actions, is_wanted: impl Fn(&Effect) -> bool) -> Vec<Effect> {
        let is_wanted = |effect: &Effect| effect.kind.changes(actions) && is_wanted(effect);
        let mut changes = Vec::new();
        for (event, details) in self.flow.live_events() {
            if may_have_effects(details.kind) {
                changes.extend_from_slice(&self.wanted_effects_at(event, is_wanted));
            }
        }
        changes
    }

    /// `is_wanted` is asked of a callee's effects both in its terms and in those of this body.
    pub fn wanted_effects_at(self, event: EventId, is_wanted: impl Fn(&Effect) -> bool) -> Effects {
        let summary = |id| self.program.summary(id);
        wanted_effects_at(self.program.code(), self.site(event), &summary, is_wanted)
    }

    /// The effect, then the callee's effect that it stands for, down to the one that does it.
    pub fn descend(self, effect: Effect) -> impl Iterator<Item = (Func<'a>, Effect)> {
        std::iter::successors(Some((self, effect)), move |(_, effect)| {
            let next = effect.next?;
            Some((self.program.function(next.function)?, self.program.effect(next)))
        })
    }
}
