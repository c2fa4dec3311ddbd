//! Nested locks, cycles and races.

use super::assert_default;

#[test]
fn a_fallback_runs_only_without_the_guard() {
    assert_default(
        "use std::sync::{Mutex, MutexGuard};
        pub struct Gate(Mutex<u32>);
        impl Gate {
            fn drain(&self, first: MutexGuard<'_, u32>, rounds: u32) {
                let mut spare = Some(first);
                for _ in 0..rounds {
                    let mut count = spare.take().unwrap_or_else(|| self.0.lock().unwrap());
                    *count += 1;
                }
            }
            pub fn open(&self) {
                self.drain(self.0.lock().unwrap(), 3);
            }
            pub fn peek(&self, known: Option<u32>) -> u32 {
                let _held = self.0.lock().unwrap();
                known.unwrap_or_else(|| *self.0.lock().unwrap()) //~ double_lock
            }
        }",
    );
}

#[test]
fn an_upgrade_and_a_chosen_order_close_no_cycle() {
    assert_default(
        "use parking_lot::{Mutex, RwLock, RwLockUpgradableReadGuard};
        pub struct Shelf { books: RwLock<Vec<u32>>, edits: Mutex<u32> }
        impl Shelf {
            pub fn restock(&self) {
                let books = self.books.upgradable_read();
                let _edits = self.edits.lock();
                RwLockUpgradableReadGuard::upgrade(books).push(1);
            }
        }
        pub fn by_rank(a: &Mutex<u32>, b: &Mutex<u32>, a_first: bool) -> u32 {
            if a_first {
                let first = a.lock();
                *first + *b.lock()
            } else {
                let first = b.lock();
                *first + *a.lock()
            }
        }",
    );
}

#[test]
fn the_field_of_a_generic_wrapper_is_not_one_lock() {
    assert_default(
        "use std::sync::Mutex;
        pub struct Slot<T>(Mutex<T>);
        pub struct Desk { left: Slot<u32>, right: Slot<u32>, lamp: Mutex<u32> }
        impl Desk {
            pub fn one(&self) -> u32 {
                let left = self.left.0.lock().unwrap();
                *left + *self.lamp.lock().unwrap()
            }
            pub fn two(&self) -> u32 {
                let lamp = self.lamp.lock().unwrap();
                *lamp + *self.right.0.lock().unwrap()
            }
        }",
    );
}

#[test]
fn an_await_on_another_branch_does_not_split_two_borrows() {
    assert_default(
        "use std::cell::RefCell;
        async fn pause() {}
        pub async fn finish(job: &RefCell<Option<u32>>, patient: bool) -> u32 {
            if job.borrow().is_none() {
                return 0;
            }
            if patient {
                pause().await;
                return 0;
            }
            job.borrow_mut().take().unwrap()
        }
        pub async fn finish_later(job: &RefCell<Option<u32>>) -> u32 {
            if job.borrow().is_none() {
                return 0;
            }
            pause().await;
            job.borrow_mut().take().unwrap() //~ check_then_act
        }",
    );
}

#[test]
fn a_lock_with_a_stand_in_for_model_checking_is_still_a_lock() {
    assert_default(
        "#[cfg(not(loom))]
        use std::sync::Mutex;
        #[cfg(loom)]
        use loom::sync::Mutex;
        pub fn twice(count: &Mutex<u32>) -> u32 {
            let held = count.lock().unwrap();
            *held + *count.lock().unwrap() //~ double_lock
        }",
    );
}

#[test]
fn the_getter_of_an_enum_names_one_lock() {
    assert_default(
        "use std::sync::{Arc, Mutex};
        pub enum Store { Hot(Arc<Mutex<u32>>), Cold(Arc<Mutex<u32>>) }
        impl Store {
            fn get(&self) -> Arc<Mutex<u32>> {
                match self {
                    Store::Hot(cell) => cell.clone(),
                    Store::Cold(cell) => cell.clone(),
                }
            }
        }
        pub fn sum(store: &Store, other: &Store) -> u32 {
            *store.get().lock().unwrap() + *other.get().lock().unwrap()
        }
        pub fn double(store: &Store) -> u32 {
            *store.get().lock().unwrap() + *store.get().lock().unwrap() //~ double_lock
        }",
    );
}

