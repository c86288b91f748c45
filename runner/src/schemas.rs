//! JSON Schemas of the files that users write and read, for their editors and programs.
//!
//! They tell keys and types. The readers, which know more, have the last word.

use serde_json::{Map, Value, json};

use crate::brief::Kind;
use crate::model::{MarkType, Schema};
use crate::names::{Named, named};
use crate::protocol::{
    Action, Character, Compare, Completion, HistoryOp, Judgement, OpName, Outcome, Personality,
    Reason, Role, Severity, Status, StepResult, VerdictStatus, VerificationStatus,
};

named! {
    pub enum SchemaName {
        Manifest = "manifest",
        Brief = "brief",
        Profile = "profile",
        Report = "report",
        Request = "request",
        Decision = "decision",
    }
}

impl SchemaName {
    pub fn schema(self) -> Value {
        let body = match self {
            Self::Manifest => manifest(),
            Self::Brief => object(
                [vec![("$schema", text()), ("version!", version())], brief_keys("requirements!")]
                    .concat(),
            ),
            Self::Profile => {
                object([vec![("version", version()), ("id", text())], profile_keys()].concat())
            }
            Self::Report => report(),
            Self::Request => request(),
            Self::Decision => decision(),
        };
        let head = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": format!("docmuster {self}") });
        [head, body].into_iter().filter_map(|part| part.as_object().cloned()).flatten().collect()
    }
}

