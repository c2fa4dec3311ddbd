//! The values that are written out: literals, variants and named constants.

use super::answers::{Answers, Question};
use crate::base::Symbol;
use crate::flow::{EventId, EventKind, Flow, Test, ValueId, ValueKind};
use crate::syntax::{BinaryOp, Literal};
use crate::types::Head;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::flow) enum Constant {
    Bool(bool),
    Number(u32),
    /// `Some` or `Ok`, or else `None` or `Err`.
    Present(bool),
    Variant {
        index: u32,
        count: u32,
    },
    Named(Symbol),
    /// With its quotes, so that it is no name.
    Text(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// By its position in its enum.
    Known(u32),
    Unknown,
}

impl Constant {
    /// What is so of a value that equals it.
    pub fn answers(self) -> Answers {
        match self {
            Constant::Bool(truth) => Answers::truth(truth),
            Constant::Number(number) => Answers::one(Question::Number, number),
            Constant::Present(is_present) => Answers::presence(is_present),
            Constant::Variant { index, count } => Answers::one(Question::Variant { count }, index),
            Constant::Named(name) | Constant::Text(name) => Answers::equal_to(name),
        }
    }

    pub(super) fn is_among(self, wanted: Answers) -> Option<bool> {
        // Two constants may have one value, but two strings or variants of an outside enum do not.
        let is_text = |name: Symbol| name.starts_with('"');
        let is_variant = |name: Symbol| !is_text(name) && name.contains(char::is_lowercase);
        let differs_from = |other: Symbol| match self {
            Constant::Text(own) => own != other && is_text(other),
            Constant::Named(own) => own != other && is_variant(own) && is_variant(other),
            _ => false,
        };
        let own = match wanted.question {
            Question::Equals(other) if differs_from(other) => Answers::equal_to(other).opposite(),
            Question::Has(flag) if self == Constant::Named(flag) => {
                Answers::one(wanted.question, true.into())
            }
            Question::Emptiness if let Constant::Text(text) = self => {
                Answers::emptiness(text == "\"\"")
            }
            _ => self.answers(),
        };
        (own.question == wanted.question).then(|| own.is_within(wanted))
    }
}

impl Flow {
    /// What this very value was when it was made.
    pub(super) fn written_as(&self, value: ValueId) -> Option<Constant> {
        match self.values[value].kind {
            ValueKind::Literal(Literal::Bool(truth)) => Some(Constant::Bool(truth)),
            ValueKind::Literal(Literal::Int(number)) => Some(Constant::Number(number)),
            ValueKind::Literal(Literal::Other) => self.constant_name(value).map(Constant::Named),
            ValueKind::Failure => Some(Constant::Present(false)),
            ValueKind::Aggregate(_)
            | ValueKind::Binary(BinaryOp::Arithmetic, ..)
            | ValueKind::Call(_)
            | ValueKind::Wrap(_)
            | ValueKind::Static
            | ValueKind::Literal(Literal::Str) => {
                let built = &self.notes.built;
                Some(built[built.binary_search_by_key(&value, |(id, _)| *id).ok()?].1)
            }
            _ => None,
        }
    }

    /// The constant that a value is for good, and the value as which that was written.
    pub(in crate::flow) fn constant(&self, value: ValueId) -> Option<(Constant, ValueId)> {
        let whole = self.path(value).original();
        for source in self.sources(value) {
            if self.path(source).original() != whole
                || self.notes.changeable.contains(&source)
                || self.notes.unreadable.contains(&source)
                || self.ty(source).head() == (Head::Ref { mutable: true })
            {
                break;
            }
            if let Some(constant) = self.written_as(source) {
                return Some((constant, source));
            }
            if matches!(self.values[source].kind, ValueKind::Wrap(_)) {
                break;
            }
        }
        None
    }

    /// What the value of a local is at an event, if it is still as it was written.
    pub(in crate::flow) fn constant_at(&self, value: ValueId, at: EventId) -> Option<Answers> {
        let (constant, path) = (self.written_as(value)?, self.path(value));
        let is_as_written = !self.notes.unreadable.contains(&value)
            && self.last_change(path.root, || path, (self.values[value].at, at)).is_none();
        is_as_written.then(|| constant.answers())
    }

    pub fn variant(&self, value: ValueId) -> Variant {
        match self.constant(value) {
            Some((Constant::Variant { index, .. }, _)) => Variant::Known(index),
            _ => Variant::Unknown,
        }
    }

    /// As `variant`, whatever may become of the local that holds it.
    pub fn written_variant(&self, value: ValueId) -> Variant {
        match self.written_as(value) {
            Some(Constant::Variant { index, .. }) => Variant::Known(index),
            _ => self.variant(value),
        }
    }

    /// The string or named constant that the value of an `Assume` is matched with, as written.
    pub fn tested_constant(&self, event: EventId) -> Option<Symbol> {
        match self.pattern_tests(event) {
            &[(_, _, Answers { question: Question::Equals(constant), .. })] => Some(constant),
            _ => None,
        }
    }

    pub(super) fn pattern_tests(&self, event: EventId) -> &[(EventId, ValueId, Answers)] {
        let all = &self.notes.patterns;
        let rest = &all[all.partition_point(|(at, ..)| *at < event)..];
        &rest[..rest.partition_point(|(at, ..)| *at == event)]
    }

    /// Whether an assumption is that of a `filter`, which holds only if an item has passed it.
    pub fn is_filter(&self, event: EventId) -> bool {
        self.notes.filters.binary_search(&event).is_ok()
    }

    /// The variant that the value of an `Assume` turns out to be, or not to be.
    pub fn tested_variant(&self, event: EventId) -> Option<u32> {
        let &[(_, _, answers)] = self.pattern_tests(event) else { return None };
        let Question::Variant { .. } = answers.question else { return None };
        match self.events[event].kind {
            EventKind::Assume { test: Test::Matches, .. } => answers.only(),
            _ => answers.opposite().only(),
        }
    }
}
