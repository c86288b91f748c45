//! `[[missions]]`: each runs once for each of its documents, and for each of its `bots`.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use docmuster_check::Brief;
use docmuster_document::input::{Field, Table, Value};

use super::catalog::{Catalog, for_each_table};
use super::documents::Matches;
use super::{Bot, DocumentPlan, MissionPlan, MissionSpec, specs};

/// What missions can refer to.
pub(super) struct Known<'a> {
    pub bots: &'a Catalog<Arc<Bot>>,
    pub documents: &'a Catalog<Matches>,
    pub plans: &'a [DocumentPlan],
    pub briefs: &'a Catalog<Arc<Brief>>,
}

pub(super) struct Missions {
    /// Those that run by themselves.
    pub planned: Vec<MissionPlan>,
    /// Every declared mission, with a plan for those that are in a scenario.
    pub raced: Catalog<MissionPlan>,
    /// A copy for each run of a mission with `bots` or `review`. They are numbered after the declared documents.
    pub forks: Vec<DocumentPlan>,
    earlier: Catalog<Runs>,
    ids: HashSet<String>,
}

/// The runs of one declared mission.
struct Runs {
    range: Range<usize>,
    first_document: usize,
    /// How many there are on each document.
    each: usize,
    /// Each works on a copy of its own.
    is_forked: bool,
}

/// `raced` are the ids that scenarios list.
pub(super) fn read(list: Option<Field<'_>>, known: &Known<'_>, raced: &HashSet<&str>) -> Missions {
    let mut missions = Missions {
        planned: Vec::new(),
        raced: Catalog::new("mission"),
        forks: Vec::new(),
        earlier: Catalog::new("mission"),
        ids: HashSet::new(),
    };
    let declared = list.map_or(&[][..], |list| list.value().items());
    for_each_table(list, |table| {
        let id = table.need("id").and_then(|field| Some((field.filled()?, field)));
        let matches = table.need("document").and_then(|field| known.documents.named(field));
        let (name, is_raced) = id.map_or(("", false), |(id, _)| (id, raced.contains(id)));
        let needs = table.get("needs").map_or(Some(Vec::new()), |needs| match is_raced {
            true => needs.reject(
                "a mission in a scenario cannot have `needs`",
                "the scenario's `schedule` gives the order",
            ),
            false => needs.list(|need| missions.need(need, declared, raced)),
        });
        let specs =
            specs::read(name, is_raced, table, matches.map_or(&[], |it| &it.schemas), known);
        let Some((id, id_field)) = id else {
            missions.raced.note_unnamed();
            return missions.earlier.note_unnamed();
        };
        let (mut racer, mut runs) = (None, None);
        if let Some(((matches, needs), specs)) =
            matches.zip(needs).zip(specs).filter(|_| !missions.earlier.has(id))
        {
            let is_reviewed = specs.iter().any(|spec| spec.review);
            if let Some(field) = table.get("review").filter(|_| is_reviewed) {
                check_review(field, &known.plans[matches.documents[0].0], &specs, is_raced);
            }
            if let Some(field) = table.get("needs") {
                missions.check_needs(field, matches, &needs, &specs);
            }
            let is_forked = is_reviewed || table.get("bots").is_some();
            match is_raced {
                true => racer = as_racer(table, matches, &specs),
                false => {
                    runs = Some(missions.expand(
                        id_field,
                        matches,
                        &needs,
                        &specs,
                        is_forked.then_some(known.plans),
                        table.get("bots").is_some(),
                    ))
                }
            }
        }
        missions.raced.insert(id, id_field, racer);
        missions.earlier.insert(id, id_field, runs);
    });
    missions
}

fn check_review(
    field: Field<'_>,
    document: &DocumentPlan,
    specs: &[Arc<MissionSpec>],
    is_raced: bool,
) {
    let (mistake, help) = match () {
        () if is_raced => (
            "a mission in a scenario cannot have `review`",
            "a scenario works on a copy, which keeps no proposals",
        ),
        () if !document.takes_proposals() && document.remote().is_some() => (
            "`review` is given for a server that keeps no proposals",
            "only `docmuster serve` does; see the edits with `--dry-run`",
        ),
        () if !document.takes_proposals() => (
            "`review` is given for a copy, which keeps no proposals",
            "give the document `in_place = true`, or see the edits with `--dry-run`",
        ),
        () if specs.iter().all(|spec| spec.bot.is_none()) => {
            ("only a bot makes proposals", "give the mission a `bot`")
        }
        () => return,
    };
    field.reject::<()>(mistake, help);
}

