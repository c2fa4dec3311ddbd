//! Evidence that an optional field can be `None`.

use crate::finding::Label;
use crate::flow::{EventId, EventKind, Path, Root, Step, Test, ValueId, ValueKind};
use crate::models::{Actions, Class, Origin};
use crate::program::{FieldId, Program};
use crate::summary::Effect;
use crate::syntax::{ExprKind, MethodCall, TypeRef};
use crate::ty::Head;
use crate::words::{has_word, is_one_of};
use crate::{Func, Symbol};

/// How many calls lie at most between a collection and the unwrap, or the constructor.
const DEPTH: u8 = 3;

fn is_decoding(name: &str) -> bool {
    has_word(name, "decode parse deserialize")
}

impl Program<'_> {
    pub fn step_name(&self, step: Step) -> Option<Symbol> {
        match step {
            Step::Field { id, .. } => Some(self.fields[id].syntax.name),
            Step::Named(name) => Some(name),
            _ => None,
        }
    }

    /// Whether input decides if this field is `Some`.
    fn is_deserialized(&self, field: FieldId) -> bool {
        let field = &self.fields[field];
        let is_computed = |name: &Symbol| {
            name.starts_with("serde(skip") && name != "serde(skip_serializing_if)"
                || name == "serde(default)"
        };
        self.adts[field.adt].derives("Deserialize")
            && !field.syntax.attributes.iter().any(is_computed)
    }
}

