//! WebSockets: y-websocket's, which is on one document, and Hocuspocus's, which documents share.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message as Frame, WebSocket, close_code};
use docmuster_engine::wire::Message;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use tokio::time::{Instant, sleep, timeout};

use super::access::Pace;
use super::connection::Standing;
use super::outbox::Outbox;
use super::room::Room;
use super::sync::{Fault, Session};
use super::{Caller, Gate};

/// Editors say something at least twice as often, and hang up on a server that does not.
const SILENCE: Duration = Duration::from_secs(60);
pub(crate) const KEEP_ALIVE: Duration = Duration::from_secs(10);
/// For a socket to show a token, and for a last word to be sent.
const GRACE: Duration = Duration::from_secs(10);
/// After a code in the 4400s, y-websocket does not connect again.
const FOR_GOOD: u16 = 4403;
const MOST_ADDRESS: usize = 4096;
const MOST_SESSIONS: usize = 256;

/// The sessions on one socket.
pub(crate) struct Line {
    gate: Arc<Gate>,
    standing: Standing,
    outbox: Arc<Outbox>,
    /// By address. y-websocket's one session has none.
    sessions: HashMap<Option<String>, Session>,
    is_shared: bool,
}

impl Line {
    pub(crate) fn hocuspocus(gate: Arc<Gate>, standing: Standing) -> Self {
        Self { gate, standing, outbox: Arc::default(), sessions: HashMap::new(), is_shared: true }
    }

    pub(crate) fn y_websocket(
        gate: Arc<Gate>,
        standing: Standing,
        room: Arc<Room>,
        caller: Caller,
    ) -> Self {
        let mut line = Self { is_shared: false, ..Self::hocuspocus(gate, standing) };
        line.sessions
            .insert(None, Session::join(&line.gate.server, room, caller, &line.outbox, None));
        line
    }

    pub(crate) async fn run(mut self, socket: WebSocket) {
        let ((mut sink, stream), outbox, stop) =
            (socket.split(), self.outbox.clone(), self.gate.server.stop.clone());
        let (code, reason) = tokio::select! {
            fault = self.read(stream) => match fault {
                Some(farewell) => farewell,
                None => return,
            },
            _ = write(&outbox, &mut sink) => return,
            () = outbox.overflowed() => return,
            () = stop.cancelled() => (close_code::AWAY, "the server is stopping".to_owned()),
        };
        drop(self);
        let reason = reason[..reason.floor_char_boundary(120)].into();
        let last = outbox
            .take()
            .into_iter()
            .map(Frame::Binary)
            .chain([Frame::Close(Some(CloseFrame { code, reason }))]);
        let _ = timeout(GRACE, sink.send_all(&mut futures_util::stream::iter(last.map(Ok)))).await;
    }

    /// Gives the code and the reason, if it is the server that hangs up.
    async fn read(&mut self, mut stream: SplitStream<WebSocket>) -> Option<(u16, String)> {
        let (mut pace, opened, mut heard) = (Pace::default(), Instant::now(), Instant::now());
        let mut ticks = tokio::time::interval(Duration::from_secs(2));
        loop {
            let frame = tokio::select! {
                frame = stream.next() => Some(frame?),
                _ = ticks.tick() => None,
            };
            if self.sessions.values().any(|session| session.caller.withdrawn.is_cancelled()) {
                return Some((FOR_GOOD, "the token has been withdrawn".to_owned()));
            }
            match frame {
                None if heard.elapsed() > SILENCE
                    || self.sessions.is_empty() && opened.elapsed() > GRACE =>
                {
                    return None;
                }
                None => continue,
                Some(Ok(Frame::Binary(bytes))) => {
                    if let Err(fault) = self.handle(&bytes).await {
                        let code =
                            if fault.is_other_history() { FOR_GOOD } else { close_code::POLICY };
                        return Some((code, fault.to_string()));
                    }
                }
                Some(Ok(Frame::Close(_))) => return None,
                Some(Ok(_)) => {}
                Some(Err(error)) => return Some((close_code::POLICY, error.to_string())),
            }
            heard = Instant::now();
            if let Some(wait) = pace.wait() {
                sleep(wait).await;
            }
        }
    }

    async fn handle(&mut self, frame: &[u8]) -> Result<(), Fault> {
        let (address, message) = match self.is_shared {
            true => Message::read_named(frame)
                .map(|(address, message)| (Some(address.to_owned()), message))?,
            false => (None, Message::read(frame)?),
        };
        match (message, address.as_deref(), self.sessions.get_mut(&address)) {
            (Message::Token(token), Some(name), _) if name.len() <= MOST_ADDRESS => {
                self.admit(name, token)
            }
            (Message::Close(_), Some(_), _) => drop(self.sessions.remove(&address)),
            // What an editor sends before its token comes again when it syncs.
            (_, _, None) => {}
            (_, _, Some(session)) => match session.handle(message).await {
                Err(fault) if fault.is_other_history() => {
                    session.send(Message::Denied(&fault.to_string()));
                    self.sessions.remove(&address);
                    return if self.is_shared { Ok(()) } else { Err(fault) };
                }
                handled => handled?,
            },
        }
        Ok(())
    }

    fn admit(&mut self, address: &str, token: &str) {
        let (server, name) = (&self.gate.server, address.split('\0').next().unwrap_or_default());
        let earlier = self.sessions.remove(&Some(address.to_owned()));
        let admitted =
            self.gate.admit(Some(token)).map_err(|denial| denial.to_string()).and_then(|caller| {
                Ok((server.room(name).map_err(|error| error.to_string())?, caller))
            });
        let session = match (admitted, earlier) {
            (Ok((_, caller)), Some(earlier)) if earlier.caller.name == caller.name => earlier,
            (Ok((room, caller)), _) if self.sessions.len() < MOST_SESSIONS => {
                Session::join(server, room, caller, &self.outbox, Some(address))
            }
            (refused, _) => {
                let reason =
                    refused.err().unwrap_or("too many documents share this socket".to_owned());
                return self.outbox.send(Message::Denied(&reason).frame(Some(address)));
            }
        };
        self.standing.trust();
        session.send(Message::Authenticated { is_read_only: session.is_read_only() });
        self.sessions.insert(Some(address.to_owned()), session);
    }
}

async fn write(outbox: &Outbox, sink: &mut SplitSink<WebSocket, Frame>) -> Result<(), axum::Error> {
    let mut pings = tokio::time::interval_at(Instant::now() + SILENCE / 3, SILENCE / 3);
    loop {
        tokio::select! {
            () = outbox.filled() => {}
            _ = pings.tick() => sink.feed(Frame::Ping(Default::default())).await?,
        }
        for frame in outbox.take() {
            sink.feed(Frame::Binary(frame)).await?;
        }
        sink.flush().await?;
    }
}
