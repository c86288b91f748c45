//! What a mission tells its planner.

use docmuster_document::format::Document;

use crate::manifest::{MissionPlan, Plan};
use crate::mission::Mission;
use crate::protocol::{
    BlockView, ContextView, DocumentView, Entry, MissionView, NeedView, Profile, Request,
};

pub fn request<'a>(
    plan: &'a Plan,
    planned: &'a MissionPlan,
    profile: &'a Profile,
    mission: &'a Mission<'_>,
    document: &'a Document,
    context: &[ContextView],
    needs: impl Iterator<Item = &'a Entry>,
) -> Request<'a> {
    let terms = &planned.task.terms;
    let blocks = document.block_texts().into_iter().zip(document.tree().children()).enumerate();
    let blocks =
        blocks.map(|(index, (markdown, node))| BlockView { path: [index], markdown, node });
    let needs = needs.map(|entry| NeedView {
        id: &entry.id,
        bot: entry.bot.as_deref(),
        document: &entry.document,
        status: entry.status,
        message: entry.message.as_deref(),
        diff: &entry.diff,
        comments: &entry.comments,
    });
    Request {
        step: mission.step(),
        steps_left: terms.max_steps - mission.step(),
        mission: MissionView {
            id: &planned.id,
            objective: &terms.objective,
            template: planned.task.template.as_ref().map(|it| it.source()),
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
        context: context.to_vec(),
        needs: needs.collect(),
    }
}
