//! Suppression comments.

use crate::project::Project;
use crate::*;

const ALLOW: &str = "// sharecheck: allow(append_aliasing) they share one queue";
const HAZARD: &str = "src/lib.rs:4 warning[append_aliasing]";

#[test]
fn each_form_suppresses() {
    for source in [
        QUEUES.replace("count]", &format!("count] {ALLOW}")),
        QUEUES.replace("    vec!", &format!("    {ALLOW}\n    vec!")),
        QUEUES.replace("pub fn", &format!("{ALLOW}\n/// Docs.\n#[inline]\npub fn")),
        format!("// sharecheck: allow-file(Append-Aliasing)\n{QUEUES}"),
    ] {
        Project::library(&source).run("").exits(0).says("1 suppressed");
    }
}

#[test]
fn a_comment_covers_one_statement() {
    let project =
        Project::library(&TWICE.replace("    let mut all", &format!("{ALLOW}\nlet mut all")));
    assert_eq!(project.findings(""), ["src/lib.rs:6 warning[append_aliasing]"]);
}

#[test]
fn the_same_text_in_a_string_does_nothing() {
    let source =
        format!("{QUEUES}const TEXT: &str = \"\n// sharecheck: allow-file(append_aliasing)\n\";");
    assert_eq!(Project::library(&source).findings(""), [HAZARD]);
}

#[test]
fn useless_comments_are_reported() {
    let comments =
        "// sharecheck: allow(append_aliasing, shared_sort, shared_srot)\n// sharecheck: alow(x)\n";
    let project = Project::library(&QUEUES.replace("pub fn", &format!("{comments}pub fn")));
    let expected = [
        "src/lib.rs:3 warning[unused_suppression]",
        "src/lib.rs:3 warning[invalid_suppression]",
        "src/lib.rs:4 warning[invalid_suppression]",
    ];
    assert_eq!(project.findings(""), expected);
    assert!(project.run("").exits(1).stdout.contains("the nearest is `shared_sort`"));
    project.run("-A unused_suppression -A invalid_suppression").exits(0);
}

#[test]
fn a_comment_is_not_unused_because_this_run_looks_at_less() {
    let suppressed = QUEUES.replace("count]", &format!("count] {ALLOW}"));
    let pedantic = format!("// sharecheck: allow-file(exposed_locked_collection)\n{READ_GUARD}");
    let project =
        Project::library(&format!("{pedantic}#[cfg(test)]\nmod tests {{\n{suppressed}}}"));
    for args in ["", "--pedantic --all-targets", "--all-targets -A append_aliasing"] {
        project.run(args).exits(0);
    }
}

#[test]
fn a_lock_cycle_can_be_suppressed_at_either_end() {
    let source = "\
        use std::sync::Mutex;
        pub struct Bank { a: Mutex<u32>, b: Mutex<u32> }
        impl Bank {
            pub fn forward(&self) -> u32 {
                let a = self.a.lock().unwrap();
                *a + *self.b.lock().unwrap()
            }
            pub fn backward(&self) -> u32 {
                let b = self.b.lock().unwrap();
                *b + *self.a.lock().unwrap()
            }
        }";
    let log = Project::library(source).run("--format sarif").exits(1).json();
    let threads = &log["runs"][0]["results"][0]["codeFlows"][0]["threadFlows"];
    assert_eq!(threads.as_array().unwrap().len(), 2);
    for end in ["pub fn forward", "pub fn backward"] {
        let source = source.replace(end, &format!("// sharecheck: allow(lock_order)\n{end}"));
        Project::library(&source).run("").exits(0).says("1 suppressed");
    }
}
