use std::cell::{RefCell, UnsafeCell};
use std::collections::{HashMap, VecDeque};
use std::fmt::{self, Write as _};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

type Laps = Arc<Mutex<Vec<u32>>>;

#[derive(Default)]
pub struct Runner {
    name: String,
    laps: Laps,
    warm_ups: Laps,
    spare: Option<Laps>,
    splits: RwLock<VecDeque<u32>>,
    by_track: Mutex<HashMap<u32, Vec<u32>>>,
    log: Mutex<Log>,
    views: AtomicU64,
}

#[derive(Default)]
struct Log {
    times: Vec<u32>,
    reads: u64,
    is_sorted: bool,
    best: Option<u32>,
}

impl Log {
    fn median(&mut self) -> Option<u32> {
        self.times.sort_unstable();
        self.times.get(self.times.len() / 2).copied()
    }
}

impl fmt::Display for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut laps = self.laps.lock().map_err(|_| fmt::Error)?;
        laps.sort_unstable(); //~ shared_sort
        for lap in laps.iter() {
            write!(f, "{lap} ")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut laps = self.laps.lock().unwrap();
        laps.reverse(); //~ shared_sort
        f.debug_list().entries(laps.iter()).finish()
    }
}

pub struct Card {
    pub name: String,
    pub laps: Laps,
}

#[derive(Default)]
pub struct Summary {
    pub fastest: u32,
    pub rows: Vec<String>,
}

fn arrange(times: &mut [u32]) {
    times.sort_unstable();
}

fn print_all(times: &[u32]) {
    println!("{times:?}");
}

impl Runner {
    pub fn laps_handle(&self) -> Laps {
        self.laps.clone()
    }

    pub fn shared_card(&self) -> Card {
        Card { name: self.name.clone(), laps: self.laps.clone() }
    }

    pub fn table(&self) -> String {
        let mut out = String::new();
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        for lap in laps.iter() {
            let _ = writeln!(out, "{lap}");
        }
        out
    }

    pub fn render(&self, out: &mut String) {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        for lap in laps.iter() {
            out.push_str(&lap.to_string());
        }
    }

    pub fn write_report(&self, out: &mut impl std::io::Write) -> std::io::Result<()> {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        writeln!(out, "{laps:?}")?;
        Ok(())
    }

    pub fn each_lap(&self, mut visit: impl FnMut(u32)) {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        for &lap in laps.iter() {
            visit(lap);
        }
    }

    pub fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        summary.fastest = laps[0];
        summary
    }

    pub fn rows(&self) -> Summary {
        let mut summary = Summary::default();
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        for lap in laps.iter() {
            summary.rows.push(lap.to_string());
        }
        summary
    }

    pub fn best_three(&self) -> u32 {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        let mut total = 0;
        for lap in laps.iter().take(3) {
            total += lap;
        }
        total
    }

    pub fn has_tie(&self) -> bool {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        for pair in laps.windows(2) {
            if pair[0] == pair[1] {
                return true;
            }
        }
        false
    }

    pub fn fastest(&self, in_training: bool) -> Option<u32> {
        let laps = if in_training { &self.warm_ups } else { &self.laps };
        let mut laps = laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        laps.first().copied()
    }

    pub fn slowest(&self) -> Option<u32> {
        let laps = self.spare.clone().unwrap_or_else(|| self.laps.clone());
        let mut laps = laps.lock().unwrap_or_else(PoisonError::into_inner);
        laps.sort(); //~ shared_sort
        laps.last().copied()
    }

    pub fn ascending(&self) -> Option<Vec<u32>> {
        self.laps.lock().ok().map(|mut laps| {
            arrange(&mut laps); //~ shared_sort
            laps.clone()
        })
    }

    pub fn front_splits(&self) -> Vec<u32> {
        let mut splits = self.splits.write().unwrap();
        let (front, _) = splits.as_mut_slices();
        front.sort(); //~ shared_sort
        front.to_vec()
    }

    pub fn track_records(&self) -> HashMap<u32, u32> {
        let mut records = HashMap::new();
        for (track, times) in self.by_track.lock().unwrap().iter_mut() {
            times.sort(); //~ shared_sort
            records.insert(*track, times[0]);
        }
        records
    }

    pub fn all_tracks(&self) -> HashMap<u32, Vec<u32>> {
        let mut tracks = self.by_track.lock().unwrap();
        tracks.values_mut().for_each(|times| times.sort()); //~ shared_sort
        tracks.clone()
    }

    pub fn median(&self) -> Option<u32> {
        self.log.lock().unwrap().median() //~ shared_sort
    }

    pub fn counted_times(&self) -> Vec<u32> {
        self.views.fetch_add(1, Ordering::Relaxed);
        let mut log = self.log.lock().unwrap();
        log.reads += 1;
        log.times.sort(); //~ shared_sort
        log.times.clone()
    }

    pub fn times_once_sorted(&self) -> Vec<u32> {
        let mut log = self.log.lock().unwrap();
        log.times.sort();
        log.is_sorted = true;
        log.times.clone()
    }

    pub fn with_time(&self, time: u32) -> Option<u32> {
        let mut log = self.log.lock().unwrap();
        log.times.push(time);
        log.times.sort();
        log.best = log.times.first().copied();
        log.best
    }

    pub fn get_open_laps(&self) -> Vec<u32> {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        laps.clone()
    }

    pub fn laps_by_start_time(&self) -> Vec<u32> {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        laps.clone()
    }

    pub fn top_run_times(&self) -> Vec<u32> {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        laps.clone()
    }

    pub fn get_or_create_ranking(&self) -> Vec<u32> {
        let mut laps = self.laps.lock().unwrap();
        laps.sort();
        laps.clone()
    }

    pub fn answer(&self, reply: &Sender<Vec<u32>>) {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        let _ = reply.send(laps.clone());
    }

    pub fn print_laps(&self) {
        let mut laps = self.laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        print_all(&laps);
    }

    pub fn laps_from_thread(&self) -> Vec<u32> {
        let laps = self.laps.clone();
        let worker = std::thread::spawn(move || {
            let mut laps = laps.lock().unwrap();
            laps.sort(); //~ shared_sort
            laps.clone()
        });
        worker.join().unwrap()
    }

    pub fn settle(&self) -> Result<(), String> {
        let mut laps = self.laps.lock().map_err(|error| error.to_string())?;
        laps.sort();
        Ok(())
    }
}

