//! The JSON Schema of each tool's arguments.
//!
//! Agents rewrite a schema before their model sees it. Codex drops `if` and `then`, the description
//! of a key that has no `type`, and much of a schema of over 5,000 bytes. So each key here has a
//! type and a description, and nothing is composed. The readers check what such a schema cannot say.

use docmuster_document::edit::{EditKey, KeyType, Need, OpName};
use docmuster_document::names::Named;
use docmuster_engine::protocol::WorkState;
use docmuster_engine::schemas::parts::{Keys, edit_value, flag, list, object, text, whole};
use serde_json::{Value, json};

use super::Tool;
use crate::presence::Mode;
use crate::tools::fitting::LEAST_BYTES;

type Key = (&'static str, Value);

fn key(name: &'static str, mut schema: Value, description: &str) -> Key {
    schema["description"] = description.into();
    (name, schema)
}

fn one_of<T: Named>() -> Value {
    json!({ "type": "string", "enum": T::names().collect::<Vec<_>>() })
}

/// A title, a pattern, or a list of those for nested sections.
fn headings() -> Value {
    let (_, pattern) = key("pattern", text(), "A regular expression for the title");
    json!({
        "type": ["string", "array", "object"],
        "items": { "type": ["string", "object"] },
        "properties": { "pattern": pattern },
    })
}

fn section() -> Key {
    key(
        "section",
        headings(),
        r#"A heading's title without #, or ["Outer", "Inner"] if it repeats"#,
    )
}

fn scope() -> Key {
    key(
        "scope",
        headings(),
        "A heading whose section stands for the whole document, with its own paths and revision. \
         Edit with the same scope that you read with",
    )
}

fn request_id() -> Key {
    key("request_id", text(), "Your own id for this request. Sending it again does nothing twice")
}

fn target_keys() -> Keys {
    let node = object(vec![
        key("type!", text(), "Such as paragraph, heading, listItem, codeBlock or table"),
        key("containing", text(), "Text that is in it"),
    ]);
    vec![
        section(),
        key(
            "path",
            list(whole(0)),
            "A block's path from read_document. [2, 0] is the first child of [2]. Leave out \
             `section`, or else it counts from the block after that heading",
        ),
        key("node", node, "In place of `path`: the one block of this type with this text"),
    ]
}

fn edit_key(name: EditKey) -> Key {
    let description = match name {
        EditKey::Find => "Exact text within one block, as a reader sees it: no Markdown marks",
        EditKey::Occurrence => "Which match of `find`, from 1. Needed if there are several",
        EditKey::Markdown => "The new blocks",
        EditKey::Nodes => "In place of `markdown`: ProseMirror JSON",
        EditKey::With => "The plain text that replaces `find`",
        EditKey::To => "The path of the block to go before. One past the last is the end",
        EditKey::Mark => "Such as bold, italic, code, strike or link",
        EditKey::Name => "An attribute such as checked or level, or a key such as a.b",
        EditKey::Value => {
            "What `name` is set to; null removes a key. For format: true, false to unmark, or a link's address"
        }
        EditKey::Row => "From 0, which is the header. Default: the end",
        EditKey::Column => "From 0. Default: the end",
        EditKey::Cells => "The Markdown of each new cell",
    };
    let schema = match name.value_type() {
        KeyType::Any => {
            json!({ "type": ["string", "number", "boolean", "array", "object", "null"], "items": {} })
        }
        other => edit_value(other),
    };
    key(name.name(), schema, description)
}

fn effect(op: OpName) -> &'static str {
    match op {
        OpName::Append => "adds at the end of the document, a section, list or quote",
        OpName::Insert => "adds before the target",
        OpName::Replace => {
            "replaces a block, a section's body, or with no target the whole document"
        }
        OpName::Delete => "removes a block, or a section with its heading",
        OpName::Move => "moves a block or a section",
        OpName::ReplaceText => "replaces text",
        OpName::Format => "marks text",
        OpName::Split => "splits a block before that text",
        OpName::Merge => "joins a block to the one before it",
        OpName::SetAttribute => "sets a block's attribute",
        OpName::SetMetadata => "sets a key of the front matter, and has no target",
        OpName::SetCell => "replaces a cell of a table",
        OpName::InsertRow => "adds a row before `row`",
        OpName::InsertColumn => "adds a column before `column`",
        OpName::DeleteColumn => "removes a column",
    }
}

/// Says how an edit with this `op` is written, as in `move(to): moves a block or a section`.
pub(crate) fn signature(op: OpName) -> String {
    // An agent seldom needs these two, so `nodes` is left out and `occurrence` comes last.
    let mut keys: Vec<_> = op.keys().iter().filter(|(key, _)| *key != EditKey::Nodes).collect();
    keys.sort_by_key(|(key, _)| *key == EditKey::Occurrence);
    let shown = keys.into_iter().map(|(key, need)| match need {
        Need::Optional => format!("{key}?"),
        Need::Required | Need::OneOf => key.to_string(),
    });
    format!("{op}({}): {}", shown.collect::<Vec<_>>().join(", "), effect(op))
}

