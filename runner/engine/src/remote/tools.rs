//! The tools of a docmuster server, over HTTP. Each method makes one attempt.

use std::sync::Arc;
use std::time::Duration;

use docmuster_document::edit::Scope;
use docmuster_document::format::{Document, FileType};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, StatusCode, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::error::network_cause;
use super::link::refused_by_server;
use super::{
    ANSWER_TIMEOUT, Address, Fetched, MOST_ANSWER, Protocol, RemoteDocument, RemoteError, Request,
    Served, Work,
};
use crate::host::{EditOutcome, TakenBack};
use crate::http;
use crate::protocol::{Decision, Profile, WorkState};

pub(super) struct Tools {
    client: Client,
    address: Address,
    identity: Option<String>,
    profile: Option<Arc<Profile>>,
}

#[derive(Deserialize)]
struct Described {
    schema: Value,
    #[serde(rename = "type")]
    file_type: FileType,
    identity: String,
}

#[derive(Deserialize)]
struct Source {
    source: Value,
    source_type: FileType,
}

#[derive(Deserialize)]
struct Revision {
    revision: u64,
}

#[derive(Deserialize)]
struct Answer {
    result: String,
    revision: Option<u64>,
    message: Option<String>,
    diff: Option<String>,
}

#[derive(Deserialize)]
struct Complaint {
    error: String,
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, RemoteError> {
    // serde's message would quote the body.
    serde_json::from_slice(body).map_err(|_| RemoteError::garbled("it is not docmuster's"))
}

fn failed(error: reqwest::Error) -> RemoteError {
    match error {
        _ if error.is_connect() || error.is_builder() => {
            RemoteError::Unreachable(network_cause(&error))
        }
        _ if error.is_timeout() => RemoteError::timed_out(),
        _ => RemoteError::Unanswered(network_cause(&error)),
    }
}

impl Tools {
    pub(super) fn new(
        address: &Address,
        identity: Option<String>,
        profile: Option<Arc<Profile>>,
    ) -> Result<Self, RemoteError> {
        let client = http::client(&Url::parse(address.url()).map_err(RemoteError::garbled)?);
        Ok(Self { client: client.map_err(failed)?, address: address.clone(), identity, profile })
    }

    async fn post(&self, tool: &str, mut arguments: Value) -> Result<Vec<u8>, RemoteError> {
        arguments["document"] = json!(self.address.name);
        arguments["identity"] = json!(self.identity);
        arguments["profile"] = json!(self.profile);
        arguments.as_object_mut().into_iter().for_each(|it| it.retain(|_, it| !it.is_null()));
        let mut request = self
            .client
            .post(format!("{}/api/tools/{tool}", self.address.url()))
            .timeout(ANSWER_TIMEOUT)
            .header(CONTENT_TYPE, "application/json")
            .body(arguments.to_string());
        if let Some(token) = self.address.token()? {
            request = request.bearer_auth(token);
        }
        let response = http::send(request, MOST_ANSWER).await.map_err(failed)?;
        let response = response.ok_or_else(|| RemoteError::garbled("it is too large"))?;
        if response.status == StatusCode::OK {
            return Ok(response.body);
        }
        let seconds = response.header("retry-after").and_then(|seconds| seconds.parse().ok());
        Err(self.refusal(response.status, &response.body, seconds.map(Duration::from_secs)))
    }

    fn refusal(&self, status: StatusCode, body: &[u8], pause: Option<Duration>) -> RemoteError {
        let said = decode(body).map(|Complaint { error }| self.address.quote(&error));
        match (status.as_u16(), said) {
            (300..400, _) => RemoteError::Redirected,
            (401, _) => RemoteError::Token,
            (408 | 500.., said) => RemoteError::Unanswered(said.unwrap_or(status.to_string())),
            (413, _) => RemoteError::BadRequest("it is too large".to_owned()),
            (429, _) => RemoteError::Throttled(pause),
            (400, Ok(said)) => RemoteError::BadRequest(said),
            (403, Ok(said)) => RemoteError::Forbidden(said),
            (404, Ok(said)) => RemoteError::NoDocument(said),
            (409, Ok(_)) => RemoteError::Replaced,
            (422, Ok(said)) => RemoteError::Scope(said),
            _ => RemoteError::Garbled(format!("its status is {status}")),
        }
    }

    async fn call<T: DeserializeOwned>(&self, tool: &str, with: Value) -> Result<T, RemoteError> {
        decode(&self.post(tool, with).await?)
    }

    pub(super) async fn discover(&self) -> Result<Served, RemoteError> {
        let Described { schema, file_type, identity } = self.call("get_schema", json!({})).await?;
        Ok(Served {
            protocol: Protocol::Docmuster,
            schema: Some(schema),
            // The server gives a Yjs file's tree, and not its update.
            file_type: if file_type == FileType::Yjs { FileType::Json } else { file_type },
            identity: Some(identity),
        })
    }

    pub(super) async fn fetch(
        &self,
        served: &Served,
        scope: Option<&Scope>,
    ) -> Result<Fetched, RemoteError> {
        let read = self.post("read_document", json!({ "source": true, "scope": headings(scope) }));
        let (now, content) = tokio::join!(self.discover(), read);
        if now?.schema != served.schema {
            return Err(RemoteError::SchemaChanged);
        }
        let content = content?;
        Ok(Fetched { revision: decode::<Revision>(&content)?.revision, content })
    }

