//! `[[documents]]`.

use std::borrow::Borrow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use docmuster_document::files::{Glob, Ignored, RealPaths, StoredPath};
use docmuster_document::format::{FileType, ReadError, Reading, load_schema};
use docmuster_document::input::{Field, Problem, Table};
use docmuster_document::model::Schema;
use docmuster_document::{files, names};

use super::catalog::Catalog;
use super::load::Loading;
use super::ownership::Claim;
use super::{DocumentPlan, DocumentSource, GlobPlan, remote};
use crate::remote::BUILT_IN_SCHEMA;

/// What one entry stands for.
#[derive(Default)]
pub(super) struct Matches {
    /// Documents by index, each with the suffix of its missions' ids.
    pub documents: Vec<(usize, Option<String>)>,
    pub schemas: Vec<Arc<Schema>>,
}

pub(super) fn add_once<S: Borrow<Arc<Schema>>>(schemas: &mut Vec<S>, schema: S) {
    if !schemas.iter().any(|other| Arc::ptr_eq(other.borrow(), schema.borrow())) {
        schemas.push(schema);
    }
}

pub(super) fn read<'a>(
    list: Option<Field<'a>>,
    loading: &mut Loading<'a>,
) -> (Catalog<Matches>, Vec<DocumentPlan>) {
    let mut documents = Vec::new();
    let catalog = Catalog::read("document", list, |id, table| {
        let output = table.get("output").and_then(|field| Some((field, loading.path(field)?)));
        let (reading, mut matches) = (read_reading(table, loading), Matches::default());
        let in_place = read_in_place(table);
        let (sources, reading) = match table.get("url") {
            Some(url) => {
                let is_alone = is_only_source(table);
                let found = loading.remotes.read(id, url, table, reading.filter(|_| is_alone))?;
                (vec![(DocumentSource::Remote(found.clone()), None)], found.reading.clone())
            }
            None => {
                remote::reject_keys(table);
                (sources(id, table, loading)?, reading?)
            }
        };
        for (source, suffix) in sources {
            let output = output.as_ref().map(|(field, path)| {
                let path = suffix.as_ref().map_or_else(|| path.clone(), |suffix| path.join(suffix));
                loading.paths.writes(Claim::output(&path, *field, documents.len()));
                path
            });
            if let (Some(field), DocumentSource::File(path)) = (in_place, &source) {
                loading.paths.writes(Claim::in_place(path, field, documents.len()));
            }
            let name = match &source {
                DocumentSource::File(path) => files::relative(path, loading.folder),
                DocumentSource::Text(_) => id.to_owned(),
                DocumentSource::Remote(remote) => remote.address.name.clone(),
            };
            let document = DocumentPlan {
                id: suffix
                    .as_ref()
                    .map_or_else(|| id.to_owned(), |suffix| format!("{id}:{suffix}")),
                fork_of: None,
                name,
                source,
                reading: reading.clone(),
                output,
                in_place: in_place.is_some(),
                from_glob: suffix.is_some(),
            };
            document
                .schema()
                .into_iter()
                .for_each(|schema| add_once(&mut matches.schemas, schema.clone()));
            matches.documents.push((documents.len(), suffix));
            documents.push(document);
        }
        Some(matches)
    });
    (catalog, documents)
}

/// Whether a document with a `url` is free of the keys of files.
fn is_only_source(table: &mut Table<'_>) -> bool {
    let given =
        ["path", "glob", "text", "exclude", "in_place"].map(|key| Some((key, table.get(key)?)));
    let mistake = |(key, field): (&str, Field<'_>)| {
        let help = "a document with a `url` is edited on its server";
        field.reject::<()>(format!("the document has both `url` and `{key}`"), help)
    };
    given.into_iter().flatten().map(mistake).count() == 0
}

/// The key, if it is true.
fn read_in_place<'a>(table: &mut Table<'a>) -> Option<Field<'a>> {
    let field = table.get("in_place").filter(|field| field.flag() == Some(true))?;
    match (table.get("output"), table.get("text")) {
        (Some(_), _) => {
            field.reject("the document has both `in_place` and an `output`", "keep one of the two")
        }
        (_, Some(_)) => field
            .reject("a `text` has no file to edit in place", "give it an `output`, or use `path`"),
        (None, None) => Some(field),
    }
}

fn read_reading(table: &mut Table<'_>, loading: &mut Loading<'_>) -> Option<Reading> {
    let fragment = table.get("fragment").and_then(Field::filled).map(Into::into);
    let Some(field) = table.get("schema") else { return Some(Reading { schema: None, fragment }) };
    if field.value().text() == Some(BUILT_IN_SCHEMA) && table.get("url").is_some() {
        return Some(Reading { schema: Some(Schema::markdown().clone()), fragment });
    }
    let path = loading.path(field)?;
    loading.paths.reads(&path, "a schema");
    Some(Reading { schema: Some(field.adopt(load_schema(&path, field.inputs()))?), fragment })
}

