//! Where a guard ends, and which call takes its lock again.

use crate::support::check::findings;
use crate::support::markers::assert_marked;
use crate::support::sources::Sources;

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
fn a_condition_variable_releases_a_guard_that_has_been_through_a_helper() {
    assert_marked(
        "use std::sync::{Condvar, Mutex, PoisonError};
        fn unpoison<T>(it: Result<T, PoisonError<T>>) -> T {
            it.unwrap_or_else(PoisonError::into_inner)
        }
        pub fn fire(done: &Mutex<bool>, changed: &Condvar) {
            *unpoison(done.lock()) = true;
            changed.notify_one();
        }
        pub fn wait(done: &Mutex<bool>, changed: &Condvar) {
            let mut is_done = unpoison(done.lock());
            while !*is_done { is_done = unpoison(changed.wait(is_done)); }
        }",
    );
}

#[test]
fn an_entry_that_was_found_ends_with_the_pattern_that_takes_it() {
    let text = |found, marker| {
        format!(
            "pub async fn replace(lenses: &dashmap::DashMap<u32, u32>) {{
                let old = lenses.iter().find(|it| *it.value() == 1);
                if let Some(old) = {found} {{ println!(\"{{}}\", old.key()); }}
                tokio::task::yield_now().await; {marker}
            }}"
        )
    };
    assert_marked(&text("old", ""));
    assert_marked(&text("&old", "//~ guard_across_await"));
}

#[test]
fn a_lock_that_is_made_in_a_literal_is_not_shared_by_calling_its_methods() {
    let text = |start, marker| {
        format!(
            "use std::sync::{{Arc, Mutex, MutexGuard}};
            #[derive(Clone)]
            pub struct Chain {{ blocks: Arc<Mutex<u32>>, tree: Arc<Mutex<u32>> }}
            impl Chain {{
                pub fn new(tree: Arc<Mutex<u32>>) -> Self {{
                    let chain = Chain {{ blocks: Arc::new(Mutex::new(0)), tree }};
                    {start}
                    let mut tree = chain.tree();
                    *tree = *chain.blocks();
                    drop(tree);
                    chain
                }}
                fn tree(&self) -> MutexGuard<'_, u32> {{ self.tree.lock().unwrap() }}
                fn blocks(&self) -> MutexGuard<'_, u32> {{ self.blocks.lock().unwrap() }}
                pub fn start(&self) {{
                    let chain = self.clone();
                    std::thread::spawn(move || {{
                        let _blocks = chain.blocks();
                        let _tree = chain.tree(); {marker}
                    }});
                }}
            }}"
        )
    };
    assert_marked(&text("", ""));
    assert_marked(&text("chain.start();", "//~ lock_order"));
}

#[test]
fn an_import_from_out_of_view_hides_a_function_around_its_block() {
    let text = |import, marker| {
        format!(
            "static READY: std::sync::Once = std::sync::Once::new();
            pub fn probe() {{
                READY.call_once(|| {{
                    {import}
                    probe(); {marker}
                }});
            }}"
        )
    };
    assert_marked(&text("use crate::bindings::probe;", ""));
    assert_marked(&text("", "//~ double_lock"));
}

#[test]
fn an_imported_module_does_not_hide_a_function_of_its_name() {
    assert_marked(
        "use console::screen::{self, Mode};
        static SCREEN: std::sync::Mutex<u32> = std::sync::Mutex::new(0);
        fn screen() -> u32 { *SCREEN.lock().unwrap() }
        pub fn draw() -> u32 {
            let _screen = SCREEN.lock().unwrap();
            screen() //~ double_lock
        }",
    );
}

#[test]
fn an_arm_for_failures_of_two_layers_has_no_guard() {
    let text = |found, marker| {
        format!(
            "use std::cell::{{RefCell, RefMut}};
            fn open(cell: &RefCell<u8>, is_on: bool) -> Result<Option<RefMut<'_, u8>>, ()> {{
                Ok(if is_on {{ Some(cell.borrow_mut()) }} else {{ None }})
            }}
            pub fn read(cell: &RefCell<u8>, is_on: bool) -> u8 {{
                match open(cell, is_on) {{
                    {found} => 1,
                    _ => *cell.borrow(), {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("Ok(Some(_))", ""));
    assert_marked(&text("Ok(None)", "//~ double_lock"));
}

#[test]
fn a_send_without_a_bound_does_not_suspend() {
    let text = |channel, marker| {
        format!(
            "pub async fn tell(count: &std::sync::Mutex<u8>) {{
                let (outbox, _inbox) = async_channel::{channel};
                let count = count.lock().unwrap();
                let _ = outbox.send(*count).await; {marker}
            }}"
        )
    };
    let check = |text: String| {
        let sources = crate::libraries::library_using("async_channel", &text);
        crate::support::markers::assert_markers(&sources, &Default::default(), true);
    };
    check(text("unbounded()", ""));
    check(text("bounded(1)", "//~ guard_across_await"));
}

#[test]
fn a_flag_that_a_filter_has_asked_can_still_be_false() {
    assert_marked(
        "pub fn count(total: &std::sync::Mutex<usize>, all: &[u8], is_on: bool) {
            let mut first = total.lock().unwrap();
            *first = all.iter().filter(|_| is_on).count();
            if !is_on {
                *total.lock().unwrap() = 0; //~ double_lock
            }
        }",
    );
}

#[test]
fn handlers_of_one_task_meet_only_at_an_await_or_through_a_spawn() {
    let text = |name, lock, second: &str, marker| {
        format!(
            "use {lock};
            pub struct Backend {{ files: Mutex<u32>, names: Mutex<u32> }}
            impl Backend {{
                fn index(&self) {{
                    let _files = self.files.lock();
                    let _names = self.names.lock();
                }}
                fn look_up(&self) {{
                    let _names = self.names.lock();
                    let _files = self.files.lock(); {marker}
                }}
            }}
            impl tower_lsp::{name} for Backend {{
                async fn did_open(&self) {{ self.index(); self.index(); }}
                async fn hover(&self) {{ {second} }}
            }}"
        )
    };
    let (lock, found) = ("parking_lot::Mutex", "//~ lock_order");
    let spawned = "std::thread::scope(|it| { it.spawn(|| self.look_up()); self.index(); });";
    assert_marked(&text("LanguageServer", lock, "self.look_up()", ""));
    assert_marked(&text("LanguageServer", lock, spawned, found));
    assert_marked(&text("Service", lock, "self.look_up()", found));
    assert_marked(
        "pub struct Backend { files: tokio::sync::Mutex<u32>, names: tokio::sync::Mutex<u32> }
        impl tower_lsp::LanguageServer for Backend {
            async fn did_open(&self) {
                let _files = self.files.lock().await;
                let _names = self.names.lock().await;
            }
            async fn hover(&self) {
                let _names = self.names.lock().await;
                let _files = self.files.lock().await; //~ lock_order
            }
        }",
    );
}

#[test]
fn a_closure_from_a_fixed_table_is_no_callers() {
    let text = |table: &str, get, marker| {
        format!(
            "use std::sync::{{LazyLock, Mutex}};
            type Step = Box<dyn Fn(&Panel) + Send + Sync>;
            fn blink(_: &Panel) {{}}
            {table}
            pub struct Panel {{ count: Mutex<u32> }}
            impl Panel {{
                pub fn count(&self) -> u32 {{ *self.count.lock().unwrap() }}
                pub fn press(&self, key: usize) {{
                    let _count = self.count.lock().unwrap();
                    let step = &{get}[key];
                    step(self); {marker}
                }}
            }}"
        )
    };
    let fixed = "static STEPS: LazyLock<Vec<Step>> = LazyLock::new(|| vec![Box::new(blink)]);";
    let open = "pub static STEPS: LazyLock<Mutex<Vec<Step>>> = LazyLock::new(Mutex::default);";
    assert_marked(&text(fixed, "STEPS", ""));
    assert_marked(&text(open, "STEPS.lock().unwrap()", "//~ callback_under_lock"));
}

#[test]
fn a_handler_of_one_task_is_suspended_by_an_await_of_an_earlier_round() {
    assert_marked(
        "pub struct Backend { open: std::sync::Mutex<std::collections::HashMap<u32, u32>> }
        impl tower_lsp::LanguageServer for Backend {
            async fn did_close(&self, id: u32) { self.open.lock().unwrap().remove(&id); }
            async fn hover(&self, id: u32, parts: Vec<u32>) {
                if !self.open.lock().unwrap().contains_key(&id) { return; }
                for part in parts {
                    *self.open.lock().unwrap().get_mut(&id).unwrap() += part; //~ check_then_act
                    tokio::task::yield_now().await;
                }
            }
        }",
    );
}

#[test]
fn a_semaphore_for_a_path_is_replaced_by_a_second_insert() {
    assert_marked(
        "use std::{collections::HashMap, path::{Path, PathBuf}, sync::{Arc, RwLock}};
        use tokio::sync::Semaphore;
        pub struct Gates(RwLock<HashMap<PathBuf, Arc<Semaphore>>>);
        impl Gates {
            pub fn of(&self, path: &Path) -> Arc<Semaphore> {
                if let Some(gate) = self.0.read().unwrap().get(path) { return gate.clone(); }
                let gate = Arc::new(Semaphore::new(1));
                let mut all = self.0.write().unwrap();
                all.insert(path.to_path_buf(), gate.clone()); //~ check_then_act
                gate
            }
        }",
    );
}

#[test]
fn no_fix_moves_a_callback_along_with_its_guard() {
    let has_fix = |header| {
        let found = findings(&Sources::library(
            2024,
            &format!(
                "pub struct Tree {{ size: std::cell::RefCell<u8> }}
                impl Tree {{
                    pub fn grow(&self) {{ *self.size.borrow_mut() += 1; }}
                    pub fn visit(&self, each: impl Fn(u8, &Tree) -> bool) {{
                        match {header} {{ true => {{}} false => drop(each(0, self)) }}
                    }}
                }}"
            ),
        ));
        found[0].finding.suggestion.is_some()
    };
    assert!(has_fix("*self.size.borrow() > 1"));
    assert!(!has_fix("each(vendor::peek(&mut self.size.borrow_mut()), self)"));
}

#[test]
fn a_handler_that_is_cloned_out_needs_no_guard() {
    let text = |copy, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Bus {{ handlers: Mutex<Vec<Arc<dyn Fn(u8)>>> }}
            impl Bus {{
                pub fn listen(&self, it: Arc<dyn Fn(u8)>) {{ self.handlers.lock().unwrap().push(it) }}
                pub fn greet(&self) {{
                    let handlers = self.handlers.lock().unwrap();
                    let Some(newest) = handlers.last(){copy} else {{ return }};
                    newest(1); {marker}
                }}
            }}"
        )
    };
    assert_marked(&text(".cloned()", "//~ callback_under_lock"));
    assert_marked(&text("", "//~pedantic callback_under_lock"));
}

