//! The `metadata` requirement.

use docmuster_document::input::{Data, Field, Table};
use docmuster_document::model::{Place, differences};

use super::super::read::Setting;
use super::super::{Findings, Rule};
use super::{Metadata, MetadataSchema};

pub(crate) struct MeetsSchema {
    schema: Option<MetadataSchema>,
    key_order: Vec<String>,
}

impl MeetsSchema {
    pub(crate) fn read(table: &mut Table<'_>, setting: &mut Setting<'_>) -> Option<Self> {
        let (schema, order) = (table.get("schema"), table.get("key_order"));
        let schema =
            schema.map_or(Some(None), |field| MetadataSchema::read(field, setting).map(Some))?;
        let properties = schema.as_ref().and_then(|schema| schema.json["properties"].as_object());
        let key_order = match order.map(|field| (field, &field.value().data)) {
            None | Some((_, Data::Bool(false))) => Vec::new(),
            Some((field, Data::Bool(true))) => match properties {
                Some(properties) => properties.keys().cloned().collect(),
                None => field.reject(
                    "`key_order = true` needs a schema with `properties`",
                    "or list the keys",
                )?,
            },
            Some((field, _)) => field.some(Field::string)?,
        };
        Some(Self { schema, key_order })
    }

    /// Reports the fewest keys that have to move. Keys that the order does not list may be anywhere.
    fn check_order(&self, metadata: &Metadata, findings: &mut Findings<'_>) {
        let rank = |key: &str| self.key_order.iter().position(|listed| listed == key);
        let (ranks, entries): (Vec<usize>, Vec<_>) =
            metadata.entries().iter().filter_map(|entry| Some((rank(&entry.key)?, entry))).unzip();
        let mut sorted = ranks.clone();
        sorted.sort_unstable();
        for at in differences(&ranks, &sorted).into_iter().flat_map(|hunk| hunk.old) {
            let (entry, due) = (entries[at], sorted.partition_point(|&other| other < ranks[at]));
            let position = due.checked_sub(1).map_or("first".to_owned(), |before| {
                format!("after `{}`", self.key_order[sorted[before]])
            });
            let finding = findings.at_metadata(
                metadata,
                entry.key_span.clone(),
                format!("the key `{}` is out of order", entry.key),
            );
            finding.detail(&format!(": it belongs {position}")).compared(due + 1, at + 1);
        }
    }
}

impl Rule for MeetsSchema {
    fn check(&self, _: &Place<'_>, findings: &mut Findings<'_>) {
        let Some(metadata) = findings.metadata() else { return };
        for fault in self.schema.iter().flat_map(|schema| schema.faults(metadata)) {
            findings
                .at_metadata(metadata, fault.bytes, fault.message)
                .detail(&fault.hint)
                .compared(fault.expected, fault.actual);
        }
        self.check_order(metadata, findings);
    }

    fn declares(&self, key: &str) -> bool {
        self.schema.as_ref().is_some_and(|schema| schema.names(key))
    }
}
