//! Sites with the shape of a hazard and no evidence are pedantic; with evidence they are not.

use crate::support::markers::assert_marked;

#[test]
fn a_read_guard_is_pedantic_and_a_write_guard_is_not() {
    assert_marked(
        "use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};
        pub struct Directory { names: RwLock<Vec<String>> }
        impl Directory {
            pub fn names(&self) -> RwLockReadGuard<'_, Vec<String>> {
                self.names.read().unwrap() //~pedantic exposed_locked_collection
            }
            pub fn entries(&self) -> RwLockWriteGuard<'_, Vec<String>> {
                self.names.write().unwrap() //~ exposed_locked_collection
            }
            fn private(&self) -> RwLockReadGuard<'_, Vec<String>> {
                self.names.read().unwrap()
            }
        }",
    );
}

#[test]
fn the_handle_of_one_entry_is_pedantic() {
    assert_marked(
        "use std::collections::HashMap;
        use std::sync::{Arc, Mutex};
        pub struct Rooms { members: HashMap<u32, Arc<Mutex<Vec<String>>>> }
        impl Rooms {
            pub fn members(&self, room: u32) -> Option<Arc<Mutex<Vec<String>>>> {
                self.members.get(&room).cloned() //~pedantic exposed_locked_collection
            }
        }",
    );
}

#[test]
fn a_field_that_some_path_leaves_empty_is_pedantic_unless_it_is_a_spec() {
    assert_marked(
        "pub struct Job { pub owner: Option<String>, pub spec: Option<String> }
        pub fn draft() -> Job {
            Job { owner: None, spec: None }
        }
        pub fn owner(job: &Job) -> usize {
            job.owner.as_ref().unwrap().len() //~pedantic unchecked_optional
        }
        pub fn size(job: &Job) -> usize {
            job.spec.as_ref().unwrap().len() //~ unchecked_optional
        }
        pub fn checked(job: &Job) -> usize {
            if job.owner.is_some() { job.owner.as_ref().unwrap().len() } else { 0 }
        }",
    );
}

#[test]
fn a_concurrent_map_is_pedantic_unless_a_copy_is_promised_or_a_reader_changes_it() {
    assert_marked(
        "use std::sync::Arc;
        type Seats = Arc<dashmap::DashMap<u32, u32>>;
        pub struct Hall { stalls: Seats, circle: Seats, boxes: Seats }
        impl Hall {
            pub fn stalls(&self) -> Seats {
                self.stalls.clone() //~pedantic exposed_locked_collection
            }
            /// A copy of the bookings.
            pub fn circle(&self) -> Seats {
                self.circle.clone() //~ exposed_locked_collection
            }
            pub fn boxes(&self) -> &dashmap::DashMap<u32, u32> {
                &self.boxes //~ exposed_locked_collection
            }
        }
        pub fn free_boxes(hall: &Hall) -> usize {
            hall.boxes().retain(|_, guest| *guest == 0);
            hall.boxes().len()
        }",
    );
}
