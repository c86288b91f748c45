//! Bounds the connections, and what each may cost before it has shown a token.

use std::io::{self, ErrorKind, IoSlice};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::extract::connect_info::Connected;
use axum::serve::{IncomingStream, Listener};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, Sleep, sleep};

const MOST_CONNECTIONS: usize = 4096;
/// Without a token: how many bytes a request may have, with all that follows it on a WebSocket.
const MOST_UNTRUSTED: usize = 64 << 10;
/// Without a token: a connection that makes no request for this long is closed.
const PATIENCE: Duration = Duration::from_secs(30);
const FULL: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\n\r\n\
    {\"error\":\"the server has too many connections\",\"kind\":\"busy\"}";

pub(crate) struct Door {
    listener: TcpListener,
    places: Arc<Semaphore>,
    patience: Duration,
}

/// What a connection's requests tell it.
#[derive(Clone, Default)]
pub(crate) struct Standing(Arc<Notes>);

#[derive(Default)]
struct Notes {
    is_trusted: AtomicBool,
    requests: AtomicUsize,
}

pub(crate) struct Connection {
    stream: TcpStream,
    standing: Standing,
    /// The requests so far, and the bytes since the last.
    seen: (usize, usize),
    deadline: Pin<Box<Sleep>>,
    patience: Duration,
    _place: OwnedSemaphorePermit,
}

impl Door {
    pub(crate) fn new(listener: TcpListener) -> Self {
        Self { listener, places: Semaphore::new(MOST_CONNECTIONS).into(), patience: PATIENCE }
    }
}

impl Listener for Door {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.listener).await;
            let Ok(place) = self.places.clone().try_acquire_owned() else {
                // A new socket's buffer takes this much without waiting.
                let _ = stream.into_std().and_then(|mut it| io::Write::write(&mut it, FULL));
                continue;
            };
            let _ = stream.set_nodelay(true);
            let connection = Connection {
                stream,
                standing: Standing::default(),
                seen: (0, 0),
                deadline: Box::pin(sleep(self.patience)),
                patience: self.patience,
                _place: place,
            };
            return (connection, address);
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl Standing {
    pub(crate) fn trust(&self) {
        self.0.is_trusted.store(true, Relaxed);
    }

    /// A health check goes on for days on one connection, and never has a token.
    pub(crate) fn note_request(&self) {
        self.0.requests.fetch_add(1, Relaxed);
    }
}

impl Connected<IncomingStream<'_, Door>> for Standing {
    fn connect_info(stream: IncomingStream<'_, Door>) -> Self {
        stream.io().standing.clone()
    }
}

impl Connection {
    /// Fails once a stranger has had its share. It is woken when the time is up.
    fn check(&mut self, context: &mut Context<'_>) -> io::Result<()> {
        if self.standing.0.is_trusted.load(Relaxed) {
            return Ok(());
        }
        let requests = self.standing.0.requests.load(Relaxed);
        if requests != self.seen.0 {
            self.seen = (requests, 0);
            self.deadline.as_mut().reset(Instant::now() + self.patience);
        }
        if self.deadline.as_mut().poll(context).is_ready() {
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(())
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.check(context)?;
        if self.seen.1 > MOST_UNTRUSTED && !self.standing.0.is_trusted.load(Relaxed) {
            let message = format!("more than {} KiB came before a token", MOST_UNTRUSTED >> 10);
            return Poll::Ready(Err(io::Error::other(message)));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.seen.1 = self.seen.1.saturating_add(buffer.filled().len() - before);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.check(context)?;
        Pin::new(&mut self.stream).poll_write_vectored(context, parts)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn one_too_many_is_told_so_and_a_silent_stranger_gives_up_its_place() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let patience = Duration::from_millis(20);
        let mut door = Door { listener, places: Semaphore::new(1).into(), patience };
        let _silent = TcpStream::connect(address).await.unwrap();
        let (mut first, _) = door.accept().await;
        let next = tokio::spawn(async move { door.accept().await });
        let mut answer = String::new();
        TcpStream::connect(address).await.unwrap().read_to_string(&mut answer).await.unwrap();
        assert!(answer.starts_with("HTTP/1.1 503"), "{answer}");
        assert_eq!(first.read_u8().await.unwrap_err().kind(), ErrorKind::TimedOut);
        drop(first);
        let _third = TcpStream::connect(address).await.unwrap();
        next.await.unwrap();
    }
}
