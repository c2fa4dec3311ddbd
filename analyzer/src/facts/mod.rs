//! What two rules or more need to know, as typed data. Nothing here words a message.

pub mod absences;
pub mod accessors;
mod cache;
mod carriers;
mod changes;
pub mod channels;
pub mod concurrency;
pub mod exposure;
pub mod flags;
pub mod handles;
pub mod inputs;
pub mod locked_access;
pub mod locked_reads;
pub mod locks;
pub mod pointers;
pub mod provenance;
pub mod reached;
pub mod removers;
pub mod setters;
pub mod supplied;
pub mod suspension;
pub mod tasks;
mod token_locks;
pub mod unseen;
pub mod value_graph;
pub mod waits;
pub mod write_backs;

use std::sync::Arc;

use self::cache::PerFunction;
use self::concurrency::Concurrency;
use self::locked_reads::LockedValue;
use self::write_backs::WriteBack;
use crate::flow::Path;
use crate::program::{Effect, Func, Program};

/// The facts that are worth keeping. Each is worked out when a rule first asks for it.
pub struct Facts<'a> {
    pub program: &'a Program<'a>,
    locked_values: PerFunction<LockedValue>,
    token_locks: PerFunction<Path>,
    write_backs: PerFunction<WriteBack>,
    pub absences: absences::Absences,
    pub channels: channels::Channels,
    pub concurrency: Arc<Concurrency>,
    pub handles: handles::Handles,
    pub tasks: tasks::Tasks,
    pub waits: waits::Waits,
    pub supplied: supplied::SuppliedCode,
    pub locks: locks::Locks,
    pub suspension: suspension::Suspension,
    pub pointer_uses: pointers::PointerUses,
    changes: PerFunction<changes::ChangeWithin>,
    shown: PerFunction<exposure::Exposure>,
}

impl<'a> Facts<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let concurrency = Arc::<Concurrency>::default();
        Self {
            program,
            locked_values: PerFunction::new(program),
            token_locks: PerFunction::new(program),
            write_backs: PerFunction::new(program),
            absences: absences::Absences::default(),
            channels: channels::Channels::new(),
            handles: handles::Handles::new(program),
            tasks: tasks::Tasks::new(program),
            waits: waits::Waits::new(),
            supplied: supplied::SuppliedCode::new(),
            locks: locks::Locks::new(program, Arc::clone(&concurrency)),
            concurrency,
            suspension: suspension::Suspension::new(),
            pointer_uses: pointers::PointerUses::new(program),
            changes: PerFunction::new(program),
            shown: PerFunction::new(program),
        }
    }

    /// The values that depend on locked data, for the functions of `locked_reads`.
    pub fn locked_values(&self, function: Func<'_>) -> &[LockedValue] {
        self.locked_values.get(function, || locked_reads::find(function))
    }

    /// Whether the lock holds `()`, and so protects something beside it.
    pub fn is_token_lock(&self, function: Func<'_>, lock: Path) -> bool {
        self.token_locks.get(function, || token_locks::find(function)).binary_search(&lock).is_ok()
    }

    /// The stores of what was read under an earlier acquisition, ordered by event.
    pub fn write_backs(&self, function: Func<'_>) -> &[WriteBack] {
        let find = || write_backs::find(function, || self.locked_values(function));
        self.write_backs.get(function, find)
    }

    /// The function's changes, on any thread, to this data or to something inside it.
    pub fn changes_within(&self, function: Func<'_>, data: Path) -> impl Iterator<Item = Effect> {
        changes::within(self.changes.get(function, || changes::by_owner(function)), data)
    }

    /// What the function gives away by returning or printing.
    pub fn shown_by(&self, function: Func<'_>) -> &[exposure::Exposure] {
        self.shown.get(function, || exposure::shown_by(function))
    }
}
