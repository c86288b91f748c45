//! The `sections` requirement: which headings a document has, and in what order.

mod assign;

use docmuster_document::input::{Field, Table};
use docmuster_document::model::{HeadingMatcher, HeadingText, Place};
use docmuster_document::names;
use docmuster_document::names::quoted;
use docmuster_document::targeting::read_pattern;
use serde_json::Value;

use super::{Findings, Rule};

pub(crate) struct Sections {
    entries: Vec<Entry>,
    level: Option<usize>,
    ordered: bool,
    extra: bool,
}

struct Entry {
    /// One pattern, or alternative titles.
    matchers: Vec<HeadingMatcher>,
    optional: bool,
    repeat: bool,
    /// Its pattern matches any heading, so a match says nothing about where a heading belongs.
    catch_all: bool,
}

struct Heading {
    /// Among its parent's children.
    index: usize,
    level: usize,
    text: HeadingText,
    /// The entries that it could stand for.
    fits: Vec<usize>,
}

impl Sections {
    pub(crate) fn read(table: &mut Table<'_>) -> Option<Self> {
        let entries = table.need("headings").and_then(|field| field.some(Entry::read));
        let level = table.get("level").and_then(|field| field.number(1, 6));
        let (ordered, extra) = (table.flag("ordered", true), table.flag("extra", true));
        Some(Self { entries: entries?, level, ordered, extra })
    }

    /// A heading that an entry names belongs to that entry, so no pattern can swallow it.
    fn fitting(&self, text: &HeadingText) -> Vec<usize> {
        let fitting = |titled: bool| {
            let fits = |&index: &usize| {
                self.entries[index].is_titled() == titled && self.entries[index].matches(text)
            };
            (0..self.entries.len()).filter(fits).collect::<Vec<_>>()
        };
        Some(fitting(true)).filter(|titled| !titled.is_empty()).unwrap_or_else(|| fitting(false))
    }
}

impl Entry {
    fn read(field: Field<'_>) -> Option<Self> {
        let title = |field: Field<'_>| field.filled().map(HeadingMatcher::title);
        if !field.is_table() {
            return Some(Self {
                matchers: vec![title(field)?],
                optional: false,
                repeat: false,
                catch_all: false,
            });
        }
        field.table(|table| {
            let (optional, repeat) = (table.flag("optional", false), table.flag("repeat", false));
            let matchers = match (table.get("title"), table.get("pattern")) {
                (Some(titles), None) => titles.one_or_more(title)?,
                (None, Some(pattern)) => vec![read_pattern(pattern, HeadingMatcher::pattern)?],
                (None, None) if table.has_slip_for(&["title", "pattern"]) => return None,
                _ => {
                    return field.reject(
                        "a heading needs either `title` or `pattern`",
                        "give one of the two",
                    );
                }
            };
            let catch_all = ["\u{e000}", "\u{e000} 0 a"]
                .iter()
                .all(|text| matchers[0].matches(&HeadingText::new(text)));
            Some(Self { matchers, optional, repeat, catch_all })
        })
    }

    fn is_titled(&self) -> bool {
        self.titles().next().is_some()
    }

    fn titles(&self) -> impl Iterator<Item = &str> {
        self.matchers.iter().filter_map(HeadingMatcher::as_title)
    }

    fn matches(&self, text: &HeadingText) -> bool {
        self.matchers.iter().any(|matcher| matcher.matches(text))
    }

    fn describe(&self) -> String {
        self.matchers.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
    }

    fn expected(&self) -> Value {
        serde_json::json!(self.matchers[0])
    }
}

impl Rule for Sections {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let all = place.headings().map(|(index, node)| {
            let (level, text) = (node.level().unwrap_or(1), HeadingText::of(node));
            Heading { index, level, fits: self.fitting(&text), text }
        });
        let (headings, other_levels): (Vec<_>, Vec<_>) =
            all.partition(|heading| self.level.is_none_or(|level| level == heading.level));
        let assign = if self.ordered { assign::in_order } else { assign::in_any_order };
        let assigned = assign(&self.entries, &headings);
        Review {
            rule: self,
            place,
            headings: &headings,
            other_levels: &other_levels,
            assigned: &assigned,
        }
        .report(findings);
    }
}

/// Explains what an assignment of headings to entries left over.
struct Review<'a> {
    rule: &'a Sections,
    place: &'a Place<'a>,
    headings: &'a [Heading],
    other_levels: &'a [Heading],
    /// For each heading, its entry.
    assigned: &'a [Option<usize>],
}

