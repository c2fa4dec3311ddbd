//! What leaves a pointer valid.

use crate::support::markers::assert_marked;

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
fn a_pointer_that_a_loop_advances_is_still_the_old_one() {
    let text = |next, marker| {
        format!(
            "pub fn repeat(window: &mut Vec<u8>) {{
                let mut from = window.as_ptr();
                for _ in 0..9 {{
                    let byte = unsafe {{ *from }}; {marker}
                    window.push(byte);
                    from = {next};
                }}
            }}"
        )
    };
    assert_marked(&text("from.wrapping_add(1)", "//~ stale_buffer_pointer"));
    assert_marked(&text("window.as_ptr()", ""));
}

#[test]
fn an_array_moves_with_its_buffer_and_a_list_does_not() {
    let text = |tag, made, marker| {
        format!(
            "pub fn first(tags: &mut Vec<{tag}>) -> u8 {{
                let start = tags[0].as_ptr();
                tags.push({made});
                unsafe {{ *start }} {marker}
            }}"
        )
    };
    assert_marked(&text("[u8; 8]", "[0; 8]", "//~ stale_buffer_pointer"));
    assert_marked(&text("Vec<u8>", "vec![0]", ""));
    assert_marked(&text("Box<[u8]>", "Box::new([0])", ""));
}

#[test]
fn a_non_null_carries_its_pointer_out_in_a_struct() {
    assert_marked(
        "use std::ptr::NonNull;
        pub struct Cursor { at: NonNull<u64> }
        pub fn first(times: &std::sync::RwLock<Vec<u64>>) -> Option<Cursor> {
            let times = times.read().ok()?;
            Some(Cursor { at: NonNull::from(times.first()?) }) //~ guarded_data_escape
        }",
    );
}

#[test]
fn an_assignment_to_a_tuple_takes_the_pointer_again() {
    let text = |targets, marker| {
        format!(
            "pub fn fill(rounds: u32) {{
                let mut buffer = vec![0u8; 64];
                let (mut out, mut size) = (buffer.as_mut_ptr(), 64);
                let mut other = std::ptr::null_mut();
                for _ in 0..rounds {{
                    unsafe {{ *out = 1 }}; {marker}
                    buffer.resize(size * 2, 0);
                    {targets} = (buffer.as_mut_ptr(), buffer.len());
                }}
            }}"
        )
    };
    assert_marked(&text("(out, size)", ""));
    assert_marked(&text("(other, size)", "//~ stale_buffer_pointer"));
}

