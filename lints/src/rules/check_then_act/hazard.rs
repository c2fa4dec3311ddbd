//! What goes wrong after a stale use.

use sharecheck_analyzer::facts::locked_access::StaleUse;
use sharecheck_analyzer::flow::EventId;
use sharecheck_analyzer::program::{Func, Site};

#[derive(Clone, Copy)]
pub struct Hazard {
    pub stale: StaleUse,
    pub consequence: Consequence,
}

#[derive(Clone, Copy)]
pub enum Consequence {
    /// `remover` is `None` when only code out of view can remove the data.
    Panic {
        remover: Option<Site>,
    },
    LostUpdate,
    ReplacedEntry,
    PassedLimit,
}

/// Whether the guard that an acquisition gave is alive at an event.
pub fn is_under_guard_of(function: Func<'_>, event: EventId, acquisition: EventId) -> bool {
    function.held(event).iter().any(|held| function.guards[held.guard].event == acquisition)
}
