//! Who runs when: each case varies the one thing that decides whether two places can meet.

use sharecheck_analyzer::models::UserModels;

use crate::libraries::library_using;
use crate::support::check::analyze;
use crate::support::markers::assert_markers;

#[track_caller]
fn check(text: &str) {
    let sources = library_using("dashmap futures ratatui rayon tokio", text);
    assert_markers(&sources, &UserModels::default(), true);
}

/// `main` goes on with `rest`, in which `bump` loses updates or does not.
#[track_caller]
fn check_bump(is_raced: bool, rest: &str) {
    let marker = if is_raced { "//~ check_then_act" } else { "" };
    check(&format!(
        "use std::sync::{{Arc, Mutex}};
        use std::thread::spawn;
        fn bump(count: &Mutex<u32>) {{
            let before = *count.lock().unwrap();
            *count.lock().unwrap() = before + 1; {marker}
        }}
        async fn bump_later(count: &Mutex<u32>) {{ bump(count) }}
        fn reset(count: &Mutex<u32>) {{ *count.lock().unwrap() = 0; }}
        fn on_many(work: impl Fn() + Clone + Send + 'static) {{
            for _ in 0..4 {{ spawn(work.clone()); }}
        }}
        async fn main() {{
            let count = Arc::new(Mutex::new(0));
            let other = Arc::clone(&count);
            bump_later(&count).await;
            reset(&count);
            {rest}
        }}"
    ));
}

#[test]
fn code_before_the_first_spawn_meets_nobody() {
    check_bump(false, "bump(&count); spawn(move || reset(&other));");
    check_bump(true, "spawn(move || reset(&other)); bump(&count);");
    check_bump(
        true,
        "loop { bump(&count); let other = other.clone(); spawn(move || reset(&other)); }",
    );
}

#[test]
fn a_task_that_is_started_once_does_not_meet_itself() {
    check_bump(false, "spawn(move || loop { bump(&other) });");
    check_bump(true, "for _ in 0..2 { let other = other.clone(); spawn(move || bump(&other)); }");
    check_bump(true, "spawn(move || bump(&other)); spawn(move || bump(&count));");
    check_bump(true, "on_many(move || bump(&other));");
}

#[test]
fn each_round_may_have_a_lock_of_its_own() {
    check_bump(false, "loop { let own = Mutex::new(0); spawn(move || bump(&own)); }");
}

#[test]
fn what_runs_side_by_side_meets() {
    check_bump(false, "bump_later(&count).await; bump_later(&other).await;");
    // The futures of one task take turns only where they wait, which `bump` does not.
    check_bump(false, "tokio::join!(bump_later(&count), bump_later(&other));");
    check_bump(
        false,
        "tokio::select! { _ = bump_later(&count) => {} _ = bump_later(&other) => {} }",
    );
    check_bump(false, "vec![1, 2].iter().for_each(|_| bump(&count));");
    check_bump(true, "vec![1, 2].par_iter().for_each(|_| bump(&count));");
    check_bump(true, "rayon::join(|| bump(&count), || reset(&other));");
    check_bump(true, "outside::on_event(move || bump(&other));");
}

#[test]
fn a_lock_that_both_sides_hold_keeps_them_apart() {
    let program = |held_by_writer: &str, marker: &str| {
        format!(
            "use std::sync::RwLock;
            pub struct Node {{ gate: RwLock<()>, load: RwLock<u32> }}
            impl Node {{
                fn twice(&self) -> u32 {{
                    let first = self.load.read().unwrap();
                    *first + *self.load.read().unwrap() {marker}
                }}
                fn store(&self) {{ *self.load.write().unwrap() = 0; }}
                pub fn get(&self) -> u32 {{ let _gate = self.gate.read(); self.twice() }}
                pub fn set(&self) {{ let _gate = self.gate.{held_by_writer}(); self.store() }}
            }}"
        )
    };
    check(&program("write", ""));
    check(&program("read", "//~ double_lock"));
}

#[test]
fn a_constructor_has_its_value_to_itself_until_it_shares_it() {
    let program = |before: &str, marker: &str| {
        format!(
            "use std::sync::{{Arc, RwLock}};
            pub struct Hub {{ peers: RwLock<u32> }}
            impl Hub {{
                pub fn new() -> Arc<Self> {{
                    let hub = Arc::new(Hub {{ peers: RwLock::new(0) }});
                    {before}
                    hub.twice();
                    hub
                }}
                fn twice(&self) -> u32 {{
                    let first = self.peers.read().unwrap();
                    *first + *self.peers.read().unwrap() {marker}
                }}
                pub fn set(&self) {{ *self.peers.write().unwrap() = 1; }}
                pub fn start(self: &Arc<Self>) {{
                    let hub = Arc::clone(self);
                    std::thread::spawn(move || hub.set());
                }}
            }}"
        )
    };
    check(&program("hub.set();", ""));
    check(&program("hub.start();", "//~ double_lock"));
    check(&program("outside::register(hub.clone());", "//~ double_lock"));
}

