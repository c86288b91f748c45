//! What all of a run's missions share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::Settings;
use crate::briefing::{Abort, Scenes};
use crate::cancel::Cancel;
use crate::edit::Scope;
use crate::format::FileType;
use crate::host::{Host, OpenError, Opening};
use crate::manifest::Plan;
use crate::mission::Conclusion;
use crate::protocol::{Ending, Entry};
use crate::store::{InPlace, Journal};

pub struct Run {
    pub plan: Arc<Plan>,
    pub settings: Settings,
    pub journal: Arc<Journal>,
    pub cancel: Cancel,
    /// Missions that are cut short end for good, and do not wait to be resumed.
    pub is_abandoned: bool,
    pub is_dry: bool,
    /// The real path of each document that this run edits in place.
    pub in_place: HashMap<usize, PathBuf>,
    /// Briefs look at other files, and must find them as they were when the run began.
    pub holds_back_files: bool,
    pub scenes: Scenes,
    /// For each scoped mission, the scopes that are at work beside it.
    pub beside: Vec<OnceLock<Arc<[Scope]>>>,
    /// For each mission of the plan, once it has ended.
    pub entries: Vec<OnceLock<Arc<Entry>>>,
}

/// Opened by the first that needs it.
pub type SharedDocument = Arc<tokio::sync::OnceCell<Result<Arc<Host>, OpenError>>>;

impl Run {
    pub fn new(
        plan: Arc<Plan>,
        settings: Settings,
        journal: Journal,
        in_place: Vec<(usize, InPlace)>,
    ) -> Self {
        let mut briefs =
            plan.missions.iter().filter_map(|mission| mission.task.terms.brief.as_ref());
        let run = Self {
            holds_back_files: briefs.any(|brief| brief.reads_other_documents()),
            scenes: Scenes::new(&plan),
            beside: plan.missions.iter().map(|_| OnceLock::new()).collect(),
            entries: plan.missions.iter().map(|_| OnceLock::new()).collect(),
            in_place: in_place.into_iter().map(|(number, file)| (number, file.path)).collect(),
            plan: plan.clone(),
            settings,
            journal: journal.into(),
            cancel: Cancel::default(),
            is_abandoned: false,
            is_dry: false,
        };
        for (index, entry) in &run.settings.selection.settled {
            run.entries.get(*index).map(|place| place.set(entry.clone()));
        }
        run
    }

    pub async fn open<'a>(
        &self,
        document: &'a SharedDocument,
        number: usize,
    ) -> &'a Result<Arc<Host>, OpenError> {
        let mission = |index: usize| {
            let scope = self.plan.missions.get(index).and_then(|it| it.task.scope.as_ref());
            (scope, self.entries.get(index).is_none_or(|entry| entry.get().is_some()))
        };
        let opening = Opening {
            number,
            journal: &self.journal,
            in_place: self.in_place.get(&number).map(PathBuf::as_path),
            has_output: self.plan.documents[number].output.is_some(),
            file_type: self.file_type(number),
            reading: &self.plan.documents[number].reading,
            mission: &mission,
        };
        document
            .get_or_init(|| async { opening.open(|| self.plan.read(number)).map(Arc::new) })
            .await
    }

    /// Why no more work is to be started. `failed` is the first that did not pass.
    pub async fn obstacle(&self, failed: Option<&str>) -> Option<Conclusion> {
        if self.cancel.is_cancelled() {
            return Some(Abort::Cancelled.conclusion());
        }
        if let Err(error) = self.journal.room().await {
            return Some(Abort::from(error).conclusion());
        }
        let message = format!(
            "the run stopped when `{}` did not pass",
            failed.filter(|_| self.settings.fail_fast)?
        );
        Some(Conclusion::without_steps(Ending::Skipped, message))
    }

    fn file_type(&self, number: usize) -> FileType {
        self.plan.documents[number].file().and_then(FileType::of).unwrap_or(FileType::Markdown)
    }

    /// A Yjs file gains one change a run, since two that both began from it would not merge.
    pub fn may_save_early(&self, number: usize) -> bool {
        !self.holds_back_files && self.file_type(number) != FileType::Yjs
    }
}