#[test]
fn the_items_of_a_stream_have_their_type() {
    let text = |stream| {
        format!(
            "use std::{{pin::Pin, sync::{{Arc, Mutex}}}};
            use futures::stream::{{BoxStream, Stream, StreamExt}};
            pub struct Peer(Mutex<u8>);
            impl Peer {{ fn size(&self) -> u8 {{ *self.0.lock().unwrap() }} }}
            pub async fn serve(mut peers: {stream}) {{
                while let Some(peer) = peers.next().await {{
                    let mut size = peer.0.lock().unwrap();
                    *size += peer.size(); //~ double_lock
                }}
            }}"
        )
    };
    assert_marked(&text("BoxStream<'static, Arc<Peer>>"));
    assert_marked(&text("impl Stream<Item = Arc<Peer>> + Unpin"));
    assert_marked(&text("Pin<Box<dyn Stream<Item = Arc<Peer>> + Send>>"));
    assert_marked(&text("tokio_stream::wrappers::ReceiverStream<Arc<Peer>>"));
}

#[test]
fn a_destructor_that_drop_runs_is_shown_at_that_call() {
    assert_marked(
        "pub struct Ticket<'a>(&'a std::sync::Mutex<u32>);
        impl Drop for Ticket<'_> { fn drop(&mut self) { *self.0.lock().unwrap() -= 1; } }
        pub fn leave(open: &std::sync::Mutex<u32>) {
            let ticket = Ticket(open);
            let _open = open.lock().unwrap();
            drop(ticket); //~ double_lock
        }",
    );
}

