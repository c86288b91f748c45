//! Requirements on what a document says.

use std::borrow::Cow;

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::bounds::Bounds;
use super::read::Setting;
use super::{Findings, Rule};
use crate::input::{Field, Table};
use crate::model::{Inline, MarkType, NodeType, OBJECT, Piece, Place, TextMatch};
use crate::names::{counted, quoted};
use crate::protocol::read_pattern;

pub struct ExactText(String);

impl ExactText {
    pub fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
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

pub struct Occurrences {
    text: String,
    finder: Finder<'static>,
    bounds: Bounds,
}

impl Occurrences {
    pub fn read(table: &mut Table<'_>) -> Option<Self> {
        let (text, bounds) =
            (table.need("text").and_then(Field::filled), Bounds::read(table, None));
        Some(Self {
            text: text?.to_owned(),
            finder: Finder::new(text?).into_owned(),
            bounds: bounds?,
        })
    }
}

impl Rule for Occurrences {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let matches = place.find(&self.finder);
        let Err(missed) = self.bounds.check(matches.len()) else { return };
        let (text, times) = (quoted(&self.text), counted(matches.len(), "time"));
        let message =
            format!("{text} occurs {times} in {}, expected {}", place.name(), missed.wanted);
        let finding = match matches.get(self.bounds.max) {
            Some(surplus) => {
                findings.at_text(&surplus.path, surplus.inline, surplus.range.start, message)
            }
            None => findings.at_place(place, message),
        };
        let hint =
            if missed.count < missed.bound { other_form_hint(place, &self.text) } else { "" };
        finding.detail(hint).missed(&format!("of {text} in {}", place.name()), &missed);
    }
}

pub struct Matches {
    pattern: Regex,
    bounds: Bounds,
    code: bool,
}

/// Takes the place of each byte that is not searched, so that offsets and `^` and `$` still hold.
const MASK: u8 = 0;

impl Matches {
    pub fn read(table: &mut Table<'_>) -> Option<Self> {
        let compile = |pattern: &str| RegexBuilder::new(pattern).multi_line(true).build();
        let pattern = table.need("pattern").and_then(|field| read_pattern(field, compile));
        let (code, bounds) = (table.flag("code", false), Bounds::read(table, Some(Bounds::SOME)));
        Some(Self { pattern: pattern?, bounds: bounds?, code })
    }
}

/// A block's text with its objects masked, and its code too unless that is wanted.
fn searchable(inline: &Inline, code: bool) -> Cow<'_, [u8]> {
    let is_masked =
        |piece: &Piece<'_>| piece.object.is_some() || !code && piece.marks.has(MarkType::Code);
    let mut text = Cow::Borrowed(inline.text().as_bytes());
    for piece in inline.pieces().filter(is_masked) {
        text.to_mut()[piece.range()].fill(if piece.is_hard_break() { b'\n' } else { MASK });
    }
    text
}

/// Visits each text block's path, content and searchable text.
fn each_text(place: &Place<'_>, code: bool, mut visit: impl FnMut(&[usize], &Inline, &[u8])) {
    place.walk(|path, node| {
        if let Some(inline) = node.inline().filter(|_| code || node.kind != NodeType::CodeBlock) {
            visit(path, inline, &searchable(inline, code));
        }
    });
}

impl Rule for Matches {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (pattern, max, mut count) = (&self.pattern, self.bounds.max, 0);
        each_text(place, self.code, |path, inline, text| {
            for found in pattern
                .find_iter(text)
                .filter(|found| found.as_bytes().iter().any(|&byte| byte != MASK))
            {
                count += 1;
                if count > max {
                    let text = String::from_utf8_lossy(&inline.text().as_bytes()[found.range()])
                        .replace(OBJECT, "");
                    let allowed = if max == 0 {
                        "is not allowed".to_owned()
                    } else {
                        format!("may match only {}", counted(max, "time"))
                    };
                    let message = format!("{} matches /{pattern}/, which {allowed}", quoted(&text));
                    // Where some are allowed, which ones are too many depends on their order.
                    let identity = match max {
                        0 => format!("{} matches", quoted(&text)),
                        _ => format!("too many matches in {}", place.name()),
                    };
                    findings
                        .at_text(path, inline, found.start(), message)
                        .known_as(identity)
                        .compared(max, text);
                }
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

pub struct WordCount {
    bounds: Bounds,
    code: bool,
}

impl WordCount {
    pub fn read(table: &mut Table<'_>) -> Option<Self> {
        Some(Self { code: table.flag("code", true), bounds: Bounds::read(table, None)? })
    }
}

impl Rule for WordCount {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let mut count = 0;
        each_text(place, self.code, |_, _, text| count += words(text));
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

/// Counts where words start, in a form that the compiler can vectorise.
fn words(bytes: &[u8]) -> usize {
    // The other white space that Unicode has starts with one of these bytes.
    if memchr::memchr3(0xc2, 0xe2, 0xe3, bytes).is_some() {
        let text = String::from_utf8_lossy(bytes);
        return text
            .split(|c: char| c <= ' ' || c.is_whitespace())
            .filter(|word| !word.is_empty())
            .count();
    }
    let after = bytes.get(1..).unwrap_or_default();
    let starts_in = |(before, after): (&[u8], &[u8])| {
        before
            .iter()
            .zip(after)
            .fold(0_u8, |count, (&a, &b)| count + u8::from((a <= b' ') & (b > b' ')))
    };
    bytes.chunks(256).zip(after.chunks(256)).map(|pair| usize::from(starts_in(pair))).sum::<usize>()
        + usize::from(bytes.first() > Some(&b' '))
}

pub struct Marked {
    text: String,
    finder: Finder<'static>,
    mark: MarkType,
}

impl Marked {
    pub fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
        let (text, mark) = (table.need("text").and_then(Field::filled), table.need("mark"));
        let (name, known) = (mark?.text()?, setting.schema.mark_types());
        let mark = known
            .clone()
            .find(|kind| kind.name() == name)
            .or_else(|| mark?.unknown("mark", known.map(MarkType::name)));
        Some(Self { text: text?.to_owned(), finder: Finder::new(text?).into_owned(), mark: mark? })
    }
}

impl Rule for Marked {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (text, mark, matches) = (quoted(&self.text), self.mark, place.find(&self.finder));
        if matches.is_empty() {
            let finding =
                findings.at_place(place, format!("{text} does not occur in {}", place.name()));
            finding.detail(other_form_hint(place, &self.text)).compared(1, 0);
        }
        for TextMatch { path, inline, range } in matches {
            let is_code_block = || {
                findings
                    .subject
                    .document
                    .tree()
                    .at(&path)
                    .is_some_and(|block| block.kind == NodeType::CodeBlock)
            };
            if !(inline.pieces_in(range.clone()).all(|piece| piece.marks.has(mark))
                || mark == MarkType::Code && is_code_block())
            {
                let message = format!("{text} does not have the mark `{mark}`");
                findings
                    .at_text(&path, inline, range.start, message)
                    .compared(mark.name(), Value::Null);
            }
        }
    }
}

/// Exact text that differs only in Unicode normal form looks the same, so the cause has to be named.
fn other_form_hint(place: &Place<'_>, text: &str) -> &'static str {
    let forms: [String; 2] = [text.nfc().collect(), text.nfd().collect()];
    let is_there =
        forms.iter().any(|form| form != text && !place.find(&Finder::new(form)).is_empty());
    if is_there {
        "; it is there with its accents encoded differently (composed or decomposed)"
    } else {
        ""
    }
}
