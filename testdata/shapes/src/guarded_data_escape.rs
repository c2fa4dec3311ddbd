use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use atomic_refcell::AtomicRefCell;
use parking_lot::{MappedRwLockReadGuard, RwLock, RwLockReadGuard};
use shapes_core::prelude::*;
use shapes_core::util::prolong;

lazy_static::lazy_static! {
    static ref LOCALE: Mutex<String> = Mutex::new(String::from("en"));
}

pub fn set_locale(locale: &str) {
    *LOCALE.lock().unwrap() = locale.to_owned();
}

pub fn locale() -> &'static str {
    let current = LOCALE.lock().unwrap();
    unsafe { &*(current.as_str() as *const str) } //~ guarded_data_escape
}

pub struct Frame {
    pixels: RwLock<Vec<u32>>,
}

pub struct Scanline {
    pub start: *const u32,
    pub width: usize,
}

impl Frame {
    pub fn resize(&self, count: usize) {
        self.pixels.write().resize(count, 0);
    }

    pub fn pixels(&self) -> &[u32] {
        unsafe { &*self.pixels.data_ptr() } //~ guarded_data_escape
    }

    pub fn pixels_exclusive(&mut self) -> &[u32] {
        unsafe { &*self.pixels.data_ptr() }
    }

    /// # Safety
    /// Nothing may resize the frame while the result is in use.
    pub unsafe fn pixels_unchecked(&self) -> &[u32] {
        &*self.pixels.data_ptr()
    }

    pub fn scanline(&self, row: usize, width: usize) -> Scanline {
        let pixels = self.pixels.read();
        Scanline { start: pixels[row * width..].as_ptr(), width } //~ guarded_data_escape
    }

    pub fn row(&self, row: usize, width: usize) -> MappedRwLockReadGuard<'_, [u32]> {
        RwLockReadGuard::map(self.pixels.read(), |pixels| &pixels[row * width..][..width])
    }

    pub fn pinned(&self) -> (RwLockReadGuard<'_, Vec<u32>>, *const u32) {
        let pixels = self.pixels.read();
        let start = pixels.as_ptr();
        (pixels, start)
    }

    pub fn checksum(&self) -> u32 {
        let pixels = self.pixels.read();
        let view = unsafe { std::slice::from_raw_parts(pixels.as_ptr(), pixels.len()) };
        drop(pixels);
        view.iter().fold(0, |sum, pixel| sum ^ pixel) //~ guarded_data_escape
    }

    pub fn with_bytes<R>(&self, visit: impl FnOnce(&[u8]) -> R) -> R {
        let pixels = self.pixels.read();
        visit(unsafe { std::slice::from_raw_parts(pixels.as_ptr().cast(), pixels.len() * 4) })
    }

    pub fn trace(&self) {
        let start = self.pixels.read().as_ptr();
        println!("frame at {start:p}");
    }

    pub fn starts_at(&self, address: *const u32) -> bool {
        let start = self.pixels.read().as_ptr();
        std::ptr::eq(start, address)
    }
}

pub struct Column<T>(tokio::sync::RwLock<Vec<T>>);

impl<T> Column<T> {
    pub async fn push(&self, value: T) {
        self.0.write().await.push(value);
    }

    pub async fn values(&self) -> std::slice::Iter<'_, T> {
        let values = self.0.read().await;
        unsafe { mem::transmute(values.iter()) } //~ guarded_data_escape
    }
}

pub fn upload(staging: &Arc<spin::Mutex<Vec<u8>>>) -> JoinHandle<usize> {
    let staged = staging.lock();
    let bytes: &'static [u8] = unsafe { mem::transmute(staged.as_slice()) };
    thread::spawn(move || bytes.iter().filter(|byte| **byte != 0).count()) //~ guarded_data_escape
}

pub struct Reader<'a> {
    text: RwLockReadGuard<'a, String>,
}

impl<'a> Reader<'a> {
    pub fn text(&self) -> &'a str {
        unsafe { &*(self.text.as_str() as *const str) } //~ guarded_data_escape
    }

    pub fn bytes(&self) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.text.as_ptr(), self.text.len()) }
    }
}

pub struct Profile {
    nickname: Mutex<String>,
}

impl Profile {
    pub fn rename(&self, nickname: String) {
        *self.nickname.locked() = nickname;
    }

    pub fn nickname(&self) -> &str {
        let nickname = self.nickname.locked();
        unsafe { prolong(nickname.as_str()) } //~ guarded_data_escape
    }
}

/// Only grows, but the spans lie in the vector itself and move with it.
pub struct Spans {
    spans: AtomicRefCell<Vec<(u32, u32)>>,
}

impl Spans {
    pub fn add(&self, span: (u32, u32)) {
        self.spans.borrow_mut().push(span);
    }

    pub fn get(&self, index: usize) -> &(u32, u32) {
        let span: *const (u32, u32) = &self.spans.borrow()[index];
        unsafe { &*span } //~ guarded_data_escape
    }
}

pub struct Glyph {
    pub advance: u16,
}

/// Each glyph is boxed, but `evict_all` frees the boxes through `&self`.
pub struct GlyphCache {
    glyphs: FastMutex<HashMap<char, Box<Glyph>>>,
}

impl GlyphCache {
    pub fn evict_all(&self) {
        self.glyphs.lock().clear();
    }

    pub fn glyph(&self, letter: char) -> &Glyph {
        let mut glyphs = self.glyphs.lock();
        let glyph: *const Glyph = &**glyphs.entry(letter).or_insert(Box::new(Glyph { advance: 8 }));
        unsafe { &*glyph } //~ guarded_data_escape
    }
}

pub struct GlyphArena {
    glyphs: FastMutex<HashMap<char, Box<Glyph>>>,
}

impl GlyphArena {
    pub fn evict_all(&mut self) {
        self.glyphs.get_mut().clear();
    }

    pub fn glyph(&self, letter: char) -> &Glyph {
        let mut glyphs = self.glyphs.lock();
        let glyph: *const Glyph = &**glyphs.entry(letter).or_insert(Box::new(Glyph { advance: 8 }));
        unsafe { &*glyph }
    }
}

/// The reference is itself the locked value, and is copied out.
pub fn current_theme(theme: &Mutex<&'static str>) -> &'static str {
    *theme.lock().unwrap()
}
