//! Data types that `shapes` clones, unwraps and indexes.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::sync::LockExt;

#[derive(Clone, Default)]
pub struct Invoice {
    pub number: u32,
    lines: Arc<Mutex<BTreeMap<String, u64>>>,
}

impl Invoice {
    pub fn add_line(&mut self, item: &str, cents: u64) {
        self.lines.locked().insert(item.to_owned(), cents);
    }

    pub fn total(&self) -> u64 {
        self.lines.locked().values().sum()
    }
}

pub struct Lease {
    pub address: String,
    pub expires: Option<u64>,
}

#[derive(Default)]
pub struct LeaseTable {
    pub leases: Vec<Lease>,
}

impl LeaseTable {
    pub fn grant(&mut self, address: String, expires: u64) {
        self.leases.push(Lease { address, expires: Some(expires) });
    }

    pub fn pin(&mut self, address: String) {
        self.leases.push(Lease { address, expires: None });
    }
}

pub struct Signature {
    pub params: Vec<String>,
    pub results: Vec<String>,
}
