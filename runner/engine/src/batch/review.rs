//! What missions leave for people: the proposals of `review = true`, and comment threads.

use std::convert::Infallible;
use std::sync::Arc;

use docmuster_document::edit::{Find, Selection};
use docmuster_document::format::{Document, PlacedPatch, Swap};
use docmuster_document::model::Target;
use docmuster_document::replica::Origin;

use super::remote::mission_key;
use super::run::Run;
use crate::host::{Host, HostError, OpenError, commented};
use crate::manifest::MissionSpec;
use crate::participant::ParticipantError;
use crate::protocol::{Decision, Entry, PastStep, Proposed, StepResult};
use crate::remote::{Link, Work};

/// Where in `document` a comment belongs that a mission made on `seen`. With `is_shifted`, its paths
/// count proposed blocks, and mean something else in the document itself.
pub fn comment_place(
    document: &Document,
    spec: &MissionSpec,
    (target, find): (&Target, Option<&Find>),
    seen: &Selection,
    is_shifted: bool,
) -> Selection {
    let pathless = Target { path: Vec::new(), ..target.clone() };
    let found =
        commented(document, spec.scope.as_ref(), if is_shifted { &pathless } else { target }, find)
            .ok();
    found
        .filter(|it| seen.text.is_empty() || it.text == seen.text)
        .unwrap_or_else(|| Selection::of_all(document.tree().kind))
}

/// The document as if read from its file now. A fork starts from that, so that the journal has its
/// first content whatever becomes of the file.
pub(super) fn as_if_read(document: &Document) -> Result<Document, OpenError> {
    let bytes = document.to_bytes(document.file_type()).map_err(|_| HostError::Broken)?;
    Ok(Document::from_bytes(bytes.into_owned(), document.file_type(), document.reading())?)
}

impl Run {
    /// No other mission of the state directory has it, and a resumed one has the same.
    fn key_of(&self, mission: usize) -> String {
        format!("{}#{}", self.plan.missions[mission].id, self.journal.run().unwrap_or_default())
    }

    async fn host_in_place(&self, number: usize) -> Result<Option<Arc<Host>>, HostError> {
        match self.in_place.contains_key(&number) {
            true => self.open(number).await.map(Some).map_err(|_| HostError::Broken),
            false => Ok(None),
        }
    }

    /// Makes a thread of the last turn, if that is a comment on a document in place. It comes before
    /// the step is journalled, so a kill cannot lose it.
    pub(super) async fn post_comment(
        &self,
        mission: usize,
        history: &[PastStep],
    ) -> Result<(), HostError> {
        match self.host_in_place(self.plan.missions[mission].document).await? {
            Some(host) => self.post(&host, mission, history, false),
            None => Ok(()),
        }
    }

    fn post(
        &self,
        host: &Host,
        mission: usize,
        history: &[PastStep],
        is_shifted: bool,
    ) -> Result<(), HostError> {
        let spec = &self.plan.missions[mission].spec;
        let (Some(bot), Some(PastStep { decision, selection: Some(seen), .. })) =
            (&spec.bot, history.last())
        else {
            return Ok(());
        };
        let Decision::Comment { target, find, message } = decision else { return Ok(()) };
        let place = |document: &Document| {
            let found = comment_place(document, spec, (target, find.as_ref()), seen, is_shifted);
            Ok::<_, Infallible>(found)
        };
        let key = format!("{}/{}", self.key_of(mission), history.len());
        host.review()
            .comment_where(&bot.profile.id, Origin::Agent, Some(&key), message, place)
            .map(drop)
    }

    /// Turns what a mission under review did to its fork into proposals and threads, and lists the
    /// proposals in its entry, which is journalled together with them.
    pub(super) async fn hand_in(
        &self,
        mission: usize,
        history: &[PastStep],
        entry: &mut Entry,
    ) -> Result<(), ParticipantError> {
        let planned = &self.plan.missions[mission];
        let (Some(number), Some(bot)) = (planned.proposes_to(&self.plan), &planned.spec.bot) else {
            return Ok(());
        };
        let fork = self.open(planned.document).await.map_err(|_| HostError::Broken)?;
        let result = fork.read(None)?.document;
        let first = result.bytes_as_read().to_vec();
        let base = Document::from_bytes(first, result.file_type(), result.reading())
            .map_err(|_| HostError::DamagedHistory)?;
        let listed = |PlacedPatch { patch, ranges }| {
            let (Swap { before, after }, first) = (base.shown(&patch), ranges.into_iter().next());
            Proposed { path: first.map(|it| it.start).into_iter().collect(), before, after }
        };
        entry.proposals = base.patches_to(&result).into_iter().map(listed).collect();
        let first_edit = history.iter().position(|turn| turn.result == StepResult::Confirmed);
        if let Some(remote) = self.remote(number) {
            // A resumed mission must arrive at what is sent now.
            self.journal.durable().await?;
            let key = mission_key(&self.key, mission);
            let work = Work { key: &key, scope: planned.spec.scope.as_ref() };
            let send = async {
                let link = Link::new(remote, Some(bot.profile.clone()))?;
                for (step, turn) in (1..).zip(history).filter(|(_, turn)| turn.is_comment()) {
                    let mut comment = turn.decision.clone();
                    if let Decision::Comment { target, .. } = &mut comment
                        && first_edit.is_some_and(|it| it < step)
                    {
                        target.path.clear();
                    }
                    link.comment(work, step, &comment).await?;
                }
                link.propose(work, [&base, &result], entry.message.as_deref()).await
            };
            return send.await.map_err(|it| ParticipantError::postponing(it, self.is_abandoned));
        }
        let Some(host) = self.host_in_place(number).await? else { return Ok(()) };
        for end in 1..=history.len() {
            self.post(&host, mission, &history[..end], first_edit.is_some_and(|it| it < end))?;
        }
        Ok(host.review().propose_at_end(
            &bot.profile,
            &self.key_of(mission),
            [&base, &result],
            mission,
            entry,
        )?)
    }
}
