//! What keeps two threads apart besides a lock: a flag that is claimed, or a join.

use crate::support::markers::assert_marked;

const RACE: &str = "//~ check_then_act";

/// `COUNT` in the body stands for a call that reads a counter and writes it back.
fn assert_counted(body: &str, marker: &str) {
    let body = body.replace("COUNT", "job.count();");
    assert_marked(&format!(
        "use std::sync::{{Arc, Mutex, atomic::{{AtomicBool, Ordering::SeqCst}}}};
        use std::thread::{{Builder, JoinHandle, spawn}};
        #[derive(Default)]
        pub struct Job {{ busy: AtomicBool, runs: Mutex<u64> }}
        impl Job {{
            fn count(&self) {{
                let before = *self.runs.lock().unwrap();
                *self.runs.lock().unwrap() = before + 1; {marker}
            }}
        }}
        {body}"
    ));
}

#[test]
fn a_flag_that_is_tested_and_set_in_one_step_lets_one_thread_in() {
    for (taken, marker) in [
        ("job.busy.swap(true, SeqCst)", ""),
        ("job.busy.compare_exchange(false, true, SeqCst, SeqCst).is_err()", ""),
        ("!job.busy.swap(true, SeqCst)", RACE),
        ("job.busy.swap(false, SeqCst)", RACE),
        ("job.busy.compare_exchange(false, true, SeqCst, SeqCst).is_ok()", RACE),
        ("job.busy.load(SeqCst)", RACE),
    ] {
        let body = format!("if {taken} {{ return; }} COUNT job.busy.store(false, SeqCst);");
        assert_counted(&format!("pub fn run(job: &Job) {{ {body} }}"), marker);
    }
}

#[test]
fn a_flag_is_kept_until_it_is_cleared_and_by_one_task_only() {
    for (work, marker) in [
        ("spawn(move || { COUNT job.busy.store(false, SeqCst); });", ""),
        ("spawn(move || loop { COUNT });", ""),
        ("job.busy.store(false, SeqCst); COUNT", RACE),
        ("spawn(move || { job.busy.store(false, SeqCst); COUNT });", RACE),
        ("let own = job.clone(); spawn(move || { COUNT }); own.busy.store(false, SeqCst);", RACE),
        ("for _ in 0..2 { let job = job.clone(); spawn(move || { COUNT }); }", RACE),
        ("{ let job = job.clone(); spawn(move || { COUNT }); } COUNT", RACE),
    ] {
        let body = format!("if job.busy.swap(true, SeqCst) {{ return; }} {work}");
        assert_counted(&format!("pub fn run(job: Arc<Job>) {{ {body} }}"), marker);
    }
}

#[test]
fn a_flag_does_not_keep_out_a_writer_that_ignores_it() {
    assert_counted(
        "pub fn run(job: &Job) { if !job.busy.swap(true, SeqCst) { COUNT } }
        pub fn reset(job: &Job) { *job.runs.lock().unwrap() = 0; }",
        RACE,
    );
}

fn assert_after(helper: &str, call: &str, marker: &str) {
    let run = format!("let job = Arc::new(Job::default()); {call} COUNT Ok(())");
    assert_counted(&format!("{helper} pub fn run() -> std::io::Result<()> {{ {run} }}"), marker);
}

#[test]
fn a_task_that_its_function_joins_is_over_for_the_callers() {
    for (body, marker) in [
        ("task.join().unwrap();", ""),
        ("drop(task);", RACE),
        ("if std::env::args().len() > 1 { return; } task.join().unwrap();", RACE),
    ] {
        let helper =
            format!("fn work(job: Arc<Job>) {{ let task = spawn(move || {{ COUNT }}); {body} }}");
        assert_after(&helper, "work(job.clone());", marker);
    }
}

#[test]
fn a_handle_that_a_helper_gives_back_can_be_joined_by_its_caller() {
    let plain = "fn start(job: Arc<Job>) -> JoinHandle<()> { spawn(move || { COUNT }) }";
    assert_after(plain, "start(job.clone()).join().unwrap();", "");
    assert_after(plain, "let _task = start(job.clone());", RACE);
    let built = "fn start(job: Arc<Job>) -> std::io::Result<JoinHandle<()>> {
        let task = Builder::new().spawn(move || { COUNT })?;
        Ok(task)
    }";
    assert_after(built, "let task = start(job.clone())?; task.join().unwrap();", "");
    let other =
        "fn start(job: Arc<Job>) -> JoinHandle<()> { spawn(move || { COUNT }); spawn(|| {}) }";
    assert_after(other, "start(job.clone()).join().unwrap();", RACE);
}

#[test]
fn the_flag_of_one_value_keeps_nobody_from_another() {
    assert_counted(
        "pub fn run(own: &Job, job: &Job) { if !own.busy.swap(true, SeqCst) { COUNT } }",
        RACE,
    );
}

#[test]
fn a_helper_can_clear_the_flag() {
    assert_counted(
        "fn release(job: &Job) { job.busy.store(false, SeqCst) }
        pub fn run(job: &Job) { if !job.busy.swap(true, SeqCst) { release(job); COUNT } }",
        RACE,
    );
}

