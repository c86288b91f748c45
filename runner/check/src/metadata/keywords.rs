//! Refuses the keywords that a JSON Schema validator would ignore, since they would check nothing.

use std::collections::HashSet;

use docmuster_document::input::{Data, Field, Problem, Value};
use docmuster_document::names;
use jsonschema::Draft::{self, Draft4, Draft6, Draft7, Draft201909, Draft202012};
use percent_encoding::percent_decode_str;

/// What a keyword's value holds.
#[derive(Clone, Copy)]
enum Holds {
    /// One schema, or a list of them.
    Schemas,
    SchemasByName,
    NoSchema,
}

/// Keywords that check something, by the first draft in which the validator obeys them.
const CHECKS: &[(Draft, Holds, &[&str])] = &[
    (Draft4, Holds::Schemas, &["items", "additionalItems", "additionalProperties"]),
    (Draft4, Holds::Schemas, &["allOf", "anyOf", "oneOf", "not"]),
    (Draft4, Holds::SchemasByName, &["properties", "patternProperties", "dependencies"]),
    (Draft4, Holds::NoSchema, &["$ref", "type", "enum", "required", "format", "pattern"]),
    (Draft4, Holds::NoSchema, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]),
    (Draft4, Holds::NoSchema, &["multipleOf", "minLength", "maxLength", "uniqueItems"]),
    (Draft4, Holds::NoSchema, &["minItems", "maxItems", "minProperties", "maxProperties"]),
    (Draft6, Holds::Schemas, &["contains", "propertyNames"]),
    (Draft6, Holds::NoSchema, &["const"]),
    (Draft7, Holds::Schemas, &["if", "then", "else"]),
    (Draft201909, Holds::Schemas, &["unevaluatedItems", "unevaluatedProperties"]),
    (Draft201909, Holds::SchemasByName, &["dependentSchemas"]),
    (Draft201909, Holds::NoSchema, &["dependentRequired", "minContains", "maxContains"]),
    (Draft201909, Holds::NoSchema, &["$recursiveRef"]),
    (Draft202012, Holds::Schemas, &["prefixItems"]),
    (Draft202012, Holds::NoSchema, &["$dynamicRef"]),
];

/// Keywords that hold schemas for `$ref` to point to.
const STORES: [&str; 2] = ["$defs", "definitions"];

/// Keywords that name or describe a schema, in any draft or for editors.
const ANNOTATIONS: &[&str] = &[
    "$schema",
    "$id",
    "$anchor",
    "$dynamicAnchor",
    "$recursiveAnchor",
    "$vocabulary",
    "$comment",
    "title",
    "description",
    "default",
    "examples",
    "example",
    "deprecated",
    "readOnly",
    "writeOnly",
    "contentEncoding",
    "contentMediaType",
    "contentSchema",
    "markdownDescription",
    "enumDescriptions",
    "markdownEnumDescriptions",
    "deprecationMessage",
    "defaultSnippets",
    "errorMessage",
    "patternErrorMessage",
];

/// Reports each keyword without effect, in the schema and in all that it holds or refers to.
pub(super) fn check_keywords(root: Field<'_>) {
    let root_draft = draft_of(root.value(), Draft::default());
    let mut seen = HashSet::new();
    let mut pending = vec![(root.value(), root_draft)];
    while let Some((schema, outer_draft)) = pending.pop() {
        if !seen.insert(std::ptr::from_ref(schema)) {
            continue;
        }
        let draft = draft_of(schema, outer_draft);
        for entry in schema.entries() {
            if let Some(problem) = problem_with(&entry.key, schema, draft) {
                root.report_within(entry.key_span.clone(), problem);
            }
            let inner = schemas_in(&entry.key, &entry.value);
            pending.extend(inner.into_iter().map(|inner| (inner, draft)));
        }
        // It may point into a key of the user's own.
        let reference = schema.get("$ref").and_then(Value::text);
        let target = reference.and_then(|reference| pointed_to(root.value(), reference));
        pending.extend(target.map(|target| (target, root_draft)));
    }
}

