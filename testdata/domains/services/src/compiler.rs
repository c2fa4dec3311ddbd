use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use site_base::stock::{Dock, Pallet};
use site_base::{Error, Latch, Ptr, Result, note};

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub line: u32,
    pub text: String,
}

pub struct Session {
    errors: Mutex<Vec<Diagnostic>>,
    warnings: Latch<Vec<Diagnostic>>,
    include_dirs: Arc<Mutex<Vec<String>>>,
}

impl Session {
    pub fn diagnostics(&self, with_warnings: bool, from_line: u32) -> Result<Vec<Diagnostic>> {
        let mut all: Vec<Diagnostic> = self.errors.lock()?.iter().cloned().collect();
        if with_warnings {
            let mut warnings = self.warnings.enter();
            note!("{} warnings", warnings.len());
            all.append(&mut warnings); //~ append_aliasing
        }
        all.retain(|diagnostic| diagnostic.line >= from_line);
        Ok(all)
    }

    pub fn flush_warnings(&self, into: &mut Vec<Diagnostic>) -> usize {
        let mut warnings = self.warnings.enter();
        let moved = warnings.len();
        into.append(&mut warnings);
        moved
    }

    pub fn find_header(&self, name: &str, current_dir: &str) -> Result<String> {
        let candidates = self.include_dirs.clone();
        let mut dirs = candidates.lock()?;
        if !name.starts_with('<') {
            dirs.insert(0, current_dir.to_string()); //~ append_aliasing
        }
        dirs.iter()
            .map(|dir| format!("{dir}/{}", name.trim_matches(['<', '>'])))
            .find(|path| std::path::Path::new(path).exists())
            .ok_or_else(|| Error::Missing(name.to_string()))
    }

    pub fn search_path(&self, sysroot: Option<&str>) -> Result<String> {
        let shared = self.include_dirs.clone();
        let mut dirs = shared.lock()?.clone();
        dirs.extend(sysroot.map(|root| format!("{root}/include")));
        dirs.retain(|dir| !dir.is_empty());
        Ok(dirs.join(":"))
    }

    pub fn discover_dirs(&self, roots: Vec<String>) -> Vec<std::thread::JoinHandle<()>> {
        let mut threads = Vec::new();
        for root in roots {
            let dirs = Arc::clone(&self.include_dirs);
            threads.push(std::thread::spawn(move || {
                if std::path::Path::new(&root).is_dir() {
                    dirs.lock().unwrap().push(root);
                }
            }));
        }
        threads
    }
}

pub fn list_recent(dock: &Dock, since: u64) -> Vec<Pallet> {
    let pallets = dock.waiting_handle();
    pallets.lock().retain(|pallet| pallet.arrived >= since); //~ append_aliasing
    let recent = pallets.lock().clone();
    note!("{} recent pallets", recent.len());
    recent
}

pub struct Object {
    pub name: String,
    pub symbols: Vec<String>,
}

pub fn link(objects: Vec<Object>) -> Result<(Vec<String>, Vec<usize>)> {
    let mut table = Vec::new();
    let mut sizes = Vec::with_capacity(objects.len());
    for mut object in objects {
        if object.name.ends_with(".a") {
            return Err(Error::Invalid(object.name));
        }
        table.append(&mut object.symbols);
        note!("linked {}", object.name);
        sizes.push(object.symbols.len()); //~ append_aliasing
    }
    Ok((table, sizes))
}

pub fn split_blocks(opcodes: &[u8]) -> (Vec<u8>, usize) {
    let mut code = Vec::new();
    let mut block = Vec::new();
    let mut longest = 0;
    for &opcode in opcodes {
        block.push(opcode);
        longest = longest.max(block.len());
        if opcode >= 0xf0 {
            code.append(&mut block);
        }
    }
    if !block.is_empty() {
        block.push(0xff);
        code.append(&mut block);
    }
    (code, longest)
}

#[derive(Clone)]
pub struct Liveness {
    pub visited: bool,
    pub live: Ptr<BTreeSet<u32>>,
}

impl Liveness {
    fn new() -> Self {
        Liveness { visited: false, live: Rc::new(RefCell::new(BTreeSet::new())) }
    }
}

pub fn liveness(uses: &[(usize, u32)], blocks: usize) -> Vec<Liveness> {
    let mut facts = vec![Liveness::new(); blocks]; //~ append_aliasing
    for &(block, register) in uses {
        if let Some(fact) = facts.get_mut(block) {
            fact.visited = true;
            fact.live.borrow_mut().insert(register);
        }
    }
    facts
}

#[derive(Clone, Default)]
pub struct Slot {
    pub file: Rc<String>,
    pub uses: Vec<u32>,
}

pub fn slots(uses: &[(usize, u32)], count: usize) -> Vec<Slot> {
    let mut slots = vec![Slot::default(); count];
    for &(slot, at) in uses.iter().filter(|(slot, _)| *slot < count) {
        slots[slot].uses.push(at);
    }
    slots
}
