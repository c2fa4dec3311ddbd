use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard};

use dashmap::DashMap;
use once_cell::sync::Lazy;
use shapes_core::catalog::Catalog;
use shapes_core::prelude::*;

async fn fetch(key: &str) -> u64 {
    tokio::task::yield_now().await;
    key.len() as u64
}

static ETAGS: Lazy<FastMutex<HashMap<String, u64>>> = Lazy::new(Default::default);

pub async fn refresh(url: String) {
    let mut etags = ETAGS.lock();
    let etag = fetch(&url).await; //~ guard_across_await
    etags.insert(url, etag);
}

pub async fn refresh_then_store(url: String) {
    let etag = fetch(&url).await;
    ETAGS.lock().insert(url, etag);
}

pub async fn refresh_in_one_call(url: &str) {
    ETAGS.lock().insert(url.to_owned(), fetch(url).await); //~ guard_across_await
}

/// The right side of an assignment is evaluated first.
pub async fn assign(latest: &FastMutex<u64>) {
    *latest.lock() = fetch("latest").await;
}

pub async fn crawl(frontier: Arc<Mutex<VecDeque<String>>>) {
    while let Some(url) = frontier.locked().pop_front() {
        fetch(&url).await; //~ guard_across_await
    }
}

pub async fn crawl_released(frontier: Arc<Mutex<VecDeque<String>>>) {
    loop {
        let Some(url) = frontier.locked().pop_front() else { break };
        fetch(&url).await;
    }
}

pub async fn wait_until_idle(busy: &spin::Mutex<u32>) {
    while *busy.lock() > 0 {
        tokio::task::yield_now().await;
    }
}

pub async fn token_or_login(token: &spin::RwLock<Option<u64>>) -> u64 {
    if let Some(token) = *token.read() {
        token
    } else {
        fetch("login").await //~ guard_across_await
    }
}

pub fn count_in_background(hits: Arc<DashMap<String, u64>>, page: String) {
    tokio::spawn(async move {
        let mut count = hits.entry(page.clone()).or_default();
        *count += fetch(&page).await; //~ guard_across_await
    });
}

pub async fn warm_all(hits: &DashMap<String, u64>) {
    let pages: Vec<String> = hits.iter().map(|entry| entry.key().clone()).collect();
    for page in pages {
        fetch(&page).await;
    }
}

pub async fn reprice(catalog: &Catalog) -> u64 {
    let mut total = 0;
    for sku in catalog.prices().keys() {
        total += fetch(sku).await; //~ guard_across_await
    }
    total
}

pub async fn reprice_first(catalog: &Catalog) -> Option<u64> {
    let sku = {
        let prices = catalog.prices();
        prices.keys().next()?.clone()
    };
    Some(fetch(&sku).await)
}

pub struct Form(Rc<RefCell<String>>);

impl Form {
    pub async fn submit(&self, urgent: bool) {
        let text = self.0.borrow_mut();
        if urgent {
            drop(text);
        }
        fetch("submit").await; //~ guard_across_await
    }

    pub fn submit_later(&self) {
        let text = self.0.borrow();
        let copy = text.clone();
        tokio::task::spawn_local(async move { fetch(&copy).await });
    }
}

struct Transaction<'a> {
    statements: MutexGuard<'a, Vec<String>>,
}

pub async fn commit(statements: &Mutex<Vec<String>>) {
    let mut transaction = Transaction { statements: statements.locked() };
    fetch("commit").await; //~ guard_across_await
    transaction.statements.clear();
}

pub mod asynchronous {
    use async_lock::RwLock;
    use futures::lock::Mutex;

    pub async fn renew(token: &Mutex<u64>) {
        let mut token = token.lock().await;
        *token = super::fetch("token").await;
    }

    pub async fn ping(host: &RwLock<String>) -> u64 {
        let host = host.read().await;
        super::fetch(&host).await
    }

    pub async fn renew_if_free(token: &tokio::sync::Mutex<u64>) {
        if let Ok(mut token) = token.try_lock() {
            *token = super::fetch("token").await;
        }
    }
}
