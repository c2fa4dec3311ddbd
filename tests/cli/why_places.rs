//! How `--why` takes its place, and what it says of one that is not checked.

use crate::project::{Project, Run};
use crate::why::{assert_has, why, why_at};
use crate::*;

const TEST_CODE: &str = "is not checked: it is test code, which is checked only with --all-targets";

#[test]
fn works_from_any_folder() {
    let project = Project::workspace(".");
    project.append("Cargo.toml", "default-members = ['a']\n");
    assert_has(&why(&project, "b/src/lib.rs:4"), "b/src/lib.rs:4 is in `queues`");
    for place in ["lib.rs:4", "../../b/src/lib.rs:4"] {
        let answer = project.run_in("a/src", &format!("--why {place}")).exits(0).stdout;
        assert_has(&answer, &format!("{place} is in `queues`"));
    }
    let answer = why(Project::empty().write("alone.rs", QUEUES), "alone.rs:4");
    assert_has(&answer, "alone.rs:4 is in `queues` (line 3)\n\n");
}

#[test]
fn test_code_names_the_flag() {
    let project = Project::library(
        "#[cfg(test)]\nmod inline {\n fn a() {}\n}\n#[test]\nfn b() {}\n#[cfg(test)]\nmod apart;\n\
         #[cfg(any(test, unix))]\nfn c() {\n #[cfg(test)]\n d();\n}\n",
    );
    let files = ["src/apart.rs", "tests/t.rs", "benches/b.rs", "examples/e.rs"];
    let mut places = ["src/lib.rs:3", "src/lib.rs:6", "src/lib.rs:12"].map(String::from).to_vec();
    for file in files {
        project.write(file, "fn main() {}\n");
        places.push(format!("{file}:1"));
    }
    for place in places {
        assert_has(&why(&project, &place), TEST_CODE);
        assert_has(&why(&project, &format!("{place} --all-targets")), " is in `");
    }
    assert_has(&why(&project, "src/lib.rs:10"), "is in `c`");
}

#[test]
fn a_file_outside_the_run_gets_the_reason() {
    let project = Project::workspace(".");
    project.write("sharecheck.toml", "exclude = ['old.rs']").write("a/src/broken.rs", "fn f() {");
    project.write("a/src/made.rs", format!("// @generated\n{QUEUES}"));
    project.write("vendor/dep/Cargo.toml", MANIFEST).write("vendor/dep/src/lib.rs", QUEUES);
    for file in ["a/src/old.rs", "a/src/stray.rs", "a/.drafts/x.rs"] {
        project.write(file, QUEUES);
    }
    for (args, reason) in [
        ("a/src/made.rs:5", "is not checked: the file is generated"),
        ("vendor/dep/src/lib.rs:4", "is not checked: the file is vendored"),
        ("a/src/old.rs:4", "is not checked: the settings exclude the file"),
        ("b/src/lib.rs:4 -p a", "is not checked: the file is not selected"),
        ("b/src/lib.rs:4 a/src", "is not checked: the file is not selected"),
        ("a/.drafts/x.rs:4", "is not checked: the file is in no module tree"),
        ("a/src/stray.rs:4", "in no module tree of its package, and is checked alone"),
        ("a/src/broken.rs:1", "is not checked: the file did not parse at line 1"),
    ] {
        assert_has(&why(&project, args), reason);
    }
}

#[test]
fn a_line_outside_the_model_gets_the_reason() {
    let project = Project::library(
        "pub struct Plain; // item
        impl Plain {
            const N: u32 = 1; // sibling
            fn broken(&self) {
                let fine = 1; // near the error
                let = ;
            }
            fn whole(&self) {
                macro_rules! inner {
                    () => { 1 }; // inner macro
                }
                fn nested() {} // nested
            }
        }
        macro_rules! outer {
            () => { fn made() {} }; // outer macro
        }
        trait Declared {
            fn declared(
                &self, // declaration
            );
        }",
    );
    for (mark, reason) in [
        ("item", "is not checked: it is in no function"),
        ("sibling", "is not checked: it is in no function"),
        ("near the error", "is not checked: its item did not parse at line 6"),
        ("inner macro", "is not checked: it is in a macro definition"),
        ("outer macro", "is not checked: it is in a macro definition"),
        ("declaration", "is not checked: `declared` has no body"),
        ("nested", "is in `nested` (line 12)"),
    ] {
        assert_has(&why_at(&project, &format!("// {mark}")), reason);
    }
}

#[test]
fn a_bad_place_exits_2() {
    let project = Project::library(QUEUES);
    for (place, error) in [
        ("src/lib.rs", "expected FILE:LINE"),
        (":4", "expected FILE:LINE"),
        (r"C:\app\lib.rs", "expected FILE:LINE"),
        ("src/lib.rs:0", "lines count from 1"),
        ("src/lib.rs:four", "`four` is not a line number"),
        ("src/lib.rs:four:2", "`four` is not a line number"),
        ("src/lib.rs:6", "line 6 is past the end of `src/lib.rs`, which has 5 lines"),
        ("src/gone.rs:1", "`src/gone.rs` does not exist"),
        (r"C:\gone\lib.rs:1:2", r"`C:\gone\lib.rs` does not exist"),
        ("src:1", "`src` is a folder"),
        ("Cargo.toml:1", "`Cargo.toml` is not a Rust file"),
    ] {
        assert_eq!(project.run(&format!("--why {place}")).exits(2).says(error).stdout, "");
    }
}

#[test]
fn takes_a_place_as_the_reports_print_it() {
    let project = Project::library(QUEUES);
    for place in ["src/lib.rs:4:5", "src/lib.rs:4:5:"] {
        assert_eq!(why(&project, place), why(&project, "src/lib.rs:4"));
    }
}

#[test]
fn refuses_the_flags_that_write() {
    let project = Project::library(QUEUES);
    let flags = [
        "--fix",
        "--diff",
        "--write-baseline x",
        "--prune-baseline",
        "--format json",
        "--output x",
    ];
    for flag in flags {
        project.run(&format!("--why src/lib.rs:4 {flag}")).exits(2).says("cannot be used with");
    }
    why(&project, "src/lib.rs:4");
    assert_eq!(project.read("src/lib.rs"), QUEUES);
    assert_eq!(std::fs::read_dir(project.path(".")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn the_text_of_users_stays_text() {
    let (project, name) = (Project::empty(), "::error::\x1b[2J.rs");
    project.write(name, "fn f(all: Table) { (all[\"\x1b[2J##[error]\"])(); }");
    let mut command = project.sharecheck(".", "--why");
    command.arg(format!("{name}:1"));
    let answer = Run::of(command).exits(0).stdout;
    assert_has(&answer, "[error]");
    assert!(!answer.contains('\x1b') && !answer.contains("##[") && !answer.starts_with("::"));
}
