//! The panics that a worker's item can cause, in its loop or in what the item is passed to.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::facts::concurrency::Concurrency;
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{
    Answers, Condition, EventId, EventKind, Exit, RegionId, RegionKind, Test, Trust, ValueId,
    ValueKind,
};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::Head;

use super::failures::{Death, is_reached, may_blame_item};
use super::syntax;
use super::taint::{Source, Taint};
use super::worker::Worker;
use crate::finding::Label;
use crate::veto::{Candidate, Veto};
use crate::wording;

/// Code that has the item: the worker's loop, or the body of a function that it is passed to.
#[derive(Clone, Copy)]
struct Visit<'a> {
    function: Func<'a>,
    region: RegionId,
    source: Source<'a>,
    /// The index of the caller's visit, and its call.
    caller: Option<(usize, EventId)>,
}

/// The nearest panic that the item can cause, after the calls that hand the item on.
pub fn find_panic(
    concurrency: &Concurrency,
    candidate: Candidate<'_>,
    worker: Worker<'_>,
) -> Option<(Death, Vec<Label>)> {
    let (region, source) = (worker.task_loop.region, Source::Intake(worker.intake));
    let mut visits = vec![Visit { function: worker.function, region, source, caller: None }];
    let mut seen_params = FxHashSet::default();
    let (own_crate, mut distant) = (worker.function.defs.crate_of(worker.function.id), None);
    for index in 0.. {
        let Some(&Visit { function, region, source, .. }) = visits.get(index) else { break };
        let mut taint = Taint::new(function, source);
        for (event, _) in function.events_in(region) {
            if let Some(panic) = Panic::at(function, event)
                && taint.depends_on_item(panic.cause)
                && panic.ends_worker(candidate).is_some()
                && is_reached(concurrency, candidate, function, event, panic.needs()).is_some()
            {
                if function.defs.crate_of(function.id) == own_crate {
                    return Some((Death::Panic, evidence(&visits, index, panic)));
                }
                distant.get_or_insert_with(|| evidence(&visits, index, panic));
            }
            let Some(callee) = function.called_function(event) else { continue };
            for (&argument, param) in function.arguments(event).iter().zip(0..) {
                if taint.depends_on_item(argument)
                    && is_uncaught(candidate, function, event).is_some()
                    && seen_params.insert((callee.id, param))
                {
                    let (source, caller) = (Source::Param(param), Some((index, event)));
                    visits.push(Visit { function: callee, region: RegionId::BODY, source, caller });
                }
            }
        }
    }
    distant.map(|evidence| (Death::DistantPanic, evidence))
}

