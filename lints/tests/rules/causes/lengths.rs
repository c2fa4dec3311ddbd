//! What ties the lengths of two fields together.

use crate::support::markers::assert_marked;

#[test]
fn a_constructor_or_a_setter_can_tie_them() {
    let new = |body| format!("pub fn new(a: Vec<u8>, b: Vec<u8>) -> Self {{ {body} }}");
    let set = |body| format!("pub fn set(&mut self, a: Vec<u8>, b: Vec<u8>) {{ {body} }}");
    let loose = "//~ mismatched_index";
    for (maker, marker) in [
        (new("Self { lows: a, highs: b }"), loose),
        (new("assert_eq!(a.len(), b.len()); Self { lows: a, highs: b }"), ""),
        (new("assert_eq!(a.len(), 3); Self { lows: a, highs: b }"), loose),
        (new("let (lows, highs) = a.into_iter().zip(b).unzip(); Self { lows, highs }"), ""),
        (set("self.highs = vec![0; a.len()]; self.lows = a;"), ""),
        (new("let _skew = a.len() > b.len(); Self { lows: a, highs: b }"), loose),
        (set("self.highs = a[1..].to_vec(); self.lows = a;"), loose),
        (set("self.highs = b; self.lows = a;"), loose),
    ] {
        assert_marked(&format!(
            "pub struct Bands {{ lows: Vec<u8>, highs: Vec<u8> }}
            impl Bands {{
                {maker}
                pub fn total(&self) -> u8 {{
                    (0..self.lows.len()).map(|at| self.highs[at]).sum() {marker}
                }}
            }}"
        ));
    }
}

#[test]
fn a_filter_or_a_method_can_use_the_elements_that_the_index_ranges_over() {
    for (filter, factor, marker) in [
        ("", "1", "//~ mismatched_index"),
        (".filter(|&row| self.widths[row] > 0)", "1", ""),
        ("", "self.width(row)", ""),
        ("", "self.margin(row)", "//~ mismatched_index"),
    ] {
        assert_marked(&format!(
            "pub struct Table {{ widths: Vec<usize>, heights: Vec<usize> }}
            impl Table {{
                fn width(&self, row: usize) -> usize {{ self.widths[row] }}
                fn margin(&self, row: usize) -> usize {{ row % 2 }}
                pub fn print(&self) {{
                    for row in (0..self.widths.len()){filter} {{
                        println!(\"{{}}\", self.heights[row] * {factor}); {marker}
                    }}
                }}
            }}"
        ));
    }
}

#[test]
fn a_helper_can_grow_the_indexed_field() {
    for (fit, marker) in [("fit(&mut table.heights, rows);", ""), ("", "//~ mismatched_index")] {
        assert_marked(&format!(
            "pub struct Table {{ widths: Vec<u8>, heights: Vec<u8> }}
            fn fit(list: &mut Vec<u8>, rows: usize) {{ list.resize(rows, 0); }}
            pub fn reset(table: &mut Table) {{
                let rows = table.widths.len();
                {fit}
                for row in 0..rows {{ table.heights[row] = 1; }} {marker}
            }}"
        ));
    }
}

#[test]
fn a_list_is_sized_from_its_sibling_in_many_ways() {
    assert_marked(
        "pub struct S { a: Vec<u32>, b: Vec<u32> }
        impl S {
            pub fn new(a: Vec<u32>) -> Self {
                let mut b = Vec::new();
                for x in &a { b.push(x * 2); }
                S { a, b }
            }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.a.len() { t += self.b[i]; }
                t
            }
        }",
    );
    assert_marked(
        "pub struct S { a: Vec<u32>, b: Vec<u32> }
        impl S {
            pub fn new(p: &[(u32, u32)]) -> Self {
                S { a: p.iter().map(|x| x.0).collect(), b: p.iter().map(|x| x.1).collect() }
            }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.a.len() { t += self.b[i]; }
                t
            }
        }",
    );
    assert_marked(
        "pub struct S { a: Vec<u32>, b: Vec<u32> }
        impl S {
            pub fn new(a: &[u32], b: &[u32]) -> Self {
                assert_eq!(a.len(), b.len());
                S { a: a.to_vec(), b: b.to_vec() }
            }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.a.len() { t += self.b[i]; }
                t
            }
        }",
    );
    assert_marked(
        "pub struct S { a: Vec<u32>, b: Vec<u32> }
        impl S {
            pub fn new(a: Vec<u32>) -> Self { let mut s = S { a, b: vec![] }; s.fit(); s }
            fn fit(&mut self) { self.b.resize(self.a.len(), 0); }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.a.len() { t += self.b[i]; }
                t
            }
        }",
    );
    assert_marked(
        "pub struct S { a: Vec<u32>, b: Vec<u32> }
        impl S {
            pub fn push(&mut self, x: u32) { self.a.push(x); self.grow(); }
            fn grow(&mut self) { self.b.push(0); }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.a.len() { t += self.b[i]; }
                t
            }
        }",
    );
    assert_marked(
        "pub struct S { a: Vec<u32>, b: Vec<u32> }
        impl S {
            pub fn new() -> Self { S { a: vec![1, 2, 3], b: vec![4, 5, 6] } }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.a.len() { t += self.b[i]; }
                t
            }
        }",
    );
    assert_marked(
        "pub struct S { a: Vec<u32>, b: Vec<u32> }
        impl S {
            fn width(&self) -> usize { self.b.len() }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                if self.width() < self.a.len() { return 0; }
                for i in 0..self.a.len() { t += self.b[i]; }
                t
            }
        }",
    );
    assert_marked(
        "pub struct S { a: Vec<u32>, b: Vec<u32> }
        impl S {
            pub fn new() -> Self { S { a: vec![1, 2, 3], b: vec![4, 5] } }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.a.len() { t += self.b[i]; } //~ mismatched_index
                t
            }
        }",
    );
}

