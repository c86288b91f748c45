//! What the browser workspace needs besides the documents: what is set up, and its own settings.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::routing::get;
use axum::{Extension, Json, Router};
use docmuster_document::input::Field;
use docmuster_engine::manifest::Planner;
use docmuster_engine::protocol::Profile;
use docmuster_engine::store::StoreError;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::arguments::read_arguments;
use super::http::json_of;
use super::{CallError, Caller, Gate, Rank, Server};

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub(crate) struct Workspace {
    /// The documents that are open, in order.
    tabs: Vec<String>,
    active: Option<String>,
    /// For every task's planner, after the manifest's.
    pub rules: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Overview {
    you: Caller,
    documents: Vec<DocumentListing>,
    briefs: Vec<String>,
    profiles: Vec<Profile>,
    /// Those that can be given any objective.
    bots: Vec<BotListing>,
    /// The manifest's.
    rules: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct DocumentListing {
    name: String,
    /// What the manifest's missions hold it to.
    briefs: Vec<String>,
    missions: Vec<MissionListing>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct MissionListing {
    id: String,
    bot: String,
    profile: String,
    objective: String,
    brief: Option<String>,
    review: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct BotListing {
    id: String,
    profile: String,
}

pub(crate) fn routes() -> Router<Arc<Gate>> {
    Router::new()
        .route("/api/overview", get(overview))
        .route("/api/workspace", get(show).patch(change))
}

impl Server {
    /// Servers in one folder share it, and may have other documents.
    fn stored_workspace(&self) -> Result<Workspace, StoreError> {
        let stored = self.store.setting(&format!("workspace {}", self.key))?;
        Ok(stored.and_then(|it| serde_json::from_value(it).ok()).unwrap_or_default())
    }

    pub(super) fn workspace(&self) -> Result<Workspace, StoreError> {
        let mut workspace = self.stored_workspace()?;
        workspace.tabs.retain(|name| self.rooms.contains_key(name));
        workspace.active.take_if(|active| !workspace.tabs.contains(active));
        Ok(workspace)
    }

    /// The four that are built in come first. The manifest outranks the saved ones, and both outrank those.
    pub(super) fn profiles(&self) -> Result<Vec<Profile>, StoreError> {
        let declared =
            self.plan.profiles.iter().chain(self.plan.bots.iter().map(|bot| &bot.profile));
        let mut all = Vec::from(Profile::built_in());
        for profile in
            self.store.profiles()?.into_iter().chain(declared.map(|it| Profile::clone(it)))
        {
            match all.iter_mut().find(|known| known.id == profile.id) {
                Some(known) => *known = profile,
                None => all.push(profile),
            }
        }
        Ok(all)
    }

    fn documents(&self) -> Vec<DocumentListing> {
        let listing = |(name, (number, _)): (&String, &(usize, _))| {
            (
                *number,
                DocumentListing { name: name.clone(), briefs: Vec::new(), missions: Vec::new() },
            )
        };
        let mut listed: BTreeMap<usize, DocumentListing> = self.rooms.iter().map(listing).collect();
        let mut paired = HashSet::new();
        for mission in &self.plan.missions {
            let number = mission.original(&self.plan);
            let Some(document) = listed.get_mut(&number) else { continue };
            let (task, brief) = (&mission.spec, self.plan.brief_id(&mission.spec));
            // A section's brief says nothing of the whole document.
            let whole = brief.filter(|&id| task.scope.is_none() && paired.insert((number, id)));
            document.briefs.extend(whole.map(str::to_owned));
            document.missions.extend(task.bot.as_ref().map(|bot| MissionListing {
                id: task.id.clone(),
                bot: bot.id.clone(),
                profile: bot.profile.id.clone(),
                objective: task.terms.objective.clone(),
                brief: brief.map(str::to_owned),
                review: task.review,
            }));
        }
        listed.into_values().collect()
    }
}

async fn overview(
    State(gate): State<Arc<Gate>>,
    Extension(you): Extension<Caller>,
) -> Result<Json<Overview>, CallError> {
    let (server, plan) = (&gate.server, &gate.server.plan);
    let bots = plan.bots.iter().filter(|bot| matches!(bot.planner, Planner::Asked(_)));
    Ok(Json(Overview {
        you,
        documents: server.documents(),
        briefs: plan.briefs.iter().map(|(id, _)| id.clone()).collect(),
        profiles: server.profiles()?,
        bots: bots
            .map(|bot| BotListing { id: bot.id.clone(), profile: bot.profile.id.clone() })
            .collect(),
        rules: plan.rules.clone(),
    }))
}

async fn show(State(gate): State<Arc<Gate>>) -> Result<Json<Workspace>, CallError> {
    Ok(Json(gate.server.workspace()?))
}

async fn change(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    body: Bytes,
) -> Result<Json<Workspace>, CallError> {
    caller.needs(Rank::Owner)?;
    let (server, given) = (&gate.server, json_of(&body)?);
    // Two changes at once would each start from what was there before.
    let _only_one = super::locked(&server.changing_workspace);
    let mut workspace = server.stored_workspace()?;
    read_arguments(&given, |table| {
        let document = |field: Field<'_>| match field.text()? {
            name if server.rooms.contains_key(name) => Some(name.to_owned()),
            _ => field.unknown("document", server.rooms.keys().map(String::as_str)),
        };
        if let Some(tabs) = table.get("tabs").and_then(|tabs| tabs.list(document)) {
            workspace.tabs.retain(|name| !server.rooms.contains_key(name));
            workspace.tabs.extend(tabs);
        }
        if let Some(rules) = table.get("rules").and_then(|rules| rules.list(Field::string)) {
            workspace.rules = rules;
        }
        workspace.active = table.get("active").and_then(document).or(workspace.active.take());
        Some(())
    })?;
    server.store.set(&format!("workspace {}", server.key), &json!(workspace))?;
    Ok(Json(server.workspace()?))
}
