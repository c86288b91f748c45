//! A JSON Schema for metadata, and its verdicts in a writer's words.

use std::ops::Range;
use std::sync::LazyLock;

use docmuster_document::files::Fence;
use docmuster_document::input::{Data, Field, Problem, Value};
use docmuster_document::names::quoted;
use docmuster_document::targeting::read_pattern_text;
use docmuster_document::{files, names};
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::paths::{Location, LocationSegment};
use jsonschema::{Draft, ValidationError, Validator};
use serde_json::{Value as Json, json};

use super::super::read::Setting;
use super::Metadata;
use super::keywords::check_keywords;
use super::reach::{MOST_DEPTH, MOST_STEPS, Reach, has_references};

/// The formats that draft 4 lacks. A schema of an early draft that names one means it all the same.
const LATER_FORMATS: [&str; 8] = [
    "duration",
    "iri",
    "iri-reference",
    "json-pointer",
    "relative-json-pointer",
    "uri-reference",
    "uri-template",
    "uuid",
];

pub(crate) struct MetadataSchema {
    validator: Validator,
    reach: Option<Reach>,
    pub json: Json,
}

pub(crate) struct Fault {
    /// In the metadata's source.
    pub bytes: Range<usize>,
    pub message: String,
    /// Ends the message, and may change while the fault stays.
    pub hint: String,
    pub expected: Json,
    pub actual: Json,
}

impl MetadataSchema {
    /// A table, or the path of a file that holds one.
    pub(crate) fn read(field: Field<'_>, setting: &mut Setting<'_>) -> Option<Self> {
        if field.is_table() {
            return Self::compile(field);
        }
        let path = files::resolve(setting.folder, field.filled()?.as_ref());
        if !Fence::around(setting.folder).allows(&path) {
            return field
                .reject("the schema is outside the git work tree", "copy it into the repository");
        }
        let reader = field.adopt(field.inputs().open(&path, "schema").map_err(Into::into))?;
        setting.files.push(path);
        field.adopt(reader.finish(Self::compile(reader.root("schema"))))
    }

    fn compile(field: Field<'_>) -> Option<Self> {
        let json = field.value().to_json();
        check_keywords(field);
        check_patterns(field)?;
        let reach = has_references(&json).then(|| Reach::of(&json)).flatten();
        if reach.as_ref().is_some_and(|reach| !reach.is_bounded_on(&Json::Null, MOST_STEPS)) {
            return field.reject(
                format!("the schema cannot be used: {}", unbounded()),
                "a schema may refer to itself only for a key or an item",
            );
        }
        let mut options = jsonschema::options()
            .should_validate_formats(true)
            .should_ignore_unknown_formats(false);
        if Draft::default().detect(&json) <= Draft::Draft7 {
            for format in LATER_FORMATS {
                options = options.with_format(format, as_in_latest_draft(format));
            }
        }
        match options.offline().build(&json) {
            Ok(validator) => Some(Self { validator, reach, json }),
            Err(error) => {
                let part = descend(field.value(), error.instance_path());
                field.part(part).report(Problem::new(format!("invalid JSON Schema: {error}")));
                None
            }
        }
    }

    /// Whether a schema in it has this key among its `properties` or `required`.
    pub(crate) fn names(&self, key: &str) -> bool {
        fn names(schema: &Json, key: &str) -> bool {
            let own = || {
                schema["properties"].get(key).is_some()
                    || schema["required"].as_array().is_some_and(|keys| keys.contains(&key.into()))
            };
            match schema {
                Json::Object(keywords) => own() || keywords.values().any(|inner| names(inner, key)),
                Json::Array(schemas) => schemas.iter().any(|inner| names(inner, key)),
                _ => false,
            }
        }
        names(&self.json, key) || key.split('.').all(|part| names(&self.json, part))
    }

    pub(crate) fn faults(&self, metadata: &Metadata) -> Vec<Fault> {
        let instance = metadata.root.to_json();
        let is_within =
            |steps| self.reach.as_ref().is_none_or(|it| it.is_bounded_on(&instance, steps));
        if !is_within(MOST_STEPS) {
            // Saying yes or no takes no memory, and far less time for each step.
            if is_within(100 * MOST_STEPS) && self.validator.is_valid(&instance) {
                return Vec::new();
            }
            return vec![Fault {
                bytes: 0..0,
                message: "the metadata cannot be held against the schema".to_owned(),
                hint: format!(": {}", unbounded()),
                expected: Json::Null,
                actual: Json::Null,
            }];
        }
        if self.validator.is_valid(&instance) {
            return Vec::new();
        }
        self.validator
            .iter_errors(&instance)
            .flat_map(|error| self.explain(&error, metadata))
            .collect()
    }

