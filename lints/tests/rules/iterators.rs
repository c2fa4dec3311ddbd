//! Lazy iterators, guards in collections, and locks under a timeout.

use crate::support::markers::assert_marked;

const HEAD: &str = "use std::sync::Mutex; use dashmap::DashMap;\n";

#[test]
fn a_closure_runs_where_its_iterator_is_consumed() {
    assert_marked(&format!(
        "{HEAD}
        pub fn after_the_guard(total: &Mutex<u32>, ids: &[u32]) -> u32 {{
            let guard = total.lock().unwrap();
            let sums = ids.iter().map(|id| *total.lock().unwrap() + id).skip(1);
            drop(guard);
            sums.sum()
        }}
        pub fn boxed(total: &Mutex<u32>, ids: &[u32]) -> u32 {{
            let sums: Box<dyn Iterator<Item = u32>>;
            let guard = total.lock().unwrap();
            sums = Box::new(ids.iter().map(|id| *total.lock().unwrap() + id));
            drop(guard);
            sums.sum()
        }}
        pub fn returned(all: &Mutex<Vec<u32>>) -> impl Iterator<Item = u32> {{
            let guard = all.lock().unwrap();
            guard.clone().into_iter().filter(move |id| all.lock().unwrap().contains(id))
        }}
        pub fn extended(all: &Mutex<Vec<usize>>, ids: &[usize]) {{
            let sums = ids.iter().map(|id| all.lock().unwrap().len() + id); //~ double_lock
            let mut guard = all.lock().unwrap();
            guard.extend(sums);
        }}
        pub fn looped(total: &Mutex<u32>, ids: &[u32]) {{
            let small = ids.iter().filter(|id| **id < *total.lock().unwrap()); //~ double_lock
            let numbered = small.enumerate();
            let mut guard = total.lock().unwrap();
            for (_, id) in numbered {{
                *guard += id;
            }}
        }}
        pub fn at_once(total: &Mutex<u32>, ids: &[u32]) -> u32 {{
            let guard = total.lock().unwrap();
            let sum = ids.iter().map(|id| *total.lock().unwrap() + id).sum(); //~ double_lock
            sum
        }}"
    ));
}

#[test]
fn the_closures_of_a_returned_iterator_run_in_its_consumer() {
    assert_marked(&format!(
        "{HEAD}
        fn sums(total: &Mutex<u32>, n: u32) -> impl Iterator<Item = u32> {{
            (0..n).map(move |id| *total.lock().unwrap() + id)
        }}
        pub fn passed_on(total: &Mutex<u32>) -> impl Iterator<Item = u32> {{
            let guard = total.lock().unwrap();
            sums(total, *guard)
        }}
        pub fn consumed_later(total: &Mutex<u32>) {{
            let all = sums(total, 1).skip(1); //~ double_lock
            let mut guard = total.lock().unwrap();
            *guard = all.sum();
        }}
        pub fn consumed_at_once(total: &Mutex<u32>) {{
            let mut guard = total.lock().unwrap();
            *guard = sums(total, 1).sum(); //~ double_lock
        }}"
    ));
}

#[test]
fn a_sharded_map_is_locked_while_it_is_iterated() {
    assert_marked(&format!(
        "{HEAD}
        pub fn not_started(map: &DashMap<u32, u32>) -> usize {{
            let keys = map.iter().map(|entry| *entry.key());
            map.insert(1, 1);
            keys.count()
        }}
        pub fn by_reference(map: &DashMap<u32, u32>) {{
            for entry in map {{
                map.remove(entry.key()); //~ mutation_during_iteration
            }}
            map.clear();
        }}
        pub fn kept(map: &DashMap<u32, u32>) {{
            let keys = map.iter().map(|entry| *entry.key());
            for key in keys {{
                map.remove(&key); //~ mutation_during_iteration
            }}
        }}"
    ));
}

#[test]
fn a_loop_calls_into_iter() {
    assert_marked(&format!(
        "{HEAD}
        pub struct Jobs {{ ids: Mutex<Vec<u32>> }}
        impl IntoIterator for &Jobs {{
            type Item = u32;
            type IntoIter = std::vec::IntoIter<u32>;
            fn into_iter(self) -> Self::IntoIter {{ self.ids.lock().unwrap().clone().into_iter() }}
        }}
        pub fn under_guard(jobs: &Jobs) {{
            let guard = jobs.ids.lock().unwrap();
            for _id in jobs {{}} //~ double_lock
        }}
        pub fn over_a_copy(jobs: &Jobs) {{
            for id in jobs {{
                jobs.ids.lock().unwrap().push(id);
            }}
        }}"
    ));
}

