//! Who wrote each span of a document that is edited in place.

use docmuster_document::model::Change;
use docmuster_document::replica::{Author, Note, Origin, Written};

use super::{FIRST_INSTANCE, Host, HostError, Maker, State};
use crate::protocol::AuthoredSpan;
use crate::store::Update;

impl State {
    /// What has to go with the host's next change for it to count as `actor`'s. A copy keeps no authors.
    pub(super) fn signature(&mut self, origin: Origin, actor: &str) -> Option<Note> {
        self.mode.file()?;
        self.replica.as_mut()?.sign(Author { actor: actor.to_owned(), origin })
    }

    /// Says whose a person's Yjs client is, unless that is known. The caller records the update.
    pub(super) fn note_author(
        &mut self,
        client: u64,
        actor: &str,
    ) -> Result<Option<Update>, HostError> {
        let author = Author { actor: actor.to_owned(), origin: Origin::User };
        let maker = Maker::new(Origin::User, actor);
        let note = self.replica()?.credit(client, &author);
        note.map(|note| self.publish_noted(&Change::default(), &[note], maker)).transpose()
    }
}

impl Host {
    /// In document order. Empty for a copy.
    pub fn authors(&self) -> Result<Vec<AuthoredSpan>, HostError> {
        let state = self.state()?;
        let Some((replica, _)) = state.replica.as_ref().zip(state.mode.file()) else {
            return Ok(Vec::new());
        };
        let mut spans: Vec<AuthoredSpan> = Vec::new();
        for Written { path, range, client, author } in replica.written() {
            let Author { actor, origin } = author.unwrap_or_else(|| match client {
                FIRST_INSTANCE.. => Author { actor: "file".into(), origin: Origin::System },
                _ => Author { actor: String::new(), origin: Origin::User },
            });
            match spans.last_mut() {
                Some(last) if (&last.path, &last.actor, last.origin) == (&path, &actor, origin) => {
                    last.range.end = range.end;
                }
                _ => spans.push(AuthoredSpan { path, range, actor, origin }),
            }
        }
        Ok(spans)
    }
}
