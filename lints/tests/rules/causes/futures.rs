//! A future that a function returns runs where the call is awaited, and only there.

use crate::support::markers::assert_marked;

const RELOCK: &str = "//~ double_lock";

fn assert_shelf(methods: &str) {
    assert_marked(&format!(
        "use std::{{future::Future, pin::Pin}};
        use futures::future::{{BoxFuture, FutureExt}};
        pub struct Shelf {{ books: tokio::sync::Mutex<Vec<u8>> }}
        impl Shelf {{ {methods} }}"
    ));
}

#[test]
fn each_way_to_write_one_takes_its_locks_at_the_await() {
    for (output, body) in [
        ("Pin<Box<dyn Future<Output = usize> + '_>>", "Box::pin(async move { COUNT })"),
        ("BoxFuture<'_, usize>", "async move { COUNT }.boxed()"),
        ("impl Future<Output = usize>", "async { COUNT }"),
        ("BoxFuture<'_, usize>", "Box::pin(self.count())"),
    ] {
        let body = body.replace("COUNT", "self.books.lock().await.len()");
        assert_shelf(&format!(
            "async fn count(&self) -> usize {{ self.books.lock().await.len() }}
            fn size(&self) -> {output} {{ {body} }}
            pub async fn at_once(&self) {{
                let _books = self.books.lock().await;
                self.size().await; {RELOCK}
            }}
            pub async fn later(&self) {{
                let books = self.books.lock().await;
                let size = self.size();
                drop(books);
                size.await;
            }}"
        ));
    }
}

#[test]
fn an_argument_decides_what_it_does() {
    let text = |is_exact, marker| {
        format!(
            "fn size(&self, is_exact: bool) -> BoxFuture<'_, usize> {{
                Box::pin(async move {{ if is_exact {{ self.books.lock().await.len() }} else {{ 0 }} }})
            }}
            pub async fn show(&self) {{
                let _books = self.books.lock().await;
                self.size({is_exact}).await; {marker}
            }}"
        )
    };
    assert_shelf(&text(true, RELOCK));
    assert_shelf(&text(false, ""));
}

#[test]
fn one_that_is_dropped_or_stored_is_no_work_of_the_function() {
    assert_shelf(
        "fn plan(&self) -> BoxFuture<'_, ()> {
            let _unused = async { self.books.lock().await.clear() };
            Box::pin(async {})
        }
        pub async fn show(&self) {
            let _books = self.books.lock().await;
            self.plan().await;
        }",
    );
}

#[test]
fn a_getter_that_gives_one_is_a_getter() {
    assert_shelf(
        "pub fn list(&self) -> BoxFuture<'_, Vec<u8>> {
            Box::pin(async move {
                let mut books = self.books.lock().await;
                books.sort(); //~ shared_sort
                books.clone()
            })
        }
        pub fn all(&self) -> BoxFuture<'_, Vec<u8>> {
            Box::pin(async move {
                let mut all = Vec::new();
                all.append(&mut *self.books.lock().await); //~ append_aliasing
                all
            })
        }",
    );
}

#[test]
fn a_guard_that_ends_before_the_await_does_not_meet_it() {
    assert_shelf(
        "fn add(&self, book: u8) -> BoxFuture<'_, ()> {
            Box::pin(async move { self.books.lock().await.push(book) })
        }
        pub async fn repeat(&self) {
            { let books = self.books.lock().await; self.add(books[0]) }.await;
        }",
    );
}

#[test]
fn the_futures_of_a_join_all_run_where_it_is_awaited() {
    for (made, list) in [
        ("", "ids.iter().map(|_| self.count())"),
        ("", "vec![self.count(), self.count()]"),
        ("let all: Vec<_> = ids.iter().map(|_| async { self.count().await }).collect();", "all"),
        ("let mut all = Vec::new(); for _ in ids { all.push(self.count()); }", "all"),
    ] {
        for (release, marker) in [("", RELOCK), ("drop(books);", "")] {
            assert_shelf(&format!(
                "async fn count(&self) -> usize {{ self.books.lock().await.len() }}
                pub async fn show(&self, ids: &[u8]) {{
                    let books = self.books.lock().await;
                    {made} let joined = futures::future::join_all({list}); {marker}
                    {release}
                    joined.await;
                }}"
            ));
        }
    }
}

#[test]
fn the_futures_of_a_join_all_meet_one_another_and_nothing_after_it() {
    let text = |step: &str, marker| {
        format!(
            "pub async fn run() {{
                let sum = std::sync::Mutex::new(0);
                futures::future::join_all((0..3).map(|_| async {{
                    {step} {marker}
                }})).await;
                let total = sum.lock().unwrap();
                tokio::task::yield_now().await;
                println!(\"{{total}}\");
            }}"
        )
    };
    assert_marked(&text("*sum.lock().unwrap() += 1;", ""));
    let split = "let old = *sum.lock().unwrap(); pause().await; *sum.lock().unwrap() = old + 1;";
    assert_marked(&text(split, "//~ check_then_act"));
}

