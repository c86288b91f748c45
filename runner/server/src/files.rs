//! Keeps each open document and its file in step.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use docmuster_engine::host::{SaveFailure, has_cut_watches_short};
use docmuster_engine::wire::Message;
use futures_util::StreamExt;
use tokio::time::Instant;

use super::Server;
use super::room::{News, Room};
use super::socket::KEEP_ALIVE;
use super::tools::Saving;

const LOOK: Duration = Duration::from_millis(200);
/// A document that is being typed in is saved at every so many looks.
const LOOKS_PER_SAVE: u64 = 4;
const MOST_AT_ONCE: usize = 32;
/// A clock this coarse can give two writes one time, so a file this young is read whatever it shows.
const GRAIN: Duration = Duration::from_millis(20);

const WATCHES_CUT_SHORT: &str = "files are being saved so often that those they replace are watched \
    for less than ten minutes. If another user's program writes to a served file, let it write a \
    new file and rename that";

/// Changes whenever the file does. Whether its content has is another matter, which the host settles.
#[derive(Clone, Copy, PartialEq)]
struct Stamp(u64, u64, i64, i64);

#[derive(Default)]
struct Watch {
    stamp: Option<Stamp>,
    /// The look at which it was last saved.
    saved: u64,
    has_trouble: bool,
    /// What was last said of late output, since a failure to keep it comes again at every look.
    said_of_late_output: Vec<String>,
}

fn stamp(path: &Path) -> Option<Stamp> {
    let found = path.metadata().ok()?;
    let is_young = found.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age < GRAIN));
    (!is_young).then(|| Stamp(found.ino(), found.size(), found.ctime(), found.ctime_nsec()))
}

impl Server {
    /// Looking at a few files costs little, and unlike a watch it works on every file system and
    /// through every way in which an editor saves.
    pub(super) async fn follow_files(self: &Arc<Self>) {
        let (mut watches, mut kept_alive) = (HashMap::<usize, Watch>::new(), Instant::now());
        let mut looks = tokio::time::interval(LOOK);
        looks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut has_told_of_watches = false;
        for look in LOOKS_PER_SAVE.. {
            tokio::select! {
                _ = looks.tick() => {}
                () = self.stop.cancelled() => return,
            }
            let mut due = Vec::new();
            for (room, path) in
                self.open_rooms().filter_map(|room| Some((room, room.path.as_ref()?)))
            {
                let (watch, now) = (watches.entry(room.number).or_default(), stamp(path));
                if room.host.has_late_output() {
                    self.take_late_output(room, path, watch).await;
                }
                let is_saving = look >= watch.saved + LOOKS_PER_SAVE
                    && (room.host.has_unsaved() || watch.has_trouble);
                let has_changed = std::mem::replace(&mut watch.stamp, now) != now
                    || now.is_none()
                    || room.host.is_being_written();
                if is_saving || has_changed && !watch.has_trouble {
                    watch.saved = if is_saving { look } else { watch.saved };
                    let (server, room) = (self.clone(), room.clone());
                    due.push(async move {
                        (
                            room.number,
                            server.sync_file(&room, is_saving.then_some(Saving::Soon)).await,
                        )
                    });
                }
            }
            let mut synced = futures_util::stream::iter(due).buffer_unordered(MOST_AT_ONCE);
            while let Some((number, is_in_step)) = synced.next().await {
                watches.entry(number).or_default().has_trouble = !is_in_step;
            }
            if !has_told_of_watches && has_cut_watches_short() {
                has_told_of_watches = true;
                (self.notice)(WATCHES_CUT_SHORT);
            }
            if kept_alive.elapsed() > KEEP_ALIVE {
                kept_alive = Instant::now();
                self.open_rooms().for_each(|room| self.keep_alive(room));
            }
        }
    }

    /// Takes in the file, and perhaps saves it. False if there was trouble, which is told.
    pub(super) async fn sync_file(&self, room: &Arc<Room>, saving: Option<Saving>) -> bool {
        let (host, Some(_)) = (&room.host, &room.path) else { return true };
        let mut said = room.trouble.lock().await;
        let synced = match saving {
            Some(saving) => host.sync_file(saving == Saving::AtOnce).await,
            None => host.look_at_file().await,
        };
        let is_conflict = matches!(synced, Err(SaveFailure::Conflict(_)));
        let problem = match synced {
            Ok(()) => None,
            Err(failure @ SaveFailure::Conflict(_)) => Some(match host.yield_to_file().await {
                Ok(kept) => format!(
                    "`{}`: {failure}. The file won there, and the document as it was is `{}`",
                    room.name,
                    docmuster_document::files::shown(&kept)
                ),
                Err(error) => format!("`{}`: {failure}; {error}", room.name),
            }),
            Err(failure) => Some(format!(
                "`{}` and its file are out of step: {failure}; edits are safe in the journal",
                room.name
            )),
        };
        self.pump.stir(room);
        let is_in_step = problem.is_none();
        // A look that goes well says nothing of whether the file can be saved.
        if (saving.is_some() || !is_in_step) && *said != problem {
            problem.iter().for_each(|problem| (self.notice)(problem));
            room.company().announce(&match problem.as_deref() {
                Some(message) if is_conflict => News::Conflict { message },
                trouble => News::File { trouble },
            });
            *said = problem;
        }
        is_in_step
    }

    async fn take_late_output(&self, room: &Arc<Room>, path: &Path, watch: &mut Watch) {
        let news = room.host.take_late_output(path, false).await;
        self.pump.stir(room);
        let messages: Vec<String> =
            news.iter().map(|output| format!("`{}`: {output}", room.name)).collect();
        for message in messages.iter().filter(|it| !watch.said_of_late_output.contains(it)) {
            (self.notice)(message);
            room.company().announce(&News::Conflict { message });
        }
        watch.said_of_late_output = messages;
    }

    fn keep_alive(&self, room: &Arc<Room>) {
        let company = &mut *room.company();
        company.bots.renew(&mut company.roster);
        let news = company
            .roster
            .take_news()
            .unwrap_or_else(|| docmuster_engine::wire::write_awareness([].iter()));
        company.broadcast(Message::Awareness(&news));
    }
}
