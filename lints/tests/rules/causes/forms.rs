//! One hazard, or its safe twin, in another of the forms that real code has.

use crate::support::markers::assert_marked;

fn assert_counter(rest: &str) {
    assert_marked(&format!(
        "use std::sync::Mutex;
        pub struct Counter(Mutex<u8>);
        impl Counter {{ fn bump(&self) {{ *self.0.lock().unwrap() += 1; }} }}
        {rest}"
    ));
}

fn assert_job(rest: &str) {
    assert_marked(&format!(
        "#[derive(serde::Deserialize)]
        pub struct Job {{ size: Option<u8>, is_big: bool }}
        {rest}"
    ));
}

#[test]
fn a_downcast_gives_the_type_that_it_names() {
    assert_counter(
        "pub fn run(any: &dyn std::any::Any) {
            let counter = any.downcast_ref::<Counter>().unwrap();
            let _held = counter.0.lock();
            counter.bump(); //~ double_lock
        }",
    );
}

#[test]
fn a_guard_may_be_returned_as_impl_deref() {
    assert_counter(
        "fn view(counter: &Counter) -> impl std::ops::Deref<Target = u8> { counter.0.lock().unwrap() }
        pub fn run(counter: &Counter) {
            let size = *view(counter);
            counter.bump();
            let _held = view(counter);
            counter.bump(); //~ double_lock
        }",
    );
}

#[test]
fn a_helper_may_await_what_its_closure_gives() {
    let text = |body, marker| {
        format!(
            "async fn attempt<T: std::future::Future>(make: impl Fn() -> T) {{ {body} }}
            async fn size(lock: &tokio::sync::Mutex<u8>) -> u8 {{ *lock.lock().await }}
            pub async fn run(lock: &tokio::sync::Mutex<u8>) {{
                let _held = lock.lock().await;
                attempt(|| size(lock)).await; {marker}
            }}"
        )
    };
    assert_marked(&text("make().await;", "//~ double_lock"));
    assert_marked(&text("vendor::queue(make());", ""));
}

#[test]
fn the_fallback_of_map_or_else_has_no_guard() {
    assert_marked(
        "pub fn size(sizes: &dashmap::DashMap<u8, u8>, key: u8) -> Option<u8> {
            sizes.get(&key).map_or_else(
                || sizes.insert(key, 1),
                |size| sizes.insert(key, *size + 1), //~ double_lock
            )
        }",
    );
}

#[test]
fn a_receiver_stream_is_its_receiver() {
    assert_marked(
        "pub async fn run(sum: std::sync::Arc<tokio::sync::Mutex<u8>>) {
            let (outbox, inbox) = tokio::sync::mpsc::channel::<u8>(1);
            let shared = sum.clone();
            tokio::spawn(async move {
                let mut steps = tokio_stream::wrappers::ReceiverStream::new(inbox);
                while let Some(step) = steps.next().await { *shared.lock().await += step; }
            });
            let held = sum.lock().await;
            for step in 0..*held {
                outbox.send(step).await.unwrap(); //~ wait_under_lock
            }
        }",
    );
}

#[test]
fn replace_fills_an_option_as_an_assignment_does() {
    assert_marked(
        "pub fn start(worker: &std::sync::Mutex<Option<std::thread::JoinHandle<()>>>) {
            if worker.lock().unwrap().is_some() { return }
            let handle = std::thread::spawn(|| {});
            worker.lock().unwrap().replace(handle); //~ check_then_act
        }",
    );
}

