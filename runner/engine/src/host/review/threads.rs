//! Comment threads, which live in the Y.Doc and stay on their characters.

use std::collections::HashMap;

use docmuster_document::edit;
use docmuster_document::edit::{Cause, Find, Scope, Selection};
use docmuster_document::format::Document;
use docmuster_document::model::{MOST_DEPTH, Path, Target};
use docmuster_document::replica::{Anchor, BlockId, Note, Origin, Replica, Shelf};
use serde::{Deserialize, Serialize};

use super::{Review, ReviewError, id_of, next_order};
use crate::host::{HostError, Maker, State};
use crate::protocol::{Thread, ThreadMessage};

/// With neither an anchor nor a block, it is on the whole document.
#[derive(Serialize, Deserialize)]
struct StoredThread {
    anchor: Option<Anchor>,
    block: Option<BlockId>,
    quote: String,
    resolved: bool,
    order: u32,
}

/// Each has an entry of its own, so that two who reply at once do not overwrite each other.
#[derive(Serialize, Deserialize)]
struct StoredMessage {
    thread: String,
    order: u32,
    #[serde(flatten)]
    message: ThreadMessage,
}

fn unique_key() -> String {
    fastrand::u128(..).to_string()
}

fn message_note(replica: &Replica, thread: &str, maker: &Maker<'_>, text: &str) -> Note {
    let earlier = replica.notes::<StoredMessage>(Shelf::Messages).into_iter();
    let order = next_order(earlier.filter(|(_, it)| it.thread == thread).map(|(_, it)| it.order));
    let message =
        ThreadMessage { author: maker.actor.into(), origin: maker.origin, text: text.into() };
    let stored = StoredMessage { thread: thread.into(), order, message };
    Shelf::Messages.put(&id_of('m', maker.actor, &unique_key(), 0), &stored)
}

/// What a comment is about, with its path in the whole document. A scope itself means its heading.
pub fn commented(
    document: &Document,
    scope: Option<&Scope>,
    target: &Target,
    find: Option<&Find>,
) -> Result<Selection, Cause> {
    let Some(scope) = scope else { return edit::select_for_comment(document, target, find) };
    let body = scope.locate(document.tree())?;
    let mut selection = edit::select_for_comment(&document.part(body.clone()), target, find)?;
    let Some(first) = selection.path.first_mut() else {
        let heading = Target { path: vec![body.start - 1], ..Target::default() };
        return edit::select_for_comment(document, &heading, None);
    };
    *first += body.start;
    Ok(selection)
}

impl State {
    fn thread(&mut self, id: &str) -> Result<StoredThread, ReviewError> {
        let stored = self.replica()?.note(Shelf::Threads, id);
        stored.ok_or_else(|| ReviewError::UnknownThread(id.to_owned()))
    }
}

