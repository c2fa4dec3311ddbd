//! Decides how far a getter can be turned into a snapshot, and words the advice.

use super::fix;
use super::getter::Getter;
use super::syntax::{self, CallNeeds};
use crate::finding::{Applicability, Edit, Suggestion};
use crate::{edit, naming};

/// The advice counts any further callers.
const CALLERS_NAMED: usize = 4;

/// The callers of a getter, by what a snapshot would mean for them.
#[derive(Default)]
pub struct Callers {
    /// For those in the getter's file that only read.
    edits: Vec<Edit>,
    /// Those in other files that only read, and would have to drop their locking.
    to_update: Vec<String>,
    /// Those that may need the collection itself.
    to_review: Vec<String>,
}

impl Callers {
    pub fn of(getter: Getter<'_>) -> Self {
        let mut callers = Self::default();
        // What callers do with a part of the result is not read.
        if !getter.is_plain {
            return callers;
        }
        for (caller, call) in getter.function.callers() {
            let name = format!("`{}`", caller.defs.qualified_name(caller.id));
            match syntax::needs_of_call(getter, caller, caller.events[call].expr) {
                CallNeeds::Nothing => {}
                CallNeeds::Edit(edit) if caller.file == getter.function.file => {
                    callers.edits.push(edit);
                }
                CallNeeds::Edit(_) => callers.to_update.push(name),
                CallNeeds::Thought => callers.to_review.push(name),
            }
        }
        // A closure can run several times.
        callers.edits.sort_by_key(|edit| edit.span);
        callers.edits.dedup();
        for names in [&mut callers.to_update, &mut callers.to_review] {
            names.sort();
            names.dedup();
        }
        callers
    }
}

pub fn advice(getter: Getter<'_>, callers: &Callers) -> String {
    let name = getter.function.name().trim_start_matches(naming::GETTER_PREFIX);
    let closure = format!("offer `with_{name}(|items| …)`");
    let renaming = format!("if sharing is meant, say so with a name such as `shared_{name}`");
    if !callers.to_review.is_empty() {
        return format!(
            "a copy may not do for {}: give the owner a method for what is done there, or \
             {closure}; {renaming}",
            list(&callers.to_review)
        );
    }
    if !edit::interference::can_copy(getter.function, getter.collection) {
        return format!("{closure}, or return a copy of what callers need; {renaming}");
    }
    let signature = fix::snapshot_type(getter).map(|ty| format!(" as `{ty}`")).unwrap_or_default();
    let updates = match callers.to_update.is_empty() {
        true => String::new(),
        false => format!(" and update {}", list(&callers.to_update)),
    };
    format!("return a snapshot{signature}{updates}, or {closure}; {renaming}")
}

fn list(names: &[String]) -> String {
    match names.split_at_checked(CALLERS_NAMED) {
        Some((named, rest)) if !rest.is_empty() => {
            format!("{} and {} more", named.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// It changes a signature, so it is applied only when every use in the workspace is accounted for.
pub fn suggestion(getter: Getter<'_>, callers: Callers) -> Option<Suggestion> {
    let function = getter.function;
    if !callers.to_review.is_empty() {
        return None;
    }
    let mut edits = fix::rewrite(getter)?;
    let left_to_do = if !callers.to_update.is_empty() {
        format!("update {}", list(&callers.to_update))
    } else if let Some(path) = syntax::file_with_unknown_use(function) {
        // Inside a comment, a file's name must neither end it nor open another.
        let file = path.file_name().unwrap_or_default().to_string_lossy().replace('*', "_");
        format!("check the uses of `{}` in {file}", function.name())
    } else {
        match fix::tidy_imports(function, &edits) {
            Ok(removals) => {
                edits.extend(removals.into_iter().chain(callers.edits));
                return Some(Suggestion::new(edits, Applicability::Unsafe));
            }
            Err(name) => format!("remove the import of `{name}` if it is unused now"),
        }
    };
    edits.first_mut()?.text += &format!(" /* {left_to_do} */");
    edits.extend(callers.edits);
    Some(Suggestion::new(edits, Applicability::Placeholder))
}
