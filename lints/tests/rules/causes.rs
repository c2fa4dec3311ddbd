//! Facts about guards, clones and pointers, each beside the hazard that it must not hide.

use crate::support::markers::assert_marked;

#[test]
fn an_optional_guard_that_a_closure_passes_on_is_gone_even_if_it_does_not_run() {
    assert_marked(
        "use std::sync::{Mutex, MutexGuard};
        fn commit(_turn: Option<MutexGuard<'_, u32>>, _id: u32) {}
        pub fn moved(turn: &Mutex<u32>, id: Result<u32, u32>) {
            let held = Some(turn.lock().unwrap());
            let _ = id.map(|id| commit(held, id));
            *turn.lock().unwrap() = 1;
        }
        pub fn borrowed(turn: &Mutex<u32>, id: Result<u32, u32>) {
            let mut held = Some(turn.lock().unwrap());
            let _ = id.map(|id| commit(held.take(), id));
            *turn.lock().unwrap() = 1; //~ double_lock
        }",
    );
}

#[test]
fn a_method_that_empties_the_field_of_a_guard_ends_it() {
    assert_marked(
        "use std::sync::{Mutex, MutexGuard};
        static DOOR: Mutex<u32> = Mutex::new(0);
        struct Pause { door: Option<MutexGuard<'static, u32>>, rounds: u32 }
        impl Pause {
            fn new() -> Self { Self { door: Some(DOOR.lock().unwrap()), rounds: 0 } }
            fn resume(&mut self) { self.door = None; }
            fn count(&mut self) { self.rounds += 1; }
        }
        pub fn resumed() {
            let mut pause = Pause::new();
            pause.resume();
            *DOOR.lock().unwrap() = 1;
        }
        pub fn counted() {
            let mut pause = Pause::new();
            pause.count();
            *DOOR.lock().unwrap() = 1; //~ double_lock
        }",
    );
}

#[test]
fn what_is_assigned_to_an_option_that_was_found_empty_removes_nothing() {
    let text = |test, marker| {
        format!(
            "pub struct Link {{ port: std::sync::Mutex<Option<u16>> }}
            impl Link {{
                pub fn open(&self, found: Option<u16>) {{
                    let mut port = self.port.lock().unwrap();
                    if {test} {{ *port = found; }}
                }}
                pub fn port(&self) -> u16 {{
                    if self.port.lock().unwrap().is_none() {{ return 0; }}
                    self.port.lock().unwrap().unwrap() {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("port.is_none()", ""));
    assert_marked(&text("port.is_some()", "//~ check_then_act"));
}

#[test]
fn a_field_that_gets_the_pointer_anew_is_not_stale() {
    let text = |renewal, marker| {
        format!(
            "#[repr(C)] pub struct Query {{ start: u64, count: u32 }}
            unsafe extern \"C\" {{ fn ask(query: *mut Query); }}
            pub fn modes() {{
                let mut modes = Vec::<u32>::new();
                let mut query = Query {{ start: modes.as_mut_ptr() as _, count: 0 }};
                loop {{
                    unsafe {{ ask(&mut query) }}; {marker}
                    if query.count == 0 {{ break; }}
                    modes.reserve(query.count as _);
                    {renewal}
                }}
            }}"
        )
    };
    assert_marked(&text("query.start = modes.as_mut_ptr() as _;", ""));
    assert_marked(&text("query.count = 1;", "//~ stale_buffer_pointer"));
}

#[test]
fn a_list_of_handles_is_stopped_by_the_destructor_of_the_struct_that_gets_it() {
    let text = |stop, marker| {
        format!(
            "use tokio::{{net::TcpStream, task}};
            pub struct Link {{ port: u16, tasks: Vec<task::JoinHandle<()>> }}
            impl Drop for Link {{
                fn drop(&mut self) {{ for task in self.tasks.drain(..) {{ {stop} }} }}
            }}
            fn open(port: u16) -> Link {{
                let mut tasks = Vec::new();
                tasks.push(task::spawn(async {{ loop {{ task::yield_now().await; }} }})); {marker}
                Link {{ port, tasks }}
            }}
            pub async fn dial(peer: &str, link: &mut Option<Link>) {{
                while TcpStream::connect(peer).await.is_err() {{ link.replace(open(80)); }}
            }}"
        )
    };
    assert_marked(&text("task.abort();", ""));
    assert_marked(&text("drop(task);", "//~ duplicate_workers"));
}

#[test]
fn a_cell_type_inside_a_ref_cell_needs_no_write_guard() {
    let text = |lock, read, marker| {
        format!(
            "pub struct Slot(std::cell::UnsafeCell<u32>);
            impl Slot {{ fn set(&self, value: u32) {{ unsafe {{ *self.0.get() = value }} }} }}
            pub fn reset(slot: &std::{lock}<Slot>) {{
                let slot = slot.{read};
                slot.set(0); {marker}
            }}"
        )
    };
    assert_marked(&text("cell::RefCell", "borrow()", ""));
    assert_marked(&text("sync::RwLock", "read().unwrap()", "//~ write_under_read_lock"));
}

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
fn one_caller_that_fills_a_new_entry_does_not_speak_for_the_others() {
    let text = |visit, marker| {
        format!(
            "use std::collections::HashMap;
            struct Well {{ visits: u32, depth: Option<u32> }}
            struct Field {{ wells: HashMap<u32, Well> }}
            impl Field {{
                fn well(&mut self, id: u32) -> &mut Well {{
                    self.wells.entry(id).or_insert_with(|| Well {{ visits: 0, depth: None }})
                }}
            }}
            pub struct Survey(std::sync::Mutex<Field>);
            impl Survey {{
                pub fn visit(&self, id: u32) {{ self.0.lock().unwrap().well(id).{visit}; }}
                pub fn sound(&self, id: u32) {{ self.0.lock().unwrap().well(id).depth = Some(1); }}
                pub fn total(&self) -> u32 {{
                    let field = self.0.lock().unwrap();
                    field.wells.values().map(|it| it.depth.unwrap()).sum() {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("visits += 1", "//~ unchecked_optional"));
    assert_marked(&text("depth = Some(0)", ""));
}

#[test]
fn a_method_call_is_never_of_a_function_without_self() {
    assert_marked(
        "use std::sync::Mutex;
        static MODULES: Mutex<Modules> = Mutex::new(Modules(0));
        pub struct Modules(u32);
        trait Count { fn count(&self) -> u32; }
        impl Count for Modules { fn count(&self) -> u32 { self.0 } }
        impl Modules {
            pub fn count() -> u32 { MODULES.lock().unwrap().count() }
            pub fn twice() -> u32 {
                let modules = MODULES.lock().unwrap();
                modules.0 + Modules::count() //~ double_lock
            }
        }",
    );
}

#[test]
fn a_retry_repeats_a_worker_only_if_the_attempt_can_fail_after_starting_it() {
    let text = |before, after, marker| {
        format!(
            "use std::{{io, net::TcpStream, thread}};
            fn start(peer: &str) -> io::Result<()> {{
                {before}
                thread::spawn(|| loop {{ thread::park(); }}); {marker}
                {after}
                Ok(())
            }}
            pub fn dial(peer: &str) {{
                while start(peer).is_err() {{}}
            }}"
        )
    };
    let connect = "TcpStream::connect(peer)?;";
    assert_marked(&text(connect, "", ""));
    assert_marked(&text("", connect, "//~ duplicate_workers"));
}

#[test]
fn only_an_unsafe_function_may_free_what_an_arena_has_lent() {
    let text = |qualifier, marker| {
        format!(
            "pub struct Arena(std::sync::Mutex<Vec<Box<str>>>);
            impl Arena {{
                pub {qualifier} fn clear(&self) {{ self.0.lock().unwrap().clear(); }}
                pub fn get(&self, index: usize) -> &str {{
                    let text: *const str = &*self.0.lock().unwrap()[index];
                    unsafe {{ &*text }} {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("unsafe", ""));
    assert_marked(&text("", "//~ guarded_data_escape"));
}

#[test]
fn a_local_lock_needs_a_remover_in_view() {
    let text = |step, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub fn watch(slot: Arc<Mutex<Option<u32>>>) -> u32 {{
                let own = Arc::new(Mutex::new(*slot.lock().unwrap()));
                let other = Arc::clone(&own);
                std::thread::spawn(move || *other.lock().unwrap() = {step});
                if own.lock().unwrap().is_none() {{ return 0; }}
                own.lock().unwrap().unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("Some(1)", ""));
    assert_marked(&text("None", "//~ check_then_act"));
}

#[test]
fn the_body_of_a_stream_runs_after_the_guards_around_it_have_ended() {
    let text = |name, marker| {
        format!(
            "pub async fn ticks(count: &std::sync::Mutex<u32>) {{
                let first = count.lock().unwrap();
                let start = *first;
                vendor::{name}! {{ vendor::tick(start).await }}; {marker}
            }}"
        )
    };
    assert_marked(&text("stream", ""));
    assert_marked(&text("timed", "//~ guard_across_await"));
}

#[test]
fn a_remover_empties_the_same_instance_of_a_wrapper() {
    let text = |emptied, marker| {
        format!(
            "pub struct Lock<T>(std::sync::Mutex<T>);
            impl<T> Lock<T> {{
                fn lock(&self) -> std::sync::MutexGuard<'_, T> {{ self.0.lock().unwrap() }}
            }}
            pub struct Desk {{ job: Lock<Option<u32>>, note: Lock<Option<u32>> }}
            impl Desk {{
                pub fn clear(&self) {{ *self.{emptied}.lock() = None; }}
                pub fn job(&self) -> u32 {{
                    if self.job.lock().is_none() {{ return 0; }}
                    self.job.lock().unwrap() {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("note", ""));
    assert_marked(&text("job", "//~ check_then_act"));
}

#[test]
fn a_question_mark_on_an_error_always_leaves() {
    let text = |step, marker| {
        format!(
            "pub struct Job {{ pub spec: Option<u32> }}
            pub fn size(job: &Job) -> Result<u32, String> {{
                if job.spec.is_none() {{ {step}?; }}
                Ok(job.spec.unwrap()) {marker}
            }}"
        )
    };
    assert_marked(&text("Err(\"no spec\")", ""));
    assert_marked(&text("vendor::warn()", "//~ unchecked_optional"));
}

#[test]
fn two_calls_of_one_getter_give_one_value() {
    let text = |tested, marker| {
        format!(
            "pub struct Theme {{ edge: Option<u32> }}
            pub trait App {{ fn theme(&self, screen: u32) -> &Theme; }}
            pub fn edge(app: &dyn App, own: u32, other: u32) -> u32 {{
                if app.theme({tested}).edge.is_some() {{
                    return app.theme(own).edge.unwrap(); {marker}
                }}
                0
            }}"
        )
    };
    assert_marked(&text("own", ""));
    assert_marked(&text("other", "//~ unchecked_optional"));
}

#[test]
fn a_closure_that_the_library_has_written_captures_no_callers_handle() {
    let text = |visibility, marker| {
        format!(
            "use std::collections::HashMap;
            use std::sync::{{Arc, Mutex}};
            type Hooks = Arc<Mutex<HashMap<u32, Box<dyn Fn() + Send>>>>;
            pub struct Registry(Hooks);
            pub struct Entry {{ id: u32, hooks: Hooks }}
            impl Drop for Entry {{
                fn drop(&mut self) {{ self.hooks.lock().unwrap().remove(&self.id); }} {marker}
            }}
            impl Registry {{
                {visibility} fn add(&self, id: u32, hook: Box<dyn Fn() + Send>) -> Entry {{
                    self.0.lock().unwrap().insert(id, hook);
                    Entry {{ id, hooks: self.0.clone() }}
                }}
                pub fn add_greeting(&self) -> Entry {{ self.add(0, Box::new(|| println!())) }}
            }}"
        )
    };
    assert_marked(&text("", ""));
    assert_marked(&text("pub", "//~ callback_under_lock"));
}

#[test]
fn a_failed_try_of_a_concurrent_map_holds_no_guard() {
    assert_marked(
        "use dashmap::{DashMap, try_result::TryResult};
        pub async fn wait_for(groups: &DashMap<u32, u32>) {
            match groups.try_get(&0) {
                TryResult::Present(_group) => {}
                TryResult::Absent => {}
                TryResult::Locked => vendor::sleep().await,
            }
        }
        pub async fn greet(groups: &DashMap<u32, u32>) {
            if let TryResult::Present(group) = groups.try_get(&0) {
                vendor::greet(*group).await; //~ guard_across_await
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