fn draft_of(schema: &Value, outer: Draft) -> Draft {
    let named = schema.get("$schema").and_then(Value::text).map(Draft::from_schema_uri);
    named.filter(|&draft| draft != Draft::Unknown).unwrap_or(outer)
}

fn check_named(keyword: &str) -> Option<(Draft, Holds)> {
    let &(since, holds, _) = CHECKS.iter().find(|(.., keywords)| keywords.contains(&keyword))?;
    Some((since, holds))
}

fn schemas_in<'v>(keyword: &str, value: &'v Value) -> Vec<&'v Value> {
    let stored = STORES.contains(&keyword).then_some(Holds::SchemasByName);
    match stored.or(check_named(keyword).map(|(_, holds)| holds)) {
        Some(Holds::Schemas) => value.items().iter().chain([value]).collect(),
        Some(Holds::SchemasByName) => value.entries().iter().map(|entry| &entry.value).collect(),
        Some(Holds::NoSchema) | None => Vec::new(),
    }
}

/// The target of a reference such as `#/$defs/date`.
fn pointed_to<'v>(root: &'v Value, reference: &str) -> Option<&'v Value> {
    let pointer = percent_decode_str(reference.split_once("#/")?.1).decode_utf8_lossy();
    pointer.split('/').try_fold(root, |value, step| match &value.data {
        Data::List(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(&step.replace("~1", "/").replace("~0", "~")),
    })
}

fn problem_with(keyword: &str, schema: &Value, draft: Draft) -> Option<Problem> {
    let Some((since, _)) = check_named(keyword) else {
        let is_old_id = keyword == "id" && schema.get("id").and_then(Value::text).is_some();
        let is_harmless = is_old_id
            || ANNOTATIONS.contains(&keyword)
            || STORES.contains(&keyword)
            || keyword.starts_with("x-");
        return (!is_harmless).then(|| unknown(keyword));
    };
    let lacks = |other| schema.get(other).is_none();
    let lists_items = matches!(schema.get("items"), Some(Value { data: Data::List(_), .. }));
    let (when, help) = match keyword {
        _ if draft < since => (
            format!("in {}", name_of(draft)),
            format!("name {} or a later one in `$schema`", name_of(since)),
        ),
        "$recursiveRef" if draft > since => {
            (format!("in {}", name_of(draft)), "use `$dynamicRef`".to_owned())
        }
        _ if draft <= Draft7 && keyword != "$ref" && !lacks("$ref") => (
            format!("beside `$ref` in {}", name_of(draft)),
            "move the `$ref` into an `allOf`".to_owned(),
        ),
        "additionalItems" if !lists_items => {
            ("unless `items` is a list".to_owned(), "use `items`, or remove it".to_owned())
        }
        "then" | "else" if lacks("if") => {
            ("without `if`".to_owned(), "add `if` beside it".to_owned())
        }
        "minContains" | "maxContains" if lacks("contains") => {
            ("without `contains`".to_owned(), "add `contains` beside it".to_owned())
        }
        _ => return None,
    };
    Some(
        Problem::new(format!("the JSON Schema keyword `{keyword}` checks nothing {when}"))
            .help(help),
    )
}

fn unknown(keyword: &str) -> Problem {
    let checks = CHECKS.iter().flat_map(|(.., keywords)| keywords.iter());
    let known = checks.chain(ANNOTATIONS).chain(&STORES).copied();
    let help = match names::nearest(keyword, known) {
        Some(near) => format!("did you mean `{near}`?"),
        None if keyword.starts_with("format") => {
            "JSON Schema cannot compare dates or times; say what is allowed with `pattern`"
                .to_owned()
        }
        None if keyword == "nullable" => "add \"null\" to a list in `type`".to_owned(),
        None => format!(
            "a key of the metadata belongs in `properties`; if this is only a note, call it `x-{keyword}`"
        ),
    };
    Problem::new(format!("unknown JSON Schema keyword `{keyword}`")).help(help)
}

fn name_of(draft: Draft) -> &'static str {
    match draft {
        Draft4 => "draft 4",
        Draft6 => "draft 6",
        Draft7 => "draft 7",
        Draft201909 => "draft 2019-09",
        _ => "draft 2020-12",
    }
}
