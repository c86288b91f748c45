//! Tells the secrets in an environment from its other values, by their names and their looks.

use percent_encoding::percent_decode_str;

use super::{Certainty, Secret, addresses, cannot_be_a_word, has_letter_and_digit};

/// A shorter value would be found in too much other text.
const SHORTEST: usize = 6;
/// This many letters of both cases and digits in a row are no word, and no commit's id either.
const RANDOM_RUN: usize = 20;

/// A name that ends in one of these says that its value is a secret, as `PGPASSWORD` does.
const SECRET_ENDINGS: [&str; 14] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "CREDENTIALS",
    "APIKEY",
    "ACCESSKEY",
    "SECRETKEY",
    "PRIVATEKEY",
    "SIGNINGKEY",
    "ENCRYPTIONKEY",
    "AUTHORIZATION",
];
/// The same, but only as a word of its own after another: `BYPASS` and `PWD` are harmless.
const SECRET_LAST_WORDS: [&str; 4] = ["PASS", "PWD", "PW", "PAT"];
/// A name with one of these words may be that of a secret.
const HINTS: [&str; 11] = [
    "KEY", "KEYS", "TOKENS", "SECRETS", "AUTH", "CREDS", "COOKIE", "BEARER", "JWT", "SALT",
    "SESSION",
];
/// With one of these words, such a name is about a secret or about something else.
const HARMLESS_WORDS: [&str; 26] = [
    "FILE",
    "PATH",
    "DIR",
    "SOCK",
    "URL",
    "URI",
    "ENDPOINT",
    "HOST",
    "ADDRESS",
    "NAME",
    "ID",
    "TYPE",
    "METHOD",
    "VERSION",
    "ENV",
    "PUBLIC",
    "CACHE",
    "PROJECT",
    "ISSUE",
    "SORT",
    "PARTITION",
    "USER",
    "USERNAME",
    "XDG",
    "DESKTOP",
    "MANAGER",
];
/// How the tokens of some well-known services start.
const TOKEN_STARTS: [&str; 15] = [
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
    "hf_",
    "pypi-",
];
const STAND_INS: [&str; 16] = [
    "", "true", "false", "none", "null", "unset", "disabled", "enabled", "required", "default",
    "example", "password", "pass", "secret", "token", "changeme",
];

/// The secrets in one variable: its value, or parts of that.
pub(super) fn secrets_in(name: &str, value: &str) -> Vec<Secret> {
    let mut secrets = Vec::from_iter(judge(name, value));
    secrets.extend(within(value));
    // Whoever knows a webhook's address can post to it.
    if name.to_ascii_uppercase().contains("HOOK") && value.contains("://") {
        let last = value.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let is_random = last.len() >= RANDOM_RUN && !last.contains('.');
        secrets.extend(is_random.then(|| secret(last)));
    }
    secrets
}

pub(super) fn secrets_in_command(words: &[&str]) -> Vec<Secret> {
    let mut secrets: Vec<Secret> = words.iter().flat_map(|word| within(word)).collect();
    for pair in words.windows(2) {
        if pair[0].starts_with("--") && !pair[0].contains('=') && !pair[1].starts_with('-') {
            secrets.extend(judge(pair[0], pair[1]));
        }
    }
    secrets
}

pub(super) fn names_a_secret(name: &str) -> bool {
    let words = words_of(name);
    let joined = words.concat();
    SECRET_ENDINGS.iter().any(|ending| joined.ends_with(ending))
        || matches!(&*words, [_, .., last] if SECRET_LAST_WORDS.contains(&&**last))
}

/// A word that stands where a secret would, or a reference to one that is kept elsewhere.
pub(super) fn is_stand_in(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.chars().all(|it| it.is_ascii_uppercase() || it == '_')
    });
    is_variable || STAND_INS.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// The credentials of addresses, and settings as connection strings, options and JSON have them.
fn within(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for place in addresses::credentials_in(text) {
        let decoded = percent_decode_str(&text[place.clone()]).decode_utf8_lossy();
        let spellings = [&text[place], &decoded].into_iter();
        secrets.extend(spellings.filter(|it| it.len() >= SHORTEST).map(secret));
    }
    let parts = text.split(|it: char| it.is_whitespace() || matches!(it, ';' | ','));
    for (name, value) in parts.filter_map(|part| part.split_once('=')) {
        secrets.extend(judge(name, value.trim_matches(['"', '\''])));
    }
    if text.starts_with('{') {
        add_from_json(&serde_json::from_str(text).unwrap_or_default(), &mut secrets);
    }
    secrets
}

fn add_from_json(json: &serde_json::Value, secrets: &mut Vec<Secret>) {
    for (name, value) in json.as_object().into_iter().flatten() {
        secrets.extend(value.as_str().and_then(|text| judge(name, text)));
        add_from_json(value, secrets);
    }
}

