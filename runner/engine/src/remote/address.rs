//! Where a remote document is, and the token that opens it.

use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::RemoteError;
use crate::secrets::Secrets;

/// It names the token's variable and never holds the token, so it can be stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Address {
    /// With no trailing slash.
    url: String,
    pub name: String,
    token_env: Option<String>,
}

impl Address {
    /// The error says what is wrong with the URL, without repeating it.
    pub fn new(url: &str, name: &str, token_env: Option<String>) -> Result<Self, &'static str> {
        let url = Url::parse(url).map_err(|_| "`url` is not a URL")?;
        if !matches!(url.scheme(), "http" | "https" | "ws" | "wss") {
            return Err("`url` does not start with http://, https://, ws:// or wss://");
        }
        let has_user = !url.username().is_empty() || url.password().is_some();
        if has_user || url.query().is_some() || url.fragment().is_some() {
            return Err("`url` has a user, a query or a fragment");
        }
        let url = url.as_str().trim_end_matches('/').to_owned();
        Ok(Self { url, name: name.to_owned(), token_env })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn is_websocket(&self) -> bool {
        self.url.starts_with("ws")
    }

    /// Equal for two addresses of one document. Host aliases count as different servers.
    pub fn key(&self) -> String {
        format!("{} {}", self.url, self.name)
    }

    pub(super) fn token(&self) -> Result<Option<String>, RemoteError> {
        let read = |variable: &String| {
            let token = std::env::var(variable).map(|token| token.trim().to_owned()).ok();
            let is_usable = |token: &String| !token.is_empty() && !token.contains(char::is_control);
            token.filter(is_usable).ok_or_else(|| RemoteError::NoToken(variable.clone()))
        };
        self.token_env.as_ref().map(read).transpose()
    }

    /// What a server said, fit for a report even if it repeats the token.
    pub(super) fn quote(&self, said: &str) -> String {
        const LONGEST: usize = 2000;
        let said = Secrets::from_environment(self.token_env.as_deref()).hide(said);
        said[..said.floor_char_boundary(LONGEST)].to_owned()
    }
}
