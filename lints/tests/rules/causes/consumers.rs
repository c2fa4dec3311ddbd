//! What can end the only consumer of a queue, and what only looks as if it could.

use crate::support::markers::assert_marked;

const DIES: &str = "//~ silent_worker_death";

fn assert_consumer(step: &str, marker: &str) {
    assert_marked(&format!(
        "use futures::FutureExt;
        async fn decode(frame: Vec<u8>) {{ String::from_utf8(frame).unwrap(); }}
        pub fn start(frames: Vec<Vec<u8>>) {{
            let (outbox, mut inbox) = tokio::sync::mpsc::unbounded_channel::<Vec<u8>>();
            tokio::spawn(async move {{ {marker}
                let mut head: Option<u8> = None;
                while let Some(frame) = inbox.recv().await {{ {step} }}
            }});
            for frame in frames {{ let _ = outbox.send(frame); }}
        }}"
    ));
}

#[test]
fn an_option_that_is_given_the_item_is_not_emptied_by_it() {
    let filled = "if head.is_none() { head = Some(frame.len() as u8); } head.as_ref().unwrap();";
    assert_consumer(filled, "");
    assert_consumer(
        "head = if frame.is_empty() { None } else { Some(frame[0]) }; head.unwrap();",
        DIES,
    );
    let halved = "head = frame.first().copied(); if let Some(it) = head { head = Some(it / 2); }";
    assert_consumer(&format!("{halved} head.unwrap();"), DIES);
    assert_consumer("head = frame.first().copied(); head.as_ref().unwrap();", DIES);
}

#[test]
fn a_closed_range_of_enough_bytes_fits_its_array() {
    let tested = "if frame.len() < 2 { continue; }";
    for (test, range, marker) in [(tested, "..2", ""), (tested, "2..", DIES), ("", "..2", DIES)] {
        let step = format!("{test} u16::from_be_bytes(frame[{range}].try_into().unwrap());");
        assert_consumer(&step, marker);
    }
}

#[test]
fn a_future_can_catch_its_panic() {
    assert_consumer(
        "let _ = std::panic::AssertUnwindSafe(decode(frame)).catch_unwind().await;",
        "",
    );
    assert_consumer("decode(frame).await;", DIES);
}

#[test]
fn a_text_has_its_first_piece_and_the_pattern_that_was_found_in_it() {
    for (work, marker) in [
        ("let mut words = order.splitn(2, ' '); words.next().unwrap();", ""),
        ("let mut words = order.splitn(2, ' '); words.next(); words.next().unwrap();", DIES),
        ("if order.starts_with('#') { order.strip_prefix('#').unwrap(); }", ""),
        ("if order.starts_with('!') { order.strip_prefix('#').unwrap(); }", DIES),
        ("if !order.contains('=') { continue; } order.split_once('=').unwrap();", ""),
    ] {
        assert_marked(&format!(
            "pub fn serve(first: String) {{
                let (orders, kitchen) = std::sync::mpsc::channel::<String>();
                std::thread::spawn(move || for order in kitchen {{ {work} }}); {marker}
                let _ = orders.send(first);
            }}"
        ));
    }
}

#[test]
fn a_listener_accepts_through_flatten() {
    assert_marked(
        "pub fn serve(door: std::net::TcpListener) {
            std::thread::spawn(move || { //~ silent_worker_death
                for guest in door.incoming().flatten() { guest.peer_addr().unwrap(); }
            });
        }",
    );
}

#[test]
fn an_adaptor_of_the_future_sees_the_error_that_ends_it() {
    for (adaptor, marker) in
        [("", DIES), (".map_err(|_| ring())", "//~pedantic silent_worker_death")]
    {
        assert_marked(&format!(
            "use futures::TryFutureExt;
            async fn cook(mut kitchen: tokio::sync::mpsc::Receiver<String>) -> anyhow::Result<()> {{
                while let Some(order) = kitchen.recv().await {{ order.parse::<u8>()?; }}
                Ok(())
            }}
            pub fn serve(first: String) {{
                let (orders, kitchen) = tokio::sync::mpsc::channel(4);
                tokio::spawn(cook(kitchen){adaptor}); {marker}
                let _ = orders.try_send(first);
            }}"
        ));
    }
}

#[test]
fn the_first_send_on_a_new_channel_finds_room() {
    for (earlier, marker) in
        [("", "//~pedantic wait_under_lock"), ("orders.send(0).await;", "//~ wait_under_lock")]
    {
        assert_marked(&format!(
            "use tokio::sync::{{Mutex, mpsc}};
            pub async fn open(tables: std::sync::Arc<Mutex<Vec<mpsc::Sender<u8>>>>) {{
                let (orders, mut kitchen) = mpsc::channel(1);
                {earlier}
                let mut all = tables.lock().await;
                orders.send(1).await; {marker}
                all.push(orders.clone());
                drop(all);
                tokio::spawn(async move {{
                    while let Some(_) = kitchen.recv().await {{ tables.lock().await.pop(); }}
                }});
            }}"
        ));
    }
}

