use std::ops::Range;

/// A value of any of the three syntaxes, with the bytes that it was read from.
#[derive(Clone, Debug)]
pub struct Value {
    pub span: Range<usize>,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub enum Data {
    Null,
    Bool(bool),
    Number(serde_json::Number),
    Text(String),
    List(Vec<Value>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Range<usize>,
    pub value: Value,
}

impl Data {
    /// JSON has no infinity or NaN, so those stay text.
    pub(super) fn float(number: f64) -> Self {
        serde_json::Number::from_f64(number)
            .map_or_else(|| Self::Text(number.to_string()), Self::Number)
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Null => "empty",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Text(_) => "text",
            Self::List(_) => "a list",
            Self::Table(_) => "a table",
        }
    }
}

impl Value {
    /// A table's entries. Other values have none.
    pub fn entries(&self) -> &[Entry] {
        if let Data::Table(entries) = &self.data { entries } else { &[] }
    }

    /// A list's items. Other values have none.
    pub fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    /// A scalar as it is compared and named, so that 7 and "7" are the same. A fraction keeps its
    /// spelling in `source`, since 1.10 is more often a version than a number.
    pub fn scalar(&self, source: &str) -> Option<String> {
        let spelling = source.get(self.span.clone()).filter(|text| text.parse::<f64>().is_ok());
        match &self.data {
            Data::Text(text) => Some(text.trim().to_owned()),
            Data::Number(number) => Some(
                spelling
                    .filter(|_| number.is_f64())
                    .map_or_else(|| number.to_string(), str::to_owned),
            ),
            Data::Bool(flag) => Some(flag.to_string()),
            Data::Null | Data::List(_) | Data::Table(_) => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.data {
            Data::Null => serde_json::Value::Null,
            Data::Bool(value) => (*value).into(),
            Data::Number(number) => number.clone().into(),
            Data::Text(text) => text.as_str().into(),
            Data::List(items) => items.iter().map(Self::to_json).collect(),
            Data::Table(entries) => {
                entries.iter().map(|entry| (entry.key.clone(), entry.value.to_json())).collect()
            }
        }
    }
}
