//! Prints the flow and the summary of a function.

use super::paths::{key, param, path};
use crate::flow::{
    Answers, Callee, Claim, EventId, EventKind, Guard, Held, Life, Question, RegionKind, ValueId,
};
use crate::models::Actions;
use crate::program::{Effect, EffectKind, Func};

/// One line for each event that can be reached: its id, line, meaning, regions and live guards.
pub(super) fn flow(function: Func<'_>) -> Vec<String> {
    let mut lines = vec![format!("fn {}", function.defs.qualified_name(function.id))];
    let text = &function.defs.workspace.files[function.file].text;
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    for (id, _) in function.live_events() {
        let start = function.event_span(id).range.start as usize;
        let line = 1 + line_ends.partition_point(|end| *end < start);
        let mut parts = vec![format!("  e{} line {line}: {}", id.index(), event(function, id))];
        parts.extend(listed("after", predecessors(function, id)));
        parts.extend(listed("in", regions(function, id)));
        parts.extend(listed("holding", function.held(id).iter().map(|it| held(function, *it))));
        lines.push(parts.join("; "));
    }
    lines
}

/// The interface, and then each effect. Nothing for a function that has neither.
pub(super) fn summary(function: Func<'_>) -> Vec<String> {
    let (interface, mut lines) = (&function.interface, Vec::new());
    lines.extend(interface.result.map(|result| format!("  returns {}", path(function, result))));
    for (_, alias) in &interface.parts {
        lines.push(format!("  returns a value that holds {}", path(function, *alias)));
    }
    for returned in &interface.guards {
        lines.push(format!("  returns a guard: {}", guard(function, returned)));
    }
    for call in &interface.invocations {
        let mut parts = vec![format!("  runs {} ({:?})", param(function, call.param), call.timing)];
        parts.extend(listed("with", call.args.iter().map(|(_, arg)| path(function, *arg))));
        parts.extend(listed("holding", call.held.iter().map(|held| guard(function, held))));
        lines.push(parts.join("; "));
    }
    lines.extend(function.program.summary(function.id).iter().map(|it| effect(function, it)));
    if !lines.is_empty() {
        lines.insert(0, format!("fn {}", function.defs.qualified_name(function.id)));
    }
    lines
}

fn listed(heading: &str, items: impl IntoIterator<Item = String>) -> Option<String> {
    let items: Vec<_> = items.into_iter().collect();
    if items.is_empty() { None } else { Some(format!("{heading} {}", items.join(", "))) }
}

/// Left out where control simply comes from the line above.
fn predecessors(function: Func<'_>, event: EventId) -> Vec<String> {
    let before: Vec<EventId> = function.predecessors(event).collect();
    match before[..] {
        [only] if only.index() + 1 == event.index() => Vec::new(),
        _ => before.iter().map(|event| format!("e{}", event.index())).collect(),
    }
}

fn regions(function: Func<'_>, event: EventId) -> impl Iterator<Item = String> {
    function.flow.regions_around(event).filter_map(|(_, region)| match region.kind {
        RegionKind::Body => None,
        RegionKind::Loop { form, .. } => Some(format!("{form:?} loop")),
        RegionKind::Cfg(predicate) => Some(format!("cfg({predicate})")),
        kind => Some(format!("{kind:?}")),
    })
}

fn event(function: Func<'_>, id: EventId) -> String {
    let value = |id| value(function, id);
    let args = || function.arguments(id).iter().map(|&arg| value(arg)).collect::<Vec<_>>();
    match function.events[id].kind {
        EventKind::Join => "join".to_owned(),
        EventKind::Call { callee, result, .. } => {
            let (name, note) = called(function, callee);
            format!("call {name}({}) -> {}{note}", args().join(", "), value(result))
        }
        EventKind::Invoke { param: index, .. } => {
            format!("invoke {}({})", param(function, index), args().join(", "))
        }
        EventKind::Implied { kind, value: of } => format!("imply {kind:?} {}", value(of)),
        EventKind::Acquire(id) => {
            format!("acquire g{}: {}", id.index(), guard(function, &function.guards[id]))
        }
        EventKind::Await { future, .. } => format!("await {}", value(future)),
        EventKind::Assign { target, value: new, .. } => {
            format!("assign {} = {}", value(target), value(new))
        }
        EventKind::Index { base, index } => format!("index {} by {}", value(base), value(index)),
        EventKind::Deref(pointer) => format!("deref {}", value(pointer)),
        EventKind::Build { value: built, .. } => format!("build {}", value(built)),
        EventKind::Assume { value: tested, test } => format!("assume {test:?} {}", value(tested)),
        EventKind::Exit { kind, value: result } => format!("exit {kind:?} {}", value(result)),
        EventKind::Spawn { handle, managed: true, .. } => {
            format!("managed spawn -> {}", value(handle))
        }
        EventKind::Spawn { handle, .. } => format!("spawn -> {}", value(handle)),
    }
}

