use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use dashmap::DashMap;
use shapes_core::catalog::Playlist;
use shapes_core::prelude::*;
use shapes_core::util::percentile;

pub fn alphabetical_listing(playlist: &Playlist) -> String {
    let tracks = playlist.shared_tracks();
    let mut tracks = tracks.write();
    tracks.sort(); //~ shared_sort
    tracks.join("\n")
}

pub fn alphabetical_titles(playlist: &Playlist) -> String {
    let mut titles = playlist.titles();
    titles.sort();
    titles.join("\n")
}

pub struct Timings(FastMutex<Vec<u64>>);

impl Timings {
    pub fn record(&self, micros: u64) {
        self.0.lock().push(micros);
    }

    pub fn latest(&self) -> Option<u64> {
        self.0.lock().last().copied()
    }

    pub fn p99(&self) -> Option<u64> {
        percentile(&mut self.0.lock(), 99) //~ shared_sort
    }

    pub fn p50(&self) -> Option<u64> {
        let mut samples = self.0.lock().to_vec();
        percentile(&mut samples, 50)
    }

    pub fn third_fastest(&self) -> u64 {
        let mut samples = self.0.lock();
        *samples.select_nth_unstable(2).1 //~ shared_sort
    }

    pub fn take_ascending(&self) -> Vec<u64> {
        let mut samples = self.0.lock();
        samples.sort_unstable();
        std::mem::take(&mut *samples)
    }
}

thread_local! {
    static VISITED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub fn visit(page: &str) {
    VISITED.with(|visited| visited.borrow_mut().push(page.to_owned()));
}

pub fn print_breadcrumbs() {
    VISITED.with(|visited| {
        let mut visited = visited.borrow_mut();
        visited.dedup(); //~ shared_sort
        println!("{}", visited.join(" > "));
    });
}

pub struct Bid {
    pub cents: u64,
}

pub struct Auctions {
    bids: DashMap<u32, Vec<Bid>>,
}

impl Auctions {
    pub fn highest(&self, lot: u32) -> Option<u64> {
        let mut bids = self.bids.get_mut(&lot)?;
        bids.sort_by_key(|bid| bid.cents); //~ shared_sort
        bids.last().map(|bid| bid.cents)
    }

    pub fn place(&self, lot: u32, bid: Bid) -> usize {
        let mut bids = self.bids.entry(lot).or_default();
        bids.push(bid);
        bids.sort_by_key(|bid| bid.cents);
        bids.len()
    }

    pub fn lots(&self) -> Vec<u32> {
        let mut lots: Vec<u32> = self.bids.iter().map(|entry| *entry.key()).collect();
        lots.sort_unstable();
        lots
    }
}

#[derive(Default)]
struct FeedState {
    posts: Vec<String>,
    by_author: HashMap<String, Vec<u32>>,
}

pub struct Feed {
    state: Arc<tokio::sync::RwLock<FeedState>>,
}

impl Feed {
    pub async fn newest_first(&self) -> Vec<String> {
        let mut state = self.state.write().await;
        let posts = &mut state.posts;
        posts.reverse(); //~ shared_sort
        posts.clone()
    }

    pub async fn sorted_ids(&self, author: &str) -> Vec<u32> {
        let mut state = self.state.write().await;
        match state.by_author.get_mut(author) {
            Some(ids) => {
                ids.sort_unstable(); //~ shared_sort
                ids.clone()
            }
            None => Vec::new(),
        }
    }

    pub async fn sort_posts(&self) -> Vec<String> {
        let mut state = self.state.write().await;
        state.posts.sort();
        state.posts.clone()
    }

    pub async fn longest(&self) -> Option<String> {
        let state = self.state.read().await;
        let mut posts: Vec<&String> = state.posts.iter().collect();
        posts.sort_by_key(|post| post.len());
        posts.last().map(|post| post.to_string())
    }
}

pub struct Shifts {
    rota: Guarded<VecDeque<String>>,
}

impl Shifts {
    pub fn view_from(&self, day: usize) -> Vec<String> {
        self.rota.with(|rota| {
            rota.rotate_left(day); //~ shared_sort
            rota.iter().cloned().collect()
        })
    }

    pub fn rotate_shift(&self) -> Option<String> {
        self.rota.with(|rota| {
            rota.rotate_left(1);
            rota.front().cloned()
        })
    }
}

#[derive(Clone)]
pub struct List<T>(Rc<RefCell<Vec<T>>>);

impl<T> Deref for List<T> {
    type Target = RefCell<Vec<T>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

pub trait Summary {
    fn smallest(&self) -> Option<i64>;
}

impl Summary for List<i64> {
    fn smallest(&self) -> Option<i64> {
        self.borrow_mut().sort_unstable(); //~ shared_sort
        self.borrow().first().copied()
    }
}

pub struct Lexicon {
    words: Mutex<Vec<String>>,
    dirty: AtomicBool,
    published: Mutex<Arc<Vec<String>>>,
}

impl Lexicon {
    pub fn contains(&self, word: &String) -> bool {
        let mut words = self.words.locked();
        if self.dirty.swap(false, Ordering::AcqRel) {
            words.sort();
        }
        words.binary_search(word).is_ok()
    }

    pub fn by_length(&self) -> Arc<Vec<String>> {
        let mut words = Arc::clone(&self.published.locked());
        Arc::make_mut(&mut words).sort_by_key(String::len);
        words
    }
}
