//! Handles that a clone shares.

use crate::support::markers::assert_marked;

#[test]
fn a_clone_is_followed_through_a_projects_own_way_to_lock() {
    assert_marked(
        "use std::sync::{Arc, Mutex, MutexGuard};
        trait Hold<T> { fn hold(&self) -> MutexGuard<'_, T>; }
        impl<T> Hold<T> for Mutex<T> {
            fn hold(&self) -> MutexGuard<'_, T> { self.lock().unwrap() }
        }
        #[derive(Clone)]
        pub struct Order { name: String, lines: Arc<Mutex<Vec<u32>>> }
        impl Order {
            pub fn gift(&self) -> Order {
                let gift = self.clone();
                gift.lines.hold().push(0); //~ shallow_copy_mutation
                gift
            }
            pub fn listing(&self) -> Vec<u32> {
                let lines = self.lines.clone();
                lines.hold().push(0); //~ append_aliasing
                lines.hold().clone()
            }
        }",
    );
}

#[test]
fn a_struct_update_shares_the_handles_that_it_does_not_name() {
    assert_marked(
        "use std::{cell::RefCell, rc::Rc};
        #[derive(Clone)]
        pub struct Route { name: String, stops: Rc<RefCell<Vec<u32>>> }
        impl Route {
            pub fn express(&self) -> Route {
                let express = Route { name: String::new(), ..self.clone() };
                express.stops.borrow_mut().pop(); //~ shallow_copy_mutation
                express
            }
            pub fn snapshot(&self) -> Route {
                Route { stops: Rc::new(RefCell::clone(&self.stops)), ..self.clone() }
            }
            pub fn local(&self) -> Route {
                let local = Route { stops: Rc::default(), ..self.clone() };
                local.stops.borrow_mut().push(1);
                local
            }
            pub fn all_stops(&self) -> Vec<u32> {
                let stops = Rc::new(RefCell::clone(&self.stops));
                stops.borrow_mut().push(0);
                stops.borrow().clone()
            }
        }",
    );
}

#[test]
fn a_function_that_is_named_for_a_size_only_means_to_read() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub struct Shop { waiting: Arc<Mutex<Vec<u32>>>, served: u32 }
        impl Shop {
            pub fn customer_count(&self) -> usize {
                let all = self.waiting.clone();
                all.lock().unwrap().push(self.served); //~ append_aliasing
                all.lock().unwrap().len()
            }
            pub fn ticket(&self, customer: u32) -> usize {
                let all = self.waiting.clone();
                all.lock().unwrap().push(customer);
                all.lock().unwrap().len()
            }
        }",
    );
}

#[test]
fn a_generic_wrapper_of_a_handle_is_a_handle() {
    assert_marked(
        "use std::sync::{Arc, Mutex, MutexGuard};
        pub struct Synced<T>(Arc<Mutex<T>>);
        impl<T> Clone for Synced<T> { fn clone(&self) -> Self { Self(Arc::clone(&self.0)) } }
        impl<T> Synced<T> { pub fn lock(&self) -> MutexGuard<'_, T> { self.0.lock().unwrap() } }
        pub struct Class { options: Synced<Vec<u32>>, size: Synced<u32> }
        impl Class {
            pub fn options(&self) -> Synced<Vec<u32>> {
                self.options.clone() //~ exposed_locked_collection
            }
            pub fn size(&self) -> Synced<u32> { self.size.clone() }
            pub fn command_line(&self) -> Vec<u32> {
                let options = self.options.clone();
                options.lock().push(0); //~ append_aliasing
                options.lock().clone()
            }
        }",
    );
}

#[test]
fn a_method_of_a_cloned_newtype_grows_the_original() {
    assert_marked(
        "use std::{cell::RefCell, rc::Rc};
        #[derive(Clone)]
        struct Items(Rc<RefCell<Vec<u32>>>);
        impl Items {
            fn add(&self, item: u32) { self.0.borrow_mut().push(item); }
            fn all(&self) -> Vec<u32> { self.0.borrow().clone() }
        }
        pub struct Menu { items: Items }
        impl Menu {
            pub fn items_for(&self, extra: u32) -> Vec<u32> {
                let items = self.items.clone();
                items.add(extra); //~ append_aliasing
                items.all()
            }
        }",
    );
}

#[test]
fn a_newtype_of_a_handle_in_a_tuple_is_repeated_too() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        #[derive(Clone, Default)]
        pub struct Inbox(Arc<Mutex<Vec<u32>>>);
        pub fn grow(slots: &mut Vec<(u64, Inbox)>, count: usize) {
            slots.resize(count, (0, Inbox::default())); //~ append_aliasing
        }",
    );
}

