//! Changes to `testdata` that keep its meaning keep its findings.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use syn::{ImplItem, Item, Visibility};

use crate::support::assert_none;
use crate::support::check::{Found, findings};
use crate::support::markers::strip;
use crate::support::sources::Sources;
use crate::support::tokens::{Token, items, splice, tokens};

const SEEDS: u64 = 2;

/// What no change here alters: the package, the rule and the function.
fn identity(found: &Found) -> String {
    let package = found.path.split("src/").next().unwrap();
    // Which of several equal ends is the primary one goes by their places.
    let item = if found.finding.other_ends.is_empty() { &found.finding.item } else { "" };
    format!("{package} {} {item}", found.finding.rule)
}

#[track_caller]
fn assert_same_findings(change: impl Fn(&Sources, &mut Rng) -> Sources) {
    let sources = strip(&Sources::testdata());
    let before = findings(&sources);
    let mut failures = Vec::new();
    for seed in 0..SEEDS {
        let changed = change(&sources, &mut Rng::with_seed(seed));
        assert!(changed != sources, "seed {seed} changes nothing");
        let mut gains = BTreeMap::<String, i32>::new();
        for (all, step) in [(&before, -1), (&findings(&changed), 1)] {
            all.iter().for_each(|found| *gains.entry(identity(found)).or_default() += step);
        }
        gains.retain(|_, gain| *gain != 0);
        failures.extend(gains.iter().map(|(what, gain)| format!("seed {seed}: {gain:+} {what}")));
    }
    assert_none(&failures);
}

fn reformat(text: &str, rng: &mut Rng) -> String {
    let mut changes = Vec::new();
    for [left, right] in tokens(text).array_windows() {
        let gap = left.range.end..right.range.start;
        let is_free = match &text[gap.clone()] {
            "" => "([{,;".contains(left.text) || ")]},;".contains(right.text),
            between => between.trim().is_empty(),
        };
        let starts_call = right.text == "." && left.text == ")";
        if is_free || starts_call && gap.is_empty() {
            let filler = rng.choice([" ", " ", "\n", "\n\n  ", " /* é */ ", " // }\n"]).unwrap();
            changes.push((gap, filler.to_owned()));
        }
    }
    splice(text, changes)
}

#[test]
fn reformatting_keeps_the_findings() {
    assert_same_findings(|sources, rng| sources.map_rust(|text| reformat(text, rng)));
}

#[test]
fn the_way_files_are_saved_keeps_the_findings_and_their_lines() {
    let places = |sources: &Sources| -> Vec<_> {
        let place = |found: Found| (found.path, found.line, found.finding.rule);
        findings(sources).into_iter().map(place).collect()
    };
    let sources = strip(&Sources::testdata());
    let expected = places(&sources);
    let styles: [fn(&str) -> String; 4] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("    ", "\t"),
        |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
    ];
    for style in styles {
        assert_eq!(places(&sources.map_rust(style)), expected);
    }
}

fn reorder(text: &str, rng: &mut Rng) -> String {
    let (header, mut items) = items(text);
    // A macro is in scope only below its definition.
    let is_definition = |item: &Item| matches!(item, Item::Macro(call) if call.ident.is_some());
    rng.shuffle(&mut items);
    items.sort_by_key(|(item, _)| !is_definition(item));
    items.iter().fold(header.to_owned(), |all, (_, item)| all + item)
}

#[test]
fn reordering_items_keeps_the_findings() {
    assert_same_findings(|sources, rng| sources.map_rust(|text| reorder(text, rng)));
}

/// Whether a name here could be something other than a local, or a field as well.
fn is_ambiguous([before, name, after]: &[Token<'_>; 3]) -> bool {
    let is_declared = matches!(before.text, "let" | "mut") && matches!(after.text, "=" | ":");
    let is_field = matches!(before.text, "{" | "," | "ref" | "mut")
        && matches!(after.text, "}" | "," | ":")
        && name.in_braces;
    !is_declared && is_field || matches!(after.text, "(" | "!") || before.text == ":"
}

fn rename_locals(item: &str, rng: &mut Rng) -> String {
    let tokens = tokens(item);
    let is_member = |start: usize| item[..start].ends_with('.') && !item[..start].ends_with("..");
    let uses: Vec<_> =
        tokens.array_windows().filter(|[_, name, _]| !is_member(name.range.start)).collect();
    let declared = uses.iter().filter(|[before, _, after]| {
        matches!(before.text, "let" | "mut" | "for" | "|")
            && matches!(after.text, "=" | "in" | "|")
            && !item[..before.range.start].ends_with('&')
    });
    let mut names: BTreeSet<_> = declared.map(|[_, name, _]| name.text).collect();
    names.retain(|name| {
        name.starts_with(char::is_lowercase)
            && !item.contains(&format!("{{{name}"))
            && !uses.iter().any(|window| window[1].text == *name && is_ambiguous(window))
    });
    let new: BTreeMap<_, _> = names.iter().map(|name| (*name, rng.u32(..))).collect();
    let rename = |[_, name, _]: &[Token<'_>; 3]| {
        Some((name.range.clone(), format!("v{}", new.get(name.text)?)))
    };
    splice(item, uses.into_iter().filter_map(rename).collect())
}

#[test]
fn renaming_locals_keeps_the_findings() {
    assert_same_findings(|sources, rng| {
        sources.map_rust(|text| {
            let (header, items) = items(text);
            items.iter().fold(header.to_owned(), |all, (_, item)| all + &rename_locals(item, rng))
        })
    });
}

/// Whether an item is as visible from a child module as it was before.
fn can_move(item: &Item) -> bool {
    let is_public = |visibility: &Visibility| matches!(visibility, Visibility::Public(_));
    match item {
        Item::Fn(function) => is_public(&function.vis),
        Item::Impl(block) => {
            let is_open = |member: &_| matches!(member, ImplItem::Fn(f) if is_public(&f.vis));
            block.trait_.is_some() || block.items.iter().all(is_open)
        }
        _ => false,
    }
}

fn move_items(sources: &Sources, rng: &mut Rng) -> Sources {
    let mut changed = sources.clone();
    for (path, text) in sources.rust_files() {
        let (header, items) = items(text);
        let (mut kept, mut moved) = (header.to_owned(), "use super::*;\n".to_owned());
        for (item, text) in items {
            // A glob of another crate is not followed through `use super::*`.
            if matches!(item, Item::Use(_)) && text.contains("::*") && !text.contains("super::") {
                moved += text;
            }
            let goes = can_move(&item) && !text.contains("super::") && rng.bool();
            *(if goes { &mut moved } else { &mut kept }) += text;
        }
        let is_root = ["/lib.rs", "/main.rs", "/mod.rs"].iter().any(|end| path.ends_with(end));
        let folder = path.rsplit_once(if is_root { '/' } else { '.' }).unwrap().0;
        changed = changed
            .with(path, &(kept + "mod moved;\npub use self::moved::*;\n"))
            .with(&format!("{folder}/moved.rs"), &moved);
    }
    changed
}

#[test]
fn moving_items_to_another_module_keeps_the_findings() {
    assert_same_findings(move_items);
}
