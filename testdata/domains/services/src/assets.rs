use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::ptr::NonNull;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, RwLock};

use site_base::{Error, Latch, Result, RwExt, note};

static SEARCH_ROOT: LazyLock<RwLock<PathBuf>> = LazyLock::new(|| RwLock::new(PathBuf::from(".")));

pub fn change_root(root: &Path) -> Result<()> {
    if !root.is_absolute() {
        return Err(Error::Invalid(root.display().to_string()));
    }
    *SEARCH_ROOT.write()? = root.to_path_buf();
    Ok(())
}

pub fn search_root() -> Result<&'static Path> {
    let root = SEARCH_ROOT.read()?;
    if root.as_os_str().is_empty() {
        return Err(Error::Missing("search root".into()));
    }
    let path: &Path = root.as_path();
    let path = unsafe { std::mem::transmute::<&Path, &'static Path>(path) };
    Ok(path) //~ guarded_data_escape
}

#[derive(Default)]
struct Atlas {
    texels: Vec<u8>,
    regions: HashMap<String, (usize, usize)>,
}

#[derive(Default)]
pub struct Textures {
    atlas: Arc<Latch<Atlas>>,
}

impl Textures {
    pub fn load(&self, name: &str, texels: &[u8]) {
        let mut atlas = self.atlas.enter();
        let start = atlas.texels.len();
        atlas.texels.extend_from_slice(texels);
        atlas.regions.insert(name.to_string(), (start, texels.len()));
    }

    pub fn region(&self, name: &str) -> Option<&[u8]> {
        let atlas = self.atlas.enter();
        let &(start, length) = atlas.regions.get(name)?;
        if start + length > atlas.texels.len() {
            note!("region {name} is out of bounds");
            return None;
        }
        let base = atlas.texels.as_ptr();
        Some(unsafe { std::slice::from_raw_parts(base.add(start), length) }) //~ guarded_data_escape
    }

    pub fn average(&self, name: &str) -> Option<u8> {
        let (base, length) = {
            let atlas = self.atlas.enter();
            let (start, length) = *atlas.regions.get(name)?;
            (atlas.texels[start..].as_ptr(), length)
        };
        let mut sum = 0usize;
        for offset in 0..length {
            sum += unsafe { *base.add(offset) } as usize; //~ guarded_data_escape
        }
        sum.checked_div(length).map(|mean| mean as u8)
    }

    pub fn region_words(&self, name: &str) -> Vec<u16> {
        let atlas = self.atlas.enter();
        let Some(&(start, length)) = atlas.regions.get(name) else { return Vec::new() };
        let base = atlas.texels[start..].as_ptr().cast::<u16>();
        let mut words = Vec::with_capacity(length / 2);
        for i in 0..length / 2 {
            words.push(unsafe { base.add(i).read_unaligned() });
        }
        drop(atlas);
        words
    }

    pub fn is_aligned(&self, to: usize) -> bool {
        let base = self.atlas.enter().texels.as_ptr();
        let address = base as usize;
        note!("atlas at {address:#x}");
        address % to == 0
    }
}

pub struct Material {
    pub roughness: f32,
}

pub struct Materials {
    by_id: RwLock<BTreeMap<u32, Material>>,
}

pub struct DrawCall {
    pub material: Option<NonNull<Material>>,
    pub triangles: u32,
}

impl Materials {
    pub fn unload(&self, id: u32) -> bool {
        self.by_id.wl().remove(&id).is_some()
    }

    pub fn bind(&self, call: &mut DrawCall, id: u32) -> Result<()> {
        if call.triangles == 0 {
            return Ok(());
        }
        let table = self.by_id.rl();
        match table.get(&id) {
            Some(material) => {
                call.material = NonNull::new(material as *const Material as *mut Material); //~ guarded_data_escape
                Ok(())
            }
            None => Err(Error::Missing(format!("material {id}"))),
        }
    }

    /// # Safety
    /// No material may be unloaded while the reference is in use.
    pub unsafe fn peek(&self, id: u32) -> Option<&Material> {
        let table = self.by_id.rl();
        table.get(&id).map(|material| unsafe { &*(material as *const Material) })
    }
}

pub struct Script {
    source: RefCell<String>,
}

impl Script {
    pub fn reload(&self, text: &str) {
        self.source.replace(text.to_string());
    }

    pub fn statements(&self) -> impl Iterator<Item = &str> + '_ {
        let source: &String = unsafe { &*self.source.as_ptr() };
        source.split(';').map(str::trim).filter(|statement| !statement.is_empty()) //~ guarded_data_escape
    }
}

pub struct Sound {
    samples: Mutex<Vec<i16>>,
}

pub struct Playback<'a> {
    cursor: *const i16,
    remaining: usize,
    _samples: MutexGuard<'a, Vec<i16>>,
}

impl Sound {
    pub fn play_from(&self, offset: usize) -> Result<Playback<'_>> {
        let samples = self.samples.lock()?;
        let remaining =
            samples.len().checked_sub(offset).ok_or(Error::Invalid("past the end".into()))?;
        let cursor = unsafe { samples.as_ptr().add(offset) };
        Ok(Playback { cursor, remaining, _samples: samples })
    }
}

impl Playback<'_> {
    pub fn rest(&self) -> &[i16] {
        unsafe { std::slice::from_raw_parts(self.cursor, self.remaining) }
    }
}

#[derive(Default)]
pub struct Sources {
    files: RefCell<Vec<String>>,
}

impl Sources {
    pub fn keep(&self, path: &Path) -> Result<&str> {
        let text = std::fs::read_to_string(path)?;
        let mut files = self.files.borrow_mut();
        let index = files.len();
        files.push(text);
        let kept = files[index].as_str() as *const str;
        Ok(unsafe { &*kept })
    }
}
