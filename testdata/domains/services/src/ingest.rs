use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use serde::Deserialize;
use site_base::runtime::background;
use site_base::{Error, Result, note};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

#[derive(Deserialize)]
pub struct Reading {
    pub sensor: String,
    pub value: f64,
}

fn decode(payload: &[u8]) -> Result<Reading> {
    serde_json::from_slice(payload).map_err(|error| Error::Invalid(error.to_string()))
}

enum Event {
    Payload(Vec<u8>),
    Reset,
}

struct Aggregator {
    events: UnboundedReceiver<Event>,
    sums: HashMap<String, f64>,
}

impl Aggregator {
    fn apply(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Payload(bytes) => {
                let reading = decode(&bytes)?;
                *self.sums.entry(reading.sensor).or_default() += reading.value;
            }
            Event::Reset => self.sums.clear(),
        }
        Ok(())
    }

    async fn run(mut self) -> Result<()> {
        while let Some(event) = self.events.recv().await {
            self.apply(event)?;
        }
        note!("aggregated {} sensors", self.sums.len());
        Ok(())
    }
}

#[derive(Clone)]
pub struct AggregatorHandle {
    mailbox: UnboundedSender<Event>,
}

impl AggregatorHandle {
    pub fn new(expected: usize) -> Self {
        let (tx, rx) = unbounded_channel();
        let actor = Aggregator { events: rx, sums: HashMap::with_capacity(expected) };
        tokio::spawn(actor.run()); //~ silent_worker_death
        AggregatorHandle { mailbox: tx }
    }

    pub fn feed(&self, payload: Vec<u8>) {
        let _ = self.mailbox.send(Event::Payload(payload));
    }

    pub fn reset(&self) {
        self.mailbox.send(Event::Reset).ok();
    }
}

pub struct Spill {
    lines: chan::Sender<(String, String)>,
}

impl Spill {
    pub fn open(folder: String, depth: usize) -> Result<Spill> {
        std::fs::create_dir_all(&folder)?;
        let (lines, backlog) = chan::bounded::<(String, String)>(depth);
        background("spill", move || { //~ silent_worker_death
            let mut files: HashMap<String, File> = HashMap::new();
            loop {
                let (sensor, line) = match backlog.recv() {
                    Ok(item) => item,
                    Err(_) => break,
                };
                if !files.contains_key(&sensor) {
                    let file = File::create(format!("{folder}/{sensor}")).expect("create spill file");
                    files.insert(sensor.clone(), file);
                }
                if let Some(file) = files.get_mut(&sensor) {
                    let _ = writeln!(file, "{line}");
                }
            }
        });
        Ok(Spill { lines })
    }

    pub fn put(&self, sensor: &str, line: String) {
        let _ = self.lines.try_send((sensor.to_string(), line));
    }
}

fn calibrate(payloads: flume::Receiver<Vec<u8>>, gain: f64) {
    for payload in payloads.into_iter() {
        let reading = match decode(&payload) {
            Ok(reading) => reading,
            Err(error) => panic!("bad calibration frame: {error:?}"),
        };
        note!("{} = {}", reading.sensor, reading.value * gain);
    }
}

pub struct Calibration {
    frames: flume::Sender<Vec<u8>>,
    _thread: thread::JoinHandle<()>,
}

impl Calibration {
    pub fn begin(gain: f64) -> Result<Self> {
        let (frames, payloads) = flume::unbounded();
        let thread = thread::Builder::new()
            .name("calibrate".into())
            .spawn(move || calibrate(payloads, gain))?; //~ silent_worker_death
        Ok(Self { frames, _thread: thread })
    }

    pub fn offer(&self, frame: &[u8]) {
        if !frame.is_empty() {
            let _ = self.frames.send(frame.to_vec());
        }
    }
}

