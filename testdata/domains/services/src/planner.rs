use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, RwLock};

use parking_lot::Mutex;
use site_base::{Error, Ptr, Result, RwExt, note};

#[derive(Clone, Debug)]
pub struct Recipe {
    pub title: String,
    pub servings: u32,
    pub grams: Ptr<BTreeMap<String, u32>>,
}

pub struct Cookbook {
    recipes: Vec<Recipe>,
}

impl Cookbook {
    pub fn scaled(&self, title: &str, servings: u32) -> Result<Recipe> {
        let mut recipe = self
            .recipes
            .iter()
            .find(|recipe| recipe.title == title)
            .ok_or_else(|| Error::Missing(title.to_string()))?
            .clone();
        if servings == 0 {
            return Err(Error::Invalid("no servings".into()));
        }
        let before = recipe.servings;
        recipe.servings = servings;
        for grams in recipe.grams.borrow_mut().values_mut() {
            *grams = *grams * servings / before; //~ shallow_copy_mutation
        }
        Ok(recipe)
    }

    pub fn without(&self, index: usize, allergen: &str) -> Option<Recipe> {
        let original = self.recipes.get(index)?;
        let grams = original.grams.borrow().clone();
        let recipe = Recipe { grams: Ptr::new(grams.into()), ..original.clone() };
        if recipe.grams.borrow_mut().remove(allergen).is_none() {
            note!("{} has no {allergen}", recipe.title);
        }
        Some(recipe)
    }

    pub fn menu(&self) -> Vec<Recipe> {
        let mut menu = Vec::new();
        for (day, recipe) in self.recipes.iter().enumerate() {
            let mut entry = recipe.clone();
            let weight: u32 = entry.grams.borrow().values().sum();
            entry.title = format!("day {day}: {} ({weight} g)", entry.title);
            menu.push(entry);
        }
        menu
    }
}

#[derive(Clone, Default)]
pub struct Query {
    table: String,
    limit: Option<usize>,
    filters: Arc<RwLock<Vec<String>>>,
}

impl Query {
    fn push_filter(&mut self, column: &str, value: &str) {
        self.filters.wl().push(format!("{column} = '{value}'"));
    }

    pub fn sql(&self) -> String {
        format!("from {} where {} limit {:?}", self.table, self.filters.rl().join(" and "), self.limit)
    }

    pub fn per_region(&self, regions: &[&str], limit: usize) -> Vec<Query> {
        let mut queries = Vec::with_capacity(regions.len());
        for region in regions {
            let mut query = self.clone();
            query.limit = Some(limit / regions.len());
            query.push_filter("region", region); //~ shallow_copy_mutation
            queries.push(query);
        }
        queries
    }
}

#[derive(Clone)]
struct Calendar {
    bookings: Arc<Mutex<HashMap<u32, String>>>,
    first_day: u32,
}

#[derive(Clone)]
pub struct Plan {
    pub revision: u64,
    calendar: Calendar,
}

impl Plan {
    pub fn book(&mut self, day: u32, what: &str) {
        self.revision += 1;
        self.calendar.bookings.lock().insert(self.calendar.first_day + day, what.to_string());
    }

    pub fn take_snapshot(&self, reason: &str) -> Result<Plan> {
        if reason.is_empty() {
            return Err(Error::Invalid("a snapshot needs a reason".into()));
        }
        note!("saving revision {} for {reason}", self.revision);
        Ok(self.clone()) //~ shallow_copy_mutation
    }

    pub fn deep_copy(&self) -> Plan {
        let mut plan = self.clone();
        let bookings = self.calendar.bookings.lock().clone();
        plan.calendar.bookings = Arc::new(Mutex::new(bookings));
        plan
    }

    pub fn book_holidays_later(&self, days: Vec<u32>) -> std::thread::JoinHandle<u64> {
        let mut plan = self.clone();
        std::thread::spawn(move || {
            for day in days {
                plan.book(day, "holiday");
            }
            plan.revision
        })
    }
}

#[derive(Clone)]
pub struct Tokenizer {
    text: Arc<str>,
    offset: Arc<AtomicUsize>,
    pub strict: bool,
}

impl Tokenizer {
    pub fn next_byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset.fetch_add(1, Ordering::Relaxed)).copied()
    }

    pub fn fork(&self, strict: bool) -> Self {
        let mut ahead = self.clone(); //~ shallow_copy_mutation
        ahead.strict = strict;
        ahead
    }
}

#[derive(Clone)]
pub enum Setting {
    Flag(bool),
    Text(String),
    Group(Ptr<HashMap<String, Setting>>),
}

pub fn overlaid(base: &Setting, overrides: &[(String, bool)]) -> Setting {
    let merged = base.clone();
    match &merged {
        Setting::Group(group) => {
            let mut entries = group.borrow_mut();
            for (key, flag) in overrides {
                entries.insert(key.clone(), Setting::Flag(*flag)); //~ shallow_copy_mutation
            }
        }
        Setting::Flag(_) | Setting::Text(_) => note!("nothing to override"),
    }
    merged
}

/// A cheap handle: all clones share one list of open reminders.
#[derive(Clone)]
pub struct Reminders {
    pub owner: String,
    open: Arc<Mutex<Vec<String>>>,
}

impl Reminders {
    pub fn delegated_to(&self, owner: &str) -> Reminders {
        let mut delegate = self.clone();
        delegate.owner = owner.to_string();
        delegate.open.lock().push(format!("{} delegated to {owner}", self.owner));
        delegate
    }
}
