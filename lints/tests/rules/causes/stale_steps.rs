//! The two steps of a race, in the spellings that real code has.

use crate::support::markers::assert_marked;

const RACE: &str = "//~ check_then_act";

/// `body` is that of a method of `Desk`, in which each `@` marks a race.
fn assert_races(body: &str) {
    assert_marked(&format!(
        "use std::collections::HashMap;
        use std::sync::{{Arc, Mutex, RwLock}};
        #[derive(Clone, Default)]
        pub struct Ticket {{ pub calls: u32, pub notes: Vec<u32> }}
        impl Ticket {{ fn is_blank(&self) -> bool {{ self.notes.is_empty() }} }}
        pub struct Desk {{
            tickets: RwLock<HashMap<u32, Ticket>>,
            lines: RwLock<HashMap<u32, Arc<Mutex<u32>>>>,
            current: Mutex<Ticket>,
            clerk: Mutex<Option<u32>>,
        }}
        impl Desk {{
            pub fn close(&self) {{
                self.tickets.write().unwrap().clear();
                self.current.lock().unwrap().notes.clear();
                *self.clerk.lock().unwrap() = None;
            }}
            fn find(&self, id: u32) -> Option<Ticket> {{
                self.tickets.read().unwrap().get(&id).cloned()
            }}
            fn demand(&self, id: u32) -> Result<Ticket, ()> {{
                self.tickets.read().unwrap().get(&id).cloned().ok_or(())
            }}
            fn file(&self, id: u32, ticket: Ticket) {{
                self.tickets.write().unwrap().insert(id, ticket);
            }}
            fn connect(&self, id: u32, line: Arc<Mutex<u32>>) {{
                self.lines.write().unwrap().insert(id, line);
            }}
            pub fn serve(&self, id: u32, edit: impl FnOnce(&mut Ticket)) -> Result<(), ()> {{
                {}
                Ok(())
            }}
        }}",
        body.replace('@', RACE)
    ));
}

#[test]
fn a_check_counts_when_negated_or_made_by_a_method_of_the_data() {
    assert_races(
        "let is_new = !self.tickets.read().unwrap().contains_key(&id);
        if is_new { return Err(()); }
        self.tickets.write().unwrap().remove(&id).unwrap(); @",
    );
    assert_races(
        "if self.current.lock().unwrap().is_blank() { return Err(()); }
        self.current.lock().unwrap().notes.pop().unwrap(); @",
    );
}

#[test]
fn a_check_that_only_a_poisoned_lock_skips_is_made() {
    let text = |acquisition, marker| {
        format!(
            "if let Ok(lines) = self.lines.{acquisition}() {{
                if lines.contains_key(&id) {{ return Ok(()); }}
            }}
            self.lines.write().unwrap().insert(id, Arc::new(Mutex::new(0))); {marker}"
        )
    };
    assert_races(&text("read", "@"));
    assert_races(&text("try_read", ""));
}

#[test]
fn the_second_step_may_lie_in_an_accessor() {
    assert_races(
        "if self.lines.read().unwrap().contains_key(&id) { return Ok(()); }
        self.connect(id, Arc::new(Mutex::new(0))); @",
    );
    assert_races(
        "if !self.tickets.read().unwrap().contains_key(&id) { return Ok(()); }
        self.find(id).unwrap(); @",
    );
    assert_races(
        "let mut ticket = self.demand(id)?;
        ticket.calls += 1;
        self.file(id, ticket); @",
    );
}

#[test]
fn listed_keys_and_a_list_that_was_not_empty_can_go() {
    assert_races(
        "let ids: Vec<u32> = self.tickets.read().unwrap().keys().copied().collect();
        for id in ids {
            self.tickets.read().unwrap().get(&id).map(|it| it.notes.len()).unwrap(); @
        }",
    );
    assert_races(
        "if self.current.lock().unwrap().notes.is_empty() { return Err(()); }
        self.current.lock().unwrap().notes.iter().max().unwrap(); @",
    );
}

#[test]
fn what_is_filled_where_it_is_found_empty_can_be_unwrapped() {
    for filling in ["if clerk.is_none() { *clerk = Some(id); }", "clerk.get_or_insert(id);"] {
        assert_races(&format!(
            "if self.clerk.lock().unwrap().is_none() {{ return Err(()); }}
            let mut clerk = self.clerk.lock().unwrap();
            {filling}
            clerk.unwrap();"
        ));
    }
}

#[test]
fn an_update_is_lost_however_the_copy_is_edited_and_stored() {
    for (edit, store) in [
        ("copy.calls += 1;", "*self.current.lock().unwrap() = copy.clone(); @"),
        ("edit(&mut copy);", "*self.current.lock().unwrap() = copy; @"),
        ("", "self.current.lock().unwrap().calls = copy.calls + 1; @"),
        ("", "self.current.lock().unwrap().calls = std::cmp::min(copy.calls + 1, 9); @"),
        ("", "*self.current.lock().unwrap() = copy.clone();"),
    ] {
        assert_races(&format!(
            "let mut copy = self.current.lock().unwrap().clone(); {edit} {store}"
        ));
    }
}

#[test]
fn finding_the_entry_again_is_no_check_of_its_value() {
    assert_races(
        "let calls = self.tickets.read().unwrap()[&id].calls;
        if let Some(ticket) = self.tickets.write().unwrap().get_mut(&id) {
            ticket.calls = calls + 1; @
        }",
    );
}