#[test]
fn a_cast_to_what_a_box_holds_leads_out_of_the_buffer() {
    let text = |element, made, marker| {
        format!(
            "use std::pin::Pin;
            pub struct Node(u32);
            pub struct Nodes(Vec<{element}>);
            impl Nodes {{
                pub fn first(&mut self) -> u32 {{
                    let first: *const Node = self.0.first().unwrap() as &Node;
                    self.0.push({made});
                    unsafe {{ (*first).0 }} {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("Pin<Box<Node>>", "Box::pin(Node(1))", ""));
    assert_marked(&text("Node", "Node(1)", "//~ stale_buffer_pointer"));
}

#[test]
fn a_private_pool_is_a_hazard_although_no_caller_stores_its_pointers() {
    assert_marked(
        "pub struct Pool(Vec<u8>);
        impl Pool {
            fn add(&mut self) -> *mut u8 {
                self.0.push(0);
                self.0.as_mut_ptr() //~ stale_buffer_pointer
            }
            pub fn pair(&mut self) {
                let (first, second) = (self.add(), self.add());
                unsafe { first.swap(second) }
            }
        }",
    );
}

#[test]
fn an_annotation_dereferences_a_boxed_entry() {
    assert_marked(
        "use std::sync::RwLock;
        pub struct Page(u64);
        unsafe fn detach<'a, T>(it: &T) -> &'a T { unsafe { &*(it as *const T) } }
        pub struct Pages { boxed: RwLock<Vec<Box<Page>>>, inline: RwLock<Vec<Page>> }
        impl Pages {
            pub fn boxed(&self) -> Option<&Page> {
                let pages = self.boxed.read().unwrap();
                let page: &Page = pages.first()?;
                Some(unsafe { std::mem::transmute::<&Page, &Page>(page) })
            }
            pub fn through_helper(&self) -> Option<&Page> {
                let pages = self.boxed.read().unwrap();
                let page: &Page = pages.first()?;
                Some(unsafe { detach(page) })
            }
            pub fn inline(&self) -> Option<&Page> {
                let pages = self.inline.read().unwrap();
                let page: &Page = pages.first()?;
                Some(unsafe { std::mem::transmute::<&Page, &Page>(page) }) //~ guarded_data_escape
            }
        }",
    );
}

#[test]
fn a_hand_written_arc_out_of_a_cell_is_no_guard() {
    let program = |derive, marker| {
        format!(
            "use std::cell::UnsafeCell;
            {derive} pub struct Counted<T>(*const T);
            impl<T> std::ops::Deref for Counted<T> {{
                type Target = T;
                fn deref(&self) -> &T {{ unsafe {{ &*self.0 }} }}
            }}
            impl<T> Drop for Counted<T> {{ fn drop(&mut self) {{}} }}
            pub struct Slot<T>(UnsafeCell<T>);
            impl<T> Slot<T> {{ pub fn get(&self) -> Counted<T> {{ Counted(self.0.get()) }} }}
            pub struct Task {{ files: UnsafeCell<u32> }}
            pub fn close_all(current: &Slot<Task>) {{
                let task = current.get();
                unsafe {{ *task.files.get() = 0 }} {marker}
            }}"
        )
    };
    assert_marked(&program("#[derive(Clone)]", ""));
    assert_marked(&program("", "//~ write_under_read_lock"));
}

#[test]
fn transmute_is_given_what_its_first_type_says() {
    let escapes = "//~ guarded_data_escape";
    for (stored, given, marker) in [
        ("Box<u32>", "u32", ""),
        ("Box<u32>", "Box<u32>", escapes),
        ("String", "str", ""),
        ("Vec<u8>", "[u8]", ""),
    ] {
        assert_marked(&format!(
            "pub struct Arena {{ items: std::sync::Mutex<Vec<{stored}>> }}
            impl Arena {{
                pub fn add<'a>(&'a self, item: {stored}) -> &'a {given} {{
                    let mut items = self.items.lock().unwrap();
                    let at = items.len();
                    items.push(item);
                    unsafe {{ std::mem::transmute::<&{given}, &'a {given}>(&items[at]) }} {marker}
                }}
            }}"
        ));
    }
}

#[test]
fn a_pointer_that_a_helper_takes_goes_stale_as_any_other() {
    assert_marked(
        "pub struct Frame { bytes: Vec<u8> }
        impl Frame {
            fn length_field(&mut self) -> *mut u16 { self.bytes.as_mut_ptr().cast() }
            fn at(&self, offset: usize) -> *const u8 { self.bytes[offset..].as_ptr() }
            pub fn seal(&mut self, body: &[u8]) {
                let length = self.length_field();
                self.bytes.extend_from_slice(body);
                unsafe { *length = body.len() as u16 }; //~ stale_buffer_pointer
            }
            pub fn add(&mut self, body: &[u8]) -> *const u8 {
                let start = self.bytes.len();
                self.bytes.extend_from_slice(body);
                self.at(start) //~ stale_buffer_pointer
            }
        }",
    );
}

#[test]
fn a_pointer_leaves_a_with_helper_in_a_tuple_too() {
    assert_marked(
        "pub struct Inbox(std::sync::Mutex<Vec<u8>>);
        impl Inbox {
            fn with<R>(&self, work: impl FnOnce(&mut Vec<u8>) -> R) -> R {
                work(&mut self.0.lock().unwrap())
            }
            pub fn put(&self, byte: u8) { self.with(|bytes| bytes.push(byte)) }
            pub fn last(&self) -> u8 {
                let (start, count) = self.with(|bytes| (bytes.as_ptr(), bytes.len()));
                unsafe { *start.add(count - 1) } //~ guarded_data_escape
            }
        }",
    );
}

#[test]
fn a_thread_may_use_a_pointer_only_while_its_spawner_keeps_the_guard() {
    let text = |between, marker, at_join| {
        format!(
            "pub fn first(page: &std::sync::Mutex<Vec<u8>>) -> Option<u8> {{
                let page = page.lock().unwrap();
                let byte: &'static u8 = unsafe {{ &*page.as_ptr() }};
                let reader = std::thread::spawn(move || *byte); {marker}
                {between}
                reader.join().ok() {at_join}
            }}"
        )
    };
    let (escape, wait) = ("//~ guarded_data_escape", "//~pedantic wait_under_lock");
    assert_marked(&text("", "", wait));
    assert_marked(&text("drop(page);", escape, ""));
    assert_marked(&text("std::env::var(\"wait\").ok()?;", escape, wait));
}

#[test]
fn an_arena_in_a_cell_moves_its_elements_but_not_what_they_own() {
    assert_marked(
        "use std::cell::UnsafeCell;
        pub struct Arena { plain: UnsafeCell<Vec<u32>>, boxed: UnsafeCell<Vec<Box<u32>>> }
        impl Arena {
            pub fn plain(&self, value: u32) -> &u32 {
                let all = unsafe { &mut *self.plain.get() };
                all.push(value);
                &all[all.len() - 1] //~ stale_buffer_pointer
            }
            pub fn boxed(&self, value: u32) -> &u32 {
                let all = unsafe { &mut *self.boxed.get() };
                all.push(Box::new(value));
                all.last().unwrap()
            }
        }",
    );
}

#[test]
fn a_getter_leads_into_the_buffer_unless_the_elements_are_boxed() {
    for (element, marker) in [("Node", "//~ stale_buffer_pointer"), ("Box<Node>", "")] {
        assert_marked(&format!(
            "pub struct Node {{ pub children: u32 }}
            pub struct Tree {{ nodes: Vec<{element}> }}
            impl Tree {{
                fn root(&mut self) -> &mut Node {{ &mut self.nodes[0] }}
                pub fn add(&mut self, node: {element}) {{
                    let root = self.root() as *mut Node;
                    self.nodes.push(node);
                    unsafe {{ (*root).children += 1 }}; {marker}
                }}
            }}"
        ));
    }
}

#[test]
fn a_pointer_outlasts_growth_of_another_buffer_or_after_its_list_is_gone() {
    assert_marked(
        "pub fn swapped(mut page: Vec<u8>) -> u8 {
            let first = page.as_ptr();
            let _old = std::mem::take(&mut page);
            page.push(1);
            unsafe { *first }
        }
        pub fn each_round(page: &mut Vec<u8>) {
            for byte in 0..9 {
                page.push(byte);
                let mut parts = Vec::new();
                parts.push(page.as_ptr());
                println!(\"{}\", unsafe { *parts[0] });
            }
        }
        pub fn spare(page: &mut Vec<u8>) {
            let end = page.spare_capacity_mut().as_mut_ptr().cast::<u8>();
            page.reserve(64);
            unsafe { end.write(1) }; //~ stale_buffer_pointer
        }",
    );
}

#[test]
fn a_reference_that_a_with_closure_unties_leaves_the_lock() {
    assert_marked(
        "pub struct Title(std::sync::Mutex<String>);
        impl Title {
            fn with<R>(&self, work: impl FnOnce(&String) -> R) -> R {
                work(&self.0.lock().unwrap())
            }
            pub fn set(&self, text: String) { *self.0.lock().unwrap() = text; }
            pub fn text(&self) -> &str {
                self.with(|it| unsafe { &*(it.as_str() as *const str) }) //~ guarded_data_escape
            }
        }",
    );
}

#[test]
fn a_buffer_that_is_put_back_can_move_and_a_guard_of_one_round_ends_before_the_join() {
    assert_marked(
        "pub fn head(frame: &mut Vec<u8>) -> u8 {
            let head = frame.as_ptr();
            let aside = std::mem::take(frame);
            *frame = aside;
            frame.push(0);
            unsafe { *head } //~ stale_buffer_pointer
        }
        pub fn heads(frames: &[std::sync::Mutex<Vec<u8>>]) {
            let mut readers = Vec::new();
            for frame in frames {
                let frame = frame.lock().unwrap();
                let head: &'static u8 = unsafe { &*frame.as_ptr() };
                readers.push(std::thread::spawn(move || *head)); //~ guarded_data_escape
            }
            for reader in readers { reader.join().unwrap(); }
        }",
    );
}

#[test]
fn the_text_of_a_kept_string_stays_where_it_is_unless_that_string_grows() {
    let grow = "pub fn mark(&self) { self.0.borrow_mut()[0].push('*'); }";
    for (other, marker) in [("", ""), (grow, "//~ guarded_data_escape")] {
        assert_marked(&format!(
            "pub struct Words(std::cell::RefCell<Vec<String>>);
            impl Words {{
                pub fn add(&self, word: String) {{ self.0.borrow_mut().push(word); }}
                pub fn word<'a>(&'a self, index: usize) -> &'a str {{
                    let words = self.0.borrow();
                    let word = words.get(index).unwrap();
                    unsafe {{ std::mem::transmute::<&str, &'a str>(word.as_str()) }} {marker}
                }}
                {other}
            }}"
        ));
    }
}

#[test]
fn a_task_that_is_joined_in_its_round_ends_under_the_guard() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct P(*mut u8); unsafe impl Send for P {}
        pub fn go(b: &Mutex<Vec<u8>>, rounds: usize) {
            for _ in 0..rounds {
                let mut g = b.lock().unwrap();
                let p = P(g.as_mut_ptr());
                let h = std::thread::spawn(move || { let p = p; unsafe { *p.0 = 1 } });
                h.join().unwrap(); //~pedantic wait_under_lock
            }
        }",
    );
}

