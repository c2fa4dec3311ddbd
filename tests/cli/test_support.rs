//! Warnings in code that only supports tests.

use crate::project::Project;
use crate::*;

const LEFT_OUT: &str = "no findings (not counting 1 in test support)";
const RELOCK: &str = "pub fn f(m: &std::sync::Mutex<u8>) { let _a = m.lock(); let _b = m.lock(); }";
const BANK: &str = "pub struct Bank { pub a: std::sync::Mutex<u8>, pub b: std::sync::Mutex<u8> }\n";

/// `app`, and a member at `folder` with the hazard. Each text ends a `[package]` table.
fn with_member(folder: &str, own: &str, app: &str) -> Project {
    let project = Project::empty();
    let name = folder.rsplit('/').next().unwrap();
    let app = app.replace("DEPENDENCY", &format!("\n{name} = {{ path = '../{folder}' }}"));
    let members = format!("members = ['app', '{folder}']");
    project.write("Cargo.toml", format!("[workspace]\n{members}\npackage.publish = false"));
    project.write("app/Cargo.toml", format!("{MANIFEST}{app}")).write("app/src/lib.rs", "");
    project.write(&format!("{folder}/Cargo.toml"), MANIFEST.replace("app", name) + own);
    project.write(&format!("{folder}/src/lib.rs"), QUEUES);
    project
}

fn in_module(header: &str) -> String {
    format!("{header} {{\n{QUEUES}}}\n")
}

fn locking(function: &str, first: &str, second: &str) -> String {
    format!(
        "pub fn {function}(bank: &crate::Bank) {{ \
        let _x = bank.{first}.lock().unwrap(); let _y = bank.{second}.lock().unwrap(); }}\n"
    )
}

#[test]
fn a_package_is_judged_by_its_dependants_its_place_and_its_name() {
    for (folder, own, app, reason) in [
        ("kit", "", "[dev-dependencies]DEPENDENCY", "is only a dev-dependency"),
        ("app-test", "description = 'x'", "[dev-dependencies]DEPENDENCY", "dev-dependency"),
        ("tests/server", "", "", "lies under `tests/`"),
        ("testing/simulator", "publish = false", "", "`tests/` or the like"),
        ("test/addon", "", "", "`tests/` or the like"),
        ("fuzz-targets/header", "", "", "`tests/` or the like"),
        ("plugin_examples/upload", "", "", "holds examples, benchmarks or an `xtask`"),
        ("examples/chat", "", "", "holds examples, benchmarks or an `xtask`"),
        ("xtask", "publish = false", "", "holds examples, benchmarks or an `xtask`"),
        ("integration-tests", "", "", "named for tests"),
        ("app-tests", "publish = false", "", "named for tests"),
        ("codec-integration-test", "description = 'x'", "", "named for tests"),
        ("app-e2e", "publish = []", "", "named for tests"),
        ("test_store", "publish.workspace = true", "", "named for tests"),
    ] {
        let project = with_member(folder, own, app);
        project.run("").exits(0).says(LEFT_OUT);
        let answer = project.run(&format!("--why {folder}/src/lib.rs:4")).stdout;
        assert!(answer.contains("left out as test support") && answer.contains(reason), "{answer}");
    }
}

#[test]
fn a_package_is_told_by_its_place_even_in_a_workspace_of_its_own() {
    let project = with_member("fuzzers/png", "[workspace]", "");
    project.write("Cargo.toml", "[workspace]\nmembers = ['app']");
    project.run(".").exits(0).says(LEFT_OUT);
    project.run("fuzzers/png").exits(1);
}

