use parking_lot::Mutex;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Scores(Mutex<Vec<u32>>);
impl Scores {
    pub fn podium(&self) -> Vec<u32> {
        let mut g = self.0.lock();
        depot::kit::rank(&mut g); //~ shared_sort
        g.iter().take(3).copied().collect()
    }
    // ok: shadowed by a copy
    pub fn standings(&self) -> Vec<u32> {
        let g = self.0.lock();
        let mut g = g.to_vec();
        depot::kit::rank(&mut g);
        g
    }
    // ok: sorting on write
    pub fn record(&self, s: u32) -> u32 { let mut g = self.0.lock(); g.push(s); depot::kit::rank(&mut g); g[0] }
}
pub struct Trail { steps: RefCell<Vec<String>> }
impl std::fmt::Display for Trail {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut steps = self.steps.borrow_mut();
        steps.reverse(); //~ shared_sort
        write!(f, "{}", steps.join(" < "))
    }
}
impl Trail {
    // ok: a local vector of references
    pub fn longest(&self) -> Option<String> {
        let steps = self.steps.borrow();
        let mut refs: Vec<_> = steps.iter().collect();
        refs.sort_by_key(|s| s.len());
        refs.last().map(|s| s.to_string())
    }
}
type Window = Arc<tokio::sync::RwLock<Vec<u64>>>;
pub async fn median(w: &Window) -> u64 {
    let mut g = w.write().await;
    let mid = g.len() / 2;
    *g.select_nth_unstable(mid).1 //~ shared_sort
}
// ok: its job is to reorder
pub async fn sort_window(w: &Window) -> Option<u64> { let mut g = w.write().await; g.sort(); g.first().copied() }
// ok: followed by a drain
pub async fn batch(w: &Window) -> Vec<u64> { let mut g = w.write().await; g.sort(); g.drain(..).collect() }
thread_local!(static SEEN: RefCell<Vec<u16>> = const { RefCell::new(Vec::new()) });
pub fn sorted_ports() -> Vec<u16> {
    SEEN.with_borrow_mut(|v| {
        v.sort(); //~ shared_sort
        v.clone()
    })
}
pub struct Index { postings: dashmap::DashMap<String, Vec<u32>> }
impl Index {
    pub fn lookup(&self, k: &str) -> Vec<u32> {
        let Some(mut hit) = self.postings.get_mut(k) else { return Vec::new() };
        hit.value_mut().dedup(); //~ shared_sort
        hit.clone()
    }
}
static PENDING: std::sync::Mutex<VecDeque<u32>> = std::sync::Mutex::new(VecDeque::new());
pub fn next_job() -> Option<u32> { PENDING.lock().unwrap().pop_front() }
pub fn show_pending() {
    if let Ok(mut q) = PENDING.lock() {
        q.make_contiguous().sort(); //~ shared_sort
        println!("{q:?}");
    }
}
pub enum Menu { Fixed(Vec<u8>), Live(Arc<Mutex<Vec<u8>>>) }
impl Menu {
    pub fn view_from(&self, n: usize) -> Vec<u8> {
        match self {
            Menu::Fixed(v) => v.clone(),
            Menu::Live(m) => {
                let items = &mut *m.lock();
                items.rotate_left(n); //~ shared_sort
                items.clone()
            }
        }
    }
}
pub struct Lazy { items: RefCell<Vec<u8>>, dirty: Cell<bool> }
impl Lazy {
    pub fn add(&self, n: u8) { self.items.borrow_mut().push(n); self.dirty.set(true) }
    // ok: dirty flag
    pub fn items(&self) -> Vec<u8> {
        if self.dirty.replace(false) { self.items.borrow_mut().sort(); }
        self.items.borrow().clone()
    }
}
// ok: make_mut
pub fn ordered(m: &Mutex<Arc<Vec<u8>>>) -> Arc<Vec<u8>> { let mut v = m.lock().clone(); Arc::make_mut(&mut v).sort(); v }
// ok: Ordering::reverse
pub fn lowest(m: &Mutex<Vec<u8>>) -> Option<u8> { m.lock().iter().copied().max_by(|a, b| a.cmp(b).reverse()) }
