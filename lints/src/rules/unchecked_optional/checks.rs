//! What shows, within the function and its callees, that the option is `Some` at the unwrap.

use super::callers::{self, Trust};
use super::proof::Prover;
use super::source::{self, Source};
use super::unwrap::Unwrap;
use crate::veto::{Candidate, Veto};

/// Most options that a function tests are checked. Settling those first spares the search for
/// evidence, which costs more.
pub fn rule_out_own_test<'a>(
    candidate: Candidate<'_>,
    unwrap: Unwrap<'a>,
    prover: &mut Prover<'a>,
) -> Option<()> {
    let tests = unwrap.survey.tests_of_field(unwrap.path);
    if !tests.iter().any(|test| test.tested == unwrap.path) {
        return Some(());
    }
    rule_out_check_here(candidate, unwrap, prover)
}

pub fn rule_out_checks<'a>(
    candidate: Candidate<'_>,
    unwrap: Unwrap<'a>,
    prover: &mut Prover<'a>,
    trust: Trust,
) -> Option<()> {
    let (place, event) = (unwrap.place(), unwrap.call.event);
    let mut is_set = || callers::is_set_by_maker(prover, place, trust);
    match source::source_of(place) {
        Source::Untracked => candidate.unless(&UNKNOWN_SOURCE, || true)?,
        Source::OutOfView => candidate.unless(&UNKNOWN_SOURCE, &mut is_set)?,
        Source::Choice => candidate.unless(&ONE_OF_SEVERAL_VALUES, &mut is_set)?,
        Source::Built => candidate.unless(&BUILT_WITH_A_VALUE, &mut is_set)?,
        Source::ReturnedBy(_) => candidate.unless(&RETURNED_WITH_A_VALUE, &mut is_set)?,
        Source::Other => {}
    }
    rule_out_check_here(candidate, unwrap, prover)?;
    candidate.unless(&CHECKED_FOR_EVERY_ELEMENT, || prover.is_checked_for_all(place, event))
}

fn rule_out_check_here<'a>(
    candidate: Candidate<'_>,
    unwrap: Unwrap<'a>,
    prover: &mut Prover<'a>,
) -> Option<()> {
    let (place, event) = (unwrap.place(), unwrap.call.event);
    candidate.unless(&CHECKED_HERE, || prover.is_checked_on_every_path(place, event))
}

pub static UNKNOWN_SOURCE: Veto = Veto {
    name: "unknown_source",
    reason: "the value is the program's own, and comes from code that is not in view",
    example: "pub struct Disk {
    pub spec: Option<u32>,
}

pub fn sizer() -> Box<dyn Fn(&Disk) -> u32> {
    Box::new(|disk: &Disk| disk.spec.unwrap())
}
",
};

pub static ONE_OF_SEVERAL_VALUES: Veto = Veto {
    name: "one_of_several_values",
    reason: "the value is one of several, each of which is checked or built in this function",
    example: "pub struct Disk {
    pub spec: Option<u32>,
}

pub fn size(asked_for: Disk) -> u32 {
    let disk = if asked_for.spec.is_some() { asked_for } else { Disk { spec: Some(512) } };
    disk.spec.unwrap()
}
",
};

pub static BUILT_WITH_A_VALUE: Veto = Veto {
    name: "built_with_a_value",
    reason: "this function builds the value, and does not write `None` for the field",
    example: "pub struct Disk {
    pub spec: Option<u32>,
}

pub fn size() -> u32 {
    let disk = Disk { spec: Some(512) };
    disk.spec.unwrap()
}
",
};

pub static RETURNED_WITH_A_VALUE: Veto = Veto {
    name: "returned_with_a_value",
    reason: "the function that returns the value sets or checks the field",
    example: "pub struct Disk {
    pub spec: Option<u32>,
}

fn small_disk() -> Disk {
    Disk { spec: Some(512) }
}

pub fn size() -> u32 {
    small_disk().spec.unwrap()
}
",
};

pub static CHECKED_HERE: Veto = Veto {
    name: "checked_here",
    reason: "every path to the unwrap checks or sets the field, or calls something that may",
    example: "pub struct Disk {
    pub spec: Option<u32>,
}

pub fn size(disk: &Disk) -> u32 {
    if disk.spec.is_none() {
        return 0;
    }
    disk.spec.unwrap()
}
",
};

pub static CHECKED_FOR_EVERY_ELEMENT: Veto = Veto {
    name: "checked_for_every_element",
    reason: "an earlier pass over a collection tests this field of each element",
    example: "pub struct Disk {
    pub spec: Option<u32>,
}

pub fn total(disks: &[Disk]) -> Option<u32> {
    let sizes = disks.iter().map(|disk| disk.spec.ok_or(()));
    sizes.collect::<Result<Vec<u32>, ()>>().ok()?;
    Some(disks.iter().map(|disk| disk.spec.unwrap()).sum())
}
",
};

pub static CHECKED_UNDER_THE_SAME_CONDITION: Veto = Veto {
    name: "checked_under_the_same_condition",
    reason: "the unwrap is under a condition, and the field is checked whenever that holds",
    example: "pub struct Disk {
    pub is_sized: bool,
    pub spec: Option<u32>,
}

fn validate(disk: &Disk) -> Result<(), String> {
    if disk.is_sized && disk.spec.is_none() {
        return Err(\"no size\".to_owned());
    }
    Ok(())
}

pub fn size(disk: &Disk) -> Result<u32, String> {
    validate(disk)?;
    Ok(if disk.is_sized { disk.spec.unwrap() } else { 0 })
}
",
};
