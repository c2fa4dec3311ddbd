use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard};

type List = Arc<Mutex<Vec<u32>>>;

#[derive(Default)]
pub struct Office {
    /// Other desks read this directly.
    clerks: List,
    /// Oldest first.
    visitors: List,
    forms: List,
    stamps: List,
    /// Never shared with anyone.
    keys: List,
    /// The files that the clerks handle today.
    files: List,
    shared_trays: List,
}

impl Office {
    pub fn clerks(&self) -> List {
        self.clerks.clone()
    }

    /// Those who wait.
    pub fn visitors(&self) -> List {
        self.visitors.clone() //~ exposed_locked_collection
    }

    /// A live view: later changes show in it.
    pub fn forms(&self) -> List {
        self.forms.clone()
    }

    /// Returns a handle to the stamps.
    pub fn stamps(&self) -> &Mutex<Vec<u32>> {
        &self.stamps
    }

    pub fn keys(&self) -> List {
        self.keys.clone() //~ exposed_locked_collection
    }

    pub fn files(&self) -> List {
        self.files.clone() //~ exposed_locked_collection
    }

    pub fn trays(&self) -> List {
        self.shared_trays.clone()
    }
}

pub struct Window {
    given: List,
    lent: List,
    wrapped: List,
    later: Option<List>,
}

impl Window {
    pub fn new(given: List, lent: &List, numbers: Vec<u32>) -> Self {
        Self { given, lent: Arc::clone(lent), wrapped: Arc::new(Mutex::new(numbers)), later: None }
    }

    pub fn attach(&mut self, later: List) {
        self.later = Some(later);
    }

    pub fn given(&self) -> MutexGuard<'_, Vec<u32>> {
        self.given.lock().unwrap()
    }

    pub fn lent(&self) -> List {
        self.lent.clone()
    }

    pub fn later(&self) -> Option<List> {
        self.later.clone()
    }

    pub fn wrapped(&self) -> List {
        self.wrapped.clone() //~ exposed_locked_collection
    }
}

#[derive(Default)]
pub struct Ledger {
    entries: List,
}

impl Clone for Ledger {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone() }
    }
}

impl Ledger {
    fn around(entries: List) -> Self {
        Self { entries }
    }

    pub fn empty() -> Self {
        Self::around(Arc::new(Mutex::new(Vec::new())))
    }

    pub fn entries(&self) -> List {
        self.entries.clone() //~ exposed_locked_collection
    }
}

#[derive(Default)]
pub struct Chute {
    letters: Arc<Mutex<VecDeque<u32>>>,
    parcels: Mutex<VecDeque<u32>>,
}

impl Chute {
    pub fn post(&self, letter: u32) {
        self.letters.lock().unwrap().push_back(letter);
        self.parcels.lock().unwrap().push_back(letter);
    }

    pub fn letters(&self) -> Arc<Mutex<VecDeque<u32>>> {
        self.letters.clone()
    }

    pub fn next_parcel(&self) -> Option<u32> {
        self.parcels.lock().unwrap().pop_front()
    }

    pub fn parcels(&self) -> MutexGuard<'_, VecDeque<u32>> {
        self.parcels.lock().unwrap() //~ exposed_locked_collection
    }
}

pub fn collect(chute: &Chute) -> Option<u32> {
    chute.letters().lock().unwrap().pop_front()
}

#[derive(Default)]
pub struct Tower {
    runways: List,
    gates: List,
}

impl Tower {
    pub fn runways(&self) -> List {
        self.runways.clone()
    }

    pub fn gates(&self) -> List {
        self.gates.clone() //~ exposed_locked_collection
    }
}

pub struct Crew {
    runways: List,
    gates: List,
}

impl Crew {
    pub fn new(tower: &Tower) -> Self {
        Self { runways: tower.runways(), gates: tower.gates() }
    }

    pub fn may_cross(&self, runway: u32) -> bool {
        !self.runways.lock().unwrap().contains(&runway)
    }

    pub fn nearest_gate(&self) -> Option<u32> {
        let mut gates = self.gates.lock().unwrap();
        gates.sort(); //~ shared_sort
        gates.first().copied()
    }
}

#[derive(Default)]
pub struct Shelf {
    jars: BTreeMap<String, u32>,
}

impl Shelf {
    pub fn put(&mut self, name: &str) {
        self.jars.insert(name.to_owned(), 1);
    }
}

#[derive(Default)]
pub struct Larder {
    shelf: Rc<RefCell<Shelf>>,
}

impl Larder {
    pub fn empty() -> Self {
        Self { shelf: Rc::default() }
    }

    pub fn shelf(&self) -> Rc<RefCell<Shelf>> {
        self.shelf.clone()
    }
}

pub fn standard_larder() -> Larder {
    let larder = Larder::empty();
    larder.shelf().borrow_mut().put("salt");
    larder
}

pub fn with_pepper(larder: Larder) -> Larder {
    larder.shelf().borrow_mut().put("pepper");
    larder
}

pub fn larder_or_new(larder: Option<Larder>) -> (Larder, u32) {
    let larder = larder.unwrap_or_else(standard_larder);
    larder.shelf().borrow_mut().put("oil");
    (larder, 1)
}
