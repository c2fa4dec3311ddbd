//! Binds patterns, and says what a match tests.

use smallvec::SmallVec;

use super::Builder;
use super::state::{Scope, State};
use crate::base::Symbol;
use crate::defs::{Namespace, Res};
use crate::flow::conditions::Constant;
use crate::flow::{Answers, Life, Test, ValueId, ValueKind};
use crate::models::{Class, names};
use crate::syntax::{Literal, LocalId, NamePath, Pat, PatId};
use crate::types::{Head, Ty};

/// One thing that must hold for a pattern to match.
pub(super) struct Tested {
    pub value: ValueId,
    pub test: Test,
    /// What the value is then, if that can be told.
    pub answers: Option<Answers>,
    /// For `A | B` of strings or outside variants, which no one set of answers holds.
    alternatives: Vec<Answers>,
    /// The test passes for any value with those answers.
    pub is_exact: bool,
}

pub(super) type Tests = SmallVec<[Tested; 2]>;

impl Tested {
    fn exactly(value: ValueId, test: Test, constant: Constant) -> Self {
        Self {
            value,
            test,
            answers: Some(constant.answers()),
            alternatives: Vec::new(),
            is_exact: true,
        }
    }

    fn unknown(value: ValueId, test: Test) -> Self {
        Self { value, test, answers: None, alternatives: Vec::new(), is_exact: false }
    }

    /// What is so if it fails.
    fn opposite(&self) -> Option<(ValueId, Answers)> {
        if self.is_exact { Some((self.value, self.answers?.opposite())) } else { None }
    }
}

impl Builder<'_, '_> {
    /// Binds the locals of a pattern, which live in the scope at `depth`.
    pub(super) fn bind(&mut self, pat: PatId, value: ValueId, depth: u32) -> Tests {
        let mut tests = Tests::new();
        self.bind_into(pat, value, depth, &mut tests);
        tests
    }

    /// Continues where the pattern matched, and returns the state where it did not.
    pub(super) fn branch_on(&mut self, pat: PatId, value: ValueId, depth: u32) -> (Tests, State) {
        let before = self.state.clone();
        let tests = self.bind(pat, value, depth);
        for &Tested { value, test, answers, ref alternatives, .. } in &tests {
            let answers = answers.iter().chain(alternatives).map(|&it| (value, it));
            let found: SmallVec<[_; 1]> =
                if test == Test::Matches { answers.collect() } else { SmallVec::new() };
            self.assume_one_of(value, test, &found);
        }
        let matched = std::mem::replace(&mut self.state, before);
        match tests[..] {
            [] => self.state.tail = None,
            [Tested { value, test: Test::Present, .. }] => self.assume(value, Test::Absent),
            [Tested { value, test: Test::Absent, .. }] => self.assume(value, Test::Present),
            [Tested { value, test: Test::True, .. }] => self.assume(value, Test::False),
            [Tested { value, test: Test::False, .. }] => self.assume(value, Test::True),
            [ref earlier @ .., ref last] => {
                // A value that fails a pattern such as `Ok(Some(guard))` holds no guard.
                if tests.iter().all(|it| it.test == Test::Present)
                    && self.ty(value).payload().class().is_guard()
                {
                    self.release(value);
                }
                earlier.iter().for_each(|it| self.assume(it.value, Test::Examined));
                let failures: Option<SmallVec<[_; 2]>> =
                    tests.iter().map(Tested::opposite).collect();
                self.assume_one_of(last.value, Test::Examined, &failures.unwrap_or_default());
            }
        }
        (tests, std::mem::replace(&mut self.state, matched))
    }

