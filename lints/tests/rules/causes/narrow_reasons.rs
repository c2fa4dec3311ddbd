//! Each reason for silence covers only the way, the value or the round that it is about.

use crate::support::markers::assert_marked;

#[test]
fn an_empty_list_rules_out_only_its_own_loop() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct Log { lines: Mutex<Vec<String>> }
        impl Log {
            fn write(&self, tags: &[String], text: &str) {
                for tag in tags {
                    self.lines.lock().unwrap().push(tag.clone());
                }
                self.lines.lock().unwrap().push(text.to_string());
            }
            pub fn rotate(&self) {
                let mut lines = self.lines.lock().unwrap();
                lines.clear();
                self.write(&[], \"rotated\"); //~ double_lock
            }
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub struct S { m: Mutex<u32> }
        impl S {
            fn apply(&self, add: &[u32], del: &[u32]) {
                for i in add { *self.m.lock().unwrap() += i; }
                for i in del { *self.m.lock().unwrap() -= i; }
            }
            pub fn a(&self, x: &[u32]) { let _g = self.m.lock().unwrap(); self.apply(&[], x); } //~ double_lock
            pub fn b(&self, x: &[u32]) { let _g = self.m.lock().unwrap(); self.apply(x, &[]); } //~ double_lock
        }",
    );
}

#[test]
fn a_cfg_rules_out_only_what_lies_under_it() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct S { m: Mutex<u32> }
        impl S {
            fn note(&self) {
                #[cfg(feature = \"metrics\")]
                { *self.m.lock().unwrap() += 2; }
                *self.m.lock().unwrap() += 1;
            }
            pub fn go(&self) {
                let _g = self.m.lock().unwrap();
                #[cfg(not(feature = \"metrics\"))]
                self.note(); //~ double_lock
            }
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub struct S { m: Mutex<u32> }
        impl S {
            fn note(&self) {
                #[cfg(not(unix))]
                { *self.m.lock().unwrap() += 2; }
                #[cfg(unix)]
                { *self.m.lock().unwrap() += 1; }
            }
            pub fn go(&self) { let _g = self.m.lock().unwrap();
                #[cfg(unix)]
                self.note(); //~ double_lock
            }
            pub fn go2(&self) { let _g = self.m.lock().unwrap();
                #[cfg(not(unix))]
                self.note(); //~ double_lock
            }
        }",
    );
}

#[test]
fn a_filter_that_gives_none_leaves_the_guard_alive() {
    assert_marked(
        "use dashmap::DashMap;
        pub struct Token { pub value: String, pub expires: u64 }
        pub fn token(cache: &DashMap<u32, Token>, key: u32, now: u64) -> String {
            let entry = cache.get(&key);
            match entry.as_ref().filter(|t| t.expires > now).map(|t| t.value.clone()) {
                Some(value) => value,
                None => {
                    cache.insert(key, Token { value: String::new(), expires: now + 60 }); //~ double_lock
                    String::new()
                }
            }
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub fn f(m: &Mutex<u32>) -> u32 {
            let g = m.lock().ok();
            match g.as_deref().copied().filter(|n| *n > 0) {
                Some(n) => n,
                None => { *m.lock().unwrap() = 1; 1 } //~ double_lock
            }
        }",
    );
}

#[test]
fn an_option_that_was_assigned_can_be_taken() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct Batcher { done: Mutex<Vec<u32>> }
        impl Batcher {
            pub fn run(&self, mut pending: Option<u32>, next: u32, urgent: bool) {
                let mut done = self.done.lock().unwrap();
                done.extend(pending);
                pending = Some(next);
                if urgent {
                    done.extend(pending.take());
                }
                if pending.is_none() {
                    self.done.lock().unwrap().sort(); //~ double_lock
                }
            }
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub struct Batcher { done: Mutex<Vec<u32>> }
        impl Batcher {
            pub fn run(&self, first: u32, urgent: bool) {
                let mut done = self.done.lock().unwrap();
                let (mut pending, limit) = (Some(first), 10);
                if urgent && done.len() < limit {
                    done.extend(pending.take());
                }
                if pending.is_none() {
                    self.done.lock().unwrap().sort(); //~ double_lock
                }
            }
        }",
    );
}

