use std::fmt::Write as _;
use std::io::{self, Read, Write};
use std::ptr::{self, NonNull};

const HEADER: usize = 4;

pub struct Packer {
    out: Vec<u8>,
    text: String,
}

struct Slot(*mut u8);

struct Patch {
    at: *mut u8,
    width: usize,
}

fn pad(out: &mut impl Write, width: usize) -> io::Result<()> {
    out.write_all(&vec![0; width])
}

fn pad_any(out: &mut dyn Write) -> io::Result<()> {
    write!(out, "    ")
}

impl Packer {
    pub fn new() -> Self {
        Self { out: Vec::with_capacity(512), text: String::with_capacity(64) }
    }

    fn field(&mut self, value: &str) -> io::Result<()> {
        write!(self.out, "{value};")
    }

    fn slot(&mut self, at: usize) -> *mut u8 {
        unsafe { self.out.as_mut_ptr().add(at) }
    }

    pub fn fields(&mut self, values: &[&str]) -> io::Result<()> {
        let count = self.out.as_mut_ptr();
        for value in values {
            self.field(value)?;
        }
        unsafe { count.write(values.len() as u8) }; //~ stale_buffer_pointer
        Ok(())
    }

    pub fn body(&mut self, source: &mut impl Read) -> io::Result<()> {
        self.out.reserve(HEADER);
        let length = self.out.as_mut_ptr();
        let read = source.read_to_end(&mut self.out)?;
        unsafe { *length = read as u8 }; //~ stale_buffer_pointer
        Ok(())
    }

    pub fn copied(&mut self, source: &mut impl Read) -> io::Result<()> {
        let length = self.out.as_mut_ptr();
        let read = io::copy(source, &mut self.out)?;
        unsafe { *length = read as u8 }; //~ stale_buffer_pointer
        Ok(())
    }

    pub fn padded(&mut self) -> io::Result<()> {
        let first = self.out.as_mut_ptr();
        pad(&mut self.out, 8)?;
        unsafe { *first = 1 }; //~ stale_buffer_pointer
        Ok(())
    }

    pub fn indented(&mut self) -> io::Result<()> {
        let first = self.out.as_mut_ptr();
        pad_any(&mut self.out)?;
        unsafe { *first = 1 }; //~ stale_buffer_pointer
        Ok(())
    }

    pub fn title(&mut self, number: u32) -> u8 {
        let first = self.text.as_ptr();
        let _ = write!(&mut self.text, "{number}");
        unsafe { *first } //~ stale_buffer_pointer
    }

    pub fn suffixed(&mut self, suffix: &str) -> u8 {
        let first = self.text.as_ptr();
        self.text += suffix;
        unsafe { *first } //~ stale_buffer_pointer
    }

    pub fn through_helper(&mut self, bytes: &[u8]) {
        let slot = self.slot(0);
        self.out.extend_from_slice(bytes);
        unsafe { *slot = 1 }; //~ stale_buffer_pointer
    }

    pub fn in_newtype(&mut self, bytes: &[u8]) {
        let slot = Slot(self.out.as_mut_ptr());
        self.out.extend_from_slice(bytes);
        unsafe { *slot.0 = 1 }; //~ stale_buffer_pointer
    }

    pub fn in_struct(&mut self, bytes: &[u8]) {
        let patch = Patch { at: self.out.as_mut_ptr(), width: 2 };
        self.out.extend_from_slice(bytes);
        unsafe { ptr::write_bytes(patch.at, 0, patch.width) }; //~ stale_buffer_pointer
    }

    pub fn if_wanted(&mut self, bytes: &[u8], is_wanted: bool) {
        let slot = is_wanted.then(|| self.out.as_mut_ptr());
        self.out.extend_from_slice(bytes);
        if let Some(slot) = slot {
            unsafe { *slot = 1 }; //~ stale_buffer_pointer
        }
    }

    pub fn or_null(&mut self, bytes: &[u8]) {
        let slot = if self.out.is_empty() { ptr::null_mut() } else { self.out.as_mut_ptr() };
        self.out.extend_from_slice(bytes);
        if !slot.is_null() {
            unsafe { *slot = 1 }; //~ stale_buffer_pointer
        }
    }

    pub fn non_null(&mut self, bytes: &[u8]) {
        let slot = NonNull::from(&mut self.out[0]);
        self.out.extend_from_slice(bytes);
        unsafe { *slot.as_ptr() = 1 }; //~ stale_buffer_pointer
    }

    pub fn last_byte(&mut self, bytes: &[u8]) {
        let slot = self.out.last_mut().map(|byte| byte as *mut u8);
        self.out.extend_from_slice(bytes);
        slot.into_iter().for_each(|slot| unsafe { *slot = 1 }); //~ stale_buffer_pointer
    }

