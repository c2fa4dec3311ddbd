//! Locks and spawns with their own method names, in the settings.

use crate::project::Project;

fn using(dependency: &str, source: &str, settings: &str) -> Project {
    let project = Project::library(source);
    project.append("Cargo.toml", &format!("[dependencies]\n{dependency} = '1'"));
    project.write("sharecheck.toml", settings);
    project
}

#[test]
fn the_example_of_the_manual_does_what_it_says() {
    let page = include_str!("../../docs/configuration.md").replace('\r', "");
    let section = page.split_once("### A lock with its own method names").unwrap().1;
    let block = |language: &str| {
        section.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
    };
    let project = using("ledger_db", block("rust"), "");
    project.run("").exits(0);
    project.write("sharecheck.toml", block("toml"));
    let line = block("rust").lines().position(|line| line.contains("for ever")).unwrap() + 1;
    let run = project.run("--format short").exits(1);
    assert_eq!(run.findings(), [format!("src/lib.rs:{line} error[double_lock]")]);
    assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
}

const EVERY_FORM: &str = "use ext::{Latch, Plain, Pool};
pub fn a(it: &Latch<u8>) { let _held = it.acquire(); it.share(); }
pub fn b(it: &Latch<u8>) { let _held = it.try_acquire(); it.inspect(|_| ()); }
pub fn c(it: &Latch<u8>) { let _held = it.try_share(); it.with(|_| ()); }
pub fn d(it: &Plain<u8>) { let _held = it.lock(); it.lock(); }
pub fn e(it: &Latch<u8>) { let held = it.acquire(); held.leave(); it.acquire(); }
pub fn f(pool: &Pool, run: fn()) {
    while std::panic::catch_unwind(|| {
        pool.submit(|| loop { std::thread::sleep(std::time::Duration::MAX) });
        run();
    }).is_err() {}
}
";

/// The file must keep its meaning in every later release.
#[test]
fn frozen_lock_methods_are_still_understood() {
    let project = using("ext", EVERY_FORM, include_str!("frozen/lock-methods.toml"));
    let run = project.run("--format short").exits(1);
    let relocks = (2..=5).map(|line| format!("src/lib.rs:{line} error[double_lock]"));
    let expected: Vec<_> =
        relocks.chain(["src/lib.rs:9 warning[duplicate_workers]".to_owned()]).collect();
    assert_eq!(run.findings(), expected);
    assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
}

#[test]
fn no_fix_touches_a_described_method() {
    let source = "pub fn twice(db: &ext::Db<u8>) -> u8 {
        let first = db.lock();
        let second = db.lock();
        *first + *second
    }
    pub fn bump(db: &ext::Db<u8>) {
        let before = *db.lock();
        *db.lock() = before + 1;
    }
    pub async fn pause(db: &ext::Db<u8>) {
        let mut held = db.lock();
        *held += 1;
        ext::pause().await;
    }";
    let plain = "[models.locks.'ext::Db']\nlike = 'parking_lot::Mutex'\n";
    let project = using("ext", source, plain);
    project.run("--unsafe-fixes").says("can mend 3");
    project.append("sharecheck.toml", "methods.lock = 'write'");
    assert_eq!(project.findings("--fix --unsafe-fixes").len(), 3);
    assert_eq!(project.read("src/lib.rs"), source);
}

#[test]
fn a_wrong_description_is_named_with_its_place() {
    const MUTEX: &str = "like = 'std::sync::Mutex'";
    for (like, methods, message) in [
        ("", "methods.a = 'write'", "1:1: a lock needs `like`"),
        ("like = 'Mutex'", "", "2:8: unknown value `Mutex`; use one of std::sync::Mutex"),
        (MUTEX, "method.a = 'write'", "3:1: unknown key `method`; the nearest is `methods`"),
        (MUTEX, "methods = ['a']", "3:11: expected a table, found array"),
        (MUTEX, "methods.a = 'lock'", "3:13: unknown value `lock`; use one of write, read, try-"),
        (MUTEX, "methods.'a()' = 'write'", "3:9: expected the bare name of a method"),
        (MUTEX, "methods.a = 'with-read'", "3:13: `std::sync::Mutex` has no readers"),
        (MUTEX, "methods = { a = 'release' }", "3:11: `methods` needs one that takes the lock"),
        ("like = 'dashmap::DashMap'", "methods = {}", "3:11: a lock like `dashmap::DashMap` can"),
    ] {
        let project = using("ext", "", &format!("[models.locks.'ext::Db']\n{like}\n{methods}"));
        project.run("").exits(2).says(&format!("sharecheck.toml:{message}"));
    }
}

#[test]
fn a_method_that_matches_nothing_gets_one_warning() {
    let frozen = include_str!("frozen/lock-methods.toml");
    for (right, wrong, message) in [
        (
            "\nshare =",
            "\nshar =",
            "13: `ext::Latch::shar` in `models.locks` matches nothing; \
            the nearest is `ext::Latch::share`",
        ),
        (
            "::submit",
            "::sumbit",
            "3: `ext::Pool::sumbit` in `models.spawns` matches nothing; \
            the nearest is `ext::Pool::submit`",
        ),
        (
            "Latch",
            "Lacth",
            "8: `ext::Lacth` in `models.locks` matches nothing; \
            the nearest is `ext::Latch`",
        ),
    ] {
        let run = using("ext", EVERY_FORM, &frozen.replace(right, wrong)).run("").says(message);
        assert_eq!(run.stderr.matches("matches nothing").count(), 1, "{}", run.stderr);
    }
}