/// The value, if it is a secret as a whole.
fn judge(name: &str, value: &str) -> Option<Secret> {
    let value = value.trim();
    let value = value.strip_prefix("Bearer ").or(value.strip_prefix("Basic ")).unwrap_or(value);
    let words = words_of(name);
    // As in POSTGRES_PASSWORD=postgres.
    let repeats_its_name = words.iter().any(|word| word.eq_ignore_ascii_case(value));
    if value.len() < SHORTEST || is_stand_in(value) || repeats_its_name || is_a_place(value) {
        return None;
    }
    let has_token_start = TOKEN_STARTS.iter().any(|start| value.starts_with(start));
    if names_a_secret(name) || has_token_start && value.len() >= RANDOM_RUN {
        return Some(secret(value));
    }
    let is_hint = |word: &String| HINTS.contains(&&**word) || names_a_secret(word);
    let is_hinted = words.iter().any(is_hint) && cannot_be_a_word(value);
    let is_harmless = words.iter().any(|word| HARMLESS_WORDS.contains(&&**word));
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    let may_be_one = (is_hinted || is_random(value)) && !is_harmless && !is_number;
    may_be_one.then(|| Secret { text: value.to_owned(), certainty: Certainty::Possible })
}

fn secret(text: &str) -> Secret {
    let certainty = if cannot_be_a_word(text) { Certainty::Sure } else { Certainty::Possible };
    Secret { text: text.to_owned(), certainty }
}

/// An address, a file or a JSON object, of which at most a part is secret. Base64 can start with
/// a slash too, but has no dots and is no file.
fn is_a_place(value: &str) -> bool {
    let is_like_a_path = value.starts_with(['/', '.', '~']) && value.contains('/');
    is_like_a_path && (value.contains('.') || std::path::Path::new(value).exists())
        || value.contains("://")
        || value.starts_with('{') && serde_json::from_str::<serde_json::Value>(value).is_ok()
}

fn is_random(value: &str) -> bool {
    let is_token = value.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=_-.".contains(&it));
    let mut runs = value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    is_token
        && runs.any(|run| {
            run.len() >= RANDOM_RUN
                && has_letter_and_digit(run)
                && run.iter().any(u8::is_ascii_lowercase)
                && run.iter().any(u8::is_ascii_uppercase)
        })
}

fn words_of(name: &str) -> Vec<String> {
    let words = name.split(|it: char| !it.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_ascii_uppercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found_in(variable: &str) -> Vec<String> {
        let (name, value) = variable.split_once('=').unwrap();
        let mut found: Vec<_> = secrets_in(name, value).into_iter().map(|it| it.text).collect();
        found.dedup();
        found
    }

    #[test]
    fn finds_a_whole_value_by_its_name_or_its_looks() {
        for variable in [
            "GITHUB_TOKEN=abcdefghij",
            "PGPASSWORD=hunter2",
            "MYSQL_PWD=correct horse",
            "npm_config__authToken=abcdef",
            "AWS_SECRET_ACCESS_KEY=/wJalr/K7MDENG",
            "SECRET_KEY_BASE=0a1b2c3d",
            "DEPLOY_KEY=my-s3cret-value",
            "ANYTHING=ghp_0123456789abcdefghij",
            "ANYTHING=q8Zr1LmN4vXc7BtY2hKw",
        ] {
            assert_eq!(found_in(variable), [variable.split_once('=').unwrap().1]);
        }
    }

    #[test]
    fn finds_the_secret_part_of_a_value() {
        for (variable, expected) in [
            (
                "DATABASE_URL=postgres://app:pa%24%24word1@db/app",
                &["pa%24%24word1", "pa$$word1"][..],
            ),
            ("STORE=Server=db;Password=hunter22;Pooling=true", &["hunter22"]),
            ("HTTP_AUTHORIZATION=Bearer abcdefgh", &["abcdefgh"]),
            (r#"ACCOUNT={"type":"service","a":{"private_key":"abcdefgh"}}"#, &["abcdefgh"]),
            ("CHAT_WEBHOOK=https://h.test/T1/abcdefghij0123456789", &["abcdefghij0123456789"]),
        ] {
            assert_eq!(found_in(variable), expected);
        }
    }

    #[test]
    fn leaves_harmless_values() {
        for variable in [
            "PWD=/home/me/project1",
            "SSH_AUTH_SOCK=/tmp/ssh-q8Zr1LmN4v/agent",
            "GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/account.json",
            "GIT_AUTHOR_NAME=Somebody With A Long Name",
            "GITHUB_SHA=0a1b2c3d4e5f60718293a4b5c6d7e8f901234567",
            "MAX_TOKENS=10000000",
            "TOKENIZERS_PARALLELISM=disabled1",
            "TOKEN_URL=https://login.test/oauth2/token",
            "CACHE_KEY=linux-x64-node20",
            "POSTGRES_PASSWORD=postgres",
            "USE_TOKEN=enabled",
            "KEYBOARD=dvorak-2000",
            "DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/1000/bus",
        ] {
            assert_eq!(found_in(variable), [""; 0], "{variable}");
        }
    }
}