    /// `A | B`.
    fn bind_cases(&mut self, cases: &[PatId], value: ValueId, depth: u32, tests: &mut Tests) {
        let (mut inside, mut firsts) = (Tests::new(), SmallVec::<[_; 4]>::new());
        for &case in cases.iter().rev() {
            let start = inside.len();
            self.bind_into(case, value, depth, &mut inside);
            firsts.push(inside.get(start).filter(|it| it.value == value).and_then(|it| it.answers));
        }
        let answers = firsts.iter().copied().reduce(|all, case| {
            let (all, case) = (all?, case?);
            (all.question == case.question).then(|| all.union(case))
        });
        let is_exact = inside.len() == cases.len() && inside.iter().all(|it| it.is_exact);
        let answers = answers.flatten();
        let alternatives = match answers {
            Some(_) => Vec::new(),
            None => firsts.into_iter().collect::<Option<_>>().unwrap_or_default(),
        };
        tests.push(Tested { value, test: Test::Matches, answers, alternatives, is_exact });
        let options = inside.iter().filter(|it| it.test != Test::Matches);
        tests.extend(options.map(|it| Tested::unknown(it.value, Test::Examined)));
    }

    fn bind_into(&mut self, pat: PatId, value: ValueId, depth: u32, tests: &mut Tests) {
        let body = self.body;
        match &body.pats[pat] {
            Pat::Wild => {}
            Pat::Bind { local, by_ref, inner } => {
                let bound = if *by_ref { self.reference(value, true) } else { value };
                self.bind_local(*local, bound, depth);
                if let Some(inner) = inner {
                    self.bind_into(*inner, value, depth, tests);
                }
            }
            Pat::Typed(inner, ty) => {
                let value = self.annotate(value, self.types.lower(&self.type_scope, ty));
                self.bind_into(*inner, value, depth, tests);
            }
            Pat::Ref(inner) => {
                let target = self.target(value);
                self.bind_into(*inner, target, depth, tests);
            }
            Pat::Or(cases) => self.bind_cases(cases, value, depth, tests),
            &Pat::Literal(Literal::Bool(truth)) => {
                let test = if truth { Test::True } else { Test::False };
                tests.push(Tested::exactly(value, test, Constant::Bool(truth)))
            }
            &Pat::Literal(Literal::Int(number)) => {
                tests.push(Tested::exactly(value, Test::Matches, Constant::Number(number)))
            }
            &Pat::Text(text) => {
                tests.push(Tested::exactly(value, Test::Matches, Constant::Text(text)))
            }
            &Pat::Range { start, end, is_inclusive } => {
                let answers = self.numbers_between(start, end, is_inclusive);
                let unknown = Tested::unknown(value, Test::Matches);
                tests.push(Tested { answers, is_exact: answers.is_some(), ..unknown })
            }
            Pat::Literal(_) => tests.push(Tested::unknown(value, Test::Matches)),
            Pat::Slice(parts) => {
                tests.push(Tested::unknown(value, Test::Matches));
                let listed = self.listed_parts(value, parts.len());
                for (index, &part) in parts.iter().enumerate() {
                    let element =
                        listed.as_ref().map_or_else(|| self.element(value, None), |it| it[index]);
                    self.bind_part(part, value, element, depth, tests);
                }
            }
            Pat::Tuple(parts) => {
                for &(name, part) in parts {
                    let field = self.named_field(value, name);
                    self.bind_part(part, value, field, depth, tests);
                }
            }
            Pat::Variant { path, fields } => self.bind_variant(path, fields, value, depth, tests),
        }
    }

    fn numbers_between(
        &self,
        start: Option<PatId>,
        end: Option<PatId>,
        is_inclusive: bool,
    ) -> Option<Answers> {
        let number = |end: PatId| match &self.body.pats[end] {
            &Pat::Literal(Literal::Int(number)) => Some(number),
            Pat::Variant { path, .. }
                if let Some(Res::Static(id)) =
                    self.defs.resolve(self.type_scope.module, path, Namespace::Value)
                    && let Some(Constant::Number(number)) = self.constant_of(id) =>
            {
                Some(number)
            }
            _ => None,
        };
        let (start, end) = (start.map_or(Some(0), number)?, end.map_or(Some(u32::MAX), number)?);
        Some(Answers::numbers(|it| start <= it && (it < end || is_inclusive && it == end)))
    }