fn evidence(visits: &[Visit<'_>], last: usize, panic: Panic<'_>) -> Vec<Label> {
    let mut labels = vec![panic.label()];
    let mut visit = visits[last];
    while let Some((caller, call)) = visit.caller {
        let message = format!("the item goes to `{}`", visit.function.name());
        visit = visits[caller];
        labels.push(wording::label(visit.function, call, message));
    }
    labels.reverse();
    wording::abridge(labels)
}

pub static PANIC_IS_CAUGHT: Veto = Veto {
    name: "panic_is_caught",
    reason: "a `catch_unwind` surrounds what may panic",
    example: "use std::{panic, sync::mpsc, thread};

pub fn parse(line: String) {
    let (outbox, inbox) = mpsc::channel::<String>();
    thread::spawn(move || {
        for line in inbox {
            let _ = panic::catch_unwind(|| line.parse::<u64>().unwrap());
        }
    });
    let _ = outbox.send(line);
}
",
};

fn is_uncaught(candidate: Candidate<'_>, function: Func<'_>, event: EventId) -> Option<()> {
    candidate.unless(&PANIC_IS_CAUGHT, || {
        function.local_regions(event).any(|(_, region)| region.kind == RegionKind::Catch)
    })
}

pub static UNWRAP_IS_TESTED: Veto = Veto {
    name: "unwrap_is_tested",
    reason: "the value, its list or its text is tested, or it is the first piece of a `split`",
    example: "use std::{sync::mpsc, thread};

pub fn print(sizes: Vec<u64>) {
    let (outbox, inbox) = mpsc::channel::<Vec<u64>>();
    thread::spawn(move || {
        for sizes in inbox {
            if !sizes.is_empty() {
                println!(\"{}\", sizes.first().unwrap());
            }
        }
    });
    let _ = outbox.send(sizes);
}
",
};

pub static PANIC_STATES_INVARIANT: Veto = Veto {
    name: "panic_states_invariant",
    reason: "the panic is an `unreachable!` or the like, which no input is meant to cause",
    example: "use std::{sync::mpsc, thread};

pub fn check(size: u64) {
    let (outbox, inbox) = mpsc::channel::<u64>();
    thread::spawn(move || {
        for size in inbox {
            if size == 0 {
                unreachable!();
            }
        }
    });
    let _ = outbox.send(size);
}
",
};

/// An unwrap, or a panicking macro under a test.
#[derive(Clone, Copy)]
struct Panic<'a> {
    function: Func<'a>,
    event: EventId,
    /// What is unwrapped, or what the nearest test looks at.
    cause: ValueId,
    is_unwrap: bool,
}

impl<'a> Panic<'a> {
    fn at(function: Func<'a>, event: EventId) -> Option<Self> {
        if let EventKind::Exit { kind: Exit::Panic, .. } = function.events[event].kind {
            let (_, cause, _) = function.conditions(event).next()?;
            return Some(Self { function, event, cause, is_unwrap: false });
        }
        let call = function.flow.modelled(event)?;
        if !call.actions.contains(Actions::UNWRAPS) {
            return None;
        }
        Some(Self { function, event, cause: call.target, is_unwrap: true })
    }

    /// Goes on if a bad item can set it off, and it then unwinds out of the function.
    fn ends_worker(self, candidate: Candidate<'_>) -> Option<()> {
        let Self { function, event, cause, .. } = self;
        is_uncaught(candidate, function, event)?;
        may_blame_item(candidate, function, cause)?;
        if self.is_unwrap {
            candidate.unless(&UNWRAP_IS_TESTED, || {
                self.is_known_to_succeed()
                    || self.is_of_filled_local()
                    || self.is_of_tested_list()
                    || self.is_of_first_piece()
                    || self.is_of_tested_text()
            })
        } else {
            candidate.unless(&PANIC_STATES_INVARIANT, || !syntax::is_rejection(function, event))
        }
    }

    /// As after `if slot.is_none() { slot = Some(item) }`.
    fn is_of_filled_local(self) -> bool {
        let Self { function, event, .. } = self;
        let Some(local) = syntax::unwrapped_local(function, event) else { return false };
        let is_some = |it: ValueId| {
            function.written_call(function.values[it].expr).is_some_and(|it| it.name == names::SOME)
        };
        let &[filled, kept] = &function.alternatives(local)[..] else { return false };
        [[filled, kept], [kept, filled]].into_iter().any(|[filled, kept]| {
            let made = function.values[filled].at;
            let mut tests = std::iter::once(made).chain(function.dominators(made));
            let nearest =
                tests.find(|&it| matches!(function.events[it].kind, EventKind::Assume { .. }));
            is_some(filled) && nearest.and_then(|it| function.outcome_at(it)) == Some((kept, false))
        })
    }

    fn needs(self) -> Option<Condition> {
        let reader = self.function.reader(Trust::Private);
        match self.is_unwrap {
            true => reader.value(self.cause, Answers::presence(false), self.event),
            false => Some(Condition::ALWAYS),
        }
    }

    /// As `batch.first()` is, where `batch` was found not to be empty.
    fn is_of_tested_list(self) -> bool {
        let Self { function, event, cause, .. } = self;
        let written = function.written_call(function.values[cause].expr);
        let Some(end) = written.filter(|it| names::GIVING_ANY_ITEM.contains(&it.name)) else {
            return false;
        };
        let view = end.called_on().or_else(|| syntax::fresh_receiver(function, end.expr));
        let view = view.filter(|it| names::GIVING_EVERY_ITEM.contains(&it.name));
        // A slice or an iterator of a list has its path too.
        let outline = |it| (function.path(it), function.ty(it).pointee());
        let Some(list) = view.unwrap_or(end).receiver.map(outline) else { return false };
        let is_found_filled = |&(_, value, test): &(EventId, ValueId, Test)| {
            let (value, is_empty) = without_not(function, value, test);
            function.producer(value, Actions::INSPECTS).is_some_and(|asked| {
                !is_empty && asked.name == names::IS_EMPTY && outline(asked.target) == list
            })
        };
        function.conditions(event).find(is_found_filled).is_some_and(|(tested_at, ..)| {
            loops_around(function, tested_at).eq(loops_around(function, event))
                && !function.changes_by(Actions::SHRINKS | Actions::DRAINS).any(|it| {
                    it.path == list.0
                        && (tested_at..event).contains(&it.event)
                        && function.events[it.event].expr != end.expr
                })
        })
    }

    fn is_known_to_succeed(self) -> bool {
        let Self { function, event, cause, .. } = self;
        let tests = function.conditions(event);
        let mut outcomes = tests.filter_map(|(_, value, test)| function.outcome(value, test));
        outcomes.any(|(tested, is_success)| {
            is_success
                && function.path(tested) == function.path(cause)
                && function.ty(tested).without_refs() == function.ty(cause)
        })
    }

    /// As `line.strip_prefix(START)` is, after `line.starts_with(START)`.
    fn is_of_tested_text(self) -> bool {
        let function = self.function;
        let question = |value: ValueId, sees_through_trim: bool, is_test: bool| {
            let call = function.written_call(function.values[value].expr)?;
            let pattern = syntax::spelling(function, call.given().next()?);
            // Trimming can take away a pattern that has white space.
            let sees_through_trim =
                sees_through_trim && (is_test || !pattern.contains([' ', '\\']));
            let is_view = |name: &&str| {
                names::TEXT_VIEWS.contains(name)
                    || sees_through_trim && names::TRIMMING.contains(name)
            };
            let viewed = |&it: &ValueId| {
                function.method_behind(it).filter(is_view)?;
                function.receiver_behind(it).filter(|&earlier| earlier < it)
            };
            let text = std::iter::successors(call.receiver, viewed).last()?;
            Some((call.name, (syntax::spelling(function, text), pattern), function.path(text)))
        };
        function.conditions(self.event).any(|(_, value, test)| {
            let (value, holds) = without_not(function, value, test);
            // A trimmed text can start or end with what the whole text only contains.
            let is_anywhere = function.method_behind(value) == Some(names::CONTAINS);
            holds
                && [false, true].into_iter().any(|trims| {
                    let both = question(value, trims && is_anywhere, true)
                        .zip(question(self.cause, trims, false));
                    both.is_some_and(|((test, asked, tested), (cut, wanted, text))| {
                        asked == wanted && (!trims || tested == text) && names::can_cut(&test, &cut)
                    })
                })
        })
    }

    fn is_of_first_piece(self) -> bool {
        let function = self.function;
        let written = |value: ValueId| function.written_call(function.values[value].expr);
        let next = written(self.cause).filter(|call| names::TAKING_AN_END.contains(&call.name));
        let pieces = next
            .and_then(|it| it.called_on().or_else(|| syntax::fresh_receiver(function, it.expr)));
        // A reader is split at a byte, and gives nothing at its end.
        let is_byte = |it: ValueId| function.ty(it).head() == Head::Number;
        pieces.is_some_and(|call| {
            names::GIVING_ONE_PIECE_AT_LEAST.contains(&call.name)
                && !call.given().last().is_some_and(is_byte)
        })
    }

    fn label(self) -> Label {
        let Self { function, event, is_unwrap, .. } = self;
        let span = if is_unwrap { function.call_span(event) } else { function.event_span(event) };
        Label::new(span, "one bad item panics here")
    }
}

/// What a condition asks behind its `!`, and whether the test has found that true.
fn without_not(function: Func<'_>, value: ValueId, test: Test) -> (ValueId, bool) {
    match function.values[value].kind {
        ValueKind::Not(of) => (of, test == Test::False),
        _ => (value, test == Test::True),
    }
}