#[test]
fn an_endless_future_of_a_join_all_hides_no_other() {
    assert_shelf(
        "pub async fn serve(&self) {
            futures::future::join_all(vec![
                async { loop { tokio::task::yield_now().await } }.boxed(),
                async {
                    let _books = self.books.lock().await;
                    self.books.lock().await.clear(); //~ double_lock
                }.boxed(),
            ]).await;
        }",
    );
}

#[test]
fn an_endless_future_hides_nothing_beside_it_or_after_its_timeout() {
    let endless = "async { loop { tokio::task::yield_now().await } }";
    let relock = "let _books = self.books.lock().await;
        self.books.lock().await.clear(); //~ double_lock\n";
    for body in [
        format!("tokio::join!({endless}, async {{ {relock} }});"),
        format!("let _ = tokio::time::timeout(Default::default(), {endless}).await; {relock}"),
    ] {
        assert_shelf(&format!("pub async fn serve(&self) {{ {body} }}"));
    }
}

#[test]
fn a_future_runs_where_its_adaptor_is_awaited() {
    assert_marked(
        "use futures::TryFutureExt;
        pub struct Till(tokio::sync::Mutex<u32>);
        impl Till {
            async fn total(&self) -> Result<u32, ()> { Ok(*self.0.lock().await) }
            pub async fn at_once(&self) {
                let _held = self.0.lock().await;
                self.total().map_err(|()| 1).await.ok(); //~ double_lock
            }
            pub async fn later(&self) {
                let held = self.0.lock().await;
                let total = self.total().map_err(|()| 1);
                drop(held);
                total.await.ok();
            }
        }",
    );
}

#[test]
fn the_closure_of_an_adaptor_takes_the_guard_that_its_future_gives() {
    assert_marked(
        "use futures::FutureExt;
        pub async fn count_down(till: &tokio::sync::Mutex<u32>) {
            while let 1.. = till.lock().map(|it| *it).await {
                *till.lock().await -= 1;
            }
        }",
    );
}

#[test]
fn the_futures_of_one_task_only_take_turns_where_they_wait() {
    let (pause, race) = ("tokio::task::yield_now().await;", "//~ check_then_act");
    let joined = "tokio::join!(double(&till), add(&till));";
    let raced = "tokio::select! { () = double(&till) => {} () = add(&till) => {} }";
    for (pause, both, marker) in [("", joined, ""), (pause, joined, race), (pause, raced, race)] {
        assert_marked(&format!(
            "async fn double(till: &std::sync::Mutex<u32>) {{
                let before = *till.lock().unwrap();
                {pause}
                *till.lock().unwrap() = before * 2; {marker}
            }}
            async fn add(till: &std::sync::Mutex<u32>) {{ *till.lock().unwrap() += 1; }}
            pub async fn open() {{
                let till = std::sync::Mutex::new(1);
                {both}
            }}"
        ));
    }
}

#[test]
fn a_stream_that_is_driven_later_runs_its_closure_later() {
    assert_marked(
        "use futures::{Stream, StreamExt};
        use std::{collections::HashMap, sync::Mutex};
        pub struct Store {
            items: Mutex<HashMap<u32, String>>,
        }
        impl Store {
            pub fn put(&self, k: u32, v: String) {
                self.items.lock().unwrap().insert(k, v);
            }
            fn get(&self, k: u32) -> Option<String> {
                self.items.lock().unwrap().get(&k).cloned()
            }
            pub fn stream(&self) -> impl Stream<Item = Option<String>> + '_ {
                let items = self.items.lock().unwrap();
                let keys: Vec<u32> = items.keys().copied().collect();
                futures::stream::iter(keys).map(move |k| self.get(k))
            }
        }",
    );
    assert_marked(
        "use futures::StreamExt;
        use std::sync::Mutex;
        pub async fn f(m: &Mutex<Vec<u32>>, seen: &Mutex<u32>, ids: Vec<u32>) {
            let work = {
                let g = m.lock().unwrap();
                futures::stream::iter(g.clone()).for_each(|i| {
                    m.lock().unwrap().push(i);
                    async {}
                })
            };
            work.await;
        }",
    );
    assert_marked(
        "use futures::StreamExt;
        use std::sync::{Arc, Mutex};
        pub fn f(m: Arc<Mutex<Vec<u32>>>) {
            let own = m.clone();
            let g = m.lock().unwrap();
            tokio::spawn(futures::stream::iter(g.clone()).for_each(move |i| {
                own.lock().unwrap().push(i);
                async {}
            }));
        }",
    );
}
