//! Keeps keys, tokens and passwords out of all that a planner or a server says.

mod addresses;
mod environment;
mod names;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use serde_json::Value;

/// The variables in which the providers' own programs look for a key.
pub(crate) const KEY_VARIABLES: [&str; 5] = [
    "OPENAI_API_KEY",
    "CODEX_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
];
pub(crate) const OPENAI_ADDRESS: &str = "OPENAI_BASE_URL";
pub(crate) const ANTHROPIC_ADDRESS: &str = "ANTHROPIC_BASE_URL";
/// How many bytes of a planner's output a person is shown.
pub(crate) const TAIL: usize = 2048;
/// Local servers take stand-ins such as "none" or "ollama", which are also words of documents.
const SHORTEST_KEY: usize = 8;
/// Without a digit, a shorter one may be a stand-in too, such as "lm-studio" or "not-needed".
const LONGEST_STAND_IN: usize = 19;
/// A secret that was cut, wrapped or escaped is recognised by any piece of this many bytes.
const LONG_PIECE: usize = 16;
/// The same for a piece that cannot be a word.
const SHORT_PIECE: usize = 8;
/// Output that ends with this many bytes of a secret's start was cut off within it.
const SHORTEST_START: usize = 4;

/// How sure it is that a value is a secret. All three are hidden in output and messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    /// It may also be a word or an id that belongs in a document.
    Possible,
    /// A planner may not bring it into a document.
    Sure,
    /// The key of a model or a server, which no edit may even repeat.
    Key,
}

#[derive(Clone, Debug, PartialEq)]
struct Secret {
    text: String,
    certainty: Certainty,
}

/// Every secret that a run may know of.
#[derive(Clone, Default)]
pub struct Secrets {
    whole: Arc<[Secret]>,
    pieces: Arc<HashSet<Box<[u8]>>>,
}

fn cannot_be_a_word(text: &str) -> bool {
    text.len() > LONGEST_STAND_IN
        || text.len() >= SHORTEST_KEY && text.bytes().any(|byte| byte.is_ascii_digit())
}

fn has_letter_and_digit(bytes: &[u8]) -> bool {
    bytes.iter().any(u8::is_ascii_alphabetic) && bytes.iter().any(u8::is_ascii_digit)
}

