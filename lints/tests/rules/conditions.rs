//! Which paths can run. The generated programs of the `toolchain` tests have the plain forms.

use sharecheck_lints::finding::Severity;

use crate::support::check::findings;
use crate::support::markers::assert_marked;
use crate::support::sources::Sources;

const HEAD: &str = "use std::cell::{Cell, RefCell}; use std::sync::*;";

#[test]
fn a_function_with_a_capital_letter_keeps_no_temporary_alive() {
    assert_marked(&format!(
        "{HEAD}
        pub struct Quota(u32);
        pub struct View<'a>(&'a u32);
        impl Quota {{ fn New(limit: &u32) -> Self {{ Self(*limit) }} }}
        fn IsLow(limit: &u32) -> bool {{ *limit < 2 }}
        pub fn copied(limits: &Mutex<(u32, u32)>) {{
            let _quota = Quota::New(&limits.lock().unwrap().0);
            let _is_low = IsLow(&limits.lock().unwrap().0);
            limits.lock().unwrap().1 = 0;
        }}
        pub fn borrowed(limits: &Mutex<(u32, u32)>) {{
            let _view = Some(View(&limits.lock().unwrap().0));
            limits.lock().unwrap().1 = 0; //~ double_lock
        }}"
    ));
}

#[test]
fn a_callee_may_end_a_guard_that_it_is_lent() {
    assert_marked(&format!(
        "{HEAD}
        type Turn<'a> = Option<MutexGuard<'a, u32>>;
        fn pass(turn: &mut Turn<'_>) {{ turn.take(); }}
        fn pass_on(turn: &mut Turn<'_>) {{ pass(turn) }}
        fn renew<'a>(lock: &'a Mutex<u32>, turn: &mut Turn<'a>) {{
            pass_on(turn);
            *turn = Some(lock.lock().unwrap());
        }}
        fn count(lock: &Mutex<u32>, turn: &mut Turn<'_>) {{
            if let Some(passes) = turn {{ **passes += 1; }}
            *lock.lock().unwrap() = 0;
        }}
        pub fn counted(lock: &Mutex<u32>) {{
            let mut turn = Some(lock.lock().unwrap());
            count(lock, &mut turn); //~ double_lock
        }}
        fn swap<'a>(lock: &'a Mutex<u32>, turn: &mut Turn<'a>) {{
            *turn = Some(lock.lock().unwrap());
        }}
        pub fn passed(lock: &Mutex<u32>) {{
            let mut turn = Some(lock.lock().unwrap());
            pass_on(&mut turn);
            *lock.lock().unwrap() = 0;
        }}
        pub fn renewed(lock: &Mutex<u32>) {{
            let mut turn = Some(lock.lock().unwrap());
            renew(lock, &mut turn);
            *lock.lock().unwrap() = 0; //~ double_lock
        }}
        pub fn swapped(lock: &Mutex<u32>) {{
            let mut turn = Some(lock.lock().unwrap());
            swap(lock, &mut turn); //~ double_lock
        }}"
    ));
}

#[test]
fn an_argument_picks_the_guard_that_a_getter_returns() {
    assert_marked(&format!(
        "{HEAD}
        pub enum Side {{ Left, Right }}
        pub struct Scale {{ left: Mutex<u32>, right: Mutex<u32> }}
        impl Scale {{
            fn pan(&self, side: Side) -> MutexGuard<'_, u32> {{
                match side {{
                    Side::Left => self.left.lock().unwrap(),
                    Side::Right => self.right.lock().unwrap(),
                }}
            }}
            pub fn both(&self) {{
                let _left = self.pan(Side::Left);
                let _right = self.pan(Side::Right);
            }}
            pub fn twice(&self) {{
                let _right = self.pan(Side::Right);
                let _again = self.pan(Side::Right); //~ double_lock
            }}
        }}"
    ));
}

