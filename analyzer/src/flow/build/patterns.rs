//! Binds patterns, and says what a match tests.

use smallvec::SmallVec;

use super::Builder;
use super::state::{Scope, State};
use crate::base::Symbol;
use crate::flow::{Life, Test, ValueId, ValueKind};
use crate::models::names;
use crate::syntax::{Literal, LocalId, NamePath, Pat, PatId};
use crate::types::{Head, Ty};

/// What must hold for a pattern to match.
pub(super) type Tests = SmallVec<[(ValueId, Test); 2]>;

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
        let mut variant = self.variant_in(pat);
        let decisive_variant = if tests.len() == 1 { variant } else { None };
        for &(value, test) in &tests {
            // The variant is tested before its fields.
            self.assume_about_variant(value, test, variant.take());
        }
        let matched = std::mem::replace(&mut self.state, before);
        match tests[..] {
            [] => self.state.tail = None,
            [(value, Test::Present)] => self.assume(value, Test::Absent),
            [(value, Test::Absent)] => self.assume(value, Test::Present),
            [(value, Test::True)] => self.assume(value, Test::False),
            [(value, Test::False)] => self.assume(value, Test::True),
            _ => {
                for &(value, _) in &tests {
                    self.assume_about_variant(value, Test::Examined, decisive_variant);
                }
            }
        }
        (tests, std::mem::replace(&mut self.state, matched))
    }

    /// The variant that a whole pattern names, if its enum has others.
    fn variant_in(&self, pat: PatId) -> Option<u32> {
        match &self.body.pats[pat] {
            Pat::Ref(inner) | Pat::Bind { inner: Some(inner), .. } => self.variant_in(*inner),
            Pat::Variant { path, .. } => {
                let (adt, variant) = self.types.variant_of(&self.type_scope, path)?;
                let has_others = self.defs.adts[adt].syntax.variants.len() > 1;
                if has_others { Some(variant as u32) } else { None }
            }
            _ => None,
        }
    }

    fn assume_about_variant(&mut self, value: ValueId, test: Test, variant: Option<u32>) {
        self.assume(value, test);
        if let (Some(event), Some(variant)) = (self.state.tail, variant) {
            self.flow.variants.tested.insert(event, variant);
        }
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
            Pat::Or(cases) => {
                let mut ignored = Tests::new();
                for &case in cases.iter().rev() {
                    self.bind_into(case, value, depth, &mut ignored);
                }
                tests.push((value, Test::Matches));
                let options = ignored.iter().filter(|(_, test)| *test != Test::Matches);
                tests.extend(options.map(|&(value, _)| (value, Test::Examined)));
            }
            Pat::Literal(Literal::Bool(truth)) => {
                tests.push((value, if *truth { Test::True } else { Test::False }))
            }
            Pat::Literal(_) => tests.push((value, Test::Matches)),
            Pat::Slice(parts) => {
                tests.push((value, Test::Matches));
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
            if self.defs.adts[adt].syntax.variants.len() > 1 {
                tests.push((value, Test::Matches));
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
        let name = path.name().as_str();
        let test = match name {
            names::SOME | names::OK => Test::Present,
            names::NONE | names::ERR => Test::Absent,
            _ => Test::Matches,
        };
        tests.push((value, test));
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
        if self.body.locals[local].mutable {
            self.flow.variants.changeable.insert(value);
        }
        self.watch_if_made_here(value);
        self.move_to(value, Scope { depth, life: Life::Named(local) });
        self.locals[local.index()].1 = depth;
        self.write_local(local, value);
    }
}