#[test]
fn owners_and_witnesses() {
    check(include_str!("threads.rs.txt"));
}

#[test]
fn a_function_that_is_named_out_of_view_runs_at_any_time() {
    let called = "} fn tick() { static N: Mutex<u32> = Mutex::new(0); bump(&N) } fn rest() {";
    check_bump(false, &format!("tick(); {called}"));
    check_bump(
        true,
        &format!("tick(); {called} }} static HOOKS: [fn(); 1] = [tick]; fn more() {{"),
    );
    check_bump(true, &format!("tick(); route!(GET => tick); {called}"));
    check_bump(true, &format!("tick(); {}", called.replace("fn tick", "extern \"C\" fn tick")));
}

#[test]
fn a_helper_decides_how_often_its_closure_runs() {
    let helpers =
        "} fn once(work: impl Fn()) { work() } fn twice(work: impl Fn()) { work(); work();";
    let start = "{ let other = other.clone(); spawn(move || bump(&other)); }";
    check_bump(false, &format!("once(|| {start}); {helpers}"));
    check_bump(true, &format!("twice(|| {start}); {helpers}"));
}

/// Whether each finding of a program is pedantic.
fn pedantic_flags(text: &str) -> Vec<bool> {
    let analysis = analyze(&library_using("tokio", text), &UserModels::default());
    assert_eq!(analysis.problems, []);
    analysis.found.iter().map(|it| it.finding.pedantic).collect()
}

#[test]
fn a_loop_that_one_spawn_starts_is_only_a_pedantic_rival_of_itself() {
    let program = |start: &str| {
        pedantic_flags(&format!(
            "pub struct Counter(std::sync::Mutex<u32>);
            fn serve(counter: &Counter) {{
                loop {{
                    let before = *counter.0.lock().unwrap();
                    *counter.0.lock().unwrap() = before + 1;
                }}
            }}
            pub fn start(counter: &'static Counter) {{ {start} }}"
        ))
    };
    let spawn = "std::thread::spawn(move || serve(counter));";
    assert_eq!(program(spawn), [true]);
    assert_eq!(program(&format!("for _ in 0..4 {{ {spawn} }}")), [false]);
    assert_eq!(program(&format!("{spawn} *counter.0.lock().unwrap() = 0;")), [false]);
}

#[test]
fn two_reads_in_one_statement_of_a_constructor_are_pedantic_unless_a_loop_calls_it() {
    let program = |caller: &str| {
        pedantic_flags(&format!(
            "pub struct Limits(std::sync::RwLock<u32>);
            pub struct Worker(u32);
            impl Worker {{
                pub fn new(it: &Limits) -> Self {{ Self(*it.0.read().unwrap() + *it.0.read().unwrap()) }}
            }}
            pub fn reset(it: &Limits) {{ *it.0.write().unwrap() = 0; {caller} }}"
        ))
    };
    assert_eq!(program("Worker::new(it);"), [true]);
    assert_eq!(program("for _ in 0..4 { Worker::new(it); }"), [false]);
}

#[test]
fn what_only_a_constructor_runs_takes_no_order_against_a_method() {
    let program = |visibility: &str| {
        pedantic_flags(&format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Parts(Mutex<u32>, Mutex<u32>);
            pub struct Machine(Arc<Parts>);
            {visibility} fn wire(parts: &Parts) {{ let _both = (parts.0.lock(), parts.1.lock()); }}
            impl Machine {{
                pub fn new(parts: Arc<Parts>) -> Self {{ wire(&parts); Self(parts) }}
                pub fn boot(&self) {{ let _both = (self.0.1.lock(), self.0.0.lock()); }}
            }}"
        ))
    };
    assert_eq!(program(""), []);
    assert_eq!(program("pub"), [false]);
}

