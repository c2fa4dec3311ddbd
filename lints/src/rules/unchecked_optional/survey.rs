//! Tables about one body, each made when first needed, so that no unwrap has to scan it anew.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::flow::{
    Event, EventId, EventKind, Exit, Initializer, Key, Path, Root, Step, Test, ValueId, ValueKind,
};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::ExprId;
use sharecheck_analyzer::types::Ty;

use super::adaptors::Adaptors;
use super::additions::Addition;
use super::syntax;

pub struct Survey<'a> {
    pub function: Func<'a>,
    /// By the last step of what they test.
    tests: OnceCell<FxHashMap<Option<Step>, Vec<OptionTest>>>,
    types: OnceCell<FxHashMap<Path, Ty>>,
    opened: OnceCell<FxHashSet<Path>>,
    negated: OnceCell<FxHashSet<ValueId>>,
    calls_identity_getter: OnceCell<bool>,
    adaptors: OnceCell<Adaptors>,
    additions: OnceCell<FxHashMap<Path, Vec<Addition>>>,
    initializers: OnceCell<FxHashMap<ValueId, Vec<Initializer>>>,
    validations: OnceCell<Vec<(EventId, Path)>>,
    /// Whether the patterns of one expression ever ask for `None` at a path where they test it.
    asks_for_none: OnceCell<FxHashMap<(ExprId, Path), bool>>,
}

/// An `is_some`, a pattern, an `unwrap_or` or the like.
#[derive(Clone, Copy)]
pub struct OptionTest {
    pub value: ValueId,
    pub option: ValueId,
    pub tested: Path,
}

impl<'a> Survey<'a> {
    pub fn new(function: Func<'a>) -> Self {
        Self {
            function,
            tests: OnceCell::new(),
            types: OnceCell::new(),
            opened: OnceCell::new(),
            negated: OnceCell::new(),
            calls_identity_getter: OnceCell::new(),
            adaptors: OnceCell::new(),
            additions: OnceCell::new(),
            initializers: OnceCell::new(),
            validations: OnceCell::new(),
            asks_for_none: OnceCell::new(),
        }
    }

    pub fn adaptors(&self) -> &Adaptors {
        self.adaptors.get_or_init(|| Adaptors::new(self.function))
    }

    pub fn additions_to(&self, collection: Path) -> &[Addition] {
        let additions = self.additions.get_or_init(|| {
            let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (event, _) in self.function.live_events() {
                if let Some(addition) = Addition::at(self.function, self.adaptors(), event) {
                    all.entry(addition.collection).or_default().push(addition);
                }
            }
            all
        });
        additions.get(&collection).map_or(&[], Vec::as_slice)
    }

    /// The calls with a `?` or in a `retain` that are given a struct in a collection, and its path.
    pub fn validations_of_elements(&self) -> &[(EventId, Path)] {
        let function = self.function;
        let tried = |(_, event): (EventId, &Event)| match event.kind {
            EventKind::Exit { kind: Exit::Try, value } => Some(value),
            _ => None,
        };
        let retains = || syntax::method_calls(function).filter(|it| it.name == names::RETAIN);
        let kept =
            || retains().filter_map(|it| Some(function.result_of_argument(it.last_argument?)));
        // `items.iter().try_for_each(|item| item.validate())?` tries the result for each item.
        let tried_for_each = |verdict: ValueId| {
            let last = function.written_call(function.values[verdict].expr);
            let mut chain = std::iter::successors(last, |it| it.called_on());
            let call = chain.find(|it| !names::KEEP_THE_OUTCOME.contains(&it.name))?;
            let is_for_all = call.name == names::TRY_FOR_EACH
                && syntax::goes_over_every_item(function, call.expr);
            is_for_all.then(|| call.given().last()).flatten()
        };
        let validation = |value| {
            let ValueKind::Call(call) = function.values[function.first_source(value)].kind else {
                return None;
            };
            let mut given = function.arguments(call).iter().copied();
            let element = given.find(|&it| {
                let ty = function.ty(it).pointee();
                (ty.adt().is_some() || function.types.data_origin(ty).is_some())
                    && function.path(it).collection().is_some()
            });
            Some((call, function.path(element?).original()))
        };
        self.validations.get_or_init(|| {
            let tried = function.live_events().filter_map(tried);
            tried
                .map(|it| tried_for_each(it).unwrap_or(it))
                .chain(kept())
                .filter_map(validation)
                .collect()
        })
    }

