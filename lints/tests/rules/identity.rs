//! A lock is the same lock wherever its handle has been, and an iterator waits for its consumer.

use sharecheck_lints::finding::Applicability;

use crate::support::check::findings;
use crate::support::markers::assert_marked;
use crate::support::sources::Sources;

#[test]
fn listed_handles() {
    assert_marked(include_str!("identity/lists.rs.txt"));
}

#[test]
fn conversions_and_combinators() {
    assert_marked(include_str!("identity/conversions.rs.txt"));
}

#[test]
fn iterators_that_are_handed_on() {
    assert_marked(include_str!("identity/handed_on.rs.txt"));
}

#[test]
fn no_fix_rewrites_what_takes_another_lock_in_each_round() {
    let text = "pub fn reset(a: &parking_lot::Mutex<u8>, b: &parking_lot::Mutex<u8>) -> u8 {
        let mut held = b.lock();
        for count in [a, b] {
            *count.lock() = 0;
        }
        *held += 1;
        *held
    }";
    let found = findings(&Sources::library(2024, text));
    assert_eq!(found.len(), 1, "{found:#?}");
    assert!(found[0].fix(Applicability::Unsafe).is_none(), "{found:#?}");
}
