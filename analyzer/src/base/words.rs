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

/// Space-separated words, which match in any letter case.
#[derive(Clone, Copy)]
pub struct Words(pub &'static str);

impl Words {
    pub fn occur_in(self, name: &str) -> bool {
        words(name).any(|word| self.include(word))
    }

    pub fn start(self, name: &str) -> bool {
        words(name).next().is_some_and(|word| self.include(word))
    }

    pub fn end(self, name: &str) -> bool {
        words(name).last().is_some_and(|word| self.include(word))
    }

    pub fn include(self, word: &str) -> bool {
        self.0.split_ascii_whitespace().any(|candidate| candidate.eq_ignore_ascii_case(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_match() {
        assert!(Words("read write").occur_in("write_items"));
        assert!(Words("spec").end("MountSpec"));
        assert!(!Words("spec").start("MountSpec"));
        assert!(Words("lock").occur_in("GLOBAL_LOCK"));
        assert!(!Words("write").occur_in("writers"));
        assert_eq!(words("größeÄ_x").collect::<Vec<_>>(), ["größeÄ", "x"]);
    }
}
