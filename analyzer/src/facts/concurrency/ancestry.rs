//! The calls and spawns that lead to an access, and whether two such ways can be under way at once.
//!
//! Two accesses overlap only if some function starts a task towards one, and can then go on towards
//! the other. That covers one thread, a task that is started once, and code before the first spawn.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::{self, Callers};
use super::climb::Climb;
use super::closures::{Closures, Runs, lent_around};
use super::endings::{Ending, Fate};
use super::order::any_leads_to;
use super::{Access, ownership};
use crate::base::spend;
use crate::defs::FnId;
use crate::flow::{CallPart, Event, EventId, EventKind, RegionId, RegionKind, Root};
use crate::program::{Func, Program};

#[derive(Default)]
pub struct Ancestry {
    /// Code out of view can get here with any instance, at any time and on any number of threads.
    is_open: bool,
    /// It can get here, but only through a function that makes the data anew.
    is_open_with_new_data: bool,
    /// Some way from `main` does not pass the making of the data.
    takes_any_instance: bool,
    /// Some way passes the making of the data.
    makes_data: bool,
    ways: FxHashMap<FnId, Ways>,
}

/// Those of one body.
#[derive(Default)]
struct Ways {
    all: Vec<Way>,
    spawned: Vec<Way>,
    /// In a future of a `join!` or `select!`.
    polled: Vec<Way>,
    /// In a closure of rayon, which is over when its call returns.
    parallel: Vec<Way>,
}

/// Whether a task is started between an event and the access, which can then come after the event.
/// The variants are in the order of how long that task may last.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Spawned {
    No,
    /// The call awaits it, so it only outlasts a call that is cancelled.
    Awaited,
    /// The event starts it, and the access ends with it.
    Here,
    Below,
}

/// An event from which the access is reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Way {
    event: EventId,
    thread: RegionId,
    /// The data is made on the way, so each time the event happens it is another instance.
    makes_data: bool,
    /// Where this body makes the data, before the event.
    made_at: Option<EventId>,
    spawned: Spawned,
}

impl Ancestry {
    pub(super) fn of(start: Access<'_>, callers: &Callers, closures: &Closures) -> Self {
        let (mut found, mut climb) = (Self::default(), Climb::default());
        let (mut pending, mut seen) = (vec![(start, Spawned::No, false)], FxHashSet::default());
        while let Some((access, spawned, makes_data)) = pending.pop() {
            spend(1);
            if !seen.insert((access.key(), spawned, makes_data)) {
                continue;
            }
            let Access { function, event, .. } = access;
            let (thread, made_at) = (function.thread(event), made_at(access));
            let is_left_behind = outlasts_its_select(function, event)
                || spawned == Spawned::Awaited && may_be_cancelled(function, event);
            let spawned = if is_left_behind { Spawned::Below } else { spawned };
            let fate = match spawned {
                Spawned::No => Fate::Over,
                Spawned::Awaited if function.syntax.is_async => Fate::Awaited,
                Spawned::Awaited => Fate::Over,
                Spawned::Here => Fate::of(function, event),
                Spawned::Below => Fate::RunsOn,
            };
            let (way, ways) = (
                Way { event, thread, makes_data, made_at, spawned },
                found.ways.entry(function.id).or_default(),
            );
            ways.all.push(way);
            ways.spawned.extend((spawned >= Spawned::Here).then_some(way));
            ways.polled.extend(function.is_polled_with_others(event).then_some(way));
            found.makes_data |= made_at.is_some();
            let has_own_data =
                makes_data || made_at.is_some_and(|made| function.thread(made) == thread);

            let is_parallel = closures.is_parallel(function, event);
            ways.parallel.extend(is_parallel.then_some(way));
            let runs = closures.runs_apart_from_rayon(function, event);
            let is_repeated = runs == Runs::Repeatedly || is_parallel;
            if runs == Runs::AtAnyTime || is_repeated && spawned >= Spawned::Here {
                found.enter_from_outside(makes_data);
            }
            if thread != RegionId::BODY && !is_awaited_by_every_caller(function, event, callers) {
                match function.spawn_of(thread) {
                    Some(event) => pending.push((
                        Access::new(function, event, access.data),
                        if fate <= Fate::Awaited { Spawned::Here } else { Spawned::Below },
                        has_own_data,
                    )),
                    None => found.enter_from_outside(has_own_data),
                }
            } else {
                found.takes_any_instance |= callers::is_main(function) && !has_own_data;
                if callers.has_unseen(function) {
                    found.enter_from_outside(has_own_data);
                }
                if !found.is_open {
                    let calls = callers.of(function).map(|call| climb.up(access, call));
                    let spawned = match fate {
                        Fate::Over => Spawned::No,
                        Fate::Awaited => Spawned::Awaited,
                        Fate::HandedBack => Spawned::Here,
                        Fate::RunsOn => Spawned::Below,
                    };
                    pending.extend(calls.map(|call| (call, spawned, has_own_data)));
                }
            }
            if found.is_open {
                return Self { is_open: true, ..Self::default() };
            }
        }
        found
    }

    /// Overlaps with whatever one of them does.
    pub(super) fn of_any(all: impl Iterator<Item = Arc<Self>>) -> Self {
        let mut merged = Self::default();
        for one in all {
            if one.is_open() {
                return Self::default();
            }
            merged.is_open_with_new_data |= one.is_open_with_new_data;
            merged.takes_any_instance |= one.takes_any_instance;
            merged.makes_data |= one.makes_data;
            for (&function, ways) in &one.ways {
                let own = merged.ways.entry(function).or_default();
                own.all.extend(&ways.all);
                own.spawned.extend(&ways.spawned);
                own.polled.extend(&ways.polled);
                own.parallel.extend(&ways.parallel);
            }
        }
        for ways in merged.ways.values_mut() {
            for list in [&mut ways.all, &mut ways.spawned, &mut ways.polled, &mut ways.parallel] {
                list.sort_unstable();
                list.dedup();
            }
        }
        merged
    }

