//! What a declared mission asks of its bot, or of each of its `bots`.

use std::sync::Arc;

use docmuster_check::Brief;
use docmuster_document::edit::Scope;
use docmuster_document::input::{Field, Table, Value};
use docmuster_document::model::Schema;
use docmuster_document::names::{Named, named};
use docmuster_document::targeting::read_heading;

use super::missions::Known;
use super::{Bot, ContextSource, MissionSpec, Planner};
use crate::mission::Terms;
use crate::planner::{Script, Template};
use crate::protocol::{Compare, Decision, Reason};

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

/// One task, or one for each of `bots`. `schemas` are those of the mission's documents.
pub(super) fn read(
    id: &str,
    is_raced: bool,
    table: &mut Table<'_>,
    schemas: &[Arc<Schema>],
    known: &Known<'_>,
) -> Option<Vec<Arc<MissionSpec>>> {
    let (bots, brief_field) = (read_bots(table, known), table.get("brief"));
    let brief =
        brief_field.map_or(Some(None), |field| known.briefs.named(field).cloned().map(Some));
    let objective = table.get("objective").and_then(Field::string);
    let steps = table.get("steps");
    let read_script = |schema: Option<&Schema>| steps?.list(|step| Decision::read(step, schema));
    let scripts: Vec<_> = schemas.iter().map(|schema| read_script(Some(schema))).collect();
    let mut script =
        scripts.into_iter().next().unwrap_or_else(|| read_script(None)).unwrap_or_default();
    let template = table.get("template").and_then(read_template);
    let context = table
        .get("context")
        .and_then(|list| list.list(|it| read_context(it, known)))
        .unwrap_or_default();
    let scope =
        table.get("scope").and_then(|field| field.one_or_more(read_heading)).map(Scope::new);
    let max_steps = table.get("max_steps").and_then(|field| field.number(1, usize::MAX));
    let expect = table.get("expect").and_then(|field| field.one_or_more(read_expectation));
    let until_verified = table.get("until").and_then(Field::choice::<Until>).is_some();
    let keep_on_failure = table.get("on_failure").and_then(Field::choice) == Some(OnFailure::Keep);
    let compare = table.get("compare").and_then(Field::choice).unwrap_or(Compare::All);
    let allow_repeat = table.flag("allow_repeat", false);
    let review = table.flag("review", false);
    let tags = table.get("tags").and_then(|tags| tags.list(Field::string)).unwrap_or_default();

    if table.has_slip_for(&["bot", "brief", "objective", "template"]) {
        return None;
    }
    if let (Some(until), None) = (table.get("until").filter(|_| until_verified), brief_field) {
        until.reject::<()>(
            "`until` is given without a `brief`",
            "add the brief that the mission is to meet",
        );
    }
    let bots = bots?;
    check_planners(table, &bots)?;
    let brief = brief?;
    let objective = objective.or_else(|| brief.as_ref()?.objective.clone());
    check_aim(table, &bots, brief.as_deref(), objective.is_some())?;
    let mut left = bots.len();
    let spec = |bot: Option<Arc<Bot>>| {
        let terms = Terms {
            objective: objective.clone().unwrap_or_default(),
            brief: brief.clone(),
            max_steps: max_steps.unwrap_or(Terms::default().max_steps),
            until_verified,
            allow_repeat,
            keep_on_failure,
            scripted: bot.as_ref().is_some_and(|bot| !matches!(bot.planner, Planner::Asked(_))),
            is_raced,
        };
        left = left.saturating_sub(1);
        Arc::new(MissionSpec {
            id: id.to_owned(),
            bot,
            script: Script(if left == 0 { std::mem::take(&mut script) } else { script.clone() }),
            template: template.clone(),
            context: context.clone(),
            scope: scope.clone(),
            terms,
            expect: expect.clone().unwrap_or(vec![None]),
            compare,
            review,
            tags: tags.clone(),
        })
    };
    let none = bots.is_empty().then_some(None);
    Some(bots.into_iter().map(Some).chain(none).map(spec).collect())
}

