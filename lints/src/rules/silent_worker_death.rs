use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity};
use sharecheck_analyzer::flow::RegionKind;
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::query::tasks::{Spawn, TaskLoop};

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "silent_worker_death",
    severity: Severity::Warning,
    summary: "one bad item ends a worker, and nothing notices",
    finds: "A spawned loop that is the only consumer of a queue, or accepts connections, and that \
        ends on one bad item (`unwrap`, `expect`, `panic!`, `?`, `while let Ok`), when nothing \
        watches its handle and its producers throw their send errors away.",
    why: "The process stays up and looks healthy, but from then on all work is dropped.",
    bad: "use std::{sync::mpsc, thread};

pub fn print_sizes(lines: Vec<String>) {
    let (outbox, inbox) = mpsc::channel::<String>();
    thread::spawn(move || {
        for line in inbox {
            println!(\"{}\", line.parse::<u64>().unwrap());
        }
    });
    for line in lines {
        let _ = outbox.send(line);
    }
}
",
    good: "use std::{sync::mpsc, thread};

pub fn print_sizes(lines: Vec<String>) {
    let (outbox, inbox) = mpsc::channel::<String>();
    thread::spawn(move || {
        for line in inbox {
            match line.parse::<u64>() {
                Ok(size) => println!(\"{size}\"),
                Err(error) => eprintln!(\"{line}: {error}\"),
            }
        }
    });
    for line in lines {
        let _ = outbox.send(line);
    }
}
",
    limits: "It is quiet when the channel or the handle cannot be followed, and for panics under \
        `panic = \"abort\"` or a panic hook that exits. Panics are looked for two calls deep.",
};

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    for spawn in function.spawns() {
        findings.extend(
            function
                .task_loops(spawn.task)
                .iter()
                .find_map(|worker| dies_silently(function, spawn, worker)),
        );
    }
}

fn dies_silently(function: Func<'_>, spawn: Spawn, worker: &TaskLoop<'_>) -> Option<Finding> {
    let intake = worker.intake()?;
    let death = worker
        .deaths(intake)
        .into_iter()
        .find(|death| !death.is_panic || !function.panics_are_fatal())?;
    // A worker for each connection or round is meant to end with it.
    let is_one_of_many = function
        .local_regions(spawn.event)
        .any(|(_, region)| matches!(region.kind, RegionKind::Loop { .. }));
    if is_one_of_many || worker.is_supervised() || !function.is_unwatched(spawn.handle, 2) {
        return None;
    }
    let accepts = intake.actions.contains(Actions::ACCEPTS);
    let producers = if accepts { Vec::new() } else { worker.producers(intake)? };
    if !producers
        .iter()
        .all(|(sender, event)| sender.modelled(*event).is_some_and(|send| sender.discards(send)))
    {
        return None;
    }
    let source = worker.function.describe(worker.function.path(intake.target));
    let message = match accepts {
        true => {
            format!("one failure stops this task from accepting on `{source}`, and nothing notices")
        }
        false => format!("one bad item ends the only consumer of `{source}`, and nothing notices"),
    };
    let finding = RULE
        .finding(function, message, function.event_span(spawn.event), "nothing watches this task")
        .labels(death.steps)
        .labels(
            producers
                .first()
                .map(|(sender, event)| sender.label(*event, "the send error is thrown away")),
        )
        .help("handle the error and go on with the next item, or watch the handle");
    Some(finding)
}