#[test]
fn a_copy_that_into_puts_in_an_arc_is_written_back() {
    assert_marked(
        "pub fn add(routes: &arc_swap::ArcSwap<Vec<u32>>, route: u32) {
            let mut copy = (**routes.load()).clone();
            copy.push(route);
            routes.store(copy.into()); //~ check_then_act
        }",
    );
}

#[test]
fn what_is_done_under_the_second_guard_or_to_the_copy_decides() {
    let listed = "let mut ids: Vec<u32> = seats.lock().unwrap().keys().copied().collect();";
    let known = "let known = seats.lock().unwrap().contains_key(&7);";
    let old = "let old = seats.lock().unwrap().get(&7).copied().unwrap_or(0);";
    for (first, second, marker) in [
        (known, "if !known { now.insert(7, 0); } else { now.get(&7).unwrap(); }", RACE),
        (listed, "for id in ids { now.get(&id).unwrap(); }", RACE),
        (
            listed,
            "ids.retain(|it| now.contains_key(it)); for id in ids { now.get(&id).unwrap(); }",
            "",
        ),
        (old, "if let Some(it) = now.get_mut(&7) { *it = old + 1; }", RACE),
        (old, "if let Some(it) = now.get_mut(&7).filter(|it| **it == old) { *it = old + 1; }", ""),
    ] {
        assert_marked(&format!(
            "type Seats = std::sync::Mutex<std::collections::HashMap<u32, u32>>;
            pub struct Hall(Seats);
            impl Hall {{
                pub fn empty(&self) {{ self.0.lock().unwrap().clear(); }}
                pub fn book(&self) {{
                    let seats = &self.0;
                    {first}
                    let mut now = seats.lock().unwrap();
                    {second} {marker}
                }}
            }}"
        ));
    }
}

#[test]
fn a_field_of_a_copy_that_is_set_anew_is_not_what_was_read() {
    for (change, marker) in [("copy.row += 1;", RACE), ("copy.row = row;", "")] {
        assert_marked(&format!(
            "#[derive(Clone)]
            pub struct Seat {{ row: u32, name: String }}
            pub fn change(seat: &std::sync::Mutex<Seat>, row: u32) {{
                let mut copy = seat.lock().unwrap().clone();
                {change}
                seat.lock().unwrap().row = copy.row; {marker}
            }}"
        ));
    }
}

#[test]
fn a_setter_may_look_after_the_entry_that_it_replaces() {
    for (store, marker) in [("INSERT;", RACE), ("if let Some(old) = INSERT { old.abort(); }", "")] {
        let store = store.replace("INSERT", "self.0.lock().unwrap().insert(hall, show)");
        assert_marked(&format!(
            "use tokio::task::JoinHandle;
            pub struct Shows(std::sync::Mutex<std::collections::HashMap<u8, JoinHandle<()>>>);
            impl Shows {{
                fn store(&self, hall: u8, show: JoinHandle<()>) {{ {store} }}
                pub fn begin(&self, hall: u8) {{
                    if self.0.lock().unwrap().contains_key(&hall) {{ return; }}
                    self.store(hall, tokio::spawn(async {{}})); {marker}
                }}
            }}"
        ));
    }
}

#[test]
fn a_version_in_a_filter_is_a_second_check() {
    assert_marked(
        "use std::{collections::HashMap, sync::Mutex};
        pub struct Acc {
            balance: u64,
            version: u64,
        }
        pub struct Bank {
            m: Mutex<HashMap<u32, Acc>>,
        }
        impl Bank {
            pub fn deposit(&self, id: u32, n: u64) -> bool {
                let (before, version) = {
                    let g = self.m.lock().unwrap();
                    let a = g.get(&id).unwrap();
                    (a.balance, a.version)
                };
                if let Some(a) =
                    self.m.lock().unwrap().get_mut(&id).filter(|a| a.version == version)
                {
                    a.balance = before + n;
                    a.version += 1;
                    return true;
                }
                false
            }
        }",
    );
}

#[test]
fn a_field_that_never_changes_is_no_version() {
    assert_marked(
        "use std::{collections::HashMap, sync::Mutex};
        pub struct Acc {
            balance: u64,
            owner: u32,
            currency: u8,
        }
        pub struct Bank {
            m: Mutex<HashMap<u32, Acc>>,
        }
        impl Bank {
            pub fn deposit(&self, id: u32, user: u32, n: u64) {
                let (before, owner) = {
                    let g = self.m.lock().unwrap();
                    let a = g.get(&id).unwrap();
                    (a.balance, a.owner)
                };
                if let Some(a) =
                    self.m.lock().unwrap().get_mut(&id).filter(|a| a.owner == owner)
                {
                    a.balance = before + n; //~ check_then_act
                }
            }
        }",
    );
}

#[test]
fn a_version_may_be_raised_by_a_method() {
    assert_marked(
        "use std::{collections::HashMap, sync::Mutex};
        #[derive(Clone, Copy, PartialEq)]
        pub struct Rev(u64);
        impl Rev {
            fn bump(&mut self) {
                self.0 += 1
            }
        }
        pub struct Acc {
            balance: u64,
            version: Rev,
        }
        pub struct Bank {
            m: Mutex<HashMap<u32, Acc>>,
        }
        impl Bank {
            pub fn deposit(&self, id: u32, n: u64) -> bool {
                let (before, version) = {
                    let g = self.m.lock().unwrap();
                    let Some(a) = g.get(&id) else { return false };
                    (a.balance, a.version)
                };
                if let Some(a) =
                    self.m.lock().unwrap().get_mut(&id).filter(|a| a.version == version)
                {
                    a.balance = before + n;
                    a.version.bump();
                    return true;
                }
                false
            }
        }",
    );
}