impl Func<'_> {
    /// The path of the field that a value is, if that field may be an option.
    pub fn optional_field(self, value: ValueId) -> Option<Path> {
        let (path, ty) = (self.path(value).original(), self.ty(value));
        let may_be_option = ty.class() == Class::Option
            || matches!(ty.head(), Head::Foreign { name: None, .. } | Head::Unknown);
        let is_field = match *path.steps.last()? {
            Step::Field { id, .. } => self.program.fields[id].ty.pointee().class() == Class::Option,
            Step::Named(name) => {
                !name.starts_with(|c: char| c.is_ascii_digit() || c == '*')
                    && !name.starts_with("as_")
            }
            _ => false,
        };
        // After `map`, `max` or `or`, it is another option that is unwrapped.
        let is_mapped = self
            .sources(value)
            .take_while(|&source| self.path(source).original() == path)
            .any(|source| {
                let keeps_presence = |call: &MethodCall| {
                    call.name.starts_with("as_")
                        || is_one_of(
                            &call.name,
                            "and_then cloned copied into_option ok_or ok_or_else context",
                        )
                };
                matches!(self.values[source].kind, ValueKind::Wrap(_) | ValueKind::Either(_))
                    && !self.method(self.values[source].expr).is_some_and(keeps_presence)
            });
        // A generated `get_…` gives a default or a `Result`, never the field's own option.
        let is_generated_getter = self.program.origin(ty) == Some(Origin::Protobuf)
            && self
                .method(self.values[value].expr)
                .is_some_and(|call| call.name.starts_with("get_"));
        (may_be_option && is_field && !is_mapped && !is_generated_getter).then_some(path)
    }

    /// Where the data comes from, if a value is reached from outside data by fields and getters.
    pub fn outside_origin(self, value: ValueId) -> Option<Origin> {
        let program = self.program;
        let path = self.path(value);
        let by_field = path.fields().find_map(|id| {
            let is_message = matches!(&program.fields[id].syntax.ty, TypeRef::Path(written)
                if written.segments.last().is_some_and(|name| is_one_of(name, "MessageField SingularPtrField")));
            program.adts[program.fields[id].adt].origin.or(is_message.then_some(Origin::Protobuf))
        });
        let is_opaque = matches!(path.original().steps.last(), Some(Step::Named(_)));
        by_field.or_else(|| program.origin(self.ty(value).core()).filter(|_| is_opaque))
    }

    /// Whether a message comes straight from a public interface or off the wire. One that the
    /// program keeps, or gets from its own functions, is mostly filled by the program.
    pub fn is_incoming(self, path: Path) -> bool {
        self.comes_in(path, DEPTH)
    }

    fn comes_in(self, path: Path, depth: u8) -> bool {
        let is_own_field =
            |field: FieldId| self.program.adts[self.program.fields[field].adt].origin.is_none();
        let is_variant =
            |field: FieldId| self.program.adts[self.program.fields[field].adt].syntax.is_enum;
        match path.root {
            root if path.fields().next().is_some_and(|first| {
                is_own_field(first) && (self.is_self(root) || is_variant(first))
            }) =>
            {
                false
            }
            Root::Param(_) => {
                self.is_public()
                    || depth > 0
                        && self.analysis.callers(self.id).take(8).any(|(caller, call)| {
                            caller.comes_in(
                                caller.rebase(path, caller.arguments(call)).original(),
                                depth - 1,
                            )
                        })
            }
            Root::Fresh(root) if let ValueKind::Call(call) = self.values[root].kind => {
                match self.callee(call) {
                    Some((callee, _)) => self.analysis.function(callee).is_some_and(|callee| {
                        callee
                            .live_events()
                            .any(|(event, _)| callee.called_name(event).is_some_and(is_decoding))
                    }),
                    None => self
                        .called_name(call)
                        .is_some_and(|name| is_decoding(name) || self.modelled(call).is_some()),
                }
            }
            Root::Fresh(root) => self
                .ty(root)
                .pointee()
                .adt()
                .is_none_or(|adt| self.program.adts[adt].origin.is_some()),
            Root::Static(_) | Root::Unknown => false,
        }
    }

    /// Whether the path is `name`, `namespace` or `uid` of an object or its metadata.
    pub fn is_object_identity(self, path: Path) -> bool {
        let owner = self
            .values
            .iter()
            .find(|value| Some(value.path.original()) == path.parent())
            .map(|value| value.ty.core());
        owner.is_some_and(|ty| {
            let name = self.program.type_name(ty);
            let is_getter = self.exprs().any(|(expr, _)| {
                self.method(expr).is_some_and(|call| is_one_of(&call.name, "namespace uid"))
            });
            name.is_some_and(|name| name == "ObjectMeta")
                || is_getter && self.program.origin(ty) == Some(Origin::Kubernetes)
        })
    }

    pub fn entry_label(self, path: Path, message: &str) -> Option<Label> {
        let span = match path.root {
            Root::Param(index) => {
                self.at(self.bound_local(*self.body.params.get(index as usize)?)?.range)
            }
            Root::Fresh(root) => self.value_span(root),
            _ => return None,
        };
        Some(Label { span, message: message.to_owned() })
    }

    /// Whether the path lies in a value just as it was deserialized. State that a type keeps, and
    /// saves, has invariants of its own.
    pub fn is_raw_input(self, unwrap: EventId, path: Path) -> bool {
        let is_managed = self.analysis.uses(path).any(|(function, event)| {
            let sets = |effect: &Effect| {
                effect.kind.changes(Actions::WRITES) && effect.path.class() == path.class()
            };
            function.effects_at(event).iter().any(|effect| {
                sets(effect)
                    && effect.path.fields().count() > 1
                    && function.is_self(effect.path.root)
            })
        });
        path.last_field().is_some_and(|id| self.program.is_deserialized(id))
            && !is_managed
            && !self.has_related_condition(unwrap, path, false)
            && self.enters_as_input(path, DEPTH)
    }

    fn enters_as_input(self, path: Path, depth: u8) -> bool {
        let is_plain_data = path
            .fields()
            .all(|id| self.program.adts[self.program.fields[id].adt].derives("Deserialize"));
        is_plain_data
            && match path.root {
                Root::Fresh(root) => self.producer(root, Actions::PARSES).is_some(),
                Root::Param(_) if self.is_self(path.root) => false,
                Root::Param(_) => {
                    self.is_public()
                        || depth > 0
                            && self.analysis.callers(self.id).take(8).any(|(caller, call)| {
                                caller.enters_as_input(
                                    caller.rebase(path, caller.arguments(call)).original(),
                                    depth - 1,
                                )
                            })
                }
                _ => false,
            }
    }

    /// Whether the type's own methods set and take this field as they go.
    pub fn is_own_state(self, path: Path) -> bool {
        self.analysis.uses(path).any(|(function, event)| {
            function.effects_at(event).iter().any(|effect| {
                effect.kind.changes(Actions::DRAINS | Actions::WRITES)
                    && effect.path.class() == path.class()
            })
        })
    }

    /// Whether the unwrap is under a condition that may well stand for a check: one on another part
    /// of the same value, or with `any_flag`, any that is not about an option.
    fn has_related_condition(self, unwrap: EventId, path: Path, any_flag: bool) -> bool {
        let is_field = |input| self.path(input).original().steps.last() == path.steps.last();
        let is_sibling = |input| self.path(input).original().parent() == path.parent();
        self.conditions(unwrap).any(|(_, value, test)| {
            let is_flag = matches!(test, Test::True | Test::False | Test::Matches);
            !self.depends_on(value, is_field)
                && (is_flag && any_flag
                    || matches!(test, Test::Matches | Test::Absent)
                        && self.depends_on(value, is_sibling))
        })
    }

    /// A test in this function which shows that its author expects `None`, and what it tests.
    pub fn doubt_about(self, unwrap: EventId, path: Path) -> Option<(ValueId, Path)> {
        if self.has_related_condition(unwrap, path, true) {
            return None;
        }
        let is_decisive = |test: ValueId| {
            self.conditions(unwrap).any(|(_, value, outcome)| {
                self.outcome(value, outcome)
                    .is_some_and(|(of, present)| present && self.operands(test).contains(&of))
                    || value == test && outcome == Test::Present
            })
        };
        let is_exit = |test: ValueId| {
            matches!(self.kind(self.events[self.values[test].at].expr), ExprKind::Try(_))
        };
        self.tests_of_field(path).find(|&(test, tested)| {
            let is_doubt = tested == path || is_decisive(test) && {
                // The other value is checked, and then not used.
                let is_used = self.calls_that(Actions::UNWRAPS).any(|call| self.path(call.target).original() == tested)
                    || self.values.iter().any(|value| value.path.original().starts_with(tested) && value.ty.without_refs().class() != Class::Option);
                let are_peers = matches!((tested.root, path.root), (Root::Param(a), Root::Param(b)) if a != b) && tested.steps == path.steps;
 (are_peers || !is_used) && !is_exit(test)
 };
 is_doubt && !self.is_in_assertion(self.values[test].expr)
        })
    }

    /// Where a value with `None` in this field goes into a collection that the path draws from.
    pub fn stored_without(self, field: FieldId, path: Path) -> Option<Label> {
        let unset = self
            .analysis
            .stored_values(field)
            .filter(|(maker, _, value)| maker.values[*value].kind == ValueKind::Failure);
        let mut built = unset
            .filter_map(|(maker, event, none)| match maker.events[event].kind {
                EventKind::Build { value, .. } => Some((maker, value, none)),
                _ => None,
            })
            .peekable();
        built.peek()?;
        // With a setter, `None` is a state that the unwrap may well come after.
        if self.is_own_state(path) {
            return None;
        }
        let sources = self.collections_behind(path, DEPTH);
        let (maker, _, none) = built.find(|&(maker, value, _)| {
            maker.collections_given(value, DEPTH).iter().any(|target| sources.contains(target))
        })?;
        Some(Label {
            span: maker.value_span(none),
            message: format!("`{}` stores a value with `None` here", maker.name()),
        })
    }

    fn collections_behind(self, path: Path, depth: u8) -> Vec<Path> {
        if let Some(class) = path.collection().and_then(Path::class) {
            return vec![class];
        }
        let callers = self
            .analysis
            .callers(self.id)
            .take(8)
            .filter(|_| depth > 0 && matches!(path.root, Root::Param(_)));
        callers
            .flat_map(|(caller, call)| {
                caller.collections_behind(
                    caller.rebase(path, caller.arguments(call)).original(),
                    depth - 1,
                )
            })
            .collect()
    }

    /// The collections that a value is put into: here, by a callee, or by a caller.
    fn collections_given(self, value: ValueId, depth: u8) -> Vec<Path> {
        let is_it = |given: &ValueId| {
            self.contents(*given).into_iter().any(|part| self.path(part) == self.path(value))
        };
        let mut found = Vec::new();
        for (event, _) in self.live_events() {
            let Some(position) = self.arguments(event).iter().position(is_it) else { continue };
            if let Some(call) =
                self.modelled(event).filter(|call| call.actions.contains(Actions::GROWS))
            {
                found.extend(self.path(call.target).class());
            } else if let Some(call) =
                self.modelled(event).filter(|call| call.actions.contains(Actions::FILLS))
            {
                found.extend(self.path(call.target).collection().and_then(Path::class));
            } else if let Some(callee) = self
                .callee(event)
                .filter(|_| depth > 0)
                .and_then(|(id, _)| self.analysis.function(id))
            {
                let param = callee
                    .values
                    .iter()
                    .position(|value| value.kind == ValueKind::Param(position as u32));
                found.extend(
                    param
                        .into_iter()
                        .flat_map(|param| callee.collections_given(ValueId::new(param), depth - 1)),
                );
            }
        }
        if depth > 0 && self.returns().any(|(_, result)| is_it(&result)) {
            for (caller, call) in self.analysis.callers(self.id).take(8) {
                if let EventKind::Call { result, .. } = caller.events[call].kind {
                    found.extend(caller.collections_given(result, depth - 1));
                }
            }
        }
        found
    }
}