fn edit() -> Value {
    let signatures: Vec<String> = OpName::ALL.iter().map(|&op| signature(op)).collect();
    let ops = format!("Give only the op's own keys and a target.\n{}", signatures.join("\n"));
    let own = EditKey::ALL.iter().copied().map(edit_key).collect();
    object([vec![key("op!", one_of::<OpName>(), &ops)], target_keys(), own].concat())
}

fn batch_keys() -> Keys {
    vec![
        key("revision!", whole(0), "The revision of the text that you read"),
        key(
            "edits!",
            list(edit()),
            "Each aims with `section`, `path` or `node`, or else at the whole document. All refer \
             to the text as you read it, and must not overlap",
        ),
        scope(),
        request_id(),
    ]
}

fn place_keys() -> Keys {
    [target_keys(), vec![edit_key(EditKey::Find), edit_key(EditKey::Occurrence), scope()]].concat()
}

fn reading_keys() -> Keys {
    vec![
        section(),
        key("from", whole(0), "The first block to read: the number in its path"),
        key("to", whole(0), "The last block to read"),
        key("offset", whole(0), "From `next`: where to go on within a long block"),
        key("revision", whole(0), "From `next`: the answer is stale if the text has changed since"),
        key("outline", flag(), "Give only the headings, each with its range of blocks"),
        scope(),
        key("nodes", flag(), "Give each block as ProseMirror JSON too"),
        key("in_content", flag(), "Only if an answer told you to: repeat it in `content`"),
    ]
}

impl Tool {
    /// With `names_a_document`, the caller has to say which.
    pub(crate) fn input_schema(self, names_a_document: bool) -> Value {
        let mut keys = Vec::new();
        if names_a_document && self != Self::ListDocuments {
            keys.push(key("document!", text(), "A name from list_documents"));
        }
        keys.extend(self.own_keys());
        if self.listed().is_some() {
            keys.push(key("from", whole(0), "From `next`: how many entries to pass over"));
        }
        if self.may_answer_at_length() {
            keys.push(key(
                "max_bytes",
                json!({ "type": "integer", "minimum": LEAST_BYTES }),
                "The most that the answer may have. Above the default, your client may cut it",
            ));
        }
        object(keys)
    }

    fn may_answer_at_length(self) -> bool {
        let is_short = matches!(self, Self::GetReceipt | Self::SetPresence);
        self == Self::Undo || self.only_reads() && !is_short
    }

    fn own_keys(self) -> Keys {
        let thread = || key("thread!", text(), "An id from comment or list_comments");
        let proposal = || key("proposal!", text(), "An id from propose or list_proposals");
        let message = || key("message!", text(), "The text of the message");
        match self {
            Self::ListDocuments
            | Self::GetSchema
            | Self::ReadChanges
            | Self::ListComments
            | Self::ListAuthors => Vec::new(),
            Self::ReadDocument => reading_keys(),
            Self::EditDocument => {
                let mission = key("mission", text(), "A key under which edits are undone as one");
                [batch_keys(), vec![mission]].concat()
            }
            Self::Propose => {
                let reason = key("message", text(), "Your reason, for the person who decides");
                [batch_keys(), vec![reason]].concat()
            }
            Self::Inspect => place_keys(),
            Self::Verify => {
                vec![scope(), key("brief", text(), "The id of a brief, if there are several")]
            }
            Self::Undo => vec![
                key("mission", text(), "The key that the edits were made under"),
                key("dry_run", flag(), "Only give the diff that would be taken back"),
                scope(),
            ],
            Self::GetReceipt => {
                vec![key("request_id!", text(), "The id that the edit was sent with")]
            }
            Self::SetPresence => {
                let own = vec![
                    key("state!", one_of::<WorkState>(), "The mood that people see"),
                    key("activity", text(), "A few words on what you are doing"),
                    key("mode", one_of::<Mode>(), "How the place is shown"),
                    key("revision", whole(0), "The revision that the place is in"),
                ];
                [own, place_keys()].concat()
            }
            Self::Comment => [vec![message(), request_id()], place_keys()].concat(),
            Self::Reply | Self::Retract => vec![thread(), message()],
            Self::Resolve => {
                vec![thread(), key("resolved", flag(), "False opens it again. Default: true")]
            }
            Self::ListProposals => vec![key(
                "nodes",
                flag(),
                "Give the changed blocks as ProseMirror JSON, in place of a diff",
            )],
            Self::Decide => vec![proposal(), key("accept!", flag(), "False rejects it")],
            Self::Reconsider => vec![proposal()],
        }
    }
}
