//! Makes the two steps one: under one guard, or with `entry`.

use sharecheck_analyzer::facts::locked_access::StaleUse;
use sharecheck_analyzer::flow::EventKind;
use sharecheck_analyzer::models::LockKind;
use sharecheck_analyzer::program::Func;

use super::hazard::{Consequence, Hazard};
use crate::edit::locks::{entry, one_guard};
use crate::shared::guards::advice::{self, Advice};

pub fn advice(function: Func<'_>, hazard: Hazard) -> Advice {
    let stale = hazard.stale;
    let merged = one_guard::merge_steps(function, stale);
    let (help, entry) = match hazard.consequence {
        Consequence::Panic { .. } => ("check and act under one guard", None),
        Consequence::PassedLimit => ("check the limit and add under one guard", None),
        Consequence::LostUpdate => ("read and write under one guard", None),
        Consequence::ReplacedEntry => {
            ("check and fill under one guard", entry::insert_through_entry(function, stale))
        }
    };
    let with_entry = ("use `entry`, which keeps what another thread has put there".into(), entry);
    advice::best([with_entry, (help.to_owned(), merged)])
        .unwrap_or_else(|| (in_words(function, hazard), None))
}

fn in_words(function: Func<'_>, hazard: Hazard) -> String {
    let StaleUse { learnt, access } = hazard.stale;
    let is_sharded = access.kind == LockKind::Sharded;
    let is_insert = function.modelled(access.event).is_some();
    let awaits = function.live_events().any(|(event, details)| {
        (learnt < event && event < access.event)
            && function.thread(event) == function.thread(access.event)
            && matches!(details.kind, EventKind::Await { .. })
    });
    let cannot_hold = awaits && access.kind != LockKind::Async;
    let accessor = match access.guard {
        Some(_) => None,
        None => function.called_function(access.acquisition),
    };
    match (hazard.consequence, accessor) {
        (Consequence::Panic { .. }, _) if is_sharded || cannot_hold || accessor.is_some() => {
            "look it up once, here, and handle the case that it is missing".to_owned()
        }
        (Consequence::Panic { .. }, _) => {
            "check and act under one guard, or handle the missing case here".to_owned()
        }
        (Consequence::LostUpdate, Some(setter)) => format!(
            "`{}` locks for itself: add a method that reads and writes under one guard",
            setter.name()
        ),
        (Consequence::LostUpdate, _) if is_sharded => {
            "change the value in place, through `entry` or `get_mut`".to_owned()
        }
        (Consequence::LostUpdate, _) if cannot_hold => {
            "read the value after the `.await`, under the guard that writes it".to_owned()
        }
        (Consequence::LostUpdate, _) => "read and write under one guard".to_owned(),
        (Consequence::PassedLimit, _) => {
            "check the limit again under the guard that adds".to_owned()
        }
        (Consequence::ReplacedEntry, Some(setter)) => format!(
            "`{}` locks for itself: add a method that looks up and inserts under one guard",
            setter.name()
        ),
        (Consequence::ReplacedEntry, _) if is_insert => {
            "insert through `entry`, and go on with the value that it gives back".to_owned()
        }
        (Consequence::ReplacedEntry, _) if cannot_hold => {
            "check again under this guard, or claim the place under the first one, before the \
             `.await`"
                .to_owned()
        }
        (Consequence::ReplacedEntry, _) => {
            "check again under this guard, or fill it with `get_or_insert_with`".to_owned()
        }
    }
}
