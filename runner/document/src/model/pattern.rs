//! Regular expressions that match text as a reader would.
//!
//! A pattern is tried on the text as it is written, so that it can ask for two spaces or a curly
//! quote, and then on the [folded](super::folding) text.

use std::convert::Infallible;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ast::{self, AssertionKind, Ast, ClassSetItem, LiteralKind};
use unicode_normalization::UnicodeNormalization;

use super::folding::{self, Folding, Spaces, is_invisible, is_plain, joins_previous};
use super::words::{is_ideographic, is_unspaced, unspaced_boundaries};

/// Starts the names of the groups that [`Pattern::for_unspaced`] adds.
const BOUNDARY_GROUP: &str = "__boundary";

#[derive(Clone, Debug)]
pub struct Pattern {
    written: Regex,
    flags: Flags,
    /// These two are compiled when a text first needs them, which ASCII rarely does.
    for_folded: OnceLock<(Regex, Syntax)>,
    for_unspaced: OnceLock<Option<Regex>>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Flags {
    ignores_case: bool,
    is_by_line: bool,
}

impl Flags {
    fn compile(self, pattern: &str) -> Result<Regex, regex::Error> {
        RegexBuilder::new(pattern)
            .case_insensitive(self.ignores_case)
            .multi_line(self.is_by_line)
            .build()
    }
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, regex::Error> {
        Self::with_flags(pattern, Flags::default())
    }

    pub fn ignoring_case(pattern: &str) -> Result<Self, regex::Error> {
        Self::with_flags(pattern, Flags { ignores_case: true, ..Flags::default() })
    }

    /// `^` and `$` match at the ends of each line.
    pub fn by_line(pattern: &str) -> Result<Self, regex::Error> {
        Self::with_flags(pattern, Flags { is_by_line: true, ..Flags::default() })
    }

    fn with_flags(pattern: &str, flags: Flags) -> Result<Self, regex::Error> {
        let written = flags.compile(pattern)?;
        Ok(Self { written, flags, for_folded: OnceLock::new(), for_unspaced: OnceLock::new() })
    }

    pub fn as_str(&self) -> &str {
        self.written.as_str()
    }

    pub fn is_match(&self, text: &str) -> bool {
        if needs_no_folding(text) {
            return self.written.is_match(text.as_bytes());
        }
        !self.written_matches(text).is_empty() || !self.folded_matches(text, false).is_empty()
    }

    /// The matches that are not empty, in order. None overlap. `is_code` says that the text's line
    /// ends and runs of spaces show.
    pub fn find_in(&self, text: &str, is_code: bool) -> Vec<Range<usize>> {
        let mut found = self.written_matches(text);
        found.retain(|range| !range.is_empty());
        if needs_no_folding(text) {
            return found;
        }
        let mut more = self.folded_matches(text, is_code);
        more.dedup_by(|later, earlier| later.start < earlier.end);
        more.retain(|range| {
            let next = found.get(found.partition_point(|other| other.end <= range.start));
            !range.is_empty() && next.is_none_or(|next| range.end <= next.start)
        });
        found.append(&mut more);
        found.sort_by_key(|range| range.start);
        found
    }

    /// The match that starts at `start`, with nothing folded.
    pub fn written_match_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let found = self.written.find_at(text.as_bytes(), start)?;
        (found.start() == start).then(|| found.range())
    }

