//! Merges texts by lines: front matter, raw HTML, and the spelling of a whole file.

use std::ops::Range;

use super::nesting::with_parents;
use super::siblings::union;
use super::tokens::collide;
use super::{Clash, Overlap, Sides};
use crate::model::likeness::{counterparts, in_word};
use crate::model::{Hunk, differences, split_words};

/// A guess at the text of a merged file, which the caller has to read back. Where both changed
/// the same words it has theirs.
pub(crate) fn merge_spelling(texts: Sides<&str>, newline: &str, overlap: Overlap) -> String {
    // With a blank line before it, the first block is like any other.
    let opening = newline.repeat(2);
    let texts = texts.map(|text| [&opening, text].concat());
    let by_words = |lines: Sides<&[&str]>| {
        let texts = lines.map(<[&str]>::concat);
        let words = texts.as_ref().map(|text| split_words(text, in_word).collect::<Vec<_>>());
        let words = words.as_ref().map(Vec::as_slice);
        let (ours, theirs) =
            (differences(words.base, words.ours), differences(words.base, words.theirs));
        weave(words, &ours, &theirs, |_, _| None)
    };
    let lines = texts.as_ref().map(|text| with_ends_before(text));
    let merged = by_lines(lines.as_ref().map(Vec::as_slice), overlap, |lines, _| {
        // The writer mends the blocks afterwards, but it never takes a link definition away.
        let has = |lines: &[&str], line: &str| lines.iter().any(|it| it.trim() == line.trim());
        let is_removed = |line: &str| {
            line.trim_start().starts_with('[')
                && !line.trim_start().starts_with("[^")
                && line.contains("]:")
                && has(lines.base, line)
                && !has(lines.ours, line)
        };
        let merged = if lines.ours.is_empty() { None } else { by_words(lines) };
        merged.or_else(|| {
            let (mut kept, mut removed) = (String::new(), None);
            for &line in lines.theirs {
                if is_removed(line) {
                    removed = removed.or(Some(line));
                } else {
                    kept.extend([gap_owed(removed.take(), line), line]);
                }
            }
            Some(kept)
        })
    });
    let merged = merged.unwrap_or_default();
    merged.strip_prefix(&opening).unwrap_or(merged.trim_start_matches(['\r', '\n'])).to_owned()
}

/// `None` is a conflict.
pub(super) fn merge_lines(texts: Sides<&str>, overlap: Overlap) -> Option<String> {
    let texts = texts.map(|text| format!("\n{text}"));
    let lines = texts.as_ref().map(|text| with_ends_before(text));
    let merged = by_lines(lines.as_ref().map(Vec::as_slice), overlap, |lines, their_own| {
        let spared = if lines.ours.is_empty() { their_own } else { lines.theirs.concat() };
        (overlap == Overlap::SpareTheirs).then_some(spared)
    })?;
    Some(merged.strip_prefix('\n').unwrap_or(&merged).to_owned())
}

pub(super) fn merge_front_matter(
    texts: Sides<Option<&str>>,
    overlap: Overlap,
) -> Result<Option<String>, Clash> {
    if let Some(agreed) = texts.agreed() {
        return Ok(agreed.map(str::to_owned));
    }
    let fence = |text: Option<&str>| Some(text?.trim_start().starts_with('+'));
    let is_toml = fence(texts.theirs).or(fence(texts.base)) == Some(true);
    let empty = if is_toml { "+++\n+++\n" } else { "---\n---\n" };
    let filled = texts.map(|text| text.unwrap_or(empty));
    let is_one_syntax =
        [texts.base, texts.ours].iter().all(|it| fence(*it).is_none_or(|it| it == is_toml));
    let is_cleared = texts.theirs.is_none() && texts.base.is_some();
    let merged = merge_lines(filled, overlap).filter(|_| is_one_syntax && !is_cleared);
    let merged = merged.and_then(|merged| with_parents(merged, filled, overlap));

    // Both may have added one key, in different places or with different values.
    let count =
        |text: &str, wanted: &str| text.lines().filter(|line| key(line) == Some(wanted)).count();
    let is_doubled = |merged: &str, key: &str| {
        let most = count(filled.ours, key).max(count(filled.theirs, key));
        count(merged, key) > most
    };
    let Some(merged) = merged else {
        return texts
            .settled(overlap)
            .map(|text| text.map(str::to_owned))
            .ok_or(Clash::FrontMatter);
    };
    let (mut kept, mut is_dropping) = (String::new(), false);
    for line in merged.split_inclusive('\n') {
        if !line.starts_with([' ', '\t']) && !line.starts_with("- ") {
            let is_theirs = filled.theirs.split_inclusive('\n').any(|own| own == line);
            let is_second = kept.split_inclusive('\n').any(|earlier| earlier == line);
            is_dropping =
                key(line).is_some_and(|key| is_doubled(&merged, key)) && (!is_theirs || is_second);
            if is_dropping && !is_theirs && overlap == Overlap::Refuse {
                return Err(Clash::FrontMatter);
            }
        }
        kept.push_str(if is_dropping { "" } else { line });
    }
    Ok((kept != empty || texts.ours.is_some()).then_some(kept))
}

/// The key that a line of YAML or TOML sets, if it is not indented.
fn key(line: &str) -> Option<&str> {
    let (key, _) =
        line.split_once([':', '=']).filter(|_| !line.starts_with([' ', '\t', '-', '#']))?;
    Some(key.trim_end())
}