#[test]
fn a_pointer_goes_on_in_a_conversion_a_fallback_a_list_or_an_out_parameter() {
    assert_marked(
        "use std::{ffi::CStr, sync::Mutex};
        pub struct S { name: Mutex<Vec<u8>> }
        impl S {
            pub fn set(&self, v: Vec<u8>) { *self.name.lock().unwrap() = v; }
            pub fn name(&self) -> Option<&str> {
                let g = self.name.lock().unwrap();
                unsafe { CStr::from_ptr(g.as_ptr().cast()) }.to_str().ok() //~ guarded_data_escape
            }
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub struct S { name: Mutex<Option<String>> }
        impl S {
            pub fn set(&self, v: Option<String>) { *self.name.lock().unwrap() = v; }
            pub fn name(&self) -> &str {
                let g = self.name.lock().unwrap();
                unsafe { std::mem::transmute::<&str, &str>(g.as_deref().unwrap_or(\"\")) } //~ guarded_data_escape
            }
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub fn show(m: &Mutex<Vec<String>>) {
            let ps: Vec<*const String> = m.lock().unwrap().iter().map(|s| s as *const String).collect();
            for p in ps { println!(\"{}\", unsafe { &*p }); } //~ guarded_data_escape
        }",
    );
    assert_marked(
        "use std::sync::Mutex;
        pub fn data(m: &Mutex<Vec<u8>>, out: *mut *const u8) {
            let g = m.lock().unwrap();
            unsafe { out.write(g.as_ptr()) }; //~ guarded_data_escape
        }",
    );
}

#[test]
fn a_collected_pointer_goes_stale() {
    assert_marked(
        "pub fn f(v: &mut Vec<u32>) -> u32 {
            let ps: Vec<*const u32> = v.iter().map(|x| x as *const u32).collect();
            v.push(1);
            unsafe { *ps[0] } //~ stale_buffer_pointer
        }",
    );
}

#[test]
fn room_that_is_made_late_or_used_up_covers_nothing() {
    assert_marked(
        "pub fn put(v: &mut Vec<u8>, n: usize) {
            let p = v.as_mut_ptr();
            if v.capacity() < n { v.reserve(n); }
            unsafe { *p = 1 }; //~ stale_buffer_pointer
        }",
    );
    assert_marked(
        "pub fn f(n: usize) -> u8 {
            let mut v = Vec::with_capacity(n);
            v.resize(n, 0u8);
            let p = v.as_ptr();
            v.push(0);
            unsafe { *p } //~ stale_buffer_pointer
        }",
    );
    assert_marked(
        "pub fn double(v: &mut Vec<u8>) {
            let s = unsafe { std::slice::from_raw_parts(v.as_ptr(), v.len()) };
            v.extend_from_slice(s); //~ stale_buffer_pointer
        }",
    );
}

#[test]
fn one_slot_covers_one_push_in_a_helper() {
    assert_marked(
        "pub struct N { pub x: u32 }
        pub struct S { v: Vec<N> }
        impl S {
            fn add(&mut self, x: N) { self.v.push(x); }
            pub fn f(&mut self, x: N) {
                self.v.reserve(1);
                let p = self.v.as_mut_ptr();
                self.add(x);
                unsafe { (*p).x += 1 };
            }
        }",
    );
    assert_marked(
        "pub struct N { pub x: u32 }
        pub struct S { v: Vec<N> }
        impl S {
            fn add(&mut self, x: N) { self.v.push(x); self.v.push(N { x: 0 }); }
            pub fn f(&mut self, x: N) {
                self.v.reserve(1);
                let p = self.v.as_mut_ptr();
                self.add(x);
                unsafe { (*p).x += 1 }; //~ stale_buffer_pointer
            }
        }",
    );
}

#[test]
fn clearing_gives_reserved_room_back() {
    assert_marked(
        "pub fn f(n: usize) -> u8 {
            let mut v = Vec::with_capacity(n);
            v.resize(n, 0u8);
            let p = v.as_ptr();
            v.clear();
            v.push(0);
            unsafe { *p }
        }
        pub fn g(n: usize, d: &[u8]) -> u8 {
            let mut v = Vec::with_capacity(n);
            v.resize(n, 0u8);
            v.truncate(1);
            let p = v.as_ptr();
            v.push(0);
            unsafe { *p }
        }",
    );
}

#[test]
fn a_pointer_or_null_is_new_in_each_round() {
    assert_marked(
        "extern \"C\" {
            fn poll(fds: *mut u32, n: usize) -> i32;
        }
        pub fn watch() {
            let mut fds: Vec<u32> = Vec::new();
            loop {
                let first =
                    if fds.is_empty() { std::ptr::null_mut() } else { fds.as_mut_ptr() };
                if unsafe { poll(first, fds.len()) } > 0 {
                    fds.push(1);
                }
            }
        }",
    );
    assert_marked(
        "extern \"C\" {
            fn poll(fds: *mut u32, n: usize) -> i32;
        }
        pub fn watch() {
            let mut fds: Vec<u32> = vec![0];
            let mut first: *mut u32 = std::ptr::null_mut();
            loop {
                first = if first.is_null() { fds.as_mut_ptr() } else { first };
                if unsafe { poll(first, fds.len()) } > 0 { //~ stale_buffer_pointer
                    fds.push(1);
                }
            }
        }",
    );
}