/// Capitals start words, so several of them within a short piece are a sign of chance.
fn looks_random(piece: &[u8]) -> bool {
    let turns =
        piece.windows(2).filter(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    has_letter_and_digit(piece) || turns.count() > 1
}

impl Secrets {
    /// The keys in the providers' own variables and in those that are `named`, and whatever else in
    /// the environment looks like a secret, since a program inherits all of it.
    pub fn from_environment<'a>(named: impl IntoIterator<Item = &'a str>) -> Self {
        let keys = KEY_VARIABLES.into_iter().chain(named).filter_map(|it| std::env::var(it).ok());
        let mut secrets: Vec<Secret> = keys.filter_map(|key| Secret::key(&key)).collect();
        for (name, value) in std::env::vars_os() {
            secrets
                .extend(environment::secrets_in(&name.to_string_lossy(), &value.to_string_lossy()));
        }
        Self::new(secrets)
    }

    /// Also those that a command line sets, as `env TOKEN=… bot` and `bot --token …` do.
    #[must_use]
    pub fn with_command(&self, words: &[&str]) -> Self {
        Self::new([self.whole.to_vec(), environment::secrets_in_command(words)].concat())
    }

    fn new(mut secrets: Vec<Secret>) -> Self {
        let escaped: Vec<Secret> = secrets.iter().filter_map(Secret::as_in_json).collect();
        secrets.extend(escaped);
        let mut pieces = HashSet::default();
        for bytes in secrets.iter().map(|secret| secret.text.as_bytes()) {
            let short = bytes.windows(SHORT_PIECE).filter(|piece| looks_random(piece));
            pieces.extend(bytes.windows(LONG_PIECE).chain(short).map(Box::from));
        }
        Self { whole: secrets.into(), pieces: pieces.into() }
    }

    /// The keys that cannot be words of a document.
    pub fn unmistakable(&self) -> Self {
        let is_kept = |it: &&Secret| it.certainty == Certainty::Key && cannot_be_a_word(&it.text);
        Self::new(self.whole.iter().filter(is_kept).cloned().collect())
    }

    /// Whether any of them is in the value, written as JSON.
    pub fn are_in_json(&self, value: &impl serde::Serialize) -> bool {
        let holds_one = |json: String| self.whole.iter().any(|secret| json.contains(&secret.text));
        !self.whole.is_empty() && serde_json::to_string(value).is_ok_and(holds_one)
    }

    /// Whether a planner's `answer` has a key, or another secret that it was not `told`.
    pub(crate) fn leak_into(
        &self,
        answer: &impl serde::Serialize,
        told: &impl serde::Serialize,
    ) -> bool {
        let sure = || self.whole.iter().filter(|secret| secret.certainty >= Certainty::Sure);
        if sure().next().is_none() {
            return false;
        }
        let answer = serde_json::to_string(answer).unwrap_or_default();
        let was_told = |text| serde_json::to_string(told).is_ok_and(|told| told.contains(text));
        sure().any(|Secret { text, certainty }| {
            answer.contains(text) && (*certainty == Certainty::Key || !was_told(text))
        })
    }

    /// The text with `[key]` in place of each secret, and of each piece of one.
    pub fn hide(&self, text: &str) -> String {
        blanked(text, self.places_in(text), 0)
    }

    /// The end of some output, as text for a person. It neither starts nor ends within a secret.
    pub fn tail(&self, output: &[u8]) -> String {
        // JSON can spell a key with escapes, which writing it anew takes out.
        let json = serde_json::from_slice::<Value>(output).map(|json| json.to_string());
        let whole = json.unwrap_or_else(|_| String::from_utf8_lossy(output).into_owned());
        let start_of_last =
            |text: &str, bytes| text.ceil_char_boundary(text.len().saturating_sub(bytes));
        let text = whole[start_of_last(&whole, 2 * TAIL)..].trim_end();
        let mut places = self.places_in(text);
        places.extend(self.unfinished_in(text));
        blanked(text, places, start_of_last(text, TAIL))
    }

    /// They may overlap, and start or end within a character.
    fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = addresses::credentials_in(text);
        for secret in self.whole.iter() {
            places.extend(text.match_indices(&secret.text).map(|(at, it)| at..at + it.len()));
        }
        for length in [SHORT_PIECE, LONG_PIECE] {
            let pieces = text.as_bytes().windows(length).enumerate();
            let known = pieces.filter(|(_, piece)| self.pieces.contains(*piece));
            places.extend(known.map(|(at, _)| at..at + length));
        }
        places
    }

    /// Where a program was killed, or its output was bounded, in the middle of a secret.
    fn unfinished_in(&self, text: &str) -> Option<Range<usize>> {
        let starts_one = |end: &str| {
            self.whole.iter().any(|it| cannot_be_a_word(&it.text) && it.text.starts_with(end))
        };
        let first = text.len().saturating_sub(LONG_PIECE);
        let last = text.len().checked_sub(SHORTEST_START)?;
        let start = (first..=last).find(|&at| text.get(at..).is_some_and(starts_one))?;
        Some(start..text.len())
    }
}

impl Secret {
    fn key(value: &str) -> Option<Self> {
        let text = value.trim().to_owned();
        (text.len() >= SHORTEST_KEY).then_some(Self { text, certainty: Certainty::Key })
    }

    /// None if JSON spells it the same.
    fn as_in_json(&self) -> Option<Self> {
        let json = Value::from(&*self.text).to_string();
        let text = &json[1..json.len() - 1];
        (text != self.text).then(|| Self { text: text.to_owned(), certainty: self.certainty })
    }
}

/// The text from `start` on, with one `[key]` for each run of places.
fn blanked(text: &str, mut places: Vec<Range<usize>>, start: usize) -> String {
    places.sort_by_key(|place| place.start);
    let mut shown = String::new();
    let mut copied_to = start;
    for place in places {
        let begins = text.floor_char_boundary(place.start);
        if begins > copied_to || begins == start && copied_to == start {
            shown += &text[copied_to..begins];
            shown += "[key]";
        }
        copied_to = copied_to.max(text.ceil_char_boundary(place.end));
    }
    shown + &text[copied_to..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets() -> Secrets {
        let keys = ["sk/0123456789\n", "none", "ünïcödé-päß-42-wörd", "abcdefghijklmnopqrstuvwx"];
        Secrets::new(keys.into_iter().filter_map(Secret::key).collect())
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

    #[test]
    fn a_tail_has_no_start_of_a_key() {
        assert_eq!(secrets().tail(b"got abcdefghij\n"), "got [key]");
        assert_eq!(secrets().tail(b"abc"), "abc");
    }

    #[test]
    fn hides_the_pieces_of_a_key_that_was_cut_or_wrapped() {
        assert_eq!(secrets().hide("sk/012345… is bad"), "[key]… is bad");
        assert_eq!(secrets().hide("…ijklmnopqrstuvwx."), "…[key].");
        assert_eq!(secrets().hide("a päß-42-wö\nb"), "a [key]\nb");
        assert_eq!(secrets().hide("abcdefgh 0123456"), "abcdefgh 0123456");
    }
}
