use std::collections::VecDeque;
use std::fmt::Write;

extern "C" { fn emit(p: *const u8, n: usize); }
type Bytes = Vec<u8>;
pub struct Asm(Bytes);
impl Asm {
    fn byte(&mut self, b: u8) { self.0.push(b) }
    fn nop(&mut self) { self.byte(0x90) }
    fn peek(&self) -> usize { self.0.len() }
    pub fn patch(&mut self) {
        self.byte(0);
        let at = self.0.as_mut_ptr();
        self.nop();
        unsafe { at.write(1) } //~ stale_buffer_pointer
    }
    // ok: the helper does not grow it
    pub fn flush(&mut self) {
        let at = self.0.as_ptr();
        let n = self.peek();
        unsafe { emit(at, n) }
    }
}
pub fn banner(mut s: String, pid: u32) {
    let (p, n) = (s.as_ptr(), s.len());
    write!(s, " [{pid}]").unwrap();
    unsafe { emit(p, n) } //~ stale_buffer_pointer
}
pub fn weigh(q: &mut VecDeque<u32>, more: &[u32]) -> u32 {
    let Some(front) = q.front() else { return 0 };
    let head: *const u32 = front;
    let mut sum = 0;
    for m in more {
        sum += unsafe { *head }; //~ stale_buffer_pointer
        q.push_back(*m);
    }
    sum
}
pub trait Alloc { fn alloc(&mut self, v: u64) -> *mut u64; }
pub struct Slab { cells: Vec<u64> }
impl Alloc for Slab {
    fn alloc(&mut self, v: u64) -> *mut u64 {
        self.cells.push(v);
        self.cells.last_mut().unwrap() as *mut u64 //~ stale_buffer_pointer
    }
}
pub struct Boxes { cells: Vec<Box<u64>> }
impl Alloc for Boxes {
    // ok: the element's own allocation
    fn alloc(&mut self, v: u64) -> *mut u64 {
        self.cells.push(Box::new(v));
        &mut **self.cells.last_mut().unwrap() as *mut u64
    }
}
pub enum Op { Pad(usize), Keep }
pub fn frame(buf: &mut Bytes, op: Op) {
    let (p, n) = (buf.as_ptr(), buf.len());
    match op {
        Op::Pad(k) if k > 0 => buf.resize(n + k, 0),
        _ => {}
    }
    unsafe { emit(p, n) } //~ stale_buffer_pointer
}
pub fn packet(parts: &[&[u8]]) -> Bytes {
    let mut out = vec![0u8; 4];
    let length = out.as_mut_ptr().cast::<u32>();
    parts.iter().for_each(|p| out.extend_from_slice(p));
    unsafe { length.write_unaligned(out.len() as u32) }; //~ stale_buffer_pointer
    out
}
pub fn late_reserve(v: &mut Bytes) {
    let (p, n) = (v.as_ptr(), v.len());
    v.reserve(4096);
    unsafe { emit(p, n) } //~ stale_buffer_pointer
}
// ok: reserved first
pub fn early_reserve(v: &mut Bytes, tail: &[u8]) {
    v.reserve(tail.len());
    let p = v.as_ptr();
    v.extend_from_slice(tail);
    unsafe { emit(p, v.len()) }
}
// ok: taken again each round
pub fn stream(v: &mut Bytes, src: &[u8]) {
    let mut p = v.as_ptr();
    for b in src {
        unsafe { emit(p, v.len()) };
        v.push(*b);
        p = v.as_ptr();
    }
}
// ok: only compared
pub fn moved(s: &mut String) -> bool {
    let before = s.as_ptr();
    s.push_str("....");
    !std::ptr::eq(before, s.as_ptr())
}
// ok: the growing branch leaves
pub fn send_or_pad(v: &mut Bytes) {
    let p = v.as_ptr();
    if v.len() < 8 { v.resize(8, 0); return; }
    unsafe { emit(p, 8) }
}
// ok: the inner String stays put
pub fn first_arg(args: &mut Vec<String>) {
    let (p, n) = (args[0].as_ptr(), args[0].len());
    args.push("--".into());
    unsafe { emit(p, n) }
}
// ok: another instance grows
pub fn mirror(a: &Asm, b: &mut Asm) {
    let p = a.0.as_ptr();
    b.nop();
    unsafe { emit(p, a.0.len()) }
}
