use std::path::Path;
use std::sync::Arc;

use crate::input::{Inputs, Problem, Problems};
use crate::model::Schema;

/// The format of a document's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum FileType {
    /// CommonMark with GitHub's extensions, and front matter.
    Markdown,
    /// One paragraph for each line.
    Text,
    /// ProseMirror JSON.
    Json,
    /// A Yjs update.
    Yjs,
}

impl FileType {
    /// The type that a file's extension names, in any case.
    pub fn of(path: &Path) -> Option<Self> {
        if crate::files::is_markdown(path) {
            return Some(Self::Markdown);
        }
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "txt" => Some(Self::Text),
            "json" => Some(Self::Json),
            "yjs" => Some(Self::Yjs),
            _ => None,
        }
    }

    /// The schema of a document that names none of its own.
    pub fn schema(self) -> &'static Arc<Schema> {
        if self == Self::Text { Schema::plain_text() } else { Schema::markdown() }
    }
}

/// Reads a custom schema: ProseMirror's schema spec, in a file.
pub fn load_schema(path: &Path, inputs: &Inputs) -> Result<Arc<Schema>, Problems> {
    let reader = inputs.open(path, "schema")?;
    let root = reader.root("schema");
    let schema = Schema::from_spec(root.value().to_json()).map_err(|error| {
        let part =
            error.keys.iter().fold(root.value(), |value, key| value.get(key).unwrap_or(value));
        root.part(part).report(Problem::new(error.message));
    });
    reader.finish(schema.ok().map(Arc::new))
}
