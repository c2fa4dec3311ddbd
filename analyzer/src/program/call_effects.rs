//! The effects of whatever a call may run, in terms of the caller.

use std::cell::RefCell;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::callbacks::Callbacks;
use super::dispatch::{Target, Targets};
use super::effect::{Choice, Effect, Effects, Next, Subject, instantiate};
use super::glue::Glue;
use super::origins::{Origin, Place};
use super::{Code, Site};
use crate::base::spend;
use crate::defs::FnId;
use crate::flow::{CallPart, Claim, Condition, Decisions, Path, RegionId, Root, Trust};
use crate::types::Ty;

/// What a call makes of a callee's effect that needs a choice.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PassedChoice {
    site: Site,
    callee: FnId,
    receiver: Option<Ty>,
    choice: Choice,
    left: Option<Option<Choice>>,
}

impl PassedChoice {
    pub fn still_holds(self, code: Code<'_>) -> bool {
        self.what_is_left(code) == self.left
    }

    /// `None` if the call does not choose that type. Otherwise, what is left to its own callers.
    fn what_is_left(self, code: Code<'_>) -> Option<Option<Choice>> {
        let Choice { subject, ty } = self.choice;
        let origins = code.chosen(self.site, self.callee, self.receiver, subject);
        origins.into_iter().find_map(|origin| match origin {
            Origin::Type(given) if given == ty => Some(None),
            Origin::Place(place) if code.types_reaching(place).contains(&ty) => match place {
                Place::Chosen(_, subject) => Some(Some(Choice { subject, ty })),
                _ => Some(None),
            },
            _ => None,
        })
    }
}

/// One call, and where to find the summaries of its callees.
pub(super) struct Call<'c, F, W> {
    pub code: Code<'c>,
    pub site: Site,
    pub summary: &'c F,
    pub is_wanted: W,
    /// How many entries of the summary of its one callee are known already.
    pub skipped: usize,
    pub decided: RefCell<Decisions>,
    /// Many effects of a callee need the same choice.
    pub passed: RefCell<FxHashMap<PassedChoice, Option<Option<Choice>>>>,
}

