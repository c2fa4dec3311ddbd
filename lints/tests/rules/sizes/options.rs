//! Optional fields.

use sharecheck_analyzer::models::UserModels;

use crate::support::check::{Analysis, analyze};
use crate::support::markers::assert_marked;
use crate::support::sources::Sources;

const DISK: &str = "pub struct Disk { pub spec: Option<u32> }\n";
const REPORTED: &str = "//~ unchecked_optional\n";

/// A line for each number below `count`, with `@` for that number and `#` for the next.
fn each(count: usize, line: &str) -> String {
    let numbered = |n: usize| line.replace('@', &n.to_string()).replace('#', &(n + 1).to_string());
    (0..count).map(|number| numbered(number) + "\n").collect()
}

#[test]
fn the_last_of_many_callers_counts() {
    let checked = each(300, "pub fn c@(d: &Disk) { if d.spec.is_some() { size(d); } }");
    let size = "fn size(d: &Disk) -> u32 { d.spec.unwrap() }";
    assert_marked(&format!("{DISK}{checked}{size}"));
    assert_marked(&format!(
        "{DISK}{checked}{size} {REPORTED} pub fn bare(d: &Disk) {{ size(d); }}"
    ));
}

#[test]
fn a_long_chain_of_callers_is_no_check() {
    let chain = each(10_000, "fn f#(d: &Disk) { f@(d); }");
    let start = format!("{DISK}{chain} fn f0(d: &Disk) {{ d.spec.unwrap(); }}");
    assert_marked(&format!("{start} {REPORTED} pub fn top(d: &Disk) {{ f10000(d); }}"));
    assert_marked(&format!(
        "{start} pub fn top(d: &Disk) {{ if d.spec.is_some() {{ f10000(d) }} }}"
    ));
}

fn validators(depth: usize, last: &str, marker: &str) -> String {
    let chain = each(depth, "fn v@(d: &Disk) -> Option<()> { v#(d)?; v#(d) }");
    format!(
        "{DISK}{chain} fn v{depth}(d: &Disk) -> Option<()> {{ {last} Some(()) }}
        pub fn size(d: &Disk) -> Option<u32> {{ v0(d)?; Some(d.spec.unwrap()) }} {marker}"
    )
}

#[test]
fn a_deep_validator_counts_only_if_it_checks() {
    assert_marked(&validators(200, "d.spec?;", ""));
    assert_marked(&validators(200, "", REPORTED));
}

#[test]
fn validators_beyond_the_limit_give_a_warning() {
    let sources = Sources::library(2024, &validators(10_000, "", ""));
    let Analysis { found, problems, .. } = analyze(&sources, &UserModels::default());
    assert!(found.is_empty());
    assert!(matches!(&problems[..], [problem] if problem.cause.contains("check-depth")));
}

