//! Every `cfg` branch is read, and branches that exclude each other are never a sequence.

use sharecheck_analyzer::models::UserModels;

use crate::support::markers::{assert_marked, assert_markers};
use crate::support::sources::Sources;

#[test]
fn statements_under_opposite_conditions_do_not_follow_each_other() {
    assert_marked(
        "use std::sync::Mutex;
        pub fn either(lock: &Mutex<u32>) {
            #[cfg(unix)]
            let _guard = lock.lock();
            #[cfg(not(unix))]
            let _guard = lock.lock();
        }
        pub fn both(lock: &Mutex<u32>) {
            #[cfg(unix)]
            let _first = lock.lock();
            #[cfg(unix)]
            let _second = lock.lock(); //~ double_lock
        }
        pub fn sometimes(lock: &Mutex<u32>) {
            let _first = lock.lock();
            #[cfg(windows)]
            let _second = lock.lock(); //~ double_lock
        }",
    );
}

#[test]
fn a_return_under_a_condition_leaves_the_rest_alive() {
    assert_marked(
        "pub fn twice(lock: &std::sync::Mutex<u32>) {
            #[cfg(windows)]
            return;
            let _first = lock.lock();
            let _second = lock.lock(); //~ double_lock
        }",
    );
}

#[test]
fn each_definition_of_a_function_is_checked() {
    assert_marked(
        "use std::sync::Mutex;
        #[cfg(unix)]
        pub fn twice(lock: &Mutex<u32>) {
            let _both = (lock.lock(), lock.lock()); //~ double_lock
        }
        #[cfg(not(unix))]
        pub fn twice(lock: &Mutex<u32>) {
            let _both = (lock.lock(), lock.lock()); //~ double_lock
        }
        cfg_if::cfg_if! {
            if #[cfg(unix)] {
                pub fn again(lock: &Mutex<u32>) {}
            } else {
                pub fn again(lock: &Mutex<u32>) {
                    let _both = (lock.lock(), lock.lock()); //~ double_lock
                }
            }
        }",
    );
}

#[test]
fn a_name_with_two_definitions_has_only_the_facts_that_they_share() {
    for (first, second, marker) in [
        ("parking_lot::Mutex", "parking_lot::ReentrantMutex", "//~unresolved"),
        ("parking_lot::ReentrantMutex", "parking_lot::Mutex", "//~unresolved"),
        ("parking_lot::Mutex", "parking_lot::Mutex", "//~ double_lock"),
    ] {
        assert_marked(&format!(
            "#[cfg(feature = \"a\")]
            use {first} as Lock;
            #[cfg(not(feature = \"a\"))]
            use {second} as Lock;
            pub fn twice(lock: &Lock<u32>) {{
                let _both = (lock.lock(), lock.lock()); {marker}
            }}"
        ));
    }
}

#[test]
fn test_code_is_left_out() {
    assert_marked(
        "#[cfg(test)]
        fn in_tests(lock: &std::sync::Mutex<u32>) {
            let _both = (lock.lock(), lock.lock());
        }
        #[cfg(not(test))]
        fn in_production(lock: &std::sync::Mutex<u32>) {
            let _both = (lock.lock(), lock.lock()); //~ double_lock
        }",
    );
}

/// Checks both orders of two definitions. In `template`, `KIND` is the type of the lock, and only
/// the one under `taken` is a lock that cannot be entered twice.
#[track_caller]
fn assert_takes(taken: &str, other: &str, template: &str, rest: &str) {
    let define = |cfg, kind| template.replace("CFG", cfg).replace("KIND", kind);
    let taken = define(taken, "parking_lot::Mutex");
    let other = define(other, "parking_lot::ReentrantMutex");
    for definitions in [format!("{taken}\n{other}"), format!("{other}\n{taken}")] {
        assert_relock_found(&rest.replace("BOTH", &definitions));
    }
}

#[track_caller]
fn assert_relock_found(definitions: &str) {
    let text = format!(
        "{definitions}
        pub fn twice(it: &Lock<u32>) {{
            let _both = (it.inner.lock(), it.inner.lock()); //~ double_lock
        }}"
    );
    let mut sources = Sources::library(2024, &text);
    let features = "[features]\ndefault = ['full']\nfull = ['on', 'vendor?/x']\non = []\noff = []";
    sources.0.get_mut("Cargo.toml").unwrap().push_str(features);
    assert_markers(&sources, &UserModels::default(), true);
}

const WRAPPER: &str = "pub struct Lock<T> { pub inner: KIND<T> }";

#[test]
fn the_definition_of_a_default_build_is_taken() {
    for (taken, other) in [
        ("unix", "windows"),
        ("not(target_arch = \"wasm32\")", "target_arch = \"wasm32\""),
        ("target_os = \"linux\"", "target_os = \"android\""),
        ("not(debug_assertions)", "debug_assertions"),
        ("feature = \"on\"", "not(feature = \"on\")"),
        ("not(feature = \"off\")", "feature = \"off\""),
        ("not(feature = \"vendor\")", "feature = \"vendor\""),
        ("any(windows, unix)", "all(unix, loom)"),
        // Neither is part of it.
        ("target_os = \"ios\"", "target_os = \"macos\""),
    ] {
        assert_takes(taken, other, &format!("#[cfg(CFG)] {WRAPPER}"), "BOTH");
    }
}