    /// What the first group that took part in the first match holds, or else the whole match.
    pub fn captured<'t>(&self, text: &'t str) -> Option<&'t str> {
        let first_group = |regex: &Regex, text: &str| {
            let groups = regex.captures(text.as_bytes())?;
            Some(groups.iter().skip(1).flatten().next().or(groups.get(0))?.range())
        };
        let in_folded = || {
            let (regex, syntax) = self.for_folded();
            let folded = syntax.folding.apply(text);
            Some(folded.origin(first_group(regex, &folded.text)?))
        };
        if !self.is_match(text) {
            return None;
        }
        let range = first_group(&self.written, text).or_else(in_folded);
        text.get(range.or_else(|| self.find_in(text, false).into_iter().next())?)
    }

    fn written_matches(&self, text: &str) -> Vec<Range<usize>> {
        // Beside such a character, `\b` finds the end of a word where a reader sees none. If the
        // match is a true one, the folded text has it too.
        let is_doubtful = |range: &Range<usize>| {
            let is_cut = text[..range.start].ends_with(is_invisible)
                || text[range.end..].starts_with(|c| is_invisible(c) || joins_previous(c));
            let matched = &text[range.clone()];
            is_cut && matched.contains(char::is_alphanumeric) && folding::folded(matched) == matched
        };
        let found = self.written.find_iter(text.as_bytes());
        let ranges = found.map(|found| whole_characters(text, found.range()));
        ranges.filter(|range| !is_doubtful(range)).collect()
    }

    /// The matches in the folded text, as ranges of `text`.
    fn folded_matches(&self, text: &str, is_code: bool) -> Vec<Range<usize>> {
        let (regex, syntax) = self.for_folded();
        let mut folding = syntax.folding;
        if is_code && folding.spaces == Spaces::Runs {
            folding.spaces = Spaces::Each;
        }
        let folded = folding.apply(text);
        let mut searched = &*folded.text;
        let mut skipped = 0;
        if folding.spaces == Spaces::Runs {
            skipped = usize::from(searched.starts_with(' '));
            searched = searched.trim_matches(' ');
        }
        let is_loose = !syntax.boundaries.is_empty() && searched.contains(is_unspaced);
        let found = match is_loose.then(|| self.for_unspaced()).flatten() {
            Some(regex) => unspaced_matches(regex, searched),
            None => regex.find_iter(searched.as_bytes()).map(|found| found.range()).collect(),
        };
        let in_text = |range: Range<usize>| {
            let range = whole_characters(searched, range);
            let matched = &searched[range.clone()];
            let origin = folded.origin(skipped + range.start..skipped + range.end);
            // A pattern for punctuation alone is about the very characters that it names.
            (matched.contains(char::is_alphanumeric) || text.get(origin.clone()) == Some(matched))
                .then_some(origin)
        };
        found.into_iter().filter_map(in_text).collect()
    }

    fn for_folded(&self) -> &(Regex, Syntax) {
        self.for_folded.get_or_init(|| {
            let source = spelt_as_folded(self.as_str());
            let respelt = (source != self.as_str()).then(|| self.flags.compile(&source).ok());
            let regex = respelt.flatten().unwrap_or_else(|| self.written.clone());
            let syntax = Syntax::of(regex.as_str());
            (regex, syntax)
        })
    }

    /// The pattern in which each `\b` may also match an empty group, anywhere but inside an ASCII
    /// word. A regex cannot look around, so [`unspaced_matches`] checks those places afterwards.
    fn for_unspaced(&self) -> Option<&Regex> {
        let compile = || {
            let (regex, syntax) = self.for_folded();
            let mut source = regex.as_str().to_owned();
            for (index, range) in syntax.boundaries.iter().enumerate().rev() {
                let group =
                    format!(r"(?<{BOUNDARY_GROUP}{index}>(?-u:\b{{start-half}}|\b{{end-half}}))");
                let either = format!("(?:{}|{group})", &source[range.clone()]);
                source.replace_range(range.clone(), &either);
            }
            self.flags.compile(&source).ok()
        };
        self.for_unspaced.get_or_init(compile).as_ref()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

fn needs_no_folding(text: &str) -> bool {
    is_plain(text) && !text.starts_with(' ') && !text.ends_with(' ')
}

/// With `(?-u)`, a match can cut a character.
fn whole_characters(text: &str, range: Range<usize>) -> Range<usize> {
    text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)
}

/// Composed, and without the spaces that folding takes out.
fn spelt_as_folded(pattern: &str) -> String {
    let mut spelt = String::new();
    let mut chars = pattern.nfc().peekable();
    while let Some(c) = chars.next() {
        let is_dropped = c == ' '
            && spelt.ends_with(is_ideographic)
            && chars.peek().is_some_and(|&next| is_ideographic(next));
        if !is_dropped {
            spelt.push(c);
        }
    }
    spelt
}

fn unspaced_matches(regex: &Regex, text: &str) -> Vec<Range<usize>> {
    let boundaries = unspaced_boundaries(text);
    let names = || regex.capture_names().flatten().filter(|name| name.starts_with(BOUNDARY_GROUP));
    let mut found = Vec::new();
    let mut from = 0;
    while from <= text.len()
        && let Some(groups) = regex.captures_at(text.as_bytes(), from)
    {
        let range = groups.get_match().range();
        let mut assumed = names().filter_map(|name| groups.name(name));
        from = range.start + 1;
        if assumed.all(|group| boundaries.binary_search(&group.start()).is_ok()) {
            from = from.max(range.end);
            found.push(range);
        }
    }
    found
}

/// What a pattern's syntax says about how to apply it to folded text.
#[derive(Clone, Debug)]
struct Syntax {
    /// Leaves alone the quotes or the spaces, if the pattern tells their kinds apart.
    folding: Folding,
    /// Where it asks for the start or the end of a word, in order.
    boundaries: Vec<Range<usize>>,
}

impl Syntax {
    fn of(pattern: &str) -> Self {
        let syntax = Self { folding: Folding::ALL, boundaries: Vec::new() };
        let Ok(tree) = ast::parse::Parser::new().parse(pattern) else { return syntax };
        let Ok(syntax) = ast::visit(&tree, syntax);
        syntax
    }

    fn note(&mut self, literal: &ast::Literal) {
        let is_by_number =
            matches!(literal.kind, LiteralKind::HexFixed(_) | LiteralKind::HexBrace(_));
        match literal.c {
            ' ' if is_by_number => self.folding.spaces = Spaces::Kept,
            '"' | '\'' if is_by_number => self.folding.quotes = false,
            c if folding::straight(c).is_some() => self.folding.quotes = false,
            _ => {}
        }
    }
}

impl ast::Visitor for Syntax {
    type Output = Self;
    type Err = Infallible;

    fn finish(self) -> Result<Self, Infallible> {
        Ok(self)
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Infallible> {
        match node {
            Ast::Literal(literal) => self.note(literal),
            Ast::Assertion(assertion) if is_word_boundary(&assertion.kind) => {
                self.boundaries.push(assertion.span.start.offset..assertion.span.end.offset);
            }
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        match item {
            ClassSetItem::Literal(literal) => self.note(literal),
            ClassSetItem::Range(range) => self.note(&range.start),
            _ => {}
        }
        Ok(())
    }
}

fn is_word_boundary(kind: &AssertionKind) -> bool {
    use AssertionKind::{EndLine, EndText, NotWordBoundary, StartLine, StartText};
    !matches!(kind, StartLine | EndLine | StartText | EndText | NotWordBoundary)
}
