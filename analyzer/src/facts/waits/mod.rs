//! Where a thread or task waits for another, and who can end each wait.

mod kinds;
mod needs;
mod origins;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::kinds::{Wait, WaitKind};
pub use self::needs::{HeldLock, Need, serving_loop};
pub use self::origins::Origin;

use self::origins::{Holder, Wanted};
use super::cache::{Cached, PerKey};
use super::concurrency::{Access, Concurrency};
use super::reached::{Reached, Search};
use crate::flow::{EventId, Path, RegionKind};
use crate::models::{Actions, Class, names};
use crate::program::{Func, Program, Site};

pub struct Waits {
    search: Search<Wait>,
    origins: PerKey<(Holder, Wanted), Arc<[Origin]>>,
    ends: Cached<FxHashMap<Origin, Ends>>,
}

/// The uses of one channel.
#[derive(Default)]
pub struct Ends {
    pub sends: Vec<Site>,
    pub receives: Vec<Site>,
}

impl Waits {
    pub(super) fn new() -> Self {
        Self {
            search: Search::new(kinds::wait_at),
            origins: PerKey::default(),
            ends: Cached::new(),
        }
    }

    /// What an event waits for, by itself or through its callees.
    pub fn at(&self, function: Func<'_>, event: EventId) -> Vec<Reached<Wait>> {
        let mut all = self.search.at(function, event);
        all.retain_mut(|wait| {
            let way = || function.program.visit(&wait.way);
            wait.what.is_timed |= way().any(|(caller, call)| caller.timeout_around(call).is_some());
            // Any other branch can end the wait.
            !way().any(|(caller, call)| {
                caller.local_regions(call).any(|(_, region)| region.kind == RegionKind::Select)
            })
        });
        all
    }

    pub fn own_wait(&self, function: Func<'_>, event: EventId) -> Option<Wait> {
        kinds::wait_at(function, event).map(|(wait, _)| wait)
    }

    /// The spawns in view that a handle may be of.
    pub fn tasks_behind(&self, function: Func<'_>, handle: Path) -> Arc<[Origin]> {
        self.origins_of(function, handle, Wanted::Task)
    }

    /// The channels in view that an end may be of.
    pub fn channels_behind(&self, function: Func<'_>, end: Path) -> Arc<[Origin]> {
        self.origins_of(function, end, Wanted::end_at(function, end))
    }

    fn origins_of(&self, function: Func<'_>, path: Path, wanted: Wanted) -> Arc<[Origin]> {
        let holder = Holder::of(function, path);
        self.origins.get((holder, wanted), || origins::find(function, holder, wanted).into())
    }

    pub fn ends_of(&self, program: &Program<'_>, channel: Origin) -> Option<&Ends> {
        self.ends.get(|| self.find_ends(program)).get(&channel)
    }

    fn find_ends(&self, program: &Program<'_>) -> FxHashMap<Origin, Ends> {
        let mut all = FxHashMap::<_, Ends>::default();
        for (function, event) in program.visit(program.signals()) {
            let Some(call) = function.modelled(event) else { continue };
            let is_send = call.actions.contains(Actions::SENDS) || call.name == names::SEND;
            if !is_send && !call.actions.contains(Actions::RECEIVES) {
                continue;
            }
            for &channel in self.channels_behind(function, function.path(call.target)).iter() {
                let ends = all.entry(channel).or_default();
                if is_send { &mut ends.sends } else { &mut ends.receives }
                    .push(function.site(event));
            }
        }
        all
    }

    /// The calls that wake whoever waits on this condition variable, `Notify` or barrier.
    pub fn notifiers<'a>(
        &self,
        concurrency: &Concurrency,
        waited_on: Access<'a>,
    ) -> Vec<(Func<'a>, EventId)> {
        let program = waited_on.function.program;
        let wakes_it = |&(function, event): &(Func<'_>, EventId)| {
            function.modelled(event).is_some_and(|call| {
                let is_notify = function.ty(call.target).core().class() == Class::Sender
                    && names::NOTIFYING.has_prefix_of(&call.name);
                (is_notify || call.actions.contains(Actions::NOTIFIES))
                    && concurrency.is_same_place(
                        waited_on,
                        Access::new(function, event, function.path(call.target)),
                    )
            })
        };
        program.visit(program.signals()).filter(wakes_it).collect()
    }
}
