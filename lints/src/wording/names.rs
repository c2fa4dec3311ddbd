//! Calls a path what the user calls it.

use sharecheck_analyzer::flow::{EventId, GuardId, Path, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::syntax::{ExprId, ExprKind};

/// A longer name loses its middle.
const LONGEST_NAME: usize = 40;

/// A variable, and how many steps of a path it stands for.
#[derive(Clone, Copy, Default)]
struct Start {
    name: &'static str,
    steps: usize,
}

/// Such as `self.peers` or `peer.queue`. It names the original, never a clone of it.
pub fn describe(function: Func<'_>, path: Path) -> String {
    Namer { function, path: path.original(), site: None, is_lock: false }.name()
}

/// Like `describe`, but from the variable that this event's expression uses.
pub fn describe_at(function: Func<'_>, path: Path, event: EventId) -> String {
    let site = Some(function.events[event].expr);
    Namer { function, path: path.original(), site, is_lock: false }.name()
}

/// As the expression that takes the guard has it.
pub fn describe_lock(function: Func<'_>, guard: GuardId) -> String {
    let guard = &function.guards[guard];
    Namer { function, path: guard.lock.original(), site: Some(guard.expr), is_lock: true }.name()
}

/// The lock that an effect takes, as the expression that leads to it has it.
pub fn describe_taken(function: Func<'_>, effect: Effect) -> String {
    let site = Some(function.events[effect.event].expr);
    Namer { function, path: effect.path.original(), site, is_lock: true }.name()
}

/// The whole path from its root, as `self.0.peers[..].queue`. Baselines store this for a local
/// lock, so a change makes accepted cycles new again.
pub fn spell_out(function: Func<'_>, path: Path) -> String {
    let path = path.original();
    let start = root_name(function, path).unwrap_or_default();
    let mut text = start.name.to_owned();
    for &step in &path.steps[start.steps..] {
        let follows_position = text.rsplit('.').next().is_some_and(is_position);
        match step.name(function.defs) {
            Some(name) if is_position(&name) && follows_position => {}
            Some(name) if text.is_empty() => text += &name,
            Some(name) => text += &format!(".{name}"),
            None if matches!(step, Step::Element(_)) && !text.is_empty() => text += "[..]",
            None => {}
        }
    }
    if text.is_empty() { nameless(function, path) } else { text }
}

/// Whether a field's name is its position, as in a tuple.
pub fn is_position(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

struct Namer<'a> {
    function: Func<'a>,
    path: Path,
    site: Option<ExprId>,
    is_lock: bool,
}

impl Namer<'_> {
    fn name(&self) -> String {
        let start = self.variable_at_site().or_else(|| self.variable_elsewhere());
        if start.is_none()
            && let Some(path) = self.through_literal_at_site()
        {
            return Self { path, ..*self }.name();
        }
        let mut parts = Vec::from_iter(start.map(|start| start.name.to_owned()));
        for index in start.unwrap_or_default().steps..self.path.steps.len() {
            let step = self.path.steps[index];
            match (step.name(self.function.defs), parts.last_mut()) {
                (Some(name), None) if is_position(&name) => {
                    let owner = step.field_id().map(|field| self.function.defs.owner_of(field));
                    parts.extend(owner.map(|owner| owner.syntax.name.to_string()));
                    if !self.is_unwritten_newtype(index) {
                        parts.push(name.to_string());
                    }
                }
                (Some(_), _) if self.is_unwritten_newtype(index) => {}
                (Some(name), Some(_))
                    if step.field_id().is_none() && names::WHOLE_VIEWS.contains(&name) => {}
                (Some(name), _) => parts.push(name.to_string()),
                (None, Some(last)) if matches!(step, Step::Element(_)) => *last += "[..]",
                (None, _) => {}
            }
        }
        if parts.is_empty() { nameless(self.function, self.path) } else { shorten(&parts) }
    }

    /// What is made inside a struct literal has no variable of its own.
    fn through_literal_at_site(&self) -> Option<Path> {
        let function = self.function;
        let exprs = function.body.exprs_in(self.site?);
        let variables = exprs.filter(|(_, kind)| matches!(kind, ExprKind::Local(_)));
        let mut owners = variables.map(|(expr, _)| function.path(function.value_of(expr)));
        owners.find_map(|owner| function.through_literal(owner.original(), self.path))
    }

    fn variable_at_site(&self) -> Option<Start> {
        let exprs = self.function.body.exprs_in(self.site?);
        // A guard's name says less than the fields that lead to its lock.
        let is_plain = self.is_plain(self.path.steps) && self.path.is_outer();
        let starts = exprs.filter_map(|(expr, _)| self.start_at(expr));
        let starts = starts.filter(|&(_, value)| !(is_plain && self.is_guard(value)));
        starts.map(|(start, _)| start).max_by_key(|start| start.steps)
    }

    /// The root, unless a local spares the reader an element or a position on the way from there.
    fn variable_elsewhere(&self) -> Option<Start> {
        let root = root_name(self.function, self.path)?;
        if self.is_plain(&self.path.steps[root.steps..]) {
            return Some(root);
        }
        let is_clone =
            |value: ValueId| matches!(self.function.values[value].kind, ValueKind::Clone(_));
        let mut best = root;
        for (expr, _) in self.function.body.all_exprs() {
            if self.site.is_some_and(|site| expr > site) {
                break;
            }
            let Some((start, value)) = self.start_at(expr) else { continue };
            // Two loops over one collection have equal paths, and the site is in the later one.
            let is_nearer = self.site.is_some() && start.steps == best.steps;
            if (start.steps > best.steps || is_nearer)
                && !self.is_plain(&self.path.steps[..start.steps])
                && !self.function.sources(value).any(is_clone)
            {
                best = start;
            }
        }
        Some(best)
    }

    /// If the expression is a variable on the path, which does not swallow the last field's name.
    fn start_at(&self, expr: ExprId) -> Option<(Start, ValueId)> {
        let function = self.function;
        let ExprKind::Local(local) = function.body.kind(expr) else { return None };
        let value = function.value_of(expr);
        let own = function.path(value).original();
        if !self.path.starts_with(own) {
            return None;
        }
        let (covered, rest) = self.path.steps.split_at(own.steps.len());
        let last = covered.iter().rfind(|&&step| self.is_named(step) || self.is_unnamed(step));
        let names_the_end = last.is_some_and(|&step| self.is_better_named_by_local(step));
        if !rest.iter().any(|&step| self.is_named(step)) && (!names_the_end || self.is_guard(value))
        {
            return None;
        }
        let name = function.body.locals[*local].name.as_str();
        Some((Start { name, steps: covered.len() }, value))
    }

    /// `from` tells a lock from its neighbours, but data is better known as `self.rows[..]`.
    fn is_better_named_by_local(&self, last: Step) -> bool {
        let owner = last.field_id().map(|field| self.function.defs.owner_of(field));
        match last {
            _ if self.site.is_none() || self.is_named(last) => false,
            Step::Element(_) => self.is_lock,
            _ => owner.is_none_or(|owner| owner.syntax.is_enum),
        }
    }

    fn is_guard(&self, value: ValueId) -> bool {
        self.function.types.has_guard(self.function.ty(value))
    }

    fn is_named(&self, step: Step) -> bool {
        step.name(self.function.defs).is_some_and(|name| !is_position(&name))
    }

    /// An element, or a field that has only a position.
    fn is_unnamed(&self, step: Step) -> bool {
        matches!(step, Step::Element(_))
            || step.name(self.function.defs).is_some_and(|name| is_position(&name))
    }

    fn is_plain(&self, steps: &[Step]) -> bool {
        !steps.iter().any(|&step| self.is_unnamed(step))
    }

    /// The `.0` of a newtype that a `Deref` or a method goes through for the user.
    fn is_unwritten_newtype(&self, index: usize) -> bool {
        let (function, step) = (self.function, self.path.steps[index]);
        let Some(owner) = step.field_id().map(|field| function.defs.owner_of(field)) else {
            return false;
        };
        if self.is_named(step) || owner.syntax.is_enum || owner.fields.len() > 1 {
            return false;
        }
        // Without a site, the name would be that of the owner and not of its data.
        if self.site.is_none() && self.path.fields().count() == 1 {
            return false;
        }
        let field = self.path.prefix(index + 1);
        !function.body.exprs_in(self.site.unwrap_or(function.body.root)).any(|(expr, kind)| {
            matches!(kind, ExprKind::Field { .. })
                && function.path(function.value_of(expr)).original() == field
        })
    }
}

