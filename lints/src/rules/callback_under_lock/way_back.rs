//! The evidence that supplied code can come back for the lock.

use sharecheck_analyzer::defs::AdtId;
use sharecheck_analyzer::facts::concurrency::{Access, has_one_owner};
use sharecheck_analyzer::facts::supplied::Supplied;
use sharecheck_analyzer::facts::waits::Need;
use sharecheck_analyzer::flow::{EventId, EventKind, Life};
use sharecheck_analyzer::models::Mode;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::Visibility;
use sharecheck_analyzer::types::{Head, Ty};

use super::{Callback, arguments, destructors};
use crate::naming;
use crate::rule::Context;

#[derive(Clone, Copy)]
pub struct WayBack<'a> {
    pub sign: Sign<'a>,
    /// A public function that takes the lock.
    pub entry: Need<'a>,
}

#[derive(Clone, Copy)]
pub enum Sign<'a> {
    HandedTheOwner,
    GivenOnlyCopies,
    /// The same call, made after the guard has ended.
    ReleasedElsewhere(Func<'a>, EventId),
    CapturedHandle,
}

pub fn find<'a>(context: &Context<'a>, callback: Callback<'a>) -> Option<WayBack<'a>> {
    let Callback { function, event, held, code, .. } = callback;
    if code.what == Supplied::Destructor {
        let entry = destructors::locking_handle(context, callback)?;
        return Some(WayBack { sign: Sign::CapturedHandle, entry });
    }
    // A helper that runs a closure under its own guard answers for that itself.
    if held.life == Life::Helper || !is_left_to_users(callback) {
        return None;
    }
    let access = Access::new(function, event, callback.lock.guard.lock);
    let is_handed_over =
        || arguments::handed_over(callback).any(|(_, it)| it.root == access.data.root);
    if context.facts.concurrency.alone(access).is_some() && !is_handed_over() {
        return None;
    }
    if let Some(entry) = method_of_argument(context, callback) {
        return Some(WayBack { sign: Sign::HandedTheOwner, entry });
    }
    // Whoever passes a closure to one call sees that it runs within that call.
    let is_for_one_call = code.what == Supplied::Argument && function.runs_inline(event);
    // Under a read, only a callback that writes would hang.
    let is_read = callback.lock.guard.mode == Mode::Read;
    if is_for_one_call
        || is_read
        || !is_near(callback)
        || arguments::lend_data(callback)
        || !only_tells(callback)
    {
        return None;
    }
    let owner = function.types.self_adt(function.id);
    let sign = released_elsewhere(context, callback, owner)
        .or_else(|| arguments::are_only_copies(callback).then_some(Sign::GivenOnlyCopies))?;
    let entry = owner.and_then(|owner| public_method(context, callback, owner));
    let entry = entry.or_else(|| public_user(callback))?;
    (!is_borrowed_exclusively(callback, entry.function)).then_some(WayBack { sign, entry })
}

/// Whether the call has the only value with this lock as `&mut self`, and `entry` is its method.
fn is_borrowed_exclusively(
    Callback { function, event, lock, .. }: Callback<'_>,
    entry: Func<'_>,
) -> bool {
    let types = function.types;
    function.is_self(lock.guard.lock.root)
        && function.runs_inline(event)
        && function.params()[0].head() == (Head::Ref { mutable: true })
        && !types.is_clone(function.params()[0].without_refs())
        && has_one_owner(function, lock.guard.lock.steps)
        && types.self_adt(entry.id) == types.self_adt(function.id)
}

/// Whether the function calls the code itself, or through one helper of its own type.
fn is_near(callback: Callback<'_>) -> bool {
    let (types, (caller, _)) = (callback.function.types, arguments::call_site(callback));
    callback.code.way.len() <= 2
        && types.self_adt(caller.id) == types.self_adt(callback.function.id)
}

/// A trait that the project implements itself, and does not name for listening, is how its own
/// parts talk to one another.
fn is_left_to_users(callback: Callback<'_>) -> bool {
    let (function, event) = arguments::call_site(callback);
    let Some((method, _)) = function.callee(event) else { return true };
    let defs = function.defs;
    defs.trait_of(method).is_some_and(|id| defs.traits[id].impls.is_empty())
        || defs.trait_name(method).is_some_and(|it| naming::LISTENING.end(&it))
}

