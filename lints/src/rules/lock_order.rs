use sharecheck_analyzer::Analysis;
use sharecheck_analyzer::discover::Problem;
use sharecheck_analyzer::finding::{Finding, Label, Severity};
use sharecheck_analyzer::query::order::{Cycle, Edge};

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "lock_order",
    severity: Severity::Warning,
    summary: "locks are taken in opposite orders",
    finds: "Two or more locks that different paths take in a cycle, evaluation order and calls \
        included. There is one finding for each group of such locks, which shows a shortest cycle.",
    why: "Two threads can each get their first lock, and then wait for each other for ever. It \
        takes the right timing, so it tends to happen under load.",
    bad: "use std::sync::Mutex;

pub struct Pool {
    workers: Mutex<Vec<u32>>,
    total: Mutex<usize>,
}

impl Pool {
    pub fn add(&self, id: u32) {
        let mut total = self.total.lock().unwrap();
        self.workers.lock().unwrap().push(id);
        *total += 1;
    }

    pub fn recount(&self) {
        *self.total.lock().unwrap() = self.workers.lock().unwrap().len();
    }
}
",
    good: "use std::sync::Mutex;

pub struct Pool {
    workers: Mutex<Vec<u32>>,
    total: Mutex<usize>,
}

impl Pool {
    pub fn add(&self, id: u32) {
        let mut total = self.total.lock().unwrap();
        self.workers.lock().unwrap().push(id);
        *total += 1;
    }

    pub fn recount(&self) {
        let mut total = self.total.lock().unwrap();
        *total = self.workers.lock().unwrap().len();
    }
}
",
    limits: "A lock is a field or a static, so two instances of one field are not compared. It is \
        quiet under a common outer lock, for `try_` forms and under `&mut self`. It does not know \
        which functions really run at the same time.",
};

pub fn check(analysis: &Analysis<'_>, problems: &mut Vec<Problem>) -> Vec<Finding> {
    analysis.lock_cycles(problems).iter().map(report).collect()
}

fn names(edge: &Edge<'_>) -> (String, String) {
    (
        edge.function.describe(edge.nesting.outer.lock),
        edge.function.describe(edge.nesting.inner.path),
    )
}

fn path(edge: &Edge<'_>) -> Vec<Label> {
    let (function, (first, second)) = (edge.function, names(edge));
    let holds = Label {
        span: function.guard_span(edge.nesting.held.guard),
        message: format!("`{}` holds `{first}`", function.name()),
    };
    let trace = function.trace(edge.nesting.inner, &format!("then waits for `{second}`"));
    std::iter::once(holds).chain(trace).collect()
}

fn report(cycle: &Cycle<'_>) -> Finding {
    let (odd, others) = (&cycle.edges[0], &cycle.edges[1..]);
    let (first, second) = names(odd);
    let rivals: Vec<String> =
        others.iter().map(|edge| format!("`{}`", edge.function.name())).collect();
    let rest = if others.len() == 1 { "takes them the other way round" } else { "close the cycle" };
    let message = format!(
        "`{}` locks `{first}` and then `{second}`, but {} {rest}",
        odd.function.name(),
        rivals.join(" and ")
    );
    let paths: Vec<Vec<Label>> = cycle.edges.iter().map(path).collect();
    let usual = if cycle.is_minority { ", as most of the code does" } else { "" };
    let mut finding = RULE
        .finding(odd.function, message, paths[0][1].span, paths[0][1].message.clone())
        .labels(paths.iter().flatten().cloned())
        .help(format!("use one order everywhere: take `{second}` before `{first}`{usual}"));
    finding.other_ends = paths[1..].iter().map(|path| path[1].span).collect();
    finding.threads = paths;
    finding
}