#[test]
fn a_test_of_a_text_holds_for_a_view_of_it() {
    assert_marked(
        "use std::{sync::mpsc, thread};
        pub fn run2(lines: Vec<String>) {
            let (tx, rx) = mpsc::channel::<String>();
            thread::spawn(move || {
                for line in rx {
                    if line.contains('=') {
                        println!(\"{:?}\", line.as_str().split_once('=').unwrap());
                    }
                }
            });
            for l in lines {
                let _ = tx.send(l);
            }
        }
        pub fn run3(lines: Vec<String>) {
            let (tx, rx) = mpsc::channel::<String>();
            thread::spawn(move || {
                for line in rx {
                    if !line.contains('=') {
                        continue;
                    }
                    println!(\"{:?}\", line.trim().split_once('=').unwrap());
                }
            });
            for l in lines {
                let _ = tx.send(l);
            }
        }",
    );
}

#[test]
fn a_channel_that_has_ended_is_not_full() {
    assert_marked(
        "use tokio::sync::mpsc;
        async fn walk(tx: mpsc::Sender<u32>) {
            for step in 0.. {
                if tx.send(step).await.is_err() {
                    return;
                }
            }
        }
        pub async fn sum() -> u32 {
            let (tx, mut rx) = mpsc::channel(8);
            let mut driver = std::pin::pin!(walk(tx));
            let mut total = 0;
            loop {
                tokio::select! {
                    item = rx.recv() => if let Some(item) = item { total += item; } else { (&mut driver).await; break; },
                    _ = &mut driver => break,
                }
            }
            total
        }",
    );
    assert_marked(
        "use tokio::sync::mpsc;
        pub async fn serve() {
            let (tx, mut rx) = mpsc::channel::<Option<u32>>(1);
            tokio::spawn(async move {
                while let Some(message) = rx.recv().await {
                    if message.is_none() {
                        tx.send(Some(1)).await.unwrap(); //~ wait_under_lock
                    }
                }
            });
        }",
    );
}

#[test]
fn a_pair_keeps_the_ends_of_two_channels_apart() {
    assert_marked(
        "use std::sync::Arc;
        use tokio::sync::{mpsc, RwLock};
        pub struct Link {
            out: mpsc::Sender<u32>,
        }
        impl Link {
            async fn connect() -> Result<(Self, mpsc::Receiver<u32>), ()> {
                let (out, outgoing) = mpsc::channel::<u32>(8);
                let (pushed, incoming) = mpsc::channel::<u32>(8);
                let mut replies = wire::open(outgoing).await?;
                tokio::spawn(async move {
                    while let Some(it) = replies.next().await {
                        if pushed.send(it).await.is_err() {
                            break;
                        }
                    }
                });
                Ok((Self { out }, incoming))
            }
        }
        pub struct Client {
            link: Arc<RwLock<Option<Link>>>,
        }
        async fn retry<
            T,
            F: std::future::Future<Output = Result<(T, mpsc::Receiver<u32>), ()>>,
        >(
            open: impl Fn() -> F,
        ) -> Result<(T, mpsc::Receiver<u32>), ()> {
            open().await
        }
        impl Client {
            pub async fn start(&self) -> Result<(), ()> {
                let (link, mut incoming) = Link::connect().await?;
                *self.link.write().await = Some(link);
                let shared = self.link.clone();
                tokio::spawn(async move {
                    while let Some(it) = incoming.recv().await {
                        if it == 0 {
                            *shared.write().await = None;
                        }
                    }
                });
                Ok(())
            }
            pub async fn send(&self, it: u32) {
                let link = self.link.read().await;
                if let Some(link) = link.as_ref() {
                    let _ = link.out.send(it).await;
                }
            }
        }",
    );
}

#[test]
fn trimming_can_take_away_what_was_tested() {
    assert_marked(
        "use std::{sync::mpsc, thread};
        pub fn run(lines: Vec<String>) {
            let (tx, rx) = mpsc::channel::<String>();
            thread::spawn(move || { //~ silent_worker_death
                for line in rx {
                    if line.trim().starts_with(\"SET\") {
                        println!(\"{}\", line.strip_prefix(\"SET\").unwrap());
                    }
                }
            });
            for l in lines {
                let _ = tx.send(l);
            }
        }",
    );
    assert_marked(
        "use std::{sync::mpsc, thread};
        pub fn run(lines: Vec<String>) {
            let (tx, rx) = mpsc::channel::<String>();
            thread::spawn(move || { //~ silent_worker_death
                for line in rx {
                    if line.starts_with(\"SET \") {
                        println!(\"{}\", line.trim().strip_prefix(\"SET \").unwrap());
                    }
                }
            });
            for l in lines {
                let _ = tx.send(l);
            }
        }",
    );
}

#[test]
fn a_task_that_has_stored_its_result_is_past_the_lock() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        struct State {
            result: Option<u8>,
        }
        pub fn wait() -> u8 {
            let state = Arc::new(Mutex::new(State { result: None }));
            let shared = Arc::clone(&state);
            let worker = std::thread::spawn(move || {
                shared.lock().unwrap().result = Some(1);
            });
            loop {
                let state = state.lock().unwrap();
                if let Some(result) = state.result {
                    worker.join().unwrap(); //~pedantic wait_under_lock
                    return result;
                }
            }
        }",
    );
}

#[test]
fn an_option_that_may_be_filled_from_the_start_is_no_farewell() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        struct State {
            last: Option<u16>,
        }
        pub fn wait(first: Option<u16>) {
            let state = Arc::new(Mutex::new(State { last: first }));
            let shared = Arc::clone(&state);
            let worker = std::thread::spawn(move || {
                shared.lock().unwrap().last = Some(1);
            });
            let state = state.lock().unwrap();
            if let Some(p) = state.last {
                worker.join().unwrap(); //~ wait_under_lock
                println!(\"{p}\");
            }
        }",
    );
}
