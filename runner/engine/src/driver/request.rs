//! What a mission tells its planner.

use std::borrow::Cow;

use docmuster_document::format::Document;

use super::Driver;
use crate::protocol::{BlockView, ContextView, DocumentView, MissionView, Profile, Request, Role};

/// The profile that a mission works under. A reviewer may propose, and so under review may edit the
/// copy that its proposals come from.
pub fn acting_profile(profile: &Profile, is_review: bool) -> Cow<'_, Profile> {
    if is_review && !profile.role.may_edit() {
        return Cow::Owned(Profile { role: Role::Writer, ..profile.clone() });
    }
    Cow::Borrowed(profile)
}

impl Driver<'_> {
    /// It has no `needs`, which only a run knows.
    pub(super) fn request<'r>(
        &'r self,
        document: &'r Document,
        context: Vec<ContextView>,
    ) -> Request<'r> {
        let Self { plan, planned, profile, mission, .. } = self;
        let terms = &planned.spec.terms;
        let blocks = document.block_texts().into_iter().zip(document.tree().children()).enumerate();
        let blocks =
            blocks.map(|(index, (markdown, node))| BlockView { path: [index], markdown, node });
        Request {
            step: mission.step(),
            steps_left: terms.max_steps - mission.step(),
            mission: MissionView {
                id: &planned.id,
                objective: &terms.objective,
                template: planned.spec.template.as_ref().map(|it| it.source()),
            },
            profile,
            rules: &plan.rules,
            vars: &plan.vars,
            scratch: None,
            brief: terms.brief.as_ref().map(|brief| brief.as_json()),
            schema: document.schema().spec(),
            document: DocumentView {
                name: &plan.documents[planned.document].name,
                markdown: document.markdown(),
                blocks: blocks.collect(),
            },
            history: mission.history(),
            feedback: mission.feedback(),
            context,
            needs: Vec::new(),
        }
    }
}
