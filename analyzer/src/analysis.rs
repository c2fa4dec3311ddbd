//! The model that rules query.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Func;
use crate::budget;
use crate::discover::{Problem, ProblemKind, Workspace};
use crate::flow::{EventId, Flow, FlowStore, Path, Root, ValueId};
use crate::index::{Index, Site};
use crate::models::UserModels;
use crate::program::{FieldId, FnId, Program};
use crate::query::identity::Slot;
use crate::summary::{self, Effect};

/// How many sites one question looks at, which keeps very popular fields from costing too much.
const MAX_SITES: usize = 400;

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
    pub program: Program<'w>,
    pub stats: Stats,
    /// Functions that sharecheck itself failed on.
    pub problems: Vec<Problem>,
    pub(crate) flows: Vec<Arc<Flow>>,
    pub(crate) summaries: Vec<Vec<Effect>>,
    pub(crate) index: Index,
    /// The sends on each channel.
    pub(crate) producers: OnceLock<FxHashMap<Slot, Vec<Site>>>,
}

impl<'w> Analysis<'w> {
    pub fn new(workspace: &'w Workspace, models: &UserModels) -> Self {
        let mut stats = Stats::default();
        let mut clock = Instant::now();
        let mut lap = |phase| {
            stats.phases.push((phase, std::mem::replace(&mut clock, Instant::now()).elapsed()))
        };
        let program = Program::new(workspace, models);
        lap("resolve");

        let store = FlowStore::new(&program);
        let functions = (0..program.functions.len()).into_par_iter().map(FnId::new);
        let built: Vec<_> =
            functions.map(|id| contain_panic(&program, id, || store.flow(id))).collect();
        drop(store);
        let mut problems: Vec<Problem> =
            built.iter().filter_map(|flow| flow.as_ref().err().cloned()).collect();
        let flows: Vec<Arc<Flow>> = built.into_iter().map(Result::unwrap_or_default).collect();
        lap("flow");

        let index = Index::new(&program, &flows);
        let summaries = summary::summarize(&program, &flows, &index, &mut problems);
        lap("summaries");

        stats.functions = flows.len();
        for counts in flows.iter().map(|flow| flow.counts) {
            stats.calls += counts.calls as usize;
            stats.unresolved_calls += counts.unresolved_calls as usize;
            stats.lock_receivers += counts.lock_receivers as usize;
            stats.unresolved_lock_receivers += counts.unresolved_lock_receivers as usize;
        }
        Self {
            workspace,
            program,
            stats,
            problems,
            flows,
            summaries,
            index,
            producers: OnceLock::new(),
        }
    }

    /// `None` for a function without a body.
    pub fn function(&self, id: FnId) -> Option<Func<'_>> {
        let (definition, flow) = (&self.program.functions[id], &*self.flows[id.index()]);
        let body = definition.syntax.body.as_ref().filter(|_| !flow.events.is_empty())?;
        Some(Func {
            analysis: self,
            program: &self.program,
            id,
            flow,
            syntax: definition.syntax,
            body,
            file: definition.file,
        })
    }

    pub fn functions(&self) -> impl ParallelIterator<Item = Func<'_>> {
        (0..self.flows.len()).into_par_iter().filter_map(|index| self.function(FnId::new(index)))
    }

    /// Runs a check, and turns a panic or too long a search into a problem of that function.
    pub fn contain<T>(&self, function: FnId, work: impl FnOnce() -> T) -> Result<T, Problem> {
        contain_panic(&self.program, function, || budget::limited(work))
    }

    pub(crate) fn visit<'a>(
        &'a self,
        sites: &'a [Site],
    ) -> impl Iterator<Item = (Func<'a>, EventId)> {
        sites
            .iter()
            .take(MAX_SITES)
            .filter_map(|site| Some((self.function(site.function)?, site.event)))
    }

    pub fn callers(&self, function: FnId) -> impl Iterator<Item = (Func<'_>, EventId)> {
        self.visit(&self.index.callers[function.index()])
    }

    /// The events that act on the last field of a path, or else on its static, in any instance.
    pub fn uses(&self, path: Path) -> impl Iterator<Item = (Func<'_>, EventId)> {
        self.visit(match (path.last_field(), path.root) {
            (Some(field), _) => &self.index.field_uses[field.index()],
            (None, Root::Static(id)) => &self.index.static_uses[id.index()],
            _ => &[],
        })
    }

    /// Each value that a literal or an assignment stores in a field.
    pub fn stored_values(
        &self,
        field: FieldId,
    ) -> impl Iterator<Item = (Func<'_>, EventId, ValueId)> {
        let stored = self.index.field_values[field.index()].iter().take(MAX_SITES);
        stored.filter_map(|(site, value)| Some((self.function(site.function)?, site.event, *value)))
    }
}

pub(crate) fn contain_panic<T>(
    program: &Program<'_>,
    function: FnId,
    work: impl FnOnce() -> T,
) -> Result<T, Problem> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let definition = &program.functions[function];
        let file = &program.workspace.files[definition.file];
        let before = file.text.as_bytes().iter().take(definition.syntax.name_range.start as usize);
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        let is_too_complex = payload.is::<budget::Exhausted>();
        let message = message
            .or(is_too_complex.then_some("too complex for one of the rules, which left it out"));
        Problem {
            kind: if is_too_complex { ProblemKind::Warning } else { ProblemKind::Internal },
            path: file.path.clone(),
            line: Some(1 + before.filter(|byte| **byte == b'\n').count()),
            cause: format!(
                "in `{}`: {}",
                program.qualified_name(function),
                message.unwrap_or("a panic")
            ),
        }
    })
}
