use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sharecheck_analyzer::base::Edition;
use sharecheck_analyzer::syntax::{ParseOptions, parse};

use crate::{CURRENT, WITH_TESTS, invariants, parse_checked, parse_whole, print};

const SAMPLE: &str = include_str!("sample.rs.txt");

pub fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 400, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// A part of the sample, of at most `longest` characters.
fn cut(longest: usize) -> impl Strategy<Value = std::ops::Range<usize>> {
    (any::<Index>(), 0..longest).prop_map(|(start, length)| {
        let offsets: Vec<usize> = SAMPLE.char_indices().map(|(offset, _)| offset).collect();
        let start = start.index(offsets.len());
        offsets[start]..offsets.get(start + length).copied().unwrap_or(SAMPLE.len())
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn cut_and_spliced_sources_never_panic(removed in cut(12), added in cut(12), old: bool) {
        let text = [&SAMPLE[..removed.start], &SAMPLE[added], &SAMPLE[removed.end..]].concat();
        let edition = if old { Edition::E2015 } else { Edition::E2024 };
        match parse(&text, ParseOptions { edition, tests: old }) {
            Ok(file) => invariants::check(&text, &file),
            Err(error) => prop_assert!(text.is_char_boundary(error.offset as usize)),
        }
    }

    #[test]
    fn junk_in_a_body_costs_at_most_its_function(junk in "[a-z0-9 .,;:<>|&=!?#$@+-]{0,24}") {
        let text = format!("impl A {{ fn a() {{ {junk} }} fn kept(); }} struct Kept;");
        let items = print::items(&parse_checked(&text, CURRENT).items);
        prop_assert!(items[0].ends_with("fn kept() ()]"));
        prop_assert_eq!(&items[1], "struct Kept = Kept()");
    }
}

#[test]
fn the_way_a_file_is_saved_does_not_change_its_lowering() {
    let plain = SAMPLE.replace("\r\n", "\n");
    let expected = print::items(&parse_whole(&plain, WITH_TESTS).items);
    for start in ["", "\u{feff}", "#!/usr/bin/env run \"(\n", "\u{feff}#!run\n"] {
        for (from, to) in [("\n", "\n"), ("\n", "\r\n"), ("    ", "\t"), (" = ", "\u{200e}=\u{85}")]
        {
            let text = format!("{start}{}", plain.trim_end()).replace(from, to);
            assert_eq!(print::items(&parse_whole(&text, WITH_TESTS).items), expected);
        }
    }
}
