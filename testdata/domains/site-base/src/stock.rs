use std::collections::HashMap;
use std::sync::{Arc, RwLock};

use parking_lot::Mutex;

use crate::{Error, Result, RwExt};

#[derive(Clone, Debug)]
pub struct Pallet {
    pub sku: String,
    pub units: u32,
    pub arrived: u64,
}

#[derive(Default)]
pub struct Dock {
    waiting: Arc<Mutex<Vec<Pallet>>>,
    doors: RwLock<HashMap<u8, String>>,
}

impl Dock {
    pub fn unload(&self, pallet: Pallet) {
        self.waiting.lock().push(pallet);
    }

    pub fn longest_waiting(&self) -> Option<Pallet> {
        self.waiting.lock().first().cloned()
    }

    pub fn waiting_handle(&self) -> Arc<Mutex<Vec<Pallet>>> {
        self.waiting.clone()
    }

    pub fn inspect_door(&self, door: u8, visit: impl FnOnce(&str)) {
        let doors = self.doors.rl();
        if let Some(truck) = doors.get(&door) {
            visit(truck);
        }
    }

    pub fn release_door(&self, door: u8) -> Result<String> {
        self.doors.wl().remove(&door).ok_or_else(|| Error::Missing(format!("door {door}")))
    }

    pub fn assign_door(&self, door: u8, truck: &str) -> Result<()> {
        if truck.is_empty() {
            return Err(Error::Invalid("no truck".into()));
        }
        if let Some(current) = self.doors.rl().get(&door) {
            if current != truck {
                return Err(Error::Invalid(format!("door {door} is taken by {current}")));
            }
        } else {
            self.doors.wl().insert(door, truck.to_string()); //~ double_lock
        }
        Ok(())
    }
}

#[derive(Debug)]
pub struct Parcel {
    pub barcode: String,
    pub grams: Option<u32>,
}

#[derive(Default)]
pub struct Manifest {
    pub parcels: HashMap<String, Parcel>,
}

impl Manifest {
    pub fn weigh_in(&mut self, barcode: &str, grams: u32) {
        self.parcels.insert(barcode.into(), Parcel { barcode: barcode.into(), grams: Some(grams) });
    }

    pub fn announce(&mut self, barcodes: &[String]) {
        for barcode in barcodes {
            let placeholder = Parcel { barcode: barcode.clone(), grams: None };
            self.parcels.entry(barcode.clone()).or_insert(placeholder);
        }
    }
}
