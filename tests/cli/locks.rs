//! `--locks`, the map of a workspace's locks.

use serde_json::{Value, json};

use crate::MANIFEST;
use crate::project::Project;

const BANK: &str = "\
use std::cell::RefCell;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, RwLock, mpsc::Receiver};

static AUDIT: Mutex<Vec<String>> = Mutex::new(Vec::new());
pub struct Bank {
    accounts: Arc<RwLock<Vec<u64>>>,
    rates: Mutex<u64>,
    spare: Mutex<u8>,
    open: Mutex<bool>,
    opened: Condvar,
    scratch: RefCell<u8>,
}
struct Teller { ledger: Arc<RwLock<Vec<u64>>> }

fn take<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> { lock.lock().unwrap() }
fn audit() { AUDIT.lock().unwrap().clear(); }

impl Bank {
    fn pay(&self, orders: &Receiver<u64>) {
        let mut accounts = self.accounts.write().unwrap();
        accounts.push(orders.recv().unwrap() * *take(&self.rates));
        audit();
    }
    pub fn reprice(&self) {
        let _rates = take(&self.rates);
        let _accounts = self.accounts.read().unwrap();
        audit();
        *self.scratch.borrow_mut() = 0;
    }
    pub fn start(self: Arc<Self>, orders: Receiver<u64>) {
        drop(self.opened.wait(self.open.lock().unwrap()));
        Teller { ledger: self.accounts.clone() }.count();
        std::thread::spawn(move || self.pay(&orders));
    }
}
impl Teller {
    fn count(&self) -> usize { self.ledger.try_read().map_or(0, |it| it.len()) }
}
";

fn map(project: &Project, args: &str) -> Vec<Value> {
    let json = project.run(&format!("--format json {args}")).exits(0).json();
    json["locks"].as_array().unwrap().clone()
}

fn column(rows: &[Value], key: &str) -> Vec<String> {
    rows.iter().map(|row| row[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_map_for_people() {
    let run = Project::library(BANK).run("--locks").exits(0).says("5 locks, 3 nested, 1 cycle");
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn the_map_for_programs() {
    let locks = map(&Project::library(BANK), "--locks=AUDIT");
    let at = |line: usize, column: usize| json!({ "file": "src/lib.rs", "line": line, "column": column });
    let [audit] = &locks[..] else { panic!("{locks:?}") };
    assert_eq!((&audit["type"], &audit["declared"]), (&json!("Mutex<Vec<String>>"), &at(4, 8)));
    assert_eq!(
        audit["taken_under"][0],
        json!({
            "lock": "Bank.accounts",
            "function": "Bank::pay",
            "mode": "exclusive",
            "may_give_up": false,
            "at": at(22, 9),
            "through": { "function": "audit", "at": at(16, 14) },
        })
    );
    assert_eq!(column(audit["threads"].as_array().unwrap(), "kind"), ["spawn", "entry"]);
}

#[test]
fn the_picture_marks_cycles_and_leaves_out_what_never_nests() {
    let picture = Project::library(BANK).run("--locks --format dot").exits(0).stdout;
    let edges: Vec<_> = picture.lines().filter(|line| line.contains(" -> ")).collect();
    let (red, others): (Vec<&str>, Vec<_>) = edges.iter().partition(|it| it.contains("#cc0000"));
    assert_eq!((red.len(), others.len()), (2, 1), "{picture}");
    assert!(others[0].contains("-> \"AUDIT\"") && !picture.contains("Bank.open"), "{picture}");
}

#[test]
fn names_paths_and_packages_narrow_it() {
    let project = Project::workspace(".");
    project.write("a/src/lib.rs", BANK);
    project.write("b/src/lib.rs", "pub static AUDIT: std::sync::Mutex<u8> = todo!();");
    let names = |args: &str| column(&map(&project, &format!("--locks {args}")), "name");
    assert_eq!(names("-p b"), ["b::AUDIT"]);
    assert_eq!(names("b/src"), ["b::AUDIT"]);
    assert_eq!(names("AUDIT"), ["a::AUDIT", "b::AUDIT"]);
    assert_eq!(names("a AUDIT"), ["a::AUDIT"]);
    assert_eq!(names("Bank::rates ledger"), ["Bank.accounts", "Bank.rates"]);
    project.run("--locks rate").exits(2).says("the nearest lock is `Bank.rates`");
}

#[test]
fn it_takes_only_its_own_formats() {
    let project = Project::library(BANK);
    project.run("--locks --format sarif").exits(2).says("human, full, json or dot");
    project.run("--format dot").exits(2).says("--locks");
    project.run("--locks --format dot -o map.dot").exits(0);
    assert!(project.read("map.dot").starts_with("digraph"));
}

#[test]
fn a_users_type_keeps_its_name_beside_that_of_a_lock_of_std() {
    let project = Project::library(
        "pub struct StdMutexStats(u32);
        pub fn f() {
            let stats = std::sync::Mutex::new((StdMutexStats(0), 1));
            stats.lock().unwrap().1 += 1;
        }",
    );
    assert_eq!(column(&map(&project, "--locks"), "type"), ["Mutex<(StdMutexStats, _)>"]);
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text_in_the_picture() {
    let project = Project::empty();
    project.write("Cargo.toml", format!("{MANIFEST}[lib]\npath = 'a\"];x.rs'\n"));
    let picture = project.write("a\"];x.rs", BANK).run("--locks --format dot").exits(0).stdout;
    assert!(picture.contains(r#"at a\"];x.rs:6""#), "{picture}");
}