#[test]
fn a_lazy_static_that_is_forced_is_taken_to_be_ready() {
    for (start, marker) in
        [("", "//~ double_lock"), ("LazyLock::force(&SEED);", "//~pedantic double_lock")]
    {
        assert_marked(&format!(
            "use std::sync::{{LazyLock, Mutex}};
            static STATE: Mutex<u32> = Mutex::new(0);
            static SEED: LazyLock<u32> = LazyLock::new(|| *STATE.lock().unwrap());
            fn main() {{ {start} }}
            pub fn step() {{
                let mut state = STATE.lock().unwrap();
                *state += *SEED; {marker}
            }}"
        ));
    }
}

#[test]
fn two_handles_that_passed_through_an_assigned_field_may_be_two_cells() {
    for (old, marker) in [("self.page.clone().unwrap()", ""), ("new.clone()", "//~ double_lock")] {
        assert_marked(&format!(
            "use std::{{cell::RefCell, rc::Rc}};
            struct Turn {{ old: Rc<RefCell<u32>>, new: Rc<RefCell<u32>> }}
            impl Turn {{
                fn finish(&self) {{
                    let old = self.old.borrow_mut();
                    *self.new.borrow_mut() = *old; {marker}
                }}
            }}
            pub struct Book {{ page: Option<Rc<RefCell<u32>>> }}
            impl Book {{
                pub fn turn(&mut self) {{
                    let new = Rc::new(RefCell::new(0));
                    Turn {{ old: {old}, new: new.clone() }}.finish();
                    self.page = Some(new);
                }}
            }}"
        ));
    }
}

