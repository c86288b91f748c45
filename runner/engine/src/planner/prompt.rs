//! A request as a model reads it.

use std::sync::LazyLock;

use docmuster_document::model::Schema;
use regex::{Captures, Regex};
use serde::Serialize;
use serde_json::{Value, json};

use super::answer::{MOST_BYTES, MOST_EDITS};
use super::decision_schema::DECISION_SCHEMA;
use crate::protocol::{
    DocumentView, NeedView, PastStep, Personality, Profile, Request, Role, StepResult,
};

/// The parts are in the order of how seldom they change, since providers cache a prompt's start.
#[derive(Clone)]
pub(super) struct Prompt {
    /// The same for all of a bot's missions on one kind of document.
    pub standing: String,
    /// The same for all steps of a mission, and for all files of its glob.
    pub mission: String,
    pub step: String,
    /// The decision's schema is in the text, and is not to be sent beside it.
    pub holds_schema: bool,
}

/// Why a model is asked the same step again.
#[derive(Serialize)]
pub struct Correction {
    pub problem: String,
    pub end_of_answer: String,
}

impl Prompt {
    pub(super) fn new(
        request: &Request<'_>,
        correction: Option<&Correction>,
        holds_schema: bool,
    ) -> Self {
        let mut standing = standing(request);
        if holds_schema {
            standing +=
                &format!("Your answer must fit this JSON Schema:\n{}\n\n", *DECISION_SCHEMA);
        }
        Self { standing, mission: mission(request), step: step(request, correction), holds_schema }
    }

    /// The same prompt with a few more tokens.
    pub(super) fn lengthened(&self) -> Self {
        Self { step: format!("{}\nAnswer with the JSON object now.", self.step), ..self.clone() }
    }

    pub(super) fn size(&self) -> usize {
        self.standing.len() + self.mission.len() + self.step.len()
    }

    /// All that is not the system prompt.
    pub(super) fn task(&self) -> String {
        [&*self.mission, &self.step].concat()
    }
}

/// The examples are indented as small models write JSON, which otherwise lose their way in it.
fn standing(request: &Request<'_>) -> String {
    let mut text = include_str!("instructions.txt")
        .replace("\r\n", "\n")
        .replace("{MOST_EDITS}", &MOST_EDITS.to_string())
        .replace("{MOST_KIB}", &(MOST_BYTES >> 10).to_string());
    text += &format!("\n{}\n\n", who(request.profile));
    if !request.rules.is_empty() {
        text += &format!("Rules:\n- {}\n\n", request.rules.join("\n- "));
    }
    text + &schema(request.schema)
}

/// Nothing here follows from the id, or bots that are compared would get different prompts.
fn who(profile: &Profile) -> String {
    let role = profile.role;
    let duty = match role {
        Role::Writer => "Write and revise as the objective asks.",
        Role::Organizer => "Arrange what is there, and write little that is new.",
        Role::Reviewer => {
            "You cannot edit. Comment on what matters most, then finish with a verdict."
        }
    };
    let name = profile.stated_name().map(|name| format!("{name}, ")).unwrap_or_default();
    let introduction = format!("You are {name}the {role}. {duty}");
    let Some(personality) = profile.stated_personality() else { return introduction };
    let manner = match personality {
        Personality::Curious => "look for what is missing or unclear",
        Personality::Careful => "state only what your sources support",
        Personality::Creative => "look for a fresh way to say it",
        Personality::Concise => "use few words",
    };
    format!("{introduction} You are {personality}: {manner}.")
}

/// A model knows what Markdown allows, and needs only the names that briefs use for it.
fn schema(spec: &Value) -> String {
    if spec != Schema::markdown().spec() {
        return data("The document must keep to this ProseMirror schema", [quote(spec)]);
    }
    let [nodes, marks] = ["nodes", "marks"].map(|kind| {
        let names = spec[kind].as_object().into_iter().flatten().map(|(name, _)| &**name);
        names.collect::<Vec<_>>().join(", ")
    });
    format!("The document is GitHub's Markdown. Node types: {nodes}. Marks: {marks}.\n\n")
}

fn mission(request: &Request<'_>) -> String {
    let requirements = request.brief.and_then(|brief| brief["requirements"].as_array());
    let requirements = requirements
        .into_iter()
        .flatten()
        .map(|it| format!("- {}\n", quote(it)))
        .collect::<String>();
    let brief = match &*requirements {
        "" => String::new(),
        all => format!("Brief, which the finished document is checked against:\n{all}\n"),
    };
    [
        format!("Objective: {}\n\n", request.mission.objective),
        brief,
        data(
            "The result should have the shape of this Jinja template, with no Jinja left in it",
            request.mission.template.map(quote),
        ),
        data("Variables of this run", (!request.vars.is_empty()).then(|| quote(request.vars))),
        data(
            "Other documents, to read only (\"changes\" is a diff since you last saw one)",
            request.context.iter().map(quote),
        ),
        data(
            "Results of earlier missions",
            request.needs.iter().map(|it| need(it, &request.needs)),
        ),
    ]
    .concat()
}