impl Review<'_> {
    fn report(&self, findings: &mut Findings<'_>) {
        let entries = &self.rule.entries;
        let mut seen = vec![false; entries.len()];
        self.assigned.iter().flatten().for_each(|&entry| seen[entry] = true);
        let mut strangers = Vec::new();
        for (heading, _) in
            self.headings.iter().zip(self.assigned).filter(|(_, entry)| entry.is_none())
        {
            let claims = |&entry: &usize| {
                !entries[entry].catch_all
                    || !seen[entry] && !entries[entry].optional
                    || !self.rule.extra && entries[entry].repeat
            };
            let Some(first) = heading.fits.iter().copied().find(claims) else {
                strangers.push(heading);
                continue;
            };
            let title = quoted(&heading.text.plain);
            let free =
                heading.fits.iter().copied().find(|&entry| !seen[entry] || entries[entry].repeat);
            let message = match free {
                Some(_) => format!("the heading {title} is out of place"),
                None if entries[first].is_titled() => {
                    format!("the heading {title} is there more than once")
                }
                None => format!(
                    "{title} is one more heading {}; only one may be",
                    entries[first].describe()
                ),
            };
            let entry = free.unwrap_or(first);
            seen[entry] = true;
            let detail = free.map(|entry| format!(": it belongs {}", self.position_of(entry)));
            self.at(heading, message, findings)
                .detail(&detail.unwrap_or_default())
                .compared(entries[entry].expected(), &*heading.text.plain);
        }
        for entry in (0..entries.len()).filter(|&entry| !seen[entry] && !entries[entry].optional) {
            self.report_missing(entry, &mut strangers, findings);
        }
        for heading in strangers.into_iter().filter(|_| !self.rule.extra) {
            let title = &heading.text.plain;
            let near = names::nearest(title, entries.iter().flat_map(Entry::titles));
            let hint =
                near.map(|near| format!("; did you mean {}?", quoted(near))).unwrap_or_default();
            let message = format!("the heading {} is not one of those allowed", quoted(title));
            self.at(heading, message, findings).detail(&hint).compared(Value::Null, &**title);
        }
    }

    /// A stranger that is a slip for the missing heading is taken out, so that it is reported once.
    fn report_missing(
        &self,
        index: usize,
        strangers: &mut Vec<&Heading>,
        findings: &mut Findings<'_>,
    ) {
        let entry = &self.rule.entries[index];
        let slip = entry.titles().find_map(|title| {
            let near = names::nearest(title, strangers.iter().map(|heading| &*heading.text.plain))?;
            Some((title, strangers.iter().position(|heading| heading.text.plain == near)?))
        });
        let at_other_level = self
            .other_levels
            .iter()
            .find(|heading| entry.is_titled() && heading.fits.contains(&index));
        let (heading, message) = match (slip, at_other_level, self.rule.level) {
            (Some((title, at)), ..) => {
                let heading = strangers.remove(at);
                (
                    heading,
                    format!(
                        "{}: did you mean {title}? That heading is missing",
                        heading.text.plain
                    ),
                )
            }
            (None, Some(heading), Some(level)) => {
                let title = quoted(&heading.text.plain);
                (
                    heading,
                    format!(
                        "the heading {title} has level {}, expected level {level}",
                        heading.level
                    ),
                )
            }
            _ => {
                let message = format!("the heading {} is missing", entry.describe());
                let next = self
                    .assigned
                    .iter()
                    .position(|&other| other > Some(index))
                    .filter(|_| self.rule.ordered);
                let finding = match next {
                    Some(next) => self
                        .at(&self.headings[next], message, findings)
                        .detail("; it belongs above this one"),
                    None => findings.at_place(self.place, message),
                };
                return finding.compared(entry.expected(), Value::Null);
            }
        };
        self.at(heading, message, findings).compared(entry.expected(), &*heading.text.plain);
    }

    fn position_of(&self, entry: usize) -> String {
        let placed = || {
            self.headings
                .iter()
                .zip(self.assigned)
                .filter_map(|(heading, other)| Some((heading, (*other)?)))
        };
        match (placed().rfind(|&(_, other)| other <= entry), placed().next()) {
            (Some((heading, _)), _) => format!("after {}", quoted(&heading.text.plain)),
            (None, Some((heading, _))) => format!("before {}", quoted(&heading.text.plain)),
            (None, None) => "first".to_owned(),
        }
    }

    fn at<'f>(
        &self,
        heading: &Heading,
        message: String,
        findings: &'f mut Findings<'_>,
    ) -> super::findings::Added<'f> {
        findings.at_block(&self.place.child_path(heading.index), message)
    }
}
