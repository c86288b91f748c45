//! Every call of a planner goes through here: the budget, recording, replay and scratch folders.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use docmuster_document::files;
use docmuster_document::files::FileError;
use docmuster_document::sync::locked;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::cancel::Cancel;
use crate::manifest::{Bot, Budget, MissionSpec, Plan, Planner, Selection, Tape};
use crate::planner::{
    Asked, Cause, Correction, PlannerError, Recorded, Recording, Template, essence,
};
use crate::protocol::{Decision, Request, Usage};

pub struct Asker {
    cancel: Cancel,
    /// Holds each bot's scratch folder. Without it, a temporary one does.
    scratch: Option<PathBuf>,
    temporary: OnceLock<Option<tempfile::TempDir>>,
    spent: Mutex<Usage>,
    recorded: Mutex<Recording>,
}

pub struct Call {
    pub answer: Result<Decision, PlannerError>,
    pub usage: Usage,
    /// What was added to the recording.
    pub recorded: Option<Box<Recorded>>,
}

impl From<Result<Decision, PlannerError>> for Call {
    fn from(answer: Result<Decision, PlannerError>) -> Self {
        Self { answer, usage: Usage::default(), recorded: None }
    }
}

impl Asker {
    pub fn new(cancel: Cancel, scratch: Option<PathBuf>) -> Self {
        Self {
            cancel,
            scratch,
            temporary: OnceLock::new(),
            spent: Mutex::default(),
            recorded: Mutex::default(),
        }
    }

    /// Takes in a call from before the run was interrupted.
    pub fn recall(&self, usage: Usage, recorded: Option<Recorded>) {
        *locked(&self.spent) += usage;
        recorded.into_iter().for_each(|call| _ = locked(&self.recorded).add(call));
    }

    pub async fn ask(
        &self,
        plan: &Plan,
        spec: &MissionSpec,
        bot: &Bot,
        request: Request<'_>,
    ) -> Call {
        let planner = match (&bot.planner, &spec.template) {
            (Planner::Asked(planner), _) => planner,
            (Planner::Template, Some(template)) => return self.render(plan, template, &request),
            _ => return Ok(spec.script.decide(request.history)).into(),
        };
        if plan.keys.are_in_json(&request) {
            return Err(Cause::HoldsKey.into()).into();
        }
        match &plan.tape {
            None => self.call(plan, planner, bot, request).await,
            Some(Tape::Replay(recording)) => recording.replay(&essence(&request)).into(),
            Some(Tape::Record { .. }) => {
                // A replay has one answer for each request, so this run must have only one too.
                let essence = essence(&request);
                if let Some(known) = locked(&self.recorded).get(&essence) {
                    return known.answer().into();
                }
                let call = self.call(plan, planner, bot, request).await;
                if call.answer.as_ref().is_err_and(|error| matches!(error.cause, Cause::Cancelled))
                {
                    return call;
                }
                let first =
                    locked(&self.recorded).add(Recorded::new(essence, &call.answer)).clone();
                let answer = call.answer.and_then(|_| first.answer());
                Call { answer, usage: call.usage, recorded: Some(first.into()) }
            }
        }
    }

    /// What has changed since last time is not the same in a replay, so a template that speaks of it
    /// is recorded too. Once its request has changed, it runs as usual.
    fn render(&self, plan: &Plan, template: &Template, request: &Request<'_>) -> Call {
        let tape = plan.tape.as_ref().filter(|_| template.source().contains("changes"));
        if let Some(Tape::Replay(recording)) = tape
            && let Some(known) = recording.get(&essence(request))
        {
            return known.answer().into();
        }
        let answer = template.decide(request);
        let is_kept = matches!(tape, Some(Tape::Record { .. }))
            && answer.is_ok()
            && !plan.keys.are_in_json(request);
        let recorded = is_kept.then(|| {
            locked(&self.recorded).add(Recorded::new(essence(request), &answer)).clone().into()
        });
        Call { recorded, ..answer.into() }
    }