/// A call that gives a result is part of the work that the lock protects, like that of a clock.
fn only_tells(callback: Callback<'_>) -> bool {
    let (function, event) = arguments::call_site(callback);
    let callable = match (function.callee(event), function.events[event].kind) {
        (Some((method, _)), _) => return function.types.signature(method).output == Ty::UNIT,
        (_, EventKind::Invoke { param, .. }) => function.params()[param as usize],
        _ => function.ty(function.arguments(event)[0]),
    };
    callable.core().through_bound().args().last() == Some(&Ty::UNIT)
}

/// Code that gives no future cannot wait for an `async` function.
fn can_call(callback: Callback<'_>, entry: Func<'_>) -> bool {
    let (function, event) = arguments::call_site(callback);
    let method = function.callee(event).map(|(id, _)| function.defs.functions[id].syntax);
    let is_async_callback = method.is_some_and(|it| it.is_async);
    !entry.syntax.is_async || is_async_callback || !only_tells(callback)
}

/// A public method that takes the lock, preferably not the one that is running.
fn public_method<'a>(
    context: &Context<'a>,
    callback: Callback<'a>,
    owner: AdtId,
) -> Option<Need<'a>> {
    if callback.function.defs.adts[owner].visibility != Visibility::Public {
        return None;
    }
    let methods = context.facts.supplied.public_methods(context.facts.program, owner);
    let needs = methods
        .filter(|&method| can_call(callback, method))
        .filter_map(|method| callback.lock.needed_by(method));
    needs.min_by_key(|need| (need.function.id == callback.function.id, need.effect.next.is_some()))
}

/// Any other public function that takes the lock, such as a method of a handle.
fn public_user(callback @ Callback { function, lock, .. }: Callback<'_>) -> Option<Need<'_>> {
    let users = lock.concurrency.certain_users(function, lock.guard.lock);
    let functions = users.iter().filter_map(|user| function.program.function(user.site.function));
    let others =
        functions.filter(|it| it.id != function.id && it.syntax.visibility == Visibility::Public);
    others.filter(|&it| can_call(callback, it)).find_map(|it| lock.needed_by(it))
}

/// Of the lock's owner, or of a handle of another type that was made for the call.
fn method_of_argument<'a>(context: &Context<'a>, callback: Callback<'a>) -> Option<Need<'a>> {
    let (types, lock) = (callback.function.types, callback.lock.guard.lock);
    arguments::handed_over(callback).find_map(|(ty, path)| {
        let is_new_handle = !path.is_outer() && types.has_handle(ty.core()) && is_near(callback);
        if !lock.starts_with(path.original()) && !is_new_handle {
            return None;
        }
        public_method(context, callback, ty.core().adt()?)
    })
}

/// A call of the same code after a guard of the same lock has ended, here or in a sibling method.
fn released_elsewhere<'a>(
    context: &Context<'a>,
    callback: Callback<'a>,
    owner: Option<AdtId>,
) -> Option<Sign<'a>> {
    let (supplied, lock) = (&context.facts.supplied, callback.lock);
    let method = |function: Func<'_>, event| function.callee(event).map(|(id, _)| id);
    let (caller, call) = arguments::call_site(callback);
    let is_same_call = |function: Func<'_>, event: EventId| {
        supplied.at(function, event).iter().any(|other| {
            let (inner, event) =
                function.program.visit(&other.way).last().unwrap_or((function, event));
            other.subject == callback.code.subject && method(inner, event) == method(caller, call)
        })
    };
    let is_released_at = |function: Func<'_>, event: EventId| {
        let holds_it = |event: EventId| {
            function
                .held(event)
                .iter()
                .any(|held| function.guards[held.guard].lock == lock.guard.lock)
        };
        // Only a call that comes straight after the release shows that the guard was ended for it.
        let ends_search = |it: &EventId| holds_it(*it) || function.callee(*it).is_some();
        !holds_it(event) && function.dominators(event).find(ends_search).is_some_and(holds_it)
    };
    let siblings =
        owner.into_iter().flat_map(|it| supplied.public_methods(context.facts.program, it));
    std::iter::once(callback.function).chain(siblings).find_map(|function| {
        let mut events = function.flow.live_events().map(|(event, _)| event);
        let event =
            events.find(|&it| is_released_at(function, it) && is_same_call(function, it))?;
        Some(Sign::ReleasedElsewhere(function, event))
    })
}
