//! Recognizes caches and queues, which even their readers grow and shrink.

use rustc_hash::FxHashMap;
use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::flow::{EventId, Path, ValueId, ValueKind};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::{Effect, Func};

use crate::edit::syntax::is_discarded;
use crate::veto::{Candidate, Veto};

/// Goes on if the change is a plain one, with no lookup before it and no use of its result.
pub fn judge(
    candidate: Candidate<'_>,
    function: Func<'_>,
    resize: Effect,
    lookups: &mut Lookups,
) -> Option<()> {
    let (innermost, effect) = function.descend(resize).last()?;
    let call = innermost.modelled(effect.event)?;
    // The reader of a cache takes one entry out of it.
    let is_entry_fill = call.actions.contains(Actions::INSPECTS);
    if !lookups.is_copied_whole(function, resize) {
        candidate.unless(&FILLS_ENTRY, || is_entry_fill)?;
        candidate.unless(&LOOKS_UP_FIRST, || {
            function.descend(resize).any(|(inner, effect)| lookups.come_before(inner, effect))
        })?;
    }
    candidate.unless(&RESULT_USED, || {
        !is_entry_fill && call.result != ValueId::NONE && !is_discarded(innermost, call)
    })
}

pub static FILLS_ENTRY: Veto = Veto {
    name: "fills_entry",
    reason: "the call adds an entry only if it is missing, as for a cache",
    example: "use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub fn sizes(sizes: &Arc<Mutex<HashMap<u32, u32>>>) -> u32 {
    *Arc::clone(sizes).lock().unwrap().entry(0).or_default()
}
",
};

pub static RESULT_USED: Veto = Veto {
    name: "result_used",
    reason: "the result of the change is used, as with a queue",
    example: "use std::sync::{Arc, Mutex};

pub fn job(jobs: &Arc<Mutex<Vec<u32>>>) -> (Option<u32>, Vec<u32>) {
    let job = Arc::clone(jobs).lock().unwrap().pop();
    (job, jobs.lock().unwrap().clone())
}
",
};

pub static LOOKS_UP_FIRST: Veto = Veto {
    name: "looks_up_first",
    reason: "an entry is looked up before the change, as in a cache",
    example: "use std::sync::{Arc, Mutex};

pub fn ports(ports: &Arc<Mutex<Vec<u32>>>) -> u32 {
    let ports = Arc::clone(ports);
    let mut ports = ports.lock().unwrap();
    if !ports.contains(&80) {
        ports.push(80);
    }
    ports[0]
}
",
};

#[derive(Default)]
pub struct Lookups {
    /// For each function that was asked about, its first lookup in each collection.
    first: FxHashMap<FnId, FxHashMap<Path, EventId>>,
    /// Where the function under judgment last clones each collection, or all of its elements.
    last_copies: Option<FxHashMap<Path, EventId>>,
}

impl Lookups {
    pub fn is_copied_whole(&mut self, function: Func<'_>, change: Effect) -> bool {
        let copies = self.last_copies.get_or_insert_with(|| last_copies(function));
        copies.get(&change.path).is_some_and(|&copy| copy >= change.event)
    }

    fn come_before(&mut self, function: Func<'_>, change: Effect) -> bool {
        let first = self.first.entry(function.id).or_insert_with(|| first_lookups(function));
        first.get(&change.path).is_some_and(|&lookup| lookup < change.event)
    }
}

fn first_lookups(function: Func<'_>) -> FxHashMap<Path, EventId> {
    let mut first = FxHashMap::default();
    for call in function.calls_that(Actions::INSPECTS) {
        if let [collection, _key, ..] = *call.args {
            first.entry(function.path(collection)).or_insert(call.event);
        }
    }
    first
}

fn last_copies(function: Func<'_>) -> FxHashMap<Path, EventId> {
    let mut last = FxHashMap::default();
    for value in function.values.iter().filter(|value| value.ty.class().is_collection()) {
        let copied = match value.kind {
            ValueKind::Clone(_) => Some(value.path.original()),
            ValueKind::Wrap(item) => function.path(item).original().collection(),
            _ => None,
        };
        last.extend(copied.map(|collection| (collection, value.at)));
    }
    last
}