#[test]
fn a_flag_is_in_doubt_only_if_a_caller_has_set_it() {
    assert_marked(&format!(
        "{HEAD}
        pub struct Pump {{ queue: RefCell<Vec<u32>>, busy: Cell<bool>, closing: Cell<bool> }}
        impl Pump {{
            fn close(&self) {{ if self.closing.get() {{ self.queue.borrow_mut().clear(); }} }}
            fn is_busy(&self) -> bool {{ self.busy.get() }}
            fn turn(&self) {{ if !self.is_busy() {{ self.close(); }} }}
            pub fn unguarded(&self) {{
                let _queue = self.queue.borrow();
                self.turn(); //~ double_lock
            }}
            pub fn armed(&self) {{
                let _queue = self.queue.borrow();
                self.closing.set(true);
                self.turn(); //~ double_lock
            }}
            pub fn guarded(&self) {{
                let _queue = self.queue.borrow();
                self.busy.set(true);
                self.turn(); //~pedantic double_lock
            }}
            pub fn exchanged(&self) {{
                let _queue = self.queue.borrow();
                if !self.busy.replace(true) {{
                    self.turn(); //~pedantic double_lock
                }}
            }}
            pub fn tested(&self) {{
                let _queue = self.queue.borrow();
                if !self.closing.get() {{
                    self.turn(); //~pedantic double_lock
                }}
            }}
        }}"
    ));
}

#[test]
fn shared_data_may_change_between_two_tests() {
    assert_marked(&format!(
        "{HEAD}
        pub fn fill(ready: &atomic::AtomicBool, total: &Mutex<u32>) {{
            if !ready.load(atomic::Ordering::SeqCst) {{
                let _total = total.lock().unwrap();
                if ready.load(atomic::Ordering::SeqCst) {{
                    *total.lock().unwrap() = 0; //~ double_lock
                }}
            }}
        }}"
    ));
}

#[test]
fn a_named_constant_decides_only_a_comparison_with_itself() {
    assert_marked(&format!(
        "{HEAD}
        const FULL: u32 = 4 * 1024;
        const QUICK: u32 = 2 * 1024;
        fn scan(total: &Mutex<u32>, depth: u32) {{
            if depth != QUICK {{ *total.lock().unwrap() += 1; }}
        }}
        pub fn quick(total: &Mutex<u32>) {{
            let _total = total.lock().unwrap();
            scan(total, QUICK);
        }}
        pub fn full(total: &Mutex<u32>) {{
            let _total = total.lock().unwrap();
            scan(total, FULL); //~pedantic double_lock
        }}"
    ));
}

#[test]
fn a_variant_that_is_not_known_may_be_any() {
    assert_marked(&format!(
        "{HEAD}
        pub enum Job {{ Count, Rest }}
        fn run(total: &Mutex<u32>, job: Job) {{
            if let Job::Count = job {{ *total.lock().unwrap() += 1; }}
        }}
        pub fn all(total: &Mutex<u32>, jobs: Vec<Job>) {{
            let _total = total.lock().unwrap();
            for job in jobs {{
                run(total, job); //~ double_lock
            }}
        }}
        pub fn rests(total: &Mutex<u32>, jobs: Vec<Job>) {{
            let _total = total.lock().unwrap();
            for job in jobs {{
                if let Job::Rest = job {{ run(total, job); }}
            }}
        }}"
    ));
}

