use std::fmt;

use crate::format::{AdditionError, Unwritable};
use crate::model::{Miss, Violation};
use crate::names::quoted;

/// Why a batch was not applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Refusal {
    /// Which edit of the batch, from 1, if one is to blame.
    pub edit: Option<usize>,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Target(#[from] Miss),
    #[error("{0}; {1}")]
    NeverApplies(&'static str, &'static str),
    #[error("there is no type of block named `{name}`; {help}")]
    UnknownType { name: String, help: String },
    #[error(
        "{0} cannot hold other blocks; use `insert` to add a block beside it, or `replace_text` to change its text"
    )]
    NotAContainer(String),
    #[error("{} does not occur in {place}; `find` is exact text without Markdown marks, within one block", quoted(.find))]
    NotFound { find: String, place: String },
    #[error("{} occurs {count} times in {place}; give an `occurrence` from 1 to {count}, or aim more closely", quoted(.find))]
    WhichOccurrence { find: String, place: String, count: usize },
    #[error("`markdown` holds no block")]
    NothingToAdd,
    #[error("cannot use `markdown`: {0}")]
    Markdown(#[from] AdditionError),
    #[error(
        "it changes the same part as edit {0}; make one edit of the two, or send them in separate steps"
    )]
    Overlaps(usize),
    #[error(
        "the footnote `[^{0}]` would lose its definition; remove the blocks that refer to it too"
    )]
    FootnoteInUse(String),
    #[error("the footnote `[^{0}]` would be defined twice; give the new one another label")]
    FootnoteDoubled(String),
    #[error("{0}{help}", help = schema_help(.0))]
    Schema(#[from] Violation),
    #[error(transparent)]
    Unwritable(#[from] Unwritable),
}

fn schema_help(violation: &Violation) -> &'static str {
    match violation {
        Violation::Child { parent, .. } if parent.is_list() => {
            "; write the new items as a list, as in \"- text\""
        }
        Violation::Empty(_) => "; delete the block that holds it instead",
        _ => "",
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.edit {
            Some(edit) => write!(f, "edit {edit}: {}", self.cause),
            None => self.cause.fmt(f),
        }
    }
}

impl From<Unwritable> for Refusal {
    fn from(cause: Unwritable) -> Self {
        Self { edit: None, cause: cause.into() }
    }
}
