//! Hazards that the source accepts under clippy's name for them, or with a `# Panics` section.

use crate::project::Project;
use crate::*;

const ACCEPTED: &str = "no findings (not counting 1 accepted in the source)";
const ALLOW: &str = "allow(clippy::rc_clone_in_vec_init)";

const SPEC: &str = "\
pub struct TentSpec { pub poles: u32 }
pub struct Tent { pub spec: Option<TentSpec> }
HEAD
pub fn poles(tent: &Tent) -> u32 {
    tent.spec.as_ref().unwrap().poles
}
";

const AWAIT: &str = "\
HEAD
pub async fn listen(heard: &std::sync::Mutex<u32>) {
    let mut heard = heard.lock().unwrap();
    std::future::pending::<()>().await;
    *heard += 1;
}
";

const IF_LET: &str = "\
HEAD
pub fn bump(count: &std::sync::Mutex<Option<u32>>) {
    if let Some(old) = *count.lock().unwrap() {
        *count.lock().unwrap() = Some(old + 1);
    }
}
";

#[test]
fn each_hazard_has_its_own_ways() {
    let cell = AWAIT.replace("sync::Mutex", "cell::RefCell").replace("lock().unwrap", "borrow_mut");
    let expect = SPEC.replace("unwrap()", "expect(\"a spec\")");
    for (source, head, is_accepted) in [
        (AWAIT, "#[allow(clippy::await_holding_lock, reason = \"one listener\")]", true),
        (AWAIT, "#[expect(unused, clippy::await_holding_lock)]", true),
        (AWAIT, "#[allow(clippy::await_holding_refcell_ref)]", false),
        (AWAIT, "#[allow(clippy::all)]", false),
        (AWAIT, "/// # Panics\n/// Often.", false),
        (&cell, "#[allow(clippy::await_holding_refcell_ref)]", true),
        (IF_LET, "#[allow(clippy::if_let_mutex)]", true),
        (SPEC, "#[allow(clippy::unwrap_used)]", true),
        (SPEC, "#[cfg_attr(feature = \"cargo-clippy\", allow(clippy::unwrap_used))]", true),
        (SPEC, "#![cfg_attr(test, allow(clippy::unwrap_used))]", false),
        (SPEC, "#[allow(clippy::expect_used)]", false),
        (&expect, "#[allow(clippy::expect_used)]", true),
        (SPEC, "/// Counts.\n///\n/// # Panics\n///\n/// Without a spec.\n#[inline]", true),
        (SPEC, "/**\n * ## Panics\n * If a lock is poisoned or there is no spec.\n */", true),
        (
            SPEC,
            "/// # Panics\n///\n/// If the lock is\n/// poisoned.\n/// # Errors\n/// No.",
            false,
        ),
        (SPEC, "/// Never panics.", false),
        (SPEC, "/// # Panics\n/// Always.\npub fn other() {}", false),
    ] {
        let run = Project::library(&source.replace("HEAD", head)).run("--all-targets");
        assert_eq!(run.stderr.contains(ACCEPTED), is_accepted, "{head}");
        run.exits(i32::from(!is_accepted));
    }
}

#[test]
fn the_innermost_level_decides() {
    let project = Project::library("mod inner;");
    project.write("src/inner.rs", QUEUES);
    for root in [format!("#![{ALLOW}]\nmod inner;"), format!("#[{ALLOW}]\nmod inner;")] {
        project.write("src/lib.rs", root).run("").exits(0).says(ACCEPTED);
    }
    let answer = project.run("--why src/inner.rs:4").stdout;
    assert!(answer.contains("an attribute allows `clippy::rc_clone_in_vec_init`"), "{answer}");
    project.write("src/inner.rs", format!("#![{}]\n{QUEUES}", ALLOW.replace("allow", "deny")));
    project.run("").exits(1);
}

#[test]
fn an_attribute_covers_one_statement() {
    let source = TWICE.replace("    let mut all", &format!("#[{ALLOW}] let mut all"));
    assert_eq!(Project::library(&source).findings(""), ["src/lib.rs:5 warning[append_aliasing]"]);
}

#[test]
fn a_manifest_accepts_for_the_packages_that_take_its_lints() {
    let project = Project::workspace(".");
    project.append("Cargo.toml", "[workspace.lints.clippy]\nrc_clone_in_vec_init = 'allow'");
    project.append("a/Cargo.toml", "[lints]\nworkspace = true");
    assert_eq!(project.findings(""), ["b/src/lib.rs:4 warning[append_aliasing]"]);
    project.append("b/Cargo.toml", "[lints.clippy]\nrc-clone-in-vec-init = { level = 'allow' }");
    project.run("").exits(0).says("2 accepted in the source");
}

#[test]
fn taking_an_acceptance_back_makes_the_finding_new() {
    let project = Project::library(QUEUES);
    project.run("--write-baseline old.json").exits(0);
    project.write("src/lib.rs", format!("#![{ALLOW}]\n{QUEUES}")).init().commit();
    let run = project.run("--baseline old.json").exits(0);
    assert!(!run.stderr.contains("no longer"), "{}", run.stderr);
    project.write("src/lib.rs", QUEUES).run("--since HEAD").exits(1);
}
