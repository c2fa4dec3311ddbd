use std::collections::HashMap;
use std::sync::Mutex;

struct Store {
    total: Mutex<u64>,
    stock: Mutex<HashMap<String, u64>>,
}

impl Store {
    fn total(&self) -> u64 {
        *self.total.lock().unwrap()
    }

    fn set_total(&self, total: u64) {
        *self.total.lock().unwrap() = total;
    }

    fn raise_total(&self, total: u64) {
        let mut now = self.total.lock().unwrap();
        if *now < total {
            *now = total;
        }
    }

    fn has(&self, item: &str) -> bool {
        self.stock.lock().unwrap().contains_key(item)
    }

    fn count(&self, item: &str) -> Option<u64> {
        self.stock.lock().unwrap().get(item).copied()
    }

    fn set_count(&self, item: String, count: u64) {
        self.stock.lock().unwrap().insert(item, count);
    }
}

pub struct Shop {
    store: Store,
}

impl Shop {
    fn total(&self) -> u64 {
        self.store.total()
    }

    fn set_total(&self, total: u64) {
        self.store.set_total(total);
    }

    fn raise_total(&self, total: u64) {
        self.store.raise_total(total);
    }

    fn reset_total(&self, last: u64) {
        println!("closed at {last}");
        self.store.set_total(0);
    }

    fn has(&self, item: &str) -> bool {
        self.store.has(item)
    }

    fn count(&self, item: &str) -> Option<u64> {
        self.store.count(item)
    }

    fn set_count(&self, item: &str, count: u64) {
        self.store.set_count(item.to_owned(), count);
    }

    fn apples(&self) -> Option<u64> {
        self.store.count("apples")
    }

    fn set_pears(&self, count: u64) {
        self.store.set_count("pears".to_owned(), count);
    }

    pub fn discontinue(&self, item: &str) {
        self.store.stock.lock().unwrap().remove(item);
    }

    pub fn sell(&self, cents: u64) {
        let before = self.total();
        self.set_total(before + cents); //~ check_then_act
    }

    pub fn sell_at_least(&self, cents: u64) {
        let before = self.total();
        self.raise_total(before + cents);
    }

    pub fn close(&self, tips: u64) {
        let before = self.total();
        self.reset_total(before + tips);
    }

    pub fn restock(&self, item: &str) {
        if let Some(count) = self.count(item) {
            self.set_count(item, count + 1); //~ check_then_act
        }
    }

    pub fn stock_like(&self, item: &str, model: &str) {
        if let Some(count) = self.count(model) {
            self.set_count(item, count + 1);
        }
    }

    pub fn stock_pears_like_apples(&self) {
        if let Some(count) = self.apples() {
            self.set_pears(count + 1);
        }
    }

    pub fn available(&self, item: &str) -> u64 {
        if !self.has(item) {
            return 0;
        }
        self.store.stock.lock().unwrap()[item] //~ check_then_act
    }

    pub fn available_by_getter(&self, item: &str) -> u64 {
        if !self.has(item) {
            return 0;
        }
        self.count(item).unwrap() //~ check_then_act
    }
}