/// Keeps the variable, and the last two fields or the last one.
fn shorten(parts: &[String]) -> String {
    let fits = |text: &str| text.chars().count() <= LONGEST_NAME;
    let whole = parts.join(".");
    let [first, _, .., owner, last] = parts else { return whole };
    if fits(&whole) {
        return whole;
    }
    let with_owner = format!("{first}.….{owner}.{last}");
    if fits(&with_owner) { with_owner } else { format!("{first}.….{last}") }
}

fn nameless(function: Func<'_>, path: Path) -> String {
    match path.root {
        Root::Fresh(value) => function.source_text(function.value_span(value).range).to_owned(),
        _ => "_".to_owned(),
    }
}

/// The parameter, static or local that is nearest to the root of a path.
fn root_name(function: Func<'_>, path: Path) -> Option<Start> {
    match path.root {
        Root::Param(index) if let Some(local) = function.body.param_local(index) => {
            Some(Start { name: local.name.as_str(), steps: 0 })
        }
        Root::Static(id) => {
            Some(Start { name: function.defs.statics[id].syntax.name.as_str(), steps: 0 })
        }
        _ => (0..=path.steps.len()).find_map(|steps| {
            Some(Start { name: local_name(function, path.prefix(steps))?, steps })
        }),
    }
}

/// The local that a value was first named by.
fn local_name(function: Func<'_>, path: Path) -> Option<&'static str> {
    function.body.all_exprs().find_map(|(expr, kind)| match kind {
        ExprKind::Local(local) if function.path(function.value_of(expr)).original() == path => {
            Some(function.body.locals[*local].name.as_str())
        }
        _ => None,
    })
}
