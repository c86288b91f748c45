//! One run's handle on the state directory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use docmuster_document::fail_point::FailPoint;
use docmuster_document::files;
use docmuster_document::files::Lock;
use docmuster_document::model::Digest;

use super::commit::Rows;
use super::writer::Writer;
use super::{
    Cause, History, Logged, RecordId, Store, StoreError, Version, Write, database, from_json,
};

/// The default keeps nothing.
#[derive(Default)]
pub struct Journal(Option<Kept>);

struct Kept {
    writer: Writer,
    store: Store,
    rows: Arc<Rows>,
    past: Past,
    /// Shows that the run is alive.
    lock: Lock,
}

/// What earlier processes have left of the run.
#[derive(Default)]
pub(super) struct Past {
    /// For each document, its rows in the log from before the run was interrupted.
    pub earlier: HashMap<usize, Vec<i64>>,
    /// Those of the processes that were killed while they worked on the run.
    pub dead_tokens: Vec<String>,
    /// The state directory has been restored since the run began.
    pub is_restored: bool,
    /// The digest of each in-place file as the run found it, by its document's number.
    pub digests: HashMap<usize, Digest>,
}

/// None if the file cannot be read.
pub(super) fn digest_of(file: &Path) -> Option<Digest> {
    Some(Digest::of_bytes(&files::read_bytes(file).ok()?))
}

impl Journal {
    pub(super) fn new(store: &Store, rows: Rows, past: Past, lock: Lock) -> Result<Self, Cause> {
        FailPoint::Begun.pass();
        let (rows, mut connection) = (Arc::new(rows), database::connect(&store.0.folder)?);
        let theirs = rows.clone();
        let writer = Writer::start(move |writes| theirs.commit(&mut connection, writes))?;
        Ok(Self(Some(Kept { writer, store: store.clone(), rows, past, lock })))
    }

    pub fn keeps_nothing(&self) -> bool {
        self.0.is_none()
    }

    pub fn store(&self) -> Option<&Store> {
        Some(&self.0.as_ref()?.store)
    }

    pub fn run(&self) -> Option<super::RunId> {
        Some(self.0.as_ref()?.rows.run)
    }

    /// Queues writes about one document, which are committed together or not at all.
    pub fn add(&self, document: usize, writes: impl IntoIterator<Item = Write>) {
        if let Some(kept) = &self.0 {
            kept.writer.add(document, writes);
        }
    }

    /// Waits until everything added so far is on disk.
    pub async fn durable(&self) -> Result<(), StoreError> {
        let Some(Kept { writer, store, .. }) = &self.0 else { return Ok(()) };
        writer.durable().await.map_err(|cause| store.error(cause))
    }

    /// The same, but asks for no commit of its own, and so takes some milliseconds more.
    pub async fn durable_soon(&self) -> Result<(), StoreError> {
        let Some(Kept { writer, store, .. }) = &self.0 else { return Ok(()) };
        writer.durable_soon().await.map_err(|cause| store.error(cause))
    }

    /// Waits while the disk is so far behind that the queue would eat memory.
    pub async fn room(&self) -> Result<(), StoreError> {
        let Some(Kept { writer, store, .. }) = &self.0 else { return Ok(()) };
        writer.room().await.map_err(|cause| store.error(cause))
    }

    /// Commits what is queued. A run that is not `finished` can be resumed.
    pub async fn close(&self, is_finished: bool) -> Result<(), StoreError> {
        let Some(Kept { writer, store, rows, lock, .. }) = &self.0 else { return Ok(()) };
        writer.close().await.map_err(|cause| store.error(cause))?;
        if is_finished {
            FailPoint::Reported.pass();
            store.end(rows.run)?;
            lock.discard();
        }
        Ok(())
    }

    /// What happened to a document before the run was interrupted.
    pub fn earlier(&self, document: usize) -> Result<Vec<Logged>, StoreError> {
        let found =
            self.0.as_ref().and_then(|kept| Some((kept, kept.past.earlier.get(&document)?)));
        let Some((kept, rows)) = found else { return Ok(Vec::new()) };
        kept.store.with(|connection| {
            let mut query =
                connection.prepare_cached("SELECT event, content, yjs FROM log WHERE rowid = ?")?;
            let read = |row: &i64| {
                let (event, content, yjs): (String, Option<Vec<u8>>, _) =
                    query.query_row([row], |row| row.try_into())?;
                Ok(Logged { event: from_json(&event)?, content: content.unwrap_or_default(), yjs })
            };
            rows.iter().map(read).collect()
        })
    }

    /// Whether a document had been opened before the run was interrupted.
    pub fn has_earlier(&self, document: usize) -> bool {
        self.0.as_ref().is_some_and(|kept| kept.past.earlier.contains_key(&document))
    }

    /// Whether the run is resumed from a restored state directory, whose original may have gone on.
    pub fn is_restored(&self) -> bool {
        self.0.as_ref().is_some_and(|kept| kept.past.is_restored)
    }

