//! The stateless messages of `hocuspocus/docmuster.js`.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use docmuster_document::model::Schema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::socket::Socket;
use super::{Delivery, State};
use crate::remote::{BUILT_IN_SCHEMA, RemoteError};
use crate::wire::Message;

const VERSION: u64 = 1;
/// The hooks of other extensions come first, and may hold our answer up beyond a later one.
const LATENESS: Duration = Duration::from_millis(300);

#[derive(Deserialize)]
struct Answer {
    docmuster: u64,
    schema: Option<Value>,
    guard: Option<String>,
    state: Option<String>,
    result: Option<String>,
    error: Option<String>,
}

impl Answer {
    fn of(message: Message<'_>) -> Option<Self> {
        let Message::Stateless(payload) = message else { return None };
        let answer = serde_json::from_str::<Self>(payload).ok()?;
        // An application's own hook may echo our request, which has none of these.
        let is_answer =
            answer.schema.is_some() || answer.result.is_some() || answer.error.is_some();
        (answer.docmuster == VERSION && is_answer).then_some(answer)
    }

    fn spec(&self) -> Option<&Value> {
        let is_built_in = self.schema.as_ref()? == BUILT_IN_SCHEMA;
        if is_built_in { Some(Schema::markdown().spec()) } else { self.schema.as_ref() }
    }
}

async fn send(socket: &mut Socket, mut request: Value) -> Result<(), RemoteError> {
    request["docmuster"] = VERSION.into();
    socket.send(Message::Stateless(&request.to_string())).await
}

async fn call(socket: &mut Socket, request: Value) -> Result<Answer, RemoteError> {
    send(socket, request).await?;
    socket.expect(Answer::of).await
}

fn failed() -> RemoteError {
    RemoteError::garbled("its docmuster extension failed")
}

/// The schema, or None from a server without the extension, which ignores the question.
pub(super) async fn describe(socket: &mut Socket) -> Result<Option<Value>, RemoteError> {
    send(socket, json!({ "op": "describe" })).await?;
    socket.ask_for_state().await?;
    let first = |it: Message<'_>| match it {
        Message::Step2(_) => Some(None),
        other => Answer::of(other).map(Some),
    };
    let answer = match socket.expect(first).await? {
        None => tokio::time::timeout(LATENESS, socket.expect(Answer::of)).await.ok().transpose()?,
        answer => answer,
    };
    answer.map(|answer| answer.spec().cloned().ok_or_else(failed)).transpose()
}

pub(super) async fn read(socket: &mut Socket, schema: &Value) -> Result<State, RemoteError> {
    let answer = call(socket, json!({ "op": "read" })).await?;
    if answer.spec().ok_or_else(failed)? != schema {
        return Err(RemoteError::SchemaChanged);
    }
    let yjs = answer.state.and_then(|state| BASE64_STANDARD.decode(state).ok());
    Ok(State { yjs: yjs.ok_or_else(failed)?, guard: answer.guard })
}

/// Applied only if the document is still as `guard` found it, and only once for an `id`.
pub(super) async fn edit(
    socket: &mut Socket,
    id: &str,
    guard: &str,
    update: &[u8],
) -> Result<Delivery, RemoteError> {
    let update = BASE64_STANDARD.encode(update);
    let request = json!({ "op": "edit", "id": id, "guard": guard, "update": update });
    match call(socket, request).await?.result.as_deref() {
        Some("confirmed") => Ok(Delivery::Applied),
        Some("stale") => Ok(Delivery::Stale),
        Some("refused") => Ok(Delivery::Refused),
        _ => Err(failed()),
    }
}