#[test]
fn a_helper_that_only_locks_its_argument_is_no_getter() {
    assert_marked(
        "use std::sync::{Mutex, MutexGuard};
        fn hold<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> { lock.lock().unwrap() }
        pub struct Menu { recent: Mutex<Vec<u32>> }
        impl Menu {
            pub fn title(&self) -> &'static str { hold(&self.recent).reverse(); \"Recent\" }
            pub fn recent_items(&self) -> Vec<u32> {
                let mut recent = hold(&self.recent);
                recent.rotate_left(1); //~ shared_sort
                recent.clone()
            }
        }",
    );
}

#[test]
fn the_relock_on_the_usual_path_outranks_one_for_poison() {
    assert_marked(
        "use std::sync::Mutex;
        static TEXTS: Mutex<Vec<String>> = Mutex::new(Vec::new());
        fn error() -> String { TEXTS.lock().unwrap().concat() }
        pub fn load(path: &str) -> Result<(), String> {
            let mut texts = TEXTS.lock().map_err(|_| error())?;
            texts.push(std::fs::read_to_string(path).map_err(|_| error())?); //~ double_lock
            Ok(())
        }",
    );
}

#[test]
fn a_stream_over_a_list_runs_its_closure_under_the_guard() {
    assert_marked(
        "use futures::StreamExt;
        use std::sync::Mutex;
        pub fn f(m: &Mutex<Vec<u32>>, ids: Vec<u32>) {
            let mut g = m.lock().unwrap();
            g.clear();
            futures::executor::block_on(futures::stream::iter(ids).for_each(|i| {
                m.lock().unwrap().push(i); //~ double_lock
                async {}
            }));
        }",
    );
}

#[test]
fn a_later_item_is_not_the_one_that_was_peeked_at() {
    assert_marked(
        "use std::sync::Mutex;
        pub fn f(items: &[Mutex<u32>]) {
            let mut it = items.iter().peekable();
            if let Some(first) = it.peek().copied() {
                let g = first.lock().unwrap();
                if let Some(second) = it.nth(1) {
                    *second.lock().unwrap() += *g;
                }
            }
        }
        pub fn g(items: &[Mutex<u32>]) {
            let mut it = items.iter().peekable();
            if let Some(first) = it.peek().copied() {
                let g = first.lock().unwrap();
                if let Some(last) = it.next_back() {
                    if items.len() > 1 {
                        *last.lock().unwrap() += *g;
                    }
                }
            }
        }",
    );
}

#[test]
fn a_reentrant_guard_blocks_no_task_of_its_thread() {
    assert_marked(
        "use parking_lot::ReentrantMutex;
        pub async fn read(queue: &ReentrantMutex<u32>) -> u32 {
            let queue = queue.lock();
            tokio::time::sleep(std::time::Duration::from_secs(1)).await; //~pedantic guard_across_await
            *queue
        }",
    );
}

#[test]
fn a_reentrant_guard_hides_no_other_at_an_await() {
    assert_marked(
        "use parking_lot::{Mutex, ReentrantMutex};
        pub async fn read(gate: &ReentrantMutex<()>, q: &Mutex<u32>) {
            let _gate = gate.lock();
            let mut n = q.lock();
            tokio::time::sleep(std::time::Duration::from_secs(1)).await; //~ guard_across_await
            *n += 1;
        }",
    );
}

