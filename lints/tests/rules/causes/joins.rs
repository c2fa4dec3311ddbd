//! The forms in which `main` waits for its tasks, before it makes an update in two steps.

use crate::support::markers::assert_marked;

const START: &str = "{ let own = count.clone(); thread::spawn(move || own.add()) }";

/// In `helpers` and `steps`, `START` stands for a new task that writes.
#[track_caller]
fn assert_race(helpers: &str, steps: &str, is_race: bool) {
    let marker = if is_race { "//~ check_then_act" } else { "" };
    let text = format!(
        "use std::sync::{{Arc, Mutex}};
        use std::thread::{{self, JoinHandle}};
        #[derive(Default)]
        struct Count(Mutex<u32>);
        impl Count {{
            fn add(&self) {{ *self.0.lock().unwrap() += 2; }}
            fn bump(&self) {{
                let before = *self.0.lock().unwrap();
                *self.0.lock().unwrap() = before + 1; {marker}
            }}
        }}
        {helpers}
        fn main() {{
            let count = Arc::new(Count::default());
            {steps}
            count.bump();
        }}"
    );
    assert_marked(&text.replace("START", START));
}

#[test]
fn a_list_is_joined_whole_or_not_at_all() {
    let fill = "let mut all = Vec::new(); for _ in 0..4 { all.push(START); }";
    for (join, is_race) in [
        ("for task in all.drain(..) { task.join().unwrap(); }", false),
        ("for task in all.drain(1..) { task.join().unwrap(); }", true),
        ("all.into_iter().map(|task| task.join().unwrap()).count();", false),
        ("all.into_iter().map(|task| task.join().unwrap()).next();", true),
    ] {
        assert_race("", &format!("{fill} {join}"), is_race);
    }
}

#[test]
fn a_list_is_written_out_or_has_tuples() {
    let both = "let (first, second) = (START, START);";
    let join = "{ task.join().unwrap(); }";
    assert_race(
        "",
        &format!("let first = START; let second = START; for task in [first, second] {join}"),
        false,
    );
    assert_race("", &format!("{both} for task in [first] {join}"), true);
    let fill = "let mut all = Vec::new(); for id in 0..4 { all.push((id, START)); }";
    assert_race("", &format!("{fill} for (_, task) in all {join}"), false);
    let fill = "let mut all = Vec::new(); for _ in 0..4 { all.push((START, START)); }";
    assert_race("", &format!("{fill} for (_, task) in all {join}"), true);
}

#[test]
fn a_helper_joins_the_list() {
    let steps = "let all: Vec<_> = (0..4).map(|_| START).collect(); wait(all);";
    for (body, is_race) in [
        ("for task in all { task.join().unwrap(); }", false),
        ("for task in all.into_iter().skip(1) { task.join().unwrap(); }", true),
        ("if all.len() > 2 { return; } for task in all { task.join().unwrap(); }", true),
    ] {
        assert_race(&format!("fn wait(all: Vec<JoinHandle<()>>) {{ {body} }}"), steps, is_race);
    }
}

#[test]
fn a_helper_gives_a_list_back() {
    let helper = "fn start(count: &Arc<Count>) -> Vec<JoinHandle<()>> {
        (0..4).map(|_| START).collect()
    }";
    assert_race(helper, "for task in start(&count) { task.join().unwrap(); }", false);
    assert_race(helper, "for task in start(&count) { task.join().unwrap(); count.bump(); }", true);
}

#[test]
fn a_handle_comes_back_in_a_pair_or_a_struct() {
    let pair = "fn start(count: &Arc<Count>) -> (u32, JoinHandle<()>) { (1, START) }";
    assert_race(pair, "let (_, task) = start(&count); task.join().unwrap();", false);
    let two = "fn start(count: &Arc<Count>) -> (JoinHandle<()>, JoinHandle<()>) { (START, START) }";
    assert_race(two, "let (_, task) = start(&count); task.join().unwrap();", true);
    for (stop, is_race) in [("", false), ("if self.is_patient", true)] {
        let worker = format!(
            "struct Worker {{ task: JoinHandle<()>, is_patient: bool }}
            fn start(count: &Arc<Count>) -> Worker {{ Worker {{ task: START, is_patient: false }} }}
            impl Worker {{ fn stop(self) {{ {stop} {{ self.task.join().unwrap(); }} }} }}"
        );
        assert_race(&worker, "start(&count).stop();", is_race);
    }
}

