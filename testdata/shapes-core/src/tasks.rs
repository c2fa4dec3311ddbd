//! A project's own ways of starting threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

pub fn spawn_named(name: &str, body: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    thread::Builder::new().name(name.to_owned()).spawn(body).expect("no thread to spare")
}

pub fn start_keepalive(peer: String) {
    thread::spawn(move || loop { //~ duplicate_workers
        println!("ping {peer}");
        thread::sleep(Duration::from_secs(15));
    });
}

/// Stops its thread when dropped.
pub struct Ticker {
    stopped: Arc<AtomicBool>,
}

impl Ticker {
    pub fn start() -> Self {
        let stopped = Arc::new(AtomicBool::new(false));
        let seen = Arc::clone(&stopped);
        thread::spawn(move || {
            while !seen.load(Ordering::Acquire) {
                println!("tick");
                thread::sleep(Duration::from_secs(1));
            }
        });
        Self { stopped }
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Release);
    }
}