#[test]
fn a_lookup_by_snapshot_promises_no_copy() {
    let text = |name, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            #[derive(Clone)]
            pub struct Version {{ number: u64, rows: Arc<Mutex<Vec<u32>>> }}
            impl Version {{
                pub fn add(&self, row: u32) {{ self.rows.lock().unwrap().push(row); }}
                pub fn {name}(&self) -> Self {{ self.clone() }} {marker}
            }}"
        )
    };
    assert_marked(&text("take_snapshot", "//~ shallow_copy_mutation"));
    assert_marked(&text("version_for_snapshot", ""));
}

#[test]
fn a_builder_may_share_only_with_what_it_builds() {
    let text = |method, made, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct IndexBuilder {{ pages: Arc<Mutex<Vec<u32>>> }}
            pub struct {made} {{ pub pages: Arc<Mutex<Vec<u32>>> }}
            impl IndexBuilder {{
                pub fn new() -> Self {{ Self {{ pages: Default::default() }} }}
                pub fn add(&self, page: u32) {{ self.pages.lock().unwrap().push(page) }}
                pub fn {method}(&self) -> {made} {{
                    {made} {{ pages: self.pages.clone() }} {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("finish", "Index", ""));
    assert_marked(&text("progress", "Report", "//~ exposed_locked_collection"));
}

#[test]
fn only_the_summary_of_a_getter_promises_a_copy() {
    let text = |docs, name, marker| {
        format!(
            "#[derive(Default)]
            pub struct Group {{ topics: std::sync::Arc<std::sync::Mutex<Vec<u8>>> }}
            impl Group {{
                {docs}
                pub fn {name}(&self) -> std::sync::Arc<std::sync::Mutex<Vec<u8>>> {{
                    self.topics.clone() {marker}
                }}
            }}"
        )
    };
    let reported = "//~ exposed_locked_collection";
    assert_marked(&text("/// The shared list.\n///\n/// Prefer a snapshot.", "topics", ""));
    assert_marked(&text("/// A snapshot of the shared list.", "topics", reported));
    assert_marked(&text("/**\n * A snapshot of the shared list.\n */", "topics", reported));
    assert_marked(&text("", "as_arc", ""));
}

#[test]
fn a_method_may_give_the_clone_a_new_handle() {
    let text = |step, marker| {
        format!(
            "use std::{{cell::RefCell, rc::Rc}};
            #[derive(Clone)]
            pub struct Page {{ zoom: u8, lines: Rc<RefCell<Vec<u8>>> }}
            impl Page {{
                fn detach(&mut self) {{ self.lines = Rc::new(RefCell::clone(&self.lines)); }}
                fn alias(&mut self) {{ self.lines = Rc::clone(&self.lines); }}
                fn maybe(&mut self) {{ if self.zoom > 1 {{ self.detach(); }} }}
                fn shrink(&mut self) {{ self.zoom = 1; }}
                pub fn snapshot(&self) -> Page {{
                    let mut copy = self.clone(); {marker}
                    copy.{step}();
                    copy
                }}
                pub fn preview(&self) -> Page {{
                    let mut copy = self.clone();
                    copy.{step}();
                    copy.lines.borrow_mut().push(1); {marker}
                    copy
                }}
            }}"
        )
    };
    assert_marked(&text("detach", ""));
    for step in ["shrink", "alias", "maybe"] {
        assert_marked(&text(step, "//~ shallow_copy_mutation"));
    }
}

#[test]
fn a_field_can_be_documented_as_shared() {
    for (docs, marker) in [
        ("/// Shared by all clones.", ""),
        ("/// A global list.", ""),
        ("/// Printed after the global ones.", "//~ shallow_copy_mutation"),
        ("/// Shared with the printer.", "//~ shallow_copy_mutation"),
        ("/// Never shared.", "//~ shallow_copy_mutation"),
    ] {
        assert_marked(&format!(
            "#[derive(Clone)]
            pub struct Scope {{
                depth: u32,
                {docs}
                notes: std::rc::Rc<std::cell::RefCell<Vec<u32>>>,
            }}
            pub fn inner(outer: &Scope) -> Scope {{
                let mut scope = outer.clone();
                scope.depth += 1;
                scope.notes.borrow_mut().push(0); {marker}
                scope
            }}"
        ));
    }
}

#[test]
fn a_handle_that_a_derived_default_leaves_out_is_attached_later() {
    for (derives, marker) in [
        ("Clone, Default", "//~pedantic shallow_copy_mutation"),
        ("Clone", "//~ shallow_copy_mutation"),
    ] {
        assert_marked(&format!(
            "use std::sync::{{Arc, Mutex}};
            #[derive({derives})]
            pub struct Options {{ depth: u32, journal: Option<Arc<Mutex<Vec<u32>>>> }}
            fn walk(options: &Options) {{
                if let Some(journal) = &options.journal {{ journal.lock().unwrap().push(0); }}
            }}
            pub fn descend(options: &Options) {{
                let mut deeper = options.clone();
                deeper.depth += 1;
                walk(&deeper); {marker}
            }}"
        ));
    }
}

#[test]
fn a_callee_that_only_says_whether_it_found_something_is_given_the_list_to_fill() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        fn scan(hits: Arc<Mutex<Vec<u32>>>) -> bool {
            let mut hits = hits.lock().unwrap();
            hits.push(1);
            hits.contains(&2)
        }
        pub fn matches(hits: Arc<Mutex<Vec<u32>>>) -> bool { scan(hits.clone()) }",
    );
}

#[test]
fn a_repeated_default_has_the_type_that_is_wanted_of_it() {
    for (element, marker) in [("Mutex<Vec<u8>>", "//~ append_aliasing"), ("Vec<u8>", "")] {
        assert_marked(&format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Lanes {{ all: Vec<Arc<{element}>> }}
            pub fn lanes(count: usize) -> Lanes {{
                Lanes {{ all: vec![Arc::default(); count] }} {marker}
            }}
            pub fn spare(count: usize) -> Lanes {{
                Lanes {{ all: vec![Default::default(); count] }} {marker}
            }}
            pub fn bare(count: usize) -> Vec<Arc<{element}>> {{
                vec![Arc::default(); count] {marker}
            }}"
        ));
    }
}

#[test]
fn a_default_that_fills_a_list_has_the_type_of_its_elements() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub fn shared(lanes: &mut Vec<Arc<Mutex<Vec<u8>>>>, count: usize) {
            lanes.resize(count, Default::default()); //~ append_aliasing
        }
        pub fn plain(lanes: &mut Vec<Vec<u8>>, count: usize) {
            lanes.resize(count, Default::default());
        }",
    );
}

