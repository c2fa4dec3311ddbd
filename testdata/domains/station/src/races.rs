use dashmap::DashMap;
use toolkit::kit::{Protected, Shared, Unpoisoned};
use parking_lot::Mutex;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use tokio::sync::broadcast;

pub struct Jobs(Mutex<Vec<u32>>);
impl Jobs {
    fn locate(&self, id: u32) -> Option<usize> { self.0.lock().iter().position(|j| *j == id) }
    pub fn submit(&self, id: u32) { self.0.lock().push(id); }
    pub fn cancel(&self, id: u32) {
        let Some(at) = self.locate(id) else { return };
        self.0.lock().swap_remove(at); //~ check_then_act
    }
    pub fn cancel_exclusively(&mut self, id: u32) {
        if let Some(at) = self.locate(id) { self.0.lock().remove(at); }
    }
    pub fn next(&self) -> Option<u32> {
        if self.0.lock().is_empty() { return None; }
        self.0.lock().pop()
    }
}

pub struct Topics { all: DashMap<String, broadcast::Sender<u8>> }
impl Topics {
    pub fn subscribe(&self, name: &str) -> broadcast::Receiver<u8> {
        if let Some(tx) = self.all.get(name) { return tx.subscribe(); }
        let (tx, rx) = broadcast::channel(8);
        self.all.insert(name.to_owned(), tx); //~ check_then_act
        rx
    }
    pub fn listen(&self, name: &str) -> broadcast::Receiver<u8> {
        if let Some(tx) = self.all.get(name) { return tx.subscribe(); }
        self.all.entry(name.to_owned()).or_insert_with(|| broadcast::channel(8).0).subscribe()
    }
}

static SERIAL: std::sync::Mutex<u64> = std::sync::Mutex::new(0);
fn serial() -> u64 { *SERIAL.grab() }
fn set_serial(n: u64) { *SERIAL.grab() = n; }
pub fn bump_serial() {
    let next = serial() + 1;
    set_serial(next); //~ check_then_act
}

pub struct Dock { crates: Protected<Vec<u8>> }
impl Dock {
    pub fn load(&self, c: u8) { self.crates.with(|all| all.push(c)); }
    pub fn unload(&self) -> u8 {
        if self.crates.with(|all| all.is_empty()) { return 0; }
        self.crates.with(|all| all.pop().expect("not empty")) //~ check_then_act
    }
}

async fn fetch() -> String { String::new() }
pub struct Profile { tags: async_lock::RwLock<Vec<String>>, token: async_lock::RwLock<String> }
impl Profile {
    pub async fn tag(&self, tag: String) {
        let mut tags = self.tags.read().await.clone();
        tags.push(tag);
        *self.tags.write().await = tags; //~ check_then_act
    }
    pub async fn renew(&self) {
        if self.token.read().await.is_empty() {
            let fresh = fetch().await;
            *self.token.write().await = fresh;
        }
    }
}

pub struct Editor { draft: RefCell<Option<String>> }
impl Editor {
    pub fn begin(&self) { *self.draft.borrow_mut() = Some(String::new()); }
    pub async fn send(&self) -> String {
        if self.draft.borrow().is_none() { return String::new(); }
        fetch().await;
        self.draft.borrow_mut().take().unwrap() //~ check_then_act
    }
    pub fn discard(&self) -> String {
        if self.draft.borrow().is_none() { return String::new(); }
        self.draft.borrow_mut().take().unwrap()
    }
}

pub trait Lookup { fn lookup(&self, id: u32) -> u64; }
pub struct Prices(Shared<HashMap<u32, u64>>);
impl Prices {
    pub fn delist(&self, id: u32) { self.0.write().remove(&id); }
}
impl Lookup for Prices {
    fn lookup(&self, id: u32) -> u64 {
        let listed = self.0.read().contains_key(&id);
        match listed {
            true => self.0.read()[&id], //~ check_then_act
            false => 0,
        }
    }
}

pub struct Squares(Shared<HashMap<u64, u64>>);
impl Squares {
    pub fn square(&self, n: u64) -> u64 {
        if let Some(hit) = self.0.read().get(&n) { return *hit; }
        self.0.write().insert(n, n * n);
        n * n
    }
}

pub struct Counters(Shared<HashMap<u8, Arc<Mutex<u32>>>>);
impl Counters {
    pub fn handle(&self, key: u8) -> Arc<Mutex<u32>> {
        if let Some(hit) = self.0.read().get(&key) { return hit.clone(); }
        let mut all = self.0.write();
        if let Some(hit) = all.get(&key) { return hit.clone(); }
        let fresh = Arc::new(Mutex::new(0));
        all.insert(key, fresh.clone());
        fresh
    }
}

pub struct Version { writer: Mutex<()>, current: Shared<u32> }
impl Version {
    fn step(&self) { let n = *self.current.read(); *self.current.write() = n + 1; }
    pub fn commit(&self) { let _writer = self.writer.lock(); self.step(); }
}

pub struct Names { grown: Mutex<Vec<String>> }
impl Names {
    pub fn add(&self, name: String) { self.grown.lock().push(name); }
    pub fn name(&self, at: usize) -> String {
        if at >= self.grown.lock().len() { return String::new(); }
        self.grown.lock()[at].clone()
    }
}
