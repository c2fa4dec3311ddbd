//! Workers that are stopped, or started once.

use crate::support::markers::assert_marked;

#[test]
fn a_list_of_handles_is_stopped_by_the_destructor_of_the_struct_that_gets_it() {
    let text = |stop, marker| {
        format!(
            "use tokio::{{net::TcpStream, task}};
            pub struct Link {{ port: u16, tasks: Vec<task::JoinHandle<()>> }}
            impl Drop for Link {{
                fn drop(&mut self) {{ for task in self.tasks.drain(..) {{ {stop} }} }}
            }}
            fn open(port: u16) -> Link {{
                let mut tasks = Vec::new();
                tasks.push(task::spawn(async {{ loop {{ task::yield_now().await; }} }})); {marker}
                Link {{ port, tasks }}
            }}
            pub async fn dial(peer: &str, link: &mut Option<Link>) {{
                while TcpStream::connect(peer).await.is_err() {{ link.replace(open(80)); }}
            }}"
        )
    };
    assert_marked(&text("task.abort();", ""));
    assert_marked(&text("drop(task);", "//~ duplicate_workers"));
}

#[test]
fn a_retry_repeats_a_worker_only_if_the_attempt_can_fail_after_starting_it() {
    let text = |before, after, marker| {
        format!(
            "use std::{{io, net::TcpStream, thread}};
            fn start(peer: &str) -> io::Result<()> {{
                {before}
                thread::spawn(|| loop {{ thread::park(); }}); {marker}
                {after}
                Ok(())
            }}
            pub fn dial(peer: &str) {{
                while start(peer).is_err() {{}}
            }}"
        )
    };
    let connect = "TcpStream::connect(peer)?;";
    assert_marked(&text(connect, "", ""));
    assert_marked(&text("", connect, "//~ duplicate_workers"));
}