#[test]
fn a_field_with_a_new_handle_is_another_cell() {
    assert_marked(
        "use std::{cell::RefCell, rc::Rc};
        pub struct S {
            cur: Rc<RefCell<Vec<u32>>>,
        }
        impl S {
            pub fn go(&mut self) {
                let old = std::mem::replace(&mut self.cur, Rc::new(RefCell::new(vec![])));
                let g = old.borrow();
                self.cur.borrow_mut().extend(g.last()); //~pedantic double_lock
            }
        }",
    );
    assert_marked(
        "use std::{cell::RefCell, rc::Rc};
        #[derive(Default)]
        pub struct Env {
            vars: Vec<u32>,
        }
        pub struct I {
            env: Rc<RefCell<Env>>,
        }
        impl I {
            fn enter(&mut self) {
                self.env = Rc::new(RefCell::new(Env::default()));
            }
            pub fn call(&mut self) {
                let outer = Rc::clone(&self.env);
                self.enter();
                for v in &outer.borrow().vars {
                    self.env.borrow_mut().vars.push(*v); //~pedantic mutation_during_iteration
                }
                self.env = outer;
            }
        }",
    );
    assert_marked(
        "use std::{cell::RefCell, rc::Rc};
        pub struct Machine {
            scope: Rc<RefCell<Vec<u32>>>,
        }
        impl Machine {
            fn enter(&mut self) {
                self.scope = Rc::default();
            }
            pub fn call(&mut self) {
                self.enter();
                let scope = Rc::clone(&self.scope);
                let names = scope.borrow();
                self.scope.borrow_mut().push(names[0]); //~ double_lock
            }
        }",
    );
}

#[test]
fn a_read_that_takes_a_closure_gives_no_guard() {
    assert_marked(
        "use outside::ReadState;
        pub async fn bump(count: &tokio::sync::RwLock<u32>) {
            let before = count.read(|it| *it).await;
            println!(\"{before}\");
            *count.write().await = 0;
        }",
    );
}

#[test]
fn a_handle_that_is_renewed_late_or_not_for_good_is_the_same() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread;
        pub struct Log {
            buf: Arc<Mutex<Vec<u8>>>,
            limit: usize,
            written: usize,
        }
        impl Log {
            fn rotate(&mut self) {
                self.written += self.buf.lock().unwrap().len();
                self.buf = Arc::new(Mutex::new(Vec::new()));
            }
            pub fn write(&mut self, b: u8) {
                let buf = Arc::clone(&self.buf);
                let mut g = buf.lock().unwrap();
                g.push(b);
                if g.len() > self.limit {
                    self.rotate(); //~ double_lock
                }
            }
        }",
    );
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread;
        pub struct Log {
            buf: Arc<Mutex<Vec<u8>>>,
            limit: usize,
            written: usize,
        }
        impl Log {
            pub fn flush(&mut self) {
                let old = std::mem::replace(&mut self.buf, Arc::default());
                let g = old.lock().unwrap();
                self.written += g.len();
                wipe(&old); //~ double_lock
            }
        }
        fn wipe(b: &Mutex<Vec<u8>>) {
            b.lock().unwrap().clear();
        }",
    );
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread;
        pub struct Log {
            buf: Arc<Mutex<Vec<u8>>>,
            limit: usize,
            written: usize,
        }
        impl Log {
            fn rotate_if_full(&mut self) {
                if self.written > self.limit {
                    self.buf = Arc::new(Mutex::new(Vec::new()));
                    self.written = 0;
                }
            }
            pub fn write(&mut self, b: u8) {
                let buf = self.buf.clone();
                let mut g = buf.lock().unwrap();
                g.push(b);
                self.rotate_if_full();
                self.written = self.buf.lock().unwrap().len(); //~ double_lock
            }
        }",
    );
    assert_marked(
        "use std::collections::HashMap;
        use std::sync::{Arc, Mutex};
        use std::thread;
        use std::{cell::RefCell, rc::Rc};
        #[derive(Default)]
        pub struct Env {
            vars: HashMap<String, i64>,
        }
        pub struct Interp {
            env: Rc<RefCell<Env>>,
            out: Vec<i64>,
        }
        impl Interp {
            fn block(&mut self) {
                let prev = self.env.clone();
                self.env = Rc::new(RefCell::new(Env::default()));
                self.out.push(1);
                self.env = prev;
            }
            pub fn run(&mut self, name: &str) {
                let env = self.env.clone();
                let scope = env.borrow();
                self.block();
                self.env.borrow_mut().vars.insert(name.into(), scope.vars.len() as i64); //~ double_lock
            }
        }",
    );
}

#[test]
fn a_small_generic_struct_has_a_lock_order_too() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread;
        pub struct Pool<T> {
            value: Mutex<T>,
            stats: Mutex<u64>,
        }
        impl<T: Clone> Pool<T> {
            pub fn get(&self) -> T {
                let v = self.value.lock().unwrap();
                *self.stats.lock().unwrap() += 1;
                v.clone()
            }
            pub fn set(&self, x: T) {
                let mut s = self.stats.lock().unwrap();
                *self.value.lock().unwrap() = x; //~ lock_order
                *s = 0;
            }
        }",
    );
}
