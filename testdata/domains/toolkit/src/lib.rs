pub mod kit;
pub mod reentry;
pub mod upgrades;
pub mod walking;
