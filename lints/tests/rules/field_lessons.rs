//! Shapes from real projects that are easy to judge wrongly, each beside the hazard it resembles.

use sharecheck_analyzer::models::UserModels;

use crate::support::markers::{assert_marked, assert_markers};
use crate::support::sources::Sources;

fn assert_default(text: &str) {
    assert_markers(&Sources::library(2021, text), &UserModels::default(), false);
}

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
fn flags_in_several_callees_may_rule_out_reentry() {
    assert_marked(
        "use std::cell::{Cell, RefCell};
        pub struct Pump { queue: RefCell<Vec<u32>>, busy: Cell<bool>, closing: Cell<bool> }
        impl Pump {
            fn close(&self) { if self.closing.get() { self.queue.borrow_mut().clear(); } }
            fn turn(&self) { if !self.busy.get() { self.close(); } }
            pub fn far(&self) {
                let _queue = self.queue.borrow();
                self.turn(); //~pedantic double_lock
            }
            pub fn near(&self) {
                let _queue = self.queue.borrow();
                self.close(); //~ double_lock
            }
        }",
    );
}

#[test]
fn a_variant_without_a_handle_can_be_repeated() {
    assert_default(
        "use std::{cell::RefCell, rc::Rc};
        #[derive(Clone)]
        pub enum Cellar { Empty, Rack(Rc<RefCell<Vec<u8>>>) }
        pub fn blank(count: usize) -> Vec<Cellar> {
            vec![Cellar::Empty; count]
        }
        pub fn racks(count: usize) -> Vec<Cellar> {
            vec![Cellar::Rack(Rc::new(RefCell::new(Vec::new()))); count] //~ append_aliasing
        }",
    );
}

