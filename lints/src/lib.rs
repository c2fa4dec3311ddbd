//! The rules of `cargo-sharecheck`. Internal, with no stable API.

mod rules;

use rayon::prelude::*;
use sharecheck_analyzer::discover::{Problem, ProblemKind};
use sharecheck_analyzer::finding::{Finding, Label, Severity};
use sharecheck_analyzer::source::Span;
use sharecheck_analyzer::{Analysis, Func};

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

impl Rule {
    fn finding(
        &self,
        function: Func<'_>,
        message: String,
        span: Span,
        label: impl Into<String>,
    ) -> Finding {
        let mut finding =
            Finding::new(self.name, self.severity, message, Label { span, message: label.into() });
        finding.item = function.program.qualified_name(function.id);
        finding
    }
}

pub use rules::RULES;

pub struct Outcome {
    /// In reported files, pedantic ones included, each once, ordered by place.
    pub findings: Vec<Finding>,
    pub problems: Vec<Problem>,
}

pub fn run(analysis: &Analysis<'_>) -> Outcome {
    let check = |function: Func<'_>| {
        let (mut findings, mut problem) = (Vec::new(), None);
        for check in rules::FUNCTION_CHECKS {
            let result = analysis.contain(function.id, || check(function, &mut findings));
            problem = problem
                .into_iter()
                .chain(result.err())
                .max_by_key(|problem| problem.kind == ProblemKind::Internal);
        }
        (findings, problem)
    };
    let reported = analysis.functions().filter(|function| function.is_reported());
    let (findings, problems): (Vec<_>, Vec<_>) = reported.map(check).unzip();
    let mut problems = problems.into_iter().flatten().collect();
    let mut findings: Vec<Finding> = findings.into_iter().flatten().collect();
    findings.extend(rules::PROGRAM_CHECKS.iter().flat_map(|check| check(analysis, &mut problems)));
    let files = &analysis.workspace.files;
    findings.retain(|finding| files[finding.primary.span.file].reported);
    findings.sort_by_key(|finding| {
        (
            &files[finding.primary.span.file].path,
            finding.primary.span,
            finding.rule,
            finding.pedantic,
        )
    });
    // A file can be part of several crates, and a closure can run several times.
    findings.dedup_by_key(|finding| (finding.primary.span, finding.rule));
    Outcome { findings, problems }
}