    fn enter_from_outside(&mut self, makes_data: bool) {
        self.is_open |= !makes_data;
        self.is_open_with_new_data |= makes_data;
    }

    /// Whether it overlaps with everything.
    pub fn is_open(&self) -> bool {
        self.is_open || !self.has_start()
    }

    /// A recursion that nothing in view starts is entered from somewhere.
    fn has_start(&self) -> bool {
        self.is_open_with_new_data || self.takes_any_instance || self.makes_data
    }

    pub fn may_overlap(&self, other: &Self, program: &Program<'_>) -> bool {
        self.may_meet(other, program, || true)
    }

    /// The futures of one task meet only if one of them `is_suspended` meanwhile.
    pub(super) fn may_meet(
        &self,
        other: &Self,
        program: &Program<'_>,
        is_suspended: impl Fn() -> bool,
    ) -> bool {
        if self.is_open()
            || other.is_open()
            || self.is_open_with_new_data && other.takes_any_instance
            || other.is_open_with_new_data && self.takes_any_instance
        {
            return true;
        }
        self.ways.iter().any(|(id, ours)| {
            spend(1);
            let (Some(theirs), Some(function)) = (other.ways.get(id), program.function(*id)) else {
                return false;
            };
            let is_polled_with = |our: &Way, their: &Way| {
                // Each future of a `join_all` that makes the data has its own.
                let is_own = our.made_at.is_some_and(|it| function.are_polled_together(it, it));
                our.may_share_data_with(*their)
                    && !is_own
                    && function.are_polled_together(our.event, their.event)
            };
            any_outlives(function, &ours.spawned, &theirs.all)
                || any_outlives(function, &theirs.spawned, &ours.all)
                || (ours.parallel.iter())
                    .any(|our| theirs.parallel.iter().any(|their| our.may_share_data_with(*their)))
                || (ours.polled.iter())
                    .any(|our| theirs.polled.iter().any(|their| is_polled_with(our, their)))
                    && is_suspended()
        })
    }
}

impl Way {
    fn may_share_data_with(self, other: Self) -> bool {
        !(self.makes_data && other.makes_data) && self.thread == other.thread
    }
}

/// Whether one of the tasks can still be running when the body goes one of the other ways.
fn any_outlives(function: Func<'_>, tasks: &[Way], others: &[Way]) -> bool {
    // Tasks that are never seen to end are searched from together.
    let mut alike = FxHashMap::<_, (Vec<_>, _)>::default();
    for &task in tasks {
        let ending = match task.spawned {
            Spawned::Here => Ending::of(function, task.event),
            _ => None,
        };
        let event = if ending.is_some() { task.event } else { EventId::ENTRY };
        alike.entry(Way { event, ..task }).or_insert((Vec::new(), ending)).0.push(task.event);
    }
    alike.iter().any(|(task, (starts, ending))| {
        let (mut of_same_making, mut rest) = (Vec::new(), Vec::new());
        let can_meet = |other: &&Way| {
            task.may_share_data_with(**other)
                && !ending.as_ref().is_some_and(|it| it.is_over_at(other.event))
        };
        for other in others.iter().filter(can_meet) {
            if other.made_at == task.made_at { &mut of_same_making } else { &mut rest }
                .push(other.event);
        }
        // The spawn of a helper's closure is shown after all else that the helper does.
        let is_within_helper = |&spawn: &EventId| {
            let lent = lent_around(function, spawn).next();
            lent.filter(|lent| lent.events.start == spawn).is_some_and(|lent| {
                of_same_making.iter().chain(&rest).any(|it| (lent.call..spawn).contains(it))
            })
        };
        // A round of a loop that makes the data again goes on with another instance.
        any_leads_to(function, starts, &of_same_making, task.made_at)
            || any_leads_to(function, starts, &rest, None)
            || starts.iter().any(is_within_helper)
    })
}

/// A future that a `select!` only borrows is still under way after another branch has won.
fn outlasts_its_select(function: Func<'_>, event: EventId) -> bool {
    function.local_regions(event).any(|(_, region)| {
        region.kind == RegionKind::Select
            && !function.contains(region.expr, function.events[event].expr)
    })
}

/// The future that a function returns is then as much a part of the call as an `async fn`'s body.
fn is_awaited_by_every_caller(function: Func<'_>, event: EventId, callers: &Callers) -> bool {
    let is_awaited_alone = |(caller, call, _): (Func<'_>, EventId, bool)| {
        let is_wait = |&(_, it): &(EventId, &Event)| matches!(it.kind, EventKind::Await { .. });
        let wait = caller.live_events().skip_while(|&(at, _)| at < call).find(is_wait);
        caller.is_awaited_call(call)
            && wait.is_some_and(|(at, _)| !caller.is_polled_with_others(at))
    };
    function.part_of(event) == CallPart::Awaited && callers.of(function).all(is_awaited_alone)
}

fn may_be_cancelled(function: Func<'_>, call: EventId) -> bool {
    function.is_polled_with_others(call) || function.timeout_around(call).is_some()
}

fn made_at(Access { function, data, .. }: Access<'_>) -> Option<EventId> {
    let Root::Fresh(root) = data.root else { return None };
    ownership::is_made_in(function, data).then(|| function.values[root].at)
}
