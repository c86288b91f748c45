//! Rewrites the children of one container, and mends the seams where blocks newly meet.

use std::borrow::Cow;

use super::super::lines::{first_line, is_blank};
use super::fresh::{Marker, Surroundings, absorbs_code, can_follow_directly};
use super::gaps::{self, Spacing};
use super::kept::outdented;
use super::{Effort, Spelt, Writer};
use crate::model::{Block, Node, NodeType, Pairing, align};

pub(super) struct Frame<'a> {
    pub parent: NodeType,
    /// What each line starts with.
    pub prefix: &'a str,
    /// The number of an ordered list's first item.
    pub start: Option<u64>,
}

/// The children as they were. There is a gap before each, and one after the last.
pub(super) struct Siblings<'a> {
    pub old: &'a [Block],
    pub spelt: &'a [Spelt<'a>],
    pub gaps: &'a [&'a str],
}

/// A child as it will be.
struct Slot<'a> {
    node: &'a Node,
    was: Option<(&'a Block, &'a Spelt<'a>)>,
    unchanged: bool,
    gap: Cow<'a, str>,
    /// It follows another block than it did.
    new_seam: bool,
}

struct Written<'a> {
    lead: Cow<'a, str>,
    body: Cow<'a, str>,
}

impl Written<'_> {
    fn is_indented(&self, frame: &Frame<'_>) -> bool {
        let line = [&self.lead, first_line(&self.body).0].concat();
        gaps::without_prefix(&line, frame.prefix).starts_with([' ', '\t'])
    }
}

