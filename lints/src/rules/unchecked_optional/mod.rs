//! An optional field that can be `None` is unwrapped without a check.

mod callers;
mod calls;
mod checks;
mod claims;
mod construction;
mod dependence;
mod doubt;
mod evidence;
mod fix;
mod input;
mod objections;
mod place;
mod proof;
mod recursion;
mod source;
mod stored;
mod survey;
mod syntax;
mod unwrap;
mod vetoes;

use rustc_hash::FxHashMap;
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;

use self::evidence::Evidence;
use self::fix::{Advice, Adviser};
use self::proof::Prover;
use self::survey::Survey;
use self::unwrap::Unwrap;
use crate::finding::{Finding, Label, Severity};
use crate::rule::{Check, Context, Rule};
use crate::veto::Candidate;
use crate::wording;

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
        With `--pedantic`: a protobuf message that the program keeps or builds itself, and any \
        other field that some constructor leaves `None`.",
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
    limits: "Checks are followed through callers and callees, and a check that is out of view \
        counts as made. An object's `name`, `namespace`, `uid` and `generation`, and a type's own \
        state, are left alone.\n\n\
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
        &objections::UNDER_A_FLAG,
        &objections::UNDER_A_TEST_OF_A_SIBLING,
        &checks::UNKNOWN_SOURCE,
        &checks::ONE_OF_SEVERAL_VALUES,
        &checks::BUILT_WITH_A_VALUE,
        &checks::RETURNED_WITH_A_VALUE,
        &checks::CHECKED_HERE,
        &checks::CHECKED_FOR_EVERY_ELEMENT,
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
        let Some(unwrap) = Unwrap::of_field(&survey, call) else { continue };
        let candidate = context.candidate(function.call_span(call.event));
        let Some(evidence) = judge(candidate, unwrap, &mut prover) else { continue };
        match function.sources(call.target).find_map(|source| chain_starts.get(&source)) {
            Some(_) if evidence.is_pedantic => {}
            Some(&chain) => chains[chain].2.push(unwrap),
            None => {
                if !evidence.is_pedantic {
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

/// The evidence that the field can be `None`, unless something speaks for the unwrap.
fn judge<'a>(
    candidate: Candidate<'_>,
    unwrap: Unwrap<'a>,
    prover: &mut Prover<'a>,
) -> Option<Evidence> {
    vetoes::rule_out_harmless_forms(candidate, unwrap)?;
    checks::rule_out_own_test(candidate, unwrap, prover)?;
    let evidence = evidence::find(candidate, unwrap)?;
    checks::rule_out_checks(candidate, unwrap, prover)?;
    construction::rule_out_validation(candidate, unwrap, prover)?;
    callers::rule_out_checks_by_callers(candidate, unwrap, prover)?;
    Some(evidence)
}

fn report(
    context: &Context<'_>,
    unwrap: Unwrap<'_>,
    evidence: Evidence,
    advice: Advice,
) -> Finding {
    let Unwrap { function, call, path, .. } = unwrap;
    let field = wording::describe(function, path);
    let message = format!("`{field}` is unwrapped unchecked, but {}", evidence.reason);
    let primary = Label::new(function.call_span(call.event), "panics when it is `None`");
    let method = function.called_name(call.event).unwrap_or_default();
    let declaration = (unwrap.declared_field())
        .map(|id| Label::new(function.defs.field_span(id), "declared optional here"));
    context
        .finding(function, message, primary)
        .panics(true)
        .known_to_clippy_as(names::lints_for_unwrapping(method))
        .labels(declaration)
        .labels(evidence.label)
        .help(advice.help)
        .suggest(advice.suggestion)
        .pedantic(evidence.is_pedantic)
}
