use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Label, Severity};
use sharecheck_analyzer::flow::{ModelledCall, Path, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, Origin};
use sharecheck_analyzer::words::{ends_with_word, is_one_of, starts_with_word};

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "unchecked_optional",
    severity: Severity::Warning,
    summary: "an optional field that can be `None` is unwrapped without a check",
    finds: "An `unwrap` or `expect` of an optional field that no check of that same value proves \
        `Some`, when one of these shows that it can be `None`:\n\n\
        - it comes from Kubernetes, OCI or protobuf data, or (for `unwrap`) from deserialized \
        input that a public function takes, or that this one parses;\n\
        - it is named `spec` or `*_spec`, or its type `*Spec`;\n\
        - a value with `None` there is stored in a collection whose elements reach the unwrap;\n\
        - the same function treats it as optional, or checks it only on another value.\n\n\
        With `--pedantic`: a protobuf message that the program keeps or builds itself, and any other field that some constructor leaves `None`.",
    why: "Whoever sends the data decides whether the field is there. One object without it panics \
        the thread, and in a controller it does so again after every restart.",
    bad: "pub struct VolumeSpec {
    pub driver: String,
}

pub struct Volume {
    pub spec: Option<VolumeSpec>,
}

pub fn driver(volume: &Volume) -> Option<String> {
    Some(volume.spec.as_ref().unwrap().driver.clone())
}
",
    good: "pub struct VolumeSpec {
    pub driver: String,
}

pub struct Volume {
    pub spec: Option<VolumeSpec>,
}

pub fn driver(volume: &Volume) -> Option<String> {
    Some(volume.spec.as_ref()?.driver.clone())
}
",
    limits: "Checks are followed three calls up and down, and a check that is out of view counts as \
        made. An object's `name`, `namespace` and `uid`, and a type's own state, are left alone. \
        `--fix` writes `?` in a function that returns `Option`.",
};

/// Why the field can be `None`.
struct Evidence {
    reason: String,
    labels: Vec<Label>,
    pedantic: bool,
}

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    let mut reported: Vec<ValueId> = Vec::new();
    for unwrap in function.calls_that(Actions::UNWRAPS) {
        let Some(path) = function.optional_field(unwrap.target) else { continue };
        // One chain of unwraps is one hazard.
        if function.sources(unwrap.target).any(|source| reported.contains(&source))
            || is_always_set(function, path)
        {
            continue;
        }
        let Some(evidence) =
            evidence(function, unwrap, path).filter(|_| !function.is_checked(unwrap.event, path))
        else {
            continue;
        };
        reported.extend((!evidence.pedantic).then_some(unwrap.target));
        let message = format!(
            "`{}` is unwrapped unchecked, but {}",
            function.describe(path),
            evidence.reason
        );
        let (help, suggestion) = function.instead_of_unwrap(unwrap, path);
        let finding = RULE.finding(
            function,
            message,
            function.call_span(unwrap.event),
            "panics when it is `None`",
        );
        findings.push(
            finding
                .labels(evidence.labels)
                .help(help)
                .suggest(suggestion)
                .pedantic(evidence.pedantic),
        );
    }
}

/// An object's identity, or a state that its own type manages.
fn is_always_set(function: Func<'_>, path: Path) -> bool {
    let mut names = path.steps.iter().rev().filter_map(|step| function.program.step_name(*step));
    let (last, owner) = (names.next(), names.next());
    let is_identity = last.is_some_and(|name| is_one_of(&name, "name namespace uid"))
        && (owner.is_some_and(|name| name == "metadata") || function.is_object_identity(path));
    is_identity || function.is_self(path.root) && starts_with_word(function.name(), "drop poll")
}

fn evidence(function: Func<'_>, unwrap: ModelledCall<'_>, path: Path) -> Option<Evidence> {
    let program = function.program;
    let field = match path.steps.last() {
        Some(Step::Field { id, .. }) => Some(*id),
        _ => None,
    };
    let declared = || {
        field.map(|id| Label {
            span: program.field_span(id),
            message: "declared optional here".to_owned(),
        })
    };
    let found = |reason: &str, extra: Option<Label>| {
        Some(Evidence {
            reason: reason.to_owned(),
            labels: declared().into_iter().chain(extra).collect(),
            pedantic: false,
        })
    };
    let entry = || function.entry_label(path, "the value comes in here");
    if let Some(origin) = function.outside_origin(unwrap.target) {
        let reason = match origin {
            Origin::Kubernetes => "a Kubernetes object may lack it",
            Origin::Oci => "an OCI document may lack it",
            Origin::Protobuf => "a protobuf message may lack it",
            Origin::Declared => "data from outside may lack it",
        };
        let pedantic = origin == Origin::Protobuf && !function.is_incoming(path);
        return found(reason, entry()).map(|evidence| Evidence { pedantic, ..evidence });
    }
    if unwrap.name == "unwrap" && field.is_some() && function.is_raw_input(unwrap.event, path) {
        return found("the deserialized input may lack it", entry());
    }
    if let Some(stored) = field.and_then(|id| function.stored_without(id, path)) {
        return found("a value without it is stored", Some(stored));
    }
    if function.is_self(path.root) && function.is_own_state(path) {
        return None;
    }
    let payload = function.ty(unwrap.target).core();
    let is_spec = path
        .steps
        .last()
        .and_then(|step| program.step_name(*step))
        .is_some_and(|name| ends_with_word(&name, "spec"))
        || program.type_name(payload).is_some_and(|name| name.ends_with("Spec"));
    if is_spec && (field.is_some() || function.ty(unwrap.target).class() == Class::Option) {
        return found("a spec may be missing", entry());
    }
    if let Some((test, tested)) = function.doubt_about(unwrap.event, path) {
        let (reason, message) = match tested == path {
            true => ("this function treats it as optional", "it can be `None` here".to_owned()),
            false => (
                "the check is on another value",
                format!("this checks `{}`", function.describe(tested)),
            ),
        };
        return found(reason, Some(Label { span: function.value_span(test), message }));
    }
    let mut stored = function.analysis.stored_values(field?);
    let (maker, _, none) =
        stored.find(|(maker, _, value)| maker.values[*value].kind == ValueKind::Failure)?;
    let unset = Label {
        span: maker.value_span(none),
        message: format!("`{}` leaves it `None`", maker.name()),
    };
    found("some path leaves it `None`", Some(unset))
        .map(|evidence| Evidence { pedantic: true, ..evidence })
}