    async fn call(
        &self,
        plan: &Plan,
        planner: &Asked,
        bot: &Bot,
        mut request: Request<'_>,
    ) -> Call {
        if let Asked::Command(_) | Asked::Function { .. } = planner {
            match self.scratch_of(bot) {
                Ok(folder) => request.scratch = Some(folder.to_string_lossy().into_owned()),
                Err(error) => return Err(Cause::NoScratch(error.kind()).into()).into(),
            }
        }
        let first = self.attempt(&plan.budget, planner, &request, None).await;
        let Some(correction) = first.answer.as_ref().err().and_then(PlannerError::correction)
        else {
            return first;
        };
        // The same step goes on, so that a replay needs only the answer that came of it.
        let second = self.attempt(&plan.budget, planner, &request, Some(&correction)).await;
        Call { usage: first.usage + second.usage, ..second }
    }

    async fn attempt(
        &self,
        budget: &Budget,
        planner: &Asked,
        request: &Request<'_>,
        correction: Option<&Correction>,
    ) -> Call {
        if let Err(cause) = self.reserve(budget) {
            return Err(cause.into()).into();
        }
        let (answer, usage) = planner.decide(request, correction, &self.cancel).await;
        let mut spent = locked(&self.spent);
        spent.calls -= 1;
        *spent += usage;
        Call { answer, usage, recorded: None }
    }

    /// A call counts from its start, so that those in flight cannot together pass the budget.
    fn reserve(&self, budget: &Budget) -> Result<(), Cause> {
        let mut spent = locked(&self.spent);
        for (unit, used, most) in
            [("calls", spent.calls, budget.calls), ("tokens", spent.tokens(), budget.tokens)]
        {
            if let Some(most) = most.filter(|&most| used >= most) {
                return Err(Cause::OverBudget { unit, most });
            }
        }
        *spent += Usage::CALL;
        Ok(())
    }

    fn scratch_of(&self, bot: &Bot) -> std::io::Result<PathBuf> {
        let temporary =
            || self.temporary.get_or_init(|| tempfile::tempdir().ok()).as_ref().map(|it| it.path());
        let root =
            self.scratch.as_deref().or_else(temporary).ok_or(std::io::ErrorKind::NotFound)?;
        const KEPT: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
        let folder = root.join(utf8_percent_encode(&bot.id, KEPT).to_string());
        files::create_private_folders(&folder).map(|()| folder)
    }

    /// Writes the plan's recording, which keeps the calls of the missions that were not selected.
    pub fn write_recording<'p>(
        &self,
        plan: &'p Plan,
        selection: &Selection,
    ) -> Result<(), (&'p Path, FileError)> {
        let Some(Tape::Record { path, earlier }) = &plan.tape else { return Ok(()) };
        let raced = |number: usize| plan.scenarios[number].missions.iter();
        let all = plan.missions.iter().chain((0..plan.scenarios.len()).flat_map(raced));
        let ranks: HashMap<&str, usize> = all.map(|mission| &*mission.id).zip(0..).collect();
        // A mission that is in several scenarios has calls from those that were not selected too.
        let ran: HashSet<&str> =
            selection.missions.iter().map(|&index| &*plan.missions[index].id).collect();
        let (failed, answered): (Vec<_>, Vec<_>) =
            locked(&self.recorded).clone().into_calls().partition(Recorded::is_failure);
        // An outage must not cost the answers that are there, nor those of the steps that would have followed.
        let stays = |call: &Recorded| {
            !failed.is_empty() && !call.is_failure()
                || !selection.is_whole && !ran.contains(call.mission())
        };
        let kept: Vec<_> = earlier.clone().into_calls().filter(stays).collect();
        let mut recording = Recording::default();
        answered.into_iter().chain(kept).chain(failed).for_each(|call| _ = recording.add(call));
        let bytes = recording.to_bytes(|mission| ranks.get(mission).copied().unwrap_or(usize::MAX));
        files::replace(path, &bytes).map_err(|error| (&**path, error))
    }
}
