use std::cell::UnsafeCell;
use std::collections::HashMap;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex};

use once_cell::sync::Lazy;
use parking_lot::RwLock;
use shapes_core::prelude::*;

pub struct Quota {
    used: AtomicUsize,
    peak: AtomicUsize,
    owners: FastMutex<Vec<String>>,
}

pub struct Quotas {
    by_tenant: Shared<HashMap<u32, Quota>>,
}

fn add_usage(quota: &Quota, bytes: usize) {
    let used = quota.used.load(Relaxed);
    quota.used.store(used + bytes, Relaxed);
}

impl Quotas {
    pub fn charge(&self, tenant: u32, bytes: usize) {
        let quotas = self.by_tenant.read();
        add_usage(&quotas[&tenant], bytes); //~ write_under_read_lock
    }

    pub fn charge_exclusively(&self, tenant: u32, bytes: usize) {
        let quotas = self.by_tenant.write();
        let quota = &quotas[&tenant];
        quota.used.store(quota.used.load(Relaxed) + bytes, Relaxed);
    }

    pub fn decay(&self) {
        for quota in self.by_tenant.read().values() {
            let halved = quota.peak.load(SeqCst) / 2;
            quota.peak.store(halved, SeqCst); //~ write_under_read_lock
        }
    }

    pub fn raise_peak(&self, tenant: u32) {
        let quotas = self.by_tenant.read();
        let quota = &quotas[&tenant];
        quota.peak.fetch_max(quota.used.load(SeqCst), SeqCst);
    }

    pub fn release(&self, tenant: u32, bytes: usize) {
        let quotas = self.by_tenant.read();
        let quota = &quotas[&tenant];
        let mut used = quota.used.load(SeqCst);
        while let Err(now) = quota.used.compare_exchange(used, used - bytes, SeqCst, SeqCst) {
            used = now;
        }
    }

    pub fn add_owner(&self, tenant: u32, owner: String) {
        let quotas = self.by_tenant.read();
        let quota = &quotas[&tenant];
        let mut owners = quota.owners.lock().clone();
        owners.push(owner);
        *quota.owners.lock() = owners; //~ write_under_read_lock
    }

    pub fn remove_owner(&self, tenant: u32, owner: &str) {
        let quotas = self.by_tenant.read();
        let mut owners = quotas[&tenant].owners.lock();
        let mut kept = owners.clone();
        kept.retain(|name| name != owner);
        *owners = kept;
    }
}

pub struct Sequence {
    next: AtomicU32,
}

static SEQUENCE: Lazy<spin::RwLock<Sequence>> =
    Lazy::new(|| spin::RwLock::new(Sequence { next: AtomicU32::new(1) }));

pub fn next_serial() -> u32 {
    let sequence = SEQUENCE.read();
    let serial = sequence.next.load(SeqCst);
    sequence.next.store(serial + 1, SeqCst); //~ write_under_read_lock
    serial
}

pub fn restart_serials(from: u32) -> u32 {
    SEQUENCE.read().next.swap(from, SeqCst)
}

pub struct Page {
    bytes: Vec<u8>,
    hits: UnsafeCell<u64>,
}

// SAFETY: meant to hold because `hits` changes only under the write lock.
unsafe impl Sync for Page {}

pub struct Pager(Arc<tokio::sync::RwLock<Page>>);

impl Pager {
    pub async fn length(&self) -> usize {
        let page = self.0.read().await;
        unsafe { *page.hits.get() += 1 }; //~ write_under_read_lock
        page.bytes.len()
    }

    pub async fn hits(&self) -> u64 {
        let page = self.0.read().await;
        unsafe { *page.hits.get() }
    }

    pub async fn poke(&self, at: usize, byte: u8) {
        let page = self.0.read().await;
        unsafe { page.bytes.as_ptr().cast_mut().add(at).write(byte) }; //~ write_under_read_lock
    }

    pub async fn copy_into(&self, out: &mut [u8]) {
        let page = self.0.read().await;
        let count = out.len().min(page.bytes.len());
        unsafe { std::ptr::copy_nonoverlapping(page.bytes.as_ptr(), out.as_mut_ptr(), count) };
    }
}

pub struct Recents {
    latch: RwLock<()>,
    order: UnsafeCell<Vec<u64>>,
    lookups: AtomicUsize,
}

// SAFETY: meant to hold because `order` changes only under the write lock.
unsafe impl Sync for Recents {}

impl Recents {
    fn promote(&self, key: u64) {
        self.push_unlocked(key);
    }

    fn push_unlocked(&self, key: u64) {
        unsafe { (*self.order.get()).push(key) }
    }

    pub fn insert(&self, key: u64) {
        let _latch = self.latch.write();
        self.push_unlocked(key);
    }

    pub fn touch(&self, key: u64) {
        let _latch = self.latch.read();
        self.promote(key); //~ write_under_read_lock
    }

    pub fn contains(&self, key: u64) -> bool {
        let _latch = self.latch.read();
        self.lookups.fetch_add(1, Relaxed);
        unsafe { (*self.order.get()).contains(&key) }
    }
}

pub fn zero_first(levels: &async_lock::RwLock<Vec<f32>>) {
    let levels = levels.read_blocking();
    let first = levels.as_ptr() as *mut f32;
    unsafe { *first = 0.0 }; //~ write_under_read_lock
}

pub struct Meter {
    update: Mutex<()>,
    total: AtomicUsize,
}

pub fn scale(meters: &RwLock<Vec<Meter>>, factor: usize) {
    for meter in meters.read().iter() {
        let _update = meter.update.locked();
        meter.total.store(meter.total.load(SeqCst) * factor, SeqCst);
    }
}
