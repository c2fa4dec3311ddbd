//! One lock under two paths: an element and a loop over all, or a singleton and its static.

use crate::support::markers::assert_marked;

const RELOCK: &str = "//~ double_lock";

fn assert_room(first: &str, total: &str, marker: &str) {
    assert_marked(&format!(
        "use std::sync::{{Arc, Mutex}};
        pub struct Room {{ seats: Vec<Arc<Mutex<u32>>> }}
        fn price(seat: &Mutex<u32>) -> u32 {{ *seat.lock().unwrap() }}
        impl Room {{
            fn total(&self, own: usize) -> u32 {{ let mut sum = 0; {total} sum }}
            pub fn raise(&mut self, own: usize) {{
                let seat = {first};
                let mut seat = seat.lock().unwrap();
                *seat = self.total(own); {marker}
            }}
        }}"
    ));
}

#[test]
fn a_loop_over_all_elements_comes_to_the_one_that_is_held() {
    for total in [
        "Some(own).take(); for seat in &self.seats { sum += price(seat); }",
        "for seat in &self.seats { sum += *seat.lock().unwrap(); }",
        "for (_, seat) in self.seats.iter().enumerate() { sum += price(seat); }",
        "sum = self.seats.iter().map(|seat| price(seat)).sum();",
    ] {
        assert_room("self.seats[own].clone()", total, RELOCK);
        assert_room("self.seats.remove(own)", total, "");
        let replaced =
            "{ let old = self.seats[own].clone(); self.seats[own] = Arc::default(); old }";
        assert_room(replaced, total, "");
    }
}

#[test]
fn a_loop_that_may_pass_over_it_does_not() {
    for total in [
        "for (at, seat) in self.seats.iter().enumerate() { if at != own { sum += price(seat); } }",
        "for seat in self.seats.iter().skip(own + 1) { sum += price(seat); }",
        "for seat in &self.seats[..own] { sum += price(seat); }",
        "let rest = self.seats.iter().take(own); for seat in rest { sum += price(seat); }",
        "for seat in &self.seats { if let Ok(seat) = seat.try_lock() { sum += *seat; } }",
        "for seat in &self.seats { if own > 0 && sum == 0 { continue; } sum += price(seat); }",
        "for seat in &self.seats { sum += price(seat); if sum > 9 { break; } }",
        "sum = self.seats.iter().map(|seat| price(seat)).take(own).sum();",
        "let all = self.seats.iter().map(|seat| price(seat)); sum = all.take(own).sum();",
        "for _ in &self.seats { sum += price(self.seats.last().unwrap()); }",
    ] {
        assert_room("self.seats[own].clone()", total, "");
    }
}

#[test]
fn self_is_the_static_that_every_call_passes() {
    let text = |other, step, marker| {
        format!(
            "use std::sync::{{LazyLock, Mutex}};
            #[derive(Default)]
            struct Tally {{ count: Mutex<u32> }}
            static TALLY: LazyLock<Tally> = LazyLock::new(Tally::default);
            fn bump() {{ *TALLY.count.lock().unwrap() += 1; }}
            impl Tally {{
                fn close(&self) {{
                    let _count = self.count.lock().unwrap();
                    {step} {marker}
                }}
            }}
            pub fn run() {{ {other}.close() }}"
        )
    };
    assert_marked(&text("TALLY", "bump();", RELOCK));
    assert_marked(&text("TALLY", "if !std::ptr::eq(self, &*TALLY) { bump() }", ""));
    assert_marked(&text("Tally::default()", "bump();", ""));
}

#[test]
fn what_next_takes_is_none_of_the_later_items() {
    assert_marked(
        "use std::sync::Mutex;
        pub fn gather(tills: &[Mutex<u32>]) -> Option<()> {
            let mut rest = tills.iter();
            let first = rest.next()?;
            let mut total = first.lock().unwrap();
            for till in rest { *total += *till.lock().unwrap(); }
            *first.lock().unwrap() += 1; //~ double_lock
            Some(())
        }",
    );
}

#[test]
fn an_entry_that_an_iterator_picks_keeps_its_shard_locked_when_unwrapped() {
    assert_marked(
        "pub fn evict(loads: &dashmap::DashMap<u32, u32>) {
            let idlest = loads.iter().min_by_key(|it| *it.value()).unwrap();
            loads.clear(); //~ double_lock
        }",
    );
}

#[test]
fn a_pass_may_fill_each_element_of_a_copy() {
    assert_marked(
        "#[derive(Clone, serde::Deserialize)]
        pub struct Item { pub path: Option<String> }
        #[derive(serde::Deserialize)]
        pub struct Cfg { pub items: Vec<Item> }
        pub fn paths(c: &Cfg) {
            let mut v = c.items.clone();
            for i in &mut v {
                i.path.get_or_insert_with(|| \"/\".into());
            }
            for i in v {
                println!(\"{}\", i.path.unwrap());
            }
        }",
    );
}

#[test]
fn filling_a_copy_says_nothing_of_the_original() {
    assert_marked(
        "#[derive(Clone, serde::Deserialize)]
        pub struct Item {
            pub path: Option<String>,
        }
        #[derive(serde::Deserialize)]
        pub struct Cfg {
            pub items: Vec<Item>,
        }
        pub fn paths(c: &Cfg, out: &mut Vec<Item>) {
            for i in &c.items {
                let mut copy = i.clone();
                copy.path = Some(\"/\".into());
                out.push(copy);
            }
            for i in &c.items {
                println!(\"{}\", i.path.as_ref().unwrap()); //~ unchecked_optional
            }
        }",
    );
    assert_marked(
        "#[derive(Clone, serde::Deserialize)]
        pub struct Item {
            pub path: Option<String>,
        }
        #[derive(serde::Deserialize)]
        pub struct Cfg {
            pub items: Vec<Item>,
        }
        pub fn paths(c: &Cfg) {
            let mut v = c.items.clone();
            for i in &mut v {
                i.path.get_or_insert_with(|| \"/\".into());
            }
            for i in &c.items {
                println!(\"{}\", i.path.as_ref().unwrap()); //~ unchecked_optional
            }
        }
        pub fn paths2(c: &Cfg, out: &mut Vec<Item>) {
            for i in &c.items {
                let mut i = i.clone();
                i.path = Some(\"/\".into());
                out.push(i);
            }
            for i in &c.items {
                println!(\"{}\", i.path.as_ref().unwrap()); //~ unchecked_optional
            }
        }",
    );
}
