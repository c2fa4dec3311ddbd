use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use dashmap::DashMap;
use site_base::{Error, Latch, Ptr, Result, RwExt, note};
use tokio::sync::mpsc::Sender;
use tokio::time::{sleep, timeout};

pub struct Upstream {
    pub requests: Sender<Vec<u8>>,
    pub failures: u32,
}

pub struct Gateway {
    upstreams: DashMap<String, Upstream>,
    tokens: Latch<u32>,
    rewrites: RwLock<HashMap<String, String>>,
    retries: parking_lot::Mutex<VecDeque<Vec<u8>>>,
    audit: Arc<tokio::sync::Mutex<Vec<String>>>,
}

async fn resolve(host: &str) -> Result<usize> {
    Ok(tokio::net::lookup_host(host).await?.count())
}

impl Gateway {
    pub async fn proxy(&self, host: &str, body: Vec<u8>) -> Result<()> {
        if body.len() > 1 << 16 {
            return Err(Error::Invalid("body too large".into()));
        }
        let Some(mut upstream) = self.upstreams.get_mut(host) else {
            return Err(Error::Missing(host.to_string()));
        };
        let sent = timeout(Duration::from_secs(2), upstream.requests.send(body)).await; //~ guard_across_await
        if !matches!(sent, Ok(Ok(()))) {
            upstream.failures += 1;
        }
        Ok(())
    }

    pub async fn mirror(&self, host: &str, body: Vec<u8>) -> Result<()> {
        let requests = match self.upstreams.get(host) {
            Some(upstream) if upstream.failures < 5 => upstream.requests.clone(),
            _ => return Err(Error::Missing(host.to_string())),
        };
        if requests.send(body).await.is_err() {
            self.upstreams.alter(host, |_, upstream| Upstream { failures: 5, ..upstream });
        }
        Ok(())
    }

    pub async fn throttle(&self, cost: u32) {
        loop {
            let mut tokens = self.tokens.enter();
            if *tokens >= cost {
                *tokens -= cost;
                return;
            }
            let short = cost - *tokens;
            note!("short of {short} tokens");
            sleep(Duration::from_millis(u64::from(short))).await; //~ guard_across_await
        }
    }

    pub async fn refill(&self, rounds: u32) {
        for _ in 0..rounds {
            let mut tokens = self.tokens.enter();
            *tokens = (*tokens + 10).min(100);
            let full = *tokens == 100;
            drop(tokens);
            sleep(Duration::from_millis(if full { 500 } else { 100 })).await;
        }
    }

    pub async fn check_rewrite(&self, path: &str) -> Result<usize> {
        match self.rewrites.rl().get(path).cloned() {
            Some(target) if target.contains(':') => resolve(&target).await, //~ guard_across_await
            Some(_) => Ok(0),
            None => Err(Error::Missing(path.to_string())),
        }
    }

    pub async fn check_default(&self) -> Result<usize> {
        if let Some(target) = self.rewrites.rl().get("/") {
            note!("default is {target}");
            Ok(1)
        } else {
            resolve("fallback.invalid:80").await
        }
    }

    pub async fn flush_retries(&self, out: &Sender<Vec<u8>>, stop: &tokio::sync::Notify) -> usize {
        let mut flushed = 0;
        let mut retries = self.retries.lock();
        while let Some(body) = retries.pop_front() {
            if body.is_empty() {
                continue;
            }
            if out.send(body).await.is_err() { //~ guard_across_await
                stop.notify_one();
                break;
            }
            flushed += 1;
        }
        flushed
    }

    pub async fn resend_all(&self, out: &Sender<Vec<u8>>) {
        let batch = std::mem::take(&mut *self.retries.lock());
        for body in batch {
            if let Err(unsent) = out.send(body).await {
                self.retries.lock().push_back(unsent.0);
            }
        }
    }

    pub async fn audit_host(&self, host: &str) {
        let mut audit = self.audit.clone().lock_owned().await;
        let outcome = resolve(host).await;
        audit.push(format!("{host}: {outcome:?}"));
    }
}

pub fn probe_locally(hosts: Ptr<Vec<(String, bool)>>) {
    tokio::task::spawn_local(async move {
        for (host, healthy) in hosts.borrow_mut().iter_mut() {
            if host.is_empty() {
                continue;
            }
            *healthy = resolve(host).await.is_ok_and(|count| count > 0); //~ guard_across_await
        }
    });
}