#[test]
fn a_struct_may_be_read_and_written_back_through_accessors() {
    let text = |edit, marker| {
        format!(
            "#[derive(Clone)]
            pub struct Stats {{ hits: u8 }}
            pub struct Cache(std::sync::Mutex<Stats>);
            impl Cache {{
                fn get(&self) -> Stats {{ self.0.lock().unwrap().clone() }}
                fn set(&self, stats: Stats) {{ *self.0.lock().unwrap() = stats; }}
                pub fn hit(&self) {{
                    let mut stats = self.get();
                    {edit}
                    self.set(stats); {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("stats.hits += 1;", "//~ check_then_act"));
    assert_marked(&text("", ""));
}

#[test]
fn the_bytes_of_a_text_are_a_buffer() {
    assert_marked(
        "pub fn first(text: &str) -> u8 {
            let mut bytes = text.as_bytes().to_vec();
            let start = bytes.as_ptr();
            bytes.push(0);
            unsafe { *start } //~ stale_buffer_pointer
        }",
    );
}

#[test]
fn a_lock_does_not_protect_the_target_of_a_reference() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct Names { short: &'static str, long: String }
        pub fn only(name: &Mutex<&'static str>) -> *const u8 { name.lock().unwrap().as_ptr() }
        pub fn short(names: &Mutex<Names>) -> *const u8 { names.lock().unwrap().short.as_ptr() }
        pub fn inner(outer: &Mutex<&'static Mutex<Vec<u8>>>) -> *const u8 {
            outer.lock().unwrap().lock().unwrap().as_ptr() //~ guarded_data_escape
        }
        pub fn long(names: &Mutex<Names>) -> *const u8 {
            names.lock().unwrap().long.as_ptr() //~ guarded_data_escape
        }",
    );
}

#[test]
fn input_may_come_from_deserialize_or_a_collected_result() {
    assert_job(
        "pub fn one(value: serde_json::Value) -> Result<u8, serde_json::Error> {
            Ok(Job::deserialize(value)?.size.unwrap()) //~ unchecked_optional
        }
        pub fn first(text: &str) -> Result<u8, serde_json::Error> {
            let parsed = text.lines().map(|line| serde_json::from_str::<Job>(line));
            let jobs = parsed.collect::<Result<Vec<_>, _>>()?;
            Ok(jobs[0].size.unwrap()) //~ unchecked_optional
        }",
    );
}

#[test]
fn a_pass_may_assign_the_field_of_every_item() {
    let text = |fill, marker| {
        format!(
            "pub fn total(jobs: &mut [Job]) -> u8 {{
                {fill}
                jobs.iter().map(|job| job.size.unwrap()).sum() {marker}
            }}"
        )
    };
    assert_job(&text("for job in jobs.iter_mut() { job.size = Some(1); }", ""));
    for partial in [
        "for job in jobs.iter_mut() { if job.is_big { job.size = Some(1); } }",
        "for job in jobs.iter_mut() { job.size = Some(1); if job.is_big { break } }",
        "for _ in 0..3 { jobs[0].size = Some(1); }",
        "for job in jobs.iter_mut().skip(1) { job.size = Some(1); }",
        "for job in jobs.iter_mut() { job.size = Some(1); } jobs[0].size = None;",
    ] {
        assert_job(&text(partial, "//~ unchecked_optional"));
    }
}

#[test]
fn a_position_proves_what_it_has_searched_for() {
    assert_job(
        "pub fn first(jobs: &[Job]) -> Option<u8> {
            if let Some(at) = jobs.iter().position(|job| job.size.is_some()) {
                return Some(jobs[at].size.unwrap());
            }
            None
        }",
    );
}

#[test]
fn two_downcasts_give_one_value() {
    assert_job(
        "pub fn size(any: &dyn std::any::Any) -> u8 {
            if any.downcast_ref::<Job>().unwrap().size.is_none() { return 0 }
            any.downcast_ref::<Job>().unwrap().size.unwrap()
        }",
    );
}

#[test]
fn a_guard_that_a_fallback_owns_is_gone_on_both_paths() {
    assert_counter(
        "pub fn run(counter: &Counter, step: Option<u8>) {
            let held = counter.0.lock().unwrap();
            step.map_or_else(|| drop(held), |_| ());
            counter.bump();
        }",
    );
}

#[test]
fn a_temporary_ends_before_a_select_waits() {
    assert_marked(
        "use std::{sync::Mutex, time::Duration};
        use tokio::time::sleep;
        pub async fn pause(delay: &Mutex<Duration>) {
            tokio::select! { _ = sleep(*delay.lock().unwrap()) => {} _ = vendor::stop() => {} }
            sleep(*delay.lock().unwrap()).await; //~ guard_across_await
        }",
    );
}

