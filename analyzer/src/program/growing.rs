//! The summary of one function, while those of its callees may still grow.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::effect::{Effect, EffectKind, Effects, Identity, Next, publish};
use super::event_effects::{effects_at, further_effects_at, may_have_effects};
use super::{Code, Site};
use crate::base::{Symbol, limits, spend};
use crate::defs::{Defs, FnId};
use crate::flow::{Condition, EventId, Flow, Path, Reach, RegionId, Root, Trust};
use crate::models::LockKind;

/// How many fields deep a recursion is followed: through distinct types, and through a type that
/// contains itself. The paths that it can reach have no end, so some depth has to stand for all.
const RECURSION_DEPTH: usize = 4;
const RECURSION_DEPTH_IN_ONE_TYPE: usize = 2;
/// Under how many conditions one effect is listed. One more entry stands for all further ones.
const WAYS_TO_ONE_EFFECT: usize = 32;
/// The same in a recursion, where each entry goes round, and for a lock that no caller can name.
const WAYS_TO_REMOTE_EFFECT: usize = 1;

type Ways = SmallVec<[Condition; 1]>;

pub(super) struct Growing<'c> {
    code: Code<'c>,
    function: FnId,
    reach: Reach<'c>,
    /// The conditions under which each effect is listed, apart for each `cfg` around it.
    ways: FxHashMap<(Identity, Option<Symbol>), Ways>,
    /// For each plain call inside the recursion, how many effects of its callee have been read.
    read: FxHashMap<EventId, usize>,
    has_read_body: bool,
}

impl<'c> Growing<'c> {
    pub fn new(code: Code<'c>, function: FnId, known: &[Effect]) -> Self {
        let mut ways: FxHashMap<_, Ways> = FxHashMap::default();
        for effect in known {
            ways.entry(key_of(code.flow(function), effect)).or_default().push(effect.only_if);
        }
        let reach = Reach::from_entry(code.reader(function, Trust::Private));
        Self { code, function, reach, ways, read: FxHashMap::default(), has_read_body: false }
    }

    /// The effects that are new since the last time, or `None` if they are too many. Only the
    /// summaries of functions that are `in_recursion` with this one can have grown.
    pub fn new_effects<'s>(
        &mut self,
        summary: &impl Fn(FnId) -> &'s [Effect],
        in_recursion: impl Fn(FnId) -> bool,
    ) -> Option<Vec<Effect>> {
        let (types, flow) = (self.code.types, self.code.flow(self.function));
        let (known, mut new) = (summary(self.function).len(), Vec::new());
        let events = flow.live_events().filter(|(_, event)| may_have_effects(event.kind));
        for (event, _) in events.filter(|(event, _)| flow.is_own_work(*event)) {
            for mut effect in self.unread_effects(event, summary, &in_recursion) {
                let mut is_remote = false;
                if let Some(Next { function: callee, region: RegionId::BODY, index }) = effect.next
                    && in_recursion(callee)
                {
                    is_remote = true;
                    let in_callee = summary(callee)[index as usize].path;
                    if descends_too_far(&types.defs, in_callee, effect.path) {
                        effect.path.root = Root::Unknown;
                    }
                }
                // The impls of a trait for the nodes of a tree call one another in every order.
                if effect.next.is_some()
                    && effect.path.passes_one_type_twice(&types.defs)
                    && self
                        .code
                        .dispatch
                        .targets
                        .contains_key(&Site { function: self.function, event })
                {
                    effect.path.root = Root::Unknown;
                }
                if let EffectKind::Acquire { kind: LockKind::Async, tried, .. } = &mut effect.kind {
                    *tried |= flow.timeout_around(event).is_some();
                }
                if let Some(effect) = publish(types, flow, effect)
                    && let Some(only_if) = self.add_way(&effect, is_remote)
                {
                    if !limits::SUMMARY.has_room(known + new.len()) {
                        return None;
                    }
                    new.push(Effect { only_if, ..effect });
                }
            }
        }
        self.has_read_body = true;
        Some(new)
    }

    fn unread_effects<'s>(
        &mut self,
        event: EventId,
        summary: &impl Fn(FnId) -> &'s [Effect],
        in_recursion: impl Fn(FnId) -> bool,
    ) -> Effects {
        let (code, site) = (self.code, Site { function: self.function, event });
        let is_plain = |callee| {
            code.types.has_certain_body(callee)
                && code.types.cfg_alternatives(callee).next().is_none()
        };
        match code.flow(self.function).callee(event) {
            Some((callee, _)) if in_recursion(callee) && is_plain(callee) => {
                let skipped = self.read.insert(event, summary(callee).len()).unwrap_or(0);
                further_effects_at(code, site, summary, skipped)
            }
            Some((callee, _)) if self.has_read_body && is_plain(callee) => Effects::new(),
            _ => effects_at(code, site, summary),
        }
    }

    /// The whole condition of an effect, unless it is listed under a weaker one.
    fn add_way(&mut self, effect: &Effect, is_remote: bool) -> Option<Condition> {
        let is_remote = is_remote || !effect.path.is_outer();
        let known = self.ways.entry(key_of(self.code.flow(self.function), effect)).or_default();
        let weakest = if is_remote { Condition::UNKNOWN } else { Condition::ALWAYS };
        spend(known.len());
        if known.iter().any(|earlier| weakest.implies(*earlier)) {
            return None;
        }
        let mut condition = Condition::ALWAYS;
        if effect.keeps_condition() {
            let needed = effect.only_if.for_callers();
            condition = self.reach.condition_at(effect.event)?.and(needed)?.and(weakest)?;
        }
        if known.iter().any(|earlier| condition.implies(*earlier)) {
            return None;
        }
        if known.len() >= if is_remote { WAYS_TO_REMOTE_EFFECT } else { WAYS_TO_ONE_EFFECT } {
            condition = condition.undecided();
        }
        if known.contains(&condition) {
            return None;
        }
        known.push(condition);
        Some(condition)
    }
}

fn key_of(flow: &Flow, effect: &Effect) -> (Identity, Option<Symbol>) {
    (effect.identity(), flow.cfg(effect.event))
}

/// Whether a recursive call has made a path longer, and taken it past the depth that is followed.
fn descends_too_far(defs: &Defs<'_>, in_callee: Path, here: Path) -> bool {
    if here.steps.len() <= in_callee.steps.len() {
        return false;
    }
    let (fields, revisits) = (here.fields().count(), here.passes_one_type_twice(defs));
    // A collection of boxes or tuples can contain itself without any field between.
    let other_steps = here.steps.len() - fields;
    let depth = if revisits { RECURSION_DEPTH_IN_ONE_TYPE } else { RECURSION_DEPTH };
    fields > depth || other_steps > RECURSION_DEPTH
}
