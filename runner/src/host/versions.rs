//! A document's stored versions, from which a mission of an earlier run is undone.

use std::collections::HashSet;
use std::sync::Arc;

use super::HostError;
use super::timeline::{Part, Rebase};
use crate::format::{Document, FileType};
use crate::model::differences;
use crate::store::{RecordId, Version, Write};

/// Each is a place in the older text, what was there, and what came instead.
type Patch = Vec<(usize, String, String)>;

/// The text of the latest version.
pub struct Versions(String);

/// The file, or for a Yjs file its tree as JSON.
fn text_of(document: &Document) -> String {
    let json = (document.file_type() == FileType::Json).then(|| document.to_bytes(FileType::Json));
    match json {
        Some(Ok(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
        _ => document.text().into_owned(),
    }
}

fn patch(old: &str, new: &str) -> Patch {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (mut line, mut at) = (0, 0);
    let changes = differences(&old, &new).into_iter().map(|hunk| {
        at += old[line..hunk.old.start].iter().map(|line| line.len()).sum::<usize>();
        line = hunk.old.start;
        (at, old[hunk.old].concat(), new[hunk.new].concat())
    });
    changes.collect()
}

/// Gives the newer text or, `backwards`, the older.
fn patched(text: &str, patch: &str, backwards: bool) -> Result<String, HostError> {
    let apply = || {
        let (mut result, mut rest, mut in_older) = (String::with_capacity(text.len()), text, 0);
        for (at, old, new) in serde_json::from_str::<Patch>(patch).ok()? {
            let (same, changed) = rest.split_at_checked(at.checked_sub(in_older)?)?;
            let (from, to) = if backwards { (&new, &old) } else { (&old, &new) };
            (rest, in_older) = (changed.strip_prefix(from)?, at + old.len());
            result.extend([same, to]);
        }
        Some(result + rest)
    };
    apply().ok_or(HostError::DamagedHistory)
}

impl Versions {
    pub fn first(document: &Document) -> Self {
        Self(text_of(document))
    }

    pub fn stored(text: String, patches: &[String]) -> Result<Self, HostError> {
        patches.iter().try_fold(text, |text, patch| patched(&text, patch, false)).map(Self)
    }

    /// Storing this spares the next run the patches so far.
    pub fn whole(&self) -> Write {
        Write::Text(self.0.clone())
    }

    /// The next version. Without a mission that made it or that it undoes, it has to differ.
    pub fn add(
        &mut self,
        document: &Document,
        mission: Option<usize>,
        undoes: Option<RecordId>,
    ) -> Option<Write> {
        let old = std::mem::replace(&mut self.0, text_of(document));
        (old != self.0 || mission.is_some() || undoes.is_some()).then(|| {
            let patch = serde_json::json!(patch(&old, &self.0)).to_string();
            Write::Version { mission, undoes, patch }
        })
    }

    /// `document`, which is the latest of the `versions`, without the mission of a record.
    pub fn without(
        &self,
        record: RecordId,
        versions: &[Version],
        document: &Document,
    ) -> Result<Document, HostError> {
        let is_yjs = document.file_type() == FileType::Yjs;
        let parse = |text: &str| {
            let file_type = if is_yjs { FileType::Json } else { document.file_type() };
            let parsed = Document::parse(text.to_owned(), file_type, document.reading());
            parsed.map(Arc::new).map_err(|_| HostError::DamagedHistory)
        };
        let back = |text: String, version: &Version| patched(&text, &version.patch, true);
        let mut text = versions.iter().rev().try_fold(self.0.clone(), back)?;
        let made: HashSet<RecordId> =
            versions.iter().filter_map(|version| version.record).collect();
        let void: HashSet<RecordId> = versions
            .iter()
            .filter_map(|version| version.undoes)
            .filter(|it| made.contains(it))
            .collect();
        let mut rebase = Rebase::new(parse(&text)?);
        for version in versions {
            text = patched(&text, &version.patch, false)?;
            let part = match version.record.or(version.undoes) {
                Some(by) if by == record => Part::Own,
                Some(by) if void.contains(&by) => Part::Void,
                _ => Part::Other,
            };
            rebase.step(part, parse(&text)?)?;
        }
        let without = Arc::unwrap_or_clone(rebase.finish()?);
        if !is_yjs {
            return Ok(without);
        }
        let mut document = document.clone();
        document.follow(without.tree());
        Ok(document)
    }
}
