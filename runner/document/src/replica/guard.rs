//! Walks a foreign update before yrs does, which trusts its counts and recurses as deep as it nests.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use yrs::encoding::read::{Cursor, Read};

use crate::model::MOST_DEPTH;

const DELETED: u8 = 1;
const TEXT: u8 = 4;

type Id = (u64, u32);
type Checked<T> = Result<T, Box<dyn std::error::Error>>;

/// A run of clock values, and how it hangs in the document.
struct Item {
    id: Id,
    length: u32,
    /// Its parent or a sibling, and how much deeper than that it is.
    link: Option<(Id, usize)>,
}

/// What an update holds of one client's clock, and what it needs of it.
#[derive(Default)]
pub(super) struct Reach {
    pub first: Option<u32>,
    /// After its last item.
    pub end: u32,
    /// From here to the end, nothing is left out.
    pub unbroken_from: u32,
    /// After the last value that any item hangs on, or that is deleted.
    pub needed: u32,
}

#[derive(Default)]
pub(super) struct Survey {
    pub reaches: BTreeMap<u64, Reach>,
    /// None is empty.
    pub deletions: Vec<(u64, Range<u32>)>,
    /// Each run of characters: its id, its last clock value, and where its bytes are in the update.
    pub texts: Vec<(Id, u32, Range<usize>)>,
    /// It adds nothing but characters.
    pub is_typing: bool,
}

impl Survey {
    fn needs(&mut self, (client, clock): Id) {
        let reach = self.reaches.entry(client).or_default();
        reach.needed = reach.needed.max(clock.saturating_add(1));
    }

    fn holds(&mut self, (client, clock): Id, end: u32) -> Checked<()> {
        let reach = self.reaches.entry(client).or_default();
        if clock < reach.end {
            return Err("two of its items have one id".into());
        }
        reach.first.get_or_insert(clock);
        (reach.unbroken_from, reach.end) =
            (if clock == reach.end { reach.unbroken_from } else { clock }, end);
        Ok(())
    }
}

/// Gives the clients that have written to the document, or what is wrong with the update.
pub(super) fn inspect(update: &[u8]) -> Result<BTreeSet<u64>, String> {
    Ok(survey(update)?
        .reaches
        .into_iter()
        .filter(|(_, reach)| reach.end > 0)
        .map(|(client, _)| client)
        .collect())
}

pub(super) fn survey(update: &[u8]) -> Result<Survey, String> {
    whole(update, |input| {
        let mut survey = Survey { is_typing: true, ..Survey::default() };
        let mut items = read_items(input, &mut survey)?;
        for _ in 0..input.read_var::<u32>()? {
            let client = read_client(input)?;
            for _ in 0..input.read_var::<u32>()? {
                let start: u32 = input.read_var()?;
                let end =
                    start.checked_add(input.read_var()?).ok_or("a deletion is out of range")?;
                // Nobody writes one, and yrs would split a character there and tell nobody.
                if end == start {
                    return Err("a deletion is empty".into());
                }
                survey.needs((client, end - 1));
                survey.deletions.push((client, start..end));
            }
        }
        items.sort_unstable_by_key(|item| item.id);
        check_depth(&items).map(|()| survey)
    })
}

pub(super) fn read_state_vector(bytes: &[u8]) -> Result<Vec<Id>, String> {
    whole(bytes, |input| (0..input.read_var::<u32>()?).map(|_| read_id(input)).collect())
}

