//! Calls that store their last argument under a lock of their own.

use super::accessors::Accessor;
use super::locked_access::{LockedAccess, entry_key};
use crate::flow::{EventId, EventKind, Key, ValueId, ValueKind};
use crate::models::Actions;
use crate::program::Func;

pub struct Setter<'a> {
    /// The function that takes the lock.
    pub function: Func<'a>,
    pub access: LockedAccess,
    /// For an insert into a map, in terms of the function that is called.
    pub key: Option<Key>,
    pub value: ValueId,
}

impl<'a> Setter<'a> {
    pub fn at(function: Func<'a>, call: EventId) -> Option<Self> {
        let args = function.arguments(call);
        let &value = args.last()?;
        let accessor = Accessor::behind(function, call)?;
        let access = LockedAccess::through_accessor(&accessor)?;
        let setter = accessor.function;
        let mut given = ValueKind::Param(args.len() as u32 - 1);
        for &(forwarder, call) in accessor.forwarders() {
            let is_given = |&arg: &ValueId| forwarder.values[arg].kind == given;
            given = ValueKind::Param(forwarder.arguments(call).iter().position(is_given)? as u32);
        }
        let is_given = |stored: ValueId| setter.values[stored].kind == given;
        for (event, details) in setter.live_events() {
            if let EventKind::Assign { value: stored, compound: false, .. } = details.kind
                && is_given(stored)
            {
                return Some(Self { function: setter, access, key: None, value });
            }
            if let Some(insert) = setter.modelled(event)
                && insert.actions.contains(Actions::REPLACES)
                && let [_, key, ..] = *insert.args
                && insert.args.last().copied().is_some_and(is_given)
            {
                let key = forwarded_key(&accessor, entry_key(setter, key))?;
                return Some(Self { function: setter, access, key: Some(key), value });
            }
        }
        None
    }
}

/// A setter's key in terms of the outermost forwarder, unless a forwarder chooses it by itself.
fn forwarded_key(setter: &Accessor<'_>, mut key: Key) -> Option<Key> {
    for &(forwarder, call) in setter.forwarders().iter().rev() {
        let Key::Param(index) = key else { break };
        key = entry_key(forwarder, *forwarder.arguments(call).get(index as usize)?);
        if matches!(key, Key::Value(_)) {
            return None;
        }
    }
    Some(key)
}
