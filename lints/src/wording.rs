//! Puts parts of the model into the user's own words.

use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::flow::{EventId, EventKind, Implied, Path, RegionId, Root, Step};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::syntax::ExprKind;

use crate::finding::Label;

/// A longer chain of calls is shown by its two ends.
const STEPS_SHOWN: usize = 12;

pub fn label(function: Func<'_>, event: EventId, message: impl Into<String>) -> Label {
    Label::new(function.event_span(event), message)
}

/// A label for each call on the way to an effect, and `last` where it happens. Never empty.
pub fn trace(function: Func<'_>, effect: Effect, last: &str) -> Vec<Label> {
    let mut steps: Vec<_> = function.descend(effect).collect();
    if steps.len() > STEPS_SHOWN {
        steps.drain(STEPS_SHOWN - 2..steps.len() - 2);
    }
    let to_label = |(function, effect): (Func<'_>, Effect)| match effect.next {
        Some(next) if next.region != RegionId::BODY => {
            let owner = function.defs.qualified_name(next.function);
            label(function, effect.event, format!("calls a closure that `{owner}` stores"))
        }
        Some(next) => {
            label(function, effect.event, call_step(function, effect.event, next.function))
        }
        None => label(function, effect.event, last),
    };
    steps.into_iter().map(to_label).collect()
}

/// How an event comes to run other code.
pub fn call_step(function: Func<'_>, event: EventId, callee: FnId) -> String {
    let callee = function.defs.qualified_name(callee);
    let kind = match function.events[event].kind {
        EventKind::Implied { kind, .. } => kind,
        _ if function.is_plain_call(event) => {
            return format!("calls `{callee}`");
        }
        _ => return format!("calls `{callee}`, through its trait"),
    };
    match kind {
        Implied::Format(name) => format!("prints with `{name:?}`, which calls `{callee}`"),
        Implied::Drop => format!("this drops a value, which calls `{callee}`"),
        Implied::Initialize => format!("the first use of `{callee}` runs its initializer"),
    }
}

/// A path in the user's own names, such as `self.peers[..].queue`.
pub fn describe(function: Func<'_>, path: Path) -> String {
    let path = path.original();
    let (start, named_steps) = named_prefix(function, path).unwrap_or_default();
    let mut text = start.to_owned();
    for &step in &path.steps[named_steps..] {
        match step.name(function.defs) {
            Some(name) => push_field(&mut text, &name),
            None if matches!(step, Step::Element(_)) && !text.is_empty() => text += "[..]",
            None => {}
        }
    }
    match path.root {
        _ if !text.is_empty() => text,
        Root::Fresh(value) => function.source_text(function.value_span(value).range).to_owned(),
        _ => "_".to_owned(),
    }
}

/// The parameter, static or local that names the start of a path, and how many steps it covers.
fn named_prefix(function: Func<'_>, path: Path) -> Option<(&'static str, usize)> {
    match path.root {
        Root::Param(index) if let Some(local) = function.body.param_local(index) => {
            Some((local.name.as_str(), 0))
        }
        Root::Static(id) => Some((function.defs.statics[id].syntax.name.as_str(), 0)),
        _ => (0..=path.steps.len())
            .find_map(|length| Some((local_name(function, path.prefix(length))?, length))),
    }
}

/// The local that a value was first named by.
fn local_name(function: Func<'_>, path: Path) -> Option<&'static str> {
    function.body.all_exprs().find_map(|(expr, kind)| match kind {
        ExprKind::Local(local) if function.path(function.value_of(expr)).original() == path => {
            Some(function.body.locals[*local].name.as_str())
        }
        _ => None,
    })
}

fn push_field(text: &mut String, name: &str) {
    // The layers of newtypes around a lock say nothing.
    if is_position(name) && text.rsplit('.').next().is_some_and(is_position) {
        return;
    }
    if !text.is_empty() {
        text.push('.');
    }
    text.push_str(name);
}

/// Whether a field's name is its position, as in a tuple.
pub fn is_position(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}
