//! Shares equal slices for the life of the process, so that types and paths can be `Copy`.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};
use std::thread::LocalKey;

use rustc_hash::{FxBuildHasher, FxHashSet};

const SHARDS: usize = 64;
const RECENT_SLICES: usize = 2048;

pub struct Interner<T: 'static> {
    shards: [Mutex<FxHashSet<&'static [T]>>; SHARDS],
    recent: &'static LocalKey<Recent<T>>,
}

/// What one thread has asked for lately, which it gets again without taking a lock.
pub struct Recent<T: 'static>([Cell<&'static [T]>; RECENT_SLICES]);

impl<T> Recent<T> {
    pub const fn new() -> Self {
        Self([const { Cell::new(&[] as &[T]) }; RECENT_SLICES])
    }
}

impl<T: Copy + Eq + Hash> Interner<T> {
    pub const fn new(recent: &'static LocalKey<Recent<T>>) -> Self {
        Self {
            shards: [const { Mutex::new(FxHashSet::with_hasher(FxBuildHasher)) }; SHARDS],
            recent,
        }
    }

    pub fn intern(&self, items: &[T]) -> &'static [T] {
        if items.is_empty() {
            return &[];
        }
        // The table itself uses the lowest and the highest bits.
        let hash = (FxBuildHasher.hash_one(items) >> 20) as usize;
        self.recent.with(|recent| {
            let slot = &recent.0[hash % RECENT_SLICES];
            if slot.get() != items {
                slot.set(self.intern_in(hash % SHARDS, items));
            }
            slot.get()
        })
    }

    fn intern_in(&self, shard: usize, items: &[T]) -> &'static [T] {
        let mut known = self.shards[shard].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known.get(items) {
            return found;
        }
        let stored = &*Box::leak(Box::<[T]>::from(items));
        known.insert(stored);
        stored
    }
}
