use std::fmt;

use crate::format::{AdditionError, FrontMatterError, Unwritable};
use crate::model::{JsonError, MarkType, Miss, NodeType, Violation};
use crate::names::{counted, quoted};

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
    #[error("{0}")]
    NeverApplies(String),
    /// In the words of the server that refused it.
    #[error("{0}")]
    ByServer(String),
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
    #[error("{0} is not one text block; aim at one, or give the text to `find`")]
    NotText(String),
    #[error("the text to `find` starts its block, so there is nothing before it to split off")]
    SplitAtStart,
    #[error("the target has no block before it to merge with")]
    NothingBefore,
    #[error(
        "a `{1}` cannot be merged into a `{0}`; both have to be text blocks, or containers of one type"
    )]
    CannotMerge(NodeType, NodeType),
    #[error("`to` is inside the blocks that are moved; give a path outside them")]
    IntoItself,
    #[error("the `value` of the mark `{0}` is true or false")]
    MarkValue(MarkType),
    #[error("in Markdown, `{0}` is {1}")]
    AttributeValue(&'static str, &'static str),
    #[error("only a Markdown document has front matter")]
    NoFrontMatter,
    #[error(transparent)]
    FrontMatter(#[from] FrontMatterError),
    #[error("{place} has {}; aim at one with `path` or `node`", counted(*.count, "table"))]
    WhichTable { place: String, count: usize },
    #[error("the table has no such {what}; `{what}` is from 0 to {last} here")]
    NoSuchLine { what: &'static str, last: usize },
    #[error("`cells` has {given} entries, but the table has {}", counted(*.count, .what))]
    TooManyCells { given: usize, count: usize, what: &'static str },
    #[error("row 0 is the header, which stays first; insert at row 1 or later")]
    AboveHeader,
    #[error(
        "a Markdown table has one header row, one paragraph in each cell, and the same columns and alignments in each row; use `set_cell`, `insert_row`, `insert_column` or `delete_column`"
    )]
    NotAGrid,
    #[error(
        "the table has merged cells, so its columns are ambiguous; aim at its cells with `path`"
    )]
    MergedCells,
    #[error("a heading of level {0} or above would leave the mission's scope; use a deeper level")]
    LeavesScope(usize),
    #[error(
        "metadata, link definitions and footnote definitions are beyond the mission's scope; leave them as they are, and give new links their address inline"
    )]
    BeyondScope,
    #[error("a heading in it would blur a mission's scope, so give it another title: {0}")]
    BlursScope(Miss),
    #[error("cannot use `nodes`: {0}")]
    Nodes(#[from] JsonError),
    #[error("it holds no block to add")]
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
        Violation::Child { parent: NodeType::Table | NodeType::TableRow, .. } => {
            "; use `insert_row`, `insert_column` or `set_cell`"
        }
        Violation::Empty(_) => "; delete the block that holds it instead",
        _ => "",
    }
}

impl Refusal {
    pub fn of(edit: usize, cause: impl Into<Cause>) -> Self {
        Self { edit: Some(edit), cause: cause.into() }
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
