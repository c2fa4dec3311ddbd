//! Moves each lock cycle to a site that is not accepted, in the code that changed if that is known.

use std::cmp::Reverse;

use sharecheck_analyzer::base::Span;
use sharecheck_analyzer::project::Workspace;
use sharecheck_lints::excuse::Excuse;
use sharecheck_lints::finding::{Position, Site};

use super::checked::{Checked, Entry, Standing};
use super::entries::sort_and_number;
use super::inversion::Inversion;
use crate::settings::Settings;

/// What is known to be new at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Nothing,
    SomethingInItsFunction,
    TheLine,
}

/// A step of a site at which a finding could point.
struct Choice {
    at: Position,
    step: usize,
    span: Span,
    change: Change,
}

pub fn place_cycles(
    checked: &mut Checked,
    settings: &Settings,
    mut change_at: impl FnMut(&Workspace, Span) -> Change,
) {
    let Checked { workspace, entries, .. } = checked;
    for entry in entries.iter_mut() {
        if matches!(entry.standing, Standing::Shown | Standing::Hidden) {
            place(entry, workspace, settings, &mut |span| change_at(workspace, span));
        }
    }
    sort_and_number(entries);
}

fn place(
    entry: &mut Entry,
    workspace: &Workspace,
    settings: &Settings,
    change_at: &mut impl FnMut(Span) -> Change,
) {
    let Some(inversion) = &entry.inversion else { return };
    let open = inversion.open_sites();
    if open.is_empty() {
        return;
    }
    let mut choices = choices_among(inversion, &open, change_at);
    // New code in the usual order can be what makes an old function of the other a hazard.
    if choices.iter().all(|choice| choice.change == Change::Nothing) {
        let orders = 0..inversion.cycle.orders.len();
        let pending: Vec<_> = orders.flat_map(|order| inversion.pending_in(order)).collect();
        let others = choices_among(inversion, &pending, change_at);
        choices.extend(others.into_iter().filter(|choice| choice.change != Change::Nothing));
    }
    // A site that this run passes over as test support is the last to be pointed at.
    let excuse_at = |at| inversion.participant(at).test_support.map(Excuse::TestSupport);
    let is_excused = |at| excuse_at(at).is_some_and(Excuse::holds);
    choices.sort_by_key(|choice| (is_excused(choice.at), Reverse(choice.change)));
    if entry.excuse.is_none() && choices.iter().all(|choice| is_excused(choice.at)) {
        entry.excuse = excuse_at(open[0]);
    }
    let is_left_out = entry.excuse.is_some_and(Excuse::holds);

    entry.standing = Standing::Hidden;
    entry.finding.severity = inversion.severity;
    for Choice { at, step, span, .. } in choices {
        let file = &workspace.files[span.file];
        let severity = settings.severity(&entry.finding, &file.path);
        let (true, Some(severity)) = (file.reported, severity) else { continue };
        entry.finding.show_cycle(&inversion.cycle, at, step, &open);
        entry.finding.severity = severity;
        entry.standing = if is_left_out { Standing::Excused } else { Standing::Shown };
        entry.file.clone_from(&file.path);
        entry.expression.clone_from(&inversion.participant(at).expression);
        entry.identity.clone_from(&inversion.participant(at).identity);
        return;
    }
}

/// For each site its own acquisition or call, and any step of a callee that changed more.
fn choices_among(
    inversion: &Inversion,
    sites: &[Position],
    change_at: &mut impl FnMut(Span) -> Change,
) -> Vec<Choice> {
    let mut choices = Vec::new();
    for &at in sites {
        let steps = &inversion.cycle.site(at).steps;
        // A new guard makes an old acquisition a hazard.
        let own = change_at(steps[0].span).max(change_at(steps[Site::WAITING_STEP].span));
        for (step, label) in steps.iter().enumerate().skip(Site::WAITING_STEP) {
            let is_own = step == Site::WAITING_STEP;
            let change = if is_own { own } else { change_at(label.span) };
            if is_own || change > own {
                choices.push(Choice { at, step, span: label.span, change });
            }
        }
    }
    choices
}
