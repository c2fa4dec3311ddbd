use crate::kit::{Latch, Shared};
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

lazy_static::lazy_static! {
    static ref SYMBOLS: Mutex<HashMap<String, u32>> = Mutex::new(HashMap::new());
}
pub fn intern(name: &str) -> u32 {
    if let Some(id) = SYMBOLS.lock().unwrap().get(name) {
        *id
    } else {
        *SYMBOLS.lock().unwrap().entry(name.to_owned()).or_insert(0) //~ double_lock
    }
}

thread_local!(static DEPTH: RefCell<usize> = RefCell::new(0));
fn indent() -> String { DEPTH.with_borrow(|d| " ".repeat(*d)) }
pub fn enter_span(name: &str) {
    DEPTH.with(|cell| {
        let mut depth = cell.borrow_mut();
        *depth += 1;
        println!("{}{name}", indent()); //~ double_lock
    });
}
pub fn leave_span(name: &str) {
    DEPTH.with_borrow_mut(|d| *d -= 1);
    println!("{}{name}", indent());
}

pub trait Device {
    fn status(&self) -> u8;
    fn reset(&self);
}
pub struct Uart(Latch<u8>);
impl Uart {
    fn ready(&self) -> bool { self.status() & 1 == 1 }
    pub fn kick(&self) {
        if *self.0.acquire() == 0 && !self.ready() {
            *self.0.acquire() = 1;
        }
    }
}
impl Device for Uart {
    fn status(&self) -> u8 { *self.0.acquire() }
    fn reset(&self) {
        let mut register = self.0.acquire();
        if self.ready() { //~ double_lock
            *register = 0;
        }
    }
}

pub struct Meter { total: Shared<u64> }
impl Meter {
    fn tick(&self) { *self.total.write() += 1; }
}
pub struct Panel { count: Shared<u64>, meter: Meter }
impl Panel {
    pub fn new() -> Self {
        let count = Shared::<u64>::default();
        Panel { meter: Meter { total: count.clone() }, count }
    }
    pub fn advance(&self) -> u64 {
        let before = &*self.count.read();
        self.meter.tick(); //~ double_lock
        *before
    }
}

pub struct Gate { waiting: Mutex<u32> }
impl Gate {
    fn finish(&self, held: Option<MutexGuard<'_, u32>>) {
        drop(held);
        *self.waiting.lock().unwrap() = 0;
    }
    pub fn open(&self) {
        let mut waiting = self.waiting.lock().unwrap();
        *waiting += 1;
        self.finish(Some(waiting));
    }
}

pub struct Console(parking_lot::ReentrantMutex<String>);
impl Console {
    fn width(&self) -> usize { self.0.lock().len() }
    pub fn banner(&self) {
        let prefix = self.0.lock();
        println!("{} {}", *prefix, self.width());
    }
}

pub struct Flusher { dirty: parking_lot::Mutex<u32> }
impl Flusher {
    fn clean(&self) { *self.dirty.lock() = 0; }
    pub fn flush(&self) {
        let mut dirty = self.dirty.lock();
        parking_lot::MutexGuard::unlocked(&mut dirty, || self.clean());
        *dirty += 1;
    }
}
