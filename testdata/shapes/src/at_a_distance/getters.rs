use std::collections::{BTreeSet, HashMap};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockWriteGuard, Weak};

type List = Arc<Mutex<Vec<u32>>>;

#[derive(Default)]
pub struct Harbour {
    open: bool,
    berths: List,
    moorings: List,
    spare: Option<List>,
    late: OnceLock<List>,
    tugs: Mutex<Vec<u32>>,
    barges: Mutex<Vec<u32>>,
    pilots: RwLock<BTreeSet<String>>,
    tolls: Tolls,
    watched: Weak<Mutex<Vec<u32>>>,
}

#[derive(Clone, Default)]
pub struct Tolls(pub Arc<RwLock<HashMap<u32, u64>>>);

pub struct Survey {
    pub open: bool,
    pub berths: List,
}

pub struct Tugs<'a>(MutexGuard<'a, Vec<u32>>);

impl Deref for Tugs<'_> {
    type Target = Vec<u32>;

    fn deref(&self) -> &Vec<u32> {
        &self.0
    }
}

impl DerefMut for Tugs<'_> {
    fn deref_mut(&mut self) -> &mut Vec<u32> {
        &mut self.0
    }
}

pub struct Barges<'a>(MutexGuard<'a, Vec<u32>>);

impl Deref for Barges<'_> {
    type Target = Vec<u32>;

    fn deref(&self) -> &Vec<u32> {
        &self.0
    }
}

pub struct Gauge {
    berths: List,
}

impl Gauge {
    pub fn level(&self) -> usize {
        self.berths.lock().unwrap().len()
    }
}

pub enum Found {
    Nothing,
    Berths(List),
}

impl Harbour {
    pub fn if_open(&self) -> Option<List> {
        self.open.then(|| Arc::clone(&self.berths)) //~ exposed_locked_collection
    }

    pub fn when_open(&self) -> Option<List> {
        self.open.then_some(self.berths.clone()) //~ exposed_locked_collection
    }

    pub fn copy_if_open(&self) -> Option<List> {
        self.open.then(|| Arc::new(Mutex::new(self.berths.lock().unwrap().clone())))
    }

    pub fn for_ship(&self, ship: Option<u32>) -> Option<List> {
        ship.map(|_| self.berths.clone()) //~ exposed_locked_collection
    }

    pub fn reserve_or_main(&self) -> List {
        self.spare.clone().unwrap_or_else(|| self.berths.clone()) //~ exposed_locked_collection
    }

    pub fn reserve_or_none(&self) -> List {
        self.spare.clone().unwrap_or_default() //~ exposed_locked_collection
    }

    pub fn places(&self, is_small: bool) -> List {
        if is_small {
            return self.moorings.clone(); //~ exposed_locked_collection
        }
        self.berths.clone()
    }

    pub fn places_or_nothing(&self) -> List {
        if !self.open {
            return List::default();
        }
        self.berths.clone() //~ exposed_locked_collection
    }

    pub fn latecomers(&self) -> List {
        self.late.get_or_init(List::default).clone() //~ exposed_locked_collection
    }

    pub fn watched(&self) -> Option<List> {
        self.watched.upgrade() //~ exposed_locked_collection
    }

    pub fn boats(&self, is_tug: bool) -> MutexGuard<'_, Vec<u32>> {
        let boats = if is_tug { &self.tugs } else { &self.barges };
        boats.lock().unwrap() //~ exposed_locked_collection
    }

    pub fn pilots(&self) -> RwLockWriteGuard<'_, BTreeSet<String>> {
        self.pilots.write().unwrap_or_else(PoisonError::into_inner) //~ exposed_locked_collection
    }

    pub fn pilots_on_duty(&self) -> Option<RwLockWriteGuard<'_, BTreeSet<String>>> {
        self.open.then(|| self.pilots.write().unwrap()) //~ exposed_locked_collection
    }

    pub fn pilots_anyway(&self) -> RwLockWriteGuard<'_, BTreeSet<String>> {
        match self.pilots.write() { //~ exposed_locked_collection
            Ok(pilots) => pilots,
            Err(poisoned) => poisoned.into_inner(),
        }
    }

    pub fn state(&self) -> (bool, List) {
        (self.open, self.berths.clone()) //~ exposed_locked_collection
    }

    pub fn counted_tugs(&self) -> Result<(usize, MutexGuard<'_, Vec<u32>>), String> {
        let tugs = self.tugs.lock().map_err(|error| error.to_string())?;
        Ok((tugs.len(), tugs)) //~ exposed_locked_collection
    }

    pub fn survey(&self) -> Survey {
        Survey { open: self.open, berths: Arc::clone(&self.berths) } //~ exposed_locked_collection
    }

    pub fn survey_if_open(&self) -> Option<Survey> {
        self.open.then(|| self.survey()) //~ exposed_locked_collection
    }

    pub fn survey_of_copy(&self) -> Survey {
        let berths = self.berths.lock().unwrap().clone();
        Survey { open: self.open, berths: Arc::new(Mutex::new(berths)) }
    }

    pub fn find(&self) -> Found {
        if !self.open {
            return Found::Nothing;
        }
        Found::Berths(self.berths.clone()) //~ exposed_locked_collection
    }

    pub fn every_list(&self) -> Vec<List> {
        vec![self.berths.clone(), self.moorings.clone()] //~ exposed_locked_collection
    }

    pub fn tolls(&self) -> Tolls {
        self.tolls.clone() //~ exposed_locked_collection
    }

    pub fn tugs(&self) -> Tugs<'_> {
        Tugs(self.tugs.lock().unwrap()) //~ exposed_locked_collection
    }

    pub fn free_tugs(&self) -> Option<Tugs<'_>> {
        self.tugs.try_lock().ok().map(Tugs) //~ exposed_locked_collection
    }

    pub fn barges(&self) -> Barges<'_> {
        Barges(self.barges.lock().unwrap())
    }

    pub fn gauge(&self) -> Gauge {
        Gauge { berths: self.berths.clone() }
    }

    pub fn any_tugs(&self) -> impl DerefMut<Target = Vec<u32>> + '_ {
        self.tugs.lock().unwrap() //~ exposed_locked_collection
    }

    pub fn only_tugs(&self) -> impl Deref<Target = Vec<u32>> + '_ {
        self.tugs.lock().unwrap()
    }

    pub fn small_boats(&self) -> MutexGuard<'_, Vec<u32>> {
        self.boats(true) //~ exposed_locked_collection
    }

    pub fn berths_of(self: &Arc<Self>) -> List {
        self.berths.clone() //~ exposed_locked_collection
    }
}

pub fn moorings(harbour: &Harbour) -> List {
    harbour.moorings.clone() //~ exposed_locked_collection
}
