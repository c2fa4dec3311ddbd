//! Who runs when: whether two accesses may happen at the same time, to the same data.
//!
//! Every answer follows the calls upwards. Where callers are out of view, the answer is that they
//! may.

mod ancestry;
mod arguments;
mod callers;
mod claimed_flags;
mod climb;
mod closures;
mod company;
mod endings;
mod escapes;
mod exclusions;
mod identity;
mod joins;
mod order;
mod ownership;
mod phases;
mod starts;
mod turns;
mod users;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use self::ancestry::Ancestry;
pub use self::company::Company;
pub use self::endings::{is_held_throughout, is_over_at};
pub use self::exclusions::{Excluder, Exclusion, exclude_each_other, has_one_owner};
pub use self::ownership::{is_held_exclusively, is_owned_outright};
pub use self::starts::Start;
pub use self::users::LockUse;

use self::callers::Callers;
use self::climb::Climb;
use self::closures::{Closures, Runs};
use self::exclusions::Surroundings;
use self::identity::{Comparison, Identity, Relation};
use self::phases::Phases;
use self::turns::Turns;
use self::users::Users;
use super::cache::PerKey;
use crate::base::spend;
use crate::defs::{AdtId, FnId};
use crate::flow::{Condition, EventId, Path, RegionId, Root};
use crate::program::{Effect, Func, Site};

/// Something that an event does to some data.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub function: Func<'a>,
    pub event: EventId,
    pub data: Path,
    /// For an access in two steps, the first. Only what is held during both keeps others out.
    pub since: EventId,
}

/// Why nobody else can reach the data during an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alone {
    /// It has just been made, and has been given to no task, closure or other owner.
    NotSharedYet,
    /// It lies in a value that is owned, or lent as `&mut`.
    HeldExclusively,
}

#[derive(Default)]
pub struct Concurrency {
    arguments: arguments::Arguments,
    callers: Callers,
    closures: Closures,
    turns: Turns,
    users: Users,
    relations: PerKey<(Identity, Identity), Relation>,
    alone: PerKey<(Site, Path), Option<Alone>>,
    escapes: escapes::Escapes,
    ancestries: PerKey<(Site, Path), Arc<Ancestry>>,
    exclusions: PerKey<(Site, Path), Arc<[Exclusion]>>,
}

/// Longer paths only come from recursion, where following them would not end.
const FOLLOWED_STEPS: usize = 12;
/// Each pair of calls costs a question, so more than these are only judged together.
const SEPARATE_CALLS: usize = 6;

impl<'a> Access<'a> {
    pub fn new(function: Func<'a>, event: EventId, data: Path) -> Self {
        Self { function, event, data, since: event }
    }

    fn key(self) -> (Site, Path) {
        (self.function.site(self.event), self.data)
    }

    /// The same access, as a call of its function makes it. `is_certain` if the call is resolved.
    fn at_call(self, (caller, call, is_certain): (Func<'a>, EventId, bool)) -> Self {
        let is_followed = is_certain && self.data.steps.len() < FOLLOWED_STEPS;
        let data = match self.data.root {
            Root::Param(_) if is_followed => caller.rebase(self.data, caller.arguments(call)),
            _ => Path::UNKNOWN,
        };
        let data = if data.root == Root::Unknown { Path::UNKNOWN } else { data };
        Self::new(caller, call, data)
    }
}

impl Concurrency {
    /// The one question, for two accesses to one lock. That lock itself keeps neither out, since
    /// waiting for it counts. An access may be asked about together with itself.
    pub fn may_run_together(&self, first: Access<'_>, second: Access<'_>) -> bool {
        if !self.lack_common_reason(first, second) {
            return false;
        }
        let (ours, theirs) = (self.at_each_call(first), self.at_each_call(second));
        // With neither taken apart, the one pair is the one that was just asked about.
        if ours.len() == 1 && theirs.len() == 1 {
            return true;
        }
        ours.iter().any(|&our| theirs.iter().any(|&their| self.lack_common_reason(our, their)))
    }

