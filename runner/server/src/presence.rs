//! What bots show of themselves, through awareness. It is only ever what they have reported.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use docmuster_document::edit::Selection;
use docmuster_document::names::named;
use docmuster_engine::protocol::{Profile, WorkState};
use docmuster_engine::wire::Awareness;
use serde::Serialize;
use serde_json::{Value, json};

use super::access::has_room_for;
use super::awareness::Roster;

/// A bot that has said nothing for this long is taken to have left.
const SILENCE: Duration = Duration::from_secs(180);

named! {
    pub enum Mode {
        Document = "document",
        Caret = "caret",
        Selection = "selection",
    }
}

#[derive(Clone)]
pub(crate) struct Presence {
    pub state: WorkState,
    pub activity: Option<String>,
    pub position: Option<Position>,
}

#[derive(Clone)]
pub(crate) struct Position {
    pub mode: Mode,
    /// Of the whole document. The position means nothing at any other.
    pub revision: u64,
    pub selection: Selection,
}

/// The `bot` of an awareness state.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct BotPresence<'a> {
    profile: &'a Profile,
    state: WorkState,
    activity: Option<&'a str>,
    mode: Mode,
    position: Option<BotPlace<'a>>,
}

/// In characters of one block's text. `end` is the active end.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct BotPlace<'a> {
    revision: u64,
    path: &'a [usize],
    start: usize,
    end: usize,
}

struct Bot {
    profile: Profile,
    presence: Presence,
    client: u64,
    clock: u64,
    heard: Instant,
}

#[derive(Default)]
pub(crate) struct Bots(HashMap<String, Bot>);

impl Presence {
    pub(crate) fn new(
        state: WorkState,
        activity: Option<&str>,
        position: Option<Position>,
    ) -> Self {
        Self { state, activity: activity.map(|text| text.chars().take(200).collect()), position }
    }
}

impl Bot {
    fn announce(&mut self, roster: &mut Roster) {
        let Self { profile, presence: Presence { state, activity, position }, .. } = &*self;
        let place = position.as_ref().map(|Position { mode, revision, selection }| {
            let start = if *mode == Mode::Caret { selection.end } else { selection.start };
            BotPlace { revision: *revision, path: &selection.path, start, end: selection.end }
        });
        let mode = position.as_ref().map_or(Mode::Document, |position| position.mode);
        let bot = BotPresence {
            profile,
            state: *state,
            activity: activity.as_deref(),
            mode,
            position: place,
        };
        let shown = json!({ "user": { "name": profile.name, "color": profile.color }, "bot": bot });
        let state = if *state == WorkState::Gone { Value::Null } else { shown }.to_string();
        self.clock += 1;
        roster.hear(None, Awareness { client: self.client, clock: self.clock, state });
    }
}

impl Bots {
    pub(crate) fn report(&mut self, profile: &Profile, presence: Presence, roster: &mut Roster) {
        let (client, clock) = match self.0.remove(&profile.id) {
            Some(known) => (known.client, known.clock),
            None if has_room_for(&profile.id, self.0.keys()) => (fastrand::u32(..).into(), 0),
            None => return,
        };
        let mut bot =
            Bot { profile: profile.clone(), presence, client, clock, heard: Instant::now() };
        bot.announce(roster);
        if bot.presence.state != WorkState::Gone {
            self.0.insert(profile.id.clone(), bot);
        }
    }

    pub(crate) fn have_a_position(&self) -> bool {
        self.0.values().any(|bot| bot.presence.position.is_some())
    }

    pub(crate) fn drop_positions_before(&mut self, revision: u64, roster: &mut Roster) {
        for bot in self.0.values_mut() {
            if bot.presence.position.take_if(|position| position.revision != revision).is_some() {
                bot.announce(roster);
            }
        }
    }

    /// Editors forget a state that is not said again.
    pub(crate) fn renew(&mut self, roster: &mut Roster) {
        self.0.retain(|_, bot| {
            if bot.heard.elapsed() > SILENCE {
                bot.presence.state = WorkState::Gone;
            }
            bot.announce(roster);
            bot.presence.state != WorkState::Gone
        });
    }
}