#[test]
fn an_unwrap_may_rely_on_an_insert_under_its_own_guard() {
    let text = |key, marker| {
        format!(
            "pub fn size(rows: &std::sync::Mutex<std::collections::HashMap<u8, u8>>, a: u8, b: u8) -> u8 {{
                if !rows.lock().unwrap().contains_key(&a) {{ return 0 }}
                let mut rows = rows.lock().unwrap();
                rows.insert({key}, 1);
                *rows.get(&a).unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("a", ""));
    assert_marked(&text("b", "//~ check_then_act"));
}

#[test]
fn a_search_by_hand_proves_what_it_has_tested() {
    let text = |test, marker| {
        format!(
            "pub fn first(jobs: &[Job]) -> u8 {{
                let mut found = None;
                for job in jobs {{
                    if {test} {{ found = Some(job); break }}
                }}
                let Some(job) = found else {{ return 0 }};
                job.size.unwrap() {marker}
            }}"
        )
    };
    assert_job(&text("job.size.is_some()", ""));
    assert_job(&text("vendor::is_due()", "//~ unchecked_optional"));
}

#[test]
fn a_module_that_stands_in_for_std_has_its_modules() {
    assert_marked(
        "pub mod portable { pub use std::*; }
        use portable::{collections::HashMap, sync::{Arc, Mutex}};
        pub struct Atlas { towns: Arc<Mutex<HashMap<u8, u8>>> }
        impl Atlas {
            pub fn towns(&self) -> Arc<Mutex<HashMap<u8, u8>>> {
                self.towns.clone() //~ exposed_locked_collection
            }
        }",
    );
}

#[test]
fn a_round_robin_may_have_loops_and_lists_as_items() {
    assert_marked(
        "use std::{collections::VecDeque, sync::Mutex};
        #[derive(Clone)] pub struct Backend { pub healthy: bool }
        pub struct Pool { b: Mutex<VecDeque<Backend>> }
        impl Pool {
            pub fn backend(&self) -> Option<Backend> {
                let mut b = self.b.lock().unwrap();
                for _ in 0..b.len() {
                    b.rotate_left(1);
                    if b[0].healthy { return Some(b[0].clone()); }
                }
                None
            }
        }",
    );
    assert_marked(
        "use std::{collections::VecDeque, sync::Mutex};
        pub struct Pool { b: Mutex<VecDeque<Vec<u8>>> }
        impl Pool {
            pub fn api_key(&self) -> Option<Vec<u8>> {
                let mut b = self.b.lock().unwrap();
                b.rotate_left(1);
                b.front().cloned()
            }
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub struct Pool { b: Mutex<Vec<String>> }
        impl Pool {
            pub fn url(&self, parts: &[&str]) -> String {
                let mut b = self.b.lock().unwrap();
                b.rotate_left(1);
                let mut url = b[0].clone();
                for p in parts { url.push_str(p); }
                url
            }
        }",
    );
}

#[test]
fn an_append_empties_in_each_branch_and_into_an_out_parameter() {
    assert_marked(
        "pub fn store(a: &mut Vec<u32>, b: &mut Vec<u32>, urgent: bool, mut batch: Vec<u32>) -> usize {
            if urgent { a.append(&mut batch) } else { b.append(&mut batch) }
            batch.len() //~ append_aliasing
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub struct S { fixed: Vec<u32>, live: Mutex<Vec<u32>> }
        impl S {
            pub fn get_all(&self, out: &mut Vec<u32>) {
                out.extend(&self.fixed);
                out.append(&mut self.live.lock().unwrap()); //~ append_aliasing
            }
        }",
    );
}

#[test]
fn an_empty_entry_makes_no_writer_of_a_getter() {
    assert_marked(
        "use std::{collections::HashMap, sync::Mutex};
        pub fn get_scores(m: &Mutex<HashMap<u32, Vec<u32>>>, k: u32) -> Vec<u32> {
            let mut g = m.lock().unwrap();
            let v = g.entry(k).or_default();
            v.sort(); //~ shared_sort
            v.clone()
        }",
    );
    assert_marked(
        "use std::{collections::HashMap, sync::Mutex};
        pub fn get_scores(m: &Mutex<HashMap<u32, Vec<u32>>>, k: u32) -> Vec<u32> {
            let mut g = m.lock().unwrap();
            let v = g.entry(k).or_default();
            v.push(k);
            v.sort();
            v.clone()
        }",
    );
}
