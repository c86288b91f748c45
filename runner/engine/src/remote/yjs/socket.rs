//! One WebSocket to one document of a Hocuspocus or y-websocket server.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message as Frame};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use crate::remote::error::network_cause;
use crate::remote::{ANSWER_TIMEOUT, Address, MOST_ANSWER, Protocol, RemoteError};
use crate::wire::Message;

/// What browsers leave as it is in a room's name, which servers take from the path undecoded.
const IN_PATH: &AsciiSet = &IN_QUERY
    .remove(b'/')
    .remove(b':')
    .remove(b'@')
    .remove(b'+')
    .remove(b',')
    .remove(b'=')
    .remove(b'(')
    .remove(b')');
const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const EMPTY_STATE_VECTOR: &[u8] = &[0];
const EMPTY_DOCUMENT: &[u8] = &[0, 0];
/// How long a y-websocket room has to stay empty, before it is taken to have nothing stored.
const LOADING: Duration = Duration::from_secs(2);
/// How long a server may take to speak first, before it is taken for one that never does.
const GREETING: Duration = Duration::from_secs(1);

type Stream = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub(super) struct Socket {
    stream: Stream,
    /// Hocuspocus has it in every frame.
    name: Option<String>,
    /// Hocuspocus may ask for it again at any time.
    token: String,
}

/// It follows no redirect.
async fn open(url: &str) -> Result<Stream, RemoteError> {
    let most = Some(MOST_ANSWER);
    let config = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
    match timeout(ANSWER_TIMEOUT, connect_async_with_config(url, Some(config), true)).await {
        Ok(Ok((stream, _))) => Ok(stream),
        Ok(Err(tungstenite::Error::Http(response))) => Err(match response.status().as_u16() {
            300..=399 => RemoteError::Redirected,
            401 | 403 => RemoteError::Token,
            status @ (429 | 500..) => RemoteError::Unreachable(format!("its status is {status}")),
            status => RemoteError::Garbled(format!("its status is {status}, with no WebSocket")),
        }),
        Ok(Err(error)) => Err(RemoteError::Unreachable(network_cause(&error))),
        Err(_) => Err(RemoteError::Unreachable("it took too long".to_owned())),
    }
}

fn room_url(address: &Address) -> String {
    format!("{}/{}", address.url(), utf8_percent_encode(&address.name, IN_PATH))
}

/// Sends nothing: y-websocket speaks first or wants a token in the URL, and Hocuspocus does neither.
pub(super) async fn probe(address: &Address) -> Result<Protocol, RemoteError> {
    let speaks_first = match open(&room_url(address)).await {
        Ok(mut stream) => match timeout(GREETING, stream.next()).await {
            Ok(Some(Ok(Frame::Binary(frame)))) => {
                matches!(Message::read(&frame), Ok(Message::Step1(_)))
            }
            _ => false,
        },
        Err(RemoteError::Token) => true,
        Err(RemoteError::Garbled(_)) => false,
        Err(error) => return Err(error),
    };
    Ok(if speaks_first { Protocol::YWebsocket } else { Protocol::Hocuspocus })
}

fn broken(error: tungstenite::Error) -> RemoteError {
    RemoteError::Unanswered(network_cause(&error))
}

impl Socket {
    pub(super) async fn connect(
        address: &Address,
        protocol: Protocol,
    ) -> Result<Self, RemoteError> {
        let token = address.token()?;
        let (url, name) = match protocol {
            Protocol::YWebsocket => {
                let query = token
                    .as_ref()
                    .map(|it| format!("?token={}", utf8_percent_encode(it, IN_QUERY)));
                (room_url(address) + &query.unwrap_or_default(), None)
            }
            _ => (address.url().to_owned(), Some(address.name.clone())),
        };
        let mut socket = Self { stream: open(&url).await?, name, token: token.unwrap_or_default() };
        let ready = match protocol {
            Protocol::YWebsocket => socket.wait_until_loaded().await,
            _ => socket.authenticate().await,
        };
        ready.map_err(|error| match error {
            // No request has left yet.
            RemoteError::Unanswered(cause) => RemoteError::Unreachable(cause),
            other => other,
        })?;
        Ok(socket)
    }

    async fn authenticate(&mut self) -> Result<(), RemoteError> {
        self.send_token().await?;
        self.expect(|it| matches!(it, Message::Authenticated { .. }).then_some(())).await
    }

    async fn send_token(&mut self) -> Result<(), RemoteError> {
        self.send(Message::Token(&self.token.clone())).await
    }

    /// y-websocket answers for a room before it has read it from its database. What is stored
    /// then comes as an update, and nothing says that there is none.
    async fn wait_until_loaded(&mut self) -> Result<(), RemoteError> {
        if self.state().await? != EMPTY_DOCUMENT {
            return Ok(());
        }
        let stored = self.expect(|it| matches!(it, Message::Update(_)).then_some(()));
        timeout(LOADING, stored).await.unwrap_or(Ok(()))
    }

    pub(super) async fn send(&mut self, message: Message<'_>) -> Result<(), RemoteError> {
        let frame = Frame::Binary(message.frame(self.name.as_deref()).into());
        let sent = timeout(ANSWER_TIMEOUT, self.stream.send(frame)).await;
        sent.map_err(|_| RemoteError::timed_out())?.map_err(broken)
    }

    /// Passes over other people's updates and whatever else `wanted` gives nothing for.
    pub(super) async fn expect<T>(
        &mut self,
        mut wanted: impl FnMut(Message<'_>) -> Option<T>,
    ) -> Result<T, RemoteError> {
        let search = async {
            while let Some(frame) = self.stream.next().await {
                let Frame::Binary(frame) = frame.map_err(broken)? else { continue };
                let message = match self.name {
                    Some(_) => Message::read_named(&frame).map(|(_, message)| message),
                    None => Message::read(&frame),
                };
                match message.unwrap_or(Message::Unknown) {
                    Message::Denied(_) => return Err(RemoteError::Token),
                    // This is how y-websocket's refusal reads.
                    Message::Token(_) if self.name.is_none() => return Err(RemoteError::Token),
                    Message::Token(_) => self.send_token().await?,
                    Message::Close(_) => break,
                    message => match wanted(message) {
                        Some(found) => return Ok(found),
                        None => continue,
                    },
                }
            }
            Err(RemoteError::Unanswered("the connection ended".to_owned()))
        };
        timeout(ANSWER_TIMEOUT, search).await.map_err(|_| RemoteError::timed_out())?
    }

    pub(super) async fn ask_for_state(&mut self) -> Result<(), RemoteError> {
        self.send(Message::Step1(EMPTY_STATE_VECTOR)).await
    }

    /// The whole document. Servers answer in order, so it comes after any acknowledgement.
    pub(super) async fn state(&mut self) -> Result<Vec<u8>, RemoteError> {
        self.ask_for_state().await?;
        self.expect(|it| if let Message::Step2(state) = it { Some(state.to_vec()) } else { None })
            .await
    }
}