pub async fn open_intake(address: &str, limit: usize) -> Result<std::net::SocketAddr> {
    let listener = tokio::net::TcpListener::bind(address).await?;
    let bound = listener.local_addr()?;
    tokio::spawn(async move { //~ silent_worker_death
        let mut served = 0;
        loop {
            let (socket, from) = listener.accept().await.expect("accept failed");
            served += 1;
            if served % limit.max(1) == 0 {
                note!("{served} uploads, the last from {from}");
            }
            tokio::spawn(async move {
                let _ = socket.readable().await;
            });
        }
    });
    Ok(bound)
}

pub struct Alarms {
    raised: async_channel::Sender<String>,
}

impl Alarms {
    pub fn arm(threshold: u32) -> Alarms {
        let (raised, pending) = async_channel::unbounded::<String>();
        tokio::task::spawn(async move { //~ silent_worker_death
            let mut loudest = 0;
            while let Ok(alarm) = pending.recv().await {
                let (name, level) = alarm.split_once('=').unwrap();
                let level = level.trim().parse().unwrap_or(0);
                if level > threshold && level > loudest {
                    loudest = level;
                    note!("{name} at {level}");
                }
            }
        });
        Alarms { raised }
    }

    pub async fn raise(&self, alarm: &str) {
        self.raised.send(alarm.to_string()).await.ok();
    }
}

pub struct Latest {
    payloads: mpsc::Sender<Vec<u8>>,
}

impl Latest {
    pub fn track(values: Arc<Mutex<HashMap<String, f64>>>) -> Latest {
        let (payloads, inbox) = mpsc::channel::<Vec<u8>>();
        background("latest", move || {
            while let Ok(payload) = inbox.recv() {
                let Ok(reading) = decode(&payload) else {
                    note!("dropped {} bytes", payload.len());
                    continue;
                };
                let mut values = values.lock().expect("values poisoned");
                values.insert(reading.sensor, reading.value);
            }
        });
        Latest { payloads }
    }

    pub fn offer(&self, payload: Vec<u8>) {
        let _ = self.payloads.send(payload);
    }
}

pub struct Exporter {
    batches: chan::Sender<Vec<u8>>,
}

impl Exporter {
    pub fn to_file(mut file: File) -> Exporter {
        let (batches, queue) = chan::bounded::<Vec<u8>>(2);
        thread::spawn(move || {
            for batch in queue.iter() {
                file.write_all(&batch).expect("export failed");
            }
        });
        Exporter { batches }
    }

    pub fn export(&self, batch: Vec<u8>) -> Result<()> {
        if self.batches.send(batch).is_err() {
            return Err(Error::Missing("the export thread".into()));
        }
        Ok(())
    }
}

pub fn replay(payloads: Vec<Vec<u8>>) -> Result<f64> {
    let (tx, rx) = chan::bounded::<Vec<u8>>(16);
    let summing = thread::spawn(move || -> Result<f64> {
        let mut sum = 0.0;
        for payload in rx {
            sum += decode(&payload)?.value;
        }
        Ok(sum)
    });
    for payload in payloads.into_iter().filter(|payload| !payload.is_empty()) {
        tx.send(payload).ok();
    }
    drop(tx);
    summing.join().map_err(|_| Error::Poisoned)?
}

pub fn start_smoothing(smoothed: tokio::sync::mpsc::Sender<f64>, seed: Vec<f64>) {
    let (tx, mut rx) = unbounded_channel::<f64>();
    tokio::spawn(async move {
        let mut level = 0.0;
        while let Some(value) = rx.recv().await {
            level = level * 0.9 + value * 0.1;
            smoothed.send(level).await?;
        }
        Ok::<_, tokio::sync::mpsc::error::SendError<f64>>(())
    });
    for value in seed {
        let _ = tx.send(value);
    }
}

pub fn start_validation(samples: Vec<Vec<u8>>) {
    let (tx, mut rx) = unbounded_channel::<Vec<u8>>();
    tokio::spawn(async move {
        while let Some(payload) = rx.recv().await {
            tokio::spawn(async move {
                let reading = decode(&payload).unwrap();
                note!("{} is valid", reading.sensor);
            });
        }
    });
    for sample in samples {
        let _ = tx.send(sample);
    }
}
