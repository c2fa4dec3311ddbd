//! One function as rules see it: its flow, its effects, and its places in the source.

use std::ops::Deref;

use crate::Analysis;
use crate::budget::spend;
use crate::finding::Label;
use crate::flow::{EventId, Flow, GuardId, Path, Root, Step, ValueId};
use crate::models::Class;
use crate::program::{FnId, Program};
use crate::source::{FileId, Range, Span};
use crate::summary::{self, Effect, Effects};
use crate::syntax::{self, Body, ExprId, ExprKind, MethodCall, Pat, PatId, Visibility};
use crate::ty::{Head, Ty};

/// A longer chain of calls is shown by its two ends.
const MAX_STEPS_SHOWN: usize = 12;
const MAX_STEPS_FOLLOWED: usize = 256;

#[derive(Clone, Copy)]
pub struct Func<'a> {
    pub analysis: &'a Analysis<'a>,
    pub program: &'a Program<'a>,
    pub id: FnId,
    pub flow: &'a Flow,
    pub syntax: &'a syntax::Function,
    pub body: &'a Body,
    pub file: FileId,
}

impl Deref for Func<'_> {
    type Target = Flow;

    fn deref(&self) -> &Flow {
        self.flow
    }
}

impl<'a> Func<'a> {
    pub fn name(self) -> &'static str {
        self.syntax.name.as_str()
    }

    pub fn output(self) -> Ty {
        self.program.signature(self.id).output
    }

    pub fn is_reported(self) -> bool {
        self.analysis.workspace.files[self.file].reported
    }

    /// Whether code out of view may call it.
    pub fn is_public(self) -> bool {
        self.syntax.visibility == Visibility::Public || self.program.trait_name(self.id).is_some()
    }

    pub fn is_self(self, root: Root) -> bool {
        self.syntax.has_self && root == Root::Param(0)
    }

    /// Whether the path starts at a `&mut` or owned parameter, which no one else can use meanwhile.
    pub fn has_exclusive(self, path: Path) -> bool {
        let Root::Param(index) = path.root else { return false };
        let param = self
            .program
            .signature(self.id)
            .params
            .get(index as usize)
            .copied()
            .unwrap_or(Ty::UNKNOWN);
        let param = if param.class() == Class::Transparent { param.arg(0) } else { param };
        let is_owned_self = self.is_self(path.root) && param.adt().is_some();
        is_owned_self || param.head() == Head::Ref { mutable: true }
    }

    pub fn effects_at(self, event: EventId) -> Effects {
        spend(4);
        summary::effects_at(self.program, self.flow, event, &|id| {
            &self.analysis.summaries[id.index()]
        })
    }

    /// The effects of every event, on any thread.
    pub fn effects(self) -> impl Iterator<Item = Effect> {
        self.flow.live_events().flat_map(move |(event, _)| self.effects_at(event))
    }

    /// The effect, then the callee's effect that it stands for, down to the one that does it.
    pub fn descend(self, effect: Effect) -> impl Iterator<Item = (Func<'a>, Effect)> {
        std::iter::successors(Some((self, effect)), move |(_, effect)| {
            let (callee, index) = effect.next?;
            Some((
                self.analysis.function(callee)?,
                self.analysis.summaries[callee.index()][index as usize],
            ))
        })
    }

    /// A label for each call on the way to an effect, and `last` where it happens.
    pub fn trace(self, effect: Effect, last: &str) -> Vec<Label> {
        let mut steps: Vec<_> = self.descend(effect).take(MAX_STEPS_FOLLOWED).collect();
        if steps.len() > MAX_STEPS_SHOWN {
            steps.drain(MAX_STEPS_SHOWN - 2..steps.len() - 2);
        }
        let label = |(function, effect): (Func<'a>, Effect)| match effect.next {
            Some((callee, _)) => function
                .label(effect.event, format!("calls `{}`", self.program.qualified_name(callee))),
            None => function.label(effect.event, last),
        };
        steps.into_iter().map(label).collect()
    }

    pub fn kind(self, expr: ExprId) -> &'a ExprKind {
        &self.body.exprs[expr].kind
    }

    pub fn method(self, expr: ExprId) -> Option<&'a MethodCall> {
        match self.kind(expr) {
            ExprKind::Method(call) => Some(call),
            _ => None,
        }
    }

    pub fn exprs(self) -> impl Iterator<Item = (ExprId, &'a ExprKind)> {
        spend(self.body.exprs.len());
        self.body.exprs.iter().enumerate().map(|(index, expr)| (ExprId::new(index), &expr.kind))
    }

    /// An expression and all that is in it.
    pub fn exprs_in(self, outer: ExprId) -> impl Iterator<Item = (ExprId, &'a ExprKind)> {
        let ids = (0..=outer.0).rev().map(ExprId).take_while(move |&id| self.contains(outer, id));
        ids.map(move |id| (id, self.kind(id)))
    }

    /// The expressions around this one, innermost first.
    pub fn exprs_around(self, inner: ExprId) -> impl Iterator<Item = (ExprId, &'a ExprKind)> {
        let later = (inner.0 + 1..self.body.exprs.len() as u32).map(ExprId);
        later
            .inspect(|_| spend(1))
            .filter(move |&id| self.contains(id, inner))
            .map(move |id| (id, self.kind(id)))
    }

    /// The expression that gives a block or a `return` its value.
    pub fn tail_of(self, mut expr: ExprId) -> ExprId {
        loop {
            expr = match self.kind(expr) {
                ExprKind::Block(block) if let Some(tail) = block.tail => tail,
                ExprKind::Return(Some(value)) => *value,
                _ => return expr,
            };
        }
    }

    pub fn is_in_assertion(self, expr: ExprId) -> bool {
        self.exprs_around(expr)
            .any(|(_, kind)| matches!(kind, ExprKind::Macro(call) if call.name.contains("assert")))
    }

    pub fn contains(self, outer: ExprId, inner: ExprId) -> bool {
        self.range(outer).contains(self.range(inner))
    }

    pub fn range(self, expr: ExprId) -> Range {
        self.body.exprs[expr].range
    }

    pub fn at(self, range: Range) -> Span {
        Span { file: self.file, range }
    }

    pub fn source_text(self, range: Range) -> &'a str {
        self.analysis.workspace.files[self.file].text.get(range.bytes()).unwrap_or_default()
    }

    pub fn text(self, expr: ExprId) -> &'a str {
        self.source_text(self.range(expr))
    }

    /// One line of an expression: of a long chain its last call, of anything else the first line.
    pub fn span(self, expr: ExprId) -> Span {
        let mut range = self.range(expr);
        let is_long = |range: Range| self.source_text(range).contains('\n');
        match self.kind(expr) {
            ExprKind::Method(call) if is_long(Range { end: call.name_range.end, ..range }) => {
                range.start = call.name_range.start
            }
            ExprKind::Await(_) if is_long(range) => {
                range.start = range.end.saturating_sub("await".len() as u32)
            }
            _ => {}
        }
        let line = self.source_text(range).lines().next().unwrap_or_default().trim_end();
        self.at(Range { end: range.start + line.len() as u32, ..range })
    }

    pub fn event_span(self, event: EventId) -> Span {
        self.span(self.events[event].expr)
    }

    /// The name of the method that an event calls, or else its whole expression.
    pub fn call_span(self, event: EventId) -> Span {
        self.method(self.events[event].expr)
            .map_or_else(|| self.event_span(event), |call| self.at(call.name_range))
    }

    pub fn value_span(self, value: ValueId) -> Span {
        self.span(self.values[value].expr)
    }

    pub fn guard_span(self, guard: GuardId) -> Span {
        match self.guards[guard]
            .param
            .and_then(|index| self.bound_local(*self.body.params.get(index as usize)?))
        {
            Some(local) => self.at(local.range),
            None => self.span(self.guards[guard].expr),
        }
    }

    pub fn label(self, event: EventId, message: impl Into<String>) -> Label {
        Label { span: self.event_span(event), message: message.into() }
    }

    pub(crate) fn bound_local(self, pat: PatId) -> Option<&'a syntax::Local> {
        match self.body.pats[pat] {
            Pat::Bind { local, .. } => Some(&self.body.locals[local]),
            Pat::Typed(inner, _) | Pat::Ref(inner) => self.bound_local(inner),
            _ => None,
        }
    }

    /// The local that a value was first named by.
    fn local_name(self, path: Path) -> Option<&'static str> {
        self.exprs().find_map(|(expr, kind)| match kind {
            ExprKind::Local(local) if self.path(self.value_of(expr)).original() == path => {
                Some(self.body.locals[*local].name.as_str())
            }
            _ => None,
        })
    }

    /// A path in the user's own names, such as `self.peers[..].queue`.
    pub fn describe(self, path: Path) -> String {
        let path = path.original();
        let root = match path.root {
            Root::Param(index) => self
                .body
                .params
                .get(index as usize)
                .and_then(|&pat| self.bound_local(pat))
                .map(|local| local.name),
            Root::Static(id) => Some(self.program.statics[id].syntax.name),
            _ => None,
        };
        let named = |length| self.local_name(path.prefix(length)).map(|name| (name, length));
        let start =
            root.map(|name| (name.as_str(), 0)).or_else(|| (0..=path.steps.len()).find_map(named));
        let (mut text, skipped) =
            start.map_or((String::new(), 0), |(name, length)| (name.to_owned(), length));
        for step in &path.steps[skipped..] {
            let name = match *step {
                Step::Field { id, .. } => self.program.fields[id].syntax.name,
                Step::Named(name) if name != "*" => name,
                Step::Element(_) if !text.is_empty() => {
                    text += "[..]";
                    continue;
                }
                _ => continue,
            };
            // The layers of newtypes around a lock say nothing.
            let is_position = |name: &str| name.starts_with(|c: char| c.is_ascii_digit());
            if is_position(&name) && text.rsplit('.').next().is_some_and(is_position) {
                continue;
            }
            text = if text.is_empty() { name.to_string() } else { format!("{text}.{name}") };
        }
        match path.root {
            Root::Fresh(value) if text.is_empty() => {
                self.source_text(self.value_span(value).range).to_owned()
            }
            _ if text.is_empty() => "_".to_owned(),
            _ => text,
        }
    }
}
