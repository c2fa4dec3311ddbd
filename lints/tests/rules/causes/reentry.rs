//! Locks that are made re-entrant by hand.

use crate::support::markers::assert_marked;

#[test]
fn a_mark_of_the_thread_lets_a_nested_call_pass() {
    assert_marked(
        "use std::cell::Cell;
        use std::sync::Mutex;
        static ENGINE: Mutex<()> = Mutex::new(());
        thread_local! { static IS_INSIDE: Cell<bool> = const { Cell::new(false) }; }
        pub fn exclusively<R>(work: impl FnOnce() -> R) -> R {
            let was_inside = IS_INSIDE.with(|it| it.get());
            let turn = if was_inside { None } else { Some(ENGINE.lock().unwrap()) };
            IS_INSIDE.with(|it| it.set(true));
            let result = work(); //~pedantic callback_under_lock
            if turn.is_some() {
                IS_INSIDE.with(|it| it.set(false));
            }
            result
        }
        pub fn inner() -> u8 {
            exclusively(|| 1)
        }
        pub fn outer() -> u8 {
            exclusively(|| inner() + 1) //~pedantic double_lock
        }",
    );
    assert_marked(
        "use std::cell::Cell;
        use std::sync::Mutex;
        static ENGINE: Mutex<()> = Mutex::new(());
        thread_local! { static DEPTH: Cell<u32> = Cell::new(0); }
        pub fn exclusively<R>(work: impl FnOnce() -> R) -> R {
            if DEPTH.replace(1) > 0 {
                return work();
            }
            let _turn = ENGINE.lock().unwrap();
            let result = work(); //~pedantic callback_under_lock
            DEPTH.set(0);
            result
        }
        pub fn inner() -> u8 {
            exclusively(|| 1)
        }
        pub fn outer() -> u8 {
            exclusively(|| inner() + 1)
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        use std::thread::{self, ThreadId};
        pub struct Engine {
            turn: Mutex<()>,
            owner: Mutex<Option<ThreadId>>,
        }
        impl Engine {
            pub fn exclusively<R>(&self, work: impl FnOnce() -> R) -> R {
                let me = thread::current().id();
                if *self.owner.lock().unwrap() == Some(me) {
                    return work();
                }
                let _turn = self.turn.lock().unwrap();
                *self.owner.lock().unwrap() = Some(me);
                let result = work(); //~pedantic callback_under_lock
                *self.owner.lock().unwrap() = None;
                result
            }
            pub fn inner(&self) -> u8 {
                self.exclusively(|| 1)
            }
            pub fn outer(&self) -> u8 {
                self.exclusively(|| self.inner() + 1)
            }
        }",
    );
}

#[test]
fn a_setting_of_the_thread_does_not() {
    assert_marked(
        "use std::cell::Cell;
        use std::sync::Mutex;
        static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());
        thread_local! { static IS_VERBOSE: Cell<bool> = Cell::new(true); }
        pub fn mute() {
            IS_VERBOSE.set(false)
        }
        fn note(code: u8) {
            if IS_VERBOSE.get() {
                LOG.lock().unwrap().push(code);
            }
        }
        pub fn flush() {
            let mut log = LOG.lock().unwrap();
            note(1); //~ double_lock
            log.clear();
        }",
    );
}

#[test]
fn nor_does_a_buffer_or_a_cache_of_the_thread() {
    assert_marked(
        "use std::{cell::RefCell, collections::HashMap};
        thread_local! { static MEMO: RefCell<HashMap<u32, u32>> = RefCell::new(HashMap::new()); }
        pub fn square(n: u32) -> u32 {
            MEMO.with(|m| match m.borrow().get(&n) {
                Some(v) => *v,
                None => {
                    m.borrow_mut().insert(n, n * n); //~ double_lock
                    n * n
                }
            })
        }",
    );
    assert_marked(
        "use std::cell::RefCell;
        thread_local! { static IDS: RefCell<Vec<u32>> = RefCell::new(Vec::new()); }
        pub fn prune(dead: u32) {
            IDS.with(|ids| {
                for (i, id) in ids.borrow().iter().enumerate() {
                    if *id == dead {
                        ids.borrow_mut().remove(i); //~ mutation_during_iteration
                    }
                }
            })
        }",
    );
    assert_marked(
        "use std::cell::{Cell, RefCell};
        use std::sync::Mutex;
        static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());
        thread_local! { static CACHE: RefCell<Option<u8>> = RefCell::new(None); }
        fn note(code: u8) {
            if CACHE.with(|c| c.borrow().is_some()) {
                return;
            }
            let v = LOG.lock().unwrap().first().copied();
            CACHE.with(|c| *c.borrow_mut() = v);
        }
        pub fn flush() {
            let mut log = LOG.lock().unwrap();
            note(1); //~ double_lock
            log.clear();
        }",
    );
}