fn whole<T>(bytes: &[u8], read: impl FnOnce(&mut Cursor<'_>) -> Checked<T>) -> Result<T, String> {
    let mut input = Cursor::new(bytes);
    let read = read(&mut input).map_err(|error| error.to_string())?;
    if input.has_content() { Err("other bytes follow it".to_owned()) } else { Ok(read) }
}

fn read_client(input: &mut Cursor<'_>) -> Checked<u64> {
    Ok(Some(input.read_var::<u64>()?)
        .filter(|client| client >> 53 == 0)
        .ok_or("a client's id is out of range")?)
}

fn read_id(input: &mut Cursor<'_>) -> Checked<Id> {
    Ok((read_client(input)?, input.read_var()?))
}

fn read_text<'a>(input: &'a mut Cursor<'_>) -> Checked<&'a str> {
    Ok(str::from_utf8(input.read_buf()?)?)
}

fn read_items(input: &mut Cursor<'_>, survey: &mut Survey) -> Checked<Vec<Item>> {
    const GONE: u8 = 0;
    const SKIPPED: u8 = 10;
    let mut items = Vec::new();
    for _ in 0..input.read_var::<u32>()? {
        let count: u32 = input.read_var()?;
        let mut id = read_id(input)?;
        for _ in 0..count {
            let info = input.read_u8()?;
            let (link, length) = match info {
                GONE | SKIPPED => (None, input.read_var()?),
                _ if info & 0x1f == TEXT => {
                    let (link, text) = (read_link(input, info, survey)?, read_text(input)?);
                    let (length, bytes) = (text.encode_utf16().count() as u32, text.len());
                    survey.texts.push((
                        id,
                        id.1.wrapping_add(length).wrapping_sub(1),
                        input.next - bytes..input.next,
                    ));
                    (link, length)
                }
                _ => (read_link(input, info, survey)?, read_content(input, info & 0x1f)?),
            };
            let end =
                id.1.checked_add(length)
                    .filter(|_| length > 0)
                    .ok_or("an item has no sound length")?;
            if info != SKIPPED {
                survey.holds(id, end)?;
                survey.is_typing &= matches!(info & 0x3f, TEXT | DELETED);
            }
            items.push(Item { id, length, link });
            id.1 = end;
        }
    }
    Ok(items)
}

fn read_link(
    input: &mut Cursor<'_>,
    info: u8,
    survey: &mut Survey,
) -> Checked<Option<(Id, usize)>> {
    let mut read_needed = |input: &mut Cursor<'_>| read_id(input).inspect(|&id| survey.needs(id));
    let [left, right] = [0x80, 0x40].map(|flag| (info & flag != 0).then(|| read_needed(input)));
    if let Some(sibling) = left.transpose()?.or(right.transpose()?) {
        return Ok(Some((sibling, 0)));
    }
    let parent = if input.read_var::<u32>()? == 1 {
        read_text(input).map(|_| None)?
    } else {
        Some((read_needed(input)?, 1))
    };
    if info & 0x20 != 0 {
        read_text(input)?;
    }
    Ok(parent)
}

/// Gives its length in clock values.
fn read_content(input: &mut Cursor<'_>, kind: u8) -> Checked<u32> {
    const BINARY: u8 = 3;
    const EMBED: u8 = 5;
    const FORMAT: u8 = 6;
    const TYPE: u8 = 7;
    const VALUES: u8 = 8;
    const XML_ELEMENT: u8 = 3;
    Ok(match kind {
        DELETED => input.read_var()?,
        BINARY => input.read_buf().map(|_| 1)?,
        EMBED => read_text(input).map(|_| 1)?,
        FORMAT => read_text(input).map(drop).and_then(|()| read_text(input).map(|_| 1))?,
        TYPE if input.read_u8()? == XML_ELEMENT => read_text(input).map(|_| 1)?,
        TYPE => 1,
        VALUES => {
            let count = input.read_var()?;
            (0..count).try_for_each(|_| read_value(input, 0)).map(|()| count)?
        }
        _ => return Err("it has a kind of content that is not supported".into()),
    })
}

fn read_value(input: &mut Cursor<'_>, depth: usize) -> Checked<()> {
    match input.read_u8()? {
        _ if depth > MOST_DEPTH => return Err("a value nests too deeply".into()),
        120 | 121 | 126 | 127 => {}
        125 => skip_integer(input)?,
        124 => drop(input.read_f32()?),
        122 | 123 => drop(input.read_f64()?),
        119 => read_text(input).map(drop)?,
        116 => input.read_buf().map(drop)?,
        tag @ (117 | 118) => {
            for _ in 0..input.read_var::<u32>()? {
                (tag == 118).then(|| read_text(input).map(drop)).transpose()?;
                read_value(input, depth + 1)?;
            }
        }
        _ => return Err("a value has no known type".into()),
    }
    Ok(())
}

/// yrs overflows on one of more than 62 bits. Yjs writes at most 53.
fn skip_integer(input: &mut Cursor<'_>) -> Checked<()> {
    for _ in 0..9 {
        if input.read_u8()? < 0x80 {
            return Ok(());
        }
    }
    Err("a number is out of range".into())
}

/// `items` are sorted by id.
fn check_depth(items: &[Item]) -> Checked<()> {
    let holder = |(client, clock): Id| {
        let index = items.partition_point(|item| item.id <= (client, clock)).checked_sub(1)?;
        (items[index].id.0 == client && clock - items[index].id.1 < items[index].length)
            .then_some(index)
    };
    let mut depths: Vec<Option<usize>> = vec![None; items.len()];
    for first in 0..items.len() {
        let (mut chain, mut next) = (Vec::new(), Some(first));
        while let Some(index) = next.filter(|&index| depths[index].is_none()) {
            chain.push(index);
            next = items[index].link.and_then(|(id, _)| holder(id));
            if chain.len() > items.len() {
                return Err("its items refer to each other in a circle".into());
            }
        }
        let mut depth = next.and_then(|index| depths[index]).unwrap_or(0);
        for index in chain.into_iter().rev() {
            depth += items[index].link.map_or(0, |(_, deeper)| deeper);
            depths[index] = Some(depth);
        }
        // A text block's shared text and its characters are two levels of their own.
        if depth > MOST_DEPTH + 3 {
            return Err(format!("it nests more than {MOST_DEPTH} deep").into());
        }
    }
    Ok(())
}