#[test]
fn a_push_is_undone_only_if_no_way_leaves_before_the_pop() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub fn line(labels: &Arc<Mutex<Vec<String>>>, last: String) -> Option<String> {
            let labels = labels.clone();
            let mut labels = labels.lock().unwrap();
            labels.push(last); //~ append_aliasing
            let line = labels.concat() + &std::env::var(\"suffix\").ok()?;
            labels.pop();
            Some(line)
        }",
    );
}

#[test]
fn a_repeated_default_shares_only_a_handle_that_it_makes() {
    assert_marked(
        "use std::cell::RefCell;
        use std::rc::{Rc, Weak};
        type Lane = Rc<RefCell<Vec<u8>>>;
        type Link = Option<Lane>;
        #[derive(Clone, Default)]
        pub struct Stop { pub before: Weak<RefCell<Vec<u8>>>, pub number: u32 }
        pub fn lanes(count: usize) -> Vec<Lane> {
            vec![Rc::new(Default::default()); count] //~ append_aliasing
        }
        pub fn links(count: usize) -> Vec<Link> { vec![Link::default(); count] }
        pub fn stops(count: usize) -> Vec<Stop> { vec![Stop::default(); count] }
        pub fn some_replaced(count: usize) -> Vec<Lane> {
            let mut lanes = vec![Lane::default(); count]; //~ append_aliasing
            for at in 0..count { if at % 2 == 0 { lanes[at] = Lane::default(); } }
            lanes
        }",
    );
}

