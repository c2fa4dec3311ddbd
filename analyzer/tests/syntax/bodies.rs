use sharecheck_analyzer::syntax::{ExprKind, LocalId};

use crate::{WITH_TESTS, assert_body, assert_items, body_of, parse_whole, print};

#[test]
fn operators() {
    assert_body("(a + b) < -*a", "(Order(Less) (Arithmetic a#0 b#1) (Negate (Deref a#0)))");
    assert_body("!a && b || a != b", "(Or (And (Not a#0) b#1) (Ne a#0 b#1))");
    assert_body("a = &mut b; a <<= &raw const b", "(= a#0 (&mut b#1)); (op= a#0 (&raw b#1))");
    assert_body("a[..=b]?.await as *mut u8", "(as *mut u8 (Await (Try (Index a#0 (..= b#1)))))");
    assert_body(
        "(a.., [a, b], [a; 2], _)",
        "(Tuple (from.. a#0) (Array a#0 b#1) (repeat a#0 Int(2)) ?)",
    );
}

#[test]
fn calls_fields_and_paths() {
    assert_body("a.0.1.r#type.get::<u8>(b)", "(.get(u8) (.type (.1 (.0 a#0))) b#1)");
    assert_body("::std::Vec::<u8>::new()", "(Call ::std::Vec<u8>::new)");
    assert_body("<Vec<u8> as a::Default>::default; <[u8]>::len", "Vec<u8>::default; ?");
    assert_body("Pair { a, 1: b, ..base }", "(Pair{a,1} a#0 b#1 base)");
}

