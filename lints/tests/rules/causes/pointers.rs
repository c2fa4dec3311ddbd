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
