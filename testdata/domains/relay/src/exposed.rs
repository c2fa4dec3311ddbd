use std::cell::{RefCell, RefMut};
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, LazyLock, LockResult, Mutex, MutexGuard, OnceLock, RwLock, RwLockReadGuard};

type Peers = Arc<tokio::sync::RwLock<HashSet<u64>>>;
pub struct Swarm { peers: Peers, inbox: async_lock::Mutex<VecDeque<u8>>, writers: Mutex<Vec<u32>>, pub tags: Arc<Mutex<Vec<u8>>> }
impl Swarm {
    pub fn peers(&self) -> Peers { Arc::clone(&self.peers) } //~ exposed_locked_collection
    pub async fn inbox(&self) -> async_lock::MutexGuard<'_, VecDeque<u8>> { self.inbox.lock().await } //~ exposed_locked_collection
    pub fn writers(&self) -> LockResult<MutexGuard<'_, Vec<u32>>> { self.writers.lock() } //~ exposed_locked_collection
    // ok: the name says so
    pub fn shared_peers(&self) -> Peers { self.peers.clone() }
    // ok: public field
    pub fn tags(&self) -> Arc<Mutex<Vec<u8>>> { self.tags.clone() }
    // ok: fresh value
    pub async fn peers_now(&self) -> Peers {
        let copy = self.peers.read().await.clone();
        Arc::new(tokio::sync::RwLock::new(copy))
    }
}
pub struct Node(Option<Rc<RefCell<Vec<u32>>>>, RefCell<Vec<String>>);
impl Node {
    pub fn children(&self) -> Option<Rc<RefCell<Vec<u32>>>> { self.0.as_ref().map(Rc::clone) } //~ exposed_locked_collection
    // ok: private helper
    fn cell(&self) -> RefMut<'_, Vec<String>> { self.1.borrow_mut() }
    pub fn attrs(&self) -> RefMut<'_, Vec<String>> { self.cell() } //~ exposed_locked_collection
}
static ROUTES: LazyLock<parking_lot::RwLock<BTreeMap<String, u16>>> = LazyLock::new(Default::default);
pub fn add_route(k: String, v: u16) { if v != 0 { ROUTES.write().insert(k, v); } }
pub fn routes() -> parking_lot::RwLockWriteGuard<'static, BTreeMap<String, u16>> { ROUTES.write() } //~ exposed_locked_collection
struct Inner { layers: atomic_refcell::AtomicRefCell<Vec<u8>> }
pub struct Scene { inner: Arc<Inner> }
impl Scene {
    pub fn layers(&self) -> &atomic_refcell::AtomicRefCell<Vec<u8>> { &self.inner.layers } //~ exposed_locked_collection
}
// ok: only initialises a static
pub fn plugins() -> &'static Mutex<Vec<String>> {
    static ALL: OnceLock<Mutex<Vec<String>>> = OnceLock::new();
    ALL.get_or_init(Mutex::default)
}
pub trait Queue { fn jobs(&self) -> MutexGuard<'_, Vec<u64>>; }
pub struct Local { jobs: Mutex<Vec<u64>>, done: RwLock<Vec<u64>>, frozen: Mutex<Arc<Vec<u64>>> }
impl Queue for Local {
    // ok: the trait fixes the signature
    fn jobs(&self) -> MutexGuard<'_, Vec<u64>> { self.jobs.lock().unwrap() }
}
impl Local {
    // ok: read guard
    pub fn done(&self) -> RwLockReadGuard<'_, Vec<u64>> { self.done.read().unwrap() }
    // ok: immutable
    pub fn frozen(&self) -> Arc<Vec<u64>> { self.frozen.lock().unwrap().clone() }
    // ok: no caller changes it on a read path
    pub(crate) fn backlog(&self) -> MutexGuard<'_, Vec<u64>> { self.jobs.lock().unwrap() }
}
pub fn backlog_len(l: &Local) -> usize { l.backlog().len() }