fn sources<'a>(
    id: &str,
    table: &mut Table<'a>,
    loading: &mut Loading<'a>,
) -> Option<Vec<(DocumentSource, Option<String>)>> {
    let (path, glob, text, exclude) =
        (table.get("path"), table.get("glob"), table.get("text"), table.get("exclude"));
    if let (None, Some(exclude)) = (glob, exclude) {
        exclude.reject::<()>(
            "`exclude` is given without `glob`",
            "it leaves files out of a glob's matches",
        );
    }
    match (path, glob, text) {
        (Some(path), None, None) => {
            Some(vec![(DocumentSource::File(existing(path, loading)?), None)])
        }
        (None, Some(glob), None) => matches(id, glob, exclude, loading),
        (None, None, Some(text)) => Some(vec![(DocumentSource::Text(text.string()?), None)]),
        (None, None, None) if table.has_slip_for(&["path", "glob", "text", "url"]) => None,
        _ => text.or(glob).unwrap_or(table.field()).reject(
            "a document needs exactly one of `path`, `glob`, `text` and `url`",
            "`path` is one file, `glob` is many, `text` is Markdown written here, and `url` is a server",
        ),
    }
}

fn existing(field: Field<'_>, loading: &Loading<'_>) -> Option<PathBuf> {
    let (path, typed) = (loading.path(field)?, field.text()?);
    let problem = match FileType::of(&path).ok_or(ReadError::UnknownType) {
        _ if field.inputs().is_replay() => return Some(path),
        _ if path.is_dir() => {
            Problem::new(format!("`{typed}` is a folder")).help("for the files in it, use `glob`")
        }
        _ if !path.exists() && Glob::is_pattern(typed) => {
            missing(&path, typed).help("for a pattern, use `glob`")
        }
        _ if !path.exists() => missing(&path, typed),
        Err(error) => Problem::new(format!("cannot read the document `{typed}`: {error}")),
        Ok(_) => return Some(path),
    };
    field.report(problem);
    None
}

/// The problem of a path that does not exist, with the file beside it that may be meant.
pub(super) fn missing(path: &Path, typed: &str) -> Problem {
    let beside = files::names_in(path.parent().unwrap_or(path));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let help = match names::nearest(&name, beside.iter().map(String::as_str)) {
        Some(near) if near != name => {
            format!("did you mean `{}`?", Path::new(typed).with_file_name(near).display())
        }
        _ => format!("looked for {}", path.display()),
    };
    Problem::new(format!("`{typed}` does not exist")).help(help)
}

fn matches<'a>(
    id: &str,
    field: Field<'a>,
    exclude: Option<Field<'a>>,
    loading: &mut Loading<'a>,
) -> Option<Vec<(DocumentSource, Option<String>)>> {
    let invalid =
        |field: Field<'_>, error| field.report(Problem::new(format!("invalid glob: {error}")));
    let pattern = field.filled()?;
    let mut glob =
        Glob::new(loading.folder, pattern).map_err(|error| invalid(field, error)).ok()?;
    let mut excluded = Vec::new();
    if let Some(exclude) = exclude {
        let mut leave_out = |item: Field<'_>| {
            let pattern = item.filled()?;
            excluded.push(pattern.to_owned());
            glob.exclude(loading.folder, pattern).map_err(|e| invalid(item, e)).ok()
        };
        if exclude.is_list() { exclude.list(leave_out).map(drop) } else { leave_out(exclude) }?;
    }
    let stored = |found: PathBuf| StoredPath::new(&found, glob.base());
    let find = || {
        glob.search(Ignored::Keep).map(|found| {
            loading.unread.extend(found.unread);
            found.matches.into_iter().map(stored).collect()
        })
    };
    let found: Vec<StoredPath> =
        match field.inputs().recall::<Vec<_>, _>(&format!("matches {id}"), find) {
            Ok(found) if found.is_empty() => {
                let left = if exclude.is_some() { " that is not excluded" } else { "" };
                let help =
                    format!("a glob starts at the manifest's folder, {}", loading.folder.display());
                return field
                    .reject(format!("the glob `{pattern}` matches no document{left}"), help);
            }
            Ok(found) => found,
            Err(error) => {
                return field.reject(
                    format!("cannot search for `{pattern}`: {error}"),
                    "`exclude` that folder",
                );
            }
        };
    let source = |found: StoredPath| {
        let path = found.from(glob.base());
        let suffix = files::relative(&path, glob.base());
        (DocumentSource::File(path), Some(suffix))
    };
    let sources = found.into_iter().map(source).collect();
    let real_base = RealPaths::default().of(glob.base());
    loading.globs.push(GlobPlan { pattern: pattern.to_owned(), exclude: excluded, real_base });
    loading.paths.reads_matches(glob, pattern);
    Some(sources)
}
