//! `[[missions]]`.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::catalog::{Catalog, for_each_table};
use super::documents::Matches;
use super::{Bot, DocumentPlan, MissionPlan, Planner, Task};
use crate::brief::Brief;
use crate::edit::Scope;
use crate::input::{Field, Table};
use crate::mission::Terms;
use crate::model::Schema;
use crate::names::{Named, named};
use crate::planner::Script;
use crate::protocol::{Decision, Reason, read_heading};

const COMPLETED: &str = "completed";

named! {
    enum Until {
        Verified = "verified",
    }
}

named! {
    enum OnFailure {
        Undo = "undo",
        Keep = "keep",
    }
}

/// What missions can refer to.
pub struct Known<'a> {
    pub bots: &'a Catalog<Arc<Bot>>,
    pub documents: &'a Catalog<Matches>,
    pub plans: &'a [DocumentPlan],
    pub briefs: &'a Catalog<Arc<Brief>>,
}

/// The runs of one declared mission.
struct Runs {
    range: Range<usize>,
    first_document: usize,
}

/// Gives the missions that run by themselves, and a catalogue of all with a plan for the `raced` ones.
pub fn read(
    list: Option<Field<'_>>,
    known: &Known<'_>,
    raced: &HashSet<&str>,
) -> (Vec<MissionPlan>, Catalog<MissionPlan>) {
    let (mut missions, mut racers) = (Vec::<MissionPlan>::new(), Catalog::new("mission"));
    let Some(list) = list else { return (missions, racers) };
    let (mut earlier, mut ids) = (Catalog::<Runs>::new("mission"), HashSet::new());
    for_each_table(Some(list), |table| {
        let id = table.need("id").and_then(|field| Some((field.filled()?, field)));
        let matches = table.need("document").and_then(|field| known.documents.named(field));
        let is_raced = id.is_some_and(|(id, _)| raced.contains(id));
        let needs = table.get("needs").map_or(Some(Vec::new()), |needs| match is_raced {
            true => needs.reject(
                "a mission in a scenario cannot have `needs`",
                "the scenario's `schedule` gives the order",
            ),
            false => needs.list(|need| read_need(need, list, &earlier, raced)),
        });
        let task = read_task(
            (id.map_or("", |(id, _)| id), is_raced),
            table,
            matches.map_or(&[], |matches| &matches.schemas),
            known,
        )
        .map(Arc::new);
        let matches = matches.map(|matches| &matches.documents);
        let Some((id, id_field)) = id else {
            racers.note_unnamed();
            return earlier.note_unnamed();
        };
        let racer =
            matches.zip(task.clone()).filter(|_| is_raced).and_then(
                |(matches, task)| match matches[..] {
                    [(document, None)] => {
                        Some(MissionPlan { id: id.to_owned(), document, needs: Vec::new(), task })
                    }
                    _ => table.get("document")?.reject(
                        "a mission in a scenario cannot be on a glob",
                        "name a document with a `path` or a `text`",
                    ),
                },
            );
        racers.insert(id, id_field, racer);
        let runs =
            matches.zip(needs).zip(task).filter(|_| earlier.get(id).is_none() && !is_raced).map(
                |((matches, needs), task)| {
                    let start = missions.len();
                    for (nth, (document, suffix)) in matches.iter().enumerate() {
                        let id = suffix
                            .as_ref()
                            .map_or_else(|| id.to_owned(), |suffix| format!("{id}:{suffix}"));
                        if !ids.insert(id.clone()) {
                            id_field.reject::<()>(
                                format!("two missions have the id `{id}`"),
                                "give each its own id",
                            );
                        }
                        // On the same glob, a file waits only for its own earlier mission.
                        let need = |runs: &&Runs| match runs.first_document == matches[0].0 {
                            true => runs.range.start + nth..runs.range.start + nth + 1,
                            false => runs.range.clone(),
                        };
                        missions.push(MissionPlan {
                            id,
                            document: *document,
                            needs: needs.iter().map(need).collect(),
                            task: task.clone(),
                        });
                    }
                    Runs { range: start..missions.len(), first_document: matches[0].0 }
                },
            );
        earlier.insert(id, id_field, runs);
    });
    (missions, racers)
}