#[test]
fn exclusive_methods_and_separate_collections_close_no_cycle() {
    assert_default(
        "use std::sync::{Arc, Mutex};
        pub struct Engine { fuel: Arc<Mutex<u32>>, air: Arc<Mutex<u32>> }
        impl Engine {
            pub fn start(&mut self) -> u32 {
                let fuel = self.fuel.lock().unwrap();
                *fuel + *self.air.lock().unwrap()
            }
            pub fn stop(&self) -> u32 {
                let air = self.air.lock().unwrap();
                *air + *self.fuel.lock().unwrap()
            }
        }
        pub struct Page { readers: Mutex<u32> }
        pub struct Book { current: Vec<Page>, retired: Mutex<Vec<Page>> }
        impl Book {
            pub fn close(&self, at: usize) -> usize {
                let _readers = self.current[at].readers.lock().unwrap();
                self.retired.lock().unwrap().len()
            }
            pub fn lingering(&self) -> u32 {
                self.retired.lock().unwrap().iter().map(|page| *page.readers.lock().unwrap()).sum()
            }
        }",
    );
}

#[test]
fn an_option_that_is_only_ever_filled_stays_filled() {
    assert_default(
        "use std::sync::RwLock;
        pub struct Latch { first: RwLock<Option<u32>> }
        impl Latch {
            pub fn offer(&self, value: u32) { *self.first.write().unwrap() = Some(value); }
            pub fn get(&self) -> u32 {
                if self.first.read().unwrap().is_none() {
                    return 0;
                }
                self.first.read().unwrap().unwrap()
            }
        }",
    );
}

#[test]
fn a_lock_by_glob_wins_over_its_stand_in() {
    assert_default(
        "mod sync {
            #[cfg(loom)]
            pub use self::checked::*;
            #[cfg(not(loom))]
            pub use parking_lot::*;
            #[cfg(loom)]
            mod checked { pub struct Mutex<T>(loom::sync::Mutex<T>); }
        }
        pub fn twice(count: &sync::Mutex<u32>) -> u32 {
            *count.lock() + *count.lock() //~ double_lock
        }",
    );
}

#[test]
fn a_merge_with_the_current_value_loses_nothing() {
    assert_default(
        "use std::sync::Mutex;
        pub fn advance(cursor: &Mutex<u64>) {
            let next = *cursor.lock().unwrap() + 1;
            let mut cursor = cursor.lock().unwrap();
            *cursor = next.max(*cursor);
        }",
    );
}

#[test]
fn a_function_that_is_async_only_in_name_does_not_suspend() {
    assert_default(
        "use std::cell::RefCell;
        async fn score(hits: &[u32]) -> u32 {
            let total: u32 = hits.iter().map(|hit| hit * 3 + 1).sum();
            let best = hits.iter().copied().max().unwrap_or(0);
            if total > 100 { total - best } else { total + best * 2 }
        }
        async fn score_later(hits: &[u32]) -> u32 {
            tokio::task::yield_now().await;
            score(hits).await
        }
        pub async fn now(hits: &RefCell<Vec<u32>>) -> u32 { score(&hits.borrow()).await }
        pub async fn later(hits: &RefCell<Vec<u32>>) -> u32 {
            score_later(&hits.borrow()).await //~ guard_across_await
        }",
    );
}

