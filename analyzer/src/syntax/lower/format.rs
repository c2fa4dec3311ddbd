//! The placeholders of a format string.

use crate::base::Range;
use crate::syntax::FormatTrait;

/// What a placeholder prints.
#[derive(Clone, Copy)]
pub enum Subject {
    /// Counted from the first argument after the string.
    Position(usize),
    Name(Range),
}

/// The range of `value` and of `width` in a string literal such as `"{value:width$}"`.
pub fn names(source: &str, literal: Range) -> Vec<Range> {
    let mut names = Vec::new();
    for (start, placeholder) in placeholders(source, literal) {
        names.push(part(start, 0, subject(placeholder).len()));
        for (dollar, _) in placeholder.match_indices('$') {
            let before = placeholder[..dollar].trim_end_matches(is_in_name);
            let width = placeholder[before.len()..dollar].trim_start_matches('0');
            names.push(part(start, dollar - width.len(), dollar));
        }
    }
    names.retain(|name| name.start < name.end);
    names
}

/// What a string literal prints through `Display` or `Debug`.
pub fn printed(source: &str, literal: Range) -> Vec<(Subject, FormatTrait)> {
    let (mut printed, mut next) = (Vec::new(), 0);
    for (start, placeholder) in placeholders(source, literal) {
        let name = subject(placeholder);
        let options = placeholder[name.len()..].trim();
        // `{:.*}` takes its precision from the next argument.
        next += usize::from(options.contains(".*"));
        let subject = match name.parse() {
            Ok(position) => Subject::Position(position),
            Err(_) if name.is_empty() => {
                next += 1;
                Subject::Position(next - 1)
            }
            Err(_) => Subject::Name(part(start, 0, name.len())),
        };
        if options.ends_with('?') {
            printed.push((subject, FormatTrait::Debug));
        } else if !options.ends_with(char::is_alphabetic) {
            printed.push((subject, FormatTrait::Display));
        }
    }
    printed
}

/// The text between each pair of braces, and where it starts in the source.
fn placeholders(source: &str, literal: Range) -> Vec<(u32, &str)> {
    let text = &source[literal.bytes()];
    let has_escapes = text.starts_with('"');
    let (mut all, mut at) = (Vec::new(), 0);
    while let Some(found) = text[at..].find(['{', '\\']) {
        let rest = &text[at + found..];
        at += found + 1;
        if rest.starts_with("{{") || has_escapes && rest.starts_with("\\\\") {
            at += 1;
        } else if has_escapes && rest.starts_with("\\u{") {
            at += 2;
        } else if rest.starts_with('{') {
            let Some(length) = text[at..].find(['{', '}']) else { break };
            let placeholder = &text[at..at + length];
            if text[at + length..].starts_with('}') && subject(placeholder).chars().all(is_in_name)
            {
                all.push((literal.start + at as u32, placeholder));
            }
            at += length;
        }
    }
    all
}

fn subject(placeholder: &str) -> &str {
    placeholder.split(':').next().unwrap_or_default().trim_end()
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn part(placeholder: u32, start: usize, end: usize) -> Range {
    Range { start: placeholder + start as u32, end: placeholder + end as u32 }
}
