//! `--fix` and `--diff`.

use crate::project::Project;
use crate::*;

fn fixed_median() -> String {
    MEDIAN.replace(".unwrap();\n        window.make", ".unwrap().clone();\n        window.make")
}

#[test]
fn changes_only_the_hazard_and_settles() {
    let as_on_windows = |text: &str| format!("\u{feff}// kept\n{text}").replace('\n', "\r\n");
    let project = Project::library(&as_on_windows(MEDIAN));
    project.run("--fix").exits(0).says("fixed 1 finding in 1 file");
    assert_eq!(project.read("src/lib.rs"), as_on_windows(&fixed_median()));
    assert!(!project.run("--fix").exits(0).stderr.contains("fixed"));
    assert_eq!(project.read("src/lib.rs"), as_on_windows(&fixed_median()));
}

#[test]
fn overlapping_fixes_settle_in_one_run() {
    let project = Project::library(
        "use std::sync::{Arc, Mutex};
        pub fn grid(n: usize) -> Vec<Arc<Mutex<Vec<Arc<Mutex<u8>>>>>> {
            vec![Arc::new(Mutex::new(vec![Arc::new(Mutex::new(0)); n])); n]
        }",
    );
    project.run("--fix").exits(0).says("fixed 2 findings");
    project.run("").exits(0);
}

#[test]
fn diff_writes_nothing_and_applies_with_git() {
    let project = Project::library("");
    project.init().write("src/my café.rs", MEDIAN.replace('\n', "\r\n").trim_end());
    let before = project.read("src/my café.rs");
    let diff = project.run_in("src", "--diff").exits(1).stdout;
    assert_eq!(project.read("src/my café.rs"), before);
    project.write("fix.patch", diff).git("apply fix.patch");
    assert_eq!(project.read("src/my café.rs"), fixed_median().replace('\n', "\r\n").trim_end());
    assert_eq!(project.run("--diff").exits(0).stdout, "");
}

#[test]
fn leaves_alone_what_is_not_shown() {
    let suppressed = format!("// sharecheck: allow-file(shared_sort)\n{MEDIAN}");
    let project = Project::library(&suppressed);
    project.write("src/accepted.rs", MEDIAN).run("--write-baseline accepted.json").exits(0);
    project.write("src/old.rs", MEDIAN).init().commit();
    project.write("src/allowed.rs", QUEUES).write("src/new.rs", MEDIAN);
    project.run("--fix --baseline accepted.json --since HEAD -A append_aliasing").exits(0);
    let texts = ["lib", "accepted", "old", "allowed", "new"]
        .map(|name| project.read(&format!("src/{name}.rs")));
    assert_eq!(texts, [&suppressed, MEDIAN, MEDIAN, QUEUES, &fixed_median()]);
}

#[test]
fn reports_what_it_cannot_mend() {
    let project = Project::library(READ_GUARD);
    let run =
        project.write("src/median.rs", MEDIAN).run("--fix --pedantic --format short").exits(1);
    assert_eq!(run.findings().len(), 1);
    assert_eq!(project.read("src/lib.rs"), READ_GUARD);
}

#[cfg(unix)]
#[test]
fn keeps_permissions_and_symlinks() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::library("mod linked;");
    let target = project.write("shared/median.rs", MEDIAN).path("shared/median.rs");
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o750)).unwrap();
    symlink(&target, project.path("src/linked.rs")).unwrap();
    project.run("--fix").exits(0);
    assert!(project.path("src/linked.rs").is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(project.read("shared/median.rs"), fixed_median());
}
