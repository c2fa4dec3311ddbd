use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, RwLock};

pub trait Source { fn bytes(&self) -> &[u8]; }
pub struct Blob(RwLock<Vec<u8>>);
impl Source for Blob {
    fn bytes(&self) -> &[u8] {
        let Ok(g) = self.0.read() else { return &[] };
        unsafe { std::slice::from_raw_parts(g.as_ptr(), g.len()) } //~ guarded_data_escape
    }
}
impl Blob {
    pub fn clear(&self) { self.0.write().unwrap().clear() }
    // ok: copied under the guard
    pub fn words(&self) -> Vec<i8> {
        let g = self.0.read().unwrap();
        let view = unsafe { std::slice::from_raw_parts(g.as_ptr().cast::<i8>(), g.len()) };
        view.to_vec()
    }
    // ok: an integer
    pub fn misalignment(&self) -> usize {
        let p = self.0.read().unwrap().as_ptr();
        p as usize % 64
    }
    pub fn magic(&self) -> u8 {
        let p = {
            let g = self.0.read().unwrap();
            assert!(!g.is_empty());
            g.as_ptr()
        };
        unsafe { *p } //~ guarded_data_escape
    }
}

thread_local!(static LOCALE: RefCell<String> = RefCell::new(String::new()));
pub fn set_locale(s: &str) { LOCALE.with(|l| *l.borrow_mut() = s.to_owned()) }
pub fn locale() -> &'static str {
    LOCALE.with(|l| unsafe { std::mem::transmute::<&str, &'static str>(l.borrow().as_str()) }) //~ guarded_data_escape
}

type Table = parking_lot::Mutex<HashMap<u32, String>>;
pub struct Hosts { table: Table }
impl Hosts {
    pub fn forget(&self, id: u32) { self.table.lock().remove(&id); }
    pub fn names(&self) -> impl Iterator<Item = &String> {
        unsafe { &*self.table.data_ptr() }.values() //~ guarded_data_escape
    }
    // ok: exclusive receiver
    pub fn first_name(&mut self) -> Option<&String> { unsafe { &*self.table.data_ptr() }.values().next() }
    // ok: unsafe fn
    /// # Safety
    /// Nothing may change the table while the result lives.
    pub unsafe fn name_unguarded(&self, id: u32) -> Option<&String> { unsafe { &*self.table.data_ptr() }.get(&id) }
    // ok: only compared
    pub fn same(&self, other: &Self) -> bool { std::ptr::eq(self.table.data_ptr(), other.table.data_ptr()) }
}

pub enum Text { Fixed(&'static str), Live(RefCell<String>) }
impl Text {
    pub fn as_str(&self) -> &str {
        match self {
            Text::Fixed(s) => s,
            Text::Live(cell) => unsafe { (*cell.as_ptr()).as_str() }, //~ guarded_data_escape
        }
    }
}

static IRQS: spin::Mutex<Vec<u16>> = spin::Mutex::new(Vec::new());
pub fn reset_irqs(v: Vec<u16>) { *IRQS.lock() = v }
pub fn irq(i: usize) -> Option<&'static u16> {
    IRQS.lock().get(i).map(|r| unsafe { &*(r as *const u16) }) //~ guarded_data_escape
}
// ok: Copy value read under the guard
pub fn irq_number(i: usize) -> Option<u16> {
    let g = IRQS.lock();
    g.get(i).map(|r| unsafe { *(r as *const u16) })
}

pub struct Lease<'a>(MutexGuard<'a, String>);
impl<'a> Lease<'a> {
    pub fn text(&self) -> &'a str {
        unsafe { &*(self.0.as_str() as *const str) } //~ guarded_data_escape
    }
}
pub struct Line<'a> { _guard: MutexGuard<'a, String>, text: *const str }
impl<'a> Line<'a> {
    // ok: the guard travels along
    pub fn open(m: &'a Mutex<String>) -> Self {
        let g = m.lock().unwrap();
        let text = g.trim() as *const str;
        Line { _guard: g, text }
    }
    pub fn text(&self) -> &str { unsafe { &*self.text } }
}

pub struct Symbols(RefCell<Vec<Box<str>>>);
impl Symbols {
    // ok: own allocation, add-only
    pub fn intern(&self, s: &str) -> &str {
        let mut all = self.0.borrow_mut();
        all.push(s.into());
        let p: *const str = &**all.last().unwrap();
        unsafe { &*p }
    }
}
