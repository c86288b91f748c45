//! `[[briefs]]`.

use std::sync::Arc;

use docmuster_check::Brief;
use docmuster_document::input::{Field, Table, Value};
use docmuster_document::model::Schema;

use super::catalog::Catalog;
use super::documents::Matches;
use super::load::Loading;

/// Each brief is held against the schema of every document that a mission uses it on.
pub(super) fn read(
    list: Option<Field<'_>>,
    missions: Option<Field<'_>>,
    scenarios: Option<Field<'_>>,
    documents: &Catalog<Matches>,
    loading: &mut Loading<'_>,
) -> Catalog<Arc<Brief>> {
    fn text<'v>(mission: &'v Value, key: &str) -> Option<&'v str> {
        mission.get(key)?.text()
    }
    let mut uses = std::collections::HashMap::<&str, Vec<&Arc<Schema>>>::new();
    let [missions, scenarios] =
        [missions, scenarios].map(|list| list.map_or(&[][..], |it| it.value().items()));
    let first_mission = |scenario: &Value| {
        let id = scenario.get("missions")?.items().first()?.text();
        missions.iter().find(|mission| text(mission, "id") == id)
    };
    for user in missions.iter().chain(scenarios) {
        let document = text(user, "document").or_else(|| text(first_mission(user)?, "document"));
        if let Some((brief, matches)) =
            text(user, "brief").zip(document.and_then(|id| documents.get(id)))
        {
            let schemas = uses.entry(brief).or_default();
            matches.schemas.iter().for_each(|schema| super::documents::add_once(schemas, schema));
        }
    }
    Catalog::read("brief", list, |id, table| {
        let schemas = uses.remove(id).unwrap_or_else(|| vec![Schema::markdown()]);
        let briefs: Vec<Option<Brief>> =
            schemas.into_iter().map(|schema| read_one(table, schema, loading)).collect();
        let brief = briefs.into_iter().collect::<Option<Vec<_>>>()?.pop()?;
        brief.files().iter().for_each(|file| loading.paths.reads(file, "part of a brief"));
        Some(Arc::new(brief))
    })
}

fn read_one(table: &mut Table<'_>, schema: &Schema, loading: &Loading<'_>) -> Option<Brief> {
    let Some(file) = table.get("file") else { return Brief::read(table, schema, loading.folder) };
    let inline =
        ["objective", "requirements", "sidecar", "when", "unless"].map(|key| table.get(key));
    if let Some(inline) = inline.into_iter().flatten().next() {
        return inline.reject("this brief is both in a `file` and inline", "keep one of the two");
    }
    file.adopt(Brief::load(&loading.path(file)?, schema, file.inputs()))
}
