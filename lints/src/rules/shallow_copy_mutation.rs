use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity};
use sharecheck_analyzer::flow::{Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::AdtId;
use sharecheck_analyzer::summary::Effect;
use sharecheck_analyzer::words::{ends_with_word, has_word, starts_with_word};

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "shallow_copy_mutation",
    severity: Severity::Warning,
    summary: "a clone that is used as a private copy still shares a part with its original",
    finds: "A type that mixes plain data with a handle, whose `Clone` shares the handle, when a \
        clone that is edited or returned is also written through that handle, or when a function \
        that promises independence (`snapshot`, `deep_copy`, `fork`, `checkpoint`) returns one.",
    why: "The plain fields are copied and the handle is not, so an edit of the copy lands in the \
        original: in the cache, the template or the state that was to be preserved.",
    bad: "use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone)]
pub struct Request {
    pub url: String,
    pub headers: Rc<RefCell<Vec<String>>>,
}

pub fn authorized(template: &Request, token: String) -> Request {
    let request = template.clone();
    request.headers.borrow_mut().push(token);
    request
}
",
    good: "use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone)]
pub struct Request {
    pub url: String,
    pub headers: Rc<RefCell<Vec<String>>>,
}

pub fn authorized(template: &Request, token: String) -> Request {
    let mut request = template.clone();
    request.headers = Rc::new(RefCell::new(template.headers.borrow().clone()));
    request.headers.borrow_mut().push(token);
    request
}
",
    limits: "It is quiet for a type that is all handles or whose name or documentation says that \
        clones share, for a clone that goes to a thread, and for fields named as caches or counters.",
};

const HELP: &str = "copy the contents into a new cell, so that the clone has its own";

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    let mut clones = function.value_clones().take(32);
    findings.extend(clones.find_map(|(clone, adt)| {
        written_through(function, clone, adt).or_else(|| broken_promise(function, clone, adt))
    }));
}

fn written_through(function: Func<'_>, clone: ValueId, adt: AdtId) -> Option<Finding> {
    let (program, copy) = (function.program, function.path(clone));
    program.shared_field(function.ty(clone), false)?;
    let original = copy.original();
    let is_through = |effect: &Effect| {
        // Further down than the clone's own methods, it is being used, not edited.
        function.descend(*effect).nth(3).is_none()
            && function.targets_of(effect.event).into_iter().take(2).any(|target| {
                function.sources(target).any(|source| source == clone)
                    && effect.path.starts_with(function.path(target).original())
            })
    };
    let (write, field) = function.effects().find_map(|effect| {
        let lock = effect
            .path
            .lock()
            .filter(|lock| lock.starts_with(original) && effect.kind.changes(Actions::CHANGES))?;
        let inside = &lock.steps[original.steps.len()..];
        let fields = || {
            inside
                .iter()
                .filter_map(|step| if let Step::Field { id, .. } = step { Some(*id) } else { None })
        };
        let is_accidental = fields().all(|id| !program.is_shared_on_purpose(id));
        let field = fields().next().filter(|_| {
            is_accidental && function.runs_inline(effect.event) && is_through(&effect)
        })?;
        Some((effect, field))
    })?;
    let is_edited = function.effects().any(|effect| {
        effect.path.starts_with(copy) && copy.is_copy() && effect.kind.changes(Actions::CHANGES)
    });
    let is_returned = function.returns().any(|(_, value)| {
        function.contents(value).into_iter().any(|part| {
            function.sources(part).any(|source| source == clone) && function.path(part) == copy
        })
    });
    if !is_edited && (!is_returned || function.is_named_for_change())
        || function.is_sent_away(clone)
        || function.is_made_here(original)
    {
        return None;
    }
    let (owner, name) = (program.adts[adt].syntax.name, program.field_name(field));
    let message = format!(
        "this clone of `{owner}` still shares `{name}` with `{}`, so the write changes both",
        function.describe(original)
    );
    let trace = function.trace(write, "written through the shared handle");
    let finding = RULE
        .finding(function, message, trace[0].span, trace[0].message.clone())
        .label(
            function.value_span(clone),
            "this copies the other fields, but only the handle of this one",
        )
        .label(program.field_span(field), "clones share this field")
        .labels(program.written_clone(adt).into_iter().chain(trace.into_iter().skip(1)))
        .help(HELP);
    Some(finding)
}

fn broken_promise(function: Func<'_>, clone: ValueId, adt: AdtId) -> Option<Finding> {
    let (program, name) = (function.program, function.name());
    let promises = [starts_with_word, ends_with_word]
        .iter()
        .any(|is_at_end| is_at_end(name, "snapshot fork checkpoint"))
        || has_word(name, "deep") && has_word(name, "copy clone");
    let is_result = |part: ValueId| {
        function.path(part) == function.path(clone)
            && function.sources(part).any(|source| source == clone)
    };
    // A clone of an argument that is only passed along is not what the name promises.
    let (root, output) = (function.path(clone).root, function.output().payload().adt());
    let is_subject = output == Some(adt)
        || function.is_self(root)
            && output.is_some()
            && !function.path(clone).original().steps.is_empty()
        || root == Root::Param(0)
            && output == program.signature(function.id).params[0].pointee().adt();
    let mut results = function.returns().flat_map(|(_, value)| function.contents(value));
    if !promises || !is_subject || !results.any(is_result) {
        return None;
    }
    let field = program
        .shared_in_variants(function.ty(clone).payload(), |variant| {
            !function.matches_variant(adt, variant)
        })
        .filter(|&field| !function.replaces_field(clone, field))?;
    // A stored snapshot that is handed out again was not taken here.
    let is_of_input = function.path(clone).fields().all(|id| !program.is_shared_on_purpose(id))
        && matches!(function.values[clone].kind, ValueKind::Clone(_))
        && function.path(clone).is_outer();
    let message = format!(
        "`{name}` promises an independent copy, but the clone shares `{}`",
        program.field_name(field)
    );
    is_of_input.then(|| {
        RULE.finding(
            function,
            message,
            function.value_span(clone),
            "later writes to the original show in this copy",
        )
        .label(program.field_span(field), "clones share this field")
        .labels(program.written_clone(adt))
        .help(HELP)
    })
}