#[test]
fn an_emptied_source_stays_empty_when_it_is_only_lent() {
    assert_marked(
        "fn audit(_rows: &[u32]) {}
        fn top_up(rows: &mut Vec<u32>) { rows.push(0) }
        pub fn keep(all: &mut Vec<u32>, recent: &mut Vec<u32>, mut batch: Vec<u32>) {
            all.append(&mut batch);
            audit(&batch);
            recent.extend(&batch); //~ append_aliasing
        }
        pub fn refill(all: &mut Vec<u32>, recent: &mut Vec<u32>, mut batch: Vec<u32>) {
            all.append(&mut batch);
            top_up(&mut batch);
            recent.extend(&batch);
        }",
    );
}

#[test]
fn a_handle_that_is_put_into_an_option_is_given_from_outside() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub struct Probe(Option<Arc<Mutex<Vec<u32>>>>);
        impl Probe {
            pub fn attach(&mut self, rows: Arc<Mutex<Vec<u32>>>) { self.0.replace(rows); }
            pub fn rows(&self) -> Option<Arc<Mutex<Vec<u32>>>> { self.0.clone() }
        }",
    );
}

#[test]
fn a_sort_is_judged_by_what_is_copied_in_and_out() {
    assert_marked(
        "use std::sync::*;
        pub struct Gauge { samples: Mutex<Vec<u32>>, is_stale: atomic::AtomicBool }
        impl Gauge {
            pub fn lowest(&self) -> [u32; 2] {
                let (mut samples, mut lowest) = (self.samples.lock().unwrap(), [0; 2]);
                samples.sort(); //~ shared_sort
                lowest.copy_from_slice(&samples[..2]);
                lowest
            }
            pub fn median_of(&self, given: &Vec<u32>) -> u32 {
                let mut scratch = self.samples.lock().unwrap();
                scratch.clone_from(given);
                scratch.sort();
                scratch[scratch.len() / 2]
            }
            pub fn least(&self) -> u32 {
                let mut samples = self.samples.lock().unwrap();
                if self.is_stale.swap(false, atomic::Ordering::SeqCst) { samples.sort(); }
                samples[0]
            }
        }",
    );
}

#[test]
fn a_repeated_handle_that_is_replaced_only_in_part_stays_shared() {
    for replace in [
        "for lane in (0..count).step_by(2) { lanes[lane] = Rc::default(); }",
        "for lane in 1..count { lanes[lane] = lanes[lane - 1].clone(); }",
    ] {
        assert_marked(&format!(
            "use std::{{cell::RefCell, rc::Rc}};
            pub fn lanes(count: usize) -> Vec<Rc<RefCell<Vec<u8>>>> {{
                let mut lanes = vec![Rc::new(RefCell::new(vec![])); count]; //~ append_aliasing
                {replace}
                lanes
            }}"
        ));
    }
}

#[test]
fn a_handle_that_is_put_back_is_not_given_up_and_a_rotated_list_may_be_shown_whole() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub struct Rota { cooks: Option<Arc<Mutex<Vec<String>>>>, guests: Mutex<Vec<String>> }
        impl Rota {
            pub fn cooks(&mut self) -> Arc<Mutex<Vec<String>>> {
                let cooks = self.cooks.take().unwrap_or_default();
                self.cooks = Some(cooks.clone());
                cooks //~ exposed_locked_collection
            }
            pub fn guests(&self) -> Vec<String> {
                let mut guests = self.guests.lock().unwrap();
                guests.rotate_left(1); //~ shared_sort
                guests.to_vec()
            }
        }",
    );
}

#[test]
fn a_constructor_is_given_a_handle_to_work_on() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub struct Run { notes: Arc<Mutex<Vec<String>>> }
        impl Run {
            fn new(notes: Arc<Mutex<Vec<String>>>) -> Self {
                notes.lock().unwrap().push(String::new());
                Self { notes }
            }
        }
        pub struct Engine { notes: Arc<Mutex<Vec<String>>> }
        impl Engine {
            pub fn query(&self) -> (Run, Vec<String>) {
                (Run::new(self.notes.clone()), self.notes.lock().unwrap().clone())
            }
        }",
    );
}