    pub(super) fn parse(remote: &RemoteDocument, content: &[u8]) -> Result<Document, RemoteError> {
        let Source { source, source_type } = decode(content)?;
        let text = if let Value::String(text) = source { text } else { source.to_string() };
        let mut reading = remote.reading.clone();
        let is_spelt = source_type == remote.served.file_type;
        if !is_spelt {
            reading.schema = Some(reading.schema_for(remote.served.file_type).clone());
        }
        let document =
            Document::parse(text, source_type, &reading).map_err(RemoteError::garbled)?;
        if is_spelt { Ok(document) } else { remote.spell(document.tree()) }
    }

    pub(super) async fn send(
        &self,
        work: Work<'_>,
        request: &Request,
    ) -> Result<EditOutcome, RemoteError> {
        let arguments = json!({
            "revision": request.planned_on,
            "edits": request.decision.edits(),
            "scope": headings(work.scope),
            "request_id": work.request_id(request.step),
            "mission": work.key,
        });
        self.outcome_of("edit_document", arguments).await
    }

    pub(super) async fn propose(
        &self,
        work: Work<'_>,
        revision: u64,
        edit: &Value,
        message: Option<&str>,
    ) -> Result<EditOutcome, RemoteError> {
        let id = work.request_id("proposals");
        let arguments =
            json!({ "revision": revision, "edits": [edit], "message": message, "request_id": id });
        self.outcome_of("propose", arguments).await
    }

    async fn outcome_of(&self, tool: &str, arguments: Value) -> Result<EditOutcome, RemoteError> {
        let answer: Answer = match self.call(tool, arguments).await {
            // A scope that has gone has changed too.
            Err(RemoteError::Scope(_)) => return Ok(EditOutcome::Stale),
            answer => answer?,
        };
        match (&*answer.result, answer.revision) {
            ("confirmed", Some(revision)) => Ok(EditOutcome::Confirmed { revision }),
            ("stale", _) => Ok(EditOutcome::Stale),
            ("invalid", _) => Ok(refused_by_server(self.message_of(&answer))),
            ("refused", _) => Ok(EditOutcome::NotAllowed),
            _ => Err(unknown_result()),
        }
    }

    /// The revision that a request made, if it has been confirmed.
    pub(super) async fn receipt(
        &self,
        work: Work<'_>,
        request: &Request,
    ) -> Result<Option<u64>, RemoteError> {
        #[derive(Deserialize)]
        struct Found {
            receipt: Option<Revision>,
        }
        let arguments = json!({ "request_id": work.request_id(request.step) });
        let Found { receipt } = self.call("get_receipt", arguments).await?;
        Ok(receipt.map(|receipt| receipt.revision))
    }

    pub(super) async fn diff(&self, work: Work<'_>) -> Result<String, RemoteError> {
        let within = |scope| json!({ "mission": work.key, "dry_run": true, "scope": scope });
        let answer: Answer = match self.call("undo", within(headings(work.scope))).await {
            Err(RemoteError::Scope(_)) => self.call("undo", within(Value::Null)).await?,
            answer => answer?,
        };
        Ok(answer.diff.unwrap_or_default())
    }

    pub(super) async fn undo(&self, work: Work<'_>) -> Result<TakenBack, RemoteError> {
        let answer: Answer = self.call("undo", json!({ "mission": work.key })).await?;
        match &*answer.result {
            "undone" => Ok(TakenBack::Now(answer.diff.unwrap_or_default())),
            "already_undone" => Ok(TakenBack::Already),
            "nothing_left" => Ok(TakenBack::NothingLeft),
            "refused" => Err(RemoteError::Entangled(self.message_of(&answer))),
            _ => Err(unknown_result()),
        }
    }

    /// A comment whose place has gone since it was found goes on the whole document.
    pub(super) async fn comment(
        &self,
        work: Work<'_>,
        step: usize,
        comment: &Decision,
    ) -> Result<(), RemoteError> {
        let mut arguments = json!(comment);
        arguments["action"] = Value::Null;
        arguments["scope"] = headings(work.scope);
        arguments["request_id"] = json!(work.request_id(step));
        let placeless =
            json!({ "message": arguments["message"], "request_id": arguments["request_id"] });
        match self.call::<Answer>("comment", arguments).await {
            Ok(answer) if answer.result == "reported" => Ok(()),
            Ok(_) | Err(RemoteError::Scope(_)) => self.post("comment", placeless).await.map(drop),
            Err(error) => Err(error),
        }
    }

    pub(super) async fn show(&self, mood: WorkState, activity: &str) -> Result<(), RemoteError> {
        self.post("set_presence", json!({ "state": mood, "activity": activity })).await.map(drop)
    }

    fn message_of(&self, answer: &Answer) -> String {
        self.address.quote(answer.message.as_deref().unwrap_or_default())
    }
}

fn headings(scope: Option<&Scope>) -> Value {
    json!(scope.map(Scope::headings))
}

fn unknown_result() -> RemoteError {
    RemoteError::garbled("its result is unknown to this docmuster")
}