#[test]
fn what_a_cfg_or_a_later_call_may_replace_decides_nothing() {
    assert_marked(&format!(
        "{HEAD}
        fn count(total: &Mutex<u32>, wanted: bool) {{ if wanted {{ *total.lock().unwrap() += 1; }} }}
        pub fn by_feature(total: &Mutex<u32>) {{
            let mut wanted = true;
            #[cfg(feature = \"quiet\")]
            {{ wanted = false; }}
            let _total = total.lock().unwrap();
            count(total, wanted); //~ double_lock
        }}
        fn count_unless_quiet(total: &Mutex<u32>, is_quiet: bool) {{
            #[cfg(feature = \"quiet\")]
            if is_quiet {{ return; }}
            *total.lock().unwrap() += 1;
        }}
        pub fn without_feature(total: &Mutex<u32>) {{
            let _total = total.lock().unwrap();
            count_unless_quiet(total, true); //~ double_lock
        }}
        pub fn by_callback(total: &Mutex<u32>) {{
            let mut wanted = false;
            outside::visit(|| wanted = true);
            let _total = total.lock().unwrap();
            count(total, wanted); //~ double_lock
        }}
        pub fn by_round(total: &Mutex<u32>, items: &[u32]) {{
            let _total = total.lock().unwrap();
            items.iter().fold(false, |wanted, _| {{
                count(total, wanted); //~ double_lock
                true
            }});
        }}"
    ));
}

/// The lines that the one finding labels, and its severity.
fn cited(callee: &str, guard: &str) -> (Vec<String>, Severity) {
    let text = format!(
        "{HEAD}
        static ROWS: RwLock<u32> = RwLock::new(0);
        fn save(rows: &RwLock<u32>, is_new: bool) {{ {callee} }}
        pub fn reset() {{ *ROWS.write().unwrap() = 0; }}
        pub fn run() {{ let _rows = ROWS.{guard}(); save(&ROWS, false); }}"
    );
    let found = findings(&Sources::library(2024, &text));
    let [found] = &found[..] else { panic!("{found:?}") };
    let way = found.finding.threads[0].iter().map(|label| label.span.range);
    let way = way.map(|range| text[range.start as usize..range.end as usize].to_owned());
    (way.collect(), found.finding.severity)
}

#[test]
fn the_way_that_is_shown_can_run() {
    for callee in [
        "if is_new { rows.write(); } else { (*rows).write(); }",
        "if outside::is_late() { rows.write(); } (*rows).write();",
    ] {
        assert_eq!(cited(callee, "write").0.last().unwrap(), "(*rows).write()", "{callee}");
    }
}

#[test]
fn a_sure_read_is_shown_before_a_possible_write_and_stays_an_error() {
    let (way, severity) = cited("rows.read(); if outside::is_late() { rows.write(); }", "read");
    assert_eq!((&**way.last().unwrap(), severity), ("rows.read()", Severity::Error));
    let (way, severity) = cited("rows.read(); if is_new { rows.write(); }", "read");
    assert_eq!((&**way.last().unwrap(), severity), ("rows.read()", Severity::Warning));
}

#[test]
fn a_flag_can_keep_a_callee_from_sorting() {
    assert_marked(&format!(
        "{HEAD}
        pub struct Window {{ samples: Mutex<Vec<u32>> }}
        fn first(samples: &mut Vec<u32>, in_order: bool) -> u32 {{
            if in_order {{ samples.sort(); }}
            samples[0]
        }}
        impl Window {{
            pub fn record(&self, sample: u32) {{
                let mut samples = self.samples.lock().unwrap();
                samples.push(sample);
                samples.remove(0);
            }}
            pub fn get_oldest(&self) -> u32 {{ first(&mut self.samples.lock().unwrap(), false) }}
            pub fn get_lowest(&self) -> u32 {{
                first(&mut self.samples.lock().unwrap(), true) //~ shared_sort
            }}
        }}"
    ));
}

#[test]
fn a_mode_that_a_caller_has_probably_chosen_is_in_doubt() {
    assert_marked(&format!(
        "{HEAD}
        pub enum Pace {{ Lazy, Eager }}
        pub struct Batch {{ pace: Pace, rows: u32 }}
        fn begin() -> Batch {{ Batch {{ pace: Pace::Eager, rows: 0 }} }}
        impl Batch {{
            fn count(&mut self) {{ self.rows += 1; }}
            fn commit(&mut self, log: &Mutex<u32>) {{
                self.count();
                if let Pace::Lazy = self.pace {{ *log.lock().unwrap() += 1; }}
            }}
            pub fn hurry(&mut self, log: &Mutex<u32>) {{
                let _log = log.lock().unwrap();
                self.pace = Pace::Eager;
                self.commit(log); //~pedantic double_lock
            }}
            pub fn finish(&mut self, log: &Mutex<u32>) {{
                let _log = log.lock().unwrap();
                self.commit(log); //~ double_lock
            }}
        }}
        pub fn compact(log: &Mutex<u32>) {{
            let _log = log.lock().unwrap();
            begin().commit(log); //~pedantic double_lock
        }}"
    ));
}