/// The callee's name, and what else is known about it.
fn called(function: Func<'_>, callee: Callee) -> (String, String) {
    match callee {
        Callee::Function(id) => (function.defs.qualified_name(id), String::new()),
        Callee::Modelled(name, does) => (name.to_string(), format!(" [{}]", actions(does))),
        Callee::Unknown(name, reason) => (name.to_string(), format!(" [unresolved: {reason:?}]")),
        Callee::Macro(name) => (format!("{name}!"), " [unknown macro]".to_owned()),
    }
}

fn actions(actions: Actions) -> String {
    let names: Vec<_> = actions.iter_names().map(|(name, _)| name.to_lowercase()).collect();
    names.join(" ")
}

fn value(function: Func<'_>, id: ValueId) -> String {
    if id == ValueId::NONE {
        return "()".to_owned();
    }
    format!("{}: {}", path(function, function.path(id)), function.types.display(function.ty(id)))
}

fn guard(function: Func<'_>, guard: &Guard) -> String {
    let shard = guard.key.map(|it| format!(" at {}", key(function, it))).unwrap_or_default();
    let tried = if guard.tried { " (tried)" } else { "" };
    format!("{:?} {:?} {}{shard}{tried}", guard.kind, guard.mode, path(function, guard.lock))
}

fn held(function: Func<'_>, held: Held) -> String {
    let life = match held.life {
        Life::Named(local) => format!("in `{}`", function.body.locals[local].name),
        Life::Temporary(_) => "as a temporary".to_owned(),
        Life::Extended => "to the end of the block".to_owned(),
        Life::Passed(index) => format!("as argument {index}"),
        Life::Helper => "in the helper".to_owned(),
    };
    format!("g{} {life}", held.guard.index())
}

fn claim(function: Func<'_>, claim: &Claim) -> String {
    if *claim == Claim::UNKNOWN {
        return "other tests pass".to_owned();
    }
    let (place, answers) = (path(function, claim.place), claim.answers);
    let not = if answers.only() == Some(u32::from(false)) { "not " } else { "" };
    let list = |answers: Answers| {
        answers.list().map(|answer| answer.to_string()).collect::<Vec<_>>().join("|")
    };
    match answers.question {
        Question::Truth => format!("{not}{place}"),
        Question::Presence => format!("{place} is {not}present"),
        Question::Emptiness => format!("{place} is {not}empty"),
        Question::Equals(name) => format!("{place} is {not}{name}"),
        Question::Has(name) => format!("{place} does {not}have {name}"),
        Question::Variant { .. } => format!("{place} is variant {}", list(answers)),
        Question::Number if let Some(number) = answers.only() => format!("{place} is {number}"),
        Question::Number => format!("{place} is one of some numbers"),
    }
}

fn effect(function: Func<'_>, effect: &Effect) -> String {
    let place = path(function, effect.path);
    let mut text = match effect.kind {
        EffectKind::Acquire { kind, mode, tried: false, .. } => {
            format!("  acquires {kind:?} {mode:?} {place}")
        }
        EffectKind::Acquire { kind, mode, .. } => format!("  tries {kind:?} {mode:?} {place}"),
        EffectKind::Change { actions: does, raw: false } => format!("  {} {place}", actions(does)),
        EffectKind::Change { actions: does, .. } => format!("  {} {place}, raw", actions(does)),
        EffectKind::SplitUpdate => format!("  updates {place} in two steps"),
        EffectKind::Stop => format!("  stops {place}"),
    };
    if !effect.only_if.is_always() {
        let case = |case: &&[Claim]| {
            case.iter().map(|it| claim(function, it)).collect::<Vec<_>>().join(" and ")
        };
        let cases: Vec<_> = effect.only_if.cases().iter().map(case).collect();
        text += &format!(" if {}", cases.join(", or if "));
    }
    if let Some(choice) = effect.only_with {
        text += &format!(" for {}", function.types.display(choice.ty));
    }
    if let Some(next) = effect.next {
        text += &format!(" through {}", function.defs.qualified_name(next.function));
    }
    text
}
