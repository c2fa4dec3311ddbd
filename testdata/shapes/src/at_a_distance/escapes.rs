use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ptr::{self, NonNull};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, RwLock};
use std::{mem, slice, str, thread};

pub struct Entry {
    pub name: String,
    pub size: u32,
}

pub struct Archive {
    entries: Mutex<HashMap<u32, Entry>>,
    bytes: RwLock<Vec<u8>>,
    names: RefCell<Vec<String>>,
    last: Cell<*const u8>,
    fallback: String,
}

pub struct Bytes<'a>(pub &'a [u8]);

pub struct Page<'a> {
    pub number: usize,
    pub bytes: &'a [u8],
}

struct Raw(*const u8, usize);

unsafe impl Send for Raw {}

impl Raw {
    fn of(bytes: &[u8]) -> Self {
        Self(bytes.as_ptr(), bytes.len())
    }

    fn first(&self) -> u8 {
        if self.1 == 0 { 0 } else { unsafe { *self.0 } }
    }
}

unsafe fn detach<'a, T: ?Sized>(value: &T) -> &'a T {
    unsafe { &*(value as *const T) }
}

fn raw_parts(bytes: &[u8]) -> (*const u8, usize) {
    (bytes.as_ptr(), bytes.len())
}

impl Archive {
    pub fn replace(&self, id: u32, entry: Entry) {
        self.entries.lock().unwrap().insert(id, entry);
    }

    pub fn clear(&self) {
        self.bytes.write().unwrap().clear();
        self.names.borrow_mut().clear();
    }

    pub fn name(&self, id: u32) -> Option<&str> {
        let found = self.entries.lock().unwrap().get(&id).map(|it| it.name.as_str() as *const str);
        found.map(|name| unsafe { &*name }) //~ guarded_data_escape
    }

    pub fn name_address(&self, id: u32) -> Option<usize> {
        let found = self.entries.lock().unwrap().get(&id).map(|it| it.name.as_ptr());
        found.map(|name| name as usize)
    }

    pub fn name_or_fallback(&self, id: u32) -> &str {
        let entries = self.entries.lock().unwrap();
        let name = entries.get(&id).map(|entry| unsafe { detach(entry.name.as_str()) });
        name.unwrap_or_else(|| &self.fallback) //~ guarded_data_escape
    }

    pub fn size(&self, id: u32) -> u32 {
        let entry = self.entries.lock().unwrap().get(&id).map_or(ptr::null(), ptr::from_ref);
        if entry.is_null() { 0 } else { unsafe { (*entry).size } } //~ guarded_data_escape
    }

    pub fn entry(&self, id: u32) -> Option<&Entry> {
        let entry = self.entries.lock().unwrap().get(&id).map(NonNull::from)?;
        Some(unsafe { entry.as_ref() }) //~ guarded_data_escape
    }

    pub fn if_any(&self) -> Option<&[u8]> {
        let bytes = self.bytes.read().unwrap();
        let (start, length) = (bytes.as_ptr(), bytes.len());
        (length > 0).then(|| unsafe { slice::from_raw_parts(start, length) }) //~ guarded_data_escape
    }

