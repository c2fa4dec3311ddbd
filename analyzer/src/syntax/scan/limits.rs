//! Refuses input that would overflow the stack or exhaust memory.
//!
//! syn recurses to parse a tree and again to drop it, so depth is bounded from tokens alone. Every
//! operator, keyword and call may add one level, until a separator shows that a sibling begins.
//! Where tokens are ambiguous, the estimate errs on the deep side.

use super::{Kind, Tokens};
use crate::syntax::SyntaxError;

/// The size of the largest file that is read.
pub const MAX_FILE_BYTES: usize = 32 << 20;

/// How deeply brackets and generic arguments may nest.
pub const MAX_NESTING: u32 = 512;

/// How many calls, operators, prefixes, closures and `else if` branches may build on each other
/// in one expression, pattern or type, counting those of the expressions around it.
pub const MAX_CHAIN: u32 = 4_000;

/// How many tokens one function, one type or the arguments of one macro may have.
pub const MAX_ITEM_TOKENS: usize = 1_000_000;

/// How many segments an import may have, and how many inline modules may be around a `mod name;`.
/// They are copied for each import and each link.
pub const MAX_PATH_SEGMENTS: usize = 64;

/// No token adds more than one level, so a group of this size is far from both limits.
const SMALL_GROUP_TOKENS: usize = MAX_NESTING as usize * 3 / 4;

pub fn check_size(text: &str) -> Result<(), SyntaxError> {
    if text.len() <= MAX_FILE_BYTES {
        return Ok(());
    }
    let mebibytes = MAX_FILE_BYTES >> 20;
    Err(SyntaxError::new(0, format!("the file is larger than the size limit of {mebibytes} MiB")))
}

pub fn item_too_large(offset: u32) -> SyntaxError {
    let cause = format!("this item is larger than the size limit of {MAX_ITEM_TOKENS} tokens");
    SyntaxError::new(offset, cause)
}

pub fn path_too_long(offset: u32) -> SyntaxError {
    let cause = format!("this path is longer than the limit of {MAX_PATH_SEGMENTS} segments");
    SyntaxError::new(offset, cause)
}

pub fn check_depth(tokens: &Tokens) -> Result<(), SyntaxError> {
    measure_depth(tokens, SMALL_GROUP_TOKENS).or_else(|_| measure_depth(tokens, 0))
}

/// A group with fewer tokens than `small` is not read, but taken to be as deep as it could be.
fn measure_depth(tokens: &Tokens, small: usize) -> Result<(), SyntaxError> {
    let mut outer: Vec<Group> = Vec::new();
    let mut group = Group::default();
    let mut at = Tokens::FIRST;
    loop {
        let offset = tokens.range(at).start;
        match tokens.kind(at) {
            Kind::Edge => return Ok(()),
            Kind::Open(bracket) => {
                group.open(tokens, at, bracket);
                let nesting = group.nesting + group.run.generics + 1;
                outer.push(std::mem::replace(&mut group, Group { nesting, ..Group::default() }));
                let size = tokens.last(at) - at;
                if size < small {
                    group.nesting += size as u32;
                    group.deepest = size as u32;
                    at += size - 1;
                }
            }
            Kind::Close(bracket) => {
                let depth = group.deepest.max(group.run.depth()) + 1;
                group = outer.pop().unwrap_or_default();
                group.run.nested = group.run.nested.max(depth);
                if bracket == b'{' && begins_statement(tokens, at + 1) {
                    group.end_run();
                }
            }
            Kind::Punct(punct) => at += group.punct(tokens, at, punct),
            Kind::Keyword => group.keyword(tokens.text(at)),
            Kind::Lifetime => group.run.previous = Previous::Unclear,
            kind => {
                // No expression has two operands in a row, so this is a macro's own syntax.
                if kind == Kind::Name && matches!(tokens.kind(at - 1), Kind::Name | Kind::Str) {
                    group.end_run();
                }
                group.run.previous = Previous::Operand;
            }
        }
        if group.nesting + group.run.generics > MAX_NESTING {
            let cause = format!("brackets or generics pass the nesting limit of {MAX_NESTING}");
            return Err(SyntaxError::new(offset, cause));
        }
        if group.run.depth() > MAX_CHAIN {
            let cause = format!(
                "calls, operators, closures or branches pass the chain limit of {MAX_CHAIN}"
            );
            return Err(SyntaxError::new(offset, cause));
        }
        at += 1;
    }
}

/// Whether the token after a `}` cannot continue the same expression.
fn begins_statement(tokens: &Tokens, at: usize) -> bool {
    match tokens.kind(at) {
        Kind::Keyword => !matches!(tokens.text(at), "else" | "as" | "in"),
        Kind::Name | Kind::Lifetime | Kind::Punct(b'#') => true,
        _ => false,
    }
}

/// Whether what follows a `<<` cannot be the `T as Trait>` of `Vec<<T as Trait>::Item>`.
fn is_shift_amount(tokens: &Tokens, at: usize) -> bool {
    let ends_operand = |last| matches!(tokens.kind(last + 1), Kind::Punct(b',' | b'|' | b'.'));
    tokens.kind(at) == Kind::Number || tokens.path_end(at).is_some_and(ends_operand)
}

/// The inside of one pair of brackets.
#[derive(Default)]
struct Group {
    /// The brackets and generics around it.
    nesting: u32,
    /// The depth of the deepest run that has ended.
    deepest: u32,
    run: Run,
}

