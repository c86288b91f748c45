//! Who changed a document in which order, and what it would be without one of them.

use std::sync::Arc;

use docmuster_document::format::{Conflict, Document, Overlap};

/// What a change is to the author whose work is left out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Own,
    Other,
    /// Work that was undone later, or its undoing. The two cancel, as if neither had happened.
    Void,
}

/// Goes through a document's versions, and carries along what it would be without some of them.
pub(super) struct Rebase {
    actual: Arc<Document>,
    /// Without the void changes.
    effective: Arc<Document>,
    /// Without those and the author's own.
    without: Arc<Document>,
}

/// `ours`, moved on as `base` was to `theirs`.
fn carried(
    ours: &Arc<Document>,
    base: &Arc<Document>,
    theirs: &Arc<Document>,
) -> Result<Arc<Document>, Conflict> {
    match () {
        () if Arc::ptr_eq(ours, base) => Ok(theirs.clone()),
        () if Arc::ptr_eq(theirs, base) => Ok(ours.clone()),
        () => ours.merged(base, theirs, Overlap::SpareTheirs).map(Arc::new),
    }
}

impl Rebase {
    pub(super) fn new(first: Arc<Document>) -> Self {
        Self { actual: first.clone(), effective: first.clone(), without: first }
    }

    pub(super) fn step(&mut self, part: Part, next: Arc<Document>) -> Result<(), Conflict> {
        if part != Part::Void {
            let effective = carried(&self.effective, &self.actual, &next)?;
            if part == Part::Other {
                self.without = carried(&self.without, &self.effective, &effective)?;
            }
            self.effective = effective;
        }
        self.actual = next;
        Ok(())
    }

    fn step_in_file(
        &mut self,
        base: &Document,
        theirs: &Document,
        next: Arc<Document>,
    ) -> Result<(), Conflict> {
        let Ok(without) = self.without.merged(base, theirs, Overlap::Refuse) else {
            return self.step(Part::Other, next);
        };
        self.effective = carried(&self.effective, &self.actual, &next)?;
        (self.without, self.actual) = (without.into(), next);
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Arc<Document>, Conflict> {
        carried(&self.without, &self.effective, &self.actual)
    }
}

/// The changes since the first one that can still be undone.
#[derive(Clone, Default)]
pub(super) struct Timeline(Vec<Turn>);

/// Changes in a row by one author.
#[derive(Clone)]
struct Turn {
    /// None for work that stands.
    by: Option<usize>,
    before: Arc<Document>,

    is_undone: bool,
    /// It kept to a scope.
    is_scoped: bool,
    /// For another program's change, the file before and after it. The document may not show all of
    /// it, since an unsaved edit may have done the same.
    in_file: Option<Arc<(Document, Document)>>,
}

impl Timeline {
    fn first(&self, author: usize) -> Option<usize> {
        self.0.iter().position(|turn| turn.by == Some(author) && !turn.is_undone)
    }

    /// Whether the document has to be kept as it is before a change by this author.
    pub(super) fn needs_turn(&self, by: Option<usize>) -> bool {
        self.0.last().map_or(by.is_some(), |last| by.is_none() || last.by != by || last.is_undone)
    }

    pub(super) fn add_turn(&mut self, by: Option<usize>, is_scoped: bool, before: Arc<Document>) {
        self.0.push(Turn { by, before, is_undone: false, is_scoped, in_file: None });
    }

    /// Tells more of the latest turn.
    pub(super) fn was_in_file(&mut self, before: Document, after: Document) {
        if let Some(turn) = self.0.last_mut() {
            turn.in_file = Some((before, after).into());
        }
    }

    /// The document before an author's first change.
    pub(super) fn before(&self, author: usize) -> Option<&Arc<Document>> {
        Some(&self.0[self.first(author)?].before)
    }

    /// Whether nobody else has made a change since this author began.
    pub(super) fn is_alone(&self, author: usize) -> bool {
        self.first(author).is_some_and(|first| first + 1 == self.0.len())
    }

    /// Whether every change since this author began kept to a scope.
    pub(super) fn is_among_scopes(&self, author: usize) -> bool {
        self.first(author).is_some_and(|first| self.0[first..].iter().all(|turn| turn.is_scoped))
    }

    pub(super) fn without(
        &self,
        author: usize,
        now: &Arc<Document>,
    ) -> Result<Arc<Document>, Conflict> {
        let (turns, Some(first)) = (&self.0, self.0.first()) else { return Ok(now.clone()) };
        let mut rebase = Rebase::new(first.before.clone());
        for (turn, after) in
            turns.iter().zip(turns[1..].iter().map(|next| &next.before).chain([now]))
        {
            let part = match turn.by {
                _ if turn.is_undone => Part::Void,
                Some(by) if by == author => Part::Own,
                _ => Part::Other,
            };
            match turn.in_file.as_deref() {
                Some((base, theirs)) => rebase.step_in_file(base, theirs, after.clone())?,
                None => rebase.step(part, after.clone())?,
            }
        }
        rebase.finish()
    }

    pub(super) fn keep(&mut self, author: usize) {
        self.0.iter_mut().filter(|turn| turn.by == Some(author)).for_each(|turn| turn.by = None);
        // Many short missions beside a long one would otherwise each leave a copy of the document.
        let is_aside = |turn: &Turn| turn.by.is_none() && turn.is_scoped;
        self.0.dedup_by(|later, earlier| is_aside(later) && is_aside(earlier));
        self.trim();
    }

    /// `before` is the document with the author's work still in it.
    pub(super) fn undone(&mut self, author: usize, is_scoped: bool, before: Arc<Document>) {
        if self.is_alone(author) {
            self.0.pop();
        } else {
            self.add_turn(Some(author), is_scoped, before);
            let own = self.0.iter_mut().filter(|turn| turn.by == Some(author));
            own.for_each(|turn| turn.is_undone = true);
        }
        self.trim();
    }

    /// Forgets the turns before the first open one, but never only half of what cancels.
    fn trim(&mut self) {
        let mut past = self.0.iter().take_while(|turn| turn.by.is_none() || turn.is_undone).count();
        for index in (0..past).rev() {
            let by = self.0[index].by;
            if by.is_some() && self.0[past..].iter().any(|later| later.by == by) {
                past = index;
            }
        }
        self.0.drain(..past);
    }
}
