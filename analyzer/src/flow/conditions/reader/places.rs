//! Follows a value back through fields, references, copies and stores.

use smallvec::SmallVec;

use super::{Reader, Subject, Traced, Trust};
use crate::base::{Symbol, spend};
use crate::flow::conditions::changes::LastChange;
use crate::flow::conditions::{Answers, Change, Claim, Condition, Constant, Question};
use crate::flow::{EventId, Path, Root, Step, ValueId, ValueKind};
use crate::models::{Actions, Class, names};
use crate::types::Ty;

pub(super) fn is_payload(step: &Step) -> bool {
    matches!(step, Step::Named(name) if *name == names::SOME)
}

fn has_payload(ty: Ty) -> bool {
    matches!(ty.without_refs().class(), Class::Option | Class::Result)
}

/// Whether others can change what lies there while this body runs.
fn is_shared(path: Path) -> bool {
    let last =
        path.steps.iter().rfind(|it| matches!(it, Step::Data | Step::Pointee | Step::Copy(_)));
    matches!(last, Some(Step::Data | Step::Pointee))
}

fn joined(path: Path, steps: &[Step]) -> Path {
    let steps = steps.iter().copied().filter(|step| !is_payload(step));
    path.join(&steps.collect::<SmallVec<[Step; 4]>>())
}

