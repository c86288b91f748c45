//! `[[scenarios]]`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use docmuster_check::Brief;
use docmuster_document::input::{Field, Table, Value};
use docmuster_document::model::Schema;
use docmuster_document::names::named;

use super::MissionPlan;
use super::catalog::{Catalog, for_each_table};
use super::load::Loading;
use super::missions::Known;
use super::ownership::Claim;
use crate::protocol::Keystroke;

named! {
    enum Expected {
        Passed = "passed",
        Failed = "failed",
    }
}

/// Missions and people who race on a copy of one document. Its actors are numbered in that order.
pub struct ScenarioPlan {
    pub id: String,
    /// Indexes into [`Plan::documents`](super::Plan::documents).
    pub document: usize,
    pub missions: Vec<MissionPlan>,
    pub people: Vec<Person>,
    pub order: Order,
    pub brief: Option<Arc<Brief>>,
    /// It shows a known race, and so passes only if it fails.
    pub is_to_fail: bool,
    pub tags: Vec<String>,
    /// Where its Yjs updates are written.
    pub updates: Option<PathBuf>,
}

impl ScenarioPlan {
    /// Whether its own brief, or that of one of its missions, does.
    pub(super) fn reads_other_documents(&self) -> bool {
        self.brief.as_ref().is_some_and(|brief| brief.reads_other_documents())
            || self.missions.iter().any(|mission| mission.spec.reads_other_documents())
    }
}

pub struct Person {
    pub id: String,
    pub edits: Vec<Keystroke>,
    /// An edit that does not apply is passed over.
    pub is_optional: bool,
}

pub enum Order {
    /// Actors, who then finish one at a time.
    Written(Vec<usize>),
    Seeded(u64),
}

impl ScenarioPlan {
    pub fn actors(&self) -> impl Iterator<Item = &str> {
        self.missions.iter().map(|it| &*it.id).chain(self.people.iter().map(|it| &*it.id))
    }
}

/// The ids that the scenarios list, which is known before the missions are read.
pub(super) fn raced_missions<'a>(list: Option<Field<'a>>) -> HashSet<&'a str> {
    let scenarios = list.into_iter().flat_map(|list| list.value().items());
    scenarios
        .filter_map(|it| it.get("missions"))
        .flat_map(Value::items)
        .filter_map(Value::text)
        .collect()
}

/// `missions` has a plan for each mission that is raced.
pub(super) fn read<'a>(
    list: Option<Field<'a>>,
    missions: &Catalog<MissionPlan>,
    known: &Known<'_>,
    loading: &mut Loading<'a>,
) -> Vec<ScenarioPlan> {
    let (mut scenarios, mut ids) = (Vec::new(), Catalog::<()>::new("scenario"));
    for_each_table(list, |table| {
        let id = table.need("id").and_then(|field| match field.filled()? {
            id if missions.has(id) => {
                field.reject(format!("a mission has the id `{id}` too"), "give each its own id")
            }
            id => Some(id).inspect(|id| ids.insert(id, field, None)),
        });
        scenarios.extend(read_scenario(id.unwrap_or_default(), table, missions, known, loading));
    });
    scenarios
}

