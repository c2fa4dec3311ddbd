use toolkit::kit::{background, save};
use std::sync::{LazyLock, mpsc};
use std::{io, thread};
use tokio::sync::mpsc as chan;

static AUDIT: LazyLock<crossbeam_channel::Sender<String>> = LazyLock::new(|| {
    let (tx, rx) = crossbeam_channel::unbounded::<String>();
    thread::spawn(move || rx.iter().for_each(|line| save(&line).expect("audit"))); //~? silent_worker_death
    tx
});
pub fn audit(line: String) { _ = AUDIT.send(line); }

pub enum Command { Store(String), Unknown(u8), Quit }
struct Actor { inbox: chan::Receiver<Command> }
impl Actor {
    fn handle(&self, command: Command) {
        match command {
            Command::Store(text) => println!("{text}"),
            Command::Unknown(code) => panic!("bad command {code}"),
            Command::Quit => {}
        }
    }
    async fn run(mut self) {
        while let Some(command) = self.inbox.recv().await { self.handle(command); }
    }
}
pub struct Address(chan::Sender<Command>);
impl Address {
    pub fn start() -> Self {
        let (tx, inbox) = chan::channel(8);
        tokio::spawn(Actor { inbox }.run()); //~ silent_worker_death
        Address(tx)
    }
    pub async fn tell(&self, command: Command) { let _ = self.0.send(command).await; }
}

fn decode(text: &str) -> u32 { text.trim().parse().unwrap() }
fn ingest(text: &str) { println!("{}", decode(text)); }
pub trait Sink { fn offer(&self, text: String); }
pub struct Gauge { tx: flume::Sender<String> }
impl Gauge {
    pub fn new() -> Self {
        let (tx, rx) = flume::bounded::<String>(64);
        background("gauge", move || while let Ok(text) = rx.recv() { ingest(&text) }); //~ silent_worker_death
        Self { tx }
    }
}
impl Sink for Gauge {
    fn offer(&self, text: String) { drop(self.tx.try_send(text)); }
}

fn admit(listener: std::net::TcpListener) -> io::Result<()> {
    for stream in listener.incoming() { println!("{}", stream?.peer_addr()?); }
    Ok(())
}
pub fn open_admin(listener: std::net::TcpListener) {
    thread::spawn(move || admit(listener)); //~ silent_worker_death
}

pub struct Archive { tx: async_channel::Sender<Vec<u8>>, pub task: tokio::task::AbortHandle }
impl Archive {
    pub fn open() -> Self {
        let (tx, rx) = async_channel::unbounded::<Vec<u8>>();
        let task = tokio::spawn(async move { //~? silent_worker_death
            loop {
                let Ok(bytes) = rx.recv().await else { break };
                println!("{}", String::from_utf8(bytes).unwrap());
            }
        });
        Self { tx, task: task.abort_handle() }
    }
    pub async fn add(&self, bytes: Vec<u8>) { self.tx.send(bytes).await.ok(); }
}

pub fn open_control(socket: tokio::net::UnixListener, mut quit: tokio::sync::oneshot::Receiver<()>) {
    tokio::spawn(async move { //~ silent_worker_death
        loop {
            tokio::select! {
                _ = &mut quit => break,
                next = socket.accept() => { let (_stream, peer) = next.expect("accept"); println!("{peer:?}"); }
            }
        }
    });
}

pub fn spool(lines: impl Iterator<Item = String>) {
    let (tx, mut rx) = chan::unbounded_channel::<String>();
    tokio::task::spawn_blocking(move || -> io::Result<()> { //~ silent_worker_death
        while let Some(line) = rx.blocking_recv() { save(&line)?; }
        Ok(())
    });
    lines.for_each(|line| { let _ = tx.send(line); });
}

pub fn shielded(lines: Vec<String>) {
    let (tx, rx) = flume::unbounded::<String>();
    background("shielded", move || for line in rx {
        if std::panic::catch_unwind(|| ingest(&line)).is_err() { eprintln!("skipped"); }
    });
    for line in lines { tx.send(line).ok(); }
}

pub fn fatal(lines: Vec<String>) {
    let (tx, rx) = mpsc::channel::<String>();
    thread::spawn(move || {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| for line in &rx { ingest(&line) }));
        if outcome.is_err() { std::process::exit(1); }
    });
    for line in lines { tx.send(line).ok(); }
}

pub async fn watched(mut source: chan::Receiver<String>) {
    let (tx, rx) = async_channel::bounded::<String>(4);
    let mut worker = tokio::spawn(async move { while let Ok(line) = rx.recv().await { ingest(&line); } });
    loop {
        tokio::select! {
            outcome = &mut worker => { eprintln!("{outcome:?}"); return; }
            Some(line) = source.recv() => { let _ = tx.send(line).await; }
        }
    }
}

pub struct Printer(mpsc::SyncSender<String>);
impl Printer {
    pub fn new() -> Self {
        let (tx, rx) = mpsc::sync_channel::<String>(1);
        thread::spawn(move || for page in rx { save(&page).unwrap() });
        Self(tx)
    }
    pub fn print(&self, page: String) -> io::Result<()> {
        let Ok(()) = self.0.send(page) else { return Err(io::Error::other("printer stopped")) };
        Ok(())
    }
}

pub fn relay(out: flume::Sender<usize>, lines: Vec<String>) {
    let (tx, rx) = crossbeam_channel::unbounded::<String>();
    thread::spawn(move || -> Option<()> {
        loop {
            let line = rx.recv().ok()?;
            out.send(line.len()).ok()?;
        }
    });
    for line in lines { let _ = tx.send(line); }
}

pub fn task_per_client(listener: tokio::net::TcpListener) {
    tokio::spawn(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else { continue };
            tokio::spawn(async move { stream.readable().await.unwrap() });
        }
    });
}

pub fn contained(commands: Vec<Command>) {
    let (tx, rx) = mpsc::channel::<Command>();
    thread::spawn(move || for command in rx {
        let Command::Store(text) = command else { continue };
        let attempt = || -> io::Result<()> { save(&text)?; save("done") };
        attempt().unwrap_or_else(|error| eprintln!("{error}"));
    });
    for command in commands { let _ = tx.send(command); }
}

pub fn scoped(lines: Vec<String>) {
    thread::scope(|scope| {
        let (tx, rx) = mpsc::channel::<String>();
        scope.spawn(move || for line in rx { ingest(&line) });
        for line in lines { let _ = tx.send(line); }
    });
}
