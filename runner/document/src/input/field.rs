//! Typed access to a [`Value`]. A method that gives `None` for a wrong value has noted the mistake.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use super::{Data, Entry, Inputs, Problem, Problems, SourceFile, Syntax, Value};
use crate::files;
use crate::names::{self, Named};

/// One parsed file and the mistakes found in it so far.
pub struct Reader {
    file: Arc<SourceFile>,
    root: Value,
    problems: RefCell<Vec<Problem>>,
    inputs: Inputs,
}

const MOST_SUGGESTIONS: usize = 100;

impl Reader {
    pub fn new(name: &str, text: &str, syntax: Syntax) -> Result<Self, Problem> {
        let text = files::without_bom(text).to_owned();
        let file = Arc::new(SourceFile { name: name.to_owned(), text });
        let root = syntax
            .parse(&file.text)
            .map_err(|error| Problem::new(error.to_string()).at(&file, error.span))?;
        Ok(Self { file, root, problems: RefCell::default(), inputs: Inputs::default() })
    }

    /// The files that this one names are then opened through `inputs`.
    #[must_use]
    pub fn with_inputs(self, inputs: &Inputs) -> Self {
        Self { inputs: inputs.clone(), ..self }
    }

    pub fn root<'a>(&'a self, name: &'a str) -> Field<'a> {
        Field { reader: self, name, value: &self.root }
    }

    /// The value that was read, or every mistake, in the order of the file.
    pub fn finish<T>(&self, value: Option<T>) -> Result<T, Problems> {
        let mut problems = self.problems.take();
        problems.sort_by_key(|problem| match &problem.place {
            Some((file, span)) if Arc::ptr_eq(file, &self.file) => span.start,
            _ => usize::MAX,
        });
        // What is read against several schemas has the same mistake for each.
        let mut seen = std::collections::HashSet::new();
        problems.retain(|problem| {
            seen.insert((
                problem.message.clone(),
                problem.place.as_ref().map(|(file, span)| (file.name.clone(), span.clone())),
            ))
        });
        value.filter(|_| problems.is_empty()).ok_or(Problems(problems))
    }

    fn note(&self, problem: Problem, span: Range<usize>) {
        let placed = if problem.place.is_some() { problem } else { problem.at(&self.file, span) };
        self.problems.borrow_mut().push(placed);
    }
}

/// A value together with the name that the user gave it under.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    reader: &'a Reader,
    name: &'a str,
    value: &'a Value,
}

