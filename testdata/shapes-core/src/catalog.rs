//! Types that own locks, used from `shapes`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use parking_lot::{RwLock, RwLockReadGuard};

use crate::sync::{LockExt, Shared};

#[derive(Default)]
pub struct Catalog {
    prices: RwLock<BTreeMap<String, u64>>,
}

impl Catalog {
    pub fn prices(&self) -> RwLockReadGuard<'_, BTreeMap<String, u64>> {
        self.prices.read()
    }

    pub fn price(&self, sku: &str) -> Option<u64> {
        self.prices.read().get(sku).copied()
    }

    pub fn set_price(&self, sku: &str, cents: u64) {
        self.prices.write().insert(sku.to_owned(), cents);
    }

    pub fn delist(&self, sku: &str) {
        self.prices.write().remove(sku);
    }
}

#[derive(Default)]
pub struct Playlist {
    tracks: Shared<Vec<String>>,
}

impl Playlist {
    pub fn enqueue(&self, track: String) {
        self.tracks.write().push(track);
    }

    pub fn up_next(&self) -> Option<String> {
        self.tracks.read().first().cloned()
    }

    pub fn tracks(&self) -> Shared<Vec<String>> {
        Arc::clone(&self.tracks) //~ exposed_locked_collection
    }

    pub fn shared_tracks(&self) -> Shared<Vec<String>> {
        Arc::clone(&self.tracks)
    }

    pub fn titles(&self) -> Vec<String> {
        self.tracks.read().clone()
    }
}

#[derive(Default)]
pub struct Ledger {
    pub accounts: Mutex<Vec<i64>>,
    pub audit: Mutex<Vec<String>>,
}

impl Ledger {
    pub fn open_account(&self) {
        let mut accounts = self.accounts.locked();
        accounts.push(0);
        self.audit.locked().push(format!("opened {}", accounts.len()));
    }

    pub fn close_last_account(&self) {
        let mut accounts = self.accounts.locked();
        accounts.pop();
        self.audit.locked().push(format!("{} remain", accounts.len()));
    }

    pub fn total(&self) -> i64 {
        self.accounts.locked().iter().sum()
    }
}

#[derive(Default)]
pub struct Tokens {
    spare: Mutex<Vec<u32>>,
}

impl Tokens {
    /// This crate's edition releases the guard before `else`, whatever the caller's edition is.
    pub fn take_or_refill(&self) -> Option<u32> {
        if let Some(token) = self.spare.locked().pop() {
            Some(token)
        } else {
            self.spare.locked().extend(0..8);
            None
        }
    }
}
