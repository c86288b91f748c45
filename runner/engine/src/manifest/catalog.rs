use std::collections::HashMap;

use docmuster_document::input::{Field, Table};

/// The entries of one of a manifest's lists, by id.
///
/// An entry with a mistake in it is still known, so that naming it is not a second mistake.
pub(super) struct Catalog<T> {
    what: &'static str,
    ids: Vec<String>,
    entries: HashMap<String, Option<T>>,
    /// An entry's id could not be read, so an unknown name may be meant for it.
    has_unnamed: bool,
}

impl<T> Catalog<T> {
    /// `what` is the name for one entry, such as "bot".
    pub(super) fn new(what: &'static str) -> Self {
        Self { what, ids: Vec::new(), entries: HashMap::new(), has_unnamed: false }
    }

    /// Reads a list whose entries each have an `id`.
    pub(super) fn read<'a>(
        what: &'static str,
        list: Option<Field<'a>>,
        mut read: impl FnMut(&'a str, &mut Table<'a>) -> Option<T>,
    ) -> Self {
        let mut catalog = Self::new(what);
        for_each_table(list, |table| {
            let id = table.need("id").and_then(|field| Some((field.filled()?, field)));
            let entry = read(id.map_or("", |(id, _)| id), table);
            match id {
                Some((id, field)) => catalog.insert(id, field, entry),
                None => catalog.note_unnamed(),
            }
        });
        catalog
    }

    pub(super) fn insert(&mut self, id: &str, field: Field<'_>, entry: Option<T>) {
        if self.entries.contains_key(id) {
            field.reject::<()>(
                format!("two {}s have the id `{id}`", self.what),
                "give each its own id",
            );
        } else {
            self.ids.push(id.to_owned());
            self.entries.insert(id.to_owned(), entry);
        }
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.entries.contains_key(id)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().map(String::as_str)
    }

    pub(super) fn note_unnamed(&mut self) {
        self.has_unnamed = true;
    }

    /// The entry that a field names.
    pub(super) fn named(&self, field: Field<'_>) -> Option<&T> {
        match self.entries.get(field.text()?) {
            Some(entry) => entry.as_ref(),
            None if self.has_unnamed => None,
            None if self.ids.is_empty() => field.reject(
                format!("unknown {} `{}`", self.what, field.text()?),
                format!("declare it under `[[{}s]]`", self.what),
            ),
            None => field.unknown(self.what, self.ids()),
        }
    }

    /// In the manifest's order.
    pub(super) fn into_entries(mut self) -> impl Iterator<Item = (String, T)> {
        self.ids
            .into_iter()
            .filter_map(move |id| self.entries.remove(&id)?.map(|entry| (id, entry)))
    }

    pub(super) fn get(&self, id: &str) -> Option<&T> {
        self.entries.get(id)?.as_ref()
    }
}

pub(super) fn for_each_table<'a>(list: Option<Field<'a>>, mut read: impl FnMut(&mut Table<'a>)) {
    for item in list.and_then(Field::items).into_iter().flatten() {
        item.table(|table| {
            read(table);
            Some(())
        });
    }
}
