use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard};

use dashmap::DashMap;
use parking_lot::{ReentrantMutex, RwLock};
use shapes_core::catalog::{Catalog, Tokens};
use shapes_core::prelude::*;

pub fn discount(catalog: &Catalog, sku: &str) {
    match catalog.prices().get(sku) {
        Some(cents) => println!("{sku} costs {cents}"),
        None => catalog.set_price(sku, 0), //~ double_lock
    }
}

pub fn price_gap(catalog: &Catalog, sku: &str) -> Option<u64> {
    let prices = catalog.prices();
    let dearest = *prices.values().max()?;
    Some(dearest - catalog.price(sku)?) //~ double_lock
}

pub fn token(tokens: &Tokens) -> Option<u32> {
    tokens.take_or_refill().or_else(|| tokens.take_or_refill())
}

pub fn take_or_refill(spare: &Mutex<Vec<u32>>) -> Option<u32> {
    if let Some(token) = spare.locked().pop() {
        Some(token)
    } else {
        spare.locked().extend(0..8); //~ double_lock
        None
    }
}

struct Notifier {
    unread: Arc<futures::lock::Mutex<Vec<String>>>,
}

impl Notifier {
    async fn badge(&self) -> usize {
        self.unread.lock().await.len()
    }
}

pub struct Inbox {
    messages: Arc<futures::lock::Mutex<Vec<String>>>,
    notifier: Notifier,
}

impl Inbox {
    pub fn new() -> Self {
        let messages = Arc::new(futures::lock::Mutex::new(Vec::new()));
        Self { notifier: Notifier { unread: Arc::clone(&messages) }, messages }
    }

    pub async fn receive(&self, text: String) -> usize {
        let mut messages = self.messages.lock().await;
        messages.push(text);
        self.notifier.badge().await //~ double_lock
    }

    pub async fn receive_and_count_later(&self, text: String) -> usize {
        let badge = {
            let mut messages = self.messages.lock().await;
            messages.push(text);
            self.notifier.badge()
        };
        badge.await
    }
}

pub struct Counter(SpinLock<u64>);

impl Deref for Counter {
    type Target = SpinLock<u64>;

    fn deref(&self) -> &SpinLock<u64> {
        &self.0
    }
}

pub fn squared(counter: &Counter) -> u64 {
    let value = &*counter.acquire();
    *value * *counter.acquire() //~ double_lock
}

pub fn squared_from_a_copy(counter: &Counter) -> u64 {
    let value = *counter.acquire();
    value * *counter.acquire()
}

lazy_static::lazy_static! {
    static ref LOG: FastMutex<Vec<String>> = FastMutex::new(Vec::new());
    static ref UNITS: RwLock<HashMap<&'static str, u64>> = RwLock::new(HashMap::from([("k", 1000)]));
}

fn log(line: &str) {
    LOG.lock().push(line.to_owned());
}

fn warn(line: &str) {
    log(&format!("warning: {line}"));
}

fn report_overflow() {
    warn("log overflowed");
}

pub fn trim_log() {
    let mut lines = LOG.lock();
    if lines.len() > 1000 {
        lines.clear();
        report_overflow(); //~ double_lock
    }
}

pub fn trim_log_unlocked() {
    let mut lines = LOG.lock();
    lines.clear();
    parking_lot::MutexGuard::unlocked(&mut lines, report_overflow);
}

pub fn log_is_reentered() -> bool {
    let _lines = LOG.lock();
    LOG.try_lock().is_some()
}

pub fn unit_share(name: &str) -> u64 {
    let units = UNITS.read();
    units[name] / UNITS.read().len() as u64
}

pub struct Cart {
    items: Guarded<Vec<u64>>,
}

pub trait Priced {
    fn total(&self) -> u64;
}

impl Priced for Cart {
    fn total(&self) -> u64 {
        self.items.with(|items| items.iter().sum())
    }
}

impl Cart {
    pub fn add_tip(&self) {
        self.items.with(|items| items.push(self.total() / 10)); //~ double_lock
    }

    pub fn add_total_of(&self, other: &Cart) {
        self.items.with(|items| items.push(other.total()));
    }
}

pub struct Connection {
    window: Mutex<u32>,
}

impl Connection {
    fn flush(&self, held: Option<MutexGuard<'_, u32>>) {
        drop(held);
        *self.window.locked() = 0;
    }

    pub fn send(&self, bytes: u32) {
        let mut window = self.window.locked();
        *window += bytes;
        self.flush(Some(window));
    }

    pub fn send_keeping_the_guard(&self, bytes: u32) {
        let mut window = self.window.locked();
        *window += bytes;
        self.flush(None); //~ double_lock
    }

    pub fn close(&self, graceful: bool) {
        let window = self.window.locked();
        if graceful {
            println!("{} unsent", *window);
            drop(window);
        } else {
            std::mem::drop(window);
        }
        self.flush(None);
    }
}

pub fn transfer(balances: &DashMap<u32, i64>, from: u32, to: u32) -> Option<()> {
    let mut source = balances.get_mut(&from)?;
    let mut target = balances.get_mut(&to)?; //~ double_lock
    *target += std::mem::take(&mut *source);
    Some(())
}

pub fn difference(balances: &DashMap<u32, i64>, left: u32, right: u32) -> Option<i64> {
    let left = balances.get(&left)?;
    let right = balances.get(&right)?;
    Some(*left - *right)
}

pub fn intern(ids: &DashMap<String, usize>, name: String) -> usize {
    *ids.entry(name).or_insert_with(|| ids.len()) //~ double_lock
}

pub enum Mode {
    Idle,
    Editing(String),
}

pub fn cancel_edit(mode: &Rc<RefCell<Mode>>) {
    match &*mode.borrow() {
        Mode::Editing(_) => drop(mode.replace(Mode::Idle)), //~ double_lock
        Mode::Idle => {}
    }
}

pub fn on_escape(mode: &Rc<RefCell<Mode>>) -> Box<dyn Fn()> {
    let mut current = mode.borrow_mut();
    *current = Mode::Editing(String::new());
    let mode = Rc::clone(mode);
    Box::new(move || *mode.borrow_mut() = Mode::Idle)
}

pub async fn grow(limit: &async_lock::RwLock<u32>) {
    let current = limit.read().await;
    if *current < 10 {
        *limit.write().await = 10; //~ double_lock
    }
}

pub fn nested_depth(depth: &ReentrantMutex<u32>) -> u32 {
    let outer = depth.lock();
    *outer + *depth.lock()
}
