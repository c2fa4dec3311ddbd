//! What a test asks of a value, and the sets of answers to it.

use crate::base::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Truth,
    /// Whether it is `Some` or `Ok`.
    Presence,
    /// A variant is known by its position in its enum.
    Variant {
        count: u32,
    },
    Number,
    /// Whether a text or a list is empty.
    Emptiness,
    /// Whether it equals a constant of which only the name is known.
    Equals(Symbol),
    /// Whether a set of bit flags has the one of this name.
    Has(Symbol),
}

/// Some of the answers to one question. No is 0, and yes is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Answers {
    pub question: Question,
    bits: u128,
}

/// Stands for itself and for every higher answer.
const HIGHEST: u32 = u128::BITS - 1;

impl Answers {
    pub const fn one(question: Question, answer: u32) -> Self {
        Self { question, bits: 1 << if answer < HIGHEST { answer } else { HIGHEST } }
    }

    pub const fn truth(truth: bool) -> Self {
        Self::one(Question::Truth, truth as u32)
    }

    pub fn presence(is_present: bool) -> Self {
        Self::one(Question::Presence, is_present.into())
    }

    pub fn emptiness(is_empty: bool) -> Self {
        Self::one(Question::Emptiness, is_empty.into())
    }

    pub fn equal_to(name: Symbol) -> Self {
        Self::one(Question::Equals(name), true.into())
    }

    /// The numbers that a test accepts. A high one, which may also be negative, is always in.
    pub fn numbers(accepts: impl Fn(u32) -> bool) -> Self {
        let low = (0..HIGHEST).filter(|&number| accepts(number));
        Self { question: Question::Number, bits: low.fold(1 << HIGHEST, |all, it| all | 1 << it) }
    }

    fn all(question: Question) -> u128 {
        let count = match question {
            Question::Truth | Question::Presence | Question::Emptiness => 2,
            Question::Equals(_) | Question::Has(_) => 2,
            Question::Variant { count } => count,
            Question::Number => u128::BITS,
        };
        1u128.checked_shl(count).map_or(u128::MAX, |end| end - 1)
    }

    /// The answers of a value that has none of these. It may have a high one in either case.
    pub fn opposite(self) -> Self {
        Self { bits: Self::all(self.question) & (!self.bits | 1 << HIGHEST), ..self }
    }

    pub fn union(self, other: Self) -> Self {
        Self { bits: self.bits | other.bits, ..self }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let bits = self.bits & other.bits;
        if bits == 0 { None } else { Some(Self { bits, ..self }) }
    }

    pub fn is_within(self, other: Self) -> bool {
        self.bits & !other.bits == 0
    }

    pub fn is_every_answer(self) -> bool {
        self.bits == Self::all(self.question)
    }

    pub fn is_one_name(self) -> bool {
        matches!(self.question, Question::Equals(name) if self == Self::equal_to(name))
    }

    pub fn list(self) -> impl Iterator<Item = u32> {
        (0..=HIGHEST).filter(move |answer| self.bits >> answer & 1 == 1)
    }

    /// The answer, if it is a single one.
    pub fn only(self) -> Option<u32> {
        let lowest = self.bits.trailing_zeros();
        if self.bits.is_power_of_two() && lowest < HIGHEST { Some(lowest) } else { None }
    }
}