#[test]
fn an_order_that_lies_many_calls_deep_is_pedantic() {
    let program = |calls: usize| {
        let chain: String =
            (1..calls).map(|it| format!("fn f{it}() {{ f{}() }}", it + 1)).collect();
        pedantic_flags(&format!(
            "use std::sync::Mutex;
            static A: Mutex<u32> = Mutex::new(0);
            static B: Mutex<u32> = Mutex::new(0);
            {chain} fn f{calls}() {{ let _b = B.lock(); }}
            pub fn forward() {{ let _a = A.lock(); f1() }}
            pub fn backward() {{ let _both = (B.lock(), A.lock()); }}"
        ))
    };
    assert_eq!((program(4), program(5)), (vec![false], vec![true]));
}

#[test]
fn a_brief_async_lock_still_suspends_a_loop_in_the_end() {
    let program = |rounds: &str| {
        pedantic_flags(&format!(
            "pub struct Table(std::sync::Mutex<u32>, tokio::sync::Mutex<u32>);
            pub async fn touch(table: &Table) {{ *table.1.lock().await += 1; }}
            pub async fn sum(table: &Table) {{
                let mut sum = table.0.lock().unwrap();
                {rounds} {{ *sum += *table.1.lock().await; }}
            }}"
        ))
    };
    assert_eq!((program(""), program("for _ in 0..500")), (vec![true], vec![false]));
}

#[test]
fn main_may_have_items_of_its_own() {
    check_bump(false, "use std::fmt::Write; bump(&count); spawn(move || reset(&other));");
}

#[test]
fn a_value_is_shared_from_the_call_that_keeps_it() {
    let text = |before, after, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Route {{ stops: Mutex<Vec<u32>> }}
            impl Route {{ pub fn clear(&self) {{ self.stops.lock().unwrap().clear(); }} }}
            pub fn plan(stops: Vec<u32>, all: &Mutex<Vec<Arc<Route>>>) {{
                let route = Arc::new(Route {{ stops: Mutex::new(stops) }});
                {before}
                let depot = route.stops.lock().unwrap().iter().position(|stop| *stop == 0);
                if let Some(depot) = depot {{ route.stops.lock().unwrap().remove(depot); }} {marker}
                {after}
            }}"
        )
    };
    let share = "all.lock().unwrap().push(Arc::clone(&route));";
    check(&text("", share, ""));
    check(&text(share, "", "//~ check_then_act"));
}

#[test]
fn a_constructor_meets_the_task_that_it_has_started() {
    let text = |before, after, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            #[derive(Default)]
            pub struct Stock {{ units: Mutex<u32>, bays: Mutex<u32> }}
            impl Stock {{
                pub fn open() -> Arc<Self> {{
                    let stock = Arc::new(Self::default());
                    let watched = Arc::clone(&stock);
                    {before}
                    std::thread::spawn(move || watched.count());
                    {after}
                    stock
                }}
                fn fill(&self) {{ let _both = (self.units.lock(), self.bays.lock()); }} {marker}
                fn count(&self) {{ let _both = (self.bays.lock(), self.units.lock()); }}
                pub fn sum(&self) {{ let _both = (self.bays.lock(), self.units.lock()); }}
            }}"
        )
    };
    check(&text("stock.fill();", "", ""));
    check(&text("", "stock.fill();", "//~ lock_order"));
}

#[test]
fn any_parameter_can_be_the_one_owner_of_a_handle() {
    let text = |access, marker| {
        format!(
            "use std::sync::{{Arc, RwLock}};
            pub struct Site {{ pages: Arc<RwLock<u32>> }}
            pub fn open() -> Site {{ Site {{ pages: Arc::new(RwLock::new(0)) }} }}
            pub fn reload(site: {access} Site) {{ *site.pages.write().unwrap() += 1; }}
            pub fn render(site: &Site) -> u32 {{
                let pages = site.pages.read().unwrap();
                *pages + *site.pages.read().unwrap() {marker}
            }}"
        )
    };
    check(&text("&mut", ""));
    check(&text("&", "//~ double_lock"));
}

#[test]
fn a_lock_in_the_data_of_a_held_lock_is_nobody_elses() {
    let text = |map, marker| {
        format!(
            "pub struct Lobbies {{ pub players: {map} }}
            pub async fn greet(lobbies: &tokio::sync::Mutex<Lobbies>) {{
                let lobbies = lobbies.lock().await;
                let _player = lobbies.players.get(&0);
                tokio::task::yield_now().await; {marker}
            }}"
        )
    };
    check(&text("dashmap::DashMap<u32, u32>", ""));
    check(&text("std::sync::Arc<dashmap::DashMap<u32, u32>>", "//~ guard_across_await"));
}

