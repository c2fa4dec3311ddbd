use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity, Suggestion};
use sharecheck_analyzer::flow::{ModelledCall, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class};
use sharecheck_analyzer::query::intent::READING;
use sharecheck_analyzer::summary::Effect;
use sharecheck_analyzer::syntax::{ExprId, ExprKind};
use sharecheck_analyzer::words::has_word;

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "append_aliasing",
    severity: Severity::Warning,
    summary: "an append changes a list that was meant to be copied",
    finds: "Four ways in which adding to one list changes another:\n\n\
        - a function that only means to read grows or shrinks a collection through a cloned handle, \
        or through a handle from a getter;\n\
        - such a function passes locked data to `append`, which empties it;\n\
        - the source of `append` is measured or iterated afterwards, when it is always empty;\n\
        - `vec![x; n]`, `resize` or `repeat` clones one new handle into every element.",
    why: "Cloning an `Arc` or `Rc` copies nothing, and `append` moves. The original gains or loses \
        entries on every call, far from the code that owns it.",
    bad: "use std::sync::{Arc, Mutex};

pub fn queues(count: usize) -> Vec<Arc<Mutex<Vec<u64>>>> {
    vec![Arc::new(Mutex::new(Vec::new())); count]
}
",
    good: "use std::sync::{Arc, Mutex};

pub fn queues(count: usize) -> Vec<Arc<Mutex<Vec<u64>>>> {
    (0..count).map(|_| Arc::new(Mutex::new(Vec::new()))).collect()
}
",
    limits: "It is quiet in a function that is named for adding or draining, for a handle that goes \
        to a thread or closure, and for an existing handle that is repeated. `--fix` builds each \
        element anew, uses `extend` for `append`, measures before the `append`, or grows a copy, \
        where the types show that this compiles.",
};

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    let mut resizes =
        function.effects().filter(|effect| effect.kind.changes(Actions::GROWS | Actions::SHRINKS));
    findings.extend(resizes.find_map(|effect| through_alias(function, effect)));
    for append in function.calls_that(Actions::APPENDS).filter(|call| call.args.len() == 2) {
        findings
            .extend(drains_shared(function, append).or_else(|| measures_emptied(function, append)));
    }
    findings.extend(
        function
            .repetitions()
            .filter_map(|(expr, element)| repeats_handle(function, expr, element)),
    );
}

fn through_alias(function: Func<'_>, effect: Effect) -> Option<Finding> {
    let lock = effect
        .path
        .lock()
        .filter(|lock| function.runs_inline(effect.event) && !function.is_made_here(*lock))?;
    // A locked struct is changed on purpose when it comes out of a registry, or goes to a helper.
    if effect.path != lock.push(Step::Data)
        && (lock.collection().is_some() || function.descend(effect).nth(2).is_some())
    {
        return None;
    }
    // A concurrent map is made to be filled from anywhere.
    let target = *function.arguments(effect.event).iter().find(|&&arg| {
        effect.path.starts_with(function.path(arg)) && !function.ty(arg).core().class().is_map()
            || function.path(arg) == effect.path && !function.ty(arg).class().is_lock()
    })?;
    let alias = function.sources(target).find(|&value| {
        let is_alias = matches!(function.values[value].kind, ValueKind::Clone(_))
            || function.foreign_getter(value).is_some() && function.source(value).is_none();
        is_alias
            && function.path(value) == lock
            && function.program.is_bare_handle(function.ty(value))
    })?;
    // A lookup before the change, or a use of its result, makes it a cache or a queue.
    let is_plain_resize = function.descend(effect).take(3).last().is_some_and(|(inner, effect)| {
        inner.modelled(effect.event).is_some_and(|call| {
            !call.actions.contains(Actions::INSPECTS)
                && (call.result == ValueId::NONE || inner.discards(call))
        })
    });
    let looks_up = function.descend(effect).take(3).any(|(inner, effect)| {
        inner.calls_that(Actions::INSPECTS).any(|call| {
            call.event < effect.event
                && call.args.len() > 1
                && inner.path(call.target) == effect.path
        })
    });
    if function.is_named_for_change()
        || !is_plain_resize
        || looks_up
        || function.is_sent_away(alias)
        || !function.shows_contents(effect.path)
    {
        return None;
    }
    let verb = if effect.kind.changes(Actions::GROWS) { "grows" } else { "shrinks" };
    let message = format!(
        "`{}` {verb} `{}` itself, through a handle that looks like a copy",
        function.name(),
        function.describe(effect.path)
    );
    let finding = RULE
        .finding(function, message, function.call_span(effect.event), "this changes the original")
        .label(function.value_span(alias), "this copies the handle, not the collection")
        .labels(function.trace(effect, "changed here").into_iter().skip(1))
        .help("clone the contents, and change the copy")
        .suggest(function.values[target].guard.and_then(|guard| function.work_on_copy(guard)));
    Some(finding)
}

