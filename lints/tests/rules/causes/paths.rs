//! Ways to a hazard that cannot run, each beside one that can.

use crate::support::markers::assert_marked;

#[test]
fn a_helper_that_always_exits_ends_the_path_whatever_its_signature() {
    assert_marked(
        "use std::sync::Mutex;
        fn quit(code: i32) { eprintln!(\"giving up\"); std::process::exit(code); }
        fn complain(code: i32) { if code > 0 { std::process::exit(code); } }
        trait Policy { fn refuse(&self) { std::process::exit(1) } }
        struct Lenient;
        impl Policy for Lenient { fn refuse(&self) {} }
        pub fn quits(level: &Mutex<i32>) {
            let seen = level.lock().unwrap();
            if *seen < 9 { drop(seen) } else { quit(*seen) }
            *level.lock().unwrap() += 1;
        }
        pub fn may_go_on(level: &Mutex<i32>) {
            let seen = level.lock().unwrap();
            if *seen < 9 { drop(seen) } else { complain(*seen) }
            *level.lock().unwrap() += 1; //~ double_lock
        }
        pub fn overridden(level: &Mutex<i32>, policy: &dyn Policy) {
            let seen = level.lock().unwrap();
            if *seen < 9 { drop(seen) } else { policy.refuse() }
            *level.lock().unwrap() += 1; //~ double_lock
        }",
    );
}

#[test]
fn many_question_marks_do_not_crowd_out_the_test_that_ends_a_guard() {
    let steps = "std::env::var(\"step\").ok()?;".repeat(12);
    assert_marked(&format!(
        "use std::sync::Mutex;
        pub fn advance(offset: &Mutex<u32>, is_peek: bool, keeps: bool) -> Option<()> {{
            let mut held = if is_peek {{ None }} else {{ {steps} Some(offset.lock().unwrap()) }};
            if !keeps && held.is_some() {{ drop(held.take().unwrap()); }}
            if !keeps {{ *offset.lock().unwrap() = 1; }}
            *offset.lock().unwrap() = 2; //~ double_lock
            None
        }}"
    ));
}

#[test]
fn an_update_in_two_steps_counts_only_with_the_argument_that_leads_to_it() {
    assert_marked(
        "use std::sync::RwLock;
        use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
        pub struct Meter { reads: AtomicU32 }
        fn look(meter: &Meter, counts: bool) {
            if !counts { return; }
            meter.reads.store(meter.reads.load(Relaxed) + 1, Relaxed);
        }
        pub fn peek(meter: &RwLock<Meter>) { look(&meter.read().unwrap(), false) }
        pub fn bill(meter: &RwLock<Meter>) {
            look(&meter.read().unwrap(), true) //~ write_under_read_lock
        }",
    );
}

#[test]
fn a_removal_that_no_caller_asks_for_takes_nothing_away() {
    let table = |evicts, marker| {
        format!(
            "use std::sync::Mutex;
            pub struct Table {{ rows: Mutex<Vec<u32>> }}
            impl Table {{
                fn edit(&self, evicts: bool) {{
                    let mut rows = self.rows.lock().unwrap();
                    if evicts {{ rows.pop(); }} else {{ rows.push(0); }}
                }}
                pub fn touch(&self) {{ self.edit({evicts}) }}
                pub fn first(&self) -> u32 {{
                    if self.rows.lock().unwrap().is_empty() {{ return 0; }}
                    self.rows.lock().unwrap()[0] {marker}
                }}
            }}"
        )
    };
    assert_marked(&table(false, ""));
    assert_marked(&table(true, "//~ check_then_act"));
}

#[test]
fn an_awaited_call_suspends_only_with_some_arguments() {
    assert_marked(
        "use std::cell::RefCell;
        async fn fetch(is_remote: bool) -> u32 {
            if is_remote { tokio::task::yield_now().await; }
            1
        }
        pub async fn reset(size: &RefCell<u32>) {
            let mut size = size.borrow_mut();
            *size = fetch(false).await;
        }
        pub async fn refresh(size: &RefCell<u32>) {
            let mut size = size.borrow_mut();
            *size = fetch(true).await; //~ guard_across_await
        }",
    );
}

fn worker(items: &str, step: &str, marker: &str) -> String {
    format!(
        "{items}
        pub fn start(batch: Vec<u32>) {{
            let (outbox, inbox) = std::sync::mpsc::channel::<Vec<u32>>();
            std::thread::spawn(move || -> Result<(), String> {{ {marker}
                for mut batch in inbox {{ {step} }}
                Ok(())
            }});
            let _ = outbox.send(batch);
        }}"
    )
}

const DIES: &str = "//~ silent_worker_death";

#[test]
fn a_call_that_cannot_fail_with_its_arguments_ends_no_worker() {
    let check = "fn check(batch: &[u32], is_strict: bool) -> Result<(), String> {
        if is_strict && batch.len() > 9 { Err(String::new()) } else { Ok(()) }
    }";
    for ending in ["?", ".unwrap()"] {
        assert_marked(&worker(check, &format!("check(&batch, false){ending};"), ""));
        assert_marked(&worker(check, &format!("check(&batch, true){ending};"), DIES));
    }
}

#[test]
fn a_list_that_is_not_empty_has_one_item_and_no_more() {
    let tested = |step, marker| {
        assert_marked(&worker("", &format!("if batch.is_empty() {{ continue; }} {step}"), marker))
    };
    tested("batch.iter().max().unwrap(); batch.pop().unwrap();", "");
    tested("batch.pop().unwrap(); batch.pop().unwrap();", DIES);
    tested("batch.retain(|it| *it > 0); batch.first().unwrap();", DIES);
    tested("batch.get(1).unwrap();", DIES);
    tested("batch[1..].first().unwrap();", DIES);
    tested("for _ in 0..2 { batch.pop().unwrap(); }", DIES);
    tested("batch.iter().skip(1).next().unwrap();", DIES);
}

#[test]
fn tasks_that_are_popped_and_joined_to_the_last_are_over() {
    let program = |joins, marker| {
        format!(
            "use std::sync::{{Arc, Mutex}};
            fn main() {{
                let total = Arc::new(Mutex::new(0));
                let mut crew = Vec::new();
                for _ in 0..3 {{
                    let total = total.clone();
                    crew.push(std::thread::spawn(move || *total.lock().unwrap() += 1));
                }}
                {joins}
                let before = *total.lock().unwrap();
                *total.lock().unwrap() = before * 2; {marker}
            }}"
        )
    };
    assert_marked(&program("while let Some(it) = crew.pop() { it.join().unwrap(); }", ""));
    for some_are_left in [
        "if let Some(it) = crew.pop() { it.join().unwrap(); }",
        "while let Some(it) = crew.pop() { if it.join().is_err() { break; } }",
        "for _ in 0..2 { crew.pop().unwrap().join().unwrap(); }",
        "crew.pop(); for it in crew { it.join().unwrap(); }",
    ] {
        assert_marked(&program(some_are_left, "//~ check_then_act"));
    }
}

#[test]
fn a_channel_with_a_place_for_each_send_never_fills() {
    let program = |places, marker| {
        format!(
            "use std::sync::{{Arc, Mutex, mpsc}};
            pub fn run(log: Arc<Mutex<Vec<u32>>>) {{
                let (outbox, inbox) = mpsc::sync_channel::<u32>({places});
                let shared = log.clone();
                std::thread::spawn(move || for it in inbox {{ shared.lock().unwrap().push(it) }});
                let _log = log.lock().unwrap();
                outbox.send(1).unwrap(); {marker}
                outbox.send(2).unwrap();
                outbox.send(3).unwrap();
            }}"
        )
    };
    assert_marked(&program(3, "//~pedantic wait_under_lock"));
    assert_marked(&program(1, "//~ wait_under_lock"));
    let lent = "watcher::start(outbox.clone()); let shared";
    assert_marked(&program(3, "//~ wait_under_lock").replace("let shared", lent));
}

#[test]
fn a_helper_exits_with_some_arguments_only() {
    let program = |level, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Settings {{ port: Option<u16> }}
            enum Level {{ Warn, Fatal }}
            fn complain(level: Level) {{ if let Level::Fatal = level {{ std::process::exit(2) }} }}
            pub fn port(settings: &Settings) -> u16 {{
                if settings.port.is_none() {{ complain(Level::{level}); }}
                settings.port.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&program("Fatal", ""));
    assert_marked(&program("Warn", "//~ unchecked_optional"));
}

#[test]
fn a_constant_that_a_type_or_a_const_parameter_gives_is_followed_down_the_calls() {
    assert_marked(
        "use std::sync::Mutex;
        pub trait Kind { const IS_COUNTED: bool; }
        pub struct Leaf;
        pub struct Scratch;
        impl Kind for Leaf { const IS_COUNTED: bool = true; }
        impl Kind for Scratch { const IS_COUNTED: bool = false; }
        fn count<K: Kind>(pages: &Mutex<u32>) { if K::IS_COUNTED { *pages.lock().unwrap() += 1 } }
        fn make<P: Kind>(pages: &Mutex<u32>) { count::<P>(pages) }
        fn note<const QUIET: bool>(pages: &Mutex<u32>) { if !QUIET { *pages.lock().unwrap() = 0 } }
        pub fn leaf(pages: &Mutex<u32>) {
            let _pages = pages.lock().unwrap();
            make::<Leaf>(pages) //~ double_lock
        }
        pub fn scratch(pages: &Mutex<u32>) {
            let _pages = pages.lock().unwrap();
            make::<Scratch>(pages) //~pedantic double_lock
        }
        pub fn any<K: Kind>(pages: &Mutex<u32>) {
            let _pages = pages.lock().unwrap();
            make::<K>(pages) //~pedantic double_lock
        }
        pub fn loud(pages: &Mutex<u32>) {
            let _pages = pages.lock().unwrap();
            note::<false>(pages) //~ double_lock
        }
        pub fn quiet(pages: &Mutex<u32>) {
            let _pages = pages.lock().unwrap();
            note::<true>(pages) //~pedantic double_lock
        }",
    );
}

#[test]
fn a_flag_is_read_through_a_constructor_and_its_builder() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct Request { formats: bool, backs_up: bool }
        impl Request {
            fn plain() -> Self { Self { formats: false, backs_up: false } }
            fn formatted(mut self) -> Self { self.formats = true; self }
            fn backed_up(mut self) -> Self { self.backs_up = true; self }
        }
        fn save(text: &Mutex<String>, request: Request) {
            if request.formats { text.lock().unwrap().push(' ') }
        }
        pub fn autosave(text: &Mutex<String>) {
            let _text = text.lock().unwrap();
            save(text, Request::plain().backed_up())
        }
        pub fn export(text: &Mutex<String>) {
            let _text = text.lock().unwrap();
            save(text, Request::plain().formatted().backed_up()) //~ double_lock
        }",
    );
}