impl Reader<'_> {
    pub(super) fn trace(&self, mut subject: Subject, answers: Answers) -> Traced {
        let flow = self.flow;
        // The last copy on the way, which stays the same whatever becomes of its original.
        let mut copy: Option<Subject> = None;
        let give_up = |copy: Option<Subject>| {
            Traced::Settled(Some(copy.map_or(Condition::UNKNOWN, |copy| copy.claim(answers))))
        };
        if subject.steps.iter().all(is_payload) {
            self.go_back_to_reading(&mut subject);
        }
        loop {
            spend(4);
            let (id, value) = (subject.value, flow.values[subject.value]);
            if flow.notes.unreadable.contains(&id) {
                return give_up(copy);
            }
            if let Some(load) = flow.producer(id, Actions::LOADS) {
                if self.trust == Trust::Private {
                    return Traced::Made(subject);
                }
                let place = flow.path(load.target).push(Step::Data);
                let read = Subject { at: load.event, ..subject };
                return Traced::Settled(self.read_shared(place, read, answers));
            }
            if self.is_in_shared_place(id) {
                return match self.trust {
                    Trust::Private => give_up(copy),
                    Trust::Shared => {
                        Traced::Settled(self.read_shared(value.path, subject, answers))
                    }
                };
            }
            // A change of the payload, whose path it shares, leaves a `Some` what it is.
            if subject.steps.is_empty()
                && flow.written_as(id) == Some(Constant::Present(true))
                && !flow.notes.changeable.contains(&id)
            {
                return Traced::Made(subject);
            }
            let part = self.as_part(id);
            if (part.is_none() || flow.notes.changeable.contains(&id))
                && let Some(changed) = self.read_changed(&subject, answers)
            {
                return Traced::Settled(changed);
            }
            match (part, value.kind) {
                (Some((whole, None)), _)
                    if answers.question == Question::Emptiness
                        && subject.steps.is_empty()
                        && !self.is_all_of(id, whole) =>
                {
                    return give_up(copy);
                }
                (Some((whole, step)), _) => {
                    subject.value = whole;
                    subject.steps.insert_many(0, step);
                }
                (None, ValueKind::Clone(original) | ValueKind::Moved(original)) => {
                    copy = Some(subject.clone());
                    (subject.value, subject.at) = (original, value.at);
                    self.go_back_to_reading(&mut subject);
                }
                _ => return Traced::Made(subject),
            }
        }
    }

    /// A place that is used by value is read where it is named, as in `self.slot.take()`.
    fn go_back_to_reading(&self, subject: &mut Subject) {
        let value = self.flow.values[subject.value];
        if !value.ty.is_ref() && !self.flow.notes.changeable.contains(&subject.value) {
            subject.at = subject.at.min(value.at);
        }
    }

    fn is_in_shared_place(&self, id: ValueId) -> bool {
        let value = self.flow.values[id];
        match value.kind {
            ValueKind::Static => self.flow.written_as(id).is_none(),
            ValueKind::Part(_) => is_shared(value.path),
            ValueKind::Call(_) => is_shared(value.path) && !has_payload(value.ty),
            _ => false,
        }
    }

    /// The value that this is a view, a field or the payload of, and the step from there.
    fn as_part(&self, id: ValueId) -> Option<(ValueId, Option<Step>)> {
        let part = self.flow.values[id];
        let ValueKind::Part(of) = part.kind else { return None };
        let whole = self.flow.values[of];
        if part.path != whole.path {
            let (&step, owner) = (part.path.steps.last()?, part.path.parent()?);
            let is_field = matches!(step, Step::Field { .. } | Step::Named(_))
                && (owner == whole.path || owner == whole.path.original());
            return is_field.then_some((of, Some(step)));
        }
        let (ty, whole_ty) = (part.ty.without_refs(), whole.ty.without_refs());
        if has_payload(whole_ty) && ty == whole_ty.arg(0).without_refs() {
            return Some((of, Some(Step::Named(Symbol::from(names::SOME)))));
        }
        // Of a value without a type, the payload would look like a view.
        let is_view = match ty == whole_ty {
            true => !ty.is_unknown() || part.ty != whole.ty,
            false => ty.head() == whole_ty.head() || whole_ty.class().derefs(),
        };
        is_view.then_some((of, None))
    }

    /// Whether a view only adds or removes a reference. Any other may be a piece of a list.
    fn is_all_of(&self, view: ValueId, whole: ValueId) -> bool {
        let [view, whole] = [view, whole].map(|it| self.flow.ty(it));
        view.is_ref() && view.arg(0) == whole || whole.is_ref() && whole.arg(0) == view
    }

    /// `None` if nothing has changed the subject.
    fn read_changed(&self, subject: &Subject, answers: Answers) -> Option<Option<Condition>> {
        let (flow, value) = (self.flow, self.flow.values[subject.value]);
        let place = || joined(value.path, &subject.steps);
        let since = match flow.last_change(value.path.root, place, (value.at, subject.at))? {
            // `take` gives the very value that it empties.
            LastChange::Store { change, value: None } if change.target == subject.value => {
                return Some(Some(Condition::UNKNOWN));
            }
            // An option or result that is made of that later has only its path, as by `ok_or`.
            LastChange::Store { change, .. }
                if matches!(
                    value.kind,
                    ValueKind::Call(_) | ValueKind::Wrap(_) | ValueKind::Either(_)
                ) && change.event <= value.at
                    && subject.steps.is_empty()
                    && has_payload(value.ty) =>
            {
                return None;
            }
            LastChange::Store { change, value: stored } => {
                let is_same_memory =
                    is_shared(place()) || self.holder(change.target) == Some(subject.value);
                let read = || self.read_stored(value.path, subject, (change, stored), answers);
                if is_same_memory && let Some(read) = read() {
                    return Some(read);
                }
                change.event
            }
            LastChange::Unknown(event) => event,
        };
        let start =
            if is_shared(place()) { value.path } else { Path::new(Root::Fresh(subject.value)) };
        let place = start.join(&subject.steps);
        Some(Some(Condition::of(Claim { place, since, answers })))
    }

    /// The local, parameter or copy in which a place lies. A copy of a handle has the same path.
    fn holder(&self, place: ValueId) -> Option<ValueId> {
        let is_holder = |&value: &ValueId| {
            self.as_part(value).is_none() || self.flow.notes.changeable.contains(&value)
        };
        self.flow.sources(place).find(is_holder)
    }

    /// Goes on in what was stored. The subject's steps start at `base`.
    fn read_stored(
        &self,
        base: Path,
        subject: &Subject,
        (change, stored): (Change, Option<ValueId>),
        answers: Answers,
    ) -> Option<Option<Condition>> {
        let target = self.flow.changed_place(change);
        let mut steps = subject.steps.iter().copied();
        for _ in 0..target.steps.len().checked_sub(base.steps.len())? {
            steps.find(|step| !is_payload(step));
        }
        let steps: SmallVec<[Step; 4]> = steps.collect();
        let Some(value) = stored else {
            if !steps.is_empty() {
                return None;
            }
            return Some(Constant::Present(false).is_among(answers)?.then_some(Condition::ALWAYS));
        };
        let at = self.flow.predecessors(change.event).next()?;
        self.count_computed_value().then(|| self.read(Subject { value, steps, at }, answers))
    }

    /// Shared data is known by its path, which all its aliases have.
    fn read_shared(&self, base: Path, subject: Subject, answers: Answers) -> Option<Condition> {
        let place = joined(base, &subject.steps);
        if !place.is_definite() {
            return Some(Condition::UNKNOWN);
        }
        let since = match self.flow.last_change(place.root, || place, (EventId::ENTRY, subject.at))
        {
            Some(LastChange::Store { change, value }) => {
                match self.read_stored(base, &subject, (change, value), answers) {
                    Some(read) => return read,
                    None => change.event,
                }
            }
            Some(LastChange::Unknown(event)) => event,
            None => EventId::ENTRY,
        };
        Some(Condition::of(Claim { place: base.join(&subject.steps), since, answers }))
    }

    pub(super) fn read_static(
        &self,
        place: Path,
        answers: Answers,
        at: EventId,
    ) -> Option<Condition> {
        let subject = Subject { value: ValueId::NONE, steps: place.steps.into(), at };
        self.read_shared(Path::new(place.root), subject, answers)
    }

    /// Whether one more may be followed.
    pub(super) fn count_computed_value(&self) -> bool {
        let left = self.computed_values_left.get();
        self.computed_values_left.set(left.saturating_sub(1));
        left > 0
    }
}