#[test]
fn the_elements_of_an_owned_list_are_owned_unless_they_are_handles() {
    let text = |element, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            pub struct Rope {{ wear: Mutex<u32> }}
            pub struct Hoist {{ ropes: Vec<{element}> }}
            fn age(rope: &Rope) {{
                let before = *rope.wear.lock().unwrap();
                *rope.wear.lock().unwrap() = before + 1; {marker}
            }}
            pub fn renew(rope: &Rope) {{ *rope.wear.lock().unwrap() = 0; }}
            pub fn lift(hoist: &mut Hoist) {{ for rope in &hoist.ropes {{ age(rope); }} }}"
        )
    };
    check(&text("Rope", ""));
    check(&text("Arc<Rope>", "//~ check_then_act"));
}

#[test]
fn an_update_under_a_read_guard_needs_a_second_updater() {
    let text = |other, marker| {
        format!(
            "use std::sync::atomic::{{AtomicU64, Ordering::Relaxed}};
            use std::sync::{{Arc, RwLock}};
            struct Scale {{ total: AtomicU64, uses: AtomicU64 }}
            fn main() {{
                let scale = Scale {{ total: AtomicU64::new(0), uses: AtomicU64::new(0) }};
                let scale = Arc::new(RwLock::new(scale));
                let own = Arc::clone(&scale);
                std::thread::spawn(move || loop {{
                    let scale = own.read().unwrap();
                    scale.total.store(scale.total.load(Relaxed) + 1, Relaxed); {marker}
                }});
                scale.read().unwrap().{other};
            }}"
        )
    };
    check(&text("total.load(Relaxed)", ""));
    check(&text("uses.fetch_add(1, Relaxed)", ""));
    check(&text("total.fetch_add(1, Relaxed)", "//~ write_under_read_lock"));
}

#[test]
fn a_task_is_over_after_its_join() {
    let task = "let task = spawn(move || reset(&other));";
    check_bump(false, &format!("{task} task.join().unwrap(); bump(&count);"));
    check_bump(true, &format!("{task} bump(&count); task.join().unwrap();"));
    check_bump(true, &format!("{task} if rand() {{ task.join().unwrap(); }} bump(&count);"));
    check_bump(
        true,
        "let task = spawn(move || { spawn(move || reset(&other)); }); task.join(); bump(&count);",
    );
}

#[test]
fn a_task_is_over_after_its_scope() {
    let scope =
        |inside| format!("std::thread::scope(|s| {{ s.spawn(|| reset(&other)); {inside} }});");
    check_bump(false, &format!("{} bump(&count);", scope("")));
    check_bump(false, &format!("loop {{ {} bump(&count); }}", scope("")));
    check_bump(true, &scope("bump(&count);"));
    check_bump(true, "std::thread::scope(|_| { spawn(move || reset(&other)); }); bump(&count);");
}

#[test]
fn the_closures_of_rayon_meet_only_each_other() {
    let jobs = |job| format!("use rayon::prelude::*; [1, 2].par_iter().for_each(|_| {job});");
    check_bump(false, &format!("{} for _ in 0..2 {{ bump(&count); }}", jobs("reset(&other)")));
    check_bump(true, &jobs("bump(&other)"));
}

#[test]
fn a_mere_look_under_a_mutex_overwrites_nothing() {
    let rival = |use_| format!("spawn(move || {use_}); bump(&count);");
    check_bump(false, &rival("println!(\"{}\", *other.lock().unwrap())"));
    check_bump(true, &rival("unknown::renew(&mut other.lock().unwrap())"));
}

#[test]
fn each_caller_may_have_a_reason_of_its_own() {
    let text = |turn, marker| {
        format!(
            "use std::sync::Mutex;
            static TURN: Mutex<()> = Mutex::new(());
            static COUNT: Mutex<u32> = Mutex::new(0);
            fn bump() {{
                let before = *COUNT.lock().unwrap();
                *COUNT.lock().unwrap() = before + 1; {marker}
            }}
            fn main() {{
                bump();
                for _ in 0..2 {{ std::thread::spawn(|| {{ let {turn} = TURN.lock(); bump(); }}); }}
            }}"
        )
    };
    check(&text("_turn", ""));
    check(&text("_", "//~ check_then_act"));
}

#[test]
fn a_closure_for_an_error_or_a_frame_runs_in_place() {
    let frame = "fn show(mut screen: ratatui::DefaultTerminal, count: &Mutex<u32>) {
        loop { screen.draw(|_| bump(count)); reset(count); }
    }";
    check_bump(false, &format!("{frame} show(ratatui::init(), &count);"));
    check_bump(false, "unknown::read().with_context(|| bump(&count));");
    check_bump(true, "unknown::read().on_change(move || bump(&count));");
}