fn read_need<'c>(
    need: Field<'_>,
    all: Field<'_>,
    earlier: &'c Catalog<Runs>,
    raced: &HashSet<&str>,
) -> Option<&'c Runs> {
    let id = need.text()?;
    if raced.contains(id) {
        return need.reject(
            format!("the mission `{id}` runs only inside a scenario"),
            "need a mission that runs by itself",
        );
    }
    if !earlier.has(id) && all.items()?.any(|mission| mission.value().to_json()["id"] == id) {
        return need.reject(
            format!("the mission `{id}` does not come before this one"),
            "missions run as if in order, so put the one that is needed first",
        );
    }
    earlier.named(need)
}

/// `schemas` are those of its documents.
fn read_task(
    (id, is_raced): (&str, bool),
    table: &mut Table<'_>,
    schemas: &[Arc<Schema>],
    known: &Known<'_>,
) -> Option<Task> {
    let (bot_field, brief_field) = (table.get("bot"), table.get("brief"));
    let bot = bot_field.map_or(Some(None), |field| known.bots.named(field).cloned().map(Some));
    let brief =
        brief_field.map_or(Some(None), |field| known.briefs.named(field).cloned().map(Some));
    let objective = table.get("objective").and_then(Field::string);
    let steps = table.get("steps");
    let read_script = |schema: Option<&Schema>| steps?.list(|step| Decision::read(step, schema));
    let scripts: Vec<_> = schemas.iter().map(|schema| read_script(Some(schema))).collect();
    let script = scripts.into_iter().next().unwrap_or_else(|| read_script(None));
    let scope =
        table.get("scope").and_then(|field| field.one_or_more(read_heading)).map(Scope::new);
    let max_steps = table.get("max_steps").and_then(|field| field.number(1, usize::MAX));
    let expect = table.get("expect").and_then(|field| field.one_or_more(read_expectation));
    let until = table.get("until").filter(|field| field.choice::<Until>().is_some());
    let on_failure = table.get("on_failure").and_then(Field::choice);
    let allow_repeat = table.flag("allow_repeat", false);
    let tags = table.get("tags").and_then(|tags| tags.list(Field::string)).unwrap_or_default();

    if table.has_slip_for(&["bot", "brief", "objective"]) {
        return None;
    }
    if let (Some(until), None) = (until, brief_field) {
        until.reject::<()>(
            "`until` is given without a `brief`",
            "add the brief that the mission is to meet",
        );
    }
    let bot = bot?;
    let scripted = bot.as_ref().is_some_and(|bot| matches!(bot.planner, Planner::Script));
    if let Some(steps) = steps.filter(|_| !scripted) {
        return steps.reject(
            "only a script bot follows `steps`",
            "give the mission a bot whose planner is \"script\"",
        );
    }
    let brief = brief?;
    if let (None, Some(field)) =
        (&bot, brief_field.filter(|_| brief.as_ref().is_some_and(|brief| brief.needs_a_bot())))
    {
        return field.reject(
            "the brief has an `unchanged` requirement, but the mission has no bot",
            "without a bot nothing can change; use another brief",
        );
    }
    let objective = objective.or_else(|| brief.as_ref()?.objective.clone());
    match (&bot, &brief, &objective) {
        (None, None, _) => table
            .field()
            .reject("the mission has nothing to do", "give it a `bot`, a `brief` or both")?,
        (Some(_), _, None) if !scripted => table.field().reject(
            "the mission has no `objective`",
            "tell its bot what to do, here or in the brief",
        )?,
        _ => {}
    }
    let terms = Terms {
        objective: objective.unwrap_or_default(),
        brief,
        max_steps: max_steps.unwrap_or(Terms::default().max_steps),
        until_verified: until.is_some(),
        allow_repeat,
        keep_on_failure: on_failure == Some(OnFailure::Keep),
        scripted,
        is_raced,
    };
    let (script, expect) = (Script(script.unwrap_or_default()), expect.unwrap_or(vec![None]));
    Some(Task { id: id.to_owned(), bot, script, scope, terms, expect, tags })
}

fn read_expectation(field: Field<'_>) -> Option<Option<Reason>> {
    match field.text()? {
        COMPLETED => Some(None),
        name => Reason::from_name(name)
            .map(Some)
            .or_else(|| field.unknown("ending", Reason::names().chain([COMPLETED]))),
    }
}
