//! Tells the secrets in an environment from its other values, by their names and their looks.

use percent_encoding::percent_decode_str;

use super::names::{Meaning, meaning_of, words_of};
use super::{Certainty, Secret, addresses, cannot_be_a_word, has_letter_and_digit};

/// A shorter value would be found in too much other text.
const SHORTEST: usize = 6;
/// This many letters of both cases and digits in a row are no word, and no commit's id either.
const RANDOM_RUN: usize = 20;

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
const STAND_INS: [&str; 18] = [
    "",
    "true",
    "false",
    "none",
    "null",
    "unset",
    "disabled",
    "enabled",
    "required",
    "default",
    "example",
    "password",
    "pass",
    "secret",
    "token",
    "changeme",
    "lm-studio",
    "not-needed",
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
    if has_token_start && value.len() >= RANDOM_RUN {
        return Some(secret(value));
    }
    let possible = || Secret { text: value.to_owned(), certainty: Certainty::Possible };
    match meaning_of(name) {
        Meaning::Secret => Some(secret(value)),
        // As in `TOKEN_EXPIRES`.
        _ if is_number_or_date(value) => None,
        // Such a name may hold an ordinary word of the documents, like a region or a project. That
        // is hidden in a bot's output, but only a value that no person would write stops an edit.
        Meaning::QualifiedSecret | Meaning::Hinted if looks_generated(value, 2) => {
            Some(secret(value))
        }
        // A property may be a name with a digit in it, such as `argon2id`.
        Meaning::SecretOrProperty if looks_generated(value, 3) => Some(secret(value)),
        Meaning::QualifiedSecret => Some(possible()),
        Meaning::SecretOrProperty | Meaning::Hinted if !is_plain(value) => Some(possible()),
        Meaning::Unknown if is_random(value) => Some(possible()),
        _ => None,
    }
}

/// A password that is one plain word or number may be in a document by chance.
fn secret(text: &str) -> Secret {
    let is_sure = cannot_be_a_word(text) || !is_plain(text);
    let certainty = if is_sure { Certainty::Sure } else { Certainty::Possible };
    Secret { text: text.to_owned(), certainty }
}

fn is_number_or_date(value: &str) -> bool {
    let parts: Vec<&str> = value.split('-').collect();
    let lengths: Vec<usize> = parts.iter().map(|part| part.len()).collect();
    parts.iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()))
        && matches!(lengths[..], [_] | [4, 2, 2])
}

/// Whether some part of it is too long for a word, or switches between letters and digits this often.
fn looks_generated(value: &str, switches: usize) -> bool {
    value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).any(|part| {
        let is_switch = |pair: &&[u8]| pair[0].is_ascii_digit() != pair[1].is_ascii_digit();
        part.len() >= RANDOM_RUN || part.windows(2).filter(is_switch).count() >= switches
    })
}

fn is_plain(text: &str) -> bool {
    text.chars().all(char::is_alphabetic) || text.chars().all(char::is_numeric)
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
            "LICENSE_KEY=1234-5678-9012-3456",
            "DB_PASSWORD_PROD=8472-1938-5521",
            "AZURE_KEY_MODEL_A=0a1b2c3d4e5f60718293a4b5",
            "ANYTHING=ghp_0123456789abcdefghij",
            "ANYTHING=q8Zr1LmN4vXc7BtY2hKw",
        ] {
            assert_eq!(found_in(variable), [variable.split_once('=').unwrap().1]);
        }
    }

    #[test]
    fn only_a_place_after_it_cancels_the_word_for_a_secret() {
        for variable in [
            "VAULT_SECRET_ID=6a174c20-f6de-a53c-74d2-6018fcceff64",
            "USER_TOKEN_PROD=0a1b2c3d4e5f60718293a4b5c6d7e8f9",
            "PROJECT_API_KEY_ENV=0a1b2c3d4e",
            "FILE_SERVER_TOKEN_PROD=0a1b2c3d4e",
            "CACHE_PASSWORD_STAGING=zebra-crossing",
            "DB_PASS_PROD=0a1b2c3d4e",
            "TOKEN2=hunter2",
            "USER_KEY=0a1b2c3d4e",
            "DEPLOY_KEY_ENV=my-s3cret-value",
        ] {
            let (name, value) = variable.split_once('=').unwrap();
            let sure = Secret { text: value.to_owned(), certainty: Certainty::Sure };
            assert_eq!(secrets_in(name, value), [sure], "{name}");
        }
    }

    #[test]
    fn a_value_that_a_document_may_well_have_stops_no_edit() {
        for variable in [
            "SONAR_PROJECT_KEY=my-company_documentation-site",
            "JIRA_PROJECT_KEY=DOCS2027",
            "SECRET_REGION=us-east-1",
            "SECRET_NAMESPACE=kube-system",
            "GITHUB_TOKEN_PERMISSIONS=read-only",
            "PASSWORD_ALGORITHM=argon2id",
            "OPENAI_API_KEY_ENV=OPENAI_API_KEY",
            "TMUX_SESSION=docs-v2-work",
        ] {
            let (name, value) = variable.split_once('=').unwrap();
            let possible = Secret { text: value.to_owned(), certainty: Certainty::Possible };
            assert_eq!(secrets_in(name, value), [possible], "{name}");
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
            "SECRET_NAME=prod-db-2027",
            "TOKEN_FILE_PROD=token-2027.txt",
            "TOKEN_TYPE=bearer",
            "TOKEN_EXPIRES=2027-01-31",
            "AUTH_PROVIDER=oauth2-proxy",
            "GIT_CREDENTIAL_HELPER=manager",
            "TOKEN_SCOPE=documentation",
            "SECRET_DETECTION_EXCLUDED_PATHS=docs/api",
            "KEYBOARD=dvorak-2000",
            "DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/1000/bus",
        ] {
            assert_eq!(found_in(variable), [""; 0], "{variable}");
        }
    }
}