    pub fn logged(&mut self, bytes: &[u8]) {
        println!("room for {}", self.out.capacity());
        let slot = self.out.as_mut_ptr();
        self.out.extend_from_slice(bytes);
        unsafe { *slot = 1 }; //~ stale_buffer_pointer
    }

    pub fn if_it_fits(&mut self, bytes: &[u8]) {
        if self.out.capacity() - self.out.len() < bytes.len() {
            return;
        }
        let slot = self.out.as_mut_ptr();
        self.out.extend_from_slice(bytes);
        unsafe { *slot = 1 };
    }

    pub fn reserved_for_another(&mut self, head: &[u8], tail: &[u8]) {
        self.out.reserve(head.len());
        let slot = self.out.as_mut_ptr();
        self.out.extend_from_slice(head);
        self.out.extend_from_slice(tail);
        unsafe { *slot = 1 }; //~ stale_buffer_pointer
    }

    pub fn reserved_for_both(&mut self, head: &[u8], tail: &[u8]) {
        let needed = head.len() + tail.len();
        self.out.reserve(needed);
        let slot = self.out.as_mut_ptr();
        self.out.extend_from_slice(head);
        self.out.extend_from_slice(tail);
        unsafe { *slot = 1 };
    }
}

pub fn guessed_room(body: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(64);
    out.push(0);
    let length = out.as_mut_ptr();
    out.extend_from_slice(body);
    unsafe { *length = body.len() as u8 }; //~ stale_buffer_pointer
    out
}

pub fn checked_room(body: &[u8]) -> Vec<u8> {
    assert!(body.len() < 64);
    let mut out = Vec::with_capacity(64);
    out.push(0);
    let length = out.as_mut_ptr();
    out.extend_from_slice(body);
    unsafe { *length = body.len() as u8 };
    out
}

pub fn room_for_each(values: &[u16]) -> Vec<u8> {
    let mut out = Vec::with_capacity(HEADER + 2 * values.len());
    out.extend_from_slice(&[0; HEADER]);
    let count = out.as_mut_ptr();
    for value in values {
        out.extend_from_slice(&value.to_be_bytes());
    }
    unsafe { *count = values.len() as u8 };
    out
}

pub fn room_for_some(values: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(16);
    out.push(0);
    let count = out.as_mut_ptr();
    for value in values {
        out.push(*value);
    }
    unsafe { *count = values.len() as u8 }; //~ stale_buffer_pointer
    out
}

pub fn fixed_fields(kind: u8, id: u32) -> Vec<u8> {
    let mut out = Vec::with_capacity(16);
    out.push(0);
    let count = out.as_mut_ptr();
    out.push(kind);
    out.extend_from_slice(&id.to_be_bytes());
    for _ in 0..4 {
        out.push(0);
    }
    unsafe { *count = 2 };
    out
}

pub fn previous(values: &[u32]) -> Vec<u32> {
    let mut sums = Vec::new();
    let mut last: *const u32 = ptr::null();
    for value in values {
        sums.push(*value);
        if !last.is_null() {
            println!("{}", unsafe { *last }); //~ stale_buffer_pointer
        }
        last = sums.last().unwrap();
    }
    sums
}

pub fn previous_before_growth(values: &[u32]) -> Vec<u32> {
    let mut sums = Vec::new();
    let mut last: *const u32 = ptr::null();
    for value in values {
        if !last.is_null() {
            println!("{}", unsafe { *last });
        }
        sums.push(*value);
        last = sums.last().unwrap();
    }
    sums
}

pub fn room_for_as_many(names: &[String]) -> Vec<u8> {
    let mut out = Vec::with_capacity(1 + names.len());
    let count = out.as_mut_ptr();
    for name in names {
        out.extend_from_slice(name.as_bytes());
    }
    unsafe { *count = names.len() as u8 }; //~ stale_buffer_pointer
    out
}

pub fn no_room_for_the_header(body: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(body.len());
    out.push(0);
    let length = out.as_mut_ptr();
    out.extend_from_slice(body);
    unsafe { *length = body.len() as u8 }; //~ stale_buffer_pointer
    out
}

pub fn taken_again(out: &mut Vec<u8>, body: &[u8]) {
    let mut first = out.as_mut_ptr();
    if !body.is_empty() {
        out.extend_from_slice(body);
        first = out.as_mut_ptr();
    }
    unsafe { *first = 1 };
}

pub trait Encode {
    fn encode(&self, out: &mut Vec<u8>);
}

impl Encode for u8 {
    fn encode(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }
}

impl Encode for () {
    fn encode(&self, _: &mut Vec<u8>) {}
}

pub fn framed(out: &mut Vec<u8>, body: &dyn Encode) {
    let first = out.as_mut_ptr();
    body.encode(out);
    unsafe { *first = 1 }; //~ stale_buffer_pointer
}