#[test]
fn a_recursive_validator_is_as_good_as_its_last_round() {
    let text = |last: &str, marker: &str| {
        format!(
            "{DISK} fn odd(d: &Disk, n: u32) {{ even(d, n - 1); }}
            fn even(d: &Disk, n: u32) {{ if n > 0 {{ odd(d, n); return; }} {last} }}
            pub fn size(d: &Disk, n: u32) -> u32 {{
                if n > 9 {{ even(d, n); return d.spec.unwrap(); }} {marker}
                odd(d, n);
                d.spec.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("assert!(d.spec.is_some());", ""));
    assert_marked(&text("", REPORTED));
}

#[test]
fn functions_that_only_call_each_other_check_nothing() {
    let cycle = |visibility: &str, marker: &str| {
        format!(
            "{DISK} fn odd(d: &Disk, n: u32) -> u32 {{ even(d, n - 1) }}
            {visibility} fn even(d: &Disk, n: u32) -> u32 {{
                if n > 0 {{ odd(d, n) }} else {{ d.spec.unwrap() }} {marker}
            }}"
        )
    };
    assert_marked(&cycle("pub", REPORTED));
    assert_marked(&cycle("", ""));
}

#[test]
fn recursion_into_a_wide_tree_ends() {
    let (fields, visits) = (each(30, "c@: Box<Node>,"), each(30, "enter(&node.c@, n);"));
    assert_marked(&format!(
        "#[derive(serde::Deserialize)]
        pub struct Node {{ spec: Option<u32>, {fields} }}
        fn enter(node: &Node, n: u32) {{ if n > 0 {{ visit(node, n - 1); }} }}
        fn visit(node: &Node, n: u32) {{ if n == 0 {{ node.spec.unwrap(); }} else {{ {visits} }} }}"
    ));
}

#[test]
fn a_long_condition_is_no_check() {
    let chain = each(300, "let ok = ok && ok;");
    assert_marked(&format!(
        "{DISK} pub fn size(d: &Disk, ok: bool) -> u32 {{
            {chain}
            if ok {{ d.spec.unwrap() }} else {{ 0 }} {REPORTED}
        }}"
    ));
}

#[test]
fn the_last_of_many_constructors_counts() {
    let checked = each(100, "pub fn m@(d: Disk) -> Option<Mount> { d.spec?; Some(Mount { d }) }");
    let start = format!(
        "{DISK} pub struct Mount {{ d: Disk }} {checked}
        pub fn size(mount: &Mount) -> u32 {{ mount.d.spec.unwrap() }}"
    );
    assert_marked(&start);
    assert_marked(&format!("{start} {REPORTED} pub fn bare(d: Disk) -> Mount {{ Mount {{ d }} }}"));
}

#[test]
fn a_value_may_be_built_far_away() {
    let chain = each(10_000, "fn make@(n: u32) -> Disk { make#(n) }");
    assert_marked(&format!(
        "{DISK}{chain} fn make10000(n: u32) -> Disk {{ Disk {{ spec: Some(n) }} }}
        pub fn size() -> u32 {{ make0(1).spec.unwrap() }}"
    ));
}

#[test]
fn input_may_come_in_far_away_and_by_the_last_caller() {
    let (idle, chain) =
        (each(50, "fn idle@(o: &Order) { f0(o); }"), each(50, "fn f#(o: &Order) { f@(o); }"));
    assert_marked(&format!(
        "#[derive(serde::Deserialize)]
        pub struct Order {{ seats: Option<u32> }}
        fn f0(o: &Order) {{ o.seats.unwrap(); }} {REPORTED}
        {idle}{chain} pub fn book(o: &Order) {{ f50(o); }}"
    ));
}

#[test]
fn a_none_may_be_stored_far_away() {
    let makers = each(50, "fn make#() -> Peer { make@() }");
    let adders = each(50, "fn add#(&mut self, peer: Peer) { self.add@(peer); }");
    assert_marked(&format!(
        "pub struct Peer {{ port: Option<u16> }}
        pub struct Peers {{ all: Vec<Peer> }}
        fn make0() -> Peer {{ Peer {{ port: None }} }}
        {makers}
        impl Peers {{
            fn add0(&mut self, peer: Peer) {{ self.all.push(peer); }}
            {adders}
            pub fn grow(&mut self) {{ self.add50(make50()); }}
            pub fn first(&self) -> u16 {{ self.all[0].port.unwrap() }} {REPORTED}
        }}"
    ));
}

#[test]
fn long_functions_stay_within_their_steps() {
    let tested = each(2_500, "if all[@].spec.is_some() { sum += all[@].spec.unwrap(); }");
    let calls = each(2_500, "if n == @ { size(d); }");
    assert_marked(&format!(
        "{DISK} pub fn total(all: &[Disk]) -> u32 {{ let mut sum = 0; {tested} sum }}
        fn size(d: &Disk) -> u32 {{ d.spec.unwrap() }}
        pub fn pick(d: &Disk, n: u32) {{ if d.spec.is_some() {{ {calls} }} }}"
    ));
}

#[test]
fn conditions_that_build_on_one_another_stay_within_their_steps() {
    let sums = each(2_500, "if n == @ { n += d.spec.unwrap(); }");
    assert_marked(&format!(
        "{DISK} pub fn sum(d: &Disk, mut n: u32) {{ n += d.spec.unwrap(); {REPORTED} {sums} }}"
    ));
}

#[test]
fn a_value_is_not_sought_in_every_type_that_shares_a_trait_with_its_own() {
    let wrappers = each(
        600,
        "pub struct W#<T>(T, T); impl<T: Save> Save for W#<T> {
            fn save(&self) { self.0.save(); self.1.save() }
        }",
    );
    assert_marked(&format!(
        "pub trait Save {{ fn save(&self); }}
        pub struct Peer {{ port: Option<u16> }}
        impl Save for Peer {{ fn save(&self) {{ self.port.unwrap(); }} }}
        {wrappers}"
    ));
}

#[test]
fn an_assigned_option_is_followed_through_a_long_chain_of_calls() {
    let chain = each(200, "fn d@() -> Option<u32> { d#() }");
    let text = |last, marker| {
        let user = "pub fn u@(d: &mut Disk) -> u32 { d.spec = d0(); d.spec.unwrap() }";
        let users = each(200, &format!("{user} {marker}"));
        format!(
            "#[derive(serde::Deserialize)]
            {DISK}{chain}{users} fn d200() -> Option<u32> {{ {last} }}"
        )
    };
    assert_marked(&text("Some(1)", ""));
    assert_marked(&text("None", REPORTED));
}