#[test]
fn a_sender_is_followed_out_of_the_function_that_starts_its_worker() {
    let text = |first, marker| {
        format!(
            "use std::sync::mpsc::{{Sender, channel}};
            struct Alarm;
            impl Drop for Alarm {{ fn drop(&mut self) {{ std::process::exit(1); }} }}
            fn start() -> Sender<String> {{
                let (outbox, inbox) = channel::<String>();
                std::thread::spawn(move || {{ {marker}
                    {first}
                    for job in inbox {{ println!(\"{{}}\", job.parse::<u8>().unwrap()); }}
                }});
                outbox
            }}
            pub struct Office {{ labels: Sender<String> }}
            pub fn open() -> Office {{ Office {{ labels: start() }} }}
            pub fn print(office: &Office, job: String) {{ let _ = office.labels.send(job); }}"
        )
    };
    assert_marked(&text("", "//~ silent_worker_death"));
    assert_marked(&text("let _alarm = Alarm;", ""));
}

#[test]
fn an_argument_picks_whether_an_attempt_starts_a_worker() {
    let text = |how, marker| {
        format!(
            "pub enum Dial {{ Cold, Warm }}
            fn prepare(how: Dial) {{
                if matches!(how, Dial::Cold) {{
                    std::thread::spawn(|| loop {{ std::thread::park(); }}); {marker}
                }}
            }}
            fn attempt(how: Dial) {{ prepare(how); }}
            pub fn dial(peer: &str) {{
                while std::net::TcpStream::connect(peer).is_err() {{ attempt(Dial::{how}); }}
            }}"
        )
    };
    assert_marked(&text("Warm", ""));
    assert_marked(&text("Cold", "//~ duplicate_workers"));
}

#[test]
fn a_loop_that_serves_lines_is_no_retry() {
    let text = |dial, marker| {
        format!(
            "use std::io::BufRead;
            pub fn serve(peer: &str, mut input: impl BufRead) {{
                loop {{
                    {dial}
                    if input.read_line(&mut String::new()).is_err() {{ continue; }}
                    std::thread::spawn(|| loop {{ std::thread::park(); }}); {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("", ""));
    assert_marked(&text(
        "let _link = std::net::TcpStream::connect(peer);",
        "//~ duplicate_workers",
    ));
}

#[test]
fn a_split_always_has_a_first_piece() {
    let text = |pieces, marker| {
        format!(
            "pub fn log(name: String) {{
                let (outbox, inbox) = std::sync::mpsc::channel::<String>();
                std::thread::spawn(move || {{ {marker}
                    for name in inbox {{ println!(\"{{}}\", name.{pieces}.next().unwrap()); }}
                }});
                let _ = outbox.send(name);
            }}"
        )
    };
    assert_marked(&text("split(' ')", ""));
    assert_marked(&text("as_bytes().split(|it| *it == 0)", ""));
    assert_marked(&text("as_bytes().split(b'\\n')", "//~ silent_worker_death"));
    assert_marked(&text("split_whitespace()", "//~ silent_worker_death"));
}

#[test]
fn a_loop_that_every_failure_ends_is_no_retry() {
    let text = |on_error, marker| {
        format!(
            "fn listen() -> Result<u32, ()> {{
                std::thread::spawn(|| loop {{ std::thread::park(); }}); {marker}
                outside::request()
            }}
            pub fn serve() {{
                loop {{
                    match listen() {{ Ok(request) => drop(request), Err(()) => {on_error} }}
                }}
            }}"
        )
    };
    assert_marked(&text("return", ""));
    assert_marked(&text("continue", "//~ duplicate_workers"));
}

#[test]
fn a_thread_that_has_noted_its_end_needs_the_lock_no_more() {
    let text = |work, test, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            #[derive(Default)]
            pub struct State {{ is_done: bool, steps: u32 }}
            pub fn run() {{
                let state = Arc::new(Mutex::new(State::default()));
                let shared = Arc::clone(&state);
                let worker = std::thread::spawn(move || {{ {work} }});
                let mut state = state.lock().unwrap();
                if {test} {{
                    worker.join().unwrap(); {marker}
                }}
            }}"
        )
    };
    let (step, end) =
        ("shared.lock().unwrap().steps += 1;", "shared.lock().unwrap().is_done = true;");
    let (in_order, too_soon) = (format!("{step}\n{end}"), format!("{end}\n{step}"));
    assert_marked(&text(&in_order, "state.is_done", "//~pedantic wait_under_lock"));
    assert_marked(&text(&in_order, "!state.is_done", "//~ wait_under_lock"));
    let set_here = "{ state.is_done = true; state.is_done }";
    assert_marked(&text(&in_order, set_here, "//~ wait_under_lock"));
    assert_marked(&text(&too_soon, "state.is_done", "//~ wait_under_lock"));
}

#[test]
fn a_select_ends_its_endless_branch_when_another_hears_the_signal() {
    for work in ["beat()", "async { loop { tokio::task::yield_now().await } }"] {
        let program = |after_failure, marker| {
            format!(
                "use tokio_util::sync::CancellationToken;
                async fn beat() {{ loop {{ tokio::task::yield_now().await }} }}
                fn start(token: CancellationToken) {{
                    tokio::spawn(async move {{ {marker}
                        tokio::select! {{ _ = {work} => {{}} _ = token.cancelled() => {{}} }}
                    }});
                }}
                pub async fn dial(peer: &str, token: CancellationToken) {{
                    loop {{
                        start(token.clone());
                        if tokio::net::TcpStream::connect(peer).await.is_ok() {{ return; }}
                        {after_failure}
                    }}
                }}"
            )
        };
        assert_marked(&program("token.cancel();", ""));
        let renewed = "token.cancel(); token = CancellationToken::new(); start(token.clone());";
        let program_with_local = program("", "").replace(
            ", token: CancellationToken) {",
            ") { let mut token = CancellationToken::new();",
        );
        assert_marked(&program_with_local.replace("start(token.clone());", renewed));
        assert_marked(&program("", "//~ duplicate_workers"));
    }
}

#[test]
fn a_guard_that_aborts_when_dropped_also_covers_the_ways_past_its_early_drop() {
    let text = |destructor, marker| {
        format!(
            "struct Ticker(tokio::task::JoinHandle<()>);
            {destructor}
            async fn fetch() -> std::io::Result<()> {{
                let ticker = Ticker(tokio::spawn(async {{ {marker}
                    loop {{ tokio::task::yield_now().await; }}
                }}));
                std::fs::read(\"layer\")?;
                drop(ticker);
                Ok(())
            }}
            pub async fn pull() {{ while fetch().await.is_err() {{}} }}"
        )
    };
    assert_marked(&text("impl Drop for Ticker { fn drop(&mut self) { self.0.abort(); } }", ""));
    assert_marked(&text("", "//~ duplicate_workers"));
}

#[test]
fn a_task_that_fills_a_missing_entry_is_started_once() {
    let text = |map, marker| {
        format!(
            "type Tasks = std::collections::HashMap<u16, std::thread::JoinHandle<()>>;
            fn greet(kept: &mut Tasks, port: u16) -> std::io::Result<()> {{
                let mut own = Tasks::new();
                {map}.entry(port).or_insert_with(|| std::thread::spawn(|| loop {{ {marker}
                    std::thread::park();
                }}));
                std::net::TcpStream::connect((\"localhost\", port))?;
                Ok(())
            }}
            pub fn dial(tasks: &mut Tasks) {{ while greet(tasks, 80).is_err() {{}} }}"
        )
    };
    assert_marked(&text("kept", ""));
    assert_marked(&text("own", "//~ duplicate_workers"));
}

#[test]
fn a_helper_that_fails_only_on_a_closed_channel_is_no_bad_item() {
    let text = |parse, marker| {
        format!(
            "use std::sync::mpsc;
            fn forward(line: String, out: &mpsc::Sender<u64>) -> Result<(), ()> {{
                {parse}
                out.send(size).map_err(|_| ())
            }}
            pub fn start(out: mpsc::Sender<u64>, first: String) {{
                let (lines, inbox) = mpsc::channel::<String>();
                std::thread::spawn(move || -> Result<(), ()> {{ {marker}
                    for line in inbox {{ forward(line, &out)?; }}
                    Ok(())
                }});
                let _ = lines.send(first);
            }}"
        )
    };
    assert_marked(&text("let Ok(size) = line.parse() else { return Ok(()) };", ""));
    assert_marked(&text("let size = line.parse().map_err(|_| ())?;", "//~ silent_worker_death"));
}

#[test]
fn a_worker_may_end_with_a_runtime_that_its_attempt_makes() {
    let text = |outside, inside, marker| {
        format!(
            "use std::net::TcpStream;
            use tokio::runtime::Runtime;
            pub fn dial(peer: &str) {{
                {outside}
                loop {{
                    {inside}
                    let _entered = runtime.enter();
                    tokio::spawn(async {{ loop {{ tokio::task::yield_now().await; }} }}); {marker}
                    if TcpStream::connect(peer).is_ok() {{ break }}
                }}
            }}"
        )
    };
    let make = "let runtime = Runtime::new().unwrap();";
    assert_marked(&text(make, "", "//~ duplicate_workers"));
    assert_marked(&text("", make, "//~pedantic duplicate_workers"));
}

#[test]
fn a_worker_may_end_with_a_signal_that_its_attempt_makes() {
    let text = |outside, inside, marker| {
        format!(
            "use tokio::net::TcpStream;
            use tokio_util::sync::CancellationToken;
            fn start(stop: CancellationToken) {{
                tokio::spawn(async move {{ {marker}
                    while !stop.is_cancelled() {{ tokio::task::yield_now().await; }}
                }});
            }}
            pub async fn dial(peer: &str) {{
                {outside}
                loop {{
                    {inside}
                    start(token.clone());
                    if TcpStream::connect(peer).await.is_ok() {{ break }}
                }}
            }}"
        )
    };
    let make = "let token = CancellationToken::new();";
    assert_marked(&text(make, "", "//~ duplicate_workers"));
    assert_marked(&text("", make, "//~pedantic duplicate_workers"));
}

#[test]
fn a_step_that_gives_up_makes_no_retry_of_its_loop() {
    let text = |ending, marker| {
        format!(
            "pub fn start(ports: &[u16]) -> Result<(), vendor::Error> {{
                for port in ports {{
                    std::thread::spawn(|| loop {{ std::thread::park(); }}); {marker}
                    if vendor::probe(port).{ending} {{
                        vendor::report(port)?;
                        return Ok(());
                    }}
                }}
                Ok(())
            }}"
        )
    };
    assert_marked(&text("is_err()", ""));
    assert_marked(&text("is_ok()", "//~ duplicate_workers"));
}

#[test]
fn no_item_makes_a_write_to_memory_fail() {
    let text = |out, marker| {
        format!(
            "use std::io::Write;
            pub fn log(line: String) {{
                let (outbox, inbox) = std::sync::mpsc::channel::<String>();
                std::thread::spawn(move || for line in inbox {{ {marker}
                    let mut out = {out};
                    writeln!(&mut out, \"{{}}\", line).unwrap();
                }});
                let _ = outbox.send(line);
            }}"
        )
    };
    assert_marked(&text("Vec::<u8>::new()", ""));
    assert_marked(&text("vendor::ascii_sink()", "//~ silent_worker_death"));
}

#[test]
fn what_the_first_item_of_a_tested_list_needs() {
    let text = |steps, marker| {
        format!(
            "pub fn print(sizes: Vec<u64>) {{
                let (outbox, inbox) = std::sync::mpsc::channel::<Vec<u64>>();
                std::thread::spawn(move || for sizes in inbox {{ {marker}
                    if sizes.is_empty() {{ continue }}
                    let mut all = sizes.into_iter();
                    {steps}
                }});
                let _ = outbox.send(sizes);
            }}"
        )
    };
    assert_marked(&text("all.next().unwrap();", ""));
    assert_marked(&text("all.next(); all.next().unwrap();", "//~ silent_worker_death"));
}

#[test]
fn a_closed_channel_is_no_bad_item_through_two_helpers() {
    let text = |step, marker| {
        format!(
            "use std::sync::mpsc::{{Sender, channel}};
            fn pass(line: String, out: &Sender<String>) -> Result<(), vendor::Error> {{
                {step}?;
                Ok(())
            }}
            fn handle(line: String, out: &Sender<String>) -> Result<(), vendor::Error> {{
                pass(line, out)?;
                Ok(())
            }}
            pub fn start(line: String, out: Sender<String>) {{
                let (outbox, inbox) = channel::<String>();
                std::thread::spawn(move || -> Result<(), vendor::Error> {{ {marker}
                    for line in inbox {{ handle(line, &out)?; }}
                    Ok(())
                }});
                let _ = outbox.send(line);
            }}"
        )
    };
    assert_marked(&text("out.send(line)", ""));
    assert_marked(&text("line.parse::<u8>()", "//~ silent_worker_death"));
}

#[test]
fn a_stream_brings_a_connection_for_each_task() {
    assert_marked(
        "pub async fn serve(mut peers: futures::stream::BoxStream<'_, std::io::Result<u8>>) {
            loop {
                let Some(peer) = peers.next().await else { return };
                let Ok(peer) = peer else { continue };
                tokio::spawn(async move { loop { vendor::answer(peer).await; } });
            }
        }",
    );
}

fn assert_attempts(header: &str, start: &str, marker: &str) {
    assert_marked(&format!(
        "use std::time::Duration;
        async fn beat() {{ loop {{ tokio::task::yield_now().await; }} }}
        pub async fn run(stop: tokio_util::sync::CancellationToken, limit: Duration) {{
            {header} {{
                {start} {marker}
                if let Err(error) = tokio::fs::read(\"peer\").await {{
                    eprintln!(\"{{error}}\");
                    continue;
                }}
                if limit.is_zero() {{ return; }}
            }}
        }}"
    ));
}

const REPEATED: &str = "//~ duplicate_workers";

#[test]
fn a_loop_that_runs_until_a_shutdown_retries_as_an_endless_one_does() {
    assert_attempts("while !stop.is_cancelled()", "tokio::spawn(beat());", REPEATED);
}

#[test]
fn a_worker_ends_with_its_timeout_or_with_the_sender_of_its_attempt() {
    assert_attempts("loop", "tokio::spawn(beat());", REPEATED);
    let caught = "tokio::spawn(std::panic::AssertUnwindSafe(beat()).catch_unwind());";
    assert_attempts("loop", caught, REPEATED);
    assert_attempts("loop", "tokio::spawn(tokio::time::timeout(limit, beat()));", "");
    let racing = "let (_alive, gone) = tokio::sync::oneshot::channel::<()>();
        tokio::spawn(async move { tokio::select! { _ = beat() => {} _ = gone => {} } });";
    assert_attempts("loop", racing, "");
}

#[test]
fn a_worker_that_one_numbered_attempt_starts_is_started_once() {
    for (test, marker) in
        [("attempt == 0", ""), ("attempt != 0", REPEATED), ("attempt % 2 == 0", REPEATED)]
    {
        assert_marked(&format!(
            "pub fn dial(peer: &str) {{
                for attempt in 0..5 {{
                    if {test} {{ std::thread::spawn(|| loop {{ std::thread::park(); }}); }} {marker}
                    if std::net::TcpStream::connect(peer).is_ok() {{ return; }}
                }}
            }}"
        ));
    }
}

#[test]
fn a_local_from_before_the_retry_can_keep_count_of_its_workers() {
    for (before, start, marker) in [
        ("let mut all = Vec::new();", "while all.len() < 2 { all.push(SPAWN); }", ""),
        ("let mut all = Vec::new();", "all.push(SPAWN);", "//~ duplicate_workers"),
        ("let mut ticket = Some(1);", "if let Some(_) = ticket.take() { SPAWN; }", ""),
        (
            "",
            "let mut ticket = Some(1); if let Some(_) = ticket.take() { SPAWN; }",
            "//~ duplicate_workers",
        ),
        ("let mut round = 0;", "round += 1; if round == 1 { SPAWN; }", ""),
        ("let mut round = 0;", "round += 1; if round > 1 { SPAWN; }", "//~ duplicate_workers"),
    ] {
        let start = start.replace("SPAWN", "std::thread::spawn(poll)");
        assert_marked(&format!(
            "fn poll() {{ loop {{ std::thread::sleep(std::time::Duration::from_secs(5)); }} }}
            pub fn run() {{
                {before}
                loop {{
                    {start} {marker}
                    if std::net::TcpStream::connect(\"depot:1\").is_ok() {{ break; }}
                }}
            }}"
        ));
    }
}

#[test]
fn a_flag_is_read_by_a_getter_a_validator_or_from_a_once_cell() {
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> { std::fs::read(\"a\").map(drop) }
        fn beat() { loop { thread::sleep(Duration::from_secs(1)); } }
        struct S { started: bool }
        impl S {
            fn is_started(&self) -> bool { self.started }
            fn ensure(&mut self) { if self.is_started() { return; } self.started = true; thread::spawn(beat); }
        }
        pub fn run() {
            let mut s = S { started: false };
            loop {
                s.ensure();
                if serve().is_ok() { break; }
            }
        }",
    );
    assert_marked(
        "use std::{io, thread, time::Duration};
        fn serve() -> io::Result<()> { std::fs::read(\"a\").map(drop) }
        fn beat() { loop { thread::sleep(Duration::from_secs(1)); } }
        static WORKER: std::sync::OnceLock<thread::JoinHandle<()>> = std::sync::OnceLock::new();
        pub fn run() {
            loop {
                if WORKER.get().is_none() { let _ = WORKER.set(thread::spawn(beat)); }
                if serve().is_ok() { break; }
            }
        }",
    );
    assert_marked(
        "use std::{io, time::Duration};
        async fn serve() -> io::Result<()> { tokio::fs::read(\"a\").await.map(drop) }
        async fn beat() { loop { tokio::time::sleep(Duration::from_secs(1)).await; } }
        type H = tokio::task::JoinHandle<()>;
        pub struct Client { task: Option<H> }
        impl Client {
            fn check(&self) -> io::Result<()> { if self.task.is_some() { Err(io::Error::other(\"up\")) } else { Ok(()) } }
            pub async fn connect(&mut self) -> io::Result<()> {
                self.check()?;
                self.task = Some(tokio::spawn(beat()));
                serve().await
            }
        }",
    );
}

#[test]
fn a_budget_or_a_state_that_is_set_late_is_no_started_flag() {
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
            fn check_budget(&self) -> io::Result<()> {
                if self.attempts > 10 {
                    return Err(io::Error::other(\"too many\"));
                }
                Ok(())
            }
            fn connect(&mut self) -> io::Result<()> {
                self.check_budget()?;
                self.attempts += 1;
                thread::spawn(beat); //~ duplicate_workers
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
        "use std::{io, net::TcpStream, thread, time::Duration};
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        pub struct Client {
            stream: Option<TcpStream>,
            addr: String,
        }
        impl Client {
            fn is_connected(&self) -> bool {
                self.stream.is_some()
            }
            fn connect(&mut self) -> io::Result<()> {
                if self.is_connected() {
                    return Ok(());
                }
                thread::spawn(beat); //~ duplicate_workers
                self.stream = Some(TcpStream::connect(&self.addr)?);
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
    assert_marked(
        "use std::{io, net::TcpStream, sync::OnceLock, thread, time::Duration};
        fn beat() {
            loop {
                thread::sleep(Duration::from_secs(1));
            }
        }
        static CONN: OnceLock<TcpStream> = OnceLock::new();
        fn connect(addr: &str) -> io::Result<()> {
            if CONN.get().is_some() {
                return Ok(());
            }
            thread::spawn(beat); //~ duplicate_workers
            let s = TcpStream::connect(addr)?;
            let _ = CONN.set(s);
            Ok(())
        }
        pub fn run(addr: &str) {
            loop {
                if connect(addr).is_ok() {
                    break;
                }
            }
        }",
    );
}

#[test]
fn a_worker_that_only_one_round_can_start_is_no_duplicate() {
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
        pub fn run() {
            let mut workers = Vec::new();
            loop {
                if serve().is_ok() {
                    break;
                }
                if workers.len() >= 1 {
                    continue;
                }
                match thread::Builder::new().spawn(beat) {
                    Ok(h) => workers.push(h),
                    Err(_) => {}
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
        pub fn run() {
            let mut errors = Vec::new();
            loop {
                match serve() {
                    Ok(()) => break,
                    Err(e) => errors.push(e),
                }
                if errors.len() > 1 {
                    continue;
                }
                thread::spawn(beat);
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
                    State::Connecting => {
                        if serve().is_err() {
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
