//! Rewrites a getter to return a copy, and removes the imports that it no longer needs.

use sharecheck_analyzer::base::Range;
use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::flow::Root;
use sharecheck_analyzer::models::{Class, LockKind};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::Visibility;

use super::getter::Getter;
use super::opening::Access;
use crate::edit::written_type::WrittenType;
use crate::edit::{self, cells, imports, interference};
use crate::finding::Edit;
use crate::naming;

/// What follows it in a file is taken to be test code.
const TEST_ATTRIBUTE: &str = "#[cfg(test)]";

/// The collection's type, as the getter's signature could name it.
pub fn snapshot_type(getter: Getter<'_>) -> Option<String> {
    let function = getter.function;
    if !getter.is_plain {
        return None;
    }
    let mut written = WrittenType::in_signature(function, &function.syntax.output);
    let mut ty = function.output();
    while ty != getter.collection {
        (written, ty) = (written.inner()?, *ty.args().first()?);
    }
    written.spell()
}

pub fn rewrite(getter: Getter<'_>) -> Option<Vec<Edit>> {
    let (function, output) = (getter.function, getter.function.output());
    let signature = function.syntax.output_range?;
    let result = function.body.tail_of(function.events[getter.exit].expr);
    let is_possible = getter.is_plain
        && (function.is_self(getter.lock.root) || matches!(getter.lock.root, Root::Static(_)))
        && output == output.payload()
        && !function.syntax.is_const
        && !matches!(output.class(), Class::Guard(LockKind::Custom, _))
        && function.returns().count() == 1
        && function.types.cfg_alternatives(function.id).all(|other| other == function.id)
        && interference::can_copy(function, getter.collection)
        && !function.source_text(signature).contains('/');
    if !is_possible {
        return None;
    }
    let copy = match getter.access {
        Access::Guard(_) if edit::is_call_or_name(function, result) => {
            format!("{}.clone()", function.text(result))
        }
        Access::Guard(_) => return None,
        Access::Handle => {
            let place = cells::place_of_handle(function, result)?;
            // A wrapper around the lock may have methods of the same names.
            let lock = function.ty(function.value_of(place)).pointee();
            if lock != output.pointee() {
                return None;
            }
            format!("{}{}", function.text(place), cells::copying_calls(function, lock, result)?)
        }
    };
    Some(vec![
        edit::replace(function, signature, snapshot_type(getter)?),
        edit::replace_expr(function, result, copy),
    ])
}

/// The removals that keep the edits from leaving an import unused, or the name of one that they
/// may leave so.
pub fn tidy_imports<'a>(function: Func<'a>, edits: &[Edit]) -> Result<Vec<Edit>, &'a str> {
    let mut names = Vec::new();
    for edit in edits {
        names.extend(imports::imported_names(function.source_text(edit.span.range)));
    }
    names.sort_unstable();
    names.dedup();
    names.retain(|name| edits.iter().all(|it| !imports::imported_names(&it.text).contains(name)));
    let mut removals: Vec<Edit> = Vec::new();
    for name in names {
        let Some(range) = import_to_remove(function, edits, name).ok_or(name)? else { continue };
        let touches =
            |other: &Edit| other.span.range.start < range.end && range.start < other.span.range.end;
        if removals.iter().any(touches) {
            return Err(name);
        }
        removals.push(edit::replace(function, range, ""));
    }
    Ok(removals)
}

/// `Some(None)` where the name is known to need nothing.
fn import_to_remove(function: Func<'_>, edits: &[Edit], name: &str) -> Option<Option<Range>> {
    let workspace = function.defs.workspace;
    let text = &workspace.files[function.file].text;
    let tests_start = text.find(TEST_ATTRIBUTE).unwrap_or(text.len());
    let (mut declarations, mut uses, mut is_in_tests) = (Vec::new(), Vec::new(), false);
    for at in imports::mentions(text, name) {
        let range = Range { start: at as u32, end: (at + name.len()) as u32 };
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        let is_in_string = line.matches('"').count() % 2 == 1;
        if line.contains("//") || is_in_string {
            continue;
        }
        if at > tests_start {
            is_in_tests = true;
        } else if imports::is_in_import(text, at) {
            // In `use std::sync::Mutex`, `sync` is only passed through.
            if !text[range.end as usize..].starts_with("::") {
                declarations.push(range);
            }
        } else if !line.ends_with("::") && !edits.iter().any(|it| it.span.range.contains(range)) {
            uses.push(range);
        }
    }
    let is_crate = !name.starts_with(char::is_uppercase) && declarations.is_empty();
    if is_crate {
        return Some(None);
    }
    if declarations.len() > 1 {
        return None;
    }
    if !uses.is_empty() {
        // Other getters may lose the name in the same run. The last one waits to see.
        let results = results_of_getters(function);
        let stays = |used: &Range| !results.iter().any(|result| result.contains(*used));
        let is_later = |used: &Range| used.start > function.syntax.name_range.start;
        return uses.iter().any(|used| stays(used) || is_later(used)).then_some(None);
    }
    // A module below this one may have the name through `use super::*`.
    if is_in_tests || !workspace.parsed[function.file.index()].links.is_empty() {
        return None;
    }
    let declaration = *declarations.first()?;
    let statement = text[..declaration.start as usize].rsplit(';').next().unwrap_or_default();
    if imports::mentions(statement, "pub").next().is_some() {
        return None;
    }
    imports::removal(text, declaration).map(Some)
}

/// The result types of the functions in this file that the rule may report.
fn results_of_getters(function: Func<'_>) -> Vec<Range> {
    let mut results = Vec::new();
    for (index, other) in function.defs.functions.iter().enumerate() {
        if other.file == function.file
            && other.syntax.visibility != Visibility::Private
            && !naming::GIVING_ACCESS.occur_in(&other.syntax.name)
            && function
                .program
                .function(FnId::new(index))
                .is_some_and(|it| !Getter::all_of(it).is_empty())
        {
            results.extend(other.syntax.output_range);
        }
    }
    results
}
