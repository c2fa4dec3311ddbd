use sharecheck_analyzer::syntax::{ItemKind, Link, LinkTarget};

use crate::{CURRENT, WITH_TESTS, assert_items, parse_whole, print};

#[test]
fn functions() {
    assert_items(
        r#"pub(crate) const async unsafe fn a<'a, T: A + ?Sized, const N: usize>(x: &'a mut T) -> !
           where T: B, Vec<T>: C {}
           unsafe extern "C" { pub safe fn b(x: *const u8, ...); static mut C: u8; type D; }"#,
        &[
            "crate async unsafe fn a<'a, T, N, T: A, T: B>(&'a mut T) ! {}",
            "pub fn b(*u8) ()",
            "Static C: u8",
        ],
    );
}

#[test]
fn types() {
    for (written, lowered) in [
        ("&'_ [(u8, [u8; 2])]", "&[(u8, [u8])]"),
        ("::a::B<'x, '_, 3, { N + 1 }, C, Item = D>", "::a::B<'x, ?, ?, C, Item=D>"),
        ("Box<(dyn Fn(u8) -> R + Send + 'static)>", "Box<dyn Fn<u8, Output=R> + Send>"),
        ("unsafe fn(x: u8)", "dyn Fn<u8, Output=()>"),
        ("(<T as A>::B, m!(), _, Self::B)", "(T::B, ?, ?, Self::B)"),
    ] {
        assert_items(&format!("type T = {written};"), &[&format!("type T = {lowered}")]);
    }
}

