//! Text and numbers as the page spells them.

use std::fmt::{self, Write};
use std::time::Duration;

/// Text that stays text in an element, a quoted attribute or SVG. A character that would hide or
/// reorder others is shown as its escape.
pub(super) struct Escaped<'a>(pub &'a str);

fn is_active(c: char) -> bool {
    c.is_control() && !matches!(c, '\t' | '\n')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (text, mut written) = (self.0, 0);
        for (at, c) in text.char_indices() {
            let is_markup = match c {
                '&' | '<' | '>' | '"' | '\'' => true,
                // Doubled, these start a CI runner's commands, and the page may go to its log.
                ':' | '#' => text[..at].ends_with(c),
                _ => false,
            };
            if is_markup || is_active(c) {
                f.write_str(&text[written..at])?;
                written = at + c.len_utf8();
                if is_markup {
                    write!(f, "&#{};", u32::from(c))?;
                } else if !text[at..].starts_with("\r\n") {
                    c.escape_default().try_for_each(|c| f.write_char(c))?;
                }
            }
        }
        f.write_str(&text[written..])
    }
}

pub(super) fn duration(time: Duration) -> String {
    match time.as_secs() {
        0 if time.as_millis() == 0 => "<1 ms".to_owned(),
        0 => format!("{} ms", time.as_millis()),
        1..60 => format!("{:.1} s", time.as_secs_f64()),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// Such as `12,345`.
pub(super) fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_markup_commands_and_active_characters() {
        assert_eq!(
            Escaped("<a b=\"c\">&'\u{1b}\u{202e}é\r\n::d ##[e]\r").to_string(),
            "&#60;a b=&#34;c&#34;&#62;&#38;&#39;\\u{1b}\\u{202e}é\n:&#58;d #&#35;[e]\\r"
        );
    }

    #[test]
    fn spells_numbers() {
        let times = [0, 12, 1500, 61_000, 3_720_000].map(|ms| duration(Duration::from_millis(ms)));
        assert_eq!(times, ["<1 ms", "12 ms", "1.5 s", "1 min 1 s", "1 h 2 min"]);
        assert_eq!([999, 1_002_003].map(grouped), ["999", "1,002,003"]);
    }
}
