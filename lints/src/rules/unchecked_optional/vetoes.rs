//! Unwraps that are left alone for their form, whatever the rest of the program does.

use sharecheck_analyzer::models::{DataOrigin, names};

use super::unwrap::Unwrap;
use super::{adaptors, server};
use crate::naming;
use crate::veto::{Candidate, Veto};

pub fn rule_out_harmless_forms(candidate: Candidate<'_>, unwrap: Unwrap<'_>) -> Option<()> {
    candidate.unless(&ANOTHER_OPTION, || is_another_option(unwrap))?;
    candidate.unless(&GENERATED_GETTER, || is_generated_getter(unwrap))?;
    candidate.unless(&OBJECT_IDENTITY, || server::is_set_by_server(unwrap.survey, unwrap.path))?;
    candidate.unless(&IN_DROP_OR_POLL, || is_in_drop_or_poll(unwrap))
}

pub static ANOTHER_OPTION: Veto = Veto {
    name: "another_option",
    reason: "what is unwrapped is not the field, but an option that `max`, `or` or the like made",
    example: "use k8s_openapi::api::core::v1::ContainerStatus;

pub fn most_restarts(statuses: &[ContainerStatus]) -> i32 {
    statuses.iter().map(|status| status.restart_count).max().unwrap()
}
",
};

fn is_another_option(unwrap: Unwrap<'_>) -> bool {
    unwrap.option.is_some_and(|option| adaptors::is_wrapped_anew(unwrap.function, option))
}

pub static GENERATED_GETTER: Veto = Veto {
    name: "generated_getter",
    reason: "protobuf's `get_…` and `enum_value` give a default or a `Result`, never an option",
    example: "#[cfg(feature = \"protobuf\")]
pub fn kind(event: &envoy_types::Event) -> i32 {
    event.get_kind().unwrap()
}
",
};

fn is_generated_getter(unwrap: Unwrap<'_>) -> bool {
    let (function, Some(option)) = (unwrap.function, unwrap.option) else { return false };
    let is_getter = |name| names::PROTOBUF_GETTER_PREFIXES.has_prefix_of(name);
    function.types.data_origin(function.ty(option)) == Some(DataOrigin::Protobuf)
        && function.method_behind(option).is_some_and(|it| it != names::GET_REF && is_getter(it))
}

pub static OBJECT_IDENTITY: Veto = Veto {
    name: "object_identity",
    reason: "the server sets an object's name, namespace, uid, version and time of creation",
    example: "use k8s_openapi::api::core::v1::Pod;

pub fn name(pod: Pod) -> String {
    pod.metadata.name.unwrap()
}
",
};

pub static IN_DROP_OR_POLL: Veto = Veto {
    name: "in_drop_or_poll",
    reason: "in `drop` and `poll`, a type knows which of its own states it is in",
    example: "pub struct Mount {
    pub spec: Option<String>,
}

impl Drop for Mount {
    fn drop(&mut self) {
        println!(\"unmounted {}\", self.spec.as_ref().unwrap());
    }
}
",
};

fn is_in_drop_or_poll(unwrap: Unwrap<'_>) -> bool {
    unwrap.is_on_self() && naming::STEPPING_OWN_STATE.start(unwrap.function.name())
}
