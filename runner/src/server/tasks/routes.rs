//! Starting, following and cancelling tasks, and the workspace's settings.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::arguments::{needed, optional, read_arguments};
use super::http::{Answer, json_of};
use super::{CallError, Caller, Gate, Rank, Server};
use crate::input::Field;
use crate::manifest::{Planner, Task};
use crate::mission::Terms;
use crate::names::suggest;
use crate::store::{StoreError, StoredTask, TaskId};

const MOST_LISTED: u32 = 200;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    /// The documents that are open, in order.
    tabs: Vec<String>,
    active: Option<String>,
    /// For every task's planner, after the manifest's.
    pub rules: Vec<String>,
}

pub fn routes() -> Router<Arc<Gate>> {
    Router::new()
        .route("/api/workspace", get(show_workspace).patch(change_workspace))
        .route("/api/tasks", get(list).post(start))
        .route("/api/tasks/{id}", get(show))
        .route("/api/tasks/{id}/cancel", post(cancel))
        .route("/api/tasks/{id}/events", get(events))
}

impl Server {
    pub(super) fn workspace(&self) -> Result<Workspace, StoreError> {
        let stored = self.store.setting(&format!("workspace {}", self.key))?;
        Ok(stored.and_then(|it| serde_json::from_value(it).ok()).unwrap_or_default())
    }

    fn task(&self, id: TaskId) -> Result<StoredTask, CallError> {
        self.store
            .tasks(&self.key, Some(id), 1)?
            .pop()
            .ok_or(CallError::NotFound(format!("there is no task {id}")))
    }

    /// A request only ever names what the manifest has set up.
    fn task_for(
        &self,
        mission: Option<String>,
        bot: Option<String>,
        objective: Option<String>,
        brief: Option<String>,
    ) -> Result<Arc<Task>, CallError> {
        let unknown = |what: &str, id: &str, known: Vec<&str>| {
            CallError::NotFound(format!("there is no {what} `{id}`; {}", suggest(id, known)))
        };
        match (mission, bot, objective) {
            (Some(id), None, None) if brief.is_none() => {
                let found = self.declared_tasks().find(|task| task.id == id).cloned();
                found.ok_or_else(|| {
                    unknown("mission", &id, self.declared_tasks().map(|task| &*task.id).collect())
                })
            }
            (None, Some(id), Some(objective)) => {
                let bots =
                    || self.plan.bots.iter().filter(|bot| matches!(bot.planner, Planner::Asked(_)));
                let bot = bots().find(|bot| bot.id == id).ok_or_else(|| {
                    unknown("command or model", &id, bots().map(|bot| &*bot.id).collect())
                })?;
                let terms = Terms {
                    objective,
                    brief: brief.map(|id| self.brief(&id).cloned()).transpose()?,
                    ..Terms::default()
                };
                Ok(Task { bot: Some(bot.clone()), ..Task::verifying("task", terms) }.into())
            }
            _ => Err(CallError::BadRequest(
                "give a `bot`, an `objective` and perhaps a `brief`, or else only a `mission`"
                    .to_owned(),
            )),
        }
    }
}

async fn show_workspace(State(gate): State<Arc<Gate>>) -> Answer {
    Ok(Json(json!(gate.server.workspace()?)))
}

async fn change_workspace(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    body: Bytes,
) -> Answer {
    caller.needs(Rank::Owner)?;
    let (server, mut workspace, given) = (&gate.server, gate.server.workspace()?, json_of(&body)?);
    read_arguments(&given, |table| {
        let document = |field: Field<'_>| match field.text()? {
            name if server.rooms.contains_key(name) => Some(name.to_owned()),
            _ => field.unknown("document", server.rooms.keys().map(String::as_str)),
        };
        table
            .get("tabs")
            .and_then(|tabs| tabs.list(document))
            .into_iter()
            .for_each(|tabs| workspace.tabs = tabs);
        table
            .get("rules")
            .and_then(|rules| rules.list(Field::string))
            .into_iter()
            .for_each(|rules| workspace.rules = rules);
        workspace.active = table.get("active").and_then(document).or(workspace.active.take());
        Some(())
    })?;
    workspace.active.take_if(|active| !workspace.tabs.contains(active));
    server.store.set(&format!("workspace {}", server.key), &json!(workspace))?;
    Ok(Json(json!(workspace)))
}

async fn list(State(gate): State<Arc<Gate>>) -> Answer {
    Ok(Json(json!(gate.server.store.tasks(&gate.server.key, None, MOST_LISTED)?)))
}

async fn show(State(gate): State<Arc<Gate>>, Path(id): Path<TaskId>) -> Answer {
    Ok(Json(json!(gate.server.task(id)?)))
}

async fn start(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    body: Bytes,
) -> Answer {
    caller.needs(Rank::Owner)?;
    let (name, [mission, bot, objective, brief], is_review) =
        read_arguments(&json_of(&body)?, |table| {
            let (keys, is_review) = (
                ["mission", "bot", "objective", "brief"].map(|key| optional(table, key)),
                table.flag("review", false),
            );
            Some((needed(table, "document")?, keys, is_review))
        })?;
    let (room, task) =
        (gate.server.room(&name)?, gate.server.task_for(mission, bot, objective, brief)?);
    if room.path.is_none() {
        return Err(CallError::Forbidden(format!("`{name}` is a read-only copy")));
    }

    let is_review = is_review || task.review;
    Ok(Json(json!({ "id": gate.server.start_task(room, task, is_review)? })))
}

async fn cancel(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<TaskId>,
) -> Answer {
    caller.needs(Rank::Owner)?;
    gate.server.task(id)?;
    Ok(Json(json!({ "was_running": gate.server.tasks.cancel(id) })))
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