pub fn team_sheet(team: &[Runner]) -> String {
    let mut rows = Vec::new();
    for runner in team {
        rows.push((runner.name.as_str(), runner.laps_handle()));
    }
    let mut out = String::new();
    for (name, laps) in &rows {
        let mut laps = laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        out.push_str(&format!("{name}: {}\n", laps[0]));
    }
    out
}

pub fn team_sheet_of_copies(team: &[Runner]) -> String {
    let mut rows = Vec::new();
    for runner in team {
        let laps = runner.laps.lock().unwrap().clone();
        rows.push((runner.name.as_str(), Arc::new(Mutex::new(laps))));
    }
    let mut out = String::new();
    for (name, laps) in &rows {
        let mut laps = laps.lock().unwrap();
        laps.sort();
        out.push_str(&format!("{name}: {}\n", laps[0]));
    }
    out
}

pub fn bests(team: &[Runner]) -> Vec<u32> {
    let lists: Vec<Laps> = team.iter().map(Runner::laps_handle).collect();
    let best = |laps: &Laps| {
        let mut laps = laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        laps[0]
    };
    lists.iter().map(best).collect()
}

pub fn pair_sheet(first: &Runner, second: &Runner) -> Vec<u32> {
    let mut bests = Vec::new();
    for laps in [first.laps_handle(), second.laps_handle()] {
        let mut laps = laps.lock().unwrap();
        laps.sort(); //~ shared_sort
        bests.push(laps[0]);
    }
    bests
}

pub fn print_card(runner: &Runner) {
    let card = runner.shared_card();
    let mut laps = card.laps.lock().unwrap();
    laps.sort(); //~ shared_sort
    println!("{}: {laps:?}", card.name);
}

#[derive(Clone)]
pub enum Term {
    Number(i64),
    List(Rc<RefCell<Vec<i64>>>),
}

impl Term {
    pub fn sort(&self) {
        if let Term::List(list) = self {
            list.borrow_mut().sort();
        }
    }
}

pub fn sorted(term: &Term) -> Term {
    term.sort(); //~ shared_sort
    term.clone()
}

pub struct Unchecked<T>(UnsafeCell<T>);

pub struct Loan<T>(NonNull<T>);

impl<T> Deref for Loan<T> {
    type Target = T;

    fn deref(&self) -> &T {
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Loan<T> {
    fn deref_mut(&mut self) -> &mut T {
        unsafe { self.0.as_mut() }
    }
}

impl<T> Unchecked<T> {
    pub fn lend(&self) -> Loan<T> {
        Loan(unsafe { NonNull::new_unchecked(self.0.get()) })
    }
}

pub fn smallest(numbers: &Rc<Unchecked<Vec<i64>>>) -> i64 {
    numbers.lend().sort(); //~ shared_sort
    numbers.lend()[0]
}

fn recover<G>(attempt: Result<G, PoisonError<G>>) -> G {
    attempt.unwrap_or_else(PoisonError::into_inner)
}

pub fn largest(numbers: &Mutex<Vec<i64>>) -> Option<i64> {
    let mut numbers = recover(numbers.lock());
    numbers.sort(); //~ shared_sort
    numbers.last().copied()
}

pub trait Layout {
    fn lay_out(&self, times: &mut [u32]);
}

pub struct Ascending;
pub struct AsRecorded;

impl Layout for Ascending {
    fn lay_out(&self, times: &mut [u32]) {
        times.sort_unstable();
    }
}

impl Layout for AsRecorded {
    fn lay_out(&self, _: &mut [u32]) {}
}

pub struct Board {
    layout: Box<dyn Layout>,
    times: Mutex<Vec<u32>>,
}

fn head(layout: &impl Layout, times: &mut [u32]) -> Option<u32> {
    layout.lay_out(times);
    times.first().copied()
}

impl Board {
    pub fn new(is_ranked: bool) -> Self {
        let layout: Box<dyn Layout> = if is_ranked { Box::new(Ascending) } else { Box::new(AsRecorded) };
        Self { layout, times: Mutex::default() }
    }

    pub fn lines(&self) -> Vec<u32> {
        let mut times = self.times.lock().unwrap();
        self.layout.lay_out(&mut times); //~ shared_sort
        times.clone()
    }

    pub fn lines_of_copy(&self) -> Vec<u32> {
        let mut times = self.times.lock().unwrap().clone();
        self.layout.lay_out(&mut times);
        times
    }

    pub fn best(&self) -> Option<u32> {
        head(&Ascending, &mut self.times.lock().unwrap()) //~ shared_sort
    }

    pub fn earliest(&self) -> Option<u32> {
        head(&AsRecorded, &mut self.times.lock().unwrap())
    }
}