impl Writer<'_> {
    /// The whole lines of the children, with the gaps around them.
    pub(super) fn sequence(
        &self,
        frame: &Frame<'_>,
        siblings: &Siblings<'_>,
        new: &[Block],
    ) -> Option<String> {
        let (slots, tail) = slots(siblings, new);
        let spacing = Spacing { newline: self.context.newline, blank: frame.prefix.trim_end() };
        let unsettled = |slot: &Slot<'_>| self.effort >= Effort::TextBlocks && !slot.unchanged;
        let mut text = String::with_capacity(
            siblings.spelt.iter().map(|s| s.range.len() + 4).sum::<usize>() + 64,
        );
        let mut before: Option<(&Slot<'_>, Written<'_>)> = None;
        for (index, slot) in slots.iter().enumerate() {
            let written =
                self.child(frame, siblings, slot, before.as_ref(), slots.get(index + 1))?;
            match &before {
                None if slot.new_seam => text.push_str(&spacing.ending_blank(&slot.gap)),
                Some((previous, _)) if slot.new_seam || unsettled(slot) || unsettled(previous) => {
                    text.extend(self.closing_fence(previous));
                    text.push_str(&self.seam(frame, siblings, previous.node, slot, &spacing));
                }
                _ => text.push_str(&slot.gap),
            }
            text.extend([&*written.lead, &*written.body]);
            before = Some((slot, written));
        }
        let last_is_as_it_was = slots.last().is_none_or(|last| {
            last.unchanged
                && last.was.zip(siblings.old.last()).is_some_and(|((a, _), b)| std::ptr::eq(a, b))
        });
        if siblings.old.is_empty() && !new.is_empty() && frame.parent == NodeType::Doc {
            text.push_str(self.context.newline);
        } else if is_blank(&tail) || last_is_as_it_was {
            text.push_str(&tail);
        } else {
            text.push_str(&spacing.starting_blank(&tail));
        }
        Some(text)
    }

    fn seam(
        &self,
        frame: &Frame<'_>,
        siblings: &Siblings<'_>,
        previous: &Node,
        slot: &Slot<'_>,
        spacing: &Spacing<'_>,
    ) -> String {
        let or = |usual: &str| if slot.gap.is_empty() { usual } else { &slot.gap }.to_owned();
        match siblings.gaps {
            // Items are spaced as the first two are.
            [_, between, _, ..] if frame.parent.is_list() && is_blank(between) => or(between),
            _ if frame.parent.is_list() => or(spacing.newline),
            _ if self.effort < Effort::TextBlocks
                && is_blank(&slot.gap)
                && can_follow_directly(frame.parent, previous, slot.node) =>
            {
                or(spacing.newline)
            }
            _ => spacing.separating(&slot.gap),
        }
    }

    /// The line that closes a fence which `slot` leaves open.
    fn closing_fence(&self, slot: &Slot<'_>) -> Option<String> {
        let (_, spelt) = slot.was.filter(|_| slot.unchanged)?;
        spelt.missing_fence().map(|fence| [self.context.newline, &fence].concat())
    }

    fn child<'a>(
        &self,
        frame: &Frame<'a>,
        siblings: &Siblings<'a>,
        slot: &Slot<'a>,
        before: Option<&(&Slot<'_>, Written<'_>)>,
        after: Option<&Slot<'_>>,
    ) -> Option<Written<'a>> {
        let marker_of =
            |node: &Node, body: &str| Marker::of(body).filter(|_| node.kind == slot.node.kind);
        let previous = before.and_then(|(slot, written)| marker_of(slot.node, &written.body));
        let next = after.and_then(|slot| marker_of(slot.node, slot.was?.1.body()));
        let follows_absorber = before.is_some_and(|(slot, written)| {
            absorbs_code(
                slot.node,
                slot.node.kind == NodeType::CodeBlock && written.is_indented(frame),
            )
        });
        let precedes_code =
            after.and_then(|slot| slot.was).is_some_and(|(_, spelt)| spelt.is_indented_code());
        let around = Surroundings {
            first_in: before.is_none().then_some(frame.parent),
            previous,
            next,
            absorbs_code: follows_absorber || precedes_code,
        };

        // A block that was moved here brings its own text, whatever stood here before.
        let was = slot.was.filter(|_| slot.unchanged || self.moved_text(slot.node).is_none());
        let kept = was.and_then(|(old, spelt)| {
            let body = if slot.unchanged {
                spelt.body().into()
            } else {
                self.respell(old, spelt, slot.node)?.into()
            };
            Some(Written { lead: spelt.lead.clone(), body })
        });
        if frame.parent.is_list() {
            let first = siblings.spelt.first()?;
            let marker = item_marker(frame, siblings, previous)?;
            let is_moved =
                |old: &Block| self.moved.iter().any(|(node, _)| std::ptr::eq(*node, &**old));
            let is_reordered = |own: Marker| {
                !self.moved.is_empty()
                    && own.to_string().len() == marker.to_string().len()
                    && siblings.old.iter().any(is_moved)
            };
            return match kept {
                // The first item's number is the list's `start`, and numbers do not travel with their items.
                Some(Written { lead, body })
                    if Marker::of(&body).is_some_and(|own| {
                        own.number != marker.number && (before.is_none() || is_reordered(own))
                    }) =>
                {
                    Some(Written { lead, body: marker.replacing(&body)?.into() })
                }
                Some(kept) => Some(kept),
                None => {
                    let body = gaps::indented(
                        self.indented_by(first.lead.len()).item(slot.node, marker)?,
                        &first.lead,
                        self.context.newline,
                    );
                    Some(Written { lead: first.lead.clone(), body: body.into() })
                }
            };
        }
        let follows_a_change =
            self.effort >= Effort::TextBlocks && before.is_some_and(|(slot, _)| !slot.unchanged);
        let disturbed = slot.new_seam || follows_a_change;
        let kept = match kept {
            Some(kept) if disturbed && is_swallowed(frame, slot, &kept, before) => {
                self.without_indentation(frame, slot, &kept)
            }
            kept => kept,
        };
        if let Some(kept) = kept {
            let own = marker_of(slot.node, &kept.body).filter(|_| slot.node.kind.is_list());
            if own.is_none()
                || own.map(|own| own.sign) != previous.map(|previous| previous.sign)
                || !is_blank(&slot.gap)
            {
                return Some(kept);
            }
            if let Some(body) =
                self.with_other_sign(&kept, self.list_sign(slot.node.kind, &around), slot)
            {
                return Some(Written { body: body.into(), ..kept });
            }
        }
        let body = gaps::indented(
            self.indented_by(frame.prefix.len()).block(slot.node, &around)?,
            frame.prefix,
            self.context.newline,
        );
        Some(Written { lead: frame.prefix.into(), body: body.into() })
    }

    /// None for indented code, which needs a fence instead.
    fn without_indentation<'a>(
        &self,
        frame: &Frame<'a>,
        slot: &Slot<'_>,
        kept: &Written<'_>,
    ) -> Option<Written<'a>> {
        if !self.may_copy() || slot.was?.1.is_indented_code() {
            return None;
        }
        let text = outdented(&kept.lead, &kept.body, &kept.lead);
        let body = gaps::indented(text, frame.prefix, self.context.newline);
        Some(Written { lead: frame.prefix.into(), body: body.into() })
    }

    /// The body of a list, with another bullet or delimiter on each item.
    fn with_other_sign(&self, list: &Written<'_>, sign: char, slot: &Slot<'_>) -> Option<String> {
        let (_, spelt) = slot.was?;
        if list.body == spelt.body() {
            return spelt.with_sign(sign);
        }
        // Its items are no longer where they were.
        let body = self.with_sign(&outdented(&list.lead, &list.body, &list.lead), sign)?;
        self.may_copy().then(|| gaps::indented(body, &list.lead, self.context.newline))
    }
}