#[test]
fn a_hand_written_guard_may_be_generic_over_its_link_to_the_lock() {
    assert_default(
        "use std::{cell::UnsafeCell, ops::{Deref, DerefMut}};
        pub struct Latch<T>(UnsafeCell<T>);
        pub struct Turn<T, L: Deref<Target = Latch<T>>>(L);
        impl<T, L: Deref<Target = Latch<T>>> Deref for Turn<T, L> {
            type Target = T;
            fn deref(&self) -> &T { unsafe { &*self.0.0.get() } }
        }
        impl<T, L: Deref<Target = Latch<T>>> DerefMut for Turn<T, L> {
            fn deref_mut(&mut self) -> &mut T { unsafe { &mut *self.0.0.get() } }
        }
        impl<T, L: Deref<Target = Latch<T>>> Drop for Turn<T, L> { fn drop(&mut self) {} }
        impl<T> Latch<T> { pub fn enter(&self) -> Turn<T, &Latch<T>> { Turn(self) } }
        pub struct Doors { front: Latch<String>, back: Latch<String> }
        impl Doors {
            fn front(&self) -> Turn<String, &Latch<String>> { self.front.enter() }
            fn back(&self) -> Turn<String, &Latch<String>> { self.back.enter() }
            pub fn both(&self) {
                let _front = self.front();
                let _back = self.back();
            }
        }
        pub fn twice(latch: &Latch<String>) {
            let _first = latch.enter();
            let _second = latch.enter(); //~ double_lock
        }",
    );
}

#[test]
fn nobody_waits_for_a_map_that_is_new_or_a_copy() {
    assert_default(
        "use dashmap::DashMap;
        pub struct Sizes(DashMap<String, u64>);
        impl Sizes {
            pub async fn new(name: String) -> Self {
                let sizes = DashMap::with_capacity(3);
                let mut size = sizes.entry(name).or_insert(0);
                *size += vendor::measure().await;
                drop(size);
                Self(sizes)
            }
            pub async fn upload_copy(&self) {
                for entry in self.0.clone().iter() { vendor::upload(entry.key()).await; }
            }
            pub async fn upload(&self) {
                for it in self.0.iter() { vendor::upload(it.key()).await; } //~ guard_across_await
            }
        }",
    );
}

#[test]
fn a_slot_that_nothing_fills_calls_nobody_back() {
    assert_default(
        "use std::sync::Mutex;
        type Slot = Mutex<Option<Box<dyn Fn(&Track)>>>;
        #[derive(Default)]
        pub struct Track { on_mute: Slot, on_end: Slot }
        impl Track {
            fn when_muted(&self, it: impl Fn(&Track) + 'static) {
                *self.on_mute.lock().unwrap() = Some(Box::new(it));
            }
            pub fn when_ended(&self, it: impl Fn(&Track) + 'static) {
                *self.on_end.lock().unwrap() = Some(Box::new(it));
            }
            pub fn mute(&self) {
                if let Some(it) = self.on_mute.lock().unwrap().as_ref() { it(self) }
            }
            pub fn end(&self) {
                if let Some(it) = &*self.on_end.lock().unwrap() { it(self) } //~ callback_under_lock
            }
        }",
    );
}

#[test]
fn the_signature_of_deref_outranks_that_of_its_impl() {
    assert_default(
        "pub struct Held<'a> { _guard: std::sync::MutexGuard<'a, ()>, value: *mut u8 }
        impl<'a> std::ops::Deref for Held<'a> {
            type Target = u8;
            fn deref(&self) -> &'a u8 { unsafe { &*self.value } }
        }
        impl<'a> Held<'a> {
            pub fn get(&self) -> &'a u8 { unsafe { &*self.value } } //~ guarded_data_escape
        }",
    );
}

