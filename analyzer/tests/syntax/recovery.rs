use sharecheck_analyzer::base::Edition;
use sharecheck_analyzer::syntax::{ParseOptions, parse};

use crate::{CURRENT, assert_items, parse_checked, parse_whole, print};

const E2015: ParseOptions = ParseOptions { edition: Edition::E2015, tests: false };

#[test]
fn a_broken_item_is_one_gap_and_spares_its_neighbours() {
    for broken in [
        "fn half() { let x = ; }",
        "fn half(x: u8) ->",
        "fn half<T(x: u8)",
        "pub fn",
        "struct Half",
        "struct Half { x: }",
        "const HALF: u8 = 1",
        "static HALF:",
        "use a::",
        "impl Half for",
        "mod half",
        "type Half<T",
        "gen fn nightly() {} words; more words;",
        "fn stray() { a \\ b }",
        "fn quote() { ' }",
        "let x = 1;",
    ] {
        for next in ["fn after();", "#[inline] pub async fn after();"] {
            let before = "fn before();\n";
            let text = format!("{before}{broken}\n{next}");
            let file = parse_checked(&text, CURRENT);
            let items = print::items(&file.items);
            assert!(items[0].contains("fn before"), "{text}: {items:?}");
            assert!(items[items.len() - 1].contains("fn after"), "{text}: {items:?}");
            let offset = file.gaps.first().expect(&text).offset as usize;
            assert!((before.len()..before.len() + broken.len()).contains(&offset), "{text}");
        }
    }
}

#[test]
fn only_the_innermost_item_is_lost() {
    let text = "mod a { impl B { fn lost() { ? } fn c() { fn lost(,) {} d } } }
                trait E { fn lost(x:); fn f(); }
                cfg_rt! { fn lost() { let } fn g(); }";
    let file = parse_checked(text, CURRENT);
    let expected = ["mod a [impl B [fn c() () {d}]]", "trait E [fn f() ()]", "fn g() ()"];
    assert_eq!(print::items(&file.items), expected);
    assert_eq!(file.gaps.len(), 4);
}

#[test]
fn a_gap_names_the_place_and_the_cause() {
    let text = "struct Né; fn f() { let é = 1 oops; }";
    let gaps = parse_checked(text, CURRENT).gaps;
    assert_eq!(gaps[0].offset as usize, text.find("oops").unwrap());
    assert_eq!(gaps[0].cause, "expected `;`");
}

#[test]
fn a_file_that_cannot_be_split_is_an_error() {
    for (text, rest, cause) in [
        ("fn a() {} fn b() { c(", "(", "this `(` is never closed"),
        ("fn a() {} }", "}", "this `}` closes nothing"),
        ("\nfn a() { [\n) }", ") }", "this `)` does not match the `[` on line 2"),
        ("fn a() { \"b\\\" }", "\"b\\\" }", "this string is never closed"),
        ("fn a() { r#\"b\" }", "r#\"b\" }", "this string is never closed"),
        ("fn a() {} /* /* */", "/* /* */", "this comment is never closed"),
        ("just some words", "just some words", "expected an item"),
    ] {
        let error = parse(text, CURRENT).unwrap_err();
        assert_eq!((&text[error.offset as usize..], error.cause.as_str()), (rest, cause));
    }
}

#[test]
fn a_file_without_items_is_not_an_error() {
    for text in ["", "\u{feff}", "#!/bin/sh", "// a", "/**/ /***/ //!", "#![no_std]", "#! /**/ [a]"]
    {
        assert_items(text, &[]);
    }
}

#[test]
fn idioms_of_2015_are_read() {
    for (text, expected) in [
        (
            "trait A { fn b(&self, &[u8], Map<K, V>, c: u8, a::B); }",
            "trait A [fn b(self: &Self, &[u8], Map<K, V>, u8, a::B) ()]",
        ),
        (
            "fn async(dyn: &dyn A) { let try = dyn.await; try!(try) }",
            "fn async(&dyn A) () {let try#1 = (.await dyn#0); (Try try#1)}",
        ),
        (
            "fn a(b: &mut FnMut(u8), c: Box<::std::ops::Fn() -> u8 + Send>, d: Box<A + B>);",
            "fn a(&mut dyn FnMut<u8, Output=()>, Box<dyn ::std::ops::Fn<Output=u8> + Send>, \
             Box<dyn A + B>) ()",
        ),
        ("fn a() { match b { 0...9 => {} } }", "fn a() () {(match[Int(0)..=Int(9)] b {})}"),
        ("use *;", "use crate as *"),
    ] {
        assert_eq!(print::items(&parse_whole(text, E2015).items), [expected]);
    }
}

#[test]
fn idioms_of_2015_are_gaps_in_later_editions() {
    let file = parse_checked("trait A { fn b(&[u8]); fn async(); }", CURRENT);
    assert_eq!((print::items(&file.items), file.gaps.len()), (vec!["trait A []".to_owned()], 2));
}