/// The id of a compared bot's mission names that bot, which is left out unless it tells two apart.
fn need(need: &NeedView<'_>, all: &[NeedView<'_>]) -> String {
    let without_bot = |need: &NeedView<'_>| match need.bot {
        Some(bot) => need.id.replacen(&format!("@{bot}"), "", 1),
        None => need.id.to_owned(),
    };
    let id = without_bot(need);
    if id == need.id || all.iter().any(|other| other.id != need.id && without_bot(other) == id) {
        return quote(need);
    }
    quote(NeedView { id: &id, ..*need })
}

fn step(request: &Request<'_>, correction: Option<&Correction>) -> String {
    let document = &request.document;
    let name = format!("name {}", quote(document.name));
    let title = match document.blocks.len() {
        0 => "The document, which has no blocks yet",
        _ => "The document as it is now, each block with its path",
    };
    let history = request.history.iter().zip(1..);
    let left = match request.steps_left {
        0 => "This is your last step, so an edit needs \"done\": true.".to_owned(),
        left => format!("Steps left after this one: {left}."),
    };
    [
        data(title, [name].into_iter().chain(blocks(document))),
        data(
            "Your steps so far",
            history.map(|(it, number)| turn(it, number == request.history.len())),
        ),
        data("What was wrong with your last decision", request.feedback.map(quote)),
        data(
            "Your answer to this step was not a decision. Answer again, with only the JSON object",
            correction.map(quote),
        ),
        // Once more, since a long document has come between.
        format!("{left}\nObjective: {}", request.mission.objective),
    ]
    .concat()
}

/// The document once: its blocks, and between them its front matter and link definitions.
fn blocks(document: &DocumentView<'_>) -> Vec<String> {
    let between =
        |text: &str| (!text.trim().is_empty()).then(|| format!("no path {}", quote(text.trim())));
    let (mut lines, mut rest) = (Vec::new(), &*document.markdown);
    // From the end, so that no block is mistaken for a line of the front matter.
    for block in document.blocks.iter().rev() {
        if let Some((before, after)) = split_at_last_lines(rest, block.markdown.trim()) {
            lines.extend(between(after));
            rest = before;
        }
        lines.push(format!("{:?} {}", block.path, quote(&block.markdown)));
    }
    lines.extend(between(rest));
    lines.reverse();
    lines
}

fn split_at_last_lines<'a>(text: &'a str, lines: &str) -> Option<(&'a str, &'a str)> {
    let is_blank = |line: Option<&str>| line.is_none_or(|line| line.trim().is_empty());
    text.rmatch_indices(lines).map(|(at, _)| (&text[..at], &text[at + lines.len()..])).find(
        |(before, after)| {
            is_blank(before.rsplit('\n').next()) && is_blank(after.split('\n').next())
        },
    )
}

/// Long new text is left out: the document has it, or a later step took its place. Only the
/// decision that is now to be mended is shown whole.
fn turn(turn: &PastStep, is_last: bool) -> String {
    const LONG: usize = 200;
    let mut shown = json!(turn);
    if !is_last || turn.result == StepResult::Confirmed {
        let edits = shown.pointer_mut("/decision/edits").and_then(Value::as_array_mut);
        for markdown in edits.into_iter().flatten().filter_map(|edit| edit.get_mut("markdown")) {
            if markdown.as_str().is_some_and(|text| text.len() > LONG) {
                *markdown = "(not shown again)".into();
            }
        }
    }
    quote(shown)
}

/// Nothing, if there are no lines.
fn data(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let lines: String = lines.into_iter().map(|line| line + "\n").collect();
    if lines.is_empty() { lines } else { format!("{title}:\n<data>\n{lines}</data>\n\n") }
}

/// JSON on one line. With no `<` it can spell neither `</data>` nor a model's own control tokens.
/// An agent would attach the file that follows `@`, and the skill that follows `$`.
fn quote(value: impl Serialize) -> String {
    static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[<@\u{85}\u{2028}\u{2029}]|\$[A-Za-z_]").expect("the pattern is valid")
    });
    let escape = |found: &Captures<'_>| {
        let mut chars = found[0].chars();
        format!("\\u{:04x}{}", chars.next().map_or(0, u32::from), chars.as_str())
    };
    ACTIVE.replace_all(&json!(value).to_string(), escape).into_owned()
}
