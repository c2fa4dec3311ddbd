//! Calls that name no one body. Each form is run, and is reported exactly if it locks twice.

use crate::forms::{forms_in, judge};
use crate::support::assert_none;

const TYPES: &str = include_str!("implied_calls.rs.txt");

#[test]
fn findings_agree_with_execution() {
    let edition = 2024;
    let forms = forms_in(include_str!("implied_forms.txt"), edition);
    let program = |code: &str| {
        let code = code.replace("$L", "s.list.lock().unwrap()");
        format!(
            "{TYPES}
            fn form(s: &State) -> Result<(), Failure> {{ {code} Ok(()) }}
            pub fn run(_: usize) {{ let _ = form(&State {{ list: Mutex::new(vec![1]) }}); }}"
        )
    };
    let programs: Vec<String> = forms.iter().map(|form| program(form.code)).collect();
    let mut failures = Vec::new();
    for (form, verdict) in forms.iter().zip(judge(edition, &programs, 1)) {
        if verdict.conflicts != form.held {
            failures.push(format!("the run disagrees with the table: {}", form.code));
        } else if verdict.reported != form.held {
            failures.push(format!("sharecheck disagrees with the run: {}", form.code));
        }
    }
    assert_none(&failures);
}
