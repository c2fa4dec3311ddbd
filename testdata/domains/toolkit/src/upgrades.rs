use crate::kit::Shared;
use std::cell::UnsafeCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, RwLock, RwLockReadGuard};

pub struct Quota { used: AtomicU64 }
impl Quota {
    fn charge(&self, bytes: u64) {
        let used = self.used.load(SeqCst);
        self.used.store(used + bytes, SeqCst);
    }
    fn refund(&self, bytes: u64) {
        let _ = self.used.fetch_update(SeqCst, SeqCst, |used| used.checked_sub(bytes));
    }
    fn halve(&self) { self.used.store(self.used.load(SeqCst) / 2, SeqCst); }
}
pub struct Tenants(Shared<HashMap<u32, Quota>>);
impl Tenants {
    pub fn upload(&self, id: u32, bytes: u64) {
        let tenants = self.0.read();
        let Some(quota) = tenants.get(&id) else { return };
        quota.charge(bytes); //~ write_under_read_lock
    }
    pub fn delete(&self, id: u32, bytes: u64) {
        if let Some(quota) = self.0.read().get(&id) { quota.refund(bytes); }
    }
    pub fn decay(&self) { self.0.write().values().for_each(|q| q.halve()); }
}

pub struct Frame { pixels: RwLock<Vec<u8>> }
impl Frame {
    fn view(&self) -> RwLockReadGuard<'_, Vec<u8>> { self.pixels.read().unwrap() }
    pub fn blank_corner(&self) {
        let pixels = self.view();
        if pixels.is_empty() { return; }
        let first = pixels.as_ptr().cast_mut();
        unsafe { first.write(0) }; //~ write_under_read_lock
    }
    pub fn copy_into(&self, out: &mut [u8]) {
        let pixels = self.view();
        let n = pixels.len().min(out.len());
        unsafe { std::ptr::copy_nonoverlapping(pixels.as_ptr(), out.as_mut_ptr(), n) };
    }
}

pub struct Journal { gate: parking_lot::RwLock<()>, lines: UnsafeCell<Vec<u32>> }
unsafe impl Sync for Journal {}
impl Journal {
    pub fn wipe(&self) {
        let _exclusive = self.gate.write();
        unsafe { (*self.lines.get()).clear() }
    }
    pub fn record(&self, line: u32) {
        let _shared = self.gate.read();
        let lines = unsafe { &mut *self.lines.get() };
        lines.push(line); //~ write_under_read_lock
    }
    pub fn count(&self) -> usize {
        let _shared = self.gate.read();
        unsafe { (*self.lines.get()).len() }
    }
}

pub struct Room { topic: Mutex<String> }
pub struct Chat { room: tokio::sync::RwLock<Room> }
impl Chat {
    pub async fn extend_topic(&self, more: &str) {
        let room = self.room.read().await;
        let mut topic = room.topic.lock().unwrap().clone();
        topic.push_str(more);
        *room.topic.lock().unwrap() = topic; //~ write_under_read_lock
    }
    pub async fn shout_topic(&self) {
        let room = self.room.read().await;
        let mut topic = room.topic.lock().unwrap();
        let loud = topic.to_uppercase();
        *topic = loud;
    }
}

static BUCKETS: spin::RwLock<Vec<AtomicU64>> = spin::RwLock::new(Vec::new());
pub fn age_buckets() {
    BUCKETS.read().iter().for_each(|b| b.store(b.load(SeqCst) >> 1, SeqCst)); //~ write_under_read_lock
}
pub fn zero_buckets() {
    BUCKETS.read().iter().for_each(|b| b.store(0, SeqCst));
}
pub fn export_bucket(out: &AtomicU64) {
    if let Some(bucket) = BUCKETS.read().first() { out.store(bucket.load(SeqCst), SeqCst); }
}

pub enum Sequence { Off, On(AtomicU64) }
pub trait Ids { fn next_id(&self) -> u64; }
pub struct Issuer(async_lock::RwLock<Sequence>, RwLock<Sequence>);
impl Ids for Issuer {
    fn next_id(&self) -> u64 {
        match &*self.1.read().unwrap() {
            Sequence::Off => 0,
            Sequence::On(last) => {
                let id = last.load(SeqCst) + 1;
                last.store(id, SeqCst); //~ write_under_read_lock
                id
            }
        }
    }
}
impl Issuer {
    pub async fn skip(&self) {
        if let Sequence::On(last) = &*self.0.read().await {
            let mut seen = last.load(SeqCst);
            while let Err(now) = last.compare_exchange(seen, seen + 10, SeqCst, SeqCst) { seen = now; }
        }
    }
}

pub struct Page { touched: UnsafeCell<u64> }
unsafe impl Sync for Page {}
pub struct Pager(parking_lot::RwLock<Page>);
impl Pager {
    fn inspect<R>(&self, f: impl FnOnce(&Page) -> R) -> R { f(&self.0.read()) }
    pub fn touch(&self) {
        self.inspect(|page| unsafe { *page.touched.get() += 1 }); //~ write_under_read_lock
    }
    pub fn untouch(&self) {
        let page = self.0.upgradable_read();
        let page = parking_lot::RwLockUpgradableReadGuard::upgrade(page);
        unsafe { *page.touched.get() = 0 };
    }
}
