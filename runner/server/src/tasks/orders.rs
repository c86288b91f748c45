//! What a request for a task stands for. It only ever names what has been set up on the server.

use std::sync::Arc;

use docmuster_document::names::suggest;
use docmuster_engine::manifest::{Bot, MissionSpec, Plan, Planner};
use docmuster_engine::mission::Terms;
use docmuster_engine::protocol::{Profile, TaskOrder};
use docmuster_engine::store::{Store, StoreError, StoredTask, WhichTasks};
use serde_json::Value;

use crate::arguments::{needed, optional, read_arguments};
use crate::reading::brief_named;
use crate::{CallError, Server};

/// Either a `mission`, or a `bot` and an `objective`.
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub(crate) struct TaskRequest {
    document: String,
    mission: Option<String>,
    bot: Option<String>,
    objective: Option<String>,
    brief: Option<String>,
    /// In place of the bot's own.
    profile: Option<String>,
    /// In place of what the mission says.
    review: Option<bool>,
}

fn unknown<'a>(what: &str, id: &str, known: impl Iterator<Item = &'a str>) -> CallError {
    CallError::NotFound(format!("there is no {what} `{id}`; {}", suggest(id, known)))
}

fn mission_named(plan: &Plan, id: &str, bot: Option<&str>) -> Result<Arc<MissionSpec>, CallError> {
    let declared = || plan.missions.iter().map(|it| &it.spec).filter(|spec| spec.bot.is_some());
    let has_bot = |spec: &MissionSpec| bot.is_none() || spec.bot.as_ref().map(|it| &*it.id) == bot;
    let found = declared().find(|spec| spec.id == id && has_bot(spec)).cloned();
    if found.is_none() && plan.missions.iter().any(|it| it.spec.id == id && it.spec.bot.is_none()) {
        let advice =
            format!("the mission `{id}` has no bot; call the tool `verify` with its brief");
        return Err(CallError::BadRequest(advice));
    }
    found.ok_or_else(|| unknown("mission", id, declared().map(|spec| &*spec.id)))
}

fn bot_named<'a>(plan: &'a Plan, id: &str) -> Result<&'a Arc<Bot>, CallError> {
    let bots = || plan.bots.iter().filter(|bot| matches!(bot.planner, Planner::Asked(_)));
    let unknown = || unknown("command or model", id, bots().map(|bot| &*bot.id));
    bots().find(|bot| bot.id == id).ok_or_else(unknown)
}

fn spec_for(plan: &Plan, order: &TaskOrder) -> Result<Arc<MissionSpec>, CallError> {
    if let Some(id) = &order.mission {
        return mission_named(plan, id, Some(&order.bot));
    }
    let brief = order.brief.as_ref().map(|id| brief_named(plan, id).cloned()).transpose()?;
    let terms = Terms { objective: order.objective.clone(), brief, ..Terms::default() };
    let bot = Some(bot_named(plan, &order.bot)?.clone());
    Ok(MissionSpec { bot, ..MissionSpec::verifying("task", terms) }.into())
}

/// The tasks that an earlier server left, and that this plan has the means for. Oldest first.
pub(crate) fn resumable(
    store: &Store,
    key: &str,
    plan: &Plan,
) -> Result<Vec<(StoredTask, Arc<MissionSpec>)>, StoreError> {
    let is_served = |name: &str| plan.documents.iter().any(|it| it.in_place && it.id == name);
    let left = store.tasks(key, WhichTasks::Unfinished)?.into_iter().rev();
    let own = left.filter(|stored| is_served(&stored.order.document));
    Ok(own
        .filter_map(|stored| spec_for(plan, &stored.order).ok().map(|spec| (stored, spec)))
        .collect())
}

impl TaskRequest {
    pub(super) fn read(body: &Value) -> Result<Self, CallError> {
        read_arguments(body, |table| {
            let [mission, bot, objective, brief, profile] =
                ["mission", "bot", "objective", "brief", "profile"].map(|key| optional(table, key));
            let review = table.get("review").and_then(docmuster_document::input::Field::flag);
            Some(Self {
                document: needed(table, "document")?,
                mission,
                bot,
                objective,
                brief,
                profile,
                review,
            })
        })
    }
}

impl Server {
    pub(super) fn order(
        &self,
        request: TaskRequest,
    ) -> Result<(TaskOrder, Arc<MissionSpec>), CallError> {
        let TaskRequest { document, mission, bot, objective, brief, profile, review } = request;
        let plan = &self.plan;
        let misuse = || {
            let advice = "give a `bot`, an `objective` and perhaps a `brief`, or else a `mission`";
            CallError::BadRequest(advice.to_owned())
        };
        let (bot, objective, brief, is_review) = match (&mission, bot, objective) {
            (Some(id), bot, None) if brief.is_none() => {
                let spec = mission_named(plan, id, bot.as_deref())?;
                let brief = plan.brief_id(&spec).map(str::to_owned);
                (
                    spec.bot.clone().ok_or_else(misuse)?,
                    spec.terms.objective.clone(),
                    brief,
                    spec.review,
                )
            }
            (None, Some(id), Some(objective)) => {
                (bot_named(plan, &id)?.clone(), objective, brief, false)
            }
            _ => return Err(misuse()),
        };
        let profile =
            profile.map_or(Ok(Profile::clone(&bot.profile)), |id| self.profile_named(&id))?;
        let (bot, review) = (bot.id.clone(), review.unwrap_or(is_review));
        let order = TaskOrder { document, mission, bot, profile, objective, brief, review };
        spec_for(plan, &order).map(|spec| (order, spec))
    }

    fn profile_named(&self, id: &str) -> Result<Profile, CallError> {
        let all = self.profiles()?;
        let unknown = || unknown("profile", id, all.iter().map(|it| &*it.id));
        all.iter().find(|profile| profile.id == id).cloned().ok_or_else(unknown)
    }
}
