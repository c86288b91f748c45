//! What docmuster writes: reports and requests.

use docmuster_check::{Severity, VerdictStatus, VerificationStatus};
use serde_json::{Value, json};

use super::parts::{choice, flag, list, object, open_object, or_null, text, version, whole};
use super::read::{decision, profile_keys};
use crate::protocol::{Action, Compare, Completion, Outcome, Reason, Status, StepResult};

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
pub(super) fn report() -> Value {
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
    let passed_over = open_object(vec![
        ("requirements!", whole(0)),
        ("files!", json!({ "type": "object", "additionalProperties": whole(1) })),
        ("links!", open_object(vec![("external!", whole(0)), ("undecided!", whole(0))])),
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
        ("passed_over", passed_over),
        ("golden", open_object(vec![("status!", text())])),
        ("baseline", open_object(vec![("known!", whole(0)), ("stale!", list(stale))])),
    ])
}

pub(super) fn request() -> Value {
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
