#![allow(unused_braces)]

use toolkit::kit::{Protected, Roster, Unpoisoned};
use std::sync::{Arc, Mutex};

pub struct Till { cents: Protected<u64> }
impl Till {
    fn balance(&self) -> u64 { self.cents.with(|c| *c) }
    fn receipt(&self) -> String { format!("balance {}", self.balance()) }
    pub fn pay(&self, amount: u64) -> String {
        self.cents.with(|cents| {
            *cents += amount;
            self.receipt() //~ double_lock
        })
    }
}

#[derive(Clone, Copy)]
pub enum Phase { Idle, Busy(u8) }
pub struct Motor(Arc<tokio::sync::Mutex<Phase>>);
impl Motor {
    async fn halt(&self) { *self.0.lock().await = Phase::Idle; }
    pub async fn stop(&self, quick: bool) {
        let phase = self.0.clone().lock_owned().await;
        if quick { drop(phase); }
        self.halt().await; //~ double_lock
    }
    pub async fn stop_if_busy(&self) {
        let Phase::Busy(_) = *self.0.lock().await else { return };
        self.halt().await;
    }
    pub async fn pulse(&self) {
        let mut phase = self.0.lock().await;
        let same = Motor(Arc::clone(&self.0));
        tokio::spawn(async move { same.halt().await });
        *phase = Phase::Busy(1);
    }
}

pub fn rescale(weights: &dashmap::DashMap<u8, usize>, key: u8) {
    let mut weight = weights.entry(key).or_default();
    *weight += weights.len(); //~ double_lock
}

pub fn label(slot: &Mutex<Option<String>>) -> String {
    if let Some(text) = slot.grab().as_ref() {
        text.clone()
    } else {
        slot.grab().get_or_insert_with(String::new).clone()
    }
}

pub struct Limits { table: std::sync::RwLock<(u32, u32)> }
impl Limits {
    pub fn new(low: u32, high: u32) -> Self { Self { table: std::sync::RwLock::new((low, high)) } }
    fn high(&self) -> u32 { self.table.read().unwrap().1 }
    pub fn span(&self) -> u32 {
        let table = self.table.read().unwrap();
        self.high() - table.0
    }
}

pub fn enrol_deputies(roster: &Roster) {
    roster.visit(|id| roster.enrol(id + 1000)); //~ mutation_during_iteration
}
pub fn enrol_reserves(roster: &Roster) {
    for id in roster.ids() {
        roster.enrol(id + 2000);
    }
}
pub fn enrol_shadows(ids: &Mutex<Vec<u32>>) {
    for id in { ids.grab().clone() } {
        ids.grab().push(id + 3000);
    }
}
