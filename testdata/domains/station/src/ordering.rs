use toolkit::kit::{Latch, Protected, Shared, Unpoisoned};
use parking_lot::Mutex as Pl;
use std::cell::RefCell;
use std::sync::{Arc, LazyLock, Mutex};

static LEVEL: Mutex<u32> = Mutex::new(0);
static SINK: LazyLock<Mutex<String>> = LazyLock::new(Default::default);
fn level() -> u32 { *LEVEL.grab() }
fn verbose() -> bool { level() > 2 }
pub fn raise_level() { let mut l = LEVEL.grab(); *l += 1; SINK.grab().push('+'); }
pub fn reset_level() { let mut l = LEVEL.grab(); *l = 0; SINK.grab().clear(); }
pub fn emit(text: &str) {
    let mut sink = SINK.grab();
    if verbose() { sink.push_str(text); } //~ lock_order
}

pub struct Shop { stock: Protected<u32>, sold: Protected<u32> }
impl Shop {
    pub fn sell(&self) { self.stock.with(|s| self.sold.with(|n| { *s -= 1; *n += 1 })); }
    pub fn total(&self) -> u32 { self.stock.with(|s| self.sold.with(|n| *s + *n)) }
    pub fn take_back(&self) {
        self.sold.with(|n| self.stock.with(|s| { *s += 1; *n -= 1 })); //~ lock_order
    }
}

pub struct Duplex(Latch<u8>, Latch<u8>);
impl Duplex {
    pub fn both(&self) -> (u8, u8) { (*self.0.acquire(), *self.1.acquire()) }
    pub fn level(&self) -> bool { *self.0.acquire() == *self.1.acquire() }
    pub fn echo(&self) {
        *self.0.acquire() = *self.1.acquire(); //~ lock_order
    }
}

pub struct Raft { term: async_lock::Mutex<u64>, vote: futures::lock::Mutex<u64>, log: tokio::sync::RwLock<u64> }
impl Raft {
    pub async fn campaign(&self) { let t = self.term.lock().await; *self.vote.lock().await = *t; }
    pub async fn resign(&self) { let t = self.term.lock().await; *self.vote.lock().await -= *t; }
    pub async fn persist(&self) { let v = self.vote.lock().await; *self.log.write().await = *v; }
    pub async fn amend(&self) { let v = self.vote.lock().await; *self.log.write().await += *v; }
    pub async fn restore(&self) {
        let log = self.log.write().await;
        *self.term.lock().await = *log; //~ lock_order
    }
}

pub trait Report { fn report(&self) -> usize; }
pub struct Router { routes: Shared<Vec<u8>>, active: Pl<Option<usize>> }
impl Router {
    pub fn add(&self, r: u8) { let mut all = self.routes.write(); all.push(r); *self.active.lock() = Some(0); }
    pub fn clear(&self) { let mut all = self.routes.write(); all.clear(); *self.active.lock() = None; }
}
impl Report for Router {
    fn report(&self) -> usize {
        match *self.active.lock() {
            Some(at) => at + self.routes.read().len(), //~ lock_order
            None => 0,
        }
    }
}

pub struct Auditor { books: Arc<Pl<i64>>, notes: Arc<Pl<i64>> }
pub struct Bank { ledger: Arc<Pl<i64>>, trail: Arc<Pl<i64>> }
impl Bank {
    pub fn auditor(&self) -> Auditor { Auditor { books: self.ledger.clone(), notes: self.trail.clone() } }
    pub fn credit(&self) { let mut l = self.ledger.lock(); *l += 1; *self.trail.lock() += 1; }
    pub fn debit(&self) { let mut l = self.ledger.lock(); *l -= 1; *self.trail.lock() += 1; }
}
impl Auditor {
    pub fn reconcile(&self) {
        let mut notes = self.notes.lock();
        *notes = *self.books.lock(); //~ lock_order
    }
}

pub struct Kernel { tasks: spin::Mutex<Vec<u8>>, ticks: spin::Mutex<u64> }
impl Kernel {
    fn spend(&self, n: u8) { *self.ticks.lock() += u64::from(n); }
    pub fn run(&self) { self.tasks.lock().iter().for_each(|t| self.spend(*t)); }
    pub fn step(&self) { if let Some(t) = self.tasks.lock().pop() { self.spend(t); } }
    pub fn summary(&self) -> String {
        format!("{} {}", self.ticks.lock(), self.tasks.lock().len()) //~ lock_order
    }
}

pub struct Store { txn: Mutex<()>, keys: Pl<u32>, blobs: Pl<u32> }
impl Store {
    fn atomically(&self, f: impl FnOnce()) { let _txn = self.txn.grab(); f() }
    pub fn put(&self) { self.atomically(|| { let k = self.keys.lock(); *self.blobs.lock() += *k; }); }
    pub fn compact(&self) { self.atomically(|| { let b = self.blobs.lock(); *self.keys.lock() += *b; }); }
}

pub struct Mixer { gain: Pl<u32>, peak: Pl<u32> }
impl Mixer {
    pub fn mix(&self) { let g = self.gain.lock(); *self.peak.lock() += *g; }
    pub fn duck(&self) {
        let peak = self.peak.lock();
        let Some(mut gain) = self.gain.try_lock_for(std::time::Duration::from_millis(1)) else { return };
        *gain = *peak;
    }
    pub fn calibrate(&mut self) { let p = self.peak.lock(); *self.gain.lock() = *p; }
    pub fn clipping(&self) -> bool { *self.peak.lock() > 9 && *self.gain.lock() > 1 }
}

pub struct Widget { size: RefCell<u32>, style: RefCell<u32> }
impl Widget {
    pub fn layout(&self) { let mut s = self.size.borrow_mut(); *s += *self.style.borrow(); }
    pub fn restyle(&self) { let mut s = self.style.borrow_mut(); *s += *self.size.borrow(); }
}

pub struct Tank(Pl<u32>);
impl Tank {
    pub fn pour(&self, into: &Tank) { let mut from = self.0.lock(); *into.0.lock() += std::mem::take(&mut *from); }
}

pub struct Sync2 { local: Pl<u32>, remote: Pl<Option<u32>> }
impl Sync2 {
    pub fn publish(&self) { let l = self.local.lock(); *self.remote.lock() = Some(*l); }
    pub fn newest(&self) -> u32 {
        if let Some(v) = *self.remote.lock() { v } else { *self.local.lock() }
    }
    pub fn refresh(self: &Arc<Self>) {
        let mut remote = self.remote.lock();
        let me = Arc::clone(self);
        toolkit::kit::background("refresh", move || *me.local.lock() += 1);
        *remote = None;
    }
}