#[test]
fn a_join_in_some_rounds_leaves_the_task_running() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct P(*mut u8);
        unsafe impl Send for P {}
        pub fn go(b: &Mutex<Vec<u8>>, jobs: &[bool]) {
            for &wait in jobs {
                let mut g = b.lock().unwrap();
                let p = P(g.as_mut_ptr());
                let h = std::thread::spawn(move || {
                    let p = p;
                    unsafe { *p.0 = 1 } //~ guarded_data_escape
                });
                if wait {
                    h.join().unwrap(); //~pedantic wait_under_lock
                }
            }
        }",
    );
}

/// The program starts a task that calls `add`, and calls `bump` while that may be running.
fn assert_still_runs(program: &str) {
    let count = "use std::sync::{Arc, Mutex};
        use std::thread::{self, JoinHandle};
        #[derive(Default)]
        struct Count(Mutex<u32>);
        impl Count {
            fn add(&self) {
                *self.0.lock().unwrap() += 2;
            }
            fn bump(&self) {
                let before = *self.0.lock().unwrap();
                *self.0.lock().unwrap() = before + 1; //~ check_then_act
            }
        }";
    assert_marked(&format!("{count}\n{program}"));
}

#[test]
fn a_join_of_one_handle_leaves_a_nested_one_running() {
    assert_still_runs(
        "struct Bg {
            task: JoinHandle<()>,
        }
        struct Server {
            main: JoinHandle<()>,
            bg: Bg,
        }
        impl Server {
            fn wait(self) {
                self.main.join().unwrap();
            }
        }
        fn start(count: &Arc<Count>) -> Server {
            Server {
                main: thread::spawn(|| ()),
                bg: Bg {
                    task: {
                        let own = count.clone();
                        thread::spawn(move || own.add())
                    },
                },
            }
        }
        fn main() {
            let count = Arc::new(Count::default());
            start(&count).wait();
            count.bump();
        }",
    );
    assert_still_runs(
        "struct Bg {
            task: JoinHandle<()>,
        }
        fn start(count: &Arc<Count>) -> (JoinHandle<()>, Bg) {
            (
                thread::spawn(|| ()),
                Bg {
                    task: {
                        let own = count.clone();
                        thread::spawn(move || own.add())
                    },
                },
            )
        }
        fn main() {
            let count = Arc::new(Count::default());
            let (h, _bg) = start(&count);
            h.join().unwrap();
            count.bump();
        }",
    );
    assert_still_runs(
        "struct Bg {
            task: JoinHandle<()>,
        }
        struct Server {
            main: JoinHandle<()>,
            bg: Bg,
        }
        fn main() {
            let count = Arc::new(Count::default());
            let mut all = Vec::new();
            for _ in 0..2 {
                all.push(Server {
                    main: thread::spawn(|| ()),
                    bg: Bg {
                        task: {
                            let own = count.clone();
                            thread::spawn(move || own.add())
                        },
                    },
                });
            }
            for s in all {
                s.main.join().unwrap();
            }
            count.bump();
        }",
    );
}

#[test]
fn an_adaptor_that_stops_early_joins_only_some() {
    assert_still_runs(
        "fn main() {
            let count = Arc::new(Count::default());
            let mut all = Vec::new();
            for _ in 0..4 {
                all.push({
                    let own = count.clone();
                    thread::spawn(move || own.add())
                });
            }
            let _ok = all.into_iter().map(|t| t.join()).take_while(Result::is_ok).count();
            count.bump();
        }",
    );
    assert_still_runs(
        "fn main() {
            let count = Arc::new(Count::default());
            let mut all = Vec::new();
            for _ in 0..4 {
                all.push({
                    let own = count.clone();
                    thread::spawn(move || own.add())
                });
            }
            let _n: Result<u32, _> = all.into_iter().map(|t| t.join().map(|_| 1)).sum();
            count.bump();
        }",
    );
}