    /// The access as each caller makes it, if there are a few that may have reasons of their own.
    fn at_each_call<'a>(&self, access: Access<'a>) -> Vec<Access<'a>> {
        let Access { function, event, .. } = access;
        let calls: Vec<_> = self.callers.of(function).take(SEPARATE_CALLS + 1).collect();
        let is_as_called = function.runs_inline(event)
            && !function.is_polled_with_others(event)
            && self.closures.runs(function, event) == Runs::AsShown
            && !self.callers.has_unseen(function);
        match is_as_called && (2..=SEPARATE_CALLS).contains(&calls.len()) {
            true => calls.into_iter().map(|call| access.at_call(call)).collect(),
            false => vec![access],
        }
    }

    /// Whether no one reason keeps the two apart on all the ways that lead to them.
    fn lack_common_reason(&self, first: Access<'_>, second: Access<'_>) -> bool {
        let program = first.function.program;
        self.alone(first).is_none()
            && self.alone(second).is_none()
            && self.ancestry(first).may_meet(&self.ancestry(second), program, || {
                turns::may_be_suspended(first) || turns::may_be_suspended(second)
            })
            && !exclude_each_other(&self.exclusions_around(first), &self.exclusions_around(second))
    }

    /// The reason that holds on every chain of calls, or the weaker of the two.
    pub fn alone(&self, start: Access<'_>) -> Option<Alone> {
        self.alone.get(start.key(), || self.find_why_alone(start))
    }

    fn find_why_alone(&self, start: Access<'_>) -> Option<Alone> {
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        let (mut reason, mut climb) = (None, Climb::default());
        while let Some(access) = pending.pop() {
            spend(1);
            let Access { function, event, data, .. } = access;
            if !seen.insert(access.key()) {
                continue;
            }
            let has_siblings =
                function.is_polled_with_others(event) || self.closures.is_parallel(function, event);
            if function.runs_inline(event) && ownership::is_owned_outright(function, data)
                || ownership::is_under_own_outer_lock(Access { since: event, ..access })
            {
                if has_siblings || self.escapes.may_be_lent_to_task_at(access) {
                    return None;
                }
                reason.get_or_insert(Alone::HeldExclusively);
                continue;
            }
            let is_made = ownership::is_made_in(function, data);
            let is_passed_in = matches!(data.root, Root::Param(_))
                && function.runs_inline(event)
                && !self.callers.has_unseen(function);
            if !is_made && !is_passed_in
                || has_siblings
                || self.closures.runs(function, event) == Runs::AtAnyTime
                || self.escapes.may_be_shared_at(access, seen.len() == 1)
            {
                return None;
            }
            if is_made {
                reason = Some(Alone::NotSharedYet);
            } else {
                pending.extend(self.callers.of(function).map(|call| climb.up(access, call)));
            }
        }
        reason
    }

    /// Whether the function makes the data, and at no point lets anyone else have it.
    pub fn is_never_shared(&self, function: Func<'_>, data: Path) -> bool {
        let makers = ownership::makers_of(function, data);
        makers.is_some_and(|all| all.iter().all(|&(it, path)| self.escapes.of(it, path).is_empty()))
    }

    /// Whether two accesses are to one lock or condition variable. In one body that takes one
    /// path; between two, it takes handles that come from one place, in whichever instance.
    pub fn is_same_place(&self, first: Access<'_>, second: Access<'_>) -> bool {
        let paths = [first.data, second.data].map(Path::original);
        if first.function.id == second.function.id && paths.iter().all(|it| it.is_definite()) {
            return paths[0] == paths[1];
        }
        let identity = |it: Access<'_>| Identity::of(it.function, it.data);
        identity(first).zip(identity(second)).is_some_and(|pair| {
            let compare = || Comparison::new(first.function.program, pair.0).with(pair.1);
            self.relations.get(pair, compare) == Relation::Same
        })
    }

    /// Whether some caller, in view or not, can make one run of the function pass all the events
    /// while a condition holds.
    pub fn can_happen(&self, function: Func<'_>, events: &[EventId], given: Condition) -> bool {
        self.arguments.can_lead_to(function, events, given, (&self.callers, &self.closures))
    }

    pub fn can_have(&self, function: Func<'_>, effect: Effect) -> bool {
        self.can_happen(function, &[effect.event], effect.only_if)
    }

    /// Every call that may run the function, also one that only has its name.
    pub fn calls_of<'a>(&self, function: Func<'a>) -> impl Iterator<Item = (Func<'a>, EventId)> {
        self.callers.of(function).map(|(caller, call, _)| (caller, call))
    }

    /// Whether code out of view may call the function.
    pub fn has_unseen_callers(&self, function: Func<'_>) -> bool {
        self.callers.has_unseen(function)
    }

    /// Whether it is dead code, and so no party to a race.
    pub fn is_never_called(&self, function: Func<'_>) -> bool {
        self.callers.is_never_called(function)
    }

    /// Whether it happens only on the one way of `main`, and not for each request or round.
    pub fn is_only_reached_once(&self, function: Func<'_>, event: EventId) -> bool {
        self.phases().is_only_reached_once(function, event)
    }

    /// Whether the future that gets here is the one that its thread blocks on.
    pub fn has_thread_to_itself(&self, function: Func<'_>, event: EventId) -> bool {
        self.phases().has_thread_to_itself(function, event)
    }

    /// Whether it is offered to a workspace in which nothing but tests can call it.
    pub fn is_only_for_tests(&self, function: Func<'_>) -> bool {
        self.callers.is_only_for_tests(function)
    }

    /// The type whose constructor is running whenever the event happens, while no task that it
    /// starts can be running yet.
    pub fn type_being_built_alone(&self, function: Func<'_>, event: EventId) -> Option<AdtId> {
        self.phases().type_being_built_alone(function, event)
    }

    /// The loop of a task's own that alone leads to the event.
    pub fn serving_loop(&self, function: Func<'_>, event: EventId) -> Option<(FnId, RegionId)> {
        self.phases().serving_loop(function, event)
    }

    fn phases(&self) -> Phases<'_> {
        Phases { callers: &self.callers, closures: &self.closures }
    }

    /// The threads and tasks that lead to an access.
    pub fn ancestry(&self, access: Access<'_>) -> Arc<Ancestry> {
        self.ancestries
            .get(access.key(), || Arc::new(Ancestry::of(access, &self.callers, &self.closures)))
    }

    /// Where each thread or task begins that can get to one of the events.
    pub fn starts(&self, events: Vec<(Func<'_>, EventId)>) -> BTreeSet<Start> {
        starts::of(events, &self.callers)
    }

    /// What is held during an access: at its event, and by every caller.
    pub fn exclusions(&self, access: Access<'_>) -> Vec<Exclusion> {
        let mut all = exclusions::held_at(access, None, self.surroundings());
        all.extend(self.held_by_every_caller(access).iter());
        all.extend(self.turns.held_during(access, self.phases()));
        all
    }

    pub fn held_by_every_caller(&self, access: Access<'_>) -> Arc<[Exclusion]> {
        let find = || exclusions::held_by_every_caller(access, self.surroundings()).into();
        self.exclusions.get(access.key(), find)
    }

    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { callers: &self.callers, closures: &self.closures, escapes: &self.escapes }
    }

    /// Without the access's own lock, which others can wait for.
    fn exclusions_around(&self, access: Access<'_>) -> Vec<Exclusion> {
        let own = Excluder::lock(access.function, access.data);
        let mut all = self.exclusions(access);
        all.retain(|exclusion| Some(exclusion.by) != own);
        all
    }
}