#[test]
fn a_closure_that_uses_up_a_guard_has_taken_it_whether_or_not_it_runs() {
    assert_default(
        "use std::sync::{Mutex, MutexGuard};
        pub struct Db(Mutex<u32>);
        fn commit(_rows: MutexGuard<'_, u32>) {}
        impl Db {
            pub fn migrate(&self, plan: Option<u32>) {
                let rows = self.0.lock().unwrap();
                plan.map(|_| commit(rows));
                *self.0.lock().unwrap() = 0;
            }
            pub fn rehearse(&self, plan: Option<u32>) {
                let mut rows = self.0.lock().unwrap();
                plan.map(|step| *rows += step);
                *self.0.lock().unwrap() = 0; //~ double_lock
            }
        }",
    );
}

#[test]
fn replacing_the_contents_of_an_option_removes_nothing() {
    assert_default(
        "use std::sync::Mutex;
        pub struct Header { kept: Mutex<Option<u32>>, taken: Mutex<Option<u32>> }
        impl Header {
            pub fn renew(&self) { self.kept.lock().unwrap().replace(1); }
            pub fn clear(&self) { self.taken.lock().unwrap().take(); }
            pub fn kept(&self) -> u32 {
                if self.kept.lock().unwrap().is_none() { return 0; }
                self.kept.lock().unwrap().unwrap()
            }
            pub fn taken(&self) -> u32 {
                if self.taken.lock().unwrap().is_none() { return 0; }
                self.taken.lock().unwrap().unwrap() //~ check_then_act
            }
        }",
    );
}

#[test]
fn a_sender_in_the_same_join_shares_the_guard() {
    assert_default(
        "use tokio::sync::{Mutex, mpsc};
        async fn download(done: mpsc::UnboundedSender<u32>) { done.send(1).ok(); }
        pub async fn fetch(turn: &Mutex<()>) {
            let _turn = turn.lock().await;
            let (done, mut results) = mpsc::unbounded_channel();
            let collect = async { while let Some(_) = results.recv().await {} };
            tokio::join!(collect, async { download(done).await });
        }",
    );
}

#[test]
fn a_constant_parameter_may_bar_the_relock() {
    assert_default(
        "use std::sync::Mutex;
        pub struct Ids(Mutex<u32>);
        impl Ids {
            fn store<const FRESH: bool>(&self) {
                if FRESH { *self.0.lock().unwrap() += 1; }
            }
            fn store_fresh(&self) { *self.0.lock().unwrap() += 1; }
            pub fn restore(&self) {
                let _held = self.0.lock().unwrap();
                self.store::<false>();
            }
            pub fn add(&self) {
                let _held = self.0.lock().unwrap();
                self.store_fresh(); //~ double_lock
            }
        }",
    );
}

#[test]
fn a_future_that_is_blocked_on_has_its_thread_to_itself() {
    assert_default(
        "use std::sync::{Arc, Mutex};
        pub struct Player(Mutex<u32>);
        impl Player {
            pub fn position(&self) -> u32 { *self.0.lock().unwrap() }
            async fn poll(&self) {
                let _held = self.0.lock().unwrap();
                tokio::task::yield_now().await;
            }
            async fn seek(&self) {
                let _held = self.0.lock().unwrap();
                tokio::task::yield_now().await; //~ guard_across_await
            }
        }
        pub fn start(player: Arc<Player>, runtime: tokio::runtime::Runtime) {
            std::thread::spawn(move || runtime.block_on(async { loop { player.poll().await } }));
        }
        pub fn seek_twice(player: &Player, runtime: &tokio::runtime::Runtime) {
            runtime.block_on(async { tokio::join!(player.seek(), player.seek()) });
        }",
    );
}

#[test]
fn a_plain_callback_cannot_come_back_through_an_async_method() {
    let transport = |lock: &str, entry: &str, marker: &str| {
        assert_default(&format!(
            "pub struct Dialer {{ port: tokio::sync::Mutex<u16>, on_bound: Box<dyn Fn(u16)> }}
            impl Dialer {{
                pub fn new(on_bound: Box<dyn Fn(u16)>) -> Self {{
                    Self {{ port: tokio::sync::Mutex::new(0), on_bound }}
                }}
                pub {entry} fn port(&self) -> u16 {{ *self.port.{lock} }}
                pub async fn bind(&self, wanted: u16) {{
                    let mut port = self.port.lock().await;
                    *port = wanted;
                    (self.on_bound)(*port); {marker}
                }}
            }}"
        ));
    };
    transport("lock().await", "async", "");
    transport("blocking_lock()", "", "//~ callback_under_lock");
}

#[test]
fn a_write_far_behind_a_shared_pointer_is_not_the_locks_business() {
    assert_default(
        "use std::cell::UnsafeCell;
        use std::sync::{Arc, RwLock};
        pub struct Pool(UnsafeCell<u32>);
        impl Pool {
            fn connect(&self) { self.prepare() }
            fn prepare(&self) { self.fill() }
            fn fill(&self) { unsafe { *self.0.get() = 1 } }
        }
        pub struct Engine { shared: Arc<Pool>, own: Pool }
        pub fn push(engine: &RwLock<Engine>) {
            engine.read().unwrap().shared.connect();
        }
        pub fn pull(engine: &RwLock<Engine>) {
            engine.read().unwrap().own.connect(); //~ write_under_read_lock
        }",
    );
}

#[test]
fn an_upgraded_entry_of_a_registry_may_be_the_last_owner() {
    assert_default(
        "use std::sync::{Arc, Mutex, Weak};
        pub struct Hub { peers: Mutex<Vec<Weak<Peer>>> }
        pub struct Peer { id: u32, hub: Arc<Hub> }
        impl Drop for Peer {
            fn drop(&mut self) {
                self.hub.peers.lock().unwrap().retain(|peer| peer.strong_count() > 0);
            }
        }
        impl Hub {
            pub fn total(&self) -> u32 {
                let (peers, mut sum) = (self.peers.lock().unwrap(), 0);
                for peer in peers.iter() {
                    let Some(peer) = peer.upgrade() else { continue }; //~ double_lock
                    sum += peer.id;
                }
                sum
            }
            pub fn live(&self) -> Vec<Arc<Peer>> {
                self.peers.lock().unwrap().iter().filter_map(|peer| peer.upgrade()).collect()
            }
            pub fn first(&self) -> Option<Arc<Peer>> {
                let peers = self.peers.lock().unwrap();
                let peer = peers.first()?.upgrade()?;
                Some(peer)
            }
            pub fn kept(&self, into: &mut Vec<Arc<Peer>>) {
                let peers = self.peers.lock().unwrap();
                for peer in peers.iter() {
                    if let Some(peer) = peer.upgrade() { into.push(peer); }
                    if let Some(peer) = peer.upgrade() { into.push(peer.clone()); }
                    if let Some(peer) = peer.upgrade() { into.push(Arc::clone(&peer)); }
                }
            }
        }",
    );
}

#[test]
fn a_getter_that_fills_its_cell_does_so_once() {
    assert_default(
        "use std::cell::{Ref, RefCell};
        pub struct Index(RefCell<Option<u32>>);
        impl Index {
            fn opened(&self) -> Ref<'_, Option<u32>> {
                if self.0.borrow().is_none() { *self.0.borrow_mut() = Some(1); }
                self.0.borrow()
            }
            pub fn twice(&self) -> bool {
                let first = self.opened();
                *first == *self.opened()
            }
            pub fn early(&self) -> bool {
                let first = self.0.borrow();
                *first == *self.opened() //~ double_lock
            }
        }",
    );
}

