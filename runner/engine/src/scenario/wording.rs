//! Edits and decisions in a few words, for a timeline.

use docmuster_document::edit::{Addition, Edit, Op};
use docmuster_document::names::quoted;
use serde_json::json;

use crate::protocol::Decision;

pub(super) fn edit(edit: &Edit) -> String {
    let spelt = json!(edit);
    let fields = spelt.as_object().into_iter().flatten();
    match (&edit.op, edit.op.addition()) {
        (Op::ReplaceText { find, with }, _) => format!("{} → {}", quoted(&find.find), quoted(with)),
        (_, Some(Addition::Markdown(text))) => {
            format!("{} {}", spelt["op"].as_str().unwrap_or_default(), quoted(text.trim()))
        }
        _ => {
            let word = |(key, value): (&String, &serde_json::Value)| {
                value
                    .as_str()
                    .filter(|_| key == "op")
                    .map_or_else(|| value.to_string(), str::to_owned)
            };
            fields.map(word).collect::<Vec<_>>().join(" ")
        }
    }
}

pub(super) fn decision(decision: &Decision) -> String {
    match decision {
        Decision::Edit { edits, .. } => edits.iter().map(edit).collect::<Vec<_>>().join(", "),
        Decision::NeedsAttention { .. } => "to give up".to_owned(),
        other => format!("to {}", other.action()),
    }
}
