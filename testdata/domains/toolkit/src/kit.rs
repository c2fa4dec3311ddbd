use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

pub type Shared<T> = Arc<parking_lot::RwLock<T>>;

pub trait Unpoisoned<T> {
    fn grab(&self) -> MutexGuard<'_, T>;
}
impl<T> Unpoisoned<T> for Mutex<T> {
    fn grab(&self) -> MutexGuard<'_, T> {
        self.lock().unwrap_or_else(|e| e.into_inner())
    }
}

pub struct Protected<T>(Mutex<T>);
impl<T> Protected<T> {
    pub fn with<R>(&self, f: impl FnOnce(&mut T) -> R) -> R {
        f(&mut self.0.grab())
    }
}

pub struct Latch<T> { busy: AtomicBool, value: UnsafeCell<T> }
unsafe impl<T: Send> Sync for Latch<T> {}
pub struct LatchGuard<'a, T>(&'a Latch<T>, std::marker::PhantomData<&'a mut T>);
impl<T> Latch<T> {
    pub fn acquire(&self) -> LatchGuard<'_, T> {
        while self.busy.swap(true, Ordering::Acquire) {
            std::hint::spin_loop();
        }
        LatchGuard(self, std::marker::PhantomData)
    }
}
impl<T> Deref for LatchGuard<'_, T> {
    type Target = T;
    fn deref(&self) -> &T { unsafe { &*self.0.value.get() } }
}
impl<T> DerefMut for LatchGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T { unsafe { &mut *self.0.value.get() } }
}
impl<T> Drop for LatchGuard<'_, T> {
    fn drop(&mut self) { self.0.busy.store(false, Ordering::Release); }
}

pub struct Roster(parking_lot::RwLock<Vec<u32>>);
impl Roster {
    pub fn visit(&self, mut f: impl FnMut(u32)) {
        for id in self.0.read().iter() {
            f(*id);
        }
    }
    pub fn enrol(&self, id: u32) { self.0.write().push(id); }
    pub fn ids(&self) -> Vec<u32> { self.0.read().clone() }
}

pub fn background(name: &str, job: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().name(name.into()).spawn(job).expect("no threads left");
}

pub fn save(text: &str) -> std::io::Result<()> {
    std::fs::write("spool.txt", text)
}
