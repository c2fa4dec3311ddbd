use crate::kit::{Shared, Unpoisoned};
use atomic_refcell::AtomicRefCell;
use dashmap::{DashMap, DashSet};
use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Mutex;

pub struct Leases(DashMap<u32, u64>);
impl Leases {
    fn revoke(&self, id: u32) { self.0.remove(&id); }
    pub fn expire(&self, now: u64) {
        self.0.iter().filter(|l| *l.value() < now).for_each(|l| self.revoke(*l.key())); //~ mutation_during_iteration
    }
    pub fn expire_in_two_passes(&self, now: u64) {
        let old: Vec<u32> = self.0.iter().filter(|l| *l.value() < now).map(|l| *l.key()).collect();
        old.into_iter().for_each(|id| self.revoke(id));
    }
    pub fn orphans(&self) -> usize {
        self.0.iter().filter(|l| !self.0.contains_key(&(l.key() / 2))).count()
    }
}

thread_local!(static TIMERS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) });
fn arm(at: u64) { TIMERS.with_borrow_mut(|t| t.push(at)); }
pub fn rearm_all() {
    TIMERS.with(|timers| {
        for at in timers.borrow().iter() {
            arm(at + 10); //~ mutation_during_iteration
        }
    });
}
pub fn fire_all() {
    for at in TIMERS.with(|timers| timers.borrow().clone()) {
        arm(at + 10);
    }
}

pub trait Observer { fn closed(&self, id: u8); }
pub struct Desktop { windows: Rc<RefCell<Vec<u8>>> }
impl Observer for Desktop {
    fn closed(&self, id: u8) { self.forget(id) }
}
impl Desktop {
    fn forget(&self, id: u8) { self.windows.borrow_mut().retain(|w| *w != id); }
    fn windows(&self) -> Ref<'_, Vec<u8>> { self.windows.borrow() }
    pub fn close_all(&self) {
        for id in self.windows().to_vec() {
            self.closed(id); //~ mutation_during_iteration
        }
    }
    pub fn close_everything(&self) {
        for id in self.windows.take() {
            self.closed(id);
        }
    }
    pub fn duplicate(&self) -> Desktop {
        let other = Desktop { windows: Rc::new(RefCell::new(Vec::new())) };
        for id in self.windows().iter() {
            other.windows.borrow_mut().push(*id);
        }
        other
    }
}

static BACKLOG: Mutex<Vec<u16>> = Mutex::new(Vec::new());
pub fn pad_backlog() {
    for slot in 0..BACKLOG.grab().len() {
        BACKLOG.grab().push(slot as u16); //~ mutation_during_iteration
    }
}
pub fn pad_backlog_later() {
    for job in BACKLOG.grab().iter().copied() {
        std::thread::spawn(move || BACKLOG.grab().push(job));
    }
}

pub struct World { cells: AtomicRefCell<Vec<i32>>, born: AtomicRefCell<Vec<i32>> }
impl World {
    fn add_cell(&self, at: i32) -> Result<(), String> {
        self.cells.borrow_mut().push(at);
        Ok(())
    }
    pub fn divide(&self) -> Result<(), String> {
        self.cells.borrow().iter().try_for_each(|at| self.add_cell(at + 1)) //~ mutation_during_iteration
    }
    pub fn queue_births(&self) {
        for at in self.cells.borrow().iter() {
            self.born.borrow_mut().push(at + 1);
        }
    }
}

pub struct Peers { scores: async_lock::RwLock<BTreeMap<u32, i32>> }
impl Peers {
    async fn ban(&self, id: u32) { self.scores.write().await.remove(&id); }
    pub async fn prune(&self) {
        for (id, score) in self.scores.read().await.iter() {
            if *score < 0 {
                self.ban(*id).await; //~ mutation_during_iteration
            }
        }
    }
    pub async fn ban_all(&self) {
        let pending: Vec<_> = self.scores.read().await.keys().map(|id| self.ban(*id)).collect();
        for step in pending {
            step.await;
        }
    }
}

pub fn add_parents(paths: &DashSet<String>) {
    for path in paths.iter() {
        let Some((parent, _)) = path.rsplit_once('/') else { continue };
        paths.insert(parent.to_owned()); //~ mutation_during_iteration
    }
}
pub fn add_doubles(values: &Shared<Vec<u32>>) {
    for value in { let copy = values.read().clone(); copy } {
        values.write().push(value * 2);
    }
}
