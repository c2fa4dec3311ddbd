//! One analysis of one workspace, from its parsed files to the model that rules query.

use std::time::{Duration, Instant};

use crate::base::Problem;
use crate::defs::Defs;
use crate::facts::unseen::Unseen;
use crate::flow;
use crate::models::UserModels;
use crate::program::Program;
use crate::project::Workspace;
use crate::types::Types;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub phases: Vec<(&'static str, Duration)>,
    pub functions: usize,
    pub calls: usize,
    pub unresolved_calls: usize,
    /// Empty until a caller fills it in, since that takes a pass over every function.
    pub unseen: Unseen,
}

pub struct Session<'w> {
    pub program: Program<'w>,
    pub stats: Stats,
    /// Functions that could not be modelled in full.
    pub problems: Vec<Problem>,
}

impl<'w> Session<'w> {
    pub fn new(workspace: &'w Workspace, models: &UserModels) -> Self {
        let (mut stats, mut problems) = (Stats::default(), Vec::new());
        let types =
            stats.time("resolve", || Types::new(Defs::new(workspace, models), &mut problems));
        let flows = stats.time("flow", || flow::build_all(&types, &mut problems));
        stats.functions = flows.len();
        for counts in flows.iter().map(|flow| flow.counts) {
            stats.calls += counts.calls as usize;
            stats.unresolved_calls += counts.unresolved_calls as usize;
        }
        let program = stats.time("summaries", || Program::new(types, flows, &mut problems));
        Self { program, stats, problems }
    }
}

impl Stats {
    pub fn time<T>(&mut self, phase: &'static str, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.phases.push((phase, started.elapsed()));
        result
    }
}
