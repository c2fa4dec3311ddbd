//! The model that rules query.

use std::time::Duration;

use crate::discover::{Problem, Workspace};
use crate::models::UserModels;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub phases: Vec<(&'static str, Duration)>,
    pub functions: usize,
    pub calls: usize,
    pub unresolved_calls: usize,
    /// Calls named like an acquisition, such as `.lock()`.
    pub lock_receivers: usize,
    pub unresolved_lock_receivers: usize,
}

pub struct Analysis<'w> {
    pub workspace: &'w Workspace,
    pub stats: Stats,
    /// Functions that sharecheck itself failed on.
    pub problems: Vec<Problem>,
}

impl<'w> Analysis<'w> {
    pub fn new(workspace: &'w Workspace, _models: &UserModels) -> Self {
        Self { workspace, stats: Stats::default(), problems: Vec::new() }
    }
}
