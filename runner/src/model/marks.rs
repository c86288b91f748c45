use std::sync::Arc;

use super::Attrs;
use crate::names::named;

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
pub struct Marks(Option<Arc<[Mark]>>);

impl Marks {
    pub fn as_slice(&self) -> &[Mark] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, kind: MarkType) -> Option<&Mark> {
        self.as_slice().iter().find(|mark| mark.kind == kind)
    }

    pub fn has(&self, kind: MarkType) -> bool {
        self.get(kind).is_some()
    }

    #[must_use]
    pub fn with(&self, mark: Mark) -> Self {
        if self.is_empty() {
            return Self(Some(Arc::new([mark])));
        }
        let kind = mark.kind;
        self.as_slice().iter().filter(|other| other.kind != kind).cloned().chain([mark]).collect()
    }
}

impl FromIterator<Mark> for Marks {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        let mut marks: Vec<Mark> = marks.into_iter().collect();
        marks.sort_by_key(|mark| mark.kind);
        Self((!marks.is_empty()).then(|| marks.into()))
    }
}