fn read_bots(table: &mut Table<'_>, known: &Known<'_>) -> Option<Vec<Arc<Bot>>> {
    let mut listed = Vec::new();
    let mut bot = |field: Field<'_>| match known.bots.named(field)? {
        bot if listed.contains(&bot.id) => {
            field.reject(format!("`{}` is listed twice", bot.id), "list each bot once")
        }
        bot => Some(bot.clone()).inspect(|bot| listed.push(bot.id.clone())),
    };
    match (table.get("bot"), table.get("bots")) {
        (Some(_), Some(bots)) => {
            bots.reject("both `bot` and `bots` are given", "keep one of the two")
        }
        (Some(field), None) => bot(field).map(|bot| vec![bot]),
        (None, Some(list)) => list.some(bot),
        (None, None) => Some(Vec::new()),
    }
}

/// Each key that only one kind of planner takes needs such a bot.
fn check_planners(table: &mut Table<'_>, bots: &[Arc<Bot>]) -> Option<()> {
    let any = |is_kind: fn(&Planner) -> bool| bots.iter().any(|bot| is_kind(&bot.planner));
    let has_template_bot = any(|planner| matches!(planner, Planner::Template));
    match (table.get("steps"), table.get("template"), table.get("context")) {
        (Some(steps), ..) if !any(|planner| matches!(planner, Planner::Script)) => steps.reject(
            "only a script bot follows `steps`",
            "give the mission a bot whose planner is \"script\"",
        ),
        (_, Some(template), _) if !any(|planner| !matches!(planner, Planner::Script)) => template
            .reject(
                "the mission has no bot that can use a `template`",
                "give the mission a bot whose planner is \"template\"",
            ),
        (_, None, _) if has_template_bot => {
            table.field().reject("the mission has a template bot, but no `template`", "add one")
        }
        (.., Some(context)) if bots.is_empty() => {
            context.reject("only a bot reads `context`", "give the mission a `bot`")
        }
        _ => Some(()),
    }
}

fn check_aim(
    table: &mut Table<'_>,
    bots: &[Arc<Bot>],
    brief: Option<&Brief>,
    has_objective: bool,
) -> Option<()> {
    let is_asked = bots.iter().any(|bot| matches!(bot.planner, Planner::Asked(_)));
    match brief {
        Some(brief) if bots.is_empty() && brief.needs_a_bot() => table.get("brief")?.reject(
            "the brief has an `unchanged` requirement, but the mission has no bot",
            "without a bot nothing can change; use another brief",
        ),
        None if bots.is_empty() => table
            .field()
            .reject("the mission has nothing to do", "give it a `bot`, a `brief` or both"),
        _ if is_asked && !has_objective => table.field().reject(
            "the mission has no `objective`",
            "tell its bot what to do, here or in the brief",
        ),
        _ => Some(()),
    }
}

fn read_template(field: Field<'_>) -> Option<Arc<Template>> {
    Template::new(field.text()?).map_or_else(
        |error| field.reject(error.to_string(), "templates have Jinja's syntax"),
        |it| Some(it.into()),
    )
}

fn read_context(field: Field<'_>, known: &Known<'_>) -> Option<ContextSource> {
    let source = |document: Field<'_>, section| {
        let matches = &known.documents.named(document)?.documents;
        Some(ContextSource { documents: matches.first()?.0..matches.last()?.0 + 1, section })
    };
    if !field.is_table() {
        return source(field, None);
    }
    field.table(|table| {
        let section = table.get("section").map(|field| {
            let headings = if field.is_list() {
                field.value().items()
            } else {
                std::slice::from_ref(field.value())
            };
            let names: Vec<&str> = headings
                .iter()
                .filter_map(|it| it.get("pattern").map_or(it.text(), Value::text))
                .collect();
            Some((names.join(" > "), Scope::new(field.one_or_more(read_heading)?)))
        });
        source(table.need("document")?, section.map_or(Some(None), |read| read.map(Some))?)
    })
}

fn read_expectation(field: Field<'_>) -> Option<Option<Reason>> {
    match field.text()? {
        COMPLETED => Some(None),
        name => Reason::from_name(name)
            .map(Some)
            .or_else(|| field.unknown("ending", Reason::names().chain([COMPLETED]))),
    }
}
