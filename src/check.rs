//! One analysis of one tree of files, with the settings and suppressions applied.

use std::path::PathBuf;
use std::time::Instant;

use sharecheck_analyzer::base::FileId;
use sharecheck_analyzer::expand::expand_macros;
use sharecheck_analyzer::facts::unseen::Unseen;
use sharecheck_analyzer::project::{LeftOut, Workspace};
use sharecheck_analyzer::session::Session;
use sharecheck_lints::{Inquiry, Options, RULES};

use crate::filter::suppress;
use crate::results::{Checked, entries};
use crate::settings::Settings;

/// Whether freeing the model is worth its time, which it is not just before the process ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    Free,
    Leak,
}

/// What a run wants beside the findings.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    /// A file in which to record why rules stay quiet.
    pub inquiry: Option<FileId>,
    /// Whether to count what the model could not see into.
    pub counts_unseen: bool,
}

/// Stops reporting on the files that the settings exclude, and returns them.
pub fn exclude(workspace: &mut Workspace, settings: &Settings) -> Vec<PathBuf> {
    let mut excluded = Vec::new();
    for file in workspace.files.iter_mut().filter(|file| settings.excludes(&file.path)) {
        file.reported = false;
        excluded.push(file.path.clone());
    }
    let LeftOut { generated, vendored, templates } = &mut workspace.left_out;
    for paths in [generated, templates] {
        paths.retain(|file| !settings.excludes(file));
    }
    // A pattern such as `vendor/dep/` matches what the folder holds.
    vendored
        .retain(|path| !settings.excludes(path) && !settings.excludes(&path.join("Cargo.toml")));
    excluded
}

pub fn check(
    mut workspace: Workspace,
    settings: &Settings,
    all_targets: bool,
    model: Model,
    extras: Extras,
) -> Checked {
    let excluded = exclude(&mut workspace, settings);
    let started = Instant::now();
    expand_macros(&mut workspace);
    let expanding = started.elapsed();
    let reported = workspace.files.iter().filter(|file| file.reported);
    let skipped_rules = settings.switched_off(RULES, reported.map(|file| file.path.as_path()));
    let rules: Vec<_> =
        RULES.iter().copied().filter(|rule| !skipped_rules.contains(&rule.name)).collect();
    let mut session = Session::new(&workspace, &settings.models());
    let mut stats = session.stats.clone();
    stats.phases.insert(0, ("expand", expanding));
    if extras.counts_unseen {
        stats.unseen = Unseen::of(&session.program);
    }
    let inquiry = extras.inquiry.map(|file| Inquiry { file, lifted: None });
    let options = Options { rules: &rules, inquiry };
    let outcome = stats.time("rules", || sharecheck_lints::run(&session.program, &options));
    let mut problems = workspace.problems.clone();
    problems.extend_from_slice(&settings.warnings);
    problems.append(&mut session.problems);
    problems.extend(outcome.problems);
    let troubled = problems.iter().map(|problem| problem.path.clone()).collect();
    problems.retain(|problem| !settings.excludes(&problem.path));
    match model {
        Model::Free => drop(session),
        Model::Leak => std::mem::forget(session),
    }
    let (mut findings, decisions) = (outcome.findings, outcome.decisions);
    findings.extend(outcome.cycles_elsewhere);
    let suppressed =
        suppress::apply(&workspace, &problems, &skipped_rules, all_targets, &mut findings);
    let entries = entries(&workspace, settings, findings);
    Checked {
        workspace,
        entries,
        problems,
        troubled,
        excluded,
        skipped_rules,
        suppressed,
        decisions,
        stats,
    }
}