#[test]
fn a_list_of_gaps_is_shorter_than_its_points() {
    assert_marked(
        "pub struct S {
            points: Vec<u32>,
            gaps: Vec<u32>,
        }
        impl S {
            pub fn new(points: Vec<u32>) -> Self {
                let mut gaps = Vec::new();
                for i in 1..points.len() {
                    gaps.push(points[i] - points[i - 1]);
                }
                S { points, gaps }
            }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.points.len() {
                    t += self.gaps[i]; //~ mismatched_index
                }
                t
            }
        }",
    );
    assert_marked(
        "pub struct S {
            points: Vec<u32>,
            gaps: Vec<u32>,
        }
        impl S {
            pub fn new(points: Vec<u32>) -> Self {
                let mut gaps = Vec::new();
                for w in points.windows(2) {
                    gaps.push(w[1] - w[0]);
                }
                S { points, gaps }
            }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.points.len() {
                    t += self.gaps[i]; //~ mismatched_index
                }
                t
            }
        }",
    );
}

#[test]
fn lists_that_start_alike_differ_once_one_grows_alone() {
    assert_marked(
        "pub struct S {
            a: Vec<u32>,
            b: Vec<u32>,
        }
        impl S {
            pub fn new(a: Vec<u32>) -> Self {
                let mut s = S { a, b: vec![] };
                s.fit();
                s
            }
            fn fit(&mut self) {
                self.b.resize(self.a.len(), 0);
            }
            pub fn add(&mut self, x: u32) {
                self.a.push(x);
            }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.a.len() {
                    t += self.b[i]; //~ mismatched_index
                }
                t
            }
        }",
    );
    assert_marked(
        "pub struct S {
            a: Vec<u32>,
            b: Vec<u32>,
        }
        impl S {
            pub fn new() -> Self {
                S { a: vec![0], b: vec![1] }
            }
            pub fn add(&mut self, x: u32) {
                self.a.push(x);
            }
            pub fn total(&self) -> u32 {
                let mut t = 0;
                for i in 0..self.a.len() {
                    t += self.b[i]; //~ mismatched_index
                }
                t
            }
        }",
    );
}

#[test]
fn lists_out_of_one_closure_are_as_long() {
    assert_marked(
        "use std::sync::RwLock;
        pub struct B {
            data: Vec<RwLock<Option<u8>>>,
            edge: Vec<RwLock<Option<u8>>>,
        }
        impl B {
            pub fn new(n: usize) -> Self {
                let slots = || (0..n).map(|_| RwLock::new(None)).collect();
                Self { data: slots(), edge: slots() }
            }
            pub fn clear(&self) {
                for c in 0..self.data.len() {
                    *self.edge[c].write().unwrap() = None;
                }
            }
        }",
    );
}

#[test]
fn only_a_loop_over_every_item_ties_two_lengths() {
    let found = "//~ mismatched_index";
    for (items, marker) in [
        ("prices.iter().map(|it| it * 2)", ""),
        ("&prices[..]", ""),
        ("1..=prices.len()", ""),
        ("0..=prices.len() - 1", ""),
        ("prices.iter().zip(prices.iter().skip(1))", found),
        ("&prices[..prices.len() - 1]", found),
    ] {
        assert_marked(&format!(
            "pub struct Book {{ prices: Vec<u32>, sizes: Vec<u32> }}
            impl Book {{
                pub fn new(prices: Vec<u32>) -> Self {{
                    let mut sizes = Vec::new();
                    for _ in {items} {{ sizes.push(0); }}
                    Book {{ prices, sizes }}
                }}
                pub fn total(&self) -> u32 {{
                    let mut total = 0;
                    for at in 0..self.prices.len() {{ total += self.sizes[at]; }} {marker}
                    total
                }}
            }}"
        ));
    }
}
