//! The `heading_order` requirement.

use docmuster_document::input::{Field, Table};
use docmuster_document::model::{HeadingMatcher, HeadingText, Place, folded};
use docmuster_document::names::{named, quoted};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::read::read_each;
use super::{Findings, Rule};

named! {
    enum By {
        Version = "version",
        Date = "date",
        Text = "text",
    }
}

pub(crate) struct HeadingOrder {
    level: Option<usize>,
    pattern: Option<HeadingMatcher>,
    by: By,
    descending: bool,
    /// No two may be equal.
    strict: bool,
}

#[derive(PartialEq, PartialOrd)]
enum Key {
    Version(u64, u64, u64, semver::Prerelease),
    Text(String),
}

impl HeadingOrder {
    pub(crate) fn read(table: &mut Table<'_>) -> Option<Self> {
        let by = table.get("by").and_then(Field::choice).unwrap_or(By::Text);
        let descending = table.flag("descending", false);
        let strict = table.flag("strict", false);
        let each = read_each(table)?;
        Some(Self { level: each.level, pattern: each.pattern, by, descending, strict })
    }

    /// The first group that took part in the match, or else the whole match.
    fn captured<'a>(&self, heading: &'a str) -> Option<&'a str> {
        let Some(HeadingMatcher::Pattern(pattern)) = &self.pattern else { return Some(heading) };
        pattern.captured(heading)
    }

    fn key(&self, text: &str) -> Option<Key> {
        let text = &*folded(text);
        match self.by {
            By::Text => Some(Key::Text(
                text.to_lowercase().nfd().filter(|&c| !is_combining_mark(c)).collect(),
            )),
            By::Date => humantime::parse_rfc3339(&format!("{}T00:00:00Z", leap_twin(text)?))
                .ok()
                .map(|_| Key::Text(text.to_owned())),
            By::Version => version(text),
        }
    }
}

/// The same day in a year that has the same calendar and that a clock can show.
fn leap_twin(date: &str) -> Option<String> {
    let (year, rest) = date.split_at_checked(4)?;
    Some(format!("{}{rest}", 2000 + year.parse::<u32>().ok()? % 400))
}

/// A semantic version, which may start with `v` and leave out its last numbers.
fn version(text: &str) -> Option<Key> {
    let text = text.trim_start_matches(['v', 'V']).split('+').next()?;
    let (numbers, pre) = text.split_once('-').unwrap_or((text, ""));
    let numbers: Vec<u64> =
        numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
    (numbers.len() <= 3).then_some(Key::Version(number(0), number(1), number(2), pre.parse().ok()?))
}

impl Rule for HeadingOrder {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let mut previous: Option<(Key, String)> = None;
        for (index, heading) in place
            .headings()
            .filter(|(_, heading)| self.level.is_none_or(|level| heading.level() == Some(level)))
        {
            let title = HeadingText::of(heading).plain;
            let Some(text) = self.captured(&title) else { continue };
            let path = place.child_path(index);
            let Some(key) = self.key(text) else {
                let example = if self.by == By::Date { "2027-01-31" } else { "1.4.0" };
                let message = format!("{} is not a {} such as {example}", quoted(text), self.by);
                findings.at_block(&path, message).compared(example, text);
                continue;
            };
            if self.strict && previous.as_ref().is_some_and(|(above, _)| *above == key) {
                findings
                    .at_block(&path, format!("{} is there more than once", quoted(text)))
                    .compared(1, 2);
            }
            if let Some((_, above)) = previous
                .filter(|(above, _)| if self.descending { *above < key } else { *above > key })
            {
                let order = if self.descending { "descending" } else { "ascending" };
                let finding =
                    findings.at_block(&path, format!("{} is out of {order} order", quoted(text)));
                finding
                    .detail(&format!(": it belongs before {}", quoted(&above)))
                    .compared(order, [&above, text].as_slice());
            }
            previous = Some((key, text.to_owned()));
        }
    }
}
