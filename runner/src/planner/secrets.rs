//! Keeps keys out of all that a planner says.

use std::cmp::Reverse;
use std::sync::Arc;

use serde_json::Value;

/// The variables in which the providers' own programs look for a key.
pub const KEY_VARIABLES: [&str; 5] = [
    "OPENAI_API_KEY",
    "CODEX_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
];
pub const OPENAI_ADDRESS: &str = "OPENAI_BASE_URL";
pub const ANTHROPIC_ADDRESS: &str = "ANTHROPIC_BASE_URL";
/// How many bytes of a planner's output a person is shown.
pub const TAIL: usize = 2048;
/// Local servers take stand-ins such as "none" or "ollama", which are also words of documents.
const SHORTEST_KEY: usize = 8;
/// Without a digit, a shorter one may be a stand-in too, such as "lm-studio" or "not-needed".
const LONGEST_STAND_IN: usize = 19;

/// Every key that a run may know of, the longest first, since one may hold another.
#[derive(Clone, Default)]
pub struct Secrets(Arc<[String]>);

impl Secrets {
    /// The providers' own variables, and those that bots name.
    pub fn from_environment<'a>(named: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(
            KEY_VARIABLES.into_iter().chain(named).filter_map(|name| std::env::var(name).ok()),
        )
    }

    fn new(keys: impl Iterator<Item = String>) -> Self {
        let spellings = |key: String| {
            let json = Value::from(key.trim()).to_string();
            [key.trim().to_owned(), json[1..json.len() - 1].to_owned()]
        };
        let mut keys: Vec<_> =
            keys.filter(|key| key.trim().len() >= SHORTEST_KEY).flat_map(spellings).collect();
        keys.sort_by_key(|key| Reverse(key.len()));
        Self(keys.into())
    }

    /// Those that cannot be words of a document.
    pub fn unmistakable(&self) -> Self {
        let is_key = |key: &&String| {
            key.len() > LONGEST_STAND_IN || key.bytes().any(|byte| byte.is_ascii_digit())
        };
        Self(self.0.iter().filter(is_key).cloned().collect())
    }

    pub fn are_in_json(&self, value: &impl serde::Serialize) -> bool {
        !self.0.is_empty() && serde_json::to_string(value).is_ok_and(|json| self.are_in(&json))
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|key| text.contains(key))
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, key| text.replace(key, "[key]"))
    }

    /// The end of some output, as text for a person. It never starts within a key.
    pub fn tail(&self, output: &[u8]) -> String {
        // JSON can spell a key with escapes, which writing it anew takes out.
        let json = serde_json::from_slice::<Value>(output).map(|json| json.to_string());
        let text = json.unwrap_or_else(|_| String::from_utf8_lossy(output).into_owned());
        let cut = text.ceil_char_boundary(text.len().saturating_sub(TAIL));
        let places = self.0.iter().flat_map(|key| text.match_indices(key));
        let begun = places.filter(|&(at, _)| at < cut).map(|(at, key)| at + key.len());
        self.hide(text[begun.fold(cut, usize::max)..].trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets() -> Secrets {
        Secrets::new(["sk/0123456789\n", "none"].map(str::to_owned).into_iter())
    }

    #[test]
    fn hides_escaped_keys_and_spares_stand_ins() {
        assert_eq!(secrets().tail(br#"["sk\/\u0030123456789", "none"]"#), r#"["[key]","none"]"#);
    }

    #[test]
    fn a_tail_has_no_end_of_a_key() {
        let rest = ".".repeat(TAIL - 5);
        assert_eq!(secrets().tail(format!("sk/0123456789{rest}").as_bytes()), rest);
    }
}