impl<'a> Field<'a> {
    pub fn value(self) -> &'a Value {
        self.value
    }

    /// For opening the file that it names.
    pub fn inputs(self) -> &'a Inputs {
        &self.reader.inputs
    }

    /// Notes a mistake without showing the value, which may hold a secret.
    pub fn report_unplaced(self, problem: Problem) {
        self.reader.problems.borrow_mut().push(problem);
    }

    /// Notes a mistake, at this value unless it has a place of its own.
    pub fn report(self, problem: Problem) {
        let span = match &self.value.data {
            // Its first key stands for a table, which may be pages long.
            Data::Table(entries) if !entries.is_empty() && self.text_of_span().contains('\n') => {
                entries[0].key_span.clone()
            }
            _ => self.value.span.clone(),
        };
        self.reader.note(problem, span);
    }

    /// A value inside this one.
    pub fn part(self, value: &'a Value) -> Self {
        Self { value, ..self }
    }

    /// Notes a mistake at some bytes inside this value.
    pub fn report_within(self, span: Range<usize>, problem: Problem) {
        self.reader.note(problem, span);
    }

    fn text_of_span(self) -> &'a str {
        self.reader.file.text.get(self.value.span.clone()).unwrap_or_default()
    }

    pub fn reject<T>(self, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        self.report(Problem::new(message).help(help));
        None
    }

    /// Notes the mistakes in a file that this value names.
    pub fn adopt<T>(self, result: Result<T, Problems>) -> Option<T> {
        result
            .map_err(|problems| problems.0.into_iter().for_each(|problem| self.report(problem)))
            .ok()
    }

    /// Notes that the value is not of the kind that `wanted` describes.
    pub fn mismatch<T>(self, wanted: &str) -> Option<T> {
        let found = match &self.value.data {
            Data::Number(number) => number.to_string(),
            other => other.describe().to_owned(),
        };
        self.report(Problem::new(format!("`{}` must be {wanted}, but it is {found}", self.name)));
        None
    }

    pub fn text(self) -> Option<&'a str> {
        match &self.value.data {
            Data::Text(text) => Some(text),
            Data::Bool(_) | Data::Number(_) => self.mismatch("text, in quotes"),
            Data::Null => self.reject(
                format!("`{}` has no value", self.name),
                "in YAML, put text that starts with `#` in quotes",
            ),
            _ => self.mismatch("text"),
        }
    }

    pub fn string(self) -> Option<String> {
        self.text().map(str::to_owned)
    }

    /// Text that is not empty.
    pub fn filled(self) -> Option<&'a str> {
        match self.text()? {
            "" => self.reject(format!("`{}` is empty", self.name), "give it some text"),
            text => Some(text),
        }
    }

    /// Text, for which a number will do.
    pub fn text_or_number(self) -> Option<String> {
        if let Data::Number(_) = self.value.data { self.scalar() } else { self.string() }
    }

    pub fn scalar(self) -> Option<String> {
        self.value
            .scalar(&self.reader.file.text)
            .or_else(|| self.mismatch("a value or a list of values"))
    }

    pub fn flag(self) -> Option<bool> {
        match self.value.data {
            Data::Bool(value) => Some(value),
            _ => self.mismatch("true or false"),
        }
    }

    pub fn count(self) -> Option<usize> {
        self.number(0, usize::MAX)
    }

    pub fn number(self, least: usize, most: usize) -> Option<usize> {
        let number = match &self.value.data {
            Data::Number(number) => number.as_u64().and_then(|number| usize::try_from(number).ok()),
            _ => None,
        };
        number.filter(|number| (least..=most).contains(number)).or_else(|| match most {
            usize::MAX => self.mismatch(&format!("a whole number, {least} or more")),
            _ if least == most => self.mismatch(&least.to_string()),
            _ => self.mismatch(&format!("a whole number from {least} to {most}")),
        })
    }

    pub fn choice<T: Named>(self) -> Option<T> {
        T::from_name(self.text()?).or_else(|| self.unknown(self.name, T::names()))
    }

    /// Notes that this text names no `what`, and suggests one of the names that exist.
    pub fn unknown<'n, T>(self, what: &str, known: impl IntoIterator<Item = &'n str>) -> Option<T> {
        let typed = self.text()?;
        // Each suggestion goes through all the names, and nobody reads this far.
        let help = match self.reader.problems.borrow().len() {
            ..MOST_SUGGESTIONS => names::suggest(typed, known),
            _ => "check its spelling".to_owned(),
        };
        self.reject(format!("unknown {what} `{typed}`"), help)
    }

    pub fn items(self) -> Option<impl ExactSizeIterator<Item = Self>> {
        match &self.value.data {
            Data::List(items) => Some(items.iter().map(move |value| Self { value, ..self })),
            Data::Table(_) => self.reject(
                format!("`{}` must be a list, but it is a table", self.name),
                "put it in square brackets; in TOML, a heading needs two on each side",
            ),
            _ => self.mismatch("a list"),
        }
    }

    /// Reads every item, so that each one's mistakes are noted.
    pub fn list<T>(self, read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        self.items()?.map(read).collect::<Vec<_>>().into_iter().collect()
    }

    /// A list with something in it.
    pub fn some<T>(self, read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        match self.list(read)? {
            items if items.is_empty() => {
                self.reject(format!("`{}` is empty", self.name), "give it at least one entry")
            }
            items => Some(items),
        }
    }

    /// One value, or a list of them with something in it.
    pub fn one_or_more<T>(self, mut read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        if self.is_list() { self.some(read) } else { read(self).map(|item| vec![item]) }
    }

    /// A table whose keys are the user's own, with something in it.
    pub fn pairs<T>(self, mut read: impl FnMut(&'a str, Self) -> Option<T>) -> Option<Vec<T>> {
        if self.value.entries().is_empty() {
            return self.mismatch("a table with at least one key");
        }
        let fields = self.value.entries().iter().map(|entry| Self {
            name: &entry.key,
            value: &entry.value,
            ..self
        });
        fields.map(|field| read(field.name, field)).collect::<Vec<_>>().into_iter().collect()
    }

    pub fn is_list(self) -> bool {
        matches!(self.value.data, Data::List(_))
    }

    pub fn is_table(self) -> bool {
        matches!(self.value.data, Data::Table(_))
    }

    /// Reads a table. Each key that `read` did not ask for is noted as unknown, so `read` asks for
    /// all of its keys before it gives up on any.
    pub fn table<T>(self, read: impl FnOnce(&mut Table<'a>) -> Option<T>) -> Option<T> {
        let Data::Table(entries) = &self.value.data else {
            return self.mismatch("a table of keys and values");
        };
        let mut table = Table {
            field: self,
            entries,
            asked: Vec::new(),
            missing: Vec::new(),
            complete: true,
            allows_nulls: false,
        };
        let value = read(&mut table);
        table.finish();
        value
    }
}

pub struct Table<'a> {
    field: Field<'a>,
    entries: &'a [Entry],
    asked: Vec<&'static str>,
    missing: Vec<&'static str>,
    /// Whether `asked` is every key that the table may have.
    complete: bool,
    allows_nulls: bool,
}

