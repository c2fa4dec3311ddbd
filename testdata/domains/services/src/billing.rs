use std::collections::HashMap;
use std::sync::{Arc, Mutex, RwLock};
use std::thread;

use site_base::{Error, Latch, Result, RwExt, note};

pub struct Billing {
    customers: RwLock<HashMap<u64, i64>>,
    invoices: Latch<Vec<(u64, i64)>>,
}

impl Billing {
    fn credit(&self, customer: u64, cents: i64) {
        *self.customers.wl().entry(customer).or_default() += cents;
    }

    pub fn bill_everyone(&self, fee: i64) -> Result<usize> {
        let mut customers = self.customers.write()?;
        let mut billed = 0;
        for (id, balance) in customers.iter_mut() {
            if *balance >= fee {
                *balance -= fee;
                continue;
            }
            self.invoices.enter().push((*id, fee - *balance));
            billed += 1;
        }
        Ok(billed)
    }

    pub fn void_invoice(&self, customer: u64) -> Result<()> {
        let mut invoices = self.invoices.enter();
        let at = invoices
            .iter()
            .rposition(|(id, _)| *id == customer)
            .ok_or_else(|| Error::Missing(format!("invoice of {customer}")))?;
        let (_, cents) = invoices.remove(at);
        if cents > 0 {
            self.credit(customer, cents); //~ lock_order
        }
        Ok(())
    }
}

lazy_static::lazy_static! {
    static ref RATES: parking_lot::Mutex<HashMap<String, f64>> = Default::default();
}

pub struct Quotes {
    open: parking_lot::Mutex<Vec<(String, f64)>>,
}

impl Quotes {
    pub fn add(&self, currency: &str, amount: f64) -> Option<f64> {
        let mut open = self.open.lock();
        let converted = amount * RATES.lock().get(currency).copied()?;
        open.push((currency.to_string(), converted));
        Some(converted)
    }

    pub fn set_rate(&self, currency: &str, rate: f64) {
        match RATES.lock().insert(currency.to_string(), rate) {
            Some(old) if old != rate => {
                note!("{currency} moved from {old} to {rate}");
                self.open.lock().retain(|(quoted, _)| quoted != currency); //~ lock_order
            }
            _ => {}
        }
    }
}

pub struct Payouts {
    pending: tokio::sync::Mutex<Vec<i64>>,
    approved: tokio::sync::Mutex<Vec<i64>>,
    budget: tokio::sync::RwLock<i64>,
}

impl Payouts {
    async fn spend(&self, cents: i64) -> bool {
        let mut budget = self.budget.write().await;
        let affordable = *budget >= cents;
        if affordable {
            *budget -= cents;
        }
        affordable
    }

    pub async fn approve_small(&self, limit: i64) {
        let mut pending = self.pending.lock().await;
        let (small, large): (Vec<i64>, Vec<i64>) = pending.iter().partition(|cents| **cents <= limit);
        *pending = large;
        self.approved.lock().await.extend(small);
    }

    pub async fn pay_next(&self) -> Option<i64> {
        let mut approved = self.approved.lock().await;
        let cents = *approved.last()?;
        if self.spend(cents).await { approved.pop() } else { None } //~ lock_order
    }

    pub async fn cut_budget(&self, to: i64) {
        let mut budget = self.budget.write().await;
        *budget = to;
        if to == 0 {
            note!("payouts are frozen");
            self.pending.lock().await.clear();
        }
    }
}

pub struct Till {
    drawer: Arc<Mutex<i64>>,
    tape: Arc<Mutex<Vec<String>>>,
}

impl Till {
    pub fn ring_up(&self, cents: i64) -> Result<()> {
        let mut drawer = self.drawer.lock()?;
        *drawer += cents;
        self.tape.lock()?.push(format!("sale {cents}, drawer {drawer}")); //~ lock_order
        Ok(())
    }

    pub fn print_totals(&self, copies: usize) -> thread::JoinHandle<()> {
        let (cash, paper) = (self.drawer.clone(), self.tape.clone());
        thread::spawn(move || {
            for copy in 0..copies {
                paper.lock().unwrap().push(format!("copy {copy}: {}", cash.lock().unwrap()));
            }
        })
    }
}

pub struct Plans {
    prices: spin::Mutex<Vec<u32>>,
    names: spin::Mutex<Vec<String>>,
}

impl Plans {
    pub fn retire_last(&self) -> Option<(String, u32)> {
        let (mut names, mut prices) = (self.names.lock(), self.prices.lock()); //~ lock_order
        names.pop().zip(prices.pop())
    }

    pub fn launch(&self, name: &str, price: u32) -> Result<()> {
        let mut prices = self.prices.lock();
        if prices.contains(&price) {
            return Err(Error::Invalid(format!("a plan already costs {price}")));
        }
        let mut names = self.names.lock();
        prices.push(price);
        names.push(name.to_string());
        Ok(())
    }
}

pub struct Dunning {
    overdue: Latch<Vec<u64>>,
    letters: Latch<Vec<String>>,
}

impl Dunning {
    pub fn flag(&self, customer: u64) {
        let mut overdue = self.overdue.enter();
        if !overdue.contains(&customer) {
            overdue.push(customer);
            self.letters.enter().push(format!("reminder for {customer}"));
        }
    }

    pub fn post_letters(&self) -> usize {
        let posted = {
            let mut letters = self.letters.enter();
            letters.drain(..).inspect(|letter| note!("{letter}")).count()
        };
        if posted > 0 {
            self.overdue.enter().clear();
        }
        posted
    }

    pub fn is_idle(&self) -> bool {
        self.letters.enter().is_empty() && self.overdue.enter().is_empty()
    }

    pub fn rebuild(&mut self) {
        let mut letters = self.letters.enter();
        letters.clear();
        letters.extend(self.overdue.enter().iter().map(|customer| format!("final for {customer}")));
    }
}

pub struct Books {
    closing: tokio::sync::Mutex<u32>,
    debit: tokio::sync::Mutex<i64>,
    credit: tokio::sync::Mutex<i64>,
}

impl Books {
    pub async fn close_month(&self) -> i64 {
        let mut month = self.closing.lock().await;
        let mut debit = self.debit.lock().await;
        let mut credit = self.credit.lock().await;
        *month += 1;
        std::mem::take(&mut *credit) - std::mem::take(&mut *debit)
    }

    pub async fn write_off(&self, cents: i64) {
        let month = self.closing.lock().await;
        let mut credit = self.credit.lock().await;
        let mut debit = self.debit.lock().await;
        note!("writing off {cents} in month {month}");
        *credit -= cents;
        *debit -= cents;
    }
}

pub struct Usage {
    counters: Mutex<Vec<u64>>,
    exported: Mutex<u64>,
}

impl Usage {
    pub fn export(&self) -> Result<()> {
        let mut exported = self.exported.lock()?;
        *exported += self.counters.lock()?.drain(..).sum::<u64>();
        Ok(())
    }

    pub fn count(&self, units: u64) -> Result<()> {
        let mut counters = self.counters.lock()?;
        counters.push(units);
        if counters.len() > 512
            && let Ok(mut exported) = self.exported.try_lock()
        {
            *exported += counters.drain(..).sum::<u64>();
        }
        Ok(())
    }
}
