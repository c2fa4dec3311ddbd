//! What tells a worker that is started once from one that each attempt starts.

use crate::support::markers::assert_marked;

#[test]
fn a_failure_after_the_start_is_followed_through_every_caller() {
    assert_marked(
        "use std::{io, thread};
        fn start(peer: &str) -> io::Result<()> {
            thread::spawn(|| loop { //~ duplicate_workers
                thread::park()
            });
            std::net::TcpStream::connect(peer)?;
            thread::spawn(|| loop {
                thread::park()
            });
            Ok(())
        }
        fn set_up(peer: &str) -> io::Result<u8> {
            std::fs::read(peer)?;
            start(peer)?;
            Ok(1)
        }
        pub fn dial(peer: &str) {
            loop {
                match set_up(peer) {
                    Ok(_) => break,
                    Err(error) => eprintln!(\"{error}\"),
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread};
        fn start(peer: &str) -> io::Result<()> {
            std::net::TcpStream::connect(peer)?;
            thread::spawn(|| loop { //~ duplicate_workers
                thread::park()
            });
            Ok(())
        }
        fn set_up(peer: &str) -> io::Result<u8> {
            start(peer)?;
            std::fs::read(peer)?;
            Ok(1)
        }
        pub fn dial(peer: &str) {
            loop {
                match set_up(peer) {
                    Ok(_) => break,
                    Err(error) => eprintln!(\"{error}\"),
                }
            }
        }",
    );
}

#[test]
fn a_start_that_fails_needs_no_flag() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            worker: Option<thread::JoinHandle<()>>,
        }
        impl Client {
            fn is_running(&self) -> bool {
                self.worker.is_some()
            }
            fn connect(&mut self) -> io::Result<()> {
                if !self.is_running() {
                    let h = thread::Builder::new().name(\"beat\".into()).spawn(beat)?;
                    self.worker = Some(h);
                }
                serve()
            }
            pub fn run(&mut self) {
                loop {
                    if self.connect().is_ok() {
                        break;
                    }
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        static BEAT: std::sync::OnceLock<thread::JoinHandle<()>> = std::sync::OnceLock::new();
        fn connect() -> io::Result<()> {
            if BEAT.get().is_none() {
                let h = thread::Builder::new().name(\"beat\".into()).spawn(beat)?;
                let _ = BEAT.set(h);
            }
            serve()
        }
        pub fn run() {
            loop {
                if connect().is_ok() {
                    break;
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        fn start_beat() -> io::Result<()> {
            std::fs::read(\"cfg\")?;
            thread::spawn(beat);
            Ok(())
        }
        pub struct Client {
            started: bool,
        }
        impl Client {
            fn is_started(&self) -> bool {
                self.started
            }
            fn connect(&mut self) -> io::Result<()> {
                if !self.is_started() {
                    start_beat()?;
                    self.started = true;
                }
                serve()
            }
            pub fn run(&mut self) {
                loop {
                    if self.connect().is_ok() {
                        break;
                    }
                }
            }
        }",
    );
    assert_marked(
        "use std::{collections::HashMap, io, thread};
        fn open(name: &str) -> io::Result<u8> {
            std::fs::read(name)?;
            thread::spawn(|| loop {
                thread::park()
            });
            Ok(1)
        }
        pub struct Stores {
            open: HashMap<String, u8>,
        }
        impl Stores {
            fn get(&mut self, name: &str) -> io::Result<u8> {
                if let Some(store) = self.open.get(name) {
                    return Ok(*store);
                }
                let store = match open(name) {
                    Ok(store) => store,
                    Err(error) => return Err(io::Error::other(error)),
                };
                self.open.insert(name.to_owned(), store);
                Ok(store)
            }
            pub fn run(&mut self, name: &str) {
                loop {
                    if self.get(name).and_then(|_| std::fs::read(name)).is_ok() {
                        break;
                    }
                }
            }
        }",
    );
}

#[test]
fn a_count_is_a_flag_only_if_it_is_compared_with_zero() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            workers: u32,
        }
        impl Client {
            fn has_worker(&self) -> bool {
                self.workers > 0
            }
            fn connect(&mut self) -> io::Result<()> {
                if !self.has_worker() {
                    thread::spawn(beat);
                    self.workers += 1;
                }
                serve()
            }
            pub fn run(&mut self) {
                loop {
                    if self.connect().is_ok() {
                        break;
                    }
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            attempts: u32,
        }
        impl Client {
            pub fn run(&mut self) -> io::Result<()> {
                while self.attempts < 10 {
                    thread::spawn(beat); //~ duplicate_workers
                    if serve().is_ok() {
                        return Ok(());
                    }
                    self.attempts += 1;
                }
                Err(io::Error::other(\"gave up\"))
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            attempts: u32,
        }
        impl Client {
            fn can_retry(&self) -> bool {
                self.attempts < 10
            }
            pub fn run(&mut self) -> io::Result<()> {
                self.attempts = 0;
                while self.can_retry() {
                    thread::spawn(beat); //~ duplicate_workers
                    if serve().is_ok() {
                        return Ok(());
                    }
                    self.attempts += 1;
                }
                Err(io::Error::other(\"gave up\"))
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            attempts: u32,
        }
        impl Client {
            fn can_retry(&self) -> bool {
                self.attempts < 10
            }
            pub fn run(&mut self) -> io::Result<()> {
                while self.can_retry() {
                    self.attempts = self.attempts.saturating_add(1);
                    thread::spawn(beat); //~ duplicate_workers
                    if serve().is_ok() {
                        return Ok(());
                    }
                }
                Err(io::Error::other(\"gave up\"))
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub fn run(mut queue: Vec<String>) {
            let mut errors = Vec::new();
            let max = 5;
            loop {
                if max - errors.len() < 1 {
                    return;
                }
                thread::spawn(beat); //~ duplicate_workers
                match serve() {
                    Ok(()) => break,
                    Err(e) => errors.push(e),
                }
            }
        }",
    );
}

#[test]
fn a_flag_that_is_set_too_late_stops_nothing() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            stream: Option<std::net::TcpStream>,
            addr: String,
        }
        impl Client {
            fn connect(&mut self) -> io::Result<()> {
                if self.stream.is_some() {
                    return Ok(());
                }
                thread::spawn(beat); //~ duplicate_workers
                self.stream = Some(std::net::TcpStream::connect(&self.addr)?);
                Ok(())
            }
            pub fn run(&mut self) {
                loop {
                    if self.connect().is_ok() {
                        break;
                    }
                }
            }
        }",
    );
}

#[test]
fn a_state_can_come_back_wherever_it_is_written() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        enum State {
            Connecting,
            Ready,
        }
        pub fn run() {
            let mut state = State::Connecting;
            loop {
                match state {
                    State::Connecting => {
                        state = match std::net::TcpStream::connect(\"a:1\") {
                            Ok(_) => State::Ready,
                            Err(_) => State::Connecting,
                        };
                        thread::spawn(beat); //~ duplicate_workers
                    }
                    State::Ready => {
                        if serve().is_ok() {
                            return;
                        }
                    }
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        enum State {
            Connecting,
            Ready,
        }
        pub fn run() {
            let mut state = State::Connecting;
            loop {
                match state {
                    State::Ready => {
                        if serve().is_err() {
                            state = State::Connecting;
                        }
                    }
                    State::Connecting => {
                        if std::net::TcpStream::connect(\"a:1\").is_err() {
                            continue;
                        }
                        thread::spawn(beat); //~ duplicate_workers
                        state = State::Ready;
                    }
                }
            }
        }",
    );
}

#[test]
fn one_flag_can_stand_for_a_whole_pool() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            started: bool,
        }
        impl Client {
            fn connect(&mut self) -> io::Result<()> {
                if !self.started {
                    self.started = true;
                    for _ in 0..4 {
                        thread::spawn(beat);
                    }
                }
                serve()
            }
            pub fn run(&mut self) {
                loop {
                    if self.connect().is_ok() {
                        break;
                    }
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            workers: u32,
            size: u32,
        }
        impl Client {
            fn connect(&mut self) -> io::Result<()> {
                while self.workers < self.size {
                    self.workers += 1;
                    thread::spawn(beat);
                }
                serve()
            }
            pub fn run(&mut self) {
                loop {
                    if self.connect().is_ok() {
                        break;
                    }
                }
            }
        }",
    );
}

#[test]
fn a_start_that_fails_late_has_started_its_worker() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        fn open() -> io::Result<std::net::TcpStream> {
            thread::spawn(beat); //~ duplicate_workers
            std::net::TcpStream::connect(\"a:1\")
        }
        pub struct Client {
            stream: Option<std::net::TcpStream>,
        }
        impl Client {
            fn is_connected(&self) -> bool {
                self.stream.is_some()
            }
            fn connect(&mut self) -> io::Result<()> {
                if !self.is_connected() {
                    self.stream = Some(open()?);
                }
                serve()
            }
            pub fn run(&mut self) {
                loop {
                    if self.connect().is_ok() {
                        break;
                    }
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        fn start(peer: &str) -> io::Result<()> {
            std::net::TcpStream::connect(peer)?;
            thread::spawn(beat); //~ duplicate_workers
            Ok(())
        }
        fn set_up(peers: &str) -> io::Result<()> {
            for p in peers.split(',') {
                start(p)?;
            }
            Ok(())
        }
        pub fn dial(peer: &str) {
            loop {
                match set_up(peer) {
                    Ok(_) => break,
                    Err(error) => eprintln!(\"{error}\"),
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        fn start(peer: &str) -> io::Result<io::Result<()>> {
            thread::spawn(beat); //~ duplicate_workers
            Ok(serve())
        }
        fn set_up(p: &str) -> io::Result<()> {
            start(p)??;
            Ok(())
        }
        pub fn dial(peer: &str) {
            loop {
                match set_up(peer) {
                    Ok(_) => break,
                    Err(error) => eprintln!(\"{error}\"),
                }
            }
        }",
    );
}

#[test]
fn the_direction_of_a_count_matters_and_a_bit_is_a_flag() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            retries: u32,
        }
        impl Client {
            pub fn run(&mut self) -> io::Result<()> {
                while self.retries > 0 {
                    self.retries -= 1;
                    thread::spawn(beat); //~ duplicate_workers
                    if std::net::TcpStream::connect(\"a:1\").is_ok() {
                        return Ok(());
                    }
                }
                Err(io::Error::other(\"gave up\"))
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            connects: u32,
        }
        impl Client {
            fn connect(&mut self) -> io::Result<()> {
                self.connects += 1;
                if self.connects == 1 {
                    thread::spawn(beat);
                }
                serve()
            }
            pub fn run(&mut self) {
                loop {
                    if self.connect().is_ok() {
                        break;
                    }
                }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        const BEATING: u8 = 1;
        pub struct Client {
            flags: u8,
        }
        impl Client {
            fn connect(&mut self) -> io::Result<()> {
                if self.flags & BEATING == 0 {
                    self.flags |= BEATING;
                    thread::spawn(beat);
                }
                serve()
            }
            pub fn run(&mut self) {
                loop {
                    if self.connect().is_ok() {
                        break;
                    }
                }
            }
        }",
    );
}

#[test]
fn a_state_that_only_an_early_failure_leads_to_starts_nothing_again() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> {
            std::fs::read(\"a\").map(drop)
        }
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        enum State {
            Init,
            Connecting,
            Ready,
        }
        pub fn run() {
            let mut state = State::Init;
            loop {
                match state {
                    State::Connecting => {
                        thread::sleep(Duration::from_secs(1));
                        state = State::Init;
                    }
                    State::Init => {
                        if std::net::TcpStream::connect(\"a:1\").is_err() {
                            state = State::Connecting;
                            continue;
                        }
                        thread::spawn(beat);
                        state = State::Ready;
                    }
                    State::Ready => {
                        if serve().is_ok() {
                            return;
                        }
                    }
                }
            }
        }",
    );
}
