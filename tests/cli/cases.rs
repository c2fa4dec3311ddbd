//! What a user reads about the cases in `testdata`, in the terminal and in `docs/incidents.md`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::Project;

const REGENERATE: &str = "SHARECHECK_BLESS";

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap().replace('\r', "")
}

fn without_markers(path: &str) -> String {
    let text = read(&format!("testdata/{path}"));
    text.lines().flat_map(|line| [line.split("//~").next().unwrap().trim_end(), "\n"]).collect()
}

fn files_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(repository("testdata").join(folder)).unwrap();
    entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display())).collect()
}

/// The package at the top of `testdata`.
fn cases() -> Project {
    let project = Project::empty();
    let manifest = read("testdata/Cargo.toml");
    let alone: Vec<_> = manifest.lines().filter(|line| !line.starts_with("members")).collect();
    project.write("Cargo.toml", alone.join("\n"));
    let top = ["src/lib.rs", "src/store.rs"].map(String::from).to_vec();
    for path in [top, files_in("src/incidents"), files_in("src/rules")].concat() {
        project.write(&path, without_markers(&path));
    }
    project
}

#[test]
fn the_incidents_read_as_recorded() {
    insta::assert_snapshot!("incidents", cases().run("src/incidents").exits(1).stdout);
}

#[test]
fn the_cases_of_each_rule_read_as_recorded() {
    insta::assert_snapshot!("rules", cases().run("src/rules").exits(1).stdout);
}

/// The range of the text inside each fenced block of this language.
fn blocks(section: &str, language: &str) -> Vec<std::ops::Range<usize>> {
    let fence = format!("```{language}\n");
    let starts = section.match_indices(&fence).map(|(start, _)| start + fence.len());
    starts.map(|start| start..start + section[start..].find("```").unwrap()).collect()
}

/// An excerpt may leave out lines and change their indentation, but nothing else.
#[track_caller]
fn assert_excerpt(excerpt: &str, path: &str) {
    let source = without_markers(path);
    let mut rest = source.lines().map(str::trim);
    for line in excerpt.lines().map(str::trim).filter(|line| !matches!(*line, "" | "// …")) {
        assert!(rest.any(|written| written == line), "testdata/{path} no longer has `{line}`");
    }
}

#[test]
fn the_incidents_page_is_current() {
    let (project, page) = (cases(), read("docs/incidents.md"));
    let mut sections: Vec<_> = page.split("\n## ").map(String::from).collect();
    for faulty in files_in("src/incidents") {
        let link = format!("(../testdata/{faulty})");
        let section = sections.iter_mut().find(|section| section.contains(&link)).expect(&faulty);
        let [before, after] = blocks(section, "rust").try_into().unwrap();
        assert_excerpt(&section[before], &faulty);
        assert_excerpt(&section[after], &faulty.replace("src/incidents", "corrected/src"));

        let [output] = blocks(section, "text").try_into().unwrap();
        let run = project.run(&format!("--format short {faulty}")).exits(1);
        section.replace_range(output, &run.stdout);
    }
    let current = sections.join("\n## ");
    if std::env::var_os(REGENERATE).is_some() {
        fs::write(repository("docs/incidents.md"), &current).unwrap();
    }
    let is_current = read("docs/incidents.md") == current;
    assert!(is_current, "docs/incidents.md is out of date; run this test with {REGENERATE}=1");
}