    /// Whether the run is restored, and a document's file has changed since the run began.
    pub fn is_restored_behind(&self, document: usize, file: &Path) -> bool {
        let found = self.0.as_ref().and_then(|kept| kept.past.digests.get(&document));
        self.is_restored() && found.is_some_and(|found| Some(*found) != digest_of(file))
    }

    /// The record that a participant's edits under a key count to, which is new after an undo.
    pub fn enroll(
        &self,
        (document, name): (usize, &str),
        enrolment: &super::Enrolment<'_>,
    ) -> Result<Option<RecordId>, StoreError> {
        let Some(((store, history), kept)) = self.in_place(document).zip(self.0.as_ref()) else {
            return Ok(None);
        };
        match store.find_record(history, enrolment.participant, Some(enrolment.key))? {
            Some((record, false)) => Ok(Some(record)),
            _ => store.add_record(kept.rows.run, (history, name), enrolment).map(Some),
        }
    }

    /// Those of a served document that were enrolled as open and have not ended, with their participants and keys.
    pub fn open_records(
        &self,
        document: usize,
    ) -> Result<Vec<(RecordId, String, String)>, StoreError> {
        let found = self.in_place(document).zip(self.0.as_ref());
        found.map_or(Ok(Vec::new()), |((store, id), kept)| store.open_records(kept.rows.run, id))
    }

    /// A participant's newest record under a key, or without one its newest with edits that stand.
    pub fn find_record(
        &self,
        document: usize,
        participant: &str,
        key: Option<&str>,
    ) -> Result<Option<RecordId>, StoreError> {
        let found =
            self.in_place(document).map(|(store, id)| store.find_record(id, participant, key));
        Ok(found.transpose()?.flatten().map(|(record, _)| record))
    }

    /// The revision that a request was confirmed as, and its digest.
    pub fn receipt(
        &self,
        document: usize,
        participant: &str,
        request: &str,
    ) -> Result<Option<(u64, String)>, StoreError> {
        self.in_place(document)
            .map_or(Ok(None), |(store, id)| store.receipt(id, participant, request))
    }

    pub fn last_seen(&self, document: usize, key: &str) -> Result<Option<String>, StoreError> {
        self.0.as_ref().map_or(Ok(None), |kept| kept.store.last_seen(kept.rows.run, document, key))
    }

    /// Where bots may keep files from run to run.
    pub fn scratch(&self) -> Option<PathBuf> {
        Some(self.0.as_ref()?.store.0.folder.join(database::SCRATCH))
    }

    fn in_place(&self, document: usize) -> Option<(&Store, i64)> {
        let kept = self.0.as_ref()?;
        Some((&kept.store, *kept.rows.histories.get(&document)?))
    }

    /// What is stored of a document, if it is edited in place.
    pub fn history(&self, document: usize) -> Result<Option<History>, StoreError> {
        self.in_place(document).map(|(store, id)| store.history(id)).transpose()
    }

    /// A document's versions, from the one that a record's mission made, or from an earlier one that was
    /// undone after that.
    pub fn versions_from(
        &self,
        document: usize,
        record: RecordId,
    ) -> Result<Vec<Version>, StoreError> {
        self.in_place(document)
            .map_or(Ok(Vec::new()), |(store, id)| store.versions_from(id, record))
    }

    /// Keeps content that could not be saved to a document's file, and tells where.
    pub fn set_aside(
        &self,
        document: usize,
        file: &Path,
        content: &[u8],
    ) -> Result<PathBuf, files::FileError> {
        let Kept { store, rows, .. } =
            self.0.as_ref().ok_or(std::io::Error::other("the run keeps no journal"))?;
        let unsaved = store.0.folder.join(database::UNSAVED);
        files::create_private_folders(&unsaved)?;
        let place = |count: usize| {
            let folder = format!(
                "{}-{document}{}",
                rows.run,
                if count > 1 { format!("-{count}") } else { String::new() }
            );
            unsaved.join(folder).join(file.file_name().unwrap_or_default())
        };
        // A server can meet several conflicts in one file.
        let is_free = |path: &PathBuf| files::read_bytes(path).map_or(true, |kept| kept == content);
        let path = (1..).map(place).find(is_free).unwrap_or_default();
        files::replace(&path, content).map(|()| path)
    }

    /// Removes what the run's killed processes left beside these files.
    pub fn sweep_beside<'a>(&self, paths: impl Iterator<Item = &'a Path>) {
        let Some(kept) = self.0.as_ref().filter(|kept| !kept.past.dead_tokens.is_empty()) else {
            return;
        };
        let mut real = files::RealPaths::default();
        let folders: std::collections::HashSet<PathBuf> =
            paths.filter_map(|path| Some(real.of(path).parent()?.to_owned())).collect();
        folders.iter().for_each(|folder| files::sweep_drafts(folder, &kept.past.dead_tokens));
    }
}
