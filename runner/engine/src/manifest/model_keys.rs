//! A bot's keys that concern its model.

use docmuster_document::input::{Field, Table};
use reqwest::Url;

use crate::planner::{Accounts, Model};
use crate::secrets::Secrets;

const DEFAULT_MAX_INPUT: usize = 512 << 10;

/// The keys of all bots and servers, since a command inherits the environment and could print any of them.
pub(super) fn secrets_of(manifest: &mut Table<'_>) -> Secrets {
    let named = [("bots", "api_key_env"), ("documents", "token_env")].map(|(list, key)| {
        let entries = manifest.get(list).into_iter().flat_map(|list| list.value().items());
        entries.filter_map(move |entry| entry.get(key)?.text())
    });
    let secrets = Secrets::from_environment(named.into_iter().flatten());
    let bots = manifest.get("bots").into_iter().flat_map(|list| list.value().items());
    let commands = bots.filter_map(|bot| bot.get("command"));
    let words: Vec<&str> = commands.flat_map(|it| it.items()).filter_map(|it| it.text()).collect();
    secrets.with_command(&words)
}

pub(super) fn read_model(
    planner: &str,
    table: &mut Table<'_>,
    secrets: &Secrets,
    accounts: &mut Accounts,
) -> Model {
    let base_url = table.get("base_url").and_then(read_base_url);
    let api_key_env = table.get("api_key_env").and_then(|it| read_variable(it, "api_key_env"));
    let mut positive = |key| table.get(key).and_then(|field| field.number(1, usize::MAX));
    Model {
        max_output_tokens: positive("max_output_tokens"),
        max_input: positive("max_input").unwrap_or(DEFAULT_MAX_INPUT),
        name: table.get("model").and_then(Field::filled).map(str::to_owned),
        account: accounts.of(planner, base_url.as_ref(), api_key_env.as_deref()),
        base_url,
        api_key_env,
        secrets: secrets.clone(),
        needs_schema_in_prompt: false.into(),
    }
}

fn read_base_url(field: Field<'_>) -> Option<Url> {
    match Url::parse(field.text()?).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
        Some(url) if url.username().is_empty() && url.password().is_none() => Some(url),
        Some(_) => field.reject(
            "`base_url` has a user name or password, which the journal would store",
            "put the key in an environment variable, and name that in `api_key_env`",
        ),
        None => field.reject(
            "`base_url` is not an HTTP address",
            "write it whole, as in \"http://localhost:8080/v1\"",
        ),
    }
}

pub(super) fn read_variable(field: Field<'_>, key: &str) -> Option<String> {
    let name = field.filled()?;
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Some(name.to_owned());
    }
    field.reject(
        format!("`{key}` is not the name of an environment variable"),
        "give the name, such as \"MY_API_KEY\", with no `$`, and never the key itself",
    )
}