#[test]
fn a_probe_of_a_lazy_static_does_not_start_it() {
    assert_default(
        "use std::sync::LazyLock;
        static SKY: LazyLock<u32> = LazyLock::new(sky);
        static SEA: LazyLock<u32> = LazyLock::new(sea); //~ double_lock
        fn sky() -> u32 { if LazyLock::get(&SKY).is_some() { *SKY } else { 1 } }
        fn sea() -> u32 { *SEA }",
    );
}

#[test]
fn a_found_parent_is_no_missing_child() {
    assert_default(
        "use std::collections::HashMap;
        use std::sync::{Arc, Mutex};
        pub struct Node { is_folder: bool, links: Mutex<u32> }
        pub struct Tree(Mutex<HashMap<u64, Arc<Node>>>);
        impl Tree {
            fn node(&self, id: u64) -> Option<Arc<Node>> { self.0.lock().unwrap().get(&id).cloned() }
            pub fn create(&self, parent: u64, id: u64, node: Arc<Node>) -> Option<()> {
                if self.node(parent)?.is_folder { self.0.lock().unwrap().insert(id, node); }
                None
            }
            pub fn inspect(&self, id: u64) -> Option<()> {
                let node = self.0.lock().unwrap().remove(&id)?;
                if node.is_folder { self.0.lock().unwrap().insert(id, node); } //~ check_then_act
                None
            }
            pub fn ensure(&self, id: u64, node: Arc<Node>) {
                if self.node(id).is_none() {
                    self.0.lock().unwrap().insert(id, node); //~ check_then_act
                }
            }
        }",
    );
}

