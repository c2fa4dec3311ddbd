//! What another thread can do to locked data.

use crate::support::markers::assert_marked;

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
fn a_generic_list_is_one_lock_for_each_field_that_holds_it() {
    let text = |emptied, marker| {
        format!(
            "struct Log<T> {{ items: std::sync::Mutex<Vec<T>> }}
            impl<T> Log<T> {{ fn reset(&self) {{ self.items.lock().unwrap().clear(); }} }}
            pub struct Deal {{ prices: Log<u32>, notes: Log<String> }}
            impl Deal {{
                pub fn clear(&self) {{ self.{emptied}.reset(); }}
                pub fn first(&self) -> u32 {{
                    if self.prices.items.lock().unwrap().is_empty() {{ return 0; }}
                    self.prices.items.lock().unwrap()[0] {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("notes", ""));
    assert_marked(&text("prices", "//~ check_then_act"));
}

#[test]
fn a_child_that_locks_its_parent_closes_the_cycle_of_a_tree() {
    let text = |list, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Node {{
                size: Mutex<usize>,
                children: Mutex<Vec<Arc<Node>>>,
                parent: Arc<Node>,
            }}
            pub fn reset(node: &Node) {{
                for child in node.children.lock().unwrap().iter() {{
                    *child.size.lock().unwrap() = 0;
                }}
            }}
            pub fn sum(node: &Node) -> usize {{
                node.children.lock().unwrap().iter().map(|it| *it.size.lock().unwrap()).sum()
            }}
            pub fn recount(node: &Node) {{
                let mut size = node.size.lock().unwrap();
                *size = {list}.lock().unwrap().len(); {marker}
            }}"
        )
    };
    assert_marked(&text("node.children", ""));
    assert_marked(&text("node.parent.children", "//~ lock_order"));
}

#[test]
fn a_second_look_counts_if_one_of_its_outcomes_turns_away() {
    let text = |second_look, marker| {
        format!(
            "use std::collections::HashMap;
            use std::sync::{{Arc, Mutex, Weak}};
            type Pool = Arc<Mutex<Vec<u8>>>;
            pub fn pool(pools: &Mutex<HashMap<u8, Weak<Mutex<Vec<u8>>>>>, id: u8) -> Pool {{
                if let Some(live) = pools.lock().unwrap().get(&id).and_then(Weak::upgrade) {{
                    return live;
                }}
                let mut known = pools.lock().unwrap();
                if let Some(weak) = known.get(&id) {{
                    if let Some(live) = weak.upgrade() {{ {second_look} }}
                }}
                let made = Arc::new(Mutex::new(Vec::new()));
                known.insert(id, Arc::downgrade(&made)); {marker}
                made
            }}"
        )
    };
    assert_marked(&text("return live;", ""));
    assert_marked(&text("drop(live);", "//~ check_then_act"));
}

#[test]
fn a_list_of_keys_that_has_some_shows_no_entry_to_be_missing() {
    let text = |test, marker| {
        format!(
            "use std::collections::HashMap;
            use std::sync::{{Mutex, mpsc::Sender}};
            pub struct Hub(Mutex<HashMap<u8, Sender<u8>>>);
            impl Hub {{
                fn ids(&self) -> Vec<u8> {{
                    self.0.lock().unwrap().keys().copied().collect()
                }}
                pub fn seat(&self, id: u8, peer: Sender<u8>) {{
                    let ids = self.ids();
                    if {test} {{ return; }}
                    self.0.lock().unwrap().insert(id, peer); {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("ids.is_empty()", ""));
    assert_marked(&text("ids.contains(&id)", "//~ check_then_act"));
}

#[test]
fn a_worker_removes_through_the_handle_that_the_constructor_gave_it() {
    let text = |work, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Farm {{ frames: Arc<Mutex<Vec<u32>>> }}
            impl Farm {{
                pub fn start(frames: Vec<u32>) -> Self {{
                    let frames = Arc::new(Mutex::new(frames));
                    let shared = Arc::clone(&frames);
                    std::thread::spawn(move || loop {{ shared.lock().unwrap().{work}; }});
                    Self {{ frames }}
                }}
                pub fn first(&self) -> u32 {{
                    if self.frames.lock().unwrap().is_empty() {{ return 0; }}
                    self.frames.lock().unwrap()[0] {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("push(1)", ""));
    assert_marked(&text("pop()", "//~ check_then_act"));
}

#[test]
fn a_lock_that_a_callee_makes_is_held_by_nobody_else() {
    let text = |port, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Port {{ state: Mutex<u32> }}
            pub struct Slot {{ port: Arc<Port>, value: Mutex<u32> }}
            impl Slot {{
                fn open(&self) -> Arc<Port> {{
                    let port = {port};
                    *port.state.lock().unwrap() = 1;
                    port
                }}
                pub fn into_port(&self) -> Arc<Port> {{
                    let _value = self.value.lock().unwrap();
                    self.open() {marker}
                }}
                pub fn fail(&self) {{
                    let _both = (self.port.state.lock(), self.value.lock());
                }}
                pub fn close(&self) {{
                    let _both = (self.port.state.lock(), self.value.lock());
                }}
            }}"
        )
    };
    assert_marked(&text("Arc::new(Port { state: Mutex::new(0) })", ""));
    assert_marked(&text("Arc::clone(&self.port)", "//~ lock_order"));
}

#[test]
fn a_send_is_not_expected_to_hang_in_a_channel_with_room_for_all_or_in_a_select() {
    let text = |capacity, wake, marker| {
        format!(
            "use std::sync::Arc;
            use tokio::sync::{{Mutex, mpsc}};
            async fn wake(keys: &mpsc::Sender<u32>) {{ let _ = keys.send(1).await; }}
            pub async fn watch(keys: &[u32], seen: Arc<Mutex<u32>>) {{
                let (sender, mut woken) = mpsc::channel({capacity});
                let shared = Arc::clone(&seen);
                tokio::spawn(async move {{
                    while woken.recv().await.is_some() {{ *shared.lock().await += 1; }}
                }});
                let _seen = seen.lock().await;
                for _ in keys {{ {wake} }} {marker}
            }}"
        )
    };
    let in_select = "tokio::select! { _ = wake(&sender) => {} _ = tokio::task::yield_now() => {} }";
    assert_marked(&text("keys.len()", "wake(&sender).await;", "//~pedantic wait_under_lock"));
    assert_marked(&text("4", in_select, ""));
    assert_marked(&text("4", "wake(&sender).await;", "//~ wait_under_lock"));
}

#[test]
fn the_sender_for_a_reply_is_followed_through_a_message_without_a_name() {
    let text = |work, marker| {
        format!(
            "use std::sync::Arc;
            use tokio::sync::{{Mutex, mpsc, oneshot}};
            type Request = (u32, oneshot::Sender<u32>);
            pub struct Table {{ rows: Arc<Mutex<u32>>, requests: mpsc::UnboundedSender<Request> }}
            async fn serve(rows: Arc<Mutex<u32>>, mut inbox: mpsc::UnboundedReceiver<Request>) {{
                while let Some((key, reply)) = inbox.recv().await {{ {work} }}
            }}
            impl Table {{
                pub fn open() -> Self {{
                    let (rows, (requests, inbox)) = (Arc::default(), mpsc::unbounded_channel());
                    tokio::spawn(serve(Arc::clone(&rows), inbox));
                    Self {{ rows, requests }}
                }}
                pub async fn get(&self) {{
                    let _rows = self.rows.lock().await;
                    let (reply, answer) = oneshot::channel();
                    let _ = self.requests.send((1, reply));
                    let _ = answer.await; {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("reply.send(key); *rows.lock().await += 1;", ""));
    assert_marked(&text("*rows.lock().await += 1; reply.send(key);", "//~ wait_under_lock"));
}

#[test]
fn two_handles_of_one_generic_wrapper_lead_to_one_lock() {
    let text = |users, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Table<T> {{ rows: Mutex<T> }}
            pub struct Directory {{ users: Arc<Table<u32>>, teams: Arc<Table<u64>> }}
            pub struct Pruner {{ people: Arc<Table<u32>>, groups: Arc<Table<u64>> }}
            fn table<T>(rows: T) -> Arc<Table<T>> {{ Arc::new(Table {{ rows: Mutex::new(rows) }}) }}
            pub fn open() -> (Directory, Pruner) {{
                let (users, teams) = (table(0), table(0));
                let pruner = Pruner {{ people: {users}, groups: teams.clone() }};
                (Directory {{ users, teams }}, pruner)
            }}
            pub fn enrol(all: &Directory) {{
                let _ = (all.users.rows.lock(), all.teams.rows.lock());
            }}
            pub fn count(all: &Directory) {{
                let _ = (all.users.rows.lock(), all.teams.rows.lock());
            }}
            pub fn prune(all: &Pruner) {{
                let _ = (all.groups.rows.lock(), all.people.rows.lock()); {marker}
            }}"
        )
    };
    assert_marked(&text("table(1)", ""));
    assert_marked(&text("users.clone()", "//~ lock_order"));
}

#[test]
fn an_assertion_is_no_check_and_hides_none() {
    let text = |check, marker| {
        format!(
            "pub fn last(jobs: &std::sync::Mutex<Vec<u32>>) -> u32 {{
                {check}
                debug_assert!(!jobs.lock().unwrap().is_empty());
                jobs.lock().unwrap().pop().unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("", ""));
    assert_marked(&text("if jobs.lock().unwrap().is_empty() { return 0; }", "//~ check_then_act"));
}

#[test]
fn the_one_message_of_a_method_that_uses_up_its_value_finds_room() {
    let text = |receiver, sender, marker| {
        format!(
            "use std::sync::Arc;
            use tokio::sync::{{Mutex, mpsc}};
            pub struct Task {{ stop: mpsc::Sender<()>, count: Arc<Mutex<u32>> }}
            impl Task {{
                pub fn start() -> Self {{
                    let ((stop, mut stopped), count) = (mpsc::channel(1), Arc::new(Mutex::new(0)));
                    let shared = Arc::clone(&count);
                    tokio::spawn(async move {{
                        while stopped.recv().await.is_some() {{ *shared.lock().await += 1; }}
                    }});
                    Self {{ stop: {sender}, count }}
                }}
                pub async fn stop({receiver}) {{
                    let _count = self.count.lock().await;
                    self.stop.send(()).await.unwrap(); {marker} wait_under_lock
                }}
            }}"
        )
    };
    assert_marked(&text("self", "stop", "//~pedantic"));
    assert_marked(&text("self", "stop.clone()", "//~"));
    assert_marked(&text("&self", "stop", "//~"));
}

#[test]
fn two_orders_in_the_loop_of_one_thread_need_a_second_such_thread() {
    let text = |start, run, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Store {{ blocks: Mutex<u32>, index: Mutex<u32> }}
            fn serve(store: &Store) {{
                loop {{
                    drop((store.blocks.lock(), store.index.lock())); {marker} lock_order
                    drop((store.index.lock(), store.blocks.lock()));
                }}
            }}
            fn start(store: &Arc<Store>) {{
                {start} {{ let store = store.clone(); std::thread::spawn(move || serve(&store)); }}
            }}
            pub fn run(store: &Arc<Store>, shards: &[Arc<Store>]) {{ {run} {{ start(store) }} }}"
        )
    };
    assert_marked(&text("", "", "//~pedantic"));
    assert_marked(&text("for _ in 0..4", "", "//~"));
    assert_marked(&text("", "for _ in 0..4", "//~"));
    assert_marked(&text("", "for store in shards", "//~pedantic"));
}

#[test]
fn a_writer_that_a_generic_wrapper_starts_outlives_the_call() {
    let text = |followed, marker| {
        format!(
            "use std::sync::{{Arc, RwLock}};
            struct Live<T>(Arc<RwLock<T>>);
            impl<T: Default + Send + Sync + 'static> Live<T> {{
                fn follow(&self) {{
                    let cell = self.0.clone();
                    std::thread::spawn(move || loop {{ *cell.write().unwrap() = T::default(); }});
                }}
            }}
            pub struct Gate {{ limit: Live<u32>, name: Live<String> }}
            impl Gate {{
                pub fn watch(&mut self) {{ self.{followed}.follow(); }}
                pub fn twice(&self) -> u32 {{
                    let first = self.limit.0.read().unwrap();
                    *first + *self.limit.0.read().unwrap() {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("limit", "//~ double_lock"));
    assert_marked(&text("name", ""));
}

#[test]
fn a_reply_sender_is_followed_through_a_loop_over_the_inbox() {
    assert_marked(
        "use std::sync::{Arc, Mutex, Weak, mpsc};
        pub struct Rows { all: Arc<Mutex<u32>>, asks: mpsc::Sender<mpsc::Sender<u32>> }
        fn serve(all: Weak<Mutex<u32>>, inbox: mpsc::Receiver<mpsc::Sender<u32>>) {
            for reply in inbox {
                let Some(all) = all.upgrade() else { return };
                let _ = reply.send(*all.lock().unwrap());
            }
        }
        impl Rows {
            pub fn start() -> Self {
                let all = Arc::new(Mutex::new(0));
                let (asks, inbox) = mpsc::channel();
                let weak = Arc::downgrade(&all);
                std::thread::spawn(move || serve(weak, inbox));
                Self { all, asks }
            }
            pub fn sum(&self) -> u32 {
                let all = self.all.lock().unwrap();
                let (reply, answer) = mpsc::channel();
                self.asks.send(reply).unwrap();
                *all + answer.recv().unwrap() //~ wait_under_lock
            }
        }",
    );
}

#[test]
fn a_lock_that_only_main_writes_is_unlikely_to_be_written_between_two_reads() {
    let text = |receiver, repeat, marker| {
        format!(
            "static THEME: std::sync::RwLock<(u8, u8)> = std::sync::RwLock::new((0, 0));
            struct Panel;
            impl screen::Widget for Panel {{
                fn draw({receiver}) -> u8 {{
                    let theme = THEME.read().unwrap();
                    theme.0 + THEME.read().unwrap().1 {marker} double_lock
                }}
            }}
            fn main() {{
                {repeat} {{ *THEME.write().unwrap() = (1, 2); screen::show(Panel); }}
            }}"
        )
    };
    assert_marked(&text("&self", "", "//~pedantic"));
    assert_marked(&text("&self", "loop", "//~"));
    assert_marked(&text("self", "loop", "//~pedantic"));
}

#[test]
fn what_fills_a_list_in_place_leaves_its_length() {
    let text = |change, marker| {
        format!(
            "pub struct Pages {{ ages: std::sync::Mutex<Vec<u16>> }}
            impl Pages {{
                pub fn reset(&self) {{ self.ages.lock().unwrap().{change}; }}
                pub fn last(&self) -> u16 {{
                    let last = self.ages.lock().unwrap().len() - 1;
                    self.ages.lock().unwrap()[last] {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("fill(0)", ""));
    assert_marked(&text("truncate(1)", "//~ check_then_act"));
}

#[test]
fn a_change_inside_an_entry_fills_no_empty_one() {
    let text = |change, marker| {
        format!(
            "use std::sync::{{Arc, Mutex, mpsc}};
            pub struct Pad {{ ticks: u32, out: mpsc::Sender<u8> }}
            pub fn serve(out: mpsc::Sender<u8>) {{
                let pad = Arc::new(Mutex::new(None::<Pad>));
                let (timed, other) = (Arc::clone(&pad), out.clone());
                std::thread::spawn(move || {{
                    let mut slot = timed.lock().unwrap();
                    {change}
                }});
                if pad.lock().unwrap().is_none() {{
                    *pad.lock().unwrap() = Some(Pad {{ ticks: 0, out }}); {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("if let Some(pad) = slot.as_mut() { pad.ticks = 1; }", ""));
    assert_marked(&text("*slot = Some(Pad { ticks: 1, out: other });", "//~ check_then_act"));
}

#[test]
fn what_is_taken_out_and_seen_to_is_not_lost() {
    let text = |first, marker| {
        format!(
            "use std::sync::{{Mutex, mpsc::Sender}};
            pub fn renew(slot: &Mutex<Option<Sender<u8>>>, new: Sender<u8>) {{
                if slot.lock().unwrap().is_some() {{ return; }}
                let mut slot = slot.lock().unwrap();
                {first}
                *slot = Some(new); {marker}
            }}"
        )
    };
    assert_marked(&text("if let Some(old) = slot.take() { let _ = old.send(0); }", ""));
    assert_marked(&text("", "//~ check_then_act"));
}

#[test]
fn a_limit_on_some_entries_is_no_test_of_a_key() {
    let text = |limit, marker| {
        format!(
            "use std::sync::{{Mutex, mpsc::Sender}};
            type Peers = std::collections::HashMap<u8, Sender<u8>>;
            pub fn join(peers: &Mutex<Peers>, id: u8, peer: Sender<u8>) {{
                let alike = peers.lock().unwrap().keys().filter(|it| **it == id).count();
                if alike > {limit} {{ return; }}
                peers.lock().unwrap().insert(id, peer); {marker}
            }}"
        )
    };
    assert_marked(&text("5", ""));
    assert_marked(&text("0", "//~ check_then_act"));
}

#[test]
fn what_only_a_once_runs_has_no_second_run_beside_it() {
    let program = |start, marker| {
        format!(
            "use std::sync::{{Mutex, Once}};
            pub struct Client {{ once: Once, starts: Mutex<u32> }}
            impl Client {{
                fn boot(&self) {{
                    let before = *self.starts.lock().unwrap();
                    *self.starts.lock().unwrap() = before + 1; {marker}
                }}
                pub fn start(&self) {{ {start} }}
            }}"
        )
    };
    assert_marked(&program("self.once.call_once(|| self.boot())", ""));
    assert_marked(&program("self.once.call_once(|| ()); self.boot()", "//~ check_then_act"));
    let of_all = "static STARTS: Mutex<u32> = Mutex::new(0);";
    let each_once = program("self.once.call_once(|| self.boot())", "//~ check_then_act");
    assert_marked(&(each_once.replace("self.starts", "STARTS") + of_all));
}

#[test]
fn a_handle_that_a_derived_default_makes_for_one_task_is_that_tasks_own() {
    let program = |window, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            #[derive(Clone, Default)]
            struct Window(Arc<Mutex<u64>>);
            fn account(window: &Window) {{
                let used = *window.0.lock().unwrap();
                *window.0.lock().unwrap() = used + 1; {marker}
            }}
            pub struct Acceptor {{ window: Window }}
            impl Acceptor {{
                pub fn accept(&self) {{
                    let window = {window};
                    std::thread::spawn(move || account(&window));
                }}
            }}"
        )
    };
    assert_marked(&program("Window::default()", ""));
    assert_marked(&program("self.window.clone()", "//~ check_then_act"));
}

#[test]
fn only_its_own_crate_calls_the_method_of_a_private_trait() {
    let program = |visibility, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            {visibility} trait Step {{ fn run(&self, warnings: &Mutex<u32>); }}
            {visibility} struct Load;
            impl Step for Load {{
                fn run(&self, warnings: &Mutex<u32>) {{
                    let before = *warnings.lock().unwrap();
                    *warnings.lock().unwrap() = before + 1; {marker}
                }}
            }}
            pub fn import() {{
                let warnings = Arc::new(Mutex::new(0));
                std::thread::spawn(move || Load.run(&warnings));
            }}"
        )
    };
    assert_marked(&program("pub(crate)", ""));
    assert_marked(&program("pub", "//~ check_then_act"));
}

#[test]
fn a_hand_written_lock_that_no_second_thread_can_have_has_no_order() {
    let program = |sharing, marker| {
        format!(
            "use std::cell::{{Cell, UnsafeCell}};
            pub struct Lock<T>(Cell<bool>, UnsafeCell<T>);
            {sharing}
            pub struct Guard<'a, T>(&'a Lock<T>);
            impl<T> Lock<T> {{ pub fn lock(&self) -> Guard<'_, T> {{ Guard(self) }} }}
            impl<T> std::ops::Deref for Guard<'_, T> {{
                type Target = T;
                fn deref(&self) -> &T {{ unsafe {{ &*self.0.1.get() }} }}
            }}
            impl<T> std::ops::DerefMut for Guard<'_, T> {{
                fn deref_mut(&mut self) -> &mut T {{ unsafe {{ &mut *self.0.1.get() }} }}
            }}
            impl<T> Drop for Guard<'_, T> {{ fn drop(&mut self) {{ self.0.0.set(false) }} }}
            pub struct Desk {{ seats: Lock<u32>, popups: Lock<u32> }}
            pub fn a(desk: &Desk) {{ let _both = (desk.seats.lock(), desk.popups.lock()); }}
            pub fn b(desk: &Desk) {{ let _both = (desk.seats.lock(), desk.popups.lock()); }}
            pub fn c(desk: &Desk) {{
                let _both = (desk.popups.lock(), desk.seats.lock()); {marker}
            }}"
        )
    };
    assert_marked(&program("", ""));
    assert_marked(&program("unsafe impl<T> Sync for Lock<T> {}", "//~ lock_order"));
}

#[test]
fn one_closure_may_choose_an_order_and_two_tasks_do_not() {
    let text = |body| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub fn splice(to: Arc<Mutex<u8>>, from: Arc<Mutex<u8>>) {{ {body} }}"
        )
    };
    assert_marked(&text(
        "vendor::defer(Box::new(move || {
            let _both = match Arc::as_ptr(&to) < Arc::as_ptr(&from) {
                true => (to.lock(), from.lock()),
                false => (from.lock(), to.lock()),
            };
        }));",
    ));
    assert_marked(&text(
        "let (back, forth) = (to.clone(), from.clone());
        std::thread::spawn(move || drop((to.lock(), from.lock()))); //~ lock_order
        std::thread::spawn(move || drop((forth.lock(), back.lock())));",
    ));
}

#[test]
fn a_helper_that_returns_a_guard_ties_no_two_locks_together() {
    let text = |other, marker| {
        format!(
            "use std::sync::{{Arc, RwLock, RwLockWriteGuard, mpsc::Receiver}};
            fn write<T>(lock: &RwLock<T>) -> RwLockWriteGuard<'_, T> {{ lock.write().unwrap() }}
            pub struct Tally {{ sum: Arc<RwLock<u8>>, limit: RwLock<u8> }}
            impl Tally {{
                pub fn new(steps: Receiver<u8>) -> Self {{
                    let sum = Arc::new(RwLock::new(0));
                    let own = Arc::clone(&sum);
                    std::thread::spawn(move || add_up(steps, own));
                    Self {{ sum, limit: RwLock::new(9) }}
                }}
                pub fn reset(&self) {{ *write(&self.{other}) = 0; }}
            }}
            fn add_up(steps: Receiver<u8>, sum: Arc<RwLock<u8>>) {{
                for step in steps {{
                    let before = *sum.read().unwrap();
                    *write(&sum) = before + step; {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("limit", ""));
    assert_marked(&text("sum", "//~ check_then_act"));
}

#[test]
fn the_joins_that_end_a_task() {
    let text = |steps: &str, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            #[derive(Default)]
            struct Books {{ sold: Mutex<u8>, kept: Mutex<u8> }}
            impl Books {{
                fn sell(&self) {{ let _both = (self.sold.lock(), self.kept.lock()); }} {marker}
                fn count(&self) {{ let _both = (self.kept.lock(), self.sold.lock()); }}
            }}
            pub async fn run() {{
                let books = Arc::new(Books::default());
                {steps}
                books.count();
            }}"
        )
        .replace("SELL", "{ let own = books.clone(); move || own.sell() }")
    };
    for ended in [
        "std::thread::Builder::new().spawn(SELL).unwrap().join().unwrap();",
        "let task = tokio::task::spawn_blocking(SELL); tokio::join!(task, vendor::rest());",
        "for _ in 0..3 { std::thread::spawn(SELL).join().unwrap(); books.count(); }",
    ] {
        assert_marked(&text(ended, ""));
    }
    for running in [
        "let task = tokio::task::spawn_blocking(SELL); tokio::join!(task, async { books.count() });",
        "let task = tokio::task::spawn_blocking(SELL); tokio::try_join!(task, vendor::rest());",
        "for _ in 0..3 { let it = std::thread::spawn(SELL); if vendor::late() { break } it.join(); }",
        "for _ in 0..3 { let it = std::thread::spawn(SELL); books.count(); it.join(); }",
    ] {
        assert_marked(&text(running, "//~ lock_order"));
    }
}

#[test]
fn data_that_is_made_anew_from_an_earlier_read_is_written_back() {
    let lost = "//~ check_then_act";
    for (data, made, marker) in [
        ("Vec<u32>", "old.into_iter().filter(|it| *it > 1).collect()", lost),
        ("Vec<u32>", "old.into_iter().collect()", ""),
        ("Size", "Size { width: 1, ..old }", lost),
        ("Size", "Size { width: 1, height: 2 }", ""),
    ] {
        assert_marked(&format!(
            "#[derive(Clone)]
            pub struct Size {{ width: u32, height: u32 }}
            pub fn renew(data: &std::sync::Mutex<{data}>) {{
                let old = data.lock().unwrap().clone();
                let new: {data} = {made};
                *data.lock().unwrap() = new; {marker}
            }}"
        ));
    }
}

#[test]
fn a_lookup_is_relied_on_through_whatever_keeps_its_outcome() {
    for adaptor in ["cloned()", "copied()", "map(|it| it + 1)", "as_deref().copied()"] {
        assert_marked(&format!(
            "pub struct Seats(std::sync::Mutex<std::collections::HashMap<u32, u32>>);
            impl Seats {{
                pub fn leave(&self, id: u32) {{ self.0.lock().unwrap().remove(&id); }}
                pub fn seat(&self, id: u32) -> u32 {{
                    if !self.0.lock().unwrap().contains_key(&id) {{ return 0; }}
                    self.0.lock().unwrap().get(&id).{adaptor}.unwrap() //~ check_then_act
                }}
            }}"
        ));
    }
}

#[test]
fn a_lock_in_the_data_of_an_owned_lock_is_owned_too() {
    let text = |receiver, marker| {
        format!(
            "use std::sync::{{Mutex, RwLock}};
            struct Team {{ members: Mutex<Vec<u32>> }}
            pub struct League {{ teams: RwLock<Vec<Team>> }}
            impl League {{
                pub fn enrol({receiver}, id: u32) {{ self.add_to_all(id) }}
                fn add_to_all(&self, id: u32) {{
                    for team in self.teams.read().unwrap().iter() {{
                        let mut members = team.members.lock().unwrap().clone();
                        members.push(id);
                        *team.members.lock().unwrap() = members; {marker}
                    }}
                }}
            }}"
        )
    };
    assert_marked(&text("&mut self", ""));
    assert_marked(&text("&self", "//~ write_under_read_lock"));
}

#[test]
fn a_map_inside_a_map_of_ones_own_has_no_other_user() {
    assert_marked(
        "use dashmap::DashMap;
        type Hosts = DashMap<String, DashMap<String, u16>>;
        fn copy_of(hosts: &Hosts) -> Hosts {
            let copy: Hosts = DashMap::new();
            for host in hosts.iter() {
                copy.insert(host.key().clone(), host.value().clone());
            }
            copy
        }
        pub async fn probe(hosts: &Hosts) {
            let copy = copy_of(hosts);
            for host in copy.iter() {
                for path in host.value().iter() {
                    net::probe(*path.value()).await;
                }
            }
        }",
    );
    assert_marked(
        "use dashmap::DashMap;
        use std::sync::Arc;
        type Hosts = DashMap<String, Arc<DashMap<String, u16>>>;
        fn copy_of(hosts: &Hosts) -> Hosts {
            let copy: Hosts = DashMap::new();
            for host in hosts.iter() {
                copy.insert(host.key().clone(), host.value().clone());
            }
            copy
        }
        pub async fn probe(hosts: &Hosts) {
            let copy = copy_of(hosts);
            for host in copy.iter() {
                for path in host.value().iter() {
                    net::probe(*path.value()).await; //~ guard_across_await
                }
            }
        }",
    );
}

#[test]
fn an_atomic_cell_across_an_await_is_only_pedantic() {
    assert_marked(
        "pub async fn render(hooks: &atomic_refcell::AtomicRefCell<Vec<u8>>) {
            let hooks = hooks.borrow();
            outside::run(&hooks).await; //~pedantic guard_across_await
        }",
    );
}
