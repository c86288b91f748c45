//! What several bots made of the same documents.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::diff::Diff;
use super::entries::{Entries, remarks};
use crate::protocol::{Entry, Outcome};
use crate::report::{Comparison, Report, wording};

pub(super) fn view(report: &Report, entries: &Entries<'_>) -> Value {
    let result = |entry: &Entry| {
        json!({
            "number": entries.number_of(entry),
            "outcome": entry.outcome,
            "ending": wording::ending(entry),
            "remarks": remarks(entry),
            "message": entry.message,
            "diff": Diff::of(&entry.diff),
        })
    };
    let document = |(name, row): &Row<'_>| json!({ "name": name, "results": row.iter().map(|it| it.map(result)).collect::<Value>() });
    let comparison = |comparison: &Comparison<'_>| {
        json!({
            "mission": comparison.mission,
            "bots": comparison.bots.iter().map(|it| it.bot).collect::<Value>(),
            "measures": comparison.table().into_iter().skip(1).collect::<Value>(),
            "documents": rows(comparison).iter().map(document).collect::<Value>(),
        })
    };
    report.comparisons().iter().map(comparison).collect()
}

/// A document, and each bot's entry for it unless a filter left that out.
type Row<'a> = (&'a str, Vec<Option<&'a Entry>>);

/// First the documents on which the bots fared differently, and last those on which all passed.
fn rows<'a>(comparison: &Comparison<'a>) -> Vec<Row<'a>> {
    let (mut rows, mut places) = (Vec::<Row<'a>>::new(), HashMap::new());
    for (column, contender) in comparison.bots.iter().enumerate() {
        for &entry in &contender.entries {
            let place = *places.entry(&entry.document).or_insert_with(|| {
                rows.push((&entry.document, vec![None; comparison.bots.len()]));
                rows.len() - 1
            });
            rows[place].1[column] = Some(entry);
        }
    }
    rows.sort_by_key(|(_, row)| {
        let passed = || row.iter().flatten().map(|entry| entry.outcome == Outcome::Passed);
        (passed().all(|it| it), !passed().any(|it| it))
    });
    rows
}
