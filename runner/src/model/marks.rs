use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::Attrs;
use crate::names::{Named, named};

named! {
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

impl From<MarkType> for Mark {
    fn from(kind: MarkType) -> Self {
        Self { kind, attrs: Attrs::default() }
    }
}

/// At most one mark of each type, in the order of [`MarkType`]. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// A bit for each type.
    kinds: u8,
    /// Only if some mark has attributes. The others need no allocation.
    full: Option<Arc<SmallVec<[Mark; 1]>>>,
}

fn bit(kind: MarkType) -> u8 {
    1 << kind as u8
}

impl Marks {
    pub fn as_slice(&self) -> &[Mark] {
        static BARE: LazyLock<Vec<Vec<Mark>>> = LazyLock::new(|| {
            let set = |kinds: u8| {
                MarkType::ALL
                    .iter()
                    .filter(move |&&kind| kinds & bit(kind) != 0)
                    .map(|&kind| kind.into())
                    .collect()
            };
            (0..1 << MarkType::ALL.len()).map(set).collect()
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
        self.has(kind).then(|| self.as_slice().iter().find(|mark| mark.kind == kind))?
    }

    pub fn has(&self, kind: MarkType) -> bool {
        self.kinds & bit(kind) != 0
    }

    #[must_use]
    pub fn with(&self, mark: Mark) -> Self {
        let (kind, kinds) = (mark.kind, self.kinds | bit(mark.kind));
        match () {
            () if self.full.is_none() && mark.attrs.is_empty() => Self { kinds, full: None },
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
        marks.sort_by_key(|mark| mark.kind);
        let kinds = marks.iter().fold(0, |kinds, mark| kinds | bit(mark.kind));
        Self {
            kinds,
            full: marks.iter().any(|mark| !mark.attrs.is_empty()).then(|| Arc::new(marks.into())),
        }
    }
}
