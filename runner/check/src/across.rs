//! Requirements that hold a document's metadata against its own name and against other documents.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use docmuster_document::input::{Data, Field, Table};
use docmuster_document::model::{Place, folded};
use docmuster_document::names::quoted;
use docmuster_document::{files, names};
use serde_json::Value as Json;

use super::metadata::{Metadata, MetadataSchema, bytes_of};
use super::read::Setting;
use super::template::{Filled, Template};
use super::{Findings, Rule};

pub(crate) struct FileName(Template);

impl FileName {
    pub(crate) fn read(table: &mut Table<'_>) -> Option<Self> {
        Template::read(table.need("template")?).map(Self)
    }
}

impl Rule for FileName {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let key = self.0.keys().next();
        let Some(metadata) = key.map_or(Some(None), |_| findings.metadata().map(Some)) else {
            return;
        };
        let Some(file) = findings.subject.surroundings.file else {
            findings.at_place(place, "an inline text has no file name".to_owned());
            return;
        };
        let (message, expected, actual) =
            match self.0.fill(|key| metadata?.spelling(metadata?.get(key)?)) {
                Err(key) => (
                    format!("the metadata has no `{key}` to hold the file's name against"),
                    key.to_owned(),
                    None,
                ),
                Ok(wanted) => {
                    let mut steps: Vec<_> = file
                        .iter()
                        .rev()
                        .take(wanted.0.len())
                        .map(|step| step.to_string_lossy())
                        .collect();
                    steps.reverse();
                    if steps.len() == wanted.0.len()
                        && wanted.0.iter().zip(&steps).all(|(name, step)| name.matches(step))
                    {
                        return;
                    }
                    let actual = steps.join("/");
                    (
                        format!("the file is named `{actual}`, expected `{wanted}`"),
                        wanted.to_string(),
                        Some(actual),
                    )
                }
            };
        let finding = match metadata.zip(key) {
            Some((metadata, key)) => {
                findings.at_metadata(metadata, metadata.get(key).map_or(0..0, bytes_of), message)
            }
            None => findings.at_place(place, message),
        };
        finding.compared(expected, actual);
    }
}

pub(crate) struct Unique(String);

impl Unique {
    pub(crate) fn read(table: &mut Table<'_>) -> Option<Self> {
        Some(Self(table.need("key")?.filled()?.to_owned()))
    }
}

impl Rule for Unique {
    fn check(&self, _: &Place<'_>, findings: &mut Findings<'_>) {
        const MOST_NAMED: usize = 3;
        let Some(metadata) = findings.metadata() else { return };
        let (key, surroundings) = (&self.0, findings.subject.surroundings);
        let own = surroundings.library.holder(surroundings.name, surroundings.file);
        for value in metadata.items(key) {
            let Some(text) = metadata.scalar(value) else { continue };
            let holders = surroundings.library.holders(key, &folded(&text));
            let others = holders.len()
                - usize::from(holders.binary_search_by(|name| (**name).cmp(own)).is_ok());
            if others > 0 {
                let named =
                    names::list(holders.iter().filter(|&name| name != own).take(MOST_NAMED));
                let more = if others > MOST_NAMED {
                    format!(" and {} more", others - MOST_NAMED)
                } else {
                    String::new()
                };
                let finding = findings.at_metadata(
                    metadata,
                    bytes_of(value),
                    format!("`{key}` is {}, which is not unique", quoted(&text)),
                );
                finding.detail(&format!(": it is also in {named}{more}")).compared(1, others + 1);
            }
        }
    }

    fn compared_key(&self) -> Option<&str> {
        Some(&self.0)
    }
}

pub(crate) struct References {
    key: String,
    split: Option<String>,
    template: Option<Template>,
    schema: Option<MetadataSchema>,
}

impl References {
    pub(crate) fn read(table: &mut Table<'_>, setting: &mut Setting<'_>) -> Option<Self> {
        let key = table.need("key").and_then(Field::filled);
        let split = table.get("split").and_then(Field::filled).map(str::to_owned);
        let template = table.get("template").and_then(|field| match Template::read(field)? {
            template
                if template.keys().next().is_some()
                    && template.keys().all(|key| key == "value") =>
            {
                Some(template)
            }
            _ => field.reject(
                "the template needs `{value}`, and no other placeholder",
                "as in \"eip-{value}.md\"",
            ),
        });
        let schema = table.get("schema").and_then(|field| MetadataSchema::read(field, setting));
        Some(Self { key: key?.to_owned(), split, template, schema })
    }

