//! `--why FILE:LINE`.

use sharecheck_lints::RULES;

use crate::project::Project;
use crate::*;

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
pub fn why(project: &Project, args: &str) -> String {
    project.run(&format!("--why {args}")).exits(0).stdout
}

/// The answer for the first line of `src/lib.rs` that has `mark`.
#[track_caller]
pub fn why_at(project: &Project, mark: &str) -> String {
    let index = project.read("src/lib.rs").lines().position(|line| line.contains(mark));
    why(project, &format!("src/lib.rs:{}", index.unwrap() + 1))
}

fn section<'a>(answer: &'a str, heading: &str) -> Vec<&'a str> {
    let rows = answer.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    rows.map_while(|line| line.strip_prefix("  ")).collect()
}

#[test]
fn the_example_of_the_usage_page_is_real() {
    let project = Project::library("mod latency;");
    let answer = why(project.write("src/latency.rs", MEDIAN), "src/latency.rs:19");
    assert_has(&answer, "src/latency.rs:19 is in `Latencies::median` (line 17)");
    assert_has(&include_str!("../../docs/usage.md").replace('\r', ""), &answer);
}

#[test]
fn shows_the_guards_alive_on_any_line() {
    let project = Project::library(
        "use std::sync::{Mutex, MutexGuard, RwLock};
        pub struct Bank { a: Mutex<Vec<u32>>, b: RwLock<Vec<u32>> }
        impl Bank {
            pub fn named(&self, flag: bool) {
                // before
                let a = self.a.lock().unwrap(); // taken
                // comment
                let x = 1; // no event
                let moved = a;
                // renamed
                if flag {
                    drop(moved); // dropping
                    // dropped
                    return;
                }
                // other branch
                drop(moved);
                {
                    let b = self.b.read().unwrap();
                } // closing
                // ended
            }
            pub fn temporary(&self) -> usize {
                match self.a.lock().unwrap().len() {
                    // between arms
                    0 => {}
                    _ => {}
                }
                let pair = (
                    1, // early part
                    self.b.read().unwrap().len(),
                    2, // late part
                );
                let chained = self.a
                    .lock() // chain
                    .unwrap();
                chained.len()
                // after the tail
            }
            fn with<T>(&self, work: impl FnOnce(&mut Vec<u32>) -> T) -> T {
                work(&mut self.a.lock().unwrap())
            }
            pub fn closures(&self) {
                self.with(|list| list.len()); // helper
                let a = self.a.lock().unwrap();
                std::thread::spawn(|| {
                    // other thread
                });
            }
        }
        pub fn given(guard: MutexGuard<'_, u32>) {
            // parameter
        }",
    );
    let named = "`self.a` (exclusive), held by `a` since line 6";
    let moved = "`self.a` (exclusive), held by `moved` since line 6";
    let chained = "`self.a` (exclusive), held by `chained` since line 35";
    for (mark, guard) in [
        ("before", "none"),
        ("taken", named),
        ("comment", named),
        ("no event", named),
        ("renamed", moved),
        ("dropping", moved),
        ("dropped", "none"),
        ("other branch", moved),
        ("closing", "`self.b` (read), held by `b` since line 19"),
        ("ended", "none"),
        ("between arms", "`self.a` (exclusive), held by a temporary since line 24"),
        ("early part", "none"),
        ("late part", "`self.b` (read), held by a temporary since line 31"),
        ("chain", chained),
        ("after the tail", chained),
        (
            "helper",
            "`self.a` (exclusive), held by the function that runs the closure since line 44",
        ),
        ("other thread", "none"),
        ("parameter", "an unknown lock (exclusive), held by `guard` since line 51"),
    ] {
        let answer = why_at(&project, &format!("// {mark}"));
        assert_eq!(section(&answer, "Guards alive"), [guard], "{mark}");
    }
}

