use std::collections::VecDeque;
use std::ffi::{c_char, CString};
use std::ptr;

use shapes_core::util::put_u32;

extern "C" {
    fn set_title(text: *const u8, length: usize);
    fn run_program(arguments: *const *const c_char);
}

pub fn title(document: &str, modified: bool) {
    let mut title = String::from(document);
    let text = title.as_ptr();
    if modified {
        title.push_str(" (modified)");
    }
    unsafe { set_title(text, title.len()) }; //~ stale_buffer_pointer
}

pub fn short_title(document: &str) {
    let mut title = String::from(document);
    let text = title.as_ptr();
    title.pop();
    unsafe { set_title(text, title.len()) };
}

pub struct Encoder {
    out: Vec<u8>,
    index: Vec<usize>,
}

impl Encoder {
    fn field(&mut self, value: u32) {
        put_u32(&mut self.out, value);
    }

    pub fn record(&mut self, fields: &[u32]) {
        let count = self.out.as_mut_ptr();
        for value in fields {
            self.field(*value);
        }
        unsafe { count.write(fields.len() as u8) }; //~ stale_buffer_pointer
    }

    pub fn record_by_offset(&mut self, fields: &[u32]) {
        let at = self.out.len();
        self.out.push(0);
        for value in fields {
            self.field(*value);
        }
        unsafe { self.out.as_mut_ptr().add(at).write(fields.len() as u8) };
    }

    pub fn raw(&mut self, bytes: &[u8]) {
        let end = unsafe { self.out.as_mut_ptr().add(self.out.len()) };
        self.out.reserve(bytes.len());
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), end, bytes.len()) }; //~ stale_buffer_pointer
        unsafe { self.out.set_len(self.out.len() + bytes.len()) };
    }

    pub fn tagged(&mut self, bytes: &[u8]) {
        self.out.reserve(bytes.len() + 1);
        let tag = unsafe { self.out.as_mut_ptr().add(self.out.len()) };
        self.out.push(0);
        self.out.extend_from_slice(bytes);
        unsafe { tag.write(1) };
    }

    pub fn mark(&mut self) {
        let flags = self.out.as_mut_ptr();
        self.index.push(self.out.len());
        unsafe { *flags |= 1 };
    }

    pub fn pad(&mut self, length: usize) -> bool {
        let old = self.out.as_ptr();
        self.out.resize(length, 0);
        ptr::eq(old, self.out.as_ptr())
    }
}

pub struct Node {
    pub weight: u32,
}

pub struct Pool(Vec<Node>);

impl Pool {
    pub fn alloc(&mut self, weight: u32) -> *mut Node {
        self.0.push(Node { weight });
        self.0.last_mut().unwrap() as *mut Node //~ stale_buffer_pointer
    }
}

pub struct BoxedPool(Vec<Box<Node>>);

impl BoxedPool {
    pub fn alloc(&mut self, weight: u32) -> *mut Node {
        self.0.push(Box::new(Node { weight }));
        &mut **self.0.last_mut().unwrap() as *mut Node
    }
}

pub fn add_child(nodes: &mut Vec<Node>, parent: usize) {
    let parent: *mut Node = &mut nodes[parent];
    nodes.push(Node { weight: 1 });
    unsafe { (*parent).weight += 1 }; //~ stale_buffer_pointer
}

pub fn repeat_front(queue: &mut VecDeque<u32>) -> u32 {
    let front = &queue[0] as *const u32;
    queue.push_back(0);
    unsafe { front.read() } //~ stale_buffer_pointer
}

pub fn back_reference(window: &mut Vec<u8>, from: usize, length: usize) {
    let source = window.as_ptr();
    for step in 0..length {
        let byte = unsafe { *source.add(from + step) }; //~ stale_buffer_pointer
        window.push(byte);
    }
}

pub fn back_reference_renewed(window: &mut Vec<u8>, from: usize, length: usize) {
    for step in 0..length {
        let source = window.as_ptr();
        let byte = unsafe { *source.add(from + step) };
        window.push(byte);
    }
}

pub fn launch(arguments: &[CString]) {
    let mut pointers: Vec<*const c_char> = arguments.iter().map(|text| text.as_ptr()).collect();
    let table = pointers.as_ptr();
    pointers.push(ptr::null());
    unsafe { run_program(table) }; //~ stale_buffer_pointer
}

pub fn launch_owned(arguments: Vec<CString>) {
    let mut kept: Vec<CString> = Vec::new();
    let mut pointers = Vec::new();
    for argument in arguments {
        kept.push(argument);
        pointers.push(kept.last().unwrap().as_ptr());
    }
    pointers.push(ptr::null());
    unsafe { run_program(pointers.as_ptr()) };
}

pub fn stamp_or_extend(out: &mut Vec<u8>, more: &[u8]) {
    let first = out.as_mut_ptr();
    if out.is_empty() {
        out.extend_from_slice(more);
        return;
    }
    unsafe { *first = 0xff };
}
