//! Code that rustc accepts and sharecheck must judge. `testdata/README.md` explains the markers.

pub mod incidents {
    pub mod cached_labels;
    pub mod delta_queue;
    pub mod image_cache;
    pub mod restarted_agent;
    pub mod volume_spec;
}

pub mod rules {
    pub mod append_aliasing;
    pub mod check_then_act;
    pub mod double_lock;
    pub mod duplicate_workers;
    pub mod exposed_locked_collection;
    pub mod guard_across_await;
    pub mod guarded_data_escape;
    pub mod lock_order;
    pub mod mismatched_index;
    pub mod mutation_during_iteration;
    pub mod shallow_copy_mutation;
    pub mod shared_sort;
    pub mod silent_worker_death;
    pub mod stale_buffer_pointer;
    pub mod unchecked_optional;
    pub mod write_under_read_lock;
}

pub mod store;
