//! What the methods of options say about one another's results. The flow keeps only the payloads.

use rustc_hash::{FxHashMap, FxHashSet};
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::flow::{EventId, Test, ValueId, ValueKind};
use sharecheck_analyzer::models::{Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::ExprId;

use super::syntax::{self, WrittenCall};

#[derive(Default)]
pub struct Adaptors {
    /// By result: the options that make it `None` when they are.
    receivers: FxHashMap<ValueId, Vec<Receiver>>,
    /// By value and the number of a test that it has passed: the tests that others then have.
    implied: FxHashMap<(ValueId, u8), Vec<(ValueId, Test)>>,
    /// By closure: the option on whose payload it runs.
    closures: FxHashMap<ExprId, ValueId>,
    /// By entry of a map: the call that fills it when it is vacant.
    entry_fillers: FxHashMap<ValueId, WrittenCall>,
}

#[derive(Clone, Copy)]
struct Receiver {
    option: ValueId,
    link: Link,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// As by `as_ref`.
    SamePayload,
    /// As by `map`.
    OtherPayload,
    /// As by `and_then`, whose result is an option in its own right too.
    OtherOption,
}

/// An option whose `None` carries over to another.
#[derive(Clone, Copy)]
pub struct Behind {
    pub option: ValueId,
    pub has_same_payload: bool,
}

impl Adaptors {
    pub fn new(function: Func<'_>) -> Self {
        let mut adaptors = Self::default();
        for call in syntax::method_calls(function) {
            if names::ENTRY_FILLERS.has_prefix_of(call.name) || call.name == names::ENTRY_DEFAULT {
                adaptors.entry_fillers.insert(call.receiver, call);
            } else if function.ty(call.receiver).without_refs().class() != Class::Iterator {
                adaptors.add_receiver(call);
                adaptors.add_implications(function, call);
            }
        }
        adaptors
    }

    fn add_receiver(&mut self, call: WrittenCall) {
        let link = match call.name {
            names::MAP | names::ZIP => Link::OtherPayload,
            names::AND_THEN | names::FLATTEN => Link::OtherOption,
            name if keeps_absence(name) => Link::SamePayload,
            _ => return,
        };
        if call.receiver < call.result {
            let receiver = Receiver { option: call.receiver, link };
            self.receivers.entry(call.result).or_default().push(receiver);
        }
        // What `flatten` gives is an older value.
        if call.receiver < call.result || call.name == names::FLATTEN {
            self.imply(call.result, Test::Present, (call.receiver, Test::Present));
        }
    }

    fn add_implications(&mut self, function: Func<'_>, call: WrittenCall) {
        let Some(last) = call.last_argument else { return };
        if names::PAYLOAD_READERS.contains(call.name) {
            self.closures.insert(last, call.receiver);
        }
        let ran = || function.result_of_argument(last);
        match call.name {
            names::FILTER | names::TAKE_IF => {
                self.imply(call.result, Test::Present, (ran(), Test::True))
            }
            names::IS_SOME_AND => self.imply(call.result, Test::True, (ran(), Test::True)),
            names::IS_NONE_OR => {
                self.imply(call.result, Test::False, (ran(), Test::False));
                self.imply(call.result, Test::False, (call.receiver, Test::Present));
            }
            names::ZIP => {
                self.imply(call.result, Test::Present, (call.receiver, Test::Present));
                self.imply(call.result, Test::Present, (function.value_of(last), Test::Present));
            }
            name if names::SOME_IF_TRUE.contains(name) => {
                self.imply(call.result, Test::Present, (call.receiver, Test::True));
            }
            _ => {}
        }
    }

    fn imply(&mut self, value: ValueId, test: Test, consequence: (ValueId, Test)) {
        self.implied.entry((value, test as u8)).or_default().push(consequence);
    }

    pub fn implied_by(&self, value: ValueId, test: Test) -> &[(ValueId, Test)] {
        self.implied.get(&(value, test as u8)).map_or(&[], Vec::as_slice)
    }

    /// The options that are `Some` at an event, because it is in a closure on their payloads.
    pub fn opened_at(&self, function: Func<'_>, event: EventId) -> Vec<ValueId> {
        let around = function.regions_around(event);
        around.filter_map(|(_, region)| self.closures.get(&region.expr).copied()).collect()
    }

    pub fn filler_of(&self, entry: ValueId) -> Option<WrittenCall> {
        self.entry_fillers.get(&entry).copied()
    }

    /// The options that a value is a view or a mapping of, nearest first.
    pub fn options_behind(&self, function: Func<'_>, value: ValueId) -> Vec<Behind> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![Behind { option: value, has_same_payload: true }];
        while let Some(behind @ Behind { option, has_same_payload }) = pending.pop() {
            spend(1);
            if !seen.insert(option) {
                continue;
            }
            let receivers = self.receivers.get(&option).map_or(&[][..], Vec::as_slice);
            pending.extend(receivers.iter().rev().map(|receiver| Behind {
                option: receiver.option,
                has_same_payload: has_same_payload && receiver.link == Link::SamePayload,
            }));
            if receivers.iter().any(|receiver| receiver.link != Link::OtherOption) {
                continue;
            }
            match same_option(function, option) {
                Some(option) => pending.push(Behind { option, has_same_payload }),
                None => found.push(behind),
            }
        }
        found
    }
}

/// The value that this one is a copy of, or a reference to.
pub fn same_option(function: Func<'_>, value: ValueId) -> Option<ValueId> {
    let (ValueKind::Part(of) | ValueKind::Clone(of) | ValueKind::Moved(of)) =
        function.values[value].kind
    else {
        return None;
    };
    let outline = |it| (function.path(it).original(), function.ty(it).without_refs().class());
    (outline(of) == outline(value)).then_some(of)
}

/// The option that an `if` or a `match` passes on as it is, if its other branches give `None`.
pub fn only_branch(function: Func<'_>, option: ValueId) -> Option<ValueId> {
    let mut branches = function.alternatives(option);
    branches.retain(|it| function.values[*it].kind != ValueKind::Failure);
    let [only] = branches[..] else { return None };
    (only != option && function.method_behind(option).is_none()).then_some(only)
}

/// Whether a value has the path of its payload, in an option that `Some`, `max` or the like made.
pub fn is_wrapped_anew(function: Func<'_>, value: ValueId) -> bool {
    let path = function.path(value).original();
    let is_new = |value: ValueId| {
        matches!(function.values[value].kind, ValueKind::Wrap(_) | ValueKind::Either(_))
            && !function.method_behind(value).is_some_and(keeps_absence)
    };
    function.sources(value).take_while(|&it| function.path(it).original() == path).any(is_new)
}

fn keeps_absence(method: &str) -> bool {
    names::OPTION_VIEWS.contains(method) || names::KEEPS_ABSENCE.contains(method)
}
