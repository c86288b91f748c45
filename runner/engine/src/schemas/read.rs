//! What docmuster reads: briefs, profiles, decisions and manifests.

use docmuster_check::{Kind, Severity};
use docmuster_document::edit::{Need, OpName};
use docmuster_document::model::MarkType;
use docmuster_document::names::Named;
use serde_json::{Value, json};

use super::parts::{
    Keys, choice, edit_value, either, flag, heading, list, node_type, object, one_or_more, tagged,
    target_keys, text, version, whole,
};
use crate::protocol::{
    Action, Character, Compare, HistoryOp, Judgement, Personality, Reason, Role,
};

fn condition_keys() -> Keys {
    let tests = json!({ "type": "object", "additionalProperties": one_or_more(json!({ "type": ["string", "number", "boolean"] })) });
    vec![("when", tests.clone()), ("unless", tests)]
}

pub(super) fn brief_keys(requirements: &'static str) -> Keys {
    let own = vec![
        ("objective", text()),
        ("sidecar", text()),
        (requirements, list(tagged("kind", requirement_keys))),
    ];
    [own, condition_keys()].concat()
}

fn requirement_keys(kind: Kind) -> Keys {
    let level = || ("level", json!({ "type": "integer", "minimum": 1, "maximum": 6 }));
    let counted = |keys: Keys| {
        [keys, vec![("count", whole(0)), ("min", whole(0)), ("max", whole(0))]].concat()
    };
    let schema = || ("schema", json!({ "type": ["object", "string"] }));
    let entry = object(vec![
        ("title", one_or_more(text())),
        ("pattern", text()),
        ("optional", flag()),
        ("repeat", flag()),
    ]);
    let own = match kind {
        Kind::Sections => vec![
            ("headings!", list(either([text(), entry]))),
            level(),
            ("ordered", flag()),
            ("extra", flag()),
        ],
        Kind::NotEmpty | Kind::Unchanged => vec![],
        Kind::HeadingOrder => {
            vec![
                level(),
                ("pattern", text()),
                ("by", json!({ "enum": ["version", "date", "text"] })),
                ("descending", flag()),
                ("strict", flag()),
            ]
        }
        Kind::ExactText => vec![("text!", text())],
        Kind::TextOccurrences => counted(vec![("text!", text())]),
        Kind::Matches => counted(vec![("pattern!", text()), ("code", flag())]),
        Kind::WordCount => counted(vec![("code", flag())]),
        Kind::Marked => vec![
            ("text!", text()),
            ("mark!", json!({ "type": "string", "examples": MarkType::KNOWN })),
        ],
        Kind::NodeType => vec![("type!", node_type())],
        Kind::ChildTypes => vec![("types!", list(node_type()))],
        Kind::NodeCount => counted(vec![("type!", node_type())]),
        Kind::AttributeEquals => vec![("attribute!", text()), ("value!", json!({}))],
        Kind::Checklist => vec![("pattern", text())],
        Kind::Table => vec![
            ("columns", list(heading())),
            ("min_rows", whole(0)),
            ("ordered", flag()),
            ("extra", flag()),
        ],
        Kind::Links => vec![
            ("allow", list(text())),
            ("deny", list(text())),
            ("ignore", list(text())),
            ("root", text()),
        ],
        Kind::Metadata => vec![schema(), ("key_order", either([flag(), list(text())]))],
        Kind::FileName => vec![("template!", text())],
        Kind::Unique => vec![("key!", text())],
        Kind::References => {
            vec![("key!", text()), ("split", text()), ("template", text()), schema()]
        }
        Kind::Manual => vec![("description!", text())],
    };
    let mut keys = [
        vec![("id!", text()), ("message", text()), ("severity", choice::<Severity>())],
        condition_keys(),
        own,
    ]
    .concat();
    if kind.has_target() {
        keys.extend(
            [
                target_keys(),
                vec![("if_present", flag()), ("each", object(vec![level(), ("pattern", text())]))],
            ]
            .concat(),
        );
    }
    keys
}

