//! The cases in `testdata`: what sharecheck says of them, and that they are real programs.

use sharecheck_analyzer::models::UserModels;
use sharecheck_lints::RULES;

use crate::support::assert_none;
use crate::support::markers::{assert_marked, assert_markers, strip};
use crate::support::sources::Sources;
use crate::support::toolchain::Workbench;

#[test]
fn default_findings_equal_the_markers() {
    assert_markers(&Sources::testdata(), &UserModels::default(), false);
}

#[test]
fn every_rule_has_marked_cases() {
    let Sources(files) = Sources::testdata();
    for rule in RULES.iter().map(|rule| rule.name) {
        for folder in ["src/rules", "shapes/src"] {
            assert!(files[&format!("{folder}/{rule}.rs")].contains(&format!("//~ {rule}")));
        }
    }
}

#[test]
#[should_panic(expected = "no longer missed")]
fn a_known_miss_that_is_found_fails() {
    assert_marked(
        "fn twice(lock: &std::sync::Mutex<u8>) {
            let _first = lock.lock();
            let _second = lock.lock(); //~? double_lock
        }",
    );
}

#[test]
fn the_cases_build_without_warnings_and_their_witnesses_pass() {
    let sources = strip(&Sources::testdata());
    let workbench = Workbench::holding(&sources);
    assert_none(&workbench.build());
    let report = workbench.run_tests();
    let incidents = sources.0.keys().filter_map(|path| path.strip_prefix("src/incidents/"));
    for name in incidents.map(|file| file.trim_end_matches(".rs")) {
        assert!(report.contains(&format!("test incidents::{name}::witness::")), "faulty {name}");
        assert!(report.contains(&format!("test {name}::witness::")), "corrected {name}");
    }
}