#[test]
fn a_setter_that_is_only_ever_given_some_removes_nothing() {
    let program = |revoked, marker| {
        format!(
            "pub struct Host {{ key: std::sync::Mutex<Option<u32>> }}
            impl Host {{
                fn store(&self, key: Option<u32>) {{ *self.key.lock().unwrap() = key; }}
                pub fn install(&self, key: u32) {{ self.store(Some(key)) }}
                pub fn revoke(&self) {{ self.store({revoked}) }}
                pub fn key(&self) -> u32 {{
                    if self.key.lock().unwrap().is_none() {{ return 0; }}
                    self.key.lock().unwrap().unwrap() {marker}
                }}
            }}"
        )
    };
    assert_marked(&program("Some(0)", ""));
    assert_marked(&program("None", "//~ check_then_act"));
}

#[test]
fn an_exit_that_may_be_cancelled_or_that_a_later_round_averts_ends_no_path() {
    assert_marked(
        "use std::sync::Mutex;
        async fn on_signal() { tokio::signal::ctrl_c().await.unwrap(); std::process::exit(0) }
        pub async fn waits(level: &Mutex<i32>, limit: std::time::Duration) {
            let _ = tokio::time::timeout(limit, on_signal()).await;
            let _both = (level.lock(), level.lock()); //~ double_lock
        }
        struct Session { is_known: bool }
        fn demand(session: &Session) { if !session.is_known { std::process::exit(1) } }
        pub fn serves(level: &Mutex<i32>, logins: &[bool]) {
            let mut session = Session { is_known: false };
            for &is_login in logins {
                if !is_login {
                    demand(&session);
                    let _both = (level.lock(), level.lock()); //~ double_lock
                }
                session.is_known = true;
            }
        }",
    );
}