#[test]
fn shows_what_each_call_resolves_to() {
    let project = Project::library(
        "mod other;
        pub struct Own;
        use tokio::sync::Mutex;
        pub async fn run<T>(own: Own, name: Option<String>, any: T, lock: &Mutex<u32>) {
            other::helper(); other::later().await; // project
            let copy = name.clone(); name.as_ref(); // no events
            let guard = lock.lock().await; // acquires
            println!(); custom!(); vec![0; 2]; Some(1); // macros
            Vec::absent(); // associated
            mystery().go(); own.absent(); any.absent(); name.absent(); // unresolved
        }",
    );
    project.append("Cargo.toml", "[dependencies]\ntokio = '1'\n");
    project.write("src/other.rs", "pub fn helper() {}\npub async fn later() {}\n");
    let check = |mark: &str, calls: &[&str]| {
        assert_eq!(section(&why_at(&project, &format!("// {mark}")), "Calls"), calls);
    };
    check(
        "project",
        &[
            "`other::helper`: calls `helper` at src/other.rs:1",
            "`other::later`: calls `later` at src/other.rs:2",
        ],
    );
    check("no events", &["`clone`: a modelled outside call", "`as_ref`: a modelled outside call"]);
    assert_has(&why_at(&project, "// associated"), "this associated function of `Vec");
    check("acquires", &["`lock`: acquires `lock` (exclusive)"]);
    check(
        "macros",
        &[
            "`println!`: a modelled macro",
            "`custom!`: a macro whose definition is not in view, or does not match",
            "`vec!`: a modelled macro",
            "`Some`: builds a struct or variant",
        ],
    );
    check(
        "unresolved",
        &[
            "`mystery`: not resolved, since nothing in view has this name",
            "`go`: not resolved, since the type of its receiver is not known",
            "`absent`: not resolved, since no impl in view gives it to `Own`, or several do",
            "`absent`: not resolved, since no bound of `T` that is in view declares it",
            "`absent`: not resolved, since this method of `Option<String>` is not modelled",
        ],
    );
}

#[test]
fn says_where_a_finding_stands() {
    let project = Project::library(QUEUES);
    let rules =
        |args: &str| section(&why(&project, &format!("src/lib.rs:4 {args}")), "Rules").join("\n");
    assert_has(&rules(""), "append_aliasing: warning: ");
    assert_has(&rules("-D append_aliasing"), "append_aliasing: error: ");
    project.run("--write-baseline accepted.json").exits(0);
    assert_has(&rules("--baseline accepted.json"), "warning (in the baseline): ");
    project.init().commit();
    assert_has(&rules("--since HEAD"), "warning (old: ");
    project.append("src/lib.rs", "// sharecheck: allow-file(append_aliasing)\n");
    assert_has(&rules(""), "warning (suppressed by a comment): ");

    let pedantic = Project::library(READ_GUARD);
    assert_has(&why(&pedantic, "src/lib.rs:7"), "warning (pedantic, not shown)");
    assert_has(&why(&pedantic, "src/lib.rs:7 --pedantic"), "warning (pedantic)");
}

#[test]
fn shows_a_finding_whose_evidence_is_on_the_line() {
    let answer = why_at(&Project::library(MEDIAN), "pop_front");
    assert_has(&answer, "shared_sort: evidence (");
    assert_has(&answer, "for the warning at src/lib.rs:19: ");
}

#[test]
fn names_the_veto_that_silenced_a_rule() {
    let mut vetoes = RULES.iter().filter_map(|rule| Some((rule.name, rule.vetoes.first()?)));
    let (rule, veto) = vetoes.next().unwrap();
    let project = Project::library(veto.example);
    let row = format!("{rule}: silenced by `{}`: {}", veto.name, veto.reason);
    let answer = |line| why(&project, &format!("src/lib.rs:{line}"));
    let answers: Vec<_> = (1..=veto.example.lines().count()).map(answer).collect();
    assert_has(&answers.concat(), &row);
    assert!(!answers[0].contains(&row), "{}", answers[0]);
}

#[test]
fn says_which_expression_each_verdict_is_about() {
    let project = Project::library(
        "use std::sync::Mutex;
pub fn run(a: &Mutex<u8>, b: &Mutex<u8>) {
    let _all = (a.lock(), b.lock(), a.lock());
}",
    );
    let answer = why(&project, "src/lib.rs:3 -A lock_order");
    let rows = section(&answer, "Rules");
    let starts = [
        "`b.lock()` at 3:27",
        "  double_lock: silenced by `another_lock`",
        "`a.lock()` at 3:37",
        "  double_lock: error: ",
        "  double_lock: another case here is silenced by `another_lock`",
        "switched off",
    ];
    assert_eq!(rows.len(), starts.len(), "{answer}");
    assert!(rows.iter().zip(starts).all(|(row, start)| row.starts_with(start)), "{answer}");
}

