//! Acquisitions that happen while other guards are alive.

mod back_pointers;
mod disarmed;
mod doubts;
mod iteration;
mod nestings;
mod reentries;
mod relocks;
mod writers;

pub use iteration::{changes_data_in, interrupts_iteration, loop_holding, only_reads_mutex};
pub use nestings::{Conflict, Nesting, conflict};
pub use reentries::Reentry;
pub use relocks::{Redundancy, Relock};

use self::doubts::Doubts;
use self::writers::Writers;
use super::cache::PerFunction;
use crate::flow::Path;
use crate::program::{Func, Program, Site};

pub struct Locks {
    nestings: PerFunction<Nesting>,
    relocks: PerFunction<Option<Relock>>,
    doubts: Doubts,
    writers: Writers,
}

impl Locks {
    pub(super) fn new(program: &Program<'_>) -> Self {
        Self {
            nestings: PerFunction::new(program),
            relocks: PerFunction::new(program),
            doubts: Doubts::new(program),
            writers: Writers::new(program),
        }
    }

    /// Each acquisition with each guard that is held at its event, in evaluation order.
    pub fn nestings(&self, function: Func<'_>) -> &[Nesting] {
        self.nestings.get(function, || nestings::find(function))
    }

    /// Each nesting, and what follows from it if it takes the guard's own lock again.
    pub fn relocks(&self, function: Func<'_>) -> impl Iterator<Item = (&Nesting, Option<Relock>)> {
        let nestings = self.nestings(function);
        let find = || relocks::find(function, nestings, &self.doubts, &self.writers);
        nestings.iter().zip(self.relocks.get(function, find).iter().copied())
    }

    /// Whether the way to the inner acquisition passes so many conditions in callees that one of
    /// them probably rules it out, as a flag against re-entry does, or an unknown macro may.
    pub fn is_doubtful(&self, function: Func<'_>, nesting: &Nesting) -> bool {
        self.doubts.is_doubtful(function, nesting)
    }

    /// The once cells that the function fills with code that asks for them again.
    pub fn reentries(&self, function: Func<'_>) -> Vec<Reentry> {
        reentries::find(function, &self.doubts)
    }

    /// Some place that takes this lock to write, in any instance.
    pub fn writer_of(&self, function: Func<'_>, lock: Path) -> Option<Site> {
        self.writers.of(function, lock)
    }
}