#[test]
fn a_helper_that_fills_a_cache_is_not_an_append() {
    assert_default(
        "use std::collections::HashMap;
        use std::sync::{Arc, Mutex};
        type Sizes = Arc<Mutex<HashMap<String, usize>>>;
        fn memoized(sizes: Sizes, word: &str) -> usize {
            let mut sizes = sizes.lock().unwrap();
            if !sizes.contains_key(word) {
                sizes.insert(word.to_owned(), word.len());
            }
            sizes[word]
        }
        pub fn width(sizes: &Sizes, word: &str) -> String {
            memoized(sizes.clone(), word).to_string()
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
fn a_flag_can_end_the_writing_of_locked_data() {
    assert_default(
        "use std::sync::atomic::{AtomicBool, Ordering};
        pub struct Sealed { done: AtomicBool, text: parking_lot::Mutex<String> }
        impl Sealed {
            pub fn text(&self) -> Option<&String> {
                if !self.done.load(Ordering::Acquire) {
                    return None;
                }
                Some(unsafe { &*self.text.data_ptr() })
            }
            pub fn draft(&self) -> &String {
                unsafe { &*self.text.data_ptr() } //~ guarded_data_escape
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
fn globs_of_unknown_or_outside_items_resolve() {
    assert_default(
        "use k8s_openapi::api::core::v1::*;
        use MadeByMacro::*;
        pub mod inner {
            use super::*;
            pub fn host(spec: &PodSpec) -> String {
                spec.hostname.clone().unwrap() //~ unchecked_optional
            }
        }",
    );
}

#[test]
fn a_very_long_chain_of_conditions_counts_as_a_check() {
    let chain = "let ok = ok && ok;\n".repeat(5000);
    assert_default(&format!(
        "pub struct Job {{ pub spec: Option<u32> }}
        pub fn size(job: &Job, ok: bool) -> u32 {{
            {chain}
            if ok {{ job.spec.unwrap() }} else {{ 0 }}
        }}"
    ));
}

#[test]
fn saved_state_is_not_raw_input() {
    assert_default(
        "#[derive(serde::Deserialize)]
        pub struct Progress { route: Option<u32> }
        #[derive(serde::Deserialize)]
        pub struct Order { seats: Option<u32> }
        pub struct Context { saved: Progress, order: Order }
        pub fn next_step(context: &Context) -> u32 {
            context.saved.route.unwrap()
        }
        fn kept_seats(order: &Order) -> u32 {
            order.seats.unwrap()
        }
        impl Context {
            pub fn seats(&self) -> u32 { kept_seats(&self.order) }
        }
        fn new_seats(order: &Order) -> u32 {
            order.seats.unwrap() //~ unchecked_optional
        }
        pub fn book(order: &Order) -> u32 { new_seats(order) }",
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
fn a_worker_can_be_an_iterator_chain() {
    assert_default(
        "use std::{sync::mpsc, thread};
        pub fn tally(lines: Vec<String>) {
            let (outbox, inbox) = mpsc::channel::<String>();
            thread::spawn(move || inbox.iter().for_each(|line| drop(line.parse::<u8>().unwrap()))); //~ silent_worker_death
            for line in lines {
                let _ = outbox.send(line);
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
fn a_kept_message_and_a_related_condition_are_weak_evidence() {
    assert_marked(
        "#[derive(prost::Message)]
        pub struct Limits { #[prost(uint32, optional, tag = \"1\")] pub depth: Option<u32> }
        pub struct Reader { limits: Limits, spill: Option<u32> }
        impl Reader {
            pub fn depth(&self) -> u32 {
                self.limits.depth.unwrap() //~pedantic unchecked_optional
            }
            pub fn budget(&self, full: impl Fn(bool) -> bool) -> u32 {
                let must_spill = full(true);
                let can_spill = self.spill.is_some();
                if must_spill { self.spill.unwrap() } else { u32::from(can_spill) }
            }
        }
        pub fn depth(limits: &Limits) -> u32 {
            limits.depth.unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_new_lock_and_a_read_view_are_deliberate() {
    assert_default(
        "use std::sync::{Arc, Mutex};
        #[derive(Clone)]
        pub struct Jobs { epoch: u64, running: Arc<Mutex<Vec<Arc<Mutex<u32>>>>> }
        pub struct View { jobs: Jobs }
        impl Jobs {
            pub fn run(&self) {
                let mut running = self.running.lock().unwrap();
                let job = Arc::new(Mutex::new(0));
                running.push(job.clone());
                let _working = job.lock().unwrap();
                drop(running);
                self.running.lock().unwrap().pop();
            }
            pub fn read_snapshot(&self) -> View { View { jobs: self.clone() } }
        }",
    );
}

#[test]
fn an_associated_function_is_no_getter_of_its_argument() {
    assert_default(
        "pub fn text(secret: &k8s_openapi::ByteString) -> String {
            String::from_utf8(secret.0.clone()).unwrap()
        }",
    );
}

#[test]
fn a_connect_that_tests_its_state_starts_one_worker() {
    assert_default(
        "use std::sync::atomic::{AtomicBool, Ordering};
        use std::{thread, time::Duration};
        pub struct Feed { up: AtomicBool }
        impl Feed {
            fn is_up(&self) -> bool { self.up.load(Ordering::SeqCst) }
            pub fn connect(&self) {
                if self.is_up() {
                    return;
                }
                thread::spawn(|| loop { thread::sleep(Duration::from_secs(1)) });
            }
            pub fn reconnect(&self) {
                thread::spawn(|| loop { thread::sleep(Duration::from_secs(1)) }); //~ duplicate_workers
            }
        }",
    );
}

#[test]
fn other_options_and_tagged_fields_are_not_unchecked() {
    assert_default(
        "pub fn newest(pods: &[k8s_openapi::api::core::v1::ContainerStatus]) -> i32 {
            pods.iter().map(|status| status.restart_count).max().unwrap()
        }
        #[derive(serde::Deserialize)]
        pub enum Kind { Local, Remote }
        #[derive(serde::Deserialize)]
        pub struct Mount { kind: Kind, port: Option<u16> }
        pub fn port(mount: &Mount) -> u16 {
            match mount.kind { Kind::Local => 0, Kind::Remote => mount.port.unwrap() }
        }
        pub struct Query { id: Option<u32>, alias: Option<u32> }
        pub fn key(query: &Query) -> u32 {
            if query.id.is_none() && query.alias.is_none() {
                return 0;
            }
            if let Some(id) = query.id { id } else { query.alias.unwrap() }
        }",
    );
}

#[test]
fn boxed_entries_stay_put_and_an_upgrade_keeps_the_lock() {
    assert_default(
        "use parking_lot::{RwLock, RwLockUpgradableReadGuard};
        use std::sync::{Arc, Mutex};
        use std::{cell::RefCell, collections::HashMap};
        pub struct Names(RefCell<HashMap<u32, Box<u64>>>);
        impl Names {
            pub fn get(&self, id: u32) -> Option<&u64> {
                unsafe { &*self.0.as_ptr() }.get(&id).map(|boxed| &**boxed)
            }
        }
        pub fn open(slot: &RwLock<Option<Arc<Mutex<u32>>>>) {
            let seen = slot.upgradable_read();
            if seen.is_none() {
                let mut slot = RwLockUpgradableReadGuard::upgrade(seen);
                *slot = Some(Arc::new(Mutex::new(0)));
            }
        }",
    );
}

#[test]
fn a_message_counts_where_it_comes_in() {
    assert_marked(
        "#[derive(prost::Message)]
        pub struct Reply { #[prost(uint32, optional, tag = \"1\")] pub rank: Option<u32> }
        pub trait Backend { fn ask(&self) -> Reply; }
        fn read(bytes: &[u8]) -> Reply { Reply::decode(bytes).unwrap_or_default() }
        pub fn own(backend: &dyn Backend) -> u32 {
            backend.ask().rank.unwrap() //~pedantic unchecked_optional
        }
        pub fn wire(bytes: &[u8]) -> u32 {
            read(bytes).rank.unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_replaced_or_owned_worker_is_stopped() {
    assert_default(
        "use tokio::task::JoinHandle;
        async fn beat() { loop { tokio::task::yield_now().await } }
        struct Link { task: JoinHandle<()>, port: u16 }
        impl Drop for Link {
            fn drop(&mut self) { self.task.abort(); }
        }
        pub struct Client { task: Option<JoinHandle<()>>, link: Option<Link> }
        impl Client {
            pub fn connect(&mut self) {
                if let Some(old) = self.task.replace(tokio::spawn(beat())) {
                    old.abort();
                }
            }
            pub fn reconnect(&mut self) {
                self.link = Some(Link { task: tokio::spawn(beat()), port: 80 });
            }
        }",
    );
}
