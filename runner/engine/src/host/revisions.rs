//! A document in memory: its revision, those of its scopes, and the work that can still be undone.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use docmuster_document::edit;
use docmuster_document::edit::{Edit, Refusal, Scope};
use docmuster_document::format::{Conflict, Document, Overlap, unified_diff};
use docmuster_document::model::{Block, Change, HeadingMatcher, Miss};

use super::timeline::Timeline;

/// A document, or one scope of it, at one revision. Holding a whole document costs the next edit a
/// copy of the list of blocks.
#[derive(Clone)]
pub struct Snapshot {
    pub revision: u64,
    pub document: Arc<Document>,
}

#[derive(Clone)]
pub(super) struct Revisions {
    pub current: Snapshot,
    /// Those who have edited and not ended, in the order in which they began.
    open: Vec<Author>,
    timeline: Timeline,
    /// Each scope that has been read, by its headings. Copies share it until one reads another.
    scopes: Arc<HashMap<Vec<HeadingMatcher>, Seen>>,
}

#[derive(Clone)]
struct Seen {
    blocks: Vec<Block>,
    /// The revision since which it has had them.
    since: u64,
    /// Where they were at the revision `at`.
    range: Range<usize>,
    at: Option<u64>,
}

#[derive(Clone)]
struct Author {
    number: usize,
    scope: Option<Scope>,
    /// The revision that its last edit made, while nobody else has edited its scope in between.
    latest: Option<u64>,
}

impl Revisions {
    pub(super) fn new(document: Arc<Document>, revision: u64) -> Self {
        let current = Snapshot { revision, document };
        Self { current, open: Vec::new(), timeline: Timeline::default(), scopes: Arc::default() }
    }

    pub(super) fn document(&self) -> &Arc<Document> {
        &self.current.document
    }

    /// A scope's revision moves only when its own blocks change.
    pub(super) fn revision(&mut self, scope: Option<&Scope>) -> Result<u64, Miss> {
        scope.map_or(Ok(self.current.revision), |scope| Ok(self.see(scope)?.1))
    }

    /// For replaying a journal, whose word on the revision and the content counts.
    pub(super) fn correct(&mut self, revision: u64, document: Option<Arc<Document>>) {
        if revision != self.current.revision || document.is_some() {
            Arc::make_mut(&mut self.scopes).values_mut().for_each(|seen| seen.at = None);
        }
        self.current =
            Snapshot { revision, document: document.unwrap_or_else(|| self.document().clone()) };
    }

    /// Gives where a scope is, and its revision.
    fn see(&mut self, scope: &Scope) -> Result<(Range<usize>, u64), Miss> {
        let (Snapshot { revision, document }, seen) =
            (&self.current, self.scopes.get(scope.headings()));
        if let Some(seen) = seen.filter(|seen| seen.at == Some(*revision)) {
            return Ok((seen.range.clone(), seen.since));
        }
        let range = scope.locate(document.tree())?;
        let blocks = document.tree().children()[range.clone()].to_vec();
        let since = seen.filter(|seen| seen.blocks == blocks).map_or(*revision, |seen| seen.since);
        let seen = Seen { blocks, since, range: range.clone(), at: Some(*revision) };
        Arc::make_mut(&mut self.scopes).insert(scope.headings().to_vec(), seen);
        Ok((range, since))
    }

    pub(super) fn read(&mut self, scope: Option<&Scope>) -> Result<Snapshot, Miss> {
        let Some(scope) = scope else { return Ok(self.current.clone()) };
        let (range, revision) = self.see(scope)?;
        Ok(Snapshot { revision, document: self.document().part(range).into() })
    }

    /// Makes all of the edits or none, as the next revision.
    pub(super) fn edit(
        &mut self,
        author: usize,
        scope: Option<&Scope>,
        edits: &[Edit],
    ) -> Result<Change, Refusal> {
        let change = edit::change_within(self.document(), scope, edits)?;
        let known = self.open.iter().position(|open| open.number == author);
        let is_untouched = known.is_none_or(|known| self.is_untouched(known));
        let before = self.timeline.needs_turn(Some(author)).then(|| self.document().clone());
        Arc::make_mut(&mut self.current.document).apply(&change)?;
        before.into_iter().for_each(|it| self.timeline.add_turn(Some(author), scope.is_some(), it));
        self.current.revision += 1;
        // So that the edit's receipt does not depend on when the scope was first read.
        scope.and_then(|scope| Arc::make_mut(&mut self.scopes).remove(scope.headings()));
        let latest = self.revision(scope).ok().filter(|_| is_untouched);
        match known {
            Some(known) => self.open[known].latest = latest,
            None => self.open.push(Author { number: author, scope: scope.cloned(), latest }),
        }
        Ok(change)
    }

