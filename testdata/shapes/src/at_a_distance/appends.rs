use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::iter;
use std::sync::{Arc, Mutex, RwLock};

type Stops = Arc<Mutex<Vec<u32>>>;

#[derive(Clone)]
pub struct Platform {
    pub queue: Arc<Mutex<VecDeque<u32>>>,
    pub length: usize,
}

impl Platform {
    fn new(length: usize) -> Self {
        Self { queue: Arc::new(Mutex::new(VecDeque::with_capacity(length))), length }
    }

    fn around(queue: &Arc<Mutex<VecDeque<u32>>>) -> Self {
        Self { queue: Arc::clone(queue), length: 0 }
    }
}

#[derive(Clone)]
pub struct Siding {
    pub plan: Arc<RwLock<Plan>>,
    pub wagons: Stops,
}

pub struct Plan {
    pub platforms: usize,
    pub length: usize,
}

pub fn platforms(plan: &Arc<RwLock<Plan>>) -> Vec<Platform> {
    let plan = plan.read().unwrap();
    iter::repeat(Platform::new(plan.length)).take(plan.platforms).collect() //~ append_aliasing
}

pub fn yards(plan: &Arc<RwLock<Plan>>) -> Vec<Stops> {
    let length = plan.read().unwrap().length;
    vec![Arc::new(Mutex::new(Vec::with_capacity(length))); 4] //~ append_aliasing
}

pub fn seeded(seed: &Stops) -> Vec<Stops> {
    vec![Arc::new(Mutex::new(seed.lock().unwrap().clone())); 4] //~ append_aliasing
}

pub fn sidings(plan: &Arc<RwLock<Plan>>) -> Vec<Siding> {
    vec![Siding { plan: plan.clone(), wagons: Stops::default() }; 4] //~ append_aliasing
}

pub fn from_template(length: usize) -> Vec<Platform> {
    let template = Platform::new(length);
    vec![template; 4] //~ append_aliasing
}

pub fn rows(count: usize) -> Vec<(u32, Stops)> {
    vec![(0, Stops::default()); count] //~ append_aliasing
}

pub fn one_queue(queue: &Arc<Mutex<VecDeque<u32>>>) -> Vec<Platform> {
    vec![Platform::around(queue); 4]
}

pub fn one_queue_that_is_kept() -> (Vec<Stops>, Stops) {
    let all = Stops::default();
    (vec![all.clone(); 4], all)
}

pub fn lengthen(days: &mut Vec<Stops>, count: usize) {
    let stops = Arc::new(Mutex::new(Vec::new()));
    days.resize(count, stops); //~ append_aliasing
}

pub fn refill(platforms: &mut [Platform]) {
    platforms.fill(Platform::new(1)); //~ append_aliasing
}

#[derive(Default)]
pub struct Timetable {
    pub stops: Vec<u32>,
    pub extras: Vec<u32>,
}

#[derive(Default)]
pub struct Line {
    stops: Stops,
    night: Option<Stops>,
    extras: Mutex<Vec<u32>>,
    depots: Vec<u32>,
    by_day: RwLock<HashMap<u8, Stops>>,
    delays: Mutex<HashMap<u8, Vec<u32>>>,
}

pub struct Route {
    pub stops: Stops,
}

impl Line {
    fn stops(&self) -> Stops {
        self.stops.clone()
    }

    pub fn shared_route(&self) -> Route {
        Route { stops: self.stops.clone() }
    }

    pub fn timetable(&self) -> Timetable {
        let mut table = Timetable { stops: self.depots.clone(), ..Timetable::default() };
        table.extras.append(&mut self.extras.lock().unwrap()); //~ append_aliasing
        table
    }

    pub fn all_stops(&self) -> Vec<u32> {
        let mut stops = self.depots.to_vec();
        stops.append(&mut self.extras.lock().unwrap()); //~ append_aliasing
        stops
    }

    pub fn calls(&self) -> Vec<u32> {
        let mut calls: Vec<u32> = self.depots.iter().copied().collect();
        calls.append(&mut self.extras.lock().unwrap()); //~ append_aliasing
        calls
    }

    pub fn list_open_stops(&self) -> Vec<u32> {
        let mut stops = Vec::new();
        stops.append(&mut self.extras.lock().unwrap()); //~ append_aliasing
        stops
    }

    pub fn list_delays(&self) -> Vec<u32> {
        let mut all = Vec::new();
        for delays in self.delays.lock().unwrap().values_mut() {
            all.append(delays); //~ append_aliasing
        }
        all
    }

