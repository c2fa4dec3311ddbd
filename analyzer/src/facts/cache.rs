//! Keeps a fact, so that it is worked out once and does not depend on which rule asks first.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::base::{self, Limit};
use crate::program::{Func, Program};

/// A fact, and the limit that it fell short at. A search that ran out of steps is kept as `None`,
/// so that it is not made again for each function that asks.
pub(super) struct Cached<T>(OnceLock<Option<(T, Option<&'static Limit>)>>);

impl<T> Cached<T> {
    pub fn new() -> Self {
        Self(OnceLock::new())
    }

    /// For a fact about the whole program.
    pub fn get(&self, compute: impl FnOnce() -> T) -> &T {
        self.get_with(|| base::without_step_limit(compute))
    }

    fn get_with(&self, compute: impl FnOnce() -> T) -> &T {
        let found = self.0.get_or_init(|| base::unless_given_up(|| base::watch_limits(compute)));
        let Some((fact, limit)) = found else { base::give_up() };
        if let Some(limit) = limit {
            limit.mark_reached();
        }
        fact
    }
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// A fact for each key, with steps of its own.
pub(super) struct PerKey<K, T>(DashMap<K, Arc<Cached<T>>, FxBuildHasher>);

impl<K: Eq + Hash, T> Default for PerKey<K, T> {
    fn default() -> Self {
        Self(DashMap::default())
    }
}

impl<K: Eq + Hash, T: Clone> PerKey<K, T> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> T) -> T {
        // Not under the map's lock, since one fact may ask for another.
        let cached = Arc::clone(&self.0.entry(key).or_default());
        cached.get_with(|| base::with_own_steps(compute)).clone()
    }
}

/// A list for each function. Most lists are asked of few functions, so pages are made on demand.
pub(super) struct PerFunction<T>(Vec<OnceLock<Page<T>>>);

type Page<T> = Box<[Cached<Box<[T]>>; FUNCTIONS_IN_A_PAGE]>;

const FUNCTIONS_IN_A_PAGE: usize = 32;

impl<T> PerFunction<T> {
    pub fn new(program: &Program<'_>) -> Self {
        let pages = program.types.defs.functions.len().div_ceil(FUNCTIONS_IN_A_PAGE);
        Self((0..pages).map(|_| OnceLock::new()).collect())
    }

    pub fn get(&self, function: Func<'_>, compute: impl FnOnce() -> Vec<T>) -> &[T] {
        let index = function.id.index();
        let page = self.0[index / FUNCTIONS_IN_A_PAGE].get_or_init(Box::default);
        page[index % FUNCTIONS_IN_A_PAGE].get_with(|| base::with_own_steps(compute).into())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn an_endless_search_for_a_key_gives_up_once_for_all_who_ask() {
        let (facts, searches) = (PerKey::<u32, u32>::default(), Cell::new(0));
        let endless = || {
            searches.set(searches.get() + 1);
            loop {
                base::spend(1_000_000);
            }
        };
        assert_eq!(base::unless_given_up(|| facts.get(1, endless)), None);
        assert_eq!(base::unless_given_up(|| facts.get(1, endless)), None);
        assert_eq!(searches.get(), 1);
        assert_eq!(facts.get(2, || 7), 7);
    }
}