#[test]
fn a_once_starts_one_task() {
    let (one, fixed) = ("spawn(move || loop { COUNT });", "static ONCE: std::sync::Once =");
    let pool = "for _ in 0..2 { let job = job.clone(); spawn(move || loop { COUNT }); }";
    for (once, start, marker) in [(fixed, one, ""), ("let ONCE =", one, RACE), (fixed, pool, RACE)]
    {
        let body = format!("{once} std::sync::Once::new(); ONCE.call_once(|| {{ {start} }});");
        assert_counted(&format!("pub fn run(job: Arc<Job>) {{ {body} }}"), marker);
    }
}

#[test]
fn a_task_that_may_not_have_been_started_is_joined_if_it_was() {
    let start = "let own = job.clone();
        let task = if std::env::args().len() > 1 {
            Some(spawn(move || { let job = own; COUNT }))
        } else {
            None
        };";
    assert_after("", &format!("{start} if let Some(task) = task {{ task.join().unwrap(); }}"), "");
    let finished =
        "if let Some(task) = task.filter(|it| it.is_finished()) { task.join().unwrap(); }";
    assert_after("", &format!("{start} {finished}"), RACE);
    let sometimes =
        "if let Some(task) = task && std::env::args().len() > 2 { task.join().unwrap(); }";
    assert_after("", &format!("{start} {sometimes}"), RACE);
}

fn assert_in_main(helper: &str, call: &str, marker: &str) {
    let main = format!("let job = Arc::new(Job::default()); loop {{ {call} COUNT }}");
    assert_counted(&format!("{helper} #[tokio::main] async fn main() {{ {main} }}"), marker);
}

#[test]
fn a_task_that_is_awaited_runs_on_if_its_function_is_cancelled() {
    let work = "async fn work(job: Arc<Job>) { tokio::spawn(async move { COUNT }).await.unwrap() }";
    assert_in_main(work, "work(job.clone()).await;", "");
    let timed = "let _ = tokio::time::timeout(Default::default(), work(job.clone())).await;";
    assert_in_main(work, timed, RACE);
}

#[test]
fn what_runs_in_place_meets_nothing_of_its_own_thread() {
    let step = "fn step(job: Arc<Job>) -> impl Future<Output = ()> { async move { COUNT } }";
    assert_in_main(step, "step(job.clone()).await;", "");
    assert_in_main(step, "tokio::spawn(step(job.clone()));", RACE);
    assert_in_main(step, "tokio::join!(step(job.clone()), step(job.clone()));", RACE);
    let both = "async fn both<A: Future, B: Future>(a: A, b: B) { tokio::join!(a, b); }";
    assert_in_main(both, "both(async { COUNT }, async { COUNT }).await;", RACE);
    let timed = "async fn timed<F: Future>(work: F) -> F::Output { work.await }";
    assert_in_main(timed, "timed(async { COUNT }).await;", "");
    assert_in_main("", "let _ = std::env::var(\"HOME\").map_err(|_| { COUNT });", "");
    assert_in_main("", "tracing::info_span!(\"count\").in_scope(|| { COUNT });", "");
}

#[test]
fn a_function_that_is_marked_as_dead_code_and_never_called_is_no_rival() {
    let unused = "#[allow(dead_code)]";
    for (mark, call, marker) in [("", "", RACE), (unused, "", ""), (unused, "spawn(reset);", RACE)]
    {
        assert_marked(&format!(
            "use std::thread::spawn;
            static RUNS: std::sync::Mutex<u64> = std::sync::Mutex::new(0);
            {mark} fn reset() {{ *RUNS.lock().unwrap() = 0; }}
            fn main() {{
                {call}
                let before = *RUNS.lock().unwrap();
                *RUNS.lock().unwrap() = before + 1; {marker}
            }}"
        ));
    }
}

#[test]
fn a_task_that_only_looks_is_no_writer_beside_its_function() {
    let text = |step, marker| {
        format!(
            "static RUNS: std::sync::Mutex<u64> = std::sync::Mutex::new(0);
            fn main() {{
                std::thread::spawn(|| loop {{ {step} }});
                loop {{
                    let before = *RUNS.lock().unwrap();
                    *RUNS.lock().unwrap() = before + 1; {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("println!(\"{}\", *RUNS.lock().unwrap());", ""));
    assert_marked(&text("*RUNS.lock().unwrap() = 0;", RACE));
}

#[test]
fn a_struct_that_is_not_sync_keeps_its_own_lock_on_one_thread() {
    let (plain, cell) = ("Mutex<u32>", "std::cell::Cell<bool>");
    for (lock, neighbour, promise, marker) in [
        (plain, cell, "", ""),
        (plain, "std::cell::RefCell<String>", "", ""),
        (plain, "bool", "", RACE),
        ("Arc<Mutex<u32>>", cell, "", RACE),
        (plain, cell, "unsafe impl Sync for Dial {}", RACE),
        (plain, cell, "pub struct Shared(Arc<Dial>); unsafe impl Send for Shared {}", RACE),
    ] {
        assert_marked(&format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Dial {{ turns: {lock}, other: {neighbour} }}
            {promise}
            impl Dial {{
                pub fn turn(&self) {{
                    let before = *self.turns.lock().unwrap();
                    *self.turns.lock().unwrap() = before + 1; {marker}
                }}
            }}"
        ));
    }
}