#[test]
fn no_kind_of_definition_is_taken_for_its_position() {
    let (outer, inner) = ("#[cfg(CFG)]", "#![cfg(CFG)]");
    let plain = "pub struct Lock<T>(T);";
    let deref = "impl<T> std::ops::Deref for Lock<T>";
    let deref_method = "fn deref(&self) -> &Self::Target { todo!() }";
    let holder = "pub struct Holder<T> { inner: T }";
    for (template, rest) in [
        (format!("{outer} mod imp {{ {WRAPPER} }}"), "BOTH use imp::Lock;".to_owned()),
        (format!("{outer} mod imp {{ {WRAPPER} }}"), "BOTH use imp::*;".to_owned()),
        (format!("mod imp {{ {inner} {WRAPPER} }}"), "BOTH use imp::Lock;".to_owned()),
        (format!("mod CFG {{ {WRAPPER} }} {outer} use CFG::Lock;"), "BOTH".to_owned()),
        (format!("mod CFG {{ {WRAPPER} }} {outer} use CFG::*;"), "BOTH".to_owned()),
        (format!("mod CFG {{ {inner} {WRAPPER} }} use CFG::*;"), "BOTH".to_owned()),
        (format!("{outer} inner: KIND<T>,"), "pub struct Lock<T> { BOTH }".to_owned()),
        (
            format!("{outer} {deref} {{ type Target = Holder<KIND<T>>; {deref_method} }}"),
            format!("{plain} {holder} BOTH"),
        ),
        (
            format!("{outer} type Target = Holder<KIND<T>>;"),
            format!("{plain} {holder} {deref} {{ BOTH {deref_method} }}"),
        ),
    ] {
        assert_takes("unix", "apple", &template, &rest);
    }
}

#[test]
fn the_first_branch_that_holds_is_taken() {
    let taken = WRAPPER.replace("KIND", "parking_lot::Mutex");
    let other = WRAPPER.replace("KIND", "parking_lot::ReentrantMutex");
    for branches in [
        format!("if #[cfg(windows)] {{ {other} }} else {{ {taken} }}"),
        format!("if #[cfg(unix)] {{ {taken} }} else {{ {other} }}"),
        format!("if #[cfg(unix)] {{ {taken} }} else if #[cfg(feature = \"on\")] {{ {other} }}"),
    ] {
        assert_relock_found(&format!("cfg_if::cfg_if! {{ {branches} }}"));
    }
}

#[test]
fn neither_a_method_nor_a_file_is_taken_for_its_position() {
    let file =
        |cfg, kind| format!("#![cfg({cfg})] pub struct Inner<T>(pub parking_lot::{kind}<T>);");
    for (first, second) in [("unix", "apple"), ("apple", "unix")] {
        let text = format!(
            "#[path = \"{first}.rs\"] mod imp; #[path = \"{second}.rs\"] mod imp;
            pub fn twice(it: &imp::Inner<u8>) {{
                let _both = (it.0.lock(), it.0.lock()); //~ double_lock
            }}
            type Unix = std::sync::Mutex<u8>;
            type Apple = parking_lot::ReentrantMutex<u8>;
            pub struct Factory;
            impl Factory {{ #[cfg({first})] fn make() -> {} {{ todo!() }} }}
            impl Factory {{ #[cfg({second})] fn make() -> {} {{ todo!() }} }}
            pub fn made() {{
                let lock = Factory::make();
                let _both = (lock.lock(), lock.lock()); //~ double_lock
            }}",
            if first == "unix" { "Unix" } else { "Apple" },
            if second == "unix" { "Unix" } else { "Apple" },
        );
        let sources = Sources::library(2024, &text)
            .with("src/unix.rs", &file("unix", "Mutex"))
            .with("src/apple.rs", &file("apple", "ReentrantMutex"));
        assert_markers(&sources, &UserModels::default(), true);
    }
}

#[test]
fn a_lock_that_spins_without_std_is_still_a_lock() {
    let sources = crate::libraries::library_using(
        "parking_lot spin",
        "#[cfg(feature = \"std\")]
        use parking_lot::Mutex;
        #[cfg(not(feature = \"std\"))]
        use spin::Mutex;
        pub fn twice(lock: &Mutex<u32>) {
            let _first = lock.lock();
            let _second = lock.lock(); //~ double_lock
        }",
    );
    assert_markers(&sources, &UserModels::default(), true);
}

#[test]
fn a_lock_whose_acquisition_is_awaited_is_an_async_one() {
    let text = |wait, marker| {
        format!(
            "#[cfg(not(feature = \"async\"))]
            use std::sync::Mutex;
            #[cfg(feature = \"async\")]
            pub struct Mutex<T>(T);
            pub async fn close(links: &Mutex<u32>, done: impl Future) {{
                let _links = links.lock(){wait}.unwrap();
                done.await; {marker}
            }}"
        )
    };
    assert_marked(&text(".await", ""));
    assert_marked(&text("", "//~ guard_across_await"));
}