fn read_scenario<'a>(
    id: &str,
    table: &mut Table<'a>,
    raced: &Catalog<MissionPlan>,
    known: &Known<'_>,
    loading: &mut Loading<'a>,
) -> Option<ScenarioPlan> {
    let mut missions = Vec::new();
    let listed = table.get("missions").map_or(Some(Vec::new()), |list| {
        list.list(|field| join(field, raced.named(field)?, &mut missions))
    });
    let document = match (table.get("document"), missions.first()) {
        (Some(field), first) => read_document(field, first, known),
        (None, Some(first)) => Some(first.document),
        (None, None) if listed.is_none() || table.has_slip_for(&["missions"]) => None,
        (None, None) => table.field().reject(
            "the scenario has no `missions`",
            "list some, or for people alone name their `document`",
        ),
    };
    let schema = document.and_then(|document| known.plans[document].schema());
    let mut actors: Vec<String> = missions.iter().map(|mission| mission.id.clone()).collect();
    let person = |field: Field<'_>| {
        field.table(|table| read_person(table, schema.map(Arc::as_ref), &mut actors))
    };
    let people = table.get("people").map_or(Some(Vec::new()), |people| people.list(person));
    let order = read_order(table, listed.is_some().then_some(&actors[..]));
    let brief =
        table.get("brief").map_or(Some(None), |field| known.briefs.named(field).cloned().map(Some));
    let tags = table.get("tags").and_then(|tags| tags.list(Field::string)).unwrap_or_default();
    let is_to_fail = table.get("expect").and_then(Field::choice) == Some(Expected::Failed);
    let updates = table.get("updates").and_then(|field| {
        let path = loading.path(field)?;
        loading.paths.writes(Claim::new(&path, "a scenario's updates", Some(field)));
        Some(path)
    });
    if actors.is_empty() && people.is_some() && document.is_some() {
        return table
            .field()
            .reject("the scenario has nobody in it", "give it `missions` or `people`");
    }
    let id = id.to_owned();
    listed.and(Some(ScenarioPlan {
        id,
        document: document?,
        missions,
        people: people?,
        order: order?,
        brief: brief?,
        is_to_fail,
        tags,
        updates,
    }))
}

fn join(field: Field<'_>, mission: &MissionPlan, missions: &mut Vec<MissionPlan>) -> Option<()> {
    let profile = |it: &MissionPlan| it.spec.bot.as_ref().map(|bot| bot.profile.id.clone());
    for other in &*missions {
        let (one, another) = (&other.id, &mission.id);
        if one == another {
            return field.reject(format!("`{one}` is listed twice"), "list each mission once");
        }
        if other.document != mission.document {
            return field.reject(
                format!("`{one}` and `{another}` are on different documents"),
                "a scenario is on one document",
            );
        }
        if let Some(profile) = profile(other).filter(|own| Some(own) == profile(mission).as_ref()) {
            return field.reject(
                format!("`{one}` and `{another}` both have the profile `{profile}`"),
                "one participant's missions never overlap, so give each a bot with a profile of its own",
            );
        }
    }
    missions.push(mission.clone());
    Some(())
}

fn read_document(
    field: Field<'_>,
    first: Option<&MissionPlan>,
    known: &Known<'_>,
) -> Option<usize> {
    match known.documents.named(field)?.documents[..] {
        [(document, None)] if first.is_none_or(|first| first.document == document) => {
            Some(document)
        }
        [(_, None)] => field.reject("its missions are on another document", "leave out `document`"),
        _ => field
            .reject("a scenario cannot be on a glob", "name a document with a `path` or a `text`"),
    }
}

fn read_person(
    table: &mut Table<'_>,
    schema: Option<&Schema>,
    actors: &mut Vec<String>,
) -> Option<Person> {
    let id = table.need("id").and_then(|field| match field.filled()? {
        id if actors.iter().any(|other| other == id) => {
            field.reject(format!("two actors have the id `{id}`"), "give each its own id")
        }
        id => Some(actors.push_mut(id.to_owned()).clone()),
    });
    let is_optional = table.flag("optional", false);
    let edits = table.need("edits")?.some(|edit| Keystroke::read(edit, schema));
    Some(Person { id: id?, edits: edits?, is_optional })
}

/// Without `actors`, which have a mistake in them, the schedule is not judged.
fn read_order(table: &mut Table<'_>, actors: Option<&[String]>) -> Option<Order> {
    let actor = |field: Field<'_>| {
        let (id, actors) = (field.text()?, actors?);
        actors
            .iter()
            .position(|actor| actor == id)
            .or_else(|| field.unknown("actor", actors.iter().map(String::as_str)))
    };
    match (table.get("schedule"), table.get("seed")) {
        (Some(_), Some(seed)) => {
            seed.reject("both `schedule` and `seed` are given", "keep one of the two")
        }
        (Some(schedule), None) => schedule.list(actor).map(Order::Written),
        (None, Some(seed)) => seed.count().map(|seed| Order::Seeded(seed as u64)),
        (None, None) => Some(Order::Written(Vec::new())),
    }
}