/// Lays the new children over the old ones and their gaps. Also gives the gap after the last.
fn slots<'a>(siblings: &Siblings<'a>, new: &'a [Block]) -> (Vec<Slot<'a>>, Cow<'a, str>) {
    let pairings = align(siblings.old, new);
    let mut slots: Vec<Slot<'a>> = Vec::with_capacity(new.len());
    let mut gap = Cow::Borrowed(siblings.gaps[0]);
    let mut new_seam = false;
    for (index, &pairing) in pairings.iter().enumerate() {
        match pairing {
            Pairing::Both { old, new: at } => {
                let (node, was) = (&new[at], &siblings.old[old]);
                let gap = std::mem::replace(&mut gap, siblings.gaps[old + 1].into());
                let (was, unchanged) = (Some((was, &siblings.spelt[old])), node == was);
                slots.push(Slot { node, was, unchanged, gap, new_seam });
            }
            Pairing::Added { new: at } => {
                // It goes before the gap, so that definitions stay below what they followed, unless
                // it takes the place of a block after the gap.
                let mut later =
                    pairings[index..].iter().skip_while(|p| matches!(p, Pairing::Added { .. }));
                let takes_gap = slots.is_empty()
                    || !new_seam && matches!(later.next(), Some(Pairing::Removed { .. }));
                let gap = if takes_gap { std::mem::take(&mut gap) } else { Cow::default() };
                slots.push(Slot {
                    node: &new[at],
                    was: None,
                    unchanged: false,
                    gap,
                    new_seam: true,
                });
            }
            Pairing::Removed { old } => {
                let join = if slots.is_empty() { gaps::joined_at_start } else { gaps::joined };
                gap = join(&gap, siblings.gaps[old + 1]).into();
            }
        }
        new_seam = !matches!(pairing, Pairing::Both { .. });
    }
    (slots, gap)
}

/// The marker of the item after `previous`, or of the first.
fn item_marker(
    frame: &Frame<'_>,
    siblings: &Siblings<'_>,
    previous: Option<Marker>,
) -> Option<Marker> {
    let mut markers = siblings.spelt.iter().map(|spelt| Marker::of(spelt.body()));
    let first = markers.next()??;
    let counts_up = markers.next().flatten().is_none_or(|second| second.number != first.number);
    Some(match previous {
        Some(previous) if counts_up => previous.next(),
        Some(previous) => previous,
        None => Marker { number: frame.start, ..first },
    })
}

/// Whether a block's indentation would make it a part of the block that it now follows.
fn is_swallowed(
    frame: &Frame<'_>,
    slot: &Slot<'_>,
    kept: &Written<'_>,
    before: Option<&(&Slot<'_>, Written<'_>)>,
) -> bool {
    kept.is_indented(frame)
        && match before {
            None => frame.parent != NodeType::Doc,
            Some((previous, written)) => {
                let is_code = slot.node.kind == NodeType::CodeBlock;
                absorbs_code(previous.node, is_code && written.is_indented(frame))
            }
        }
}
