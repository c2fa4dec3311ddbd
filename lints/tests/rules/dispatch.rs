//! Traits, stored closures, destructors and initializers, in the forms that are hard to run.

use crate::support::markers::assert_marked;

#[test]
fn a_method_is_found_by_bounds_and_scope() {
    assert_marked(include_str!("dispatch/lookup.rs.txt"));
}

#[test]
fn trait_objects_and_closures_run_what_reaches_them() {
    assert_marked(include_str!("dispatch/stored.rs.txt"));
}

#[test]
fn what_leaves_a_collection_is_dropped() {
    assert_marked(include_str!("dispatch/drops.rs.txt"));
}

#[test]
fn an_initializer_holds_its_cell() {
    assert_marked(include_str!("dispatch/initializers.rs.txt"));
}
