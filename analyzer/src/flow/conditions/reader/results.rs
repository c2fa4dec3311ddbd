//! What follows from the way in which a value was made.

use super::places::is_payload;
use super::{Reader, Subject};
use crate::defs::AdtId;
use crate::flow::conditions::{Answers, Claim, Condition, Constant, Question};
use crate::flow::{Callee, EventId, EventKind, Path, Step, ValueId, ValueKind};
use crate::models::{Class, names};
use crate::syntax::{BinaryOp, Order};
use crate::types::{Head, Ty};

impl Reader<'_> {
    pub(super) fn read_result(&self, subject: Subject, answers: Answers) -> Option<Condition> {
        let (flow, value) = (self.flow, self.flow.values[subject.value]);
        if subject.steps.is_empty()
            && let Some(holds) = flow.written_as(subject.value).and_then(|it| it.is_among(answers))
        {
            return holds.then_some(Condition::ALWAYS);
        }
        let by_path = |path: Path| {
            let place = path.join(&subject.steps);
            Some(Condition::of(Claim { place, since: EventId::ENTRY, answers }))
        };
        match value.kind {
            ValueKind::Param(_) | ValueKind::Static => by_path(value.path),
            // An element, or a field that is an alias.
            ValueKind::Part(_) if self.is_known_by_path(&subject, answers) => by_path(value.path),
            ValueKind::Call(call)
                if matches!(answers.question, Question::Has(_))
                    && subject.steps.is_empty()
                    && let Some([]) = self.arguments_of_outside_call(call, names::NO_FLAGS) =>
            {
                Answers::one(answers.question, false.into())
                    .is_within(answers)
                    .then_some(Condition::ALWAYS)
            }
            ValueKind::Aggregate(parts)
                if answers.question == Question::Emptiness
                    && subject.steps.is_empty()
                    && value.ty.class() == Class::Slice =>
            {
                let own = Answers::emptiness(flow.list(parts).is_empty());
                own.is_within(answers).then_some(Condition::ALWAYS)
            }
            ValueKind::Binary(BinaryOp::Arithmetic, ..)
                if answers.question == Question::Number
                    && let masked = &flow.notes.masked
                    && let Ok(index) = masked.binary_search_by_key(&subject.value, |it| it.0)
                    && self.count_computed_value() =>
            {
                let (_, number, mask) = masked[index];
                let passes = |it: u32| Answers::one(Question::Number, it & mask).is_within(answers);
                let of_number =
                    self.read(Subject::whole(number, value.at), Answers::numbers(passes));
                subject.claim(answers).and(of_number?)
            }
            ValueKind::Either(choices)
                if let fallbacks = &flow.notes.fallbacks
                    && let Ok(index) =
                        fallbacks.binary_search_by_key(&subject.value, |it| it.0)
                    && let &[payload, fallback] = flow.list(choices)
                    && self.count_computed_value() =>
            {
                self.read_unwrapped(&subject, fallbacks[index].1, [payload, fallback], answers)
            }
            ValueKind::Either(choices) if self.count_computed_value() => {
                let choices = flow.list(choices).iter();
                let choices = choices.map(|&choice| self.read_choice(&subject, choice, answers));
                subject.claim(answers).and(choices.fold(None, Condition::or)?)
            }
            ValueKind::Wrap(_)
                if subject.steps.is_empty()
                    && answers.question == Question::Presence
                    && let outcomes = &flow.notes.outcomes
                    && let Ok(index) = outcomes.binary_search_by_key(&subject.value, |it| it.0)
                    && self.count_computed_value() =>
            {
                self.read(Subject::whole(outcomes[index].1, value.at), answers)
            }
            _ if let Some(inner) = self.part_as_built(&subject)
                && self.count_computed_value() =>
            {
                self.read(inner, answers)
            }
            _ if let Some(holds) =
                self.derived_default(&subject).and_then(|it| it.is_among(answers)) =>
            {
                holds.then_some(Condition::ALWAYS)
            }
            _ if subject.steps.is_empty()
                && answers.question == Question::Truth
                && let Some(truth) = answers.only()
                && self.count_computed_value() =>
            {
                self.read_verdict(subject, truth == u32::from(true))
            }
            ValueKind::Call(_)
                if subject.steps.is_empty()
                    && answers == Answers::presence(false)
                    && self.count_computed_value() =>
            {
                subject.claim(answers).and(self.read_failure(subject.value)?)
            }
            ValueKind::Call(_)
                if !subject.steps.is_empty()
                    && !value.ty.is_ref()
                    && self.count_computed_value() =>
            {
                self.read_returned(&subject, answers).map(|_| subject.claim(answers))
            }
            ValueKind::Call(_)
                if matches!(answers.question, Question::Variant { .. })
                    && !value.ty.is_ref()
                    && self.count_computed_value() =>
            {
                subject.claim(answers).and(self.read_returned(&subject, answers)?)
            }
            _ => Some(subject.claim(answers)),
        }
    }

    /// An option has the path of its payload, so its path does not say whether it has one.
    fn is_known_by_path(&self, subject: &Subject, answers: Answers) -> bool {
        let value = self.flow.values[subject.value];
        value.path.is_definite()
            && !value.path.is_copy()
            && self.flow.source(subject.value).is_some_and(|of| self.flow.path(of) != value.path)
            && (answers.question != Question::Presence || !subject.steps.iter().all(is_payload))
    }

    /// What `unwrap_or` or `unwrap_or_default` has made of an option.
    fn read_unwrapped(
        &self,
        of: &Subject,
        option: ValueId,
        [payload, fallback]: [ValueId; 2],
        answers: Answers,
    ) -> Option<Condition> {
        let at = self.flow.values[of.value].at;
        let read = |value| self.read(Subject { value, at, ..of.clone() }, answers);
        let found = |it| self.read(Subject::whole(option, at), Answers::presence(it));
        let is_default = self.flow.values[fallback].expr == self.flow.values[of.value].expr;
        let of_fallback = match self.default_of(self.flow.ty(payload), &of.steps) {
            Some(default) if is_default && default.is_among(answers) == Some(false) => None,
            _ => read(fallback),
        };
        let cases = [(read(payload), true), (of_fallback, false)];
        let cases = cases.map(|(case, is_present)| case?.and(found(is_present)?));
        of.claim(answers).and(cases.into_iter().fold(None, Condition::or)?)
    }

    /// One of the values of an `if` or a `match`, with the tests of the branch that made it.
    fn read_choice(&self, of: &Subject, choice: ValueId, answers: Answers) -> Option<Condition> {
        let (flow, joined_at) = (self.flow, self.flow.values[of.value].at);
        let own = self.read(Subject { value: choice, at: joined_at, ..of.clone() }, answers)?;
        let Some(fork) = flow.dominators(joined_at).next() else { return Some(own) };
        let tests = self.assumptions(fork, flow.values[choice].at);
        let mut tests =
            tests.iter().filter(|&&it| matches!(flow.events[it].kind, EventKind::Assume { .. }));
        // The branch's own test is always read, so that a long `match` says as much as a short one.
        let nearest = tests.next();
        let mut tests =
            nearest.into_iter().chain(tests.take_while(|_| self.count_computed_value()));
        tests.try_fold(own, |all, &test| all.and(self.read_test(test)?))
    }

    /// What a literal puts where the first of the subject's steps leads.
    fn part_as_built(&self, subject: &Subject) -> Option<Subject> {
        let (flow, built) = (self.flow, self.flow.values[subject.value]);
        let (step, steps) = subject.steps.split_first()?;
        let value = match (built.kind, *step) {
            (ValueKind::Wrap(payload), _) if is_payload(step) => payload,
            (ValueKind::Aggregate(parts), Step::Named(name)) if built.ty.head() == Head::Tuple => {
                *flow.list(parts).get(name.parse::<usize>().ok()?)?
            }
            (ValueKind::Aggregate(_), Step::Field { id, .. }) => {
                let owner = |event: EventId| match flow.events[event].kind {
                    EventKind::Build { value, .. } => value,
                    _ => ValueId::NONE,
                };
                let first = flow.initializers.partition_point(|it| owner(it.event) < subject.value);
                let own = flow.initializers[first..].iter();
                let mut own = own.take_while(|it| owner(it.event) == subject.value);
                own.find(|it| it.field == id)?.value
            }
            _ => return None,
        };
        // What is only pointed at may have changed since.
        let at = if flow.ty(value).is_ref() { subject.at } else { built.at };
        Some(Subject { value, steps: steps.into(), at })
    }

    /// What a derived `Default` gives, also through a literal that leaves the field out.
    fn derived_default(&self, subject: &Subject) -> Option<Constant> {
        let flow = self.flow;
        let default = match flow.values[subject.value].kind {
            ValueKind::Aggregate(_) if subject.steps.is_empty() => return None,
            ValueKind::Aggregate(_) if self.part_as_built(subject).is_some() => return None,
            ValueKind::Aggregate(parts) => *flow.list(parts).last()?,
            _ => subject.value,
        };
        let ValueKind::Call(call) = flow.values[default].kind else { return None };
        let EventKind::Call { callee: Callee::Unknown(name, _), .. } = flow.events[call].kind
        else {
            return None;
        };
        if name == names::DEFAULT {
            self.default_of(flow.ty(default), &subject.steps)
        } else {
            None
        }
    }

    /// What the steps lead to in the default value of a type, if that is derived.
    fn default_of(&self, mut ty: Ty, steps: &[Step]) -> Option<Constant> {
        let types = self.types()?;
        let derives_it = |adt: AdtId| types.defs.adts[adt].always_derives(names::DEFAULT_TRAIT);
        for (depth, step) in steps.iter().enumerate() {
            let (field, owner) = step.field_id().map(|it| (it, types.defs.fields[it].adt))?;
            // The type of `Default::default()` itself is only told by its use.
            if !derives_it(owner) || depth > 0 && ty.adt() != Some(owner) {
                return None;
            }
            ty = types.of_field(field);
        }
        match ty.adt() {
            _ if ty == Ty::BOOL => Some(Constant::Bool(false)),
            _ if ty == Ty::NUMBER => Some(Constant::Number(0)),
            Some(adt) if derives_it(adt) => {
                let variants = &types.defs.adts[adt].syntax.variants;
                let index = variants.iter().position(|it| it.is_default)? as u32;
                Some(Constant::Variant { index, count: variants.len() as u32 })
            }
            _ => (ty.class() == Class::Option).then_some(Constant::Present(false)),
        }
    }

    /// A `bool` that was computed from other values.
    fn read_verdict(&self, verdict: Subject, truth: bool) -> Option<Condition> {
        let (flow, value) = (self.flow, self.flow.values[verdict.value]);
        let read = |of, answers| self.read(Subject::whole(of, value.at), answers);
        let own = || verdict.claim(Answers::truth(truth));
        let matches = &flow.notes.matches;
        let parts = matches[matches.partition_point(|(id, ..)| *id < verdict.value)..].iter();
        let mut parts = parts.take_while(|(id, ..)| *id == verdict.value).peekable();
        match value.kind {
            _ if parts.peek().is_some() && truth => {
                parts.try_fold(Condition::ALWAYS, |all, &(_, of, it)| all.and(read(of, it)?))
            }
            _ if parts.peek().is_some() => {
                parts.map(|&(_, of, it)| read(of, it.opposite())).fold(None, Condition::or)
            }
            _ if let asked = &flow.notes.emptiness
                && let Ok(index) = asked.binary_search_by_key(&verdict.value, |it| it.0) =>
            {
                own().and(read(asked[index].1, Answers::emptiness(truth))?)
            }
            ValueKind::Not(of) => read(of, Answers::truth(!truth)),
            ValueKind::Present { of, exact: true } => read(of, Answers::presence(truth)),
            ValueKind::Present { of, .. } if truth => own().and(read(of, Answers::presence(true))?),
            ValueKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let [left, right] = [left, right].map(|side| read(side, Answers::truth(truth)));
                let needs_both = truth == (op == BinaryOp::And);
                own().and(if needs_both { left?.and(right?)? } else { Condition::or(left, right)? })
            }
            ValueKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), left, right)
                if flow.events[value.at].expr != value.expr
                    && let Some((other, answers, is_whole)) = self.comparison(left, right) =>
            {
                match (truth == (op == BinaryOp::Eq), is_whole) {
                    (true, true) => read(other, answers),
                    (false, true) => read(other, answers.opposite()),
                    (true, false) => own().and(read(other, answers)?),
                    (false, false) => Some(own()),
                }
            }
            ValueKind::Binary(BinaryOp::Order(order), left, right)
                if flow.events[value.at].expr != value.expr
                    && let Some((other, answers)) = self.bound(order, [left, right], truth) =>
            {
                own().and(read(other, answers)?)
            }
            ValueKind::Call(call)
                if let Some(&[flags, flag]) =
                    self.arguments_of_outside_call(call, names::HAS_FLAG)
                    && let Some((Constant::Named(name), _)) = flow.constant(flag)
                    && !name.contains(char::is_lowercase) =>
            {
                own().and(read(flags, Answers::one(Question::Has(name), truth.into()))?)
            }
            _ => own().and(self.read_predicate(verdict.value, truth)?),
        }
    }

    /// As of the methods that `bitflags!` generates.
    fn arguments_of_outside_call(&self, call: EventId, wanted: &str) -> Option<&[ValueId]> {
        match self.flow.events[call].kind {
            EventKind::Call { callee: Callee::Unknown(name, _), .. } if name == wanted => {
                Some(self.flow.arguments(call))
            }
            _ => None,
        }
    }

    /// The side that is ordered against a number, and what it can be if the order has this truth.
    fn bound(&self, order: Order, sides: [ValueId; 2], truth: bool) -> Option<(ValueId, Answers)> {
        let holds = |left: u32, right: u32| match order {
            Order::Less => (left < right) == truth,
            Order::AtMost => (left <= right) == truth,
            Order::Greater => (left > right) == truth,
            Order::AtLeast => (left >= right) == truth,
        };
        match sides.map(|side| self.flow.constant(side)) {
            [_, Some((Constant::Number(limit), _))] => {
                Some((sides[0], Answers::numbers(|number| holds(number, limit))))
            }
            [Some((Constant::Number(limit), _)), _] => {
                Some((sides[1], Answers::numbers(|number| holds(limit, number))))
            }
            _ => None,
        }
    }

    /// The side that is compared with a constant, what is so if they are equal, and whether that
    /// is all that the comparison looks at.
    fn comparison(&self, left: ValueId, right: ValueId) -> Option<(ValueId, Answers, bool)> {
        let flow = self.flow;
        [(left, right), (right, left)].into_iter().find_map(|(other, side)| {
            let (constant, written) = flow.constant(side)?;
            let is_whole = match constant {
                Constant::Present(false) => flow.ty(written).class() == Class::Option,
                _ => flow.operands(written).is_empty(),
            };
            Some((other, constant.answers(), is_whole))
        })
    }
}
