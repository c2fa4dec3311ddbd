use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::{self, Arc, MutexGuard, OnceLock};

use site_base::{Error, Latch, Ptr, Result, note};
use tokio::sync::{OwnedRwLockWriteGuard, RwLock};

pub type PatientId = u64;
pub type WaitingList = VecDeque<PatientId>;

pub struct Ward {
    open: bool,
    waiting: Latch<WaitingList>,
    beds: Arc<RwLock<BTreeMap<u16, PatientId>>>,
    isolation: Option<Arc<sync::Mutex<HashSet<PatientId>>>>,
    chart: Arc<sync::Mutex<Chart>>,
}

pub struct Chart {
    pub updated: u64,
    pub notes: Vec<String>,
}

impl Ward {
    pub fn waiting(&self) -> Result<MutexGuard<'_, WaitingList>> {
        if !self.open {
            return Err(Error::Invalid("the ward is closed".into()));
        }
        let list = self.waiting.enter();
        if list.len() > 40 {
            note!("{} patients are waiting", list.len());
        }
        Ok(list) //~ exposed_locked_collection
    }

    pub async fn beds(&self) -> OwnedRwLockWriteGuard<BTreeMap<u16, PatientId>> {
        let beds = Arc::clone(&self.beds);
        beds.write_owned().await //~ exposed_locked_collection
    }

    pub fn isolated_patients(&self) -> Option<Arc<sync::Mutex<HashSet<PatientId>>>> {
        match &self.isolation { //~ exposed_locked_collection
            Some(patients) if self.open => Some(patients.clone()),
            _ => None,
        }
    }

    pub fn lock_waiting_list(&self) -> Result<MutexGuard<'_, WaitingList>> {
        self.open.then(|| self.waiting.enter()).ok_or(Error::Invalid("closed".into()))
    }

    pub fn chart(&self) -> Arc<sync::Mutex<Chart>> {
        self.chart.clone()
    }

    pub async fn occupancy(&self) -> Arc<RwLock<BTreeMap<u16, PatientId>>> {
        let mut copy = BTreeMap::new();
        for (bed, patient) in self.beds.read().await.iter() {
            copy.insert(*bed, *patient);
        }
        Arc::new(RwLock::new(copy))
    }

    pub async fn bed_plan(&self) -> tokio::sync::RwLockReadGuard<'_, BTreeMap<u16, PatientId>> {
        self.beds.read().await
    }
}

pub struct Prescription<D> {
    doses: Ptr<Vec<D>>,
}

impl<D> Prescription<D> {
    pub fn add(&self, dose: D) -> Result<()> {
        let mut doses = self.doses.borrow_mut();
        if doses.len() == 12 {
            return Err(Error::Invalid("too many doses".into()));
        }
        doses.push(dose);
        Ok(())
    }

    pub fn get_doses(&self) -> Ptr<Vec<D>> {
        Ptr::clone(&self.doses) //~ exposed_locked_collection
    }
}

pub struct Pharmacy {
    formulary: parking_lot::RwLock<HashMap<String, u32>>,
    recalls: parking_lot::Mutex<Vec<String>>,
}

impl Pharmacy {
    pub fn formulary(&self) -> &parking_lot::RwLock<HashMap<String, u32>> {
        &self.formulary //~ exposed_locked_collection
    }

    pub(crate) fn recalls(&self) -> parking_lot::MutexGuard<'_, Vec<String>> {
        self.recalls.lock()
    }
}

pub fn is_recalled(pharmacy: &Pharmacy, drug: &str) -> bool {
    pharmacy.recalls().iter().any(|recalled| recalled.eq_ignore_ascii_case(drug))
}

pub fn on_call() -> &'static sync::RwLock<Vec<String>> {
    static ON_CALL: OnceLock<sync::RwLock<Vec<String>>> = OnceLock::new();
    ON_CALL.get_or_init(|| sync::RwLock::new(Vec::with_capacity(8)))
}
