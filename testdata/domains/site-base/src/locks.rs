use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub type Ptr<T> = Rc<RefCell<T>>;

#[derive(Default, Debug)]
pub struct Latch<T> {
    label: &'static str,
    inner: Mutex<T>,
}

impl<T> Latch<T> {
    pub fn enter(&self) -> MutexGuard<'_, T> {
        match self.inner.lock() {
            Ok(guard) => guard,
            Err(poisoned) => {
                eprintln!("{} was poisoned", self.label);
                poisoned.into_inner()
            }
        }
    }
}

pub trait RwExt<T> {
    fn rl(&self) -> RwLockReadGuard<'_, T>;
    fn wl(&self) -> RwLockWriteGuard<'_, T>;
}

impl<T> RwExt<T> for RwLock<T> {
    fn rl(&self) -> RwLockReadGuard<'_, T> {
        self.read().expect("poisoned")
    }

    fn wl(&self) -> RwLockWriteGuard<'_, T> {
        self.write().expect("poisoned")
    }
}
