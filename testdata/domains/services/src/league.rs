use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::{Arc, RwLock};

use site_base::runtime::order_by_key;
use site_base::stock::Dock;
use site_base::{Error, Latch, Ptr, Result, RwExt};

#[derive(Clone, Debug)]
pub struct Runner {
    pub bib: u32,
    pub name: String,
    pub seconds: f64,
}

#[derive(Default)]
struct RaceState {
    finishers: Vec<Runner>,
    splits: HashMap<u32, Vec<u32>>,
    needs_sort: bool,
    bibs: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct Race {
    inner: Arc<RwLock<RaceState>>,
}

impl Race {
    pub fn first_across_the_line(&self) -> Option<Runner> {
        self.inner.rl().finishers.first().cloned()
    }

    pub fn results_page(&self, page: usize, per_page: usize) -> Result<Vec<Runner>> {
        if per_page == 0 || per_page > 200 {
            return Err(Error::Invalid(format!("page size {per_page}")));
        }
        let mut state = self.inner.write()?;
        if state.finishers.is_empty() {
            return Ok(Vec::new());
        }
        state
            .finishers
            .sort_by(|a, b| a.seconds.partial_cmp(&b.seconds).unwrap_or(Ordering::Equal)); //~ shared_sort
        Ok(state.finishers.iter().skip(page * per_page).take(per_page).cloned().collect())
    }

    pub fn to_csv(&self, descending: bool) -> String {
        let mut text = String::from("bib,name\n");
        let mut guard = self.inner.wl();
        let RaceState { finishers, .. } = &mut *guard;
        order_by_key(finishers, descending, |runner| runner.bib); //~ shared_sort
        for runner in finishers.iter() {
            let _ = writeln!(text, "{},{}", runner.bib, runner.name);
        }
        text
    }

    pub fn median_splits(&self) -> HashMap<u32, u32> {
        let mut medians = HashMap::new();
        for (bib, splits) in self.inner.wl().splits.iter_mut() {
            if splits.is_empty() {
                continue;
            }
            splits.sort_unstable(); //~ shared_sort
            medians.insert(*bib, splits[splits.len() / 2]);
        }
        medians
    }

    pub fn podium(&self) -> Vec<String> {
        let state = self.inner.wl();
        let mut finishers = state.finishers.clone();
        drop(state);
        order_by_key(&mut finishers, false, |runner| runner.seconds as u64);
        finishers.truncate(3);
        finishers.into_iter().map(|runner| runner.name).collect()
    }

    pub fn is_entered(&self, bib: u32) -> bool {
        let mut state = self.inner.wl();
        if state.needs_sort {
            state.bibs.sort_unstable();
            state.bibs.dedup();
            state.needs_sort = false;
        }
        state.bibs.binary_search(&bib).is_ok()
    }

    pub fn merge_entries(&self, late: &[u32]) -> Vec<u32> {
        let mut state = self.inner.wl();
        state.bibs.extend(late.iter().filter(|bib| **bib != 0));
        state.bibs.sort_unstable();
        state.bibs.dedup();
        state.bibs.clone()
    }

    pub fn split_table(&self) -> Vec<(u32, Vec<u32>)> {
        let state = self.inner.rl();
        let mut table: Vec<_> = state.splits.iter().map(|(bib, s)| (*bib, s.clone())).collect();
        for (_, splits) in &mut table {
            splits.reverse();
        }
        table.sort();
        table
    }
}

pub fn kit_report(dock: &Dock, minimum: u32) -> Vec<String> {
    let mut lines = vec!["kit on the dock:".to_string()];
    let waiting = dock.waiting_handle();
    {
        let mut pallets = waiting.lock();
        pallets.sort_by(|a, b| b.units.cmp(&a.units).then(a.sku.cmp(&b.sku))); //~ shared_sort
        for pallet in pallets.iter().take_while(|pallet| pallet.units >= minimum) {
            lines.push(format!("{} x{}", pallet.sku, pallet.units));
        }
    }
    lines
}

pub struct Relay {
    pub club: String,
    legs: Ptr<Vec<String>>,
}

impl fmt::Debug for Relay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut legs = self.legs.borrow_mut();
        if legs.len() > 1 {
            legs.as_mut_slice().sort(); //~ shared_sort
        }
        f.debug_struct("Relay").field("club", &self.club).field("legs", &*legs).finish()
    }
}

pub struct Protests(Latch<Vec<(u64, String)>>);

impl Protests {
    pub fn due(&self, now: u64) -> Vec<String> {
        let mut open = self.0.enter();
        open.sort_by_key(|(filed, _)| *filed);
        let count = open.partition_point(|(filed, _)| *filed <= now);
        open.drain(..count).map(|(_, text)| text).collect()
    }
}
