//! The methods of a public trait that a library's users may implement.

use crate::support::markers::assert_marked;

#[test]
fn users_can_implement_it_whatever_the_library_does_itself() {
    let called = "//~ callback_under_lock";
    let shipped = "pub struct Mute; impl Listener for Mute { fn on(&self, _: &Door) {} }";
    for (method, rest, marker) in [
        ("fn on(&self, door: &Door);", "", called),
        ("fn on(&self, _door: &Door) {}", "", called),
        ("fn on(&self, door: &Door);", shipped, called),
        ("/// Runs with no lock held.\nfn on(&self, door: &Door);", "", called),
        ("/// Runs while the door is locked.\nfn on(&self, door: &Door);", "", ""),
    ] {
        assert_marked(&format!(
            "pub trait Listener {{
                {method}
            }}
            {rest}
            pub struct Door {{ listeners: std::sync::Mutex<Vec<Box<dyn Listener>>> }}
            impl Door {{
                pub fn add(&self, it: Box<dyn Listener>) {{ self.listeners.lock().unwrap().push(it) }}
                pub fn open(&self) {{
                    for listener in self.listeners.lock().unwrap().iter() {{
                        listener.on(self); {marker}
                    }}
                }}
            }}"
        ));
    }
}

#[test]
fn a_callback_cannot_call_a_value_that_is_borrowed_exclusively() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub struct Codec {
            state: Arc<Mutex<u8>>,
            on_error: Arc<Mutex<dyn FnMut(u8) + Send>>,
        }
        impl Codec {
            pub fn start(&mut self) {
                {
                    let mut state = self.state.lock().unwrap();
                    if *state != 0 {
                        (*self.on_error.lock().unwrap())(1); //~pedantic callback_under_lock
                        return;
                    }
                    *state = 1;
                }
                let (state, on_error) = (self.state.clone(), self.on_error.clone());
                std::thread::spawn(move || {
                    *state.lock().unwrap() = 2;
                    (*on_error.lock().unwrap())(2); //~pedantic callback_under_lock
                });
            }
            pub fn stop(&mut self) {
                *self.state.lock().unwrap() = 0;
            }
        }",
    );
}

#[test]
fn a_handle_that_others_have_is_not_held_exclusively() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub struct Counter {
            state: Arc<Mutex<u8>>,
            on_change: Box<dyn Fn(u8) + Send>,
        }
        impl Counter {
            pub fn new(state: Arc<Mutex<u8>>, on_change: Box<dyn Fn(u8) + Send>) -> Self {
                Self { state, on_change }
            }
            pub fn get(&self) -> u8 {
                *self.state.lock().unwrap()
            }
            pub fn bump(&mut self) {
                let mut state = self.state.lock().unwrap();
                *state += 1;
                let now = *state;
                (self.on_change)(now); //~ callback_under_lock
            }
        }",
    );
}

#[test]
fn a_destructor_that_locks_a_wrapper_of_another_type_is_no_way_back() {
    assert_marked(
        "use std::sync::{Arc, Mutex, MutexGuard};
        pub struct Checked<T> {
            inner: Mutex<T>,
            holder: Arc<Mutex<Option<u64>>>,
        }
        impl<T> Checked<T> {
            pub fn lock(&self) -> MutexGuard<'_, T> {
                *self.holder.lock().unwrap() = Some(1);
                self.inner.lock().unwrap()
            }
        }
        pub struct Hooks {
            all: Arc<Checked<Vec<Box<dyn Fn() + Send>>>>,
        }
        impl Hooks {
            pub fn add(&self, hook: Box<dyn Fn() + Send>) {
                self.all.lock().push(hook);
            }
            pub fn remove(&self, at: usize) {
                let mut all = self.all.lock();
                all.remove(at);
            }
        }
        pub struct Session {
            open: Arc<Checked<u32>>,
        }
        impl Session {
            pub fn new(open: Arc<Checked<u32>>) -> Self {
                Self { open }
            }
        }
        impl Drop for Session {
            fn drop(&mut self) {
                *self.open.lock() -= 1;
            }
        }",
    );
}
