pub mod consumers;
pub mod ordering;
pub mod races;
pub mod reentry;
pub mod sessions;
pub mod suspending;