impl Review<'_> {
    /// Like [`Review::comment`], for a place that the caller finds in the document as it is now.
    pub fn comment_where<E>(
        &self,
        actor: &str,
        origin: Origin,
        key: Option<&str>,
        message: &str,
        place: impl FnOnce(&Document) -> Result<Selection, E>,
    ) -> Result<Result<String, E>, HostError> {
        let state = &mut *self.host.seeded()?;
        let id = key.map(|key| id_of('c', actor, key, 0));
        if let Some(id) = id.clone().filter(|id| state.thread(id).is_ok()) {
            return Ok(Ok(id));
        }
        match place(state.revisions.document()) {
            Ok(place) => {
                self.begin_thread(state, id, place, Maker::new(origin, actor), message).map(Ok)
            }
            Err(cause) => Ok(Err(cause)),
        }
    }

    /// Begins a thread and gives its id, or else why its place cannot be found. A `key` that the
    /// actor has used gives its first answer.
    #[expect(clippy::too_many_arguments, reason = "they are the fields of a request")]
    pub fn comment(
        &self,
        actor: &str,
        origin: Origin,
        key: Option<&str>,
        scope: Option<&Scope>,
        target: &Target,
        find: Option<&Find>,
        message: &str,
    ) -> Result<Result<String, Cause>, HostError> {
        let place = |document: &Document| commented(document, scope, target, find);
        self.comment_where(actor, origin, key, message, place)
    }

    pub(in crate::host) fn begin_thread(
        &self,
        state: &mut State,
        id: Option<String>,
        Selection { path, start, end, text, .. }: Selection,
        maker: Maker<'_>,
        message: &str,
    ) -> Result<String, HostError> {
        let (id, replica) =
            (id.unwrap_or_else(|| id_of('c', maker.actor, &unique_key(), 0)), state.replica()?);
        let anchor = replica.anchor(&path, start..end);
        let blocks = if anchor.is_none() { replica.block_ids(path.len()) } else { Vec::new() };
        let block = blocks.into_iter().find_map(|(other, id)| (other == path).then_some(id));
        let earlier = replica.notes::<StoredThread>(Shelf::Threads);
        let order = next_order(earlier.iter().map(|(_, it)| it.order));
        let thread = StoredThread { anchor, block, quote: text, resolved: false, order };
        let notes = [Shelf::Threads.put(&id, &thread), message_note(replica, &id, &maker, message)];
        self.note(state, &notes, maker).map(|()| id)
    }

    /// Adds a message to a thread.
    pub fn reply(
        &self,
        actor: &str,
        origin: Origin,
        thread: &str,
        message: &str,
    ) -> Result<(), ReviewError> {
        let (state, maker) = (&mut *self.host.seeded()?, Maker::new(origin, actor));
        state.thread(thread)?;
        let note = message_note(state.replica()?, thread, &maker, message);
        Ok(self.note(state, &[note], maker)?)
    }

    /// Removes the actor's latest message with this text. The first goes only with its whole thread.
    pub fn retract(
        &self,
        actor: &str,
        origin: Origin,
        thread: &str,
        text: &str,
    ) -> Result<(), ReviewError> {
        let state = &mut *self.host.seeded()?;
        state.thread(thread)?;
        let mut said = state.replica()?.notes::<StoredMessage>(Shelf::Messages);
        said.retain(|(_, it)| it.thread == thread);
        said.sort_by_key(|(_, it)| it.order);
        let own =
            said.iter().rposition(|(_, it)| it.message.author == actor && it.message.text == text);
        let own = own.ok_or_else(|| ReviewError::NotSaid(thread.to_owned()))?;
        if own == 0 && said.len() > 1 {
            return Err(ReviewError::Answered);
        }
        let mut notes = vec![Shelf::Messages.remove(&said[own].0)];
        notes.extend((said.len() == 1).then(|| Shelf::Threads.remove(thread)));
        Ok(self.note(state, &notes, Maker::new(origin, actor))?)
    }

    /// Marks a thread as resolved, or opens it again.
    pub fn resolve(
        &self,
        actor: &str,
        origin: Origin,
        thread: &str,
        is_resolved: bool,
    ) -> Result<(), ReviewError> {
        let state = &mut *self.host.seeded()?;
        let stored = StoredThread { resolved: is_resolved, ..state.thread(thread)? };
        Ok(self.note(state, &[Shelf::Threads.put(thread, &stored)], Maker::new(origin, actor))?)
    }

    /// Oldest first, the resolved ones too.
    pub fn threads(&self) -> Result<Vec<Thread>, HostError> {
        let state = self.host.state()?;
        let Some(replica) = &state.replica else { return Ok(Vec::new()) };
        let mut threads: Vec<(String, StoredThread)> = replica.notes(Shelf::Threads);
        threads.sort_by_key(|(_, it)| it.order);
        let mut stored: Vec<(String, StoredMessage)> = replica.notes(Shelf::Messages);
        stored.sort_by_key(|(_, it)| it.order);
        let mut messages: HashMap<String, Vec<ThreadMessage>> = HashMap::new();
        for (_, StoredMessage { thread, message, .. }) in stored {
            messages.entry(thread).or_default().push(message);
        }
        let needs_paths = threads.iter().any(|(_, it)| it.block.is_some());
        let blocks = if needs_paths { replica.block_ids(MOST_DEPTH) } else { Vec::new() };
        let paths: HashMap<BlockId, Path> = blocks.into_iter().map(|(at, id)| (id, at)).collect();
        let shown = |(id, thread): (String, StoredThread)| {
            let (path, range) = match (&thread.anchor, &thread.block) {
                (Some(anchor), _) => replica.resolve(anchor).unzip(),
                (None, Some(block)) => (paths.get(block).cloned(), None),
                (None, None) => (Some(Path::new()), None),
            };
            let (outdated, messages) = (path.is_none(), messages.remove(&id).unwrap_or_default());
            let StoredThread { quote, resolved, .. } = thread;
            Thread { id, path, range, quote, outdated, resolved, messages }
        };
        Ok(threads.into_iter().map(shown).filter(|it| !it.messages.is_empty()).collect())
    }
}
