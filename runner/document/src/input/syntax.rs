//! The three parsers, each turned into the one [`Value`].

use std::fmt;
use std::ops::Range;
use std::path::Path;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::MessageFormatter;
use serde_saphyr::budget::BudgetBreach;
use toml::de::{DeTable, DeValue};

use super::{Data, Entry, Value};

/// The parser bounds brackets and the parts of a dotted key each alone, but the two multiply.
const MOST_TOML_DEPTH: usize = 200;
/// Unoptimised, the parser's own 64 levels overflow the stack of a worker thread.
const MOST_YAML_DEPTH: usize = 32;
/// Values, and starts and ends of lists and tables, that all aliases of one text may stand for.
const MOST_ALIASED: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Toml,
    Json,
    Yaml,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("invalid {syntax}: {message}")]
pub struct SyntaxError {
    pub syntax: Syntax,
    pub message: String,
    pub span: Range<usize>,
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Toml => "TOML",
            Self::Json => "JSON",
            Self::Yaml => "YAML",
        })
    }
}

impl Syntax {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "toml" => Some(Self::Toml),
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }

    /// The keys of a table. A YAML template's values need not be valid data, as `{{ date }}` is not.
    pub fn keys(self, text: &str) -> Result<Vec<String>, SyntaxError> {
        let keys = |value: Value| value.entries().iter().map(|entry| entry.key.clone()).collect();
        self.parse(text).map(keys).or_else(|error| {
            let starts_entry = |line: &&str| line.starts_with(char::is_alphanumeric);
            let bare = text
                .lines()
                .filter(starts_entry)
                .map(|line| line.split_inclusive([':', '=']).next().unwrap_or_default());
            self.parse(&bare.flat_map(|key| [key, " 0\n"]).collect::<String>())
                .map(keys)
                .map_err(|_| error)
        })
    }

    pub fn parse(self, text: &str) -> Result<Value, SyntaxError> {
        let parsed = match self {
            Self::Toml => parse_toml(text),
            Self::Json => parse_json(text),
            Self::Yaml => parse_yaml(text),
        };
        parsed.map_err(|(message, span)| SyntaxError { syntax: self, message, span })
    }
}

type Parsed = Result<Value, (String, Range<usize>)>;

fn parse_toml(text: &str) -> Parsed {
    let table = DeTable::parse(text)
        .map_err(|error| (error.message().to_owned(), error.span().unwrap_or(0..0)))?;
    let root = toml::Spanned::new(0..0, DeValue::Table(table.into_inner()));
    let Some(span) = too_deep(&root, 0) else { return from_toml(root, text) };
    // Dropping it whole would recurse as deep as it nests.
    let mut parts = vec![root];
    while let Some(part) = parts.pop() {
        match part.into_inner() {
            DeValue::Array(items) => parts.extend(items),
            DeValue::Table(table) => parts.extend(table.into_iter().map(|(_, value)| value)),
            _ => {}
        }
    }
    Err((format!("it nests more than {MOST_TOML_DEPTH} deep"), span))
}

fn too_deep(value: &toml::Spanned<DeValue<'_>>, depth: usize) -> Option<Range<usize>> {
    match value.get_ref() {
        _ if depth > MOST_TOML_DEPTH => Some(value.span()),
        DeValue::Array(items) => items.iter().find_map(|item| too_deep(item, depth + 1)),
        DeValue::Table(table) => table.values().find_map(|item| too_deep(item, depth + 1)),
        _ => None,
    }
}

fn from_toml(value: toml::Spanned<DeValue<'_>>, source: &str) -> Parsed {
    let span = value.span();
    let out_of_range = || ("this number is out of range".to_owned(), span.clone());
    let data = match value.into_inner() {
        // The parser keeps a checkout's line ends in a text of several lines.
        DeValue::String(text) if source.get(span.clone()).is_some_and(|it| it.contains('\r')) => {
            // Read again, so that an escaped CRLF stays.
            let spelt = source[span.clone()].replace("\r\n", "\n");
            let read =
                DeValue::parse(&spelt).ok().and_then(|it| Some(it.get_ref().as_str()?.to_owned()));
            Data::Text(read.unwrap_or_else(|| text.into_owned()))
        }
        DeValue::String(text) => Data::Text(text.into_owned()),
        DeValue::Integer(number) => Data::Number(
            i64::from_str_radix(number.as_str(), number.radix())
                .map_err(|_| out_of_range())?
                .into(),
        ),
        DeValue::Float(number) => Data::float(number.as_str().parse().map_err(|_| out_of_range())?),
        DeValue::Boolean(value) => Data::Bool(value),
        DeValue::Datetime(date) => Data::Text(date.to_string()),
        DeValue::Array(items) => {
            let items = items.into_iter().map(|item| from_toml(item, source));
            Data::List(items.collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            let entries = table.into_iter().map(|(key, value)| {
                let (key_span, key) = (key.span(), key.into_inner().into_owned());
                Ok(Entry { key, key_span, value: from_toml(value, source)? })
            });
            Data::Table(entries.collect::<Result<_, _>>()?)
        }
    };
    Ok(Value { span, data })
}

fn parse_json(text: &str) -> Parsed {
    // Comments and trailing commas are common in typed JSON, and can mean only one thing.
    let options = jsonc_parser::ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options)
        .map_err(|error| (error.kind().to_string(), error.range().start..error.range().end))?;
    from_json(parsed.value.ok_or(("there is nothing in it".to_owned(), 0..0))?)
}