#[test]
fn a_helper_exits_if_it_does_so_under_every_cfg() {
    let program = |elsewhere, marker| {
        format!(
            "pub struct Disk {{ pub spec: Option<u32> }}
            #[cfg(unix)] fn quit() {{ std::process::exit(1) }}
            #[cfg(not(unix))] fn quit() {{ {elsewhere} }}
            pub fn size(disk: &Disk) -> u32 {{
                if disk.spec.is_none() {{ quit(); }}
                disk.spec.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&program("std::process::exit(2)", ""));
    assert_marked(&program("", "//~ unchecked_optional"));
}

#[test]
fn a_copy_of_a_key_is_another_key_once_it_is_changed() {
    assert_marked(
        "use std::{collections::HashMap, sync::Mutex};
        pub fn same(sizes: &HashMap<String, Mutex<u8>>, name: &str) {
            let copy = name.to_string();
            let _both = (sizes[name].lock(), sizes[&copy].lock()); //~ double_lock
        }
        pub fn backup(sizes: &HashMap<String, Mutex<u8>>, name: &str) {
            let mut copy = name.to_string();
            copy.push('~');
            let _both = (sizes[name].lock(), sizes[&copy].lock());
        }",
    );
}

#[test]
fn a_long_match_that_gives_an_option_says_as_much_as_a_short_one() {
    let variants: String = (0..40).map(|it| format!("V{it}(u32),")).collect();
    let arms: String = (0..40).map(|it| format!("Edit::V{it}(id) => Some(*id),")).collect();
    assert_marked(&format!(
        "pub enum Edit {{ {variants} Undo }}
        pub struct Board(std::sync::Mutex<u32>);
        impl Board {{
            fn note(&self, edit: Edit) {{
                let Some(id) = (match &edit {{ {arms} _ => None }}) else {{ return }};
                *self.0.lock().unwrap() = id;
            }}
            pub fn undo(&self) {{
                let _board = self.0.lock().unwrap();
                self.note(Edit::Undo);
            }}
            pub fn change(&self) {{
                let _board = self.0.lock().unwrap();
                self.note(Edit::V39(1)); //~ double_lock
            }}
        }}"
    ));
}

#[test]
fn removing_an_entry_does_not_empty_the_option_around_the_map() {
    let text = |change, marker| {
        format!(
            "use std::{{collections::HashMap, sync::Mutex}};
            static USERS: Mutex<Option<HashMap<u32, u32>>> = Mutex::new(None);
            pub fn count() -> usize {{
                if USERS.lock().unwrap().is_none() {{ return 0; }}
                USERS.lock().unwrap().as_ref().unwrap().len() {marker}
            }}
            pub fn forget(id: u32) {{
                let mut users = USERS.lock().unwrap();
                {change}
            }}"
        )
    };
    assert_marked(&text("if let Some(all) = users.as_mut() { all.remove(&id); }", ""));
    assert_marked(&text("users.take();", "//~ check_then_act"));
    let close = "fn close(users: &mut Option<HashMap<u32, u32>>) {
        if let Some(all) = users.as_mut() { all.clear(); }
        users.take();
    }
    close(&mut users);";
    assert_marked(&text(close, "//~ check_then_act"));
}

#[test]
fn a_variant_of_an_outside_enum_decides_a_callee_whatever_it_carries() {
    let arms: String = (0..9).map(|it| format!("Edit::Kind{it} {{ id }} => Some(*id),")).collect();
    assert_marked(&format!(
        "use engine::Edit;
        pub struct Board(std::sync::Mutex<u32>);
        impl Board {{
            fn note(&self, edit: Edit) {{
                let Some(id) = (match &edit {{ {arms} _ => None }}) else {{ return }};
                *self.0.lock().unwrap() = id;
            }}
            fn seek(&self, edit: Edit) {{
                if let Edit::Seek(to) | Edit::Jump(to) = edit {{ *self.0.lock().unwrap() = to; }}
            }}
            pub fn others(&self) {{
                let _board = self.0.lock().unwrap();
                self.note(Edit::Undo {{ steps: 1 }});
                self.note(Edit::Seek(1));
                self.seek(Edit::Skip(1));
            }}
            pub fn change(&self) {{
                let _board = self.0.lock().unwrap();
                self.note(Edit::Kind8 {{ id: 1 }}); //~ double_lock
            }}
            pub fn rewind(&self) {{
                let _board = self.0.lock().unwrap();
                self.seek(Edit::Seek(0)); //~ double_lock
            }}
        }}"
    ));
}

#[test]
fn bit_flags_decide_a_callee() {
    assert_marked(
        "use syscall::CallFlags;
        pub struct Table(std::sync::Mutex<u32>);
        impl Table {
            fn call(&self, flags: CallFlags) {
                if !flags.contains(CallFlags::FD) { return; }
                *self.0.lock().unwrap() += 1;
            }
            fn grow(&self) { self.call(CallFlags::empty()); }
            pub fn with_none(&self) {
                let _table = self.0.lock().unwrap();
                self.grow();
            }
            pub fn with_it(&self) {
                let _table = self.0.lock().unwrap();
                self.call(CallFlags::FD); //~ double_lock
            }
            pub fn with_another(&self) {
                let _table = self.0.lock().unwrap();
                self.call(CallFlags::ALL); //~pedantic double_lock
            }
            pub fn with_both(&self) {
                let _table = self.0.lock().unwrap();
                self.call(CallFlags::FD | CallFlags::WAIT); //~ double_lock
            }
            pub fn added_later(&self) {
                let mut flags = CallFlags::empty();
                flags.insert(CallFlags::FD);
                let _table = self.0.lock().unwrap();
                self.call(flags); //~ double_lock
            }
            pub fn assigned_later(&self) {
                let mut flags = CallFlags::empty();
                flags |= CallFlags::FD;
                let _table = self.0.lock().unwrap();
                self.call(flags); //~ double_lock
            }
        }",
    );
}

#[test]
fn what_a_helper_makes_of_a_taken_option_is_not_the_emptied_place() {
    assert_marked(
        "use std::{cell::RefCell, rc::Rc};
        pub struct Desk { job: Option<Rc<u32>> }
        fn needed<T>(option: Option<T>) -> Result<T, ()> { option.ok_or(()) }
        pub fn finish(desk: &RefCell<Desk>) {
            let mut held = desk.borrow_mut();
            let Ok(_job) = needed(held.job.take()) else { return };
            desk.borrow_mut().job = None; //~ double_lock
        }",
    );
}

#[test]
fn a_test_that_is_one_of_several_values_can_have_either_outcome() {
    for test in [
        "mode.map_or(true, |it| it != 1 && it != 2)",
        "mode.map_or(true, |it| matches!(it, 1 | 2))",
        "!mode.map_or(false, |it| it == 1 || it == 2)",
        "match mode { Some(it) => it > 1 && it < 9, None => true }",
    ] {
        assert_marked(&format!(
            "pub fn step(count: &std::sync::Mutex<u32>, mode: Option<u8>) {{
                let is_skipped = {test};
                if is_skipped {{ return; }}
                let _count = count.lock().unwrap();
                *count.lock().unwrap() += 1; //~ double_lock
            }}"
        ));
    }
}

