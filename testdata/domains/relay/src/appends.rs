use parking_lot::Mutex;
use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

type List = Arc<Mutex<Vec<String>>>;
pub trait Args { fn args(&self, file: &str) -> Vec<String>; }
pub struct Cc(List);
impl Args for Cc {
    fn args(&self, file: &str) -> Vec<String> {
        let mine = Arc::clone(&self.0);
        let mut g = mine.lock();
        g.extend(["-c".to_owned(), file.to_owned()]); //~ append_aliasing
        g.clone()
    }
}
impl Cc {
    fn flags(&self) -> List { self.0.clone() }
    pub fn visible(&self) -> String {
        let flags = self.flags();
        flags.lock().retain(|f| !f.starts_with("-D")); //~ append_aliasing
        flags.lock().join(" ")
    }
    // ok: meant to add
    pub fn add_flag(&self, f: String) -> usize { let h = self.flags(); let mut g = h.lock(); g.push(f); g.len() }
    // ok: the guard's clone is a Vec
    pub fn debug_args(&self) -> Vec<String> { let h = self.flags(); let mut v = h.lock().clone(); v.push("-g".into()); v }
    // ok: cloned for a closure
    pub fn sink(&self) -> impl Fn(String) + use<> { let h = self.0.clone(); move |s| h.lock().push(s) }
}
pub struct Outbox { q: tokio::sync::Mutex<VecDeque<u8>> }
impl Outbox {
    pub async fn peek_all(&self) -> VecDeque<u8> {
        let mut out = VecDeque::new();
        out.append(&mut *self.q.lock().await); //~ append_aliasing
        out
    }
    // ok: meant to drain
    pub async fn drain_all(&self) -> VecDeque<u8> { let mut out = VecDeque::new(); out.append(&mut *self.q.lock().await); out }
}
thread_local!(static EXTRA: RefCell<BTreeSet<u8>> = const { RefCell::new(BTreeSet::new()) });
pub fn list_features(base: &BTreeSet<u8>) -> BTreeSet<u8> {
    let mut all = base.clone();
    EXTRA.with(|e| all.append(&mut e.borrow_mut())); //~ append_aliasing
    all
}
pub fn merge(into: &mut Vec<u32>, mut new: Vec<u32>) -> u32 {
    Vec::append(into, &mut new);
    new.iter().sum() //~ append_aliasing
}
// ok: refilled on one path
pub fn carry(into: &mut Vec<u32>, mut new: Vec<u32>, rest: Option<u32>) -> usize {
    into.append(&mut new);
    if let Some(r) = rest { new.push(r) }
    new.len()
}
fn refill(v: &mut Vec<u32>) { v.push(1) }
// ok: refilled by a helper
pub fn cycle(into: &mut Vec<u32>, mut new: Vec<u32>) -> usize { into.append(&mut new); refill(&mut new); new.len() }
#[derive(Clone, Default)]
pub struct Bucket(Rc<RefCell<Vec<u32>>>);
impl Bucket { pub fn put(&self, n: u32) { self.0.borrow_mut().push(n) } }
pub fn grow(table: &mut Vec<Bucket>, n: usize) {
    table.resize(n, Bucket::default()); //~ append_aliasing
}
pub fn shards(n: usize) -> Vec<List> {
    std::iter::repeat(List::new(Mutex::new(Vec::new()))).take(n).collect() //~ append_aliasing
}
// ok: each is built anew
pub fn grow_each(table: &mut Vec<Bucket>, n: usize) { table.resize_with(n, Bucket::default) }
// ok: an existing handle on purpose
pub fn fan_out(log: &List, n: usize) -> Vec<List> { vec![Arc::clone(log); n] }
// ok: no handle exists yet
pub fn slots(n: usize) -> Vec<Option<List>> { vec![None; n] }