fn drains_shared(function: Func<'_>, append: ModelledCall<'_>) -> Option<Finding> {
    let (source, result) = (append.args[1], function.path(append.target));
    let lock = function.path(source).lock().filter(|lock| !function.is_made_here(*lock))?;
    let is_copy = |value: ValueId| {
        function.path(value).is_copy()
            && function.path(value).root == lock.root
            && matches!(function.values[value].kind, ValueKind::Clone(_))
    };
    let copied = function.is_built_from(append.target, &is_copy);
    let reads = result.lock().is_none()
        && !function.is_named_for_change()
        && function.shows(&|value| function.path(value) == result);
    if !reads || !copied && !has_word(function.name(), READING) {
        return None;
    }
    let name = function.describe(function.path(source));
    let message = format!(
        "`{}` empties `{name}`, since `append` moves every element out of it",
        function.name()
    );
    let call = function.method(function.events[append.event].expr);
    let extend = call.and_then(|call| {
        let ExprKind::Borrow { operand, .. } = *function.kind(call.args[0]) else { return None };
        let list =
            if let ExprKind::Deref(inner) = *function.kind(operand) { inner } else { operand };
        let copy = format!("{}.iter().cloned()", function.as_receiver(list));
        let ty = function.ty(source).pointee();
        let mut edits = vec![
            function.replace(call.name_range, "extend"),
            function.replace(function.range(call.args[0]), copy),
        ];
        edits.extend(function.drop_needless_mut(list));
        Some(Suggestion::new(edits, !ty.class().is_map() && function.is_clone(ty)))
    });
    let finding = RULE
        .finding(
            function,
            message,
            function.call_span(append.event),
            "the shared list is empty after this",
        )
        .label(function.at(function.syntax.name_range), "this function reads as if it made a copy")
        .help("copy the elements with `extend`")
        .suggest(extend);
    Some(finding)
}

fn measures_emptied(function: Func<'_>, append: ModelledCall<'_>) -> Option<Finding> {
    let (reading, source) = function.reading_of_emptied(append)?;
    let name = function.text(source);
    let message = format!("`{name}` is always empty here, since `append` moved its elements out");
    let measure =
        function.method(reading).filter(|call| call.name == "len" || call.name == "is_empty");
    let hoisted = measure.zip(function.statement_of(function.events[append.event].expr)).and_then(
        |(call, (statement, block))| {
            let ExprKind::Local(_) = function.kind(source) else { return None };
            let local =
                function.unused_name(&format!("{}_{}", name.trim_start_matches("r#"), call.name));
            let binding = function
                .insert_before(statement, &format!("let {local} = {};", function.text(reading)));
            let in_scope = function.contains(block, reading)
                && function
                    .exprs_in(function.events[append.event].expr)
                    .any(|(expr, _)| function.text(expr) == name);
            in_scope.then(|| {
                Suggestion::new(
                    vec![binding, function.replace(function.range(reading), local)],
                    true,
                )
            })
        },
    );
    let finding = RULE
        .finding(function, message, function.span(reading), "nothing is left in it")
        .label(function.call_span(append.event), "emptied here")
        .help("look at it before the `append`")
        .suggest(hoisted);
    Some(finding)
}

fn repeats_handle(function: Func<'_>, expr: ExprId, element: ValueId) -> Option<Finding> {
    let (program, ty) = (function.program, function.ty(element));
    let holds_one = function.contents(element).into_iter().any(|part| {
        function.ty(part).class() == Class::Shared && program.is_handle(function.ty(part))
    });
    let field =
        program.certain_handle(ty).or_else(|| program.shared_field(ty, true).filter(|_| holds_one));
    let is_handle = ty.payload().class() == Class::Shared && program.is_handle(ty);
    if !is_handle && field.is_none() || !function.is_new_handle(element) {
        return None;
    }
    let finding = RULE
        .finding(
            function,
            format!(
                "`{}` puts clones of one handle into every element, so all share one value",
                function.name()
            ),
            function.span(expr),
            "built once, and then only the handle is cloned",
        )
        .help("build each element anew")
        .suggest(function.build_each_anew(expr));
    Some(field.into_iter().fold(finding, |finding, field| {
        finding.label(program.field_span(field), "clones share this field")
    }))
}