/// Each key with its schema. A name that ends in `!` is required.
pub(crate) type Keys = Vec<(&'static str, Value)>;

fn open_object(keys: Keys) -> Value {
    let required: Vec<&str> = keys.iter().filter_map(|(name, _)| name.strip_suffix('!')).collect();
    let properties: Map<_, _> = keys
        .iter()
        .map(|(name, schema)| (name.trim_end_matches('!').to_owned(), schema.clone()))
        .collect();
    json!({ "type": "object", "properties": properties, "required": required })
}

pub(crate) fn object(keys: Keys) -> Value {
    let mut schema = open_object(keys);
    schema["additionalProperties"] = false.into();
    schema
}

/// An object whose other keys depend on the value of `tag`.
fn tagged<T: Named>(tag: &'static str, keys_of: impl Fn(T) -> Keys) -> Value {
    let branch = |&value: &T| {
        let keys = [vec![(tag, json!({ "const": value.name() }))], keys_of(value)].concat();
        json!({ "if": { "properties": { tag: { "const": value.name() } }, "required": [tag] }, "then": object(keys) })
    };
    let branches: Vec<Value> = T::ALL.iter().map(branch).collect();
    json!({ "type": "object", "properties": { tag: choice::<T>() }, "required": [tag], "allOf": branches })
}

pub(crate) fn choice<T: Named>() -> Value {
    json!({ "enum": T::names().collect::<Vec<_>>() })
}

pub(crate) fn text() -> Value {
    json!({ "type": "string" })
}

pub(crate) fn flag() -> Value {
    json!({ "type": "boolean" })
}

pub(crate) fn whole(least: u8) -> Value {
    json!({ "type": "integer", "minimum": least })
}

fn version() -> Value {
    json!({ "const": 1 })
}

pub(crate) fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn either(schemas: impl IntoIterator<Item = Value>) -> Value {
    json!({ "anyOf": schemas.into_iter().collect::<Value>() })
}

pub(crate) fn one_or_more(item: Value) -> Value {
    either([item.clone(), list(item)])
}

fn or_null(schema: Value) -> Value {
    either([schema, json!({ "type": "null" })])
}

pub(crate) fn heading() -> Value {
    either([text(), object(vec![("pattern!", text())])])
}

fn node_type() -> Value {
    // A custom schema has names of its own.
    json!({ "type": "string", "examples": Schema::markdown().node_types().collect::<Vec<_>>() })
}

pub(crate) fn target_keys() -> Keys {
    let node = object(vec![("type!", node_type()), ("containing", text())]);
    vec![("section", one_or_more(heading())), ("path", list(whole(0))), ("node", node)]
}

fn condition_keys() -> Keys {
    let tests = json!({ "type": "object", "additionalProperties": one_or_more(json!({ "type": ["string", "number", "boolean"] })) });
    vec![("when", tests.clone()), ("unless", tests)]
}

fn brief_keys(requirements: &'static str) -> Keys {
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

fn profile_keys() -> Keys {
    vec![
        ("name", text()),
        ("role", choice::<Role>()),
        ("character", choice::<Character>()),
        ("personality", choice::<Personality>()),
        ("color", json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" })),
    ]
}

fn edit_keys(op: OpName) -> Keys {
    let content = || vec![("markdown", text()), ("nodes", list(json!({ "type": "object" })))];
    let with_find = |keys: Keys| [vec![("find!", text()), ("occurrence", whole(1))], keys].concat();
    let (row, column) = (("row", whole(0)), ("column", whole(0)));
    let cells = ("cells", list(json!({ "type": ["string", "number"] })));
    let setting = vec![("name!", text()), ("value!", json!({}))];
    let own = match op {
        OpName::Append | OpName::Insert | OpName::Replace => content(),
        OpName::Delete | OpName::Merge => vec![],
        OpName::Move => vec![("to!", list(whole(0)))],
        OpName::ReplaceText => with_find(vec![("with!", text())]),
        OpName::Format => with_find(vec![("mark!", text()), ("value", json!({}))]),
        OpName::Split => with_find(vec![]),
        OpName::SetAttribute => setting,
        OpName::SetMetadata => return setting,
        OpName::SetCell => [vec![row, column], content()].concat(),
        OpName::InsertRow => vec![row, cells],
        OpName::InsertColumn => vec![column, cells],
        OpName::DeleteColumn => vec![column],
    };
    [target_keys(), own].concat()
}

pub(crate) fn edit() -> Value {
    tagged("op", edit_keys)
}

fn decision() -> Value {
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

fn manifest() -> Value {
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
    let person =
        vec![("edits!", list(either([history, tagged("op", edit_keys)]))), ("optional", flag())];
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

fn selection() -> Value {
    open_object(vec![
        ("path!", list(whole(0))),
        ("type!", text()),
        ("start!", whole(0)),
        ("end!", whole(0)),
        ("text!", text()),
        ("marks!", list(json!({}))),
    ])
}

fn comment() -> Value {
    open_object(vec![("path!", list(whole(0))), ("quote!", text()), ("message!", text())])
}

fn verdict() -> Value {
    let finding = open_object(vec![
        ("message!", text()),
        ("file", text()),
        ("path!", list(whole(0))),
        ("line", whole(1)),
        ("column", whole(1)),
        ("expected!", json!({})),
        ("actual!", json!({})),
    ]);
    open_object(vec![
        ("id!", text()),
        ("status!", choice::<VerdictStatus>()),
        ("severity", choice::<Severity>()),
        ("message", text()),
        ("description", text()),
        ("findings!", list(finding)),
        ("baselined", whole(1)),
    ])
}

/// What we write is open, since a later release may add fields.
fn report() -> Value {
    let digest = || json!({ "type": "string", "pattern": "^sha256:[0-9a-f]{64}$" });
    let verification = open_object(vec![
        ("status!", choice::<VerificationStatus>()),
        ("revision!", digest()),
        ("schema!", digest()),
        ("requirements!", list(verdict())),
    ]);
    let step = open_object(vec![
        ("action!", or_null(choice::<Action>())),
        ("result!", choice::<StepResult>()),
        ("message", text()),
        ("selection", selection()),
    ]);
    let entry = open_object(vec![
        ("id!", text()),
        ("document!", text()),
        ("bot!", or_null(text())),
        ("participant!", or_null(text())),
        ("outcome!", choice::<Outcome>()),
        ("status!", choice::<Status>()),
        ("completion!", or_null(choice::<Completion>())),
        ("reason!", or_null(choice::<Reason>())),
        ("steps!", list(step)),
        ("diff!", text()),
        ("message!", or_null(text())),
        ("comments!", list(comment())),
        (
            "proposals!",
            list(object(vec![("path!", list(whole(0))), ("before!", text()), ("after!", text())])),
        ),
        ("compare", choice::<Compare>()),
        ("verification!", or_null(verification.clone())),
    ]);
    let explored = vec![
        ("schedules!", whole(0)),
        ("failing!", whole(0)),
        ("complete!", flag()),
        ("warnings", list(text())),
    ];
    let scenario = open_object(vec![
        ("id!", text()),
        ("document!", text()),
        ("outcome!", choice::<Outcome>()),
        ("message!", or_null(text())),
        ("schedule!", list(text())),
        ("markdown!", text()),
        ("model", json!({ "type": "object" })),
        ("verification!", or_null(verification)),
        ("missions!", list(entry.clone())),
        ("explored", open_object(explored)),
    ]);
    let stale = open_object(vec![
        ("mission!", text()),
        ("requirement!", text()),
        ("finding!", text()),
        ("count!", whole(1)),
    ]);
    open_object(vec![
        ("version!", version()),
        ("outcome!", choice::<Outcome>()),
        (
            "summary!",
            open_object(
                ["total!", "passed!", "failed!", "errors!", "skipped!"]
                    .map(|key| (key, whole(0)))
                    .into(),
            ),
        ),
        ("missions!", list(entry)),
        ("scenarios!", list(scenario)),
        ("problems", list(text())),
        ("failures", list(text())),
        ("interrupted", flag()),
        (
            "shard",
            open_object(vec![("index!", whole(1)), ("count!", whole(1)), ("plan!", digest())]),
        ),
        ("golden", open_object(vec![("status!", text())])),
        ("baseline", open_object(vec![("known!", whole(0)), ("stale!", list(stale))])),
    ])
}

fn request() -> Value {
    let block = open_object(vec![
        ("path!", list(whole(0))),
        ("markdown!", text()),
        ("node!", json!({ "type": "object" })),
    ]);
    let turn = open_object(vec![
        ("decision!", decision()),
        ("result!", choice::<StepResult>()),
        ("problem", text()),
        ("selection", selection()),
    ]);
    let kinds = json!({ "enum": ["stale_edit", "invalid_edit", "verification_failed"] });
    let context = vec![
        ("id!", text()),
        ("section!", or_null(text())),
        ("markdown!", text()),
        ("changes!", or_null(text())),
    ];
    let need = vec![
        ("id!", text()),
        ("document!", text()),
        ("status!", choice::<Status>()),
        ("message!", or_null(text())),
        ("diff!", text()),
        ("comments!", list(comment())),
    ];
    open_object(vec![
        ("step!", whole(1)),
        ("steps_left!", whole(0)),
        (
            "mission!",
            open_object(vec![("id!", text()), ("objective!", text()), ("template", text())]),
        ),
        ("profile!", open_object([vec![("id!", text())], profile_keys()].concat())),
        ("rules!", list(text())),
        ("vars!", json!({ "type": "object", "additionalProperties": text() })),
        ("scratch", text()),
        (
            "brief!",
            or_null(open_object(vec![
                ("objective!", or_null(text())),
                ("requirements!", list(json!({ "type": "object" }))),
            ])),
        ),
        ("schema!", json!({ "type": "object" })),
        (
            "document!",
            open_object(vec![("name!", text()), ("markdown!", text()), ("blocks!", list(block))]),
        ),
        ("history!", list(turn)),
        (
            "feedback!",
            or_null(open_object(vec![
                ("kind!", kinds),
                ("message!", text()),
                ("requirements", list(verdict())),
            ])),
        ),
        ("context!", list(open_object(context))),
        ("needs!", list(open_object(need))),
    ])
}