#[test]
fn a_product_is_checked_whatever_its_name() {
    for (folder, own, app) in [
        ("test-utils", "publish = false", "[dependencies]DEPENDENCY"),
        ("benchmarks", "description = 'x'", ""),
        ("samples/codec", "", "[dependencies]DEPENDENCY"),
        ("tests/server", "", "[build-dependencies]DEPENDENCY"),
        ("kit", "", "[dev-dependencies]DEPENDENCY\n[dependencies]DEPENDENCY"),
        ("facade", "description = 'x'", "[dev-dependencies]DEPENDENCY"),
        ("engine", "", "[lib]\nproc-macro = true\n[dev-dependencies]DEPENDENCY"),
        ("test-runner", "", ""),
        ("commands/test", "description = 'x'", ""),
        ("testing/framework", "description = 'x'", ""),
        ("attestation", "publish = false", ""),
    ] {
        assert_eq!(with_member(folder, own, app).findings("").len(), 1, "{folder}");
    }
    let project = with_member("speed-test", "publish = false", "[dev-dependencies]DEPENDENCY");
    project.write("speed-test/src/main.rs", "fn main() {}").run("").exits(1);
}

#[test]
fn what_only_a_suite_depends_on_is_its_product() {
    let project = with_member("engine", "publish = false", "");
    let suite = "publish = false\n[dev-dependencies]\nengine = { path = '../engine' }";
    project.write("app/Cargo.toml", MANIFEST.replace("app", "engine-tests") + suite);
    project.run("").exits(1);
}

#[test]
fn a_cfg_or_a_module_sets_support_apart() {
    let features = "[features]\ndefault = ['std']\nstd = []\nkit = []\nnet = ['dep:socket']\n\
        integration = ['net']";
    for (header, is_support) in [
        ("#[cfg(any(test, feature = \"test-utils\"))] pub mod inner", true),
        ("#[cfg(feature = \"functional-test\")] pub mod inner", true),
        ("#[cfg(any(feature = \"kit\", test))] pub mod inner", true),
        ("#[cfg(any(feature = \"integration\", test))] pub mod inner", true),
        ("#[cfg(all(unix, any(test, fuzzing)))] pub mod inner", true),
        ("#[cfg(feature = \"testing\")] pub mod inner", true),
        ("pub mod test_utils", true),
        ("pub mod mock", true),
        ("pub mod testing", true),
        ("#[cfg(any(test, feature = \"std\"))] pub mod inner", false),
        ("#[cfg(any(test, feature = \"net\"))] pub mod inner", false),
        ("#[cfg(any(test, unix))] pub mod inner", false),
        ("#[cfg(not(any(test, feature = \"kit\")))] pub mod inner", false),
        ("#[cfg(feature = \"kit\")] pub mod inner", false),
        ("pub mod hit_test", false),
        ("pub mod test_runner", false),
        ("pub mod fake_dns", false),
    ] {
        let project = Project::library(&in_module(header));
        project.append("Cargo.toml", features);
        assert_eq!(project.findings("").is_empty(), is_support, "{header}");
    }
    let command = format!("pub mod commands {{ {} }}", in_module("pub mod test"));
    Project::library(&command).run("").exits(1);
}

#[test]
fn a_gate_reaches_into_files_unless_the_product_loads_them_too() {
    let project = Project::library("#[cfg(any(test, feature = \"kit\"))]\npub mod outer;\n");
    project.write("src/outer.rs", "pub mod inner;").write("src/outer/inner.rs", QUEUES);
    for args in ["", ".", "src", "-p app", "-D warnings"] {
        project.run(args).exits(0).says(LEFT_OUT);
    }
    for args in ["--all-targets", "src/outer", "src/outer/inner.rs"] {
        project.run(args).exits(1);
    }
    project.append("src/lib.rs", "#[path = \"outer/inner.rs\"]\npub mod real;").run("").exits(1);
}

#[test]
fn asking_for_a_package_brings_it_back() {
    let project = with_member("tests/kit", "", "");
    for args in ["--all-targets", "-p kit", "tests", "tests/kit", "tests/kit/src"] {
        project.run(args).exits(1);
    }
    for (folder, args) in [(".", "."), (".", "--workspace"), ("tests/kit", ".")] {
        project.run_in(folder, args).exits(0).says(LEFT_OUT);
    }
}