    /// Each value that the key holds, and where it stands in the metadata's source.
    fn values(
        &self,
        metadata: &Metadata,
        findings: &mut Findings<'_>,
    ) -> Vec<(String, Range<usize>)> {
        let mut values = Vec::new();
        for item in metadata.items(&self.key).iter().filter(|item| !matches!(item.data, Data::Null))
        {
            let Some(whole) = metadata.spelling(item) else {
                let message = format!(
                    "`{}` holds {}, which names no document",
                    self.key,
                    item.data.describe()
                );
                findings.at_metadata(metadata, bytes_of(item), message);
                continue;
            };
            let parts: Vec<&str> =
                self.split.as_ref().map_or(vec![&whole], |split| whole.split(split).collect());
            let mut from = item.span.start;
            for part in parts.into_iter().map(str::trim).filter(|part| !part.is_empty()) {
                let found = metadata
                    .source
                    .text()
                    .get(from..item.span.end)
                    .and_then(|rest| rest.find(part));
                let bytes = found.map_or(bytes_of(item), |at| from + at..from + at + part.len());
                values.push((part.to_owned(), bytes));
                from += found.map_or(0, |at| at + part.len());
            }
        }
        values
    }

    /// What is wrong with the document that a value points to, and hints that may change while that stays.
    fn fault(&self, value: &str, findings: &Findings<'_>) -> Option<(String, String)> {
        let surroundings = findings.subject.surroundings;
        let (wanted, found) = match self
            .template
            .as_ref()
            .and_then(|template| template.fill(|_| Some(value.to_owned())).ok())
        {
            Some(wanted) => (wanted.to_string(), first_match(&wanted, findings)),
            None => (
                value.to_owned(),
                Some(files::joined(surroundings.folder, value))
                    .filter(|path| surroundings.library.exists(path)),
            ),
        };
        let Some(path) = found else {
            return Some((format!("`{wanted}` does not exist"), String::new()));
        };
        let schema = self.schema.as_ref()?;
        let (causes, hints): (Vec<_>, String) = match &*surroundings.library.metadata(&path) {
            Ok(metadata) => schema
                .faults(metadata)
                .into_iter()
                .map(|fault| (fault.message, fault.hint))
                .collect(),
            Err(malformed) => (vec![malformed.message.clone()], String::new()),
        };
        let name = files::relative(&path, surroundings.folder);
        (!causes.is_empty()).then(|| (format!("in `{name}`, {}", causes.join(", and ")), hints))
    }
}

fn first_match(wanted: &Filled, findings: &Findings<'_>) -> Option<PathBuf> {
    let surroundings = findings.subject.surroundings;
    let candidates =
        wanted.0.iter().fold(vec![surroundings.folder.to_owned()], |mut folders, name| {
            // With `..` or links, the ways to a few folders would multiply at each step.
            if folders.len() > 1 {
                let (mut real, mut seen) = (files::RealPaths::default(), HashSet::new());
                folders.retain(|folder| seen.insert(real.of(folder)));
            }
            let below = |folder: PathBuf| match name.exact() {
                Some(exact) => vec![files::joined(&folder, exact)],
                None => name
                    .among(&surroundings.library.listing(&folder))
                    .map(|entry| folder.join(entry))
                    .collect(),
            };
            folders.into_iter().flat_map(below).collect()
        });
    candidates.into_iter().find(|path| surroundings.library.exists(path))
}

impl Rule for References {
    fn check(&self, _: &Place<'_>, findings: &mut Findings<'_>) {
        let Some(metadata) = findings.metadata() else { return };
        for (value, bytes) in self.values(metadata, findings) {
            if let Some((fault, hints)) = self.fault(&value, findings) {
                let message = format!("`{}` points to {}, but {fault}", self.key, quoted(&value));
                findings
                    .at_metadata(metadata, bytes, message)
                    .detail(&hints)
                    .compared(Json::Null, &*value);
            }
        }
    }

    fn optional_key(&self) -> Option<&str> {
        Some(&self.key)
    }

    fn reads_other_documents(&self) -> bool {
        true
    }
}
