use std::collections::{HashMap, VecDeque};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, RwLock};

use dashmap::DashMap;
use once_cell::sync::Lazy;
use site_base::{Error, Latch, Result, RwExt, note};

static COUNTERS: Lazy<RwLock<HashMap<String, Arc<AtomicU64>>>> = Lazy::new(Default::default);
static LABELS: Lazy<RwLock<HashMap<String, String>>> = Lazy::new(Default::default);

fn existing(name: &str) -> Option<Arc<AtomicU64>> {
    COUNTERS.rl().get(name).cloned()
}

pub fn counter(prefix: &str, name: &str) -> Result<Arc<AtomicU64>> {
    if name.contains(' ') {
        return Err(Error::Invalid(name.to_string()));
    }
    let full = format!("{prefix}_{name}");
    match existing(&full) {
        Some(counter) => Ok(counter),
        None => {
            note!("new counter {full}");
            let counter = Arc::new(AtomicU64::new(0));
            COUNTERS.wl().insert(full, counter.clone()); //~ check_then_act
            Ok(counter)
        }
    }
}

pub fn gauge(name: &str) -> Arc<AtomicU64> {
    if let Some(gauge) = existing(name) {
        return gauge;
    }
    let fresh = Arc::new(AtomicU64::new(0));
    let mut counters = COUNTERS.wl();
    if !counters.contains_key(name) {
        counters.insert(name.to_string(), fresh);
    }
    counters[name].clone()
}

pub fn escaped_label(label: &str) -> String {
    let known = LABELS.rl().get(label).cloned();
    known.unwrap_or_else(|| {
        let escaped: String = label.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        LABELS.wl().insert(label.to_string(), escaped.clone());
        escaped
    })
}

#[derive(Clone, Default)]
pub struct Summary {
    pub count: u64,
    pub max: u64,
}

#[derive(Default)]
pub struct Collector {
    summary: Mutex<Summary>,
    spans: Latch<VecDeque<String>>,
    traces: DashMap<u64, Vec<String>>,
    sinks: tokio::sync::RwLock<Vec<String>>,
}

impl Collector {
    pub fn observe(&self, samples: &[u64]) -> Result<()> {
        let mut summary = self.summary.lock()?.clone();
        for sample in samples.iter().filter(|sample| **sample > 0) {
            summary.count += 1;
            summary.max = summary.max.max(*sample);
        }
        note!("{} samples", summary.count);
        *self.summary.lock()? = summary; //~ check_then_act
        Ok(())
    }

    pub fn start_period(&self) -> Result<u64> {
        let seen = self.summary.lock()?.count;
        if seen > 0 {
            note!("closing a period of {seen} samples");
            *self.summary.lock()? = Summary::default();
        }
        Ok(seen)
    }

    fn backlog(&self) -> usize {
        self.spans.enter().len()
    }

    pub fn next_batch(&self, size: usize) -> Vec<String> {
        let mut batch = Vec::with_capacity(size);
        while batch.len() < size && self.backlog() > 0 {
            let span = self.spans.enter().pop_front().expect("backlog is not empty"); //~ check_then_act
            if !span.starts_with("debug:") {
                batch.push(span);
            }
        }
        batch
    }

    pub fn shed(&self, keep: usize) -> usize {
        let mut shed = 0;
        while self.backlog() > keep {
            let Some(span) = self.spans.enter().pop_front() else { break };
            note!("shedding {span}");
            shed += 1;
        }
        shed
    }

    pub fn finish_trace(&self, id: u64, sampled: bool) -> Result<Vec<String>> {
        if !self.traces.contains_key(&id) {
            return Err(Error::Missing(format!("trace {id}")));
        }
        note!("finishing {id}");
        let (_, mut spans) = self.traces.remove(&id).unwrap(); //~ check_then_act
        if !sampled {
            spans.truncate(1);
        }
        Ok(spans)
    }

    pub async fn retire_sink(&self, name: &str) -> Option<String> {
        let found = {
            let sinks = self.sinks.read().await;
            sinks.iter().position(|sink| sink == name)
        };
        let index = found?;
        note!("draining {name}");
        tokio::task::yield_now().await;
        let mut sinks = self.sinks.write().await;
        Some(sinks.remove(index)) //~ check_then_act
    }

    pub async fn retire_oldest_sink(&mut self) -> Option<String> {
        let count = self.sinks.read().await.len();
        if count < 2 {
            return None;
        }
        tokio::task::yield_now().await;
        Some(self.sinks.write().await.remove(0))
    }
}
