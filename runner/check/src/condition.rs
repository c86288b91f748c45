//! `when` and `unless`.

use docmuster_document::input::{Field, Table};
use docmuster_document::model::folded;

use super::Findings;
use super::metadata::Metadata;

#[derive(Default)]
pub(crate) struct Conditions {
    when: Vec<Test>,
    unless: Vec<Test>,
}

/// A metadata key has one of some values.
struct Test {
    key: String,
    values: Vec<String>,
}

impl Conditions {
    pub(crate) fn read(table: &mut Table<'_>) -> Self {
        let mut tests =
            |key| table.get(key).and_then(|field| field.pairs(Test::read)).unwrap_or_default();
        Self { when: tests("when"), unless: tests("unless") }
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.when.iter().chain(&self.unless).map(|test| &*test.key)
    }

    /// Metadata that cannot be read is a finding, and the conditions do not hold.
    pub(crate) fn hold(&self, findings: &mut Findings<'_>) -> bool {
        let all_pass = |tests: &[Test], metadata| tests.iter().all(|test| test.passes(metadata));
        self.keys().next().is_none()
            || findings.metadata().is_some_and(|metadata| {
                all_pass(&self.when, metadata)
                    && (self.unless.is_empty() || !all_pass(&self.unless, metadata))
            })
    }
}

impl Test {
    fn read(key: &str, field: Field<'_>) -> Option<Self> {
        Some(Self { key: key.to_owned(), values: field.one_or_more(Field::scalar)? })
    }

    /// A list passes if any of its items does.
    fn passes(&self, metadata: &Metadata) -> bool {
        metadata
            .scalars(&self.key)
            .any(|value| self.values.iter().any(|wanted| folded(wanted) == folded(&value)))
    }
}
