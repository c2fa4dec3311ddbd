//! An optional field that can be `None` is unwrapped without a check.

mod adaptors;
mod additions;
mod callers;
mod calls;
mod cause;
mod checks;
mod claims;
mod construction;
mod dependence;
mod doubt;
mod evidence;
mod fix;
mod input;
mod loading;
mod objections;
mod place;
mod premise;
mod presumption;
mod proof;
mod provenance;
mod sender;
mod server;
mod source;
mod stand_ins;
mod stores;
mod survey;
mod syntax;
mod trace;
mod unwrap;
mod vetoes;

use rustc_hash::FxHashMap;
use sharecheck_analyzer::facts::concurrency::Concurrency;
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{ModelledCall, Step};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::project::{CrateKind, Package};

use self::evidence::{Basis, Evidence};
use self::fix::{Advice, Adviser};
use self::presumption::Weight;
use self::proof::Prover;
use self::survey::Survey;
use self::unwrap::Unwrap;
use crate::finding::{Finding, Label, Severity};
use crate::rule::{Check, Context, Rule};
use crate::veto::Candidate;
use crate::{naming, wording};

pub static RULE: Rule = Rule {
    name: "unchecked_optional",
    severity: Severity::Warning,
    summary: "an optional field that can be `None` is unwrapped without a check",
    finds: "An `unwrap` or `expect` of an optional field that no check of that same value proves \
        `Some`. The option is followed through `map` and `and_then`, locals and local collections. \
        One of these must show that it can be `None`:\n\n\
        - it comes from Kubernetes, OCI or protobuf data: custom resources too, out of an `Api`, \
        a list, a store, a watch or a reconciler's argument;\n\
        - for `unwrap`: it comes from deserialized input that the program parses, wherever it \
        keeps it, or that the function takes as an argument other than `self`;\n\
        - a constructor copies it from such data, or from a map's entry for a fixed key;\n\
        - it is named `spec` or `*_spec`, or its type `*Spec`;\n\
        - a value with `None` there is stored in a collection whose elements reach the unwrap, \
        and which is locked, local, or a library's and not built whole by another type;\n\
        - the same function has treated it as optional, or checks it only on another value;\n\
        - a `stop`, `close` or the like takes it out of `&mut self`, so that a second call \
        panics.\n\n\
        With `--pedantic`:\n\n\
        - input for whose lack another function fails that may be a validator (by its name, or \
        since it returns the input, or returns and changes nothing), if the unwrap depends \
        on another field, a type keeps the input, the program also builds such values, or the \
        validator runs after a parser and no unchecked way from one is in view. A handler's own \
        argument is exempt;\n\
        - input in a `match` on another of its fields, an argument of a type that the program \
        also keeps, sets and saves, and a Kubernetes or OCI object that is only unwrapped once on \
        the way from `main`, unless the function tests it. What no function fails for is a \
        default finding even so if the program builds it without the field, tells serde that it \
        may be left out, or does without it elsewhere;\n\
        - parsed input under a comparison of another of its fields with a string or a variant;\n\
        - what a server always sends of a built-in kind, such as the `spec` and `status` of a \
        fetched pod, unless the function treats it as optional;\n\
        - the fields of a `spec` that the program applies itself;\n\
        - the labels of an object that was asked for by label, an object that is asked for by one \
        of the program's constants, and a lone `ObjectReference`;\n\
        - a field of a custom resource that the controller fills in;\n\
        - a protobuf message that is no client's request, unless the program is seen to decode it, \
        builds no such messages itself, and uses a bare `unwrap`;\n\
        - the request of a gRPC method that the workspace also calls, with a request of its own \
        that has the field;\n\
        - a struct that stands in several places of the replies of an HTTP server;\n\
        - a protobuf message in `self`, if only a library's users could bring one from outside;\n\
        - the argument of `From`, or of another outside trait's method that returns no `Result`, \
        if the program also builds and serializes that type;\n\
        - an argument whose type derives `Deserialize` only under a `cfg_attr`;\n\
        - the outer layer of a deserialized `Option<Option<T>>`;\n\
        - a field that the function treats as optional only afterwards, or in another branch;\n\
        - anything in a build script, in a package that only build scripts use, or in an \
        unpublished program named `…-gen` or `…-codegen`, where a panic is the usual way to \
        fail;\n\
        - a flag under a test of another one that has clap's `requires`;\n\
        - an unwrap in an unknown macro that is also given a test of the option, or after one \
        such as `fail!` in the branch for `None`;\n\
        - weak evidence under a condition that may stand in for a check;\n\
        - any other field that some constructor leaves `None`.",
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
    limits: "Checks are followed through callers, callees and constructors. These count too: a \
        `filter`, a `select!` precondition, a check under the same condition as the unwrap, and a \
        flag, variant or other option that the function sets only after a check, such as an \
        empty list of complaints. A call that is \
        out of view counts as a check if it gives a `bool` or is named like a validator. One that \
        sets the field only when a second source has it, such as the environment, does not. What a \
        server sets on every object, a type's own state, a file that is compiled in, and a field \
        to which serde or clap gives a value by default are left alone.\n\n\
        `--fix` writes `?` in a function that returns `Option`, if nothing has been changed by \
        then and `None` has no other meaning there or in a caller. `--unsafe-fixes` also returns \
        an error in the function's own style (`anyhow`, `eyre`, `tonic::Status`, `io::Error`, \
        `String`, `Box<dyn Error>`), skips the item of a loop, takes a missing list or map as \
        empty, or lets a test of missing data fail.",
    vetoes: &[
        &vetoes::ANOTHER_OPTION,
        &vetoes::GENERATED_GETTER,
        &vetoes::OBJECT_IDENTITY,
        &vetoes::IN_DROP_OR_POLL,
        &evidence::NO_EVIDENCE_OF_NONE,
        &objections::OWN_STATE,
        &objections::EXPECTED_IN_INPUT,
        &objections::SAVED_STATE,
        &objections::WRITTEN_BY_THE_PROGRAM,
        &loading::FILLED_ON_LOADING,
        &objections::ALL_OR_NONE,
        &checks::UNKNOWN_SOURCE,
        &checks::ONE_OF_SEVERAL_VALUES,
        &checks::BUILT_WITH_A_VALUE,
        &checks::RETURNED_WITH_A_VALUE,
        &checks::CHECKED_HERE,
        &checks::CHECKED_FOR_EVERY_ELEMENT,
        &checks::CHECKED_UNDER_THE_SAME_CONDITION,
        &callers::NO_CALLERS_IN_VIEW,
        &callers::CHECKED_BY_EVERY_CALLER,
        &construction::VALIDATED_ON_CONSTRUCTION,
    ],
    check: Check::Function(check),
};

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let survey = Survey::new(function);
    let mut prover = Prover::default();
    // One chain of unwraps is one hazard: it is reported at its start, and mended as a whole.
    let mut chains: Vec<(Unwrap<'_>, Evidence, Vec<Unwrap<'_>>)> = Vec::new();
    let mut chain_starts = FxHashMap::<_, usize>::default();
    for call in function.calls_that(Actions::UNWRAPS) {
        let candidate = context.candidate(function.call_span(call.event));
        let Some((unwrap, evidence)) =
            judge_call(&context.facts.concurrency, candidate, &survey, call, &mut prover)
        else {
            continue;
        };
        let chain = function.sources(call.target).find_map(|source| chain_starts.get(&source));
        match chain.filter(|&&chain| !is_on_items_of(chains[chain].0, unwrap)) {
            Some(_) if !evidence.is_full() => {}
            Some(&chain) => chains[chain].2.push(unwrap),
            None => {
                if evidence.is_full() {
                    chain_starts.insert(call.target, chains.len());
                }
                chains.push((unwrap, evidence, Vec::new()));
            }
        }
    }
    let adviser = Adviser::new(function);
    for (unwrap, evidence, later) in chains {
        findings.push(report(context, unwrap, evidence, adviser.advise(unwrap, &later)));
    }
}