#[test]
fn only_a_removal_before_the_growth_makes_room() {
    assert_marked(
        "extern \"C\" {
            fn puts(p: *const u8) -> i32;
            fn fill(p: *mut u8, n: usize);
        }
        pub fn f(n: usize) -> Vec<u8> {
            let mut v = Vec::with_capacity(n);
            v.resize(n, 0u8);
            let p = v.as_mut_ptr();
            unsafe { fill(p, n) };
            v.push(0);
            unsafe { puts(p) }; //~ stale_buffer_pointer
            v.pop();
            v
        }",
    );
}

#[test]
fn scratch_space_is_meant_to_last_for_one_call() {
    assert_marked(
        "pub struct Scratch(Vec<u8>);
        impl Scratch {
            pub fn terminated(&mut self, text: &[u8]) -> *const u8 {
                self.0.clear();
                self.0.extend_from_slice(text);
                self.0.push(0);
                self.0.as_ptr() //~pedantic stale_buffer_pointer
            }
        }",
    );
}

#[test]
fn a_buffer_that_is_only_shortened_is_no_scratch_space() {
    assert_marked(
        "pub struct Timer {
            pub done: bool,
            pub at: u64,
        }
        pub struct Timers {
            all: Vec<Timer>,
        }
        impl Timers {
            pub fn add(&mut self, at: u64) -> *mut Timer {
                self.all.retain(|t| !t.done);
                self.all.push(Timer { done: false, at });
                self.all.last_mut().unwrap() as *mut Timer //~ stale_buffer_pointer
            }
        }",
    );
}

