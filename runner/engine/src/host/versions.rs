//! A document's stored versions, from which a mission of an earlier run is undone.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::Arc;

use docmuster_document::format::{Document, FileType, around_changes};
use docmuster_document::model::{Clash, Conflict, Digest, differences};

use super::HostError;
use super::timeline::{Part, Rebase};
use crate::store::{MissionId, RecordId, Version, Write};

/// Each is a place in the older text, what was there, and what came instead.
type Patch = Vec<(usize, String, String)>;

/// The text of the latest version.
pub(super) struct Versions(String);

/// The file, or for a Yjs file its tree as JSON.
fn text_of(document: &Document) -> String {
    let json = (document.file_type() == FileType::Json).then(|| document.to_bytes(FileType::Json));
    match json {
        Some(Ok(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
        _ => document.text().into_owned(),
    }
}

fn patch(old: &str, new: &str) -> Patch {
    let (same, texts) = around_changes([old, new]);
    let [old, new] = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (mut line, mut at) = (0, same.len());
    let changes = differences(&old, &new).into_iter().map(|hunk| {
        at += old[line..hunk.old.start].iter().map(|line| line.len()).sum::<usize>();
        line = hunk.old.start;
        (at, old[hunk.old].concat(), new[hunk.new].concat())
    });
    changes.collect()
}

fn read_patch(json: &str) -> Result<Patch, HostError> {
    serde_json::from_str(json).map_err(|_| HostError::DamagedHistory)
}

/// Gives the newer text or, `backwards`, the older.
fn patched(text: &str, patch: &Patch, backwards: bool) -> Result<String, HostError> {
    let apply = || {
        let (mut result, mut rest, mut in_older) = (String::with_capacity(text.len()), text, 0);
        for (at, old, new) in patch {
            let (same, changed) = rest.split_at_checked(at.checked_sub(in_older)?)?;
            let (from, to) = if backwards { (new, old) } else { (old, new) };
            (rest, in_older) = (changed.strip_prefix(from)?, at + old.len());
            result.extend([same, to]);
        }
        Some(result + rest)
    };
    apply().ok_or(HostError::DamagedHistory)
}

impl Versions {
    pub(super) fn first(document: &Document) -> Self {
        Self(text_of(document))
    }

    pub(super) fn stored(text: String, patches: &[String]) -> Result<Self, HostError> {
        patches
            .iter()
            .try_fold(text, |text, patch| patched(&text, &read_patch(patch)?, false))
            .map(Self)
    }

    /// Storing this spares the next run the patches so far.
    pub(super) fn whole(&self) -> Write {
        Write::Text(self.0.clone())
    }

    /// The next version. Without a mission that made it or that it undoes, it has to differ.
    pub(super) fn add(
        &mut self,
        document: &Document,
        mission: Option<MissionId>,
        undoes: Option<RecordId>,
    ) -> Option<Write> {
        let old = std::mem::replace(&mut self.0, text_of(document));
        (old != self.0 || mission.is_some() || undoes.is_some()).then(|| {
            let patch = serde_json::json!(patch(&old, &self.0)).to_string();
            Write::Version { mission, undoes, patch }
        })
    }

    /// `document`, which is the latest of the `versions`, without the mission of a record. None
    /// if that has been undone already.
    pub(super) fn without(
        &self,
        record: RecordId,
        versions: &[Version],
        document: &Document,
    ) -> Result<Option<Document>, HostError> {
        if versions.is_empty() {
            return Err(HostError::Untraced);
        }
        let patches = versions.iter().map(|version| read_patch(&version.patch));
        let patches: Vec<Patch> = patches.collect::<Result<_, _>>()?;
        let (mut text, mut digests) = (self.0.clone(), vec![Digest::of_bytes(self.0.as_bytes())]);
        for patch in patches.iter().rev() {
            text = patched(&text, patch, true)?;
            digests.push(Digest::of_bytes(text.as_bytes()));
        }
        digests.reverse();
        let lineage = lineage(versions, &digests);
        let counted =
            || versions.iter().zip(&lineage).filter_map(|(it, counts)| counts.then_some(it));
        let made: HashSet<RecordId> = counted().filter_map(|version| version.record).collect();
        let void: HashSet<RecordId> =
            counted().filter_map(|it| it.undoes).filter(|it| made.contains(it)).collect();
        if void.contains(&record) {
            return Ok(None);
        }
        let is_yjs = document.file_type() == FileType::Yjs;
        let parse = |text: &str| {
            let file_type = if is_yjs { FileType::Json } else { document.file_type() };
            let parsed = Document::parse(text.to_owned(), file_type, document.reading());
            parsed.map(Arc::new).map_err(|_| HostError::DamagedHistory)
        };
        // Changes that stay clear of the mission's lines are taken together, as one by one they would
        // each cost a reading of the whole document.
        let (mut rebase, mut watched, mut pending) =
            (Rebase::new(parse(&text)?), HashSet::new(), None);
        let mut has_removed_lines = false;
        let mut may_be_undone = false;
        for ((version, patch), counts) in versions.iter().zip(&patches).zip(lineage) {
            text = patched(&text, patch, false)?;
            let part = match version.record.or(version.undoes) {
                _ if !counts => continue,
                Some(by) if by == record => Part::Own,
                Some(by) if void.contains(&by) => Part::Void,
                _ => Part::Other,
            };
            let lines = || {
                let lines = patch.iter().flat_map(|(_, old, new)| old.lines().chain(new.lines()));
                lines.map(str::trim).filter(|line| !line.is_empty())
            };
            let is_clear = !lines().any(|line| watched.contains(line));
            let growths = || patch.iter().map(|(_, old, new)| filled(new).cmp(&filled(old)));
            has_removed_lines |= part == Part::Own && growths().any(Ordering::is_lt);
            may_be_undone |= version.follows_a_restore
                && version.record.or(version.undoes).is_none()
                && (!is_clear || has_removed_lines && growths().any(Ordering::is_gt));
            if part == Part::Other && is_clear {
                pending = Some(text.clone());
                continue;
            }
            watched.extend(lines());
            if let Some(earlier) = pending.take() {
                rebase.step(Part::Other, parse(&earlier)?)?;
            }
            rebase.step(part, parse(&text)?)?;
        }
        if let Some(latest) = pending {
            rebase.step(Part::Other, parse(&latest)?)?;
        }
        let mut without = Arc::unwrap_or_clone(rebase.finish()?);
        if is_yjs {
            let json = std::mem::replace(&mut without, document.clone());
            without.follow(json.tree());
        }
        // Words that have been taken out cannot go twice, but those that come back can come twice.
        if may_be_undone && has_more_words(&text_of(document), &text_of(&without)) {
            return Err(Conflict::from(Clash::MayBeUndone).into());
        }
        Ok(Some(without))
    }
}

/// How many lines are not blank.
fn filled(text: &str) -> usize {
    text.lines().filter(|line| !line.trim().is_empty()).count()
}

/// Whether `new` has words in a place where `old` does not.
fn has_more_words(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>());
    differences(&old, &new).iter().any(|hunk| !hunk.new.is_empty())
}

/// Which versions lead to the latest. Where another program put an earlier text back, as switching
/// branches or `git stash pop` does, those in between do not. `digests` begin before the first.
fn lineage(versions: &[Version], digests: &[Digest]) -> Vec<bool> {
    let (mut counts, mut end) = (vec![false; versions.len()], versions.len());
    while let Some(last) = end.checked_sub(1) {
        let is_by_others = versions[last].record.or(versions[last].undoes).is_none();
        let put_back = is_by_others
            .then(|| digests[..end].iter().rposition(|it| *it == digests[end]))
            .flatten();
        counts[last] = put_back.is_none();
        end = put_back.unwrap_or(last);
    }
    counts
}
