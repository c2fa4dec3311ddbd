//! A project's own rows of the model table. Each case is quiet without its row.

use sharecheck_analyzer::models::{BUILTIN_LOCKS, LockForm, LockMethod, UserModels};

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
    for (like, _) in BUILTIN_LOCKS {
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

/// `methods` is as in `acquire=write with=with-write`.
fn lock_with_methods(path: &str, like: &str, methods: &str) -> UserModels {
    let method = |pair: &str| {
        let (name, form) = pair.split_once('=').unwrap();
        let (_, form) = LockForm::NAMES.into_iter().find(|(it, _)| *it == form).unwrap();
        LockMethod { lock: path.to_owned(), like: like.to_owned(), name: name.to_owned(), form }
    };
    UserModels { lock_methods: methods.split(' ').map(method).collect(), ..UserModels::default() }
}

const LATCH_METHODS: &str =
    "acquire=write share=read try_acquire=try-write with=with-write inspect=with-read";

const LATCH_IN_VIEW: &str = "
    pub struct Latch<T>(vendor::Raw<T>);
    pub struct Held<'a, T>(vendor::Token<'a, T>);
    impl<T> Latch<T> {
        pub fn acquire(&self) -> Held<'_, T> { Held(self.0.enter()) }
        pub fn share(&self) -> Held<'_, T> { Held(self.0.enter()) }
        pub fn try_acquire(&self) -> Option<Held<'_, T>> { self.0.poll() }
        pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R { self.0.run(work) }
        pub fn inspect<R, F: FnOnce(&T) -> R>(&self, work: F) -> R { self.0.run(work) }
    }";

const LATCH_FROM_MACRO: &str = "
    use vendor::Held;
    pub struct Latch<T>(vendor::Raw<T>);
    vendor::lock_methods!(Latch);";

#[test]
fn a_lock_has_its_own_method_names_wherever_it_is_defined() {
    for (path, definition) in [
        ("vendor::sync::Latch", "use vendor::sync::{Held, Latch};"),
        ("app::Latch", LATCH_IN_VIEW),
        ("app::Latch", LATCH_FROM_MACRO),
    ] {
        let text = format!("{definition}\n{}", include_str!("user_models/latch.rs.txt"));
        assert_needs(lock_with_methods(path, "parking_lot::RwLock", LATCH_METHODS), &text);
    }
}

#[test]
fn a_transaction_is_a_lock_until_it_ends() {
    const IN_VIEW: &str = "
        #[derive(Clone)]
        pub struct Db { file: std::sync::Arc<vendor::File> }
        pub struct Txn { id: u64 }
        impl Db {
            pub async fn begin(&self) -> Result<Txn, ()> { Ok(Txn { id: self.file.next() }) }
            pub async fn transact<F: Future>(&self, work: impl FnOnce(&Txn) -> F) -> F::Output {
                self.file.run(work).await
            }
        }
        impl Txn {
            pub async fn commit(&mut self) -> Result<(), ()> { Ok(()) }
        }";
    for (path, definition) in [("vendor::Db", "use vendor::{Db, Txn};"), ("app::Db", IN_VIEW)] {
        let methods = "begin=write transact=with-write commit=release";
        let text = format!("{definition}\n{}", include_str!("user_models/transaction.rs.txt"));
        assert_needs(lock_with_methods(path, "tokio::sync::Mutex", methods), &text);
    }
}

#[test]
fn a_described_type_keeps_its_source_and_its_trait_can_stand_for_it() {
    assert_needs(
        lock_with_methods("app::Store", "std::sync::Mutex", "begin=write"),
        "pub struct Txn;
        pub trait Store {
            fn begin(&self) -> Result<Txn, ()>;
        }
        pub struct Disk;
        impl Store for Disk {
            fn begin(&self) -> Result<Txn, ()> { Ok(Txn) }
        }
        impl Disk {
            fn count(&self) { let _txn = self.begin(); }
            pub fn compact(&self) -> Result<(), ()> {
                let _txn = self.begin()?;
                self.count(); //~ double_lock
                Ok(())
            }
        }
        pub fn object(store: &dyn Store) {
            let _first = store.begin().unwrap();
            let _second = store.begin().unwrap(); //~ double_lock
        }
        pub fn generic(store: &impl Store) {
            let _first = store.begin().unwrap();
            let _second = store.begin().unwrap(); //~ double_lock
        }",
    );
}

#[test]
fn a_spawn_can_be_a_method() {
    const IN_VIEW: &str = "pub struct Pool(vendor::Raw);
        impl Pool { pub fn submit(&self, name: &str, job: impl FnOnce()) { self.0.go(name, job) } }";
    const OF_TRAIT: &str = "pub trait Submit { fn submit(&self, name: &str, job: impl FnOnce()); }
        pub struct Pool;
        impl Submit for Pool { fn submit(&self, _: &str, job: impl FnOnce()) { vendor::go(job) } }";
    for (path, definition) in [
        ("vendor::rt::Pool::submit", "use vendor::rt::Pool;"),
        ("app::Pool::submit", IN_VIEW),
        ("app::Submit::submit", OF_TRAIT),
    ] {
        let text = r#"
        pub fn supervise(pool: &std::sync::Arc<Pool>, other: &vendor::Form, run: fn() -> bool) {
            loop {
                pool.submit("tick", || loop { //~ duplicate_workers
                    std::thread::sleep(std::time::Duration::from_secs(1));
                });
                other.submit("tick", || loop {
                    std::thread::sleep(std::time::Duration::from_secs(1));
                });
                if std::panic::catch_unwind(run).is_ok() {
                    break;
                }
            }
        }"#;
        let models = UserModels { spawns: vec![path.to_owned()], ..UserModels::default() };
        assert_needs(models, &format!("{definition}{text}"));
    }
}