#[test]
fn a_callee_can_take_a_kept_pointer_again() {
    assert_marked(
        "pub struct B {
            v: Vec<u8>,
            p: *mut u8,
        }
        impl B {
            fn grow(&mut self) {
                self.v.push(0);
                self.p = self.v.as_mut_ptr();
            }
            pub fn go(&mut self) -> u8 {
                self.p = self.v.as_mut_ptr();
                self.grow();
                unsafe { *self.p }
            }
        }",
    );
}

#[test]
fn a_target_that_is_set_once_or_kept_by_a_clone_stays_valid() {
    assert_marked(
        "use std::sync::Mutex;
        pub struct O {
            v: Mutex<Option<Box<u32>>>,
        }
        impl O {
            pub fn get(&self) -> &u32 {
                let mut g = self.v.lock().unwrap();
                let p: *const u32 = &**g.get_or_insert_with(|| Box::new(1));
                unsafe { &*p }
            }
        }",
    );
    assert_marked(
        "use std::sync::{Arc, Mutex};
        pub struct S {
            cur: Mutex<Arc<Vec<u8>>>,
        }
        impl S {
            pub fn raw(&self) -> (Arc<Vec<u8>>, *const u8) {
                let k = self.cur.lock().unwrap().clone();
                let p = k.as_ptr();
                (k, p)
            }
        }",
    );
}

