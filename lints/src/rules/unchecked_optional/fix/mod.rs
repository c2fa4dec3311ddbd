//! What to write in place of the unwrap, as fits the function around it.

mod error;
mod fallback;
mod operand;
mod question_mark;
mod site;
mod skip;

use std::cell::OnceCell;

use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::Failure;

use self::question_mark::EarlyReturn;
use self::site::{Frame, Site};
use super::unwrap::Unwrap;
use crate::finding::{Applicability, Edit, Suggestion};

pub struct Advice {
    pub help: String,
    pub suggestion: Option<Suggestion>,
}

impl Advice {
    fn new(help: String, edits: Option<Vec<Edit>>, applicability: Applicability) -> Self {
        Self { help, suggestion: edits.map(|edits| Suggestion::new(edits, applicability)) }
    }

    fn in_words(help: String) -> Self {
        Self { help, suggestion: None }
    }
}

/// Advises on the unwraps of one function.
pub struct Adviser<'a> {
    function: Func<'a>,
    failure: OnceCell<Option<Failure>>,
    early_return: OnceCell<EarlyReturn>,
}

impl<'a> Adviser<'a> {
    pub fn new(function: Func<'a>) -> Self {
        Self { function, failure: OnceCell::new(), early_return: OnceCell::new() }
    }

    /// The finding stands for the `later` unwraps too, so an edit has to mend them all.
    pub fn advise(&self, first: Unwrap<'a>, later: &[Unwrap<'a>]) -> Advice {
        let Advice { help, suggestion } = self.advise_on_one(first);
        let suggestion = suggestion.and_then(|mut whole| {
            for &unwrap in later {
                let part = self.advise_on_one(unwrap).suggestion?;
                whole.edits.extend(part.edits);
                whole.applicability = whole.applicability.max(part.applicability);
            }
            let whole = Suggestion::new(whole.edits, whole.applicability);
            let are_apart = |[a, b]: &[Edit; 2]| a.span.range.end < b.span.range.start;
            (later.is_empty() || whole.edits.array_windows().all(are_apart)).then_some(whole)
        });
        Advice { help, suggestion }
    }

    fn advise_on_one(&self, unwrap: Unwrap<'a>) -> Advice {
        let site = Site::new(unwrap);
        let failure = *self.failure.get_or_init(|| error::failure_of(self.function));
        let early_exit = match failure {
            _ if site.frame != Frame::Function => None,
            Some(Failure::None) => {
                let early = self.early_return.get_or_init(|| EarlyReturn::new(self.function));
                early.advise(&site)
            }
            // A list that is missing has nothing to go through, which is no reason to fail.
            Some(_)
                if fallback::is_iterated(&site)
                    && site.call.is_some_and(|it| matches!(it.message, site::Message::Absent))
                    && let Some(advice) = fallback::take_as_empty(&site) =>
            {
                return advice;
            }
            Some(failure) => Some(error::advise(&site, failure)),
            None => None,
        };
        early_exit
            .or_else(|| fallback::take_as_empty(&site))
            .or_else(|| skip::advise(&site))
            .or_else(|| fallback::fail_the_test(&site))
            .unwrap_or_else(|| Advice::in_words(describe_choice(&site, failure)))
    }
}

fn describe_choice(site: &Site<'_>, failure: Option<Failure>) -> String {
    let (function, field) = (site.function, &site.field);
    let name = function.name();
    match site.frame {
        Frame::Closure => format!(
            "handle a missing `{field}` in this closure, or check it before the closure runs"
        ),
        Frame::Async => format!(
            "check `{field}` before this `async` block, or leave the block when it is missing"
        ),
        Frame::Function if failure.is_none() && function.defs.trait_name(function.id).is_none() => {
            format!(
                "decide what `{name}` does without `{field}`, or make it return an `Option` or a \
                 `Result`"
            )
        }
        _ => format!("decide what `{name}` does without `{field}`, and `match` on it"),
    }
}