fn as_racer(
    table: &mut Table<'_>,
    matches: &Matches,
    specs: &[Arc<MissionSpec>],
) -> Option<MissionPlan> {
    match (&matches.documents[..], table.get("bots"), specs.first()?) {
        (_, Some(bots), _) => bots.reject(
            "a mission in a scenario cannot have `bots`",
            "give each bot a mission and a scenario",
        ),
        (&[(document, None)], None, spec) => Some(MissionPlan {
            id: spec.id.clone(),
            document,
            needs: Vec::new(),
            spec: spec.clone(),
        }),
        _ => table.get("document")?.reject(
            "a mission in a scenario cannot be on a glob",
            "name a document with a `path` or a `text`",
        ),
    }
}

impl Missions {
    /// Gives the id of an earlier mission.
    fn need<'a>(
        &self,
        need: Field<'a>,
        declared: &[Value],
        raced: &HashSet<&str>,
    ) -> Option<&'a str> {
        match need.text()? {
            id if raced.contains(id) => need.reject(
                format!("the mission `{id}` runs only inside a scenario"),
                "need a mission that runs by itself",
            ),
            id if !self.earlier.has(id)
                && declared.iter().any(|it| it.get("id").and_then(Value::text) == Some(id)) =>
            {
                need.reject(
                    format!("the mission `{id}` does not come before this one"),
                    "missions run as if in order, so put the one that is needed first",
                )
            }
            id => self.earlier.named(need).map(|_| id),
        }
    }

    /// A mission that works on a fork leaves its document as it was. One that needs it on the same
    /// document would be verified without the very edits that it waited for.
    fn check_needs(
        &self,
        field: Field<'_>,
        matches: &Matches,
        needs: &[&str],
        specs: &[Arc<MissionSpec>],
    ) {
        let has_brief = specs.iter().any(|spec| spec.terms.brief.is_some());
        // An interrupted run has to be finished as it began.
        if !has_brief || field.inputs().is_replay() {
            return;
        }
        for (id, runs) in needs.iter().filter_map(|id| Some((id, self.earlier.get(id)?))) {
            let edits = |run: &&MissionPlan| run.spec.review || run.spec.may_edit();
            let is_shared = runs.is_forked && runs.first_document == matches.documents[0].0;
            let (cause, help) = match self.planned[runs.range.clone()].iter().find(edits) {
                Some(run) if is_shared && run.spec.review => {
                    ("are only proposals", "give that mission the brief, or leave out `needs`")
                }
                Some(_) if is_shared => (
                    "stay in the copies of its `bots`",
                    "give that mission the brief to verify each bot's work, or one `bot` to keep its edits",
                ),
                _ => continue,
            };
            field.reject::<()>(
                format!(
                    "this mission would be verified without the edits of `{id}`, which {cause}"
                ),
                help,
            );
        }
    }

    /// With `forked`, the declared documents, each run gets a copy of its own.
    fn expand(
        &mut self,
        id_field: Field<'_>,
        matches: &Matches,
        needs: &[&str],
        specs: &[Arc<MissionSpec>],
        forked: Option<&[DocumentPlan]>,
        names_bots: bool,
    ) -> Runs {
        let (start, first_document) = (self.planned.len(), matches.documents[0].0);
        for (nth, (document, suffix)) in matches.documents.iter().enumerate() {
            // On the same glob, a file waits only for its own earlier mission.
            let need = |runs: &Runs| match runs.first_document == first_document {
                true => {
                    runs.range.start + nth * runs.each..runs.range.start + (nth + 1) * runs.each
                }
                false => runs.range.clone(),
            };
            for spec in specs {
                let bot = spec.bot.as_ref().filter(|_| names_bots).map(|bot| ["@", &bot.id]);
                let parts = bot.into_iter().chain(suffix.as_ref().map(|suffix| [":", suffix]));
                let id: String = [&*spec.id].into_iter().chain(parts.flatten()).collect();
                if !self.ids.insert(id.clone()) {
                    id_field.reject::<()>(
                        format!("two missions have the id `{id}`"),
                        "give each its own id",
                    );
                }
                let document = forked.map_or(*document, |plans| {
                    self.forks.push(DocumentPlan {
                        output: None,
                        in_place: false,
                        fork_of: Some(*document),
                        ..plans[*document].clone()
                    });
                    plans.len() + self.forks.len() - 1
                });
                let needs = needs.iter().filter_map(|id| self.earlier.get(id)).map(need).collect();
                self.planned.push(MissionPlan { id, document, needs, spec: spec.clone() });
            }
        }
        Runs {
            range: start..self.planned.len(),
            first_document,
            each: specs.len(),
            is_forked: forked.is_some(),
        }
    }
}