    fn explain(&self, error: &ValidationError<'_>, metadata: &Metadata) -> Vec<Fault> {
        let value = descend(&metadata.root, error.instance_path());
        let path = dotted(error.instance_path());
        let below = |key: &str| {
            if path.is_empty() { format!("`{key}`") } else { format!("`{path}.{key}`") }
        };
        // The part of the schema that the keyword is in, for the keys that it knows.
        let parent = error
            .schema_path()
            .as_str()
            .rsplit_once('/')
            .and_then(|(parent, _)| self.json.pointer(parent));
        let known: Vec<&str> = parent
            .and_then(|schema| schema["properties"].as_object())
            .into_iter()
            .flatten()
            .map(|(key, _)| &**key)
            .collect();
        let bytes = if path.is_empty() { 0..0 } else { super::bytes_of(value) };
        let actual = || error.instance().clone().into_owned();
        let subject = if path.is_empty() { "the metadata".to_owned() } else { format!("`{path}`") };
        let (message, hint, expected) = match error.kind() {
            Kind::Required { property } => {
                let key = property.as_str().unwrap_or_default();
                let others = value
                    .entries()
                    .iter()
                    .map(|entry| &*entry.key)
                    .filter(|other| !known.contains(other));
                let slip = names::nearest(key, others)
                    .and_then(|near| value.entries().iter().find(|entry| entry.key == near));
                let hint = slip
                    .map(|slip| format!("; is `{}` a slip for it?", slip.key))
                    .unwrap_or_default();
                return vec![Fault {
                    bytes: slip.map_or(bytes, |slip| slip.key_span.clone()),
                    message: format!("the metadata has no {}", below(key)),
                    hint,
                    expected: property.clone(),
                    actual: Json::Null,
                }];
            }
            Kind::AdditionalProperties { unexpected }
            | Kind::UnevaluatedProperties { unexpected } => {
                let entries =
                    value.entries().iter().filter(|entry| unexpected.contains(&entry.key));
                let fault = |entry: &docmuster_document::input::Entry| {
                    let near = names::nearest(&entry.key, known.iter().copied());
                    let hint =
                        near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                    let message = format!("the key {} is not allowed", below(&entry.key));
                    Fault {
                        bytes: entry.key_span.clone(),
                        message,
                        hint,
                        expected: Json::Null,
                        actual: entry.key.clone().into(),
                    }
                };
                return entries.map(fault).collect();
            }
            Kind::Enum { options } => {
                let allowed = options.as_array().map_or(&[][..], Vec::as_slice);
                let near = error.instance().as_str().and_then(|typed| {
                    names::nearest(typed, allowed.iter().filter_map(Json::as_str))
                });
                let listed = || allowed.iter().map(Json::to_string).collect::<Vec<_>>().join(", ");
                let help = near.map_or_else(
                    || format!("expected one of {}", listed()),
                    |near| format!("did you mean {}?", quoted(near)),
                );
                (
                    format!("{subject} is {}", shown(error.instance())),
                    format!("; {help}"),
                    json!(options),
                )
            }
            _ => {
                let keyword = self.json.pointer(error.schema_path().as_str());
                let cause = error.masked_with(shown(error.instance())).to_string();
                let nearest = self.nearest_alternative(error, metadata).unwrap_or_default();
                (
                    format!("{subject}: {cause}{nearest}"),
                    String::new(),
                    keyword.cloned().unwrap_or_default(),
                )
            }
        };
        vec![Fault { bytes, message, hint, expected, actual: actual() }]
    }

    /// A message does not show a table's or a list's content, so without this all the ways in which
    /// one can miss every alternative would read the same.
    fn nearest_alternative(
        &self,
        error: &ValidationError<'_>,
        metadata: &Metadata,
    ) -> Option<String> {
        let (Kind::AnyOf { context } | Kind::OneOfNotValid { context }) = error.kind() else {
            return None;
        };
        if !error.instance().is_object() && !error.instance().is_array() {
            return None;
        }
        let alternatives = context.iter().map(|errors| {
            let faults = errors.iter().flat_map(|error| self.explain(error, metadata));
            faults.map(|fault| fault.message).collect::<Vec<_>>()
        });
        Some(format!("; for the nearest, {}", alternatives.min_by_key(Vec::len)?.join(", and ")))
    }
}

fn as_in_latest_draft(format: &'static str) -> impl Fn(&str) -> bool + Send + Sync {
    let validator = LazyLock::new(move || {
        jsonschema::options().should_validate_formats(true).build(&json!({ "format": format })).ok()
    });
    move |text| validator.as_ref().is_some_and(|validator| validator.is_valid(&text.into()))
}

fn unbounded() -> String {
    format!("its `$ref`s go in a circle, or past {MOST_DEPTH} levels or {MOST_STEPS} steps")
}

fn shown(value: &Json) -> String {
    match value {
        Json::String(text) => quoted(text),
        Json::Null => "an empty value".to_owned(),
        Json::Array(_) => "the list".to_owned(),
        Json::Object(_) => "the table".to_owned(),
        other => other.to_string(),
    }
}

/// The value at a location, or the nearest one above it.
fn descend<'v>(root: &'v Value, location: &Location) -> &'v Value {
    location.segments().fold(root, |value, segment| {
        let inner = match (&value.data, segment) {
            (Data::List(items), LocationSegment::Index(index)) => items.get(index),
            (_, segment) => value.get(&segment.to_string()),
        };
        inner.unwrap_or(value)
    })
}

fn dotted(location: &Location) -> String {
    let part = |segment| match segment {
        LocationSegment::Property(key) => format!(".{key}"),
        LocationSegment::Index(index) => format!("[{index}]"),
    };
    location.segments().map(part).collect::<String>().trim_start_matches('.').to_owned()
}

fn check_patterns(schema: Field<'_>) -> Option<()> {
    let value = schema.value();
    let keyed = value.get("patternProperties").into_iter().flat_map(Value::entries);
    let own = value.get("pattern").and_then(Value::text);
    for pattern in keyed.map(|entry| &*entry.key).chain(own) {
        read_pattern_text(schema, pattern)?;
    }
    let mut inner = value.entries().iter().map(|entry| &entry.value).chain(value.items());
    inner.try_for_each(|inner| check_patterns(schema.part(inner)))
}
