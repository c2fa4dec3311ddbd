//! Rewrites that remove a hazard, and the conditions under which each is known to compile.

use quote::{format_ident, quote};

use crate::finding::{Edit, Suggestion};
use crate::flow::{EventId, GuardId, ModelledCall, Path, RegionId, Step, ValueId};
use crate::models::{Class, LockKind, Origin, Term};
use crate::program::Program;
use crate::source::Range;
use crate::syntax::{ExprId, ExprKind};
use crate::ty::{Head, Ty};
use crate::words::is_one_of;
use crate::{Func, Symbol};

impl Func<'_> {
    /// Turns `let mut g = lock` into `let mut g = lock.clone()`.
    pub fn work_on_copy(self, guard: GuardId) -> Option<Suggestion> {
        let is_guard = |value: ValueId| {
            self.values[value].guard == Some(guard) && self.ty(value).class().is_guard()
        };
        let binding = self.bindings.iter().find(|binding| is_guard(binding.value))?;
        let data = self.ty(binding.value).arg(0);
        let uses = self
            .exprs()
            .filter(|(_, kind)| matches!(kind, ExprKind::Local(local) if *local == binding.local));
        // A guard and a collection take the same methods and borrows, but dereference differently.
        let works_on_copy = |expr: ExprId| match self.exprs_around(expr).next() {
            Some((_, ExprKind::Method(call))) => {
                call.receiver == expr
                    && !call.name.starts_with("deref")
                    && !call.name.starts_with("into_")
            }
            Some((_, ExprKind::Index { base, .. })) => *base == expr,
            Some((borrow, ExprKind::Borrow { .. })) => self.is_passed_as_collection(borrow),
            _ => false,
        };
        let lock = self.guards[guard].lock;
        let locks_again = self
            .effects()
            .any(|effect| effect.path == lock && effect.event != self.guards[guard].event);
        let is_alias_returned = self.interface.result.is_some_and(|path| {
            lock.starts_with(path) || path.starts_with(lock) && !path.is_copy()
        });
        let safe = !binding.annotated
            && data.class().is_collection()
            && self.is_clone(data)
            && !locks_again
            && !is_alias_returned
            && uses.into_iter().all(|(expr, _)| works_on_copy(expr));
        let copy = format!("{}.clone()", self.as_receiver(binding.initializer));
        Some(Suggestion::new(vec![self.replace(self.range(binding.initializer), copy)], safe))
    }

    /// Removes the `mut` of a local whose only change is about to become a read.
    pub fn drop_needless_mut(self, change: ExprId) -> Option<Edit> {
        let ExprKind::Local(local) = *self.kind(change) else { return None };
        let reads = self.exprs().filter_map(|(expr, _)| self.method(expr)).filter(|call| {
            matches!(self.kind(call.receiver), ExprKind::Local(other) if *other == local)
                && is_one_of(&call.name, "len is_empty iter contains first last get")
        });
        let changes = self.body.locals[local].uses as usize - reads.count();
        let local = Some(&self.body.locals[local]).filter(|local| local.mutable && changes == 1)?;
        let keyword = Range {
            start: local.range.start.checked_sub("mut ".len() as u32)?,
            end: local.range.start,
        };
        (self.source_text(keyword) == "mut ").then(|| self.replace(keyword, ""))
    }

    /// The collection in a written type such as `Arc<Mutex<Vec<u8>>>`, or else a rendering of it.
    pub fn collection_text(self, written: Range, collection: Ty) -> Option<String> {
        let mut text = self.source_text(written);
        let mut ty = self.output();
        while ty != collection && !ty.args().is_empty() {
            let inner = if ty.is_ref() {
                Some(text)
            } else {
                text.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'))
            };
            let Some(inner) = inner else { break };
            text = inner
                .split_once(',')
                .filter(|(first, _)| first.starts_with('\''))
                .map_or(inner, |(_, rest)| rest)
                .trim();
            ty = ty.arg(0);
        }
        let is_spelled_out = ty == collection && ty != self.output() && text.contains('<');
        is_spelled_out.then(|| text.to_owned()).or_else(|| self.program.render(collection))
    }

    fn is_passed_as_collection(self, borrow: ExprId) -> bool {
        self.live_events().any(|(event, _)| {
            let Some((callee, args)) = self.callee(event) else { return false };
            let param = args
                .iter()
                .position(|&arg| arg == self.value_of(borrow))
                .and_then(|index| self.program.signature(callee).params.get(index));
            param.is_some_and(|ty| ty.is_ref() && ty.arg(0).class().is_collection())
        })
    }

    /// Turns clones of one value into one evaluation for each element.
    pub fn build_each_anew(self, repetition: ExprId) -> Option<Suggestion> {
        let (element, edits) = match self.kind(repetition) {
            ExprKind::Repeat { value, count, .. } => {
                let chain = format!(
                    "(0..{}).map(|_| {}).collect::<Vec<_>>()",
                    self.as_receiver(*count),
                    self.text(*value)
                );
                (*value, vec![self.replace(self.range(repetition), chain)])
            }
            ExprKind::Method(call) => {
                let value = *call.args.last()?;
                (
                    value,
                    vec![
                        self.replace(call.name_range, "resize_with"),
                        self.replace(self.range(value).at_start(), "|| "),
                    ],
                )
            }
            ExprKind::Call { callee, args } if args.len() == 1 => {
                let edits = vec![
                    self.replace(self.range(*callee), "std::iter::repeat_with"),
                    self.replace(self.range(args[0]).at_start(), "|| "),
                ];
                return Some(Suggestion::new(edits, false));
            }
            _ => return None,
        };
        // Evaluating it again must move nothing, jump nowhere, and have no effect of its own.
        let repeatable = self.exprs_in(element).all(|(expr, kind)| match kind {
            ExprKind::Local(_) => {
                matches!(self.ty(self.value_of(expr)).head(), Head::Number | Head::Bool)
            }
            ExprKind::Path(_)
            | ExprKind::Literal(_)
            | ExprKind::Call { .. }
            | ExprKind::Struct(_)
            | ExprKind::Tuple(_)
            | ExprKind::Repeat { .. } => true,
            ExprKind::Macro(call) => call.name == "vec",
            _ => false,
        });
        let loses_comment =
            self.text(repetition).contains("//") || self.text(repetition).contains("/*");
        Some(Suggestion::new(edits, repeatable && !loses_comment))
    }

    /// The advice that fits this function, in place of an `unwrap` or `expect`.
    pub fn instead_of_unwrap(
        self,
        unwrap: ModelledCall<'_>,
        path: Path,
    ) -> (&'static str, Option<Suggestion>) {
        let expr = self.events[unwrap.event].expr;
        let Some(call) = self.method(expr) else { return ("handle the `None`", None) };
        let before_name = self.source_text(Range {
            start: self.range(call.receiver).end,
            end: call.name_range.start,
        });
        let dot = self.range(call.receiver).end + before_name.rfind('.').unwrap_or(0) as u32;
        let blank = before_name.trim() == ".";
        let range = Range {
            start: if blank { self.range(call.receiver).end } else { dot },
            end: self.range(expr).end,
        };
        let in_body = self.frame(unwrap.event) == RegionId::BODY && self.runs_inline(unwrap.event);
        let field =
            path.steps.last().and_then(|step| self.program.step_name(*step)).unwrap_or_default();
        match self.output().class() {
            Class::Option if in_body => {
                let safe = self.is_plain_option(call.receiver, path)
                    && !self.source_text(range).contains("//");
                (
                    "return `None` with `?`",
                    Some(Suggestion::new(vec![self.replace(range, "?")], safe)),
                )
            }
            Class::Result if in_body => {
                let edit = self.replace(range, format!(".ok_or(/* no `{field}` */)?"));
                ("return an error with `ok_or`", Some(Suggestion::sketch(vec![edit])))
            }
            _ if in_body
                && self
                    .local_regions(unwrap.event)
                    .any(|(region, _)| self.loop_form(region).is_some()) =>
            {
                let skip = format!(
                    "let Some({field}) = {} else {{ continue }};",
                    self.text(call.receiver)
                );
                let edits = self.statement_around(expr).map(|statement| {
                    vec![
                        self.insert_before(statement, &skip),
                        self.replace(self.range(expr), field.as_str()),
                    ]
                });
                ("skip this item", edits.map(|edits| Suggestion::new(edits, false)))
            }
            _ if self.ty(unwrap.result).is_ref()
                || self
                    .method(call.receiver)
                    .is_some_and(|inner| inner.name.starts_with("as_")) =>
            {
                (
                    "handle the `None`, or return an `Option`",
                    Some(Suggestion::sketch(vec![
                        self.replace(range, format!(".unwrap_or(/* without `{field}` */)")),
                    ])),
                )
            }
            _ => (
                "use a default, or return an `Option`",
                Some(Suggestion::new(vec![self.replace(range, ".unwrap_or_default()")], false)),
            ),
        }
    }

    /// Whether `?` applies to an expression: it is a std `Option`, and not a reference to one.
    fn is_plain_option(self, expr: ExprId, path: Path) -> bool {
        let ty = self.ty(self.value_of(expr));
        let is_borrowed = self
            .method(expr)
            .is_some_and(|call| matches!(call.name.as_str(), "as_ref" | "as_mut" | "as_deref"));
        let is_std = match path.steps.last() {
            Some(Step::Field { id, .. }) => {
                !self.source_text(self.program.fields[*id].syntax.range).contains("Field<")
                    && self.outside_origin(self.value_of(expr)) != Some(Origin::Protobuf)
            }
            _ => false,
        };
        let is_field = |expr| matches!(self.kind(expr), ExprKind::Field { .. });
        let is_direct = is_field(expr)
            || self
                .method(expr)
                .is_some_and(|call| call.name == "clone" && is_field(call.receiver));
        is_borrowed
            || ty.class() == Class::Option && is_std
            || self.program.origin(ty) == Some(Origin::Kubernetes) && is_direct
    }

    /// Whether the guard is still needed is for the user to say, so this is only shown.
    pub fn drop_before(self, guard: Symbol, event: EventId) -> Option<Suggestion> {
        let expr = self.events[event].expr;
        let statement = self.statement_around(expr)?;
        let is_used_later = self.exprs().any(|(later, kind)| {
            matches!(kind, ExprKind::Local(local) if self.body.locals[*local].name == guard)
                && self.range(later).start >= statement.start
        });
        (!is_used_later).then(|| {
            Suggestion::new(vec![self.insert_before(statement, &format!("drop({guard});"))], false)
        })
    }

    pub fn lock_to_write(self, guard: GuardId) -> Option<Suggestion> {
        let call = self.method(self.guards[guard].expr).filter(|call| call.name == "read")?;
        Some(Suggestion::new(vec![self.replace(call.name_range, "write")], false))
    }

    /// The calls that give read access to the data of a lock of this type.
    pub fn reading_call(self, lock: Ty) -> Option<String> {
        let (Head::Model(family), Class::Lock(kind)) = (lock.head(), lock.class()) else {
            return None;
        };
        let method = |name: &str| {
            self.program.models.method(family, Symbol::from(name)).map(|row| (name.to_owned(), row))
        };
        let (name, row) = ["read", "borrow", "lock"].into_iter().find_map(method)?;
        let poisons = matches!(row.result, Some(Term::Wrap(..)));
        Some(format!(
            ".{name}(){}",
            if kind == LockKind::Async {
                ".await"
            } else if poisons {
                ".unwrap()"
            } else {
                ""
            }
        ))
    }
}

impl Program<'_> {
    /// A type that the source does not spell out, if every part of it is known exactly.
    fn render(&self, ty: Ty) -> Option<String> {
        Some(self.tokens(ty)?.to_string().replace(' ', "").replace(',', ", "))
    }

    fn tokens(&self, ty: Ty) -> Option<proc_macro2::TokenStream> {
        let name = match ty.head() {
            Head::Model(family) if family == self.known.string => "String",
            Head::Model(family) if family == self.known.vec => "Vec",
            Head::Bool => "bool",
            _ => self.type_name(ty)?.as_str(),
        };
        let name = format_ident!("{name}");
        let args = ty.args().iter().map(|arg| self.tokens(*arg)).collect::<Option<Vec<_>>>()?;
        Some(if args.is_empty() { quote!(#name) } else { quote!(#name<#(#args),*>) })
    }
}