#[test]
fn structs_enums_and_unions() {
    assert_items(
        "pub struct A<T = u8>(pub (u8, T), pub(super) T, pub(self) T) where T: Copy;
         enum B { C = 1, D(u8), E { r#in: u8 } }
         union F { pub(in a) g: u8 }",
        &[
            "pub struct A<T=u8, T: Copy> = A(pub 0: (u8, T), crate 1: T, 2: T)",
            "enum B = C() | D(0: u8) | E(in: u8)",
            "struct F = F(crate g: u8)",
        ],
    );
}

#[test]
fn impls_and_traits() {
    assert_items(
        "unsafe impl<T> a::B<T> for C<{ 1 }> { type D = T; const E: u8 = 1; fn f(self: Arc<Self>) {} }
         impl !Send for C {}
         pub trait G<T>: H + 'static { type I: J; const K: u8; fn l(&mut self); fn m() {} }",
        &[
            "impl<T> a::B<T> for C<?> [D=T; fn f(self: Arc<Self>) () {}]",
            "pub trait G<T> : H [fn l(self: &mut Self) (); fn m() () {}]",
        ],
    );
}

#[test]
fn statics_and_imports() {
    assert_items(
        "const A: B<C = u8> = if x { 1 } else { 2 }; static mut D: fn() -> u8 = e;
         pub use ::a::{self, b::{self as c, *}, D as _}; extern crate self as e;",
        &[
            "Const A: B<C=u8>",
            "Static D: dyn Fn<Output=u8>",
            "pub use ::a as a",
            "pub use ::a::b as c",
            "pub use ::a::b as *",
            "pub use ::a::D as _",
            "extern self as e",
        ],
    );
}

#[test]
fn imports_with_a_root_inside_the_braces() {
    assert_items("use {::a::b, c, ::d as e};", &["use ::a::b as b", "use c as c", "use ::d as e"]);
}

#[test]
fn attributes_docs_and_ranges() {
    let text = r#"/// Not this one.
        fn f() -> impl Fn() -> Vec<u8> where A: B {}
        /// Clones
        #[derive(Clone, ::serde::Serialize)] //// no
        /** share. */
        #[cfg_attr(x, derive(Debug), other)] #[doc = "Really."]
        struct A {
            /// Nor this.
            #[prost(message)] #[cfg_attr(x, serde(default, rename = "b"))] pub(crate) a: Map<K, V>,
        }"#;
    let file = parse_whole(text, CURRENT);
    let [ItemKind::Function(function), ItemKind::Adt(adt)] = [0, 1].map(|at| &file.items[at].kind)
    else {
        panic!("unexpected items");
    };
    assert_eq!(&text[function.output_range.unwrap().bytes()], "impl Fn() -> Vec<u8>");
    assert_eq!(adt.docs, "Clones\nshare.\nReally.");
    let derives: Vec<String> = adt.derives.iter().map(print::path).collect();
    assert_eq!(derives, ["Clone", "::serde::Serialize", "Debug"]);
    let field = &adt.variants[0].fields[0];
    assert_eq!(field.attributes, ["prost", "serde", "serde(default)", "serde(rename=)"]);
    assert_eq!(&text[field.range.bytes()], "a: Map<K, V>");
}

#[test]
fn test_code_is_left_out_unless_asked_for() {
    for (attribute, is_test) in [
        ("cfg(test)", true),
        ("cfg(all(unix, test))", true),
        ("cfg(any(test, all(test, unix)))", true),
        ("test", true),
        ("bench", true),
        ("tokio::test(flavor = \"x\")", true),
        ("cfg(any(test, feature = \"x\"))", false),
        ("cfg(not(test))", false),
        ("cfg(not(all(test, loom)))", false),
        ("cfg(feature = \"test\")", false),
        ("cfg(any())", false),
        ("cfg_attr(test, inline)", false),
    ] {
        let text = format!("#[inline] #[{attribute}] fn f() {{}}");
        assert_eq!(parse_whole(&text, CURRENT).items.is_empty(), is_test, "{attribute}");
        assert_eq!(parse_whole(&text, WITH_TESTS).items.len(), 1, "{attribute}");
    }
}

#[test]
fn test_code_inside_items() {
    assert_items(
        "struct A(#[cfg(test)] T, u8); enum B { #[cfg(test)] T, C }
         impl A { #[cfg(test)] fn t() {} } mod d { #![cfg(test)] fn t() {} }",
        &["struct A = A(0: u8)", "enum B = C()", "impl A []", "mod d []"],
    );
    assert_items("//! Docs.\n#![cfg(test)] fn t() {}", &[]);
}

fn describe(link: &Link) -> String {
    let mut words: Vec<String> = Vec::new();
    let target = match &link.target {
        LinkTarget::Module(module) => Some(module),
        LinkTarget::Include(path) => {
            words.push(format!("include={path}"));
            None
        }
    };
    for module in link.parents.iter().chain(target) {
        words.push(module.name.clone());
        words.extend(module.path.iter().map(|path| format!("path={path}")));
        words.extend(module.conditional_paths.iter().map(|path| format!("or={path}")));
    }
    words.extend(link.skipped.then(|| "skipped".to_owned()));
    words.extend(link.conditional.then(|| "conditional".to_owned()));
    words.join(" ")
}

#[test]
fn links() {
    let text = r#"
        mod r#async;
        #[path = "dir"] mod a { #[cfg_attr(x, path = "x\\y.rs")] pub mod b; }
        #[cfg(unix)] mod c { mod d; }
        cfg_rt! { mod e; }
        #[cfg(test)] mod tests { mod f; cfg_rt! { mod g; } fn t() { #[path = "h.rs"] mod h; } }
        fn body() { #[path = "i.rs"] mod i; include!("value.rs") }
        include!("items.rs");
        static TABLE: T = include!("table.rs");"#;
    let links: Vec<String> = parse_whole(text, CURRENT).links.iter().map(describe).collect();
    let expected = [
        "async",
        r"a path=dir b or=x\y.rs",
        "c d conditional",
        "e conditional",
        "tests f skipped conditional",
        "tests g skipped conditional",
        "tests h path=h.rs skipped conditional",
        "i path=i.rs",
        "include=value.rs skipped conditional",
        "include=items.rs",
        "include=table.rs skipped conditional",
    ];
    assert_eq!(links, expected);
}