#[test]
fn what_was_taken_from_behind_a_guard_may_have_been_there() {
    for taken in [
        "ok_or(())?",
        "ok_or_else(|| ())?",
        "map(|it| it + 1).ok_or(())?",
        "filter(|_| true).ok_or(())?",
    ] {
        assert_marked(&format!(
            "pub fn finish(job: &std::sync::Mutex<Option<u32>>) -> Result<u32, ()> {{
                let mut held = job.lock().unwrap();
                let done = held.take().{taken};
                *job.lock().unwrap() = None; //~ double_lock
                Ok(done)
            }}"
        ));
    }
}

#[test]
fn a_block_or_closure_that_ends_with_ok_can_fail_by_a_question_mark() {
    let steps = "{ std::fs::remove_file(\"lock\")?; std::io::Result::Ok(()) }";
    for attempt in [format!("async {steps}.await"), format!("(|| {steps})()")] {
        assert_marked(&format!(
            "pub async fn finish(errors: &std::sync::Mutex<u32>) {{
                if let Err(_) = {attempt} {{
                    let _errors = errors.lock().unwrap();
                    *errors.lock().unwrap() += 1; //~ double_lock
                }}
            }}"
        ));
    }
}

#[test]
fn a_text_or_list_that_is_written_out_is_known_to_be_empty_or_not() {
    assert_marked(
        "pub struct Page(std::sync::Mutex<u32>);
        impl Page {
            fn caption(&self, given: &str) { if given.is_empty() { drop(self.0.lock()); } }
            fn rows(&self, rows: &[u32]) { if !rows.is_empty() { drop(self.0.lock()); } }
            fn later_rows(&self, rows: &[u32]) { if rows[1..].is_empty() { drop(self.0.lock()); } }
            pub fn ruled_out(&self) {
                let _held = self.0.lock();
                self.caption(\"Totals\");
                self.rows(&[]);
            }
            pub fn no_caption(&self) {
                let _held = self.0.lock();
                self.caption(\"\"); //~ double_lock
            }
            pub fn one_row(&self) {
                let _held = self.0.lock();
                self.later_rows(&[1]); //~ double_lock
            }
            pub fn gathered(&self, row: u32) {
                let (_held, mut rows) = (self.0.lock(), vec![]);
                rows.push(row);
                self.rows(&rows); //~ double_lock
            }
        }",
    );
}

/// A method with this parameter relocks under this test, and is called with each argument.
fn assert_decided(parameter: &str, test: &str, ruled_out: &str, let_in: &str) {
    assert_marked(&format!(
        "#[derive(Default)]
        pub struct Style {{ bold: bool }}
        #[derive(Clone, Copy, PartialEq)]
        pub enum Kind {{ Plain, Title }}
        impl Kind {{ fn plain() -> Self {{ Self::Plain }} fn title() -> Self {{ Self::Title }} }}
        pub struct Line {{ kind: Kind }}
        impl Line {{ fn kind(&self) -> Kind {{ self.kind }} }}
        const MARGINS: &[u32] = &[2, 4];
        pub struct Page(std::sync::Mutex<u32>);
        impl Page {{
            fn draw(&self, given: {parameter}) {{ {test} {{ drop(self.0.lock()); }} }}
            pub fn ruled_out(&self) {{
                let _held = self.0.lock();
                self.draw({ruled_out});
            }}
            pub fn let_in(&self) {{
                let _held = self.0.lock();
                self.draw({let_in}); //~ double_lock
            }}
        }}"
    ));
}

#[test]
fn a_missing_argument_stands_for_its_fallback() {
    assert_decided("Option<bool>", "if given.unwrap_or(false)", "None", "Some(true)");
    assert_decided("Option<bool>", "if given.unwrap_or(true)", "Some(false)", "None");
    let bold = "Some(Style { bold: true })";
    assert_decided("Option<Style>", "if given.unwrap_or_default().bold", "None", bold);
}

#[test]
fn a_variant_is_known_through_a_constructor_or_a_getter() {
    assert_decided("Kind", "if let Kind::Title = given", "Kind::plain()", "Kind::title()");
    let [plain, title] = ["Plain", "Title"].map(|it| format!("&Line {{ kind: Kind::{it} }}"));
    assert_decided("&Line", "if given.kind() == Kind::Title", &plain, &title);
}

#[test]
fn a_constant_list_is_not_taken_to_be_empty() {
    assert_decided("&[u32]", "if !given.is_empty()", "&[]", "MARGINS");
}

#[test]
fn a_relock_that_an_empty_list_a_constant_or_a_cfg_keeps_away_is_no_default_finding() {
    for (body, call, marker) in [
        ("for _ in rows { self.count() }", "self.draw(&[]);", ""),
        ("for _ in rows { self.count() }", "self.draw(&[1]);", "//~ double_lock"),
        ("if Self::OFF { self.count() }", "self.draw(&[]);", "//~pedantic double_lock"),
        ("if Self::ON { self.count() }", "self.draw(&[]);", "//~ double_lock"),
        (
            "#[cfg(not(unix))] self.count();",
            "#[cfg(unix)] self.draw(&[]);",
            "//~pedantic double_lock",
        ),
        ("#[cfg(unix)] self.count();", "#[cfg(unix)] self.draw(&[]);", "//~ double_lock"),
    ] {
        assert_marked(&format!(
            "pub struct Page(std::sync::Mutex<u32>);
            impl Page {{
                const OFF: bool = false;
                const ON: bool = true;
                fn count(&self) {{ drop(self.0.lock()); }}
                fn draw(&self, rows: &[u32]) {{ {body} }}
                pub fn print(&self) {{
                    let _held = self.0.lock();
                    {call} {marker}
                }}
            }}"
        ));
    }
}

#[test]
fn a_count_or_a_locked_list_that_was_just_changed_can_pass_a_callees_test() {
    for (change, test) in [
        ("self.turns.fetch_add(1, SeqCst);", "self.turns.load(SeqCst) & 15 == 0"),
        (
            "if self.sheets.lock().unwrap().is_empty() { return; } self.feed();",
            "self.sheets.lock().unwrap().is_empty()",
        ),
    ] {
        assert_marked(&format!(
            "use std::sync::{{Mutex, atomic::{{AtomicU32, Ordering::SeqCst}}}};
            pub struct Press {{ ink: Mutex<u32>, sheets: Mutex<Vec<u8>>, turns: AtomicU32 }}
            impl Press {{
                fn feed(&self) {{ self.sheets.lock().unwrap().pop(); }}
                fn clean(&self) {{ if {test} {{ drop(self.ink.lock()); }} }}
                pub fn turn(&self) {{
                    let _ink = self.ink.lock();
                    {change}
                    self.clean(); //~ double_lock
                }}
            }}"
        ));
    }
}

#[test]
fn the_one_impl_in_view_does_not_answer_for_a_trait_object() {
    assert_marked(
        "pub enum Kind { Plain, Title }
        pub trait Styler { fn kind(&self) -> Kind; }
        pub struct Unstyled;
        impl Styler for Unstyled { fn kind(&self) -> Kind { Kind::Plain } }
        pub fn print(page: &std::sync::Mutex<u32>, styler: &dyn Styler) {
            let _held = page.lock();
            if let Kind::Title = styler.kind() { drop(page.lock()); } //~ double_lock
        }",
    );
}

#[test]
fn an_entry_that_is_passed_in_some_and_a_copy_of_a_missed_lookup_rule_a_relock_out() {
    assert_marked(
        "pub struct Poll(dashmap::DashMap<u8, u32>);
        impl Poll {
            fn count(&self, known: Option<&u32>) -> u32 {
                match known { Some(it) => *it, None => *self.0.get(&0).unwrap() }
            }
            pub fn given(&self) -> u32 {
                let votes = self.0.entry(0).or_default();
                self.count(Some(&votes))
            }
            pub fn not_given(&self) -> u32 {
                let _votes = self.0.entry(0).or_default();
                self.count(None) //~ double_lock
            }
            pub fn missed(&self) -> Option<u32> {
                self.0.get(&0).as_deref().cloned().or_else(|| self.0.insert(0, 1))
            }
            pub fn hit(&self) -> Option<u32> {
                self.0.get(&0).as_deref().cloned().and_then(|_| self.0.insert(0, 1)) //~ double_lock
            }
        }",
    );
}
