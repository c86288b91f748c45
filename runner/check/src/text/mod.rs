//! Requirements on what a document says.

mod search;

use docmuster_document::input::{Field, Table};
use docmuster_document::model::{MarkType, Pattern, Phrase, Place, count_words};
use docmuster_document::names::{counted, quoted};
use docmuster_document::targeting::read_pattern;
use memchr::memmem::Finder;
use search::{MASK, each_text};
use serde_json::Value;

use super::bounds::Bounds;
use super::read::Setting;
use super::{Findings, Rule};

pub(crate) struct ExactText(String);

impl ExactText {
    pub(crate) fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
        let text = table.need("text")?.string()?;
        match &setting.aim {
            Some(aim) if !aim.is_section && aim.types == [setting.schema.top()] => {
                table.field().reject(
                    "`exact_text` aims at the whole document, which is not a text block",
                    "aim at one block with `path`, `node` or `section`",
                )
            }
            _ => Some(Self(text)),
        }
    }
}

impl Rule for ExactText {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (path, block) = match (place.heading, place.children()) {
            (Some(_), [only]) => (place.child_path(place.range.start), &**only),
            _ => (place.path.clone(), place.node),
        };
        let Some(inline) = block.inline() else {
            let message = format!("{} is not one text block", place.name());
            return findings.at_place(place, message).compared(&*self.0, Value::Null);
        };
        let message = match inline.pieces().find_map(|piece| piece.object) {
            Some(object) => {
                format!("expected only text, but the block has an inline `{}`", object.kind)
            }
            None if inline.text() == self.0 => return,
            None => format!("expected {}, found {}", quoted(&self.0), quoted(inline.text())),
        };
        findings.at_block(&path, message).compared(&*self.0, inline.plain());
    }
}

pub(crate) struct Occurrences {
    text: String,
    finder: Finder<'static>,
    bounds: Bounds,
}

impl Occurrences {
    pub(crate) fn read(table: &mut Table<'_>) -> Option<Self> {
        let (text, bounds) =
            (table.need("text").and_then(Field::filled), Bounds::read(table, None));
        Some(Self {
            text: text?.to_owned(),
            finder: Finder::new(text?).into_owned(),
            bounds: bounds?,
        })
    }

    /// Text that differs only in its spelling looks the same, so the cause has to be named.
    fn hint(&self, place: &Place<'_>, exact_count: usize) -> &'static str {
        let phrase = Phrase::new(&self.text);
        let mut count = 0;
        each_text(place, true, |text| count += phrase.find_in(&text.searchable).len());
        if count > exact_count {
            "; it is there with other spaces or quotes, or with its accents encoded differently"
        } else {
            ""
        }
    }
}

impl Rule for Occurrences {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let mut count = 0;
        let mut first_surplus = None;
        each_text(place, true, |text| {
            for range in text.inline().find(&self.finder) {
                if count == self.bounds.max {
                    first_surplus = Some(text.position(range, findings));
                }
                count += 1;
            }
        });
        let Err(missed) = self.bounds.check(count) else { return };
        let text = quoted(&self.text);
        let times = counted(count, "time");
        let message =
            format!("{text} occurs {times} in {}, expected {}", place.name(), missed.wanted);
        let finding = match first_surplus {
            Some(position) => position.report(findings, message),
            None => findings.at_place(place, message).detail(self.hint(place, count)),
        };
        finding.missed(&format!("of {text} in {}", place.name()), &missed);
    }
}

pub(crate) struct Matches {
    pattern: Pattern,
    bounds: Bounds,
    code: bool,
}

impl Matches {
    pub(crate) fn read(table: &mut Table<'_>) -> Option<Self> {
        let pattern = table.need("pattern").and_then(|field| read_pattern(field, Pattern::by_line));
        let (code, bounds) = (table.flag("code", false), Bounds::read(table, Some(Bounds::SOME)));
        Some(Self { pattern: pattern?, bounds: bounds?, code })
    }
}

impl Rule for Matches {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let pattern = &self.pattern;
        let max = self.bounds.max;
        let mut count = 0;
        each_text(place, self.code, |text| {
            for range in pattern.find_in(&text.searchable, text.is_code()) {
                if text.searchable[range.clone()].chars().all(|c| c == MASK) {
                    continue;
                }
                count += 1;
                if count <= max {
                    continue;
                }
                let matched = text.words(range.clone());
                let allowed = match max {
                    0 => "is not allowed".to_owned(),
                    _ => format!("may match only {}", counted(max, "time")),
                };
                let message = format!("{} matches /{pattern}/, which {allowed}", quoted(&matched));
                // Where some are allowed, which ones are too many depends on their order.
                let identity = match max {
                    0 => {
                        let with_tags = text.words_with_tags(pattern, range.start);
                        format!("{} matches", quoted(with_tags.as_ref().unwrap_or(&matched)))
                    }
                    _ => format!("too many matches in {}", place.name()),
                };
                let position = text.position(range, findings);
                position.report(findings, message).known_as(identity).compared(max, matched);
            }
        });
        if let Err(missed) = self.bounds.check(count.min(max)) {
            let (name, times) = (place.name(), counted(count, "time"));
            let message =
                format!("/{pattern}/ matches {times} in {name}, expected {}", missed.wanted);
            findings.at_place(place, message).missed(&format!("matches in {name}"), &missed);
        }
    }
}

pub(crate) struct WordCount {
    bounds: Bounds,
    code: bool,
}

impl WordCount {
    pub(crate) fn read(table: &mut Table<'_>) -> Option<Self> {
        Some(Self { code: table.flag("code", true), bounds: Bounds::read(table, None)? })
    }
}

impl Rule for WordCount {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let mut count = 0;
        each_text(place, self.code, |text| count += count_words(&text.searchable));
        if let Err(missed) = self.bounds.check(count) {
            let message = format!(
                "{} has {}, expected {}",
                place.name(),
                counted(count, "word"),
                missed.wanted
            );
            findings
                .at_place(place, message)
                .missed(&format!("words in {}", place.name()), &missed);
        }
    }
}

pub(crate) struct Marked {
    text: String,
    phrase: Phrase,
    mark: MarkType,
}

impl Marked {
    pub(crate) fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
        let (text, mark) = (table.need("text").and_then(Field::filled), table.need("mark"));
        let (name, known) = (mark?.text()?, setting.schema.mark_types());
        let mark = known
            .clone()
            .find(|kind| kind.name() == name)
            .or_else(|| mark?.unknown("mark", known.map(MarkType::name)));
        Some(Self { text: text?.to_owned(), phrase: Phrase::new(text?), mark: mark? })
    }
}

impl Rule for Marked {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let wanted = quoted(&self.text);
        let mark = self.mark;
        let mut occurs = false;
        each_text(place, true, |text| {
            for range in self.phrase.find_in(&text.searchable) {
                occurs = true;
                let mut pieces = text.inline().pieces_in(range.clone());
                let has_mark = mark == MarkType::Code && text.is_code()
                    || pieces.all(|piece| {
                        piece.marks.has(mark) || piece.is_hard_break() || piece.text == "\n"
                    });
                if !has_mark {
                    let message = format!("{wanted} does not have the mark `{mark}`");
                    let position = text.position(range, findings);
                    position.report(findings, message).compared(mark.name(), Value::Null);
                }
            }
        });
        if !occurs {
            let message = format!("{wanted} does not occur in {}", place.name());
            findings.at_place(place, message).compared(1, 0);
        }
    }
}
