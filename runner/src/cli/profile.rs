//! Saved profiles.

use docmuster_document::input::Problems;
use docmuster_document::names::suggest;
use docmuster_engine::protocol::Profile;
use docmuster_engine::store::Store;

use super::args::{ListFormat, ProfileCommand, ProfileKeys, StateArgs};
use super::exit::{Exit, Failure};
use super::output::{self, say};
use super::session::note;

pub(super) fn profile(
    command: &ProfileCommand,
    format: ListFormat,
    state: &StateArgs,
) -> Result<Exit, Failure> {
    match (command, format) {
        (ProfileCommand::Create { id, keys }, _) => {
            create(&keys.on(Profile::new(id))?, format, state)
        }
        (ProfileCommand::List, ListFormat::Json) => output::print_json(&saved(state)?),
        (ProfileCommand::List, ListFormat::Human) => table(&saved(state)?),
        (ProfileCommand::Show { id }, ListFormat::Json) => output::print_json(&find(id, state)?),
        (ProfileCommand::Show { id }, ListFormat::Human) => table(&[find(id, state)?]),
    }
}

fn saved(state: &StateArgs) -> Result<Vec<Profile>, Failure> {
    Ok(state.store()?.map(|store| store.profiles()).transpose()?.unwrap_or_default())
}

pub(super) fn find(id: &str, state: &StateArgs) -> Result<Profile, Failure> {
    let saved = saved(state)?;
    saved.iter().find(|profile| profile.id == id).cloned().ok_or_else(|| {
        let help = match saved.is_empty() {
            true => "save one with `docmuster profile create`".to_owned(),
            false => suggest(id, saved.iter().map(|profile| &*profile.id)),
        };
        Failure::bad_input(format!("there is no saved profile `{id}`"), help)
    })
}

fn create(profile: &Profile, format: ListFormat, state: &StateArgs) -> Result<Exit, Failure> {
    if !Store::open(&state.folder()?)?.create_profile(profile)? {
        let message = format!("the profile `{}` exists already, and was left as it is", profile.id);
        return Err(Failure::bad_input(message, "choose another id"));
    }
    match format {
        ListFormat::Json => output::print_json(profile),
        ListFormat::Human => say(&format!("Saved the profile `{}`", profile.id)),
    }
}

fn table(profiles: &[Profile]) -> Result<Exit, Failure> {
    if profiles.is_empty() {
        note("There are no saved profiles");
        return Ok(Exit::Passed);
    }
    let row = |Profile { id, name, role, character, personality, color, .. }: &Profile| {
        [
            id.clone(),
            name.clone(),
            role.to_string(),
            character.to_string(),
            personality.to_string(),
            color.clone(),
        ]
    };
    let head = ["ID", "NAME", "ROLE", "CHARACTER", "PERSONALITY", "COLOR"];
    output::print_table(head, profiles.iter().map(row).collect()).map(|()| Exit::Passed)
}

impl ProfileKeys {
    /// A profile with the keys that were given, read as a manifest's are.
    pub(super) fn on(&self, mut profile: Profile) -> Result<Profile, Problems> {
        let keys = super::flags::as_table(self).to_string();
        let reader = docmuster_document::input::Reader::new(
            "",
            &keys,
            docmuster_document::input::Syntax::Json,
        )?;
        let read = reader.root("profile").table(|table| {
            profile.read_keys(table);
            Some(profile)
        });
        reader.finish(read).map_err(|problems| super::flags::without_places(problems, |_| true))
    }
}
