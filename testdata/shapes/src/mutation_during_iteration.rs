use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use atomic_refcell::AtomicRefCell;
use dashmap::DashSet;
use shapes_core::catalog::Catalog;
use shapes_core::prelude::*;

pub fn delist_free_items(catalog: &Catalog) {
    for (sku, cents) in catalog.prices().iter() {
        if *cents == 0 {
            catalog.delist(sku); //~ mutation_during_iteration
        }
    }
}

pub fn mirror(catalog: &Catalog, replica: &Catalog) {
    for (sku, cents) in catalog.prices().iter() {
        replica.set_price(sku, *cents);
    }
}

pub fn delist_everything(catalog: &Catalog) {
    let prices = catalog.prices().clone();
    for sku in prices.keys() {
        catalog.delist(sku);
    }
}

pub struct Subscribers {
    sinks: Arc<tokio::sync::RwLock<HashMap<u32, flume::Sender<String>>>>,
}

impl Subscribers {
    async fn unsubscribe(&self, id: u32) {
        self.sinks.write().await.remove(&id);
    }

    async fn on_disconnect(&self, id: u32) {
        eprintln!("subscriber {id} left");
        self.unsubscribe(id).await;
    }

    pub async fn publish(&self, text: &str) {
        for (id, sink) in &*self.sinks.read().await {
            if sink.send(text.to_owned()).is_err() {
                self.on_disconnect(*id).await; //~ mutation_during_iteration
            }
        }
    }

    pub async fn publish_then_prune(&self, text: &str) {
        let mut gone = Vec::new();
        for (id, sink) in self.sinks.read().await.iter() {
            if sink.send(text.to_owned()).is_err() {
                gone.push(*id);
            }
        }
        for id in gone {
            self.on_disconnect(id).await;
        }
    }

    pub async fn prune_in_background(&self) {
        for id in self.sinks.read().await.keys().copied() {
            let sinks = Arc::clone(&self.sinks);
            tokio::spawn(async move {
                sinks.write().await.remove(&id);
            });
        }
    }
}

lazy_static::lazy_static! {
    static ref WATCHED: DashSet<String> = DashSet::new();
}

pub fn watch_backups() {
    for path in WATCHED.iter() {
        WATCHED.insert(format!("{}.bak", path.key())); //~ mutation_during_iteration
    }
}

pub fn unwatch_backups() {
    WATCHED.retain(|path| !path.ends_with(".bak"));
}

pub fn watched_backups() -> usize {
    WATCHED.iter().filter(|path| WATCHED.contains(&format!("{}.bak", path.key()))).count()
}

pub struct World {
    entities: AtomicRefCell<Vec<u32>>,
    graveyard: AtomicRefCell<Vec<u32>>,
}

impl World {
    fn spawn_entity(&self, id: u32) -> u32 {
        self.entities.borrow_mut().push(id);
        id
    }

    pub fn split_all(&self) -> Vec<u32> {
        self.entities.borrow().iter().map(|id| self.spawn_entity(id + 1000)).collect() //~ mutation_during_iteration
    }

    pub fn split_by_count(&self) {
        let count = self.entities.borrow().len() as u32;
        for id in 0..count {
            self.spawn_entity(id + 1000);
        }
    }

    pub fn bury_all(&self) {
        for id in self.entities.borrow().iter() {
            self.graveyard.borrow_mut().push(*id);
        }
    }
}

pub struct Deadlines(Mutex<BTreeSet<u64>>);

impl Deadlines {
    pub fn expire(&self, now: u64) {
        for deadline in self.0.locked().range(..now).copied().collect::<Vec<_>>() {
            self.0.locked().remove(&deadline); //~ mutation_during_iteration
        }
    }

    pub fn postpone(&self) {
        let old = std::mem::take(&mut *self.0.locked());
        for deadline in old {
            self.0.locked().insert(deadline + 60);
        }
    }
}

pub fn requeue_failures(queue: &SpinLock<Vec<i32>>) {
    for code in queue.acquire().drain(..) {
        if code != 0 {
            queue.acquire().push(code - 1); //~ mutation_during_iteration
        }
    }
}

pub trait Detach {
    fn detach(&self, id: u32);
}

pub struct Scene {
    nodes: Rc<RefCell<Vec<u32>>>,
}

impl Detach for Scene {
    fn detach(&self, id: u32) {
        self.nodes.borrow_mut().retain(|node| *node != id);
    }
}

impl Scene {
    pub fn detach_odd(&self) {
        for id in self.nodes.borrow().iter().filter(|id| *id % 2 == 1) {
            self.detach(*id); //~ mutation_during_iteration
        }
    }
}

thread_local! {
    static TIMERS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

fn schedule(at: u64) {
    TIMERS.with(|timers| timers.borrow_mut().push(at));
}

pub fn repeat_timers(period: u64) {
    TIMERS.with(|timers| {
        for at in timers.borrow().iter() {
            schedule(at + period); //~ mutation_during_iteration
        }
    });
}

pub fn rearm_timers(period: u64) {
    for at in TIMERS.with(|timers| timers.borrow().clone()) {
        schedule(at + period);
    }
}
