//! Lets the loop run over a copy, or under one guard.

use sharecheck_analyzer::facts::locks::{self, Nesting};
use sharecheck_analyzer::flow::{Life, RegionId};
use sharecheck_analyzer::models::{Actions, LockKind};
use sharecheck_analyzer::program::Func;

use crate::edit::locks::{copy_out, one_guard};
use crate::finding::Applicability;
use crate::shared::guards::advice::{self, Advice, Relocker};

pub fn advice(function: Func<'_>, nesting: &Nesting, region: RegionId) -> Advice {
    let removes = locks::changes_data_in(function, region, nesting.inner.path, Actions::SHRINKS);
    let relocker = Relocker::of(function, nesting);
    let copy = "copy the items in a statement before the loop, so that the guard ends there";
    let help = match (&relocker, removes) {
        (_, _) if nesting.held.life == Life::Helper => {
            "collect the changes in the closure, and make them after the call".to_owned()
        }
        (Some(callee), _) => format!("{}: {copy}", callee.cause()),
        (None, true) => format!("use `retain`, or {copy}"),
        (None, false) => copy.to_owned(),
    };
    let (Life::Temporary(owner), guard) = (nesting.held.life, nesting.held.guard) else {
        return (help, None);
    };
    let on_copy = (help.clone(), copy_out::end_temporary(function, guard, owner));
    // Other threads stay out for the whole loop, as they do now.
    let can_share =
        nesting.kind != LockKind::Cell && advice::is_second_guard_here(function, nesting);
    let shared = one_guard::merge(function, guard, guard)
        .filter(|it| can_share && it.applicability == Applicability::Safe);
    let under_one_guard = ("take the lock once, and use that guard in the loop too".into(), shared);
    advice::best([on_copy, under_one_guard]).unwrap_or((help, None))
}
