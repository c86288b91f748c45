//! Starting, following and cancelling tasks.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use docmuster_engine::protocol::{Act, TaskOrder, TaskResult, TaskStep};
use docmuster_engine::store::{StoredTask, TaskId, WhichTasks};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::json;

use super::orders::TaskRequest;
use crate::http::{Answer, json_of};
use crate::{CallError, Caller, Gate, Rank, Server};

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct TaskView {
    id: TaskId,
    #[serde(flatten)]
    order: TaskOrder,
    steps: Vec<TaskStep>,
    /// None while it runs.
    result: Option<TaskResult>,
}

impl From<StoredTask> for TaskView {
    fn from(StoredTask { id, order, progress, result }: StoredTask) -> Self {
        let taken = progress.acts.iter().filter_map(|act| match act {
            Act::Step { turn, .. } => Some(TaskStep::taken(turn)),
            Act::Verified(_) => None,
        });
        let pending = progress.pending.iter().map(|(decision, _)| TaskStep::pending(decision));
        Self { id, order, steps: taken.chain(pending).collect(), result }
    }
}

pub(crate) fn routes() -> Router<Arc<Gate>> {
    Router::new()
        .route("/api/tasks", get(list).post(start))
        .route("/api/tasks/{id}", get(show))
        .route("/api/tasks/{id}/cancel", post(cancel))
        .route("/api/tasks/{id}/events", get(events))
}

impl Server {
    fn task(&self, id: TaskId) -> Result<StoredTask, CallError> {
        let found = self.store.tasks(&self.key, WhichTasks::One(id))?.pop();
        let own = found.filter(|task| self.rooms.contains_key(&task.order.document));
        own.ok_or(CallError::NotFound(format!("there is no task {id}")))
    }
}

async fn list(
    State(gate): State<Arc<Gate>>,
    Query(query): Query<HashMap<String, String>>,
) -> Result<Json<Vec<TaskView>>, CallError> {
    let (server, which) =
        (&gate.server, query.get("document").map_or(WhichTasks::All, |it| WhichTasks::On(it)));
    // Another server may have the same key, and then has other documents.
    let own = server
        .store
        .tasks(&server.key, which)?
        .into_iter()
        .filter(|it| server.rooms.contains_key(&it.order.document));
    Ok(Json(own.map(TaskView::from).collect()))
}

async fn show(
    State(gate): State<Arc<Gate>>,
    Path(id): Path<TaskId>,
) -> Result<Json<TaskView>, CallError> {
    Ok(Json(gate.server.task(id)?.into()))
}

async fn start(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    body: Bytes,
) -> Answer {
    caller.needs(Rank::Owner)?;
    let (order, task) = gate.server.order(TaskRequest::read(&json_of(&body)?)?)?;
    Ok(Json(json!({ "id": gate.server.start_task(order, task)? })))
}

async fn cancel(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<TaskId>,
) -> Answer {
    caller.needs(Rank::Owner)?;
    gate.server.task(id)?;
    Ok(Json(json!({ "was_running": gate.server.tasks.cancel(id).await })))
}

/// Every event is read from the store, so a client that reconnects misses none and a slow one costs
/// no memory.
async fn events(
    State(gate): State<Arc<Gate>>,
    Path(id): Path<TaskId>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, CallError> {
    gate.server.task(id)?;
    let after: i64 =
        headers.get("last-event-id").and_then(|it| it.to_str().ok()?.parse().ok()).unwrap_or(0);
    let batches = stream::unfold((gate.server.clone(), after), move |(server, after)| async move {
        let mut news = server.tasks.news.subscribe();
        loop {
            let (has_ended, events) =
                (server.task(id).ok()?.result.is_some(), server.store.task_events(id, after).ok()?);
            match events.last() {
                Some(&(last, _)) => return Some((stream::iter(events), (server, last))),
                None if has_ended => return None,
                None => news.changed().await.ok()?,
            }
        }
    });
    let event = |(number, event): (i64, serde_json::Value)| {
        Event::default()
            .id(number.to_string())
            .event(event["type"].as_str().unwrap_or_default())
            .json_data(&event)
    };
    let withdrawn = async move { caller.withdrawn.cancelled().await };
    Ok(Sse::new(batches.flatten().map(event).take_until(withdrawn))
        .keep_alive(KeepAlive::default()))
}
