use docmuster_document::input::Problems;
use docmuster_engine::host::HostError;
use docmuster_engine::store::StoreError;

/// Why a request was not carried out. A stale or invalid edit is an answer, and none of these.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("{0}")]
    BadRequest(String),
    #[error("the token is missing or wrong")]
    NoToken,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("the server has lost the history that the document had")]
    OtherIdentity,
    #[error("{0}")]
    Busy(String),
    #[error("{0}")]
    Outdated(String),
    #[error("the scope cannot be found: {0}")]
    Scope(docmuster_document::model::Miss),
    #[error("there are too many requests; wait a second")]
    TooFast,
    #[error("{0}")]
    Failed(String),
}

/// A [`CallError`] as clients get it.
#[derive(serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Refusal {
    error: String,
    kind: &'static str,
}

impl CallError {
    /// Its HTTP status, and a word for programs.
    pub fn code(&self) -> (u16, &'static str) {
        match self {
            Self::BadRequest(_) => (400, "bad_request"),
            Self::NoToken => (401, "token"),
            Self::Forbidden(_) => (403, "forbidden"),
            Self::NotFound(_) => (404, "not_found"),
            Self::OtherIdentity => (409, "identity"),
            Self::Busy(_) => (409, "busy"),
            Self::Outdated(_) => (409, "outdated"),
            Self::Scope(_) => (422, "scope"),
            Self::TooFast => (429, "rate"),
            Self::Failed(_) => (500, "failed"),
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!(Refusal { error: self.to_string(), kind: self.code().1 })
    }
}

impl From<HostError> for CallError {
    fn from(error: HostError) -> Self {
        match error {
            HostError::Scope(miss) => Self::Scope(miss),
            other => Self::Failed(other.to_string()),
        }
    }
}

impl From<StoreError> for CallError {
    fn from(error: StoreError) -> Self {
        HostError::from(error).into()
    }
}

impl From<Problems> for CallError {
    fn from(problems: Problems) -> Self {
        Self::BadRequest(problems.explained())
    }
}
