use std::io;
use std::panic::catch_unwind;
use std::sync::mpsc::{sync_channel, Receiver, SyncSender};
use std::thread;

use crossbeam_channel as channel;
use shapes_core::tasks::spawn_named;
use tokio::sync::mpsc;

fn store(record: &str) -> io::Result<()> {
    std::fs::write("records", record)
}

pub struct Audit(channel::Sender<String>);

impl Audit {
    pub fn start() -> Self {
        let (records, pending) = channel::unbounded::<String>();
        spawn_named("audit", move || { //~ silent_worker_death
            while let Ok(record) = pending.recv() {
                store(&record).expect("audit log is writable");
            }
        });
        Audit(records)
    }

    pub fn note(&self, record: String) {
        _ = self.0.send(record);
    }
}

struct Indexer {
    documents: Receiver<String>,
    total: u64,
}

impl Indexer {
    fn run(mut self) {
        while let Ok(document) = self.documents.recv() {
            self.index(&document);
        }
    }

    fn index(&mut self, document: &str) {
        self.total += document.parse::<u64>().unwrap();
    }
}

pub struct Search {
    to_indexer: SyncSender<String>,
}

impl Search {
    pub fn open() -> Self {
        let (sender, receiver) = sync_channel(64);
        let indexer = Indexer { documents: receiver, total: 0 };
        thread::spawn(move || indexer.run()); //~ silent_worker_death
        Self { to_indexer: sender }
    }

    pub fn submit(&self, document: String) {
        self.to_indexer.send(document).ok();
    }
}

pub enum Command {
    Set(u8),
    Raw(Vec<u8>),
    Quit,
}

pub fn drive_lights(commands: Vec<Command>) {
    let (sender, receiver) = flume::bounded(8);
    thread::spawn(move || { //~ silent_worker_death
        for command in receiver.iter() {
            match command {
                Command::Set(level) => println!("{level}"),
                Command::Raw(bytes) => panic!("unsupported: {bytes:?}"),
                Command::Quit => break,
            }
        }
    });
    for command in commands {
        let _ = sender.send(command);
    }
}

pub fn drive_lights_until_quit(commands: Vec<Command>) {
    let (sender, receiver) = flume::bounded(8);
    thread::spawn(move || loop {
        match receiver.recv().unwrap() {
            Command::Set(level) => println!("{level}"),
            Command::Raw(bytes) => eprintln!("unsupported: {bytes:?}"),
            Command::Quit => break,
        }
    });
    for command in commands {
        let _ = sender.send(command);
    }
}

async fn archive(records: async_channel::Receiver<String>) -> io::Result<()> {
    while let Ok(record) = records.recv().await {
        store(&record)?;
    }
    Ok(())
}

pub async fn archive_all(records: Vec<String>) {
    let (sender, receiver) = async_channel::bounded(16);
    tokio::spawn(archive(receiver)); //~ silent_worker_death
    for record in records {
        let _ = sender.send(record).await;
    }
}

pub struct Mailer {
    outgoing: mpsc::Sender<String>,
}

impl Mailer {
    pub fn new(mut shutdown: tokio::sync::watch::Receiver<bool>) -> Self {
        let (outgoing, mut letters) = mpsc::channel::<String>(32);
        tokio::spawn(async move { //~ silent_worker_death
            loop {
                tokio::select! {
                    _ = shutdown.changed() => break,
                    Some(letter) = letters.recv() => store(&letter).unwrap(),
                }
            }
        });
        Self { outgoing }
    }

    pub async fn post(&self, letter: String) {
        let _ = self.outgoing.send(letter).await;
    }
}

pub struct Spooler {
    jobs: mpsc::UnboundedSender<String>,
}

impl Spooler {
    pub fn new() -> Self {
        let (jobs, mut waiting) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(job) = waiting.recv().await {
                store(&job).unwrap();
            }
        });
        Self { jobs }
    }

    pub fn print(&self, job: String) -> Result<(), &'static str> {
        self.jobs.send(job).map_err(|_| "the spooler has stopped")
    }
}

pub fn serve_health(listener: std::net::TcpListener) {
    thread::spawn(move || { //~ silent_worker_death
        for stream in listener.incoming() {
            let _ = io::Write::write_all(&mut stream.unwrap(), b"ok");
        }
    });
}

pub fn serve_health_patiently(listener: std::net::TcpListener) {
    thread::spawn(move || {
        for stream in listener.incoming() {
            let Ok(mut stream) = stream else { continue };
            let _ = io::Write::write_all(&mut stream, b"ok");
        }
    });
}

pub struct Admin {
    listener: tokio::net::TcpListener,
}

impl Admin {
    async fn accept_all(self) -> io::Result<()> {
        loop {
            let (_stream, peer) = self.listener.accept().await?;
            println!("{peer}");
        }
    }

    pub fn start(self) {
        let _task = tokio::spawn(self.accept_all()); //~ silent_worker_death
    }

    pub async fn run(self, shutdown: tokio::sync::oneshot::Receiver<()>) {
        let task = tokio::spawn(self.accept_all());
        tokio::select! {
            outcome = task => eprintln!("admin port closed: {outcome:?}"),
            _ = shutdown => {}
        }
    }
}

/// The handle is joined only when the program is already shutting down.
pub struct Recorder {
    frames: Option<channel::Sender<String>>,
    worker: Option<thread::JoinHandle<()>>,
}

impl Recorder {
    pub fn new() -> Self {
        let (frames, queue) = channel::bounded::<String>(4);
        let worker = thread::spawn(move || { //~ silent_worker_death
            for frame in queue {
                store(&frame).unwrap();
            }
        });
        Self { frames: Some(frames), worker: Some(worker) }
    }

    pub fn record(&self, frame: String) {
        if let Some(frames) = &self.frames {
            let _ = frames.send(frame);
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.frames = None;
        if let Some(worker) = self.worker.take() {
            let _ = worker.join();
        }
    }
}

pub fn isolated(records: Vec<String>) {
    let (sender, receiver) = channel::unbounded::<String>();
    thread::spawn(move || {
        for record in receiver {
            if catch_unwind(|| store(&record).unwrap()).is_err() {
                eprintln!("skipped {record}");
            }
        }
    });
    records.into_iter().for_each(|record| drop(sender.send(record)));
}

pub fn exits_with_the_worker(record: String) {
    let (sender, receiver) = flume::unbounded::<String>();
    thread::spawn(move || {
        let outcome = catch_unwind(std::panic::AssertUnwindSafe(|| {
            for record in receiver.iter() {
                store(&record).unwrap();
            }
        }));
        if outcome.is_err() {
            std::process::exit(1);
        }
    });
    let _ = sender.send(record);
}

pub fn forwarding(record: String, lengths: channel::Sender<usize>) {
    let (sender, receiver) = channel::unbounded::<String>();
    thread::spawn(move || {
        for record in receiver {
            lengths.send(record.len()).unwrap();
        }
    });
    let _ = sender.send(record);
}

pub async fn awaited(records: Vec<String>) -> io::Result<()> {
    let (sender, receiver) = async_channel::unbounded();
    let worker = tokio::spawn(archive(receiver));
    for record in records {
        let _ = sender.send(record).await;
    }
    sender.close();
    worker.await?
}