impl<'a> Table<'a> {
    pub fn field(&self) -> Field<'a> {
        self.field
    }

    pub fn get(&mut self, key: &'static str) -> Option<Field<'a>> {
        self.asked.extend((!self.asked.contains(&key)).then_some(key));
        let entry = self.given().find(|entry| entry.key == key)?;
        Some(Field { name: key, value: &entry.value, ..self.field })
    }

    pub fn need(&mut self, key: &'static str) -> Option<Field<'a>> {
        let field = self.get(key);
        if field.is_none() {
            self.missing.push(key);
        }
        field
    }

    /// A key for which null is a value.
    pub fn need_even_null(&mut self, key: &'static str) -> Option<Field<'a>> {
        let allowed = std::mem::take(&mut self.allows_nulls);
        let field = self.need(key);
        self.allows_nulls = allowed;
        field
    }

    /// The key that decides which other keys there may be. Without it, those are not judged.
    pub fn tag<T: Named>(&mut self, key: &'static str) -> Option<T> {
        let tag = self.need(key).and_then(Field::choice);
        self.complete &= tag.is_some();
        tag
    }

    pub fn flag(&mut self, key: &'static str, default: bool) -> bool {
        self.get(key).and_then(Field::flag).unwrap_or(default)
    }

    /// Takes a null for a key that is left out, as programs with one type for every answer do.
    pub fn allow_nulls(&mut self) {
        self.allows_nulls = true;
    }

    /// Whether a key that has not been asked for looks like a slip for one of `keys`.
    pub fn has_slip_for(&self, keys: &[&str]) -> bool {
        self.unasked().any(|entry| names::nearest(&entry.key, keys.iter().copied()).is_some())
    }

    fn given(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let allows_nulls = self.allows_nulls;
        self.entries
            .iter()
            .filter(move |entry| !(allows_nulls && matches!(entry.value.data, Data::Null)))
    }

    fn unasked(&self) -> impl Iterator<Item = &'a Entry> {
        self.given().filter(|entry| !self.asked.contains(&entry.key.as_str()))
    }

    fn finish(self) {
        let mut missing = self.missing.clone();
        for entry in self.unasked() {
            let meant = names::nearest(&entry.key, self.asked.iter().copied());
            let explains_a_missing_key = meant.is_some_and(|key| missing.contains(&key));
            if self.complete || explains_a_missing_key {
                missing.retain(|&key| Some(key) != meant);
                let problem = Problem::new(format!("unknown key `{}`", entry.key))
                    .help(names::suggest(&entry.key, self.asked.iter().copied()));
                self.field.reader.note(problem, entry.key_span.clone());
            }
        }
        for key in missing {
            let problem = Problem::new(format!("missing key `{key}` in `{}`", self.field.name));
            self.field.report(problem.help(format!("add `{key}`")));
        }
    }
}
