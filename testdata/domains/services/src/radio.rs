use std::io::{self, BufRead, BufReader};
use std::net::TcpStream;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use site_base::runtime::background;
use site_base::{Error, Result, note};
use tokio::task::{self, JoinHandle};
use tokio::time::{interval, sleep};

#[derive(Default)]
pub struct Stats {
    bytes: AtomicU64,
}

async fn report(stats: Arc<Stats>) {
    let mut every = interval(Duration::from_secs(10));
    loop {
        every.tick().await;
        note!("{} bytes so far", stats.bytes.load(Ordering::Relaxed));
    }
}

async fn stream_from(station: &str) -> Result<()> {
    let stream = tokio::net::TcpStream::connect(station).await?;
    stream.readable().await?;
    Ok(())
}

pub struct Tuner {
    station: String,
    stats: Arc<Stats>,
}

impl Tuner {
    fn start_reporting(&self) {
        let stats = self.stats.clone();
        task::spawn(async move { report(stats).await }); //~ duplicate_workers
    }

    async fn listen_once(&self) -> Result<()> {
        if self.station.is_empty() {
            return Err(Error::Missing("station".into()));
        }
        self.start_reporting();
        stream_from(&self.station).await
    }

    pub async fn listen(&self, max_failures: u32) -> Result<()> {
        let mut failures = 0;
        let mut delay = Duration::from_millis(250);
        loop {
            match self.listen_once().await {
                Ok(()) => return Ok(()),
                Err(error) if failures >= max_failures => return Err(error),
                Err(error) => note!("lost {}: {error:?}", self.station),
            }
            failures += 1;
            sleep(delay).await;
            delay = (delay * 2).min(Duration::from_secs(30));
        }
    }

    pub async fn listen_forever(&self) {
        let mut reporter: Option<JoinHandle<()>> = None;
        loop {
            if let Some(previous) = reporter.take() {
                previous.abort();
            }
            reporter = Some(task::spawn(report(self.stats.clone())));
            if let Err(error) = stream_from(&self.station).await {
                note!("reconnecting after {error:?}");
                sleep(Duration::from_secs(1)).await;
            }
        }
    }

    pub async fn listen_reporting_once(&self) {
        let mut reporting = false;
        while let Err(error) = stream_from(&self.station).await {
            note!("reconnecting after {error:?}");
            if !reporting {
                reporting = true;
                task::spawn(report(self.stats.clone()));
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    pub async fn record(&self) -> Result<()> {
        let mut reporters = Vec::new();
        let mut attempt = 0;
        let outcome = loop {
            attempt += 1;
            reporters.push(task::spawn(report(self.stats.clone()))); //~ duplicate_workers
            match stream_from(&self.station).await {
                Err(Error::Io(error)) if attempt < 10 => {
                    note!("retry {attempt}: {error}");
                    sleep(Duration::from_secs(attempt)).await;
                }
                other => break other,
            }
        };
        note!("recorded after {} attempts", reporters.len());
        outcome
    }
}

struct AbortOnDrop(JoinHandle<()>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub async fn scan(station: &str, stats: Arc<Stats>) -> Result<()> {
    for attempt in 0..4 {
        let _reporter = AbortOnDrop(task::spawn(report(Arc::clone(&stats))));
        match stream_from(station).await {
            Ok(()) => return Ok(()),
            Err(error) => note!("attempt {attempt} failed: {error:?}"),
        }
    }
    Err(Error::Missing(station.to_string()))
}

pub struct Scrobbler {
    server: String,
    link: Option<TcpStream>,
    stats: Arc<Stats>,
}

impl Scrobbler {
    pub fn reconnect(&mut self) -> io::Result<()> {
        self.link = None;
        let link = TcpStream::connect(&self.server)?;
        link.set_nodelay(true)?;
        self.link = Some(link);
        let stats = Arc::clone(&self.stats);
        background("scrobble", move || { //~ duplicate_workers
            loop {
                thread::sleep(Duration::from_secs(60));
                note!("scrobbled {}", stats.bytes.swap(0, Ordering::Relaxed));
            }
        });
        Ok(())
    }

    pub fn is_connected(&self) -> bool {
        self.link.is_some()
    }
}

fn watch_folder(folder: String) -> ! {
    loop {
        let count = std::fs::read_dir(&folder).map(Iterator::count).unwrap_or(0);
        note!("{count} recordings");
        thread::sleep(Duration::from_secs(5));
    }
}

fn read_playlist(server: &str) -> io::Result<Vec<String>> {
    BufReader::new(TcpStream::connect(server)?).lines().collect()
}

fn open_library(server: &str, folder: &str) -> io::Result<Vec<String>> {
    let folder = folder.to_string();
    thread::spawn(move || watch_folder(folder)); //~ duplicate_workers
    read_playlist(server)
}

pub fn library(server: &str, folder: &str) -> io::Result<Vec<String>> {
    (|| open_library(server, folder))
        .retry(ExponentialBuilder::default().with_max_times(6))
        .notify(|error, delay| note!("{error}; again in {delay:?}"))
        .call()
}

pub fn play_out(server: &str, stats: Arc<Stats>) {
    loop {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            let stats = stats.clone();
            thread::spawn(move || { //~ duplicate_workers
                loop {
                    stats.bytes.fetch_add(4096, Ordering::Relaxed);
                    thread::sleep(Duration::from_millis(20));
                }
            });
            for track in read_playlist(server).unwrap() {
                note!("playing {track}");
            }
        }));
        if outcome.is_ok() {
            break;
        }
        note!("the player crashed");
    }
}

pub fn download_playlist(server: &str) -> Vec<String> {
    loop {
        let done = Arc::new(AtomicBool::new(false));
        let spinner = thread::spawn({
            let done = done.clone();
            move || {
                while !done.load(Ordering::Relaxed) {
                    eprint!(".");
                    thread::sleep(Duration::from_millis(200));
                }
            }
        });
        let playlist = read_playlist(server);
        done.store(true, Ordering::Relaxed);
        let _ = spinner.join();
        match playlist {
            Ok(tracks) => return tracks,
            Err(error) => note!("retrying: {error}"),
        }
    }
}

pub async fn follow(mut stations: tokio::sync::mpsc::Receiver<String>) {
    loop {
        let Some(station) = stations.recv().await else { return };
        if stream_from(&station).await.is_err() {
            note!("{station} is off the air");
            continue;
        }
        task::spawn(report(Arc::default()));
    }
}
