//! Which documents of a set hold which values of the keys that have to be `unique`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use docmuster_document::files::RealPaths;
use docmuster_document::format::{Document, FileType};
use rayon::prelude::*;

use super::disk::Disk;
use super::library::{Member, MemberSource};
use super::overlay::{Overlay, StandIn};

#[derive(Default)]
pub(crate) struct Holders {
    /// For each key and each of its values, the sorted names of the documents that had it at the start.
    by_value: HashMap<String, HashMap<String, Vec<String>>>,
    /// For a document that shares its file or its sidecar, the first of them, which stands for all.
    owners: HashMap<PathBuf, String>,
    /// The documents that stand for themselves.
    names: HashSet<String>,
}

impl Holders {
    pub(crate) fn new<'a>(
        keys: &[&str],
        members: &[Member<'_>],
        disk_of: impl Fn(&Path) -> &'a Disk + Sync,
    ) -> Self {
        let mut holders = Self::default();
        if keys.is_empty() {
            return holders;
        }
        let mut real = RealPaths::default();
        let mut firsts = HashMap::new();
        for member in members {
            let first = member.file().map_or(member.name, |path| {
                let source = disk_of(path).sidecar_of(path).unwrap_or_else(|| real.of(path));
                *firsts.entry(source).or_insert(member.name)
            });
            match member.file().filter(|_| first != member.name) {
                Some(path) => drop(holders.owners.insert(path.to_owned(), first.to_owned())),
                None => drop(holders.names.insert(member.name.to_owned())),
            }
        }
        for &key in keys {
            let values_of = |member: &Member<'_>| {
                let name = holders.name_of(member.name, member.file());
                let values = first_values(member.source, key, &disk_of);
                values.into_iter().map(|value| (value, name.to_owned())).collect::<Vec<_>>()
            };
            let mut pairs: Vec<(String, String)> =
                members.par_iter().with_max_len(16).flat_map_iter(values_of).collect();
            pairs.sort_unstable();
            pairs.dedup();
            let mut by_value: HashMap<String, Vec<String>> = HashMap::new();
            for (value, name) in pairs {
                by_value.entry(value).or_default().push(name);
            }
            holders.by_value.insert(key.to_owned(), by_value);
        }
        holders
    }

    /// The name that a document has among the holders.
    pub(crate) fn name_of<'a>(&'a self, name: &'a str, file: Option<&Path>) -> &'a str {
        file.and_then(|file| self.owners.get(file)).map_or(name, String::as_str)
    }

    /// The sorted names of the documents that have the value.
    pub(crate) fn of(
        &self,
        key: &str,
        value: &str,
        overlay: Option<&dyn Overlay>,
    ) -> Cow<'_, [String]> {
        let at_first = self.by_value.get(key).and_then(|values| values.get(value));
        let at_first = at_first.map_or(&[][..], Vec::as_slice);
        let Some(overlay) = overlay else { return at_first.into() };
        let mut names = overlay.may_hold(key, value);
        names.retain(|name| self.names.contains(name));
        names.extend_from_slice(at_first);
        names.sort_unstable();
        names.dedup();
        names.retain(|name| match overlay.document(name) {
            Some(stand_in) => stand_in.values(key).iter().any(|held| held == value),
            None => at_first.binary_search(name).is_ok(),
        });
        names.into()
    }
}

/// The values that a document has for a key before any edit.
fn first_values<'a>(
    source: MemberSource<'_>,
    key: &str,
    disk_of: impl Fn(&Path) -> &'a Disk,
) -> Vec<String> {
    match source {
        MemberSource::File(path) => {
            let metadata = disk_of(path).metadata(path);
            (*metadata).iter().flat_map(|metadata| metadata.folded_scalars(key)).collect()
        }
        MemberSource::Text(text) => {
            Document::parse(text.to_owned(), FileType::Markdown, &Default::default())
                .map(|document| StandIn::new(document.tree().clone()).values(key))
                .unwrap_or_default()
        }
    }
}
