//! A document's metadata: its front matter, or the sidecar file beside it.

mod keywords;
mod reach;
mod rule;
mod schema;

use std::ops::Range;
use std::path::{Path, PathBuf};

use docmuster_document::format::unfenced;
use docmuster_document::input::{Data, Entry, Syntax, Value};
use docmuster_document::model::{Source, folded};
pub(crate) use rule::MeetsSchema;
pub(crate) use schema::MetadataSchema;

pub(crate) struct Metadata {
    /// The values' spans point into it. For front matter, it has the file's first lines.
    pub source: Source,
    /// A table.
    pub root: Value,
}

/// Metadata that cannot be read.
pub(crate) struct Malformed {
    pub message: String,
    pub place: Option<(Source, usize)>,
}

impl Malformed {
    pub(crate) fn new(message: String) -> Self {
        Self { message, place: None }
    }
}

/// `{stem}` in a sidecar's name is the document's name without its extension.
pub(crate) fn sidecar_path(document: &Path, sidecar: &str) -> PathBuf {
    document.with_file_name(
        sidecar.replace("{stem}", &document.file_stem().unwrap_or_default().to_string_lossy()),
    )
}

/// Where a value stands in the metadata's source. Of a list or a table only the start is given,
/// since not every parser says where one ends.
pub(crate) fn bytes_of(value: &Value) -> Range<usize> {
    match value.data {
        Data::List(_) | Data::Table(_) => value.span.start..value.span.start,
        _ => value.span.clone(),
    }
}

impl Metadata {
    /// Without front matter there are no keys.
    pub(crate) fn of_front_matter(front_matter: Option<&str>) -> Result<Self, Malformed> {
        let text = front_matter.unwrap_or_default();
        let (inner, syntax) = unfenced(text);
        Self::parse(text, &inner, syntax, "the front matter")
    }

    pub(crate) fn of_sidecar(text: &str, syntax: Syntax) -> Result<Self, Malformed> {
        let text = docmuster_document::files::without_bom(text);
        Self::parse(text, text, syntax, "the sidecar")
    }

    fn parse(source: &str, text: &str, syntax: Syntax, what: &str) -> Result<Self, Malformed> {
        let source = Source::new(source.to_owned());
        let parsed = if text.trim().is_empty() {
            Ok(Value { span: 0..0, data: Data::Null })
        } else {
            syntax.parse(text)
        };
        let (message, offset) = match parsed {
            Ok(Value { data: Data::Null, span }) => {
                return Ok(Self { source, root: Value { span, data: Data::Table(Vec::new()) } });
            }
            Ok(root @ Value { data: Data::Table(_), .. }) => return Ok(Self { source, root }),
            Ok(other) => (
                format!("{what} is {}, not keys with values", other.data.describe()),
                other.span.start,
            ),
            Err(error) => (format!("{what} is {error}"), error.span.start),
        };
        Err(Malformed { message, place: Some((source, offset)) })
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        self.root.entries()
    }

    /// A key, or a path of keys with dots between them.
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.root.get(key).or_else(|| key.split('.').try_fold(&self.root, Value::get))
    }

    /// The items of a list, or else the one value, or none.
    pub(crate) fn items(&self, key: &str) -> &[Value] {
        match self.get(key) {
            Some(Value { data: Data::List(items), .. }) => items,
            value => value.map(std::slice::from_ref).unwrap_or_default(),
        }
    }

    pub(crate) fn scalar(&self, value: &Value) -> Option<String> {
        value.scalar(self.source.text())
    }

    /// A value as it goes into a file's name, where 0012 keeps its zeros.
    pub(crate) fn spelling(&self, value: &Value) -> Option<String> {
        let digits =
            self.source.text().get(value.span.clone()).filter(|text| text.parse::<u64>().is_ok());
        digits.map(str::to_owned).or_else(|| self.scalar(value))
    }

    /// The scalars that a key has: one, or the items of a list.
    pub(crate) fn scalars(&self, key: &str) -> impl Iterator<Item = String> {
        self.items(key).iter().filter_map(|item| self.scalar(item))
    }

    /// The same, folded so that values which read the same are equal.
    pub(crate) fn folded_scalars(&self, key: &str) -> impl Iterator<Item = String> {
        self.scalars(key).map(|value| folded(&value).into_owned())
    }
}