/// Each line together with the line ends before it, so that a block comes and goes with its gap.
fn with_ends_before(mut text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let content = text.trim_start_matches(['\r', '\n']);
        let length = memchr::memchr2(b'\r', b'\n', content.as_bytes()).unwrap_or(content.len());
        let (line, rest) = text.split_at(text.len() - content.len() + length);
        lines.push(line);
        text = rest;
    }
    lines
}

/// The line ends that `next` needs to be set off as the removed line before it was.
fn gap_owed<'a>(removed: Option<&'a str>, next: &str) -> &'a str {
    let ends = |line: &str| line.len() - line.trim_start_matches(['\r', '\n']).len();
    let removed = removed.filter(|_| 0 < ends(next) && ends(next) < next.len());
    removed.and_then(|line| line.get(ends(next)..ends(line))).unwrap_or_default()
}

fn by_lines(
    lines: Sides<&[&str]>,
    overlap: Overlap,
    resolve: impl Fn(Sides<&[&str]>, String) -> Option<String>,
) -> Option<String> {
    let (ours, theirs) = (line_hunks(lines.base, lines.ours), line_hunks(lines.base, lines.theirs));
    weave(lines, &ours, &theirs, |lines, their_own| match overlap {
        _ if !lines.base.is_empty() => resolve(lines, their_own),
        Overlap::Refuse => Some(union(lines.theirs, lines.ours).concat()),
        Overlap::SpareTheirs => Some(union(lines.ours, lines.theirs).concat()),
    })
}

/// A changed line that still starts with the same word, such as a key, is a hunk of its own.
fn line_hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    fn first_words<'a>(lines: &[&'a str]) -> Vec<Option<&'a str>> {
        lines.iter().map(|line| line.split_whitespace().next()).collect()
    }
    let mut hunks = Vec::new();
    for whole in differences(old, new) {
        let (from, to) = (&old[whole.old.clone()], &new[whole.new.clone()]);
        let mut parts = differences(&first_words(from), &first_words(to));
        let pairs = counterparts(&parts, from.len()).into_iter().enumerate();
        parts
            .extend(pairs.filter_map(|(at, to)| Some(Hunk { old: at..at + 1, new: to?..to? + 1 })));
        parts.sort_by_key(|part| (part.old.start, part.new.start));
        hunks.extend(parts.iter().map(|part| part.shifted(whole.old.start, whole.new.start)));
    }
    hunks
}

/// Makes both sides' changes. Where they collide, `resolve` is given the three versions, and the
/// items that are new in theirs.
fn weave(
    items: Sides<&[&str]>,
    ours: &[Hunk],
    theirs: &[Hunk],
    resolve: impl Fn(Sides<&[&str]>, String) -> Option<String>,
) -> Option<String> {
    let tagged =
        ours.iter().map(|hunk| (hunk, false)).chain(theirs.iter().map(|hunk| (hunk, true)));
    let mut hunks: Vec<(&Hunk, bool)> = tagged.collect();
    hunks.sort_by_key(|(hunk, _)| (hunk.old.start, hunk.old.end));
    let (mut hunks, mut text, mut at) = (hunks.into_iter().peekable(), String::new(), 0);
    let mut removed = None;
    while let Some(first) = hunks.next() {
        let (mut old, mut cluster) = (first.0.old.clone(), vec![first]);
        while let Some(next) =
            hunks.next_if(|(next, _)| next.old == old || collide(&next.old, &old))
        {
            old.end = old.end.max(next.0.old.end);
            cluster.push(next);
        }
        let of_side = |side: bool| cluster.iter().filter(move |it| it.1 == side).map(|it| it.0);
        let version = |side: bool, all| -> &[&str] {
            match of_side(side).next().zip(of_side(side).next_back()) {
                Some((first, last)) => {
                    <[&str]>::get(all, widened(&first.through(last), &old)).unwrap_or_default()
                }
                None => &items.base[old.clone()],
            }
        };
        let versions = Sides {
            base: &items.base[old.clone()],
            ours: version(false, items.ours),
            theirs: version(true, items.theirs),
        };
        text.extend(items.base[at..old.start].iter().copied());
        let merged = match versions.agreed() {
            Some(agreed) => agreed.concat(),
            None => {
                let their_own = of_side(true).flat_map(|hunk| &items.theirs[hunk.new.clone()]);
                resolve(versions, their_own.copied().collect())?
            }
        };
        removed = removed.filter(|_| at == old.start);
        if merged.is_empty() {
            let is_by_us = !versions.theirs.is_empty();
            removed = removed.or(versions.base.first().copied().filter(|_| is_by_us));
        } else {
            text.extend([gap_owed(removed.filter(|_| versions.ours.is_empty()), &merged), &merged]);
            let is_gone = |line: &&str| versions.ours.is_empty() && !merged.contains(line.trim());
            removed = versions.theirs.iter().copied().rev().take_while(is_gone).last();
        }
        at = old.end;
    }
    text.extend(items.base[at..].iter().copied());
    Some(text)
}

/// What `old`, which holds the hunk's own old range, has become.
fn widened(hunk: &Hunk, old: &Range<usize>) -> Range<usize> {
    hunk.new.start.saturating_sub(hunk.old.start - old.start)
        ..hunk.new.end + (old.end - hunk.old.end)
}