#[test]
fn a_collection_holds_its_guards() {
    assert_marked(&format!(
        "{HEAD}
        pub fn pushed(total: &Mutex<u32>) {{
            let mut guards = Vec::new();
            guards.push(total.lock().unwrap());
            *total.lock().unwrap() = 0; //~ double_lock
        }}
        pub fn emptied(total: &Mutex<u32>) {{
            let mut guards = Vec::new();
            guards.push(total.lock().unwrap());
            guards.clear();
            guards.push(total.lock().unwrap());
            guards.pop();
            guards.push(total.lock().unwrap());
            drop(guards);
            *total.lock().unwrap() = 0;
        }}
        pub fn emptied_by_a_loop(total: &Mutex<u32>) {{
            let mut guards = Vec::new();
            guards.push(total.lock().unwrap());
            while !guards.is_empty() {{
                guards.pop();
            }}
            *total.lock().unwrap() = 0;
        }}
        pub fn moved_on(total: &Mutex<u32>) {{
            let (mut guards, mut others) = (Vec::new(), Vec::new());
            guards.push(total.lock().unwrap());
            others.append(&mut guards);
            drop(others);
            *total.lock().unwrap() = 0;
        }}
        pub fn one_of_each(shards: &[Mutex<u32>]) {{
            let mut guards = Vec::new();
            for shard in shards {{
                guards.push(shard.lock().unwrap());
            }}
        }}
        pub fn several_keys(map: &DashMap<u32, u32>, ids: &[u32]) {{
            let mut open = Vec::new();
            for id in ids {{
                open.push(map.get_mut(id)); //~ double_lock
            }}
        }}
        pub fn collected(map: &DashMap<u32, u32>, ids: &[u32]) {{
            let open: Vec<_> = ids.iter().filter_map(|id| map.get(id)).collect();
            map.clear(); //~ double_lock
        }}"
    ));
}

#[test]
fn a_timeout_tries_the_lock() {
    assert_marked(
        "use std::time::Duration; use tokio::{sync::Mutex, time::timeout};
        pub async fn gives_up(total: &Mutex<u32>, limit: Duration) -> bool {
            let guard = total.lock().await;
            timeout(limit, total.lock()).await.is_err()
        }
        async fn read(total: &Mutex<u32>) -> u32 { *total.lock().await }
        async fn read_in_time(total: &Mutex<u32>, limit: Duration) -> bool {
            timeout(limit, read(total)).await.is_ok()
        }
        pub async fn gives_up_in_callees(total: &Mutex<u32>, limit: Duration) -> bool {
            let guard = total.lock().await;
            timeout(limit, read(total)).await.is_ok() || read_in_time(total, limit).await
        }
        pub async fn never_in_time(total: &Mutex<u32>, limit: Duration) {
            let _ = timeout(limit, async {
                let guard = total.lock().await;
                read(total).await //~ double_lock
            })
            .await;
        }
        pub async fn holds(total: &Mutex<u32>, limit: Duration) {
            let guard = timeout(limit, total.lock()).await.unwrap();
            *total.lock().await = 0; //~ double_lock
        }
        pub async fn waits_after_all(total: &Mutex<u32>, limit: Duration) {
            match timeout(limit, total.lock()).await {
                Ok(mut guard) => *guard = 0,
                Err(_) => *total.lock().await = 0,
            }
        }",
    );
}

#[test]
fn a_lock_keeps_its_identity_in_a_list_and_through_transpose() {
    assert_marked(&format!(
        "{HEAD}
        pub fn listed(first: &Mutex<u32>, second: &Mutex<u32>) {{
            let locks = [first, second];
            let guard = second.lock().unwrap();
            *locks[0].lock().unwrap() = 0;
            *locks[1].lock().unwrap() = 0; //~ double_lock
        }}
        pub fn swapped(first: &Mutex<u32>, second: &Mutex<u32>) {{
            let mut locks = vec![first, second];
            locks.swap(0, 1);
            let guard = second.lock().unwrap();
            *locks[1].lock().unwrap() = 0;
        }}
        pub fn transposed(total: &Option<Mutex<u32>>) {{
            let guard = total.as_ref().map(|total| total.lock()).transpose().unwrap();
            if let Some(total) = total {{
                *total.lock().unwrap() = 0; //~ double_lock
            }}
        }}"
    ));
}

#[test]
fn a_constant_of_a_type_parameter_may_rule_out_a_relock() {
    assert_marked(&format!(
        "{HEAD}
        pub trait Kind {{ const IS_COUNTED: bool; }}
        fn open<K: Kind>(total: &Mutex<u32>) {{
            if K::IS_COUNTED {{
                *total.lock().unwrap() += 1;
            }}
        }}
        pub fn reopen<K: Kind>(total: &Mutex<u32>) {{
            let guard = total.lock().unwrap();
            open::<K>(total); //~pedantic double_lock
        }}"
    ));
}
