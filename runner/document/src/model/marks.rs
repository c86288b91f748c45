use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::Attrs;
use crate::names::open_named;

open_named! {
    pub enum MarkType {
        Link = "link",
        Bold = "bold",
        Italic = "italic",
        Strike = "strike",
        Code = "code",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub kind: MarkType,
    pub attrs: Attrs,
}

impl Mark {
    fn is_bare(&self) -> bool {
        self.attrs.is_empty() && !matches!(self.kind, MarkType::Other(_))
    }
}

impl From<MarkType> for Mark {
    fn from(kind: MarkType) -> Self {
        Self { kind, attrs: Attrs::default() }
    }
}

/// In the order of [`MarkType`]. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// A bit for each known type, and one for all others.
    kinds: u8,
    /// Only if the bits do not say it all. Most marks thus need no allocation.
    full: Option<Arc<SmallVec<[Mark; 1]>>>,
}

fn bit(kind: MarkType) -> u8 {
    1 << MarkType::KNOWN.iter().position(|&known| known == kind).unwrap_or(7)
}

impl Marks {
    pub fn as_slice(&self) -> &[Mark] {
        static BARE: LazyLock<Vec<Vec<Mark>>> = LazyLock::new(|| {
            let set = |kinds: u8| {
                MarkType::KNOWN
                    .iter()
                    .filter(move |&&kind| kinds & bit(kind) != 0)
                    .map(|&kind| kind.into())
                    .collect()
            };
            (0..1 << MarkType::KNOWN.len()).map(set).collect()
        });
        match &self.full {
            Some(marks) => marks,
            None if self.kinds == 0 => &[],
            None => &BARE[usize::from(self.kinds)],
        }
    }

    /// The types as bits, and the marks themselves if those do not say it all.
    pub(super) fn parts(&self) -> (u8, &[Mark]) {
        (self.kinds, self.full.as_ref().map_or(&[], |marks| marks))
    }

    pub fn is_empty(&self) -> bool {
        self.kinds == 0
    }

    pub fn get(&self, kind: MarkType) -> Option<&Mark> {
        (self.kinds & bit(kind) != 0)
            .then(|| self.as_slice().iter().find(|mark| mark.kind == kind))?
    }

    pub fn has(&self, kind: MarkType) -> bool {
        if let MarkType::Other(_) = kind {
            self.get(kind).is_some()
        } else {
            self.kinds & bit(kind) != 0
        }
    }

    #[must_use]
    pub fn without(&self, unwanted: impl Fn(&Mark) -> bool) -> Self {
        self.as_slice().iter().filter(|mark| !unwanted(mark)).cloned().collect()
    }

    /// With this mark in place of any other of its type.
    #[must_use]
    pub fn with(&self, mark: Mark) -> Self {
        let (kind, kinds) = (mark.kind, self.kinds | bit(mark.kind));
        match () {
            () if self.full.is_none() && mark.is_bare() => Self { kinds, full: None },
            () if self.is_empty() => Self { kinds, full: Some(Arc::new([mark].into())) },
            () => self
                .as_slice()
                .iter()
                .filter(|other| other.kind != kind)
                .cloned()
                .chain([mark])
                .collect(),
        }
    }
}

impl FromIterator<Mark> for Marks {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        let mut marks: Vec<Mark> = marks.into_iter().collect();
        let spelling = |mark: &Mark| serde_json::json!(mark.attrs).to_string();
        marks.sort_by(|a, b| a.kind.cmp(&b.kind).then_with(|| spelling(a).cmp(&spelling(b))));
        let kinds = marks.iter().fold(0, |kinds, mark| kinds | bit(mark.kind));
        Self {
            kinds,
            full: marks.iter().any(|mark| !mark.is_bare()).then(|| Arc::new(marks.into())),
        }
    }
}
