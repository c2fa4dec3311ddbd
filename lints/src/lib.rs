//! The rules of `cargo-sharecheck`. Internal, with no stable API.

use sharecheck_analyzer::Analysis;
use sharecheck_analyzer::discover::Problem;
use sharecheck_analyzer::finding::{Finding, Severity};

/// A rule and its page in the manual. The prose is Markdown.
pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    /// One line, in lower case and without a full stop.
    pub summary: &'static str,
    pub finds: &'static str,
    pub why: &'static str,
    /// A whole file, in edition 2024, on which the rule fires.
    pub bad: &'static str,
    /// The same file corrected.
    pub good: &'static str,
    /// What it cannot see.
    pub limits: &'static str,
}

pub static RULES: &[&Rule] = &[];

pub struct Outcome {
    /// In reported files, pedantic ones included, each once, ordered by place.
    pub findings: Vec<Finding>,
    pub problems: Vec<Problem>,
}

pub fn run(_analysis: &Analysis<'_>) -> Outcome {
    Outcome { findings: Vec::new(), problems: Vec::new() }
}