#[test]
fn a_number_decides_an_order() {
    let text = |test, given, marker| {
        format!(
            "{HEAD}
            fn recent(log: &Mutex<Vec<u32>>, count: i32) {{ if {test} {{ drop(log.lock()); }} }}
            pub fn report(log: &Mutex<Vec<u32>>, asked: i32) {{
                let _log = log.lock().unwrap();
                if asked != 0 {{ recent(log, {given}); }} {marker}
            }}"
        )
    };
    for (test, barred, open) in [
        ("count > 0", "0", "1"),
        ("count >= 3", "2", "3"),
        ("2 < count", "2", "1000"),
        ("count <= 0", "1", "asked"),
        ("count < 1000 && count > 1", "1", "999"),
    ] {
        assert_marked(&text(test, barred, ""));
        assert_marked(&text(test, open, "//~ double_lock"));
    }
}

#[test]
fn a_lent_option_that_is_found_empty_holds_no_guard() {
    let text = |end, marker| {
        format!(
            "{HEAD}
            type Batch<'a> = Option<MutexGuard<'a, Vec<u32>>>;
            fn book(sums: &Mutex<Vec<u32>>, batch: &mut Batch<'_>) {{
                if let Some(held) = batch {{ held.push(1); {end} }}
                sums.lock().unwrap().push(1);
            }}
            pub fn import(sums: &Mutex<Vec<u32>>, at_once: bool) {{
                let mut batch = at_once.then(|| sums.lock().unwrap());
                for _ in 0..9 {{ book(sums, &mut batch); }} {marker}
            }}"
        )
    };
    assert_marked(&text("return;", ""));
    assert_marked(&text("", "//~ double_lock"));
}

#[test]
fn a_derived_default_decides_a_field_that_is_left_out() {
    let text = |derive, options, marker| {
        format!(
            "{HEAD}
            {derive}
            pub struct Options {{ counts: bool, is_upper: bool }}
            fn banner(ids: &Mutex<u32>, options: &Options) {{
                if options.counts {{ drop(ids.lock()); }}
            }}
            pub fn rotate(ids: &Mutex<u32>) {{
                let _ids = ids.lock().unwrap();
                banner(ids, &{options}); {marker}
            }}"
        )
    };
    let (derived, left_out) =
        ("#[derive(Default)]", "Options { is_upper: true, ..Default::default() }");
    let written = "impl Default for Options {
        fn default() -> Self { Self { counts: true, is_upper: true } }
    }";
    assert_marked(&text(derived, left_out, ""));
    assert_marked(&text(derived, "Options::default()", ""));
    assert_marked(&text(
        derived,
        "Options { counts: true, ..Default::default() }",
        "//~ double_lock",
    ));
    assert_marked(&text(written, left_out, "//~ double_lock"));
}

#[test]
fn a_flag_that_is_assigned_as_part_of_a_tuple_is_no_constant() {
    assert_marked(&format!(
        "{HEAD}
        fn check(total: &Mutex<u32>, drops: bool) {{ if drops {{ *total.lock().unwrap() = 0; }} }}
        pub fn serve(total: &Mutex<u32>, requests: &[(bool, bool)]) {{
            let (mut creates, mut drops) = (false, false);
            for &request in requests {{
                let _total = total.lock().unwrap();
                check(total, drops); //~ double_lock
                (creates, drops) = request;
            }}
        }}"
    ));
}