impl<'s, F: Fn(FnId) -> &'s [Effect], W: Fn(&Effect) -> bool> Call<'_, F, W> {
    pub fn add_effects(&self, effects: &mut Effects) {
        let types = self.code.types;
        match self.code.flow(self.site.function).callee(self.site.event) {
            Some((callee, _)) if types.has_certain_body(callee) => {
                let alternatives = types.cfg_alternatives(callee);
                self.add_shared(callee, alternatives, |_| true, effects)
            }
            _ => match self.code.dispatch.targets.get(&self.site) {
                Some(Targets::Functions { seen, every }) => {
                    if let Some((&first, others)) = every.split_first() {
                        self.add_shared(
                            first,
                            others.iter().copied(),
                            Effect::bears_on_locks,
                            effects,
                        );
                    }
                    seen.iter().for_each(|&target| self.add_target(target, effects));
                }
                Some(Targets::Closures(callbacks)) => self.add_callbacks(callbacks, effects),
                None => {}
            },
        }
    }

    /// The effects of `callee` that each of the `others` has too.
    fn add_shared(
        &self,
        callee: FnId,
        others: impl Iterator<Item = FnId> + Clone,
        is_followed: fn(&Effect) -> bool,
        effects: &mut Effects,
    ) {
        let summary = (self.summary)(callee);
        spend(4 * (summary.len() - self.skipped));
        for (index, effect) in summary.iter().enumerate().skip(self.skipped) {
            let is_same = |other: &Effect| (other.kind, other.path) == (effect.kind, effect.path);
            if (self.is_wanted)(effect)
                && is_followed(effect)
                && others.clone().all(|other| (self.summary)(other).iter().any(is_same))
            {
                effects.extend(self.import(callee, None, index, effect));
            }
        }
    }

    fn add_target(&self, Target { glue, only_with }: Target, effects: &mut Effects) {
        let Glue { function, ty, steps } = glue;
        let summary = (self.summary)(function);
        spend(4 * summary.len());
        for (index, effect) in summary.iter().enumerate().filter(|(_, it)| it.bears_on_locks()) {
            let path = match effect.path.root {
                root @ Root::Param(0) => Path { root, steps }.join(effect.path.steps),
                _ => effect.path,
            };
            // After any steps, the receiver is only a part of the value at hand.
            let is_about_receiver = |claim: &Claim| claim.place.root == Root::Param(0);
            let only_if = match steps.is_empty() || !effect.only_if.claims().any(is_about_receiver)
            {
                true => effect.only_if,
                false => Condition::UNKNOWN,
            };
            let effect = Effect { path, only_if, ..*effect };
            let Some(effect) = self.import(function, Some(ty), index, &effect) else { continue };
            // An effect can wait for one choice only. Without that of a field, any instance has it.
            let only_with = match (only_with, effect.only_with) {
                (None | Some(Choice { subject: Subject::Field(..), .. }), inner @ Some(_)) => inner,
                (outer, None | Some(Choice { subject: Subject::Field(..), .. })) => outer,
                _ => continue,
            };
            effects.push(Effect { only_with, ..effect });
        }
    }

    fn import(
        &self,
        callee: FnId,
        receiver: Option<Ty>,
        index: usize,
        effect: &Effect,
    ) -> Option<Effect> {
        let (flow, event) = (self.code.flow(self.site.function), self.site.event);
        let is_run = match effect.part {
            CallPart::Awaited => flow.is_awaited_call(event),
            own => flow.call_part(event).is_none_or(|part| part == own),
        };
        if !is_run {
            return None;
        }
        let only_if = self.decide(effect.only_if)?;
        let only_with = match effect.only_with {
            Some(choice) => self.pass_choice(callee, receiver, choice)?,
            None => None,
        };
        let next = Some(Next { function: callee, region: RegionId::BODY, index: index as u32 });
        Some(Effect {
            event,
            next,
            only_if,
            only_with,
            ..instantiate(flow, effect, flow.passed(event))
        })
    }

    fn decide(&self, condition: Condition) -> Option<Condition> {
        if !condition.has_known_claims() {
            return Some(condition);
        }
        let reader = self.code.reader(self.site.function, Trust::Private);
        self.decided.borrow_mut().decide(&reader, self.site.event, condition)
    }

    fn pass_choice(
        &self,
        callee: FnId,
        receiver: Option<Ty>,
        choice: Choice,
    ) -> Option<Option<Choice>> {
        let asked = PassedChoice { site: self.site, callee, receiver, choice, left: None };
        *self.passed.borrow_mut().entry(asked).or_insert_with(|| {
            let left = asked.what_is_left(self.code);
            if let Some(Ok(mut choices)) = self.code.choices.map(Mutex::lock) {
                choices.insert(PassedChoice { left, ..asked });
            }
            left
        })
    }

    fn is_in_destructor(&self) -> bool {
        let (types, function) = (self.code.types, self.site.function);
        types.self_adt(function).and_then(|adt| types.drop_function(adt)) == Some(function)
    }

    /// Where code out of view can store other closures, only what a closure does to its own owner
    /// counts: that much is tied to the value at hand.
    fn add_callbacks(&self, callbacks: &Callbacks, effects: &mut Effects) {
        // A guard that runs a closure when it is dropped has its own, which its owner's flow runs.
        if self.is_in_destructor() {
            return;
        }
        // Where instances differ in their closure, a caller's guard may meet only the harmless one.
        let is_under_guard = !self.code.flow(self.site.function).held(self.site.event).is_empty();
        let is_certain = callbacks.is_whole && (is_under_guard || !callbacks.differs(self.code));
        for callback in &callbacks.all {
            let (function, region) = (callback.function, callback.closure.region);
            let own = self.code.dispatch.closures.get(&(function, region)).into_iter().flatten();
            for (index, effect) in own.enumerate() {
                spend(4);
                let (path, is_linked) =
                    callback.rebase(self.code, self.site, callbacks, effect.path);
                if is_linked || is_certain {
                    let next = Some(Next { function, region, index: index as u32 });
                    effects.push(Effect { path, event: self.site.event, next, ..*effect });
                }
            }
        }
    }
}