/// `join` is given the list `tasks`, whose threads all write.
#[track_caller]
fn check_joined_list(is_raced: bool, join: &str) {
    let start = "let other = other.clone(); spawn(move || reset(&other))";
    let pushed =
        format!("let mut tasks = Vec::new(); for _ in 0..4 {{ tasks.push({{ {start} }}); }}");
    let collected = format!("let mut tasks: Vec<_> = (0..4).map(|_| {{ {start} }}).collect();");
    for list in [pushed, collected] {
        check_bump(is_raced, &format!("{list} {join} bump(&count);"));
    }
}

#[test]
fn the_tasks_of_a_list_are_over_once_each_is_joined() {
    check_joined_list(false, "for task in tasks { task.join().unwrap(); }");
    check_joined_list(false, "tasks.into_iter().for_each(|task| task.join().unwrap());");
    check_joined_list(true, "for task in tasks.into_iter().skip(1) { task.join().unwrap(); }");
    check_joined_list(true, "for task in tasks { if rand() { task.join().unwrap(); } }");
    check_joined_list(true, "for task in tasks { if task.join().is_err() { break; } }");
    let joins = "tasks.into_iter().map(|task| task.join())";
    check_joined_list(false, &format!("let _: Vec<_> = {joins}.collect();"));
    check_joined_list(true, &format!("let _: Result<Vec<_>, _> = {joins}.collect();"));
    check_joined_list(true, "tasks.pop(); for task in tasks { task.join().unwrap(); }");
    check_joined_list(true, "if rand() { for task in tasks { task.join().unwrap(); } }");
    check_joined_list(true, "tasks.into_iter().map(|task| task.join()).next();");
    check_bump(
        true,
        "let (mut tasks, task) = (Vec::new(), spawn(move || reset(&other)));
        if rand() { tasks.push(task); }
        for task in tasks { task.join().unwrap(); }
        bump(&count);",
    );
}

#[test]
fn a_task_is_over_once_its_handle_or_its_whole_set_is_awaited() {
    let task = "let task = tokio::spawn(async move { reset(&other) });";
    check_bump(false, &format!("{task} task.await.unwrap(); bump(&count);"));
    check_bump(true, &format!("{task} tokio::time::timeout(LIMIT, task).await; bump(&count);"));
    check_bump(true, &format!("{task} tokio::join!(task, bump_later(&count));"));
    let block = "tokio::time::timeout(LIMIT, async { task.await }).await;";
    check_bump(true, &format!("{task} {block} bump(&count);"));
    let list = format!("{task} let mut all = Vec::new(); all.push(task);");
    let all = format!("{list} futures::future::try_join_all(all).await");
    check_bump(false, &format!("{all}?; bump(&count);"));
    check_bump(true, &format!("{all}; bump(&count);"));
    let set = "let mut set = tokio::task::JoinSet::new(); set.spawn(async move { reset(&other) });";
    check_bump(false, &format!("{set} set.join_all().await; bump(&count);"));
    check_bump(
        false,
        &format!("{set} while let Some(_) = set.join_next().await {{}} bump(&count);"),
    );
    check_bump(true, &format!("{set} set.join_next().await; bump(&count);"));
    check_bump(true, &format!("{set} set.detach_all(); set.join_all().await; bump(&count);"));
}

#[test]
fn a_public_function_in_a_private_module_is_open_only_if_it_or_its_type_gets_out() {
    let check_with = |export: &str, marker: &str| {
        check(&format!(
            "mod engine {{
                #[derive(Default)]
                pub struct Engine(std::sync::Mutex<u32>);
                impl Engine {{
                    pub fn bump(&self) {{
                        let before = *self.0.lock().unwrap();
                        *self.0.lock().unwrap() = before + 1; {marker}
                    }}
                }}
            }}
            pub fn run() {{ engine::Engine::default().bump() }}
            {export}"
        ));
    };
    check_with("", "");
    check_with("pub struct Runner(engine::Engine);", "");
    for export in [
        "pub use engine::Engine;",
        "pub use engine::*;",
        "pub type Motor = engine::Engine;",
        "pub fn start() -> std::sync::Arc<engine::Engine> { Default::default() }",
        "pub fn visit(with: impl Fn(&engine::Engine)) {}",
        "pub struct Runner(pub engine::Engine);",
        "other::export!(engine);",
    ] {
        check_with(export, "//~ check_then_act");
    }
}
