//! Whether another reader can change the data between a load and its store.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::defs::{FieldId, FnId};
use sharecheck_analyzer::facts::concurrency::{Access, Company, Concurrency, LockUse};
use sharecheck_analyzer::flow::{GuardId, RegionId};
use sharecheck_analyzer::models::{Actions, Mode};
use sharecheck_analyzer::program::{Effect, EffectKind, Func};

use crate::shared::memo::Memo;
use crate::veto::{Candidate, Veto};

/// Judges the updates of one function.
pub struct Rivals<'a> {
    concurrency: &'a Concurrency,
    function: Func<'a>,
    /// The last field of each atomic that a thread of a body changes.
    changed: Memo<(FnId, RegionId), Rc<FxHashSet<Option<FieldId>>>>,
}

impl<'a> Rivals<'a> {
    pub fn new(concurrency: &'a Concurrency, function: Func<'a>) -> Self {
        Self { concurrency, function, changed: Memo::new() }
    }

    /// A write through a cast is unsound by itself, whoever else is there.
    pub fn judge(&self, candidate: Candidate<'_>, guard: GuardId, write: Effect) -> Option<()> {
        let lock = self.function.guards[guard].lock;
        let field = write.path.last_field().filter(|&it| Some(it) != lock.last_field());
        let access = Access::new(self.function, write.event, lock);
        let is_rival = |user: &LockUse| user.mode != Mode::Write && self.changes(user, field);
        candidate.unless(&NO_RIVAL, || {
            write.kind == EffectKind::SplitUpdate
                && write.path.starts_with(lock)
                && self.concurrency.company(access, is_rival) == Company::Nobody
        })
    }

    fn changes(&self, user: &LockUse, field: Option<FieldId>) -> bool {
        let Some(reader) = self.function.program.function(user.site.function) else { return true };
        let thread = reader.thread(user.site.event);
        let changed = self.changed.get((reader.id, thread), || {
            let all = reader.changes_by(Actions::STORES | Actions::UPDATES);
            let own = all.filter(|change| reader.thread(change.event) == thread);
            Rc::new(own.map(|change| change.path.last_field()).collect())
        });
        if field.is_some() { changed.contains(&field) } else { !changed.is_empty() }
    }
}

pub static NO_RIVAL: Veto = Veto {
    name: "no_rival",
    reason: "no other reader that changes the same data can run between the two steps",
    example: "use std::sync::RwLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn bump(hits: &RwLock<AtomicU64>) {
    let hits = hits.read().unwrap();
    hits.store(hits.load(Relaxed) + 1, Relaxed);
}

pub fn count() -> u64 {
    let hits = RwLock::default();
    bump(&hits);
    hits.into_inner().unwrap().into_inner()
}
",
};
