//! What tells a worker that is started once from one that each attempt starts.

use crate::support::markers::assert_marked;

/// `ONCE` and `AGAIN` stand for the spawn of a worker, and `DIAL` for a call that can fail.
fn assert_started(text: &str) {
    let text = text
        .replace("ONCE", "thread::spawn(beat);")
        .replace("AGAIN", "thread::spawn(beat); //~ duplicate_workers\n")
        .replace("DIAL", "std::net::TcpStream::connect(\"peer:1\")");
    assert_marked(&format!(
        "use std::{{io, thread}};
        fn serve() -> io::Result<()> {{ std::fs::read(\"a\").map(drop) }}
        fn beat() {{ loop {{ thread::sleep(std::time::Duration::from_secs(1)); }} }}
        {text}"
    ));
}

/// `body` is the start of a method that is tried until it succeeds.
fn assert_connecting(helpers: &str, body: &str) {
    assert_started(&format!(
        "pub struct Client {{
            started: bool, count: u32, size: u32, bits: u8,
            worker: Option<thread::JoinHandle<()>>, stream: Option<std::net::TcpStream>,
        }}
        {helpers}
        impl Client {{
            fn is_started(&self) -> bool {{ self.started }}
            fn has_worker(&self) -> bool {{ self.count > 0 }}
            fn can_retry(&self) -> bool {{ self.count < 10 }}
            fn connect(&mut self) -> io::Result<()> {{ {body} serve() }}
            pub fn run(&mut self) {{ loop {{ if self.connect().is_ok() {{ break; }} }} }}
        }}"
    ));
}

/// `set_up` is the body of a function that is tried until it succeeds.
fn assert_set_up(start: &str, set_up: &str) {
    assert_started(&format!(
        "{start}
        fn set_up() -> io::Result<()> {{ {set_up} Ok(()) }}
        pub fn dial() {{
            loop {{ match set_up() {{ Ok(()) => break, Err(error) => eprintln!(\"{{error}}\") }} }}
        }}"
    ));
}

#[test]
fn a_failure_after_the_start_is_followed_through_every_caller() {
    let start = |body| format!("fn start() -> io::Result<()> {{ {body} Ok(()) }}");
    assert_set_up(&start("AGAIN DIAL?; ONCE"), "serve()?; start()?;");
    assert_set_up(&start("DIAL?; AGAIN"), "start()?; serve()?;");
    assert_set_up(&start("DIAL?; AGAIN"), "for _ in \"a,b\".split(',') { start()?; }");
    assert_set_up("fn start() -> io::Result<io::Result<()>> { AGAIN Ok(serve()) }", "start()??;");
}

#[test]
fn a_start_that_fails_needs_no_flag() {
    let spawn = "thread::Builder::new().spawn(beat)";
    assert_connecting("", &format!("if !self.is_started() {{ {spawn}?; self.started = true; }}"));
    let keep = "self.worker = Some(made.map_err(io::Error::other)?);";
    assert_connecting("", &format!("if self.worker.is_none() {{ let made = {spawn}; {keep} }}"));
    let start = "fn start() -> io::Result<()> { DIAL?; ONCE Ok(()) }";
    assert_connecting(start, "if !self.is_started() { start()?; self.started = true; }");
    let attempt = "if let Err(error) = start() { return Err(error); }";
    assert_connecting(start, &format!("if !self.started {{ {attempt} self.started = true; }}"));
}

#[test]
fn a_flag_that_is_set_too_late_stops_nothing() {
    assert_connecting("", "if self.stream.is_none() { AGAIN self.stream = Some(DIAL?); }");
    let open = "fn open() -> io::Result<std::net::TcpStream> { AGAIN DIAL }";
    assert_connecting(open, "if self.stream.is_none() { self.stream = Some(open()?); }");
}

#[test]
fn one_flag_can_stand_for_a_whole_pool() {
    assert_connecting("", "if !self.started { self.started = true; for _ in 0..4 { ONCE } }");
    assert_connecting("", "while self.count < self.size { self.count += 1; ONCE }");
}

#[test]
fn a_count_is_a_flag_only_if_it_rises_and_tells_the_first_time() {
    assert_connecting("", "if !self.has_worker() { ONCE self.count += 1; }");
    assert_connecting("", "self.count += 1; if self.count == 1 { ONCE }");
    assert_connecting("", "if self.bits & 1 == 0 { self.bits |= 1; ONCE }");
    assert_connecting("", "if self.count > 0 { self.count -= 1; AGAIN }");
    assert_connecting("", "if self.count < 10 { self.count += 1; AGAIN }");
    let step = "self.count = self.count.saturating_add(1);";
    assert_connecting("", &format!("if self.can_retry() {{ {step} AGAIN }}"));
}

#[test]
fn a_budget_that_is_reset_or_computed_lets_many_rounds_pass() {
    assert_started(
        "pub struct Client { attempts: u32 }
        impl Client {
            pub fn run(&mut self) {
                self.attempts = 0;
                while self.attempts < 10 { AGAIN if DIAL.is_ok() { return; } self.attempts += 1; }
            }
        }
        pub fn run(limit: usize) {
            let mut errors = Vec::new();
            loop {
                if limit - errors.len() < 1 { return; }
                AGAIN
                match serve() { Ok(()) => break, Err(error) => errors.push(error) }
            }
        }",
    );
}

#[test]
fn a_state_starts_the_worker_again_only_if_it_comes_back_after_the_spawn() {
    let assert_arms = |arms: &str| {
        assert_started(&format!(
            "enum State {{ Down, Waiting, Up }}
            pub fn run() {{ let mut state = State::Down; loop {{ match state {{ {arms} }} }} }}"
        ));
    };
    assert_arms(
        "State::Down => {
            state = match DIAL { Ok(_) => State::Up, Err(_) => State::Down };
            AGAIN
        }
        _ => if serve().is_ok() { return; },",
    );
    assert_arms(
        "State::Up => if serve().is_err() { state = State::Down; },
        State::Down => { if DIAL.is_err() { continue; } AGAIN state = State::Up; }
        State::Waiting => return,",
    );
    assert_arms(
        "State::Waiting => state = State::Down,
        State::Down => {
            if DIAL.is_err() { state = State::Waiting; continue; }
            ONCE
            state = State::Up;
        }
        State::Up => if serve().is_ok() { return; },",
    );
}
