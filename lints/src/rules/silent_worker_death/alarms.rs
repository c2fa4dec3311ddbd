//! The ways in which the end of a worker makes itself known.

use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::Func;

use super::routes::Route;
use crate::veto::{Candidate, Veto};

pub static EXITS_AFTER_LOOP: Veto = Veto {
    name: "exits_after_loop",
    reason: "the task can end the process once its loop is over, also from a destructor",
    example: "use std::{net::TcpListener, process, thread};

pub fn serve(listener: TcpListener) {
    thread::spawn(move || {
        while let Ok((_stream, peer)) = listener.accept() {
            println!(\"{peer}\");
        }
        process::exit(1);
    });
}
",
};

pub static SIGNALS_AFTER_LOOP: Veto = Veto {
    name: "signals_after_loop",
    reason: "the task signals or aborts another once its loop is over",
    example: "use std::{net::TcpListener, thread};
use tokio::sync::oneshot;

pub fn serve(listener: TcpListener, ended: oneshot::Sender<()>) {
    thread::spawn(move || {
        while let Ok((_stream, peer)) = listener.accept() {
            println!(\"{peer}\");
        }
        let _ = ended.send(());
    });
}
",
};

/// Goes on if the task raises no alarm after its loop.
pub fn ends_quietly(candidate: Candidate<'_>, route: Route) -> Option<()> {
    candidate.unless(&EXITS_AFTER_LOOP, || route.alarms.contains(Actions::EXITS))?;
    candidate.unless(&SIGNALS_AFTER_LOOP, || route.alarms.contains(Actions::ABORTS))
}

pub static PANIC_ENDS_PROCESS: Veto = Veto {
    name: "panic_ends_process",
    reason: "a panic ends the whole process, by `panic = \"abort\"` or by a panic hook that exits",
    example: "use std::{net::TcpListener, panic, process, thread};

pub fn serve(listener: TcpListener) {
    panic::set_hook(Box::new(|_| process::exit(1)));
    thread::spawn(move || {
        for stream in listener.incoming() {
            drop(stream.unwrap());
        }
    });
}
",
};

/// Goes on if a panic in a task that this function spawns ends only that task.
pub fn panics_quietly(candidate: Candidate<'_>, function: Func<'_>) -> Option<()> {
    candidate.unless(&PANIC_ENDS_PROCESS, || {
        let own_crate = &function.defs.workspace.crates[function.defs.crate_of(function.id)];
        own_crate.aborts_on_panic || is_under_hook_that_exits(function)
    })
}

/// A hook counts in its own crate, and in the crates that this one depends on.
fn is_under_hook_that_exits(function: Func<'_>) -> bool {
    let (program, defs) = (function.program, function.defs);
    let own_crate = defs.crate_of(function.id);
    program.visit(program.panic_hooks()).any(|(installer, _)| {
        let hooked_crate = defs.crate_of(installer.id);
        let mut dependencies = defs.workspace.crates[hooked_crate].dependencies.iter();
        let applies = hooked_crate == own_crate
            || dependencies.any(|dependency| dependency.local == Some(own_crate));
        applies && installer.calls_that(Actions::EXITS).next().is_some()
    })
}