    /// The fields that a struct literal names.
    pub fn initializers_of(&self, built: ValueId) -> &[Initializer] {
        let initializers = self.initializers.get_or_init(|| {
            let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for given in &self.function.initializers {
                if let EventKind::Build { value, .. } = self.function.events[given.event].kind {
                    all.entry(value).or_default().push(*given);
                }
            }
            all
        });
        initializers.get(&built).map_or(&[], Vec::as_slice)
    }

    /// Whether the `match` or `let` of an event has `Some` patterns for an option, and no others.
    pub fn asks_only_for_some(&self, event: EventId, option: ValueId) -> bool {
        let function = self.function;
        let key = (function.events[event].expr, function.path(option).original());
        self.asks_for_none.get_or_init(|| patterns_of(function)).get(&key) == Some(&false)
    }

    /// The tests of the last field of a path, in any owner.
    pub fn tests_of_field(&self, path: Path) -> &[OptionTest] {
        let tests = self.tests.get_or_init(|| tests_by_field(self.function));
        tests.get(&last_step(path)).map_or(&[], Vec::as_slice)
    }

    /// The type of the first value at a path.
    pub fn type_at(&self, path: Path) -> Option<Ty> {
        let types = self.types.get_or_init(|| {
            let last_to_first = self.function.values.iter().rev();
            last_to_first.map(|value| (value.path.original(), value.ty)).collect()
        });
        types.get(&path).copied()
    }

    /// Whether the body gets at the payload of an option.
    pub fn opens(&self, option: Path) -> bool {
        self.opened.get_or_init(|| opened_paths(self.function)).contains(&option)
    }

    pub fn negates(&self, value: ValueId) -> bool {
        self.negated.get_or_init(|| negated_values(self.function)).contains(&value)
    }

    pub fn calls_identity_getter(&self) -> bool {
        *self.calls_identity_getter.get_or_init(|| {
            syntax::method_calls(self.function)
                .any(|call| names::OBJECT_IDENTITY_GETTERS.contains(call.name))
        })
    }
}

fn last_step(path: Path) -> Option<Step> {
    match *path.steps.last()? {
        Step::Element(_) => Some(Step::Element(Key::Any)),
        step => Some(step),
    }
}

fn patterns_of(function: Func<'_>) -> FxHashMap<(ExprId, Path), bool> {
    let mut asks_for_none = FxHashMap::default();
    for (_, event) in function.live_events() {
        if let EventKind::Assume { value, test: test @ (Test::Present | Test::Absent) } = event.kind
        {
            let key = (event.expr, function.path(value).original());
            *asks_for_none.entry(key).or_default() |= test == Test::Absent;
        }
    }
    asks_for_none
}

fn tests_by_field(function: Func<'_>) -> FxHashMap<Option<Step>, Vec<OptionTest>> {
    let mut tests: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let mut add = |value, option| {
        let tested = function.path(option).original();
        tests.entry(last_step(tested)).or_default().push(OptionTest { value, option, tested });
    };
    for (index, value) in function.values.iter().enumerate() {
        if let ValueKind::Present { of, .. } = value.kind {
            add(ValueId::new(index), of);
        }
    }
    for (_, event) in function.live_events() {
        if let EventKind::Assume { value, test: Test::Present } = event.kind {
            add(value, value);
        }
    }
    for call in syntax::method_calls(function) {
        if names::FALLBACK_PREFIXES.has_prefix_of(call.name) {
            add(call.result, call.receiver);
        }
    }
    tests
}

fn opened_paths(function: Func<'_>) -> FxHashSet<Path> {
    let unwraps = function.calls_that(Actions::UNWRAPS);
    let mut opened: FxHashSet<_> =
        unwraps.map(|call| function.path(call.target).original()).collect();
    spend(function.values.len());
    for value in &function.values {
        let path = value.path.original();
        if path.root != Root::Unknown && value.ty.without_refs().class() != Class::Option {
            opened.extend((0..=path.steps.len()).map(|length| path.prefix(length)));
        }
    }
    opened
}

fn negated_values(function: Func<'_>) -> FxHashSet<ValueId> {
    let negated = function.values.iter().filter_map(|value| match value.kind {
        ValueKind::Not(inner) => Some(inner),
        _ => None,
    });
    negated.collect()
}