#[test]
fn an_optional_reference_points_out_of_its_cell() {
    assert_marked(
        "use std::cell::RefCell;
        thread_local! { static NAME: RefCell<Option<&'static str>> = RefCell::new(None); }
        pub fn with_name<'a>(visit: impl FnOnce(&'a str)) {
            NAME.with(|name| {
                let kept: &'static str = name.borrow().expect(\"no name\");
                let short: &'a str = unsafe { std::mem::transmute(kept) };
                visit(short)
            })
        }",
    );
}

#[test]
fn a_pointer_that_is_only_advanced_or_sometimes_renewed_stays_stale() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread;
        pub struct B {
            data: Vec<u8>,
            cur: *const u8,
        }
        impl B {
            fn add(&mut self, x: u8) {
                self.data.push(x);
                self.cur = unsafe { self.cur.add(1) };
            }
            pub fn f(&mut self, x: u8) -> u8 {
                self.cur = self.data.as_ptr(); //~ stale_buffer_pointer
                self.add(x);
                unsafe { *self.cur }
            }
        }",
    );
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread;
        pub struct B {
            data: Vec<u8>,
            cur: *const u8,
        }
        impl B {
            fn add(&mut self, x: &[u8]) {
                let was_empty = self.data.is_empty();
                self.data.extend_from_slice(x);
                if was_empty {
                    self.cur = self.data.as_ptr();
                }
            }
            pub fn f(&mut self, x: &[u8]) -> u8 {
                self.cur = self.data.as_ptr(); //~ stale_buffer_pointer
                self.add(x);
                unsafe { *self.cur }
            }
        }",
    );
}

#[test]
fn a_reference_to_the_option_itself_does_escape() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread;
        pub struct S {
            cur: Mutex<Option<&'static str>>,
        }
        impl S {
            pub fn set(&self, s: &'static str) {
                *self.cur.lock().unwrap() = Some(s);
            }
            pub fn get(&self) -> &Option<&'static str> {
                let g = self.cur.lock().unwrap();
                unsafe { &*(&*g as *const Option<&'static str>) } //~ guarded_data_escape
            }
        }",
    );
}
