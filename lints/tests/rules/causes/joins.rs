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