#[test]
fn an_enum_that_may_hold_one_of_several_guards_is_in_doubt() {
    assert_default(
        "use std::cell::{Ref, RefCell};
        pub enum Value<'a> { Lent(Ref<'a, u32>), Own(u32) }
        pub struct Scope { record: RefCell<u32>, local: RefCell<u32> }
        impl Scope {
            fn value(&self, at: u8) -> Value<'_> {
                if at > 1 { return Value::Lent(self.record.borrow()); }
                if at > 0 { Value::Lent(self.local.borrow()) } else { Value::Own(0) }
            }
            fn record(&self) -> Value<'_> { Value::Lent(self.record.borrow()) }
            pub fn assign(&self, at: u8) {
                let mut value = self.value(at);
                values::detach(&mut value);
                *self.record.borrow_mut() = 1;
            }
            pub fn reset(&self) {
                let _value = self.record();
                *self.record.borrow_mut() = 0; //~ double_lock
            }
        }",
    );
}

#[test]
fn a_wait_releases_a_guard_that_one_path_took_anew() {
    assert_default(
        "use std::sync::{Condvar, Mutex, PoisonError};
        pub struct Gate { open: Mutex<bool>, changed: Condvar }
        impl Gate {
            pub fn pass(&self, pause: std::time::Duration) {
                let mut open = self.open.lock().unwrap();
                if !*open {
                    drop(open);
                    outside::ask();
                    open = self.open.lock().unwrap();
                }
                for _ in 0..9 {
                    let woken = self.changed.wait_timeout(open, pause);
                    let woken = woken.unwrap_or_else(PoisonError::into_inner);
                    open = woken.0;
                }
            }
            pub fn open(&self) {
                *self.open.lock().unwrap() = true;
                self.changed.notify_all();
            }
        }",
    );
}

#[test]
fn a_default_value_is_not_made_by_the_impl_for_a_reference() {
    assert_default(
        "use std::sync::Mutex;
        static COUNT: Mutex<u32> = Mutex::new(0);
        #[derive(Default)]
        pub struct Style;
        impl Default for &Style {
            fn default() -> Self { *COUNT.lock().unwrap() += 1; &Style }
        }
        pub fn make() -> Style {
            let _count = COUNT.lock().unwrap();
            Style::default()
        }",
    );
}

#[test]
fn a_getter_fills_an_empty_list_only_once() {
    assert_default(
        "use std::cell::{Ref, RefCell};
        pub struct Lines { starts: RefCell<Vec<u32>> }
        impl Lines {
            fn starts(&self) -> Ref<'_, Vec<u32>> {
                if self.starts.borrow().is_empty() { self.starts.borrow_mut().push(0); }
                self.starts.borrow()
            }
            fn grown(&self) -> Ref<'_, Vec<u32>> {
                self.starts.borrow_mut().push(0);
                self.starts.borrow()
            }
            pub fn span(&self) -> usize {
                let (first, second) = (self.starts(), self.starts());
                first.len() + second.len()
            }
            pub fn growth(&self) -> usize {
                let (first, second) = (self.starts(), self.grown()); //~ double_lock
                first.len() + second.len()
            }
        }",
    );
}

#[test]
fn names_resolve_through_many_globs() {
    let modules = (0..40).map(|it| {
        let next = (it + 1) % 40;
        format!(
            "pub use part{it}::*;
            pub mod part{it} {{
                use super::*;
                pub static LOCK{it}: Mutex<Vec<u8>> = Mutex::new(Vec::new());
                pub fn take{it}() {{ LOCK{it}.lock().unwrap().clear(); }}
                pub fn hold{it}() {{
                    let _held = LOCK{next}.lock().unwrap();
                    take{next}(); //~ double_lock
                }}
            }}\n",
        )
    });
    assert_default(&format!("use std::sync::*;\n{}", String::from_iter(modules)));
}
