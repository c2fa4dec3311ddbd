//! Code that shares one thread: the handlers that a framework polls on one task, and the users of a
//! value that is not `Sync`. One gives way to another only at an `.await`.

use super::phases::Phases;
use super::{Access, Excluder, Exclusion};
use crate::defs::{AdtId, Impl, ImplId};
use crate::facts::cache::{Cached, PerKey};
use crate::flow::{EventKind, Held, Step};
use crate::models::{Class, LockKind, Mode, names};
use crate::program::Site;
use crate::types::{Head, Ty, Types};

#[derive(Default)]
pub(super) struct Turns {
    has_handlers: Cached<bool>,
    is_in_handler: PerKey<Site, bool>,
    stays_on_one_thread: PerKey<AdtId, bool>,
}

impl Turns {
    /// Being that task works as a lock does, for as long as it is not suspended.
    pub fn held_during(&self, access: Access<'_>, phases: Phases<'_>) -> Option<Exclusion> {
        let Access { function, event, .. } = access;
        let has_handlers = || {
            let mut traits = function.defs.impls.iter().filter_map(|it| it.trait_name());
            traits.any(|name| name == names::HANDLERS_OF_ONE_TASK)
        };
        let is_in_handler = || phases.is_in_handler_of_one_task(function, event);
        let takes_turns = *self.has_handlers.get(has_handlers)
            && self.is_in_handler.get(function.site(event), is_in_handler)
            || self.is_owned_by_one_thread(access);
        (takes_turns && !may_be_suspended(access))
            .then_some(Exclusion { by: Excluder::Turn, mode: Mode::Write })
    }

    /// Whether the lock is one for threads, and itself a field of a struct that they cannot share.
    fn is_owned_by_one_thread(&self, Access { function, data, .. }: Access<'_>) -> bool {
        let Some(&Step::Field { id, shared: false }) = data.steps.last() else { return false };
        let (types, owner) = (function.types, function.defs.fields[id].adt);
        !is_plain_cell(types, types.of_field(id))
            && self.stays_on_one_thread.get(owner, || stays_on_one_thread(types, owner))
    }
}

/// Whether a struct has a `Cell` or a `RefCell`, and no `unsafe impl` vouches for it or a holder.
fn stays_on_one_thread(types: &Types<'_>, owner: AdtId) -> bool {
    let vouches = |(index, item): (usize, &Impl<'_>)| {
        item.trait_name().is_some_and(|it| names::THREAD_MARKERS.contains(&it))
            && types.of_impl(ImplId::new(index)).adt().is_some_and(|it| types.can_hold(it, owner))
    };
    !types.defs.adts[owner].syntax.is_enum
        && types.of_fields(owner).any(|ty| is_plain_cell(types, ty))
        && !types.defs.impls.iter().enumerate().any(vouches)
}

fn is_plain_cell(types: &Types<'_>, ty: Ty) -> bool {
    ty.class() == Class::Lock(LockKind::Cell) || ty.head() == Head::Model(types.defs.known.cell)
}

/// Between its steps, or under any guard that it has by then.
pub(super) fn may_be_suspended(Access { function, event, since, .. }: Access<'_>) -> bool {
    let is_between = |at| {
        function.reaches(since, at, |_| false) && function.reaches(at, event, |it| it == since)
    };
    function.live_events().any(|(at, details)| {
        let is_held = |held: &Held| function.holds(at, held.guard);
        matches!(details.kind, EventKind::Await { .. })
            && (at == event
                || function.held(event).iter().any(is_held)
                || since != event && is_between(at))
    })
}
