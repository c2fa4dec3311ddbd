use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::iter;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use shapes_core::catalog::Playlist;
use shapes_core::prelude::*;

pub struct Toolchain {
    flags: Shared<Vec<String>>,
}

impl Toolchain {
    pub fn command_line(&self, source: &str) -> String {
        let flags = Arc::clone(&self.flags);
        flags.write().push(source.to_owned()); //~ append_aliasing
        let line = flags.read().join(" ");
        line
    }

    pub fn link_line(&self, object: &str) -> String {
        let mut flags = self.flags.read().clone();
        flags.push(object.to_owned());
        flags.join(" ")
    }

    pub fn add_flag(&self, flag: &str) -> usize {
        let flags = self.flags.clone();
        let mut flags = flags.write();
        flags.push(flag.to_owned());
        flags.len()
    }

    pub fn on_flag(&self) -> impl Fn(String) {
        let flags = self.flags.clone();
        move |flag| flags.write().push(flag)
    }
}

pub fn first_page(playlist: &Playlist) -> Vec<String> {
    let tracks = playlist.shared_tracks();
    let mut tracks = tracks.write();
    tracks.truncate(20); //~ append_aliasing
    tracks.to_vec()
}

pub fn second_page(playlist: &Playlist) -> Vec<String> {
    let mut titles = playlist.titles();
    titles.truncate(40);
    titles.into_iter().skip(20).collect()
}

type Scope = Rc<RefCell<Vec<String>>>;

fn with_builtins(scope: Scope) -> Scope {
    extend_with(&scope, "print");
    scope
}

fn extend_with(scope: &Scope, name: &str) {
    scope.borrow_mut().push(name.to_owned());
}

pub struct Module {
    scope: Scope,
}

impl Module {
    pub fn visible_names(&self) -> Vec<String> {
        let scope = with_builtins(self.scope.clone()); //~ append_aliasing
        let names = scope.borrow().clone();
        names
    }
}

pub struct Outbox {
    sent: tokio::sync::Mutex<VecDeque<u64>>,
    queued: tokio::sync::Mutex<VecDeque<u64>>,
    overrides: spin::Mutex<BTreeMap<String, String>>,
    defaults: BTreeMap<String, String>,
}

impl Outbox {
    pub async fn peek_queued(&self) -> VecDeque<u64> {
        let mut ids = VecDeque::new();
        let mut queued = self.queued.lock().await;
        ids.append(&mut queued); //~ append_aliasing
        ids
    }

    pub fn effective_headers(&self) -> BTreeMap<String, String> {
        let mut headers = self.defaults.clone();
        headers.append(&mut *self.overrides.lock()); //~ append_aliasing
        headers
    }

    pub async fn drain_sent(&self) -> VecDeque<u64> {
        let mut ids = VecDeque::new();
        ids.append(&mut *self.sent.lock().await);
        ids
    }

    pub async fn list_sent(&self) -> VecDeque<u64> {
        let mut ids = VecDeque::new();
        ids.extend(self.sent.lock().await.iter().copied());
        ids
    }
}

pub struct Importer {
    rows: Vec<String>,
    staged: Vec<String>,
}

impl Importer {
    pub fn commit(&mut self) -> usize {
        self.rows.append(&mut self.staged);
        self.staged.len() //~ append_aliasing
    }

    pub fn import(&mut self, mut incoming: Vec<String>) {
        self.rows.append(&mut incoming);
        for row in &incoming { //~ append_aliasing
            println!("imported {row}");
        }
    }

    pub fn import_counted(&mut self, mut incoming: Vec<String>) -> usize {
        let count = incoming.len();
        self.rows.append(&mut incoming);
        count
    }

    pub fn commit_and_restage(&mut self, retry: Option<String>) -> usize {
        self.rows.append(&mut self.staged);
        if let Some(row) = retry {
            self.staged.push(row);
        }
        self.staged.len()
    }

    pub fn import_if_room(&mut self, mut incoming: Vec<String>) -> usize {
        if self.rows.len() < 1000 {
            self.rows.append(&mut incoming);
        }
        incoming.len()
    }
}

#[derive(Clone, Default)]
pub struct Bucket(pub Shared<Vec<u64>>);

#[derive(Clone, Default)]
pub struct Lane {
    pub bucket: Bucket,
}

pub fn grow_lanes(lanes: &mut Vec<Lane>, count: usize) {
    lanes.resize(count, Lane::default()); //~ append_aliasing
}

pub fn grow_lanes_apart(lanes: &mut Vec<Lane>, count: usize) {
    lanes.resize_with(count, Lane::default);
}

pub fn adjacency(nodes: usize) -> Vec<Rc<RefCell<Vec<usize>>>> {
    iter::repeat(Rc::new(RefCell::new(Vec::new()))).take(nodes).collect() //~ append_aliasing
}

pub fn adjacency_apart(nodes: usize) -> Vec<Rc<RefCell<Vec<usize>>>> {
    iter::repeat_with(|| Rc::new(RefCell::new(Vec::new()))).take(nodes).collect()
}

pub fn sinks_for(log: &Arc<Mutex<Vec<String>>>, workers: usize) -> Vec<Arc<Mutex<Vec<String>>>> {
    vec![Arc::clone(log); workers]
}

pub fn blank_rows(count: usize) -> Vec<Arc<Vec<u8>>> {
    vec![Arc::new(vec![0; 80]); count]
}

/// Cloning a bare `RefCell` copies what it holds.
pub fn cells(count: usize) -> Vec<RefCell<Vec<u8>>> {
    vec![RefCell::new(Vec::new()); count]
}
