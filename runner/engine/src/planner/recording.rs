//! Planners' answers, each under its request, in a file that is fit for git.

use std::collections::HashMap;

use docmuster_document::format::json_diff;
use docmuster_document::model::Digest;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Cause, PlannerError};
use crate::protocol::{Decision, Reason, Request};

const VERSION: u64 = 1;

/// One call of a planner.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recorded {
    request: Value,
    #[serde(flatten)]
    answer: Answer,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Decision(Decision),
    Failure { reason: Reason, message: String },
}

#[derive(Serialize, Deserialize)]
struct File<C> {
    version: u64,
    calls: C,
}

#[derive(Clone, Default)]
pub struct Recording(HashMap<Digest, Recorded>);

/// All of a request that an answer may depend on, in a form that reads well in a diff. The scratch
/// folder and the changes since last seen differ between machines, and so take no part.
pub fn essence(request: &Request<'_>) -> Value {
    let digest = |value: Value| Digest::of_bytes(value.to_string().as_bytes());
    let Request { document, context, .. } = request;
    let context = context
        .iter()
        .map(|it| json!({ "id": it.id, "section": it.section, "markdown": it.markdown }));
    let nodes = digest(document.blocks.iter().map(|block| json!(block.node)).collect());
    let mut essence = json!({
        "mission": request.mission,
        "step": request.step,
        "steps_left": request.steps_left,
        "profile": request.profile,
        "rules": request.rules,
        "vars": request.vars,
        "brief": request.brief,
        "schema": digest(request.schema.clone()),
        "document": { "name": document.name, "markdown": document.markdown, "nodes": nodes },
        "context": context.collect::<Value>(),
        "needs": request.needs,
        "history": request.history,
        "feedback": request.feedback,
    });
    split_lines(&mut essence);
    essence
}

fn split_lines(value: &mut Value) {
    match value {
        Value::String(text) if text.contains('\n') => *value = text.split('\n').collect(),
        Value::Array(items) => items.iter_mut().for_each(split_lines),
        Value::Object(fields) => fields.values_mut().for_each(split_lines),
        _ => {}
    }
}

/// The same however a tool has ordered the keys.
fn key_of(request: &Value) -> Digest {
    let mut sorted = request.clone();
    sorted.sort_all_objects();
    Digest::of_bytes(sorted.to_string().as_bytes())
}

impl Recorded {
    pub fn new(request: Value, answer: &Result<Decision, PlannerError>) -> Self {
        let answer = match answer {
            Ok(decision) => Answer::Decision(decision.clone()),
            Err(error) => Answer::Failure { reason: error.reason(), message: error.to_string() },
        };
        Self { request, answer }
    }

    pub fn mission(&self) -> &str {
        self.request["mission"]["id"].as_str().unwrap_or_default()
    }

    pub fn is_failure(&self) -> bool {
        matches!(self.answer, Answer::Failure { .. })
    }

    pub fn answer(&self) -> Result<Decision, PlannerError> {
        match self.answer.clone() {
            Answer::Decision(decision) => Ok(decision),
            Answer::Failure { reason, message } => Err(PlannerError::new(
                Cause::Recorded(reason, message),
                "This failure is from the recording.",
            )),
        }
    }
}

impl Recording {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = docmuster_document::files::without_bom(text);
        let parsed = serde_json::from_str::<File<serde::de::IgnoredAny>>(text).and_then(|head| {
            match head.version {
                VERSION => serde_json::from_str::<File<Vec<Recorded>>>(text).map(Ok),
                version => Ok(Err(format!("it has version {version}, from a newer docmuster"))),
            }
        });
        let calls = parsed.map_err(|error| error.to_string())??.calls;
        Ok(Self(calls.into_iter().map(|call| (key_of(&call.request), call)).collect()))
    }

    pub fn get(&self, request: &Value) -> Option<&Recorded> {
        self.0.get(&key_of(request))
    }

    /// Gives the call that stands for its request, which is the first.
    pub fn add(&mut self, call: Recorded) -> &Recorded {
        self.0.entry(key_of(&call.request)).or_insert(call)
    }

    pub fn into_calls(self) -> impl Iterator<Item = Recorded> {
        self.0.into_values()
    }

    /// The recorded answer, or else a failure that shows how the request has changed.
    pub fn replay(&self, request: &Value) -> Result<Decision, PlannerError> {
        if let Some(call) = self.get(request) {
            return call.answer();
        }
        let place = |request: &Value| (request["mission"]["id"].clone(), request["step"].clone());
        let alike = self.0.values().filter(|call| place(&call.request) == place(request));
        let nearest = alike
            .map(|call| (json_diff(&call.request, request), &call.request))
            .min_by_key(|(diff, _)| (diff.len(), diff.clone()));
        let Some((diff, recorded)) = nearest else {
            return Err(Cause::NotRecorded(
                "it has no call for this step of the mission".to_owned(),
            )
            .into());
        };
        let changed = request
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, value)| recorded[key] != **value);
        let what =
            format!("its {} changed", docmuster_document::names::list(changed.map(|(key, _)| key)));
        let shown: Vec<&str> =
            diff.lines().filter(|line| !line.starts_with("@@")).take(40).collect();
        Err(PlannerError::new(
            Cause::NotRecorded(what),
            format!("- recorded, + now\n{}", shown.join("\n")),
        ))
    }

    /// The file. Its calls are in the order that `rank` gives their missions, and then by step.
    pub fn to_bytes(&self, rank: impl Fn(&str) -> usize) -> Vec<u8> {
        let mut calls: Vec<&Recorded> = self.0.values().collect();
        calls.sort_by_cached_key(|call| {
            (
                rank(call.mission()),
                call.mission().to_owned(),
                call.request["step"].as_u64(),
                call.request.to_string(),
            )
        });
        format!("{:#}\n", json!(File { version: VERSION, calls })).into_bytes()
    }
}
