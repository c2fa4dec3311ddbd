//! Each pair of lines in `crate_rows.txt` is reported exactly if it hangs or panics when it is run.

use crate::compiler::Workbench;
use crate::support::assert_none;
use crate::support::check::findings;
use crate::support::sources::Sources;

/// Runs each case on a thread, and prints those that return. It waits long for those that should.
const RUNTIME: &str = r#"
use std::task::{Context, Waker};
use std::time::Duration;

fn start(index: usize, done: &Sender, case: impl std::future::Future + 'static) {
    let mut case = std::pin::pin!(case);
    // Nothing else has the lock, so a future that is not ready never will be.
    if case.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
        done.send(index).ok();
    }
}
type Sender = std::sync::mpsc::Sender<usize>;

fn run(cases: &[(fn(usize, &Sender), bool)]) {
    std::panic::set_hook(Box::new(|_| {}));
    let (done, returned) = std::sync::mpsc::channel();
    for (index, &(case, _)) in cases.iter().enumerate() {
        let done = done.clone();
        std::thread::spawn(move || case(index, &done));
    }
    let mut awaited = cases.iter().filter(|(_, is_reported)| !is_reported).count();
    let patience = |awaited| Duration::from_secs(if awaited > 0 { 30 } else { 1 });
    while let Ok(index) = returned.recv_timeout(patience(awaited)) {
        awaited -= usize::from(!cases[index].1);
        println!("{index}");
    }
}
"#;

struct Case {
    ty: &'static str,
    value: &'static str,
    code: String,
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for section in include_str!("crate_rows.txt").split("\nlock ").skip(1) {
        let (ty, value) = section.lines().next().unwrap().split_once(" = ").unwrap();
        let (mut outer, mut inner) = (Vec::new(), Vec::new());
        for (kind, code) in section.lines().skip(1).filter_map(|line| line.split_once(' ')) {
            match kind {
                "keep" => outer.push(format!("let g = {code}; $P;")),
                "hold" => outer.push(code.to_owned()),
                _ => assert_eq!(kind, "call"),
            }
            if kind != "hold" {
                inner.push(format!("drop({code})"));
            }
        }
        for holder in &outer {
            let codes = inner.iter().map(|taker| holder.replace("$P", taker));
            cases.extend(codes.map(|code| Case { ty, value, code }));
        }
    }
    cases
}

#[test]
fn rows_for_other_crates_say_what_a_run_does() {
    let cases = cases();
    // One line for each case, so that a finding's line is its number.
    let mut library = String::new();
    for (index, Case { ty, code, .. }) in cases.iter().enumerate() {
        library += &format!("pub async fn case{index}(m: &std::sync::Arc<{ty}>) {{ {code} }}\n");
    }
    library += "const MOMENT: std::time::Duration = std::time::Duration::from_millis(1);\n";
    let mut reported = vec![false; cases.len()];
    for found in findings(&Sources::library(2021, &library)) {
        // A run on one thread has no writer that waits between two reads.
        let needs_writer = found.finding.message.contains("once a writer waits");
        reported[found.line - 1] |= found.is_relock() && !needs_writer;
    }

    let mut starts = String::new();
    for (index, Case { value, .. }) in cases.iter().enumerate() {
        let future = format!("async {{ case{index}(&std::sync::Arc::new({value})).await }}");
        starts += &format!("(|index, done| start(index, done, {future}), {}),\n", reported[index]);
    }
    let program =
        format!("#![allow(warnings)]\n{library}{RUNTIME}fn main() {{ run(&[{starts}]) }}");
    let sources = Sources::testdata().with("shapes/examples/rows.rs", &program);
    let output = Workbench::holding(&sources).run_example("rows");
    let returned: Vec<usize> = output.lines().map(|line| line.parse().unwrap()).collect();

    let mut failures = Vec::new();
    for (index, Case { ty, code, .. }) in cases.iter().enumerate() {
        match (reported[index], returned.contains(&index)) {
            (true, true) => failures.push(format!("false alarm: {ty}: {code}")),
            (false, false) => failures.push(format!("missed: {ty}: {code}")),
            _ => {}
        }
    }
    assert_none(&failures);
}