/// A pass over the items of a list is a hazard apart from that of the list.
fn is_on_items_of(list: Unwrap<'_>, later: Unwrap<'_>) -> bool {
    let Unwrap { function, call, .. } = later;
    let round = loops_around(function, call.event).next();
    round.is_some_and(|round| {
        let items = |it: Unwrap<'_>| {
            it.path.steps.iter().filter(|it| matches!(it, Step::Element(_))).count()
        };
        !function.is_in(list.call.event, round) && items(later) > items(list)
    })
}

/// The field to report, of those whose `None` would make a call panic.
fn judge_call<'a>(
    concurrency: &Concurrency,
    candidate: Candidate<'_>,
    survey: &'a Survey<'a>,
    call: ModelledCall<'a>,
    prover: &mut Prover<'a>,
) -> Option<(Unwrap<'a>, Evidence)> {
    let mut pedantic = None;
    for unwrap in Unwrap::all_at(survey, call, prover) {
        match judge(concurrency, candidate, unwrap, prover) {
            Some(evidence) if evidence.is_full() => return Some((unwrap, evidence)),
            Some(evidence) => pedantic = pedantic.or(Some((unwrap, evidence))),
            None => {}
        }
    }
    pedantic
}

/// The evidence that the field can be `None`, unless something speaks for the unwrap.
fn judge<'a>(
    concurrency: &Concurrency,
    candidate: Candidate<'_>,
    unwrap: Unwrap<'a>,
    prover: &mut Prover<'a>,
) -> Option<Evidence> {
    vetoes::rule_out_harmless_forms(candidate, unwrap)?;
    checks::rule_out_own_test(candidate, unwrap, prover)?;
    let evidence = evidence::find(candidate, unwrap, prover)?;
    let (place, event, trust) = (unwrap.place(), unwrap.call.event, evidence.basis.trust());
    checks::rule_out_checks(candidate, unwrap, prover, trust)?;
    if evidence.basis == Basis::SecondCall {
        return Some(evidence);
    }
    construction::rule_out_validation(candidate, unwrap, prover)?;
    callers::rule_out_checks_by_callers(concurrency, candidate, unwrap, prover, trust)?;
    candidate.unless(&checks::CHECKED_UNDER_THE_SAME_CONDITION, || {
        prover.holds_under_a_condition(place, event, |prover| {
            if prover.is_checked_on_every_path(place, event) {
                return true;
            }
            !prover.has_local_premise()
                && (callers::is_answered_for(prover, place, trust)
                    || matches!(evidence.basis, Basis::Traced(goal)
                        if evidence::trace(unwrap, prover, goal).is_none()))
        })
    })?;
    Some(evidence)
}

