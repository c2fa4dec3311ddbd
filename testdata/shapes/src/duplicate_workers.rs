use std::io;
use std::net::{TcpListener, TcpStream};
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, sleep, spawn as detach};
use std::time::Duration;

use backon::{BlockingRetryable, ConstantBuilder};
use shapes_core::tasks::{spawn_named, start_keepalive, Ticker};
use tokio::task::{JoinHandle, JoinSet};

const PAUSE: Duration = Duration::from_secs(1);

fn handshake() -> io::Result<()> {
    std::fs::metadata("peer").map(drop)
}

async fn session() -> io::Result<()> {
    tokio::task::yield_now().await;
    handshake()
}

fn poll_forever() {
    loop {
        println!("polling");
        sleep(PAUSE);
    }
}

async fn renew_forever() {
    let mut ticks = tokio::time::interval(PAUSE);
    loop {
        ticks.tick().await;
        println!("renewing");
    }
}

fn open_link(peer: &str) -> io::Result<()> {
    start_keepalive(peer.to_owned());
    handshake()
}

pub fn link_with_retries(peer: &str) {
    while let Err(error) = open_link(peer) {
        eprintln!("retrying: {error}");
        sleep(PAUSE);
    }
}

pub fn mount_with_retries() -> io::Result<()> {
    for attempt in 1..=5 {
        spawn_named("poller", poll_forever); //~ duplicate_workers
        match handshake() {
            Ok(()) => return Ok(()),
            Err(error) => eprintln!("attempt {attempt}: {error}"),
        }
    }
    Err(io::ErrorKind::TimedOut.into())
}

pub fn mount_then_poll() {
    loop {
        if handshake().is_ok() {
            spawn_named("poller", poll_forever);
            return;
        }
        sleep(PAUSE);
    }
}

pub fn register_with_backoff() -> io::Result<()> {
    let register = || {
        detach(poll_forever); //~ duplicate_workers
        handshake()
    };
    register.retry(ConstantBuilder::default()).call()
}

pub fn poll_then_register() -> io::Result<()> {
    detach(poll_forever);
    handshake.retry(ConstantBuilder::default()).call()
}

fn start_gauges() {
    let builder = thread::Builder::new().name("gauges".into());
    let _ = builder.spawn(|| poll_forever()); //~ duplicate_workers
}

fn boot() {
    start_gauges();
    handshake().expect("no peer");
}

pub fn keep_alive_through_panics() {
    while catch_unwind(boot).is_err() {
        eprintln!("restarting");
    }
}

pub struct Broker {
    pub connected: bool,
}

impl Broker {
    pub async fn connect(&mut self) -> io::Result<()> {
        session().await?;
        self.connected = true;
        tokio::task::spawn(renew_forever()); //~ duplicate_workers
        Ok(())
    }

    pub async fn publish(&mut self) -> io::Result<()> {
        if session().await.is_err() {
            self.connected = false;
            self.connect().await?;
        }
        Ok(())
    }
}

pub struct Feed {
    started: AtomicBool,
}

impl Feed {
    pub fn reconnect(&self) -> io::Result<()> {
        if !self.started.swap(true, Ordering::SeqCst) {
            detach(poll_forever);
        }
        handshake()
    }
}

pub struct Tunnel {
    pub renewals: JoinHandle<()>,
}

impl Tunnel {
    /// Makes a new value each time.
    pub async fn connect() -> io::Result<Tunnel> {
        session().await?;
        Ok(Tunnel { renewals: tokio::spawn(renew_forever()) })
    }

    pub async fn reconnect(&mut self) -> io::Result<()> {
        self.renewals.abort();
        self.renewals = tokio::spawn(renew_forever());
        session().await
    }
}

pub async fn lease_dropping_the_handle() {
    loop {
        let renewals = tokio::task::spawn_local(renew_forever()); //~ duplicate_workers
        let outcome = session().await;
        drop(renewals);
        match outcome {
            Ok(()) => break,
            Err(_) => tokio::time::sleep(PAUSE).await,
        }
    }
}

pub async fn lease_aborting_only_on_success() {
    loop {
        let renewals = tokio::spawn(renew_forever()); //~ duplicate_workers
        if session().await.is_err() {
            continue;
        }
        renewals.abort();
        return;
    }
}

pub async fn lease_with_an_outer_set() {
    let mut tasks = JoinSet::new();
    loop {
        tasks.spawn(renew_forever()); //~ duplicate_workers
        if session().await.is_ok() {
            return;
        }
    }
}

/// Dropping a `JoinSet` aborts its tasks.
pub async fn lease_with_an_inner_set() {
    loop {
        let mut tasks = JoinSet::new();
        tasks.spawn(renew_forever());
        if session().await.is_ok() {
            return;
        }
    }
}

pub async fn lease_with_a_stop_signal() {
    loop {
        let (stop, mut stopped) = tokio::sync::oneshot::channel::<()>();
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    _ = &mut stopped => break,
                    _ = tokio::time::sleep(PAUSE) => println!("renewing"),
                }
            }
        });
        let outcome = session().await;
        let _ = stop.send(());
        if outcome.is_ok() {
            return;
        }
    }
}

pub fn retry_with_a_ticker() {
    loop {
        let _ticker = Ticker::start();
        if handshake().is_ok() {
            return;
        }
    }
}

pub fn restart_when_it_ends() {
    while detach(poll_forever).join().is_err() {
        eprintln!("poller panicked");
    }
}

pub fn retry_with_short_notices() {
    while handshake().is_err() {
        detach(|| eprintln!("still trying"));
    }
}

pub fn one_poller_each(requests: crossbeam_channel::Receiver<String>) {
    while let Ok(name) = requests.recv() {
        spawn_named(&name, poll_forever);
    }
}

pub fn pool(size: usize) -> Vec<thread::JoinHandle<()>> {
    (0..size).map(|_| detach(poll_forever)).collect()
}

fn discard(mut stream: TcpStream) {
    let mut bytes = [0; 64];
    while matches!(io::Read::read(&mut stream, &mut bytes), Ok(1..)) {}
}

pub fn serve(listener: TcpListener) {
    for stream in listener.incoming().flatten() {
        detach(move || discard(stream));
    }
}
