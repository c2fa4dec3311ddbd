use backon::{BlockingRetryable, ConstantBuilder};
use toolkit::kit::{background, save};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;
use tokio::task::{JoinHandle, JoinSet};

const PAUSE: Duration = Duration::from_secs(1);
fn handshake() -> io::Result<()> { save("hello") }
async fn converse() -> io::Result<()> { save("talk") }
fn sample_forever() { loop { println!("sample"); thread::sleep(PAUSE); } }
async fn keepalive() {
    let mut ticks = tokio::time::interval(PAUSE);
    loop { ticks.tick().await; println!("alive"); }
}

pub fn boot() -> io::Result<()> {
    let attempt = || {
        thread::spawn(sample_forever); //~ duplicate_workers
        handshake()
    };
    attempt.retry(ConstantBuilder::default()).call()
}
pub fn boot_then_sample() -> io::Result<()> {
    handshake.retry(ConstantBuilder::default()).call()?;
    thread::spawn(sample_forever);
    Ok(())
}

fn start_reaper() {
    thread::Builder::new().spawn(|| loop { thread::sleep(PAUSE); println!("reap"); }).ok(); //~ duplicate_workers
}
fn run_controller() { start_reaper(); handshake().unwrap(); }
pub fn supervise() {
    while std::panic::catch_unwind(run_controller).is_err() { thread::sleep(PAUSE); }
}

pub fn dial() -> bool {
    for _attempt in 0..5 {
        background("sampler", || sample_forever()); //~ duplicate_workers
        match handshake() {
            Ok(()) => return true,
            Err(_) => thread::sleep(PAUSE),
        }
    }
    false
}

pub trait Transport { fn reconnect(&self) -> io::Result<()>; }
pub struct Modem(tokio::runtime::Handle);
impl Transport for Modem {
    fn reconnect(&self) -> io::Result<()> {
        handshake()?;
        self.0.spawn(keepalive()); //~ duplicate_workers
        Ok(())
    }
}

pub async fn follow() {
    let mut tasks = JoinSet::new();
    loop {
        tasks.spawn(keepalive()); //~ duplicate_workers
        let Err(error) = converse().await else { break };
        eprintln!("retrying: {error}");
    }
}
pub async fn follow_scoped() {
    loop {
        let mut tasks = JoinSet::new();
        tasks.spawn(keepalive());
        let Err(error) = converse().await else { break };
        eprintln!("retrying: {error}");
    }
}

pub async fn mirror() {
    loop {
        let pinger = tokio::task::spawn_local(keepalive()); //~ duplicate_workers
        if converse().await.is_err() { continue; }
        pinger.abort();
        return;
    }
}

pub struct Feed { pinger: parking_lot::Mutex<Option<JoinHandle<()>>> }
impl Feed {
    pub async fn connect(&self) -> io::Result<()> {
        converse().await?;
        let task = tokio::spawn(keepalive()); //~ duplicate_workers
        self.pinger.lock().replace(task);
        Ok(())
    }
}

struct Scoped(JoinHandle<()>);
impl Drop for Scoped { fn drop(&mut self) { self.0.abort(); } }
pub struct Link { pinger: Option<Scoped> }
impl Link {
    pub fn reconnect(&mut self) { self.pinger = Some(Scoped(tokio::spawn(keepalive()))); }
}

pub struct Radio { started: AtomicBool }
impl Radio {
    pub fn connect(&self) -> io::Result<()> {
        if !self.started.swap(true, SeqCst) { background("radio", sample_forever); }
        handshake()
    }
}

fn ensure_sampler() {
    static SAMPLER: OnceLock<thread::JoinHandle<()>> = OnceLock::new();
    SAMPLER.get_or_init(|| thread::spawn(sample_forever));
}
pub fn redial() {
    loop { ensure_sampler(); if handshake().is_ok() { break; } }
}

pub fn redial_with_flag() {
    loop {
        let stop = Arc::new(AtomicBool::new(false));
        let seen = stop.clone();
        thread::spawn(move || while !seen.load(SeqCst) { thread::sleep(PAUSE); });
        let outcome = handshake();
        stop.store(true, SeqCst);
        if outcome.is_ok() { break; }
    }
}

pub fn redial_with_channel() {
    loop {
        let (tx, rx) = flume::unbounded::<u8>();
        thread::spawn(move || for n in rx.iter() { println!("{n}"); });
        let _ = tx.send(1);
        if handshake().is_ok() { break; }
    }
}

pub fn watch_each(paths: crossbeam_channel::Receiver<String>) {
    while let Ok(path) = paths.recv() {
        thread::spawn(move || loop { println!("{path}"); thread::sleep(PAUSE); });
    }
}

pub struct Dialer;
impl Dialer {
    pub fn connect(self) -> io::Result<()> {
        handshake()?;
        tokio::spawn(keepalive());
        Ok(())
    }
}
