//! `[[profiles]]` and `[[bots]]`.

use std::sync::Arc;
use std::time::Duration;

use docmuster_document::input::{Data, Field, Problem, Problems, Table};
use docmuster_document::names::{Named, named};
use docmuster_document::{files, names};

use super::catalog::{Catalog, for_each_table};
use super::load::Loading;
use super::model_keys::read_model;
use super::{Bot, Planner};
use crate::planner::{Accounts, Agent, Api, Asked, Command, Preset, Service};
use crate::protocol::Profile;
use crate::secrets::Secrets;
use crate::store::Store;

const COMMAND_TIMEOUT: Duration = Duration::from_secs(120);
/// A model that thinks can be silent for minutes.
const MODEL_TIMEOUT: Duration = Duration::from_secs(600);

named! {
    enum PlannerName {
        Script = "script",
        Template = "template",
        Command = "command",
        Function = "function",
        Codex = "codex",
        Claude = "claude",
        OpenAi = "openai",
        Anthropic = "anthropic",
    }
}

/// The keys that only some planners take, each with those planners.
const OWN_KEYS: [(&str, &[PlannerName]); 6] = {
    use PlannerName::{Anthropic, Claude, Codex, Command, OpenAi};
    const MODELS: &[PlannerName] = &[Codex, Claude, OpenAi, Anthropic];
    [
        ("command", &[Command, Codex, Claude]),
        ("model", MODELS),
        ("base_url", MODELS),
        ("api_key_env", MODELS),
        ("max_input", MODELS),
        ("max_output_tokens", &[Claude, OpenAi, Anthropic]),
    ]
};

pub(super) type Profiles = Catalog<Arc<Profile>>;

pub(super) fn read_profiles(list: Option<Field<'_>>, loading: &mut Loading<'_>) -> Profiles {
    let mut profiles = Catalog::new("profile");
    for_each_table(list, |table| {
        let file = table.get("file");
        let id = if file.is_some() { table.get("id") } else { table.need("id") };
        let given = id.and_then(Field::filled);
        let base = match file {
            Some(file) => read_profile_file(file, given, loading),
            None => given.map(Profile::new),
        };
        let mut profile = base.clone().unwrap_or_else(|| Profile::new(given.unwrap_or_default()));
        profile.read_keys(table);
        match id.or(file) {
            Some(field) if !profile.id.is_empty() => {
                profiles.insert(&profile.id.clone(), field, Some(Arc::new(profile)))
            }
            _ => profiles.note_unnamed(),
        }
    });
    profiles
}

/// An id in the manifest takes the place of the file's.
fn read_profile_file(
    field: Field<'_>,
    id: Option<&str>,
    loading: &mut Loading<'_>,
) -> Option<Profile> {
    let path = loading.path(field)?;
    loading.paths.reads(&path, "a profile");
    let read = || -> Result<Profile, Problems> {
        let reader = field.inputs().open(&path, "profile")?;
        let profile = reader.root("profile").table(|table| {
            table.get("version").and_then(|version| version.number(1, 1));
            let own = if id.is_some() { table.get("id") } else { table.need("id") }
                .and_then(Field::filled);
            let mut profile = Profile::new(id.or(own).unwrap_or_default());
            profile.read_keys(table);
            Some(profile)
        });
        reader.finish(profile)
    };
    field.adopt(read())
}

pub(super) fn read_bots(
    secrets: Secrets,
    list: Option<Field<'_>>,
    profiles: &Profiles,
    loading: &mut Loading<'_>,
) -> Catalog<Arc<Bot>> {
    let mut accounts = Accounts::default();
    Catalog::read("bot", list, |id, table| {
        let profile = match table.get("profile") {
            Some(field) => find_profile(field, profiles, loading),
            // One id is one participant, so a profile of the bot's name is the bot's.
            None => profiles.get(id).cloned().or_else(|| Some(Arc::new(Profile::new(id)))),
        };
        let pause =
            table.get("pause").and_then(|it| read_duration("pause", it)).unwrap_or_default();
        let planner = read_planner(id, table, &secrets, &mut accounts, loading);
        Some(Arc::new(Bot { id: id.to_owned(), profile: profile?, planner: planner?, pause }))
    })
}

