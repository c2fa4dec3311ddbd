//! The reasons for silence that a cloned handle and a drained source have in common.

use sharecheck_analyzer::facts::provenance::Provenances;
use sharecheck_analyzer::flow::Path;
use sharecheck_analyzer::program::Func;

use crate::shared::intent;
use crate::veto::{Candidate, Veto};

pub static MADE_HERE: Veto = Veto {
    name: "made_here",
    reason: "the function made this lock itself, or had it made",
    example: "use std::sync::{Arc, Mutex};

pub fn defaults() -> Vec<u32> {
    let ports = Arc::new(Mutex::new(Vec::new()));
    Arc::clone(&ports).lock().unwrap().push(80);
    ports.lock().unwrap().clone()
}
",
};

pub static NAMED_FOR_CHANGE: Veto = Veto {
    name: "named_for_change",
    reason: "the function's name says that it changes something",
    example: "use std::sync::{Arc, Mutex};

pub fn add_default(ports: &Arc<Mutex<Vec<u32>>>) -> Vec<u32> {
    Arc::clone(ports).lock().unwrap().push(80);
    ports.lock().unwrap().clone()
}
",
};

/// Goes on unless the function is entitled to change what is behind this lock.
pub fn judge_purpose(
    candidate: Candidate<'_>,
    function: Func<'_>,
    lock: Path,
    provenances: &mut Provenances,
) -> Option<()> {
    candidate.unless(&MADE_HERE, || provenances.is_made(function, lock))?;
    candidate.unless(&NAMED_FOR_CHANGE, || intent::is_named_for_change(function))
}
