//! What doc comments say about sharing.

use sharecheck_analyzer::base::words::{Words, words};
use sharecheck_analyzer::defs::{Defs, FieldId, FnId};
use sharecheck_analyzer::program::Func;

use crate::naming;

pub fn of_function(function: Func<'_>) -> &str {
    of_declaration(function.defs, function.id)
}

pub fn of_declaration<'d>(defs: &'d Defs<'_>, function: FnId) -> &'d str {
    let item = &defs.functions[function];
    defs.workspace.files[item.file].text.get(item.syntax.docs.bytes()).unwrap_or_default()
}

pub fn of_field<'d>(defs: &'d Defs<'_>, field: FieldId) -> &'d str {
    let text = &defs.workspace.files[defs.field_span(field).file].text;
    text.get(defs.fields[field].syntax.docs.bytes()).unwrap_or_default()
}

/// The first paragraph, which says what the item itself is or does.
pub fn summary(docs: &str) -> &str {
    let is_text = |line: &&str| line.contains(char::is_alphanumeric);
    let docs = docs.trim_start_matches(|it: char| !it.is_alphanumeric());
    &docs[..docs.split_inclusive('\n').take_while(is_text).map(str::len).sum()]
}

/// Whether the text says that others get at the data itself.
pub fn calls_it_shared(docs: &str) -> bool {
    let is_handle = |before: &str, word: &str| {
        naming::HANDLE.include(word)
            && (before.is_empty() || naming::HANDLE_QUALIFIER.include(before))
    };
    affirms(docs, |before, word| {
        naming::SHARING.include(word)
            || naming::DIRECT_ACCESS.include(word)
            || is_handle(before, word)
            || naming::DIRECT.include(before) && naming::ACCESS.include(word)
            || naming::LIVE.include(before) && naming::LIVE_THING.include(word)
    })
}

/// As its first word, or after an article.
pub fn opens_with(docs: &str, wanted: Words) -> bool {
    const OPENING_WORDS: usize = 2;
    words(docs).take(OPENING_WORDS).any(|word| wanted.include(word))
}

pub fn affirms_any(docs: &str, wanted: Words) -> bool {
    affirms(docs, |_, word| wanted.include(word))
}

/// Whether a wanted word, given with the one before it, follows no negation in its clause.
fn affirms(docs: &str, is_wanted: impl Fn(&str, &str) -> bool) -> bool {
    docs.split(['.', ',', ';', ':']).any(|clause| {
        let mut before = "";
        let mut affirmed = words(clause).take_while(|word| !naming::NEGATION.include(word));
        affirmed.any(|word| is_wanted(std::mem::replace(&mut before, word), word))
    })
}

#[cfg(test)]
mod tests {
    use super::calls_it_shared;

    #[test]
    fn a_denial_or_a_verb_says_nothing_of_sharing() {
        assert!(calls_it_shared("Not a copy: a handle to the list."));
        assert!(calls_it_shared("Handle for the sweeper."));
        assert!(!calls_it_shared("Isn't shared."));
        assert!(!calls_it_shared("The live jobs that we handle."));
    }
}
