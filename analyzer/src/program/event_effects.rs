//! The effects of one event.

use super::call_effects::Call;
use super::effect::{Effect, EffectKind, Effects};
use super::{Code, Site};
use crate::base::spend;
use crate::defs::FnId;
use crate::flow::{Callee, EventId, EventKind, Flow, Guard, ModelledCall, ValueId};
use crate::models::Actions;

/// Most events have none, and a pass over a body saves much by not asking those.
pub(super) fn may_have_effects(kind: EventKind) -> bool {
    match kind {
        EventKind::Call { callee: Callee::Modelled(_, actions), .. } => !actions.is_empty(),
        EventKind::Call { callee, .. } => !matches!(callee, Callee::Macro(_)),
        EventKind::Acquire(_) | EventKind::Assign { .. } | EventKind::Implied { .. } => true,
        _ => false,
    }
}

/// What an event does by itself or through its callee, in terms of its own body.
pub(super) fn effects_at<'s>(
    code: Code<'_>,
    site: Site,
    summary: &impl Fn(FnId) -> &'s [Effect],
) -> Effects {
    wanted_effects_at(code, site, summary, |_| true)
}

/// The effects of a plain call, apart from the first few of its callee's.
pub(super) fn further_effects_at<'s>(
    code: Code<'_>,
    site: Site,
    summary: &impl Fn(FnId) -> &'s [Effect],
    skipped: usize,
) -> Effects {
    let (mut effects, decided, passed) = Default::default();
    Call { code, site, summary, is_wanted: |_: &Effect| true, skipped, decided, passed }
        .add_effects(&mut effects);
    effects
}

/// Spares the work of putting a callee's other effects in terms of this body.
pub(super) fn wanted_effects_at<'s>(
    code: Code<'_>,
    site: Site,
    summary: &impl Fn(FnId) -> &'s [Effect],
    is_wanted: impl Fn(&Effect) -> bool,
) -> Effects {
    spend(4);
    let (flow, event) = (code.flow(site.function), site.event);
    let mut effects = Effects::new();
    match flow.events[event].kind {
        EventKind::Acquire(guard) => {
            let Guard { lock, kind, mode, key, tried, .. } = flow.guards[guard];
            effects.push(Effect::new(EffectKind::Acquire { kind, mode, key, tried }, lock, event));
        }
        EventKind::Assign { target, .. } => {
            effects.push(change(flow, event, Actions::WRITES, target))
        }
        EventKind::Call { .. } if let Some(call) = flow.modelled(event) => {
            add_modelled(flow, call, &mut effects)
        }
        EventKind::Call { .. } | EventKind::Implied { .. } => {
            let (decided, passed) = Default::default();
            Call { code, site, summary, is_wanted: &is_wanted, skipped: 0, decided, passed }
                .add_effects(&mut effects)
        }
        _ => {}
    }
    effects.retain(|effect| is_wanted(effect));
    effects
}

fn change(flow: &Flow, event: EventId, actions: Actions, target: ValueId) -> Effect {
    let kind = EffectKind::Change { actions, raw: flow.values[target].unbound };
    Effect::new(kind, flow.path(target), event)
}

fn add_modelled(flow: &Flow, call: ModelledCall<'_>, effects: &mut Effects) {
    let ModelledCall { event, actions, target, .. } = call;
    let changes =
        actions & (Actions::CHANGES | Actions::STORES | Actions::UPDATES | Actions::RESERVES);
    // `with_capacity` has no buffer to change.
    let is_constructor = actions == Actions::RESERVES && call.args.len() <= 1;
    if !changes.is_empty() && !is_constructor {
        effects.push(change(flow, event, changes, target));
    }
    if actions.contains(Actions::APPENDS)
        && let Some(&source) = call.args.get(1)
    {
        effects.push(change(flow, event, Actions::DRAINS | Actions::APPENDS, source));
    }
    if actions.contains(Actions::STORES) && flow.load_behind(event).is_some() {
        effects.push(Effect::new(EffectKind::SplitUpdate, flow.path(target), event));
    }
    if actions.intersects(Actions::ABORTS | Actions::JOINS) {
        effects.push(Effect::new(EffectKind::Stop, flow.path(target), event));
    }
}