    /// Matching through a reference binds references.
    fn bind_part(
        &mut self,
        pat: PatId,
        whole: ValueId,
        part: ValueId,
        depth: u32,
        tests: &mut Tests,
    ) {
        let part = match self.ty(whole).head() {
            Head::Ref { mutable } => self.reference(part, mutable),
            _ => part,
        };
        self.bind_into(pat, part, depth, tests);
    }

    fn bind_variant(
        &mut self,
        path: &NamePath,
        fields: &[(Symbol, PatId)],
        value: ValueId,
        depth: u32,
        tests: &mut Tests,
    ) {
        if let Some((adt, variant)) = self.types.variant_of(&self.type_scope, path) {
            let (index, count) = (variant as u32, self.defs.adts[adt].syntax.variants.len() as u32);
            if count > 1 {
                tests.push(Tested::exactly(
                    value,
                    Test::Matches,
                    Constant::Variant { index, count },
                ));
            }
            let typed = match self.ty(value).without_refs().adt() {
                Some(known) if known == adt => value,
                _ => self.view(value, Ty::new(Head::Adt(adt), &[])),
            };
            for &(name, pat) in fields {
                let field = match self.defs.field(adt, variant, name) {
                    Some(field) => self.declared_field(typed, field),
                    None => self.derived(Ty::UNKNOWN, &[value]),
                };
                self.bind_part(pat, value, field, depth, tests);
            }
            return;
        }
        let name = match path.name().as_str() {
            names::TRY_PRESENT if self.ty(value).without_refs().class() == Class::Option => {
                names::SOME
            }
            name => name,
        };
        tests.push(match name {
            names::SOME | names::OK => {
                Tested::exactly(value, Test::Present, Constant::Present(true))
            }
            names::NONE | names::ERR => {
                Tested::exactly(value, Test::Absent, Constant::Present(false))
            }
            _ if fields.is_empty() || is_written_as_variant(path) => {
                Tested::exactly(value, Test::Matches, Constant::Named(path.name()))
            }
            _ => Tested::unknown(value, Test::Matches),
        });
        let whole = self.without_refs(value);
        for &(field, pat) in fields {
            let ty = self.ty(whole);
            let part = match name {
                names::SOME | names::OK => self.item(whole),
                names::ERR => self.derived(ty.arg(1), &[value]),
                // Both kinds of entry own whatever the entry locked, and `State(x)` is its content.
                _ if names::MAP_ENTRY_VARIANTS.contains(name) => whole,
                _ if let Some(payload) = self.described_part(whole, path.name()) => payload,
                _ if ty.class().derefs() => self.target(whole),
                _ if ty.class() == Class::Slice => self.field(whole, field),
                _ => self.named_field(whole, field),
            };
            self.bind_part(pat, value, part, depth, tests);
        }
    }

    pub(super) fn bind_local(&mut self, local: LocalId, value: ValueId, depth: u32) {
        let is_place = matches!(self.flow.values[value].kind, ValueKind::Part(_))
            && !self.path(value).steps.is_empty()
            && !self.types.is_pointer(self.ty(value))
            && !self.owners.owns_any(value);
        let value = if is_place { self.moved(value) } else { value };
        self.watch_if_made_here(value);
        self.move_to(value, Scope { depth, life: Life::Named(local) });
        self.tie_guards_to_option(value);
        self.locals[local.index()].1 = depth;
        self.write_local(local, value);
    }
}

/// As `Event::Resized` is, whether or not its enum is in view.
pub(super) fn is_written_as_variant(path: &NamePath) -> bool {
    let is_camel =
        |name: Symbol| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    matches!(path.segments[..], [.., owner, last] if is_camel(owner) && is_camel(last))
}