    pub fn wrapped(&self) -> Bytes<'_> {
        let bytes = self.bytes.read().unwrap();
        Bytes(unsafe { mem::transmute::<&[u8], &[u8]>(&bytes[..]) }) //~ guarded_data_escape
    }

    pub fn page(&self, number: usize) -> Result<Page<'_>, String> {
        let bytes = self.bytes.read().map_err(|error| error.to_string())?;
        let all = unsafe { slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
        let bytes = all.chunks(16).nth(number).ok_or("no such page")?;
        Ok(Page { number, bytes }) //~ guarded_data_escape
    }

    pub fn halves(&self) -> (&[u8], &[u8]) {
        let bytes = self.bytes.read().unwrap();
        let all = unsafe { detach(bytes.as_slice()) };
        all.split_at(all.len() / 2) //~ guarded_data_escape
    }

    pub fn text(&self) -> &str {
        let (start, length) = raw_parts(&self.bytes.read().unwrap());
        unsafe { str::from_utf8_unchecked(slice::from_raw_parts(start, length)) } //~ guarded_data_escape
    }

    pub fn large(&self) -> impl Iterator<Item = &u8> {
        let bytes = self.bytes.read().unwrap();
        let all = unsafe { slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
        all.iter().filter(|byte| **byte > 127) //~ guarded_data_escape
    }

    pub fn doubled(&self) -> impl Iterator<Item = u32> + '_ {
        let bytes = self.bytes.read().unwrap();
        let all = unsafe { slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
        all.iter().map(|byte| u32::from(*byte) * 2) //~ guarded_data_escape
    }

    pub fn boxed(&self) -> Box<dyn Iterator<Item = &u8> + '_> {
        let bytes = self.bytes.read().unwrap();
        Box::new(unsafe { detach(&*bytes) }.iter()) //~ guarded_data_escape
    }

    pub fn large_copies(&self) -> impl Iterator<Item = u8> {
        let bytes = self.bytes.read().unwrap();
        let all = unsafe { slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
        let kept: Vec<u8> = all.iter().filter(|byte| **byte > 127).copied().collect();
        kept.into_iter()
    }

    pub fn all_names(&self) -> Vec<&str> {
        let names = self.names.borrow();
        names.iter().map(|name| unsafe { detach(name.as_str()) }).collect() //~ guarded_data_escape
    }

    pub fn short_names(&self) -> Vec<&str> {
        let mut short = Vec::new();
        for name in self.names.borrow().iter().filter(|name| name.len() < 8) {
            short.push(unsafe { &*(name.as_str() as *const str) });
        }
        short //~ guarded_data_escape
    }

    pub fn total(&self) -> u32 {
        let mut starts = Vec::new();
        {
            let entries = self.entries.lock().unwrap();
            for entry in entries.values() {
                starts.push(entry as *const Entry);
            }
        }
        starts.iter().map(|entry| unsafe { (**entry).size }).sum() //~ guarded_data_escape
    }

    pub fn total_under_lock(&self) -> u32 {
        let mut starts = Vec::new();
        let entries = self.entries.lock().unwrap();
        for entry in entries.values() {
            starts.push(entry as *const Entry);
        }
        starts.iter().map(|entry| unsafe { (**entry).size }).sum()
    }

    pub fn remember(&self) {
        let bytes = self.bytes.read().unwrap();
        self.last.set(bytes.as_ptr()); //~ guarded_data_escape
    }

    pub fn first_after_release(&self) -> u8 {
        let raw = {
            let bytes = self.bytes.read().unwrap();
            Raw(bytes.as_ptr(), bytes.len())
        };
        unsafe { *raw.0 } //~ guarded_data_escape
    }

    pub fn larger(&self) -> &u8 {
        let bytes = self.bytes.read().unwrap();
        let larger: *const u8 = if bytes[0] > bytes[1] { ptr::from_ref(&bytes[0]) } else { ptr::from_ref(&bytes[1]) };
        unsafe { &*larger } //~ guarded_data_escape
    }

    pub fn first_name(&self) -> Option<Cow<'_, str>> {
        let names = self.names.borrow();
        let name = unsafe { detach(names.first()?.as_str()) };
        Some(Cow::Borrowed(name.strip_prefix('#')?)) //~ guarded_data_escape
    }

    pub fn offer(&self, readers: &Sender<&'static [u8]>) {
        let bytes = self.bytes.read().unwrap();
        let _ = readers.send(unsafe { detach(bytes.as_slice()) }); //~ guarded_data_escape
    }

    pub fn copy_into(&self, out: &mut Vec<u8>) -> Vec<u8> {
        let bytes = self.bytes.read().unwrap();
        let all = unsafe { detach(bytes.as_slice()) };
        let mut copy = Vec::new();
        copy.extend_from_slice(all);
        out.extend(all);
        copy
    }

    pub fn first_or_zero(&self) -> u8 {
        let bytes = self.bytes.read().unwrap();
        bytes.first().map(ptr::from_ref).map(|first| unsafe { *first }).unwrap_or(0)
    }

    pub fn print_address(&self) {
        let first = self.bytes.read().unwrap().first().map(ptr::from_ref);
        println!("{first:?} {}", first.is_some());
    }

    fn with_bytes<R>(&self, visit: impl FnOnce(&[u8]) -> R) -> R {
        visit(&self.bytes.read().unwrap())
    }

    pub fn first_through_closure(&self) -> u8 {
        let start = self.with_bytes(|bytes| bytes.as_ptr());
        unsafe { *start } //~ guarded_data_escape
    }
}

pub fn first_on_thread(bytes: &Arc<RwLock<Vec<u8>>>) -> thread::JoinHandle<u8> {
    let bytes = bytes.read().unwrap();
    let raw = Raw(bytes.as_ptr(), bytes.len());
    thread::spawn(move || raw.first()) //~ guarded_data_escape
}

pub fn first_of_released(bytes: &RwLock<Vec<u8>>) -> u8 {
    let raw = Raw::of(&bytes.read().unwrap());
    raw.first() //~ guarded_data_escape
}

pub fn first_of_locked(bytes: &RwLock<Vec<u8>>) -> u8 {
    let bytes = bytes.read().unwrap();
    Raw::of(&bytes).first()
}

pub struct Pinned<'a> {
    pub text: NonNull<str>,
    pub guard: std::cell::Ref<'a, String>,
}

impl<'a> Pinned<'a> {
    pub fn first_line(&self) -> Option<&'a str> {
        unsafe { self.text.as_ref() }.lines().next() //~ guarded_data_escape
    }

    pub fn last_line(&self) -> Option<&str> {
        unsafe { self.text.as_ref() }.lines().last()
    }
}

pub struct Session {
    token: [u8; 16],
    requests: u64,
}

pub fn count_request(session: &RefCell<Session>) {
    session.borrow_mut().requests += 1;
}

pub fn token(session: &RefCell<Session>) -> *const [u8; 16] {
    let session = session.borrow();
    &session.token
}