fn report(
    context: &Context<'_>,
    unwrap: Unwrap<'_>,
    evidence: Evidence,
    advice: Advice,
) -> Finding {
    let Unwrap { function, call, path, .. } = unwrap;
    let subject = match unwrap.finder() {
        Some(finder) => format!("the result of `{}`", finder.name()),
        None => format!("`{}`", wording::describe_at(function, path, call.event)),
    };
    let message = format!("{subject} is unwrapped unchecked, but {}", evidence.reason);
    let primary = Label::new(function.call_span(call.event), "panics when it is `None`");
    let Weight { is_pedantic, omission } = presumption::weigh(context, unwrap, &evidence);
    let is_pedantic = is_pedantic
        || stand_ins::is_tested_in_other_argument(unwrap)
        || stand_ins::is_demanded_by_other_flag(unwrap)
        || is_part_of_build(function);
    let method = function.called_name(call.event).unwrap_or_default();
    let declaration = (unwrap.declared_field())
        .map(|id| Label::new(function.defs.field_span(id), "declared optional here"));
    context
        .finding(function, message, primary)
        .caused_by(cause::of(unwrap, &evidence))
        .panics(true)
        .known_to_clippy_as(names::lints_for_unwrapping(method))
        .labels(declaration.filter(|it| omission.as_ref().is_none_or(|own| own.span != it.span)))
        .labels(omission)
        .labels(evidence.label)
        .help(advice.help)
        .suggest(advice.suggestion)
        .pedantic(is_pedantic)
}

/// Such code runs on input that its authors have pinned, and a panic is its usual way to fail.
fn is_part_of_build(function: Func<'_>) -> bool {
    let workspace = function.defs.workspace;
    let krate = &workspace.crates[function.defs.crate_of(function.id)];
    krate.kind == CrateKind::BuildScript
        || krate.package.is_some_and(|id| {
            let Package { name, purpose, .. } = &workspace.packages[id];
            match purpose.dependants.as_slice() {
                [] => purpose.is_program && purpose.is_unpublished && naming::GENERATOR.end(name),
                all => !purpose.is_program && all.iter().all(|it| it.is_for_build),
            }
        })
}
