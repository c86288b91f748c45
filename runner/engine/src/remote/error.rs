use std::error::Error;
use std::time::Duration;

use docmuster_document::format::ReadError;

use crate::protocol::Reason;

/// No message names an address or a port, since they end up in reports.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RemoteError {
    /// The request has not left.
    #[error("the server cannot be reached: {0}")]
    Unreachable(String),
    /// The request may have been carried out.
    #[error("the server gave no answer: {0}")]
    Unanswered(String),
    #[error("the server takes no more requests for now")]
    Throttled(Option<Duration>),
    #[error("the variable `{0}`, which `token_env` names, holds no token")]
    NoToken(String),
    #[error("the server refuses the token; name a variable that holds a valid one in `token_env`")]
    Token,
    #[error("the server does not allow it: {0}")]
    Forbidden(String),
    #[error("the server has no such document; check its `name`: {0}")]
    NoDocument(String),
    #[error("the server refuses the request: {0}")]
    BadRequest(String),
    #[error("the server redirects, which is never followed; give the final address as `url`")]
    Redirected,
    #[error("the server's answer cannot be used: {0}")]
    Garbled(String),
    #[error("the server has lost the history that the document had when the run began")]
    Replaced,
    #[error("the document's schema has changed since the run began; run it again")]
    SchemaChanged,
    #[error("its `scope` cannot be found: {0}")]
    Scope(String),
    #[error("its edits cannot be undone without harm to other work: {0}")]
    Entangled(String),
    #[error("its edits cannot be proposed on the document as it is now: {0}")]
    NotProposed(String),
    #[error(
        "only a docmuster server keeps what is needed to undo a mission once its run has ended"
    )]
    NoHistory,
    #[error(
        "it is not known whether its last edit was made, so its edits were kept; look at the document ({0})"
    )]
    UnknownReceipt(Box<Self>),
}

impl RemoteError {
    pub fn reason(&self) -> Reason {
        match self {
            Self::SchemaChanged => Reason::SchemaChanged,
            Self::UnknownReceipt(_) => Reason::UnknownReceipt,
            Self::Scope(_) => Reason::VerificationFailed,
            _ => Reason::UnreadableDocument,
        }
    }

    /// Whether trying again in a moment may help.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Unanswered(_) | Self::Throttled(_))
    }

    /// Whether the same work can be done later, once the server is back or the token is right.
    pub fn is_outage(&self) -> bool {
        self.may_pass() || matches!(self, Self::NoToken(_) | Self::Token)
    }

    pub(super) fn garbled(cause: impl ToString) -> Self {
        Self::Garbled(cause.to_string())
    }

    pub(super) fn timed_out() -> Self {
        Self::Unanswered("it took too long".to_owned())
    }
}

impl From<RemoteError> for ReadError {
    fn from(error: RemoteError) -> Self {
        Self::Unavailable(error.into())
    }
}

/// What went wrong with a connection. The libraries' own messages hold the URL.
pub(super) fn network_cause(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    match causes.filter_map(|cause| cause.downcast_ref::<std::io::Error>()).last() {
        Some(io) if io.raw_os_error().is_some() => io.kind().to_string(),
        Some(io) => io.to_string(),
        None => "the connection ended".to_owned(),
    }
}
