//! Matches names by whole word: `write` is in `write_items` and `WriteLock`, but not `writers`.

/// The words of a snake-case or camel-case name.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).flat_map(|mut part| {
        std::iter::from_fn(move || {
            let bytes = part.as_bytes();
            let starts_word =
                |i: &usize| bytes[*i].is_ascii_uppercase() && !bytes[i - 1].is_ascii_uppercase();
            let end = (1..bytes.len()).find(starts_word).unwrap_or(bytes.len());
            let (word, rest) = part.split_at(end);
            part = rest;
            (!word.is_empty()).then_some(word)
        })
    })
}

/// Whether `name` has one of the space-separated words of `list`, in any letter case.
pub fn has_word(name: &str, list: &str) -> bool {
    words(name).any(|word| is_one_of(word, list))
}

pub fn starts_with_word(name: &str, list: &str) -> bool {
    words(name).next().is_some_and(|word| is_one_of(word, list))
}

pub fn ends_with_word(name: &str, list: &str) -> bool {
    words(name).last().is_some_and(|word| is_one_of(word, list))
}

pub fn is_one_of(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|candidate| candidate.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_match() {
        assert!(has_word("write_items", "read write"));
        assert!(has_word("MountSpec", "spec"));
        assert!(has_word("GLOBAL_LOCK", "lock"));
        assert!(!has_word("writers", "write"));
        assert_eq!(words("größeÄ_x").collect::<Vec<_>>(), ["größeÄ", "x"]);
    }
}