#[test]
fn an_error_is_reported_and_a_comment_counts_as_used() {
    let project = Project::library(&format!("pub mod mock {{ {RELOCK} }}"));
    assert_eq!(project.findings(""), ["src/lib.rs:1 error[double_lock]"]);
    let header = "// sharecheck: allow(append_aliasing) on purpose\npub mod mock";
    project.write("src/lib.rs", in_module(header));
    project.run("").exits(0).says("no findings (not counting 1 suppressed)");
}

#[test]
fn a_baseline_keeps_what_other_runs_need() {
    let project = Project::library(&in_module("pub mod mock"));
    project.run("--all-targets --write-baseline old.json").exits(0);
    let written = project.read("old.json");
    for args in ["--baseline old.json --prune-baseline", "--write-baseline old.json"] {
        project.run(args).exits(0);
        assert_eq!(project.read("old.json"), written);
    }
    project.run("--all-targets --baseline old.json").exits(0).says("1 in the baseline");
}

#[test]
fn what_joins_the_product_is_new() {
    let project = Project::library(&in_module("#[cfg(feature = \"mock\")] pub mod inner"));
    project.run("--write-baseline old.json").exits(0);
    project.init().commit();
    for args in ["--all-targets", "src/lib.rs"] {
        project.run(&format!("--since HEAD {args}")).exits(0).says("1 already there");
    }
    project.write("src/lib.rs", in_module("pub mod inner"));
    for args in ["--since HEAD", "--baseline old.json"] {
        project.run(args).exits(1);
    }
}

#[test]
fn a_lock_cycle_counts_once_the_product_takes_both_orders() {
    let backward = locking("first", "b", "a") + &locking("second", "b", "a");
    let source = format!("{BANK}{}pub mod mock {{\n{backward}}}\n", locking("forward", "a", "b"));
    let project = Project::library(&source);
    project.run("").exits(0).says(LEFT_OUT);
    project.run("--all-targets").exits(1);
    project.run("--write-baseline old.json").exits(0);
    project.init().commit().append("src/lib.rs", &locking("real", "b", "a"));
    for args in ["", "--since HEAD", "--baseline old.json"] {
        assert_eq!(project.findings(args).len(), 1, "{args}");
    }

    project.write("src/lib.rs", [BANK, &locking("forward", "a", "b"), &backward].concat()).commit();
    project.append("src/lib.rs", &format!("pub mod mock {{ {} }}", locking("third", "a", "b")));
    project.run("--since HEAD").exits(0).says(LEFT_OUT);
}

#[test]
fn a_function_may_be_named_for_testing() {
    let project = Project::library(&QUEUES.replace("queues", "queues_for_testing"));
    project.run("").exits(0).says(LEFT_OUT);
    project.run("--all-targets").exits(1);
    Project::library(&QUEUES.replace("queues", "queues_for_test")).run("").exits(1);
}

#[test]
fn an_unwrap_in_a_tool_of_the_build_is_only_pedantic() {
    let unwrap = "#[derive(serde::Deserialize)] pub struct Model { pub name: Option<u8> }
        pub fn name(model: &Model) -> u8 { model.name.unwrap() }";
    for (folder, own, app, is_program, code) in [
        ("schema", "", "[build-dependencies]DEPENDENCY", false, 0),
        ("schema", "", "[dependencies]DEPENDENCY", false, 1),
        ("schema-gen", "publish = false", "", true, 0),
        ("schema-gen", "", "", true, 1),
    ] {
        let project = with_member(folder, own, app);
        project.write(&format!("{folder}/src/lib.rs"), unwrap);
        if is_program {
            project.write(&format!("{folder}/src/main.rs"), "fn main() {}");
        }
        project.run("").exits(code);
        project.run("--pedantic").exits(1);
    }
}