#[test]
fn shows_each_function_on_a_line() {
    let project = Project::library(
        "static M: std::sync::Mutex<u8> = std::sync::Mutex::new(0);
        pub fn idle() {} pub fn busy() { let guard = M.lock(); M.lock(); } // siblings
        pub fn outer() {
            fn inner() {} M.lock(); // shared
            fn alone() {} // surrounded
        }
        trait Mixed { fn declared(); fn provided() {} } // mixed",
    );
    for (mark, names) in [
        ("siblings", &["idle", "busy"][..]),
        ("shared", &["outer", "inner"]),
        ("surrounded", &["alone"]),
        ("mixed", &["Mixed::provided"]),
    ] {
        let answer = why_at(&project, &format!("// {mark}"));
        let shown = answer.split(" is in `").skip(1).filter_map(|rest| rest.split('`').next());
        assert_eq!(Vec::from_iter(shown), names);
        assert!(!answer.contains("is not checked"), "{answer}");
    }
    let answer = why_at(&project, "// siblings");
    let (idle, busy) = answer.split_once("is in `busy`").unwrap();
    assert_eq!(section(idle, "Guards alive"), ["none"]);
    assert_has(section(busy, "Guards alive")[0], "held by `guard`");
    assert_has(busy, "double_lock: error");
}

#[test]
fn names_the_limit_that_cut_the_model_short() {
    let level = |at: usize| {
        let next = at + 1;
        format!("struct L{at}(L{next}, L{next}); fn set{at}(it: &mut L{at}) {{")
            + &format!("set{next}(&mut it.0); set{next}(&mut it.1); }}\n")
    };
    let project = Project::library(&format!(
        "{} struct L15(u8); fn set15(it: &mut L15) {{ it.0 = 1; }} // whole
        fn caller(it: &mut L0) {{ set0(it); }} // caller
        fn spawner(mut it: L0) {{ std::thread::spawn(move || set0(&mut it)); }} // spawner
        struct Node(Box<Node>); fn deep(node: &Node) {{ &node{}; }} // deep",
        String::from_iter((0..15).map(level)),
        ".0 ".repeat(70),
    ));
    for (mark, limit) in [("caller", "summary"), ("spawner", "summary"), ("deep", "path-steps")] {
        let note = format!("The model of this function is incomplete: the limit `{limit}`");
        assert_has(&why_at(&project, &format!("// {mark}")), &note);
    }
    assert!(!why_at(&project, "// whole").contains("incomplete"));
}

#[test]
fn a_file_that_is_not_selected_has_no_verdicts() {
    let project = Project::library(
        "mod chosen;
        pub static A: std::sync::Mutex<u8> = std::sync::Mutex::new(0);
        pub static B: std::sync::Mutex<u8> = std::sync::Mutex::new(0);
        pub fn tried() { let _a = A.lock(); B.try_lock(); }
        pub fn take() { A.lock(); }",
    );
    project.write("src/chosen.rs", "pub fn f() { let _a = crate::A.lock(); crate::take(); }");
    assert_has(&why(&project, "src/lib.rs:4"), "silenced by");
    assert_eq!(why(&project, "src/lib.rs:4 src/chosen.rs").lines().count(), 1);
    let cited = why(&project, "src/lib.rs:5 src/chosen.rs");
    assert_has(&section(&cited, "Cited from other files").concat(), "double_lock: evidence");
    assert!(!cited.contains("Rules"), "{cited}");
}

#[test]
fn says_which_rules_are_off_and_when_none_looked() {
    let project = Project::workspace(".");
    project.write("a/sharecheck.toml", "rules.append_aliasing = 'allow'");
    let answer = why(&project, "a/src/lib.rs:4 -A lock_order");
    let expected = ["no rule considered this line", "switched off: append_aliasing, lock_order"];
    assert_eq!(section(&answer, "Rules"), expected);
    assert_eq!(section(&why(&project, "b/src/lib.rs:5"), "Rules"), expected[..1]);
}

#[test]
fn names_what_a_call_through_a_trait_is_followed_into() {
    let project = Project::library(
        "pub static LOG: std::sync::Mutex<u8> = std::sync::Mutex::new(0);
pub trait Sink { fn write(&self); }
pub struct File;
pub struct Null;
impl Sink for File { fn write(&self) { drop(LOG.lock()); } }
impl Sink for Null { fn write(&self) {} }
fn emit(sink: &dyn Sink) {
    sink.write(); // here
}
pub fn run() { emit(&File) }
",
    );
    assert_has(&why_at(&project, "// here"), "is followed into `File::write`");
}