/// The tokens between two separators.
#[derive(Default)]
struct Run {
    links: u32,
    /// The depth of its deepest group since the last `if`.
    nested: u32,
    /// The same, before that `if`.
    settled: u32,
    /// How many `<` may still be open.
    generics: u32,
    pipes: Pipes,
    previous: Previous,
    links_at_if: Option<u32>,
}

impl Run {
    fn depth(&self) -> u32 {
        self.links + self.nested.max(self.settled)
    }
}

/// A comma between the parameters of a closure does not end a run.
#[derive(Clone, Copy, Default, PartialEq)]
enum Pipes {
    #[default]
    Outside,
    InParameters,
    Unclear,
}

/// Tells a binary operator from a prefix.
#[derive(Clone, Copy, Default, PartialEq)]
enum Previous {
    #[default]
    Operator,
    Operand,
    Unclear,
}

impl Group {
    fn end_run(&mut self) {
        self.deepest = self.deepest.max(self.run.depth());
        self.run = Run::default();
    }

    fn open(&mut self, tokens: &Tokens, at: usize, bracket: u8) {
        let run = &mut self.run;
        let is_attribute = tokens.is_punct(at - 1, b'#')
            || tokens.is_punct(at - 1, b'!') && tokens.is_punct(at - 2, b'#');
        if is_attribute || bracket == b'{' {
            run.previous = Previous::Unclear;
        } else {
            // The dot has already counted for a method call.
            let is_method = bracket == b'('
                && tokens.kind(at - 1) == Kind::Name
                && tokens.is_punct(at - 2, b'.');
            run.links += u32::from(!is_method);
            run.previous = Previous::Operand;
        }
    }

    fn keyword(&mut self, word: &str) {
        let run = &mut self.run;
        run.previous = Previous::Operator;
        match word {
            "self" | "Self" | "true" | "false" | "_" | "await" | "crate" | "super" => {
                run.previous = Previous::Operand;
            }
            "mut" | "ref" | "move" => {}
            // The condition and the block hang below their `if`, and add nothing to the chain.
            "else" => {
                if let Some(links) = run.links_at_if.take() {
                    run.nested += run.links - links;
                    run.links = links;
                }
                run.generics = 0;
            }
            _ => {
                run.links += 1;
                // In 2015 these are names, and so operands.
                if matches!(word, "async" | "dyn" | "try") {
                    run.previous = Previous::Unclear;
                }
                if word == "if" {
                    run.settled = run.settled.max(std::mem::take(&mut run.nested));
                    run.links_at_if = Some(run.links);
                }
                if word == "continue" || run.pipes == Pipes::InParameters {
                    run.pipes = Pipes::Unclear;
                }
            }
        }
    }

    /// Returns how many further tokens belong to the same operator.
    fn punct(&mut self, tokens: &Tokens, at: usize, punct: u8) -> usize {
        let run = &mut self.run;
        let previous = std::mem::take(&mut run.previous);
        let pair = |second: u8| tokens.is_pair(at, &[punct, second]);
        let (links, extra) = match punct {
            b',' if run.generics > 0 || run.pipes != Pipes::Outside => (0, 0),
            b',' | b';' => {
                self.end_run();
                return 0;
            }
            b'=' if pair(b'>') => {
                self.end_run();
                return 1;
            }
            // Only `use` nests its segments, and two of them are too few to matter.
            b':' if pair(b':') => (u32::from(tokens.is_pair(at + 3, b"::")), 1),
            b':' | b'#' | b'$' => (0, 0),
            b'|' if run.pipes == Pipes::InParameters => {
                run.pipes = Pipes::Outside;
                (0, 0)
            }
            b'|' | b'&' if previous == Previous::Operand && pair(punct) => {
                run.generics = 0;
                (1, 1)
            }
            b'|' => {
                run.pipes = match (run.pipes, previous) {
                    (Pipes::Outside, Previous::Operand) => Pipes::Outside,
                    (Pipes::Outside, Previous::Operator) => Pipes::InParameters,
                    _ => Pipes::Unclear,
                };
                (1, 0)
            }
            // A closing tag, in a macro that takes markup.
            b'<' if pair(b'/') => {
                self.end_run();
                return 1;
            }
            b'<' if pair(b'=') => (1, 1),
            b'<' => {
                let is_shift = pair(b'<');
                let is_operator = matches!(tokens.kind(at - 1), Kind::Number | Kind::Close(b'('))
                    || is_shift && is_shift_amount(tokens, at + 2);
                run.generics += u32::from(!is_operator);
                (1, usize::from(is_operator && is_shift))
            }
            b'>' => {
                run.generics = run.generics.saturating_sub(1);
                run.previous = Previous::Unclear;
                (1, 0)
            }
            b'-' if pair(b'>') => (1, 1),
            b'.' if pair(b'.') => (1, 1 + usize::from(tokens.is_pair(at + 1, b".="))),
            b'!' if tokens.is_punct(at - 1, b'#') => (0, 0),
            b'=' | b'!' if pair(b'=') => (1, 1),
            _ => {
                match punct {
                    b'?' => run.previous = Previous::Operand,
                    b'.' | b'!' => run.previous = Previous::Unclear,
                    // The `|` led a pattern after all, as in `let | A = …`.
                    b'=' if run.pipes == Pipes::InParameters => run.pipes = Pipes::Unclear,
                    _ => {}
                }
                (1, 0)
            }
        };
        run.links += links;
        extra
    }
}