#[test]
fn the_impl_in_view_does_not_answer_for_a_generic_type() {
    assert_marked(
        "use std::sync::Mutex;
        pub enum Mode { Lazy, Eager }
        pub trait Policy { fn mode(&self) -> Mode { Mode::Lazy } }
        pub struct S { m: Mutex<u32> }
        impl S {
            fn flush(&self) { *self.m.lock().unwrap() = 0; }
            pub fn go<P: Policy>(&self, p: &P) {
                let _g = self.m.lock().unwrap();
                if let Mode::Eager = p.mode() { self.flush(); } //~ double_lock
            }
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub enum Mode { Lazy, Eager }
        pub trait Policy { fn mode(&self) -> Mode; }
        pub struct D; impl Policy for D { fn mode(&self) -> Mode { Mode::Lazy } }
        pub struct S<P> { m: Mutex<u32>, p: P }
        impl<P: Policy> S<P> {
            fn flush(&self) { *self.m.lock().unwrap() = 0; }
            pub fn go(&self) {
                let _g = self.m.lock().unwrap();
                if let Mode::Eager = self.p.mode() { self.flush(); } //~ double_lock
            }
        }",
    );
}

#[test]
fn a_test_of_a_text_says_nothing_of_its_pieces_or_its_start() {
    assert_marked(
        "use std::{sync::mpsc, thread};
        pub fn run(lines: Vec<String>) {
            let (tx, rx) = mpsc::channel::<String>();
            thread::spawn(move || { //~ silent_worker_death
                for line in rx {
                    if line.contains(':') {
                        let (a, rest) = line.split_once(':').unwrap();
                        let (b, c) = rest.split_once(':').unwrap();
                        println!(\"{a} {b} {c}\");
                    }
                }
            });
            for l in lines { let _ = tx.send(l); }
        }",
    );
    assert_marked(
        "use std::{sync::mpsc, thread};
        pub fn run(lines: Vec<String>) {
            let (tx, rx) = mpsc::channel::<String>();
            thread::spawn(move || { //~ silent_worker_death
                for line in rx {
                    if line.contains(\"ERROR:\") {
                        println!(\"{}\", line.strip_prefix(\"ERROR:\").unwrap());
                    }
                }
            });
            for l in lines { let _ = tx.send(l); }
        }",
    );
    assert_marked(
        "use std::{sync::mpsc, thread};
        pub fn run(lines: Vec<String>) {
            let (tx, rx) = mpsc::channel::<String>();
            thread::spawn(move || { //~ silent_worker_death
                for line in rx {
                    let mut parts = line.split(',');
                    for _ in 0..3 { println!(\"{}\", parts.next().unwrap()); }
                }
            });
            for l in lines { let _ = tx.send(l); }
        }",
    );
}

#[test]
fn an_adaptor_that_only_makes_another_value_notices_nothing() {
    assert_marked(
        "use std::{sync::mpsc, thread};
        fn work(rx: mpsc::Receiver<String>) -> Result<u64, std::num::ParseIntError> {
            let mut n = 0;
            for line in rx { n += line.parse::<u64>()?; }
            Ok(n)
        }
        pub fn run(lines: Vec<String>) {
            let (tx, rx) = mpsc::channel::<String>();
            thread::spawn(move || work(rx).map(|total| println!(\"{total}\"))); //~ silent_worker_death
            for l in lines { let _ = tx.send(l); }
        }",
    );
    assert_marked(
        "use std::{sync::mpsc, thread};
        fn work(rx: mpsc::Receiver<String>) -> Result<(), std::num::ParseIntError> {
            for line in rx {
                println!(\"{}\", line.parse::<u64>()?);
            }
            Ok(())
        }
        pub fn run(lines: Vec<String>) {
            let (tx, rx) = mpsc::channel::<String>();
            thread::spawn(move || work(rx).map_err(|e| e.to_string())); //~ silent_worker_death
            for l in lines { let _ = tx.send(l); }
        }",
    );
    assert_marked(
        "use futures::{FutureExt, TryFutureExt};
        use tokio::sync::mpsc;
        async fn work(mut rx: mpsc::UnboundedReceiver<String>) -> Result<(), std::num::ParseIntError> {
            while let Some(line) = rx.recv().await { println!(\"{}\", line.parse::<u64>()?); }
            Ok(())
        }
        pub fn run(lines: Vec<String>) {
            let (tx, rx) = mpsc::unbounded_channel::<String>();
            tokio::spawn(work(rx).map(|_| ())); //~ silent_worker_death
            for l in lines { let _ = tx.send(l); }
        }",
    );
}

#[test]
fn a_limit_on_rounds_and_a_state_that_returns_are_no_flags() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> { std::fs::read(\"x\").map(|_| ()) }
        pub fn stay_connected() -> Result<(), Vec<io::Error>> {
            let mut errors = Vec::new();
            loop {
                if errors.len() >= 10 {
                    return Err(errors);
                }
                thread::spawn(|| loop { //~ duplicate_workers
                    thread::sleep(Duration::from_secs(5));
                });
                match serve() {
                    Ok(()) => return Ok(()),
                    Err(e) => errors.push(e),
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> { std::fs::read(\"x\").map(|_| ()) }
        enum State { Connecting, Backoff }
        pub fn stay_connected() {
            let mut state = State::Connecting;
            loop {
                match state {
                    State::Connecting => {
                        thread::spawn(|| loop { //~ duplicate_workers
                            thread::sleep(Duration::from_secs(5));
                        });
                        if serve().is_ok() { return; }
                        state = State::Backoff;
                    }
                    State::Backoff => {
                        thread::sleep(Duration::from_secs(1));
                        state = State::Connecting;
                    }
                }
            }
        }",
    );
}

#[test]
fn a_copy_that_is_assigned_from_itself_is_still_stale() {
    assert_marked(
        "use std::sync::Mutex;
        #[derive(Clone)] pub struct St { pub count: u64, pub name: String }
        pub fn bump(state: &Mutex<St>) {
            let mut s = state.lock().unwrap().clone();
            s.count = s.count + 1;
            state.lock().unwrap().count = s.count; //~ check_then_act
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        #[derive(Clone)] pub struct St { pub count: u64, pub day: u32 }
        pub fn bump(state: &Mutex<St>, day: u32) {
            let mut s = state.lock().unwrap().clone();
            if s.day != day { s.count = 0; }
            state.lock().unwrap().count = s.count + 1; //~ check_then_act
        }",
    );
}

#[test]
fn a_look_at_something_else_is_no_second_check() {
    assert_marked(
        "use std::{collections::HashMap, sync::Mutex};
        pub struct Acc { balance: u64, open: bool }
        pub struct Bank { m: Mutex<HashMap<u32, Acc>> }
        impl Bank {
            pub fn deposit(&self, id: u32, n: u64) {
                let before = self.m.lock().unwrap().get(&id).unwrap().balance;
                if let Some(a) = self.m.lock().unwrap().get_mut(&id).filter(|a| a.open) {
                    a.balance = before + n; //~ check_then_act
                }
            }
        }",
    );
    assert_marked(
        "use std::{collections::HashMap, sync::Mutex};
        pub struct S { m: Mutex<HashMap<u32, String>> }
        impl S {
            pub fn remove(&self, k: u32) { self.m.lock().unwrap().remove(&k); }
            pub fn dump(&self) {
                let keys: Vec<u32> = self.m.lock().unwrap().keys().cloned().collect();
                for k in keys {
                    let m = self.m.lock().unwrap();
                    let total = m.len();
                    let name = m.get(&k).unwrap(); //~ check_then_act
                    println!(\"{name} of {total}\");
                }
            }
        }",
    );
}

#[test]
fn an_unsafe_impl_vouches_for_all_that_its_type_holds() {
    assert_marked(
        "use std::{cell::UnsafeCell, cell::Cell, sync::{Arc, Mutex}};
        struct Shard { total: Mutex<u64>, hint: Cell<u32> }
        struct Inner { shards: Vec<Shard> }
        #[derive(Clone)] pub struct Db(Arc<Inner>);
        unsafe impl Send for Db {}
        unsafe impl Sync for Db {}
        impl Db {
            pub fn add(&self, i: usize, n: u64) {
                let shard = &self.0.shards[i];
                let before = *shard.total.lock().unwrap();
                *shard.total.lock().unwrap() = before + n; //~ check_then_act
            }
        }",
    );
}

#[test]
fn growth_after_the_loop_and_a_length_in_a_helper_tie_nothing() {
    assert_marked(
        "pub struct St { pub a: Vec<bool>, pub b: Vec<bool> }
        impl St {
            fn add(&mut self) { self.b.push(true); }
            fn describe(&self, i: usize) -> String { format!(\"{i}/{}\", self.a.len()) }
            pub fn x(&self) -> usize { let mut n = 0; for i in 0..self.a.len() { println!(\"{}\", self.describe(i)); if self.b[i] { n += 1; } } n } //~ mismatched_index
            pub fn y(&mut self) -> usize { let mut n = 0; for i in 0..self.a.len() { if self.b[i] { n += 1; } } if n == 0 { self.add(); } n } //~ mismatched_index
        }",
    );
}

#[test]
fn a_loop_over_another_list_replaces_only_some_placeholders() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub fn queues(count: usize, saved: Vec<(usize, Vec<u64>)>) -> Vec<Arc<Mutex<Vec<u64>>>> {
            let mut queues = vec![Arc::new(Mutex::new(Vec::new())); count]; //~ append_aliasing
            for (shard, jobs) in saved {
                queues[shard] = Arc::new(Mutex::new(jobs));
            }
            queues
        }",
    );
}

#[test]
fn peek_and_next_give_one_item() {
    assert_marked(
        "use std::sync::Mutex;
        pub fn f(items: &[Mutex<u32>]) {
            let mut it = items.iter().peekable();
            if let Some(first) = it.peek().copied() {
                let g = first.lock().unwrap();
                if *g > 0 {
                    let again = it.next().unwrap();
                    *again.lock().unwrap() -= 1; //~ double_lock
                }
            }
        }",
    );
}

#[test]
fn a_handle_that_is_put_back_is_not_given_up() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub struct B { items: Option<Arc<Mutex<Vec<u8>>>> }
        impl B {
            pub fn items(&mut self) -> Arc<Mutex<Vec<u8>>> {
                let h = self.items.take().unwrap_or_default();
                self.items.replace(h.clone());
                h //~ exposed_locked_collection
            }
        }",
    );
}
