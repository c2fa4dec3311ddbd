//! A project's own rows of the model table. Each case is quiet without its row.

use sharecheck_analyzer::models::{UserModels, builtin_locks};

use crate::support::check::findings;
use crate::support::markers::assert_markers;
use crate::support::sources::Sources;

#[track_caller]
fn assert_needs(models: UserModels, text: &str) {
    let sources = Sources::library(2024, text);
    let without = findings(&sources);
    assert!(without.is_empty(), "found without the row: {without:#?}");
    assert_markers(&sources, &models, false);
}

fn lock(path: &str, like: &str) -> UserModels {
    UserModels { locks: vec![(path.to_owned(), like.to_owned())], ..UserModels::default() }
}

#[test]
fn a_lock_can_be_like_any_builtin_lock() {
    for like in builtin_locks() {
        let (take, marker) = match like.rsplit_once("::").unwrap() {
            ("tokio::sync", "Mutex") => ("lock().await", "//~ double_lock"),
            ("tokio::sync", "RwLock") => ("write().await", "//~ double_lock"),
            (_, "Mutex") => ("lock()", "//~ double_lock"),
            (_, "RwLock") => ("write()", "//~ double_lock"),
            (_, "RefCell") => ("borrow_mut()", "//~ double_lock"),
            (_, "DashMap") => ("get_mut(&1)", "//~ double_lock"),
            (_, "ReentrantMutex") => ("lock()", ""),
            _ => panic!("no case for {like}"),
        };
        let text = format!(
            "use vendor::sync::Latch as Renamed;
            pub async fn twice(latch: &Renamed<u32>) {{
                let _first = latch.{take};
                let _second = latch.{take}; {marker}
            }}"
        );
        assert_needs(lock("vendor::sync::Latch", like), &text);
    }
}

#[test]
fn a_lock_can_be_a_type_of_the_project() {
    assert_needs(
        lock("app::sync::Latch", "parking_lot::Mutex"),
        "pub mod sync {
            pub struct Latch<T>(vendor::Raw<T>);
            vendor::lock_methods!(Latch);
        }
        pub fn twice(latch: &sync::Latch<u32>) {
            let _first = latch.lock();
            let _second = latch.lock(); //~ double_lock
        }",
    );
}

#[test]
fn clones_of_a_declared_handle_share_their_lock() {
    assert_needs(
        UserModels { handles: vec!["vendor::Shared".to_owned()], ..UserModels::default() },
        "pub fn twice(jobs: &vendor::Shared<std::sync::Mutex<u32>>) {
            let alias = jobs.clone();
            let _first = jobs.lock();
            let _second = alias.lock(); //~ double_lock
        }",
    );
}

#[test]
fn a_declared_spawn_starts_a_worker() {
    assert_needs(
        UserModels { spawns: vec!["vendor::detach".to_owned()], ..UserModels::default() },
        "pub fn supervise(run: fn()) {
            loop {
                let attempt = std::panic::catch_unwind(|| {
                    vendor::detach(|| loop { //~ duplicate_workers
                        std::thread::sleep(std::time::Duration::from_secs(1));
                    });
                    run();
                });
                if attempt.is_ok() {
                    break;
                }
            }
        }",
    );
}

#[test]
fn a_spec_can_be_a_crate_a_module_or_a_type() {
    for path in ["vendor", "vendor::v1", "vendor::v1::Order"] {
        assert_needs(
            UserModels { specs: vec![path.to_owned()], ..UserModels::default() },
            "pub fn buyer(order: &vendor::v1::Order) -> usize {
                order.buyer.as_ref().unwrap().len() //~ unchecked_optional
            }",
        );
    }
}
