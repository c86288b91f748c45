//! A mission's `context`, as earlier missions have left it, and what has changed since last time.

use docmuster_document::format::unified_diff;

use super::run::Run;
use crate::driver::{Abort, context_view};
use crate::manifest::{MissionPlan, Tape};
use crate::protocol::ContextView;
use crate::store::Write;

impl Run {
    /// What a participant has seen goes by its profile and its own document. Each of `bots` works on
    /// a copy of its own, and so is a participant of its own.
    fn seen_key(&self, mission: &MissionPlan, view: &ContextView) -> String {
        let (document, bot) = (&self.plan.documents[mission.document], mission.spec.bot.as_ref());
        let (profile, fork) =
            (bot.map(|bot| &bot.profile.id), document.fork_of.map(|_| &mission.id));
        serde_json::json!([profile, document.name, fork, view.id, view.section]).to_string()
    }

    pub(super) async fn context(&self, mission: &MissionPlan) -> Result<Vec<ContextView>, Abort> {
        let mut views = Vec::new();
        for (number, source) in mission.context(&self.plan) {
            let read = self.open(number).await.map_err(|error| error.to_string());
            let read = read.and_then(|host| host.read(None).map_err(|error| error.to_string()));
            let read = read.as_ref().map(|read| &*read.document).map_err(Clone::clone);
            views.push(context_view(&self.plan.documents[number], source, read)?);
        }
        if !views.is_empty() {
            // The participant's earlier missions may have just seen them.
            self.journal.durable().await?;
        }
        for view in &mut views {
            let seen = self.journal.last_seen(mission.document, &self.seen_key(mission, view))?;
            view.changes = seen.map(|seen| unified_diff(&seen, &view.markdown));
        }
        Ok(views)
    }

    /// Only for a mission that completes, so that a bad night's changes are shown again.
    pub(super) fn note_seen(&self, mission: &MissionPlan, views: &[ContextView]) {
        // No planner has seen anything in a replay.
        if let Some(Tape::Replay(_)) = self.plan.tape {
            return;
        }
        let document = &self.plan.documents[mission.document];
        let new = views
            .iter()
            .filter(|view| view.changes.as_ref().is_none_or(|changes| !changes.is_empty()));
        let seen = |view: &ContextView| Write::Seen {
            key: self.seen_key(mission, view),
            text: view.markdown.clone(),
            awaits_output: document.is_copy() && document.output.is_some(),
        };
        self.journal.add(mission.document, new.map(seen));
    }
}
