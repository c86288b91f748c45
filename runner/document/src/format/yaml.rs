//! Which texts need quotes for readers of YAML 1.1, such as PyYAML and Ruby's Psych. Our own reader
//! follows YAML 1.2, in which far fewer do.

use std::sync::LazyLock;

use regex::Regex;

const DATE: &str = r"-?[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}";

static OTHER_TYPES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        r"(?xi-u) ^(?:
            y | n | yes | no | on | off | true | false | null | ~ | << | =
            | [-+]? \.(?:inf|nan)
            | [-+]? 0[box][0-9a-f_,]+
            | [-+]? [0-9][0-9_,]* (?::[0-5]?[0-9])* (?:\.[0-9_]*)? (?:e[-+]?[0-9]+)?
            | [-+]? \.[0-9_]+ (?:e[-+]?[0-9]+)?
            | {DATE} (?: (?:t|\s+) [0-9]{{1,2}}:[0-9]{{1,2}}:[0-9]{{1,2}} [-+:.0-9z\s]* )?
        )$"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

static STARTS_WITH_DATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("^{DATE}")).expect("the pattern is valid"));

/// Whether a text without quotes would be a number, a date, a boolean, null or a Ruby symbol.
pub(super) fn is_another_type(text: &str) -> bool {
    text.starts_with(':') || OTHER_TYPES.is_match(text)
}

/// Whether a date takes the place of one that has no quotes, and so stays a date to its readers.
pub(super) fn is_date_for_date(text: &str, old: &str) -> bool {
    STARTS_WITH_DATE.is_match(text) && STARTS_WITH_DATE.is_match(old)
}

/// Whether a text needs quotes between brackets or braces.
pub(super) fn ends_early_in_flow(text: &str) -> bool {
    text.contains([',', '[', ']', '{', '}', '?', ':'])
}

/// Characters that those readers refuse, or take for a line end.
pub(super) fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A text in double quotes, which TOML reads too.
pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    for c in serde_json::json!(text).to_string().chars() {
        if needs_escape(c) {
            quoted.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            quoted.push(c);
        }
    }
    quoted
}