#[test]
fn literals() {
    assert_body(
        "1_000u16; 0xff; 0b11; 99999999999",
        "Int(1000); Int(255); Int(3); Int(4294967295)",
    );
    assert_body("1.5; 1e-3; 2f32; 1. as u8", "Other; Other; Other; (as u8 Other)");
    assert_body(r##"true; "\"}"; r#""}"#; b"x"; c"x""##, "Bool(true); Str; Str; Other; Other");
    assert_body(r"'}'; '\''; b'\\'; '\u{7d}'; 'é'", "Other; Other; Other; Other; Other");
}

#[test]
fn loops_and_jumps() {
    assert_body("'up: loop { break 'up a }", "(loop'up {(break'up a#0)})");
    assert_body("'up: while a { continue 'up; }", "(while'up a#0 {(continue'up);})");
    assert_body("'done: { unsafe { return } }", "'done{unsafe{(Return)}}");
    assert_body("yield a", "{a#0; ?}");
}

#[test]
fn patterns() {
    assert_body("let (x, .., mut y): T = a;", "let (0: x#2, _: mut y#3): T = a#0;");
    assert_body("let P { x, y: ref z, .. } = a;", "let P(x: x#2, y: ref z#3) = a#0;");
    assert_body("let &[x, rest @ ..] = a else { b };", "let &[x#2, rest#3 @ _] = a#0 else {b#1};");
    assert_body(
        "match a { None | E::A => {} -1 | 2 | 3..=4 => {} }",
        "(match[None() | E::A(); Other | Int(2) | Int(3)..=Int(4)] a#0 {} {})",
    );
}

#[test]
fn a_binding_is_visible_from_the_next_statement_to_the_end_of_its_block() {
    assert_body("let a = a; { let a = a; a }; a", "let a#2 = a#0; {let a#3 = a#2; a#3}; a#2");
    assert_body("let Some(a) = a else { a };", "let Some(0: a#2) = a#0 else {a#0};");
    assert_body("for a in a { a }; a", "(for[a#2] a#0 {a#2}); a#0");
}

#[test]
fn a_let_chain_binds_for_later_operands_and_the_first_branch_only() {
    assert_body(
        "if let Ok(a) = a && let Ok(b) = a { b } else { (a, b) }",
        "(If (And (let[Ok(0: a#2)] a#0) (let[Ok(0: b#3)] a#2)) {b#3} {(Tuple a#0 b#1)})",
    );
}

#[test]
fn alternatives_share_their_locals_and_arms_do_not() {
    assert_body(
        "match a { Ok(b) | Err(b) if b => b, _ => b }",
        "(match[Ok(0: b#2) | Err(0: b#2); _] a#0 b#2 b#2 b#1)",
    );
}

#[test]
fn closures_capture_through_each_other() {
    assert_body(
        "move |x: u8| -> R { || (b, x, b) }",
        "(move|x#2: u8|R[b#1] {(||[b#1 x#2] (Tuple b#1 x#2 b#1))})",
    );
    assert_body("async move { a }", "(asyncmove||[a#0] {a#0})");
    assert_body("async |x| (x, a)", "(|x#2|[a#0] (async||[a#0 x#2] (Tuple x#2 a#0)))");
}

#[test]
fn nested_items_see_no_locals() {
    assert_items(
        "fn f(&self, a: A) { if self { #[inline] pub fn g() { a } use x::y; } }",
        &["fn f(self: &Self, A) () {(If self#0 {})} + pub fn g() () {a} + use x::y as y"],
    );
}

#[test]
fn assignments_are_those_to_the_whole_local() {
    let body = body_of("fn f(mut a: A) { a = 1; a.x = 2; *a = 3; (a) += 4; }");
    let local = &body.locals[LocalId::new(0)];
    assert_eq!((local.mutable, local.assignments.len(), local.uses), (true, 2, 4));
}

#[test]
fn ranges_have_the_parentheses_of_operands_but_not_their_own() {
    let text = "fn f(é: A) { /* ü */ #[allow(x)] let s = ((é) + 1.5 as Vec<u8>).0.1; (s); }";
    let body = body_of(text);
    let written: Vec<&str> = body.exprs.iter().map(|expr| &text[expr.range.bytes()]).collect();
    let sum = "(é) + 1.5 as Vec<u8>";
    let fields = [format!("({sum}).0"), format!("({sum}).0.1")];
    assert_eq!(written[..7], ["é", "1.5", "1.5 as Vec<u8>", sum, &fields[0], &fields[1], "s"]);
    let ExprKind::Block(block) = &body.exprs[body.root].kind else { panic!("not a block") };
    let statements: Vec<&str> = block.statements.iter().map(|it| &text[it.range.bytes()]).collect();
    assert_eq!(statements, [&format!("let s = {};", fields[1]), "(s);"]);
}

#[test]
fn cfg_wraps_statements_arms_fields_and_arguments() {
    assert_body("#[cfg(unix)] let x = a;", "let x#2 = (cfg[unix] a#0);");
    assert_body("#[cfg(x)] #[inline] #[cfg(y)] a = b;", "(cfg[all(x,y)] (= a#0 b#1));");
    assert_body(r#"#[cfg(any( x, /**/ f = "1", ))] m!();"#, r#"(cfg[any(x,f="1")] (m!));"#);
    assert_body("match a { #[cfg(x)] _ => b }", "(match[_] a#0 (cfg[x] b#1))");
    assert_body("S { #[cfg(x)] a }", "(S{a} (cfg[x] a#0))");
    assert_body("g(#[cfg(x)] a)", "(Call g (cfg[x] a#0))");
}

#[test]
fn test_code_in_a_body_is_left_out_unless_asked_for() {
    assert_body("#[cfg(test)] let a = b; #[cfg(test)] a.go(); a", "a#0");
    assert_body("S { #[cfg(test)] a, b }", "(S{b} b#1)");
    assert_body("match a { #[cfg(test)] 1 => a, _ => b }", "(match[_] a#0 b#1)");
    assert_body("#[cfg(not(test))] { a } #[cfg(test)] { b }", "(cfg[not(test)] {a#0})");
    let file = parse_whole("fn f() { #[cfg(test)] go(); }", WITH_TESTS);
    assert_eq!(print::items(&file.items), ["fn f() () {(cfg[test] (Call go));}"]);
}
