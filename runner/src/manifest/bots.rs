//! `[[profiles]]` and `[[bots]]`.

use std::sync::Arc;
use std::time::Duration;

use super::catalog::{Catalog, for_each_table};
use super::load::Loading;
use super::{Bot, Planner};
use crate::files;
use crate::input::{Data, Field, Problems, Reader, Table};
use crate::names::named;
use crate::planner::Command;
use crate::protocol::Profile;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

named! {
    enum PlannerName {
        Script = "script",
        Command = "command",
    }
}

pub type Profiles = Catalog<Arc<Profile>>;

pub fn read_profiles(list: Option<Field<'_>>, loading: &mut Loading<'_>) -> Profiles {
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
        let reader = Reader::open(&path, "profile")?;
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

pub fn read_bots(
    list: Option<Field<'_>>,
    profiles: &Profiles,
    loading: &mut Loading<'_>,
) -> Catalog<Arc<Bot>> {
    Catalog::read("bot", list, |id, table| {
        let profile = match table.get("profile") {
            Some(field) => profiles.named(field).cloned(),
            // One id is one participant, so a profile of the bot's name is the bot's.
            None => profiles.get(id).cloned().or_else(|| Some(Arc::new(Profile::new(id)))),
        };
        let planner = read_planner(table, loading);
        Some(Arc::new(Bot { id: id.to_owned(), profile: profile?, planner: planner? }))
    })
}

fn read_planner(table: &mut Table<'_>, loading: &mut Loading<'_>) -> Option<Planner> {
    let timeout = table.get("timeout").and_then(read_duration).unwrap_or(DEFAULT_TIMEOUT);
    match table.tag("planner")? {
        PlannerName::Script => match table.get("command") {
            Some(field) => {
                field.reject("a script bot runs no `command`", "set `planner = \"command\"`")
            }
            None => Some(Planner::Script),
        },
        PlannerName::Command => {
            let field = table.need("command")?;
            if let Data::Text(_) = field.value().data {
                return field.reject(
                    "`command` must be a list of words",
                    "write it as [\"python3\", \"bot.py\"]",
                );
            }
            let mut arguments = field.some(Field::string)?;
            for word in &arguments {
                loading.paths.reads(
                    &files::resolve(loading.folder, word.as_ref()),
                    "part of a bot's command",
                );
            }
            let (program, folder) = (arguments.remove(0), loading.folder.to_owned());
            Some(Planner::Command(Command { program, arguments, folder, timeout }))
        }
    }
}

fn read_duration(field: Field<'_>) -> Option<Duration> {
    const HELP: &str = "give a time with its unit, such as \"90s\", \"500ms\" or \"5m\"";
    let parsed = match &field.value().data {
        Data::Text(text) => humantime::parse_duration(text).ok(),
        _ => None,
    };
    parsed
        .filter(|time| !time.is_zero())
        .or_else(|| field.reject("`timeout` is not a length of time", HELP))
}