#[test]
fn a_handle_that_is_taken_out_or_replaced_is_not_joined() {
    assert_still_runs(
        "fn main() {
            let count = Arc::new(Count::default());
            let mut all = Vec::new();
            for _ in 0..4 {
                all.push({
                    let own = count.clone();
                    thread::spawn(move || own.add())
                });
            }
            let background: Vec<_> = all.drain(..).collect();
            all.push(thread::spawn(|| ()));
            for t in all {
                t.join().unwrap();
            }
            count.bump();
        }",
    );
    assert_still_runs(
        "fn start(count: &Arc<Count>) -> Vec<JoinHandle<()>> {
            let mut all = Vec::new();
            for _ in 0..4 {
                all.push({
                    let own = count.clone();
                    thread::spawn(move || own.add())
                });
            }
            all.pop();
            all
        }
        fn main() {
            let count = Arc::new(Count::default());
            for t in start(&count) {
                t.join().unwrap();
            }
            count.bump();
        }",
    );
    assert_still_runs(
        "struct Worker {
            task: JoinHandle<()>,
        }
        impl Worker {
            fn stop(self) {
                self.task.join().unwrap();
            }
        }
        fn start(count: &Arc<Count>) -> Worker {
            Worker {
                task: {
                    let own = count.clone();
                    thread::spawn(move || own.add())
                },
            }
        }
        fn main() {
            let count = Arc::new(Count::default());
            let mut w = start(&count);
            w.task = thread::spawn(|| ());
            w.stop();
            count.bump();
        }",
    );
}

#[test]
fn a_list_of_tasks_can_be_used_for_a_second_batch() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread::{self, JoinHandle};
        #[derive(Default)]
        struct Count(Mutex<u32>);
        impl Count {
            fn add(&self) {
                *self.0.lock().unwrap() += 2;
            }
            fn bump(&self) {
                let before = *self.0.lock().unwrap();
                *self.0.lock().unwrap() = before + 1;
            }
        }
        fn main() {
            let count = Arc::new(Count::default());
            let own = count.clone();
            let mut all = Vec::new();
            for _ in 0..4 {
                let own = count.clone();
                all.push(thread::spawn(move || own.add()));
            }
            for t in all.drain(..) {
                t.join().unwrap();
            }
            for _ in 0..4 {
                let own = count.clone();
                all.push(thread::spawn(move || own.add()));
            }
            for t in all.drain(..) {
                t.join().unwrap();
            }
            count.bump();
        }",
    );
}

#[test]
fn a_guard_that_is_dropped_or_taken_late_holds_up_no_task() {
    assert_marked(
        "use std::sync::*;
        pub struct S {
            a: Mutex<Vec<u32>>,
            b: Mutex<Vec<u32>>,
        }
        impl S {
            pub fn go(&self) {
                let mut g = self.a.lock().unwrap();
                std::thread::scope(|s| {
                    s.spawn(|| self.a.lock().unwrap().push(1));
                    g.push(0);
                    drop(g);
                });
            }
        }",
    );
    assert_marked(
        "use std::{
            sync::{mpsc, Arc, Mutex},
            thread,
        };
        pub fn go(m: Arc<Mutex<u32>>) {
            let (tx, rx) = mpsc::channel();
            let c = m.clone();
            let h = thread::spawn(move || {
                let v = *c.lock().unwrap();
                tx.send(v).unwrap();
            });
            h.join().unwrap();
            let mut g = m.lock().unwrap();
            *g += rx.recv().unwrap(); //~pedantic wait_under_lock
        }",
    );
}

#[test]
fn a_guard_that_a_scope_only_sometimes_drops_holds_up_its_tasks() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread;
        pub fn run(m: &Mutex<Vec<u32>>, early: bool) {
            let g = m.lock().unwrap();
            thread::scope(|s| { //~ wait_under_lock
                s.spawn(|| m.lock().unwrap().push(1));
                if early {
                    drop(g);
                }
            });
        }",
    );
}
