//! Rewrites lists, items, quotes and footnotes.
//!
//! A container's marker shares a line with its first child. The marker is swapped for the prefix
//! that later lines have, so that all children are alike, and swapped back afterwards.

use std::borrow::Cow;

use super::super::lines::{LINE_ENDS, first_line, is_blank};
use super::fresh::Marker;
use super::gaps::without_prefix;
use super::sequence::{Frame, Siblings};
use super::{Effort, Spelt, Writer};
use crate::model::{Node, NodeType, Pairing, align};

/// A container taken apart.
pub(super) struct Opened<'a> {
    /// Its own marker, with the space after it.
    marker: &'a str,
    prefix: String,
    pub children: Vec<Spelt<'a>>,
    gaps: Vec<Cow<'a, str>>,
}

impl<'a> Spelt<'a> {
    pub(super) fn open(&self) -> Option<Opened<'a>> {
        let (marker, indent) = self.marker()?;
        let prefix = [&*self.lead, &indent].concat();
        let inside = self.range.start + marker.len();
        let (mut children, mut gaps) = (Vec::new(), Vec::<Cow<'a, str>>::new());
        let mut at = inside;
        for twin in self.twin.children() {
            let lines = self.lines_of(twin)?;
            let lines = lines.start.max(inside)..lines.end.max(inside);
            gaps.push(self.buffer.get(at..lines.start)?.into());
            let mut child = Spelt::new(self.buffer, twin, lines.clone());
            if lines.start == inside {
                child.lead = [&*prefix, &child.lead].concat().into();
            }
            children.push(child);
            at = lines.end;
        }
        gaps.push(self.buffer.get(at..self.range.end)?.into());
        if children.is_empty() && is_blank(&gaps[0]) {
            gaps[0] = "".into();
        } else if !gaps[0].is_empty() {
            gaps[0] = [&*prefix, &gaps[0]].concat().into();
        }
        Some(Opened { marker, prefix, children, gaps })
    }

    /// The container's marker, and what stands in its place on later lines.
    fn marker(&self) -> Option<(&'a str, Cow<'static, str>)> {
        let line = first_line(self.body()).0;
        let spaces =
            |from: usize| line[from..].len() - line[from..].trim_start_matches([' ', '\t']).len();
        Some(match self.twin.kind {
            NodeType::Blockquote => {
                (line.get(..if line.starts_with("> ") { 2 } else { 1 })?, "> ".into())
            }
            NodeType::FootnoteDefinition => {
                let end = line.find("]:")? + 2;
                (&line[..end + spaces(end)], "    ".into())
            }
            NodeType::ListItem => {
                let sign = Marker::width(line)?;
                // More than four spaces start indented code, and none leave the line empty.
                let padding =
                    Some(spaces(sign)).filter(|&n| n <= 4 && sign + n < line.len()).unwrap_or(1);
                let indent = if line[sign..].starts_with('\t') {
                    "\t".to_owned()
                } else {
                    " ".repeat(sign + padding)
                };
                let end = match self.twin.attrs.get("checked") {
                    Some(_) => line.find(']').map(|at| at + 1 + spaces(at + 1))?,
                    None => (sign + padding).min(line.len()),
                };
                (line.get(..end)?, indent.into())
            }
            kind if kind.is_list() => ("", "".into()),
            _ => return None,
        })
    }

    /// The text of a descendant, with line feeds and without the prefixes of the blocks around it.
    pub(crate) fn text_at(&self, path: &[usize]) -> Option<String> {
        let Some((&index, rest)) = path.split_first() else {
            return self.standing_alone(self.body());
        };
        match self.twin.kind {
            NodeType::Table if rest.is_empty() => Some(
                without_prefix(
                    &self.buffer[self.lines_of(self.twin.children().get(index)?)?],
                    &self.lead,
                )
                .to_owned(),
            ),
            _ => self.open()?.children.get(index)?.text_at(rest),
        }
    }

    /// The body of a list, with another bullet or delimiter on each item.
    pub(super) fn with_sign(&self, sign: char) -> Option<String> {
        let mut body = self.body().to_owned();
        for item in self.twin.children() {
            let start = item.span?.start().checked_sub(self.range.start)?;
            let end = start + Marker::width(body.get(start..)?)?;
            body.replace_range(end - 1..end, sign.encode_utf8(&mut [0; 4]));
        }
        Some(body)
    }
}

impl Writer<'_> {
    pub(super) fn respell_container(
        &self,
        old: &Node,
        spelt: &Spelt<'_>,
        new: &Node,
    ) -> Option<String> {
        let same_children = || {
            align(old.children(), new.children()).iter().all(|p| matches!(p, Pairing::Both { .. }))
        };
        if self.effort >= Effort::Containers && !same_children() {
            return None;
        }
        let Opened { marker, prefix, children, gaps } = spelt.open()?;
        let gaps: Vec<&str> = gaps.iter().map(AsRef::as_ref).collect();
        let frame = Frame { parent: new.kind, prefix: &prefix, start: new.attrs.number("start") };
        let siblings = Siblings { old: old.children(), spelt: &children, gaps: &gaps };
        let lines = self.sequence(&frame, &siblings, new.children())?;
        let inside = without_prefix(&lines, &prefix);
        let was_bare = first_line(&spelt.body()[marker.len()..]).0.is_empty();
        let is_bare = inside.is_empty() || inside.starts_with(LINE_ENDS);
        Some(match (was_bare, is_bare) {
            (false, true) => [marker.trim_end(), inside].concat(),
            (true, false) => [marker.trim_end(), " ", inside].concat(),
            _ => [marker, inside].concat(),
        })
    }
}