    fn gather(&self, into: &mut Vec<u32>) {
        into.append(&mut self.extras.lock().unwrap());
    }

    pub fn get_extras(&self) -> Vec<u32> {
        let mut extras = Vec::new();
        self.gather(&mut extras); //~ append_aliasing
        extras
    }

    pub fn get_merged(&self) -> Vec<u32> {
        joined(self.depots.clone(), &mut self.extras.lock().unwrap()) //~ append_aliasing
    }

    pub fn get_and_clear_extras(&self) -> Vec<u32> {
        let mut extras = Vec::new();
        self.gather(&mut extras);
        extras
    }

    pub fn take_extras(&self) -> Vec<u32> {
        let mut extras = Vec::new();
        self.gather(&mut extras);
        extras
    }

    pub fn via(&self, stop: u32) -> Vec<u32> {
        let stops = self.night.clone().unwrap_or_else(|| self.stops.clone());
        let mut stops = stops.lock().unwrap();
        stops.push(stop); //~ append_aliasing
        stops.clone()
    }

    pub fn with_depots(&self) -> Vec<u32> {
        let stops = self.stops();
        let mut stops = stops.lock().unwrap();
        stops.extend(&self.depots); //~ append_aliasing
        stops.clone()
    }

    pub fn on_day(&self, day: u8) -> Option<Vec<u32>> {
        let stops = self.by_day.read().unwrap().get(&day).cloned()?;
        let mut stops = stops.lock().unwrap();
        stops.extend_from_slice(&self.depots); //~ append_aliasing
        Some(stops.clone())
    }

    pub fn at_night(&self) -> Option<Vec<u32>> {
        self.night.as_ref().map(Arc::clone).map(|stops| {
            let mut stops = stops.lock().unwrap();
            stops.push(0); //~ append_aliasing
            stops.to_vec()
        })
    }

    pub fn detour(&self, stop: u32) -> Route {
        let route = Route { stops: Arc::clone(&self.stops) };
        route.stops.lock().unwrap().push(stop); //~ append_aliasing
        route //~ exposed_locked_collection
    }

    pub fn would_loop(&self, stop: u32) -> bool {
        let stops = self.stops.clone();
        let mut stops = stops.lock().unwrap();
        stops.push(stop); //~ append_aliasing
        stops.iter().any(|other| *other == 0)
    }

    pub fn note(&self, stop: u32) -> bool {
        let stops = self.stops.clone();
        let mut stops = stops.lock().unwrap();
        stops.push(stop);
        stops.len() > 9 || stops.is_empty()
    }

    pub fn paired(&self, stop: u32) -> Vec<u32> {
        let (stops, extra) = (self.stops.clone(), stop + 1);
        stops.lock().unwrap().push(extra); //~ append_aliasing
        let all = stops.lock().unwrap().clone();
        all
    }
}

#[derive(Clone, Default)]
struct Track(Stops);

#[derive(Default)]
pub struct Junction {
    up: Track,
    down: Track,
}

impl Junction {
    fn track(&self, is_up: bool) -> Track {
        if is_up { self.up.clone() } else { self.down.clone() }
    }

    pub fn length_with(&self, stop: u32) -> u32 {
        let Track(stops) = self.track(true);
        let mut stops = stops.lock().unwrap();
        stops.push(stop); //~ append_aliasing
        stops.iter().sum()
    }

    pub fn down_with(&self, stop: u32) -> Vec<u32> {
        let track = self.down.clone();
        let mut stops = track.0.lock().unwrap();
        stops.push(stop); //~ append_aliasing
        stops.clone()
    }
}

fn joined(mut first: Vec<u32>, second: &mut Vec<u32>) -> Vec<u32> {
    first.append(second);
    first
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut all = Vec::new();
        all.append(&mut self.extras.lock().unwrap()); //~ append_aliasing
        for stop in &all {
            write!(f, "{stop} ")?;
        }
        Ok(())
    }
}

pub fn extended(line: &Line, stop: u32) -> Vec<u32> {
    let route = line.shared_route();
    let mut stops = route.stops.lock().unwrap();
    stops.push(stop); //~ append_aliasing
    stops.clone()
}

pub fn count_moved(all: &mut Vec<u32>, mut page: Vec<u32>) -> Option<u32> {
    all.append(&mut page);
    page.last().copied() //~ append_aliasing
}

fn absorb(all: &mut Vec<u32>, page: &mut Vec<u32>) {
    all.append(page);
}

pub fn is_last_page(all: &mut Vec<u32>, mut page: Vec<u32>) -> bool {
    absorb(all, &mut page);
    page.len() < 100 //~ append_aliasing
}
