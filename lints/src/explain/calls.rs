//! What the calls on a line resolve to.

use std::collections::BTreeSet;

use sharecheck_analyzer::base::{Range, Span};
use sharecheck_analyzer::flow::{CallTarget, EventKind, Resolution, Unresolved};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::ExprId;

use super::guards::{self, Lock};
use super::syntax::{self, Form, WrittenCall};

pub struct Call {
    /// As written, such as `lock`, `Arc::new` or `println!`.
    pub name: String,
    /// Written as `receiver.name()`.
    pub is_method: bool,
    pub target: Target,
    pub acquires: Vec<Lock>,
}

pub enum Target {
    /// One of the project's, with its qualified name and the place of that name.
    Function(String, Span),
    /// Of a trait's method or a stored closure: the functions behind it that bear on locks.
    Several(Vec<String>),
    /// Outside code that the tables describe.
    Modelled,
    Macro {
        is_modelled: bool,
    },
    /// A tuple struct or a variant.
    Constructor,
    /// A closure of this body, or one that is a parameter.
    Closure,
    /// The receiver has no such method in view, and the name is taken in its usual meaning.
    ByConvention,
    /// With the type of the receiver or before the `::`, if that is known.
    Unresolved(Unresolved, Option<String>),
    /// The model has no record of the call.
    NotEvaluated,
}

pub(super) fn written_on(function: Func<'_>, resolutions: &[Resolution], line: Range) -> Vec<Call> {
    let call = |written: WrittenCall| {
        // A closure has an entry for each of its runs, and one run may know more than another.
        let runs = resolutions.iter().filter(|resolution| resolution.expr == written.expr);
        let best = runs.min_by_key(|run| matches!(run.target, CallTarget::Unknown(_)));
        let reached = reached_by(function, written.expr);
        let target = match (best, written.form) {
            _ if !reached.is_empty() => Target::Several(reached),
            (Some(resolution), _) => target(function, resolution),
            (None, Form::Constructor) => Target::Constructor,
            (None, Form::BuiltInMacro) => Target::Macro { is_modelled: true },
            (None, Form::Method | Form::Other) => Target::NotEvaluated,
        };
        let is_method = matches!(written.form, Form::Method);
        Call {
            name: written.name,
            is_method,
            target,
            acquires: guards::taken_by(function, written.expr),
        }
    };
    syntax::calls_on(function, line).into_iter().map(call).collect()
}

/// Leaves out the function that the call names itself.
fn reached_by(function: Func<'_>, call: ExprId) -> Vec<String> {
    let events = function.live_events().filter(|(id, event)| {
        event.expr == call
            && matches!(event.kind, EventKind::Call { .. })
            && !function.is_plain_call(*id)
    });
    let effects = events.flat_map(|(event, _)| function.effects_at(event));
    let names = effects.filter_map(|it| Some(function.defs.qualified_name(it.next?.function)));
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

fn target(function: Func<'_>, resolution: &Resolution) -> Target {
    match resolution.target {
        CallTarget::Function(id) => {
            let callee = &function.defs.functions[id];
            let name = Span::new(callee.file, callee.syntax.name_range);
            Target::Function(function.defs.qualified_name(id), name)
        }
        CallTarget::Modelled => Target::Modelled,
        CallTarget::ByConvention => Target::ByConvention,
        CallTarget::Closure => Target::Closure,
        CallTarget::Macro { is_modelled } => Target::Macro { is_modelled },
        CallTarget::Unknown(reason) if resolution.receiver.is_unknown() => {
            Target::Unresolved(reason, None)
        }
        CallTarget::Unknown(reason) => {
            Target::Unresolved(reason, Some(function.types.display(resolution.receiver)))
        }
    }
}
