use std::cell::RefCell;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use atomic_refcell::{AtomicRefCell, AtomicRefMut};
use once_cell::sync::Lazy;
use parking_lot::{RwLock as Lock, RwLockReadGuard, RwLockWriteGuard};
use shapes_core::prelude::*;

static PLUGINS: Lazy<Lock<Vec<String>>> = Lazy::new(Default::default);

pub fn register_plugin(name: &str) {
    PLUGINS.write().push(name.to_lowercase());
}

pub fn plugins() -> RwLockWriteGuard<'static, Vec<String>> {
    PLUGINS.write() //~ exposed_locked_collection
}

pub fn metrics() -> &'static Mutex<HashMap<String, u64>> {
    static METRICS: OnceLock<Mutex<HashMap<String, u64>>> = OnceLock::new();
    METRICS.get_or_init(Default::default)
}

pub struct Timers<T>(AtomicRefCell<BinaryHeap<T>>);

impl<T: Ord> Timers<T> {
    pub fn pending(&self) -> AtomicRefMut<'_, BinaryHeap<T>> {
        self.0.borrow_mut() //~ exposed_locked_collection
    }

    pub fn pending_mut(&self) -> AtomicRefMut<'_, BinaryHeap<T>> {
        self.0.borrow_mut()
    }
}

type Members = HashSet<u64>;
type Roster = Shared<Members>;

struct RoomState {
    members: Roster,
    history: async_lock::Mutex<VecDeque<String>>,
}

pub struct Room {
    state: Arc<RoomState>,
    invited: Option<Roster>,
    topic: Shared<RoomTopic>,
    pub moderators: Roster,
}

pub struct RoomTopic {
    pub text: String,
    pub links: Vec<String>,
}

impl Room {
    pub fn members(&self) -> &Roster {
        &self.state.members //~ exposed_locked_collection
    }

    pub fn invited(&self) -> Option<Roster> {
        self.invited.as_ref().map(Arc::clone) //~ exposed_locked_collection
    }

    pub async fn history(&self) -> async_lock::MutexGuard<'_, VecDeque<String>> {
        self.state.history.lock().await //~ exposed_locked_collection
    }

    pub fn members_handle(&self) -> Roster {
        self.state.members.clone()
    }

    pub fn write_members(&self) -> RwLockWriteGuard<'_, Members> {
        self.state.members.write()
    }

    pub async fn history_guard(&self) -> async_lock::MutexGuard<'_, VecDeque<String>> {
        self.state.history.lock().await
    }

    pub fn present(&self) -> RwLockReadGuard<'_, Members> {
        self.state.members.read()
    }

    pub fn moderators(&self) -> Roster {
        self.moderators.clone()
    }

    pub fn topic(&self) -> Shared<RoomTopic> {
        self.topic.clone()
    }

    pub fn members_copy(&self) -> Roster {
        let members = self.state.members.read().clone();
        Arc::new(Lock::new(members))
    }
}

pub struct Journal {
    writers: Mutex<BTreeMap<u32, String>>,
    segments: Mutex<Vec<u64>>,
    marks: Mutex<Vec<u64>>,
    streams: Mutex<HashMap<String, Arc<Mutex<Vec<u8>>>>>,
    schema: Arc<Vec<String>>,
}

impl Journal {
    /// `writers` is not the word `write`.
    pub fn writers(&self) -> Result<MutexGuard<'_, BTreeMap<u32, String>>, String> {
        self.writers.lock().map_err(|error| error.to_string()) //~ exposed_locked_collection
    }

    fn table(&self) -> MutexGuard<'_, BTreeMap<u32, String>> {
        self.writers.locked()
    }

    pub fn producers(&self) -> MutexGuard<'_, BTreeMap<u32, String>> {
        self.table() //~ exposed_locked_collection
    }

    pub(crate) fn segments(&self) -> MutexGuard<'_, Vec<u64>> {
        self.segments.locked() //~ exposed_locked_collection
    }

    pub(crate) fn marks(&self) -> MutexGuard<'_, Vec<u64>> {
        self.marks.locked()
    }

    pub fn stream(&self, name: &str) -> Option<Arc<Mutex<Vec<u8>>>> {
        self.streams.locked().get(name).cloned()
    }

    pub fn schema(&self) -> Arc<Vec<String>> {
        Arc::clone(&self.schema)
    }
}

pub fn get_segment_sizes(journal: &Journal) -> Vec<u64> {
    let mut segments = journal.segments();
    for size in segments.iter_mut() {
        *size /= 1024;
    }
    segments.clone()
}

pub fn last_mark(journal: &Journal) -> Option<u64> {
    journal.marks().last().copied()
}

pub fn add_mark(journal: &Journal, offset: u64) {
    journal.marks().push(offset);
}

pub trait Container {
    fn children(&self) -> Rc<RefCell<Vec<u32>>>;
}

pub struct Panel {
    children: Rc<RefCell<Vec<u32>>>,
    listeners: Rc<RefCell<Vec<fn(u32)>>>,
}

impl Container for Panel {
    fn children(&self) -> Rc<RefCell<Vec<u32>>> {
        Rc::clone(&self.children)
    }
}

impl Panel {
    pub fn listeners(&self) -> Rc<RefCell<Vec<fn(u32)>>> {
        let listeners = Rc::clone(&self.listeners);
        listeners //~ exposed_locked_collection
    }
}
