//! `--since`, and running in a git hook.

use crate::project::Project;
use crate::*;

fn committed(source: &str) -> Project {
    let project = Project::library(source);
    project.init().commit();
    project
}

#[test]
fn compares_with_the_merge_base_and_touches_nothing() {
    let project = committed(QUEUES);
    project.git("checkout -b topic").write("src/topic.rs", MEDIAN).commit();
    project.git("checkout main").write("src/lib.rs", "").commit().git("checkout topic");
    project.write("src/lib.rs", format!("\n\n{QUEUES}"));
    let state = || (std::fs::read(project.path(".git/index")).unwrap(), project.read("src/lib.rs"));
    let before = state();
    assert_eq!(project.findings("--since main"), ["src/topic.rs:19 warning[shared_sort]"]);
    project.run_in("src", "--since HEAD").exits(0).says("2 already there");
    assert_eq!(state(), before);
}

#[test]
fn catches_a_hazard_in_an_untouched_file() {
    let project = committed(
        "mod ranking;
        pub struct Board(std::sync::Mutex<Vec<u32>>);
        impl Board {
            pub fn lowest(&self) -> Option<u32> {
                let mut scores = self.0.lock().unwrap();
                ranking::rank(&mut scores);
                scores.first().copied()
            }
        }",
    );
    project.write("src/ranking.rs", "pub fn rank(_scores: &mut Vec<u32>) {}").commit();
    project.write("src/ranking.rs", "pub fn rank(scores: &mut Vec<u32>) { scores.sort(); }");
    assert_eq!(project.findings("--since HEAD"), ["src/lib.rs:6 warning[shared_sort]"]);
}

#[test]
fn follows_a_renamed_file_but_not_a_copy() {
    let project = Project::library("mod old;");
    project.write("src/old.rs", QUEUES).init().commit();
    std::fs::rename(project.path("src/old.rs"), project.path("src/new.rs")).unwrap();
    project.write("src/lib.rs", "mod new;");
    project.run("--since HEAD").exits(0);
    project.run("--since HEAD src/new.rs").exits(0);
    project.commit().write("src/copy.rs", QUEUES);
    for args in ["--since HEAD", "--since HEAD src/copy.rs"] {
        assert_eq!(project.findings(args), ["src/copy.rs:4 warning[append_aliasing]"]);
    }
}

#[test]
fn follows_a_moved_workspace() {
    let project = Project::workspace("old");
    project.init().commit().git("mv old new");
    project.run_in("new", "--since HEAD").exits(0).says("2 already there");
}

#[test]
fn of_two_equal_findings_the_added_one_is_new() {
    let line = TWICE.lines().nth(3).unwrap();
    let project = committed(&TWICE.replace(line, "let mut all = Vec::new();"));
    project.write("src/lib.rs", TWICE);
    assert_eq!(project.findings("--since HEAD"), ["src/lib.rs:4 warning[append_aliasing]"]);
}

#[test]
fn before_the_first_commit_everything_is_new() {
    Project::library(QUEUES).init().run("--since HEAD").exits(1);
}

#[test]
fn says_what_to_do_without_history() {
    Project::library("").run("--since HEAD").exits(2).says("needs a git repository");
    let project = committed(QUEUES);
    project.run("--since=--all").exits(2).says("no commit `--all`");
    project.run("--since origin/main").exits(2).says("git fetch");
    project.git("checkout -b topic").write("a.txt", "").commit().git("checkout main");
    project
        .write("b.txt", "")
        .commit()
        .git("clone --no-local --depth 1 --no-single-branch . shallow");
    project.run_in("shallow", "--since origin/topic").exits(2).says("git fetch --unshallow");
}

#[test]
fn a_partial_clone_is_not_completed_from_its_remote() {
    let project = committed(QUEUES);
    project.append("src/lib.rs", "\n").commit().git("config uploadpack.allowFilter true");
    project.git("clone --no-local --filter=blob:none . partial");
    project.run_in("partial", "--since HEAD~").exits(2).says("partial clone");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::project::BINARY;

    fn script(project: &Project, name: &str, body: &str) {
        project.write(name, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    #[test]
    fn works_in_a_hook_that_changes_folder_in_a_linked_worktree() {
        let project = Project::workspace("rust");
        project.init().commit().git("worktree add -b linked .linked");
        script(
            &project,
            ".git/hooks/pre-commit",
            &format!("cd rust && exec '{BINARY}' --since HEAD"),
        );
        for tree in [".", ".linked"] {
            let commit = || project.try_git(tree, "commit --all --message change");
            project.append(&format!("{tree}/rust/a/src/lib.rs"), "fn clean() {}\n");
            commit().exits(0);
            project.write(&format!("{tree}/rust/b/src/lib.rs"), MEDIAN);
            commit().exits(1).says("shared_sort").says("1 already there");
        }
    }

    #[test]
    fn reads_symlinks_from_the_commit() {
        let project = Project::library("mod linked;");
        project.write("shared/queues.txt", QUEUES);
        symlink("../shared/queues.txt", project.path("src/linked.rs")).unwrap();
        project.init().commit().run("--since HEAD").exits(0).says("1 already there");
    }

    #[test]
    fn runs_nothing_that_the_checkout_names() {
        let project = committed(QUEUES);
        script(&project, "trap.sh", &format!("touch '{}'", project.path("sprung").display()));
        let trap = project.path("trap.sh").display().to_string();
        for key in
            ["core.fsmonitor", "core.pager", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"]
        {
            project.git(&format!("config {key} {trap}"));
        }
        project.write(".gitattributes", "* filter=x diff=x").append("src/lib.rs", "\n");
        project.write(".cargo/config.toml", format!("build.rustc-wrapper = '{trap}'"));
        project.run("--since HEAD").exits(0).says("1 already there");
        assert!(!project.path("sprung").exists());
    }
}
