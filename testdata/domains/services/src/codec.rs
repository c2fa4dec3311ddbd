use std::ffi::c_void;

use site_base::{Error, Result, note};

#[repr(C)]
pub struct IoSlice {
    base: *const c_void,
    length: usize,
}

unsafe extern "C" {
    fn gather_write(slices: *const IoSlice, count: usize) -> isize;
    fn inflate_into(out: *mut u8, room: usize) -> usize;
}

#[derive(Default)]
pub struct Muxer {
    bytes: Vec<u8>,
    boxes: usize,
}

impl Muxer {
    fn put_text(&mut self, text: &str) {
        self.bytes.extend(text.bytes());
        self.bytes.push(0);
    }

    pub fn write_box(&mut self, kind: [u8; 4], tags: &[(&str, &str)]) -> Result<()> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&[0; 4]);
        self.bytes.extend_from_slice(&kind);
        let size_field = self.bytes[start..].as_mut_ptr() as *mut u32;
        for (key, value) in tags {
            if key.is_empty() {
                return Err(Error::Invalid("empty tag".into()));
            }
            self.put_text(key);
            self.put_text(value);
        }
        let size = (self.bytes.len() - start) as u32;
        unsafe { size_field.write_unaligned(size.to_be()) }; //~ stale_buffer_pointer
        self.boxes += 1;
        Ok(())
    }

    pub fn write_free_box(&mut self, padding: usize) {
        let start = self.bytes.len();
        self.bytes.resize(start + 8 + padding, 0);
        let header = unsafe { self.bytes.as_mut_ptr().add(start) };
        self.boxes += 1;
        unsafe {
            header.cast::<u32>().write_unaligned((padding as u32 + 8).to_be());
            header.add(4).copy_from(b"free".as_ptr(), 4);
        }
        self.bytes.push(0);
    }

    pub fn claim(&mut self, length: usize) -> Result<*mut u8> {
        if length > 1 << 20 {
            return Err(Error::Invalid(format!("{length} bytes")));
        }
        let start = self.bytes.len();
        self.bytes.resize(start + length, 0);
        Ok(unsafe { self.bytes.as_mut_ptr().add(start) }) //~ stale_buffer_pointer
    }

    pub fn append_sample(&mut self, sample: &[u8]) {
        let before = self.bytes.as_ptr();
        self.bytes.extend_from_slice(sample);
        if before != self.bytes.as_ptr() {
            note!("grew to {} bytes", self.bytes.capacity());
        }
    }
}

pub fn inflate_all(hint: usize) -> Vec<u8> {
    let mut out = vec![0u8; hint.max(64)];
    let base = out.as_mut_ptr();
    let mut filled = 0;
    loop {
        let room = out.len() - filled;
        let written = unsafe { inflate_into(base.add(filled), room) }; //~ stale_buffer_pointer
        filled += written;
        if written < room {
            break;
        }
        out.resize(out.len() * 2, 0);
    }
    out.truncate(filled);
    out
}

pub fn inflate_bounded(hint: usize, limit: usize) -> Option<Vec<u8>> {
    let mut out = vec![0u8; hint.max(64)];
    let mut base = out.as_mut_ptr();
    let mut filled = 0;
    while filled < limit {
        let room = out.len() - filled;
        let written = unsafe { inflate_into(base.add(filled), room) };
        filled += written;
        if written < room {
            out.truncate(filled);
            return Some(out);
        }
        out.resize(out.len() * 2, 0);
        base = out.as_mut_ptr();
    }
    None
}

pub fn send_packets(packets: &[&[u8]]) -> isize {
    let mut headers: Vec<[u8; 2]> = Vec::new();
    let mut slices = Vec::new();
    for packet in packets.iter().filter(|packet| !packet.is_empty()) {
        headers.push((packet.len() as u16).to_be_bytes());
        let header = &headers[headers.len() - 1] as *const [u8; 2]; //~ stale_buffer_pointer
        slices.push(IoSlice { base: header.cast(), length: 2 });
        slices.push(IoSlice { base: packet.as_ptr().cast(), length: packet.len() });
    }
    unsafe { gather_write(slices.as_ptr(), slices.len()) }
}

pub fn send_lengths(packets: &[&[u8]]) -> isize {
    let mut lengths: Vec<u32> = Vec::with_capacity(packets.len());
    let mut slices = Vec::new();
    for (i, packet) in packets.iter().enumerate() {
        lengths.push(packet.len() as u32);
        slices.push(IoSlice { base: &lengths[i] as *const u32 as *const c_void, length: 4 });
    }
    unsafe { gather_write(slices.as_ptr(), slices.len()) }
}

pub fn send_cues(cues: &[(u32, &str)]) -> isize {
    let mut rendered: Vec<Vec<u8>> = Vec::new();
    let mut slices = Vec::new();
    for (at, text) in cues {
        rendered.push(format!("{at} {text}\n").into_bytes());
        let line = &rendered[rendered.len() - 1];
        slices.push(IoSlice { base: line.as_ptr().cast(), length: line.len() });
    }
    unsafe { gather_write(slices.as_ptr(), slices.len()) }
}

pub fn send_subtitle(speaker: Option<&str>, mut line: String) -> isize {
    line = line.trim().to_string();
    let text = line.as_ptr();
    if let Some(speaker) = speaker {
        line.insert_str(0, speaker);
    }
    line += "\n";
    let slice = IoSlice { base: text as *const c_void, length: line.len() };
    unsafe { gather_write(&slice, 1) } //~ stale_buffer_pointer
}