pub(super) fn profile_keys() -> Keys {
    vec![
        ("name", text()),
        ("role", choice::<Role>()),
        ("character", choice::<Character>()),
        ("personality", choice::<Personality>()),
        ("color", json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" })),
    ]
}

fn edit_keys(op: OpName) -> Vec<(String, Value)> {
    let target = if op.has_target() { target_keys() } else { Vec::new() };
    let own = op.keys().iter().map(|&(key, need)| {
        let mark = if need == Need::Required { "!" } else { "" };
        (format!("{key}{mark}"), edit_value(key.value_type()))
    });
    target.into_iter().map(|(name, schema)| (name.to_owned(), schema)).chain(own).collect()
}

fn edit() -> Value {
    tagged("op", edit_keys)
}

pub(super) fn decision() -> Value {
    let place = || [target_keys(), vec![("find", text()), ("occurrence", whole(1))]].concat();
    tagged("action", |action| match action {
        Action::Edit => {
            vec![("edits!", list(edit())), ("done", flag()), ("message", text())]
        }
        Action::Inspect => [place(), vec![("message", text())]].concat(),
        Action::Comment => [place(), vec![("message!", text())]].concat(),
        Action::Finish => vec![("verdict", choice::<Judgement>()), ("message", text())],
        Action::NeedsAttention => vec![("message", text())],
    })
}

pub(super) fn manifest() -> Value {
    let entries = |keys: Keys| list(object([vec![("id!", text())], keys].concat()));
    let ending = json!({ "enum": Reason::names().chain(["completed"]).collect::<Vec<_>>() });
    let bot = vec![
        (
            "planner!",
            json!({ "enum": ["script", "template", "command", "function", "codex", "claude", "openai", "anthropic"] }),
        ),
        ("profile", text()),
        ("command", list(text())),
        ("model", text()),
        ("base_url", text()),
        ("api_key_env", text()),
        ("max_output_tokens", whole(1)),
        ("max_input", whole(1)),
        ("timeout", text()),
        ("pause", text()),
    ];
    let document = vec![
        ("path", text()),
        ("glob", text()),
        ("text", text()),
        ("exclude", one_or_more(text())),
        ("output", text()),
        ("in_place", flag()),
        ("url", text()),
        ("name", text()),
        ("token_env", text()),
        ("unguarded", flag()),
        ("protocol", choice::<crate::remote::Protocol>()),
        ("schema", text()),
        ("fragment", text()),
    ];
    let mission = vec![
        ("document!", text()),
        ("bot", text()),
        ("brief", text()),
        ("objective", text()),
        ("bots", list(text())),
        ("steps", list(decision())),
        ("template", text()),
        (
            "context",
            list(either([
                text(),
                object(vec![("document!", text()), ("section", one_or_more(heading()))]),
            ])),
        ),
        ("compare", choice::<Compare>()),
        ("scope", one_or_more(heading())),
        ("max_steps", whole(1)),
        ("until", json!({ "const": "verified" })),
        ("expect", one_or_more(ending)),
        ("on_failure", json!({ "enum": ["undo", "keep"] })),
        ("allow_repeat", flag()),
        ("review", flag()),
        ("needs", list(text())),
        ("tags", list(text())),
    ];
    let history = object(vec![("op!", choice::<HistoryOp>())]);
    let person = vec![("edits!", list(either([history, edit()]))), ("optional", flag())];
    let scenario = vec![
        ("missions", list(text())),
        ("document", text()),
        ("people", entries(person)),
        ("schedule", list(text())),
        ("seed", whole(0)),
        ("brief", text()),
        ("tags", list(text())),
        ("updates", text()),
        ("expect", json!({ "enum": ["passed", "failed"] })),
    ];
    object(vec![
        ("version!", version()),
        ("jobs", whole(1)),
        ("reports", list(text())),
        ("golden", text()),
        ("baseline", text()),
        ("rules", list(text())),
        (
            "vars",
            json!({ "type": "object", "additionalProperties": { "type": ["string", "number"] } }),
        ),
        ("budget", object(vec![("calls", whole(0)), ("tokens", whole(0))])),
        (
            "profiles",
            list(object([vec![("id", text()), ("file", text())], profile_keys()].concat())),
        ),
        ("bots", entries(bot)),
        ("documents", entries(document)),
        ("briefs", entries([vec![("file", text())], brief_keys("requirements")].concat())),
        ("missions", entries(mission)),
        ("scenarios", entries(scenario)),
    ])
}
