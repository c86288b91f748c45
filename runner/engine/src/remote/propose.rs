//! Hands the result of a mission under review to a docmuster server, which splits it into proposals.

use docmuster_document::format::{Document, FileType, Overlap};
use serde_json::json;

use super::link::Server;
use super::{Link, MOST_RACES, RemoteError, Work, persist};
use crate::host::EditOutcome;

impl Link {
    /// Proposes the change from `base` to `result`, once however often it is called.
    pub async fn propose(
        &self,
        work: Work<'_>,
        [base, result]: [&Document; 2],
        message: Option<&str>,
    ) -> Result<(), RemoteError> {
        let refused = |cause: &dyn ToString| RemoteError::NotProposed(cause.to_string());
        let Server::Own(tools) = &self.server else {
            return Err(refused(&"the server keeps no proposals"));
        };
        for _ in 0..MOST_RACES {
            let now = self.read(None).await?;
            let merged =
                result.merged(base, &now.document, Overlap::Refuse).map_err(|it| refused(&it))?;
            if merged.tree() == now.document.tree() {
                return Ok(());
            }
            let whole = match merged.file_type() {
                FileType::Markdown => json!({ "op": "replace", "markdown": merged.text() }),
                _ => json!({ "op": "replace", "nodes": merged.tree().children() }),
            };
            match persist(|| tools.propose(work, now.revision, &whole, message)).await? {
                EditOutcome::Confirmed { .. } => return Ok(()),
                EditOutcome::Invalid(refusal) => return Err(refused(&refusal)),
                EditOutcome::NotAllowed => return Err(refused(&"the server only shows it")),
                EditOutcome::Stale => {}
            }
        }
        Err(RemoteError::Throttled(None))
    }
}