fn from_json(value: ast::Value<'_>) -> Parsed {
    let span = value.start()..value.end();
    let data = match value {
        ast::Value::NullKeyword(_) => Data::Null,
        ast::Value::BooleanLit(literal) => Data::Bool(literal.value),
        ast::Value::StringLit(literal) => Data::Text(literal.value.into_owned()),
        ast::Value::NumberLit(literal) => Data::Number(
            literal
                .value
                .parse()
                .map_err(|_| ("this number is out of range".to_owned(), span.clone()))?,
        ),
        ast::Value::Array(array) => {
            Data::List(array.elements.into_iter().map(from_json).collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => {
            let mut seen = std::collections::HashSet::new();
            let entries = object.properties.into_iter().map(|property| {
                let key_span = property.name.start()..property.name.end();
                let key = property.name.into_string();
                if !seen.insert(key.clone()) {
                    return Err((format!("duplicate key `{key}`"), key_span));
                }
                Ok(Entry { key, key_span, value: from_json(property.value)? })
            });
            Data::Table(entries.collect::<Result<_, _>>()?)
        }
    };
    Ok(Value { span, data })
}

fn parse_yaml(text: &str) -> Parsed {
    // As in YAML 1.2, `no` and `on` are text.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MOST_YAML_DEPTH,
            max_aliases: MOST_ALIASED,
            max_merge_keys: MOST_ALIASED,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_ALIASED },
    };
    serde_saphyr::from_str_with_options(text, options)
        .map(|value| with_padded_integers(from_yaml(value), text))
        .map_err(|error| {
            let message = match &error {
                serde_saphyr::Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
                    format!("it nests more than {MOST_YAML_DEPTH} deep")
                }
                serde_saphyr::Error::Budget { .. } => {
                    "it has more values, anchors or aliases than can be read".to_owned()
                }
                _ => serde_saphyr::UserMessageFormatter.format_message(&error).into_owned(),
            };
            // The parser nests this error in one for each alias on the way.
            let message = match message.contains("total_replayed_events") {
                true => format!("its aliases stand for more than {MOST_ALIASED} values"),
                false => message,
            };
            // An error of the scanner has its place in characters only.
            let start = error
                .location()
                .and_then(|place| text.char_indices().nth(place.span().offset() as usize));
            (message, start.map_or(text.len()..text.len(), |(at, c)| at..at + c.len_utf8()))
        })
}

/// The parser takes 0012 for a fraction, where YAML 1.2 has a whole number.
fn with_padded_integers(mut value: Value, text: &str) -> Value {
    fn mend(value: &mut Value, text: &str) {
        match &mut value.data {
            Data::Number(number) if number.is_f64() => {
                let whole =
                    text.get(value.span.clone()).and_then(|digits| digits.parse::<i64>().ok());
                *number = whole.map_or_else(|| number.clone(), Into::into);
            }
            Data::List(items) => items.iter_mut().for_each(|item| mend(item, text)),
            Data::Table(entries) => {
                entries.iter_mut().for_each(|entry| mend(&mut entry.value, text))
            }
            _ => {}
        }
    }
    mend(&mut value, text);
    value
}

fn from_yaml(value: serde_saphyr::Spanned<Yaml>) -> Value {
    Value { span: yaml_span(value.referenced), data: value.value.0 }
}

fn yaml_span(location: serde_saphyr::Location) -> Range<usize> {
    let start = location.span().byte_offset().unwrap_or(0) as usize;
    start..start + location.span().byte_len().unwrap_or(0) as usize
}

struct Yaml(Data);

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(YamlVisitor).map(Self)
    }
}

struct YamlVisitor;

impl<'de> Visitor<'de> for YamlVisitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_none<E>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Data, E> {
        Ok(Data::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Data, E> {
        Ok(Data::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Data, E> {
        Ok(Data::Number(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Data, E> {
        Ok(Data::float(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Data, E> {
        Ok(Data::Text(value.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Data, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element()? {
            items.push(from_yaml(item));
        }
        Ok(Data::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Data, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry::<serde_saphyr::Spanned<String>, _>()? {
            let key_span = yaml_span(key.referenced);
            entries.push(Entry { key: key.value, key_span, value: from_yaml(value) });
        }
        Ok(Data::Table(entries))
    }
}
