//! The closing line.

use sharecheck_lints::finding::{Applicability, Severity};

use crate::results::{Checked, Entry, Standing};

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn fixed_line(before: &Checked, after: &Checked, files: usize) -> String {
    let gone = before.shown().count().saturating_sub(after.shown().count());
    format!("fixed {} in {}", counted(gone, "finding"), counted(files, "file"))
}

pub fn closing_line(checked: &Checked) -> String {
    let with =
        |severity| checked.shown().filter(|entry| entry.finding.severity == severity).count();
    let found = match (with(Severity::Error), with(Severity::Warning)) {
        (0, 0) => "no findings".to_owned(),
        (errors, 0) => counted(errors, "error"),
        (0, warnings) => counted(warnings, "warning"),
        (errors, warnings) => {
            format!("{} and {}", counted(errors, "error"), counted(warnings, "warning"))
        }
    };
    let mut line =
        format!("checked {}: {found}", counted(checked.reported_files().count(), "file"));
    let excused = |is_meant: fn(&Entry) -> bool| {
        checked.with(Standing::Excused).filter(|entry| is_meant(entry)).count()
    };
    let left_out = [
        (checked.with(Standing::Baselined).count(), "in the baseline"),
        (checked.with(Standing::Old).count(), "already there"),
        (checked.suppressed.len(), "suppressed"),
        (excused(Entry::is_accepted_in_source), "accepted in the source"),
        (excused(Entry::is_test_support), "in test support"),
    ];
    let left_out = left_out.iter().filter(|(count, _)| *count > 0);
    let left_out: Vec<_> = left_out.map(|(count, why)| format!("{count} {why}")).collect();
    if !left_out.is_empty() {
        line += &format!(" (not counting {})", left_out.join(", "));
    }
    line + &fixable(checked)
}

fn fixable(checked: &Checked) -> String {
    let (mut allowed, mut allowed_unsafe, mut other_unsafe) = (0, 0, 0);
    for entry in checked.shown() {
        let Some(suggestion) = &entry.finding.suggestion else { continue };
        let is_unsafe = suggestion.applicability == Applicability::Unsafe;
        if entry.fix().is_some() {
            allowed += 1;
            allowed_unsafe += usize::from(is_unsafe);
        } else if is_unsafe && !suggestion.edits.is_empty() {
            other_unsafe += 1;
        }
    }
    let share =
        if allowed_unsafe == 0 { String::new() } else { format!(" ({allowed_unsafe} unsafe)") };
    match (allowed, other_unsafe) {
        (0, 0) => String::new(),
        (0, more) => format!("; --fix --unsafe-fixes can mend {more}"),
        (_, 0) => format!("; --fix can mend {allowed}{share}"),
        (_, more) => {
            format!("; --fix can mend {allowed}{share}, and {more} more with --unsafe-fixes")
        }
    }
}