    /// Takes a whole document as the next revision. Without an author, it cannot be undone here.
    pub(super) fn replace(&mut self, author: Option<usize>, document: Arc<Document>) {
        let before = std::mem::replace(&mut self.current.document, document);
        if self.timeline.needs_turn(author) {
            self.timeline.add_turn(author, false, before);
        }
        self.open.extend(author.map(|number| Author { number, scope: None, latest: None }));
        self.current.revision += 1;
    }

    /// Takes in the change from `base` to `theirs`, which another program made to the file.
    pub(super) fn merge(&mut self, base: Document, theirs: Document) -> Result<(), Conflict> {
        let merged = match self.document().merged(&base, &theirs, Overlap::Refuse) {
            // All that clashes is what no file could say, such as a space after the last word.
            Err(_) if self.document().text() == base.text() => theirs.clone(),
            merged => merged?,
        };
        self.replace(None, merged.into());
        self.timeline.was_in_file(base, theirs);
        Ok(())
    }

    fn is_untouched(&mut self, open: usize) -> bool {
        let Author { scope, latest, .. } = self.open[open].clone();
        latest.is_some() && latest == self.revision(scope.as_ref()).ok()
    }

    pub(super) fn is_open(&self, author: usize) -> bool {
        self.open.iter().any(|open| open.number == author)
    }

    pub(super) fn last_open(&self) -> Option<usize> {
        self.open.last().map(|open| open.number)
    }

    /// The document before an author's first edit, if undoing can simply go back to it because
    /// nobody else has edited since. With a scope, that holds for this section only.
    fn undisturbed(&mut self, author: usize) -> Option<(Arc<Document>, Option<Scope>)> {
        let open = self.open.iter().position(|open| open.number == author)?;
        let scope = self.open[open].scope.clone().filter(|_| !self.timeline.is_alone(author));
        let is_undisturbed = self.timeline.is_alone(author)
            || self.timeline.is_among_scopes(author) && self.is_untouched(open);
        self.timeline
            .before(author)
            .filter(|_| is_undisturbed)
            .map(|before| (before.clone(), scope))
    }

    /// The document without an author's edits, down to the bytes of the file.
    fn without(&mut self, author: usize) -> Result<Arc<Document>, Conflict> {
        let restored = self.undisturbed(author).and_then(|(before, scope)| {
            let Some(scope) = scope else { return Some(before) };
            let mut document = Document::clone(self.document());
            let (now, then) =
                (scope.locate(document.tree()).ok()?, scope.locate(before.tree()).ok()?);
            document.restore(now, &before, then);
            Some(document.into())
        });
        restored.map_or_else(|| self.timeline.without(author, self.document()), Ok)
    }

    /// What an author has changed, within its scope.
    pub(super) fn diff(&mut self, author: usize, scope: Option<&Scope>) -> String {
        let before = match self.undisturbed(author) {
            Some((before, _)) => Some(before),
            None => self.without(author).ok().or_else(|| self.timeline.before(author).cloned()),
        };
        let Some(before) = before.filter(|_| self.is_open(author)) else { return String::new() };
        match (within(&before, scope), self.read(scope).map(|now| now.document)) {
            (Ok(before), Ok(after)) => unified_diff(&before.text(), &after.text()),
            _ => unified_diff(&before.text(), &self.document().text()),
        }
    }

    /// Lets an author's edits stand.
    pub(super) fn keep(&mut self, author: usize) {
        self.open.retain(|open| open.number != author);
        self.timeline.keep(author);
    }

    /// Takes an author's edits back as the next revision, and gives the document as it was.
    pub(super) fn undo(&mut self, author: usize) -> Result<Arc<Document>, Conflict> {
        let (is_undisturbed, without) = (self.undisturbed(author).is_some(), self.without(author)?);
        let before = std::mem::replace(&mut self.current.document, without);
        let scope =
            self.open.extract_if(.., |open| open.number == author).next().and_then(|it| it.scope);
        let is_elsewhere = |open: &Author| {
            open.scope.as_ref().zip(scope.as_ref()).is_some_and(|(a, b)| !a.is_same(b))
        };
        if is_undisturbed && scope.is_some() && self.open.iter().all(is_elsewhere) {
            // No other undo can turn on it, so there is no need to remember it apart.
            self.timeline.add_turn(Some(author), true, before.clone());
            self.timeline.keep(author);
        } else {
            self.timeline.undone(author, scope.is_some(), before.clone());
        }
        self.current.revision += 1;
        Ok(before)
    }

    /// The document with only the work that stands.
    pub(super) fn settled(&self) -> Result<Arc<Document>, Conflict> {
        if self.open.is_empty() {
            return Ok(self.document().clone());
        }
        let mut trial = self.clone();
        while let Some(author) = trial.last_open() {
            trial.undo(author)?;
        }
        Ok(trial.current.document)
    }
}

pub fn within(document: &Arc<Document>, scope: Option<&Scope>) -> Result<Arc<Document>, Miss> {
    Ok(match scope {
        Some(scope) => Arc::new(document.part(scope.locate(document.tree())?)),
        None => document.clone(),
    })
}