#[test]
fn a_constructor_that_takes_a_clone_of_its_type_shares_the_list() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        #[derive(Clone)]
        pub struct Cmd {
            args: Arc<Mutex<Vec<String>>>,
        }
        impl Cmd {
            fn from_base(base: Cmd, a: &str) -> Self {
                base.args.lock().unwrap().push(a.into());
                Self { args: base.args }
            }
            pub fn quiet(&self) -> Cmd {
                Cmd::from_base(self.clone(), \"-q\") //~ append_aliasing
            }
        }",
    );
}

#[test]
fn a_poll_into_a_buffer_is_meant_to_drain() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct Q {
            pending: Mutex<Vec<u32>>,
        }
        impl Q {
            pub fn get_events(&self, out: &mut Vec<u32>) {
                out.append(&mut self.pending.lock().unwrap());
            }
            pub fn read_into(&self, out: &mut Vec<u32>) {
                out.append(&mut self.pending.lock().unwrap());
            }
            pub fn push(&self, x: u32) {
                self.pending.lock().unwrap().push(x);
            }
        }",
    );
}

#[test]
fn a_getter_for_direct_access_is_meant() {
    assert_marked(
        "use std::{
            collections::HashMap,
            sync::{Arc, RwLock},
        };
        #[derive(Default)]
        pub struct Catalog {
            tables: Arc<RwLock<HashMap<String, u32>>>,
        }
        impl Catalog {
            pub fn add(&self, name: String) {
                self.tables.write().unwrap().insert(name, 0);
            }
            /// The tables, for direct access.
            pub fn tables(&self) -> &Arc<RwLock<HashMap<String, u32>>> {
                &self.tables
            }
        }",
    );
}

#[test]
fn an_append_for_each_shard_is_no_poll() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct Q {
            log: Mutex<Vec<u32>>,
            shards: Vec<Mutex<Vec<u32>>>,
        }
        impl Q {
            pub fn push(&self, x: u32) {
                self.log.lock().unwrap().push(x);
                self.shards[0].lock().unwrap().push(x);
            }
            pub fn list_all(&self, out: &mut Vec<u32>) {
                for shard in &self.shards {
                    out.append(&mut shard.lock().unwrap()); //~ append_aliasing
                }
            }
        }",
    );
}

#[test]
fn a_change_to_a_copied_argument_stays_in_the_callee() {
    assert_marked(
        "use std::sync::{Mutex, MutexGuard};
        #[derive(Clone, Copy)]
        pub struct Address(usize);
        impl std::ops::AddAssign<usize> for Address {
            fn add_assign(&mut self, n: usize) {
                self.0 += n
            }
        }
        pub struct Pages {
            ranges: Mutex<Vec<Address>>,
        }
        impl Pages {
            pub(crate) fn ranges(&self) -> MutexGuard<'_, Vec<Address>> {
                self.ranges.lock().unwrap()
            }
        }
        fn next(start: Address) -> Address {
            let mut at = start;
            at += 1;
            at
        }
        pub fn list(pages: &Pages) -> Vec<Address> {
            let all = pages.ranges();
            all.iter().map(|it| next(*it)).collect()
        }",
    );
}

#[test]
fn an_array_is_copied_into_a_callee_but_a_reference_in_a_struct_is_not() {
    assert_marked(
        "use std::sync::Mutex;
        const N: usize = 5;
        fn mid(mut w: [u32; 5]) -> u32 {
            w.sort();
            w[2]
        }
        struct I {
            w: [u32; 5],
        }
        pub struct S {
            m: Mutex<I>,
        }
        impl S {
            pub fn median(&self) -> u32 {
                let g = self.m.lock().unwrap();
                mid(g.w)
            }
        }",
    );
    assert_marked(
        "use std::sync::atomic::{AtomicU32, Ordering::*};
        use std::{cell::Cell, sync::RwLock};
        #[derive(Clone, Copy)]
        pub struct Hits<'a> {
            n: Option<&'a AtomicU32>,
        }
        fn bump(h: Hits<'_>) {
            if let Some(n) = h.n {
                let v = n.load(SeqCst);
                n.store(v + 1, SeqCst);
            }
        }
        pub struct S {
            d: RwLock<AtomicU32>,
        }
        impl S {
            pub fn get(&self) {
                let g = self.d.read().unwrap();
                bump(Hits { n: Some(&g) }); //~ write_under_read_lock
            }
        }",
    );
}
