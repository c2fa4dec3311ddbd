use std::cell::UnsafeCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use site_base::{Error, Result, RwExt, note};

pub struct Extent {
    pub length: u64,
    tail: AtomicU64,
    pins: AtomicI64,
    touched: AtomicBool,
    holes: Mutex<Vec<(u64, u64)>>,
}

pub struct Volume {
    extents: Arc<RwLock<BTreeMap<u64, Extent>>>,
}

impl Extent {
    fn unpin(&self) -> i64 {
        let left = self.pins.load(Ordering::Acquire) - 1;
        self.pins.store(left, Ordering::Release);
        left
    }
}

impl Volume {
    pub fn allocate(&self, bytes: u64) -> Result<(u64, u64)> {
        let extents = self.extents.read()?;
        for (id, extent) in extents.iter().rev() {
            let offset = extent.tail.load(Ordering::Acquire);
            if offset + bytes > extent.length {
                note!("extent {id} is full");
                continue;
            }
            extent.tail.store(offset + bytes, Ordering::Release); //~ write_under_read_lock
            return Ok((*id, offset));
        }
        Err(Error::Missing("free space".into()))
    }

    pub fn finish_read(&self, id: u64) -> Result<bool> {
        let extents = self.extents.rl();
        let Some(extent) = extents.get(&id) else {
            return Err(Error::Missing(format!("extent {id}")));
        };
        let idle = extent.unpin() == 0; //~ write_under_read_lock
        Ok(idle)
    }

    pub fn begin_read(&self, id: u64) -> Option<u64> {
        let extents = self.extents.rl();
        let extent = extents.get(&id)?;
        let readable = extent.tail.load(Ordering::Acquire);
        extent.pins.fetch_add(1, Ordering::AcqRel);
        extent.touched.store(true, Ordering::Relaxed);
        Some(readable)
    }

    pub fn punch(&self, id: u64, hole: (u64, u64)) -> Result<()> {
        let extents = self.extents.read()?;
        if let Some(extent) = extents.get(&id) {
            let mut holes = extent.holes.lock()?.clone();
            holes.retain(|(start, _)| *start < hole.0 || *start >= hole.0 + hole.1);
            holes.push(hole);
            *extent.holes.lock()? = holes; //~ write_under_read_lock
        }
        Ok(())
    }

    pub fn fill(&self, id: u64, offset: u64) -> Result<usize> {
        let extents = self.extents.read()?;
        let extent = extents.get(&id).ok_or(Error::Missing("extent".into()))?;
        let mut holes = extent.holes.lock()?;
        let before = holes.len();
        holes.retain(|(start, _)| *start != offset);
        Ok(before - holes.len())
    }

    pub fn trim(&self, bytes: u64) {
        let extents = self.extents.rl();
        for extent in extents.values() {
            let _ = extent.tail.fetch_update(Ordering::AcqRel, Ordering::Acquire, |tail| {
                tail.checked_sub(bytes)
            });
        }
    }

    pub fn align_tails(&self, to: u64) {
        let extents = self.extents.wl();
        for extent in extents.values() {
            let tail = extent.tail.load(Ordering::Relaxed);
            extent.tail.store(tail.next_multiple_of(to).min(extent.length), Ordering::Relaxed);
        }
    }
}

pub struct Directory {
    gate: parking_lot::RwLock<()>,
    inodes: UnsafeCell<HashMap<String, (u64, u64)>>,
}

unsafe impl Sync for Directory {}

impl Directory {
    unsafe fn table(&self) -> &mut HashMap<String, (u64, u64)> {
        unsafe { &mut *self.inodes.get() }
    }

    pub fn create(&self, name: &str, inode: u64, expires: u64) {
        let _gate = self.gate.write();
        unsafe { self.table() }.insert(name.to_string(), (inode, expires));
    }

    pub fn resolve(&self, name: &str, now: u64) -> Option<u64> {
        let _gate = self.gate.read();
        let (inode, expires) = *unsafe { &*self.inodes.get() }.get(name)?;
        if expires <= now {
            note!("{name} has expired");
            unsafe { self.table() }.remove(name); //~ write_under_read_lock
            return None;
        }
        Some(inode)
    }

    pub fn names(&self, prefix: &str) -> Vec<String> {
        let _gate = self.gate.read();
        let inodes = unsafe { &*self.inodes.get() };
        let mut names = Vec::new();
        for name in inodes.keys().filter(|name| name.starts_with(prefix)) {
            names.push(name.clone());
        }
        names
    }
}

pub struct Mapping {
    block: parking_lot::RwLock<Box<[u8]>>,
}

impl Mapping {
    pub fn write_at(&self, offset: usize, data: &[u8]) -> Result<usize> {
        let block = self.block.read();
        let end = offset.checked_add(data.len()).filter(|end| *end <= block.len());
        let Some(end) = end else { return Err(Error::Invalid("out of range".into())) };
        unsafe {
            let target = block.as_ptr().add(offset) as *mut u8;
            std::ptr::copy_nonoverlapping(data.as_ptr(), target, data.len()); //~ write_under_read_lock
        }
        Ok(end)
    }
}
