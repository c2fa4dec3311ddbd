use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, RwLock};

use dashmap::DashMap;
use dashmap::mapref::entry::Entry;
use site_base::stock::Dock;
use site_base::{Error, Latch, Result, RwExt, note};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Seat {
    Free,
    Held(u64),
    Sold,
}

struct Display {
    plan: Arc<Latch<BTreeMap<u32, Seat>>>,
}

impl Display {
    fn free_seats(&self) -> usize {
        self.plan.enter().values().filter(|seat| **seat == Seat::Free).count()
    }

    fn refresh(&self, title: &str) {
        note!("{title}: {} left", self.free_seats());
    }
}

pub struct Show {
    title: String,
    seats: Arc<Latch<BTreeMap<u32, Seat>>>,
    display: Display,
}

impl Show {
    pub fn new(title: &str) -> Show {
        let seats: Arc<Latch<BTreeMap<u32, Seat>>> = Arc::default();
        let display = Display { plan: seats.clone() };
        Show { title: title.to_string(), seats, display }
    }

    pub fn sell(&self, number: u32, customer: u64) -> Result<()> {
        let mut seats = self.seats.enter();
        let seat = seats.get_mut(&number).ok_or_else(|| Error::Missing(format!("seat {number}")))?;
        match *seat {
            Seat::Sold => return Err(Error::Invalid("already sold".into())),
            Seat::Held(holder) if holder != customer => {
                return Err(Error::Invalid("held by someone else".into()));
            }
            _ => *seat = Seat::Sold,
        }
        if number < 20 {
            self.display.refresh(&self.title); //~ double_lock
        }
        Ok(())
    }

    pub fn hold(&self, numbers: &[u32], customer: u64) -> Result<()> {
        let mut seats = self.seats.enter();
        if let Some(taken) = numbers.iter().find(|number| seats.get(number) != Some(&Seat::Free)) {
            drop(seats);
            self.display.refresh(&self.title);
            return Err(Error::Invalid(format!("seat {taken}")));
        }
        for number in numbers {
            seats.insert(*number, Seat::Held(customer));
        }
        drop(seats);
        self.display.refresh(&self.title);
        Ok(())
    }

    pub fn release(&self, number: u32) {
        let was = self.seats.enter().insert(number, Seat::Free);
        match was {
            Some(Seat::Free) | None => note!("seat {number} was free"),
            Some(_) => self.display.refresh(&self.title),
        }
    }
}

pub fn clear_merchandise_door(dock: &Dock, door: u8, carrier: &str) -> usize {
    let mut cleared = 0;
    dock.inspect_door(door, |truck| {
        if truck.starts_with(carrier) && dock.release_door(door).is_ok() { //~ double_lock
            cleared += 1;
        }
    });
    cleared
}

pub struct Vouchers {
    balances: DashMap<String, u32>,
    promotions: RwLock<HashMap<String, u32>>,
}

impl Vouchers {
    pub fn redeem(&self, code: &str, cents: u32) -> Result<u32> {
        match self.balances.entry(code.to_string()) {
            Entry::Vacant(_) => Err(Error::Missing(code.to_string())),
            Entry::Occupied(mut balance) => {
                let spent = cents.min(*balance.get());
                *balance.get_mut() -= spent;
                if *balance.get() == 0 {
                    self.balances.remove(code); //~ double_lock
                }
                Ok(cents - spent)
            }
        }
    }

    pub fn discount(&self, code: &str) -> u32 {
        if let Some(percent) = self.promotions.rl().get(code) {
            return *percent;
        } else if code.starts_with("STAFF") {
            return *self.promotions.wl().entry(code.to_string()).or_insert(30);
        }
        0
    }
}

pub struct Queue {
    waiting: tokio::sync::RwLock<Vec<u64>>,
}

impl Queue {
    async fn admit(&self, count: usize) -> Vec<u64> {
        let mut waiting = self.waiting.write().await;
        let count = count.min(waiting.len());
        waiting.drain(..count).collect()
    }

    pub async fn on_capacity(&self, free: usize, vip: Option<u64>) -> Vec<u64> {
        match self.waiting.read().await.len() {
            0 => vip.into_iter().collect(),
            length => {
                note!("{length} waiting for {free} places");
                let mut admitted = self.admit(free).await; //~ double_lock
                admitted.extend(vip);
                admitted
            }
        }
    }

    pub async fn join(self: &Arc<Self>, customer: u64) -> usize {
        let mut waiting = self.waiting.write().await;
        waiting.push(customer);
        if waiting.len() == 1 {
            let queue = Arc::clone(self);
            tokio::spawn(async move { queue.admit(1).await });
        }
        waiting.len()
    }
}

thread_local! {
    static RECEIPT: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn line_number() -> usize {
    RECEIPT.with_borrow(Vec::len) + 1
}

pub fn add_receipt_line(item: &str, cents: u32) {
    let text = format!("{}. {item} {}.{:02}", line_number(), cents / 100, cents % 100);
    RECEIPT.with_borrow_mut(|lines| {
        if cents > 0 {
            lines.push(text);
        }
    });
}
