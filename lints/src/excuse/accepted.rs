//! Hazards that the authors have accepted, in a form that a program can read.

use sharecheck_analyzer::project::{Nest, Workspace};

use super::Acceptance;
use crate::finding::AcceptedBy;
use crate::naming;

pub fn acceptance(workspace: &Workspace, nest: &Nest<'_>, by: &AcceptedBy) -> Option<Acceptance> {
    if by.panics_section && nest.scopes.iter().any(|(_, scope)| documents_a_panic(&scope.docs)) {
        return Some(Acceptance::PanicsSection);
    }
    by.clippy_lints.iter().find_map(|lint| allowance(workspace, nest, lint))
}

/// As for the compiler, the innermost level decides.
fn allowance(workspace: &Workspace, nest: &Nest<'_>, lint: &'static str) -> Option<Acceptance> {
    let mut levels = nest.scopes.iter().flat_map(|(_, scope)| &scope.clippy_levels);
    if let Some(level) = levels.rfind(|level| level.lint == lint) {
        return level.is_allowed.then_some(Acceptance::ByAttribute(lint));
    }
    let allowed = &workspace.packages[nest.krate.package?].purpose.allowed_clippy_lints;
    allowed.contains(&lint.into()).then_some(Acceptance::ByManifest(lint))
}

/// A section that only speaks of a poisoned lock was written for another `unwrap`.
fn documents_a_panic(docs: &str) -> bool {
    // The lines of a block comment start with a star.
    let lines = docs.lines().map(|line| line.trim_start_matches('*').trim_start());
    let is_heading = |line: &str| {
        line.starts_with('#') && naming::PANICS_HEADING.include(line.trim_matches(['#', ' ', ':']))
    };
    let mut from_heading = lines.skip_while(|line| !is_heading(line));
    if from_heading.next().is_none() {
        return false;
    }
    let section: Vec<&str> = from_heading.take_while(|line| !line.starts_with('#')).collect();
    let section = section.join("\n").replace("\n- ", ". ").replace(".\n", ". ");
    let mut causes = section.split(". ").flat_map(|sentence| sentence.split(" or "));
    causes.any(|cause| !naming::POISONING.occur_in(cause))
}