/// The manifest's own profile, or else a saved one.
fn find_profile(
    field: Field<'_>,
    profiles: &Profiles,
    loading: &Loading<'_>,
) -> Option<Arc<Profile>> {
    let id = field.text()?;
    if profiles.has(id) {
        return profiles.get(id).cloned();
    }
    let look = || -> Result<Vec<Profile>, crate::store::StoreError> {
        let store = loading.overrides.state_dir.as_deref().map(Store::open_if_there).transpose()?;
        store.flatten().map_or(Ok(Vec::new()), |store| store.profiles())
    };
    let saved = field.inputs().recall("saved profiles", look);
    let saved = field.adopt(saved.map_err(|error| Problem::new(error.to_string()).into()))?;
    match saved.iter().find(|profile| profile.id == id) {
        Some(profile) => Some(Arc::new(profile.clone())),
        None if saved.is_empty() => profiles.named(field).cloned(),
        None => field.unknown("profile", profiles.ids().chain(saved.iter().map(|it| &*it.id))),
    }
}

fn read_planner(
    bot: &str,
    table: &mut Table<'_>,
    secrets: &Secrets,
    accounts: &mut Accounts,
    loading: &mut Loading<'_>,
) -> Option<Planner> {
    let timeout = table.get("timeout").and_then(|it| read_duration("timeout", it));
    let planner = table.tag("planner")?;
    let timeout = timeout.unwrap_or(match planner {
        PlannerName::Command => COMMAND_TIMEOUT,
        _ => MODEL_TIMEOUT,
    });
    reject_foreign_keys(planner, table);
    let command = |mut words: Vec<String>, loading: &Loading<'_>| {
        let (program, folder) = (words.remove(0), loading.folder.to_owned());
        Command { program, arguments: words, folder, timeout, secrets: secrets.clone() }
    };
    match planner {
        PlannerName::Script => Some(Planner::Script),
        PlannerName::Template => Some(Planner::Template),
        PlannerName::Function => {
            let function = loading.overrides.functions.get(bot).cloned();
            if function.is_none() && !loading.overrides.asks_no_planner {
                return table.get("planner")?.reject(
                    format!("no function was given for the bot `{bot}`"),
                    "only a Rust program that uses docmuster as a library can give one",
                );
            }
            Some(Planner::Asked(Asked::Function { function, secrets: secrets.clone() }))
        }
        PlannerName::Command => {
            let words = read_words(table.need("command")?, loading)?;
            Some(Planner::Asked(Asked::Command(command(words, loading))))
        }
        PlannerName::Codex | PlannerName::Claude => {
            let preset = if planner == PlannerName::Codex { Preset::Codex } else { Preset::Claude };
            let model = read_model(planner.name(), table, secrets, accounts);
            let words = match table.get("command") {
                Some(field) => read_words(field, loading)?,
                None => vec![preset.program().to_owned()],
            };
            let agent = Agent { preset, model, command: command(words, loading) };
            Some(Planner::Asked(Asked::Agent(agent.into())))
        }
        PlannerName::OpenAi | PlannerName::Anthropic => {
            let api = if planner == PlannerName::OpenAi { Api::OpenAi } else { Api::Anthropic };
            let model = read_model(planner.name(), table, secrets, accounts);
            table.need("model")?;
            Some(Planner::Asked(Asked::Service(Service::new(api, model, timeout).into())))
        }
    }
}

fn reject_foreign_keys(planner: PlannerName, table: &mut Table<'_>) {
    for (key, takers) in OWN_KEYS {
        if let Some(field) = table.get(key).filter(|_| !takers.contains(&planner)) {
            field.reject::<()>(
                format!("the planner `{planner}` takes no `{key}`"),
                format!("remove it, or set `planner` to one of {}", names::list(takers)),
            );
        }
    }
}

/// Never empty.
fn read_words(field: Field<'_>, loading: &mut Loading<'_>) -> Option<Vec<String>> {
    if let Data::Text(_) = field.value().data {
        return field
            .reject("`command` must be a list of words", "write it as [\"python3\", \"bot.py\"]");
    }
    let words = field.some(Field::string)?;
    for word in &words {
        loading
            .paths
            .reads(&files::resolve(loading.folder, word.as_ref()), "part of a bot's command");
    }
    Some(words)
}

fn read_duration(key: &str, field: Field<'_>) -> Option<Duration> {
    const HELP: &str = "give a time with its unit, such as \"90s\", \"500ms\" or \"5m\"";
    let parsed = match &field.value().data {
        Data::Text(text) => humantime::parse_duration(text).ok(),
        _ => None,
    };
    parsed
        .filter(|time| !time.is_zero())
        .or_else(|| field.reject(format!("`{key}` is not a length of time"), HELP))
}
